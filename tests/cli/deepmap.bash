# What the tests of deepmap share.
# shellcheck shell=bash

# maps INPUT EXPECTED ARGUMENT...: deepmap turns the one text into the other.
maps() {
    local input=$1 expected=$2 actual
    shift 2
    actual=$(deepmap "$@" <<<"$input") || return
    same "$actual" "$expected"
}

# refuses INPUT PART ARGUMENT...: deepmap exits 1 with PART in its message.
refuses() {
    local input=$1 part=$2
    shift 2
    fails 1 "$part" deepmap "$@" <<<"$input"
}

# misused PART ARGUMENT...
misused() {
    local part=$1
    shift
    fails 2 "$part" deepmap "$@" <<<null
}

lines() {
    printf '%s\n' "$@"
}
