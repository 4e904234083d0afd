#!/usr/bin/env bats
# The formats wet and text.
# shellcheck disable=SC2030,SC2031 # each test sets its own block size
load setup

# record TYPE TEXT FIELD...
record() {
    printf '%s\r\n' WARC/1.0 "WARC-Type: $1" "${@:3}" "Content-Length: ${#2}" ''
    printf '%s\r\n\r\n' "$2"
}

pages() {
    record warcinfo 'Software: none'
    for i in $(seq "$1"); do record conversion "page $i" "WARC-Target-URI: http://h/$i"; done
}

@test "a conversion record gives five fields, and its length alone frames it" {
    {
        record warcinfo 'a: b'
        record conversion $'é "x"\r\n\r\nWARC/1.0\r\n\r\n' 'WARC-Record-ID: <urn:uuid:1>' \
            'warc-target-uri:  <http://a/b:c>' 'WARC-Date: 2024-05-18T01:58:10Z' \
            'WARC-Identified-Content-Language: spa,eng'
        record metadata 'left out'
        record conversion '' | tr -d '\r'
    } >in.wet
    cat >expected <<'END'
{"id":"<urn:uuid:1>","url":"http://a/b:c","date":"2024-05-18T01:58:10Z","language":"spa,eng","text":"é \"x\"\r\n\r\nWARC/1.0\r\n\r\n"}
{"id":null,"url":null,"date":null,"language":null,"text":""}
END
    deepmap cat in.wet | cmp - expected
    zstd -q in.wet -o IN.WARC.WET.zst
    deepmap cat IN.WARC.WET.zst | cmp - expected
    deepmap cat -f wet <in.wet | cmp - expected
    shuffle -s 1 < <(cat in.wet) | sort | cmp - <(sort expected)
    deepmap cat in.wet -o out.parquet
    deepmap cat out.parquet | cmp - expected
    chunk -l 1 in.wet -o 'part{n}.jsonl' >/dev/null
    cat part* | cmp - expected
}

@test "a real WET file gives its one page" {
    needs_corpus
    deepmap cat "$CORPUS"/crawl/whirlwind.warc.wet.gz >page
    same "$(jq -r '"\(.url) \(.language) \(.text | utf8bytelength)"' page)" \
        'https://an.wikipedia.org/wiki/Escopete spa 4456'
}

@test "WET gives the same records and lines at any -j and size of block" {
    pages 200 >in.wet
    record conversion last >>in.wet
    deepmap cat in.wet >expected
    same "$(wc -l <expected)" 201
    for size in 1 300 100000; do
        export FEEDMILL_BLOCK_SIZE=$size
        deepmap cat -j 3 in.wet <(cat in.wet) | cmp - <(cat expected expected)
        deepmap cat -j 3 < <(dd if=in.wet bs=50 status=none) | cmp - expected
        fails 1 "in.wet:1407: " deepmap check -j 3 --at text --match page in.wet
    done
}

@test "a WET record that is cut short or damaged is an error at its line" {
    pages 2 >whole.wet
    head -c -5 whole.wet >in.wet
    fails 1 "in.wet:14: this record has 5 of its 6 bytes" deepmap cat in.wet -o out.jsonl
    head -c -20 whole.wet >in.wet
    fails 1 "in.wet:14: this record ends in its header" shuffle in.wet -o out.jsonl
    sed 's/page 2/page two/' whole.wet >in.wet
    fails 1 "in.wet:14: this record does not end after" deepmap cat in.wet -o out.jsonl
    sed '17s/6/six/' whole.wet >in.wet
    fails 1 "in.wet:14: this record needs" deepmap cat in.wet -o out.jsonl
    echo "{}" >in.wet
    fails 1 "in.wet:1: a WET record starts with WARC/" deepmap cat in.wet
    fails 1 "--max-record raises it" deepmap cat --max-record 10 whole.wet
    [ ! -e out.jsonl ]
}

@test "a page that is not UTF-8 is an error, or is set aside" {
    { pages 1 && record conversion $'a\n\xff' && record conversion after; } >in.wet
    fails 1 "in.wet:19: the byte 0xff is not UTF-8" shuffle in.wet
    same "$(deepmap cat --bad-records bad in.wet | jq -r .text | xargs)" "page 1 after"
    same "$(wc -l <bad)" 1
}

@test "a WARC file of HTML or of metadata is refused, and WET is never written" {
    { record warcinfo '' && record request 'GET /' && record response '<html>'; } | gzip >in.warc.gz
    fails 1 "in HTML; use its WET file" deepmap cat in.warc.gz
    { record warcinfo '' && record metadata '{}'; } >in.wat
    fails 1 "no conversion record; use its WET" deepmap cat in.wat
    pages 0 >none.wet
    gives '' deepmap cat none.wet
    fails 2 "writes no wet files" deepmap cat none.wet -o out.wet
    fails 2 ".wet" shuffle none.wet -o out.wet.gz
    fails 2 "wet" deepmap cat none.wet --to wet
}

