#!/usr/bin/env bats
# Slices, and elements that are chosen by a member.
load setup
load deepmap

CHAT='{"m":[{"role":"system","text":"s"},{"role":"user","text":"hi"},{"role":"bot","text":"long one"}]}'

@test "slices and choices give what jq gives" {
    "$BATS_TEST_DIRNAME/../tools/compare-paths" 1 8
}

@test "a step after a slice goes to the slice's elements" {
    maps "$CHAT" '["user","bot"]' build '["{.m[1:][0].role}","{.m[:9][-1].role}"]'
    maps "$CHAT" '{"m":[{"role":"user"},{"role":"bot"}]}' pick --at '.m[1:].role'
    maps "$CHAT" '{"m":[{"text":"hi"}]}' pick --at '.m[:2][role=user].text'
    refuses "$CHAT" "has no element whose role is 'bot'" pick --at '.m[:2][role=bot]'
}

@test "a verb's result takes the slice's place, or stands for the member" {
    maps '{"s":"abcd"}' '{"s":"aBCd"}' upper --at '.s[1:-1]'
    maps '["x","abcd"]' '["x","ad"]' drop --at '.[1][1:3]'
    maps '{"a":[1, 2, 3]}' '{"a":[1,2,2,3]}' repeat 2 --at '.a[1:2]'
    maps '{"a":[1,2,3]}' '{"a":[1,3]}' repeat 0 --at '.a[1:2]'
    maps '{"a":[1,2,3]}' '{"a":[0,0,3]}' set 0 --at '.a[:2]'
    maps '{"a":[1,2,3]}' '{"a":[3]}' drop --at '.a[:1]' --at '.a[:2]'
    maps '{"a":null}' '{"a":null}' drop --at '.a[:1]'
    maps '{"s":"abc"}' '{"s":"abc","t":"xb"}' exec 'tr a x' --at '.s[:2]' --into t
    maps '{"a":["a","b","c"]}' '{"t":["x","b"]}' replace a x --at '.a[:2]' --as t
    refuses '{"a":[1,2]}' "at .a[0:1]: a slice can be replaced only by another array" length --at '.a[:1]'
    refuses '{"a":[1,2]}' "run the verb once for each" sort --at '.a[:1]' --at '.a[1:]'
    refuses '{"s":"ab"}' "with --as or --into" exec cat --at '.s[:1]'
}

@test "messages name the place in the record, not in the slice" {
    refuses '{"a":["x",1,"y"]}' "at .a[2]: expected number" check --at '.a[1:]' --array-of number
    refuses '{"a":[1,2,3]}' "at .a[1:3]: expected" check --at '.a[-2:]' --min-length 3
    refuses '{"a":[1,2,"x"]}' 'at .a[2]: "x" is not a number' sort --at '.a[1:]'
}

@test "a value without quotes also matches what it spells" {
    local record='{"a":[{"k":1},{"k":"1"},{"k":1.0},{"k":true},{"k":null},{"k":"a b"},{},3]}'
    maps "$record" '{"a":[{"k":1},{"k":"1"},{"k":1.0}]}' pick --at '.a[k=1]'
    maps "$record" '{"a":[{"k":"1"}]}' pick --at '.a["k"="1"]'
    maps "$record" '{"a":[{"k":true},{"k":null},{"k":"a b"}]}' \
        pick --at '.a[k=true]' --at '.a[k=null]' --at '.a[ k = a b ]'
    for path in '.a[k!=1]' '.a[k==1]' ".a[k='x']" '.a[.k=1]' '.a[k=]' '.a[1:2:3]' '.a[x:]'; do
        misused "cannot read the path" pick --at "$path"
    done
}

@test "each chosen element must have the path, and stats counts those that lack it" {
    local record='{"m":[{"role":"bot","text":"long one"},{"role":"user"},{"role":"bot"}]}'
    maps "$CHAT $record" "$CHAT" filter --at '.m[role=bot].text' --min-length 5
    refuses "$record" "at .m[2]:" check --at '.m[role=bot].text'
    maps "$record" '[1,1]' stats --at '.m[role=bot].text' "then" build '["{present}","{missing}"]'
}

