#!/usr/bin/env bats
# check, filter, dedupe and throttle.
# shellcheck disable=SC2154 # $message is set by `fails`
load setup
load deepmap

# sorts GOOD BAD TEST...: each list of values has spaces between them.
sorts() {
    local good=$1 bad=$2 value
    shift 2
    maps "$good" "${good// /$'\n'}" check "$@"
    maps "$bad $good" "${good// /$'\n'}" filter "$@"
    maps "$good $bad" "${bad// /$'\n'}" filter --invert "$@"
    read -ra values <<<"$bad"
    for value in "${values[@]}"; do refuses "$value" expected check -q "$@"; done
}

@test "check and filter test a value's type" {
    sorts '1 "a"' 'true [] null' --type number,string
    sorts '1 2.0 1e3 -0' '1.5 NaN Infinity "1" 1e-400' --type integer
    sorts '[] {}' '1 "a"' --type iterable
    sorts '[] 1 "a" true' '{}' --type tensorable
    sorts 'null 1' '"a"' --type number --nullable
    sorts null 1 --type null
    sorts '[] [1,2]' '[1,"a"] [null] 1' --array-of number
}

@test "check and filter test the value itself" {
    sorts '1 [2,[3]] 4.0' '0 -1 1.5 [] [1,[]] [1,0] "0" {}' --positive-int
    sorts '"a" "\u00e9" 1.0 "1" true' '"b" 2 false' --one-of a,é,1,true
    sorts '{"b":2.0,"a":1}' '{"a":1} 1' --equals '{"a":1,"b":2}'
    sorts '-1 0.5 9007199254740992' '-1.5 9007199254740993 NaN true' --min -1 --max 9007199254740992
    misused 'nothing could pass' check --min 2 --max 1
}

@test "check and filter test a value's length" {
    sorts '"éé" "\ud83d\ude00a" [1,2,3]' '"é" [1,2,3,4] 12 {"a":1,"b":2}' --min-length 2 --max-length 3
    sorts '"" [] {}' '"a" [0] {"a":1} 0' --empty
    sorts '"a" [0] {"a":1}' '"" [] {} 1' --not-empty
}

@test "check reports line, path, expected and actual, and leaves no file" {
    lines '{"a":[1]}' '{"a":[1,"x"]}' '{"a":[true]}' >in.jsonl
    fails 1 'in.jsonl:2: at .a[1]: expected number, not "x"' deepmap check --at '.a[]' --type number -o out in.jsonl
    [[ $message != *:3:* && ! -e out ]]
    fails 1 'in.jsonl:3: at .a[0]: expected number, not true' deepmap check --at '.a[]' --type number --keep-going -q in.jsonl
    holds "$message" in.jsonl:2:
    holds "$message" '2 of 3 records failed'
    fails 1 'the input is empty' deepmap check </dev/null
}

@test "every path must match in every record, and in every element" {
    refuses $'{"a":1}\n{"b":1}' ":2: expected a value at '.a'" check --at .a
    maps '{"a":1} {}' "$(lines '{"a":1}' '{}')" check --at .a --optional
    refuses '{"a":null}' --nullable check --at .a --optional
    refuses '{"m":[{"role":1},{}]}' 'at .m[1]: {} lacks' check --at '.m[].role'
    refuses '{"a":1}' 'matches nothing' check --at .b --optional
}

@test "filter writes the others to --rejects" {
    maps '{"a":1} {"a":"x"} {}' '{"a":1}' filter --at .a --type number --rejects bad.jsonl
    same "$(<bad.jsonl)" "$(lines '{"a":"x"}' '{}')"
    maps '{"a":1} {"b":[]}' "$(lines a 1)" filter --at .a --to csv --rejects bad.jsonl
    same "$(<bad.jsonl)" '{"b":[]}'
    maps 1 '' filter --type string
    refuses '1 {' 'invalid JSON' filter --type string --rejects none.jsonl
    [ ! -e none.jsonl ]
    misused 'of its own' filter -o same.jsonl --rejects ./same.jsonl
}

@test "dedupe keeps the first of equal records" {
    maps '{"a":1.0,"b":"é"} {"b":"\u00e9","a":1} {"a":"1"} {"a":1}' \
        "$(lines '{"a":1.0,"b":"é"}' '{"a":"1"}' '{"a":1}')" dedupe
    maps '{"a":1,"b":1,"c":1} {"a":1,"b":1,"c":2} {"a":"1","b":1} {"a":1,"b":2}' \
        "$(lines '{"a":1,"b":1,"c":1}' '{"a":"1","b":1}' '{"a":1,"b":2}')" dedupe --by a --by .b
    maps $'A,b\nx,1\nx,2' '{"A":"x","b":"1"}' dedupe -f csv --by a
    maps '[1,2] [1.0,2] [12] [] []' "$(lines '[1,2]' '[12]' '[]' '[]')" dedupe --at '.[]'
    refuses '{"a":1}' 'has the fields a' dedupe --by b
    { seq 50000 && seq 50000; } | deepmap dedupe | cmp - <(seq 50000)
}

@test "an input that is one array is refused where its elements were most likely meant" {
    for verb in filter dedupe tally; do
        refuses '[{"a":1},{"a":1}]' "deepmap items | deepmap $verb" "$verb"
        same "$(deepmap "$verb" <<<'[{},{}] [{},{}]' 2>&1 >/dev/null)" ''
        same "$(deepmap "$verb" -f jsonl <<<'[{},{}]' 2>&1 >/dev/null)" ''
    done
    refuses '[1,1]' 'deepmap items' dedupe
    maps '[1,1]' '[1,1]' filter --positive-int
    maps '[{},{}]' '[{},{}]' filter --min-length 2
    maps '[{},{}]' '[{},{}]' check
    holds "$(deepmap stats <<<'[{"a":1},{"a":3}]')" '"mean":2,'
    refuses '[{"a":1}]' 'deepmap items' check --at .a
}

@test "filter --unique keeps every record whose field is empty, and check does not" {
    maps '{"u":""} {"u":""} {"u":1} {"u":1}' "$(lines '{"u":""}' '{"u":""}' '{"u":1}')" filter --at u --unique
    refuses '{"u":""} {"u":""}' '.u' check --at u --unique
    maps '"" ""' '""' filter --unique
}

@test "throttle passes the first record, and then one in each interval" {
    maps '1 2 3' 1 throttle 3600000
    maps '1 2 3' "$(seq 3)" throttle 0
    mkfifo passed
    # shellcheck disable=SC2094 # the writer waits until the first record is through
    { echo 1 && read -r first <&4 && sleep 0.1 && echo "$((first + 1))" && exec >&- && cat <&4 >rest; } 4<passed |
        deepmap throttle 50 >passed
    same "$(<rest)" 2
    misused milliseconds throttle -1
}
