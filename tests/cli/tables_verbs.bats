#!/usr/bin/env bats
# Cells as numbers in deepmap, chunk and shuffle, and rows that keep their bytes.
# shellcheck disable=SC2154 # fails sets $message
load setup

# ids COMMAND...: the first column of its JSON output, and then what it said
ids() {
    "$@" 2>said | jq -r .id | xargs
    cat said
}

@test "--min, --max and --positive-int read cells as numbers, with or without --numbers" {
    printf 'id,fare\na,52\nb,.5\nc,+7\nd,007\ne, 1e+02 \nf,\ng,-3.\n' >in.csv
    for option in -j1 --numbers; do
        same "$(ids deepmap filter $option --at fare --min 50 in.csv)" "a e"
        same "$(ids deepmap filter $option --at fare --min 0.5 --max 7 in.csv)" "b c d"
        same "$(ids deepmap filter $option --at fare --max 0 --nullable in.csv)" "f g"
        same "$(ids deepmap filter $option --at fare --positive-int in.csv)" "a c d e"
        fails 1 'in.csv:7: at .fare: expected a value, not ""; --nullable' deepmap check $option --at fare --min -3 in.csv
    done
    gives '{"id":"d","fare":"007"}\n' deepmap filter --at fare --min 7 --max 7 --one-of 007 in.csv
    fails 1 'in.csv:3: at .fare: expected a number of at least 1, not ".5"' deepmap check --at fare --min 1 in.csv
    [[ $message != *--n* ]]
    gives '"+7"\n' deepmap filter -f lines --min 5 <<<$'+7\n3'
}

@test "a string that holds a number is that number, as a cell is, but not to check" {
    local reviews=$DATA/sample/reviews.csv
    deepmap cat "$reviews" >reviews.jsonl
    same "$(deepmap filter --at price --min 10 <reviews.jsonl 2>&1 | wc -l)" 28
    for step in 'filter --at price --min 10' 'filter --at price --equals 16' stats 'scale 2 --at price'; do
        # shellcheck disable=SC2086 # it has several words
        deepmap $step reviews.jsonl 2>&1 | cmp - <(deepmap $step "$reviews")
    done
    holds "$(deepmap stats --at price reviews.jsonl)" '"mean":15.4875,'
    gives '"7"\n7\n"7.0"\n' deepmap filter --equals 7 <<<'"7" 7 "7.0" "8" "x"'
    gives '"7.0"\n' deepmap filter --one-of 7,9 <<<'"7.0" "07"'
    gives '["1",2]\n' deepmap filter --positive-int <<<'["1",2] ["0"]'
    gives '"1,5"\n' deepmap filter --min 1 --decimal-comma --null x <<<'"1,5" "0,5" "x"'
    gives '7\n' deepmap filter --type number <<<'"7" 7'
    gives '{"a":"7"}\n' deepmap filter -f csv --at a --type integer <<<$'a\n7\n007\n1.5\nx'
    for test in --min=5 --equals=7 --positive-int --type=number; do
        fails 1 'not "7"' deepmap check $test <<<'"7"'
    done
    echo '{"properties":{"a":{"type":"number"}}}' >schema.json
    fails 1 'without --numbers' deepmap filter -f csv --schema schema.json <<<$'a\n7'
}

@test "where a number is needed, a mark of a missing value is null, and other text is refused" {
    printf 'id;fare\na;60\nb;NA\nc;n/a\nd;NaN\ne;NULL\nf;None\ng;?\nh; - \ni;\nj;inf\n' >in.csv
    for option in -j1 --numbers; do
        same "$(ids deepmap filter $option --at fare --min 50 in.csv)" "a j"
        same "$(ids deepmap filter $option --at fare --max 50 --nullable in.csv)" "b c d e f g h i"
    done
    same "$(deepmap offset 1 --at fare in.csv | cut -d : -f 3 | uniq | xargs)" "61} null} Infinity}"
    while read -r cell advice; do
        for step in 'filter --min 50' 'filter --not --max 50' 'check --min 50' 'scale 2' 'cast number'; do
            # shellcheck disable=SC2086 # it has several words
            fails 1 "$advice" deepmap $step --at fare -f csv <<<$'id;fare\na;60\nb;'"$cell"
            holds "$message" "input:3: at .fare: "
        done
    done <<'EOT'
52,50 --decimal-comma
1,200 replace
$60 replace
twelve --null
EOT
    fails 1 "has no point" deepmap filter --min 1 --decimal-comma <<<'"1.234"'
    gives '"60"\n' deepmap filter --min 50 --match '^\d+$' <<<'"60" "twelve" "9"'
}

