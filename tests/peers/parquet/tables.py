"""Seeded tables of every type, and a data set of pictures.

As a script, it writes the small files of tests/data/parquet and the fuzzer's seeds into the current folder.
"""
import decimal
import io
import random

import harness  # noqa: F401 (it keeps datasets offline)
import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

decimal.getcontext().prec = 100

SCALARS = [
    pa.bool_(), pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32(),
    pa.uint64(), pa.float16(), pa.float32(), pa.float64(), pa.decimal128(9, 2), pa.decimal128(18, 0),
    pa.decimal128(38, 38), pa.decimal256(76, 10), pa.date32(), pa.time32("ms"), pa.time64("us"),
    pa.time64("ns"), pa.timestamp("ms"), pa.timestamp("us", "Europe/Berlin"), pa.timestamp("ns", "UTC"),
    pa.duration("ms"), pa.string(), pa.large_string(), pa.binary(), pa.binary(3), pa.null(),
]
NESTED = [
    pa.list_(pa.list_(pa.int32())), pa.large_list(pa.string()),
    pa.list_(pa.struct({"a": pa.list_(pa.float32()), "b": pa.struct({"c": pa.bool_()})})),
    pa.map_(pa.string(), pa.list_(pa.int64())), pa.map_(pa.int32(), pa.map_(pa.string(), pa.date32())),
    pa.struct([pa.field("needed", pa.int8(), nullable=False), pa.field("other", pa.binary())]),
]


def value(kind: pa.DataType, draw: random.Random, nullable: bool = True) -> object:
    types = pa.types
    if types.is_null(kind) or (nullable and draw.random() < 0.15):
        return None
    size = draw.choice([0, 1, 2, 5])
    if types.is_struct(kind):
        return {field.name: value(field.type, draw, field.nullable) for field in kind}
    if types.is_map(kind):
        keys = dict.fromkeys(value(kind.key_type, draw, False) for _ in range(size))
        return [(key, value(kind.item_type, draw)) for key in keys]
    if types.is_nested(kind):
        return [value(kind.value_type, draw) for _ in range(size)]
    if types.is_boolean(kind):
        return draw.random() < 0.5
    if types.is_floating(kind):
        drawn = np.frombuffer(draw.randbytes(kind.byte_width), f"f{kind.byte_width}")[0]
        return drawn.dtype.type(draw.choice([drawn, drawn, 0.1, 1, -0.0, np.inf, draw.gauss(0, 9)]))
    if types.is_decimal(kind):
        most = 10 ** draw.randint(1, kind.precision) - 1
        return decimal.Decimal(draw.choice([most, -most, draw.randint(-most, most)])).scaleb(-kind.scale)
    if types.is_time(kind):
        return draw.randrange(86400 * {"ms": 10**3, "us": 10**6, "ns": 10**9}[kind.unit])
    if types.is_temporal(kind):
        return draw.randint(-(1 << kind.bit_width - 2), 1 << kind.bit_width - 2) >> draw.randrange(24)
    if types.is_integer(kind):
        limits = np.iinfo(kind.to_pandas_dtype())
        return draw.choice([limits.min, limits.max, size, draw.randint(limits.min, limits.max)])
    if kind in (pa.string(), pa.large_string()):
        return "".join(draw.choices('ab "\\\n\x00\x7féퟻ語😀', k=size * size * 3))
    return draw.randbytes(kind.byte_width if types.is_fixed_size_binary(kind) else size * size * 3)


def table_of(kinds: list[pa.DataType], rows: int, seed: int = 1) -> pa.Table:
    draw = random.Random(seed)
    columns = {"id": pa.array(range(rows))}
    for number, kind in enumerate(kinds):
        columns[f"c{number}"] = pa.array([value(kind, draw) for _ in range(rows)], kind)
    return pa.table(columns)


def everything(rows: int) -> pa.Table:
    table = table_of(SCALARS + NESTED, rows)
    extras = {
        "uuid": pa.array([bytes([n % 256]) * 16 for n in range(rows)], pa.uuid()),
        "json": pa.array([['{"a":[1.50,null]}', '"x"', "7"][n % 3] for n in range(rows)], pa.json_()),
        "category": pa.array(["ab"[n % 2] for n in range(rows)]).dictionary_encode(),
        "vector": pa.array([[n, 0.5] for n in range(rows)], pa.list_(pa.float32(), 2)),
    }
    for name, column in extras.items():
        table = table.append_column(name, column)
    return table.replace_schema_metadata({"licence": "CC0"})


def pictures(rows: int, names: tuple[str, ...] = ("cat", "dog")) -> datasets.Dataset:
    def png(shade: int) -> dict[str, object]:
        file = io.BytesIO()
        Image.new("L", (2, 2), shade % 256).save(file, "PNG")
        return {"bytes": file.getvalue(), "path": f"{shade}.png"}

    features = datasets.Features({"id": datasets.Value("int32"), "image": datasets.Image(),
                                  "label": datasets.ClassLabel(names=list(names)),
                                  "text": datasets.Value("string")})
    return datasets.Dataset.from_dict(
        {"id": range(rows), "image": [png(n) for n in range(rows)],
         "label": [n % 2 for n in range(rows)], "text": ["word " * n for n in range(rows)]}, features)


def blobs() -> pa.Table:
    """Binary values in every kind of place, and text that looks like base64."""
    blob = [b"\xff\x00", b"\xd7\x6d\xf8"]
    return pa.table({
        "text": ["abcd", "efgh"], "blob": blob, "list": [[b, b] for b in blob],
        "map": pa.array([[("k", b)] for b in blob], pa.map_(pa.string(), pa.binary())),
        "pairs": pa.array([[(1, b)] for b in blob], pa.map_(pa.int32(), pa.binary()))})


if __name__ == "__main__":
    pq.write_table(blobs(), "blobs.parquet", store_schema=False, write_statistics=False)
    pq.write_table(everything(6), "types.parquet", write_statistics=False)
    with open("types.jsonl", "w", encoding="utf-8") as expected:
        expected.writelines(line + "\n" for line in harness.lines(everything(6)))
    pictures(6).to_parquet("pictures.parquet")
    pictures(2, ("dog", "cat")).to_parquet("swapped.parquet")
    small = table_of([pa.int32(), pa.string(), pa.float32(), pa.bool_(), NESTED[2], NESTED[4]], 6)
    for codec in ("none", "snappy", "zstd", "gzip", "brotli", "lz4"):
        pq.write_table(small.select(range(3 if codec != "none" else 7)), f"{codec}.parquet",
                       compression=codec, store_schema=False, write_statistics=False)
    pq.write_table(small, "deltas.parquet", compression="none", data_page_version="2.0",
                   store_schema=False, write_statistics=False, use_dictionary=False,
                   column_encoding={"id": "DELTA_BINARY_PACKED", "c1": "DELTA_BYTE_ARRAY",
                                    "c2": "BYTE_STREAM_SPLIT", "c3": "RLE"})
