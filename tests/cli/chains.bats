#!/usr/bin/env bats
# Steps joined by `then`, in one process.
# shellcheck disable=SC2030,SC2031 # each test sets its own block size
load setup

SAMPLE=$DATA/sample

numbered() {
    seq "$1" | sed 's/.*/{"n":&}/'
}

@test "random chains write the bytes of their pipes, at any -j, -S and block size" {
    may_fail "$ROOT/tests/tools/compare-chains" "$SAMPLE/tokenizer.json" 1 60
}

@test "any of the three commands starts a chain, and any step follows" {
    seq 4 >in
    expected=$(shuffle -s 1 in | chunk -l 2 | deepmap scale 10)
    same "$(shuffle -s 1 in 'then' chunk -l 2 'then' scale 10)" "$expected"
    gives '[10,20]\n[30,40]\n' chunk -l 2 in 'then' deepmap scale 10
    gives '[10,20]\n[30,40]\n' deepmap -j 2 --type number scale 10 in 'then' chunk -l 2
    gives '["1","2"]\n' shuffle -f lines --pool-size 1 -n 2 in 'then' chunk -l 2
}

@test "then as an argument or an option's value is only that, and a file of that name is ./then" {
    echo '{"then":"if x then y"}' >'then'
    gives '{"then":"if x so y"}\n' deepmap replace 'then' so --at 'then' ./then
    gives '{"then":"IF X THEN THEN"}\n' deepmap replace y 'then' ./then 'then' upper
    gives '{"then":"IF X THEN -Y"}\n' deepmap replace -- y -y ./then 'then' upper
    fails 2 'a file of that name is ./then' deepmap cat 'then'
    fails 2 "unknown verb 'shufle'" deepmap cat ./then 'then' shufle
}

@test "inputs belong to the first step and outputs to the last" {
    numbered 3 >in.jsonl
    fails 2 'name the input in the first step' deepmap cat 'then' cat in.jsonl
    fails 2 '--from says how to read the input' deepmap cat in.jsonl 'then' cat -f csv
    fails 2 '--output says how to write the output' deepmap cat in.jsonl -o a.jsonl 'then' cat
    fails 2 '--output says how to write the output' chunk -l 1 in.jsonl -o 'a{n}' 'then' cat
    fails 2 'must be the first step' deepmap cat in.jsonl 'then' shuffle --mix 1:in.jsonl
    fails 2 '--verify cannot be used in a chain' chunk --verify in.jsonl 'then' cat
    fails 2 "lower does not take --near; see 'deepmap lower --help'" deepmap cat in.jsonl 'then' lower --near
    fails 2 'needs a file of its own' \
        deepmap dedupe --rejects r.jsonl in.jsonl 'then' filter --at n --min 2 --rejects r.jsonl
    same "$(ls)" in.jsonl
}

@test "every step's options are checked before any input is read" {
    mkfifo never
    exec 5<>never
    fails 2 'step 3 (scale)' timeout 10 deepmap cat 'then' shuffle 'then' scale x <never
    fails 1 'step 2 (tokenize)' timeout 10 shuffle 'then' tokenize nosuch.json <never
    fails 2 '--pack needs FIELD=N' timeout 10 deepmap cat 'then' chunk --pack ids <never
}

@test "an error names the step, and the file and line while the record has them" {
    { numbered 500 && echo '{"n":[1]}'; } >b.jsonl
    numbered 20 | sed 's/:/:-/' >a.jsonl
    for size in 1 100 100000; do
        export FEEDMILL_BLOCK_SIZE=$size
        fails 1 'b.jsonl:501: step 4 (check): ' deepmap cat a.jsonl b.jsonl \
            'then' dedupe -S 2K 'then' exec cat 'then' check --at n --type number
    done
    fails 1 'output of step 1 (shuffle):' shuffle -s 1 b.jsonl 'then' check --at n --type number
    fails 1 "a.jsonl:12: step 2 (lower): --at 'm' matches nothing" \
        deepmap filter --at n --max -12 a.jsonl 'then' lower --at m
}

@test "the earliest record's fault wins, after the records before it, at any -j" {
    { numbered 50 && echo '{"n":"x"}' && numbered 900 | tail -n 800 && echo '{'; } >in.jsonl
    for jobs in 1 4; do
        for size in 1 300 100000; do
            FEEDMILL_BLOCK_SIZE=$size may_fail deepmap dedupe -j $jobs in.jsonl \
                'then' check --at n --type number >out 2>err || true
            holds "$(cat err)" 'in.jsonl:51: step 2 (check)'
            same "$(cat out)" "$(numbered 50)"
        done
    done
}

