"""Real text to a file of ids, with the loading of the tokeniser, against Hugging Face tokenizers."""
import os
import shlex

import agreement
from terms import HERE, Conda, Input, Peer, Row, Scaling, script

TOKENIZERS = Conda("token-peers", "python=3.12 tokenizers=0.23 unicodedata2=16")
MODELS = shlex.quote(str(HERE.parent / "peers" / "tokens" / "models"))
CORPUS = shlex.quote(os.path.abspath(os.environ["CORPUS"]) if os.environ.get("CORPUS") else "")

# A row's name, the folder of its tokeniser, its end token, the type of its ids, and the target.
CASES = [
    ("gpt2", "gpt2", "<|endoftext|>", "uint16", 20),
    ("llama3", "llama3_1", "<|end_of_text|>", "uint32", 20),
    ("qwen3", "qwen3", "<|endoftext|>", "uint32", 20),
    ("llama2", "llama2", "</s>", "uint16", 12),
    ("bert", "bert", "[PAD]", "uint16", 15),
    ("t5", "t5", "<pad>", "uint16", 8),
]
IN_CORPUS = ("gpt2", "bert", "t5")


def to_bin(name: str, folder: str, end: str, dtype: str, target: int) -> Row:
    ours = (f"deepmap tokenize {folder}.tokenizer JOBS --at text --as ids --append '{end}' "
            f"--special token text.jsonl | chunk --tensor ids --dtype {dtype} --parts 1 -o 'OUT/{{n}}.bin'")
    theirs = (f"mkdir OUT && python3 {script('tokenizers-bin')} {folder}.tokenizer '{end}' {dtype} "
              "text.jsonl OUT/00000.bin")
    return Row(f"tokenize-{name}", ours, [Peer("tokenizers", theirs, TOKENIZERS)], source="text.jsonl",
               agree=agreement.same_shards(lambda path: [path.read_bytes()]), target=target)


def on_one_core(name: str, folder: str, _end: str, dtype: str, _target: int) -> Row:
    """Its MB/s is the tokeniser's figure for a core, with loading, reading and writing."""
    ours = (f"taskset -c {min(os.sched_getaffinity(0))} deepmap tokenize {folder}.tokenizer --at text --as ids "
            f"--special token text.jsonl then chunk --tensor ids --dtype {dtype} -o OUT.bin")
    return Row(f"tokenize-core-{name}", ours, source="text.jsonl")


def is_at_hand(folder: str) -> bool:
    return folder not in IN_CORPUS or bool(os.environ.get("CORPUS"))


INPUTS = [
    Input(f"{folder}.tokenizer",
          f"cp \"$(CORPUS={CORPUS} {MODELS} | grep '/{folder}$')/tokenizer.json\" {folder}.tokenizer")
    for _, folder, *_ in CASES
]

ROWS = [
    *(to_bin(*case) for case in CASES if is_at_hand(case[1])),
    *(on_one_core(*case) for case in CASES if case[0] in ("gpt2", "llama3") and is_at_hand(case[1])),
    Row("tokenize-load", "deepmap tokenize llama3_1.tokenizer /dev/null"),
    Scaling("scale-tokenize", "deepmap tokenize llama2.tokenizer rows-SIZE.jsonl"),
]
