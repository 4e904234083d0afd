"""Parquet in and out, of text and of numbers, against DuckDB's own program and Polars."""
import subprocess
from pathlib import Path

import agreement
from terms import Conda, Input, Peer, Row, duckdb, script

PYTHON = Conda("parquet-peers", "python=3.12 pyarrow polars python-duckdb datasets pandas pillow fastparquet")
PEER = f"python3 {script('parquet-peer')}"


def rows(path: Path) -> list[bytes]:
    """Our reader gives equal values the same text, whoever wrote them."""
    return subprocess.check_output(["deepmap", "cat", "-f", "parquet", path]).splitlines()


def same_rows(ours: Path, theirs: Path) -> bool:
    return rows(ours) == rows(theirs) != []


def same_rows_in_any_order(ours: Path, theirs: Path) -> bool:
    return sorted(rows(ours)) == sorted(rows(theirs)) != []


def same_values(ours: Path, theirs: Path) -> bool:
    return agreement.alike(agreement.values(ours), agreement.values(theirs))


def rows_for(name: str) -> list[Row]:
    text, table = f"{name}.jsonl", f"{name}.parquet"

    def peers(job: str, source: str, query: str, kind: str) -> list[Peer]:
        target = "OUT.jsonl" if kind == "json" else "OUT.parquet"
        return [duckdb(query, target, f"format {kind}"),
                Peer("polars", f"{PEER} polars {job} {source} {target}", PYTHON)]

    return [
        Row(f"parquet-read-{name}", f"deepmap cat JOBS {table} -o OUT.jsonl",
            peers("read", table, f"from '{table}'", "json"),
            source=table, agree=same_values, target=2, memory=64),
        Row(f"parquet-write-{name}", f"deepmap cat JOBS {text} -o OUT.parquet",
            peers("write", text, f"from '{text}'", "parquet"),
            source=text, agree=same_rows, target=1.5, memory=160),
        Row(f"parquet-shuffle-{name}", f"shuffle JOBS -s 1 {table} -o OUT.parquet",
            peers("shuffle", table, f"from '{table}' order by random()", "parquet"),
            source=table, agree=same_rows_in_any_order, target=1.5),
    ]


INPUTS = [Input(f"{name}.parquet", f"{PEER} pyarrow write {name}.jsonl {name}.parquet", PYTHON)
          for name in ("text", "rows")]

ROWS = rows_for("text") + rows_for("rows")
