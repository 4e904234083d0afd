#!/usr/bin/env bats
# feedmill-slurm, under both its names, against stand-ins for Slurm's commands. tests/slurm has the real ones.
load setup
load stages

# The stand-in runs an array at once, and like sbatch --wait exits 0 whatever becomes of it.
fake_slurm() {
    mkdir bin
    printf '#!/bin/sh\necho "$*" >>asked\ncat config\n' >bin/scontrol
    echo "MaxArraySize            = 3" >config
    printf '#!/bin/sh\necho "$*" >>cancelled\n' >bin/scancel
    cat >bin/sbatch <<'END'
#!/usr/bin/env bash
echo "$*" >>submitted
for word; do
    case $word in
    --array=0-*) last=${word#*0-} ;;
    --output=*) log=${word#*=} ;;
    -* | far) ;;
    *) break ;;
    esac
    shift
done
echo "This site charges by the hour"
echo "$(wc -l <submitted);main"
for ((i = 0; i <= ${last%\%*}; i++)); do
    [ "$4 $i" = "${LOST:-}" ] || SLURM_ARRAY_TASK_ID=$i bash "$@" >"${log/\%a/$i}" 2>&1 || true
done
END
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
}

@test "feedmill-slurm shuffle submits three dependent arrays, then prints the manifest and removes the work folder" {
    fake_slurm
    make_lines
    feedmill-slurm shuffle --tasks 7 --work a/work --sbatch '--comment=a b' --sbatch=--mem=1G --max-running=2 \
        -s -q -o 'out/{n}' ./*.txt >manifest
    cat out/* | cmp - <(shuffle -s -q ./*.txt)
    same "$(jq -r .path manifest)" "$(find out -type f | sort)"
    same "$(grep -c -- '--comment=a b --mem=1G .*--kill-on-invalid-dep=yes --array=0-2%2' submitted)" 3
    same "$(grep -o -e 'afterok:[^ ]*' -e --wait submitted | xargs)" "afterok:1 afterok:2 --wait"
    [ ! -e a/work ]
}

@test "success is judged by the marks, and a second run submits only what is left" {
    fake_slurm
    make_lines
    job=(feedmill-slurm shuffle --tasks 3 --work work -o 'out/{n}' ./*.txt)
    LOST='gather 1' fails 1 "gather stage is unfinished, with 1 of 3 tasks to go" "${job[@]}" -s 1
    holds "$(cat cancelled)" "--clusters=main 3"
    rm submitted
    fails 1 '--seed is "2" here' "${job[@]}" -s 2
    "${job[@]}" -s 1 >manifest
    same "$(grep -o -e '--job-name=[^ ]*' -e '--array=[^ ]*' -e afterok submitted | xargs)" \
        "--job-name=shuffle-gather --array=0-0"
    same "$(wc -l <manifest)" 3
    cat out/* | cmp - <(shuffle -s 1 ./*.txt)
}

@test "feedmill-slurm takes the command before or after its own options" {
    fake_slurm
    make_lines
    feedmill-slurm shuffle --tasks 3 --work work -s 1 -o 'out/{n}' ./*.txt >manifest
    cat out/* | cmp - <(shuffle -s 1 ./*.txt)
    feedmill-slurm --tasks 2 --work work -q shuffle -s 2 --force -o 'out/{n}' ./*.txt >manifest
    cat out/* | cmp - <(shuffle -s 2 ./*.txt)
    same "$(feedmill-slurm --version)" "$(shuffle --version | sed 's/shuffle/feedmill-slurm/')"
}

@test "feedmill-slurm runs dedupe's stages, and resumes them" {
    fake_slurm
    for i in 1 2 3 4; do seq -f '{"-q":"a b c d %.0f"}' "$i" $((i * 9)) >"$i.jsonl"; done
    job=(--near --by -q --tasks 4 --work work -o 'out/{n}' --report 'why/{n}' ./*.jsonl)
    LOST='match 1' fails 1 "match stage is unfinished" feedmill-slurm deepmap dedupe "${job[@]}"
    feedmill-slurm dedupe "${job[@]}" >manifest
    same "$(grep -o -e '--job-name=[^ ]*' submitted | cut -d - -f 5 | xargs)" "hash match write match write"
    deepmap dedupe --near --by=-q --report why.all ./*.jsonl | cmp - <(cat out/*)
    cat why/* | cmp - why.all
    same "$(wc -l <manifest)" 4
    [ ! -e work ]
}

@test "arrays keep within the limits of the cluster that is named" {
    fake_slurm
    make_lines
    job=(feedmill-slurm shuffle --tasks 5 --work work -s 1 -q --force -o 'out/{n}' ./*.txt)
    echo "SchedulerParameters     = defer,max_array_tasks=2,max_rpc_cnt=1" >>config
    "${job[@]}" --sbatch=--clusters=far >/dev/null
    "${job[@]}" --sbatch=-Mfar >/dev/null
    "${job[@]}" --sbatch=-M --sbatch=far --sbatch=--mem=1G >/dev/null
    SBATCH_CLUSTERS=far "${job[@]}" >/dev/null
    same "$(uniq -c asked | xargs)" "4 --clusters=far show config"
    same "$(grep -o -e '--array=[^ ]*' submitted | sort -u)" --array=0-1
    cat out/* | cmp - <(shuffle -s 1 ./*.txt)
    rm submitted
    fails 2 "name one cluster" "${job[@]}" --sbatch=--clusters=a,b
    SLURM_CLUSTERS=all fails 2 "name one cluster" "${job[@]}"
    echo "MaxArraySize            = 0" >config
    fails 1 "allows no job arrays" "${job[@]}"
    [ ! -e submitted ]
}

@test "a task's message is shown when the logs go elsewhere" {
    fake_slurm
    seq 5 | gzip | head -c 20 >cut.txt.gz
    job=(feedmill-slurm shuffle --tasks 1 --work work -s 1 -o 'out/{n}' cut.txt.gz)
    fails 1 "shuffle: cut.txt.gz" "${job[@]}" --sbatch=--output=mine-%a
    SBATCH_OUTPUT=other-%a fails 1 "shuffle: cut.txt.gz" "${job[@]}"
    [ -e mine-0 ]
    [ -e other-0 ]
}

@test "wrong usage is refused before anything is submitted" {
    fake_slurm
    seq 3 >a
    job=(feedmill-slurm shuffle --tasks 2 --work work -s 1 -o 'out/{n}')
    fails 2 "--tasks N is needed" feedmill-slurm shuffle --work work -s 1 a
    fails 2 "--work DIR is needed" feedmill-slurm shuffle --tasks 2 -s 1 a
    fails 2 "needs a whole number" feedmill-slurm shuffle --tasks 'x[0]' --work work a
    fails 2 "needs -o" feedmill-slurm shuffle --tasks 2 --work work -s 1 a
    fails 2 "--sbatch needs an argument" "${job[@]}" a --sbatch
    for word in --array=1-2 --arr=1 -Ha1 -W --test --version; do
        fails 2 "cannot pass ${word%%=*}" "${job[@]}" --sbatch="$word" a
    done
    for quiet in --quiet --qui -Q -HQ; do
        fails 2 "hides the job's id" "${job[@]}" --sbatch="$quiet" a
    done
    for command in '' chunk deepmap 'deepmap cat'; do
        # shellcheck disable=SC2086 # it is several words
        fails 2 "be 'shuffle' or 'deepmap dedupe'" feedmill-slurm $command --tasks 2 --work work
    done
    fails 2 "--stage is set here" "${job[@]}" --stage count a
    fails 2 "cannot be used with --head-count" "${job[@]}" -n 5 a
    fails 2 "unknown option '--mem'" "${job[@]}" --mem=1G a
    fails 2 "a file that every node can read" "${job[@]}" --files-from -
    fails 1 "missing" "${job[@]}" missing
    [ ! -e submitted ]
    [ ! -e work ]
}

@test "feedmill-slurm has a version, and its page has every option of its help" {
    same "$(feedmill-slurm --version)" "$(shuffle --version | sed 's/shuffle/feedmill-slurm/')"
    options=$(feedmill-slurm --help | sed -n 's/^  \(-., \|    \)--\([a-z-]*\)[ A-Z]*  .*/\2/p')
    holds "$options" sbatch
    for option in $options; do
        grep -qE -- "Fl -$option( |$)" "$ROOT/man/feedmill-slurm.1"
    done
}