@test "the first such cell does not depend on -j" {
    { echo id,fare && seq -f '%.0f,5' 200000 && seq -f '%.0f,x' 200000; } >in.csv
    for jobs in 1 4; do
        fails 1 "in.csv:200002: at .fare" deepmap filter -j $jobs --at fare --min 9 in.csv
    done
}

@test "arithmetic reads a cell or string that --at names outright" {
    printf 'id,x\n007,.5\n008,+7\n009,007\n010,\n011,2\n' >in.csv
    for column in x 2; do
        gives 'id,x\n007,1\n008,14\n009,14\n010,\n011,4\n' deepmap scale 2 --at $column --to csv in.csv 2>said
        same "$(cat said)" ""
    done
    gives 'id,x\n007,.5\n008,8\n009,8\n010,\n011,3\n' deepmap offset 1 --numbers --at x --type integer --to csv in.csv
    for at in . '.[]'; do
        gives 'id,x\n007,.5\n008,+7\n009,007\n010,\n011,4\n' deepmap scale 2 --numbers --at "$at" --to csv in.csv
    done
    gives '{"id":"007","x":[3,4],"o":{"id":"5","n":2}}\n' deepmap scale 2 --at '.x[]' --at o <<<'{"id":"007","x":["1.5",2],"o":{"id":"5","n":1}}'
    fails 1 ":2: at .x: -0.5 has no nearest power" deepmap pow2 --numbers --at x -f csv <<<$'id,x\n1,-.5'
    printf 'id;x\n1;23,50\n2;,5\n3;n/a\n' >in.csv
    gives '{"id":1,"x":47}\n{"id":2,"x":1}\n{"id":3,"x":null}\n' \
        deepmap scale 2 --numbers --decimal-comma --null n/a --at x in.csv
}

@test "cast, --sum and --weight read a decimal comma" {
    printf 'id;x\na;1,5\nb;2,5\nc;0,0\n' >in.csv
    fails 1 --decimal-comma deepmap cast number --at x in.csv
    same "$(deepmap cast number --at x --decimal-comma in.csv 'then' build '"{x}"' | xargs)" '1.5 2.5 0.0'
    fails 1 --decimal-comma chunk --sum x=3 in.csv
    same "$(chunk --sum x=3 --decimal-comma in.csv | jq length | xargs)" "1 2"
    same "$(shuffle -s 1 -n 2 --weight x --decimal-comma in.csv | sort | xargs)" "a;1,5 b;2,5 id;x"
}

@test "--verbatim passes the header and rows on with their bytes" {
    local header='"id";name\r\n' one='"007";"a\r\nb"\r\n' two='8;"c"\r\n' again='007;"a\r\nb"\r\n'
    printf %b "$header$one$two$again" >in.csv
    gives "$header$one$two$again" deepmap check --verbatim --at id --positive-int in.csv
    gives "$header$one$two" deepmap dedupe --verbatim <in.csv
    deepmap filter --verbatim --at id --min 8 -o kept.csv --rejects others.csv.gz in.csv
    gives "$header$two" cat kept.csv
    gives "$header$one$again" gzip -dc others.csv.gz
    gives "$header" deepmap filter --verbatim --at id --min 99 in.csv
    gives "$header$one$two" deepmap dedupe --verbatim in.csv in.csv
    gives '"a\t2\n' deepmap check --verbatim -f tsv --no-header < <(printf '"a\t2')
}

@test "--verbatim gives the same bytes at any -j" {
    { printf 'id,text\r\n' && seq -f $'"%07.0f","a\nb"\r' 150000; } >in.csv
    for jobs in 1 4; do
        deepmap filter --verbatim -j $jobs --at id --min 1 in.csv | cmp - in.csv
        deepmap dedupe --verbatim -j $jobs in.csv in.csv | cmp - in.csv
    done
}

@test "--verbatim refuses what would need other bytes" {
    printf 'a,b\n1,2\n' >in.csv
    printf 'a;b\n1;2\n' >other.csv
    fails 1 "the separator is not as in in.csv" deepmap dedupe --verbatim in.csv other.csv
    fails 2 "the output cannot be jsonl" deepmap dedupe --verbatim in.csv -o out.jsonl
    fails 2 "the output cannot be tsv" deepmap filter --verbatim in.csv --rejects out.tsv
    fails 2 --spreadsheet deepmap check --verbatim --spreadsheet in.csv
    fails 2 "is for CSV and TSV" deepmap check --verbatim -f jsonl in.csv
    fails 2 verbatim deepmap trim --verbatim in.csv
}
