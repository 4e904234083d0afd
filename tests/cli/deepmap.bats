#!/usr/bin/env bats
# What holds for all verbs: input, paths, untouched data, limits.
# shellcheck disable=SC2154 # $message is set by `fails`
load setup
load deepmap

@test "every verb leaves alone what it does not touch" {
    kept='{"2":18446744073709551615,"1":2.0,"__proto__":[1e-07,-0,NaN],"\u00e9":["\ud83d","a\u0000b","\u00e9"]}'
    echo '{"a":1}' >table.json
    count=0
    while IFS='|' read -r before after verb; do
        read -ra words <<<"$verb"
        maps "{\"k\":$kept,\"x\":$before,\"z\":$kept}" "{\"k\":$kept,\"x\":$after,\"z\":$kept}" \
            "${words[@]}" --at .x
        maps "{ \"k\": ${kept//,/ , }, \"x\": $before , \"z\" : $kept }" \
            "{\"k\":$kept,\"x\":$after,\"z\":$kept}" "${words[@]}" --at .x
        count=$((count + 1))
    done <<EOF
1|7|set 7
1|2|scale 2
1|3|offset 2
1.26|1.3|round 1
84|64|pow2
1|"1"|cast string
"A"|"a"|lower
"a"|"A"|upper
" a"|"a"|trim
"a"|1|lookup table.json
$kept|$kept|exec cat
$kept|$kept|exec cat --leaves --cache
{"aB":1}|{"a_b":1}|snake
{"a_b":1}|{"aB":1}|camel
{"a":$kept}|{"b":$kept}|rename a=b
[{"a":-0}]|{"a":[-0]}|zip
{"a":[2.0]}|[{"a":2.0}]|unzip
[{"a":[1e-07]}]|{"a":[[1e-07]]}|collate
{"a":[$kept]}|[{"a":$kept}]|uncollate
{"\u00e9":{"2":2.0,"1":-0}}|{"\u00e9.2":2.0,"\u00e9.1":-0}|flatten
$kept|$kept|unflatten
[null,$kept]|[$kept]|drop --type null
$kept|[$kept,$kept]|repeat 2
$kept|[$kept]|wrap
[$kept]|$kept|unwrap
[$kept]|1|count $kept
[$kept,$kept]|[$kept]|unique
[2.0,1e-07,-0]|[-0,1e-07,2.0]|sort
[2,3]|6|product
{"id":1}|"1"|uid
"a_b"|"aB"|keras-js
"aB"|"a_b"|keras-py
{"a":{"type":"ndarray","value":2.0}}|{"a":2.0}|scalars
$kept|{"className":"A","config":$kept}|serialize A
"relu"|"relu"|resolve
"tanh"|null|fusable
1|1|check
1|1|filter
EOF
    same "$count" 38
    for verb in cat dedupe lower trim scalars; do maps "$kept" "$kept" "$verb"; done
    maps "$kept" "$kept" throttle 0
    maps "[$kept]" "$kept" items
    maps "{\"a\":$kept,\"b\":1}" "{\"a\":$kept}" pick --at .a
    same "$(deepmap flatten <<<"$kept" | deepmap unflatten)" "$kept"
}

