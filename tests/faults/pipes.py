"""
pipes.py: runs pipes of two and three commands, with a fault or a signal at each call of each
command in turn (see inject.c). The last command's files must become right, or stay as they were.
"""

import itertools
import os
import signal
import subprocess

from cases import PIPES
from folder import SECONDS_UNTIL_HUNG, Folder, check_all, read
from sweep import HIDDEN, contents, faults_for, judge_files, signals_for


def commands_of(case):
    return [list(words) for is_bar, words in itertools.groupby(case.words, "|".__eq__) if not is_bar]


def run(folder, commands, struck, **variables):
    """Gives each command's status, and the calls that the one numbered `struck` has listed."""
    trace = folder.beside("trace")
    processes = []
    for number, words in enumerate(commands):
        source = processes[-1].stdout if processes else subprocess.DEVNULL
        own = {**variables, "FAULT_TRACE": trace} if number == struck else {}
        processes.append(subprocess.Popen(
            words, executable=os.path.join(folder.programs, words[0]), env=folder.environment | own,
            stdin=source, stdout=subprocess.DEVNULL if words is commands[-1] else subprocess.PIPE,
            stderr=subprocess.DEVNULL))
        if number > 0:
            source.close()
    return [process.wait(SECONDS_UNTIL_HUNG) for process in processes], read(trace).decode().split()


def judge(statuses, is_last_struck, fault, before, after, now):
    if statuses[-1] == 0:
        return now != after and "exit 0 with the wrong files"
    if not is_last_struck:
        return (statuses[-1] != 1 or now != before) and "an earlier command's end changed a file"
    cannot_undo = fault in (("rename", "lasting"), ("rename", signal.SIGKILL))
    may_hide = cannot_undo or statuses[-1] == -signal.SIGKILL
    return judge_files(before, after, now, may_hide and HIDDEN, cannot_undo)


def check(case):
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a job in the background starts with it ignored
    commands = commands_of(case)
    runs, faults = 0, []
    with Folder(case, "tests/faults") as folder:
        start = folder.look()
        for struck, words in enumerate(commands):
            folder.restore(start, folder.look())
            statuses, calls = run(folder, commands, struck)
            before, after = contents(start), contents(folder.look())
            assert not any(statuses) and after != before, case.line
            stopped = 0
            for index, call in enumerate(calls):
                for action in (*faults_for(call), *signals_for(call)):
                    folder.restore(start, folder.look())
                    # A pipe's reads differ in number from run to run, so another call may be struck.
                    statuses, hit = run(folder, commands, struck, FAULT=f"{index} {action}")
                    verdict = judge(statuses, words is commands[-1], (*hit, action), before, after,
                                    contents(folder.look()))
                    runs += 1
                    stopped += statuses[-1] != 0
                    if verdict:
                        faults.append(f"{words[0]} FAULT='{index} {action}' {hit}: {verdict}; {statuses}")
            assert stopped > 0, f"no fault in {words} ever stopped {case.line}"
    return runs, faults


if __name__ == "__main__":
    check_all(check, PIPES)
