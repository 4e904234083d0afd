#!/usr/bin/env bats
# scopegen build --to graphdef and pbtxt. tests/tensorflow runs such graphs in TensorFlow.
load setup

graphdef() {
    scopegen build --to graphdef "${@:2}" <<<"$1"
}

# attr_is EXPECTED STEPS: the attributes of the last node, byte for byte.
attr_is() {
    local text
    text=$(graphdef "$2")
    text=${text%'}],"versions":{"producer":22}}'}
    same "{${text##*'"attr":{'}" "$1"
}

@test "JSON has base64 strings, control inputs last and a producer" {
    steps='{"op":"Const","name":"c","value":1.5}
           {"op":"Relu","inputs":["^c","c"],"device":"/cpu:0","kernel":"k","xla_cluster":"c0"}'
    graphdef "$steps" >graph.json
    gives '{"name":"Relu","op":"Relu","input":["c","^c"],"device":"/cpu:0","attr":{"T":{"type":"DT_FLOAT"},"_kernel":{"s":"aw=="},"_XlaCluster":{"s":"YzA="}}}
{"producer":22}\n' jq -c '.node[1], .versions' graph.json
    graphdef "$steps" --pretty | diff <(jq . graph.json) -
    gives '{"node":[],"versions":{"producer":22}}\n' graphdef ''
    graphdef '' --pretty | diff <(graphdef '' | jq .) -
}

@test "pbtxt has plain, escaped strings" {
    scopegen build -o graph.pbtxt <<<'{"op":"Const","value":["a\"\\\né"]}'
    diff graph.pbtxt - <<'END'
node {
  name: "Const"
  op: "Const"
  attr {
    key: "dtype"
    value {
      type: DT_STRING
    }
  }
  attr {
    key: "value"
    value {
      tensor {
        dtype: DT_STRING
        tensor_shape {
          dim {
            size: 1
          }
        }
        string_val: "a\"\\\012\303\251"
      }
    }
  }
}
versions {
  producer: 22
}
END
}

@test "types follow from the inputs, through outputs of other types" {
    graphdef '{"op":"Placeholder","name":"x","dtype":"float64"} {"op":"Const","name":"i","value":0}
        {"op":"Less","inputs":["x","x"]} {"op":"Cast","inputs":["Less"],"attrs":{"DstT":"uint8"}}
        {"op":"ConcatV2","inputs":["Cast","Cast","Cast","i"]} {"op":"ArgMax","inputs":["x","i"]}
        {"op":"Merge","inputs":["ArgMax"]} {"op":"Neg","inputs":["Merge:1"]}
        {"op":"Other","inputs":["x"],"attrs":{"T":"half"}} {"op":"Abs","inputs":["Other"]}
        {"op":"Mul","inputs":["Other","x"]}' >graph.json
    gives 'T=DT_DOUBLE\nSrcT=DT_BOOL DstT=DT_UINT8\nT=DT_UINT8 Tidx=DT_INT32 N=3
T=DT_DOUBLE Tidx=DT_INT32 output_type=DT_INT64\nT=DT_INT64 N=1\nT=DT_INT32\nT=DT_HALF\nT=DT_HALF
T=DT_DOUBLE\n' jq -r '.node[2:][].attr | to_entries | map("\(.key)=\(.value[])") | join(" ")' graph.json
    graphdef '{"op":"Neg","inputs":["ArgMax"]}' --existing graph.json 2>note >new.json
    gives 'DT_INT64\n' jq -r '.node[].attr.T.type' new.json
    holds "$(cat note)" 'only the new nodes are written'
}

