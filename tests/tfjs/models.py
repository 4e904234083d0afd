"""Builds small Keras 3 models, and writes each as one JSON file into the folder that is named.

A file holds the config as to_json() gives it, a model.json made from the model's .h5 file in the
way of TensorFlow.js's converter, the weights, and what Keras predicts for some input. `fault` is
null for a model that must convert, and else the end of the path that the error must name.
"""
import json
import logging
import sys
import tempfile
from pathlib import Path

import h5py
import keras
import numpy as np
from keras import layers as L

MODELS = {}


def model(fault=None):
    return lambda build: MODELS.update({build.__name__: (build, fault)})


def chain(name, shape, make_layers, fault=None, dtype="float32"):
    """The same layers as a sequential model and as a functional one."""
    def functional():
        start = end = keras.Input(shape, dtype=dtype)
        for layer in make_layers():
            end = layer(end)
        return keras.Model(start, end)
    MODELS[f"sequential_{name}"] = (
        lambda: keras.Sequential([keras.Input(shape, dtype=dtype), *make_layers()]), fault)
    MODELS[f"functional_{name}"] = (functional, fault)


def refused(name, shape, make_layer, fault):
    MODELS[name] = (lambda: keras.Sequential([keras.Input(shape), make_layer()]), fault)


IMAGE = (8, 8, 2)
STEPS = (5, 3)
chain("dense", (4,), lambda: [
    L.Dense(5, "relu", kernel_regularizer="l2", bias_regularizer="l1",
            kernel_constraint="max_norm", kernel_initializer="lecun_normal"),
    L.BatchNormalization(), L.Dropout(0.1), L.LayerNormalization(), L.GaussianNoise(0.1),
    L.Dense(4, "silu", kernel_initializer="he_uniform", bias_constraint="non_neg"),
    L.Dense(4, kernel_initializer=keras.initializers.VarianceScaling(
        distribution="untruncated_normal"), bias_initializer=keras.initializers.Constant(0.5)),
    L.Dense(3, "softmax")])
chain("activations", (4,), lambda: [
    L.LeakyReLU(0.05), L.PReLU(), L.ELU(), L.Dense(6), L.ReLU(6), L.Softmax(),
    *[L.Dense(4, name) for name in ("elu", "selu", "gelu", "mish", "relu6", "softplus", "softsign",
                                    "tanh", "sigmoid", "log_softmax")], L.Activation("swish")])
chain("images", IMAGE, lambda: [
    L.Rescaling(0.5, 1), L.ZeroPadding2D(1), L.Conv2D(3, 3, activation="relu"), L.MaxPooling2D(),
    L.DepthwiseConv2D(3, padding="same"), L.SeparableConv2D(2, 3, padding="same"),
    L.UpSampling2D(), L.Cropping2D(1), L.Conv2DTranspose(2, 3, strides=2), L.AveragePooling2D(2),
    L.Flatten(), L.Reshape((6, 6, 2)), L.Permute((2, 1, 3)), L.GlobalAveragePooling2D()])
chain("volumes", (4, 4, 4, 1), lambda: [L.Conv3D(2, 2), L.MaxPooling3D(), L.Flatten()])
chain("frames", (2, 4, 4, 1), lambda: [L.ConvLSTM2D(2, 3)])
chain("dilated", IMAGE, lambda: [L.Conv2D(1, 2, dilation_rate=2)])
chain("identity", (4,), lambda: [L.Dense(2), L.Identity()])
chain("signals", (8, 2), lambda: [
    L.Conv1D(3, 2), L.MaxPooling1D(), L.SpatialDropout1D(0.1), L.TimeDistributed(L.Dense(2)),
    L.GlobalMaxPooling1D(), L.RepeatVector(2)])
chain("recurrent", STEPS, lambda: [
    L.LSTM(3, return_sequences=True), L.GRU(3, return_sequences=True, reset_after=False),
    L.Bidirectional(L.LSTM(2, return_sequences=True)), L.RNN(L.LSTMCell(2), return_sequences=True),
    L.SimpleRNN(2, go_backwards=True)])
chain("embedding", (5,), lambda: [L.Embedding(4, 3), L.LSTM(2)], dtype="int64")
chain("masked_embedding", (5,), lambda: [
    L.Embedding(4, 3, mask_zero=True), L.LSTM(3, return_sequences=True), L.Dropout(0.1),
    L.Bidirectional(L.LSTM(2)), L.Dense(1)], dtype="int32")
