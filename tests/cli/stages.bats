#!/usr/bin/env bats
# shuffle's stages give what one run gives.
load setup
load stages

@test "the joined shards are the one-machine result for any number of tasks and parts" {
    make_lines
    shuffle -s 1 ./*.txt >expected
    for shape in 1:1 1:4 2:2 3:17 5:5 9:9 7:2; do
        stages "${shape%:*}" --parts "${shape#*:}" -s 1 -o 'out/{n}' ./*.txt
        cat out/* | cmp - expected
        same "$(find out -type f | wc -l)" "${shape#*:}"
    done
}

@test "the order and the parts' bounds are pinned" {
    seq 4 >a
    seq 5 10 >b
    stages 2 --parts 3 -s 1 -o 'out/{n}' a b
    same "$(for shard in out/*; do xargs <"$shard"; done | paste -sd'|')" "9 10 8|7 1 2 4|3 6 5"
}

@test "stages run under GNU parallel, and give the manifest in order" {
    for i in 1 2 3 4 5 6; do seq -f "{\"n\":$i%.0f}" 2000 | gzip >"$i.jsonl.gz"; done
    export HOME=$PWD
    for stage in count scatter gather; do
        parallel -q -k -j 4 --halt soon,fail=1 shuffle --stage "$stage" --task '{}/4' --work work \
            -s 1 --parts 6 -o 'out/part-{n}.jsonl.zst' ./*.gz ::: 0 1 2 3 >manifest
    done
    zstd -dc out/* | cmp - <(shuffle -s 1 ./*.gz)
    same "$(jq -r .path manifest)" "$(find out -type f | sort)"
    jq -r '"\(.xxh64)  \(.path)"' manifest | xxhsum -c --quiet
    same "$(jq -c '[.records, .bytes]' manifest | head -1)" \
        "[$(zstd -dc out/part-00000.jsonl.zst | wc -l),$(wc -c <out/part-00000.jsonl.zst)]"
    task finish 0/4 -s 1 --parts 6 -o 'out/part-{n}.jsonl.zst' ./*.gz | cmp - manifest
    [ ! -e work ]
}

@test "stages take epochs, NUL-ended lines, encodings, and seeds and names that are not UTF-8" {
    printf 'a\nb\0c\0d\0e' >$'\xff'
    printf 'f\0\351\0g\0' >plain
    options=(-s $'\xfe' --epoch 18446744073709551615 -z --encoding latin1 $'\xff' plain)
    stages 2 -o 'out/{n}' "${options[@]}"
    cat out/* | cmp - <(shuffle "${options[@]}")
}

@test "JSON Lines: blank lines, compression, and files with no extension among them" {
    printf '\357\273\277{"a":1.50}\r\n\n  \n{"a":2}' >1.jsonl
    printf '{"a":3}\n\n{"a":4}\n' >two
    seq -f '{"b":%.0f}' 50 | zstd >3.jsonl.zst
    printf '{\n"c": 1\n}\n{"c":2}\n' | gzip >4.json.gz
    stages 6 -s 2 -o 'out/{n}.jsonl.gz' two 1.jsonl 3.jsonl.zst 4.json.gz
    gzip -dc out/* | cmp - <(shuffle -s 2 two 1.jsonl 3.jsonl.zst 4.json.gz)
}

@test "CSV: each shard has the first header, whose line end a last row gets in any task" {
    : >0.csv
    printf 'Reviews\r\nid,text\r\n1,"a\r\nb"\r\n2,c\r\n3,x\r\n' >1.csv
    printf 'id,text\n4,"d,e"\n\n5,no end' >2.csv
    printf 'id,text\n' >3.csv
    printf '"id","text"\n6,f\n7,nor here' | gzip >4.csv.gz
    shuffle -q -s 3 ./*.csv* >expected
    grep -q $'no end\r$' expected
    for tasks in 1 2 5 12; do
        stages "$tasks" -s 3 -o 'out/{n}.csv' ./*.csv* 2>notes
        same "$(head -q -n 1 out/* | uniq -c | xargs)" "$tasks id,text"$'\r'
        tail -q -n +2 out/* | cmp - <(tail -n +2 expected)
        same "$(grep -c . notes)" 2 # the title, in the two tasks that read its file
    done
}

@test "tables that differ are refused between tasks too" {
    printf 'a,b\n1,2\n' >1.csv
    printf 'a,c\n3,4\n' >2.csv
    printf 'a;b\n3;4\n' >3.csv
    alone=$(may_fail shuffle -s 1 1.csv 2.csv 2>&1 || true)
    holds "$alone" "2.csv:1: "
    fails 1 "$alone" task count 1/2 -s 1 1.csv 2.csv
    [ ! -e work/count-00001 ]
    for header in --quiet --no-header; do
        rm -r work
        fails 1 "separator is not as in 1.csv" task count 1/2 -s 1 "$header" 1.csv 3.csv
    done
}

@test "TSV with no header gives the same shards in stages as in one run" {
    : >0.tsv
    printf '1\t"a\n2\tb\n' >1.tsv
    printf '3\tc\n4\td' >2.tsv
    stages 3 -s 1 --no-header -o 'out/{n}.tsv' ./*.tsv
    cat out/* | cmp - <(shuffle -s 1 --no-header ./*.tsv)
}

@test "JSON arrays: each shard is one, an empty one too" {
    printf '[1.50, {"a":\n 2}, "x"]' >1.json
    printf '[]' >2.json
    printf '[\n[4],\n12345678901234567890123\n]\n' >3.json
    stages 3 --parts 9 -s 4 -o 'out/{n}.json' ./*.json
    same "$(jq -r type out/* | uniq -c | xargs)" "9 array"
    grep -qxF '[]' out/*
    same "$(sed 's/,$//' out/* | grep -vxF -e '[' -e ']' -e '[]')" "$(shuffle -s 4 ./*.json)"
    stages 2 --parts 1 -s 4 -o out/all.json ./*.json
    cmp out/all.json <(shuffle -s 4 --to json ./*.json)
    stages 2 -s 4 -o 'out/{n}.jsonl' ./*.json
    cat out/* | cmp - <(shuffle -s 4 ./*.json)
}

@test "a line that is not JSON never gets into an array" {
    printf '1\n{oops\n2\n' >a.jsonl
    fails 1 "a.jsonl:2: " task count 0/1 -s 1 --to json -o 'out/{n}.json' a.jsonl
    rm -r work
    task count 0/1 -s 1 a.jsonl
    task scatter 0/1 -s 1 a.jsonl
    fails 1 "in the record '{oops'" task gather 0/1 -s 1 --to json -o 'out/{n}.json' a.jsonl
    same "$(ls -A out)" ""
}

@test "only gather needs -o" {
    make_lines
    stage count 3 -s 1 ./*.txt
    stage scatter 3 -s 1 ./*.txt
    fails 2 "--stage gather needs -o" task gather 0/3 -s 1 ./*.txt
    fails 1 'is "csv" here but "lines"' task gather 0/3 -s 1 -o 'out/{n}.csv' ./*.txt
    stage gather 3 -s 1 -o 'out/{n}/data.jsonl' ./*.txt
    cat out/*/* | cmp - <(shuffle -s 1 ./*.txt)
}

@test "no records give empty shards" {
    printf 'a,b\n' >a.csv
    stages 2 -s 1 -o 'out/{n}.csv' a.csv
    gives 'a,b\na,b\n' cat out/*
    same "$(jq .records manifest | xargs)" "0 0"
}

@test "little memory, few descriptors and long records change nothing" {
    for i in $(seq 10 49); do seq "${i}000" "${i}999" >"$i.txt"; done
    head -c 3000000 /dev/zero | tr '\0' x >>20.txt
    shuffle -s 1 ./*.txt >expected
    (ulimit -n 32 && stages 40 --parts 2 -S 64K -s 1 -o 'out/{n}' ./*.txt)
    cat out/* | cmp - expected
    same "$(find work -type f | wc -l)" $((3 * 40 + 2))
    stages 1 --parts 50 -S 1K -s 1 -o 'out/{n}' ./*.txt
    cat out/* | cmp - expected
}

@test "scatter and gather stay within -S" {
    needs_plain_build
    seq -f '%0100.0f' 800000 >big
    echo x >small
    /usr/bin/time -f %M -o idle shuffle small >/dev/null
    for parts in 1 100; do
        rm -rf work out
        for stage in count scatter gather; do
            /usr/bin/time -f %M -o peak shuffle --stage "$stage" --task 0/1 --work work -s 1 \
                -j 2 --parts "$parts" -S 16M -o 'out/{n}.zst' big >/dev/null
            echo "$stage, $parts parts: $(cat peak) KiB, against $(cat idle) idle"
            [ $(($(cat peak) - $(cat idle))) -le $((16 * 1024)) ]
        done
    done
}

@test "files are shared out by size" {
    seq -f %09.0f 900 >1.txt
    for i in 2 3 4 5 6 7; do seq -f %09.0f 300 >"$i.txt"; done
    stage count 3 -s 1 ./*.txt
    same "$(jq .records work/count-* | xargs)" "900 900 900"
}

@test "--files-from reads lines or NUL-ended names, with or without stages" {
    make_lines
    mv 3.txt 'a b'
    shuffle -s 1 5.txt 'a b' 1.txt >expected
    printf '5.txt\r\n\r\na b\r\n1.txt' >list
    shuffle -s 1 --files-from list | cmp - expected
    printf '%s\0' 5.txt 'a b' 1.txt | shuffle -s 1 --files-from - | cmp - expected
    stages 2 -s 1 -o 'out/{n}' --files-from list
    cat out/* | cmp - expected
    fails 1 "names no files" shuffle --files-from 2.txt
    fails 2 "add '1.txt' to the list" shuffle --files-from list 1.txt
}

@test "real files give the same shards in stages as in one run" {
    needs_corpus
    stages 3 --parts 5 -s 1 -o 'out/{n}.jsonl.zst' "$CORPUS"/jsonl/*.jsonl
    zstd -dc out/* | cmp - <(shuffle -s 1 "$CORPUS"/jsonl/*.jsonl)
    for file in "$CORPUS"/names/*.csv; do
        cp "$file" copy.csv
        shuffle -q -s 1 "$file" copy.csv -o whole.csv
        stages 2 --parts 1 -q -s 1 -o out/all.csv "$file" copy.csv
        cmp out/all.csv whole.csv
    done
    [ -s whole.csv ]
}

@test "a work folder of version 1 still resumes" {
    cp -R "$DATA"/work-folder-1/. .
    options=(-s golden --epoch 2 --parts 3 -o 'out/{n}.csv' a.csv b.csv c.csv)
    gives 'scatter 1\ngather 0\ngather 1\n' task plan 0/2 "${options[@]}"
    stage scatter 2 "${options[@]}"
    stage gather 2 "${options[@]}"
    diff -r out expected
    cp finished/* work
    gives '' task plan 0/2 "${options[@]}"
    task finish 0/2 "${options[@]}" | cmp - <(cat finished/*)
}
