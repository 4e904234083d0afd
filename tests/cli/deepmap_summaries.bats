#!/usr/bin/env bats
# stats, tally and --plot.
# shellcheck disable=SC2154 # $message is set by `fails`
# shellcheck disable=SC2030,SC2031 # each test sets its own COLUMNS
load setup
load deepmap

# figures INPUT EXPECTED ARGUMENT...: the rows that stats writes below its header, up to p99.
figures() {
    local input=$1 expected=$2 columns=12
    shift 2
    [[ $* != *--by* ]] || columns=13
    same "$(deepmap stats --to csv "$@" <<<"$input" 2>messages | tee table | tail -n +2 | cut -d, -f-"$columns")" "$expected"
}

# left_out EXPECTED: the members of and other in those rows.
left_out() {
    same "$(tail -n +2 table | cut -d, -f13- | xargs)" "$1"
    same "$(<messages)" ''
}

@test "stats has a line for each leaf and array, or each path asked for" {
    local input='{"m":[{"r":"é\n"},{}],"o":{"b":true}} {"m":[],"o":{"b":null}} {"e":{}}'
    figures "$input" "$(lines .m,2,1,0,0,2,2,1,1,0,2,2 '.m[].r,1,1,0,2,2,2,2,0,2,2,2' \
        .o.b,2,1,1,,,,,,,, .e,1,2,0,,,,,,,,)"
    figures "$input" "$(lines '.m[].r,1,1,0,2,2,2,2,0,2,2,2' .o,2,1,0,,,,,,,,)" \
        --at '.m[].r' --at o --at .o
    figures '{"k":"a","n":1} {"k":"b"} {"k":"a","n":3} {"n":7}' "$(lines \
        a,.n,2,0,0,1,3,4,2,1,1,3,3 b,.n,0,1,0,,,,,,,, -,.n,1,0,0,7,7,7,7,0,7,7,7)" \
        --by k --at n --default '"-"'
    refuses '{"text":1}' "matches nothing" stats --at txet
    maps '' '' stats
}

@test "stats is exact where doubles are not, and says what it leaves out" {
    figures '0.1 0.2' .,2,0,0,0.1,0.2,0.3,0.15,0.05,0.1,0.2,0.2
    same "$(deepmap stats <<<'1e300 -7 -1e300' | deepmap pick --at sum)" '{"sum":-7}'
    holds "$(deepmap stats <<<'18446744073709551615 18446744073709551613')" \
        '"sd":1,"p50":18446744073709551613,"p90":18446744073709551615'
    figures '1 NaN -Infinity 1e999' .,4,0,0,1,1,1,1,0,1,1,1
    left_out value,3
    figures '5 5 "5 kg"' .,3,0,0,5,5,10,5,0,5,5,5
    left_out value,1
    figures '5 "ab" [1,2]' .,3,0,0,2,2,4,2,0,2,2,2 --at .
    left_out length,1
    figures '"5" 5 "NA" "" "52,50" "twelve" true null' .,8,0,3,5,5,10,5,0,5,5,5
    left_out value,3
}

@test "stats reads a column of numbers as numbers, and any other as text" {
    local table=$'n,t\n.5,42\n,ab\n+1.5,cd' rows
    rows=$(lines .n,3,0,1,0.5,1.5,2,1,0.5,0.5,1.5,1.5 .t,3,0,0,2,2,6,2,0,2,2,2)
    figures "$table" "$rows" -f csv
    figures "$table" "$rows" -f csv --numbers
    left_out 'value,0 length,0'
    figures $'n;t\n0,5;42\nn/a;ab\n1,5;cd' "$rows" -f csv --decimal-comma --null n/a
    figures $'n;t\n0,5;a' .n,1,0,0,3,3,3,3,0,3,3,3 -f csv --at n
    holds "$(<messages)" 'without --decimal-comma'
    figures $'n\n€5\n12 kg' .n,2,0,0,2,5,7,3.5,1.5,2,5,5 -f csv
    left_out length,0
}

@test "stats agrees with exact arithmetic on hard distributions, in any order and with any -j" {
    python3 "$ROOT/tests/tools/stats-model" deepmap
}

@test "stats keeps many distinct numbers out of memory" {
    needs_plain_build
    seq 2000000 >numbers
    within 30000 deepmap stats -j 2 numbers >result
    holds "$(<result)" '"sum":2000001000000,"mean":1000000.5,'
    holds "$(<result)" '"p50":1000000,"p90":1800000,"p99":1980000,"of":"value","other":0}'
    fails 1 'choose another folder with -T' deepmap stats -j 1 -T nowhere numbers
}