chain("masking", STEPS, lambda: [L.Masking(), L.LSTM(2)])
chain("masked_stack", STEPS, lambda: [
    L.Masking(), L.Bidirectional(L.LSTM(2, return_sequences=True)), L.Bidirectional(L.LSTM(2))])
chain("masked_steps", STEPS, lambda: [
    L.Masking(), L.Bidirectional(L.LSTM(2, return_sequences=True))], ".class_name")
chain("masked_mean", STEPS, lambda: [L.Masking(), L.GlobalAveragePooling1D()], ".class_name")
chain("softmax_across", STEPS, lambda: [L.Softmax(axis=1)], ".axis")
chain("mixed", (4,), lambda: [L.Dense(2, dtype="float64"), L.Dropout(0.1, dtype="mixed_float16")])


@model()
def branches():
    a, b = keras.Input((4,)), keras.Input((4,))
    merged = [merge()([a, b]) for merge in (L.Add, L.Multiply, L.Average, L.Maximum, L.Minimum)]
    return keras.Model([a, b], [L.Dense(2)(L.Concatenate()(merged)), L.Dot(1)([a, b])])


@model()
def named_ends():
    a, b = keras.Input((4,), name="zeta"), keras.Input((3,), name="alpha")
    return keras.Model({"zeta": a, "alpha": b}, {"y": L.Dense(2)(a), "x": L.Dense(1)(b)})


@model()
def shared():
    a, b, layer = keras.Input((4,)), keras.Input((4,)), L.Dense(4)
    layer(keras.Input((4,)))  # a call that is no part of the model
    return keras.Model([a, b], L.Concatenate()([layer(a), layer(layer(b))]))


@model()
def shared_out_of_order():
    """TensorFlow.js can make the second call before the first, and would number them so."""
    a, b, layer = keras.Input((4,)), keras.Input((4,)), L.Dense(4)
    first = layer(L.Dense(4)(a))
    second = L.Dense(3)(L.Dense(3)(L.Dense(3)(layer(b))))
    return keras.Model([a, b], [first, second])


def inner_models():
    start = keras.Input((4,))
    return (keras.Model(start, L.Dense(4)(start)),
            keras.Sequential([keras.Input((4,)), L.Dense(4)]), keras.Sequential([L.Dense(4)]))


chain("nested", (4,), lambda: [*inner_models(), L.Dense(2)])


@model()
def nested_and_shared():
    start = keras.Input((4,))
    return keras.Model(start, [inner(inner(start)) for inner in inner_models()])


@model()
def encoder_decoder():
    source, target = keras.Input(STEPS), keras.Input((4, 2))
    _, *state = L.LSTM(3, return_state=True)(source)
    return keras.Model([source, target],
                       L.LSTM(3, return_sequences=True)(target, initial_state=state))


@model()
def frozen_base():
    start = keras.Input((4,))
    base = keras.Sequential([keras.Input((4,)), L.Dense(3), L.BatchNormalization()])
    base.trainable = False
    return keras.Model(start, L.Dense(1)(base(start, training=False)))


@model()
def built_late():
    result = keras.Sequential([L.Dense(3), L.Dense(2)])
    result.build((None, 4))
    result.compile("adam", keras.losses.Huber(), metrics=[keras.metrics.AUC()])
    return result


@model()
def operators():
    start = keras.Input((4,))
    dense = L.Dense(4)(start)
    parts = [dense + start, dense * start, keras.ops.maximum(dense, start),
             keras.ops.minimum(L.Identity()(dense), start)]
    return keras.Model(start, keras.ops.concatenate(parts, axis=1))


@model()
def wrapped():
    start = keras.Input((2, *IMAGE))
    frames = L.TimeDistributed(L.DepthwiseConv2D(3))(start)
    frames = L.TimeDistributed(keras.Sequential([L.Flatten(), L.Dense(3)]))(frames)
    return keras.Model(start, L.RNN([L.LSTMCell(3), L.SimpleRNNCell(2)])(frames))


@model()
def nested_with_several_ends():
    a, b = keras.Input((4,)), keras.Input((3,))
    inner = keras.Model([a, b], [L.Dense(2)(a), L.Dense(1)(b)])
    c, d = keras.Input((4,)), keras.Input((3,))
    left, right = inner([c, d])
    return keras.Model([c, d], [L.Dense(5)(right), left])


@model(".class_name")
def reshape_operator():
    start = keras.Input((4,))
    return keras.Model(start, keras.ops.reshape(start, (-1, 2, 2)))


