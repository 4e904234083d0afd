#!/usr/bin/env bats
# Input past a limit is refused by that limit's name, and not by running out of memory or time.

load setup

# refused PART COMMAND...: in 1 GB of address space.
refused() (
    ulimit -v 1000000
    fails 1 "$1" timeout 120 "${@:2}" || {
        echo "from: ${*:2}" >&2
        return 1
    }
)

# endless START CHARACTER
endless() {
    printf %s "$1"
    tr '\0' "$2" </dev/zero
}

@test "one endless line is refused by every command at the default limit" {
    needs_plain_build
    for reader in shuffle "chunk -l 2" "deepmap cat" "namebatch counts" "modelname parse" \
        "scopegen build"; do
        read -ra words <<<"$reader"
        refused --max-record "${words[@]}" < <(endless '["' a)
    done
}

@test "every other way of reading heeds --max-record" {
    needs_plain_build
    for reader in "shuffle --pool-size 10" "shuffle -r -n 1" "chunk --parts 2 -o {n}" \
        "deepmap items" "namebatch decode" "modelname result" "modelname result --sgf -" \
        "scopegen names" "scopegen check"; do
        read -ra words <<<"$reader"
        refused --max-record "${words[@]}" --max-record 1M < <(endless '["' a)
    done
    same "$(ls -A)" ""
}

@test "an endless header, quoted cell, number or element is refused" {
    needs_plain_build
    refused --max-record shuffle -f csv --max-record 1M < <(endless '' ,)
    refused --max-record deepmap cat -f csv --max-record 1M < <(endless $'a,b\n1,"' '\n')
    refused --max-record deepmap cat -f json --max-record 1M < <(endless '' 1)
    refused --max-record shuffle -f json --max-record 1M < <(endless '[1,"' a)
}

@test "a million open brackets are refused" {
    needs_plain_build
    head -c 1000000 /dev/zero | tr '\0' '[' >deep.json
    yes '{"a":' | head -n 1000000 | tr -d '\n' >deep.jsonl || true
    for reader in "shuffle -w a" "chunk -l 2" "deepmap cat" "deepmap items" "namebatch counts" \
        "namebatch decode" "scopegen build" "scopegen names" "scopegen check"; do
        read -ra words <<<"$reader"
        refused 1024 "${words[@]}" deep.json
        refused 1024 "${words[@]}" deep.jsonl
    done
}

@test "a small file that decompresses to one huge record is refused" {
    needs_plain_build
    head -c 16M /dev/zero | tr '\0' a >piece
    for packer in gzip zstd; do
        "$packer" <piece >packed
        printf '["' | "$packer" >huge
        for _ in {1..128}; do cat packed; done >>huge
        refused --max-record shuffle huge
        refused --max-record modelname result --sgf huge
    done
}

@test "nested repeats are refused" {
    needs_plain_build
    step='"NoOp"'
    for _ in {1..40}; do step="{\"repeat\":1000,\"scope\":\"s\",\"body\":[$step]}"; done
    refused "limit of 10000000 steps" scopegen build <<<"$step"
    refused --max-record deepmap repeat 1000000000000 <<<'[1]'
    refused --max-record deepmap repeat 100000 < <(deepmap repeat 100000 <<<'[1]')
    refused --max-record deepmap repeat 1000 --at ..a \
        <<<'{"a":{"a":{"a":{"a":{"a":{"a":1}}}}}}'
}
