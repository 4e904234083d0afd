#!/usr/bin/env bats
# modelname and the saves that a kill has torn. tests/trainers makes such saves with real trainers.
load setup
load modelname

# weights FORMAT PATH...: small whole files, laid out as the format's specification says.
weights() {
    python3 - "$@" <<'END'
import json, os, pickle, struct, sys
header = json.dumps({"__metadata__": {"format": "pt"},
                     "b": {"dtype": "U8", "shape": [8], "data_offsets": [16, 24]},
                     "a": {"dtype": "U8", "shape": [16], "data_offsets": [0, 16]}}).encode()
def hdf5(superblock):
    return (b"\x89HDF\r\n\x1a\n" + superblock + struct.pack("<QqQ", 0, -1, 120)).ljust(120, b"x")
def storage(kind, key, count):
    return b"(U\x07storage" + kind + b"X\x01\0\0\0" + key + b"U\x03cpuK" + bytes([count]) + b"NtQ"
state = {"a.b.c": [1.5, 2**70, 300, b"...", "é" * 300, {1}, (None, True), bytearray(b"."), len]}
files = {
    "safetensors": struct.pack("<Q", len(header)) + header + bytes(24),
    "hdf5-0": hdf5(struct.pack("<8BHHI", 0, 0, 0, 0, 0, 8, 8, 0, 4, 16, 0)),
    "hdf5-0-open": hdf5(struct.pack("<8BHHI", 0, 0, 0, 0, 0, 8, 8, 0, 4, 16, 1)),
    "hdf5-3": hdf5(bytes([3, 8, 8, 0])),
    "hdf5-3-open": hdf5(bytes([3, 8, 8, 1])),
    "joblib": b"\x80\x04\x95" + bytes(8) + b"\x8c\x13joblib.numpy_pickleB\xff\xff\xff\x7f.",
    # Two storages of floats, one of them used twice, and one of halves.
    "torch": b"".join(pickle.dumps(x, 2) for x in (0x1950A86A20F9469CFC6C, 1001, {}))
    + b"\x80\x02(" + storage(b"ctorch\nFloatStorage\nq\x01", b"1", 3)
    + storage(b"ctorch\nHalfStorage\nq\x02", b"2", 5) + storage(b"h\x01", b"3", 2)
    + storage(b"h\x01", b"1", 3) + b"t." + pickle.dumps(["1", "2", "3"], 2)
    + b"." * (3 * 8 + 3 * 4 + 5 * 2 + 2 * 4),
    **{f"pickle-{protocol}": pickle.dumps(state, protocol) for protocol in (2, 3, 4, 5)},
}
for path in sys.argv[2:]:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    open(path, "wb").write(files[sys.argv[1]])
END
}

@test "a file is whole only at its full length, in each format that shows it" {
    for pair in safetensors.safetensors hdf5-{0,3}.h5 pickle-{2,3,4,5}.pkl torch.pth joblib.pkl; do
        weights "${pair%.*}" "$pair/whole"
        python3 -c 'import sys
folder, ending = sys.argv[1:]
whole = open(folder + "/whole", "rb").read()
for size in range(len(whole) + 1):
    open(f"{folder}/step_{size}.{ending}", "wb").write(whole[:size])' "$pair" "${pair#*.}"
        # With joblib only the last byte tells, and that must be a dot.
        same "$pair $(modelname list "$pair" -p number)" "$pair $(stat -c %s "$pair/whole")"
    done
}

@test "TensorFlow writes its index in place, so that needs its magic number" {
    bundle r/ckpt-{1,2}
    printf '\0\0\6\10\2\32\2\10\1\x57\xfb\x80\x8b\x24\x75\x47\xdb' >r/ckpt-2.index
    same "$(names latest r)" ckpt-2
    for size in 16 8 1; do
        truncate -s $size r/ckpt-2.index
        same "$(names latest r) $(reason r)" "ckpt-1 the .index file was cut short"
    done
}

@test "an HDF5 file that was never closed is unfinished, as are safetensors of zeros" {
    weights hdf5-0-open r/model-1.h5
    weights hdf5-3-open r/model-2.h5
    truncate -s 4096 r/model-3.safetensors
    gives 'false\nfalse\nfalse\n' modelname list r --all -p complete
}