@model(".args[1]")
def constant_operand():
    start = keras.Input((4,))
    return keras.Model(start, start * 2)


@model(".training")
def always_dropping():
    start = keras.Input((4,))
    return keras.Model(start, L.Dropout(0.5)(start, training=True))


@model(".mask")
def own_mask():
    start, mask = keras.Input(STEPS), keras.Input((5,), dtype="bool")
    return keras.Model([start, mask], L.LSTM(2)(start, mask=mask))


refused("gru", STEPS, lambda: L.GRU(2), ".reset_after")
refused("lambda", (4,), lambda: L.Lambda(abs), ".class_name")
refused("hard_sigmoid", (4,), lambda: L.Dense(2, "hard_sigmoid"), ".activation")
refused("leaky_activation", (4,), lambda: L.Dense(2, "leaky_relu"), ".activation")
refused("activity", (4,), lambda: L.Dense(2, activity_regularizer="l2"), ".activity_regularizer")
refused("relu_slope", (4,), lambda: L.ReLU(negative_slope=0.1), ".negative_slope")
refused("elu_alpha", (4,), lambda: L.ELU(0.5), ".alpha")
refused("groups", IMAGE, lambda: L.Conv2D(2, 3, groups=2), ".groups")
refused("dilated_depthwise", IMAGE, lambda: L.DepthwiseConv2D(2, dilation_rate=2), ".dilation_rate")
refused("crop", IMAGE, lambda: L.CenterCrop(4, 4), ".class_name")
refused("resizing", IMAGE, lambda: L.Resizing(4, 4), ".class_name")
refused("causal", STEPS, lambda: L.Conv1D(2, 3, padding="causal"), ".padding")
refused("keepdims", IMAGE, lambda: L.GlobalMaxPooling2D(keepdims=True), ".keepdims")
refused("bilinear", IMAGE, lambda: L.UpSampling2D(interpolation="bilinear"), ".interpolation")
refused("bicubic", IMAGE, lambda: L.UpSampling2D(interpolation="bicubic"), ".interpolation")
refused("own_backward", STEPS, lambda: L.Bidirectional(
    L.LSTM(2), backward_layer=L.LSTM(3, go_backwards=True)), ".backward_layer")


def converted(built):
    """The model.json and the weights in its order."""
    with tempfile.TemporaryDirectory() as folder:
        built.save(f"{folder}/model.h5")
        with h5py.File(f"{folder}/model.h5") as saved:
            topology = {key: json.loads(saved.attrs[key])
                        for key in ("model_config", "training_config") if key in saved.attrs}
            weights = {name: group[name][()] for group in saved["model_weights"].values()
                       for name in group.attrs["weight_names"]}
    specs = [{"name": name, "shape": value.shape, "dtype": "float32"}
             for name, value in weights.items()]
    return ({"format": "layers-model", "modelTopology": topology,
             "weightsManifest": [{"paths": ["weights.bin"], "weights": specs}]},
            [float(number) for value in weights.values() for number in value.flat])


def prediction(built, random):
    inputs = []
    for tensor in built.inputs:
        shape = (2, *tensor.shape[1:])
        values = random.integers(1, 4, shape) if "int" in tensor.dtype else random.normal(size=shape)
        values[0, -1] = 0  # for masks to hide
        inputs.append(values.astype(tensor.dtype))
    outputs = built(keras.tree.pack_sequence_as(getattr(built, "_inputs_struct", inputs[0]), inputs))
    return {"inputs": [values.tolist() for values in inputs],
            "shapes": [tensor.shape for tensor in built.outputs],
            "outputs": [np.ravel(values).tolist() for values in keras.tree.flatten(outputs)]}


def main(folder):
    logging.disable(logging.WARNING)  # that .h5 is an old format
    random = np.random.default_rng(1)
    for name, (build, fault) in MODELS.items():
        keras.utils.clear_session(free_memory=False)
        built = build()
        case = {"fault": fault, "config": json.loads(built.to_json())}
        if fault is None:
            for weight in built.weights:
                lowest = 0.1 if "variance" in weight.path else -1
                values = random.uniform(lowest, 1, weight.shape).astype(weight.dtype)
                weight.assign(weight.constraint(values) if weight.constraint else values)
            case["model"], case["weights"] = converted(built)
            case.update(prediction(built, random))
        (folder / f"{name}.json").write_text(json.dumps(case))


main(Path(sys.argv[1]))
