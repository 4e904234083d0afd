#!/usr/bin/env bats
# Every command against the faults of its surroundings. The runs are in tests/faults/cases.py.

load setup

# each_command SCRIPT ARGUMENT...: a command with no case in the table is a failure too.
each_command() {
    local source status=0
    for source in "$ROOT"/cmd/*.c; do
        python3 -B "$ROOT/tests/faults/$1" "${@:2}" "$(basename "$source" .c)" || status=1
    done
    return $status
}

needs_faulty_commands() {
    needs_plain_build
    [ -z "${COVERAGE:-}" ] || skip "not under gcov"
}

@test "every verb meets a full disk, a closed stdout or pipe, and missing, empty and cut input" {
    each_command streams.py
}

@test "when any allocation, read, write, close or rename fails, the result is right or an error" {
    needs_faulty_commands
    each_command sweep.py faults
}

@test "SIGINT, SIGTERM or SIGKILL at any read, write, close or rename leaves no partial file" {
    needs_faulty_commands
    each_command sweep.py signals
}

@test "in a pipe, whichever call fails and whichever command is killed, no earlier file is changed" {
    needs_faulty_commands
    python3 -B "$ROOT/tests/faults/pipes.py"
}

# interrupt SIGNAL COMMAND...: sends it once the command has begun a file and waits for input.
interrupt() {
    local signal=$1 feed job status=0 tries=0
    shift
    mkfifo ../feed
    TMPDIR=. env --default-signal=INT "$@" <../feed 3>&- &
    job=$!
    exec {feed}>../feed
    seq 300000 >&"$feed"
    until [ -n "$(find . -name '.*.part')" ] || ((++tries > 600)); do sleep 0.05; done
    kill -s "$signal" $job
    wait $job || status=$?
    exec {feed}>&-
    rm ../feed
    ((tries <= 600)) && same "$status" $((128 + $(kill -l "$signal")))
}

@test "a signal from outside leaves the old file, and no scratch or partial one" {
    echo old >out.txt
    for signal in INT TERM HUP; do
        interrupt $signal shuffle -S 64K -o out.txt
        interrupt $signal chunk -l 100000 -o 'new/deep/{n}.txt'
        interrupt $signal deepmap cat -o out.txt
        interrupt $signal scopegen names -o out.txt
        same "$(ls -A) $(cat out.txt)" "out.txt old"
    done
}

@test "SIGKILL from outside leaves nothing under a final name, and a rerun succeeds" {
    interrupt KILL chunk -l 100000 -o '{n}.txt'
    same "$(ls)" ""
    seq 300000 | chunk -l 100000 -o '{n}.txt'
    cat ./*.txt | cmp - <(seq 300000)
}
