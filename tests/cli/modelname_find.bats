#!/usr/bin/env bats
# modelname list and latest, in every layout.
load setup
load modelname

@test "list gives every field, by number and not by spelling" {
    put r/step_9000/a r/step_10000/{a,deep/b} r/notes.txt r/step_5.log r/run_1/a r/.step_7/a
    gives '{"number":9000,"name":"step_9000","path":"r/step_9000","layout":"numbered","bytes":5,"complete":true}
{"number":10000,"name":"step_10000","path":"r/step_10000","layout":"numbered","bytes":10,"complete":true}\n' \
        modelname list r/
    gives '10000\n' modelname latest r -p number
}

@test "list --all adds the unfinished, and a table always has its header" {
    archive r/epoch417.pt
    cut_archive r/epoch418.pt
    : >r/epoch419.pt
    gives 'true\nfalse\nfalse\n' modelname list r --all -p complete
    gives '\nthe file is a zip archive that was cut short\nthe file is empty\n' \
        modelname list r --all -p reason
    same "$(names list r)" epoch417.pt
    same "$(names latest r)" epoch417.pt
    mkdir none
    gives 'number,name,path,layout,bytes,complete\n' modelname list none --to csv
}

@test "a zip is whole only with its own end record" {
    archive r/step_1.pt inner.zip
    python3 -c 'import zipfile
with zipfile.ZipFile("r/step_2.pt", "w") as z: z.writestr("a", "b"); z.comment = b"c" * 65535
with zipfile.ZipFile("r/step_3.pt", "w") as z: z.write("inner.zip")'
    truncate -s -30 r/step_3.pt
    printf PK >r/step_4.pt
    same "$(names list r)" "step_1.pt step_2.pt"
}

@test "minigo needs the .meta, and the weights if any checkpoint has them" {
    put m/000000-bootstrap.meta m/000017-black-prince.meta m/000018.meta
    gives '000000-bootstrap\n000017-black-prince\n\n' modelname list m -p name
    bundle m/000000-bootstrap m/000019-c
    gives '{"number":0,"name":"000000-bootstrap","path":"m/000000-bootstrap","layout":"minigo","bytes":20,"complete":true}\n' \
        modelname latest m
    gives '\nthe .index file is missing\nthe .index file is missing\nthe .meta file is missing\n' \
        modelname list m --all -p reason
}

@test "tensorflow needs the index and every shard" {
    bundle r/model.ckpt-{5,6,7,8,9}
    rm r/model.ckpt-6.data-00001-of-00002 r/model.ckpt-7.index
    : >r/model.ckpt-8.data-00000-of-00002
    mv r/model.ckpt-9.data-00001-of-0000{2,3}
    put r/model.ckpt-10.index r/train-00099.index
    gives 'r/model.ckpt-5\n' modelname latest r -p path
    gives '\n1 of 2 data shards written\nthe .index file is missing\n1 of 2 data shards written
the data shards disagree on how many there are\nthe data shards are missing\n' \
        modelname list r --all -p reason
    bundle keras/cp-0005.ckpt
    gives '5\n' modelname latest keras -p number
}

@test "transformers needs a state that parses, and latest says what it passed over" {
    trained r 5 20
    put r/checkpoint-25/model.safetensors r/checkpoint-1/model.safetensors
    gives '20\n' modelname latest r -p number 2>notes
    same "$(cat notes)" \
        "modelname: r/checkpoint-25: note: passed over as unfinished: trainer_state.json is missing"
    echo '{"global_step": 2' >r/checkpoint-25/trainer_state.json
    same "$(modelname latest r -q -p layout 2>&1)" transformers
    holds "$(modelname list r --all -p reason)" "trainer_state.json does not parse"
}

@test "a first save that was cut off is not taken for a numbered checkpoint" {
    put t/checkpoint-5/{model.safetensors,training_args.bin} a/checkpoint_0/optimizer.bin \
        m/iter_0000010/mp_rank_00/model_optim_rng.pt d/global_step5/mp_rank_00_model_states.pt \
        o/step_5.orbax-checkpoint-tmp/a
    for folder in t a m d o; do fails 1 unfinished modelname latest $folder; done
    gives '5\n' modelname latest t --layout numbered -p number
}

@test "accelerate needs the random states, where no folder has a trainer's state" {
    put r/checkpoint_{1,2}/model.safetensors r/checkpoint_1/random_states_0.pkl
    put s/checkpoint-{1,2}/{training_args.bin,random_states_0.pkl}
    same "$(names latest r) $(modelname latest r -p layout)" "checkpoint_1 accelerate"
    gives 'accelerate\naccelerate\n' modelname list s -p layout
    trained s 1
    same "$(names list s)" checkpoint-1
}

