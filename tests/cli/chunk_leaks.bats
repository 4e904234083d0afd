#!/usr/bin/env bats
# What must not end up in two splits: equal records, and one label spelt in two ways.
# shellcheck disable=SC2154 # fails sets $message
load setup

# halves FILE [OPTION...]: into a and b, with the file's extension
halves() {
    chunk --split a=1,b=1 --force -o "{split}.${1##*.}" "$@" >/dev/null
}

@test "a repeat goes where its first occurrence went, and every other record stays" {
    seq 30000 | awk '{ printf "{\"n\":%d}\n", $1 % 5 == 0 ? $1 * 7919 % 20000 : $1 }' >in.jsonl
    seq 30000 >places.txt
    halves places.txt
    awk 'FILENAME == "a.txt" { in_a[$0] = 1; next }
        !($0 in side) { side[$0] = FNR in in_a ? "want-a" : "want-b" } { print >side[$0] }' a.txt in.jsonl
    halves in.jsonl 2>said
    holds "$(cat said)" "note: $((30000 - $(sort -u in.jsonl | wc -l))) records repeat an earlier one"
    cmp a.jsonl want-a && cmp b.jsonl want-b
    rm a.jsonl b.jsonl
    chunk -q --split a=1,b=1 -S 64K -j 3 -o '{split}.jsonl' <in.jsonl >/dev/null
    cmp a.jsonl want-a && cmp b.jsonl want-b
    halves in.jsonl --duplicates ignore
    same "$(wc -l <a.jsonl)" 15000
}

@test "records are equal by their values, in folds, strata and tensors too" {
    for i in $(seq 40); do
        printf '{"ids":[%d,2],"y":"A"}\n{ "y": "\\u0041", "ids": [%d, 2.0] }\n' "$i" "$i"
    done >in.jsonl
    halves in.jsonl -q --duplicates together --stratify y
    same "$(jq -s 'map(.ids[0]) | unique | length' a.jsonl)" "$(($(wc -l <a.jsonl) / 2))"
    chunk -q --split a=1,b=1 --duplicates together --stratify y --tensor ids -o '{split}.bin' in.jsonl >/dev/null
    same "$(od -An -v -tu2 -w4 a.bin | awk '{ print $1 }')" "$(jq '.ids[0]' a.jsonl)"
    { echo k,v && seq -f '%.0f,x' 40 && seq -f '"%.0f","x"' 10; } >in.csv
    chunk -q --folds 3 -o '{fold}-{split}.csv' in.csv >/dev/null
    for fold in 0 1 2; do
        same "$(for split in train val; do deepmap cat $fold-$split.csv | sort -u; done | sort | uniq -d)" ""
    done
}

@test "repeats in what may be labels or an aligned file are refused if they would cross" {
    { seq -f 'line %.0f' 100 && seq -f 'line %.0f' 20; } >in.txt
    { echo text && cat in.txt; } >in.csv
    seq 120 | awk '{ print "{\"label\":" $1 % 3 "}" }' >in.jsonl
    for file in in.txt in.csv in.jsonl; do
        fails 1 "--duplicates together" halves $file
        holds "$message" "give --duplicates ignore for every such file"
        [ ! -e "a.${file##*.}" ]
    done
    halves in.txt -q --duplicates together
    same "$(for split in a b; do sort -u $split.txt; done | sort | uniq -d)" ""
    seq 120 >other.num
    halves other.num --duplicates ignore
    halves in.txt --duplicates ignore
    awk 'NR == FNR { wanted[$0]; next } FNR in wanted' a.num in.txt | cmp - a.txt
    halves in.txt --in-order
    chunk -q --split all=1 -o '{split}.txt' in.txt >/dev/null
    fails 2 "--in-order" halves in.txt --in-order --duplicates together
}

@test "no name of makemore's list is in two splits" {
    needs_corpus
    cp "$CORPUS/names/makemore_names.txt" names.txt
    fails 1 "2539 of 32033 records repeat" halves names.txt
    halves names.txt -q --duplicates together
    same "$(for split in a b; do sort -u $split.txt; done | sort | uniq -d)" ""
}

