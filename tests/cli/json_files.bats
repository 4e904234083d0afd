#!/usr/bin/env bats
# JSON files that are cut, damaged, shrinking, or one large value.
# shellcheck disable=SC2154 # $message is set by `fails`

load setup

@test "shuffle and chunk refuse JSON Lines whose last line is cut" {
    for last in '{"a":' '{"a":"é' '[1,2\n' '{"a":tr\n\n'; do
        printf '{"a":1}\n%b' "$last" >cut.jsonl
        fails 1 'cut.jsonl:2: the last line ends in the middle of a value' shuffle cut.jsonl
        fails 1 'cut.jsonl:2: ' chunk -l 1 cut.jsonl
        fails 1 'cut.jsonl:2: the last line' chunk -l 1 -o 'out/{n}.jsonl' cut.jsonl
        [ ! -e out ]
    done
    echo '{"a":2}' >whole.jsonl
    fails 1 'cut.jsonl:2: the last line' shuffle cut.jsonl whole.jsonl
    fails 1 'standard input:2: the last line' shuffle -f jsonl <cut.jsonl
    printf '{"a":1}' >unended.jsonl
    gives '{"a":1}\n' shuffle unended.jsonl
    same "$(shuffle -f lines cut.jsonl | wc -l)" 3
}

@test "--bad-records sets aside what cannot be decoded, untouched, and counts it" {
    printf '{"a":1}\n{"a": oops}\r\n{"a":2}\n"\xff"\n{"a":' >in.jsonl
    for command in 'deepmap cat' 'shuffle -s 2' 'shuffle -s 2 -w a' 'chunk -l 1'; do
        $command --bad-records bad <in.jsonl 2>note | tr -d '[]' | sort >good
        gives '{"a":1}\n{"a":2}\n' cat good
        gives '{"a": oops}\r\n"\xff"\n{"a":\n' cat bad
        holds "$(cat note)" 'standard input:2: note: 3 records could not be read'
    done
    chunk -q --split a=1,b=1 --bad-records bad -o '{split}.jsonl' in.jsonl >/dev/null
    same "$(sort a.jsonl b.jsonl | xargs) $(wc -l <bad)" '{a:1} {a:2} 3'
    printf 'name,count\nann,1\nb\xe9a,2\nann,3\n' >names.csv
    gives '{"name":"ann","count":4}\n' namebatch counts -q --bad-records bad names.csv
    gives 'b\xe9a,2\n' cat bad
    printf 'a,b\n1,2\n3,4,5\n6,7\n' >in.csv
    gives 'a,b\n1,2\n6,7\n' deepmap cat -q --to csv --bad-records bad in.csv
    gives '3,4,5\n' cat bad
    printf 'a,b\n1,"x"y\n2,"x\ny"\n3,"x" \n4,"cut' >quotes.csv
    gives 'a,b\n2,"x\ny"\n' shuffle -q -d , --bad-records bad quotes.csv
    gives '1,"x"y\n3,"x" \n4,"cut\n' cat bad
    fails 1 'standard input:1: --bad-records takes the input for JSON Lines' shuffle --bad-records bad <in.csv
    fails 1 'standard input:1: --bad-records takes' deepmap cat --bad-records bad <<<$'[\n"b"\n]'
    fails 2 'needs a file of its own' deepmap cat --bad-records in.csv in.csv
    fails 2 'add -f jsonl' deepmap cat -f json --bad-records bad in.jsonl
    fails 1 "in.jsonl:1: no field 'b'" deepmap dedupe --by b --bad-records other in.jsonl
    [ ! -e other ]
}

@test "an input that shrinks while it is read is an error" {
    mkfifo out
    for command in 'deepmap cat' 'chunk -l 5' 'shuffle --pool-size 9'; do
        seq 3000000 >in.jsonl
        # shellcheck disable=SC2086 # words
        may_fail $command -j 2 in.jsonl >out 2>message &
        { head -c 1 && truncate -s 15000000 in.jsonl && cat; } <out >/dev/null
        status=0
        wait $! || status=$?
        same "$status" 1
        holds "$(cat message)" 'in.jsonl: shrank'
    done
}

@test "a .json file that is one array of objects gives its elements" {
    printf '\xef\xbb\xbf [\n  {"a": 1},\n  {"a": 2},\n  {"a": 1}\n]\n' >in.json
    deepmap items in.json >in.jsonl
    gzip -k in.json
    for step in dedupe 'tally --by a' 'filter --at a --min 2' stats 'cat --to jsonl' 'cat --to csv' \
        'check --at a' 'build ["{a}"]' 'pick --at a' 'scale 2 --to csv' 'dedupe then shuffle -s 1'; do
        read -ra words <<<"${step% then*}"
        read -ra rest <<<"${step#"${words[*]}"}"
        for name in in.json in.json.gz; do
            deepmap "${words[@]}" $name "${rest[@]}" 2>&1 | cmp - <(deepmap "${words[@]}" in.jsonl "${rest[@]}")
        done
    done
    deepmap dedupe in.json -o out.json --rejects others.json
    gives '[{"a":1},{"a":2}]\n[{"a":1}]\n' jq -c . out.json others.json
    deepmap filter --at a --min 2 --pretty in.json -o out.json
    gives '[{"a":2}]\n' jq -c . out.json
    for stage in hash match write; do deepmap dedupe --stage $stage --task 0/1 --work work -o '{n}.jsonl' in.json; done
    gives '{"a":1}\n{"a":2}\n' cat 00000.jsonl
}

