#!/usr/bin/env bats
# deepmap collate --pad-to, --pad-multiple and --pad-side.
load setup

@test "--pad-to and --pad-multiple fix the width of arrays and masks" {
    echo '[{"a":[5],"b":[1],"y":0},{"a":[6, 7, 8],"b":[],"y":1}]' >in.jsonl
    gives '{"a":[[5,0,0,0],[6,7,8,0]],"b":[[1],[]],"y":[0,1],"m":[[1,0,0,0],[1,1,1,0]]}\n' \
        deepmap collate --pad a=0 --pad-to 4 --mask a=m in.jsonl
    gives '{"a":[[5,0,0],[6,7,8]],"b":[[1,0,0],[0,0,0]],"y":[0,1]}\n' \
        deepmap collate --pad 0 --pad-to 3 in.jsonl
    gives '{"a":[[5,0,0,0],[6,7,8,0]],"b":[[1,0],[0,0]],"y":[0,1]}\n' \
        deepmap collate --pad 0 --pad-multiple 2 in.jsonl
    gives '{"a":[[5,0,0,0],[6,7,8,0]],"b":[[1,0,0,0],[0,0,0,0]],"y":[0,1]}\n' \
        deepmap collate --pad 0 --pad-to 3 --pad-multiple 2 in.jsonl
    fails 1 "row 2 has [6,7,8] at .a, whose 3 elements do not fit in 2" \
        deepmap collate --pad 0 --pad-to 2 in.jsonl
    fails 1 "--max-record" deepmap collate --pad 0 --pad-to 1000000000 in.jsonl
    fails 2 "at most" deepmap collate --pad 0 --pad-multiple 4294967296 in.jsonl
    fails 2 "--pad" deepmap collate --pad-to 4 in.jsonl
}

@test "--pad-side left pads in front, at every depth" {
    echo '[{"a":[[1],[2,3]]},{"a":[[4]]},{"a":[]}]' >in.jsonl
    gives '{"a":[[[0,1],[2,3]],[[0,0],[0,4]],[[0,0],[0,0]]],"m":[[1,1],[0,1],[0,0]]}\n' \
        deepmap collate --pad 0 --pad-side left --mask a=m in.jsonl
    gives '{"a":[[[],[1],[2,3]],[[],[],[4]],[[],[],[]]]}\n' \
        deepmap collate --pad '[]' --pad-side left --pad-to 3 in.jsonl
    deepmap collate --pad 0 --pad-side right in.jsonl | cmp - <(deepmap collate --pad 0 in.jsonl)
    fails 2 "left" deepmap collate --pad 0 --pad-side front in.jsonl
}

@test "a mask goes into the object of its list, and rules that cannot hold are refused" {
    echo '[{"x":{"a":[1],"b":2},"c":[3]},{"x":{"b":4,"a":[]},"c":[5,6]}]' >in.jsonl
    gives '{"x":{"a":[[1],[0]],"b":[2,4],"m":[[1],[0]]},"c":[[3,0],[5,6]],"n":[[1,0],[1,1]]}\n' \
        deepmap collate --pad 0 --mask .x.a=m --mask c=n in.jsonl
    fails 1 "row 1 has 2 at .x.b already" deepmap collate --pad 0 --mask .x.a=b in.jsonl
    fails 1 "'x' is an object" deepmap collate --pad x=0 in.jsonl
    fails 2 "--pad names 'c' twice" deepmap collate --pad c=0 --pad c=1 in.jsonl
    fails 2 "given twice for all fields" deepmap collate --pad 0 --pad 1 in.jsonl
    fails 2 "not the slice" deepmap collate --pad '.c[1:]=0' in.jsonl
    fails 2 "--mask needs FIELD=NAME" deepmap collate --pad 0 --mask c in.jsonl
    fails 2 "two masks are named 'm'" deepmap collate --pad 0 --mask c=m --mask .x.a=m in.jsonl
}
