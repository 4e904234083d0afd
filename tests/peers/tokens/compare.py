"""Compare deepmap with Hugging Face tokenizers: compare.py [--quick] [--only PART] FOLDER... TEXT

Each FOLDER holds a tokenizer.json, and TEXT is text.jsonl, which --quick does not read.
"""
import argparse
import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

import odd
import reference
import small

Faults = Iterator[str]
MOST_MEMORY = 4 << 30


def deepmap(values: Sequence[Any], *arguments: str | int | Path) -> list[Any]:
    lines = "".join(json.dumps(value) + "\n" for value in values)
    command = ["deepmap", *map(str, arguments), "--from", "jsonl", "--quiet"]
    done = subprocess.run(command, input=lines.encode(), capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def differences(name: str, given: Sequence[Any], ours: list[Any], theirs: list[Any]) -> Faults:
    wrong = [case for case in zip(given, ours, theirs, strict=True) if case[1] != case[2]]
    if wrong:
        shown = map(ascii, min(wrong, key=lambda case: len(case[0])))
        yield "{}: {} differ, such as {:.500}\n  ours   {:.500}\n  theirs {:.500}".format(
            name, len(wrong), *shown
        )


def encoding(path: Path, texts: Sequence[str], special: str = "token", bare: bool = False) -> Faults:
    theirs = reference.encode(path, texts, special, bare)
    ours = deepmap(texts, "tokenize", path, "--special", special, "--drop-unknown", *["--bare"] * bare)
    yield from differences(f"{path}, --special {special}", texts, ours, theirs)


def cutting(path: Path, texts: Sequence[str], chance: random.Random) -> Faults:
    """--pair and --max-length, on texts with no special token."""
    tokenizer = reference.load(path)
    tokenizer.encode_special_tokens = False
    added = tokenizer.get_added_tokens_decoder()
    specials = {id for id, token in added.items() if token.special and token.content != "<unk>"}
    found = tokenizer.encode_batch_fast(texts, add_special_tokens=False)
    texts = [text for text, each in zip(texts, found) if specials.isdisjoint(each.ids)]
    pairs = [(text, chance.choice(texts)) for text in texts]
    bare = chance.random() < 0.25
    length = chance.randrange(6, 40)
    common = ["tokenize", path, "--special", "token", "--drop-unknown", *["--bare"] * bare]
    common += ["--max-length", length]
    tokenizer.enable_truncation(length)
    try:
        singles = tokenizer.encode_batch_fast(texts, add_special_tokens=not bare)
        # The fast form gives no types where there is no post_processor.
        doubles = tokenizer.encode_batch(pairs, add_special_tokens=not bare)
    finally:
        tokenizer.no_truncation()
    name = " ".join(map(str, common))
    yield from differences(name, texts, deepmap(texts, *common), [each.ids for each in singles])
    ours = deepmap([{"a": a, "b": b} for a, b in pairs], *common, "--at", "a", "--pair", "b")
    ours = [(record["a"], record["token_type_ids"]) for record in ours]
    yield from differences(f"{name} --pair", pairs, ours, [(e.ids, e.type_ids) for e in doubles])


def both_ways(path: Path, seed: int, count: int, avoided: str = "") -> Faults:
    tokenizer = reference.load(path)
    chance = random.Random(seed)
    added = [token.content for token in tokenizer.get_added_tokens_decoder().values()]
    texts = odd.strings(seed, count, added[:150] + added[-20:])
    texts = [text for text in texts if not avoided or max(text, default="") < avoided]
    yield from encoding(path, texts)
    yield from encoding(path, texts[: count // 3], "text", bare=True)
    yield from cutting(path, texts[: count // 3], chance)
    known = sorted(tokenizer.get_vocab().values())
    lists = [found.ids for found in tokenizer.encode_batch_fast(texts[: count // 3])]
    lists += [chance.choices(known[: chance.choice([300, None])], k=6) for _ in range(count // 3)]
    theirs = tokenizer.decode_batch(lists, skip_special_tokens=False)
    yield from differences(f"{path}, decoding", lists, deepmap(lists, "detokenize", path), theirs)


def odd_strings(options: argparse.Namespace, _scratch: Path) -> Faults:
    for folder in options.folders:
        yield from both_ways(folder / "tokenizer.json", 1, 600 if options.quick else 20000)


def whole_text(options: argparse.Namespace, _scratch: Path) -> Faults:
    for folder in [] if options.quick else options.folders:
        command = ["deepmap", "tokenize", folder, "--special", "token", "--at", "text", options.text]
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
        ours = [reference.digest(line[line.index(b"[") :].rstrip(b"}").decode()) for line in lines]
        theirs = reference.digests(folder / "tokenizer.json", options.text)
        places = [f"line {number + 1}" for number in range(len(theirs))]
        yield from differences(f"{folder}, {options.text}", places, ours, theirs)


def code_points(options: argparse.Namespace, scratch: Path) -> Faults:
    texts = ["".join(batch) for batch in batched(odd.code_points(options.quick), 4)]
    cases = {name: (None, small.isolating(name)) for name in small.KNOWN} | {
        "bert": (norm.BertNormalizer(), [pre.BertPreTokenizer()]),
        "nfc": (norm.NFC(), [pre.Whitespace()]),
        "nfkc": (norm.Sequence([norm.NFKC(), norm.Lowercase()]), [pre.Digits()]),
        "nfkd": (norm.Sequence([norm.NFKD(), norm.StripAccents()]), [pre.WhitespaceSplit()]),
        "nmt": (norm.Nmt(), []),
    }
    for folder in options.folders:
        if folder.name == "t5":
            cases["precompiled"] = (reference.load(folder / "tokenizer.json").normalizer, [])
            for batch in batched(texts, 5000):
                yield from encoding(folder / "tokenizer.json", batch)
    for name, parts in cases.items():
        path = scratch / f"{name}.json"
        small.revealing(*parts).save(str(path))
        for batch in batched(texts, 5000):
            yield from encoding(path, batch)


def clusters(options: argparse.Namespace, scratch: Path) -> Faults:
    """Precompiled drops the rest of a short cluster, which shows where each one starts."""
    kinds = (
        "a\r\n\xad\u0301\u0301\u0301\u200c\u200d\u200d\u0903\u0e33\u0600\u0d4e\xa9\u2122\U0001f600"
        "\U0001f3fb\U0001f1e6\u0915\u0958\u094d\u093c\u1100\u1161\u11a8\uac00\uac01\u1acf\U000e0001"
    )
    path = scratch / "clusters.json"
    changes = {kind: f"<{number}>" for number, kind in enumerate(kinds)}
    small.revealing(small.precompiled(changes), []).save(str(path))
    chance = random.Random(1)
    count = 5000 if options.quick else 200000
    texts = ["".join(chance.choices(chance.sample(kinds, 5), k=7)) + "\u0301" for _ in range(count)]
    yield from encoding(path, texts)


def uses_pcre2(tokenizer: Tokenizer) -> bool:
    saved = json.dumps(json.loads(tokenizer.to_str()))
    return any(json.dumps({"Regex": regex}) in saved for regex in [*small.FOR_PCRE2, r"\d"])


def trained(options: argparse.Namespace, scratch: Path) -> Faults:
    corpus = small.corpus()
    count = 60 if options.quick else 1000
    refused = 0
    for seed in range(count):
        path = scratch / f"{seed}.json"
        tokenizer = small.by_lot(seed, corpus)
        tokenizer.save(str(path))
        try:
            # First, since the reference never ends on an added token that its normaliser erases.
            deepmap([""], "tokenize", path)
            # PCRE2's classes are older, but no character below this has changed since.
            yield from both_ways(path, seed, 200, "\u0800" if uses_pcre2(tokenizer) else "")
        except subprocess.CalledProcessError as failure:
            refused += 1
            if not re.search(b"the prepend_scheme, after|the normalizer erases", failure.stderr):
                yield f"{path}: {failure.stderr.decode()}"
        except BaseException as failure:
            # The reference panics when two added tokens strip the same spaces.
            if "AddedVocabulary bad split" not in str(failure):
                raise
            refused += 1
    if refused > count // 10:
        yield f"{refused} of {count} trained tokenisers could not be compared"


def main() -> None:
    os.environ["RUST_BACKTRACE"] = "0"
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    checks = (odd_strings, code_points, clusters, trained, whole_text)
    parts = {part.__name__: part for part in checks}
    parser = argparse.ArgumentParser()
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("text", type=Path)
    options = parser.parse_args()
    scratch = tempfile.TemporaryDirectory(prefix="token-peers-", delete=False)
    failed = False
    for name in [options.only] if options.only else parts:
        for fault in parts[name](options, Path(scratch.name)):
            print(f"{name}: {fault}", flush=True)
            failed = True
    if failed:
        sys.exit(f"tokenisers differ from the reference; the small ones are in {scratch.name}")
    scratch.cleanup()


main()
