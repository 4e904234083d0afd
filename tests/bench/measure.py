"""Times and peak memory of commands, which run in the current folder."""
import json
import os
import shlex
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from supplies import BASH

RUNS = int(os.environ.get("RUNS", "5"))
# In each of RUNS turns a quick command is timed three times. A slow one is timed in every other turn,
# and the slowest only in its first run.
QUICK_SECONDS = 0.3
SLOW_SECONDS = 2
SLOWEST_SECONDS = 10


@dataclass
class Trial:
    command: str
    result: Path
    seconds: float
    peak: float  # MB, of the largest process


def remove(pattern: str) -> None:
    subprocess.run(f"rm -rf {pattern}", shell=True, check=True)


def trial(command: str, name: str) -> Trial:
    """Runs the command once, which also warms the cache. Its result gets `name` in place of OUT."""
    remove(f"OUT* {name} {name}.*")
    with open("stdout", "wb") as out:
        start = time.monotonic()
        run = subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "peak", *BASH, command],
                             stdin=subprocess.DEVNULL, stdout=out, stderr=subprocess.PIPE)
        seconds = time.monotonic() - start
    if run.returncode != 0:
        raise subprocess.CalledProcessError(run.returncode, command, stderr=run.stderr)
    [result] = Path().glob("OUT*") if "OUT" in command else [Path("stdout")]
    result = result.rename(name + "".join(result.suffixes))
    return Trial(command, result, seconds, int(Path("peak").read_text()) * 1024 / 1e6)


def times(command: str, how: list[str]) -> list[float]:
    subprocess.run(["hyperfine", "--style", "none", "--export-json", "times.json", *how, command],
                   check=True, stderr=subprocess.PIPE)
    return json.loads(Path("times.json").read_text())["results"][0]["times"]


def median_seconds(firsts: list[Trial], brief: bool = False, times_all: bool = False) -> list[float]:
    """The commands take turns, so that a change in the machine's speed falls on all of them.

    Unless it `times_all`, a very slow command keeps the time of its trial, which wrote to a file.
    """
    taken: list[list[float]] = [[] for _ in firsts]
    for turn in range(RUNS):
        for first, seconds in zip(firsts, taken):
            is_spared = first.seconds > SLOWEST_SECONDS and not times_all
            if is_spared or (first.seconds > SLOW_SECONDS and turn % 2):
                continue
            runs = 3 if first.seconds < QUICK_SECONDS else 1
            how = ["-N", "--warmup", "50", "--runs", "600"] if brief else [
                "--shell", shlex.join(BASH[:-1]), "--runs", str(runs), "--prepare", "rm -rf OUT*"]
            seconds += times(first.command, how)
    return [statistics.median(seconds or [first.seconds]) for first, seconds in zip(firsts, taken)]


def clear_results() -> None:
    """So that no timed command shares the disk with the writing of an earlier result."""
    remove("OUT* ours* theirs* stdout")
    if RUNS:
        os.sync()
