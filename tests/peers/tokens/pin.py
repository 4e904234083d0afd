"""Write the small tokenisers that `make test` uses, and the reference's results: pin.py DATA."""
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tokenizers import Regex, decoders
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

import odd
import reference
import small


def write_lines(path: Path, values: Iterable[Any]) -> None:
    lines = (json.dumps(value, separators=(",", ":")) for value in values)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")


def write_sample(data: Path) -> None:
    """The manual's examples use this one."""
    manual = [(data.parents[1] / "man" / page).read_text() for page in ("feedmill.7", "chunk.1")]
    prose = [line for page in manual for line in page.splitlines() if line[:1].isalpha()]
    steps = pre.ByteLevel(add_prefix_space=False)
    parts = {"pre_tokenizer": steps, "decoder": decoders.ByteLevel()}
    small.train("bytes", 600, prose, **parts).save(str(data / "sample/tokenizer.json"), pretty=False)


def main() -> None:
    data = Path(sys.argv[1]).resolve()
    folder = data / "tokens"
    added = ["<s>", "</s>", "<mask>"]
    texts = [text for text in odd.strings(2, 110, added) if len(text) < 120] + ["l" * 300 + " the"]
    write_lines(folder / "texts.jsonl", texts)
    for name, parts in small.shapes().items():
        if name == "clip":  # its pattern runs in PCRE2, to which these letters are too new
            newer = norm.Replace(Regex("[\u1c89\ua7cb\U000105d2]"), "x")
            parts["normalizer"] = norm.Sequence([newer, parts["normalizer"]])
        path = folder / f"{name}.json"
        if not path.exists():  # training does not give the same tokeniser twice
            small.train(size=520, corpus=small.corpus(), **parts).save(str(path), pretty=False)
        ids = reference.encode(path, texts, "token")
        decoded = reference.load(path).decode_batch(ids, skip_special_tokens=False)
        as_text = reference.encode(path, texts, "text")
        write_lines(
            folder / f"{name}.pinned.jsonl",
            (
                {"ids": a} | ({"as_text": b} if b != a else {}) | ({"text": c} if c != text else {})
                for text, a, b, c in zip(texts, ids, as_text, decoded)
            ),
        )
    if not (data / "sample/tokenizer.json").exists():
        write_sample(data)


main()
