#!/usr/bin/env bats
# chunk -o: shards, parts and keys, the manifest, and what happens to files already there.
load setup

counts() {
    chunk "$@" | jq .records | paste -sd ' '
}

files() {
    find . -mindepth 1 -not -type d | sort | cut -c 3- | paste -sd ' '
}

@test "shards keep their bytes, and the manifest is true of them" {
    printf 'a\r\n\xff\x00\n\nd' >in
    chunk -l 3 in -o 'out/deep/part-{n}.txt' >manifest
    gives 'a\r\n\xff\x00\n\nd\n' cat out/deep/part-00000.txt out/deep/part-00001.txt
    same "$(head -1 manifest)" '{"path":"out/deep/part-00000.txt","records":3,"bytes":7,"xxh64":"'"$(xxhsum <out/deep/part-00000.txt | cut -c 1-16)"'"}'
}

@test "compressed shards are checksummed as stored" {
    seq 90000 >in
    for kind in gz zst; do
        chunk -l 50000 in -o "part-{n}.$kind" >manifest
        jq -r '"\(.xxh64)  \(.path)"' manifest | xxhsum -c
        same "$(jq .bytes manifest | tail -1)" "$(wc -c <part-00001.$kind)"
        zstd -dc part-*."$kind" | cmp - in
    done
}

