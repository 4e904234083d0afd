#!/usr/bin/env bats
# scopegen build: steps, rules and the record formats.
load setup

# build STEPS [OPTION]...
build() {
    scopegen build "${@:2}" <<<"$1"
}

# names_are EXPECTED STEPS [OPTION]...
names_are() {
    local names
    names=$(build "${@:2}" --to lines | paste -sd' ')
    same "$names" "$1"
}

@test "the example gives a line for each node" {
    gives '{"name":"x","op":"Placeholder","attrs":{"dtype":"float32","shape":[null,2]}}
{"name":"linear/W","op":"Const","device":"/cpu:0","attrs":{"value":[[1.0,2.0],[3.0,4.0]]}}
{"name":"linear/MatMul","op":"MatMul","inputs":["x","linear/W"],"device":"/cpu:0"}
{"name":"linear/Relu","op":"Relu","inputs":["linear/MatMul"],"after":["linear/W"],"device":"/cpu:0"}
{"name":"block/NoOp","op":"NoOp"}
{"name":"block_1/NoOp","op":"NoOp"}
{"name":"block_2/NoOp","op":"NoOp"}\n' scopegen build "$DATA/sample/steps.json"
}

@test "the rust and python rules give their vectors" {
    for rules in rust python; do
        vectors=$DATA/vectors/scope-$rules.jsonl
        jq -c '.steps' "$vectors" | while read -r steps; do
            may_fail build "$steps" --rules "$rules" --to json 2>message ||
                echo "\"$(grep -o 'duplicate name' message)\""
        done | jq -cS 'if type == "array" then map(del(.op)) else . end' >actual
        jq -cS '.nodes // .error' "$vectors" | diff - actual
    done
}

@test "the keras rules give their vectors, and count across scopes" {
    jq '.op' "$DATA/vectors/scope-keras.jsonl" | scopegen build --rules keras --to lines >actual
    jq -r '.name' "$DATA/vectors/scope-keras.jsonl" | diff - actual
    names_are 'dense a/dense_1 a_1/dense_2 Head dense_5' \
        '"Dense" {"scope":"a","repeat":2,"op":"Dense"} {"op":"Dense","name":"Head"}
         {"reserve":"Dense"} {"reserve":true,"name":"dense_4"} "Dense"' --rules keras
    fails 1 "duplicate name 'fc': an earlier repeat of step .[0]" \
        build '{"op":"Dense","name":"fc","repeat":2}' --rules keras
}

@test "python re-enters a scope with a slash, and goes to the root with an empty one" {
    names_are 'a/NoOp a/NoOp_1 NoOp a_1/NoOp w' '{"scope":"a","op":"NoOp"}
        {"scope":"b","body":[{"scope":"a/","op":"NoOp"},{"scope":"","op":"NoOp"}]}
        {"scope":"a","body":["NoOp",{"op":"NoOp","name":"w/"}]}' --rules python
}

@test "an array, JSON Lines and several files are the same steps" {
    scopegen build "$DATA/sample/steps.json" >expected
    jq -c . "$DATA/sample/steps.json" | sed 's/\[\[1,2\],\[3,4\]\]/[[1.0,2.0],[3.0,4.0]]/' >array.jsonl
    scopegen build array.jsonl | diff expected -
    head -4 expected | gzip >one.jsonl.gz
    tail -3 expected | sed 's/$/\r/' >two.txt
    scopegen build one.jsonl.gz two.txt | diff expected -
    gives '' build ''
}

@test "labels name the latest node, so repeats chain" {
    build '{"op":"A","id":"h"} {"repeat":2,"scope":"l","op":"B","id":"h","inputs":["@h:1","A"]}' >out
    gives 'null\n["A:1","A"]\n["l/B:1","A"]\n' jq -c .inputs out
    names_are B '{"op":"A","repeat":0} "B"'
}

@test "in continues with the labelled scope's counters and properties" {
    build '{"scope":"a","id":"s","kernel":"k","body":["N"]}
           {"scope":"b","device":"/cpu:0","body":[{"in":"@s","op":"N"},{"in":"@s","scope":"c","op":"N"}]}' >out
    gives 'a/N k \na/N_1 k \na/c/N k \n' jq -r '[.name, .kernel, .device] | join(" ")' out
}

@test "control dependencies are inherited without repeats, and can be cleared" {
    build '"A" "B" "C" {"after":["A","B","A"],"body":[
             {"op":"N","after":["C","^B"]}, {"op":"N","clear_after":true,"after":"C"},
             {"op":"N","inputs":["^C"],"body":["N"]}, {"op":"N","clear_after":true}]}' >out
    gives '["A","B","C"]\n["C"]\n["A","B","C"]\n["A","B"]\nnull\n' jq -c 'select(.op == "N").after' out
}