@test "a Const's numbers are not rewritten" {
    while IFS='|' read -r keys type values; do
        attr_is "{\"dtype\":{\"type\":\"$type\"},\"value\":{\"tensor\":{\"dtype\":\"$type\",\"tensorShape\":{\"dim\":[{\"size\":\"2\"}]},$values}}}" \
            "{\"op\":\"Const\",$keys}"
    done <<'END'
"value":[0.1,2]|DT_FLOAT|"floatVal":[0.1,2]
"value":[NaN,-0]|DT_FLOAT|"floatVal":["NaN",-0.0]
"value":[1,-2147483648]|DT_INT32|"intVal":[1,-2147483648]
"value":[1,9007199254740993]|DT_INT64|"int64Val":["1","9007199254740993"]
"value":[1e3,18446744073709551615],"dtype":"uint64"|DT_UINT64|"uint64Val":["1000","18446744073709551615"]
"value":[1,-65504],"dtype":"float16"|DT_HALF|"halfVal":[15360,64511]
"value":[1,-Infinity],"dtype":"bfloat16"|DT_BFLOAT16|"halfVal":[16256,65408]
"value":[true,false],"shape":[null]|DT_BOOL|"boolVal":[true,false]
"value":["ab",{"base64":"/wAB"}]|DT_STRING|"stringVal":["YWI=","/wAB"]
"value":[{"base64":"/w"},{"base64":"/wA="}]|DT_STRING|"stringVal":["/w==","/wA="]
"value":[1,{"real":2,"imag":3}]|DT_COMPLEX128|"dcomplexVal":[1,0,2,3]
"attrs":{"value":{"tensor":{"dtype":"int8","value":[-128,127]}}}|DT_INT8|"intVal":[-128,127]
END
}

@test "a ragged or mismatched value is refused in every format" {
    while IFS='|' read -r keys cause; do
        fails 1 "$cause" graphdef "{\"op\":\"Const\",$keys}"
        fails 1 "$cause" scopegen build <<<"{\"op\":\"Const\",$keys}"
    done <<'END'
"value":[[1,2],[3]]|ragged at .[1]
"value":[1,[2]]|ragged at .[1]
"value":[[1],2]|ragged at .[1]
"value":[1,2,3],"shape":[2,2]|shape [3], which does not match the shape [2,2]
"value":[[1,2,3],[4,5,6]],"shape":[3,2]|does not match
"value":0,"shape":[2]|use the op Fill
"value":1,"shape":[-2]|is not a shape
"value":[],"shape":[4294967296,4294967296]|2^63 elements
"value":[1,"2"]|"2" does not fit the type int32
"value":[1,null]|does not fit
"value":1.5,"dtype":"int32"|1.5 does not fit the type int32
"value":256,"dtype":"uint8"|does not fit
"value":-1,"dtype":"uint64"|does not fit
"value":-129,"dtype":"int8"|does not fit
"value":9223372036854775808|does not fit the type int64
"value":1e39|does not fit the type float32
"value":65520,"dtype":"float16"|does not fit
"value":1,"dtype":"bool"|does not fit
"value":{"base64":"a b"}|does not fit
"value":1,"dtype":"variant"|cannot be written out
"value":{"floatVal":[1]}|is not a tensor
END
}

@test "attributes take their kind from their JSON, their name or a tag" {
    while IFS='|' read -r given written; do
        attr_is "{$written}" "{\"op\":\"Any_\",\"attrs\":{$given}}"
    done <<'END'
"n":3,"x":2.0,"alpha":1,"on":true|"n":{"i":"3"},"x":{"f":2.0},"alpha":{"f":1},"on":{"b":true}
"padding":"SAME","mode":"float"|"padding":{"s":"U0FNRQ=="},"mode":{"s":"ZmxvYXQ="}
"Tidx":"int64","k":"DT_BOOL"|"Tidx":{"type":"DT_INT64"},"k":{"type":"DT_BOOL"}
"pooling_type":"MAX"|"pooling_type":{"s":"TUFY"}
"a":[1,2],"b":[1,2.5],"c":[]|"a":{"list":{"i":["1","2"]}},"b":{"list":{"f":[1,2.5]}},"c":{"list":{}}
"Tin":["bool",{"type":"int8"}]|"Tin":{"list":{"type":["DT_BOOL","DT_INT8"]}}
"shape":null,"shapes":[[],[2]]|"shape":{"shape":{"unknownRank":true}},"shapes":{"list":{"shape":[{},{"dim":[{"size":"2"}]}]}}
"a":{"shape":{"dim":[{"size":"-1"}]}}|"a":{"shape":{"dim":[{"size":"-1"}]}}
"a":{"f":1},"b":{"i":"7"},"c":{"list":{"f":[1]}}|"a":{"f":1},"b":{"i":"7"},"c":{"list":{"f":[1]}}
"f":{"func":"g"}|"f":{"func":{"name":"g"}}
END
}

