"""Small tokenisers, trained here: some shaped like well-known ones, and any number made by lot."""
import json
import random
import struct
from collections.abc import Sequence
from typing import Any

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, processors, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

import odd

MARK = "\u2581"
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
ENDINGS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
LEAD = r"[^\r\n\p{L}\p{N}]?"
UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
SIGNS = r" ?[^\s\p{L}\p{N}]+"

# The patterns that lib/token/split/known.c has written by hand.
KNOWN = {
    "gpt2": [rf"'s|'t|'re|'ve|'m|'ll|'d| ?\p{{L}}+| ?\p{{N}}+|{SIGNS}|\s+(?!\S)|\s+"],
    "llama3": [rf"{ENDINGS}|{LEAD}\p{{L}}+|\p{{N}}{{1,3}}|{SIGNS}[\r\n]*|{SPACES}"],
    "qwen": [rf"{ENDINGS}|{LEAD}\p{{L}}+|\p{{N}}|{SIGNS}[\r\n]*|{SPACES}"],
    "qwen35": [
        rf"{ENDINGS}|{LEAD}[\p{{L}}\p{{M}}]+|\p{{N}}| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*|{SPACES}"
    ],
    "tekken": [rf"{LEAD}{UPPER}*{LOWER}+|{LEAD}{UPPER}+{LOWER}*|\p{{N}}|{SIGNS}[\r\n/]*|{SPACES}"],
    "o200k": [
        rf"{LEAD}{UPPER}*{LOWER}+{ENDINGS}?|{LEAD}{UPPER}+{LOWER}*{ENDINGS}?|\p{{N}}{{1,3}}|"
        rf"{SIGNS}[\r\n/]*|{SPACES}"
    ],
    "deepseek": [
        r"\p{N}{1,3}",
        "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
        r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|"""
        "[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|"
        r"\s+(?!\S)|\s+",
    ],
}
CLIP = r"'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
FOR_PCRE2 = [
    CLIP,
    " ?[^(\\s|[.,!?\u2026\u3002])]+",
    rf"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{{L}}\p{{N}}]?+\p{{L}}++|\p{{N}}{{1,3}}+|{SIGNS}+|\s++$|\s",
    *[r"\s+", r" {2,}", r"\w+|\W", r"[\w']+", r"\b", r"l*", r"^\S|\h{,2}$", r"(l|e){2}?h"],
    *[r"\p{Han}+|\p{^L}", r"(?m:\n.)|\v|\x41|\u00e9", r"(?i)the|\d+", r"[]a-c-]\B", r"\A.|.\z"],
]
# For Precompiled: single characters, whole clusters, and starts of clusters.
CHANGES = {
    "\n": " ", "\t": " ", "\r": " ", "\x01": "", "\xa0": " ", "\u200d": " ", "\xb2": "2",
    "\ufb01": "fi", "\uff11": "1", "e\u0301": "\xe9", "A\u0308": "\xc4", "\u0344": "\u0308\u0301",
    "\u2581": " ", "\u1161": "v", "\u0928": "n", "\u304b\u3099": "\u304c",
}
BEHAVIORS = "removed isolated merged_with_previous merged_with_next contiguous".split()
BYTES = pre.ByteLevel(add_prefix_space=False, use_regex=False)
SENTENCE_PIECE = decoders.Sequence(
    [decoders.Replace(MARK, " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1)]
)


def isolating(name: str) -> list[pre.PreTokenizer]:
    return [pre.Split(Regex(regex), "isolated") for regex in KNOWN[name]]


def score(text: str) -> float:
    """Few values, whose sums are often equal or differ only by their rounding."""
    return 0.0 if text in ("<s>", "</s>") else -random.Random(text).randrange(5, 14) * 0.7 / 3


def train(model: str, size: int, corpus: Sequence[str], **parts: Any) -> Tokenizer:
    """`parts` are the tokeniser's components, `added` tokens, and `settings` for its model."""
    settings = parts.pop("settings", {})
    added = parts.pop("added", [])
    common = {"vocab_size": size, "show_progress": False, "limit_alphabet": size // 3}
    common["special_tokens"] = ["<unk>", "<s>", "</s>"]
    if model == "bytes":
        common |= {"initial_alphabet": pre.ByteLevel.alphabet(), "limit_alphabet": 256}
    affixes = {key: value for key, value in settings.items() if key.endswith("fix")}
    if model == "WordPiece":
        tokenizer, trainer = Tokenizer(models.WordPiece(unk_token="<unk>")), trainers.WordPieceTrainer
    elif model == "WordLevel":
        tokenizer, trainer = Tokenizer(models.WordLevel(unk_token="<unk>")), trainers.WordLevelTrainer
        del common["limit_alphabet"]
    else:
        tokenizer, trainer = Tokenizer(models.BPE()), trainers.BpeTrainer
    for name, part in parts.items():
        setattr(tokenizer, name, part)
    tokenizer.train_from_iterator(corpus, trainer(**common, **affixes))
    saved = json.loads(tokenizer.to_str())
    saved["model"] |= settings
    vocabulary = saved["model"]["vocab"]
    for byte in range(256 if settings.get("byte_fallback") else 0):
        vocabulary.setdefault(f"<0x{byte:02X}>", len(vocabulary))
    if model == "Unigram":
        scored = [[text, score(text)] for text in sorted(vocabulary, key=vocabulary.get)]
        saved["model"] = {"type": model, "unk_id": 0, "vocab": scored} | settings
    tokenizer = Tokenizer.from_str(json.dumps(saved))
    tokenizer.add_tokens(added)
    return tokenizer


def revealing(normalizer: norm.Normalizer | None, steps: list[pre.PreTokenizer]) -> Tokenizer:
    """Its ids show every byte, and whether a piece starts there."""
    texts = [prefix + byte for prefix in ("", "##") for byte in sorted(pre.ByteLevel.alphabet())]
    vocabulary = {text: number for number, text in enumerate(["<unk>", *texts])}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], continuing_subword_prefix="##"))
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre.Sequence([*steps, BYTES])
    return tokenizer


