#!/usr/bin/env bats
# modelname on names from users' templates.
load setup
load modelname

@test "names from common templates need no pattern" {
    while read -r number lower higher; do
        rm -rf r
        archive "r/$lower" "r/$higher"
        same "$(modelname latest r 2>&1 | jq -r '"\(.number) \(.name)"')" "$number $higher"
        gives "$number\n" modelname parse "$higher" -p number
    done <<'END'
10 epoch=02-val_loss=0.32.ckpt epoch=10-val_loss=0.41.ckpt
10 resnet50-epoch=02-val_loss=0.32.ckpt resnet50-epoch=10-val_loss=1e-05.ckpt
2 net_epoch=2-loss_step=0.9.ckpt net_epoch=2-loss_step=0.9-v1.ckpt
90 net_epoch=2-step=80.pt net_epoch=2-step=90.pt
11 03-0.12.keras 11-nan.keras
11 weights.v2.03-0.12.hdf5 weights.v2.11--0.50.hdf5
1000 cp-0003.weights.h5 cp-1000.weights.h5
1000 0000200_adapters.safetensors 0001000_adapters.safetensors
END
}

@test "NeMo's folders are read, and the one called -last wins a tie" {
    put r/gpt--val_loss={2.1-step=100-consumed_samples=800.0,1.4-step=200-consumed_samples=1600.0{,-last}}/weights/.metadata
    put r/gpt--val_loss=1.2-step=300-consumed_samples=2400.0-last{/weights/.metadata,-unfinished}
    same "$(names latest r)" gpt--val_loss=1.4-step=200-consumed_samples=1600.0-last
    gives '100\n200\n200\n300\n' modelname list r --all -p number
    fails 1 "its names hold a metric" modelname prune r --keep 1 --delete
    gives '100\n' modelname prune r --keep 1 --delete -p number \
        --pattern 'gpt--val_loss=*-step={n}-consumed_samples=*/'
}

@test "such names count beside any others" {
    archive r/{step_1.pt,03-0.12.keras,cp-0009.weights.h5,epoch=05-val_loss=0.3.ckpt}
    same "$(names list r)" "step_1.pt 03-0.12.keras epoch=05-val_loss=0.3.ckpt cp-0009.weights.h5"
    archive s/{last,epoch=05-val_loss=0.3}.ckpt
    same "$(names latest s)" epoch=05-val_loss=0.3.ckpt
    fails 1 "mend --layout" modelname latest s --layout orbax
}

@test "models and shards with numbers in their names are still no checkpoints" {
    for name in resnet-50.pt part-0001.pt 2024-01.pt llama-3.1.gguf lr=0.1.ckpt loss_step=0.5.pt \
        weights.00.safetensors last_good.pt; do
        rm -rf r
        archive "r/$name"
        fails 1 "looks like" modelname latest r
    done
    put s/{03-0.12.png,epoch=2-loss=0.3.csv,last.log}
    same "$(names latest s)" 000000-bootstrap
}

@test "prune removes a name with a metric only under a pattern" {
    archive r/0{1-0.10,2-0.50,3-0.40}.keras l/epoch=0{1,2}-val_loss=0.32.ckpt c/cp-000{1,2}.weights.h5
    fails 1 "--pattern '{n}-*.keras'" modelname prune r --keep 1 --delete
    same "$(names prune r --keep 3 --delete)" ""
    same "$(names prune r --keep 1 --delete --pattern '{n}-*.keras' --protect 1)" 02-0.50.keras
    fails 1 "--pattern 'epoch={n}-val_loss=*.ckpt'" modelname prune l --keep 1 --delete
    same "$(names prune c --keep 1 --delete)" cp-0001.weights.h5
}

@test "names with a metric stay beside a series that is pruned, and do not count" {
    archive r/epoch=0-step={1,2}.ckpt r/best-step={0,3}-val_loss=0.3.ckpt
    same "$(names prune r --keep 1 --delete)" epoch=0-step=1.ckpt
    same "$(modelname list r -p number | paste -sd ' ')" "0 2 3"
}

@test "such names are refused like any others, with exit 1" {
    archive r/cp-000{1,2}.weights.h5 r/000010{1,2}_adapters.safetensors
    put s/net-step={1,2}/a
    fails 1 mixes modelname prune r --keep 1 --delete
    fails 1 "--delete needs --marker" modelname prune s --keep 1 --delete
    same "$(find r s -type f | wc -l)" 6
    same "$(names prune s --keep 1 --delete --marker a)" net-step=1
}
