"""Chats to Parquet, against apply_chat_template under datasets.map. The peer makes no labels."""
import shlex
import subprocess
from pathlib import Path

from terms import HERE, Conda, Input, Peer, Row, Scaling, script

TRANSFORMERS = Conda("chat-peers", "python=3.12 transformers jinja2 datasets")
MODELS = shlex.quote(str(HERE.parent / "peers" / "tokens" / "models"))
QUIET = "HF_HUB_OFFLINE=1 HF_DATASETS_DISABLE_PROGRESS_BARS=1 TRANSFORMERS_VERBOSITY=error"
CASES = {"llama3": "llama3_1", "qwen3": "qwen3"}


def same_ids(ours: Path, theirs: Path) -> bool:
    ids = [subprocess.run(["deepmap", "pick", "--at", "input_ids", path], check=True, capture_output=True).stdout
           for path in (ours, theirs)]
    return ids[0] == ids[1] != b""


INPUTS = [
    Input("chats.jsonl", f"{shlex.quote(str(HERE / 'make-chats'))} <text.jsonl >chats.jsonl"),
    *(Input(f"{folder}.model", f"cp -R \"$({MODELS} | grep '/{folder}$')\" {folder}.model")
      for folder in CASES.values()),
]

ROWS = [
    *(Row(f"chat-{name}", f"deepmap chat {folder}.model JOBS chats.jsonl -o OUT.parquet",
          [Peer("transformers", f"{QUIET} python3 {script('chat-template')} {folder}.model chats.jsonl OUT.parquet",
                TRANSFORMERS)],
          source="chats.jsonl", agree=same_ids, target=15)
      for name, folder in CASES.items()),
    Scaling("scale-chat-turns",
            """jq -nc '{messages: [range(SIZE0000) | {role: ("user", "assistant"), content: "Yes"}]}' | """
            "deepmap chat qwen3.model"),
]