@test "a verb that keeps the array hands on its elements, in a pipe and in a chain" {
    echo '[{"a":{"b":"X"}},{"a":{"b":"x"}}]' >in.json
    deepmap lower in.json | deepmap snake | gives '{"a":{"b":"x"}}\n' deepmap dedupe
    gives '{"a":{"b":"x"}}\n' deepmap lower in.json 'then' snake 'then' dedupe
    deepmap cat in.json | shuffle -s 1 | cmp - <(shuffle -s 1 in.json)
    deepmap cat in.json 'then' chunk -l 1 | cmp - <(chunk -l 1 in.json)
    shuffle in.json --to json | deepmap lower --to jsonl | gives '{"a":{"b":"x"}}\n' deepmap dedupe
    deepmap cat in.json | gives '{"a":{"b":["X","x"]}}\n' deepmap collate
    gives '{"a":{"b":["X","x"]}}\n' deepmap cat in.json 'then' collate
    gives 'a.b\nX\nx\n' deepmap cat in.json --to csv
    gives '{"a.b":"X"}\n{"a.b":"x"}\n' deepmap flatten in.json --to jsonl
}

@test "a path into the array, a verb on lists, and a file of several arrays still see arrays" {
    echo '[{"a":1},{"a":1}]' >in.json
    for step in cat snake 'check --min-length 2' 'filter --min-length 2' 'filter --at .[].a --min 1' 'build "{.}"' 'repeat 1 --to jsonl'; do
        read -ra words <<<"$step"
        deepmap "${words[@]}" in.json | cmp - in.json
    done
    gives '{"a":[1,1]}\n' deepmap collate --to jsonl in.json
    gives '{"value":1,"count":1,"share":1}\n' deepmap tally --by '.[0].a' in.json
    cat in.json in.json >batches.json
    deepmap dedupe batches.json | cmp - in.json
    echo '[1,1]' >numbers.json
    deepmap cat numbers.json --to jsonl -q | cmp - numbers.json
}

@test "shuffle and chunk refuse an input that is one record, and give the items command to use" {
    echo '[{"a":1},{"a":2}]' >array.json
    printf '{"version":1,\n"all":{"data":[{"a":1},{"a":2}]}}' >object.json
    for command in shuffle 'chunk -l 2' 'chunk --split a=1,b=1 -o {split}.jsonl'; do
        # shellcheck disable=SC2086 # it has several words
        fails 1 "deepmap items --at '.all.data'" $command object.json
    done
    [ ! -e a.jsonl ]
    fails 1 "deepmap items --at '.all.data'" deepmap cat object.json 'then' shuffle
    fails 1 "deepmap items --at '.all.data'" deepmap dedupe object.json
    fails 1 "deepmap items --at '.all.data'" shuffle -s 1 --stage count --task 0/1 --work work object.json
    # One line of a pipe may be the only chat that passed a filter, or the only batch.
    fails 0 "deepmap items --at '.all.data'" shuffle < <(deepmap cat object.json)
    seq 3 | chunk -l 5 | gives '[1,2,3]\n' shuffle -q
    holds "$(deepmap cat --to csv object.json 2>&1)" "deepmap items --at '.all.data'"
    gives '{"ids":[1,2]}\n' shuffle <<<'{"ids":[1,2]}'
    deepmap cat object.json -o one.jsonl -q
    { deepmap cat array.json && shuffle array.json && shuffle one.jsonl &&
        cp object.json copy.json && shuffle object.json copy.json; } 2>message >/dev/null
    [ ! -s message ]
}

# coco COUNT: an object with a long list between two others.
coco() {
    awk -v count="$1" 'function list(kind, n) { for (i = 0; i < n; i++)
            printf "%s{\"id\":%d,\"%s\":[1.5, 2, \"]\\\"\"]}", i ? ",\n" : "", i, kind }
        BEGIN { printf "{\"images\":["; list("size", count); printf "],\"n\":7,\"set\":{\"annotations\":["
            list("box", count); printf "]},\"categories\":["; list("name", 3); print "]}" }'
}

@test "items --at streams a list out of a large object" {
    coco 400000 >coco.json
    /usr/bin/time -f %M -o peak deepmap items -j 2 --at .set.annotations coco.json | cksum >actual
    seq -f '{"id":%.0f,"box":[1.5,2,"]\""]}' 0 399999 | cksum | cmp - actual
    [ -n "${SANITIZED:-}" ] || [ "$(cat peak)" -lt 15600 ]
}

@test "items --at finds the same faults in a large object as in a small one" {
    for count in 3 9000; do
        coco "$count" >coco.json
        same "$(cat coco.json coco.json | deepmap items --at categories | wc -l)" 6
        fails 1 "did you mean 'categories'" deepmap items --at categoris coco.json
        holds "$message" 'coco.json:1: '
        fails 1 'at .n: 7 is not an array' deepmap items --at n coco.json
        fails 1 'is not an array' deepmap items --at set coco.json
        fails 1 'invalid JSON' deepmap items --at images < <(head -c -2 coco.json)
        fails 1 ":$((2 * count + 1)): invalid JSON" deepmap items --at images < <(sed '$s/2/x/' coco.json)
    done
    same "$(sed 's/"n":7/"images":[7]/' coco.json | deepmap items --at images | sed -n '9001,$p')" 7
}
