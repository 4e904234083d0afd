#!/usr/bin/env bats
# The batches that namebatch writes, and reading them back.
# shellcheck disable=SC2154 # $message is set by `fails`
load setup

names() {
    printf 'Name,Count\nMary,500\nAnna,300\nIda,150\nBo,40\nMaximiliana-Josephine,10\nNever,0\n' >names.csv
}

@test "encode gives the name, then zeros, and y moved on by one" {
    gives '{"name":"mary","x":[[13,1,18],[25,0,0]],"y":[[1,18,25],[0,0,0]],"mask":[[1,1,1],[1,0,0]]}\n' \
        namebatch encode --name Mary -b 2 --steps 3
    gives '{"name":"mary","x":[[13,1],[18,25]],"y":[[1,18],[25,0]],"mask":[[1,1],[1,1]]}\n' \
        namebatch encode --name mary -b 2 --steps 2
    gives '{"name":"bo","x":[[2,15,0]],"y":[[15,0,0]],"mask":[[1,1,0]]}\n' namebatch encode --name bo
    fails 1 "'mary' does not fit a batch of 1 by 3; use --steps 4" namebatch encode --name mary --steps 3
    fails 1 'no character to encode' namebatch encode --name ' '
}

@test "encode --layout padded is a row of padded training" {
    gives '{"name":"bo","x":[[0,2,15,0],[0,0,0,0]],"y":[[2,15,0,-1],[-1,-1,-1,-1]],"mask":[[1,1,1,0],[0,0,0,0]]}\n' \
        namebatch encode --name bo --layout padded -b 2 --steps 4
    same "$(namebatch encode --name mary --layout padded | jq -c '{x,y}')" \
        "$(echo mary | namebatch sample --layout padded -b 1 -n 1)"
    fails 1 'use --steps 5' namebatch encode --name mary --layout padded -b 2 --steps 4
}

@test "encode keeps the order and repeats of its input" {
    printf 'Mary\nBo\nmary\n' >list
    same "$(namebatch encode list | jq -r .name | xargs)" 'mary bo mary'
    same "$(namebatch encode list --min-count 2 | jq -r .name | xargs)" 'mary mary'
    gives 'name,batch,row,x.0,x.1,x.2,y.0,y.1,y.2,mask.0,mask.1,mask.2\na,0,0,1,0,0,0,0,0,1,0,0\nbo,1,0,2,15,0,15,0,0,1,1,0\n' \
        namebatch encode --name a --name bo --to csv
    same "$(namebatch encode list --to bin | od -An -tu2 --endian=little | xargs)" '13 1 18 25 0 2 15 0 13 1 18 25 0'
    printf 'Bo\nMary\n' | fails 1 'standard input:2: ' namebatch encode --steps 2
}

@test "packed batches start at a name, and y has its last cell" {
    echo abc | gives '{"x":[[1,2,3],[0,1,2]],"y":[[2,3,0],[1,2,3]]}\n{"x":[[1,2,3],[0,1,2]],"y":[[2,3,0],[1,2,3]]}\n' \
        namebatch sample -b 2 --steps 3 -n 2
    echo abc | gives '{"x":[[1,2,3,0]],"y":[[2,3,0,1]]}\n' namebatch sample -b 1 --steps 4 -n 1
    echo abc | gives 'batch,row,x.0,x.1,y.0,y.1\n0,0,1,2,2,3\n0,1,3,0,0,1\n' \
        namebatch sample -b 2 --steps 2 -n 1 --to csv
    same "$(echo abc | namebatch sample | jq -sc '[length, (.[0].x | length), (.[0].y[0] | length)]')" '[100,20,20]'
}

@test "padded rows fit the longest name, and a longer one is an error" {
    names
    same "$(namebatch sample names.csv --layout padded -n 1 | jq '.x[0] | length')" 22
    fails 1 "names.csv:6: 'maximiliana-josephine' does not fit a row of 21; use --steps 22" \
        namebatch sample names.csv --layout padded --steps 21
}

