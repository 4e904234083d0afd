"""Whole recipes of feedmill-recipes(7), against the Python that people write for the same job.

They use GPT-2's tokeniser, so they need CORPUS.
"""
import os
from pathlib import Path

import agreement
from terms import Conda, Peer, Row, script

PYTHON = Conda("recipe-peers", "python=3.12 datasets tiktoken")
TOKENIZE = "tokenize gpt2.tokenizer --at text --as ids --special text"
END = "'<|endoftext|>'"
END_ID = 50256
SEQUENCE_BYTES = 2 * 2048


def python(name: str, *more: str) -> list[Peer]:
    command = " ".join(["python3 -B", script(f"recipes/{name}.py"), "gpt2.tokenizer text.parquet OUT", *more])
    return [Peer("python", f"HF_HUB_OFFLINE=1 HF_DATASETS_DISABLE_PROGRESS_BARS=1 {command}", PYTHON)]


def sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in folder.iterdir()}


def same_documents(ours: Path, theirs: Path) -> bool:
    """Each way has its own random order, and so its own choice for val."""
    def documents(folder: Path) -> list[str]:
        ids = b"".join((folder / f"{split}.bin").read_bytes() for split in ("train", "val"))
        # A character for each id, which is below the surrogates. So no match starts inside an id.
        return sorted(ids.decode("utf-16-le").split(chr(END_ID)))

    return all(sizes(ours).values()) and agreement.alike(documents(ours), documents(theirs))


def same_sequences(ours: Path, theirs: Path) -> bool:
    def sequences(folder: Path) -> list[bytes]:
        shards = (path.read_bytes() for path in folder.iterdir())
        return sorted(shard[i:i + SEQUENCE_BYTES] for shard in shards
                      for i in range(0, len(shard), SEQUENCE_BYTES))

    return sizes(ours) == sizes(theirs) and agreement.alike(sequences(ours), sequences(theirs))


ROWS = [
    Row("recipe-nanogpt",
        f"deepmap {TOKENIZE} --append {END} text.parquet then shuffle -s 1 "
        "then chunk --split train=9995,val=5 --tensor ids -o 'OUT/{split}.bin'",
        python("nanogpt"), source="text.parquet", agree=same_documents, target=15),
    Row("recipe-llmc",
        f"deepmap {TOKENIZE} --prepend {END} text.parquet then chunk --pack ids=10000 "
        "then chunk --tensor ids --to llmc -l 1000 -o 'OUT/{n}.bin'",
        python("llmc", "10000000"), source="text.parquet", target=15,
        agree=agreement.same_shards(lambda path: [path.read_bytes()])),
    Row("recipe-web",
        "deepmap filter --at text --min-length 200 --and --at text --not --match '(?i)lorem ipsum' text.parquet "
        r"then replace '[\p{Latin}\d._%+-]+@[\p{Latin}\d.-]+\.[A-Za-z]{2,}' email@example.com --at text "
        f"then dedupe --near --by text then {TOKENIZE} --append {END} "
        "then chunk --pack ids=2048 --drop-last then shuffle -s 1 then chunk --tensor ids -l 5000 -o 'OUT/{n}.bin'",
        python("web"), source="text.parquet", agree=same_sequences, target=15),
    Row("recipe-crawl",
        "deepmap measure --at text text.parquet then filter --at measures --schema gopher "
        r"then replace '[\p{Latin}\d._%+-]+@[\p{Latin}\d.-]+\.[A-Za-z]{2,}' email@example.com --at text "
        f"then dedupe --near --by text then dedupe --lines --at text then {TOKENIZE} "
        f"--append {END} then chunk --pack ids=2048 --drop-last then shuffle -s 1 "
        "then chunk --tensor ids -l 5000 -o 'OUT/{n}.bin'",
        python("web", "crawl"), source="text.parquet", agree=same_sequences),
] if os.environ.get("CORPUS") else []
