"""streams.py COMMAND: tries each of its verbs on failing outputs and on broken inputs."""

import gzip
import os
import re
import signal
import subprocess
import sys

from cases import FILES, VERBS, zstd
from folder import BUILD, Folder, check_all, is_message


def verbs_in_help(command):
    text = subprocess.check_output([f"{BUILD}/bin/{command}", "--help"], text=True)
    after_usage = text.partition("\nUsage: ")[2]
    verbs = set(re.findall(r"^  ([a-z][-a-z0-9]*) ", after_usage, re.MULTILINE))
    assert bool(verbs) == after_usage.startswith(f"{command} VERB"), "--help has changed its layout"
    return verbs


def failing_outputs(case, folder):
    """Each of these generators gives (what was tried, its result, whether that is right)."""
    for name, action, cause in (
        ("a full disk", (os.POSIX_SPAWN_OPEN, 1, "/dev/full", os.O_WRONLY, 0), "No space left"),
        ("a closed stdout", (os.POSIX_SPAWN_CLOSE, 1), "standard output"),
    ):
        result = folder.run(case.words, stdout=action)
        refused = is_message(result, case.words[0]) and cause in result.message
        yield name, result, refused if case.prints else result.status == 0

    reading, writing = os.pipe()
    os.close(reading)
    result = folder.run(case.words + ["-q"], stdout=(os.POSIX_SPAWN_DUP2, writing, 1))
    os.close(writing)
    status = -signal.SIGPIPE if case.prints else 0
    yield "a closed pipe", result, result.status == status and not result.message


def run_on(case, folder, path):
    if case.reads == "stdin":
        return folder.run(case.words, stdin=path)
    return folder.run(case.words[:-1] + [path])


def bad_files(case, folder, whole):
    def refusal(what, path, cause):
        result = run_on(case, folder, path)
        name = "standard input" if case.reads == "stdin" else path
        told = name in result.message and re.search(cause, result.message)
        return what, result, is_message(result, case.words[0]) and told

    name = case.brings if case.reads == "stdin" else case.words[-1]
    os.mkdir(f"folder-{name}")
    yield refusal("a directory", f"folder-{name}", "directory")
    if case.reads == "file":
        yield refusal("a missing file", f"missing-{name}", "No such file")

    folder.put(f"empty-{name}", b"")
    result = run_on(case, folder, f"empty-{name}")
    ended = is_message(result, case.words[0]) if case.if_empty == "error" else result.status == 0
    yield "empty input", result, ended and bool(result.output) == (case.if_empty == "output")

    for extension, packed in ((".gz", gzip.compress(FILES[name])), (".zst", zstd(FILES[name]))):
        path = name + extension
        folder.put(path, packed)
        result = run_on(case, folder, path)
        same = result.output.replace(path.encode(), name.encode()) == whole.output
        yield f"a whole {extension}", result, result.status == 0 and same
        for size in (5, len(packed) // 2, len(packed) - 1):
            folder.put(path, packed[:size])
            yield refusal(f"{size} bytes of a {extension}", path, "cut short|truncated")


def bad_folders(case, folder):
    folder.put("plain", b"")
    for path, cause in (("missing", "No such file"), ("plain", "Not a directory")):
        result = run_on(case, folder, path)
        refused = is_message(result, case.words[0]) and cause in result.message
        yield f"a {path} file", result, refused
    os.mkdir("empty")
    result = run_on(case, folder, "empty")
    yield "an empty folder", result, result.status == 0


def check(case):
    with Folder(case) as folder:
        whole = folder.run(case.words)
        trials = [("a plain run", whole, whole.status == 0 and bool(whole.output) == case.prints)]
        trials += failing_outputs(case, folder)
        if case.reads == "folder":
            trials += bad_folders(case, folder)
        elif case.reads != "nothing":
            trials += bad_files(case, folder, whole)
    return len(trials), [f"{what}: {result!r:.300}" for what, result, right in trials if not right]


def main(command):
    cases = [case for case in VERBS if case.words[0] == command]
    untried = verbs_in_help(command) - {case.words[1] for case in cases}
    if untried:
        sys.exit(f"add to VERBS in cases.py: {command} {', '.join(sorted(untried))}")
    check_all(check, cases)


if __name__ == "__main__":
    main(*sys.argv[1:])
