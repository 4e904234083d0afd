#!/usr/bin/env bats
# modelname and saves of several files, which are judged by the saves before them.
load setup
load modelname

# write NUMBER FORM...: in r, with the number for each @. Markers, which are never cut, are empty.
write() {
    local number=$1 path
    shift
    for path in "${@//@/$number}"; do
        put "r/$path"
        case $path in
        *DONE* | */.metadata.json) : >"r/$path" ;;
        */.metadata) printf '\x80\x02}.' >"r/$path" ;;
        *.json) echo '{"step": 1}' >"r/$path" ;;
        *.pt | *.pkl | *.distcp) archive "r/$path" ;;
        esac
    done
}

# survives FORM...: a save of these files, in this order, is killed before each and in each.
survives() {
    local all=("$@") count cut file whole
    rm -rf r start
    write 00001000 "$@"
    write 00002000 "$@"
    mv r start
    for ((count = 0; count < $#; count++)); do
        for cut in before 0 -3; do
            file=r/${all[count]//@/00003000}
            rm -rf r && cp -pR start r
            write 00003000 "${all[@]:0:count+1}"
            [ -s "$file" ] || [ $cut = before ] || continue
            if [ $cut = before ]; then rm "$file"; else truncate -s $cut "$file"; fi
            whole=$(find r -path '*2000*' | sort)
            same "$file $cut $(modelname latest r -q -p number)" "$file $cut 2000"
            gives '1000\n' modelname prune r --keep 1 --delete -p number
            same "$(find r -path '*[12]000*' | sort)" "$whole"
        done
    done
    rm -rf r && mv start r
    write 00003000 "$@"
    gives '1000\n2000\n' modelname prune r --keep 1 --delete -p number
    same "$(find r -mindepth 1 ! -path '*3000*')" ""
}

@test "llm.c and nanochat resume after a kill at any file" {
    survives model_@.bin state_@_0000{0,1}.bin DONE_@
    gives '{"number":3000,"name":"model_00003000.bin","path":"r/model_00003000.bin","layout":"numbered","bytes":15,"complete":true}\n' \
        modelname list r
    survives model_@.pt meta_@.json optim_@_rank0.pt
}

@test "so do other sets, whichever file comes first" {
    survives optimizer_@.pt extra_@.{pt,pkl} model_@.pt
    survives state_step@.pt model_step@.pt
    gives 'r/model_step00003000.pt\n' modelname latest r -p path
    survives ema_0.9999_@.pt opt@.pt model@.pt
    survives step_@/model.pt step_@.DONE
}

@test "so do OLMo-core's folders, and those of no framework" {
    survives step@/{train/rank0.pt,model_and_optim/{__0_0.distcp,.metadata},.metadata.json}
    survives step_@/{model.pt,optim/rank0.pt,state.json}
}

@test "logs, samples, results and other data with the same number are no part of it" {
    others=({log,samples}_2000.txt samples_2000.pt 2000.png eval_2000.json hellaswag_2000.json
        model_best_2000.pt train_2000.bin data_2000.pt fid_2000.npz model_2000.pt.bak optim_epoch_2000.log)
    write 2000 model_@.pt optim_@.pt "${others[@]}"
    write 3000 model_@.pt optim_@.pt
    same "$(names latest r 2>&1) $(names prune r --keep 1 --delete)" "model_3000.pt model_2000.pt"
    same "$(contents r)" "$(printf '%s\n' "${others[@]}" {model,optim}_3000.pt | sort | paste -sd ' ')"
    archive s/{epoch_{50,101,102},resnet50,resnet_101,optim_step_50}.pt
    same "$(names prune s --keep 1 --delete)" "epoch_50.pt epoch_101.pt"
    same "$(contents s)" "epoch_102.pt optim_step_50.pt resnet50.pt resnet_101.pt"
}

@test "folders of samples beside the weights are no second series" {
    for step in 1 2; do write $step step_@.pt step_@/{0.png,sample.txt}; done
    put r/step_3/0.png
    same "$(names latest r 2>&1) $(names prune r --keep 1 --delete)" "step_2.pt step_1.pt"
    same "$(contents r)" "step_1 step_2 step_2.pt step_3"
}

@test "a rank is not taken for a checkpoint's number" {
    for step in 0000000{0,1,2}; do write "$step" model_@.bin state_@_0000{0,1,2}.bin; done
    for step in 0 1 2; do archive s/{model_$step,optim_${step}_rank{0,1,2}}.pt; done
    modelname prune r --keep 1 --delete
    modelname prune s --keep 1 --delete
    same "$(contents r)" "$(echo model_00000002.bin state_00000002_0000{0,1,2}.bin)"
    same "$(contents s)" "$(echo model_2.pt optim_2_rank{0,1,2}.pt)"
}

@test "files that were added to the older save later are not missed, or removed from beside it" {
    write 2000 model_@.pt optim_@.pt
    archive s/step_2/model.pt
    age '20 minutes' r s
    write 2000 model_@.safetensors probe_@.pt
    put s/step_2/{mmlu.json,hf/model.safetensors,hf/config.json}
    write 3000 model_@.pt optim_@.pt
    archive s/step_3/model.pt
    same "$(names latest r 2>&1) $(names latest s 2>&1)" "model_3000.pt step_3"
    modelname prune r --keep 1 --delete
    same "$(contents r)" "model_2000.safetensors model_3000.pt optim_3000.pt probe_2000.pt"
    put t/step_{1,2}/model.pt t/step_1/{eval_results.json,train.log,samples/a,EVAL_DONE}
    same "$(names latest t 2>&1)" step_2
}

@test "a file that only changed its name is not missed" {
    put r/step_1/{model.pt,optim.pt,d/9f3a} r/step_2/{model.safetensors,optimizer.pt,d/c41b}
    same "$(names latest r 2>&1)" step_2
}

@test "a second torn save is unfinished too, and a third shows a new habit" {
    write 1 model_@.pt optim_@.pt
    for step in 2 3; do write $step model_@.pt; done
    same "$(names list r) / $(reason r)" "model_1.pt / optim_*.pt is missing, unlike in model_1.pt"
    for step in 4 5; do write $step model_@.pt; done
    same "$(names latest r) $(names prune r --keep 1 --delete)" "model_5.pt model_4.pt"
}

# outlives FULL LATER OPTION...: saves 1 and 2 have the first files, 3 to 8 the others, as SIZE:FORM.
outlives() {
    local step file files
    rm -rf r
    for step in {1..8}; do
        if ((step <= 2)); then files=$1; else files=$2; fi
        for file in ${files//@/$step}; do
            put "r/${file#*:}"
            case $file in
            *.json) echo '{}' >"r/${file#*:}" ;;
            *) truncate -s "${file%:*}" "r/${file#*:}" ;;
            esac
        done
    done
    modelname prune r --keep 1 --delete -p number "${@:3}" >gone 2>notes
    same "$1: $(grep -x '[1278]' gone | xargs)" "$1: 1 7"
    holds "$(cat notes)" "note: kept, since later saves hold much less"
}

@test "the last save that can be resumed from outlives any number with less in them" {
    outlives '9:model_@.pt 9:optim_@.pt' 9:model_@.pt
    outlives '1M:model_@.pt 2M:opt_@.pt' 1M:model_@.pt
    outlives '9M:step_@/model.pt 1M:step_@/optim.pt 9:step_@/rng.pt' '9M:step_@/model.pt 9:step_@/rng.pt'
    outlives 3M:step_@.pt 1M:step_@.pt
    outlives 3M:epoch=0-step=@.ckpt 1M:epoch=0-step=@.ckpt
    outlives 3M:@-val_loss.pt 1M:@-val_loss.pt --pattern '{n}-val_loss.pt'
    weights='9:checkpoint-@/pytorch_model.bin 0:checkpoint-@/trainer_state.json'
    outlives "$weights 9:checkpoint-@/optimizer.pt" "$weights"
}

# ranks STEP SIZE RANK...
ranks() {
    local rank
    put "r/model_$1.bin"
    for rank in "${@:3}"; do truncate -s "$2" "r/optim_$1_rank$rank.bin"; done
}

@test "a changed count of ranks is told from a kill between ranks" {
    ranks 1000 100K 0 1 2 3
    while IFS=: read -r size written latest goes; do
        rm -f r/*2000*
        read -ra written <<<"$written"
        ranks 2000 "$size" "${written[@]}"
        same "$size ${written[*]} $(names latest r -q) $(names prune r -q --keep 1)" \
            "$size ${written[*]} model_$latest.bin $goes"
    done <<'END'
200K:0 1:2000:model_1000.bin
50K:0 1 2 3 4 5 6 7:2000:model_1000.bin
100K:0 1:1000:
50K:0 1 2 3 4:2000:
END
    rm r/*
    ranks 1000 9 0 1 2 3
    ranks 2000 9 0 2
    same "$(reason r)" "optim_*_rank*.bin is missing for some ranks, unlike in model_1000.bin"
    ranks 2000 9 1
    same "$(names latest r -q) / $(names prune r --keep 1)" "model_1000.bin / "
    ranks 2000 12 0 1 2
    same "$(names latest r) / $(names prune r --keep 1)" "model_2000.bin / model_1000.bin"
    ranks 2000 9 0 1 2
    touch r/DONE_{1,2}000
    same "$(names prune r --keep 1)" model_1000.bin
    put s/{model_{1,2}000,rng_1000_rank{0,1},rng_2000_rank0}.bin
    same "$(names latest s) / $(names prune s --keep 1)" "model_2000.bin / "
}

@test "a bare rank may equal the number of another checkpoint" {
    put r/{model_{0,100,200},optim_{0,100,200}_{0,1},optim_300_0}.bin
    age '2 hours' r/*_0.bin r/*_0_?.bin
    age '1 hour' r/*100*
    age '30 minutes' r/*200*
    touch r/*300*
    same "$(names prune r --keep 1 --delete)" "model_0.bin model_100.bin"
    same "$(contents r)" "model_200.bin optim_200_0.bin optim_200_1.bin optim_300_0.bin"
}

@test "what was added to an older save does not make the next look shrunk" {
    put r/step_{1,2}/{model,optim}.bin
    age '1 hour' r/step_1
    truncate -s 1M r/step_1/embeddings.npy
    same "$(names prune r --keep 1)" step_1
}

@test "prune keeps one more behind a save that has shrunk, but not without end" {
    mkdir r
    truncate -s 900K r/model_{1,2}.bin
    truncate -s 800K r/model_3.bin
    same "$(names prune r --keep 1)" model_1.bin
    for step in 4 5 6; do truncate -s $((11 - step))00K r/model_$step.bin; done
    same "$(names prune r --keep 1)" "model_1.bin model_2.bin model_3.bin"
}

@test "a part may be protected, linked to, or a link, and its whole set stays" {
    for step in 1 2 3 4 5; do write $step model_@.pt optim_@.pt; done
    ln -s optim_2.pt r/resume
    mv r/optim_3.pt elsewhere.pt
    ln -s ../elsewhere.pt r/optim_3.pt
    same "$(names prune r --keep 1 --protect optim_1.pt)" model_4.pt
}

@test "a pattern's matches are one checkpoint, and what it leaves out is judged but stays" {
    for step in 1 2 3; do write $step gpt_@.pt adam_state_@.pt; done
    cut_archive r/adam_state_3.pt
    for pattern in '*_{n}.pt' 'gpt_{n}.pt'; do
        same "$(names latest r --pattern "$pattern")" gpt_2.pt
    done
    cp -pR r s
    same "$(names prune r --keep 1 --delete --pattern '*_{n}.pt')" gpt_1.pt
    same "$(names prune s --keep 1 --delete --pattern 'gpt_{n}.pt')" gpt_1.pt
    same "$(contents r)" "$(echo {adam_state,gpt}_{2,3}.pt)"
    same "$(contents s)" "$(echo adam_state_{1,2,3}.pt gpt_{2,3}.pt)"
}

@test "--marker may be empty, and replaces the comparison" {
    put r/step_{1,2,3}/model.pt r/step_1/optimizer.pt
    touch r/step_{1,2}/END
    same "$(names latest r) $(names latest r --marker END)" "step_1 step_2"
}
