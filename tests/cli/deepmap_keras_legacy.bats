#!/usr/bin/env bats
# keras-legacy, and resolve on Keras 3. tests/tfjs checks both against the frameworks themselves.
load setup
load deepmap

POLICY='{"class_name":"DTypePolicy","config":{"name":"mixed_float16"}}'
INPUT='{"class_name":"InputLayer","config":{"batch_shape":[null,4]}}'

# tensor LAYER [CALL [OUTPUT]]
tensor() {
    echo "{\"class_name\":\"__keras_tensor__\",\"config\":{\"keras_history\":[\"$1\",${2:-0},${3:-0}]}}"
}

# call ARGUMENTS [KEYWORDS]
call() {
    echo "{\"args\":[$1],\"kwargs\":{${2:-}}}"
}

# layer CLASS NAME CALLS [SETTINGS]
layer() {
    echo "{\"class_name\":\"$1\",\"config\":{${4-\"trainable\":true}},\"name\":\"$2\",\"inbound_nodes\":[$3]}"
}

# functional OUTPUTS LAYER...: its input is x.
functional() {
    local outputs=$1 IFS=,
    shift
    echo "{\"class_name\":\"Functional\",\"config\":{\"layers\":[$(layer InputLayer x '' '"batch_shape":[null,4]'),$*],\"input_layers\":[\"x\",0,0],\"output_layers\":$outputs}}"
}

# sequential LAYER...
sequential() {
    local IFS=,
    echo "{\"class_name\":\"Sequential\",\"config\":{\"layers\":[$*]}}"
}

# wired MODEL EXPECTED: the calls of each layer after the input, and the outputs.
wired() {
    deepmap keras-legacy <<<"$1" | deepmap resolve >legacy.json
    same "$(jq -c '.config | (.layers[1:] | map({(.name): .inbound_nodes}) | add), .output_layers' legacy.json | tr '\n' ' ')" "$2 "
    deepmap keras-legacy legacy.json | cmp - legacy.json
}

@test "keras-legacy rewrites shapes, dtypes and names, and keeps the rest" {
    maps '{"class_name":"InputLayer", "config":{"batch_shape":{"class_name":"__tuple__","items":[null,4]},"dtype":"int64"},"x":[1e-07]}' \
        '{"class_name":"InputLayer","config":{"batch_input_shape":[null,4],"dtype":"int32"},"x":[1e-07]}' keras-legacy
    maps "{\"class_name\":\"Dense\",\"config\":{\"dtype\":$POLICY,\"activation\":\"silu\",\"kernel_regularizer\":{\"class_name\":\"L2\",\"config\":{\"l2\":0.10}}}}" \
        '{"class_name":"Dense","config":{"dtype":"float32","activation":"swish","kernel_regularizer":{"class_name":"L1L2","config":{"l2":0.10,"l1":0}}}}' keras-legacy
    maps '{"a":{"class_name":"LeakyReLU","config":{"negative_slope":0.2}}}' \
        '{"a":{"class_name":"LeakyReLU","config":{"alpha":0.2}}}' keras-legacy --at .a
    maps '{"class_name":"Sequential","config":{"layers":[{"class_name":"Identity","config":{}}],"build_input_shape":[null,2]}}' \
        '{"class_name":"Sequential","config":{"layers":[{"class_name":"InputLayer","config":{"batch_input_shape":[null,2]}},{"class_name":"Activation","config":{"activation":"linear"}}],"build_input_shape":[null,2]}}' keras-legacy
}

@test "keras-legacy leaves Keras 2 models as they are" {
    needs_corpus
    for name in functional_mobilenet_v2 sequential_abalone; do
        deepmap keras-legacy "$CORPUS/keras/$name.json" | cmp - <(deepmap cat "$CORPUS/keras/$name.json")
    done
}

@test "calls of shared layers are numbered in the order that TensorFlow.js makes them" {
    wired "$(functional '[["s",0,0],["s",1,0]]' \
        "$(layer Dense s "$(call "$(tensor d)"),$(call "$(tensor x)")")" \
        "$(layer Dense d "$(call "$(tensor x)" '"training":false,"mask":null')")")" \
        '{"s":[[["x",0,0,{}]],[["d",0,0,{}]]],"d":[[["x",0,0,{}]]]} [["s",1,0],["s",0,0]]'
}

