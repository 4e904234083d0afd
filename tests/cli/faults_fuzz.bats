#!/usr/bin/env bats
# The inputs kept from fuzzing, through the same targets. See tests/fuzz/fuzz.mk.

load setup

@test "every fuzz target passes on its seeds and on all that once failed" {
    for inputs in "$ROOT"/tests/fuzz/inputs/*; do
        "${BUILD:-$ROOT/build}/tests/fuzz/${inputs##*/}" "$inputs"/*
    done
}
