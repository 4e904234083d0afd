#!/usr/bin/env bats
# chunk --split and --folds.
load setup

counts() {
    chunk "$@" | jq .records | paste -sd ' '
}

# table COUNT AWK_EXPRESSION: a CSV of id,user,label where the expression of i gives the last two
table() {
    awk "BEGIN { print \"id,user,label\"; for (i = 0; i < $1; i++) print i \",\" $2 }"
}

# shared COLUMN FILE...: the values that are in more than one of the files
shared() {
    local column=$1 file
    shift
    for file; do tail -n +2 "$file" | cut -d , -f "$column" | sort -u; done | sort | uniq -d
}

@test "sizes are exact to the record, and each file keeps the input's order" {
    seq 1003 >in
    same "$(counts --split train=80,val=10,test=10 in -o 'a/{split}')" "803 100 100"
    sort -mn a/* | cmp - in
    same "$(counts --split 'x=0.5, y=.25, z=0.25' in -o 'b/{split}')" "501 251 251"
    chunk --split train=0.8,val=0.1,test=0.1 -s 0 in -o 'c/{split}' >/dev/null
    diff -r a c
    chunk --split train=80,val=10,test=10 -s 1 in -o 'd/{split}' >/dev/null
    [ "$(cat a/val)" != "$(cat d/val)" ]
}

@test "a plain split is what feedmill-formats(5) says, by a second implementation" {
    seq 200 >in
    chunk --split a=3,b=5,c=2 -s 7 in -o '{split}' >/dev/null
    "$ROOT/tests/tools/seeded-model" split 7 0 60 100 40 <in | cmp - a
}

@test "seeded splits are pinned" {
    table 300 '"u" (i * i) % 41 "," i % 3' >in.csv
    pin() { chunk -q --force "$@" in.csv -o '{split}.csv' >/dev/null && cat a.csv b.csv | xxhsum | cut -c 1-8; }
    same "$(pin --split a=7,b=3) $(pin --split a=7,b=3 --stratify label)" "c9dd85b9 57de9cf4"
    same "$(pin --split a=7,b=3 --group user) $(pin --split a=7,b=3 --group user --stratify label)" "9caff4f6 e50db26b"
    same "$(pin --split a=7,b=3 --stable --group .) $(pin --split a=7,b=3 --stable --group user)" "ce1de2fa cb9151bf"
    same "$(seq 9 | chunk --split a=7,b=3 --stable -o '{split}.txt' >/dev/null && xargs <b.txt)" "5"
    same "$(pin --split a=7,b=3 --group user --group id)" "7815a7de"
    same "$(pin --split a=7,b=3 --group user --group label --compound-group)" "54dc7771"
}

@test "a pipe, a file and any memory limit give the same split" {
    table 60000 '"u" (i * 7919) % 9001 "," i % 5' >in.csv
    for how in '' '--stratify label' '--group user' '--group user --group id --stratify label'; do
        read -ra options <<<"--split a=6,b=3,c=1 --force $how"
        chunk "${options[@]}" in.csv -o '{split}.csv' >expected
        chunk "${options[@]}" -S 64K -o '{split}.csv' < <(cat in.csv) | cmp - expected
        chunk "${options[@]}" -S 1M in.csv -o '{split}.csv' | cmp - expected
    done
}

@test "a million groups from a pipe need no more memory than -S" {
    needs_plain_build
    table 1000000 '"u" i ",x"' |
        /usr/bin/time -f %M -o peak chunk -j 2 --split a=9,b=1 --group user -S 8M -o '{split}.csv' >manifest
    same "$(jq .records manifest | xargs)" "900000 100000"
    [ "$(cat peak)" -lt 16000 ]
}

@test "--group keeps each value in one split, as near the weights as can be" {
    table 5000 '"u" int(sqrt(i)) ",x"' >in.csv
    for seed in 1 2 3; do
        same "$(counts --split a=80,b=10,c=10 --group user -s $seed in.csv -o "$seed/{split}.csv")" "4000 500 500"
        same "$(shared 2 $seed/*.csv)" ""
    done
    [ "$(cat 1/b.csv)" != "$(cat 2/b.csv)" ]
}

@test "equal-sized users of two classes go 8+8 and 2+2" {
    table 60 '"u" i % 20 "," i % 2' >in.csv
    for seed in 0 1 2 3; do
        chunk --split train=80,test=20 --group user --stratify label -s $seed in.csv -o "$seed/{split}.csv" >/dev/null
        same "$(for split in train test; do tail -n +2 $seed/$split.csv | cut -d , -f 2,3 | sort -u | cut -d , -f 2 | sort | uniq -c; done | xargs)" \
            "8 0 8 1 2 0 2 1"
    done
}

@test "--stratify gives each split the same mix, of each combination of fields" {
    table 1200 '(i % 4 == 0) "," (i < 200)' >in.csv
    same "$(counts --split a=9,b=1 --stratify user --stratify label in.csv -o '{split}.csv')" "1080 120"
    same "$(tail -n +2 b.csv | cut -d , -f 2,3 | sort | uniq -c | xargs)" "75 0,0 15 0,1 25 1,0 5 1,1"
}

@test "many small strata still give exact sizes" {
    table 3000 '"x," int(i / 3)' >in.csv
    same "$(counts --split a=80,b=10,c=10 --stratify label in.csv -o '{split}.csv')" "2400 300 300"
    same "$(cut -d , -f 3 b.csv | sort | uniq -d)" ""
}

@test "repeated --group keeps the values of every field apart" {
    table 400 '"u" int(i / 4) ",item" int((i + 2 * (i % 20 < 18 && i % 20 > 1)) / 4)' >in.csv
    same "$(counts --split a=3,b=1 --group user --group label in.csv -o '{split}.csv')" "300 100"
    same "$(shared 2 a.csv b.csv)$(shared 3 a.csv b.csv)" ""
}

@test "--compound-group keeps only the combinations whole, and the refusal names it" {
    table 400 '"u" i % 10 ",item" int(i / 40)' >in.csv
    fails 1 "--compound-group" chunk --split a=3,b=1 --group user --group label in.csv -o 'x/{split}.csv'
    same "$(counts --split a=3,b=1 --group user --group label --compound-group in.csv -o '{split}.csv')" "300 100"
    same "$(shared 2,3 a.csv b.csv)" ""
    fails 2 "--compound-group" chunk --split a=3,b=1 --stable --group user --group label -o '{split}'
}

@test "group values compare decoded, and alike in CSV and JSON" {
    seq 40 | awk '{ printf "{\"u\":%d}\n{\"u\":\"%d\"}\n{\"u\":%d.0}\n", $1, $1, $1 }' >in.jsonl
    { echo u && seq 40; } >in.csv
    chunk -q --split a=1,b=1 --stable --group u in.jsonl -o '{split}.jsonl' >/dev/null
    chunk -q --split a=1,b=1 --stable --group u in.csv -o '{split}.csv' >/dev/null
    jq -r .u a.jsonl | sed 's/\.0$//' | uniq | cmp - <(tail -n +2 a.csv)
}

@test "--stable moves nothing when the data grows and is reordered" {
    for how in '--group .' '--group id'; do
        read -ra options <<<"-q --split train=80,test=20 --stable --force $how"
        seq 100 | sed 's/.*/{"id":&}/' | chunk "${options[@]}" -o 'old/{split}.jsonl' >/dev/null
        seq 120 | sed 's/.*/{"id":&}\r/' | shuffle -s 1 | chunk "${options[@]}" -o 'new/{split}.jsonl' >/dev/null
        jq 'select(.id <= 100).id' new/test.jsonl | sort -n | cmp - <(jq .id old/test.jsonl)
        [ "$(wc -l <old/test.jsonl)" -gt 8 ]
    done
    fails 2 "--stable cannot be used with --stratify" chunk --split a=1 --stable --stratify x -o '{split}'
}

