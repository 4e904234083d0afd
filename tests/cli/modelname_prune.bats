#!/usr/bin/env bats
# modelname prune: what goes, what stays, and what a failure leaves.
load setup
load modelname

# removes NAMES ARGUMENT...: the dry run lists NAMES and changes nothing, and --delete then removes
# exactly the files of those checkpoints.
removes() {
    local expected=$1 before path
    shift
    before=$(snapshot)
    same "$(names prune -q "$@")" "$expected"
    same "$(snapshot)" "$before"
    while read -r path; do
        before=$(awk -v gone="./$path" '{
            rest = substr($1, length(gone) + 1)
            if (index($1, gone) != 1 || rest !~ /^($|\/|\.(index|meta|data-))/) print
        }' <<<"$before")
    done < <(modelname prune -q "$@" -p path)
    same "$(names prune "$@" --delete)" "$expected"
    same "$(snapshot)" "$before"
}

# refuses STATUS PART ARGUMENT...: and changes nothing.
refuses() {
    local before
    before=$(snapshot)
    fails "$1" "$2" modelname prune "${@:3}" --delete
    same "$(snapshot)" "$before"
}

@test "the highest stay, whatever the file times" {
    trained r 400 600 800 1000
    find r -exec touch -d 2026-01-01 {} +
    holds "$(modelname prune r --keep 3 2>&1)" "--delete would remove 1 of 4"
    removes checkpoint-400 r --keep 3
    same "$(contents r)" "checkpoint-1000 checkpoint-600 checkpoint-800"
    removes "" r --keep 3
}

@test "the best stays, by its base name in the newest state" {
    best='"old/checkpoint-10"' trained r 10
    best='"/moved/from/here/checkpoint-5/"' trained r 5 15
    removes checkpoint-10 r --keep 1
}

@test "the best is found behind an unfinished checkpoint, and beside the checkpoints" {
    best='"C:\\run\\checkpoint\u002d1"' trained r 1 2 3 4
    put r/checkpoint-{5,6}/a
    : >r/checkpoint-6/trainer_state.json
    echo '{"best_model_checkpoint": "r/checkpoint-3"}' >r/trainer_state.json
    removes checkpoint-2 r --keep 1
}

@test "a link to another run does not hide this run's best" {
    best='"checkpoint-1"' trained r 1 2 3
    trained other 9
    ln -s ../other/checkpoint-9 r
    removes checkpoint-2 r --keep 1
}

@test "unfinished checkpoints stay and do not count" {
    archive r/epoch417.pt
    cut_archive r/epoch418.pt
    removes "" r --keep 1
    archive r/epoch2.pt
    cut_archive r/epoch1.pt
    removes epoch2.pt r --keep 1
}

@test "--keep-every and --protect keep more" {
    put r/step_{0,10,15,20,25,35,45,55,65,70}.pt
    removes "step_10.pt step_65.pt" r --keep 1 --keep-every 20 --protect step_15.pt \
        --protect r/step_25.pt --protect step_35 --protect 045 --protect "$PWD/r/step_55.pt/"
}

@test "a --protect that names nothing stops the run" {
    put r/step_{1,2,3}.pt
    refuses 1 "did you mean 'step_1.pt'" r --keep 1 --protect stpe_1.pt
    refuses 1 "for --protect" r --keep 1 --protect ''
    removes "" r --keep 3 --protect step_9.pt
}

@test "a bundle goes whole, and its neighbours stay" {
    bundle r/ckpt-{1,2,10,11}
    put r/ckpt-1.{meta,txt} r/graph.pbtxt
    removes "ckpt-1 ckpt-10" r --keep 1 --protect ckpt-2.index
    [ -e r/ckpt-1.txt ]
    bundle m/00000{1-a,2-b,2-c}
    put m/00000{1-a,2-b,2-c}.meta
    removes 000001-a m --keep 1
}

@test "a pattern that spells one file of a bundle takes all of it" {
    bundle r/ckpt-{1,2} r/ema-{1,2}
    refuses 1 "mixes 'ckpt-{n}' (tensorflow) and 'ema-{n}' (tensorflow)" r --keep 1
    removes ema-1 r --keep 1 --pattern 'ema-{n}.index'
}

@test "the targets of pointer files stay" {
    bundle r/é-{1,2,3}
    printf '%s\n' 'model_checkpoint_path: "/old/\303\251-1"' 'all_model_checkpoint_paths: "x"' \
        >r/checkpoint
    removes é-2 r --keep 1
    put s/model_{1,2,3,4,5}.pth
    echo /work/model_1.pth >s/last_checkpoint
    echo 2 >s/latest_checkpointed_iteration.txt
    echo model_3 >s/latest
    removes model_4.pth s --keep 1
}

