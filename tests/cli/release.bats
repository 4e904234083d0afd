#!/usr/bin/env bats
# Scripts written for the last release keep working, and what any release stored still opens.
load setup

FIRST=f003832
LAST=0082a8f

# use_release COMMIT: `old` runs that release's commands from now on.
use_release() {
    [ -e "$ROOT/.git" ] || skip "not a git checkout"
    [ "$(git -C "$ROOT" rev-parse --is-shallow-repository)" = false ] || skip "a shallow clone"
    RELEASE=${BUILD:-$ROOT/build}/release-$1
    "$ROOT/tests/release/build" "$1" "$RELEASE"
}

# with_each_release FUNCTION: runs it for each, in a folder of its own.
with_each_release() {
    local commit
    for commit in $FIRST $LAST; do
        use_release "$commit"
        mkdir "$commit" && cd "$commit" && echo "release $commit"
        "$1"
        cd ..
    done
}

old() {
    "$RELEASE/build/bin/$1" "${@:2}"
}

new() {
    "$@"
}

# alike COMMAND...: both builds succeed, and print the same.
alike() {
    old "$@" >old.out
    new "$@" >new.out
    [ -s old.out ]
    cmp old.out new.out
}

# job FIRST ARGUMENT...: a staged shuffle of three tasks, in which the release runs the first FIRST
# of the ten steps, and today's build the rest.
job() {
    local step left=$1 build
    shift
    rm -rf work out
    for step in {count,scatter,gather}:{0,1,2} finish:0; do
        if ((left-- > 0)); then build=old; else build=new; fi
        $build shuffle --stage "${step%:*}" --task "${step#*:}/3" --work work "$@" >manifest
    done
}

@test "every example in the release's manual gives what the release gives" {
    use_release $LAST
    "$ROOT/tests/release/compare" "$RELEASE"
}

@test "the comparison notices another output, status or file, but not another message" {
    use_release $LAST
    mkdir -p small/tests/data/sample small/build bin
    ln -s "$RELEASE/build/bin" small/build/bin
    printf '%s\n' '```' '$ seq 5 | shuffle -s 1 -o out' '```' >small/README.md
    entry() { printf '[all]\nexample = -o out\nparts = stdout status ./out\nchangelog = %s\n' "$1"; }
    entry 'shuffle-slurm is gone' >listed
    entry 'nothing is gone' >untold
    : >none
    compare() { rm -rf old new && PATH=$PWD/bin:$PATH "$ROOT/tests/release/compare" small "$1" >&2; }
    change() { printf '#!/bin/sh\n"%s" "$@" && %s\n' "$BIN/shuffle" "$1" >bin/shuffle && chmod +x bin/shuffle; }
    change 'echo a word >&2'
    compare none
    fails 1 "[all] explains no difference" compare listed
    for change in 'stdout:echo' 'status:exit 3' './out:echo >>out'; do
        change "${change#*:}"
        fails 1 "${change%%:*} differs" compare none
        fails 1 "[all] names no entry" compare untold
        compare listed
    done
}

resume_job() {
    seq 3000 >a.txt
    seq 40 | gzip >b.txt.gz
    cp "$DATA"/sample/{reviews.csv,tokens.jsonl,chats.jsonl} .
    cp reviews.csv more.csv
    for files in "txt a.txt b.txt.gz" "csv reviews.csv more.csv" "jsonl tokens.jsonl chats.jsonl"; do
        read -ra words <<<"$files"
        options=(-s 'a seed' --epoch 2 --parts 4 -o "out/{n}.${words[0]}" "${words[@]:1}")
        job 10 "${options[@]}"
        rm -rf expected && mv out expected && mv manifest expected.manifest
        for first in 0 1 3 4 6 7 9; do
            job $first "${options[@]}"
            diff -r out expected
            cmp manifest expected.manifest
            [ ! -e work ]
        done
    done
}

@test "a job that a release began is finished alike, from any step" {
    with_each_release resume_job
}

