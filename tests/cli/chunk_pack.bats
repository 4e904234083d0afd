#!/usr/bin/env bats
# chunk --pack: sequences of one length, and --window, which sorts records for batches.
load setup

documents() {
    printf '{"ids":%s}\n' "$@" >in.jsonl
}

@test "documents run on, and a short last sequence is kept, padded or dropped with a note" {
    documents '[1,2,3]' '[]' '[4, 5.0]'
    local two='{"ids":[1,2],"seq_lengths":[2]}\n{"ids":[3,4],"seq_lengths":[1,1]}\n'
    gives "$two"'{"ids":[5.0],"seq_lengths":[1]}\n' chunk --pack ids=2 in.jsonl
    gives "$two"'{"ids":[5.0,-1],"seq_lengths":[1,1]}\n' chunk --pack ids=2 --pad -1 in.jsonl
    gives "$two" chunk -q --pack ids=2 --drop-last in.jsonl
    same "$(chunk --pack ids=3 --drop-last in.jsonl 2>&1 >/dev/null)" \
        "chunk: note: 2 tokens were dropped with the short last sequence"
    gives '{"ids":[1,2,3],"seq_lengths":[2,1]}\n' chunk --pack .=3 <<<$'[1,2]\n[3]'
    gives '{"ids":[1,2,3],"seq_lengths":[2,1]}\n' chunk -f csv --pack ids=3 <<<$'n,ids\n1,"[1, 2]"\n2,[3]'
    gives '' chunk --pack ids=2 --fit /dev/null
}

@test "--fit refuses a long document, or counts the tokens that it loses" {
    documents '[1]' '[2,3,4,5,6]' '[7,8,9]'
    fails 1 "in.jsonl:2: 'ids' has 5 tokens" chunk --pack ids=2 --fit in.jsonl
    [[ $(chunk --pack ids=2 --fit --overlong truncate in.jsonl 2>&1) == *"in.jsonl:2: "*"4 tokens were cut"* ]]
    [[ $(chunk --pack ids=2 --fit --overlong drop in.jsonl 2>&1) == *"in.jsonl:2: "*"8 tokens were dropped"* ]]
}

@test "a window that does not fit in memory is packed alike" {
    seq 30000 | chunk --sum .=900000 | chunk --pack .=2000 --fit -S 1G >in-memory
    seq 30000 | chunk --sum .=900000 | chunk --pack .=2000 --fit -S 64K --window 9999 | cmp - in-memory
    same "$(jq '.ids[]' in-memory | sort -n | cksum)" "$(seq 30000 | cksum)"
}

@test "--fit packs the questions of GSM8K into the fewest sequences possible" {
    [ -n "${CORPUS:-}" ] || skip "needs CORPUS"
    deepmap tokenize "$CORPUS/tokenizers/gpt2" --at question --as ids "$CORPUS/jsonl/gsm8k_test.jsonl" |
        chunk --pack ids=2048 --fit >out
    same "$(jq -sc '[length, (map(.ids[]) | length / 2048 | ceil), (map(.seq_lengths[]) | length)]' out)" \
        "[37,37,1319]"
}

@test "what cannot be packed is refused" {
    fails 1 "input:2: 'a' has a length of 1 and 'b' of 2" chunk --pack a=4 --pack b=4 \
        <<<$'{"a":[],"b":[]}\n{"a":[1],"b":[1,2]}'
    fails 1 "should make it, check its --at" chunk --pack ids=4 <<<'{"text":"a"}'
    fails 1 "'a' must be an array, not 'hi'; 'deepmap tokenize'" chunk --pack a=4 <<<'{"a":"hi"}'
    fails 2 "the same N" chunk --pack a=4 --pack b=5 /dev/null
    fails 2 "FIELD=N" chunk --pack a=0 /dev/null
    fails 2 'two members named "a"' chunk --pack a=4 --pack .b.a=4 /dev/null
    fails 2 "add --pad b=JSON" chunk --pack a=4 --pack b=4 --pad a=0 /dev/null
    fails 2 "a field of --pack" chunk --pack a=4 --pad b=0 /dev/null
    fails 2 "add -o for shards" chunk --pack a=4 -l 2 /dev/null
    fails 2 "--fit" chunk --pack a=4 --overlong drop /dev/null
}

@test "sequences and sorted batches are those of the manual's model" {
    "$ROOT/tests/tools/chunk-model" pack
    "$ROOT/tests/tools/chunk-model" window
}

@test "packing ends alike at any -j" {
    may_fail "$ROOT/tests/tools/compare-jobs" jsonl 'chunk --pack ids=4 --fit --window 9 --overlong truncate IN'
}
