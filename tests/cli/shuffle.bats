#!/usr/bin/env bats
# shuffle: the order, memory, ranks, draws and the pool.
load setup

joined() {
    "$@" | paste -sd ' '
}

two_ranks() {
    for rank in 0 1; do
        shuffle -s 1 --rank "$rank" --world-size 2 "$@" in | tr -d '\n' && echo
    done
}

@test "the order is the documented one" {
    same "$(seq 10 | joined shuffle -s 1)" "9 10 8 7 1 2 4 3 6 5"
    same "$(seq 10 | joined shuffle -s 1 --epoch 0)" "9 10 8 7 1 2 4 3 6 5"
}

@test "every kind of order is what feedmill-formats(5) says, by a second implementation" {
    seq 0 299 | awk '{ printf "{\"i\":%d,\"w\":%s}\n", $1, ($1 % 7) / 4 }' >in.jsonl
    model() { "$ROOT/tests/tools/seeded-model" "$@" <in.jsonl; }
    shuffle -s 'any text' --epoch 12 in.jsonl | cmp - <(model order 'any text' 12)
    shuffle -qs 5 -w w in.jsonl | cmp - <(model weighted 5 0)
    shuffle -s 5 -r -n 500 in.jsonl | cmp - <(model repeat 5 0 500)
    shuffle -s 5 -r -n 500 -w w in.jsonl | cmp - <(model weighted-repeat 5 0 500)
    shuffle -s 5 --pool-size 25 --refill-threshold 0.7 in.jsonl | cmp - <(model pool 5 0 25 8)
}

@test "seeded results are pinned" {
    seq 8 | awk '{ printf "{\"w\":%d}\n", $1 }' >in.jsonl
    weights() { shuffle "$@" in.jsonl | tr -dc '0-9'; }
    same "$(weights -s 1 --epoch 1) $(weights -s 1 -w w) $(weights -s 1 -r -n 8)" "78516423 87462153 46768833"
    same "$(weights -s 1 -r -n 8 -w w) $(weights -s 1 --pool-size 4 --refill-threshold 0.5)" "57878855 24638715"
}

@test "records are counted across inputs, and equal files stay aligned" {
    seq 4 >a
    seq 5 10 | gzip >b.gz
    same "$(joined shuffle -s 1 a b.gz)" "9 10 8 7 1 2 4 3 6 5"
    seq 500 >source
    sed 's/$/ in another language/' source >target
    shuffle -s x target | cut -d ' ' -f 1 | cmp - <(shuffle -s x source)
}

@test "without a seed one is drawn, and --stats shows it" {
    seq 200 >in
    shuffle --stats in >first 2>stats
    same "$(jq -c '[.records, .bytes, .records_written]' stats)" "[200,692,200]"
    shuffle -s "$(jq -r .seed stats)" in | cmp - first
    [ "$(shuffle in)" != "$(cat first)" ]
    fails 2 "--epoch needs --seed" shuffle --epoch 1 in
    fails 2 "--skip needs --seed" shuffle --skip 1 in
    fails 2 "--rank needs --seed" shuffle --rank 0 --world-size 2 in
}

@test "a last record with no line end gets one" {
    printf 'a\nb' >one
    printf 'c\n' >two
    gives 'a\nb\nc\n' sort <(shuffle -s 1 one two)
    same "$(shuffle -s 1 one two | wc -c)" 6
}

@test "the bytes are the same at any memory limit, from a file, a pipe or compressed" {
    seq 300000 >in
    shuffle -s 1 in >expected
    sort -n expected | cmp - in
    zstd -q in
    for size in 1K 300K 4M 8M; do
        shuffle -s 1 -S $size in | cmp - expected
        shuffle -s 1 -S $size in.zst | cmp - expected
        shuffle -s 1 -S $size < <(cat in) | cmp - expected
    done
}

