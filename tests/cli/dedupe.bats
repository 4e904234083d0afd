#!/usr/bin/env bats
# deepmap dedupe by words and by MinHash, and in bounded memory.
load setup

model() {
    "$ROOT/tests/tools/dedupe-model" "$@"
}

# kept OPTIONS RECORD...: the numbers, from 1, of the records that stay.
kept() {
    printf '%s\n' "${@:2}" >records.jsonl
    # shellcheck disable=SC2086 # they are several words
    deepmap dedupe $1 --report report.jsonl records.jsonl >/dev/null
    seq $(($# - 1)) | grep -vxFf <(jq '.record + 1' report.jsonl) | xargs
}

@test "dedupe --words and --near agree with a second implementation" {
    model sample 1 1500 >in.jsonl
    deepmap dedupe --words --by text --report report.jsonl in.jsonl >/dev/null
    model words in.jsonl | cmp - report.jsonl
    by_words=$(wc -l <report.jsonl)
    deepmap dedupe --near --by text --report report.jsonl in.jsonl >/dev/null
    model near in.jsonl | cmp - report.jsonl
    [ "$by_words" -gt 500 ]
    [ "$(wc -l <report.jsonl)" -gt $((by_words + 20)) ]
    deepmap dedupe --near --ngram 2 --bands 7 --band-size 3 --at .text --report report.jsonl \
        in.jsonl >/dev/null
    model near in.jsonl 2 7 3 | cmp - report.jsonl
}

@test "--words ignores case, accents and punctuation in strings, and nothing else" {
    same "$(kept '--words --by t' '{"t":"Café au lait!"}' '{"t":"cafe, AU\nlait"}' \
        '{"t":"cafeau lait"}' '{"t":"?"}' '{"t":"!"}' '{"t":"?"}' '{"t":7}' '{"t":"7"}' '{"t":7.0}')" \
        "1 3 4 5 7 8"
    same "$(kept --words '{"a":["X y",1],"b":"z"}' '{"b":"Z.","a":["x-y",1.0]}' \
        '{"a":["x","y",1],"b":"z"}' '{"A":["x y",1],"b":"z"}' '{"a":["x y",2],"b":"z"}')" "1 3 4 5"
    same "$(kept '--words --by a --by b' '{"a":"x y","b":"z"}' '{"a":"x","b":"y z"}' \
        '{"a":"X Y","b":"Z"}')" "1 2"
    gives 'q,n\nWhy?,1\nhow,3\n' deepmap dedupe --words --by q -f csv --to csv \
        < <(printf 'q,n\nWhy?,1\n"why, ",2\nhow,3\n')
}

@test "--near takes short texts by their words, and those with none exactly" {
    same "$(kept '--near --by t' '{"t":"one two"}' '{"t":"One, two."}' '{"t":"one two three"}' \
        '{"t":""}' '{"t":"..."}' '{"t":""}' '{"t":1}' '{"t":2}' '{"t":null}' '{"t":1.0}')" \
        "1 3 4 5 6 7 8 9"
}

@test "signs and operators count where a text is compared whole" {
    printf '%s\n' 'What is 2+3?' 'What is 2*3?' 'What is 2-3?' 'What is 2/3?' 'What is 2.3?' \
        'What is 2:3?' 'What is 2 3?' -5 5 .5 -x x 'a=b' 'a!=b' 'a≠b' '(2+3)*4' '2+(3*4)' C C++ \
        'C#' '5 €' '5 £' 'well known' 'COVID 19' >distinct.txt
    printf '%s\n' 'what is 2 + 3' 'WHAT IS 2＋3!' 'What is 2 − 3' '- 5' '5.' '"x"' '(x)' \
        'Well-known.' 'well - known' 'covid-19' >alike.txt
    for mode in --words --near; do
        deepmap dedupe $mode -f lines --to lines distinct.txt alike.txt | cmp - distinct.txt
    done
}

@test "--near asks which text, if a record has several values" {
    printf 'a,b,class\n5.1,3.5,setosa\n4.9,3.0,setosa\n' >in.csv
    fails 1 "in.csv:2: this record has several values" deepmap dedupe --near in.csv
    same "$(deepmap dedupe --near --at . in.csv | wc -l)" 2
    same "$(deepmap dedupe --near --numbers --by a --by class in.csv | wc -l)" 2
    same "$(kept --near '{"t":["One two"],"u":{}}' '{"t":["one two"]}')" 1
}

@test "--near needs every string to be near, so a shared prompt does not hide the rest" {
    seq 1000 | jq -c --arg prompt "$(seq -f w%.0f 600 | xargs)" '{messages: [
        {role: "system", content: $prompt}, {role: "user", content: "Tell me of the number \(.)"}]}' >in.jsonl
    sed 's/w600/last/; s/Tell/TELL/' in.jsonl >near.jsonl
    sed 's/"user"/"tool"/' in.jsonl >other.jsonl
    deepmap dedupe --near --by messages --ngram 6 in.jsonl near.jsonl other.jsonl |
        cmp - <(cat in.jsonl other.jsonl)
}