def precompiled(changes: dict[str, str]) -> norm.Normalizer:
    """A table with a block of 256 units for each start of a key. Unit 0 of a block is its value."""
    keys = {key.encode(): value.encode() + b"\0" for key, value in changes.items()}
    starts = sorted({key[:size] for key in keys for size in range(len(key) + 1)})
    blocks = {start: 256 * (number + 1) for number, start in enumerate(starts)}
    units = [blocks[b""] << 10] + [1 << 31] * (256 * len(starts) + 255)
    texts = b""
    for start in starts[1:]:
        place = blocks[start[:-1]] ^ start[-1]
        units[place] = (place ^ blocks[start]) << 10 | (start in keys) << 8 | start[-1]
        units[blocks[start]] |= len(texts)
        texts += keys.get(start, b"")
    return norm.Precompiled(struct.pack(f"<I{len(units)}I", 4 * len(units), *units) + texts)


def template(single: str, pair: str | None = None) -> processors.PostProcessor:
    return processors.TemplateProcessing(single, pair, [("<s>", 1), ("</s>", 2)])


def shapes() -> dict[str, dict[str, Any]]:
    """Arguments for `train`."""

    def byte_level(name: str, **more: Any) -> dict[str, Any]:
        steps = pre.Sequence([*isolating(name), BYTES])
        return {"model": "bytes", "pre_tokenizer": steps, "decoder": decoders.ByteLevel()} | more

    fallback = {"unk_token": "<unk>", "fuse_unk": True, "byte_fallback": True}
    pieces = {"model": "BPE", "settings": fallback, "post_processor": template("<s> $A")}
    flagged = [
        AddedToken("<mask>", lstrip=True, special=True),
        AddedToken("don", single_word=True),
        AddedToken("...", rstrip=True, normalized=False),
        AddedToken("   "),
    ]
    return {
        "gpt2": byte_level("gpt2", pre_tokenizer=pre.ByteLevel(add_prefix_space=False)),
        "llama3": byte_level(
            "llama3", settings={"ignore_merges": True}, post_processor=template("<s> $A")
        ),
        "qwen": byte_level("qwen", normalizer=norm.NFC()),
        "o200k": byte_level("o200k"),
        "qwen35": byte_level("qwen35", normalizer=norm.NFC()),
        "tekken": byte_level("tekken", settings={"ignore_merges": True}),
        "deepseek": byte_level("deepseek"),
        "roberta": byte_level(
            "gpt2",
            pre_tokenizer=pre.Sequence([pre.Digits(True), pre.ByteLevel()]),
            post_processor=processors.RobertaProcessing(("</s>", 2), ("<s>", 1)),
            added=flagged,
        ),
        "llama2": pieces | {
            "normalizer": norm.Sequence([norm.Prepend(MARK), norm.Replace(" ", MARK)]),
            "decoder": SENTENCE_PIECE,
        },
        "metaspace": pieces | {
            "normalizer": norm.NFKC(),
            "pre_tokenizer": pre.Metaspace(prepend_scheme="first", split=False),
            "decoder": decoders.Metaspace(),
        },
        "clip": {
            "model": "BPE",
            "settings": {"unk_token": "<unk>", "end_of_word_suffix": "</w>"},
            "normalizer": norm.Sequence([norm.Replace(Regex(r"\s+"), " "), norm.Lowercase()]),
            "pre_tokenizer": pre.Split(Regex(CLIP), "removed", invert=True),
            "decoder": decoders.BPEDecoder(),
        },
        "bert": {
            "model": "WordPiece",
            "normalizer": norm.BertNormalizer(),
            "pre_tokenizer": pre.BertPreTokenizer(),
            "post_processor": template("<s> $A </s>"),
            "decoder": decoders.WordPiece(),
        },
        "t5": {
            "model": "Unigram",
            "normalizer": precompiled(CHANGES),
            "pre_tokenizer": pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace()]),
            "post_processor": template("$A </s>", "$A </s> $B </s>"),
            "decoder": decoders.Metaspace(),
        },
        "unigram": {
            "model": "Unigram",
            "settings": {"byte_fallback": True},
            "normalizer": norm.Sequence([norm.Nmt(), norm.NFKC()]),
            "pre_tokenizer": pre.Metaspace(),
            "post_processor": template("<s> $A", "<s>:2 $B:1 </s> </s>:1 $A"),
            "decoder": SENTENCE_PIECE,
        },
        "words": {
            "model": "WordLevel",
            "pre_tokenizer": pre.WhitespaceSplit(),
            "post_processor": processors.BertProcessing(("</s>", 2), ("<s>", 1)),
        },
    }


