#!/usr/bin/env bats
# Several runs of chunk on one template.
load setup

hidden() {
    find out -name '.*' | sort
}

# wait_until COMMAND...
wait_until() {
    for _ in $(seq 600); do
        if "$@"; then return; fi
        sleep 0.05
    done
    return 1
}

has_parts() {
    [ "$(find out -name '*.part' 2>/dev/null | wc -l)" -ge "$1" ]
}

# start_slow TEMPLATE: a run, $slow, that has written hidden files and waits for more on descriptor 7.
start_slow() {
    mkfifo slow.in
    "$BIN/chunk" -l 1 --force -o "$1" <slow.in >/dev/null 3>&- &
    slow=$!
    exec 7>slow.in
    seq -f slow%.0f 5 >&7
    wait_until has_parts 5
}

@test "a run that is stopped between two renames keeps another from renaming" {
    cc -shared -fPIC -x c -o stall.so - <<'END'
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
int rename(const char *from, const char *to)
{
    static int calls;
    if (++calls == 3) raise(SIGSTOP);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
END
    seq -f a%.0f 6 >a
    seq -f b%.0f 4 >b
    ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/stall.so \
        "$BIN/chunk" -l 1 --force -o 'out/{n}' a >/dev/null 3>&- &
    first=$!
    wait_until grep -q '^State:.T' "/proc/$first/status"
    chunk -l 1 --force -o './out/{n}' b >/dev/null 3>&- &
    second=$!
    sleep 0.5
    meanwhile=$(cat out/* | xargs)
    kill -CONT "$first"
    wait "$first"
    wait "$second"
    same "$meanwhile" "a1 a2"
    cat out/* | cmp - b
    same "$(hidden)" ""
}

@test "runs that race leave one whole set" {
    for run in 1 2 3 4; do seq -f "$run-%.0f" $((run * 60)) >"$run.txt"; done
    for _ in 1 2 3 4 5; do
        printf '%s\n' ./*.txt | xargs -P 4 -n 1 chunk -l 1 --force -o 'out/{n}' >/dev/null
        cat out/* | cmp - "$(cut -d - -f 1 out/00000).txt"
        same "$(hidden)" ""
    done
}

@test "the hidden files of a live run stay, and it can still commit" {
    start_slow 'out/{n}'
    seq 7 | chunk -l 1 --force -o 'out/{n}' >/dev/null
    exec 7>&-
    wait "$slow"
    same "$(cat out/* | xargs)$(hidden)" "slow1 slow2 slow3 slow4 slow5"
}

@test "the hidden files of a killed run go, in every folder, and those of other commands stay" {
    start_slow 'out/{n}/data'
    kill -KILL "$slow"
    wait "$slow" || true
    touch -d "2 days ago" out/00000/.data.0123456789ab.part out/00000/.other.0123456789ab.part \
        out/00003/.data.0123456789ab.part
    seq 2 | chunk -l 1 -o 'out/{n}/data' >/dev/null
    same "$(hidden | xargs)" "out/00000/.other.0123456789ab.part out/00003/.data.0123456789ab.part"
}

# other_host: defines `far`, which runs a command as if on a node that has its own name and locks.
other_host() {
    cc -shared -fPIC -x c -o far.so - <<'END'
#include <string.h>
int gethostname(char *name, size_t size) { strncpy(name, "far", size); return 0; }
int flock(int descriptor, int operation) { return 0; }
END
    far() { ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/far.so "$@"; }
}

@test "where locks are local to a node, another host's live run keeps its hidden files" {
    other_host
    start_slow 'out/{n}'
    touch -d '2 days ago' out/.00000.*.part out/.*.lock
    seq 7 | far chunk -l 1 --force -o 'out/{n}' >/dev/null
    exec 7>&-
    wait "$slow"
    same "$(cat out/* | xargs)$(hidden)" "slow1 slow2 slow3 slow4 slow5"
}

@test "the hidden files of another host's dead run go once they are a day old" {
    other_host
    start_slow 'out/{n}'
    kill -KILL "$slow"
    wait "$slow" || true
    left=$(hidden)
    xargs touch -d '23 hours ago' <<<"$left"
    seq 2 | far chunk -l 1 -o 'out/{n}' >/dev/null
    same "$(hidden)" "$left"
    xargs touch -d '25 hours ago' <<<"$left"
    seq 2 | far chunk -l 1 --force -o 'out/{n}' >/dev/null
    same "$(hidden)" ""
}

@test "a task leaves another host's hidden shard to the end of the job" {
    seq 9 >in
    mkdir out && touch out/.00000.0123456789ab.part
    for stage in count scatter gather; do shuffle --stage $stage --task 0/1 --work work -s 1 -o 'out/{n}' in; done
    same "$(hidden)" out/.00000.0123456789ab.part
    shuffle --stage finish --task 0/1 --work work -s 1 -o 'out/{n}' in
    same "$(hidden)" ""
}
