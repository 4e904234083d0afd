#!/usr/bin/env bats
# Parquet in and out. pyarrow and datasets wrote the files in tests/data/parquet, and
# tests/peers/parquet has them read what we write.
# shellcheck disable=SC2154 # $message is set by `fails`

load setup

TYPES=$DATA/parquet/types.parquet
PICTURES=$DATA/parquet/pictures.parquet
BLOBS=$DATA/parquet/blobs.parquet

# late FIRST LAST: 30,000 records of FIRST, and then LAST.
late() {
    awk -v first="$1" -v last="$2" 'BEGIN { while (n++ < 30000) print first; print last }' >late.jsonl
}

# infers FIRST LAST EXPECTED [OPTION...]: how the last two records read back.
infers() {
    late "$1" "$2"
    deepmap cat late.jsonl -o late.parquet "${@:4}"
    same "$(deepmap cat late.parquet | tail -2 | xargs -d '\n')" "$3"
}

# rows COUNT: records with lists, nulls and words that repeat.
rows() {
    seq "$1" | awk '{ printf "{\"id\":%d,\"word\":\"w%d\",\"x\":[%s]}\n", $1, $1 % 7, $1 % 3 ? $1 ".5,null" : "" }'
}

# spoil FILE OFFSET
spoil() {
    printf '\377\376' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "every type has its promised text, from a file, a pipe or any name" {
    cp "$TYPES" no-extension
    shuffle --pool-size 1 "$TYPES" | cmp - "$DATA/parquet/types.jsonl"
    deepmap cat no-extension | cmp - "$DATA/parquet/types.jsonl"
    gzip <"$TYPES" | deepmap cat | cmp - "$DATA/parquet/types.jsonl"
    shuffle -s 1 <"$TYPES" | cmp - <(shuffle -s 1 "$DATA/parquet/types.jsonl")
    for codec in snappy zstd gzip brotli lz4; do
        deepmap cat "$ROOT/tests/fuzz/inputs/parquet/$codec" |
            cmp - <(deepmap pick --at id --at c0 --at c1 "$ROOT/tests/fuzz/inputs/parquet/deltas")
    done
    printf '{"name":"Ada","count":3}\n' | deepmap cat -o names.parquet
    holds "$(namebatch counts names.parquet)" ada
}

@test "all of Apache's files are read, and written again unchanged" {
    needs_corpus
    for file in "$CORPUS"/parquet/*.parquet; do
        "$BIN/deepmap" cat "$file" --to parquet | "$BIN/deepmap" cat >again.jsonl
        "$BIN/deepmap" cat "$file" | cmp - again.jsonl
        "$BIN/shuffle" --pool-size 1 "$file" --to parquet | "$BIN/deepmap" cat | cmp - again.jsonl
    done
}

@test "every kind of shuffle gives Parquet the rows that it gives JSON Lines" {
    rows 40000 | deepmap cat -o a.parquet
    echo '{"x":[1.5],"id":3,"more":[["w"],[]]}' | deepmap cat -o other.parquet
    { printf '{"id":0,"word":"","x":[' && seq -s, -f %g.5 600 | tr -d '\n' && echo ',null]}'; } |
        deepmap cat -o long.parquet
    for options in '' '-S 64K' '-n 7 --skip 3' '--fraction 0.1' '-r -n 50000 -S 64K' '--pool-size 100' \
        '--rank 6 --world-size 7 --pad-last' '-w id -n 9' '--per word -n 2' '--bad-records bad'; do
        # shellcheck disable=SC2086
        shuffle -s 1 $options a.parquet long.parquet --to parquet | deepmap cat |
            cmp - <(shuffle -s 1 $options a.parquet long.parquet)
    done
    shuffle -s 1 --mix 1:a.parquet --mix 2:long.parquet --total 90 --to parquet | deepmap cat |
        cmp - <(shuffle -s 1 --mix 1:a.parquet --mix 2:long.parquet --total 90)
    shuffle -s 1 "$TYPES" --to parquet | deepmap cat | cmp - <(shuffle -s 1 "$TYPES")
    # Only the first file has all the columns, in their order.
    deepmap cat other.parquet a.parquet -o both.parquet
    shuffle -s 1 both.parquet a.parquet other.parquet --to parquet | deepmap cat |
        cmp - <(deepmap cat both.parquet a.parquet other.parquet --to parquet | shuffle -s 1)
}

@test "JSON is read the same for Parquet however it is spaced, and its faults are named" {
    printf '{"a":[1.5,-2.25,123456789.125],"long key, with more than 16 bytes":true,"c":{"d":"x"}}\n' >tight.jsonl
    printf ' { "\\u0061" : [ 1.5 , -2.25,  123456789.125 ] , "long key, with more than 16 bytes"\t: true,"c": {"d": "x" } } \r\n' >loose.jsonl
    cat tight.jsonl loose.jsonl tight.jsonl | shuffle -f jsonl --to parquet | deepmap cat |
        cmp - <(cat tight.jsonl tight.jsonl tight.jsonl)
    for fault in '{"a":[1,]}' '{"a":[01]}' '{"a":[1.5}' '{"a":[1]}{"a":[1]}' '{"a":[1],}' '{"a":[nul]}' '{"a":[1' $'\036\5'; do
        printf '{"a":[1]}\n%s\n]}\n{"a":[1]}\n' "$fault" >in.jsonl
        fails 1 "in.jsonl:2: invalid JSON" shuffle in.jsonl -o out.parquet
    done
}

@test "one schema comes from all the records, and widens only where that is exact" {
    infers '{"a":1}' '{"a":1.5}' '{"a":1.0} {"a":1.5}'
    infers '{"a":1}' '{"a":2,"b":"x"}' '{"a":1,"b":null} {"a":2,"b":"x"}'
    infers '{"a":null}' '{"a":"x"}' '{"a":null} {"a":"x"}'
    infers '{"a":[]}' '{"a":[1]}' '{"a":[]} {"a":[1]}'
    infers '{"a":1}' '{"a":18446744073709551615}' '{"a":1} {"a":18446744073709551615}'
    infers '{"a":[{"b":1}]}' '{"a":[{"b":"007"}]}' '{"a":[{"b":1}]} {"a":[{"b":"007"}]}' --json-column '.a[].b'
    late '{"a":1}' '{"a":1.5,"b":true}'
    chunk -l 20000 late.jsonl -o '{n}.parquet' >/dev/null
    same "$(deepmap cat 00000.parquet | uniq)" '{"a":1.0,"b":null}'
}

@test "values that no type holds are refused with their path and line" {
    for pair in '9007199254740993 1.5' '1 "007"' '-1 18446744073709551615' '[1] {"b":1}' '1.5 1e999'; do
        late "{\"a\":${pair% *}}" "{\"a\":${pair#* }}"
        fails 1 "late.jsonl:30001: .a is ${pair#* }" deepmap cat late.jsonl -o out.parquet
        holds "$message" "--json-column '.a'"
    done
    fails 1 "late.jsonl:30001: .a is" shuffle late.jsonl -o out.parquet
    fails 1 "late.jsonl:30001: .a is" chunk --parts 2 late.jsonl -o '{n}.parquet'
    fails 1 "late.jsonl:30001: .a is" deepmap filter --at a --min 2 late.jsonl -o out.parquet
    printf '{"a":1}\n\n{"a":2,"b":1}\n{"a":3}\n\n\n{"a":4}\n{"a":"x"}\n' >late.jsonl
    fails 1 'late.jsonl:8: .a is "x" here, but 1 on line 1' deepmap cat late.jsonl -o out.parquet
    fails 1 'late.jsonl:8: .a is "x" here, but 1 on line 1' \
        deepmap filter --at b --min 1 late.jsonl --rejects out.parquet -o kept.parquet
    fails 1 "no record has 'c'" deepmap cat late.jsonl --json-column a --json-column c --to parquet
    fails 1 "has .a twice" deepmap cat --to parquet <<<'{"a":1,"a":2}'
    fails 1 "must be a JSON object" deepmap cat --to parquet <<<'[1]'
    fails 1 "surrogate" deepmap cat --to parquet <<<'{"a":"\ud800"}'
    same "$(ls -A)" late.jsonl
}

@test "cells are strings, unless --numbers, under which an empty one among numbers is null" {
    printf 'n,s\n1,\n,\n,x\n' >t.csv
    gives '{"n":"1","s":""}\n{"n":"","s":"x"}\n' deepmap cat <(shuffle --pool-size 1 t.csv --to parquet)
    gives '{"n":1,"s":""}\n{"n":null,"s":"x"}\n' deepmap cat <(deepmap cat --numbers t.csv --to parquet)
    chunk --numbers -l 1 t.csv -o '{n}.parquet' >/dev/null
    gives '{"n":1,"s":""}\n{"n":null,"s":"x"}\n' deepmap cat 0000?.parquet
    printf ',s\n' | deepmap cat -f csv -o none.parquet
    gives '{"":"0","s":"x"}\n' deepmap cat <(printf ',s\n0,x\n' |
        deepmap cat -f csv --task 0/1 --types-from none.parquet --to parquet)
}

@test "types and keys are kept, from inputs or --types-from, and conflicts name the column" {
    deepmap cat "$TYPES" -o kept.parquet
    deepmap cat "$TYPES" | deepmap cat --types-from "$TYPES" --to parquet | cmp - kept.parquet
    deepmap cat kept.parquet | cmp - "$DATA/parquet/types.jsonl"
    deepmap cast string --at id "$PICTURES" -o cast.parquet
    grep -aq '"label":{"names": \["cat", "dog"\]' cast.parquet
    fails 1 "cast.parquet: the column .id is string here, but int32" shuffle "$PICTURES" cast.parquet --to parquet
    fails 1 ".label has other Hugging Face class names" \
        shuffle "$PICTURES" "$DATA/parquet/swapped.parquet" --to parquet
}

@test "the bytes do not depend on -j or on blocks, under any codec" {
    rows 30000 >rows.jsonl
    for codec in snappy zstd gzip none; do
        deepmap cat -j 1 --codec $codec --row-group-bytes 300K rows.jsonl -o one.parquet
        FEEDMILL_BLOCK_SIZE=9000 deepmap cat -j 5 --codec $codec --row-group-bytes 300K --to parquet \
            <rows.jsonl | cmp - one.parquet
        FEEDMILL_BLOCK_SIZE=3000 deepmap cat -j 3 one.parquet | cmp - rows.jsonl
    done
    shuffle -s 1 -j 4 one.parquet --to parquet | cmp - <(shuffle -s 1 -j 1 -S 1M one.parquet --to parquet)
}

@test "damage is an error with its row and column, which pick and --take need not meet" {
    rows 3000 | deepmap cat --codec none --row-group-bytes 20K -o whole.parquet
    cp whole.parquet bad.parquet
    spoil bad.parquet "$(grep -aob w3 bad.parquet | sed -n '3s/:.*//p')"
    fails 1 "column .word: a page fails its CRC check" deepmap cat bad.parquet
    holds "$message" "bad.parquet: row 2"
    fails 1 "column .word: a page fails its CRC check" shuffle bad.parquet -o out.parquet
    deepmap pick --at id --at '.x[]' bad.parquet | cmp - <(deepmap pick --at id --at '.x[]' whole.parquet)
    chunk -l 1 --take 5 bad.parquet | cmp - <(rows 5 | chunk -l 1)
    fails 1 "cut short" deepmap cat < <(head -c 5000 whole.parquet)
    fails 1 "row 1, column .x[]: the row is over the limit" deepmap cat --max-record 26 whole.parquet
    : >empty.parquet
    fails 1 "is empty" deepmap cat empty.parquet
}

@test "stages read and write it, and give the order of one run" {
    rows 50 | chunk -l 20 -o 'in/{n}.parquet' >/dev/null
    for stage in count scatter gather; do
        for task in 0 1; do
            shuffle -s 1 --stage $stage --task $task/2 --work work in/* -o 'out/{n}.parquet' >/dev/null
        done
    done
    deepmap cat out/* | cmp - <(rows 50 | shuffle -s 1)
    fails 2 --types-from shuffle -s 1 --stage count --task 0/1 --work other "$DATA/parquet/types.jsonl" -o '{n}.parquet'
}

@test "its options need it, and commands that do not read it do not load its codecs" {
    fails 2 "--codec is for Parquet output" deepmap cat --codec zstd "$TYPES"
    fails 2 "--level needs --codec zstd" deepmap cat --level 3 "$TYPES" -o out.parquet
    fails 2 "choose with --codec" deepmap cat "$TYPES" -o out.parquet.gz
    fails 1 "is Parquet, not csv" shuffle -o out.csv <"$TYPES"
    fails 1 "pipe it through 'deepmap cat'" scopegen names "$TYPES"
    holds "$(ldd "$BIN/deepmap")" brotli
    # The sanitizers' own library loads libstdc++.
    [ -n "${SANITIZED:-}" ] || same "$(ldd "$BIN/deepmap" | awk '/libstdc/')" ""
    same "$(ldd "$BIN/modelname" "$BIN/scopegen" | awk '/snappy|brotli|lz4/')" ""
}

@test "folders are inputs, and those named key=value give columns" {
    mkdir -p d/k=1/s=a%2Fb d/k=-20/s=__HIVE_DEFAULT_PARTITION__ d/_temporary d/k=1.x empty
    rows 1 | deepmap pick --at id -o d/k=1/s=a%2Fb/0.parquet
    for copy in k=-20/s=__HIVE_DEFAULT_PARTITION__/000000_0 _temporary/0.parquet .0.parquet; do
        cp d/k=1/s=a%2Fb/0.parquet "d/$copy"
    done
    echo notes >d/README
    ln -s . d/k=1/loop
    gives '{"id":1,"k":-20,"s":null}\n{"id":1,"k":1,"s":"a/b"}\n' deepmap cat d
    shuffle -s 1 d/ --to parquet | deepmap cat | cmp - <(shuffle -s 1 d)
    gives '{"id":1,"k":1,"s":"a/b"}\n' shuffle --mix 1:d/k=1 --total 1
    gives '{"id":1}\n' deepmap cat <d/k=1/s=a%2Fb/0.parquet
    cp d/.0.parquet d/k=1.x/0.parquet
    gives '{"k":"-20"}\n{"k":"1.x"}\n{"k":"1"}\n' deepmap pick --at k d
    gives '{"k":"1"}\n' deepmap pick --at k --task 2/3 d/k=1.x/ d/k=-20 d/k=1
    mkdir id=7 && cp d/.0.parquet id=7/0.parquet
    gives '{"id":1}\n' deepmap cat id=7
    fails 1 "empty: is a directory with no Parquet files" deepmap cat empty
    mkdir d/_delta_log
    fails 1 "is a Delta Lake table" deepmap cat d
}

@test "objects that share no key, and a tool's arguments that vary, come back as they were" {
    infers '{"a":{"x":1}}' '{"a":{"y":2}}' '{"a":{"x":1}} {"a":{"y":2}}'
    infers '{"a":{"x":1}}' '{"a":{"x":1,"y":2}}' '{"a":{"x":1,"y":null}} {"a":{"x":1,"y":2}}'
    infers '{"b":1}' '{"a":{}}' '{"b":1,"a":null} {"b":null,"a":{}}'
    infers '{"arguments":{"x":1}}' '{"arguments":{"x":1,"y":2}}' '{"arguments":{"x":1}} {"arguments":{"x":1,"y":2}}'
    infers '{"arguments":"{}"}' '{"arguments":{"x":1}}' '{"arguments":"{}"} {"arguments":{"x":1}}'
    late '{"a":{"x":1}}' '{"a":{"x":"s"}}'
    fails 1 'late.jsonl:30001: .a.x is "s" here' deepmap cat late.jsonl -o out.parquet
}

@test "types follow a value, verbs on strings pass over binary, and a pipe that lost types is refused" {
    deepmap upper "$PICTURES" | deepmap pick --at .image.bytes | cmp - <(deepmap pick --at .image.bytes "$PICTURES")
    fails 1 "is not UTF-8" deepmap upper --at .image.bytes "$PICTURES"
    deepmap rename image=a "$PICTURES" 'then' shuffle -s 1 'then' build '{"b":"{a}"}' -o moved.parquet
    grep -aq '"features":{"b":{"_type": "Image"}}' moved.parquet
    fails 2 "--infer-types" shuffle -o out.parquet < <(deepmap cat "$PICTURES")
    deepmap cat "$PICTURES" | shuffle --infer-types -o out.parquet
    deepmap drop --at image --at label "$PICTURES" | shuffle -o out.parquet
}

@test "after a pipe, a verb on all strings is refused if some were binary or times" {
    for verb in lower "replace a b" "snake --values"; do
        # shellcheck disable=SC2086
        fails 2 "would damage" deepmap $verb < <(deepmap cat "$PICTURES" | shuffle)
    done
    deepmap cat "$PICTURES" | deepmap trim | deepmap upper --at text --at .image.path | cmp - <(deepmap trim "$PICTURES" 'then' upper)
    deepmap drop --at image "$PICTURES" | deepmap upper | cmp - <(deepmap drop --at image "$PICTURES" 'then' upper)
}

@test "a verb that works inside a JSON column leaves the other columns their types" {
    deepmap build --merge '{"j":{"l":[1,"a"]}}' "$PICTURES" --json-column .j -o in.parquet
    deepmap items --keep --at .j.l in.parquet -o out.parquet
    deepmap cat out.parquet | cmp - <(deepmap items --keep --at .j.l in.parquet)
    grep -aq '"_type": "Image"' out.parquet
}

# stays_binary PATH VERB [ARGUMENT...]: the verb's result has the two blobs there, and not their base64.
stays_binary() {
    deepmap "${@:2}" "$BLOBS" -o out.parquet
    same "$(deepmap length --at "$1" out.parquet 'then' build "\"{$1}\"" | xargs)" "2 3"
}

@test "a binary value that is counted, or taken out of a map, stays binary or is refused" {
    stays_binary value tally --at blob
    stays_binary value tally --by .map.k
    stays_binary value tally --at '.list[]'
    stays_binary value stats --by blob --at text
    stays_binary x build '{"x":"{.map.k}"}'
    stays_binary x build '{"x":"{.pairs[0].value}"}'
    stays_binary value items --at pairs
    stays_binary .z.k rename map=z
    local lost="could not be followed through a step"
    fails 2 "$lost" deepmap tally --at text --at blob "$BLOBS" -o out.parquet
    fails 2 "$lost" deepmap tally --by blob --by text "$BLOBS" -o out.parquet
    fails 2 "$lost" deepmap pick --at map "$BLOBS" 'then' flatten -o out.parquet
    fails 2 "$lost" deepmap pick --at list "$BLOBS" 'then' flatten -o out.parquet
    fails 2 "$lost" chunk -l 2 "$BLOBS" 'then' collate -o out.parquet
    fails 2 "--infer-types" deepmap cat -o out.parquet < <(deepmap tally --at blob "$BLOBS")
    deepmap tally --at text "$BLOBS" | deepmap cat -o out.parquet
    deepmap tally --by .json.a --default null "$TYPES" -o out.parquet
}

@test "base64 is never taken for the text of a message" {
    fails 1 "is binary; if it holds text" \
        deepmap build '{"messages":[{"role":"user","content":"{.map.k}"}]}' "$BLOBS" 'then' messages
}

@test "the length of a binary value is that of its bytes" {
    gives '{"text":"abcd"}\n' deepmap filter --at blob --max-length 2 "$BLOBS" 'then' pick --at text
    fails 1 "of length 3" deepmap check --at blob --max-length 2 "$BLOBS" -o out.jsonl
    gives '{"sum":5,"of":"length"}\n' deepmap stats --at blob "$BLOBS" 'then' pick --at sum --at of
}

@test "floats become integers by round 0 and cast int32, and not by chance" {
    echo '{"x":[1.5]}' | deepmap cat -o x.parquet
    gives '{"x":[3.0]}\n' deepmap cat <(deepmap scale 2 x.parquet --to parquet)
    gives '{"x":[3]}\n' deepmap cat <(deepmap scale 2 x.parquet 'then' round 0 --to parquet)
    gives '{"x":[3]}\n' deepmap cat <(deepmap scale 2 x.parquet 'then' cast int32 --at x --to parquet)
}

@test "tasks need --types-from for Parquet from JSON, and then write just its columns" {
    echo '{"a":1}' >1.jsonl
    echo '{"a":1.5,"b":"x"}' >2.jsonl
    fails 2 "--types-from" deepmap cat --task 0/2 ./?.jsonl -o '{task}.parquet'
    fails 2 "--types-from" chunk -l 1 --task 0/2 ./?.jsonl -o '{task}-{n}.parquet'
    deepmap cat ./?.jsonl -o sample.parquet
    gives '{"a":1.0,"b":null}\n' deepmap cat <(deepmap cat --task 0/1 1.jsonl --types-from sample.parquet --to parquet)
    fails 1 'left for the key "c"' deepmap cat --task 0/1 --types-from sample.parquet --to parquet <<<'{"c":1}'
    fails 1 'left for the key "a"' deepmap cat --task 0/1 --types-from sample.parquet --to parquet <<<'{"a":1,"a":1}'
    gives '{"a":1}\n' deepmap cat <(deepmap cat --task 0/1 1.jsonl --infer-types --to parquet)
}

@test "a missing key is a null, at any depth and wherever a row group ends" {
    awk 'function inner(depth, text) {
        if (depth == 0 || rand() < 0.05) return rand() < 0.5 ? "null" : depth ? "{\"k\":1}" : n
        if (rand() < 0.3) text = text ",\"s\":" inner(depth - 1)
        if (rand() < 0.3) text = text ",\"l\":[" (rand() < 0.3 ? "" : inner(depth - 1) "," inner(depth - 1)) "]"
        if (rand() < 0.002) text = text ",\"rare\":" n
        return "{\"k\":" n text "}"
    } BEGIN { srand(1); while (n++ < 8000) print "{\"r\":" inner(3) "}" }' >in.jsonl
    filled='walk(if type == "object" then with_entries(select(.value != null)) else . end)'
    jq -Sc "$filled" in.jsonl >expected
    for size in 64M 3K; do
        deepmap cat in.jsonl --row-group-bytes $size -o out.parquet
        deepmap cat out.parquet | jq -Sc "$filled" | cmp - expected
    done
}

@test "records that each have a new key take room by their number, up to the limit" {
    seq 20001 | sed 's/.*/{"k&":&}/' >keys.jsonl
    fails 1 "more than 20000 different keys" deepmap cat keys.jsonl -o out.parquet
    head -20000 keys.jsonl | deepmap cat -o out.parquet
    [ "$(wc -c <out.parquet)" -lt 3000000 ]
    same "$(deepmap pick --at k777 out.parquet | grep -nv null)" '777:{"k777":777}'
    head -19000 keys.jsonl | sed 's/{\(.*\)/{"in":{"all":1,\1}/' | deepmap cat -o out.parquet
    [ "$(wc -c <out.parquet)" -lt 3000000 ]
}

@test "of two faults the earlier is reported, at any -j" {
    { echo '{"a":1}' && echo '{"a":"x"}' && rows 30000 && echo '{"a":'; } >two.jsonl
    for jobs in 1 2 8; do
        fails 1 'two.jsonl:2: .a is "x" here' deepmap cat -j $jobs two.jsonl -o out.parquet
        fails 1 'two.jsonl:2: .a is "x" here' shuffle -j $jobs two.jsonl --per a -n 1 -o out.parquet
    done
    rows 30000 | deepmap cat --codec none --row-group-bytes 200K -o bad.parquet
    spoil bad.parquet "$(grep -aob w3 bad.parquet | sed -n '3s/:.*//p')"
    for jobs in 1 8; do
        FEEDMILL_BLOCK_SIZE=${jobs}777 may_fail deepmap cat -j $jobs bad.parquet >"$jobs.out" 2>"$jobs.err" || true
    done
    cmp 1.out 8.out
    holds "$(cat 8.err)" "row $(($(wc -l <8.out) + 1)), column .word"
}
