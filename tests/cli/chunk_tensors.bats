#!/usr/bin/env bats
# chunk --tensor. tests/peers/tensors has the comparison with NumPy.
load setup

documents() {
    printf '{"ids":%s}\n' "$@" >in.jsonl
}

# numbers TYPE FILE [OD OPTION]...: on one line.
numbers() {
    od -An -v --endian=little -t "$@" | xargs
}

matches_manifest() {
    jq -r '"\(.xxh64)  \(.path)"' "$1" | xxhsum -c --quiet
}

@test "each type holds its ends, and refuses what is past them with the type to use" {
    documents '[0,65535,7.0,1e2, 12345]'
    chunk --tensor ids in.jsonl -o a.bin >manifest
    same "$(numbers u2 a.bin)" "0 65535 7 100 12345"
    same "$(jq -c '[.records, .bytes, .values, .dtype]' manifest)" '[1,10,5,"uint16"]'
    documents '[-9223372036854775808,99999999,123456789,9223372036854775807]'
    chunk --tensor ids --dtype int64 in.jsonl -o b.bin
    same "$(numbers d8 b.bin)" "-9223372036854775808 99999999 123456789 9223372036854775807"
    documents '[0.5,-3,0,12,-Infinity]'
    chunk --tensor ids --dtype float32 in.jsonl -o c.bin
    same "$(numbers f4 c.bin)" "0.5 -3 0 12 -inf"

    documents '[1]' '[1,65536,1,1,1]'
    fails 1 "in.jsonl:2: 'ids' has 65536 at index 1, which does not fit uint16; use --dtype uint32" \
        chunk --tensor ids in.jsonl -o d.bin
    fails 1 "change np.uint16 to np.uint32 in both np.memmap lines" chunk --tensor ids in.jsonl -o d.bin
    run chunk --tensor ids --to llmc in.jsonl -o d.bin
    same "${output##*; }" "use --dtype uint32"
    fails 1 "use --dtype int32" chunk --tensor ids --to megatron in.jsonl -o d.bin
    fails 1 "use --dtype int32" chunk --tensor . -o d.bin <<<'[70000,-100]'
    fails 1 "use --dtype float32" chunk --tensor . -o d.bin <<<'[1.0000000000000000001]'
    fails 1 "no --dtype" chunk --tensor . --dtype float32 -o d.bin <<<'[1e39]'
    fails 1 'is no number' chunk --tensor . -o d.bin <<<'[1,"2",3,4,5,6]'
    [ ! -e d.bin ]
    [ ! -e d.idx ]
}

@test "npy and llmc have their counts in the header, which the checksum and -C cover" {
    seq 60000 | chunk -l 6 >in.jsonl
    chunk --tensor . --dtype int64 -C 300000 in.jsonl -o '{n}.npy' >manifest
    same "$(jq -sc 'map(.bytes)' manifest)" "[299984,180272]"
    same "$(head -c 128 00001.npy | tail -c +11 | sed 's/ *$//')" \
        "{'descr': '<i8', 'fortran_order': False, 'shape': (3753, 6), }"
    same "$(numbers d8 00001.npy -j 128 -N 8)" 37483
    chunk --tensor . --to llmc in.jsonl -o a.bin >>manifest
    chunk --tensor . --to llmc --dtype uint32 in.jsonl -o b.bin >>manifest
    same "$(numbers d4 a.bin -N 16) $(numbers u2 a.bin -j 1024 -N 4)" "20240520 1 60000 0 1 2"
    same "$(numbers d4 b.bin -N 16) $(numbers u4 b.bin -j 1024 -N 8)" "20240801 7 60000 0 1 2"
    matches_manifest manifest
    fails 1 "input:2: this array has a length of 1 and the first has 2" chunk --tensor . -o c.npy <<<$'[1,2]\n[3]'
}

@test "Megatron's index is written, listed, protected and removed with its file" {
    documents '[1,2,3]' '[]' '[4,5]' '[6]'
    chunk --tensor ids --to megatron -l 1 in.jsonl -o 'out/{n}.bin'
    chunk --tensor ids --to megatron -l 3 in.jsonl -o 'out/{n}.bin' --force >manifest
    same "$(find out -type f -printf '%f\n' | sort | xargs)" "00000.bin 00000.idx 00001.bin 00001.idx"
    same "$(jq -r '.records, .values' manifest | xargs)" "3 5 0 0 1 1 0 0"
    matches_manifest manifest
    same "$(numbers x1 out/00000.idx -N 18)" "4d 4d 49 44 49 44 58 00 00 01 00 00 00 00 00 00 00 08"
    same "$(numbers u8 out/00000.idx -j 18 -N 16)" "3 4"
    same "$(numbers d4 out/00000.idx -j 34 -N 12)" "3 0 2"
    same "$(numbers d8 out/00000.idx -j 46)" "0 6 6 0 1 2 3"
    rm out/*.bin
    fails 1 "00000.idx: already exists" chunk --tensor ids --to megatron -l 3 in.jsonl -o 'out/{n}.bin'
}

@test "tensors get the records that text files would, under any limit, key or split" {
    local options
    for options in '--sum input_ids=9 --drop-last' '-l 4 --pad-last' '--parts 40'; do
        rm -rf text bin
        # shellcheck disable=SC2086 # several words
        chunk $options --by label --split a=2,b=1 "$DATA/sample/tokens.jsonl" -o 'text/{key}{split}{n}' >text.list
        # shellcheck disable=SC2086
        (ulimit -n 30 && chunk $options --by label --split a=2,b=1 --tensor input_ids --to megatron \
            -o 'bin/{key}{split}{n}.bin' <"$DATA/sample/tokens.jsonl" >bin.list)
        same "$(jq -r 'select(.path | endswith(".bin")) | .records' bin.list)" "$(jq .records text.list)"
        same "$(cat bin/*.bin | numbers u2)" "$(jq '.input_ids[]' text/* | xargs)"
    done
}

@test "names and types that a layout's readers could not use are refused" {
    documents '[1]'
    fails 2 "ends in .bin or .npy" chunk --tensor ids in.jsonl -o out
    fails 2 "in .bin or .npy" chunk --tensor ids --to bin in.jsonl -o out.jsonl
    fails 2 "needs --tensor" chunk --to npy in.jsonl -o out.npy
    fails 2 "use --dtype uint16 or --dtype int32" chunk --tensor ids --to megatron --dtype uint32 -o a.bin in.jsonl
    fails 2 "end the template in .bin" chunk --tensor ids --to megatron -o a in.jsonl
    fails 2 "compress them afterwards" chunk --tensor ids -o a.npy.gz in.jsonl
    fails 1 "no plain file" chunk --tensor ids --to npy -o /dev/null in.jsonl
    chunk --tensor ids in.jsonl -o a.bin.gz
    same "$(gzip -dc a.bin.gz | numbers u2)" 1
    chunk --to jsonl in.jsonl -o text.bin
    cmp in.jsonl text.bin
}

@test "tensors end alike at any -j" {
    may_fail "$ROOT/tests/tools/compare-jobs" jsonl 'chunk --tensor ids --to megatron --sum ids=50 -o {n}.bin IN'
}