@test "-f text makes each file one record, an empty one too" {
    printf '\xef\xbb\xbf{"a":\r\n\t1}\n' >a.json
    : >b.txt
    seq 100000 | gzip >c.csv.gz
    deepmap cat -f text a.json b.txt c.csv.gz - <<<end >out
    same "$(sed 3d out)" '{"text":"{\"a\":\r\n\t1}\n"}
{"text":""}
{"text":"end\n"}'
    sed -n 3p out | jq -j .text | cmp - <(seq 100000)
    shuffle -s 1 -f text a.json b.txt | sort | cmp - <(head -n 2 out | sort)
    printf 'a\n\xe9\n' >d.txt
    fails 1 "d.txt:2: the byte 0xe9 is not UTF-8" deepmap cat -f text b.txt d.txt
    gives '{"text":"a\\né\\n"}\n' deepmap cat -f text --encoding latin1 d.txt
    gives '{"text":""}\n' deepmap cat -f text --bad-records bad d.txt b.txt
    fails 1 "c.csv.gz: this record is longer" deepmap cat -f text --max-record 1K c.csv.gz
    fails 1 "is Parquet" deepmap cat -f text "$DATA/parquet/types.parquet"
}

@test "under -f text, a folder stands for its files, but not the hidden ones" {
    mkdir -p code/sub code/.git none
    for name in z.c sub/__init__.py .git/HEAD README; do echo "$name" >"code/$name"; done
    same "$(deepmap cat -f text --source path code | jq -r '"\(.path) \(.text)"' | xargs)" \
        "code/README README code/sub/__init__.py sub/__init__.py code/z.c z.c"
    fails 1 "none: is a directory with no files" deepmap cat -f text none
}

@test "--source and --number tell where each record came from, in any format and at any -j" {
    seq -f '{"a": %.0f}' 300 | sed '7s/^/\n/' >1.jsonl
    printf 'a\nx\n"y\nz"\n' >2.csv
    echo '[{}, {"a":[]}]' >3.json
    {
        seq 300 | jq -c '{a: ., file: "1.jsonl", n: (. - 1)}'
        printf '%s\n' '{"a":"x","file":"./2.csv","n":0}' '{"a":"y\nz","file":"./2.csv","n":1}' \
            '{"file":"3.json","n":0}' '{"a":[],"file":"3.json","n":1}' '{"a":0,"file":"-","n":0}'
    } >expected
    for size in 1 100000; do
        export FEEDMILL_BLOCK_SIZE=$size
        deepmap cat -j 3 --source file --number n 1.jsonl ./2.csv 3.json - <<<'{"a":0}' | cmp - expected
        deepmap cat -j 3 --source file 1.jsonl ./2.csv 3.json - <<<'{"a":0}' | cmp - <(jq -c 'del(.n)' expected)
        fails 1 "1.jsonl:201: " deepmap check -j 3 --number n --at n --max 198 1.jsonl
    done
    shuffle -s 1 --number n --source file 1.jsonl | cmp - <(head -n 300 expected | shuffle -s 1)
    chunk --by file --source file --number n -o 'out/{key}.jsonl' 1.jsonl 3.json >/dev/null
    same "$(cat out/3*)" "$(grep 3.json expected)"
    gives '{"file":"3.json"}\n{"a":[],"file":"3.json"}\n' deepmap cat --source file --task 1/2 1.jsonl 3.json
}

@test "--source keeps Parquet's columns, and refuses what it cannot add to" {
    cp "$DATA/parquet/types.parquet" in.parquet
    deepmap cat --source from --number row in.parquet -o out.parquet
    deepmap drop --at from --at row out.parquet -o back.parquet
    deepmap cat in.parquet | cmp - <(deepmap cat back.parquet)
    same "$(deepmap cat out.parquet | tail -n 1 | jq -c '[.from, .row + 1]')" "[\"in.parquet\",$(deepmap cat in.parquet | wc -l)]"
    fails 1 "out.parquet:1: this record has a member 'row' already" deepmap cat --number row out.parquet
    fails 1 "adds a member to an object" deepmap cat --source from <<<7
    fails 2 "different names" deepmap cat --source a --number a in.parquet
    fails 2 "--number needs a name" chunk --number 4 -l 2 in.parquet
    fails 2 "--stage cannot be used with --source" \
        deepmap dedupe --source from --stage hash --task 0/1 --work work in.parquet
    : >$'\xff.txt'
    fails 1 "name is not UTF-8" deepmap cat -f text --source from ./*.txt
}
