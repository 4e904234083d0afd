#!/usr/bin/env bats
# Rare classes in chunk's splits: --balance relative, and the warning for a stratum that one lacks.
# shellcheck disable=SC2154 # fails sets $message
load setup

# groups LABEL SIZE...: a group of each size
groups() {
    local label=$1 number=0
    shift
    for size; do
        seq -f "%.0f,$label$((++number)),$label" "$size"
    done
}

uneven() {
    { echo i,g,y && groups common 1000 800 800 800 800 && groups rare 10 10 10 10 10 10 10 10 10 10; } >in.csv
}

folds() {
    chunk --folds 5 --group g --stratify y --force -o 'out/{fold}-{split}.csv' "$@" in.csv
}

@test "under --balance absolute, a fold with none of a stratum gets a warning" {
    uneven
    for seed in 1 2 3; do
        fails 0 "warning: 1 stratum is missing from a split: the val split of fold" folds -s $seed --balance absolute
        holds "$message" "has no 'rare'; --balance relative"
        folds -s $seed --balance relative 2>said
        same "$(cat said)" ""
        same "$(grep -hc rare out/?-val.csv | xargs)" "20 20 20 20 20"
    done
}

@test "by default the balance is absolute, unless relative leaves out fewer strata" {
    uneven
    same "$(folds -s 1 2>said)" "$(folds -s 1 --balance relative)"
    holds "$(cat said)" "note: using --balance relative"
    { echo i,g,y && groups common 100 90 80 70 60 50 40 30 && groups rare 30 9 8 7 6 5 4 3 2 1; } >in.csv
    split() { chunk --split a=2,b=1 --group g --stratify y --force -o 'out/{split}.csv' "$@" in.csv; }
    same "$(split)" "$(split --balance absolute)"
    [ "$(split --balance auto)" != "$(split --balance relative)" ]
}

@test "--balance relative finds the least error that any assignment has" {
    python3 - <<'PYTHON'
import itertools, random, subprocess

WEIGHTS = {"a": 3, "b": 1, "c": 1}

def error(groups, splits):
    sizes = [sum(group[y] for group in groups) for y in (0, 1)]
    total = 0
    for name, weight in WEIGHTS.items():
        held = [sum(group[y] for group, split in zip(groups, splits) if split == name) for y in (0, 1)]
        for has, size in zip(held + [sum(held)], sizes + [sum(sizes)]):
            total += (has / (size * weight / 5) - 1) ** 2
    return total

for seed in range(15):
    rng = random.Random(seed)
    groups = [(5 * rng.randint(1, 40), 5 * rng.choice([0, 0, 1, 2])) for _ in range(6)] + [(0, 5)]
    rows = "".join(f"{g},{y}\n" * group[y] for g, group in enumerate(groups) for y in (0, 1))
    subprocess.run("chunk -qs 1 -f csv --split a=3,b=1,c=1 --group g --stratify y --balance relative "
                   "--force -o {split}.csv".split(), input="g,y\n" + rows, text=True, check=True,
                   stdout=subprocess.DEVNULL)
    where = {row.split(",")[0]: name for name in WEIGHTS for row in open(name + ".csv")}
    found = error(groups, [where[str(g)] for g in range(len(groups))])
    least = min(error(groups, splits) for splits in itertools.product(WEIGHTS, repeat=len(groups)))
    assert found < least + 1e-9, (seed, found, least)
PYTHON
}

@test "a stratum that cannot be in every split is called too small" {
    { echo i,g,y && groups common 9 9 9 9 9 && groups rare 4 4 && groups lone 1; } >in.csv
    fails 0 "2 strata are too small to be in every split" folds -s 1 --balance relative
    holds "$message" "has no 'rare', of which there are 2 groups"
    { echo i,g,y && groups common 50 && groups rare 1; } >in.csv
    fails 0 "the split 'val' has no 'rare1,rare', of which there is 1 record" \
        chunk -s 1 --split train=9,val=1,none=0 --stratify g --stratify y -o 'out/{split}.csv' in.csv
}

@test "--balance needs splits that are not --stable" {
    fails 2 --stable chunk --folds 2 --stable --balance relative -o '{fold}{split}'
    fails 2 --split chunk -l 1 --balance relative
}
