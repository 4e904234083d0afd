#!/usr/bin/env bats
# shuffle --mix.
load setup

# rows NAME COUNT
rows() {
    seq "$2" | awk -v name="$1" '{ printf "{\"s\":\"%s\",\"i\":%d,\"w\":%s}\n", name, $1, $1 % 7 / 4 }' >"$1.jsonl"
}

three_sources() {
    rows a 900 && rows b 300 && rows c 500
    mix=(--mix 60:a.jsonl --mix 30:b.jsonl --mix 10:c.jsonl)
}

model() {
    cat a.jsonl b.jsonl c.jsonl | "$ROOT/tests/tools/seeded-model" "$@" 60 900 30 300 10 500
}

counts() {
    cut -d '"' -f 4 | sort | uniq -c | xargs
}

@test "a mix is exact, repeats nothing, and is what feedmill-formats(5) says" {
    three_sources
    shuffle -s 1 "${mix[@]}" >out 2>notes
    same "$(counts <out) $(sort -u out | wc -l) $(cat notes)" "600 a 300 b 100 c 1000 "
    model mix 1 0 0 | cmp - out
    shuffle -s 1 --mix 0.6:a.jsonl --mix .3:- --mix 0.1:<(gzip <c.jsonl) <b.jsonl | cmp - out
    shuffle -s 1 --epoch 4 "${mix[@]}" --total 17 | cmp - <(model mix 1 4 17)
    shuffle -qs 1 "${mix[@]}" --total 2501 | cmp - <(model mix 1 0 2501)
    shuffle -s 1 "${mix[@]}" --mix-by w | cmp - <(model mix-by 1 0 0)
    shuffle -qs 1 "${mix[@]}" --mix-by w --total 2000 | cmp - <(model mix-by 1 0 2000)
    shuffle -s 1 "${mix[@]}" --skip 10 -n 6 --rank 1 --world-size 3 | cmp - <(sed -n '12p;15p' out)
    shuffle -s 1 "${mix[@]}" --fraction 0.1 | cmp - <(head -100 out)
    shuffle -s 1 --mix '1:?.jsonl' | cmp - <(shuffle -s 1 a.jsonl b.jsonl c.jsonl)
}

@test "mixes are pinned" {
    seq 100 >web && printf '%s\n' a b >books
    same "$(shuffle -s 1 --mix 3:web --mix 1:books | xargs)" "b a 20 22 52 40 97 82"
    same "$(shuffle -qs 1 --mix 1:web --mix 1:books --total 10 | xargs)" "b b b a 20 40 82 52 a 97"
    rows a 9 && rows b 5
    same "$(shuffle -s 1 --mix 1:a.jsonl --mix 1:b.jsonl --mix-by w | cut -d , -f 1,2 | tr -dc 'ab0-9')" b4b5b3b2a1a3a6a5b1a7
}

@test "a small source repeats, with a note, and --stats tells of each source" {
    three_sources
    shuffle -s 1 "${mix[@]}" --total 2500 --stats >out 2>notes
    same "$(counts <out)" "1500 a 750 b 250 c"
    same "$(grep '"b"' out | sort | uniq -c | awk '{ print $1 }' | counts)" "150 2 150 3"
    holds "$(cat notes)" "'b.jsonl' is too small for its share, so it comes 2.5 times: 750 records from 300"
    holds "$(cat notes)" '{"files":"c.jsonl","weight":10,"records":500,"records_chosen":250,"repeats":0.5}]}'
    holds "$(shuffle "${mix[@]}" -n 0 --stats 2>&1)" '"records":900,"records_chosen":600,'
    printf '{"ids":[1,2,3,4]}%.0s\n' {1..50} >long
    printf '{"ids":[1]}%.0s\n' {1..50} >short
    shuffle --mix 1:long --mix 1:short --mix-by ids --total 80 --stats >out 2>notes
    same "$(grep -c 4 out) $(wc -l <out)" "10 50"
    holds "$(cat notes)" '"records_chosen":10,"units":200,"units_chosen":40,"repeats":0.2}'
    fails 1 "'short' would give nothing" shuffle --mix 99:long --mix 1:short --total 5
    same "$(shuffle --mix 99:long --mix 1:short --total 5 --allow-empty | grep -c 4)" 5
    fails 2 "would come twice" shuffle --mix 1:long --mix '1:l*'
}

