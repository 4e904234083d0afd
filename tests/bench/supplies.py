"""Makes what the rows need: inputs, and conda environments. Several runs may share both."""
import fcntl
import functools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from terms import HERE, Conda, Input

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "feedmill"
BASH = ["bash", "-o", "pipefail", "-c"]

# One recipe makes all of the first five.
INPUTS = [
    *(Input(name, f"{shlex.quote(str(HERE / 'make-workloads'))} .")
      for name in ("short.txt", "docs.jsonl", "rows.jsonl", "reviews.csv", "names.csv")),
    Input("text.jsonl", f"{shlex.quote(str(HERE / 'make-text'))} ."),
    Input("last-release", f"{shlex.quote(str(HERE.parent / 'release/build'))} 0082a8f last-release '-O2 -g'"),
]


def as_released(command: str) -> str:
    """The same command, run by the programs of the last release."""
    return re.sub(r"(^|[|;&(] *|taskset -c \d+ )(shuffle|chunk|deepmap|namebatch|modelname|scopegen) ",
                  r"\1last-release/build/bin/\2 ", command)


class Missing(Exception):
    """Something that a row needs is not on this machine."""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".bench-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def versions(conda: Conda) -> dict[str, str]:
    """Of the packages that it asks for, those that are installed."""
    records = (CACHE / conda.name).glob("conda-meta/*.json")
    installed = dict(record.stem.rsplit("-", 2)[:2] for record in records)
    names = (re.split("[=<>]", package)[0] for package in conda.packages.split())
    return {name: installed[name] for name in names if name in installed}


used: list[Conda] = []


@functools.cache
def install(conda: Conda) -> None:
    folder = CACHE / conda.name
    with locked(CACHE):
        if len(versions(conda)) < len(conda.packages.split()):
            if not shutil.which("micromamba"):
                raise Missing(f"micromamba, to install {conda.packages}")
            print(f"Installing {conda.packages} in {folder}", flush=True)
            verb = "install" if (folder / "conda-meta").exists() else "create"
            subprocess.run(["micromamba", verb, "-q", "-y", "-p", folder, "--override-channels",
                            "-c", "conda-forge", *conda.packages.split()], check=True)
    used.append(conda)


def within(conda: Conda | None, command: str) -> str:
    if conda is None:
        return command
    install(conda)
    return f"PATH={shlex.quote(str(CACHE / conda.name / 'bin'))}:$PATH; {command}"


class Workloads:
    def __init__(self, folder: Path, inputs: list[Input]) -> None:
        self.folder = folder
        self.inputs = {item.name: item for item in INPUTS + inputs}

    def supply(self, command: str, place: Path, but: str = "") -> None:
        """Links into `place` each input that the command names."""
        for name in set(re.findall(r"[\w.-]+", command)) & self.inputs.keys() - {but}:
            if not (self.folder / name).exists():
                self.make(self.inputs[name])
            if not (place / name).exists():
                (place / name).symlink_to(self.folder / name)

    def make(self, item: Input) -> None:
        """An input gets its name only when it is whole."""
        with tempfile.TemporaryDirectory(prefix=".making-", dir=self.folder) as scratch:
            self.supply(item.command, Path(scratch), but=item.name)
            print(f"Making {item.name}", flush=True)
            subprocess.run([*BASH, within(item.conda, item.command)], check=True, cwd=scratch)
            for made in Path(scratch).iterdir():
                if not (self.folder / made.name).exists():
                    made.rename(self.folder / made.name)