@test "--by takes a label spelt 7.0 for 7" {
    gives 'u\n7\n007\n1.10\n1.1\n' deepmap dedupe --by u -f csv --verbatim \
        < <(printf '%s\n' u 7 7.0 7.00 007 1.10 1.1)
}

@test "a record whose fields are null or empty is never a repeat" {
    for options in '--by u' '--at .u' '--words --by u' '--near --by u'; do
        same "$(kept "$options" '{"u":null}' '{"u":null}' '{"u":""}' '{"u":""}' '{"u":0}' '{"u":0}')" "1 2 3 4 5"
    done
    same "$(kept '--by u --by v' '{"u":"","v":null}' '{"u":"","v":null}' '{"u":"","v":1}' '{"u":"","v":1}')" "1 2 3"
    same "$(kept '' null null '""' '""')" "1 3"
    gives 'u,n\n,1\n,2\nNA,3\nNA,4\nx,5\n' deepmap dedupe --by u --null NA -f csv --verbatim \
        < <(printf 'u,n\n,1\n,2\nNA,3\nNA,4\nx,5\nx,6\n')
}

@test "--near reads the strings at any depth, and no keys or numbers" {
    long=$(seq -f w%.0f 200 | xargs)
    same "$(kept '--near --by m' "{\"m\":[{\"role\":\"user\",\"says\":\"$long\",\"n\":1}]}" \
        "{\"m\":[{\"n\":2,\"says\":\"$long x\",\"role\":\"user\"}]}" "{\"m\":[\"User\",\"$long\"]}" \
        '{"m":[{"role":"user","says":"quite another thing than that"}]}')" "1 4"
    same "$(kept '--near --at .t' '{"u":1}' "{\"t\":\"$long\"}" '{"u":1}' "{\"t\":\"$long\"}")" "1 2 3"
}

@test "texts of a single n-gram do not collide" {
    seq -f '"a b c d %.0f"' 400000 >in.jsonl
    deepmap dedupe --near --bands 2 in.jsonl | cmp - in.jsonl
}

@test "--rejects and --report count across inputs, and name the earliest record" {
    printf '{"t":"a","n":1.50}\n\n{"t":"b"}\n' >1.jsonl
    printf '{"t":"a","n":2.50}\n{"t":"c"}\n{"t":"\\u0061"}\n{"t":"b"}\n' >2.jsonl
    gives '{"t":"a","n":1.50}\n{"t":"b"}\n{"t":"c"}\n' \
        deepmap dedupe --by t --rejects gone.jsonl --report why.csv 1.jsonl 2.jsonl
    gives '{"t":"a","n":2.50}\n{"t":"\\u0061"}\n{"t":"b"}\n' cat gone.jsonl
    gives 'record,duplicate_of\n2,0\n4,0\n5,1\n' cat why.csv
    echo '{' >>2.jsonl
    fails 1 "2.jsonl:5:" deepmap dedupe --by t --rejects a.jsonl --report b.jsonl 1.jsonl 2.jsonl
    [ ! -e a.jsonl ]
    [ ! -e b.jsonl ]
}

@test "rejects keep their white space and CRLF, though the output loses them" {
    printf '{"t": "a"}\n {"t" : "a", "n": [1, 2]} \r\n{"t":"b"}\r\n{"t":"b"}\r\n{"t":"a"}\n' >in.jsonl
    for size in 1 1M; do
        gives '{"t":"a"}\n{"t":"b"}\n' deepmap dedupe --by t -S $size --rejects gone.jsonl in.jsonl
        sed '1d;3d' in.jsonl | cmp - gone.jsonl
    done
    for stage in hash match write; do
        deepmap dedupe --by t --stage $stage --task 0/1 --work work --rejects 'gone{n}' -o 'out{n}' in.jsonl >/dev/null
    done
    cmp gone0* gone.jsonl
    gives '1\n' deepmap dedupe --rejects gone.jsonl <<<$'1 1 1'
    gives '1\n1\n' cat gone.jsonl
    gives '[1]\n' deepmap dedupe --rejects gone.jsonl <<<$'[1]\n[\n1 ]\n[ 1 ]'
    gives '[1]\n[ 1 ]\n' cat gone.jsonl
}

