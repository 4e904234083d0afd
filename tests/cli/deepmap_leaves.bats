#!/usr/bin/env bats
# The verbs on leaves, keys and lists.
# shellcheck disable=SC2154 # $message is set by `fails`
load setup
load deepmap

@test "set replaces leaves, or picked subtrees" {
    maps '{"a":[1,"x",true,null],"b":{}}' '{"a":[0,0,0,null],"b":{}}' set 0
    maps '[1,"x",null]' '[1,[],[]]' set '[ ]' --type string,null
    maps '{"a":[1],"b":null,"c":1}' '{"a":0,"b":0,"c":1}' set 0 --at .a --at .b
    maps '{"a":[1,null],"b":null}' '{"a":[1,0],"b":null}' set 0 --at .a --type null
    misused 'a string takes quotes' set hello
    misused "did you mean 'string'?" set 0 --type strng
}

@test "scale and offset are exact on whole numbers" {
    maps '[1,0.5,"2",null,NaN]' '[3,1.5,"2",null,NaN]' scale 3
    maps '[9007199254740993,18446744073709551615]' '[9007199254740992,18446744073709551614]' offset -1
    maps 18446744073709551615 36893488147419103230 scale 2
    maps 0.1 0.30000000000000004 offset 0.2
    maps '[255,51]' '[1,0.2]' scale 1/255
    maps '[1,1.5]' '[2,1.5]' scale 2 --type integer
    refuses '{"a":[1e308]}' 'at .a[0]: 1e308 gives a number beyond' scale 10
    misused 'needs a number' scale 1/0
    misused 'works on the type number' scale 2 --type string
}

@test "a verb that meets only leaves that it cannot change is an error" {
    refuses '{"a":[1,true],"b":"X"}' 'lower changed nothing, as it met no string' lower --at a
    refuses '{"a":{"b":"1"}}' 'scale changed nothing' scale 2 --at a
    refuses $'a,b\nx,1' 'cells without --numbers' round 1 -f csv -o out.jsonl
    [ ! -e out.jsonl ]
    refuses '{"a":1}' --optional replace 1 2 --at a
    maps '{"a":1}' '{"a":1}' trim --at a --optional
    maps '{"a":1} {"a":"X"}' "$(lines '{"a":1}' '{"a":"x"}')" lower --at a
    for step in 'lower --at n' 'set 0 --type string' 'scale 2 --type integer --at a' upper; do
        # shellcheck disable=SC2086 # it has several words
        same "$(deepmap $step <<<'{"a":1.5,"n":[null]}' 2>&1)" '{"a":1.5,"n":[null]}'
    done
}

@test "replace refuses a group that is written with a backslash" {
    misused "write \$1" replace '(a)' '\1x'
    misused "write \$1" replace '(?<n>a)' '\g<n>'
    maps '"a"' '"\\1x"' replace '(?:a)' '\1x'
}

@test "round works on the digits as written" {
    maps '[2.675,-2.675,9.999,0.004,-0.004,0.005,2.50,1e-07,1.5e3,NaN,18446744073709551615]' \
        '[2.68,-2.68,10,0,0,0.01,2.5,0,1.5e3,NaN,18446744073709551615]' round 2
    maps '[0.5,2.5,2.0,1.49]' '[1,3,2,1]' round 0
    maps '[149,150,5]' '[100,200,0]' round -2
    misused 'whole number' round 1.5
}

@test "pow2 is nearest in log space" {
    maps '[84,90,91,120,1,0.3,18446744073709551615]' '[64,64,128,128,1,0.25,18446744073709551616]' pow2
    for bad in 0 -4 NaN Infinity; do refuses "[$bad]" "at .[0]: $bad has no" pow2; done
}

@test "cast converts what fits and refuses the rest" {
    maps '[0.1,"0.5",true,16777217,NaN,null]' '[0.10000000149011612,0.5,1,16777216,NaN,null]' cast float32
    maps '[2.0,"-7",false,2147483647,-2147483648]' '[2,-7,0,2147483647,-2147483648]' cast int32
    maps '[0,1.0,"TRUE","0",false]' '[false,true,true,false,false]' cast bool
    maps '["1.50"," 007 ","+.5","018446744073709551615",true,2.0]' '[1.50,7,0.5,18446744073709551615,1,2.0]' cast number
    maps '[1.50,true,"\u00e9",null]' '["1.50","true","\u00e9",null]' cast string
    refuses 1e39 'does not fit float32' cast float32
    for bad in 2147483648 1.5 NaN; do refuses "$bad" 'does not fit int32' cast int32; done
    refuses 2 'does not fit bool' cast bool
    maps '["","NA","NaN"]' '[null,null,NaN]' cast number
    for bad in '"1,000"' '"0x10"'; do refuses "$bad" 'is not a number' cast number; done
    misused 'float32, int32, bool, number, string' cast float64
}

@test "lower, upper and trim know Unicode" {
    maps '{"K":["ÉCOLE","ΟΔΟΣ ΣΑΣ","İ","A\ud83d\u0000"]}' '{"K":["école","οδος σας","i̇","a\ud83d\u0000"]}' lower
    maps '["straße","ﬁn","é"]' '["STRASSE","FIN","É"]' upper
    maps '["\u00a0 a b\n\u3000"," ","é "]' '["a b","","é"]' trim
}