@test "the bytes are the same on any number of threads" {
    { seq 700000 && head -c 3000000 /dev/zero; } >in
    shuffle -s 1 -j 1 in -o expected.zst
    for jobs in 2 3 64; do
        shuffle -s 1 -j $jobs in -o out.zst
        cmp out.zst expected.zst
        shuffle -s 1 -j $jobs --stats < <(cat in) 2>stats >out
        zstd -dc expected.zst | cmp - out
        same "$(jq .records_written stats)" 700001
    done
    fails 1 "out: cannot write: File too large" bash -c 'ulimit -f 900 && shuffle -j 2 in -o out'
    fails 1 "No space left" shuffle -j 2 in -o /dev/full
}

@test "a second thread finds the same lines, wherever the middle of the file falls" {
    awk 'BEGIN { for (i = 0; i < 20000; i++) printf "\"%0" (i % 500 + 1) "d\"\n%s", i, i % 7 ? "" : "\n" }' >long.jsonl
    { cat long.jsonl && printf '"no line end"'; } >open.jsonl
    yes 1234567 | head -600000 >even.txt || true
    { head -c 5000000 /dev/zero && seq 3; } >wide.txt
    for file in long.jsonl open.jsonl even.txt wide.txt; do
        cp $file "copy-$file"
        shuffle -s 1 -j 2 $file "copy-$file" | cmp - <(shuffle -s 1 -j 1 $file "copy-$file")
    done
    { cat long.jsonl && printf '%0600d\n' 0; } >over.jsonl
    fails 1 "over.jsonl:22859: this record is longer" shuffle -j 2 --max-record 599 over.jsonl
}

@test "spilling works under ulimit -n 32 and leaves nothing behind" {
    mkdir scratch
    seq 200000 >in
    (ulimit -n 32 && shuffle -s 1 -S 64K -T scratch in) | cmp - <(shuffle -s 1 in)
    same "$(ls -A scratch)" ""
}

@test "records holding 0xFF or NUL survive a spill" {
    seq 30000 | sed 's/^/a\xff\x00/' >in
    shuffle -s 1 -S 64K in | sort | cmp - <(sort in)
    seq 30000 | sed 's/$/\nx/' | paste -d '\n' - - | tr x '\0' >zero
    shuffle -s 1 -z -S 64K zero | sort -z | cmp - <(sort -z zero)
}

@test "records longer than -S are sorted too" {
    for letter in a b c d e; do head -c 1500000 /dev/zero | tr '\0' $letter && seq 3; done >in
    shuffle -s 1 in >expected
    sort expected | cmp - <(sort in)
    shuffle -s 1 -S 64K in | cmp - expected
}

@test "-S bounds memory, and the default heeds ulimit" {
    needs_plain_build
    seq 4000000 >in
    within 14000 shuffle -j 2 -s 1 -S 8M <in >small
    (ulimit -v 40000 && shuffle -s 1 in) | cmp - small
    within 8000 shuffle -j 2 -s 1 -n 1000 in >sample
    head -1000 small | cmp - sample
}

@test "a spill that the pool writes and gathers gives the order of one in memory" {
    seq -f %099.0f 500000 >in
    shuffle -j 1 -s 1 in >expected
    shuffle -j 3 -s 1 -S 48M in | cmp - expected
    fails 1 absent shuffle -j 3 -s 1 -S 48M -T absent in
}

@test "-n and --skip together are the full run" {
    seq 10 >in
    same "$(joined shuffle -s 1 -n 3 in) $(joined shuffle -s 1 --skip 3 in)" "9 10 8 7 1 2 4 3 6 5"
    gives '7\n1\n' shuffle -s 1 --skip 3 -n 2 in
    gives '' shuffle -s 1 -n 0 in
    gives '' shuffle -s 1 --skip 99 in
    same "$(shuffle -s 1 -n 18446744073709551614 --skip 5 in | wc -l)" 5
}

