#!/usr/bin/env bats
# deepmap between lists, strings and records; --same-as and --quantiles; and chunk --step.
load setup
load deepmap

@test "parse and stringify undo each other" {
    local record='{"a":{"b":[1.50,"q\"\n\u00e9"]},"c":"x","d":null}'
    maps "$record" "$record" stringify --at '.[]' "then" parse --at '.[]'
    maps '{"a":[1, 2],"d":null}' '{"a":"[1,2]","d":null}' stringify --at '.[]'
    maps '{"a":" {\"b\": 1}\n"} {"a":[2]} {"a":""}' "$(lines '{"a":{"b":1}}' '{"a":[2]}' '{"a":null}')" parse --at a
    refuses $'{"a":"1"}\n{"a":"{b"}' ':2: at .a: "{b" holds invalid JSON' parse --at a
    refuses '{"a":"1 2"}' "invalid JSON" parse --at a
    refuses '{"a":"1"}' "name one with --at" parse
}

@test "split and join undo each other" {
    maps '"a, b, " "" ", "' "$(lines '["a","b",""]' '[]' '["",""]')" split ', '
    maps '["a","b",""] [] ["",""] null' "$(lines '"a, b, "' '""' '", "' null)" join ', '
    maps '"é\ud83d\ude00\n"' '["é","😀","\n"]' split ''
    maps '{"a":["x",1.50,true]}' '{"b":"x\"1.50\"true"}' join '"' --at a --as b
    refuses '["a",null]' "at .[1]: null is not a string" join ''
    refuses '["a"]' "is not a string" split ,
    refuses '["","",""]' "--max-record" join 0123456789 --max-record 15
    misused UTF-8 join $'\xff'
}

@test "concat opens one level, and length counts one" {
    maps '[[1,[2]],[],null,[3]]' '[1,[2],3]' concat
    refuses '[[1],"a"]' 'at .[1]: "a" is not a list' concat
    maps '[1,[2,3]] "é\n😀" {"a":1} null' "$(lines 2 3 1 null)" length
    refuses '{"a":7}' "has no length" length --at a
}

@test "items --keep puts each element in its record" {
    maps '{"a":1, "l":[ {"x": 1}, 2 ],"z":3}' "$(lines '{"a":1,"l":{"x":1},"z":3}' '{"a":1,"l":2,"z":3}')" \
        items --keep --at l
    maps '{"w":["a","b"],"t":[1,2]}' "$(lines '{"w":"a","t":1}' '{"w":"b","t":2}')" items --keep --at t --at w
    holds "$(deepmap items --keep --at l 2>&1 <<<'{"l":[]} {"l":null} {} {"l":[1]}')" "3 records are left out"
    refuses '{"w":[1],"t":[1,2]}' "have its length, 1" items --keep --at w --at t
    refuses '{"w":[[1]]}' "must lie beside .w" items --keep --at w --at '.w[0]'
    refuses '{"p":[{"q":[1]},{"q":[2]}]}' "one level at a time" items --keep --at '.p[].q'
    misused "--keep needs --at" items --keep
}

@test "cells are split and parsed, and come back as cells" {
    printf 'id,tags,more\n1,a|b,"{""k"": 1}"\n2,c,\n' >t.csv
    gives 'id,tags\n1,a\n1,b\n2,c\n' deepmap split '|' --at Tags t.csv "then" \
        items --keep --at tags "then" drop --at more --to csv
    gives 'id,tags,more\n1,a|b,"{""k"":1}"\n2,c,\n' deepmap parse --at 3 t.csv "then" stringify --at more --to csv
}

@test "--same-as compares values by what they mean" {
    local records='{"a":[1,{"x":2,"y":3}],"b":[1.0,{"y":3,"x":2}]} {"a":null,"b":null} {"a":"1","b":1} {"a":"Hi!","b":"hi"}'
    maps "$records" "$(lines '{"a":"1","b":1}' '{"a":"Hi!","b":"hi"}')" filter --at a --not --same-as b
    maps "$records" '{"a":"1","b":1}' filter --at a --not --same-as b --words
    maps '{"a":null,"b":null}' '' filter --at a --same-as b --min-length 1
    maps '{"l":[1,2],"n":2,"m":1} {"l":[1,2],"n":2,"m":3}' '{"l":[1,2],"n":2,"m":1}' \
        filter --at '.l[]' --any --same-as n --and --at '.l[0]' --same-as m
    gives 'a,B\n7,7.0\n' deepmap filter --at a --same-as b -f csv --to csv <<<$'a,B\n7,7.0\n007,7'
    maps '{"a":"1.10","b":"1.1"}' '' filter --at a --same-as b
    refuses '{"a":1,"b":2}' "at .a: expected the value of 'b', 2, not 1" check --at a --same-as b
    refuses '{"a":1,"b":2}' "no field 'c'" filter --at a --not --same-as c
    misused "cannot read the path" filter --same-as '.a['
}

@test "stats --quantiles gives those in place of the usual three" {
    seq 2000 | shuffle -s 1 >in.jsonl
    same "$(deepmap stats --quantiles 5,25.0,99.9,0,100 in.jsonl | jq -c 'with_entries(select(.key | test("^p[0-9]")))')" \
        '{"p5":100,"p25":500,"p99.9":1998,"p0":1,"p100":2000}'
    holds "$(deepmap stats --quantiles 10 --plot in.jsonl)" "min=1 p10=200 max=2000"
    misused "from 0 to 100" stats --quantiles 101
    misused "from 0 to 100" stats --quantiles 5,
    misused "95 for 0.95" stats --quantiles 0.5,0.95,1
    holds "$(deepmap stats --quantiles 0.5,50 in.jsonl)" '"p0.5":10,'
    misused "twice" stats --quantiles 5,5.0
}

@test "chunk --step starts a batch at every Kth record" {
    seq 23 | sed 's/$/00/; 1~4s/0//' >in.jsonl
    for pair in '3 1' '5 2' '4 4' '2 5' '1 1' '23 2' '24 1'; do
        read -r n k <<<"$pair"
        same "$(chunk -l "$n" --step "$k" in.jsonl)" \
            "$(jq -sc --argjson n "$n" --argjson k "$k" '.[range(0; length - $n + 1; $k) | {start: ., end: (. + $n)}]' in.jsonl)"
    done
    holds "$(chunk -l 5 --step 4 in.jsonl 2>&1)" "left out 2 records"
    gives '[{"t":"1"},{"t":"2"}]\n[{"t":"2"},{"t":"3"}]\n' chunk -l 2 --step 1 -f csv <<<$'t\n1\n2\n3'
    fails 1 "--max-record" chunk -l 20 --step 1 --max-record 30 in.jsonl
    fails 2 "--step needs --records" chunk -C 99 --step 1
    fails 2 "then chunk -o" chunk -l 2 --step 1 -o 'x{n}'
}

@test "sort, product and --with read strings and cells as numbers" {
    maps '["10",9,"+9.5","09","9007199254740993","9007199254740992"]' \
        '[9,"09","+9.5","10","9007199254740992","9007199254740993"]' sort
    maps '{"shape":"2x3x4"}' '{"shape":24}' split x --at shape 'then' product --at shape
    gives '{"loss":1}\n' deepmap collate --slurp --with mean -f csv <<<$'loss\n.5\n1.5'
    maps '[{"a":"10"},{"a":"+9"}]' '{"a":9}' collate --with min
    refuses '["1","NA"]' '"NA" is not a number' product
}
