"""Print lib/token/unicode/data.c, by asking Hugging Face tokenizers about every code point.

Its parts were built on different versions of Unicode, from 8 to 17, so no one edition of the
character database gives the same ids.
"""
from collections import defaultdict
from itertools import batched, groupby

import tokenizers
from tokenizers import Regex
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

import small

CHARACTERS = [chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000]
CLASSES = {
    "UPPER": r"[\p{Lu}\p{Lt}]",
    "LOWER": r"\p{Ll}",
    "CASELESS": r"[\p{Lm}\p{Lo}]",
    "MARK": r"\p{M}",
    "NUMBER": r"\p{N}",
    "SPACE": r"\s",
    "SIGN": r"[\p{P}\p{S}]",
}


def removed_by(splitter: pre.PreTokenizer) -> set[str]:
    found = set(CHARACTERS)
    for batch in batched(CHARACTERS, 4096):
        for piece, _ in splitter.pre_tokenize_str("".join(batch)):
            found.difference_update(piece)
    return found


def parted_from(splitter: pre.PreTokenizer, letter: str) -> set[str]:
    """The characters that are not left in one piece with a letter on each side."""
    found = set(CHARACTERS)
    for batch in batched(CHARACTERS, 4096):
        for piece, _ in splitter.pre_tokenize_str(letter + letter.join(batch) + letter):
            if letter in piece:
                found.difference_update(piece)
    return found


def changes(normalizer: norm.Normalizer) -> dict[str, str]:
    change = normalizer.normalize_str
    return {old: new for old in CHARACTERS if (new := change(old)) != old}


def dropped_by(normalizer: norm.Normalizer) -> set[str]:
    return {old for old, new in changes(normalizer).items() if new == ""}


def combining(decomposed: dict[str, str], unstable: set[str]) -> set[str]:
    """Marks that are put in order, and characters that join the one before them."""
    last = "\u0345"  # the one mark that sorts after all others
    decompose = norm.NFD().normalize_str
    marks = {c for c in CHARACTERS if c not in decomposed and decompose(last + c) != last + c}
    seconds = {c for old, new in decomposed.items() if old not in unstable for c in new[1:]}
    return marks | seconds | {last}


def cluster_classes() -> dict[str, set[str]]:
    """Precompiled replaces a short cluster whole, so what it leaves shows where clusters start."""
    mark, joiner, virama, consonant, picture = "\u0301\u200d\u094d\u0915\xa9"

    def start_at(first: str, before: str, after: str = "") -> set[str]:
        """The characters that leave `first` at a cluster's start, between `before` and `after`."""
        change = small.precompiled({first: "X"}).normalize_str
        return {c for c in CHARACTERS if change(f"{before}{c}{after}{first}\u0302").endswith("X")}

    def others(found: set[str]) -> set[str]:
        return set(CHARACTERS) - found

    change = small.precompiled({"a": "X"}).normalize_str
    joining = {c for c in CHARACTERS if change("a" + c) == "X"}
    prepends = others(start_at("a", ""))
    pictures = others(start_at(picture, "", joiner))
    extends = (others(start_at(picture, picture, joiner)) & joining) | {joiner}
    assert others(start_at(consonant, consonant + virama)) & joining == extends - {"\u200c"}
    return {
        "ALONE": start_at(mark, ""),
        "EXTENDS": extends,
        "SPACING": joining - extends,
        "PREPENDS": prepends,
        "PICTURE": pictures,
        "CONSONANT": others(start_at(consonant, "", virama)),
        "LINKS": others(start_at(consonant, consonant)) - prepends,
    }


def properties() -> dict[str, set[str]]:
    found = {name: removed_by(pre.Split(Regex(regex), "removed")) for name, regex in CLASSES.items()}
    assert found["SPACE"] == removed_by(pre.WhitespaceSplit())
    decomposed = changes(norm.NFD())
    unstable = set(changes(norm.NFC()))
    return found | {
        "WORD": set(CHARACTERS) - parted_from(pre.Whitespace(), "a"),
        "DIGIT": parted_from(pre.Digits(True), "a"),
        "PUNCTUATION": removed_by(pre.Punctuation("removed")),
        "CONTROL": dropped_by(norm.BertNormalizer(True, False, False, False)),
        "CHINESE": set(changes(norm.BertNormalizer(False, True, False, False))),
        "BERT_ACCENT": dropped_by(norm.BertNormalizer(False, False, True, False)),
        "ACCENT": dropped_by(norm.StripAccents()),
        "NOT_NFD": set(decomposed),
        "NOT_NFKD": set(changes(norm.NFKD())),
        "NOT_NFC": unstable,
        "NOT_NFKC": set(changes(norm.NFKC())),
        "COMBINING": combining(decomposed, unstable),
    }


def lower_case_runs(lowered: dict[str, str]) -> list[list[int]]:
    """[first, last, distance]. Within a run, every character that has a lower case moves alike."""
    assert {old: new for old, new in lowered.items() if len(new) != 1} == {"\u0130": "i\u0307"}
    runs = []
    for distance, run in groupby(lowered, lambda old: ord(lowered[old][0]) - ord(old)):
        codes = [ord(old) for old in run]
        runs.append([codes[0], codes[-1], distance])
    return runs


def print_array(declaration: str, items: list[str], count: str = "") -> None:
    print(f"\nconst {declaration}[] = {{")
    line = "   "
    for item in items:
        if len(line) + len(item) + 2 > 100:
            print(line)
            line = "   "
        line += f" {item},"
    print(line + "\n};")
    if count:
        print(f"const size_t {count} = FM_COUNT({declaration.split()[-1]});")


def main() -> None:
    lowered = changes(norm.Lowercase())
    found = properties() | {"NOT_LOWER_CASE": set(lowered)} | cluster_classes()
    bits: dict[int, int] = defaultdict(int)
    for place, characters in enumerate(found.values()):
        for character in characters:
            bits[ord(character)] |= 1 << place
    kinds = sorted({0, *bits.values()})
    assert len(kinds) <= 256
    runs = [
        next(codes) << 8 | kinds.index(kind)
        for kind, codes in groupby(range(0x110000), lambda code: bits.get(code, 0))
    ]
    print(f"/* Made by `make token-unicode` from tokenizers {tokenizers.__version__}. Do not edit. */")
    print('#include "token/unicode/data.h"\n\n// clang-format off')
    for place, name in enumerate(found):
        print(f'_Static_assert(FM_CHARACTER_{name} == 1 << {place}, "make this file again");')
    print_array("uint32_t fm_character_kinds", [f"{kind:#x}" for kind in kinds])
    print_array("uint32_t fm_character_runs", [f"{run:#x}" for run in runs], "fm_character_run_count")
    cases = [f"{{{first:#x}, {distance}}}" for first, _, distance in lower_case_runs(lowered)]
    print_array("fm_case_run fm_case_runs", cases, "fm_case_run_count")


main()