@test "tally counts equal values, the most frequent and then the earliest first" {
    maps '{"y":"z"} {"y":1.0} {"y":"a"} {"y":1}' "$(lines '{"value":1,"count":2,"share":0.5}' \
        '{"value":"z","count":1,"share":0.25}' '{"value":"a","count":1,"share":0.25}')" tally --by y
    maps $'A,b\n1,x' '{"value":["1","x"],"count":1,"share":1}' tally --by a --by b -f csv
    maps '{"l":["\u0061","a"]}' '{"value":"a","count":2,"share":1}' tally --at '.l[]'
    maps '{"y":null} {}' '{"value":null,"count":2,"share":1}' tally --by y --default null
    refuses $'{"y":1}\n{}' "input:2: no field 'y'" tally --by y
    misused 'needs --by' tally --default 0
    for verb in tally stats; do
        refuses '{"y":1}' "no record has the field 'z'" $verb --by z --default 0
        holds "$(deepmap $verb --by z --default 0 --optional <<<'{"y":1}')" '"value":0'
    done
}

@test "--by takes 7.0 for 7, and shows the shortest spelling that the records have" {
    printf 'k,j\n7.0,a\n7,a\n-2.00,b\n007,a\n7.00,a\n1.10,a\n1.1,a\n-2.0,b\n' >in.csv
    for jobs in 1 7; do
        export FEEDMILL_BLOCK_SIZE=$((jobs == 1 ? 1000 : 7))
        same "$(deepmap tally --by k -j $jobs --to csv in.csv | cut -d, -f1,2 | xargs)" \
            "value,count 7,3 -2.0,2 007,1 1.10,1 1.1,1"
        same "$(deepmap stats --by j --by k --at j -j $jobs --to csv in.csv | cut -d, -f1,2,4 | sed -n 2,3p | xargs)" \
            "a,7,3 b,-2.0,2"
    done
}

@test "tally gives the same with any -j and any blocks" {
    seq 400 | jq -c '[(. * . % 97), (. * 31 % 211)]' >in.jsonl
    python3 -c 'import collections, json, sys
counts = collections.Counter(value for line in sys.stdin for value in json.loads(line))
for pair in counts.most_common(): print(*pair, sep=",")' <in.jsonl >expected
    for jobs in 1 2 7; do
        FEEDMILL_BLOCK_SIZE=7 deepmap tally --at '.[]' -j "$jobs" --to csv in.jsonl |
            tail -n +2 | cut -d, -f1,2 | cmp - expected
    done
}

@test "a plot of a tally lines up, fits the width, and keeps text harmless" {
    export COLUMNS=40
    maps '"日本" "日本" "\u001b\u009b" "\u202e" "a label that is far too long"' "$(lines \
        '"日本"          2  40.0% ###############' \
        '"\u001b\u009b"  1  20.0% ########' \
        '"\u202e"        1  20.0% ########' \
        '"a label tha... 1  20.0% ########')" tally --plot
    same "$(seq 100 | deepmap tally --plot | tail -n 1)" '61 others 61  61.0% ####################'
    misused 'cannot be used with --to' tally --plot --to csv
    misused 'draws plain text' stats --plot -o plot.csv
    unset COLUMNS
    same "$(python3 -c 'import os, pty, subprocess
ours, theirs = pty.openpty()
subprocess.run(["stty", "cols", "57"], stdin=theirs, check=True)
subprocess.run(["deepmap", "tally", "--plot"], input=b"1", stdout=theirs, check=True)
print(len(os.read(ours, 999).rstrip()))')" 57
}

@test "a histogram has round bins, exact edges, and one row for a far tail" {
    export COLUMNS=50
    { seq 0 999 && echo 1000000; } | deepmap stats --plot >plot
    same "$(sed -n '3p;$p' plot)" "$(lines '    0 to <50 50   5.0%   5.0% ####################' \
        '1000 or more  1   0.1% 100.0% #')"
    same "$(grep -c ' to <.* 50 ' plot)" 20
    deepmap stats --plot <<<'-0.3 0.3 0.3 0.7' >plot
    holds "$(<plot)" '-0.3 to <-0.25 1'
    holds "$(<plot)" '0.3 to <0.35 2'
    holds "$(<plot)" '0.7 to <0.75 1'
    holds "$(deepmap stats --plot --by k --at n <<<'{"k":"\u009b","n":2.5}')" \
        $'.n for "\\u009b": present=1 missing=0 nulls=0\nmin=2.5 p50=2.5 p90=2.5 p99=2.5 max=2.5\n2.5 1 '
}