@test "lightning goes by the step, then the version" {
    archive r/last.ckpt r/epoch=9-step=90.ckpt r/epoch=2-step=300{,-v1,-v2,-v10}.ckpt
    cut_archive r/epoch=3-step=400.ckpt
    same "$(names latest r)" epoch=2-step=300-v10.ckpt
    same "$(modelname list r -p number | paste -sd ' ')" "90 300 300 300 300"
    put r/epoch=4-step=500.ckpt/latest r/epoch=5-step=600.ckpt/checkpoint/a.pt
    gives '500\n' modelname latest r -p number
}

@test "last.ckpt serves when nothing else can" {
    archive r/last.ckpt
    same "$(modelname latest r | jq -c '[.number, .path, .layout]')" '[null,"r/last.ckpt","lightning"]'
    archive r/last-v1.ckpt
    cut_archive r/epoch=0-step=5.ckpt
    same "$(names latest r 2>notes)" last-v1.ckpt
    holds "$(cat notes)" "step=5.ckpt: note: passed over"
    cut_archive s/last.ckpt
    fails 1 "only unfinished" modelname latest s
}

@test "orbax needs a commit" {
    put r/100/commit_success.txt r/{200,300,400}/state/a r/run_999/a \
        r/500.orbax-checkpoint-tmp-17/commit_success.txt
    echo '{"init_timestamp_nsecs": 1, "commit_timestamp_nsecs": 1712000000000000000}' \
        >r/200/_CHECKPOINT_METADATA
    echo '{"init_timestamp_nsecs": 1, "commit_timestamp_nsecs": null}' >r/300/_CHECKPOINT_METADATA
    same "$(names list r)" "100 200"
    same "$(names list r --all)" "100 200 300 400 500.orbax-checkpoint-tmp-17"
    put s/step_5/commit_success.txt s/step_6/a
    same "$(names latest s) $(modelname latest s -p layout)" "step_5 orbax"
}

@test "megatron resumes exactly where its tracker says" {
    put r/iter_0000{100,200,300}/mp_rank_00/model_optim_rng.pt
    tracker=r/latest_checkpointed_iteration.txt
    printf '200\r\n' >$tracker
    same "$(names list r)" "iter_0000100 iter_0000200"
    same "$(names latest r)" iter_0000200
    echo 250 >$tracker
    fails 1 "says 250, but there is no such checkpoint" modelname latest r
    echo release >$tracker
    fails 1 "says release, but" modelname latest r
    put r/release/a
    same "$(modelname latest r | jq -c '[.number, .path]')" '[0,"r/release"]'
    echo soon >$tracker
    fails 1 "does not parse" modelname latest r
    : >$tracker
    fails 1 "is empty" modelname latest r
}

@test "deepspeed resumes exactly at its tag" {
    put r/global_step{90,100,110}/a r/best/a
    printf global_step100 >r/latest
    same "$(names list r)" "global_step90 global_step100"
    same "$(names latest r)" global_step100
    printf best >r/latest
    same "$(names latest r)" best
    printf global_step120 >r/latest
    fails 1 "r/latest: says global_step120" modelname latest r
}

@test "nanotron resumes exactly where latest.txt says" {
    put r/{5,10,100000}/{config.yaml,checkpoint_metadata.json}
    fails 1 "latest.txt: is missing" modelname latest r
    printf 10 >r/latest.txt
    same "$(modelname latest r | jq -c '[.number, .path, .layout]')" '[10,"r/10","nanotron"]'
    same "$(names prune r --keep 1 --delete) / $(contents r)" "5 / 10 100000 latest.txt"
    printf 20 >r/latest.txt
    fails 1 "says 20, but there is no such checkpoint" modelname prune r --keep 1
    put s/step_{1,2}.pt
    printf 'a log\nof lines\n' >s/latest.txt
    same "$(names prune s --keep 1)" step_1.pt
}

@test "megatron's non_persistent is taken unless it is behind" {
    put r/non_persistent/iter_0000{150,160}/common.pt r/iter_0000{050,100}/common.pt
    tracker=latest_checkpointed_iteration.txt
    echo 100 >r/$tracker
    gives 'r/iter_0000100\n' modelname latest r -p path
    echo 150 >r/non_persistent/$tracker
    gives 'r/non_persistent/iter_0000150\n' modelname latest r -p path
    gives '50\n100\n150\n160\n' modelname list r --all -p number
    same "$(names prune r --keep 1 --delete)" iter_0000050
    same "$(contents r/non_persistent)" "iter_0000150 iter_0000160 $tracker"
    for pair in 150:non_persistent/iter_0000150 200:iter_0000200; do
        put "r/iter_0000${pair%:*}/common.pt"
        echo "${pair%:*}" >r/$tracker
        gives "r/${pair#*:}\n" modelname latest r -p path
    done
    rm r/$tracker
    gives '150\n' modelname latest r -p number
    echo 170 >r/non_persistent/$tracker
    fails 1 "non_persistent/$tracker: says 170, but" modelname latest r
    same "$(names list r --all)" "iter_0000100 iter_0000150 iter_0000200 iter_0000150 iter_0000160"
}

