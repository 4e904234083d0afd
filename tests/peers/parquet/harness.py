"""Running our commands, and the JSON text that feedmill-formats(5) gives for pyarrow's values."""
import base64
import json
import os
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path

os.environ.update(HF_HUB_OFFLINE="1", HF_DATASETS_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1",
                  HF_DATASETS_DISABLE_PROGRESS_BARS="1")

import datasets
import numpy as np
import pyarrow as pa

CORPUS = sorted(Path(os.environ["CORPUS"]).resolve().glob("parquet/*.parquet")) if os.environ.get("CORPUS") else []


class Case(unittest.TestCase):
    """Each test starts in an empty folder."""

    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder)

    def shell(self, line: str, status: int = 0) -> str:
        """Its output, or its messages if it is to fail."""
        done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return (done.stdout if status == 0 else done.stderr).decode()

    def assert_reads_as(self, path: object, table: pa.Table):
        ours = self.shell(f"shuffle --pool-size 1 '{path}'").split("\n")[:-1]
        theirs = lines(table)
        self.assertEqual(len(ours), len(theirs))
        for row, (a, b) in enumerate(zip(ours, theirs), 1):
            self.assertEqual(a, b, f"row {row} of {path}")


def load(paths: str | list[str]) -> datasets.Dataset:
    """With a cache of its own, since a file of the same name may have been written within the second."""
    return datasets.load_dataset("parquet", data_files=paths, split="train", cache_dir=tempfile.mkdtemp(dir="."))


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def float_text(value: np.floating) -> str:
    return json.dumps(float(np.format_float_scientific(value, unique=True)))


def moment_text(count: int, unit: str) -> str:
    text = str(np.datetime64(count, unit))
    sign = "-" if text[0] == "-" else ""
    year, rest = text.lstrip("-").split("-", 1)
    return f"{sign or '+' * (int(year) > 9999)}{int(year):04}-{rest}"


def text(scalar: pa.Scalar) -> str:
    kind, types = scalar.type, pa.types
    if not scalar.is_valid:
        return "null"
    if isinstance(kind, pa.UuidType):
        return quoted(str(uuid.UUID(bytes=scalar.value.as_py())))
    if isinstance(kind, pa.JsonType):
        return scalar.value.as_py()
    if isinstance(kind, pa.BaseExtensionType) or types.is_dictionary(kind):
        return text(scalar.value)
    if types.is_floating(kind):
        return float_text(np.dtype(f"f{kind.byte_width}").type(scalar.as_py()))
    if types.is_decimal(kind):
        return f"{scalar.as_py():f}"
    if types.is_date(kind):
        return quoted(moment_text(scalar.cast(pa.date32()).value, "D"))
    if types.is_timestamp(kind):
        return quoted(moment_text(scalar.value, kind.unit) + "Z" * (kind.tz is not None))
    if types.is_time(kind):
        return quoted(moment_text(scalar.value, kind.unit).split("T")[1])
    if types.is_duration(kind):
        return str(scalar.value)
    if types.is_struct(kind):
        return "{" + ",".join(f"{quoted(f.name)}:{text(scalar[i])}" for i, f in enumerate(kind)) + "}"
    if types.is_map(kind):
        pairs = [(text(entry[0]), text(entry[1])) for entry in scalar.values]
        if kind.key_type in (pa.string(), pa.large_string()):
            return "{" + ",".join(f"{key}:{value}" for key, value in pairs) + "}"
        return "[" + ",".join(f'{{"key":{key},"value":{value}}}' for key, value in pairs) + "]"
    if types.is_nested(kind):
        return "[" + ",".join(map(text, scalar.values)) + "]"
    value = scalar.as_py()
    return quoted(base64.b64encode(value).decode() if isinstance(value, bytes) else value)


def lines(table: pa.Table) -> list[str]:
    columns = [[f"{quoted(name)}:{text(value)}" for value in column]
               for name, column in zip(table.column_names, table.columns)]
    return ["{" + ",".join(row) + "}" for row in zip(*columns)]
