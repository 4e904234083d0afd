"""Cleaning a crawl: measures of quality, repeated lines, and a long list of hosts."""
import shlex
from pathlib import Path

import agreement
from terms import HERE, Input, Peer, Row, Scaling

MODEL = shlex.quote(str(HERE.parent / "tools/quality_model.py"))


def same_measures(ours: Path, theirs: Path) -> bool:
    """The model knows the sentence ends of only the commonest scripts, and its Unicode may be older."""
    pairs = list(zip(agreement.values(ours), agreement.values(theirs), strict=True))
    return sum(a["measures"] != b["measures"] for a, b in pairs) <= len(pairs) / 1000


INPUTS = [
    Input("hosts.txt", "seq -f 'www.host-%.0f.example' 5000000 >hosts.txt"),
    Input("urls.jsonl", """seq -f '{"url":"https://a.www.host-%.0f.example/"}' 4999500 5000500 >urls.jsonl"""),
    *(Input(f"one-word-{size}.txt", f"seq {size}000000 | sed 's/.*/word/' | tr '\\n' ' ' >one-word-{size}.txt")
      for size in (1, 10)),
]

ROWS = [
    Row("measure", "deepmap measure JOBS --at text text.jsonl",
        [Peer("python", f"python3 {MODEL} measure text.jsonl")],
        source="text.jsonl", agree=same_measures, target=40),
    Row("dedupe-lines", "deepmap dedupe JOBS --lines --at text text.jsonl", source="text.jsonl"),
    Row("host-in", "deepmap filter --at url --not --host-in hosts.txt urls.jsonl", source="hosts.txt"),
    Scaling("scale-measure", "deepmap measure -f text --at text one-word-SIZE.txt"),
]
