# Loaded by every .bats file. Each test starts in an empty folder, with the built commands on PATH.
# A command that fails makes its test fail, also inside $(...), a pipe, <(...) or another program,
# unless it runs under `fails`, `may_fail` or `run`. A file may define teardown, but not setup.
# shellcheck shell=bash

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export DATA=$ROOT/tests/data
# PATH leads to tests/tools/watch.c, whose child is the command. A test that needs the command's own
# process, to stop it or to look at it in /proc, runs it from here.
BIN=${BUILD:-$ROOT/build}/bin
export PATH=$BIN:$PATH
export LC_ALL=C

# From version 1.4, bats makes a folder for the suite, for each file and for each test.
if [ -z "${BATS_SUITE_TMPDIR:-}" ]; then
    export BATS_FILE_TMPDIR=$BATS_RUN_TMPDIR/${BATS_TEST_FILENAME##*/}.files
    mkdir -p "$BATS_FILE_TMPDIR"
fi

# watch_commands: puts a watcher before each command on PATH. They are made once for a run of bats.
# They are static, so that LD_PRELOAD touches only the command.
watch_commands() {
    local watchers=$BATS_RUN_TMPDIR/watchers made command
    if [ ! -d "$watchers" ]; then
        made=$(mktemp -d "$watchers.XXXXXX")
        gcc -static -D_GNU_SOURCE -DWATCHED_BIN="\"$BIN\"" -o "$made/.watch" \
            "$ROOT/tests/tools/watch.c"
        for command in "$BIN"/*; do ln "$made/.watch" "$made/${command##*/}"; done
        mv -T "$made" "$watchers" || [ -d "$watchers" ]
    fi
    export PATH=$watchers:$PATH WATCH_LOG=$BATS_TEST_TMPDIR/failures WATCH_EXPECTED=
    : >"$WATCH_LOG"
    # A sanitizer's report must not pass for the exit 1 that a test expects, or be lost with stderr.
    local options=exitcode=99:log_path=$WATCH_LOG
    export ASAN_OPTIONS=$options UBSAN_OPTIONS=$options TSAN_OPTIONS=$options
}

no_command_failed() {
    local failures
    flock -w 5 "$WATCH_LOG" true || true
    failures=$(cat "$WATCH_LOG"*)
    [ -z "$failures" ] || {
        printf 'These failed; if that is meant, use fails or may_fail:\n%s\n' "$failures" >&2
        return 1
    }
}

# rename_function OLD NEW
rename_function() {
    local text
    text=$(declare -f "$1")
    eval "$2${text#"$1"}"
}

setup() {
    set -o pipefail
    [ -n "${BATS_SUITE_TMPDIR:-}" ] || BATS_TEST_TMPDIR=$(mktemp -d -p "$BATS_RUN_TMPDIR")
    export BATS_TEST_TMPDIR
    watch_commands
    rename_function run run_of_bats
    rename_function teardown teardown_of_file
    # shellcheck disable=SC2317 # called by the tests
    run() { may_fail run_of_bats "$@"; }
    # shellcheck disable=SC2317 # called by bats
    teardown() {
        local result=0
        teardown_of_file || result=$?
        no_command_failed && return "$result"
    }
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# may_fail COMMAND...: our commands under it may exit 1 or 2, or be ended by HUP, INT, KILL or TERM.
# The status is passed on for the caller to check. A crash or a sanitizer's report fails the test.
may_fail() {
    WATCH_EXPECTED="$WATCH_EXPECTED 1 2 129 130 137 143 " "$@"
}

# same ACTUAL EXPECTED
same() {
    [ "$1" = "$2" ] || {
        printf 'expected: %s\n  actual: %s\n' "$2" "$1" >&2
        return 1
    }
}

# holds TEXT PART
holds() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected to find: %s\n              in: %s\n' "$2" "$1" >&2
        return 1
    }
}

# gives EXPECTED COMMAND...: it succeeds and prints exactly EXPECTED, which may use \n and the like.
gives() {
    local expected=$1
    shift
    "$@" >"$BATS_TEST_TMPDIR/actual" || return
    printf %b "$expected" | diff -a - "$BATS_TEST_TMPDIR/actual" >&2
}

# fails STATUS PART COMMAND...: it exits so and its stderr, left in $message, holds PART.
fails() {
    local expected=$1 part=$2 actual=0
    shift 2
    message=$(WATCH_EXPECTED=" $expected " may_fail "$@" 2>&1 >/dev/null) || actual=$?
    holds "$message" "$part" && same "exit $actual" "exit $expected"
}

needs_corpus() {
    [ -n "${CORPUS:-}" ] || skip "CORPUS is not set"
}

# For tests that limit or measure memory, which the sanitizers' own use would spoil.
needs_plain_build() {
    [ -z "${SANITIZED:-}" ] || skip "not under the sanitizers"
}

# within KIB COMMAND...: it succeeds with a peak memory below that.
within() {
    local limit=$1 peak
    shift
    [ -z "${COVERAGE:-}" ] || limit=$((limit + 2048)) # for gcov's counters
    command time -f %M -o "$BATS_TEST_TMPDIR/peak" "$@" || return
    peak=$(<"$BATS_TEST_TMPDIR/peak")
    [ "$peak" -lt "$limit" ] || same "$peak KiB" "less than $limit KiB"
}