@test "nothing at or past a tracker goes" {
    put m/iter_0000{100,200,300}/a m/release/a d/global_step{1,2,3,4}/a
    echo 200 >m/latest_checkpointed_iteration.txt
    removes iter_0000100 m --keep 1
    echo release >m/latest_checkpointed_iteration.txt
    removes "" m --keep 1
    echo global_step3 >d/latest
    echo global_step1 >d/latest_universal
    removes global_step2 d --keep 1
    echo global_step9 >d/latest
    refuses 1 "no such checkpoint" d --keep 1
}

@test "the targets of symlinks stay, however they are reached" {
    trained r 1 2 3 4 5 6 7 8 9
    put blob other/checkpoint-6/a
    ln -s checkpoint-1 r/best
    ln -s "$PWD/r/checkpoint-2/" r/.absolute
    ln -s ../r/checkpoint-3/model.safetensors r/weights
    ln -s r/checkpoint-4 outside
    ln -s ../outside r/chain
    ln -s ../../blob r/checkpoint-5/blob
    ln -s checkpoint-5/blob r/through
    ln -s ../other/checkpoint-6 r/foreign
    ln -s loop r/loop
    ln -s r alias
    same "$(names prune alias --keep 1)" "checkpoint-6 checkpoint-7 checkpoint-8"
    removes "checkpoint-6 checkpoint-7 checkpoint-8" r --keep 1
}

@test "a link may name a bundle's prefix, or be called latest" {
    bundle r/ckpt-{1,2,3}
    ln -s ckpt-1 r/best
    removes ckpt-2 r --keep 1
    archive s/step_{1,2,3}.pt
    ln -s step_1.pt s/latest
    removes step_2.pt s --keep 1
}

@test "what a kept checkpoint links into stays" {
    trained r 1 2 3 4 5
    ln -s ../checkpoint-3/model.safetensors r/checkpoint-5/base
    ln -s ../checkpoint-1/model.safetensors r/checkpoint-3/base
    ln -s ../checkpoint-2/model.safetensors r/checkpoint-4/base
    removes "checkpoint-2 checkpoint-4" r --keep 1
}

@test "no symlink is followed, removed in a checkpoint's place, or counted" {
    trained r 1 2
    trained other 0 9
    ln -s ../../other r/checkpoint-1/folder
    ln -s ../../other/checkpoint-0/model.safetensors r/checkpoint-1/file
    ln -s ../other/checkpoint-{0,9} r
    removes checkpoint-1 r --keep 1
}

@test "a symlink in the trash's place is not followed" {
    put r/step_{1,2}.pt other/a
    ln -s ../other r/.modelname-trash
    modelname prune r --keep 1 --delete
    same "$(contents r) $(contents other)" "step_2.pt a"
}

@test "lightning's metrics and versions are one series, and last.ckpt stays" {
    archive r/epoch={0-step=5-loss=0.91,1-step=10-loss=nan,2-step=15-loss=-1e-05{,-v1}}.ckpt r/last.ckpt
    ln -s epoch=0-step=5-loss=0.91.ckpt r/last-v1.ckpt
    refuses 1 "give --pattern 'epoch=*-step={n}-loss=*.ckpt'" r --keep 1
    removes "epoch=1-step=10-loss=nan.ckpt epoch=2-step=15-loss=-1e-05.ckpt" r --keep 1 \
        --pattern 'epoch=*-step={n}-loss=*.ckpt'
    archive s/fold{1,2}-epoch=0-step={5,6}.ckpt
    refuses 1 "mixes 'fold1-epoch=*-step={n}.ckpt'" s --keep 1
    removes fold1-epoch=0-step=5.ckpt s --keep 1 --pattern 'fold1-epoch=*-step={n}.ckpt'
}

@test "orbax's temporary folders stay" {
    put r/{1,2}/commit_success.txt r/{0,3}.orbax-checkpoint-tmp/commit_success.txt r/logs_1/a
    removes 1 r --keep 1
}

@test "it refuses to keep nothing" {
    put r/step_{1,2}.pt
    refuses 2 "--keep" r
    refuses 2 "1 or more" r --keep 0
    refuses 2 "1 or more" r --keep -1
    refuses 2 "1 or more" r --keep 1 --keep-every 0
    refuses 1 "cannot open" missing --keep 1
}

