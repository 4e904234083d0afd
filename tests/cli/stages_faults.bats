#!/usr/bin/env bats
# shuffle's stages refuse what does not fit the job, and survive being killed or repeated.
load setup
load stages

JOB=(-s 1 --parts 3 -o 'out/{n}' 1.txt 2.txt 3.txt 4.txt 5.txt)

is_whole() {
    cat out/* | cmp - <(shuffle -s 1 ./*.txt)
}

# stall STAGE I/N: starts a task, $stalled, that stops at its first sync, and waits for that.
stall() {
    cc -shared -fPIC -x c -o stall.so - <<'END'
#include <signal.h>
int fsync(int file) { static int calls; return calls++ ? file < 0 : raise(SIGSTOP); }
END
    ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/stall.so \
        shuffle --stage "$1" --task "$2" --work work "${JOB[@]}" >stalled.out 3>&- &
    stalled=$!
    for _ in $(seq 600); do
        if grep -q '^State:.T' "/proc/$stalled/status"; then return; fi
        sleep 0.05
    done
    return 1
}

# release SIGNAL: sends it to that task, and waits for its end.
release() {
    local code=0
    kill -s "$1" "$stalled"
    wait "$stalled" || code=$?
    stalled=
    echo "$code" >stalled.status
}

teardown() {
    [ -z "${stalled:-}" ] || kill -KILL "$stalled"
}

@test "options that cannot work in stages are refused by name" {
    seq 3 >a
    for option in --repeat --weight=w --pool-size=5 --refill-threshold=0.5 --head-count=1 --skip=1 \
        --rank=0 --world-size=2 --drop-last --pad-last; do
        fails 2 "--stage cannot be used with ${option%=*}" task count 0/1 -s 1 "$option" a
    done
    fails 2 "--stage needs --seed" task count 0/1 a
    fails 2 "--stage needs --task" shuffle --stage count --work work -s 1 a
    fails 2 "--stage needs --work" shuffle --stage count --task 0/1 -s 1 a
    fails 2 "--work needs the name" shuffle --stage count --task 0/1 --work '' -s 1 a
    for option in --task=0/1 --work=work --parts=2; do
        fails 2 "${option%=*} needs --stage" shuffle "$option" a
    done
    for bad in 2/2 0/0 1 1/ /2 a/b 0/1/2; do
        fails 2 "--task needs I/N" task count "$bad" -s 1 a
    done
    fails 2 "at most 100000 tasks" task count 0/100001 -s 1 a
    fails 2 "at most 1000000" task count 0/1 --parts 1000001 -s 1 a
    fails 2 "with {n} in it" task count 0/2 -s 1 -o out a
    fails 2 "cannot hold {key}" task count 0/2 -s 1 -o '{key}{n}' a
    fails 2 "cannot read standard input" task count 0/1 -s 1
    fails 1 "not a regular file" task count 0/1 -s 1 <(seq 3)
    fails 1 "missing" task count 0/1 -s 1 a missing
    cp a 00000
    fails 1 "00000: is an input" task count 0/1 -s 1 -o '{n}' ./00000
    [ ! -e work ]
}

@test "a task whose arguments or inputs disagree refuses, even one that is done" {
    seq 5 >a
    seq 6 >b
    stages 2 -s 1 -o 'out/{n}' a b
    for stage in count scatter gather; do
        refuses() { fails 1 "$1" task "$stage" 0/2 -o 'out/{n}' "${@:2}"; }
        refuses '--seed is "2" here but "1"' -s 2 a b
        refuses '--epoch is "1" here but "0"' -s 1 --epoch 1 a b
        refuses '--parts is 3 here but 2' -s 1 --parts 3 a b
        refuses '--zero-terminated is given here but not given' -s 1 -z a b
        refuses '--from is "csv"' -s 1 -f csv a b
        refuses 'b: is input 1 here, but that is "a"' -s 1 b a
        refuses 'input files is 1 here but 2' -s 1 a
        fails 1 'number of tasks is 3 here but 2' task "$stage" 0/3 -s 1 -o 'out/{n}' a b
        fails 1 '--output is "other/{n}"' task "$stage" 0/2 -s 1 -o 'other/{n}' a b
    done
    echo 7 >>b
    fails 1 "b: has changed: its size is 14 but was 12" task scatter 0/2 -s 1 a b
}

@test "an input rewritten at the same size is noticed, and one that was only touched is not" {
    make_lines
    stage count 2 "${JOB[@]}"
    cp -p 5.txt saved
    sed -i '1s/2001/2002/;2s/2002/2001/' 5.txt
    touch -r saved 5.txt
    fails 1 "5.txt: has changed since it was counted" task scatter 1/2 "${JOB[@]}"
    cp saved 5.txt
    stage scatter 2 "${JOB[@]}"
    sed -i 's/2001/2000/' 5.txt
    touch -d 2001-01-01 5.txt
    fails 1 "5.txt: has changed since it was counted" task gather 1/2 "${JOB[@]}"
    cp saved 5.txt
    stage gather 2 "${JOB[@]}"
    is_whole
}

@test "a task whose earlier stage is unfinished refuses" {
    make_lines
    fails 1 "count stage is unfinished, with 2 of 2" task scatter 0/2 "${JOB[@]}"
    task count 0/2 "${JOB[@]}"
    fails 1 "starting with --stage count --task 1/2" task scatter 0/2 "${JOB[@]}"
    fails 1 "count stage is unfinished" task gather 0/2 "${JOB[@]}"
    task count 1/2 "${JOB[@]}"
    task scatter 1/2 "${JOB[@]}"
    fails 1 "starting with --stage scatter --task 0/2" task gather 1/2 "${JOB[@]}"
    fails 1 "gather stage is unfinished" task finish 0/2 "${JOB[@]}"
    [ ! -e out ]
    gives 'scatter 0\ngather 0\ngather 1\n' task plan 0/2 "${JOB[@]}"
}

@test "a task that is done is skipped, unless its shard has gone" {
    make_lines
    stages 2 "${JOB[@]}"
    before=$(stat -c '%n %i %y' work/* out/*)
    for stage in count scatter gather; do
        stage "$stage" 2 --stats "${JOB[@]}" >again 2>stats
        same "$(jq .records stats | xargs)" "0 0"
    done
    cmp again manifest
    same "$(stat -c '%n %i %y' work/* out/*)" "$before"
    rm out/00002
    fails 1 "a shard has been removed or changed" task finish 0/2 "${JOB[@]}"
    gives 'gather 1\n' task plan 0/2 "${JOB[@]}"
    task gather 1/2 "${JOB[@]}"
    is_whole
}

@test "a task killed by SIGKILL leaves no mark, and its rerun leaves no hidden file" {
    make_lines
    task plan 0/2 "${JOB[@]}"
    for stage in count scatter gather; do
        stall "$stage" 1/2
        release KILL
        same "$(cat stalled.status)" 137
        [ -n "$(hidden_files)" ]
        [ ! -e "work/$stage-00001" ]
        same "$(ls out)" ""
        stage "$stage" 2 "${JOB[@]}"
        same "$(hidden_files)" ""
    done
    is_whole
}

@test "a task that is overtaken by its twin succeeds and changes nothing" {
    make_lines
    task plan 0/2 "${JOB[@]}"
    for stage in count scatter gather; do
        stall "$stage" 0/2
        stage "$stage" 2 -S 64K "${JOB[@]}" >manifest
        before=$(stat -c '%n %i' work/*)
        release CONT
        same "$(cat stalled.status)" 0
        same "$(stat -c '%n %i' work/*)$(hidden_files)" "$before"
    done
    same "$(cat stalled.out)" "$(tail -1 manifest)"
    is_whole
}

@test "the result is whole when every task is run three times at once" {
    make_lines
    for stage in count scatter gather; do
        printf '%s/4\n' 0 0 0 1 1 1 2 2 2 3 3 3 |
            xargs -P 12 -I @ shuffle --stage "$stage" --task @ --work work "${JOB[@]}"
    done
    is_whole
    same "$(hidden_files)" ""
}

@test "each mark is synced before it gets its name, and after the shards that it speaks for" {
    make_lines
    cc -shared -fPIC -x c -o trace.so - <<'END'
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int fsync(int file)
{
    char link[32], name[4096] = "";
    sprintf(link, "/proc/self/fd/%d", file);
    return readlink(link, name, sizeof name - 1) < 0 || dprintf(2, "%s\n", strrchr(name, '/') + 1) < 0;
}
END
    task plan 0/1 "${JOB[@]}"
    for stage in count scatter gather; do
        ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/trace.so \
            task "$stage" 0/1 "${JOB[@]}" 2>>synced
    done
    same "$(sed 's/\.[0-9a-f]*\.part$//' synced | xargs)" \
        ".count-00000 work .scatter-00000 work .00000 out .00001 out .00002 out .gather-00000 work"
}

@test "damaged files of the work folder are named, and removing one mends the job" {
    make_lines
    stage count 2 "${JOB[@]}"
    stage scatter 2 "${JOB[@]}"
    cp work/scatter-00001 good
    flip() { printf '\1' | dd of=work/scatter-00001 bs=1 seek=100 conv=notrunc status=none; }
    cut_short() { truncate -s -24 work/scatter-00001; }
    empty() { : >work/scatter-00001; }
    zero_tail() { truncate -s -72 work/scatter-00001 && truncate -s +72 work/scatter-00001; }
    swap() { cp work/scatter-00000 work/scatter-00001; }
    for damage in flip cut_short empty zero_tail swap; do
        cp good work/scatter-00001
        "$damage"
        fails 1 "work/scatter-00001: is damaged" task gather 0/2 "${JOB[@]}"
        same "$(ls -A out)" ""
    done
    rm work/scatter-00001
    echo '{"records":-1}' >work/count-00000
    fails 1 "work/count-00000: is damaged" task scatter 1/2 "${JOB[@]}"
    rm work/count-00000
    for stage in count scatter gather; do stage "$stage" 2 "${JOB[@]}"; done
    is_whole
    sed -i 's/"version":1/"version":2/' work/job.json
    fails 1 "version 2" task count 0/2 "${JOB[@]}"
    echo '{' >work/job.json
    fails 1 "work/job.json: is damaged" task count 0/2 "${JOB[@]}"
    rm work/job.json
    fails 1 "no job.json" task count 0/2 "${JOB[@]}"
}

@test "a full disk leaves no mark" {
    make_lines
    stage count 1 "${JOB[@]}"
    limited() { (ulimit -f 2 && task "$1" 0/1 "${JOB[@]}"); }
    for stage in scatter gather; do
        fails 1 "cannot write" limited "$stage"
        same "$(hidden_files)$(find work -name "$stage-*")" ""
        stage "$stage" 1 "${JOB[@]}"
    done
    is_whole
}

@test "finish removes only the job's files, once the manifest is out" {
    make_lines
    stages 2 "${JOB[@]}"
    touch work/mine work/.mine.0123456789ab.part
    to_full_disk() { task finish 0/2 "${JOB[@]}" >/dev/full; }
    fails 1 "No space left" to_full_disk
    touch out/00003
    fails 1 "out/00003: fits the template" task finish 0/2 "${JOB[@]}"
    task finish 0/2 --force "${JOB[@]}"
    same "$(find work -type f | sort | xargs)" "work/.mine.0123456789ab.part work/mine"
}

@test "a run with fewer parts removes old shards under --force, and refuses those after a gap" {
    make_lines
    stages 2 --parts 16 -s 1 -o 'out/{n}' ./*.txt
    rm -r work out/00010
    ln -f 1.txt out/00005
    before=$(cksum out/*)
    fails 1 "out/00003: fits the template" task plan 0/2 "${JOB[@]}"
    for stage in count scatter; do stage "$stage" 2 "${JOB[@]}"; done
    fails 1 "out/00011: fits the template" task gather 0/2 --force "${JOB[@]}"
    same "$(cksum out/*)" "$before"
    rm out/0001?
    stage gather 2 "${JOB[@]}"
    fails 1 "use --force to remove it and the 5 more" task finish 0/2 "${JOB[@]}"
    task finish 0/2 --force "${JOB[@]}"
    same "$(cd out && echo *)" "00000 00001 00002 00005"
    for stage in count scatter gather; do stage "$stage" 1 -q --force -s 1 -o 'out/{n}' ./*.txt; done
    [ ! -e out/00001 ]
    cmp out/00000 <(shuffle -s 1 ./*.txt)
    fails 2 "--force needs --stage" shuffle --force 1.txt
}
