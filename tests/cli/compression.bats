#!/usr/bin/env bats
# Compressed inputs and outputs, and files that only look like text.

load setup

# text BYTES: JSON Lines of exactly that size, a multiple of 16, that compress about threefold.
text() {
    awk -v lines=$(($1 / 16)) 'BEGIN {
        for (i = 0; i < lines; i++) printf "{\"a\":%d}\n", 100000000 + (x = (x * 75 + 74) % 65537) * 9
    }'
}

@test "xz and bzip2 are read by their bytes, in several streams too" {
    for tool in xz bzip2; do
        { seq 2 | $tool && $tool </dev/null && seq 3 4 | $tool && head -c 8 /dev/zero; } >in
        gives '[1,2,3,4]\n' chunk -l 9 in
        gives '[1,2,3,4]\n' chunk -l 9 < <(cat in)
    done
}

@test "the extension before .xz or .bz2 gives the format, and neither can be written" {
    printf 'a,b\n1,2\n' | xz >in.csv.xz
    printf 'a\tb\n1\t2\n' | bzip2 >in.TSV.BZ2
    gives '{"a":"1","b":"2"}\n' deepmap cat in.csv.xz
    gives '{"a":"1","b":"2"}\n' deepmap cat in.TSV.BZ2
    fails 2 "cannot write .xz files" shuffle in.csv.xz -o out.csv.xz
    fails 2 "cannot write .bz2 files" deepmap cat in.csv.xz -o out.bz2
    fails 2 "cannot write .xz files" deepmap cat in.csv.xz -o out.xz.gz
}

@test "a stream that is cut, damaged or followed by something else is an error" {
    for tool in gzip zstd xz bzip2; do
        seq 50000 | $tool >whole
        size=$(wc -c <whole)
        for keep in 11 5000 $((size - 1)) $((size + 1)) $((size + 40)); do
            cat whole whole >twice
            head -c "$keep" twice >part
            fails 1 "the $tool data is truncated" shuffle part
        done
        fails 1 "the $tool data is corrupt" shuffle < <(cat whole && echo "some more text")
        for place in 5000 $((size - 4)); do
            cp whole damaged
            printf 'XXXX' | dd of=damaged bs=1 seek="$place" conv=notrunc status=none
            fails 1 "the $tool data is corrupt" shuffle damaged
        done
    done
    touch empty.xz empty.bz2
    fails 1 "the xz data is truncated" shuffle empty.xz
    fails 1 "the bzip2 data is truncated" shuffle empty.bz2
}

@test "a fault in compressed data comes at the same place at every -j" {
    text 6000000 | gzip -1 >whole.gz
    head -c 1500000 whole.gz >in.jsonl.gz
    for jobs in 1 2 7; do
        may_fail deepmap cat -j $jobs in.jsonl.gz >out.$jobs 2>error.$jobs || echo $? >>error.$jobs
        cmp out.1 out.$jobs
        cmp error.1 error.$jobs
    done
    holds "$(cat error.1)" "the gzip data is truncated"
    [ "$(wc -c <out.1)" -gt 3000000 ]
}

@test "compressed bytes are the same at every -j, and one member or frame" {
    for size in 0 160 131072 4194304 5000000; do
        text $size >in.jsonl
        for kind in gz zst; do
            for jobs in 1 2 7; do
                deepmap cat -j $jobs in.jsonl -o $jobs.jsonl.$kind
                cmp 1.jsonl.$kind $jobs.jsonl.$kind
            done
        done
        zstd -dc 7.jsonl.zst | cmp - in.jsonl
        holds "$(zstd -lv 7.jsonl.zst 2>&1)" $'Zstandard Frames: 1\n'
        # This reads a single member.
        python3 -c 'import sys, zlib
sys.stdout.buffer.write(zlib.decompress(sys.stdin.buffer.read(), 31))' <7.jsonl.gz | cmp - in.jsonl
    done
}

@test "the option --level sets the compression, within each codec's range" {
    text 1000000 >in.jsonl
    for kind in gz zst; do
        deepmap cat in.jsonl --level 1 -o fast.jsonl.$kind
        deepmap cat in.jsonl --level 9 -o small.jsonl.$kind
        [ "$(wc -c <small.jsonl.$kind)" -lt "$(wc -c <fast.jsonl.$kind)" ]
        deepmap cat small.jsonl.$kind | cmp - in.jsonl
    done
    fails 2 "from 1 to 9 for gzip" deepmap cat in.jsonl --level 10 -o out.jsonl.gz
    fails 2 "from 1 to 22 for zstd" deepmap cat in.jsonl --level 23 -o out.jsonl.zst
    fails 2 "--level needs a compressed output" deepmap cat in.jsonl --level 3
}

@test "hundreds of open compressed files share a few threads" {
    awk 'BEGIN { for (i = 0; i < 28000; i++) printf "{\"k\":%d,\"text\":\"%01000d\"}\n", i % 200, i }' >in.jsonl
    for kind in gz zst; do
        mkfifo feed.$kind
        "$BIN/chunk" -j 3 -S 8G --by k -o "out/{key}.jsonl.$kind" <feed.$kind >/dev/null &
        {
            cat in.jsonl
            threads=$(awk '/^Threads/ { print $2 }' "/proc/$!/status")
        } >feed.$kind
        wait $!
        # The main one, the pool's two, and one for a sanitizer.
        [ "$threads" -le 4 ]
        deepmap cat out/*.$kind | sort | cmp - <(sort in.jsonl)
    done
}

@test "a failure while threads compress leaves nothing" {
    { text 6000000 && echo '{"a":'; } >in.jsonl
    for kind in gz zst; do
        fails 1 "in.jsonl:375001" deepmap cat -j 3 in.jsonl -o out.jsonl.$kind
    done
    same "$(ls -A)" in.jsonl
}

@test "a tar archive is refused by name, bare or under any compression" {
    seq 3 >a.txt
    for format in gnu ustar pax; do
        tar --format=$format -cf x.tar a.txt
        fails 1 "x.tar: is a tar archive" shuffle x.tar
    done
    for tool in gzip zstd xz bzip2; do
        $tool <x.tar >x.tar.z
        fails 1 "is a tar archive" deepmap cat x.tar.z
    done
    fails 1 "is a tar archive" chunk -l 9 < <(head -c 200 x.tar && sleep 0.2 && tail -c +201 x.tar)
    printf '%257sustar  \n' '' >text
    shuffle text | cmp - text
}

@test "a zstd window that does not fit in memory is named as the cause" {
    needs_plain_build
    seq 3 | zstd --long=31 >small.zst
    (ulimit -v 500000 && fails 1 "the zstd data's window of 2 GiB" shuffle small.zst)
    # Like a cgroup's, this limit refuses no allocation.
    (ulimit -m 30000 && gives '[1,2,3]\n' chunk -l 9 small.zst)
    { yes 1234567890 || true; } | head -c 44000000 | zstd -1 --long=31 >large.zst
    (ulimit -m 30000 && fails 1 "the zstd data's window of 2 GiB" deepmap cat large.zst)
}

@test "only a file that is mapped is counted against -S" {
    python3 -c 'import base64, random, sys
sys.stdout.buffer.write(base64.encodebytes(random.Random(1).randbytes(9000000)))' >in.txt
    zstd -q in.txt
    # It fits in 24M but not in 15M, and no scratch file can be made.
    shuffle -s 1 -S 24M -T nowhere in.txt.zst | cmp - <(shuffle -s 1 in.txt)
    fails 1 nowhere shuffle -s 1 -S 15M -T nowhere in.txt.zst
}