@test "-n gives the start of the order whether or not it fits in memory" {
    seq 100000 >in
    shuffle -s 2 in >all
    for size in 64K 1M 1G; do
        for count in 1 700 20000; do
            shuffle -s 2 -S $size --skip 5 -n $count in | cmp - <(sed -n "6,$((count + 5))p" all)
        done
    done
}

@test "5 records go to 2 ranks as 3+2, 2+2 or 3+3" {
    seq 5 >in
    same "$(joined shuffle -s 1 in)" "1 2 4 3 5"
    gives '145\n23\n' two_ranks
    gives '14\n23\n' two_ranks --drop-last
    gives '145\n231\n' two_ranks --pad-last
    gives '45\n3\n' two_ranks --skip 2
}

@test "padding goes round again when there are more ranks than records" {
    seq 2 >in
    ranks() { for rank in 0 1 2 3 4; do shuffle -s 1 --rank $rank --world-size 5 "$1" in; done; }
    gives '1\n2\n1\n2\n1\n' ranks --pad-last
    gives '' ranks --drop-last
}

@test "-r goes on for ever, resumes, and is the same on disk" {
    seq 20000 >in
    shuffle -s 1 -r -n 50000 in >draws
    { shuffle -s 1 -r in || same $? 141; } | head -50000 | cmp - draws
    shuffle -s 1 -r --skip 49000 -n 1000 -S 64K in | cmp - <(tail -1000 draws)
    fails 1 "the input has no records" shuffle -r /dev/null
}

@test "weights decide how often a record is drawn" {
    printf 'name,Weight\na,1\nb,3\nc,0\n' >in.csv
    shuffle -s 1 -r -n 8000 -w weight in.csv >draws
    same "$(head -1 draws) $(grep -c ^c draws || true)" "name,Weight 0"
    count=$(grep -c ^b draws)
    ((count > 5850 && count < 6150))
    same "$(shuffle -s 1 -w weight in.csv 2>note | tail -1)" "c,0"
    holds "$(cat note)" "weight 0"
}

@test "a weighted order is the same on disk, and equal weights change nothing" {
    seq 40000 | awk '{ printf "{\"i\":%d,\"w\":%d,\"one\":2.5}\n", $1, $1 % 50 }' >in
    shuffle -qs 1 -w w in >expected
    shuffle -qs 1 -w .w -S 64K in | cmp - expected
    shuffle -qs 1 -w w -n 100 in | cmp - <(head -100 expected)
    shuffle -s 1 -w w -r -n 999 -S 64K in | cmp - <(shuffle -s 1 -w w -r -n 999 in)
    shuffle -s 1 -w one in | cmp - <(shuffle -s 1 in)
}

@test "a bad weight is an error at its line" {
    for weight in -1 NaN null '"many"' '[1]' 1e999; do
        printf '{"w":1}\n{"w":%s}\n' "$weight" >in.jsonl
        fails 1 "in.jsonl:2: 'w' must be a number of 0 or more" shuffle -w w in.jsonl
    done
    printf 'a;w\nx;1,5\n' >in.csv
    fails 1 "use --decimal-comma" shuffle -w w in.csv
    echo '{"w":0}' >in.jsonl
    fails 1 "every weight is 0" shuffle -r -w w in.jsonl
}

@test "the pool gives every record once, at any size, threshold and length" {
    for length in 0 1 5 100; do
        for size in 1 2 4 5 100 100000; do
            for threshold in 0 0.5 0.9 1; do
                seq $length | shuffle -s 1 --pool-size $size --refill-threshold $threshold |
                    sort -n | cmp - <(seq $length)
            done
        done
    done
}

@test "the pool gives out N(1-F) in exact decimal, halves up, before it reads on" {
    given() { # a bad line after a full pool shows how many had left by then
        { seq "$1" && echo 'x'; } | may_fail shuffle -s 1 --pool-size "$1" --refill-threshold "$2" \
            -f jsonl --to json 2>/dev/null | grep -c '[0-9]' || true
    }
    same "$(given 100 0.9) $(given 25 0.9) $(given 15 0.9) $(given 4 0.9) $(given 5 0)" "10 3 2 1 5"
}