def by_lot(seed: int, corpus: Sequence[str]) -> Tokenizer:
    """One of the shapes, with some of its parts changed."""
    chance = random.Random(seed)
    pick = chance.choice

    def flag() -> bool:
        return chance.random() < 0.5

    def pattern() -> str | Regex:
        regex = pick(FOR_PCRE2 + [regex for steps in KNOWN.values() for regex in steps])
        return pick([" ", "l", "th", "\n"]) if chance.random() < 0.3 else Regex(regex)

    def normalizer() -> norm.Normalizer:
        plain = [norm.NFC, norm.NFD, norm.NFKC, norm.NFKD, norm.Lowercase, norm.StripAccents]
        return pick([
            pick(plain)(), pick(plain)(), norm.Strip(flag(), flag()), norm.Prepend(MARK),
            pick([norm.Nmt(), precompiled(CHANGES), precompiled({"a": "b", "th": "x", "'": ""})]),
            norm.BertNormalizer(flag(), flag(), pick([None, True, False]), flag()),
            norm.Replace(pick([" ", "th", Regex(" {2,}"), Regex(r"\d")]), pick(["", " ", MARK])),
        ])

    def steps() -> list[pre.PreTokenizer]:
        return pick([
            [pre.Split(pattern(), pick(BEHAVIORS), flag())], [pre.Split(pattern(), "isolated")],
            [pre.Metaspace(MARK, pick(["always", "first", "never"]), flag())],
            [pre.ByteLevel(add_prefix_space=flag(), use_regex=flag())],
            [pre.Digits(flag())], [pre.Punctuation(pick(BEHAVIORS))], isolating(pick(list(KNOWN))),
            [pick([pre.Whitespace, pre.WhitespaceSplit, pre.BertPreTokenizer])()],
            [pre.CharDelimiterSplit(pick(" e"))],
        ])

    def added() -> AddedToken:
        flags = ["single_word", "lstrip", "rstrip", "normalized", "special"]
        texts = ["<a>", "<a>b", "The", "ll", "\u4e2d", "..", "[X]", "42", "x_"]
        return AddedToken(pick(texts), **{name: chance.random() < 0.3 for name in flags})

    parts = pick(list(shapes().values()))
    if flag():
        parts["normalizer"] = norm.Sequence([normalizer() for _ in range(chance.randrange(3))])
    if chance.random() < 0.7:
        chosen = [step for _ in range(chance.randrange(4)) for step in steps()]
        parts["pre_tokenizer"] = pre.Sequence(chosen + [BYTES] * (parts["model"] == "bytes"))
    if parts["model"] == "BPE" and flag():
        parts["settings"] = {name: flag() for name in ("fuse_unk", "byte_fallback", "ignore_merges")}
        parts["settings"] |= {"unk_token": pick(["<unk>", None])}
        parts["settings"] |= pick([{}, {}, {"continuing_subword_prefix": "##"}])
    if flag():
        parts["added"] = [added() for _ in range(chance.randrange(6))]
    if chance.random() < 0.2:
        parts["post_processor"] = pick([None, template("$A:1 </s>", "$B <s>:3 $A:1 </s>")])
    if chance.random() < 0.3:
        others = [None, decoders.WordPiece(cleanup=False), decoders.Metaspace(MARK, "never")]
        parts["decoder"] = pick([*others, decoders.ByteLevel(), SENTENCE_PIECE])
    return train(size=700, corpus=corpus, **parts)


def corpus() -> list[str]:
    return [text for text in odd.strings(0, 600) if len(text) < 150]
