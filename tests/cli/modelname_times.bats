#!/usr/bin/env bats
# modelname where file times or pointer files matter: last.*, requeues, and two runs in one folder.
load setup
load modelname

# stating STEP PATH: a file that records its step, as Lightning's do.
stating() {
    mkdir -p "$(dirname "$2")"
    python3 -c 'import pickle, sys, zipfile
with zipfile.ZipFile(sys.argv[2], "w") as z:
    z.writestr("a/data.pkl", pickle.dumps({"epoch": 1, "global_step": int(sys.argv[1])}, 2))' "$@"
}

@test "a lone last.pt, last.pth.tar or ckpt.pt serves" {
    for name in last.pt last.pth.tar ckpt.pt; do
        rm -rf r
        archive "r/$name" r/best.pt
        same "$(modelname latest r 2>&1 | jq -c '[.number, .name]')" "[null,\"$name\"]"
        same "$(names latest r --by number) $(names prune r --keep 1 --delete)" "$name "
        cut_archive "r/$name"
        fails 1 "only unfinished" modelname latest r
    done
}

@test "a last.* that is complete and newer is taken" {
    for pair in epoch=1-step=9.ckpt:last.ckpt checkpoint-9.pth.tar:last.pth.tar epoch9.pt:last.pt; do
        numbered=${pair%:*} last=${pair#*:}
        rm -rf r
        archive "r/$numbered" "r/$last"
        age '5 seconds' "r/$numbered"
        same "$(names latest r 2>&1) $(names latest r --by time)" "$last $last"
        same "$(names latest r --by number 2>&1)" "$numbered"
        same "$(names list r) / $(names list r --all)" "$numbered / $numbered $last"
        same "$(names prune r --keep 1 --delete)" ""
        age '2 minutes' "r/$last"
        same "$(names latest r 2>&1) $(names list r --all)" "$numbered $numbered"
        cut_archive "r/$last"
        same "$(names latest r 2>notes)" "$numbered"
        holds "$(cat notes)" "$last: note: passed over"
        ln -sf "$numbered" "r/$last"
        same "$(names latest r 2>&1)" "$numbered"
    done
    fails 2 "--last" modelname latest r --last
}

@test "Lightning's recorded steps tell whether last.ckpt is further on" {
    stating 70000 r/step=70000.ckpt
    age '5 minutes' r
    stating 70000 r/last.ckpt
    same "$(names latest r 2>&1)" step=70000.ckpt
    stating 70001 r/last.ckpt
    touch r/step=70000.ckpt
    same "$(names latest r 2>&1)" last.ckpt
}

@test "the highest whole hpc_ckpt is taken, until a later save overtakes it" {
    archive r/hpc_ckpt_{10,9}.ckpt
    same "$(names latest r)" hpc_ckpt_10.ckpt
    archive r/{last,epoch=0-step={4,5}}.ckpt
    cut_archive r/hpc_ckpt_11.ckpt
    same "$(names latest r)" hpc_ckpt_10.ckpt
    same "$(names prune r --keep 1 --delete)" epoch=0-step=4.ckpt
    age '2 minutes' r/hpc*
    same "$(names latest r)" epoch=0-step=5.ckpt
    stating 5 s/hpc_ckpt_1.ckpt
    stating 5 s/step=5.ckpt
    same "$(names latest s)" hpc_ckpt_1.ckpt
    stating 6 s/step=6.ckpt
    same "$(names latest s)" step=6.ckpt
}

@test "a new run in an old run's folder is refused until --by settles it" {
    for form in step_%s.pt checkpoint-%s/trainer_state.json step_%s/model.pt epoch=0-step=%s.ckpt; do
        rm -rf r
        mkdir r
        for step in 8000 9000 100 200; do
            # shellcheck disable=SC2059 # the form is a format
            path=r/$(printf "$form" $step)
            mkdir -p "${path%/*}"
            echo '{}' >"$path"
            [ $step != 9000 ] || age '20 minutes' r
        done
        before=$(snapshot)
        fails 1 "is over a minute newer than the highest" modelname latest r
        fails 1 "--by time if a new run" modelname prune r --keep 1 --delete
        same "$(snapshot)" "$before"
        gives '9000\n' modelname latest r --by number -p number
        gives '200\n' modelname latest r --by time -p number
        gives '8000\n9000\n100\n200\n' modelname list r --by time -p number
        gives '100\n200\n8000\n' modelname prune r --keep 1 --by number -p number
        gives '8000\n9000\n' modelname prune r --keep 2 --by time --delete -p number
        gives '200\n' modelname latest r -p number
    done
    fails 2 "number, time" modelname latest r --by size
}

@test "a new run's first save counts even if it is torn, and a minute is allowed" {
    archive r/step_9000.pt
    cut_archive r/step_100.pt
    age '50 seconds' r/step_9000.pt
    same "$(names latest r)" step_9000.pt
    age '70 seconds' r/step_9000.pt
    fails 1 "step_100.pt is over a minute newer" modelname latest r
}

@test "what is added to an old checkpoint does not make it newer" {
    trained t 1 2
    put r/step_{1,2}/{model.pt,optimizer.pt}
    age '3 hours' t r
    put {t/checkpoint-1,r/step_1}/{mmlu.json,pytorch_model.bin,_SUCCESS}
    same "$(names latest t 2>&1) $(names latest r 2>&1)" "checkpoint-2 step_2"
}

@test "a pointer file decides between two runs, and prune leaves the other" {
    for pointer in last_checkpoint:/old/step_200.pt latest:step_200 latest.txt:200; do
        rm -rf r
        put r/step_{8000,9000}.pt
        age '20 minutes' r
        put r/step_{100,200}.pt
        echo "${pointer#*:}" >"r/${pointer%:*}"
        same "$(names latest r 2>&1) $(names prune r --keep 1)" "step_200.pt step_100.pt"
        same "$(names latest r --by number)" step_9000.pt
    done
    echo 9000 >r/latest.txt
    same "$(names latest r) $(names prune r --keep 1)" "step_9000.pt step_8000.pt"
    age '20 minutes' r/latest.txt
    fails 1 "over a minute newer" modelname latest r
    put m/iter_000{9000,0100,0200}/common.pt
    age '20 minutes' m/iter_0009000
    echo 200 >m/latest_checkpointed_iteration.txt
    same "$(names latest m) $(names prune m --keep 1)" "iter_0000200 iter_0000100"
}

@test "latest follows a pointer file that is kept up, but MiniGo goes by number" {
    bundle r/ckpt-{150,300}
    echo 'model_checkpoint_path: "/old/ckpt-150"' >r/checkpoint
    same "$(names latest r 2>&1) $(names latest r --by number)" "ckpt-150 ckpt-300"
    age '2 minutes' r/checkpoint r/ckpt-150*
    same "$(names latest r 2>&1)" ckpt-300
    echo 'model_checkpoint_path: "ckpt-400"' >r/checkpoint
    same "$(names latest r 2>&1)" ckpt-300
    put s/step_{1,2}/a m/00000{1,2}-a.meta
    echo 1 >s/latest_checkpointed_iteration.txt
    echo 'model_checkpoint_path: "000001-a"' >m/checkpoint
    same "$(names latest s 2>&1) $(names latest m 2>&1)" "step_1 000002-a"
}

@test "of two series, the highest is taken only if it is plainly the newest" {
    put r/epoch_3.pt r/step_900.pt
    fails 1 "mixes two series, and epoch_3.pt may be further on" modelname latest r
    age '2 minutes' r/epoch_3.pt
    same "$(names latest r 2>&1)" step_900.pt
    age '9 minutes' r/step_900.pt
    fails 1 "mixes two series" modelname latest r
    same "$(names latest r --by time) $(names latest r --by number)" "epoch_3.pt step_900.pt"
}

@test "a framework's own series is preferred to a numbered one that is no newer" {
    trained r 20
    put r/model-99.pt
    same "$(names latest r 2>&1) $(names latest r --layout numbered)" "checkpoint-20 model-99.pt"
    age '2 minutes' r/checkpoint-20
    fails 1 "model-99.pt may be further on" modelname latest r
}

@test "the files of Lightning's two callbacks go by their recorded steps" {
    stating 300 r/epoch=2-step=300.ckpt
    stating 200 r/best-epoch=1-val_loss=0.3.ckpt
    same "$(names latest r 2>&1)" epoch=2-step=300.ckpt
    age '5 minutes' r
    stating 400 r/best-epoch=3-val_loss=0.2.ckpt
    same "$(names latest r 2>&1)" best-epoch=3-val_loss=0.2.ckpt
}