resume_compressed_job() {
    seq 3000 >a.txt
    for first in 1 7 9; do
        job $first -s 1 --parts 4 -o 'out/{n}.zst' a.txt
        zstd -dc out/* | cmp - <(old shuffle -s 1 a.txt)
        jq -r '"\(.xxh64)  \(.path)"' manifest | xxhsum -c --status
    done
}

@test "a job with compressed shards that a release began gives the same records" {
    with_each_release resume_compressed_job
}

plan_job() {
    seq 100 >a
    options=(--work work -s 1 -o 'out/{n}' a)
    for step in count:{0,1} scatter:1 scatter:0 gather:1; do
        old shuffle --stage "${step%:*}" --task "${step#*:}/2" "${options[@]}" >/dev/null
        alike shuffle --stage plan --task 0/2 "${options[@]}"
    done
}

@test "a release's work folder gets the same plan" {
    with_each_release plan_job
}

use_vocabulary() {
    printf "Zoë\nD'Arcy\n李明\nAnne-Marie\n" >list
    old namebatch vocab list -o vocab.json
    alike namebatch vocab list
    alike namebatch vocab --vocab vocab.json list
    alike namebatch sample -s 1 -n 5 --to npy --vocab vocab.json list
    alike namebatch encode --vocab vocab.json list
    mv old.out batches.jsonl
    alike namebatch decode --vocab vocab.json batches.jsonl
}

@test "a release's vocabulary gives the same ids and names" {
    with_each_release use_vocabulary
}

share_claims() {
    mkdir models
    number=0
    for build in old old new old new new old; do
        same "$($build modelname new --next models -p number)" $((++number))
    done
    same "$(cd models/.modelname-claims && echo *)" "$(echo 00000{1..7})"
}

@test "a release and today's build honour each other's claims" {
    with_each_release share_claims
}

read_shards() {
    for suffix in csv csv.gz csv.zst; do
        old chunk -s 1 --split a=3,b=1 -l 9 "$DATA/sample/reviews.csv" -o "{split}{n}.$suffix" >"$suffix.jsonl"
        chunk --verify "$suffix.jsonl"
        alike deepmap cat ./*."$suffix"
        alike shuffle -s 1 ./*."$suffix"
    done
    mkdir first && mv ./*.csv first
    chunk -s 1 --split a=3,b=1 -l 9 "$DATA/sample/reviews.csv" -o '{split}{n}.csv' | cmp - csv.jsonl
    for shard in ./*.csv; do cmp "$shard" "first/$shard"; done
}

@test "a release's shards and manifests are written again, and read, alike" {
    with_each_release read_shards
}

@test "the last release's Parquet files give the same records" {
    use_release $LAST
    for codec in snappy zstd gzip none; do
        for name in chats.jsonl tokens.jsonl reviews.csv web.parquet; do
            old deepmap cat --codec $codec --row-group-bytes 1K "$DATA/sample/$name" -o stored.parquet
            alike deepmap cat stored.parquet
            alike shuffle -s 1 stored.parquet
        done
    done
    echo '{"a":{"b":1},"c":[1,"x"]} {"a":{"d":null},"c":2}' |
        old deepmap cat --json-column .a --json-column .c -o mixed.parquet
    alike deepmap cat mixed.parquet
    old chunk -l 3 "$DATA/sample/tokens.jsonl" -o 'part-{n}.parquet' >manifest
    chunk --verify manifest
    alike deepmap cat part-*.parquet
}

@test "the last release's tensor files verify, and are written again byte for byte" {
    use_release $LAST
    seq -f '{"ids":[%g,7,300]}' 20 >in.jsonl
    for layout in bin:bin npy:npy llmc:bin megatron:bin; do
        options=(--tensor ids --to "${layout%:*}" -l 8 in.jsonl -o "out/{n}.${layout#*:}")
        rm -rf out stored
        old chunk "${options[@]}" >manifest
        chunk --verify manifest
        mv out stored
        chunk "${options[@]}" | cmp - manifest
        diff -r out stored
    done
}

@test "a dedupe that the last release began is finished as its plan says, from any step" {
    use_release $LAST
    seq -f '{"text":"page %g of one long book"}' 60 >a.jsonl
    seq -f '{"text":"page %g of one long book"}' 40 90 >b.jsonl
    for rule in '' '--by text' '--near --by text'; do
        read -ra options <<<"$rule --work work -o out/{n}.jsonl a.jsonl b.jsonl"
        for count in 1 2 4 5; do
            rm -rf work out
            for step in $(printf '%s\n' {hash,match,write}:{0,1} | head -n $count); do
                old deepmap dedupe --stage "${step%:*}" --task "${step#*:}/2" "${options[@]}" >/dev/null
            done
            deepmap dedupe --stage plan --task 0/2 "${options[@]}" >to-do
            [ -s to-do ]
            while read -r stage task; do
                deepmap dedupe --stage "$stage" --task "$task/2" "${options[@]}" >/dev/null
            done <to-do
            deepmap dedupe --stage finish --task 0/2 "${options[@]}" | chunk --verify -
            # shellcheck disable=SC2086 # the rule is words
            deepmap dedupe $rule a.jsonl b.jsonl | cmp - <(cat out/*)
        done
    done
}
