#!/usr/bin/env bats
# How every command writes, and speaks.
load setup

@test "an output may be the input, and keeps its mode" {
    seq 300000 >data
    chmod 640 data
    shuffle -s 1 data -o data
    seq 300000 | shuffle -s 1 | cmp - data
    same "$(stat -c %a data) $(ls -A)" "640 data"
    (umask 027 && shuffle data -o new)
    same "$(stat -c %a new)" 640
}

@test "a failure leaves the old file and nothing else" {
    echo old >out.csv
    fails 1 "never closed" shuffle -o out.csv <<<$'a\n"b'
    same "$(ls -A) $(cat out.csv)" "out.csv old"
    fails 1 "nowhere/out: cannot create: No such file" shuffle -o nowhere/out /dev/null
}

@test "a symlink is followed, even to a file that is not there yet" {
    mkdir real links
    ln -s ../real/data links/data
    shuffle -o links/data <<<a
    shuffle -o links/data <<<b
    [ -L links/data ]
    gives 'b\n' cat real/data
}

@test "a FIFO and /dev/stdout are written directly" {
    mkfifo pipe
    shuffle -o pipe <<<a 3>&- &
    gives 'a\n' cat pipe
    wait $!
    echo first >log
    shuffle -o /dev/stdout <<<second >>log
    gives 'first\nsecond\n' cat log
}

@test "a name ending in .gz or .zst is compressed" {
    seq 200000 >in
    shuffle -s 1 in -o out.GZ
    shuffle -s 1 in -o out.zst
    gzip -dc <out.GZ | cmp - <(shuffle -s 1 in)
    zstd -dc out.zst | cmp - <(shuffle -s 1 in)
    shuffle /dev/null -o empty.zst
    zstd -tq empty.zst
}

@test "a full disk, for the output or for scratch, is exit 1 with the cause" {
    seq 100000 >in
    fails 1 "/dev/full: cannot write: No space left on device" shuffle in -o /dev/full
    fails 1 "cannot write a scratch file: File too large; choose another folder with -T" \
        bash -c 'ulimit -f 50 && shuffle -S 64K -T . in'
    fails 1 "missing: cannot create a scratch file" env TMPDIR=missing shuffle -S 64K in
    fails 1 "out: cannot write: File too large" bash -c 'ulimit -f 50 && shuffle in -o out'
    same "$(ls -A)" in
}

@test "a closed pipe ends the command silently by SIGPIPE, even if that was ignored" {
    trap '' PIPE
    { shuffle -r <<<a 2>said || echo $? >status; } | head -1
    same "$(cat status said)" 141
}

@test "a mapped file that shrinks is an error and not a crash" {
    for size in 1000 2688890; do
        seq 400000 >in
        { may_fail shuffle in 2>said || echo $? >status; } | { head -c 1 && truncate -s $size in && cat; } >/dev/null
        same "$(cat status)" 1
        holds "$(cat said)" shrank
        rm status
    done
}

@test "a mapped file that is rewritten in place is an error" {
    seq 400000 >in
    { may_fail shuffle in 2>said || echo $? >status; } | { head -c 1 && seq 500000 999999 >in.new && dd if=in.new of=in conv=notrunc status=none && cat; } >/dev/null
    same "$(cat status)" 1
    holds "$(cat said)" "changed while it was being read"
}

@test "an input that is also standard output is refused" {
    seq 9 >in
    fails 1 "is also standard output" sh -c 'shuffle --pool-size 2 in >>in'
}

@test "only the name that the user wrote says how to compress, and must not lie" {
    printf '{"f":"%s"}\n' a.gz b.zip | chunk --by f -o '{key}' >/dev/null
    gives '{"f":"a.gz"}\n{"f":"b.zip"}\n' cat a.gz b.zip
    fails 2 "cannot write .xz files" chunk -l 1 -o '{n}.csv.xz' /dev/null
    fails 2 "cannot be a .parquet file" deepmap cat --to jsonl -o out.parquet /dev/null
}

@test "messages escape control characters" {
    fails 1 'a\nb\x1b[31m: cannot open' shuffle $'a\nb\e[31m'
}

@test "--quiet silences notes and warnings but not errors" {
    printf 'Title\na,b\nx,y\n' >in.csv
    same "$(shuffle -q in.csv 2>&1 >/dev/null)" ""
    fails 1 "cannot open" shuffle -q missing
}

@test "--progress shows work that lasts over a second, and no other" {
    { seq 30000 && sleep 1.2 && seq 30000; } | chunk --progress -l 9 2>said >/dev/null
    [[ $(cat said) =~ ^chunk:\ reading\ [0-9.]+\ KiB\ at\ [0-9.]+\ [KM]iB/s$ ]]
    seq 30000 | chunk -l 9 2>said >/dev/null
    same "$(cat said)" ""
}

@test "options are never abbreviated or silently given twice" {
    fails 2 "unknown option '--head'; did you mean '--head-count'?" shuffle --head 3
    fails 2 "unknown option '-Y'" shuffle -Y
    fails 2 "--seed needs an argument" shuffle -s
    fails 2 "--repeat takes no argument" shuffle --repeat=3
    fails 2 "--by is given twice" chunk --by a --by b -o '{key}'
    fails 2 "the choices are lines, jsonl, json, csv, tsv, parquet, wet, text; did you mean 'csv'?" shuffle -f cvs
    fails 2 "a size above 0" shuffle -S 12Q
    echo a >-r
    gives 'a\n' shuffle -qs1 -- -r
}

@test "every command has help with examples first, a version and completions" {
    for source in "$ROOT"/cmd/*.c; do
        command=$(basename "$source" .c)
        same "$("$command" -h | sed -n 3p)" "Examples:"
        [[ $("$command" --version) =~ ^$command\ \(feedmill\)\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
        same "$(bash -c "$("$command" --completions bash)
            COMP_WORDS=($command x --qui) COMP_CWORD=2
            _feedmill_$command $command --qui x
            echo \${COMPREPLY[*]}")" "--quiet"
    done
}