@test "a cut or empty file at any depth makes a checkpoint unfinished, and prune keeps a whole one" {
    for file in a.{pt,pth,bin,pkl,ckpt,safetensors,h5,keras,pth.tar} deep/down/rng_state.pth; do
        rm -rf r
        trained r 1 2 3
        put "r/checkpoint-3/$file"
        : >"r/checkpoint-3/$file"
        same "$(reason r)" "$file is empty"
        case $file in
        *.safetensors) weights safetensors "r/checkpoint-3/$file" ;;
        *.h5) weights hdf5-0 "r/checkpoint-3/$file" ;;
        *) archive "r/checkpoint-3/$file" ;;
        esac
        same "$(names latest r)" checkpoint-3
        truncate -s -1 "r/checkpoint-3/$file"
        holds "$(reason r)" "cut short"
        same "$(names latest r)" checkpoint-2
        same "$(names prune r --keep 1 --delete)" checkpoint-1
    done
}

@test "a save over a finished folder may end in its first file, config.json" {
    trained r 1
    : >r/checkpoint-1/config.json
    same "$(reason r)" "config.json is empty"
    printf '{\n  "model_type": "gp' >r/checkpoint-1/config.json
    same "$(reason r)" "config.json was cut short"
    echo 't2"}' >>r/checkpoint-1/config.json
    same "$(names list r)" checkpoint-1
}

@test "other empty files, and a folder with such an extension, are no fault" {
    trained r 1
    mkdir r/checkpoint-1/inner.ckpt
    touch r/checkpoint-1/{train.log,.lock,robin}
    printf '\x80\x02\x07\x00' >r/checkpoint-1/tokens.bin
    same "$(names list r)" checkpoint-1
}

@test "files that only their owner may read do not stop a listing" {
    trained r 1
    put r/checkpoint-1/private/a.pt
    chmod 0 r/checkpoint-1/{model.safetensors,private}
    local limited=()
    [ "$EUID" != 0 ] || limited=(setpriv '--bounding-set=-dac_override,-dac_read_search')
    "${limited[@]}" true || skip "setpriv cannot run here"
    gives '1\n' "${limited[@]}" modelname latest r -p number
    chmod 700 r/checkpoint-1/private
}

@test "every shard that an index names must be there, and so must the index" {
    weights safetensors r/step_1/model-0000{1,2}-of-00002.safetensors
    same "$(reason r)" "model.safetensors.index.json is missing"
    printf '{"weight_map": {"a": "model-00001-of-00002.safetensors",' \
        >r/step_1/model.safetensors.index.json
    same "$(reason r)" "model.safetensors.index.json does not parse"
    echo '"b": "model-00002-of-00002.safetensors"}}' >>r/step_1/model.safetensors.index.json
    same "$(names list r)" step_1
    rm r/step_1/model-00002-of-00002.safetensors
    same "$(reason r)" "model-00002-of-00002.safetensors is missing"
    weights safetensors r/step_1/model.safetensors
    same "$(names list r)" step_1
}

@test "a trainer's notice that it is saving counts, inside or beside" {
    trained t 1 2
    touch t/checkpoint-2/checkpoint-is-incomplete.txt
    same "$(names latest t) $(reason t)" "checkpoint-1 it holds checkpoint-is-incomplete.txt"
    archive n/gpt--val_loss=0.5-step={1,2,2-EMA}.ckpt
    touch n/gpt--val_loss=0.5-step=2-unfinished
    same "$(names list n)" gpt--val_loss=0.5-step=1.ckpt
}

@test "a folder with a temporary name is unfinished, and holds up nothing" {
    put r/step{800,900,900-tmp,950,1000-tmp}/{model.pt,DONE}
    same "$(names latest r) $(reason r)" "step950 it still has its temporary name"
    same "$(names latest r --pattern 'step{n}*')" step950
    same "$(names prune r --keep 1 --marker DONE --delete)" "step800 step900"
    rm -r r/step950
    fails 1 "only unfinished" modelname latest r
    trained t 1 2 3
    mv t/checkpoint-3{,-tmp}
    same "$(names prune t --keep 1 --delete 2>&1)" checkpoint-1
}

