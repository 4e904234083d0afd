"""
sweep.py faults|signals START: runs each case whose line starts so, once to list its calls (see
inject.c), and then again with a fault or a signal at each of them. To repeat a run that went wrong,
give the FAULT that is printed to the command in build/tests/faults.
"""

import functools
import os
import re
import shlex
import signal
import sys

from cases import CHAINS, JOBS, VERBS
from folder import Folder, check_all, is_message, read

ALLOCATIONS = {"malloc", "calloc", "realloc", "aligned_alloc", "mmap"}
HIDDEN = r"(^|/)\.[^/]*\.(part|lock)$"
# One thread may be killed while another has made a scratch file, and not yet unlinked it.
SCRATCH = r"(^|/)\.feedmill-\w{6}$"
# glibc's iconv_open says EINVAL when it has no memory to load a converter.
UNKNOWN_ENCODING = "unknown encoding"
TRANSFERS = {"read", "pread", "write", "pwrite"}
CAUSES = {
    **dict.fromkeys(ALLOCATIONS, "memory"),
    **dict.fromkeys(("read", "pread", "close", "rename"), "Input/output error"),
    **dict.fromkeys(("write", "pwrite", "fsync"), "No space left on device"),
}


def contents(files):
    return {path: file and file.data for path, file in files.items()}


def is_empty_scratch(path, data):
    return data == b"" and re.search(SCRATCH, path)


def judge_files(before, after, now, may_leave, may_mix):
    """Each path must be as it was or as it should become, and all must be the one or the other."""
    absent = object()
    old, new, strays = [], [], []
    for path in sorted({*now, *before, *after}):
        found, *allowed = (files.get(path, absent) for files in (now, before, after))
        if found not in allowed:
            strays += [] if may_leave and re.search(may_leave, path) else [path]
        elif allowed[0] != allowed[1] and None not in allowed:  # None is a folder
            (old if found == allowed[0] else new).append(path)
    if strays:
        return f"left {strays}"
    return old and new and not may_mix and f"committed {new} without {old}"


class Sweep:
    def __init__(self, case, folder):
        self.case = case
        self.folder = folder
        for line in case.after:
            assert folder.run(shlex.split(line)).status == 0, line
        self.start = folder.look()
        self.right, self.calls = self.trace()
        assert self.right.status == 0, f"{case.line}: {self.right.message}"
        assert "pwrite" in self.calls or not case.spills, f"{case.line} no longer spills"
        self.stopped_runs = 0
        self.before = contents(self.start)
        self.after = contents(self.present)

    def run(self, words, **variables):
        result = self.folder.run(words, **variables)
        self.present = self.folder.look()
        return result

    def trace(self, **variables):
        path = self.folder.beside("trace")
        result = self.run(self.case.words, FAULT_TRACE=path, **variables)
        calls = read(path).decode().split()
        os.unlink(path)
        return result, calls

    def judge_success(self, result):
        if result.output != self.right.output:
            return "exit 0 with the wrong output"
        return contents(self.present) != self.after and "exit 0 with the wrong files"

    def judge_failure(self, result, may_leave, may_mix=False):
        """A run's files are committed together, unless it goes step by step (see `may_leave`)."""
        if not self.right.output.startswith(result.output):
            return "wrong output before the end"
        now = contents(self.present)
        return judge_files(self.before, self.after, now, may_leave, may_mix or self.case.may_leave)

    def judge_fault(self, call, action, result):
        if result.status == 0:
            return self.judge_success(result)
        if action == "short":
            return call in TRANSFERS and "gave up on an interrupted or short call"
        if call in ALLOCATIONS and UNKNOWN_ENCODING in result.message:
            return self.judge_failure(result, self.case.may_leave)
        if not is_message(result, self.case.words[0]) or CAUSES[call] not in result.message:
            return "no exit 1 with the cause"
        if (call, action) == ("rename", "lasting") and "already replaced" in result.message:
            return self.judge_stuck()
        return self.judge_failure(result, self.case.may_leave)

    def judge_stuck(self):
        """With no rename left to put files back by, their old contents must still be there."""
        now = contents(self.present)
        lost = [path for path, data in self.before.items() if data not in now.values()]
        return judge_files(self.before, self.after, now, HIDDEN, True) or (lost and f"lost {lost}")

    def judge_signal(self, call, number, result):
        if result.status != -number:
            return "not ended by the signal"
        if number != signal.SIGKILL:
            return self.judge_failure(result, self.case.may_leave)
        scratch = [re.escape(p) for p, data in contents(self.present).items()
                   if is_empty_scratch(p, data)]
        hidden = "|".join((HIDDEN, *scratch))
        may_leave = "|".join(filter(None, (hidden, self.case.may_leave)))
        verdict = self.judge_failure(result, may_leave, may_mix=call == "rename")
        return verdict or self.judge_rerun(hidden)

    def judge_rerun(self, hidden):
        again = self.run(self.case.words + self.case.rerun_with.split())
        if again.status != 0:
            return f"the rerun failed: {again.message}"
        named = {p: data for p, data in contents(self.present).items() if not re.search(hidden, p)}
        return self.case.repeatable and named != self.after and "the rerun left the wrong files"

    def attempt(self, index, action):
        self.folder.restore(self.start, self.present)
        result, struck = self.trace(FAULT=f"{index} {action}")
        self.stopped_runs += result.status != 0
        call = "".join(struck)  # With threads or child programs, the calls vary from run to run.
        if not call:
            verdict = "failed unprovoked" if result.status != 0 else self.judge_success(result)
        elif isinstance(action, int):
            verdict = self.judge_signal(call, action, result)
        else:
            verdict = self.judge_fault(call, action, result)
        told = f"exit {result.status}, {result.message!r:.200}"
        return verdict and f"FAULT='{index} {action}' ({call}): {verdict}; {told}"


def faults_for(call):
    return ("once", "lasting", "short") if call in TRANSFERS else ("once", "lasting")


def signals_for(call):
    """Between allocations, or uses of a scratch file, no name comes or goes."""
    if call in ALLOCATIONS or call in ("pread", "pwrite"):
        return ()
    return map(int, (signal.SIGINT, signal.SIGTERM, signal.SIGKILL))


def check(case, actions_for):
    with Folder(case, "tests/faults") as folder:
        sweep = Sweep(case, folder)
        verdicts = [
            sweep.attempt(index, action)
            for index, call in enumerate(sweep.calls)
            for action in actions_for(call)
        ]
    assert sweep.stopped_runs > 0, f"nothing ever stopped {case.line}"
    return len(verdicts), [verdict for verdict in verdicts if verdict]


def main(mode, start):
    modes = {"faults": (JOBS + CHAINS + VERBS, faults_for), "signals": (JOBS + CHAINS, signals_for)}
    cases, actions_for = modes[mode]
    check_all(
        functools.partial(check, actions_for=actions_for),
        [case for case in cases if case.line.startswith(start)],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