@test "what TensorFlow would not load is an error only in GraphDef output" {
    start='{"op":"Placeholder","name":"x"} {"op":"Const","name":"i","value":1} "NoOp" "Other"'
    while IFS='|' read -r step cause; do
        for format in graphdef pbtxt; do
            fails 1 "$cause" scopegen build --to "$format" <<<"$start $step"
        done
        same "$(scopegen build <<<"$start $step" | wc -l)" 5
    done <<'END'
{"op":"NoOp","device":"gpu0"}|step .[4]: malformed device 'gpu0'
{"op":"NoOp ","name":"n"}|'NoOp ' cannot be an op's type; use only letters, digits, _ and >; did you mean 'NoOp'?
{"op":"Add","inputs":["x"]}|Add takes 2 inputs, not 1
{"op":"AddN"}|AddN takes at least 1 input, not 0
{"op":"AddN","inputs":["x"],"attrs":{"N":2}}|'N' does not match the inputs
{"op":"Add","inputs":["x","i"]}|the input 'i' is int32 where Add needs float32
{"op":"LogicalNot","inputs":["x"]}|LogicalNot needs bool
{"op":"Neg","inputs":["x:1"]}|the Placeholder 'x' has no output 1
{"op":"Neg","inputs":["NoOp"]}|use 'after'
{"op":"Neg","inputs":["Other"]}|'T' of Neg does not follow from its inputs
{"op":"Cast","inputs":["x"]}|'DstT' of Cast
{"op":"Conv2D","inputs":["x","x"]}|Conv2D needs the attribute 'strides'
"Const"|Const needs the attribute 'value'
{"op":"NoOp","attrs":{"a":null}}|attribute 'a': null is no value
{"op":"NoOp","attrs":{"a":[1,"b"]}}|a list of one kind
{"op":"NoOp","attrs":{"a":{"func":1}}}|is not a function
{"op":"Other","attrs":{"T":"flot"}}|'flot' is not a type
END
}

@test "an op whose types are not inferred needs attrs" {
    fails 1 "op 'Matmul', so give them in 'attrs', as {} if it has none; did you mean 'MatMul'?" \
        graphdef '{"op":"Placeholder","name":"x"} {"op":"Matmul","inputs":["x","x"]}'
    holds "$(graphdef '{"op":"Placeholder","name":"x"} {"op":"Mine","inputs":["x"],"attrs":{}}')" Mine
}

@test "a flat list takes the shape, and tags give tensors, functions and shapes" {
    scopegen build --to graphdef >graph.json <<'END'
{"op":"Const","name":null,"shape":[2,1],"value":[1,2]}
{"op":"X","attrs":{"a":{"tensor":{"dtype":"uint8","value":7}},"b":{"shape":{"unknownRank":true}},
 "c":{"func":{"name":"f","attr":{"T":"int32"}}},"d":{"base64":"/w=="}}}
END
    gives '{"dtype":"DT_INT32","tensorShape":{"dim":[{"size":"2"},{"size":"1"}]},"intVal":[1,2]}\n' \
        jq -c '.node[0].attr.value.tensor' graph.json
    jq -c '.node[1].attr[]' graph.json | cmp - <(
        cat <<'END'
{"tensor":{"dtype":"DT_UINT8","tensorShape":{},"intVal":[7]}}
{"shape":{"unknownRank":true}}
{"func":{"name":"f","attr":{"T":{"type":"DT_INT32"}}}}
{"s":"/w=="}
END
    )
}

@test "an attribute may say how many outputs there are" {
    steps='{"op":"Placeholder"} {"op":"Unpack","inputs":"Placeholder","attrs":{"num":3}}'
    scopegen build --to graphdef <<<"$steps"' {"op":"Neg","inputs":"Unpack:2"}' | scopegen check
    fails 1 "has no output 3" scopegen build --to graphdef <<<"$steps"' {"op":"Neg","inputs":"Unpack:3"}'
}

@test "an existing node with no name is refused at its line" {
    printf '{"node":[{"name":"a","op":"NoOp"},\n{"op":"NoOp"},\n{"op":"NoOp"}]}' >graph.json
    fails 1 "graph.json:2: this node has no name" scopegen build --existing graph.json <<<'"NoOp"'
}
