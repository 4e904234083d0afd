#!/usr/bin/env bats
# The pipeline: no result depends on the number of jobs, or on where blocks are cut.
# shellcheck disable=SC2154 # $message is set by `fails`

load setup

# alike FORMAT COMMAND...
alike() {
    may_fail "$ROOT/tests/tools/compare-jobs" "$@"
}

@test "deepmap ends alike at any -j on JSON Lines, wherever a fault is" {
    alike jsonl 'deepmap snake IN' 'deepmap shape IN' 'deepmap dedupe --by text IN' \
        'deepmap check --keep-going --at text --type string IN' 'deepmap rename --optional label=y,none=x IN' \
        'deepmap filter --at ids --min-length 2 --rejects r.csv --to json IN' \
        'deepmap pick --at text --at userId --to csv --bad-records bad IN'
}

@test "deepmap ends alike at any -j on JSON in any layout, from a pipe too" {
    alike json 'deepmap cat IN' 'deepmap upper --at text' 'deepmap items --at ids' \
        'deepmap throttle 0'
    alike array.json 'deepmap items IN' 'deepmap items --to json --pretty'
}

@test "commands end alike at any -j on tables, lines and cut gzip files" {
    alike csv 'deepmap cat --numbers IN IN' 'deepmap dedupe -f csv --by userId --to csv' \
        'shuffle -s 1 -w userId IN' 'chunk --by label -l 7 --bad-records bad -o {key}{n}.csv IN'
    alike tsv 'deepmap cat IN'
    alike txt 'deepmap cat -f lines' 'shuffle -s 1 --pool-size 5 -n 9'
    alike jsonl.gz 'deepmap cat IN IN IN' 'shuffle -s 1 IN'
}

@test "shuffle and chunk end alike at any -j" {
    alike jsonl 'shuffle -s 1 IN IN' 'chunk --sum ids=9 IN' 'chunk -l 3 --take 20 --bad-records bad' \
        'chunk -s 1 --split a=1,b=1 --group userId --stratify label -o {split}.jsonl.gz IN' \
        'chunk -s 1 --split a=1,b=1 --stable --group . -l 9 -o {split}{n}.jsonl -f jsonl'
    alike array.json 'shuffle -s 1 -o out.json IN' 'chunk -l 4 --take 21 IN'
}

@test "Parquet, tokens, summaries and early ends are alike at any -j" {
    FAULT_PLACES=1 alike jsonl 'deepmap cat -o out.parquet IN' 'shuffle -s 1 -o out.parquet IN' \
        'chunk -l 4 --take 9 -o {n}.parquet IN' 'chunk --tensor ids --take 9 -o out.bin IN' \
        "deepmap tokenize $ROOT/tests/data/sample/tokenizer.json --at text IN" \
        'deepmap stats --by label IN' 'deepmap dedupe --near --ngram 1 --by text -S 1K IN' \
        'chunk --split a=1,b=1 --in-order -o {split}.jsonl IN'
}

@test "namebatch counts alike at any -j, with its notes and its first error" {
    awk 'BEGIN { print "name,count"; for (n = 0; n < 3000; n++) { sum += n % 7
        printf "%s,%d\n", n % 500 == 499 ? "" : n % 300 == 299 ? "-" : sprintf("N%c%c", 97 + n % 26, 97 + n % 5), n % 7 }
        print "Total," sum }' >names.csv
    namebatch counts -j 1 --fold names.csv >expected 2>messages
    holds "$(cat messages)" "names.csv:3002: note: 1 row is left out: 'Total'"
    holds "$(cat messages)" 'names.csv:301: note: 8 rows are skipped since --fold leaves no letter'
    same "$(jq -s 'map(.count) | add' expected)" \
        "$(awk -F, '$1 ~ /^N/ { sum += $2 } END { print sum }' names.csv)"
    sed '2000s/,.*/,x/; 2900s/,.*/,y/' names.csv >bad.csv
    for size in 1 300 5000; do
        export FEEDMILL_BLOCK_SIZE=$size
        namebatch counts -j 7 --fold names.csv 2>actual | cmp - expected
        cmp actual messages
        fails 1 "bad.csv:2000: the count 'x'" namebatch counts -j 7 bad.csv
    done
}

@test "threads read large files in pieces, and count lines across them" {
    awk 'BEGIN { long = "x"; while (length(long) < 40000) long = long long; for (n = 1; n <= 60000; n++)
        printf "{\"n\":%d,\"s\":\"%s\"}\n", n, n % 9000 ? "" : long }' >in.jsonl
    cp in.jsonl copy.jsonl
    sed '50001s/}$//' in.jsonl >bad.jsonl
    for format in jsonl json; do
        for jobs in 1 2 7; do
            deepmap cat -j "$jobs" -f "$format" in.jsonl copy.jsonl | cmp - <(cat in.jsonl in.jsonl)
            fails 1 'bad.jsonl:5000' deepmap cat -j "$jobs" -f "$format" in.jsonl bad.jsonl
            holds "$message" ":$([ "$format" = json ] && echo 50002 || echo 50001): invalid JSON"
        done
    done
}

@test "threads write a result far larger than its input in bounded memory" {
    seq 3000 >in
    /usr/bin/time -f %M -o peak deepmap repeat 9000 -j 2 in | cksum >actual
    awk '{ line = $1; while (length(line) < 9000 * (length($1) + 1)) line = line "," line
        print "[" substr(line, 1, 9000 * (length($1) + 1) - 1) "]" }' in | cksum | cmp - actual
    [ -n "${SANITIZED:-}" ] || [ "$(cat peak)" -lt 32000 ]
}

@test "records flow through the threads as they come" {
    mkfifo in out
    FEEDMILL_BLOCK_SIZE=1 deepmap snake -j 7 <in >out &
    exec 7>in 8<out
    for n in 1 2 3; do
        printf '{"aB":%d}\n{"cD":\n%d}\n{"e' "$n" "$n" >&7
        read -r -t 20 first <&8
        read -r -t 20 second <&8
        same "$first $second" "{\"a_b\":$n} {\"c_d\":$n}"
        echo 'F":0}' >&7
        read -r -t 20 third <&8
        same "$third" '{"e_f":0}'
    done
    exec 7>&-
    wait $!
}