@test "calls of nested models count from 1, and named outputs go by their keys" {
    inner=$(functional '["d",0,0]' "$(layer Dense d "$(call "$(tensor x)")")" | jq -c .config)
    wired "$(functional '{"z":["f",1,0],"a":["s",0,0]}' \
        "$(layer Functional f "$(call "$(tensor x)")" "${inner:1:-1}")" \
        "$(layer Sequential s "$(call "$(tensor f)")" "\"layers\":[$INPUT]")")" \
        '{"f":[[["x",0,0,{}]]],"s":[[["f",1,0,{}]]]} [["s",1,0],["f",1,0]]'
}

@test "a state becomes inputs, and an Embedding's mask is left to TensorFlow.js" {
    model=$(functional '["b",0,0]' \
        "$(layer Embedding e "$(call "$(tensor x)")" '"trainable":true,"mask_zero":true')" \
        "$(layer NotEqual n "$(call "$(tensor x),0")" '')" \
        "$(layer LSTM a "$(call "$(tensor e)" "\"mask\":$(tensor n)")")" \
        "$(layer LSTM b "$(call "$(tensor e)" "\"initial_state\":[$(tensor a 0 1),$(tensor a 0 2)]")")")
    wired "$model" \
        '{"e":[[["x",0,0,{}]]],"a":[[["e",0,0,{}]]],"b":[[["e",0,0,{}],["a",0,1,{}],["a",0,2,{}]]]} [["b",0,0]]'
    refuses "${model/\"mask_zero\":true/\"mask_zero\":false}" 'at .config.layers[3].inbound_nodes[0].kwargs.mask: ' keras-legacy
    refuses "${model/\}\},0]/\}\},7]}" 'is a mask that TensorFlow.js cannot pass' keras-legacy
}

@test "the weights of a model.json get TensorFlow.js's names" {
    model=$(sequential "$INPUT" '{"class_name":"DepthwiseConv2D","config":{"name":"d"}}' \
        '{"class_name":"Bidirectional","config":{"name":"b","layer":{"class_name":"LSTM","config":{"name":"forward_l"}},"backward_layer":{"class_name":"LSTM","config":{}}}}')
    deepmap keras-legacy >model.json <<<"{\"modelTopology\":{\"model_config\":$model},\"weightsManifest\":[{\"weights\":[{\"name\":\"m/d/kernel\"},{\"name\":\"m/b/forward_l/cell/bias\"},{\"name\":\"adam/step\"}]}]}"
    gives 'd/depthwise_kernel\nb/forward_l/cell/bias\nadam/step\n' jq -r '.weightsManifest[0].weights[].name' model.json
    gives '{"name":"b","layer":{"class_name":"LSTM","config":{"name":"l"}}}\n' \
        jq -c '.modelTopology.model_config.config.layers[2].config' model.json
}

@test "what keras-legacy cannot convert is an error with its path" {
    while IFS='|' read -r class settings part; do
        refuses "$(sequential "$INPUT" "{\"class_name\":\"$class\",\"config\":{$settings}}")" \
            "at .config.layers[1].$part" keras-legacy
    done <<'EOT'
GRU|"reset_after":true|config.reset_after: true is a setting that TensorFlow.js refuses; build the GRU with reset_after false
Conv2D|"groups":2|config.groups: 2 is a setting that TensorFlow.js would not follow
Dense|"activation":"hard_sigmoid"|config.activation: "hard_sigmoid" has the slope 1/6
Dense|"dtype":"int8_from_float32"|config.dtype: "int8_from_float32" is a dtype
Softmax|"axis":1|config.axis: 1 may not be the last axis
Resizing||class_name: "Resizing" is a layer whose shapes
UpSampling2D|"interpolation":"bilinear"|config.interpolation: "bilinear" is a setting
Lambda||class_name: "Lambda" is an unknown class
Bidirectional|"layer":{"class_name":"GRU","config":{}},"backward_layer":{"class_name":"LSTM","config":{}}|config.backward_layer:
EOT
    while IFS='|' read -r class calls part; do
        refuses "$(functional '["d",0,0]' "$(layer "$class" d "$calls" '')")" "$part" keras-legacy
    done <<EOT
Add|$(call "$(tensor x),2")|args[1]: 2 is not the output of a layer
Add|$(call "$(tensor y)")|names a layer that the model does not have
Add|$(call "$(tensor x 1)")|names a call that the layer does not have
Add|$(call "$(tensor d)")|needs its own result
Dropout|$(call "$(tensor x)" '"training":true')|kwargs.training: true is an argument
Reshape|$(call "$(tensor x)")|"Reshape" is an operation
EOT
    refuses "$(sequential '{"class_name":"Dense","config":{}}')" 'has no input shape' keras-legacy
    refuses '{"a":1}' 'is not a Keras model' keras-legacy
}

