# Loaded by every .bats file. Each test starts in an empty folder, with the built commands on PATH.
# shellcheck shell=bash

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export DATA=$ROOT/tests/data
export PATH=${BUILD:-$ROOT/build}/bin:$PATH
export LC_ALL=C
# A sanitizer's report must not pass for the exit 1 that a test expects.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

setup() {
    set -o pipefail
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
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
    message=$("$@" 2>&1 >/dev/null) || actual=$?
    holds "$message" "$part" && same "exit $actual" "exit $expected"
}

needs_corpus() {
    [ -n "${CORPUS:-}" ] || skip "CORPUS is not set"
}

# For tests that limit or measure memory, which the sanitizers' own use would spoil.
needs_plain_build() {
    [ -z "${SANITIZED:-}" ] || skip "not under the sanitizers"
}