@test "a seed keeps its result, whatever the order and layout of the input" {
    names
    drawn() { namebatch sample -q -s 1 -n 2 -b 4 --steps 22 "$@" | namebatch decode -q | cut -c 1-2 | tr -d '\n'; }
    same "$(drawn names.csv --layout padded)" idmamamamamamama
    same "$(drawn names.csv --layout padded --temperature 3)" idmamamamamaidbo
    same "$(drawn names.csv --layout padded --uniform)" idmanemaneneidbo
    same "$(namebatch sample -q -s 1 names.csv | xxh64sum)" '9916ffdde4079459  stdin'
    same "$(namebatch sample -q -s 1 names.csv --to bin | xxh64sum)" '4972bad2dbf10f58  stdin'
    same "$(namebatch counts names.csv | tac | drawn)" "$(drawn names.csv)"
    [ "$(drawn names.csv)" != "$(namebatch sample -s 2 -n 2 -b 4 --steps 22 names.csv | namebatch decode | cut -c 1-2 | tr -d '\n')" ]
    namebatch sample -q --stats names.csv >first 2>stats
    namebatch sample -s "$(jq -r .seed stats)" names.csv | cmp - first
}

@test "draws follow the derivation in feedmill-formats(5)" {
    names
    namebatch sample -s 7 -n 50 --layout padded names.csv | namebatch decode >actual
    python3 - "$(printf '7\0%s' 0 | "$ROOT/tests/tools/xxh3")" <<'PYTHON' | cmp - actual
import sys
state, mask = int(sys.argv[1], 16), 2**64 - 1
names, weights = zip(*sorted({"mary": 500, "anna": 300, "ida": 150, "bo": 40, "maximiliana-josephine": 10}.items()))
n, total = len(names), 0.0
heights = [weight / max(weights) for weight in weights]
for height in heights:
    total += height
heights = [height * n / total for height in heights]
short, tall = [i for i in range(n) if heights[i] < 1], [i for i in range(n) if heights[i] >= 1]
columns = [(0, i) for i in range(n)]
while short:
    item = short.pop()
    other = tall[-1] if tall else weights.index(max(weights))
    columns[item] = (int(heights[item] * 2.0**64), other)
    if tall:
        heights[other] = heights[other] + heights[item] - 1
        if heights[other] < 1:
            short.append(tall.pop())
for i in range(1000):
    z = state + (i + 1) * 0x9e3779b97f4a7c15 & mask
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9 & mask
    z = (z ^ z >> 27) * 0x94d049bb133111eb & mask
    own, place = divmod((z ^ z >> 31) * n, 2**64)
    print(names[own if place < columns[own][0] else columns[own][1]])
PYTHON
}

@test "drawn frequencies fit the counts, the temperature and --uniform" {
    names
    # fits POWER LIMIT OPTION...: chi-square against count^POWER is below the limit for p = 0.001.
    fits() {
        namebatch sample -s 1 -n 2000 --layout padded names.csv "${@:3}" | namebatch decode >drawn
        python3 - "$1" "$2" <<'PYTHON'
import collections, csv, sys
seen = collections.Counter(open("drawn").read().split())
weights = {row["Name"].lower(): int(row["Count"]) ** float(sys.argv[1]) for row in csv.DictReader(open("names.csv"))}
expected = {name: 40000 * weight / sum(weights.values()) for name, weight in weights.items() if weight}
assert set(seen) == set(expected), seen
chi_square = sum((seen[name] - mean) ** 2 / mean for name, mean in expected.items())
assert chi_square < float(sys.argv[2]), chi_square
PYTHON
    }
    fits 1 18.47
    fits 0.5 18.47 --temperature 2
    fits 0 20.52 --uniform
    same "$(namebatch sample names.csv --temperature 1e-300 | namebatch decode | sort -u)" mary
}