@test "the choice and the order are uniform" {
    python3 - <<'END'
import collections, subprocess
open("large", "w").write("".join(f"{n}\n" for n in range(20000)))
open("small", "w").write("x\n" * 2000)
chosen, placed, ranks = collections.Counter(), collections.Counter(), collections.Counter()
picks = []
for epoch in range(10):
    lines = subprocess.check_output(
        f"shuffle -s 1 --epoch {epoch} --mix 1:large --mix 1:small".split()).split()
    picks.append(set(lines))
    for place, line in enumerate(lines):
        placed[place // 400, line == b"x"] += 1
        if line != b"x":
            chosen[int(line) // 1000] += 1
            ranks[place // 1000, int(line) // 4000] += 1
# Each has 20 cells. With 19 degrees of freedom, 43.8 is passed once in a thousand.
for cells in chosen, placed, ranks:
    mean = sum(cells.values()) / 20
    assert len(cells) == 20 and sum((n - mean) ** 2 / mean for n in cells.values()) < 43.8, cells
assert 150 < len(picks[0] & picks[1]) < 250
END
}

@test "a mix has one header or array, and takes globs in byte order and any format" {
    printf 'n,t\n1,"a\nb"\n' >B.csv && printf 'n,t\n2,c\n' >a.csv && printf 'n,t\n3,d\n4,e' >'x[1].csv'
    : >0.csv
    shuffle -s 1 --mix '1:?.csv' --mix '1:x[1].csv' | cmp - <(shuffle -s 1 B.csv a.csv 'x[1].csv')
    shuffle -s 1 --mix 0:0.csv --mix 0:a.csv --mix 1:B.csv | cmp - B.csv
    printf 'n,u\n5,f\n' >other.csv
    fails 1 "other.csv" shuffle --mix 1:a.csv --mix 1:other.csv
    echo '[{"n":1}, {"n":2}]' >a.json && echo '{"n":3}' >b.jsonl
    shuffle -s 1 --mix 2:a.json --mix 1:b.jsonl -o out.json
    shuffle -s 1 a.json b.jsonl --to json | cmp - out.json
    deepmap items a.json -o a.parquet
    shuffle -s 1 --mix 2:a.parquet --mix 1:b.jsonl --mix-by n --total 9 -qo out.parquet
    same "$(deepmap cat out.parquet | sort | tr -dc 0-9)" 11223
}

@test "a mix is the same at any -S and -j, and -S bounds its memory" {
    seq 400000 | sed 's/.*/{"n":&}/' >a && seq 100000 | sed 's/.*/{"n":&.5}/' >b
    for by in --total=400000 --mix-by=n; do
        shuffle -qs 1 --mix 1:a --mix 1:b $by >expected
        shuffle -qs 1 --mix 1:a --mix 1:b $by -S 100K -j 1 | cmp - expected
        /usr/bin/time -f %M -o peak shuffle -qs 1 --mix 1:- --mix 1:b $by -S 2M -j 2 <a | cmp - expected
        [ -n "${SANITIZED:-}" ] || [ "$(cat peak)" -lt 12000 ]
    done
    echo '{"ids":[1,2]}' >more.jsonl
    FAULT_PLACES=1 may_fail "$ROOT/tests/tools/compare-jobs" jsonl "shuffle -s 1 --mix 9:- --mix 1:$PWD/more.jsonl --mix-by ids --total 90"
}

@test "a mix that cannot be made is refused" {
    rows a 5 && : >empty.jsonl && echo '{"w":0}' >zero.jsonl && echo '{"w":1e14}' >huge.jsonl
    fails 1 "no file matches 'web/*.jsonl'" shuffle --mix 1:a.jsonl --mix '1:web/*.jsonl'
    fails 1 "'empty.jsonl' has no records" shuffle --mix 1:a.jsonl --mix 1:empty.jsonl
    fails 1 "a --mix-by total of 0" shuffle --mix 1:zero.jsonl --mix-by w
    fails 1 "huge.jsonl:1: 'w' is" shuffle --mix 1:huge.jsonl --mix-by w
    fails 1 "a.jsonl:1: no field 'ids'" shuffle --mix 1:a.jsonl --mix-by ids
    fails 1 "lower --total" shuffle --mix 1:a.jsonl --total 18000000000000000000
    fails 2 "needs WEIGHT:FILES" shuffle --mix a.jsonl:60
    fails 2 "a weight above 0" shuffle --mix 0:a.jsonl
    fails 2 "'zero.jsonl' needs a --mix too" shuffle --mix 1:a.jsonl zero.jsonl
    fails 2 "--repeat" shuffle --mix 1:a.jsonl -r
    fails 2 "--mix" shuffle --total 5 a.jsonl
    fails 2 "a file of its own" shuffle --mix '1:a*' --bad-records a.jsonl
}

@test "a pattern has the shell's wildcards, in folders too, and may start with ~/" {
    mkdir a a-b empty
    echo 1 >a/x1 && echo 2 >a/x2 && echo 3 >a-b/x1 && echo 4 >a/.x1 && echo 5 >'a/x*'
    lines_of() { HOME=$PWD shuffle -q --mix "1:$1" | sort | xargs; }
    same "$(lines_of '*/x1')" "1 3"
    same "$(lines_of 'a/*1')" 1
    same "$(lines_of 'a/x[!1*]') $(lines_of '?/x\*')" "2 5"
    # shellcheck disable=SC2088 # it is for the command
    same "$(lines_of '~/a/x?')" "1 2 5"
    fails 1 "no file matches" shuffle --mix "1:*/x\\"
}
