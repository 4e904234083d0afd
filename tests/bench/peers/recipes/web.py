"""web.py TOKENIZER PARQUET FOLDER [crawl]: filters, hides addresses, drops near-duplicates and packs shards.

With "crawl", the filter is Gopher's rules, and repeated lines go too.
The MinHash is done in NumPy, with the words and functions of feedmill-formats(5), so that the same
documents go.
"""
import json
import os
import re
import sys
import tempfile
import unicodedata
from pathlib import Path

import datasets
import numpy as np
import regex
from xxhash import xxh3_64_intdigest

import gpt2

ROOT = Path(__file__).resolve().parents[4]
sys.path.append(str(ROOT / "tests/tools"))
from quality_model import measures_of, tokens_of  # noqa: E402

IS_CRAWL = sys.argv[4:] == ["crawl"]
GOPHER = json.loads((ROOT / "lib/quality/gopher.json").read_text())["properties"]
NGRAM, BANDS, BAND_SIZE = 5, 14, 8
SEQUENCE, SEQUENCES_IN_A_SHARD = 2048, 5000
PROCESSES = len(os.sched_getaffinity(0))
FILLER = re.compile("lorem ipsum", re.IGNORECASE)
ADDRESS = regex.compile(r"[\p{Latin}\d._%+-]+@[\p{Latin}\d.-]+\.[A-Za-z]{2,}")
ACCENT = re.compile("[\u0300-\u036f]")
ALONE = ("[[\u0e00-\u0e7f\u3000-\u30ff\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\U00016fe3"
         "\U0001aff0-\U0001b16f\U00020000-\U0003ffff]&&[\\p{L}\\p{N}]]")
WORD = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--{ALONE}]+|{ALONE}\p{{M}}*", regex.V1)
ASCII_WORD = re.compile("[a-z0-9]+")


def multipliers() -> np.ndarray:
    keys = np.arange(1, BANDS * BAND_SIZE + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15
    keys = (keys ^ keys >> 30) * 0xBF58476D1CE4E5B9
    keys = (keys ^ keys >> 27) * 0x94D049BB133111EB
    return ((keys ^ keys >> 31) >> 32 | 1).astype(np.uint32)[:, None]


MULTIPLIERS = multipliers()
encoding = gpt2.load(sys.argv[1])


def words_of(text: str) -> list[str]:
    if text.isascii():
        return ASCII_WORD.findall(text.lower())
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return WORD.findall(ACCENT.sub("", folded))


def bands_of(text: str) -> list[bytes]:
    words = words_of(text)
    if len(words) < NGRAM:
        return [(" ".join(words) or text).encode()]
    runs = map(" ".join, zip(*(words[i:] for i in range(NGRAM))))
    hashes = np.fromiter(map(xxh3_64_intdigest, map(str.encode, runs)), np.uint64)
    signature = (MULTIPLIERS * hashes.astype(np.uint32) + (hashes >> 32).astype(np.uint32)).min(axis=1)
    return [bytes([i]) + band.tobytes() for i, band in enumerate(signature.reshape(BANDS, BAND_SIZE))]


def is_wanted(row: dict[str, str]) -> bool:
    return len(row["text"]) >= 200 and not FILLER.search(row["text"])


def passes_gopher(row: dict[str, str]) -> bool:
    measures = measures_of(row["text"], tokens_of(row["text"]))
    return all(rule.get("minimum", 0) <= measures[name] <= rule.get("maximum", np.inf)
               for name, rule in GOPHER.items())


def without_repeated_lines(texts: list[str]) -> list[str]:
    seen: set[str] = set()
    kept = ("\n".join(line for line in text.split("\n") if not line.strip() or not (line in seen or seen.add(line)))
            for text in texts)
    return [text for text in kept if text.strip()]


def clean(row: dict[str, str]) -> dict[str, str | list[bytes]]:
    text = ADDRESS.sub("email@example.com", row["text"])
    return {"text": text, "bands": bands_of(text)}


def tokenise(row: dict[str, str]) -> dict[str, list[int]]:
    return {"ids": encoding.encode_ordinary(row["text"]) + [encoding.eot_token]}


def first_of_their_kind(documents: datasets.Dataset) -> list[int]:
    seen: set[bytes] = set()
    kept = []
    for number, bands in enumerate(documents["bands"]):
        if seen.isdisjoint(bands):
            kept.append(number)
        seen.update(bands)
    return kept


with tempfile.TemporaryDirectory(dir=".") as cache:
    documents = datasets.Dataset.from_parquet(sys.argv[2], cache_dir=cache)
    documents = documents.filter(passes_gopher if IS_CRAWL else is_wanted, num_proc=PROCESSES)
    documents = documents.map(clean, num_proc=PROCESSES)
    documents = documents.select(first_of_their_kind(documents))
    if IS_CRAWL:
        documents = datasets.Dataset.from_dict({"text": without_repeated_lines(documents["text"])})
    tokens = documents.map(tokenise, remove_columns=documents.column_names, num_proc=PROCESSES)
    ids = np.concatenate([np.concatenate(batch["ids"]).astype("<u2")
                          for batch in tokens.with_format("numpy").iter(1000)])

sequences = ids[:len(ids) - len(ids) % SEQUENCE].reshape(-1, SEQUENCE)
np.random.default_rng(1).shuffle(sequences)
folder = Path(sys.argv[3])
folder.mkdir()
for number, start in enumerate(range(0, len(sequences), SEQUENCES_IN_A_SHARD)):
    sequences[start:start + SEQUENCES_IN_A_SHARD].tofile(folder / f"{number:05}.bin")