@test "the pool is the same on disk, and serves endless input" {
    seq 100000 >in
    shuffle -s 1 --pool-size 30000 -S 64K in | cmp - <(shuffle -s 1 --pool-size 30000 in)
    same "$(shuffle --pool-size 10 -n 50 < <(yes) | wc -l)" 50
}

@test "a CSV header comes first, even alone, and rows keep their bytes" {
    printf 'a,b\n' >empty.csv
    gives 'a,b\n' shuffle empty.csv
    printf 'n,text\r\n1.50,"x\r\ny"\r\n12345678901234567890123,""""' >in.csv
    gives 'n,text\r\n1.50,"x\r\ny"\r\n12345678901234567890123,""""\r\n' shuffle -s 1 in.csv
    gives 'n,text\r\n' shuffle -s 1 -n 0 in.csv
}

@test "JSON arrays are opened, and stay arrays only in a .json file or with --to json" {
    printf '[\n {"a": 1.50},\n {"a":\n  2}\n]\n' >in.json
    gives '{"a": 1.50}\n{"a":2}\n' shuffle -s 1 in.json
    gives '[\n{"a": 1.50},\n{"a":2}\n]\n' shuffle -s 1 --to json in.json
    shuffle -s 1 in.json -o out.json
    gives '[\n{"a": 1.50},\n{"a":2}\n]\n' cat out.json
    printf '{"a": 1}\r\n\n{"a": 2}\n' | gzip >lines.json.gz
    echo '{"a": 3}' >more.jsonl
    shuffle -s 1 lines.json.gz more.jsonl -o lines.json
    gives '{"a": 1}\r\n{"a": 2}\n{"a": 3}\n' cat lines.json
    printf '[1]\n[2]\n' >rows.json
    fails 1 "rows.json:2: more follows the top-level array; if each line is a record, use -f jsonl" shuffle rows.json
}

@test "a large JSON file may mix values that are copied with values that are not" {
    needs_plain_build
    awk 'BEGIN { for (i = 0; i < 1200000; i++) print "\"a value that is left in the mapped file\"\n2 " }' >in.json
    shuffle -s 1 in.json | cmp - <(shuffle -s 1 -f json < <(cat in.json))
}

@test "JSON Lines are parsed only when that is needed" {
    printf '1\nnot json\n' >in.jsonl
    same "$(shuffle in.jsonl | sort)" "$(cat in.jsonl)"
    fails 1 "in.jsonl:2: invalid JSON" shuffle --to json in.jsonl
}

@test "options that make no sense together are refused" {
    fails 2 "below --world-size 2" shuffle -s 1 --rank 2 --world-size 2
    fails 2 "--rank needs --world-size" shuffle -s 1 --rank 0
    fails 2 "--pad-last needs --rank" shuffle -s 1 --pad-last
    fails 2 "--pool-size cannot be used with --repeat" shuffle --pool-size 5 -r
    fails 2 "from 0 to 1" shuffle --pool-size 5 --refill-threshold 1.1
    fails 2 "lines have no field" shuffle -f lines -w w <<<a
}

@test "real files come out as a permutation" {
    needs_corpus
    shuffle -s 1 -S 200K "$CORPUS/jsonl/gsm8k_test.jsonl" | sort | cmp - <(sort "$CORPUS/jsonl/gsm8k_test.jsonl")
    shuffle -s 1 "$CORPUS/jsonl/sharegpt_array.json" -o out.json
    jq -c '.[]' out.json | sort | cmp - <(jq -c '.[]' "$CORPUS/jsonl/sharegpt_array.json" | sort)
    shuffle -s 1 "$CORPUS/names/insee_nat2020_years.csv" >out.csv
    same "$(head -1 out.csv)" $'sexe;preusuel;annais;nombre\r'
    sort out.csv | cmp - <(sort "$CORPUS/names/insee_nat2020_years.csv")
}
