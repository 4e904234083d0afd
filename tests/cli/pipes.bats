#!/usr/bin/env bats
# What a pipe says besides its bytes, and what happens when it says nothing.
load setup

# in_shell SCRIPT: its status is that of the pipe's last command.
in_shell() {
    may_fail bash -c "$1"
}

# mode COMMAND...: the mode of the pipe that it wrote to, once it has ended.
mode() {
    { may_fail "$@" 2>/dev/null || true; } | { cat >/dev/null && stat -L -c %a /dev/stdin; }
}

data() {
    seq -f '{"label":%g}' 1000 >t.jsonl
    sed '501s/}//' t.jsonl >b.jsonl
    cp t.jsonl before
    printf 'id,text\n1,"a\nb"\n2,c\n3,d\n' >a.csv
}

FAILED='an earlier command in the pipe failed'

@test "a command that fails costs the next one's output nothing" {
    data
    fails 1 "$FAILED" in_shell 'deepmap filter --at lable --min 1 t.jsonl | deepmap dedupe -o t.jsonl'
    for reader in 'deepmap cat' shuffle 'deepmap stats' 'deepmap dedupe --allow-empty' 'chunk --force' \
        'deepmap cat -f jsonl --bad-records bad' 'namebatch counts -f lines' 'scopegen names' \
        'modelname result' 'shuffle | deepmap cat' 'deepmap exec cat'; do
        fails 1 "$FAILED" in_shell "deepmap cat -f jsonl b.jsonl | $reader -o t.jsonl"
    done
    same "$(grep -c "$FAILED" <<<"${message:?}")" 1
    fails 1 "$FAILED" in_shell 'shuffle --no-such-option | shuffle --allow-empty -o t.jsonl'
    fails 1 "$FAILED" in_shell 'shuffle before <(deepmap cat b.jsonl) -o t.jsonl'
    fails 1 "$FAILED" in_shell 'deepmap filter --at label --not-in <(deepmap cat b.jsonl) t.jsonl -o t.jsonl'
    fails 1 "$FAILED" in_shell 'deepmap cat b.jsonl -o /dev/fd/3 3>&1 >&- | shuffle -o t.jsonl'
    fails 1 "$FAILED" in_shell 'deepmap cat b.jsonl --to csv | deepmap cat -o t.jsonl'
    cmp t.jsonl before
    same "$(ls -A)" "$(printf '%s\n' a.csv b.jsonl before t.jsonl)"
}

@test "half a data set does not replace a good set of shards" {
    data
    chunk -l 100 -o 's/{n}.jsonl' t.jsonl >manifest
    fails 1 "$FAILED" in_shell "deepmap cat -f jsonl b.jsonl | chunk -l 100 --force -o 's/{n}.jsonl'"
    chunk --verify manifest
    same "$(find s -type f | wc -l)" 10
}

@test "the mark outlives SIGKILL" {
    data
    mkfifo gate
    exec 7<>gate
    echo 1 >&7
    # shellcheck disable=SC2016 # for the inner shell
    fails 1 "$FAILED" in_shell '{ "'"$BIN"'/deepmap" cat gate & echo $! >pid; wait; } |
        { read -r _; until [ -s pid ]; do sleep 0.01; done; kill -KILL "$(cat pid)"; shuffle --allow-empty -o t.jsonl; }'
    cmp t.jsonl before
}