@test "a mask is refused where TensorFlow.js would compute with the masked steps" {
    local embedding='{"class_name":"Embedding","config":{"mask_zero":true}}'
    local mean='{"class_name":"GlobalAveragePooling1D","config":{}}' lstm='{"class_name":"LSTM","config":{}}'
    local steps='"trainable":true,"layer":{"class_name":"LSTM","config":{"return_sequences":true}}'
    local both="{\"class_name\":\"Bidirectional\",\"config\":{$steps}}"
    refuses "$(sequential "$INPUT" "$embedding" "$mean")" 'layers[2].class_name: "GlobalAveragePooling1D" gets a mask' keras-legacy
    refuses "$(sequential "$INPUT" "$embedding" "$(sequential "$INPUT" "$both")")" 'would not give zeros' keras-legacy
    for layers in "${embedding/true/false},$mean" "$embedding,$both,$lstm" "$embedding,${both//true/false}" \
        '{"class_name":"Softmax","config":{"axis":1},"build_config":{"input_shape":[null,4]}}'; do
        sequential "$INPUT" "$layers" | deepmap keras-legacy | deepmap resolve >/dev/null
    done
    local branches=("$(layer Masking m "$(call "$(tensor x)")")" "$(layer Bidirectional b "$(call "$(tensor m)")" "$steps")"
        "$(layer GlobalAveragePooling1D g "$(call "$(tensor x)")")")
    refuses "$(functional '["b",0,0]' "${branches[@]}")" 'would not give zeros' keras-legacy
    functional '[["m",0,0],["g",0,0]]' "${branches[@]}" | deepmap keras-legacy >/dev/null
}

@test "keras-legacy takes the classes of --classes, and leaves their own settings alone" {
    echo '{"Gate":{"units":8}}' >classes.json
    maps "{\"class_name\":\"Gate\",\"config\":{\"dtype\":$POLICY,\"groups\":2}}" \
        '{"class_name":"Gate","config":{"dtype":"float32","groups":2}}' keras-legacy --classes classes.json
}

@test "resolve passes what TensorFlow.js never reads" {
    model="{\"model_config\":{\"class_name\":\"Dense\",\"config\":{\"dtype\":$POLICY,\"kernel_initializer\":\"he_normal\"},\"compile_config\":{\"class_name\":\"Huber\"}},\"training_config\":{\"class_name\":\"AUC\"}}"
    maps "$model" "$model" resolve
}

@test "resolve refuses what TensorFlow.js does" {
    refuses "$(sequential "$INPUT")" 'config.batch_shape: [null,4] is under batch_shape, but' resolve
    refuses "$(sequential '{"class_name":"Dense","config":{}}')" 'needs batch_input_shape' resolve
    model=$(functional '["d",0,0]' "$(layer Dense d "$(call "$(tensor x)")")")
    refuses "${model/batch_shape/batch_input_shape}" 'at .config.layers[1].inbound_nodes: ' resolve
    refuses '{"class_name":"Dense","config":{"activation":"gelu_new"}}' "looks for 'geluNew'" resolve
    refuses '{"class_name":"Dense","config":{"kernel_initializer":"nonsense"}}' 'unknown initializer' resolve
    refuses '{"class_name":"Dense","config":{"biasConstraint":"non_ng"}}' "nearest known is 'non_neg'" resolve
    refuses "$(sequential '{"class_name":"Identity","config":{}}')" 'is an initializer' resolve
    refuses '{"class_name":"GRU","config":{"resetAfter":true}}' 'TensorFlow.js refuses' resolve
}
