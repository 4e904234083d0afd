#!/usr/bin/env bats
# --task without --stage: a share of the files, and {task} in the names of outputs.
load setup

make_records() {
    for i in 1 2 3 4 5; do seq -f "{\"n\":$i%.0f}" $((i * 20)) >"$i.jsonl"; done
}

@test "the tasks of deepmap cover the files once, in order, and an empty share succeeds" {
    make_records
    deepmap filter --at .n --min 200 --rejects gone.all ./*.jsonl >out.all
    for tasks in 1 3 9; do
        rm -rf out gone
        for ((i = 0; i < tasks; i++)); do
            deepmap filter --at .n --min 200 --task "$i/$tasks" -o 'out/{task}.jsonl.gz' \
                --rejects 'gone/{task}' ./*.jsonl </dev/null
        done
        same "$(ls out)" "$(seq -f %05.0f.jsonl.gz 0 $((tasks - 1)))"
        gzip -dc out/* | cmp - out.all
        cat gone/* | cmp - gone.all
    done
}

@test "shares are those of the stages, also from a list" {
    make_records
    ls ./*.jsonl >list
    for i in 0 1 2; do
        shuffle --stage count --task "$i/3" --work work -s 1 --files-from list
        same "$(deepmap scale 2 --task "$i/3" --files-from list | wc -l)" "$(jq .records "work/count-0000$i")"
    done
}

@test "the tasks of chunk write their own sets, with stable splits too" {
    make_records
    chunk --split a=1,b=1 --stable --group . -s 1 -o 'all/{split}' ./*.jsonl >/dev/null
    for i in 0 1 2 3 4 5 6; do
        chunk --split a=1,b=1 --stable --group . -s 1 --task "$i/7" -q -o 'out/{split}/{{task}}{task}' ./*.jsonl
        chunk -l 50 --task "$i/7" -o 'parts/{task}-{n}' ./*.jsonl
        chunk -l 1 --task "$i/7" ./*.jsonl >>batches
    done >/dev/null
    [ -e 'out/a/{task}00002' ]
    cat out/a/* | cmp - all/a
    cat parts/* | cmp - <(cat ./*.jsonl)
    chunk -l 1 ./*.jsonl | cmp - batches
}

@test "every task checks a table's header against the first file's" {
    printf 'a,b\n1,2\n' >1.csv
    printf 'a,c\n3,4\n' >2.csv
    fails 1 "2.csv:1:" chunk -l 5 --task 1/2 -o '{task}-{n}.csv' 1.csv 2.csv
}

@test "on standard input --task only fills {task}" {
    seq 3 | deepmap cat --task 2/4 -o 'a{task}.jsonl'
    gives '1\n2\n3\n' cat a00002.jsonl
    seq 3 | chunk -l 5 --task 3/4 -o 'b{task}-{n}' >/dev/null
    gives '1\n2\n3\n' cat b00003-00000
    gives '' deepmap check --at .n --type number --task 0/4 </dev/null
    gives '' deepmap resolve --task 0/4 </dev/null
    gives '' chunk -l 5 --task 0/4 -o 'c{task}-{n}' </dev/null
}

@test "what needs all the records refuses --task" {
    make_records
    fails 2 "use --stage" deepmap dedupe --task 0/2 1.jsonl
    fails 2 "--task cannot be used with --slurp" deepmap collate --slurp --task 0/2 1.jsonl
    fails 2 "it needs all the records" deepmap check --at .n --unique --task 0/2 1.jsonl
    fails 2 "add --stable" chunk --split a=1,b=1 --task 0/2 -o '{task}{split}' 1.jsonl
    fails 2 "add --stable" chunk --folds 2 --task 0/2 -o '{task}{fold}{split}' 1.jsonl
    fails 2 "{task} needs --task" chunk -l 2 -o '{task}{n}' 1.jsonl
    fails 2 "standard input" deepmap cat --task 0/2 1.jsonl -
    fails 1 "not a regular file" deepmap cat --task 0/2 1.jsonl <(seq 3)
    fails 2 "--task needs I/N" deepmap cat --task 2/2 1.jsonl
}

@test "a task's file that other tasks would write over is refused" {
    fails 2 "'same.jsonl' has no task number" deepmap cat --task 1/2 -o same.jsonl <<<1
    fails 2 "'v12.jsonl' has no task number" deepmap cat --task 1/2 -o v12.jsonl <<<1
    fails 2 "'rest' has no" deepmap filter --min 2 --task 1/2 -o '{task}' --rejects rest <<<1
    fails 2 "'bad' has no" chunk -l 1 --task 1/2 -o '{task}-{n}' --bad-records bad <<<1
    fails 2 "'{n}' has no" chunk -l 1 --task 0/2 -o '{n}' <<<1
    same "$(ls -A)" ""
    same "$(deepmap cat --task 0/1 -o same.jsonl <<<1 2>&1)" ""
    same "$(deepmap cat --task 1/2 -o part-001.jsonl <<<1 2>&1)" ""
    same "$(deepmap cat --task 1/2 -o part-1.jsonl <<<1 2>&1)" ""
    same "$(deepmap cat --task 1/2 -o /dev/null <<<1 2>&1)" ""
}

@test "a name with several numbers belongs to one task, by the last that could be a task's" {
    mkdir run0 run1
    for i in 0 1; do
        deepmap cat --task $i/2 -o run1/part$i.jsonl <<<$i
        deepmap cat --task $i/2 -o run0/$i-of-2.jsonl <<<$i
        deepmap cat --task $i/2 -o 'run{task}/part0.jsonl' <<<$i
    done
    fails 2 "'run1/part0.jsonl' would be the name of task 0" deepmap cat --task 1/2 -o run1/part0.jsonl <<<9
    fails 2 "name of task 1" deepmap filter --min 2 --task 0/2 -o '{task}' --rejects run0/1-of-2.jsonl <<<1
    fails 2 "name of task 0" chunk -l 1 --force --task 1/2 -o 'run1/part0-{n}' <<<9
    same "$(cat run0/* run1/* run0000[01]/* | xargs)" "0 1 0 1 0 1"
}
