#!/usr/bin/env bats
# A set of shards and what else is on the disk: earlier sets, inputs, and the disk itself.
load setup

# refused STATUS PART COMMAND...: it fails so, and no file changes.
refused() {
    local before
    before=$(find . -type f -exec cksum {} + | sort)
    fails "$@"
    same "$(find . -type f -exec cksum {} + | sort)" "$before"
}

STALE='fits the template but is not from this run'

@test "a split of an earlier run is refused, with --force too, and any other name gets a warning" {
    seq 20 >all.jsonl
    chunk --split train=8,val=1,test=1 all.jsonl -o '{split}.jsonl'
    refused 1 "test.jsonl: $STALE" chunk --force --split train=8,val=2 all.jsonl -o '{split}.jsonl'
    # That comes before the records are read.
    refused 1 "test.jsonl: $STALE" chunk --force --expect 1 --split train=8,val=2 all.jsonl -o '{split}.jsonl'
    for name in train val valid validation dev eval Test; do
        touch "x-$name.csv"
        refused 1 "move or delete it" chunk -f lines --split a=1,b=1 all.jsonl -o 'x-{split}.csv'
        rm "x-$name.csv"
    done
    mv test.jsonl notes.jsonl
    fails 0 "notes.jsonl: warning: $STALE" chunk --force --split train=8,val=2 all.jsonl -o '{split}.jsonl'
    same "$(wc -l <<<"${message:?}") $(wc -l <val.jsonl)" "1 4"
    chunk --folds 3 all.jsonl -o 'cv/{fold}/{split}'
    refused 1 "cv/2/train: $STALE" chunk --force --folds 2 all.jsonl -o 'cv/{fold}/{split}'
}

@test "--force removes the shards that follow this run's, and refuses those after a gap" {
    seq 4 >in
    chunk -l 1 in -o 'p-{n}.txt'
    touch p-00007.txt p-00008.txt p-notes.txt p-7.txt
    refused 1 "p-00007.txt: $STALE" chunk -l 2 --force in -o 'p-{n}.txt'
    holds "$message" "and the 1 more"
    rm p-0000[78].txt
    chunk -l 2 --force in -o 'p-{n}.txt'
    same "$(echo p-*)" "p-00000.txt p-00001.txt p-7.txt p-notes.txt"
    rm p-00000.txt
    refused 1 "use --force to remove it" chunk -l 9 in -o 'p-{n}.txt'
    chunk --by . -l 1 in -o 'k/{key}-{n}'
    refused 1 "k/4-00000: $STALE" chunk --force --take 3 --by . -l 1 in -o 'k/{key}-{n}'
}

@test "stale indexes go with their shards" {
    seq -f '[%g]' 4 >in.jsonl
    chunk --tensor . --to megatron -l 1 in.jsonl -o 'm{n}.bin'
    chunk --tensor . --to megatron -l 2 --force in.jsonl -o 'm{n}.bin'
    same "$(echo m*)" "m00000.bin m00000.idx m00001.bin m00001.idx"
    touch m00003.idx
    refused 1 "m00003.idx: $STALE" chunk --tensor . --to megatron -l 2 --force in.jsonl -o 'm{n}.bin'
}

@test "inputs, links to this run's shards and other tasks' files are neither removed nor refused" {
    seq 4 | chunk -l 1 -o '{n}'
    ln -sf 00000 00003
    chunk -l 9 --force 00001 - -o '{n}' <./00002
    same "$(echo *) $(xargs <./00000)" "00000 00001 00002 00003 2 3"
    seq 5 >./test
    chunk -q --split train=4,val=1 test -o '{split}'
    for task in 0 1 10; do seq 3 | chunk -l 1 --force --task $task/11 -o 'out/{task}-{n}'; done
    same "$(find out -type f | wc -l)" 9
}

@test "a shard may replace only the sole input, and no other file of the run" {
    seq 10 | tee train.jsonl >more.jsonl
    split=(chunk --force --split 'train=8,val=2' -o '{split}.jsonl')
    refused 2 "one of several inputs" "${split[@]}" train.jsonl more.jsonl
    refused 2 "written by --bad-records" "${split[@]}" --bad-records val.jsonl more.jsonl
    fails 2 "written by the manifest" bash -c '"$@" more.jsonl >val.jsonl' - "${split[@]}"
    cp more.jsonl 00000-00000
    refused 2 "other tasks need" chunk --force --task 0/2 -o '{task}-{n}' -f jsonl 00000-00000 more.jsonl
    "${split[@]}" train.jsonl
    same "$(wc -l <train.jsonl)" 8
}

@test "a task's empty pipe costs it no shard, unless --allow-empty is given" {
    task=(chunk -l 2 --force --task 0/2 -o '{task}-{n}')
    true | "${task[@]}"
    seq 3 | "${task[@]}"
    refused 1 "--allow-empty" "${task[@]}" < <(true)
    true | "${task[@]}" --allow-empty
    same "$(ls -A)" ""
}

@test "every shard is synced before any is renamed, and their folders before the manifest, at any -j" {
    needs_plain_build
    seq 9 >in
    for jobs in 1 3; do
        rm -rf new
        strace -f -y -o trace -e trace=fsync,rename,renameat2,write "$BIN/chunk" -j $jobs -l 1 in -o 'new/deep/{n}' >manifest
        steps=$(sed -En 's/.* fsync\([0-9]+<.*\.part>.*/file/p; s/.* rename.*\(.*/rename/p
            s/.* fsync\([0-9]+<.*\/([a-z]+)>.*/\1/p; s/.* write\(1<[^>]*\/manifest>.*/manifest/p' trace | uniq -c | xargs)
        same "$steps" "9 file 9 rename 1 deep 1 new 1 work 1 manifest"
    done
}

@test "shards that threads end in the background are whole, and as the manifest says" {
    seq 400000 >in
    chunk -j 1 -l 9000 in -o 'one/{n}' | deepmap drop --at path >expected
    chunk -j 4 -l 9000 in -o 'four/{n}' >manifest
    deepmap drop --at path manifest | cmp - expected
    chunk --verify manifest
    cat four/* | cmp - in
}