@test "each record is in the val split of one fold and the train split of the others" {
    table 103 '"u" i % 25 "," i % 2' >in.csv
    same "$(counts --folds 3 in.csv -o 'a/{fold}/{split}.csv')" "68 35 69 34 69 34"
    chunk --folds 5 --group user in.csv -o '{fold}/{split}.csv' >manifest
    same "$(jq -c '[.fold, .split]' manifest | sed -n '1p;$p' | xargs)" "[0,train] [4,val]"
    same "$(shared 2 ./[0-4]/val.csv)$(shared 2 3/*.csv)" ""
    tail -qn +2 ./[0-4]/val.csv | sort -n | cmp - <(tail -n +2 in.csv)
    tail -qn +2 2/*.csv | sort -n | cmp - <(tail -n +2 in.csv)
}

@test "splits combine with shards, parts and keys" {
    table 100 '"u" i "," i % 2' >in.csv
    same "$(counts --split a=7,b=3 -l 25 -o 'x/{split}/part-{n}.csv.zst' <in.csv)" "25 25 20 25 5"
    same "$(counts --split a=7,b=3 --parts 2 in.csv -o 'y/{split}-{n}.csv')" "35 35 15 15"
    chunk --split a=4,b=1 --by label --stratify label --sum id=9999 -o 'z/{split}/{key}-{n}.csv' <in.csv >manifest
    same "$(jq -r '"\(.path) \(.records)"' manifest | sort | xargs)" \
        "z/a/0-00000.csv 40 z/a/1-00000.csv 40 z/b/0-00000.csv 10 z/b/1-00000.csv 10"
}

@test "a split that is far from its weight gets a warning" {
    table 100 '(i < 70) ",x"' | chunk --split train=80,test=20 --group user -o 'b/{split}.csv' 2>said >/dev/null
    holds "$(cat said)" "the groups are too few or too large"
    seq 100 | chunk --split train=90,test=10 -o 'c/{split}' 2>said >/dev/null
    same "$(cat said)" ""
}

@test "a misspelt field is an error that lists the fields" {
    fails 1 "no column 'usr'; the columns are id, user, label; did you mean 'user'?" \
        chunk --split a=1,b=1 --group usr -o 'out/{split}.csv' < <(table 3 '"u,x"')
    fails 1 ":2: no field 'user'; the record has the fields id, User; did you mean 'User'?" \
        chunk --split a=1,b=1 --group user -o 'out/{split}' <<<$'{"user":1}\n{"id":1,"User":2}'
    fails 1 "matches 2, at .a[0], .a[1]" chunk --split a=1,b=1 --stratify '.a[]' -o 'out/{split}' <<<'{"a":[1,2]}'
    same "$(ls -A)" ""
}

@test "a malformed --split is refused" {
    for split in 80,20 a=1,b a=-1 a=x =1 'a=1,'; do
        fails 2 "NAME=WEIGHT" chunk --split $split -o '{split}'
    done
    fails 2 "names 'a' twice" chunk --split a=1,a=2 -o '{split}'
    fails 2 "above 0" chunk --split a=0 -o '{split}'
    fails 2 "from 2 to 1000" chunk --folds 1 -o '{fold}{split}'
}

@test "a real table is split without a name in two splits" {
    needs_corpus
    chunk --split train=80,val=10,test=10 --group Name --stratify gender \
        "$CORPUS/names/NationalNames_excerpt.csv" -o '{split}.csv' >manifest
    same "$(jq .records manifest | xargs)" "1199 150 150"
    same "$(shared 2 ./*.csv)" ""
}