@test "only success clears the mark, and only the command that set it" {
    data
    same "$(mode deepmap cat t.jsonl) $(mode shuffle --help)" "600 600"
    for command in shuffle chunk deepmap namebatch modelname scopegen; do
        [ $((8#$(mode $command --wrong) & 8#1000)) -ne 0 ]
    done
    same "$(mode bash -c 'chmod +t /dev/stdout; deepmap cat t.jsonl')" 1600
    fails 1 "$FAILED" in_shell '{ deepmap cat b.jsonl; deepmap cat t.jsonl; } | shuffle -o out'
    # The first writer succeeds only after the second has failed.
    mkfifo gate
    fails 1 "$FAILED" in_shell '{ deepmap cat gate & exec 8>gate; deepmap cat nosuch; exec 8>&-; wait; } | shuffle -o out'
    [ ! -e out ]
    for _ in {1..40}; do echo a.csv; done | xargs -P 8 -n 1 deepmap cat --to csv | shuffle -o out
}

@test "a reader that stops early, cat between, and a named FIFO see no failure" {
    data
    for jobs in 1 4; do
        same "$(in_shell "deepmap cat b.jsonl 2>&- | chunk -j $jobs -l 9 --take 2")" '[{"label":1},{"label":2}]'
    done
    same "$(sed -n '490,$p' b.jsonl | in_shell 'deepmap cat --to csv 2>&- | chunk -l 9 --take 1')" '[{"label":"490"}]'
    in_shell 'deepmap cat b.jsonl | cat | shuffle -o half'
    same "$(wc -l <half)" 500
    mkfifo -m 644 named
    may_fail deepmap cat b.jsonl >named &
    shuffle named -o half
    wait $! || true
    same "$(stat -c %a named) $(wc -l <half)" "644 500"
}

@test "where fchmod is refused, a pipe works as plain bytes" {
    needs_plain_build
    data
    strace -o trace -e inject=fchmod:error=EPERM "$BIN/deepmap" cat t.jsonl | shuffle -o out
    grep -q 'fchmod.*INJECTED' trace
    same "$(sort out)" "$(sort t.jsonl)"
}

@test "a pipe says that it carries CSV, TSV or one array, and -f still wins" {
    data
    shuffle -s 1 a.csv -o once.csv
    shuffle -s 1 a.csv | shuffle -s 2 | cmp - <(shuffle -s 2 once.csv)
    shuffle -s 2 <(sleep 0.2 && shuffle -s 1 a.csv) | cmp - <(shuffle -s 2 once.csv)
    for format in csv tsv; do
        deepmap cat --to $format t.jsonl -o "t.$format"
        deepmap cat --to $format t.jsonl | deepmap tally --by label | cmp - <(deepmap tally --by label "t.$format")
    done
    gives '{"id":"2"}\n' deepmap filter --at id --in <(deepmap cat --to csv a.csv) <<<'{"id":"2"} {"id":"7"}'
    deepmap dedupe --verbatim a.csv | chunk -l 2 | cmp - <(chunk -l 2 a.csv)
    deepmap cat --to json t.jsonl | shuffle -s 1 | cmp - <(shuffle -s 1 t.jsonl)
    shuffle -s 1 --to json t.jsonl | chunk -l 9 | cmp - <(shuffle -s 1 t.jsonl | chunk -l 9)
    shuffle -s 1 a.csv | shuffle -s 2 -o out.parquet
    deepmap cat out.parquet | cmp - <(shuffle -s 2 once.csv | deepmap cat)
    same "$(shuffle -s 1 a.csv | deepmap cat -f lines | head -1)" '"id,text"'
    fails 2 "the input is csv" in_shell 'shuffle a.csv | shuffle -o out.jsonl'
}

@test "lines, JSON Lines and rows with no header get no mark of their format" {
    data
    seq 9 >lines
    printf '1,2\n3,4\n' >bare.csv
    same "$(mode shuffle lines) $(mode shuffle t.jsonl) $(mode shuffle --no-header bare.csv)" "600 600 600"
    seq 9 | shuffle -s 1 | chunk -l 2 | cmp - <(seq 9 | shuffle -s 1 | cat | chunk -l 2)
}

@test "a pipe that brought no record replaces no data, unless --allow-empty is given" {
    for command in shuffle 'deepmap cat' 'deepmap dedupe' 'deepmap stats' 'namebatch counts' \
        'scopegen names' 'modelname parse' 'deepmap cat --task 0/1'; do
        echo 1 >out
        fails 1 "--allow-empty" in_shell "true | $command -o out"
        fails 1 "--allow-empty" in_shell "$command -o out </dev/null"
        gives '1\n' cat out
        in_shell "true | $command -o out --allow-empty"
        [ "$(cat out)" != 1 ]
        in_shell "rm out; true | $command -o out && : >out && true | $command -o out"
    done
    data
    fails 1 "'a.csv' is left as it was" in_shell 'echo id,text | shuffle -o a.csv'
    fails 1 "'t.jsonl' is left as it was" in_shell 'deepmap filter --min 1 --rejects t.jsonl <(true)'
    cmp t.jsonl before
    fails 1 "'t.jsonl' is left as it was" in_shell 'true | deepmap cat -f text -o t.jsonl'
    fails 1 "brought no record" in_shell 'shuffle before <(cat nosuch) -o t.jsonl'
    fails 1 "brought no record" in_shell 'true | chunk --force - before -o t.jsonl'
    shuffle before <(true) -o new.jsonl
    deepmap cat before <(true) --allow-empty -o t.jsonl
    deepmap cat before /dev/null -o t.jsonl
    cmp t.jsonl before
    true | shuffle -o none.gz
    true | shuffle -o none.gz
    : >empty
    shuffle empty -o t.jsonl
    [ ! -s t.jsonl ]
}

@test "what a command makes of an empty pipe replaces no data either" {
    echo 1 >out
    for maker in 'deepmap collate --slurp' 'deepmap cat -f text' 'deepmap cat --to json' 'namebatch vocab'; do
        fails 1 "--allow-empty" in_shell "true | $maker | deepmap cat -o out"
        fails 1 "--allow-empty" in_shell "true | $maker | deepmap cat | chunk -f jsonl --force -o out"
    done
    gives '1\n' cat out
    in_shell '{ true | deepmap cat; echo 2 | deepmap cat; } | shuffle -o out'
    gives '2\n' cat out
    in_shell 'true | deepmap collate --slurp --allow-empty | deepmap cat -o out'
    [ "$(cat out)" != 2 ]
}

@test "a table, JSON that spans lines and a crawl are not taken for lines" {
    refused() {
        printf %b "$2" >in.txt
        for command in shuffle 'chunk -l 2 -o {n}'; do
            fails 1 "$1" in_shell "cat in.txt | $command"
            holds "$message" "-f lines"
        done
        fails 1 "$1" shuffle in.txt -o out
        [ ! -e out ]
        same "$(shuffle -f lines in.txt | sort)" "$(sort in.txt)"
    }
    refused '-f csv' 'text,label\n"a, b\nc",good\nd,bad\n'
    refused '-f csv' '\n"User ID";Price (EUR)\r\n1;2,5\r\n'
    refused '-f csv' ',a,b\n0,1,2\n1,3,4'
    refused '-f csv' 'Sales in May,,\nid,a,b\n1,2,3\n'
    refused '-f csv' 'a,b,c,d,e\n1,2,3,4\n1,2,3,4\n'
    refused '-f csv' 'Country,1960,1961\nPeru,5,6\n'
    refused '-f csv' 'sep=;\na;b\n1;2\n'
    refused '-f tsv' 'id\tx\n1\t"a\n2\tb\n'
    refused '-f json' '[\n  {\n    "a": 1\n  }\n]\n'
    refused '-f json' '[{"a":1},\n{"a":2}]\n'
    refused '-f json' '{\n  "a": 1\n}\n'
    refused '-f json' '[{"a": 1}, {"a": 2}]'
    refused WARC 'WARC/0.18\r\nWARC-Type: resource\r\n\r\n'
}

@test "plain text is taken for lines" {
    for text in 'Well, yes\nNo, no\nSo, so\n' '1,2\n3,4\n5,6\n' 'a,b\nc\nd,e\n' 'a\nb\nc\n' 'a,b\n' \
        'Mary,F,7065\nAnna,F,2604\n' 'a,1,2,3\nb,4,5,6\n' '[1,2]\n[3]\n' '[INFO] up\n[WARN] down\n' \
        '{"a":1\n{"a":2}\n' '{"a":1,"b":2}\n{"a":3,"b":4}' 'I ran.\tJe courais.\nGo on.\tVa.\n' \
        '/a/b.jpg,cat\n/a/c.jpg,dog\n' '\n\n'; do
        same "$(printf %b "$text" | shuffle | sort)" "$(printf %b "$text" | sort)"
    done
}

@test "what is taken for lines does not depend on how fast the pipe is" {
    slowly() { for part; do printf %b "$part" && sleep 0.1; done; }
    fails 1 '-f csv' shuffle < <(slowly i 'd,x\n' '1,2\n' '3,4\n')
    fails 1 '-f json' shuffle < <(slowly '[' '\n' '1,\n' '2]\n')
    same "$(slowly 'id,x\n1,2\n3,4\n' 'five\nsix\n' | shuffle | wc -l)" 5
}

@test "--bad-records fails if no record at all could be read" {
    printf '{"a":\nb\n' >in.jsonl
    echo 1 >out
    for command in 'deepmap cat' shuffle 'chunk --force --allow-empty'; do
        fails 1 "in.jsonl:1: invalid JSON" in_shell "$command --bad-records bad in.jsonl -o out"
        holds "$message" "no record at all"
    done
    same "$(cat out) $(echo *)" "1 in.jsonl out"
    echo 2 >>in.jsonl
    gives '2\n' deepmap cat --bad-records bad in.jsonl
}

@test "a chain is guarded as one command is" {
    data
    fails 1 "$FAILED" in_shell 'deepmap cat b.jsonl | deepmap cat then shuffle -o t.jsonl'
    fails 1 "$FAILED" in_shell 'deepmap cat b.jsonl then upper | shuffle --allow-empty -o t.jsonl'
    fails 1 "--allow-empty" in_shell 'true | deepmap dedupe --rejects t.jsonl then shuffle -o new'
    fails 1 "--allow-empty" in_shell 'true | shuffle then stats -o t.jsonl'
    fails 1 "--allow-empty" in_shell 'true | deepmap cat --task 0/1 then chunk --force -o t.jsonl'
    in_shell 'cat before | deepmap dedupe then chunk --force -o t.jsonl'
    fails 2 "one of several" deepmap dedupe t.jsonl before 'then' stats -o before
    fails 1 "-f csv" in_shell 'cat a.csv | shuffle then shuffle'
    fails 2 "needs a file of its own" deepmap cat t.jsonl 'then' dedupe --report t.jsonl 'then' shuffle
    fails 2 "needs a file of its own" deepmap dedupe --rejects r t.jsonl 'then' dedupe --rejects ./r
    fails 2 "read for --in" deepmap cat t.jsonl 'then' filter --at label --in before -o before
    fails 2 "one of several" deepmap cat t.jsonl before 'then' shuffle -o before
    fails 2 "chunk --tensor" deepmap cat t.jsonl 'then' chunk -l 4 -o '{n}.bin'
    cmp t.jsonl before
    shuffle -s 1 a.csv 'then' shuffle -s 2 | chunk -l 2 | cmp - <(shuffle -s 1 a.csv | shuffle -s 2 | chunk -f csv -l 2)
}

@test "if one of a chain's files cannot be given its name, those before it are put back" {
    data
    mkfifo in
    echo old >rejects.jsonl
    may_fail deepmap dedupe in --rejects rejects.jsonl --report why.jsonl 'then' shuffle -o out 2>said 3>&- &
    exec 9>in
    cat t.jsonl t.jsonl >&9
    mkdir out
    exec 9>&-
    wait $! || status=$?
    holds "$status $(cat said)" "1 deepmap: out: cannot rename into place"
    gives 'old\n' cat rejects.jsonl
    same "$(ls -A)" "$(printf '%s\n' a.csv b.jsonl before in out rejects.jsonl said t.jsonl)"
}
