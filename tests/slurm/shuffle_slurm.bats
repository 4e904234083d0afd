#!/usr/bin/env bats
# feedmill-slurm shuffle on the private cluster that tests/slurm/run starts.
load ../cli/setup
load cluster
load tasks

make_corpus() {
    mkdir in
    for i in 1 2 3 4 5; do
        seq -f "{\"file\":$i,\"line\":%.0f}" $((i * 3000)) | gzip >"in/$i.jsonl.gz"
    done
}

@test "the daemons listen on 127.0.0.1 alone" {
    ports=$(grep -o 'Port=[0-9]*' "$SLURM_CONF" | cut -d= -f2)
    same "$(wc -w <<<"$ports")" 3
    for port in $ports; do
        hex=$(printf %04X "$port")
        listening=$(awk -v end=":$hex$" '$4 == "0A" && $2 ~ end { print $2 }' /proc/net/tcp*)
        same "$listening" "0100007F:$hex"
    done
}

@test "a job with one task killed fails, resumes, and gives the one-machine bytes" {
    make_corpus
    watch_tasks shuffle
    job=(timeout 120 bin/feedmill-slurm shuffle --tasks 4 --parts 6 --work work -s 7
        -o 'out/part-{n}.jsonl.zst' in/*.gz)
    echo '--stage scatter --task 2/4' >stall
    "${job[@]}" >manifest 2>messages 3>&- &
    script=$!
    within 60 has_hidden_file work .scatter-00002
    kill -KILL "$(cat stalled)"
    status=0
    wait "$script" || status=$?
    same "$status" 1
    holds "$(cat messages)" "the scatter stage is unfinished, with 1 of 4 tasks to go"
    same "$(cat manifest)$(ls -A out)" ""
    has_hidden_file work .scatter-00002
    within 30 queue_is_empty
    same "$(cut -d' ' -f1 started | sort -u | xargs)" "n1 n2"

    rm stall started
    "${job[@]}" >manifest
    same "$(cut -d' ' -f4,6 started | sort | xargs)" \
        "gather 0/4 gather 1/4 gather 2/4 gather 3/4 scatter 2/4"
    zstd -dc out/* | cmp - <(shuffle -s 7 in/*.gz)
    same "$(jq -r .path manifest)" "$(find out -type f | sort)"
    same "$(jq -s 'map(.records) | add' manifest)" 45000
    jq -r '"\(.xxh64)  \(.path)"' manifest | xxhsum -c --quiet
    [ ! -e work ]
}

@test "more tasks than an array may hold, sbatch's options, and names that a shell would mangle" {
    # shellcheck disable=SC2016 # it must stay text
    odd='a b%j"$(touch ran)'\''*'
    mkdir "$odd"
    cd "$odd"
    watch_tasks shuffle
    for i in 1 2 3; do seq -f "$i,%.0f" 500 | sed '1i file,line' >"$odd$i.csv"; done
    timeout 120 bin/feedmill-slurm shuffle -q --tasks 8 --work "$odd" -s "$odd" -o "out/$odd{n}.csv" \
        --sbatch --job-name=mine --sbatch=--chdir=/ --max-running 4 -- ./*.csv >manifest 2>messages
    same "$(cat messages)" ""
    same "$(cut -d' ' -f2 started | sort | uniq -c | xargs)" "24 mine"
    same "$(wc -l <manifest)" 8
    tail -q -n +2 out/* | cmp - <(shuffle -s "$odd" ./*.csv | tail -n +2)
    [ ! -e ran ]
    [ ! -e "$odd" ]
}

@test "a task's error is shown, and no job is left waiting" {
    printf 'a,b\n1,2\n' >1.csv
    printf 'a,c\n3,4\n' >2.csv
    fails 1 "2.csv:1:" timeout 120 feedmill-slurm shuffle --tasks 2 --work work -s 1 -o 'out/{n}.csv' ./*.csv
    within 30 queue_is_empty
}

@test "what sbatch refuses is reported" {
    seq 10 >in
    fails 1 "sbatch did not take the count stage" timeout 120 feedmill-slurm shuffle --tasks 2 --work work \
        -s 1 -o 'out/{n}' --sbatch=--partition=none in
}

has_three_arrays() {
    [ "$(squeue -h -o %j | sort -u | wc -l)" = 3 ] && [ -s "$(echo work/slurm-run-*/gather.id)" ]
}

@test "stopping the script cancels its jobs" {
    seq 10 >in
    feedmill-slurm shuffle --tasks 2 --work work -s 1 -o 'out/{n}' --sbatch=--hold in 2>messages 3>&- &
    script=$!
    submitted=0
    within 30 has_three_arrays || submitted=$?
    kill "$script"
    status=0
    wait "$script" || status=$?
    same "$submitted $status" "0 143"
    within 30 queue_is_empty
    holds "$(cat messages)" "run the same command again to resume"
}

@test "with the user's own logs, a task's message is still shown" {
    seq 5 >a.txt
    seq 5 | gzip | head -c 20 >b.txt.gz
    SBATCH_WAIT=1 fails 1 "b.txt.gz" timeout 120 feedmill-slurm shuffle --tasks 2 --work work -s 1 \
        --sbatch=--output=out-%A-%a --sbatch=-e --sbatch=errors-%A-%a -o 'out/{n}' a.txt b.txt.gz
    holds "$(cat errors-*)" b.txt.gz
    within 30 queue_is_empty
}