@test "reserve takes a name, and exact gives one" {
    names_are 'Add_2 w_1' '{"reserve":"Add"} {"op":"Add","reserve":true} "Add"
        {"reserve":true,"name":"w"} {"op":"Add","name":"w"}'
    for rules in rust python; do
        names_are 'b/w b/w_1 w' '{"reserve":"w"} {"scope":"a","op":"N","name":"b/w","exact":true}
            {"scope":"b","op":"N","name":"w"} {"op":"N","name":"w","exact":true}' --rules "$rules"
    done
    fails 1 "'exact' needs a 'name'" build '{"op":"N","exact":true}'
}

@test "one full name twice is an error that names both steps" {
    printf '"N"\n{"scope":"a","body":[\n"M","N"]}\n' >one.json
    printf '{"scope":"","body":[{"scope":"a","op":"N"}]}' >two.json
    fails 1 "two.json:1: step .[0].body[0]: duplicate name 'a/N': step .[1].body[1] (one.json:3)" \
        scopegen build one.json two.json
}

@test "--existing takes a graph's names, and offers its nodes as inputs" {
    scopegen build --to graphdef "$DATA/sample/steps.json" >graph.json
    steps='{"op":"N","name":"x","inputs":["linear/W"]} {"scope":"linear","op":"Relu"}'
    names_are 'x_1 linear_1/Relu' "$steps" --existing graph.json
    names_are 'x_1 linear/Relu_1' "$steps" --existing graph.json --rules python
    names_are 'linear/W_1' '{"op":"N","name":"linear/W"}' --existing graph.json
    names_are 'x_1' '"X"' --existing graph.json --rules keras
    fails 1 "duplicate name 'x': the existing graph has it" \
        build '{"op":"N","name":"x","exact":true}' --existing graph.json
    fails 1 'this is not a GraphDef' build '"N"' --existing "$DATA/sample/steps.json"
    fails 2 'standard input can be read only once' build '"N"' --existing -
}

@test "a mistake is an error with the step's path and the nearest spelling" {
    start='{"scope":"s","id":"outer","body":[{"op":"N","name":"weights","id":"w1"}]}'
    while IFS='|' read -r step cause; do
        fails 1 "standard input:2: step .[1].body[1]: " build "$start"$'\n'"{\"body\":[\"N\",$step]}"
        holds "${message:?}" "$cause"
    done <<'END'
{"op":"N","name":"length (cm)"}|did you mean 'length_cm'?
{"op":"N","name":"_x"}|did you mean 'x'?
{"scope":"a b"}|did you mean 'a_b'?
"No Op"|did you mean 'No_Op'?
{"op":"N","input":[]}|unknown key 'input'; did you mean 'inputs'?
{"op":"N","colour":1}|the keys are op, name
{"op":"N","inputs":["s/weigths"]}|unknown input 's/weigths'; did you mean 's/weights'?
{"op":"N","inputs":["weights"]}|did you mean 's/weights'?
{"op":"N","after":["w1"]}|did you mean '@w1'?
{"op":"N","inputs":["@w2"]}|unknown label '@w2'; did you mean '@w1'?
{"op":"N","inputs":["@outer"]}|labels no node
{"op":"N","in":"@w1"}|labels no scope
{"op":"N","inputs":[1]}|'inputs' needs a list of names
{"op":"N","op":"M"}|the key 'op' is given twice
{"op":""}|'op' needs an op's type
{"op":"N","id":"a:1"}|no colon
{"op":"N","repeat":1.5}|'repeat' needs a whole number
{"op":"N","repeat":"3"}|'repeat' needs a whole number
{"op":"N","device":"\ud800"}|lone surrogate
{"op":"N","reserve":"x"}|make two steps
{"reserve":true}|no name to reserve
{"inputs":["N"]}|add 'op'
{"device":"/cpu:0"}|this step does nothing
{"op":"Placeholder","dtype":"flaot32"}|did you mean 'float32'?
{"op":"Placeholder","dtype":"bool","attrs":{"dtype":"bool"}}|'dtype' is given twice
{"op":"VariableV2","value":1}|'value' is for Const
7|a step is an object
END
}

