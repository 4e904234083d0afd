#!/usr/bin/env bats
# No output is written over a file that the command needs, or under a name that misleads.
load setup

data() {
    printf '{"text":"a b"}\n{"text":"a b"}\n{"text":"c"}\n' | tee t.jsonl >u.jsonl
    ln -s t.jsonl soft.jsonl
    ln t.jsonl hard.jsonl
}

# refused PART SCRIPT: it is wrong usage, and no file changes.
refused() {
    local before
    before=$(find . -type f -size +0 -exec cksum {} +)
    fails 2 "$1" bash -c "$2"
    same "$(find . -type f -size +0 -exec cksum {} +)" "$before"
}

OWN='needs a file of its own'

@test "a side output may not be an input, under any name" {
    data
    for name in t.jsonl ./t.jsonl soft.jsonl hard.jsonl "$PWD/t.jsonl"; do
        refused "--report $OWN" "deepmap dedupe --report $name t.jsonl"
        refused "--rejects $OWN" "deepmap filter --at text --min-length 2 --rejects $name <t.jsonl"
        refused "--bad-records $OWN" "shuffle --bad-records $name u.jsonl t.jsonl"
    done
    echo t.jsonl >list
    refused "--rejects $OWN" 'deepmap dedupe --rejects t.jsonl --files-from list'
}

@test "outputs may not be each other, or the file behind standard output" {
    data
    mkdir d && ln -s d e && ln -s new dangling
    refused "$OWN" 'deepmap dedupe --rejects o.jsonl t.jsonl >o.jsonl'
    refused "$OWN" 'deepmap dedupe --rejects o.jsonl t.jsonl -o other >o.jsonl'
    refused "$OWN" 'deepmap dedupe --rejects /dev/stdout t.jsonl >o.jsonl'
    refused "$OWN" 'deepmap dedupe --rejects - t.jsonl'
    refused "$OWN" 'deepmap dedupe --rejects d/new -o e/../d/new t.jsonl'
    refused "$OWN" 'deepmap dedupe --report dangling --bad-records new t.jsonl'
    refused "$OWN" 'deepmap dedupe --report no/new --rejects no/new t.jsonl'
    deepmap dedupe --rejects /dev/null --report /dev/null -o /dev/null t.jsonl
    gives '{"text":"a b"}\n' deepmap dedupe --rejects - -o kept t.jsonl
    deepmap dedupe --report /dev/stderr -o kept t.jsonl >log 2>&1
    [ -s log ]
}

@test "no output may be a file that an option or argument names" {
    data
    mkdir model && cp "$DATA/sample/tokenizer.json" model
    echo '{}' >object.json
    echo t.jsonl >list
    deepmap cat t.jsonl -o types.parquet
    echo '"NoOp"' | scopegen build --to graphdef -o g.json
    for output in -o --bad-records; do
        refused "read for --not-in" "deepmap filter --at text --not-in u.jsonl t.jsonl $output u.jsonl"
        refused "read for --in" "deepmap filter --at text --in 'u.*' t.jsonl $output u.jsonl"
        refused "read for --schema" "deepmap check --schema object.json --and --type object t.jsonl $output object.json"
        refused "read for --contains-any" "deepmap filter --at text --contains-any list t.jsonl $output list"
        refused "read for --files-from" "shuffle --files-from list $output list"
        refused "read for lookup" "deepmap lookup object.json t.jsonl $output object.json"
        refused "read for build" "deepmap build @object.json t.jsonl $output object.json"
        refused "read for tokenize" "deepmap tokenize model --at text t.jsonl $output model/tokenizer.json"
    done
    refused "read for --types-from" 'shuffle --types-from types.parquet t.jsonl -o types.parquet'
    refused "read for --existing" "echo '\"NoOp\"' | scopegen build --existing g.json -o g.json"
}

@test "-o may replace only the sole input, and no input may come twice" {
    data
    for command in shuffle 'deepmap cat' 'namebatch counts --name-column text' 'scopegen names'; do
        refused "one of several inputs" "$command t.jsonl u.jsonl -o hard.jsonl"
        for twin in t.jsonl soft.jsonl hard.jsonl '- <t.jsonl'; do
            refused "would come twice" "$command t.jsonl $twin"
        done
    done
    echo '[1]' | tee x.idx >y.jsonl
    refused "one of several inputs" 'chunk -f jsonl --tensor . --to megatron --force x.idx y.jsonl -o x.bin'
    refused "--mix" 'chunk -l 2 t.jsonl t.jsonl'
    mkdir g && cp t.jsonl u.jsonl g
    shuffle g/*.jsonl -o g/all.jsonl
    refused "one of several inputs" 'shuffle g/*.jsonl -o g/all.jsonl'
    deepmap dedupe g/*.jsonl g/t.jsonl -o g/all.jsonl
    gives '{"text":"a b"}\n{"text":"c"}\n' sort g/all.jsonl
    deepmap upper u.jsonl -o u.jsonl
    holds "$(cat u.jsonl)" '"A B"'
    same "$(shuffle -q --mix 1:t.jsonl --total 6 | wc -l)" 6
    gives '' shuffle /dev/null /dev/null
}

@test "a task's output may not be another task's input" {
    seq 3 | tee p-00000.jsonl >p-00001.jsonl
    refused "other tasks need" "deepmap cat --task 0/2 p-* -o 'p-{task}.jsonl'"
    refused "other tasks need" "deepmap cat --task 1/2 p-00001.jsonl -o 'p-{task}.jsonl'"
    refused "other tasks need" 'shuffle -s 1 --rank 0 --world-size 2 p-00000.jsonl -o p-00000.jsonl'
    deepmap cat --task 0/1 p-00000.jsonl -o 'p-{task}.jsonl'
}

@test "text is not written under a name that says otherwise, unless --to or -f lines insists" {
    echo '{"op":"NoOp"}' >in.jsonl
    printf 'ann\nbob\n' >names.txt
    deepmap cat in.jsonl -o in.parquet
    for name in x.bin x.NPY x.tar.gz x.pt x.h5 x.safetensors; do
        refused "names a binary format" "deepmap cat in.parquet -o $name"
        deepmap cat in.parquet --to jsonl -o $name
        deepmap cat $name | cmp - in.jsonl
    done
    refused "chunk --tensor" "chunk -l 4 in.jsonl -o '{n}.bin'"
    refused "chunk --tensor" 'shuffle in.jsonl -o y.npy'
    refused "binary format" 'deepmap dedupe in.jsonl --rejects y.pt'
    refused "binary format" 'deepmap cat in.jsonl --bad-records y.npy'
    refused "binary format" 'namebatch encode names.txt -o y.pt'
    refused "binary format" 'scopegen build in.jsonl -o y.bin'
    refused "binary format" 'deepmap dedupe --stage plan --task 0/1 --work w in.jsonl -o y{n}.bin'
    deepmap dedupe --stage plan --task 0/1 --work w in.jsonl --to jsonl -o 'y{n}.bin'
    refused "plain lines" 'modelname parse -p number 000001-a -o y.jsonl'
    fails 1 "end the names in .txt" shuffle names.txt -o y.jsonl
    fails 1 "end the names in .txt" chunk -l 1 -o 'y{n}.jsonl' <names.txt
    same "$(echo y*)" 'y*'
    shuffle -f lines names.txt -o y.jsonl
    shuffle --to lines names.txt -o y.bin
    chunk -f lines names.txt -o y.npy
    cmp y.npy names.txt
    namebatch encode names.txt -o z.npy
    deepmap cat in.jsonl -o bin.jsonl
}
