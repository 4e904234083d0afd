"""The Python and Keras rules give the names that TensorFlow and Keras do."""
import contextlib
import json
import random
import tempfile
import unittest

import keras
from google.protobuf import json_format
from harness import ROOT, build, tf
from keras.src.utils import naming

NAMES = ["w", "W", "w_1", "W_1", "W_2", "w_1_1", "a", "a/w", "NoOp", "noop_1"]
SCOPES = ["a", "A", "a_1", "b", "a/b", "w", "a/", "a/b/", ""]


def random_steps(draw: random.Random, depth: int = 0) -> list:
    steps = []
    for _ in range(draw.randint(1, 6)):
        kind = draw.random()
        if kind < 0.3 and depth < 3:
            steps.append({"scope": draw.choice(SCOPES), "body": random_steps(draw, depth + 1)})
        elif kind < 0.4:
            steps.append({"reserve": draw.choice(NAMES)})
        else:
            steps.append({"op": "NoOp", "name": draw.choice(NAMES + [""]), "repeat": draw.randint(1, 3)})
    return steps


def run_steps(graph: tf.Graph, steps: list) -> None:
    for step in steps:
        with graph.name_scope(step["scope"]) if "scope" in step else contextlib.nullcontext():
            if "reserve" in step:
                graph.unique_name(step["reserve"])
            for _ in range(step.get("repeat", 1) if "op" in step else 0):
                tf.no_op(name=step.get("name") or None)
            run_steps(graph, step.get("body", []))


def tensorflow_graph(steps: list, existing=None) -> tf.Graph:
    with tf.Graph().as_default() as graph:
        if existing is not None:
            tf.import_graph_def(existing, name="")
        run_steps(graph, steps)
    return graph


def names_in(graph: tf.Graph) -> list[str]:
    return [node.name for node in graph.get_operations()]


def our_names(steps: list, rules: str, *arguments: str) -> list[str]:
    return build(steps, "--rules", rules, "--to", "lines", *arguments).split()


class Python(unittest.TestCase):
    def test_the_vectors_and_random_steps(self):
        vectors = (ROOT / "tests/data/vectors/scope-python.jsonl").read_text().splitlines()
        draw = random.Random(1)
        for steps in [json.loads(line)["steps"] for line in vectors] + [
                random_steps(draw) for _ in range(300)]:
            self.assertEqual(our_names(steps, "python"), names_in(tensorflow_graph(steps)), steps)

    def test_after_an_import(self):
        draw = random.Random(2)
        for _ in range(60):
            existing = tensorflow_graph(random_steps(draw)).as_graph_def()
            steps = random_steps(draw)
            with tempfile.NamedTemporaryFile("w") as file:
                file.write(json_format.MessageToJson(existing))
                file.flush()
                self.assertEqual(our_names(steps, "python", "--existing", file.name),
                                 names_in(tensorflow_graph(steps, existing))[len(existing.node):])


class Keras(unittest.TestCase):
    def test_layers(self):
        keras.backend.clear_session()
        layers = [keras.layers.Dense(1), keras.layers.ReLU(), keras.layers.Dense(1, name="head")]
        with keras.name_scope("block"):
            layers += [keras.layers.Dense(1), keras.layers.ConvLSTM1D(1, 1)]
        steps = ["Dense", "ReLU", {"op": "Dense", "name": "head"},
                 {"scope": "block", "body": ["Dense", "ConvLSTM1D"]}]
        self.assertEqual([name.removeprefix("block/") for name in our_names(steps, "keras")],
                         [layer.name for layer in layers])

    def test_snake_case_of_any_class_name(self):
        draw = random.Random(3)
        classes = {naming.to_snake_case(name): name for name in (
            draw.choice("aA") + "".join(draw.choices("abAB1_.", k=draw.randint(0, 7))) + "x"
            for _ in range(3000))}
        self.assertEqual(our_names(list(classes.values()), "keras"), list(classes))
