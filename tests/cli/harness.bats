#!/usr/bin/env bats
# The tests themselves: none is blind to a command's failure, and their files follow one scheme.
load setup

# ending_in ENDING: makes ./wrapped, a build whose commands do their work and then that.
ending_in() {
    "$ROOT/tests/harness/wrap-commands" "${BIN%/bin}" "$PWD/wrapped" "$1"
}

# results BUILD FILE: how many tests of the file pass with that build, and how many fail.
results() {
    BUILD=$1 "$ROOT/tests/run" "$2" | tail -n 1 || true
}

# examples LINE...: run-examples on a page with those lines, with ./wrapped if there is one.
examples() {
    printf '%s\n' '```' "$@" '```' >page.md
    PATH=$PWD/wrapped/bin:$PATH "$ROOT/tests/tools/run-examples" page.md >&2
}

@test "a command that gives the right output and then fails is seen, however it was run" {
    idioms=$ROOT/tests/harness/idioms.bats
    count=$(grep -c '^@test' "$idioms")
    same "$(results "${BIN%/bin}" "$idioms")" "$count passed, 0 failed"
    for ending in 'exit 99' 'exit 1'; do
        ending_in "$ending"
        same "$(results "$PWD/wrapped" "$idioms")" "0 passed, $count failed"
    done
}

@test "a crash or a sanitizer's report is seen where a failure is allowed" {
    mkdir -p tests/cli && ln -s "$ROOT/tests/tools" tests
    gcc -fsanitize=address -x c -o overflow - <<<'void *malloc(unsigned long);
        int main(void) { return ((volatile char *)malloc(1))[1]; }'
    {
        echo "load '$ROOT/tests/cli/setup.bash'"
        printf '@test %s { %s; }\n' may_fail 'may_fail shuffle missing || true' run 'run shuffle missing'
    } >tests/cli/allowed.bats
    same "$(results "${BIN%/bin}" tests/cli/allowed.bats)" "2 passed, 0 failed"
    # shellcheck disable=SC2016 # for the wrapper
    for ending in 'exit 99' 'kill -SEGV $$' "$PWD/overflow 2>/dev/null; exit 1"; do
        ending_in "$ending"
        same "$(results "$PWD/wrapped" tests/cli/allowed.bats)" "0 passed, 2 failed"
    done
}

@test "an example in the manual must end with the status that goes with what it shows" {
    error=('$ echo x | deepmap cat' 'deepmap: standard input:1: ...')
    misuse=('$ shuffle --nothing' 'shuffle: unknown option ...')
    examples '$ echo a | shuffle' a "${error[@]}" "${misuse[@]}"
    for status in 0 2 99 139; do
        ending_in "exit $status"
        fails 1 "actual, exit $status" examples "${error[@]}"
    done
    ending_in 'exit 1'
    fails 1 "expected, exit 2" examples "${misuse[@]}"
    fails 1 "expected, exit 0" examples '$ echo name: a | shuffle' 'name: a'
}

@test "every bats file loads the shared setup, and none replaces it" {
    same "$(grep -LE '^load (\.\./cli/)?setup$' "$ROOT"/tests/*/*.bats || true)" ""
    same "$(grep -lE '^setup *\(\)' "$ROOT"/tests/*/*.bats "$ROOT"/tests/*/*.bash)" "$ROOT/tests/cli/setup.bash"
}

@test "test files are named with underscores, and unit tests lie in the folders of lib" {
    cd "$ROOT"
    same "$(find tests -name '*-*' \( -name '*.bats' -o -name '*.bash' -o -name '*.c' \))" ""
    while read -r test; do
        folder=$(dirname "${test#tests/unit/}")
        [[ $folder != . && -d lib/$folder ]] || same "$test" "tests/unit/FOLDER/NAME.c, for lib/FOLDER"
    done < <(find tests/unit -name '*.c')
}
