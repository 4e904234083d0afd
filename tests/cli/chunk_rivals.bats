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

# signal_at_rename SIGNAL N: makes ./signal.so, which raises it before a command's Nth rename.
signal_at_rename() {
    cc -shared -fPIC -DSIGNAL="$1" -DNTH="$2" -x c -o signal.so - <<'END'
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
int rename(const char *from, const char *to)
{
    static int calls;
    if (++calls == NTH) raise(SIGNAL);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
END
}

# killed_at_rename N COMMAND...
killed_at_rename() {
    signal_at_rename SIGKILL "$1"
    ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/signal.so fails 137 "" "${@:2}"
}

@test "a run that is stopped between two renames keeps another from renaming" {
    signal_at_rename SIGSTOP 3
    seq -f a%.0f 6 >a
    seq -f b%.0f 4 >b
    ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/signal.so \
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
    start_slow 'out/{n}/data'
    kill -KILL "$slow"
    wait "$slow" || true
    mkdir out/notes
    left=$(hidden)
    xargs touch -d '23 hours ago' <<<"$left"
    seq 2 | far chunk -l 1 -o 'out/{n}/data' >/dev/null
    same "$(hidden)" "$left"
    xargs touch -d '25 hours ago' <<<"$left"
    seq 2 | far chunk -l 1 --force -o 'out/{n}/data' >/dev/null
    same "$(hidden)" ""
}

MIXED='old and new ones may be mixed'

@test "a set that a kill left half new fails its check, and is named until a run replaces it" {
    other_host
    seq -f old%.0f 5 | chunk -l 1 -o 'out/{n}' >manifest
    seq -f new%.0f 5 >in
    killed_at_rename 3 chunk -l 1 --force -o 'out/{n}' in
    same "$(cat out/* | xargs)" "new1 new2 old3 old4 old5"
    fails 1 "2 of 5 files failed" chunk --verify manifest
    holds "${message:?}" "$MIXED"
    fails 1 "$MIXED" chunk -l 1 -o 'out/{n}' in
    fails 1 "--expect" chunk -l 1 --force --expect 9 -o 'out/{n}' in
    fails 1 "$MIXED" chunk --verify manifest
    chunk -l 3 --force -o 'out/{n}' in >manifest
    same "$(cat out/* | xargs)$(hidden)" "new1 new2 new3 new4 new5"
    killed_at_rename 2 chunk -l 1 --force -o 'out/{n}' in
    far chunk -l 3 --force -o 'out/{n}' in >manifest
    same "$(chunk --verify manifest 2>&1)" ""
}

@test "no new name appears while the earlier manifest still passes" {
    chunk --by . -o 'out/{key}' <<<1 >manifest
    killed_at_rename 2 chunk --by . --force -o 'out/{key}' < <(printf '2\n1\n1\n')
    fails 1 "1 of 1 file failed" chunk --verify manifest
}

@test "the check of other tasks' manifests warns of a task that was killed between two renames" {
    for i in 0 1; do seq 3 | chunk -l 1 --task $i/2 -o 'out/{task}-{n}' >list$i; done
    killed_at_rename 2 chunk -l 1 --force --task 1/2 -o 'out/{task}-{n}' < <(seq 4 6)
    fails 0 "$MIXED" chunk --verify list0
}

@test "a shard replaces the input last, so a run after a kill has all the records" {
    mkdir out && seq 100 >out/train.jsonl
    split=(chunk --force --split 'train=8,val=1,test=1' -o 'out/{split}.jsonl' out/train.jsonl)
    for nth in 2 3; do killed_at_rename $nth "${split[@]}"; done
    "${split[@]}"
    sort -n out/* | cmp - <(seq 100)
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