@test "all files are committed together, or none" {
    numbered 100 >in.jsonl
    echo old | tee r.jsonl >o.jsonl
    fails 1 'step 3 (chunk)' deepmap filter --at n --min 9 --rejects r.jsonl in.jsonl \
        'then' dedupe --report d.jsonl 'then' chunk --expect 5 -l 10 -o 's/{n}.jsonl'
    fails 1 'step 3 (check)' deepmap filter --at n --min 9 --rejects r.jsonl in.jsonl \
        'then' shuffle 'then' check --at n --max 99 -o o.jsonl
    same "$(find . -type f | sort | xargs) $(cat r.jsonl o.jsonl | xargs)" './in.jsonl ./o.jsonl ./r.jsonl old old'
}

@test "a step that has all that it needs stops those before it, at any -j" {
    for jobs in 1 3; do
        gives '[2,2]\n' bash -c "yes 1 | timeout 20 deepmap -j $jobs scale 2 then chunk -l 2 --take 2"
        gives '[2,2]\n' bash -c \
            "echo 1 | timeout 20 shuffle -j $jobs -r then scale 2 then chunk -l 2 --take 2"
        gives '1\n2\n' bash -c "{ seq 5000; echo '{'; } |
            deepmap -j $jobs dedupe then shuffle --pool-size 1 -n 2"
    done
    mkfifo slow
    exec 5<>slow
    seq 3 >&5
    gives '[1,2]\n' timeout 20 deepmap dedupe 'then' chunk -l 2 --take 2 <slow
}

@test "a step with a side output or a verdict on all records is not stopped" {
    numbered 9000 >in.jsonl
    for size in 1 500 100000; do
        export FEEDMILL_BLOCK_SIZE=$size
        gives '[{"n":1}]\n' deepmap filter --at n --max 10 --rejects r.jsonl in.jsonl \
            'then' dedupe 'then' chunk -l 1 --take 1
        same "$(wc -l <r.jsonl)" 8990
    done
    fails 1 '1 of 9000 records failed' \
        deepmap check --keep-going --at n --max 8999 in.jsonl 'then' chunk -l 1 --take 1
}

@test "records flow through a chain while its input waits" {
    mkfifo in out
    deepmap scale 2 'then' dedupe 'then' exec cat 'then' chunk -l 1 <in >out &
    exec 5>in 6<out
    for n in 1 2; do
        echo $n >&5
        read -r -t 20 line <&6
        same "$line" "[$((2 * n))]"
    done
    exec 5>&-
    wait $!
}

@test "--stats gives each step's records and time" {
    numbered 100 >in.jsonl
    deepmap filter --at n --max 30 in.jsonl 'then' shuffle -s x -n 20 --stats \
        'then' chunk -l 8 -o '{n}.jsonl' 2>stats >/dev/null
    gives '[100,20,"x"]\n' jq -c '[.records, .records_written, .seed]' stats
    gives '[["filter",100,30,true],["shuffle",30,20,true],["chunk",20,20,true]]\n' \
        jq -c '.steps | map([.step, .records, .records_written, .seconds >= 0])' stats
}

@test "--task works for a chain whose steps all allow it" {
    numbered 3 >a.jsonl
    numbered 3 | sed 's/:/:1/' >b.jsonl
    deepmap filter --at n --min 12 --rejects 'r{task}.jsonl' a.jsonl b.jsonl \
        'then' chunk -l 9 --task 1/2 -o 'o{task}-{n}.jsonl' >/dev/null
    gives '{"n":11}\n{"n":12}\n{"n":13}\n' cat r00001.jsonl o00001-00000.jsonl
    fails 2 'dedupe needs all the records' deepmap cat --task 0/2 a.jsonl 'then' dedupe
    fails 2 'a shuffle needs all the records' deepmap cat --task 0/2 a.jsonl 'then' shuffle
}

@test "a table's rows keep their bytes through steps that only move them" {
    printf 'id;text\r\n"007";a\r\n8;"b;c"\r\n9;d\r\n' >in.csv
    shuffle -s 1 in.csv | deepmap filter --verbatim --at id --max 8 | shuffle -s 2 >piped
    shuffle -s 1 in.csv 'then' filter --verbatim --at id --max 8 'then' shuffle -s 2 -o out.csv
    cmp piped out.csv
    holds "$(cat out.csv)" $'"007";a\r'
}

