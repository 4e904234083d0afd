"""Running scopegen, and handing what it writes to TensorFlow."""
import json
import subprocess
from pathlib import Path

import tensorflow.compat.v1 as tf
from google.protobuf import json_format, text_format

tf.disable_eager_execution()
tf.logging.set_verbosity(tf.logging.ERROR)
ROOT = Path(__file__).resolve().parents[2]


def scopegen(document, *arguments: str) -> subprocess.CompletedProcess:
    text = document if isinstance(document, str) else json.dumps(document)
    return subprocess.run(["scopegen", *arguments], input=text, text=True, capture_output=True,
                          check=False)


def build(steps, *arguments: str) -> str:
    run = scopegen(steps, "build", *arguments)
    if run.returncode != 0:
        raise AssertionError(run.stderr)
    return run.stdout


def graphdef(steps, *arguments: str) -> tf.GraphDef:
    """The graph, once its two forms have proved to be the same message."""
    from_json = json_format.Parse(build(steps, "--to", "graphdef", *arguments), tf.GraphDef())
    from_text = text_format.Parse(build(steps, "--to", "pbtxt", *arguments), tf.GraphDef())
    if str(from_json) != str(from_text):
        raise AssertionError(f"the forms differ:\n{from_json}\n{from_text}")
    return from_json


def load(definition: tf.GraphDef) -> tf.Graph:
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(definition, name="")
    return graph


def evaluate(steps, fetches, feeds=None):
    with tf.Session(graph=load(graphdef(steps))) as session:
        return session.run(fetches, feeds)