@test "a seed gives the same ids in JSON, CSV, npy and bin, and NumPy loads them" {
    names
    for layout in packed padded; do
        for format in jsonl csv npy; do
            namebatch sample -s 3 -n 7 -b 5 --steps 23 --layout $layout names.csv -o "$layout.$format"
        done
        namebatch decode $layout.csv | cmp - <(namebatch decode $layout.jsonl)
    done
    namebatch sample -s 3 -n 7 -b 5 --steps 23 names.csv --to npy | cmp - packed.npy
    namebatch sample -s 3 -n 3000 -b 5 --steps 23 names.csv -o train.bin
    namebatch sample -n 0 names.csv -o none.npy
    namebatch encode --name bo --name mary --layout padded -o scored.npy
    # Debian's NumPy belongs to this interpreter, whichever python3 is first on PATH.
    /usr/bin/python3 - <<'PYTHON'
import json, numpy as np
for layout in "packed", "padded":
    batches = np.array([[b["x"], b["y"]] for b in map(json.loads, open(layout + ".jsonl"))])
    for mode in None, "r":
        array = np.load(layout + ".npy", mmap_mode=mode)
        assert array.dtype == np.int32 and array.shape == (7, 2, 5, 23) and (array == batches).all()
    assert array.offset % 64 == 0
    rows = np.loadtxt(layout + ".csv", int, delimiter=",", skiprows=1)
    assert (rows[:, 2:].reshape(7, 5, 2, 23).swapaxes(1, 2) == batches).all()
packed = np.load("packed.npy").reshape(7, 2, -1)
assert (packed[:, 0, 1:] == packed[:, 1, :-1]).all()
stream = np.memmap("train.bin", dtype="<u2", mode="r")
assert 0 <= len(stream) - 3000 * 5 * 23 < 22 and stream[-1] == 0
assert (stream[:115] == packed[0, 0]).all()
text = "".join(" " if i == 0 else chr(i + 96 if i <= 26 else i - 26) for i in stream.tolist())
assert set(text[:-1].split(" ")) == {"mary", "anna", "ida", "bo", "maximiliana-josephine"}
assert np.load("none.npy").shape == (0, 2, 20, 20)
assert np.load("scored.npy")[:, 1, 0].tolist() == [[2, 15, 0, -1, -1], [13, 1, 18, 25, 0]]
PYTHON
}

@test "other characters are their code point plus 26, with a note" {
    same "$(namebatch encode --name "Zoë-😀" 2>note | jq -c .x)" '[[26,15,261,71,128538,0]]'
    for part in 'highest id is 128538' --vocab --fold; do holds "$(cat note)" "$part"; done
    namebatch encode --name "Zoë-😀" | gives 'zoë-😀\n' namebatch decode
    same "$(namebatch encode --name Zoë --fold 2>&1 | jq -c .x)" '[[26,15,5,0]]'
    printf 'ida\n😀\n' >list
    fails 1 "list:2: '😀' has the id 128538" namebatch sample list -o train.bin
    same "$(ls -A)" $'list\nnote'
}

@test "a vocabulary gives compact ids in every verb" {
    printf "Zoë\nD'Arcy\n" | namebatch vocab -o vocab.json
    same "$(jq -c '[.version, .size, (.characters[:27] | add), .characters[27:]]' vocab.json)" \
        "[1,29,\"abcdefghijklmnopqrstuvwxyz\",[\"'\",\"ë\"]]"
    same "$(namebatch encode --vocab vocab.json --name "ë'" 2>&1 | jq -c .x)" '[[28,27,0]]'
    echo '[26,15,28]' | gives 'zoë\n' namebatch decode --vocab vocab.json
    printf 'Zoë\nZoë\nJosé\n' >list
    for verb in counts sample encode vocab; do
        fails 1 "list:3: 'é' (U+00E9) in 'josé' is not in the vocabulary" namebatch $verb --vocab vocab.json list
        fails 0 '1 name is skipped for a character outside' namebatch $verb --vocab vocab.json --skip-unknown list
    done
    gives 'zoë\n' namebatch counts --vocab vocab.json --min-count 2 --to lines list
    echo '[1,29,0,2]' | fails 1 'the id 29 is not in the vocabulary' namebatch decode --vocab vocab.json
    echo '[1,29,0,2]' | gives 'b\n' namebatch decode --vocab vocab.json --skip-unknown
    echo '[26,15,28]' | fails 1 'made with --vocab' namebatch decode
}