@test "numbered takes files and folders that hold something written" {
    put r/{model-12.keras,Epoch_3.PT,checkpoint_epoch_4.pth.tar,ckpt5,resnet50.pt} \
        r/model-00001-of-00002.safetensors
    mkdir r/step_20 r/step_21
    : >r/step_21/model.pt
    same "$(names list r)" "Epoch_3.PT checkpoint_epoch_4.pth.tar ckpt5 model-12.keras"
    archive s/state_step000{500,750}.pt
    same "$(names latest s) $(names prune s --keep 1)" "state_step000750.pt state_step000500.pt"
}

@test "--pattern and --marker describe any other layout" {
    archive r/weights.{02-0.51,10-0.32}.keras
    cut_archive r/weights.11-0.30.keras
    same "$(names latest r --pattern 'weights.{n}-*.keras')" weights.10-0.32.keras
    put s/snap{1,2,3}/a s/snap1/meta/DONE s/snap4 s/snap2/meta/other
    : >s/snap2/meta/DONE
    gives '\n\nmeta/DONE is missing\n' \
        modelname list s --all --pattern 'snap{n}/' --marker meta/DONE -p reason
    fails 2 "--marker needs" modelname list s --marker ../x
}

@test "a pattern does not loosen a framework's rule" {
    trained r 1
    put r/checkpoint-2/a
    same "$(names latest r --pattern 'checkpoint-{n}')" checkpoint-1
    bundle s/w.1.x s/w.2.x
    rm s/w.2.x.data-00000-of-00002
    gives 's/w.1.x\n' modelname latest s --pattern 'w.{n}.x.index' -p path
}

@test "with no checkpoint, latest gives the bootstrap" {
    put r/{train.log,config.json,train.bin,logs/events.out.tfevents.1,data/0/a.png,run_1/log.txt} \
        r/.ipynb_checkpoints/a.pt
    mkdir r/checkpoints
    gives '{"number":0,"name":"000000-bootstrap","path":null,"layout":null,"bytes":0,"complete":false}\n' \
        modelname latest r
    gives '\n' modelname latest r -p path
    fails 1 "holds no checkpoint" modelname latest r --require
}

@test "latest never restarts a run by mistake" {
    fails 1 "make the folder if the run is new" modelname latest missing
    fails 1 "cannot open" modelname latest ''
    cut_archive cut/epoch1.pt
    fails 1 "only unfinished checkpoints, such as epoch1.pt" modelname latest cut
    fails 1 "name the folder that holds" modelname latest cut/epoch1.pt
    for file in resnet50.pt model-00001-of-00002.safetensors epoch5.pt.tmp 500/a 000017-a.pb \
        tmp-checkpoint-5/a pytorch_model.bin weights.index.data-00000-of-00001 latest \
        checkpoint lightning_logs/version_0/checkpoints/epoch=0-step=1.ckpt; do
        rm -rf r
        put "r/$file"
        fails 1 "looks like" modelname latest r
    done
    trained t 5
    fails 1 "mend --layout or --pattern" modelname latest t --layout orbax
    fails 1 "mend --layout or --pattern" modelname latest t --pattern 'chekpoint-{n}'
}

@test "a link to a checkpoint serves, a broken one or a FIFO does not" {
    put elsewhere/a r/step_1/a
    ln -s ../elsewhere r/step_2
    ln -s nowhere r/step_3
    mkfifo r/step_4
    gives 'r/step_2\n' modelname latest r -p path
    gives '5\n' modelname latest r -p bytes
}

@test "folders may have any name" {
    for folder in 'run[1]' '*' 'a b"é' -; do
        put "./$folder/step_1.pt"
        same "$(modelname latest "$folder" | jq -r .path)" "$folder/step_1.pt"
    done
    put $'\xff/step_1.pt' $'a\nb/step_1.pt'
    gives '\xff/step_1.pt\n' modelname latest $'\xff' -p path
    fails 1 "is not UTF-8" modelname latest $'\xff'
    fails 1 "add -z" modelname list $'a\nb' -p path
    gives 'a\nb/step_1.pt\0' modelname list $'a\nb' -z -p path
}