@test "long input is cut at the right records, with blank lines left out, on any number of threads" {
    seq 200000 | awk '{ print } $1 % 700 == 0 { print "" }' >in.jsonl
    for jobs in 1 2; do
        same "$(counts -j $jobs -l 90000 -C 600000 --take 199999 in.jsonl -o "$jobs/{n}.jsonl")" "90000 87142 22857"
        cat $jobs/* | cmp - <(seq 199999)
    done
    fails 1 ":1002: there are more than the 1000" chunk -l 9999 --expect 1000 in.jsonl -o 'x/{n}'
}

@test "-C counts the header that each CSV file gets" {
    printf 'h\naa\nbb\ncc\n' | chunk -C 8 -o '{n}.csv' >/dev/null
    gives 'h\naa\nbb\n' cat 00000.csv
    gives 'h\ncc\n' cat 00001.csv
    fails 1 ":3: this record alone needs 6 bytes with the header" chunk -C 5 -o 'x/{n}.csv' <<<$'h\naa\nbbb'
    [ ! -e x ]
}

@test "-C counts a JSON array's brackets" {
    echo '[10,20,30]' >in.json
    chunk -C 11 in.json -o '{n}.json' >/dev/null
    gives '[\n10,\n20\n]\n[\n30\n]\n' cat 00000.json 00001.json
    same "$(counts -C 10 in.json -o 'b{n}.json')" "1 1 1"
    chunk --parts 4 in.json -o 'c{n}.json' >/dev/null
    gives '[]\n' cat c00003.json
}

@test "--parts deals in turn into exactly that many files" {
    same "$(seq 9 | counts --parts 4 -o 'a{n}')" "3 2 2 2"
    gives '1\n5\n9\n' cat a00000
    same "$(printf 'h\n1\n' | counts --parts 3 -o 'b{n}.csv')" "1 0 0"
    gives 'h\n' cat b00002.csv
}

@test "a short last file is dropped or padded" {
    same "$(seq 5 | counts -l 2 --drop-last -o 'a{n}')" "2 2"
    same "$(seq 5 | counts -l 3 --pad-last -o 'b{n}')" "3 3"
    gives '4\n5\n4\n' cat b00001
    same "$(files)" "a00000 a00001 b00000 b00001"
}

@test "--by gives a file for each value, equal values together" {
    printf '{"k":"\\u00e9"}\n{"k":1.0}\n{"k":"\xc3\xa9"}\n{"k":1}\n{"k":true}\n' >in
    chunk --by k in -o 'out/{key}.jsonl' >manifest
    same "$(sed 's/"bytes.*"key"/"key"/' manifest | xargs)" \
        "{path:out/%C3%A9.jsonl,records:2,key:é} {path:out/1.0.jsonl,records:2,key:1.0} {path:out/true.jsonl,records:1,key:true}"
}

@test "a value cannot leave the folder, hide, or be anything but text" {
    printf 'k\n..\n../../x\n.git\n"a\nb"\n*\n100%%\n{n}\n' >in.csv
    chunk --by k in.csv -o 'out/{key}' >/dev/null
    same "$(files)" "in.csv out/%2A out/%2E. out/%2E.%2F..%2Fx out/%2Egit out/%7Bn%7D out/100%25 out/a%0Ab"
}

@test "an empty value, or two that give one path, is an error that leaves nothing" {
    fails 1 ":3: 'k' is empty" chunk --by k -o 'out/{key}.csv' <<<$'k,v\na,1\n,2'
    fails 1 ":1: 'k' is null" chunk --by k -o 'out/{key}' <<<'{"k":null}'
    fails 1 "is an array" chunk --by k -o 'out/{key}' <<<'{"k":[1]}'
    fails 1 ':2: the values 1 and "1" both give the path out/1' chunk --by k -o 'out/{key}' <<<$'{"k":1}\n{"k":"1"}'
    fails 1 "File name too long" chunk --by k -o 'out/{key}' <<<"{\"k\":\"$(printf %0300d 0)\"}"
    same "$(ls -A)" ""
}

@test "2,000 values work under ulimit -n 64, with the same bytes as without" {
    seq 20000 | awk 'BEGIN { print "k,v" } { print $1 % 2000 "," $1 }' >in.csv
    (ulimit -n 64 && chunk --by k -S 64K in.csv -o 'a/{key}.csv.gz') >tight
    chunk --by k in.csv -o 'b/{key}.csv.gz' >free
    same "$(jq .records tight | uniq -c | xargs)" "2000 10"
    diff <(jq -c 'del(.path)' tight) <(jq -c 'del(.path)' free)
    same "$(gzip -dc a/7.csv.gz | head -3 | xargs)" "k,v 7,7 7,2007"
}

@test "files that wait their turn are cut, dropped and padded like the rest" {
    seq 700 | awk '{ printf "{\"k\":%d,\"v\":%d}\n", $1 % 100, $1 }' >in.jsonl
    for last in --drop-last --pad-last; do
        (ulimit -n 32 && chunk --by k -l 3 $last --to json in.jsonl -o "a$last/{key}-{n}.json") >/dev/null
        chunk --by k -l 3 $last --to json in.jsonl -o "b$last/{key}-{n}.json" >/dev/null
        diff -r a$last b$last
    done
    same "$(jq -c 'map(.v)' a--pad-last/99-*.json | xargs)" "[99,199,299] [399,499,599] [699,699,699]"
    same "$(find a--drop-last -type f | wc -l)" 200
}

@test "no records, or the wrong count, is an error that leaves nothing" {
    fails 1 "--allow-empty" chunk -l 2 -o 'out/{n}' /dev/null
    fails 1 "--allow-empty" chunk -l 2 -o 'out/{n}.csv' <<<'only,header'
    fails 1 "has 3 records and not the 4" chunk -l 2 --expect 4 -o 'out/{n}' < <(seq 3)
    same "$(ls -A)" ""
    gives '' chunk -l 2 --allow-empty -o 'out/{n}' /dev/null
    same "$(counts --parts 2 --allow-empty -o '{n}' /dev/null)" "0 0"
}

@test "existing files are refused without --force, and none is touched" {
    echo old >./00002
    fails 1 "00002: already exists; use --force" chunk -l 1 -o '{n}' < <(seq 5)
    same "$(files) $(cat 00002)" "00002 old"
}

@test "a failure among the renames takes back those done, and prints no manifest" {
    mkfifo in
    may_fail chunk -l 1 in -o 'p{n}' >manifest 2>said 3>&- &
    exec 9>in
    seq 3 >&9
    until compgen -G '.p00002*' >/dev/null; do sleep 0.05; done
    same "$(compgen -G 'p0*' || true)" ""
    echo 'came meanwhile' >p00001
    exec 9>&-
    wait $! || status=$?
    same "$status $(cat manifest p00001)" "1 came meanwhile"
    holds "$(cat said)" "p00001: already exists"
    same "$(files)" "in manifest p00001 said"
}

@test "two outputs that are one file are refused" {
    ln -s 00000 00001
    fails 1 "same file as another output" chunk -l 1 --force -o '{n}' < <(seq 2)
}

@test "the template must fit the options" {
    fails 2 "needs {n}" chunk -l 2 -o out.txt
    fails 2 "needs {split}" chunk --split a=1,b=1 -o out.txt
    fails 2 "needs {fold}" chunk --folds 2 -o '{split}'
    fails 2 "{key} in the template needs --by" chunk -o '{key}'
    fails 2 "cannot read the template at '{shard}'" chunk -l 2 -o '{shard}'
    fails 2 "--parts cannot be used with --records" chunk -l 2 --parts 2 -o '{n}'
    fails 2 "the input is csv" chunk -l 2 -f csv -o '{n}.jsonl'
    fails 2 "is not UTF-8" chunk -l 1 -o $'\xff{n}' <<<1
    fails 2 "needs a template for file names" chunk -o out/ <<<1
    seq 3 | chunk --take 2 -o '{{a}}[1].txt' >/dev/null
    gives '1\n2\n' cat '{a}[1].txt'
}
