#!/usr/bin/env bats
# Long runs of clashing names, and the names that only TensorFlow itself makes.
load setup

@test "many of one name after many numbered ones take the next numbers" {
    { seq -f 'w_%.0f' 100000 && seq 100001 | sed 's/.*/w/'; } >lines
    scopegen names --to lines lines | tail -n 100001 | cmp - <(echo w && seq -f 'w_%.0f' 100001 200000)
}

# The expected names are those of making every walk at once.
@test "counters that were put off are right when a numbered name clashes" {
    gives 'w_1\nw_2\nw_3\nw\nw_4\nw_5\nw_2_5\nw_6\nw_1_6\nw_4_3\nw_7\nw_2_5_1\nw_8\n' \
        scopegen names --to lines <<<"$(printf '%s\n' w_1 w_2 w_3 w w w w_2 w w_1 w_4 w w_2_5 w)"
}

# The last w_1 shows its counter, which each of the 4,000 long walks moved once.
@test "32 million clashes give the exact names" {
    { seq -f w_%.0f 4000 && echo w_1 && seq 4001 | sed 's/.*/w/' && echo w_1; } >lines
    scopegen names --to lines lines >given
    same "$(tail -n 2 given | xargs)" "w_8000 w_1_8001"
    jq -Rc '{op: "NoOp", name: .}' lines | scopegen build --to lines | cmp - given
}

@test "walks whose counters are never shown do not count against the limit" {
    { seq -f w_%.0f 100000 && echo w_1 && seq 100001 | sed 's/.*/w/'; } >lines
    same "$(scopegen names --to lines lines | tail -n 1)" w_200000
}

@test "check passes a>b, and an underscore first on the runtime's own nodes" {
    gives '' scopegen check <<<'{"node":[{"name":"_arg_x_0_0","op":"_Arg"},
        {"name":"a>b","op":"Neg","input":["_arg_x_0_0"]},
        {"name":"_retval_a>b_0_0","op":"_Retval","input":["a>b:0"]}]}'
    for name in 'a>' '>a' 'a>>b' 'a>_b' _arg_x; do
        fails 1 'invalid name' scopegen check <<<"{\"node\":[{\"name\":\"$name\",\"op\":\"NoOp\"}]}"
    done
}