@test "a distributed checkpoint needs its .metadata" {
    archive r/step-{1,2,3}/__0_0.distcp
    touch r/step-{1,2,3}/__1_0.distcp
    put r/step-{1,2}/.metadata r/step-3/.metadata.tmp
    same "$(names latest r) $(reason r)" "step-2 .metadata is missing"
    same "$(names prune r --keep 1 --delete)" step-1
    put r/step-3/__{0,1}.metadata
    same "$(names latest r)" step-3
    : >r/step-3/__0_0.distcp
    same "$(reason r)" "__0_0.distcp is empty"
    archive r/step-4/optimizer/__0_0.distcp
    same "$(reason r)" "optimizer/.metadata is missing"
}

@test "a framework is known by what a folder of the series holds" {
    put r/step_{1,2,3}/model.safetensors r/epoch_1/model.safetensors
    same "$(names latest r --pattern 'step_{n}')" step_3
    put r/step_{1,2}/{optimizer.bin,random_states_0.pkl}
    same "$(names list r)" "epoch_1 step_1 step_2"
    same "$(names prune r --keep 1 --pattern 'step_{n}' --delete)" step_1
    same "$(modelname latest r --layout numbered --by number -p layout)" numbered
    put first/step_1/{model.safetensors,optimizer.bin} d/step_1/mp_rank_00_model_states.pt
    fails 1 "random_states_0.pkl is missing" modelname latest first
    fails 1 "latest: is missing" modelname latest d
    same "$(names latest first --layout numbered)" step_1
    put t/epoch_{1,2}/{model.safetensors,training_args.bin}
    same "$(names latest t)" epoch_2
    echo '{}' >t/epoch_1/trainer_state.json
    same "$(names latest t)" epoch_1
}

@test "accelerate's highest needs the registered objects that the one before has" {
    put r/checkpoint_{1,2}/{random_states_0,custom_checkpoint_0}.pkl \
        r/checkpoint_1/custom_checkpoint_1.pkl
    same "$(reason r)" "custom_checkpoint_1.pkl is missing, unlike in checkpoint_1"
    put r/checkpoint_2/custom_checkpoint_1.pkl
    same "$(names latest r)" checkpoint_2
}

@test "OLMo-core's save ends with .metadata.json, and the older OLMo's does not" {
    put r/step1/{train/rank0.pt,model_and_optim/{__0_0.distcp,.metadata}}
    fails 1 "(.metadata.json is missing)" modelname latest r
    put r/step1/.metadata.json r/step2/{__0_0.distcp,.metadata}
    same "$(names list r)" "step1 step2"
    put old/step{1,2}/{train/rank0.pt,model/a.pt,config.yaml} old/step3-tmp/train/rank0.pt
    same "$(names latest old)" step2
}

@test "verl's pointer decides" {
    put r/global_step_{10,20,30}/actor/model.pt
    printf 20 >r/latest_checkpointed_iteration.txt
    same "$(names latest r)" global_step_20
    same "$(names prune r --keep 1 --delete)" global_step_10
    printf 25 >r/latest_checkpointed_iteration.txt
    fails 1 "says 25, but there is no such checkpoint" modelname latest r
    : >r/latest_checkpointed_iteration.txt
    fails 1 "is empty" modelname prune r --keep 1 --delete
}

@test "DeepSpeed's pointer decides among the user's own tags" {
    put r/step_{100,200,300}/mp_rank_00_model_states.pt s/run-a{1,2}/a
    printf step_200 >r/latest
    same "$(names latest r) $(reason r)" "step_200 the file latest says step_200"
    same "$(names prune r --keep 1 --delete)" step_100
    printf step_250 >r/latest
    fails 1 "says step_250, but" modelname latest r
    printf run-a1 >s/latest
    same "$(names latest s --pattern 'run-a{n}')" run-a1
}

@test "Lightning's sharded folder needs meta.pt and .metadata" {
    archive r/epoch=0-step={1,2,3}.ckpt/__0_0.distcp r/epoch=0-step={1,2}.ckpt/meta.pt
    put r/epoch=0-step={1,2,3}.ckpt/.metadata
    same "$(names latest r) $(reason r)" "epoch=0-step=2.ckpt meta.pt is missing"
    same "$(names prune r --keep 1 --delete)" epoch=0-step=1.ckpt
    mkdir fabric
    mv r/epoch=0-step=2.ckpt fabric/step-2
    mv r/epoch=0-step=3.ckpt fabric/step-3
    same "$(names latest fabric)" step-2
}