@test "cat accepts and refuses the JSON test suite" {
    needs_corpus
    # What Python writes, a byte order mark, and streams of no or several values.
    allowed=(n_number_NaN n_number_infinity n_number_minus_infinity n_single_space
        n_structure_UTF8_BOM_no_data n_structure_no_data n_structure_double_array
        n_structure_object_with_trailing_garbage)
    count=0
    for file in "$CORPUS"/json-suite/[yn]_*.json; do
        name=${file##*/}
        expected=1
        if [[ $name == y_* || " ${allowed[*]} " == *" ${name%.json} "* ]]; then expected=0; fi
        actual=0
        may_fail deepmap cat "$file" >/dev/null 2>&1 || actual=$?
        same "$name: $actual" "$name: $expected"
        count=$((count + 1))
    done
    [ "$count" -gt 250 ]
}

@test "values come in any layout and leave one a line" {
    maps $'{\n "a": [1, " b "]\n} 2 "c"' "$(lines '{"a":[1," b "]}' 2 '"c"')" cat
    refuses $'1\n2\n{"a":}' 'standard input:3: invalid JSON' cat
    gives '' deepmap scale 2 --at .a </dev/null
}

@test "paths pick nodes, and one that never matches is an error that leaves no file" {
    maps '{"a":[{"b":1},{"b":2}],"b":3}' '{"a":[{"b":10},{"b":20}],"b":3}' scale 10 --at '.a[].b'
    maps '{"a":[{"b":1}],"b":3,"c":4}' '{"a":[{"b":10}],"b":30,"c":4}' scale 10 --at ..b
    maps '{"a":{"b":1},"c":1}' '{"a":{"b":2},"c":2}' scale 2 --at .a --at .a.b --at c
    maps '{"b":1} {"a":1}' "$(lines '{"b":1}' '{"a":2}')" scale 2 --at .a
    refuses '{"label":1}' "did you mean 'label'?" scale 2 --at .lable -o out.jsonl
    [ ! -e out.jsonl ]
    misused 'cannot read the path' scale 2 --at '.a['
}

@test "a pick within a pick is done first" {
    maps '{"c":{"c": 1, "d":2}}' '{"c":[{"c":[1],"d":2}]}' wrap --at ..c
    maps '{"c":{"c":1}}' '{"c":{"c":2}}' scale 2 --at ..c
}

@test "CSV rows are objects, and their columns are named loosely" {
    printf 'ID;Label \r\n007;Cat\r\n' >a.csv
    gives '{"ID":"007","Label ":"cat"}\n' deepmap lower --at label a.csv
    gives '{"ID":"007","y":"Cat"}\n' deepmap rename label=y a.csv
    fails 1 'Label' deepmap lower --at name a.csv
    fails 1 'without --numbers' deepmap scale 2 a.csv
    maps $'a.b,c\n1,2' '{"a.b":2,"c":2}' scale 2 --at .a.b -f csv --numbers
}

@test "cat to CSV flattens and never drops a cell" {
    maps '{"a":{"b":[1,2.50]},"c":"x,y"}' "$(lines a.b.0,a.b.1,c '1,2.50,"x,y"')" cat --to csv
    maps '{"a":1,"b":[2]} {"b":[3],"a":4} {"a":5} {"a":null,"b":[""]}' \
        "$(lines a,b.0 1,2 4,3 5, ,)" cat --to csv
    refuses $'{"a":1}\n{"a":1,"b":2}' '--columns' cat --to csv
    holds "$message" :2:
    refuses '{"a":[1]} {"a":[1,2]}' "'a.1'" cat --to csv
    refuses '{"a":{"b":1}} {"a":{"c":1}}' "'a.c'" cat --to csv
    refuses '{"a":[1]} {"a":{"x":1}}' "'a.x'" cat --to csv
    refuses '{"a":[1]} {"a":[1],"b":null}' "'b'" cat --to csv
    refuses '{"a":{"b":1}} {"a":null} {"a":2}' "'a'" cat --to csv
    maps '{"a":{"b":1},"c":2} {"a":null,"c":3}' "$(lines a.b,c 1,2 ,3)" cat --to csv
    maps '{"a":1} {"a":1,"b":2}' "$(lines b,a ,1 2,1)" cat --to csv --columns b,a
}

@test "a result over the limit on a record is refused at once" {
    refuses 1 --max-record repeat 18446744073709551615
    maps '[]' '[]' repeat 18446744073709551615
    refuses '[1,2,3]' --max-record set '"0123456789"' --max-record 30
    refuses '[[],[1,2,3,4,5]]' --max-record collate --pad 1234567890 --max-record 40
    refuses '{"0123456789":[1,2,3,4,5]}' --max-record flatten --max-record 40
    refuses '{"0123456789":[1,2,3,4,5]}' --max-record unzip --max-record 40
    refuses "{\"$(printf 'a.%.0s' {1..1024})a\":1}" '1024 levels' unflatten
}

@test "records stream in flat memory, with ever new keys too" {
    needs_plain_build
    seq 400000 | sed 's/.*/{"key&Name":[&]}/' >in.jsonl
    for verb in snake unflatten flatten; do
        within 16000 deepmap "$verb" -j 2 in.jsonl >/dev/null
    done
    deepmap cat --to json in.jsonl | within 8000 deepmap items -j 1 | cmp - in.jsonl
}

@test "wide objects and long lists are done in linear time" {
    seq 200000 | sed 's/.*/"key&X":&/' | paste -sd, | sed 's/.*/{&}/' >wide.json
    seq 200000 | tac | sed 's/.*/"key&X":&/' | paste -sd, | sed 's/.*/{&}/' >back.json
    timeout 60 deepmap snake wide.json | tail -c 22 | grep -q '"key200000_\?x":200000}'
    timeout 60 deepmap unflatten wide.json | cmp - wide.json
    timeout 60 deepmap collate --slurp wide.json back.json | grep -q '^{"key1X":\[1,1\],'
    seq 200000 | tac | paste -sd, | sed 's/.*/[&,&]/' | timeout 60 deepmap unique |
        timeout 60 deepmap sort | deepmap items | cmp - <(seq 200000)
}