@test "records that a verb has made become a table's rows, in every shard under its header" {
    deepmap upper "$SAMPLE/reviews.csv" 'then' chunk -C 500 -o 'a/{n}.csv' >/dev/null
    deepmap upper --to csv "$SAMPLE/reviews.csv" | chunk -C 500 -o 'b/{n}.csv' >/dev/null
    [ -s a/00002.csv ]
    diff -r a b
    deepmap upper "$SAMPLE/reviews.csv" 'then' shuffle -s 1 -o a.csv
    deepmap upper --to csv "$SAMPLE/reviews.csv" | shuffle -s 1 | cmp - a.csv
}

@test "ids that do not fit a tensor are refused as they are in a pipe" {
    echo '{"text":"the records"}' >in.jsonl
    fails 1 'has 582 at index 0, which does not fit uint8; use --dtype uint16' \
        deepmap tokenize "$SAMPLE/tokenizer.json" in.jsonl \
        'then' chunk --tensor text --dtype uint8 -o o.bin
    echo '{"text":["the","records"]}' >in.jsonl
    fails 1 'takes a flat array of numbers' \
        deepmap tokenize "$SAMPLE/tokenizer.json" in.jsonl 'then' chunk --pack text=4
}

@test "a split finds the same repeats among ids, whether they came as text or from tokenize" {
    for n in $(seq 40); do
        echo "{\"n\":$n,\"ids\":\"the\"} {\"ids\":\"cat $n\",\"n\":$n} {\"ids\":[582],\"n\":$n.0}"
    done >in.json
    split=(chunk --tensor ids --split 'a=1,b=1' --duplicates together)
    deepmap tokenize "$SAMPLE/tokenizer.json" --bare in.json 'then' "${split[@]}" -o 'a/{split}.bin' 2>note
    deepmap tokenize "$SAMPLE/tokenizer.json" --bare in.json | "${split[@]}" -o 'b/{split}.bin'
    holds "$(cat note)" '40 '
    diff -r a b
}

@test "--pack with -o writes the file or, with a limit, the shards" {
    chunk --pack input_ids=8 "$SAMPLE/tokens.jsonl" >packed.jsonl
    chunk --pack input_ids=8 "$SAMPLE/tokens.jsonl" -o one.jsonl >/dev/null
    chunk --pack input_ids=8 "$SAMPLE/tokens.jsonl" -l 2 -o 's{n}.jsonl' >/dev/null
    cmp packed.jsonl one.jsonl
    cat s0*.jsonl | cmp - packed.jsonl
    same "$(wc -l <s00000.jsonl)" 2
}

@test "help and completions know about then" {
    holds "$(shuffle --help)" '[then STEP]'
    holds "$(shuffle 'then' dedupe --help)" '--near'
    # shellcheck disable=SC1090
    . <(shuffle --completions bash)
    offers() {
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _feedmill_shuffle shuffle "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    }
    gives 'then\n' offers shuffle in th
    gives 'check chunk\n' bash -c "xargs -n 1 <<<'$(offers shuffle 'then' ch)' | grep -v chat | xargs"
    gives '--near\n' offers shuffle 'then' dedupe --ne
    gives '\n' offers shuffle --ne
}

@test "a record with white space is compact after a serial step" {
    gives '"{\\"a\\":[1,2]}"\n' deepmap throttle 0 'then' stringify <<<'{"a": [1, 2]}'
}

@test "later steps name a table's columns in any letter case too" {
    printf 'Id, Label ,label_2\n1,good,x\n2,bad,y\n' >in.csv
    first=(deepmap filter --at id --min 2 in.csv 'then')
    gives '{"value":"bad","count":1,"share":1}\n' "${first[@]}" tally --by label
    gives '{"Id":"2"}\n' "${first[@]}" trim 'then' pick --at id
    gives '"ba"\n' "${first[@]}" build '"{.LABEL[:2]}"'
    gives '"new"\n' "${first[@]}" build '{"id":"new"}' --merge 'then' build '"{id}"'
    fails 1 "no field 'id'" "${first[@]}" drop --at id 'then' tally --by id
    fails 1 "no field '1'" "${first[@]}" trim 'then' tally --by 1
    fails 1 "no field 'id'" deepmap trim 'then' tally --by id <<<'{"Id":1}'
}