@test "--stable needs --group on JSON and tables, and --group . outlasts saving the file again" {
    seq 60 | awk 'BEGIN { print "k,v" } { print $1 ",x" }' >in.csv
    deepmap cat in.csv -o in.jsonl
    for file in in.csv in.jsonl; do
        fails 2 "--group ." halves $file --stable
        halves $file --stable --group .
    done
    deepmap cat a.csv | cmp - a.jsonl
    cut -d , -f 1 a.csv >before
    awk -F, '{ printf "\"%s\";%s\r\n", $2, $1 }' in.csv >again.csv
    halves again.csv --stable --group .
    tr -d '\r' <a.csv | cut -d ';' -f 2 | cmp - before
    halves in.jsonl --stable -f lines
}

@test "7 and 7.0 are one label, but 007 and 7.10 are others" {
    { echo user,n && seq -f '%.0f,1' 30 && seq -f '%.1f,2' 30; } >in.csv
    for options in '--group user' '--group user --group user' '--group user --group user --compound-group'; do
        # shellcheck disable=SC2086
        halves in.csv $options
        same "$(grep -c ',1$' a.csv) $(tail -n +2 a.csv | sort -un | wc -l)" "15 15"
    done
    halves in.csv --stratify user
    same "$(tail -n +2 a.csv | sort -un | wc -l)" 30
    fails 1 "would be in two splits" halves in.csv --group user --in-order
    fails 1 "in.csv:32: 'user' is 1.0 here" halves in.csv --group user --stable
    holds "$message" "deepmap cast"
    printf 'k\n7.0\n7\n007\n7.10\n7.00\n' >in.csv
    same "$(shuffle -q --per k -n 1 in.csv | wc -l)" 4
    same "$(chunk --by k -o 'by/{key}.csv' in.csv | jq -r '"\(.key)=\(.records)"' | sort | xargs)" "007=1 7.0=3 7.10=1"
}

@test "a column that is all spelt as 7.0 keeps the split that its seed always gave" {
    { echo user,n && seq -f '%.1f,1' 12 && seq -f '%.1f,2' 12; } >in.csv
    halves in.csv --group user -S 64K
    same "$(grep ',1$' a.csv | cut -d . -f 1 | xargs)" "1 4 6 7 8 10"
}

@test "a split that would be empty is refused, unless it has no weight or that is allowed" {
    seq 3 >in.txt
    local split=(chunk --force -o '{split}.txt' in.txt --split)
    for how in '' --in-order --stable; do
        fails 1 "the split 'test' would get none of the 3 records" "${split[@]}" train=99,test=1 $how
        holds "$message" --allow-empty
        [ ! -e train.txt ]
    done
    fails 1 "fold" chunk --folds 4 -o '{fold}{split}.txt' in.txt
    "${split[@]}" train=99,test=1 --allow-empty >/dev/null
    "${split[@]}" train=1,test=0 >/dev/null
    chunk --split train=99,test=1 --stable --task 0/1 -o '{task}{split}.txt' in.txt >/dev/null
    fails 1 "--drop-last" chunk --split a=2,b=1 -l 2 --drop-last -o '{split}{n}.txt' in.txt
}

@test "--group by number is refused where no separator was found" {
    printf '1::10\n1::11\n2::10\n2::12\n' >in.csv
    fails 1 "name the separator with -d" halves in.csv --no-header --group 1
    halves in.csv --no-header --group 1 -d ::
    halves in.csv --no-header --group .
}

@test "--stable does not hash the bytes of JSON Lines that come with no name" {
    seq 40 | sed 's/.*/{"a": &}/' >unnamed
    fails 1 'give --stable a --group' chunk --split a=1,b=1 --stable -o '{split}' <unnamed
    chunk --split a=1,b=1 --stable -f lines -o '{split}' <unnamed >manifest
    same "$(cat a b | wc -l)" 40
}

@test "lines that are not JSON pass through a split, and equal ones stay together" {
    { seq 20 && printf 'not json\n%.0s' 1 2 3 4 5; } >in.jsonl
    chunk -q --split a=1,b=1 -o 'out/{split}' in.jsonl
    sort out/* | cmp - <(sort in.jsonl)
    same "$(grep -l 'not json' out/* | wc -l)" 1
}
