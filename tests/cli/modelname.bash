# Checkpoints as the trainers leave them, for the modelname tests.
# shellcheck shell=bash

# put PATH...: small files that are not empty, with their folders.
put() {
    local path
    for path; do
        mkdir -p "$(dirname "$path")"
        echo data >"$path"
    done
}

# archive PATH...: whole zip archives, as torch.save writes. Python's zipfile makes the first.
archive() {
    local path whole=$BATS_FILE_TMPDIR/whole.zip
    [ -e "$whole" ] || python3 -m zipfile -c "$whole" "$DATA/sample/reviews.csv"
    for path; do
        mkdir -p "$(dirname "$path")"
        cp "$whole" "$path"
    done
}

cut_archive() {
    archive "$@"
    truncate -s -30 "$@"
}

# bundle PREFIX...: TensorFlow checkpoints of two shards.
bundle() {
    local prefix
    for prefix; do put "$prefix".{index,data-0000{0,1}-of-00002}; done
}

# trained FOLDER STEP...: Transformers checkpoints; $best is what their states give as the best.
trained() {
    local folder=$1 step
    shift
    for step; do
        put "$folder/checkpoint-$step/model.safetensors"
        printf '{"best_metric": NaN,\n "best_model_checkpoint": %s, "global_step": %s}\n' \
            "${best:-null}" "$step" >"$folder/checkpoint-$step/trainer_state.json"
    done
}

# age HOW_LONG PATH...
age() {
    find "${@:2}" -exec touch -d "$1 ago" {} +
}

# reason FOLDER ARGUMENT...: why the highest checkpoint is unfinished.
reason() {
    modelname list "$@" --all -p reason | tail -n 1
}

# names VERB ARGUMENT...: the names that it prints, on one line.
names() {
    modelname "$@" -p name | paste -sd ' '
}

# contents FOLDER: its names, hidden ones too, on one line.
contents() {
    find "$1" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort | paste -sd ' '
}

# Every path under the current folder, with its kind, size and target.
snapshot() {
    find . -type d -printf '%p\n' -o -printf '%p %y %s %l\n' | sort
}