@test "lookup goes through an object" {
    echo '{"cat": 0, "d\u00f6g": [1.50], "3": "three"}' >labels.json
    maps '{"id":9,"a":["cat","dög",null]}' '{"id":9,"a":[0,[1.50],null]}' lookup labels.json
    maps '{"a":3.0}' '{"a":"three"}' lookup labels.json --at .a
    refuses $'"cat"\n{"a":"cta"}' ':2: at .a: "cta" is not in labels.json' lookup labels.json
    holds "$message" "did you mean 'cat'?"
    maps '["cow"]' '[-1]' lookup labels.json --default -1
    echo '{"0":"cat"}' >ids.json
    maps '[0,"0.0"]' '["cat","cat"]' lookup ids.json --default null
    printf '{"a":1,\n"a":2}' >twice.json
    refuses 1 "twice.json:2: the key 'a' is there twice" lookup twice.json
    echo '[1]' >list.json
    refuses 1 'list.json:1: expected one JSON object' lookup list.json
    refuses 1 'absent.json: cannot open' lookup absent.json
}

@test "snake and camel match TensorFlow.js, on keys and on values" {
    vectors=$DATA/vectors/case.jsonl
    for verb in snake camel; do
        jq -c "{(.text): [{(.text): .text}]}" "$vectors" | deepmap "$verb" |
            cmp - <(jq -c "{(.$verb): [{(.$verb): .text}]}" "$vectors")
        jq -c "{(.text): .text}" "$vectors" | deepmap "$verb" --values |
            cmp - <(jq -c "{(.text): .$verb}" "$vectors")
    done
    maps '"a\nBc"' '"a\nbc"' snake --values
}

@test "two keys that become one are an error naming both" {
    refuses '{"userId":1,"user_id":2}' '"userId" and "user_id"' snake
    refuses '{"a":[{"user_id":{"userId":1},"userId":2}]}' 'at .a[0]: the keys' camel
    refuses '{"a":1,"b":2}' '"a" and "b"' rename a=b
    maps '{"aB":1,"aB":2}' '{"a_b":1,"a_b":2}' snake
    maps '{"aB":{"a_b":1}}' '{"a_b":{"a_b":1}}' snake
}

@test "rename works at every depth, and can swap" {
    maps '{"a":{"a":1,"b":2},"c":[{"\u0061":"a"}]}' '{"b":{"b":1,"a":2},"c":[{"b":"a"}]}' rename a=b,b=a
    maps '{"a":{"a":1}}' '{"a":{"x\"":1}}' rename 'a=x"' --at .a
    maps '{"a,b":1}' '{"c":1}' rename '"a,b=c"'
    refuses '{"a":1}' "no key is named 'x'" rename a=b,x=y
    maps '{"a":1}' '{"b":1}' rename a=b,x=y --optional
    misused 'OLD=NEW' rename a
    misused twice rename a=b,a=c
}

@test "repeat multiplies an array, wrap makes one, and unwrap opens one of a single element" {
    maps '[1, 2] "a" null' "$(lines '[1,2,1,2]' '["a","a"]' '[null,null]')" repeat 2
    maps '[1]' '[]' repeat 0
    misused '0 or more' repeat -1
    maps '1 [1] null {}' "$(lines '[1]' '[1]' '[null]' '[{}]')" wrap
    maps '[[1]] [1,2] [] 3 {"a":1}' "$(lines '[1]' '[1,2]' '[]' 3 '{"a":1}')" unwrap
}

@test "count and unique go by value" {
    maps '[1,1.0,"1",1e0,[1]] null' "$(lines 3 null)" count 1
    maps '[{"a":1,"b":2},{"b":2,"a":1}]' 2 count '{"a":1,"b":2}'
    maps '[2.0,"é",2,"\u00e9",9007199254740993,9007199254740992] [2] null' \
        "$(lines '[2.0,"é",9007199254740993,9007199254740992]' '[2]' null)" unique
    refuses '{"a":1}' 'is not a list' unique
}

@test "sort is numeric, exact and stable" {
    maps '[10,NaN,9,2.0,2,-Infinity,9007199254740993,9007199254740992]' \
        '[-Infinity,2.0,2,9,10,9007199254740992,9007199254740993,NaN]' sort
    maps '[NaN,2.0,2,10] [] null' "$(lines '[10,2.0,2,NaN]' '[]' null)" sort --reverse
    refuses '[1,"x"]' 'at .[1]: "x" is not a number' sort
}

@test "product multiplies exactly, and uid joins ids" {
    maps '[2,3,4] [0.5,3] [4294967297,4294967297] null' "$(lines 24 1.5 18446744082299486209 null)" product
    refuses '[]' 'no product' product
    maps '[{"id":1},{"id":-2}] {"id":-18446744073709551615} []' "$(lines '"1, 2"' '"18446744073709551615"' '""')" uid
    refuses '[{"id":1},{"id":null}]' 'at .[1]: {"id":null} has no id' uid
}
