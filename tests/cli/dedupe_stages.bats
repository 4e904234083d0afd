#!/usr/bin/env bats
# dedupe's stages give what one run gives, and survive being killed or repeated.
load setup

# task STAGE I/N ARGUMENT...
task() {
    deepmap dedupe --stage "$1" --task "$2" --work work "${@:3}"
}

# stage STAGE N ARGUMENT...: all its tasks, the last first.
stage() {
    local i
    for ((i = $2 - 1; i >= 0; i--)); do task "$1" "$i/$2" "${@:3}" || return; done
}

# stages N ARGUMENT...: a whole job, from nothing, with ./manifest from its finish.
stages() {
    rm -rf work out gone why
    stage hash "$@" && stage match "$@" && stage write "$@" >/dev/null &&
        task finish "0/$1" "${@:2}" >manifest
}

make_records() {
    "$ROOT/tests/tools/dedupe-model" sample 3 900 | split -l 200 -d --additional-suffix .jsonl - in
    : >in02b.jsonl
    gzip in03.jsonl
}

JOB=(--near --by text -o 'out/{n}.jsonl' --report 'why/{n}' in00.jsonl in01.jsonl in04.jsonl)

is_whole() {
    deepmap dedupe --near --by text --report why.all in0[014].jsonl | cmp - <(cat out/*)
    cat why/* | cmp - why.all
    same "$(find . -name '*.part')" ""
}

@test "in every mode, the joined shards, rejects and reports are those of one machine" {
    make_records
    for mode in '--by text' '--words --at .text' '--near --by text' '--near --at . --ngram 2 --bands 3'; do
        read -ra options <<<"$mode"
        deepmap dedupe "${options[@]}" -o out.all --rejects gone.all --report why.all in*
        for tasks in 1 3 8; do
            stages "$tasks" "${options[@]}" -S $((tasks == 3 ? 1 : 100))M -o 'out/{n}.jsonl.zst' \
                --rejects 'gone/{task}.jsonl' --report 'why/{n}.jsonl' in*
            zstd -dc out/* | cmp - out.all
            cat gone/* | cmp - gone.all
            cat why/* | cmp - why.all
            same "$(jq -r .path manifest)" "$(find out -type f | sort)"
            same "$(jq -s 'map(.records) | add' manifest)" "$(wc -l <out.all)"
            jq -r '"\(.xxh64)  \(.path)"' manifest | xxhsum -c --quiet
            [ ! -e work ]
        done
    done
}

@test "the work folder has four files for each task and two more, and no text" {
    for i in 1 2 3 4; do seq -f "\"secret %.0f of $((i % 2))\"" 100 >"$i.jsonl"; done
    for stage in hash match write; do stage "$stage" 4 -o 'out/{n}' ./*.jsonl >/dev/null; done
    same "$(cd work && echo *-00003 ./*.json)" \
        "count-00003 hash-00003 match-00003 write-00003 ./job.json ./output.json"
    same "$(grep -rl secret work || true)" ""
    same "$(wc -l out/* | awk '{ print $1 }' | xargs)" "100 100 0 0 200"
}

@test "every shard of a table has the columns that one run would have" {
    printf '{"a":1,"b,\\"c":2}\n' >1.jsonl
    printf '{"b,\\"c":3}\n{"b,\\"c":2,"a":1}\n{"a":4}\n' >2.jsonl
    stages 3 -o 'out/{n}.csv' 1.jsonl 2.jsonl
    same "$(head -q -n 1 out/* | uniq -c | tr -s ' ')" ' 3 a,"b,""c"'
    tail -q -n +2 out/* | cmp - <(deepmap dedupe --to csv 1.jsonl 2.jsonl | tail -n +2)
    printf 'k;v\n1;x\n2;y\n' >1.csv
    printf 'k;v\n1;z\n3;w\n' >2.csv
    stages 2 --by k -o 'out/{n}.jsonl' 1.csv 2.csv
    cat out/* | cmp - <(deepmap dedupe --by k 1.csv 2.csv)
    stages 2 --by k --verbatim -o 'out/{n}' --rejects 'gone/{n}' 1.csv 2.csv
    gives 'k;v\n1;x\n2;y\nk;v\n3;w\nk;v\nk;v\n1;z\n' cat out/* gone/*
}

@test "Parquet shards keep the input's types, an empty one too" {
    cp "$DATA/parquet/types.parquet" 1.parquet
    cp 1.parquet 2.parquet
    stages 2 -o 'out/{n}.parquet' 1.parquet 2.parquet
    deepmap dedupe -S 1 -o all.parquet 1.parquet 2.parquet
    cmp out/00000.parquet all.parquet
    same "$(jq .records manifest | xargs)" "$(deepmap cat 1.parquet | wc -l) 0"
    shuffle -s 1 out/* -o mixed.parquet
    fails 2 "cannot write .xz" task plan 0/2 -o '{n}.xz' 1.parquet
}

@test "--at must match in some task's share, and need not in each" {
    printf '{"a":1}\n{"a":1}\n' >1.jsonl
    printf '{"b":1}\n{"b":1}\n' >2.jsonl
    stages 2 --at .a -o 'out/{n}' 1.jsonl 2.jsonl
    gives '{"a":1}\n{"b":1}\n{"b":1}\n' cat out/*
    stage hash 2 --at .a --at .c 1.jsonl 2.jsonl
    fails 1 "--at .c matches nothing" task match 0/2 --at .a --at .c 1.jsonl 2.jsonl
}

@test "tasks that disagree, come too early or would harm an input are refused" {
    make_records
    fails 1 "hash stage is unfinished" task match 0/2 "${JOB[@]}"
    stage hash 2 "${JOB[@]}"
    fails 1 "match stage is unfinished" task write 0/2 "${JOB[@]}"
    gives 'match 0\nmatch 1\nwrite 0\nwrite 1\n' task plan 0/2 "${JOB[@]}"
    for option in --bands=9 --ngram=4 --by=id --numbers --pretty '--rejects=gone/{n}'; do
        fails 1 "${option%=*} is " task match 0/2 "$option" "${JOB[@]}"
    done
    fails 1 "another command's job" shuffle --stage count --task 0/2 --work work -s 1 in0[014].jsonl
    rm -r work
    fails 2 "--report needs a file name with {n} in it" task hash 0/2 --report why in00.jsonl
    fails 2 "needs a file of its own" task hash 0/2 --report '{n}' -o '{task}' in00.jsonl
    fails 1 "is an input" task hash 0/1 --rejects in00.jsonl -o out in00.jsonl
    fails 2 "cannot read standard input" task hash 0/1
    fails 2 "--stage needs --work" deepmap dedupe --stage hash --task 0/1 in00.jsonl
    [ ! -e work ]
}

@test "an input that changes between the stages is noticed, and no shard is written" {
    make_records
    stage hash 1 "${JOB[@]}"
    stage match 1 "${JOB[@]}"
    cp -p in01.jsonl saved
    sed -i '1s/"id":2/"id":9/' in01.jsonl
    touch -r saved in01.jsonl
    fails 1 "has changed" task write 0/1 "${JOB[@]}"
    same "$(find out why -type f)" ""
}

@test "a task killed at any sync, and then run three times at once, does no harm" {
    make_records
    cc -shared -fPIC -x c -o kill.so - <<'END'
#include <signal.h>
#include <stdlib.h>
int fsync(int file) { static int calls; return ++calls == atoi(getenv("AT")) ? raise(SIGKILL) : file < 0; }
END
    task plan 0/2 "${JOB[@]}"
    for stage in hash match write; do
        for at in 1 2 3 4; do
            AT=$at ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/kill.so \
                may_fail task "$stage" 1/2 "${JOB[@]}" || echo "$stage $?" >>killed
        done
        printf '%s/2\n' 0 0 0 1 1 1 |
            xargs -P 6 -I @ deepmap dedupe --stage "$stage" --task @ --work work "${JOB[@]}"
    done
    same "$(sort -u killed | xargs)" "hash 137 match 137 write 137"
    is_whole
}

@test "damaged files of the work folder are named, and removing one mends the job" {
    make_records
    stage hash 2 "${JOB[@]}"
    stage match 2 "${JOB[@]}"
    cp work/hash-00001 work/match-00001
    fails 1 "remove it and run match task 1 again" task write 0/2 "${JOB[@]}"
    rm work/match-00001 work/count-00000
    gives 'hash 0\nmatch 1\nwrite 0\nwrite 1\n' task plan 0/2 "${JOB[@]}"
    for stage in hash match write; do stage "$stage" 2 "${JOB[@]}"; done
    is_whole
}

@test "--force removes the shards and reports of a run with more tasks" {
    make_records
    stages 4 "${JOB[@]}"
    for stage in hash match write; do stage "$stage" 2 --force "${JOB[@]}"; done
    is_whole
}

@test "a stored work folder of dedupe that is not revised finishes, with its stages run again" {
    cp -R "$DATA"/dedupe-folder-1/. .
    options=(--near --by text -o 'out/{n}.jsonl' --report 'why/{n}.jsonl' a.jsonl b.jsonl)
    gives 'hash 0\nhash 1\nmatch 0\nmatch 1\nwrite 0\nwrite 1\n' task plan 0/2 "${options[@]}"
    task hash 1/2 "${options[@]}"
    fails 1 "an older release began this job" task match 0/2 "${options[@]}"
    for stage in hash match write; do stage "$stage" 2 "${options[@]}"; done
    cat why/* | cmp - expected.jsonl
    task finish 0/2 "${options[@]}"
    [ ! -e work ]
}