@test "chunk, shuffle and dedupe take slices and choices, of cells and lines too" {
    printf 'day,n\n2024-01-05,1\n2024-01-09,2\n2024-02-01,3\n' >t.csv
    chunk --by '.day[:7]' -o '{key}.csv' t.csv
    gives 'day,n\n2024-02-01,3\n' cat 2024-02.csv
    same "$(shuffle -n 1 --per '.day[:7]' t.csv | wc -l)" 3
    gives 'day,n\n2024-01-05,1\n2024-02-01,3\n' deepmap dedupe --by '.day[:7]' --to csv t.csv
    gives '"ab"\n"b"\n' deepmap dedupe --at '.[:1]' -f lines <<<$'ab\nac\nb'

    echo '{"p":[{"k":"x","ids":[1,2,3]},{"k":"y","ids":[9]}]}' >in.jsonl
    chunk --tensor '.p[k=x].ids[1:]' --dtype uint8 -o out.bin in.jsonl
    gives '\2\3' cat out.bin
    gives '{"ids":[1,2],"seq_lengths":[2]}\n' chunk --pack '.p[k=x].ids[:-1]=2' in.jsonl
    fails 1 "over" chunk --sum '.p[k=x].ids[1:]=1' in.jsonl
}

@test "a slice of a list that a step has just made is that of its text" {
    cp "$BATS_TEST_DIRNAME/../data/sample/tokenizer.json" .
    echo '{"t":"the records"}' >in.jsonl
    deepmap tokenize tokenizer.json --at t in.jsonl "then" chunk --tensor '.t[1:]' -o out.bin
    same "$(od -An -tu2 out.bin | xargs)" 436
}

@test "a slice of a list in a large object is read as a part of that list" {
    jq -nc '{pad: ("x" * 300000), list: [range(5)]}' >big.json
    gives '3\n4\n' deepmap items --at '.list[-2:]' big.json
    same "$(deepmap items --keep --at list big.json | jq -c '[(.pad | length), .list]' | tail -1)" '[300000,4]'
}

@test "Parquet's columns are chosen so that the member that chooses is read" {
    deepmap cat -o in.parquet <<<"$CHAT"
    gives '{"m":[{"text":"hi"}]}\n' deepmap pick --at '.m[role=user].text' in.parquet
    gives '{"m":[{"text":"long one"}]}\n' deepmap pick --at '.m[2:].text' in.parquet
    deepmap drop --at '.m[:2]' in.parquet -o out.parquet
    gives '{"m":[{"role":"bot","text":"long one"}]}\n' deepmap cat out.parquet
}

@test "a binary value has no slices in any command, but a time has" {
    local pictures=$DATA/parquet/pictures.parquet
    fails 1 "at .image.bytes: a binary value has no slices" deepmap pick --at '.image.bytes[:4]' "$pictures"
    fails 1 "step 2 (filter): at .image.bytes: a binary value has no slices" \
        deepmap cat "$pictures" 'then' filter --at '.image.bytes[:4]' --one-of iVBO
    fails 1 "a binary value has no slices" chunk --by '.image.bytes[:4]' -o '{key}.parquet' "$pictures"
    fails 1 "a binary value has no slices" shuffle -n 1 --per '.image.bytes[:4]' "$pictures"
    deepmap pick --at '.image.path[:1]' "$pictures" -o out.parquet
    same "$(deepmap cat out.parquet | sed -n 2p)" '{"image":{"path":"1"}}'
    deepmap pick --at '.c16[:7]' "$DATA/parquet/types.parquet" -o out.parquet
    same "$(deepmap cat out.parquet | sed -n 1p)" '{"c16":"1953-10"}'
}

@test "a part of a binary column cannot become text" {
    deepmap filter --at id --one-of 0 "$DATA/parquet/pictures.parquet" \
        'then' build '{"a":["{.image.bytes}","{.image.bytes}"]}' -o in.parquet
    fails 1 "while the rest of its column does not" deepmap upper --at '.a[0]' in.parquet
    gives '{"a":[68,68]}\n' deepmap length --at '.a[]' in.parquet
}

@test "fields with commas between get advice" {
    refuses '{"a":1,"b":2}' 'for several fields, repeat the option' pick --at a,b
}
