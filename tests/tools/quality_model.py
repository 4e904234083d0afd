#!/usr/bin/env python3
"""deepmap measure in plain Python, written from feedmill-crawl(7).

quality_model.py measure FILE       adds "measures" to each record, for its "text", on every core
quality_model.py sample SEED COUNT  prints texts that meet every rule's corners
"""
import json
import multiprocessing
import random
import re
import sys
import unicodedata
from collections import Counter
from functools import cache

STOP_WORDS = {"the", "be", "to", "of", "and", "that", "have", "with"}
# Those of Latin, Arabic, Indic and Chinese text. tests/peers/quality checks the product's whole sets.
STOPS = set(".!?\u061f\u06d4\u0964\u0965\u203c\u203d\u3002\uff01\uff0e\uff1f\uff61")
PUNCTUATION = STOPS | {c for c in map(chr, range(0xA0)) if not c.isalnum()} | set(
    "«´»–—’“”„…∶━►、〈〉《》「」【】％（），１：；～")
MARK = re.compile(r"\.+|-+|.", re.DOTALL)


@cache
def is_mark(character):
    return unicodedata.category(character)[0] in "PS"


def split_core(core):
    if "://" in core:
        return [core]
    tokens, start = [], 0
    for found in MARK.finditer(core):
        mark, (at, end) = found.group(), found.span()
        after = core[end:end + 1]
        if (mark[:2] in ("..", "…") or mark[0] in "-–—,/:<=>" and after.isalpha() or
                mark == "-" and core[at - 1] in "0123456789" and after in "0123456789"):
            tokens += [core[start:at], mark]
            start = end
        elif mark in "'’" and len(core) - end <= 2:
            tokens.append(core[start:at])
            start = at
    return [token for token in tokens + [core[start:]] if token]


def tokens_of(text):
    tokens = []
    for piece in text.split():
        if piece.isalnum():
            tokens.append(piece)
            continue
        start, end = 0, len(piece)
        while start < end and is_mark(piece[start]):
            start += 1
        while start < end and is_mark(piece[end - 1]):
            end -= 1
        core = piece[start:end]
        tokens += MARK.findall(piece[:start])
        tokens += [core] if core.isalnum() else split_core(core)
        tokens += MARK.findall(piece[end:])
    return tokens


def share(part, whole):
    return part / whole if whole else 0


def repeats(pieces):
    """How many pieces came before, and their characters."""
    counts = Counter(pieces)
    return len(pieces) - len(counts), sum(len(piece) * (n - 1) for piece, n in counts.items())


def top_characters(tokens, n):
    commonest = Counter(zip(*(tokens[i:] for i in range(n)))).most_common(1)
    return sum(len(" ".join(gram)) * count for gram, count in commonest)


def repeated_characters(tokens, n):
    met, characters, at = set(), 0, 0
    while at + n <= len(tokens):
        gram = tuple(tokens[at:at + n])
        if gram in met:
            characters += sum(map(len, gram))
            at += n
        else:
            met.add(gram)
            at += 1
    return characters


def measures_of(text, tokens, stops=STOPS, punctuation=PUNCTUATION):
    words = [token for token in tokens if not punctuation.issuperset(token)]
    stripped = [line.strip() for line in text.splitlines()]
    lines, paragraphs = re.split("\n+", text), re.split("\n\n+", text.strip())
    filled = [line for line in text.split("\n") if line.strip()]
    (lines_again, line_characters), (paragraphs_again, paragraph_characters) = map(
        repeats, (lines, paragraphs))
    return {
        "words": len(words),
        "mean_word_length": share(sum(map(len, words)), len(words)),
        "hash_ratio": share(text.count("#"), len(tokens)),
        "ellipsis_ratio": share(text.count("...") + text.count("…"), len(tokens)),
        "bullet_lines": share(sum(line.startswith(("•", "-")) for line in stripped), len(stripped)),
        "ellipsis_lines": share(sum(line.endswith(("...", "…")) for line in stripped), len(stripped)),
        "alpha_words": share(sum(any(map(str.isalpha, token)) for token in tokens), len(tokens)),
        "stop_words": len(STOP_WORDS.intersection(tokens)),
        "duplicate_lines": share(lines_again, len(lines)),
        "duplicate_paragraphs": share(paragraphs_again, len(paragraphs)),
        "duplicate_line_chars": share(line_characters, len(text)),
        "duplicate_paragraph_chars": share(paragraph_characters, len(text)),
        **{f"top_{n}gram": share(top_characters(tokens, n), len(text)) for n in range(2, 5)},
        **{f"duplicate_{n}gram": share(repeated_characters(tokens, n), len(text)) for n in range(5, 11)},
        "punctuated_lines": share(sum(line[-1] in stops for line in filled), len(filled)),
        "short_lines": share(sum(len(line) <= 30 for line in filled), len(filled)),
        "repeated_line_chars": share(repeats(filled)[1], len(text) - text.count("\n")),
        "newline_ratio": share(text.count("\n"), len(tokens)),
    }


def measured(line):
    record = json.loads(line)
    record["measures"] = measures_of(record["text"], tokens_of(record["text"]))
    return json.dumps(record) + "\n"


def sample(seed, count):
    chance = random.Random(seed)
    pieces = ("the The be to of and that have with a b 7 12 é 漢字 don't it’s O'Brien 3.5 a.b http://a/b-c "
              "# ... … .... . ! ? 。 - -- • — , / : ( ) « © \" ' _ \x01 \u200b １ \U0001f600 \udc80").split(" ")
    gaps = ["", "", " ", " ", " ", " ", "\n", "\n\n", "\r\n", *"\t\r\x0c\x1c\x1f\x85\xa0\u2028\u3000"]
    for _ in range(count):
        some = chance.sample(pieces, chance.choice([1, 3, len(pieces)]))
        parts = [chance.choice(gaps)]
        for _ in range(chance.choice([0, 1, 2, 5, 40, 150])):
            if chance.random() < 0.1:
                start = chance.randrange(len(parts))
                parts += parts[start:start + chance.randrange(30)]
            else:
                parts += [chance.choice(some), chance.choice(gaps)]
        print(json.dumps({"text": "".join(parts)}))


if __name__ == "__main__" and sys.argv[1] == "sample":
    sample(*map(int, sys.argv[2:]))
elif __name__ == "__main__":
    with open(sys.argv[2], "rb") as file, multiprocessing.Pool() as pool:
        sys.stdout.writelines(pool.imap(measured, file, 16))