@test "a damaged vocabulary is refused" {
    echo Zoë | namebatch vocab >vocab.json
    damaged() {
        jq "$1" vocab.json >bad.json
        fails 1 "bad.json: $2" namebatch encode --name a --vocab bad.json
    }
    damaged '.characters[1] = "b"' 'this is not a vocabulary'
    damaged '.characters += ["ë"]' "'ë' is in the vocabulary twice"
    damaged '.characters[27] = "ab"' 'id 27 of the vocabulary must be one'
    damaged '.size = 5' '"size" must be 28'
    damaged '.version = 2' 'this release reads only'
    fails 1 'names.csv:1: this is not a vocabulary' namebatch counts --vocab "$DATA/sample/names.csv" /dev/null
}

@test "decode takes batches, arrays and rows" {
    decodes() { printf %b "$2" | gives "$1" namebatch decode "${@:3}"; }
    decodes 'mary\nbo\nida\n' '[0,13,1,18,25,0,0,2,15]\n[9.0,4,1,0,-1]'
    decodes 'mary\n' '[[13,1,18],[25,0,0]]' --layout packed
    decodes 'mar\ny\n' '[[13,1,18],[25,0,0]]' --layout padded
    decodes 'mary\nbo\n' '[[13,1,18,25],\n [2,15]]'
    decodes 'mary\nbo\n' '13 1 18 25\n2 15 0\n'
    decodes 'bo\n' '2.0e+00,1.5e+01\n'
    decodes 'bo\n' '{"x":[[2,15],[0,9]],"y":[[15,0],[9,4]]}'
    decodes 'bo\ni\n' '[{"x":[[2,15],[0,9]],"y":[[15,0],[9,0]]}]'
    decodes 'mary\nb\n' 'x.1;X.0;batch\n1;13;0\n25;18;0\n0;2;1\n'
    printf 'x.0,x.2\n1,2\n' | fails 1 'must be x.0 to x.1' namebatch decode
    decodes '{"name":"bo"}\n' '[2,15]' --to jsonl
    echo '{"x":[[9]],"y":[[4]]}' | fails 0 '1 name is skipped as cut short' namebatch decode
    echo '[[1],[2]]' | fails 1 '--layout padded' namebatch decode
    printf '[1]\n[1.5]\n' | fails 1 "standard input:2: '1.5' is not an id" namebatch decode
    echo '[55322]' | fails 1 'no character has the id 55322' namebatch decode
    echo '{"ids":[1]}' | fails 1 'under "x"' namebatch decode
    namebatch encode --name bo --to npy | fails 1 'tolist()' namebatch decode
}

@test "what cannot be sampled is refused" {
    names
    printf 'Ida,F,0\n' | fails 1 'all counts are zero' namebatch sample
    fails 1 'no names' namebatch sample /dev/null
    fails 1 --min-count namebatch sample names.csv --min-count 501
    fails 2 '2^28' namebatch sample names.csv -b 16384 --steps 16385
    fails 2 '2^28' namebatch encode --name a -b 4294967296 --steps 4294967296
    fails 2 'above 0' namebatch sample names.csv --temperature 0
    fails 2 'cannot be used with' namebatch sample names.csv --uniform --temperature 2
    fails 2 'cannot be padded' namebatch sample names.csv --to bin --layout padded
    fails 2 'only sample and encode' namebatch counts names.csv -o counts.npy
    fails 2 'not both' namebatch encode --name a names.csv
    fails 1 'No space left' namebatch sample names.csv --to bin -o /dev/full
}

@test "binary output is refused on a terminal" {
    names
    for format in npy bin; do
        fails 2 'garble the terminal' python3 -c '
import pty, subprocess, sys
sys.exit(subprocess.call(sys.argv[1:], stdout=pty.openpty()[1]))' namebatch sample names.csv --to $format
    done
}

@test "memory does not grow with --batches" {
    needs_plain_build
    names
    for format in jsonl npy bin; do
        (ulimit -v 30000 && namebatch sample -q names.csv -n 50000 --to $format) | wc -c >size
        [ "$(cat size)" -ge 40000000 ]
    done
}
