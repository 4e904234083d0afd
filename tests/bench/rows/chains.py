"""Whole jobs as chains, against their pipes in the last release. GPT-2's tokeniser needs CORPUS."""
import os

import agreement
from supplies import as_released
from terms import Peer, Row, SerialShare

SAME_BYTES = agreement.same_shards(lambda path: [path.read_bytes()])

JOB = ["deepmap filter --at text --min-length 200 text.parquet", "deepmap dedupe --near --by text",
       "deepmap tokenize gpt2.tokenizer --at text --as ids --special text --append '<|endoftext|>'",
       "chunk --pack ids=2048 --drop-last", "shuffle -s 1",
       "chunk --tensor ids -l 50000 --force -o 'OUT/{n}.bin'"]


def chain(steps: list[str]) -> str:
    return " then ".join([steps[0] + " JOBS", *(step.removeprefix("deepmap ") for step in steps[1:])])


def against_pipe(name: str, steps: list[str], source: str) -> Row:
    pipe = Peer("0.2.0 pipe", as_released(" | ".join(steps)))
    return Row(name, chain(steps), [pipe], source=source, agree=SAME_BYTES, target=1.8)


def to_tensor(name: str, folder: str, dtype: str) -> Row:
    steps = [f"deepmap tokenize {folder}.tokenizer --at text --as ids --special text text.jsonl",
             f"chunk --tensor ids --dtype {dtype} --parts 1 -o 'OUT/{{n}}.bin'"]
    return against_pipe(f"chain-{name}", steps, "text.jsonl")


ROWS = [to_tensor("llama3", "llama3_1", "uint32")] + ([
    to_tensor("gpt2", "gpt2", "uint16"),
    against_pipe("chain-job", JOB, "text.parquet"),
    SerialShare("serial-chain", chain(JOB), most=3),
] if os.environ.get("CORPUS") else [])