@test "any -S and -j, from a file or a pipe, give the same three files" {
    model sample 2 6000 >in.jsonl
    seq -f '{"other":%.0f}' 5 >>in.jsonl
    mkdir scratch
    for mode in '' --words --near; do
        deepmap dedupe ${mode:+"$mode"} --at .text -o out --rejects gone --report why in.jsonl
        sort out gone | cmp - <(sort in.jsonl)
        for limits in '1 1' '40K 7' '300K 2'; do
            options=(${mode:+"$mode"} --at .text -S "${limits% *}" -j "${limits#* }" -T scratch)
            deepmap dedupe "${options[@]}" --rejects gone2 --report why2 < <(cat in.jsonl) | cmp - out
            cmp gone gone2
            cmp why why2
            deepmap dedupe "${options[@]}" in.jsonl | cmp - out
        done
    done
    same "$(ls -A scratch)" ""
    fails 1 "nowhere" deepmap dedupe -S 1 -T nowhere in.jsonl
}

@test "a record that waited for its verdict is still named in an error" {
    { seq -f '{"a":%.0f}' 50 && echo '{"b":1}'; } >in.jsonl
    fails 1 "in.jsonl:51: " deepmap dedupe -S 1 --to csv in.jsonl
    { echo && seq -f '{"a":%.0f}' 3 && echo && echo && seq -f '{"a":%.0f}' 2; } >gaps.jsonl
    fails 1 "in.jsonl:51: " deepmap dedupe -S 1 --to csv gaps.jsonl in.jsonl
    echo '{"c":1}' >>gaps.jsonl
    fails 1 "gaps.jsonl:9: " deepmap dedupe -S 1 --to csv gaps.jsonl in.jsonl
}

@test "memory stays near -S, even when one value is most of the input" {
    needs_plain_build
    awk 'BEGIN { for (i = 0; i < 1500000; i++) print i < 500000 ? i : 7 }' >in.txt
    tr 0-9 7 <in.txt >few.txt
    /usr/bin/time -f %M -o idle "$BIN/deepmap" dedupe -j 2 --report why few.txt >/dev/null
    /usr/bin/time -f %M -o peak "$BIN/deepmap" dedupe -j 2 -S 4M --report why --to lines in.txt >out
    seq 0 499999 | cmp - out
    same "$(grep -c '"duplicate_of":7}' why)" 1000000
    echo "$(cat peak) KiB, against $(cat idle) for few values"
    [ $(($(cat peak) - $(cat idle))) -le $((6 * 1024)) ]
}

@test "within -S, records flow as they are read" {
    mkfifo in out
    deepmap dedupe --near -f jsonl <in >out 3>&- &
    dedupe=$!
    exec 7>in 8<out
    printf '"a b c d e f"\n"A b c d e f"\n"x"\n' >&7
    read -r -t 20 first <&8
    read -r -t 20 second <&8
    exec 7>&-
    wait "$dedupe"
    same "$first $second" '"a b c d e f" "x"'
}

@test "options that do not go together are refused" {
    for option in ngram bands band-size; do
        fails 2 "--$option needs --near" deepmap dedupe "--$option=3" /dev/null
        fails 2 "1 or more" deepmap dedupe --near "--$option=0" /dev/null
    done
    fails 2 "at most 16384" deepmap dedupe --near --bands 4294967296 --band-size 4294967296 /dev/null
    fails 2 "--report needs a file of its own" deepmap dedupe --report a -o a /dev/null
    fails 2 "--rejects needs a file of its own" deepmap dedupe --report a --rejects ./a /dev/null
}

@test "a binary value that --at names is read as the text that it holds" {
    printf '{"image":{"bytes":"%s"}}\n' "$(printf 'Hi, you' | base64)" "$(printf 'hi you' | base64)" |
        deepmap cat --types-from "$DATA/parquet/pictures.parquet" -o text.parquet
    gives '{"image":{"bytes":"HI, YOU"}}\n{"image":{"bytes":"HI YOU"}}\n' \
        deepmap upper --at .image.bytes text.parquet
    same "$(deepmap dedupe --at .image.bytes text.parquet | wc -l)" 2
    same "$(deepmap dedupe --words --at .image.bytes text.parquet | wc -l)" 1
    fails 1 "is binary" deepmap dedupe --lines --at .image.bytes text.parquet
}