@test "a failure writes nothing" {
    echo old >out.jsonl
    fails 1 'unknown input' build '"N" {"op":"N","inputs":["y"]}' -o out.jsonl
    gives 'old\n' cat out.jsonl
    same "$(may_fail build '"N" {"op":"N","inputs":["y"]}' 2>/dev/null)" ''
    for format in jsonl csv dot graphdef pbtxt; do
        fails 1 'No space left' build '{"op":"NoOp","repeat":30000}' --to "$format" -o /dev/full
    done
}

@test "attributes keep their bytes, and the output is valid input" {
    attrs='{"a":0.1,"b":18446744073709551616,"c":[NaN,1.50],"d":{"e":null},"f":"\u00e9"}'
    build "{\"op\":\"N\",\"attrs\":$attrs}" >out
    same "$(cat out)" "{\"name\":\"N\",\"op\":\"N\",\"attrs\":$attrs}"
    scopegen build out | diff out -
}

@test "CSV has fixed columns, and can be made safe for a spreadsheet" {
    gives 'name,op,inputs,after,device,kernel,xla_cluster,attrs
A,A,,,,,,\nB,B,A A:1,A,"x,y",k,c,"{""n"":1}"\n' build '"A" {"op":"B","inputs":["A","A:1"],
        "after":["A"],"device":"x,y","kernel":"k","xla_cluster":"c","attrs":{"n":1}}' --to csv
    build '{"op":"A","device":"=1+1"}' --spreadsheet -o out.csv
    holds "$(cat out.csv)" ",'=1+1,"
}

@test "Graphviz renders the DOT, with a cluster for each scope" {
    scopegen build -o graph.dot "$DATA/sample/steps.json"
    dot -Tjson graph.dot >drawn.json
    gives 'linear 3\nblock 1\nblock_1 1\nblock_2 1\n' \
        jq -r '.objects[] | select(.nodes) | "\(.label) \(.nodes | length)"' drawn.json
    gives '[null,null,null,"dashed"]\n' jq -c '[.edges[].style] | sort' drawn.json
    build '{"scope":"a","body":[{"scope":"b","op":"N"}]} {"op":"N","name":"a/b/M"}' --to dot |
        dot -Tjson >drawn.json
    gives '["a",[1],2]\n["b",null,2]\n' \
        jq -c '.objects[] | select(.nodes) | [.label, .subgraphs, (.nodes | length)]' drawn.json
}

@test "text stays text in DOT, and existing nodes are drawn only if used" {
    printf %s '{"node":[{"name":"old \"x\\","op":"N"},{"name":"unused","op":"N"}]}' >graph.json
    build '{"op":"\"];a->b[\\N&lt;","name":"node","inputs":["old \"x\\:1"]}' \
        --existing graph.json --to dot | dot -Tjson >drawn.json
    gives 'old "x\\\nN\nnode\n"];a->b[\\N&lt;\n' jq -r '.objects[]._ldraw_[].text // empty' drawn.json
    gives '["1"]\n' jq -c '[.edges[].label]' drawn.json
}

@test "options that do not fit are refused" {
    fails 2 '--spreadsheet is not for dot output' build '"N"' --to dot --spreadsheet
    fails 2 'binary GraphDef' build '"N"' -o graph.pb
    fails 2 'scope' build '"N"' --scope a
}

@test "many repeats of one name, also after an existing graph's" {
    for rules in rust python keras; do
        same "$(build '{"op":"n","repeat":200000}' --rules "$rules" --to lines | tail -1)" n_199999
        same "$(build '{"scope":"s","op":"n","name":"w","repeat":200000}' --rules "$rules" --to lines |
            tail -1)" s_199999/w
    done
    build '{"op":"n","repeat":100000}' --to graphdef >graph.json
    for rules in rust python keras; do
        same "$(build '{"op":"n","repeat":100000}' --rules "$rules" --existing graph.json --to lines |
            tail -1)" n_199999
    done
}

@test "input past a limit is refused" {
    fails 1 'limit of 10000000 steps' build '{"op":"N","repeat":10000001}'
    fails 1 'limit of 10000000 steps' build '{"op":"N","repeat":1e400}'
    fails 1 'step .[1]: this passes the limit' build '{"op":"N","repeat":9000000}
        {"repeat":1000,"body":[{"repeat":1000,"body":["N"]}]}'
    fails 1 'limit of 4096 bytes' build '{"id":"s"} {"in":"@s","scope":"a","id":"s","repeat":1000000}'
    fails 1 'limit of 50000000 inputs' build '{"id":"s"} {"repeat":100000,"body":[
        {"op":"N","id":"n"},{"in":"@s","id":"s","after":["@n"]}]}'
}
