#!/usr/bin/env bats
# build, replace, rename --shallow, and exec's --as and --into.
# shellcheck disable=SC2154,SC2016 # $message is set by `fails`, and $1 is replace's
load setup
load deepmap

@test "build puts in nodes with their bytes, and their text within strings" {
    local record='{"s":"\u00e9\n","n":18446744073709551615,"l":[1.0, {"k":"v"}],"z":null}'
    maps "$record" '["\u00e9\n",18446744073709551615,[1.0,{"k":"v"}],null,"v",1e-07,"\u0041"]' \
        build '[ "{s}", "{n}", "{l}", "{z}", "{.l[1].k}", 1e-07, "\u0041" ]'
    maps "$record" '{"18446744073709551615":"<\u00e9\n\"[1.0,{\"k\":\"v\"}]>"}' \
        build '{"{n}":"<{s}\"{l}>"}'
    maps '{"a":"{b}"}' '["{a}","{{b}}","}{"]' build '["{{a}}","{{{a}}}","}}{{"]'
    maps '{"text":"a \"b\""}' 'a "b"' build '"{text}"' --to lines
    maps 'a line' '{"text":"a line"}' build '{"text":"{.}"}' -f lines
    maps $'Full Name;Age\nAda;36' '["Ada",36]' build '["{full name}","{2}"]' -f csv --numbers
    printf '{\n  "b": "{a}"\n}\n' >template.json
    maps '{"a":1}' '{"b":1}' build @template.json
    refuses "$record" 'at .z: null has no text to put into a string; --default' build '"{z}!"'
    maps "$record" '["-!",null]' build '["{z}!","{z}"]' --default '"-"'
    maps "$record" '"null!"' build '"{z}!"' --default null
}

@test "build refuses a missing field unless it has a default, and a bad template" {
    refuses $'{"text":1}\n{"test":1}' "input:2: no field 'text'" build '"{text}"'
    refuses '{"a":[1,2]}' 'must be one value but matches 2' build '"{.a[]}"'
    refuses $'a\n1' "'b'" build '"{b}"' -f csv
    maps '{"a":1} {}' $'[1,"1!"]\n["x","x!"]' build '["{a}","{a}!"]' --default '"x"'
    maps $'a\n1\n2' $'["1",0]\n["2",0]' build '["{a}","{b}"]' --default 0 --optional -f csv
    refuses '{}' "no record has the field 'b'" build '"{b}"' --default 0
    misused 'stray brace' build '"{a"'
    misused 'stray brace' build '"a}"'
    misused 'stray brace' build '"{}"'
    misused 'a string takes quotes' build '{a}'
    printf '{\n"b" 1}' >template.json
    refuses '{}' template.json:2: build @template.json
    refuses '"0123456789"' 'limit of 20 bytes' build '"{.}{.}{.}"' --max-record 20
}

@test "build --merge adds members, and replaces those that are there in place" {
    maps '{"\u0061":"x", "b":1.50}' '{"\u0061":"x1.50","b":1.50,"c":"x"}' \
        build --merge '{"c":"{a}","a":"{a}{b}"}'
    maps '{} {"b":1}' $'{"a":0}\n{"b":1,"a":0}' build --merge '{"a":0}'
    maps '{"m":{"a":1}}' '{"m":{"a":1},"a":1}' build --merge '"{m}"'
    refuses '[1]' 'needs an object, not [1]' build --merge '{"a":0}'
    misused 'template that is an object' build --merge '[]'
}

@test "replace changes every match, and leaves other strings their bytes" {
    maps '{"a":["a\u0061 é","\u00e9",1]}' '{"a":["bb é","\u00e9",1]}' replace a b
    maps '"Zoë Öst"' '"Öst, Zoë0 $ Zoë Öst $"' replace '(\w+) (?<last>\w+)' '${last}, ${1}0 $$ $0 $'
    maps '"axé"' '"-a--é-"' replace 'x*' -
    maps '"ÉA"' '"\"\\[]A"' replace '(x)?é' '"\[$1]' --ignore-case
    maps '{"a":"x","b":"x"}' '{"a":"x","c":"","b":"x"}' replace x '' --at a --into c
    misused "no group '2'" replace '(a)' '$2'
    misused "cannot read '\$name'" replace a '$name'
    misused 'is wrong' replace '(' x
    misused 'needs TEXT' replace a
    refuses "{\"s\":\"$(printf 'a%.0s' {1..60})!\"}" 'input:1: at .s: the pattern takes too many' \
        replace '^(a+)+$' x
    refuses '"aaaaaaaaaa"' 'limit of 20 bytes' replace a bbb --max-record 20
}

@test "rename --shallow renames only in the picked objects" {
    local record='{"a":1,"x":{"a":2,"y":{"a":3,"x":{"a":4}}},"l":[{"a":5}]}'
    maps "$record" "${record/a/b}" rename a=b --shallow
    maps "$record" '{"a":1,"x":{"b":2,"y":{"a":3,"x":{"b":4}}},"l":[{"a":5}]}' \
        rename a=b --shallow --at ..x --at l
    maps '{"a":1,"x":{"a":1,"b":2}}' '{"b":1,"x":{"a":1,"b":2}}' rename a=b --shallow
    refuses '{"a":1,"b":2}' '"b"' rename a=b --shallow
}

@test "exec names its answers with --as and --into" {
    maps '{"t":"abc","n":1.0}' '{"size":3,"n":1.0}' exec 'jq length' --at t --as size
    maps '{"t":"\u0061","n":1}' '{"t":"\u0061","size":1,"n":1}' exec 'jq length' --at t --into size
    maps '{"t":[-1, 2]}' '{"t":[-1,2],"u":[1,2]}' exec 'jq length' --at t --into u --leaves --cache
    refuses '{"t":"a","u":1}' 'already a member' exec cat --at t --into u
}

@test "build and replace give the same with any -j and any blocks" {
    seq 300 | jq -c '{id: ., text: "n\(.)"} + if . % 7 == 0 then {} else {opt: .} end' >in.jsonl
    jq -c '{t: "\(.text)/\(.opt // 0)" | sub("n"; "N")}' in.jsonl >expected
    for jobs in 1 2 7; do
        export FEEDMILL_BLOCK_SIZE=$((jobs * 30))
        deepmap build '{"t":"{text}/{opt}"}' --default 0 -j "$jobs" in.jsonl |
            deepmap replace n N -j "$jobs" | cmp - expected
        fails 1 in.jsonl:7: deepmap build '"{opt}"' -j "$jobs" in.jsonl
    done
}
