"""The examples of a man page or the README.

An example is a literal block whose first line starts with "$ ". A command goes on while its lines
end in a backslash or a bar, or the next starts with "> ". The lines after it are what it must
print, stdout and stderr together, where "..." stands for any text.
"""
from __future__ import annotations

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

COMMANDS = "shuffle|feedmill-slurm|chunk|deepmap|namebatch|modelname|scopegen"


@dataclass
class Example:
    command: str
    shown: str

    def shows(self, printed: str) -> bool:
        pattern = ".*".join(re.escape(part) for part in self.shown.split("..."))
        return re.fullmatch(pattern, printed.rstrip("\n"), re.S) is not None

    def tests_a_status(self) -> bool:
        return re.search(r"\|\||(^|[\n;] *)(if|until|while|!) ", self.command) is not None

    def statuses(self, printed: str) -> set[int]:
        """How it may end: 0, unless it shows an error. Then 1 for a fault at a line of the input, 2
        with a pointer to --help, and either where the message does not tell."""
        if self.tests_a_status():
            return {0}
        if re.search(rf"^({COMMANDS}): (?!(.*: )?(note|warning): )", self.shown, re.M):
            at_a_line = re.search(rf"^({COMMANDS}): [^:]+:\d+: ", self.shown, re.M)
            return {1} if at_a_line else {2} if "--help'" in printed else {1, 2}
        return {0, 141} if re.search(r"\bhead\b", self.command) else {0}

    def run(self, stderr: int, folder: Path = Path(), first_on_path: Path | None = None,
            may_fail: bool = False) -> subprocess.CompletedProcess[bytes]:
        """Tells tests/tools/watch.c which failures are meant."""
        may_fail |= self.tests_a_status() or 0 not in self.statuses("")
        env = os.environ | {"WATCH_EXPECTED": " 1 2 " if may_fail else ""}
        if first_on_path:
            env["PATH"] = f"{first_on_path}:{env['PATH']}"
        return subprocess.run(["bash", "-e", "-o", "pipefail", "-c", self.command], check=False,
                              timeout=120, cwd=folder, env=env, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=stderr)


def blocks(page: Path) -> list[str]:
    text = page.read_text(encoding="utf-8")
    if page.suffix == ".md":
        return re.findall(r"^```\w*\n(.*?)^```$", text, re.M | re.S)
    found = re.findall(r"^\.Bd -literal[^\n]*\n(.*?)^\.Ed$", text, re.M | re.S)
    escapes = {"&": "", "e": "\\", "-": "-", "(aq": "'"}
    return [re.sub(r"\\(&|e|-|\(aq)", lambda m: escapes[m[1]], block) for block in found]


def steps(block: str) -> list[tuple[list[str], list[str]]]:
    result: list[tuple[list[str], list[str]]] = []
    for line in block.splitlines():
        if line.startswith("$ "):
            result.append(([line[2:]], []))
            continue
        command, output = result[-1]
        if not output and (line.startswith("> ") or line == ">"):
            command.append(line[2:])
        elif not output and command[-1].endswith(("\\", "|")):
            command.append(line)
        else:
            output.append(line)
    return result


def examples_of(page: Path) -> list[Example]:
    return [Example("\n".join(command), "\n".join(output).rstrip("\n"))
            for block in blocks(page) if block.startswith("$ ") for command, output in steps(block)]