@test "it refuses an unreadable state or pointer file" {
    trained r 1 2 3
    echo '{"best_model_checkpoint": "chec' >r/checkpoint-3/trainer_state.json
    refuses 1 "checkpoint-3/trainer_state.json:1: does not parse (invalid JSON" r --keep 1
    echo '[]' >r/checkpoint-3/trainer_state.json
    refuses 1 "holds no JSON object" r --keep 1
    best=7 trained r 3
    refuses 1 "not a path" r --keep 1
    trained r 3
    : >r/latest
    refuses 1 "r/latest: is empty" r --keep 1
    printf 'a\nb\n' >r/latest
    refuses 1 "r/latest: does not parse" r --keep 1
    bundle t/ckpt-{1,2}
    echo 'model_checkpoint_path: "ck' >t/checkpoint
    refuses 1 "t/checkpoint: does not parse" t --keep 1
    put m/iter_000000{1,2}/a
    echo 2x >m/latest_checkpointed_iteration.txt
    refuses 1 "does not parse" m --keep 1
}

@test "it refuses mixed layouts and series until one is chosen" {
    trained r 1 2
    put r/epoch_{1,2}.pt r/step_{100,200}.pt
    refuses 1 "choose one with --layout or --pattern" r --keep 1
    refuses 1 "choose one with --pattern" r --keep 1 --layout numbered
    removes checkpoint-1 r --keep 1 --layout transformers
    removes epoch_1.pt r --keep 1 --pattern 'epoch_{n}.pt'
}

@test "it refuses a folder in which it can read no name" {
    archive r/resnet50_e{1,2}.pt
    refuses 1 "describe its name with --pattern" r --keep 1
    refuses 1 "mend --layout or --pattern" r --keep 1 --pattern 'resnet_e{n}.pt'
    put new/train.log
    removes "" new --keep 1
}

@test "it deletes folders that hold no weights only with a marker" {
    put r/step_{1,2,3}/{a,samples.pt,1.png} r/step_{1,2}/DONE
    fails 1 "--delete needs --marker" modelname prune r --keep 1
    refuses 1 "--delete needs --marker" r --keep 1
    refuses 1 "--delete needs --marker" r --keep 1 --pattern 'step_{n}'
    removes "" r --keep 1 --marker DNOE
    removes step_1 r --keep 1 --marker DONE
}

@test "a folder called run[1] is not a glob" {
    put 'run[1]'/step_{1,2}.pt run1/step_{1,2}.pt
    removes step_1.pt 'run[1]' --keep 1
}

@test "nothing goes unless the list was written" {
    put r/step_{1,2}.pt
    fails 1 "No space left" sh -c 'modelname prune r --keep 1 --delete >/dev/full'
    refuses 2 "--print cannot be" r --keep 1 -p pth
    same "$(contents r)" "step_1.pt step_2.pt"
}

@test "runs at the same time remove each checkpoint once" {
    put r/step_{1..40}.pt
    seq 8 | xargs -P 8 -I{} modelname prune r --keep 2 --delete -p number >numbers
    same "$(sort -n numbers)" "$(seq 38)"
    same "$(contents r)" "step_39.pt step_40.pt"
}

# interrupt CALLS FAULT: prunes a copy of `start` once for each of those calls, with the fault there.
# Whatever is then listed as complete must be as it was, and a second run must finish the work.
interrupt() {
    local nth path
    for ((nth = 1; ; nth++)); do
        rm -rf r
        cp -R start r
        strace -o trace -e trace="$1" -e inject="$1:$2:when=$nth" \
            modelname prune r --keep 1 --delete >/dev/null 2>&1 && break
        for path in $(modelname list r -p path); do
            same "$(cd r && find "${path#r/}"* | sort)" "$(cd start && find "${path#r/}"* | sort)"
        done
        [[ $2 == signal=KILL ]] || same "$(names list r --all)" "$(names list r)"
        modelname prune r --keep 1 --delete >/dev/null
        same "$(modelname list r -p number)" 3
        [ ! -e r/.modelname-trash ]
    done
    [ "$nth" -gt 2 ]
}

@test "a kill or a failure at any step leaves nothing torn that looks complete" {
    needs_plain_build
    strace -o trace true || skip "strace cannot run here"
    for layout in transformers minigo set; do
        rm -rf start
        if [ $layout = minigo ]; then
            bundle start/00000{1,2,3}-a
            put start/00000{1,2,3}-a.meta
        elif [ $layout = set ]; then
            put start/{model_{1,2,3}.pt,model_{1,2,3}.pt.{done,json}}
        else
            trained start 1 2 3
            put start/checkpoint-1/deep/a
        fi
        for fault in signal=KILL signal=TERM error=EIO; do
            interrupt /^renameat $fault
            interrupt unlinkat $fault
        done
    done
}
