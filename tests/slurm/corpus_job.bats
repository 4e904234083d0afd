#!/usr/bin/env bats
# The corpus job of feedmill-slurm(1), as that page has it, on the private cluster.
load ../cli/setup
load cluster
load tasks

# example START: the page's literal block whose first line starts so.
example() {
    awk -v start="$1" '/^\.Ed$/ { taken = 0 } opened && index($0, start) == 1 { taken = 1 }
        taken { gsub(/\\e/, "\\"); print } { opened = /^\.Bd -literal/ }' "$ROOT/man/feedmill-slurm.1"
}

@test "filter, near-dedupe, shuffle and tokenise, with a task killed, give the one-machine tokens" {
    mkdir in
    # shellcheck disable=SC2016 # split sets FILE
    "$ROOT/tests/tools/dedupe-model" sample 4 3000 |
        split -l 500 -d --filter 'gzip >"$FILE.jsonl.gz"' - in/
    find in -type f | sort >corpus.txt
    cp "$DATA/sample/tokenizer.json" .
    example '#!/bin/bash' | sed -e "s|^export tasks=.*|export tasks=4 parts=7 end='</s>'|" \
        -e '/^export SBATCH_MEM/d' -e 's/ids=100000000/ids=3000/' >job
    watch_tasks deepmap
    echo '--stage match --task 2/4' >stall
    PATH=$PWD/bin:$PATH may_fail timeout 200 bash job 2>messages 3>&- &
    script=$!
    within 120 has_hidden_file work .match-00002
    kill -KILL "$(cat stalled)"
    status=0
    wait "$script" || status=$?
    same "$status" 1
    holds "$(cat messages)" "the match stage is unfinished, with 1 of 4 tasks to go"
    within 30 queue_is_empty

    rm stall started
    PATH=$PWD/bin:$PATH timeout 200 bash job
    same "$(grep -o -e ' filter ' -e '--stage [a-z]*' started | sort | uniq -c | xargs)" \
        "1 --stage match 4 --stage write"
    example 'deepmap filter' | end='</s>' bash -e -o pipefail >/dev/null
    cat tokens/* | cmp - all.bin
    same "$(jq -r .path manifest.jsonl)" "$(find tokens -type f | sort)"
    [ "$(wc -l <manifest.jsonl)" -gt 4 ]
    long=$(zstd -dc long/* | wc -l)
    unique=$(zstd -dc unique/* | wc -l)
    [ "$long" -lt 3000 ]
    [ "$unique" -lt "$long" ]
    same "$(jq -s 'map(.records) | add' manifest.jsonl)" "$unique"
    [ ! -e work ]
}

@test "dedupe --lines gives the one-machine text and report" {
    for n in {1..600}; do
        printf '{"text":"Menu\\nline %d\\n\\nLINE %d"}\n' $((n * n % 457)) $((n % 301))
    done | split -l 100 -d --additional-suffix .jsonl - in
    job=(--lines --words --at text in*.jsonl)
    deepmap dedupe "${job[@]}" -o out.all --report why.all
    [ "$(grep -c Menu out.all)" = 1 ]
    [ "$(wc -l <out.all)" -lt 600 ]
    timeout 200 feedmill-slurm deepmap dedupe --tasks 3 --work work "${job[@]}" \
        -o 'out/{n}.jsonl' --report 'why/{n}.jsonl' >manifest.jsonl
    cat out/* | cmp - out.all
    cat why/* | cmp - why.all
}
