#!/usr/bin/env bats
# Enough keys, columns, groups and copies to take the paths that keep the time linear.
load setup

wide() {
    jq -nc '[range(300) | {key: "k\(.)", value: .}] | from_entries' >wide.jsonl
}

@test "a schema with many required keys and references" {
    wide
    jq -c '{required: keys, "$defs": map_values({const: .}), allOf: [.[] | {minProperties: .}],
        properties: with_entries(.value = {"$ref": "#/$defs/\(.key)"}),
        not: {not: {allOf: [.[] | {"$ref": "#/allOf/\(.)"}]}}}' wide.jsonl >schema.json
    sed 's/"k99"/"\\u006b99"/; s/}/,"k98":98}/' wide.jsonl >spelt.jsonl
    deepmap check --schema schema.json wide.jsonl spelt.jsonl >/dev/null
    (cat wide.jsonl && sed 's/"k99"/"other"/' wide.jsonl) >missing.jsonl
    fails 1 "missing.jsonl:2:" deepmap check --schema schema.json missing.jsonl
    fails 1 "k99" deepmap check --schema schema.json missing.jsonl
    jq -c '.k299 = 0' wide.jsonl >wrong.jsonl
    fails 1 "at .k299" deepmap check --schema schema.json wrong.jsonl
}

@test "build takes many fields from records and from columns" {
    wide
    jq -c 'with_entries(.value = "{.k\(299 - .value)}")' wide.jsonl >template.json
    jq -c '., (to_entries | reverse | from_entries | map_values(. + 1))' wide.jsonl >two.jsonl
    same "$(deepmap build @template.json --merge two.jsonl | jq -c '[.k0, .k299, length]' | xargs)" \
        "[299,0,300] [300,1,300]"
    sed 's/}/,"k5":1}/' wide.jsonl >twice.jsonl
    fails 1 "'.k5' must be one value but matches 2" deepmap build @template.json twice.jsonl
    deepmap cat --to csv wide.jsonl | sed '1s/k7,/ K7 ,/; 1s/$/,K8/; 2s/$/,other/' >wide.csv
    same "$(deepmap build @template.json --to jsonl wide.csv | jq -r '.k0, .k291, .k292' | xargs)" "299 8 7"
    fails 1 "no column 'k300'; the columns are k0" deepmap build '"{k300}"' wide.csv
    jq -c '[.[] | "{.a[\(299 - .)].b}"]' wide.jsonl >template.json
    same "$(jq -c '{a: [{b: .[]}]}' wide.jsonl | deepmap build @template.json)" \
        "$(jq -c '[.[]] | reverse' wide.jsonl)"
}

@test "rename and dedupe take many names, and a repeated column goes by its own" {
    wide
    deepmap rename "$(jq -r 'keys | map("\(.)=x\(.)") | join(",")' wide.jsonl)" wide.jsonl |
        cmp - <(sed 's/"k/"xk/g' wide.jsonl)
    mapfile -t by < <(seq 299 | sed 's/^/--by=k/')
    jq -c '., .k0 = 1, .k299 = 0' wide.jsonl >three.jsonl
    deepmap dedupe "${by[@]}" three.jsonl | cmp - <(sed 2d three.jsonl)
    printf 'a,a,b\n1,2,3\n' >twice.csv
    same "$(deepmap rename -q a_2=y --to jsonl twice.csv)" '{"a":"1","y":"2","b":"3"}'
    fails 2 "rename names 'b' twice" deepmap rename b=x,B=y twice.csv
}

@test "stats finds the quantiles of more groups than it searches at once" {
    awk 'BEGIN { for (v = 0; v < 3; v++) for (g = 0; g < 600; g++) print "{\"g\":" g ",\"v\":" g + v * 7 "}" }' >in.jsonl
    FEEDMILL_BLOCK_SIZE=1K deepmap stats -j 3 --by g --at v --quantiles "$(seq -s , 0 0.8 100),50" in.jsonl >out
    same "$(jq -s 'map([.p0, .p50, .p100, .sum - 2 * .value][] - .value) | unique' -c out)" "[0,7,14,21]"
    same "$(jq '.p50 - .value' out | uniq -c | xargs)" "600 7"
}

@test "the start of a very long mix comes at once, and is that of the whole order" {
    seq 1000 >a.txt
    seq 1001 1300 >b.txt
    mix=(shuffle -q -s 1 --mix 2:a.txt --mix 1:b.txt)
    "${mix[@]}" --total 900000000000001 -n 50 >first
    same "$(wc -l <first)" 50
    "${mix[@]}" --total 900000000000001 --skip 47 -n 3 | cmp - <(tail -n 3 first)
    holds "$("${mix[@]}" --total 900000000000000 -n 0 --stats 2>&1)" '"records_chosen":600000000000000'
}
