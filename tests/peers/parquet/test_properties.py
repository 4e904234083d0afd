"""For random tables from each library, a command that only moves or drops rows leaves each row as it was."""
import os
import random
from pathlib import Path

import harness
import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import tables
from pandas.testing import assert_frame_equal
from polars.testing import assert_frame_equal as assert_polars_equal

ROUNDS = int(os.environ.get("ROUNDS", "12"))
COMMANDS = [
    "shuffle -s 1 IN -o out/a.parquet", "shuffle -s 2 -n 7 IN -o out/a.parquet",
    "shuffle -s 3 -r -n 90 IN -o out/a.parquet", "shuffle -s 4 --per odd -n 3 IN -o out/a.parquet",
    "shuffle -s 5 -S 64K --rank 1 --world-size 2 IN -o out/a.parquet", "deepmap cat IN -o out/a.parquet",
    "deepmap filter --at id --min 5 IN -o out/a.parquet --rejects out/b.parquet",
    "deepmap dedupe --by odd IN -o out/a.parquet", "deepmap dedupe IN -o out/a.parquet",
    "chunk -l 9 IN -o 'out/{n}.parquet'", "chunk --split a=2,b=1 --stratify odd IN -o 'out/{split}.parquet'",
    "for task in 0 1; do deepmap filter --at id --min 1 --task $task/2 IN -o 'out/{task}.parquet' OPTIONS; done",
    "deepmap filter --at id --min 3 IN then shuffle -s 1 then chunk -l 11 -o 'out/{n}.parquet'",
    "chunk -l 5 IN then shuffle -s 1 then items -o out/a.parquet",
    "deepmap cat IN --to parquet | shuffle -s 1 -o out/a.parquet",
    "shuffle -s 1 --number row IN then drop --at row -o out/a.parquet",
    "for stage in count scatter gather; do for task in 0 1; do "
    "shuffle -s 1 --stage $stage --task $task/2 --work out/work IN -o 'out/{n}.parquet' OPTIONS; done; done",
]


def words(draw: random.Random) -> list[str]:
    return [f"é{n}" for n in draw.sample(range(999), draw.choice([1, 3, 200]))]


def some(draw: random.Random, values: list, rows: int) -> list:
    return [None if draw.random() < 0.2 else draw.choice(values) for _ in range(rows)]


def pandas_table(draw: random.Random, rows: int) -> pd.DataFrame:
    names = words(draw)
    unit = draw.choice(["s", "ms", "us", "ns"])
    times = pd.to_datetime(some(draw, range(-10**9, 10**9), rows), unit="s").as_unit(unit)
    columns = {
        "category": pd.Categorical(some(draw, names, rows), names, ordered=draw.random() < 0.5),
        "small": pd.array(some(draw, range(-128, 128), rows), "Int8"), "flag": pd.array(some(draw, [True, False], rows), "boolean"),
        "float": np.array(some(draw, [0.1, -0.0, np.inf], rows), draw.choice("fd")), "text": some(draw, names, rows),
        "time": times, "zoned": times.tz_localize("UTC").tz_convert("America/Lima"), "wait": times - pd.Timestamp(0).as_unit(unit),
        "month": times.to_period("M"), "span": pd.interval_range(0, rows), "bytes": some(draw, [b"\xff", b""], rows),
    }
    start, step = draw.choice([0, 1, -50]), draw.choice([1, 1, 3, -2])
    index = draw.choice([pd.RangeIndex(start, start + step * rows, step, name=draw.choice([None, "at", "id"]))] * 4 + [
        pd.Index([f"r{n}" for n in range(rows)]), pd.MultiIndex.from_arrays([range(rows), times], names=["a", None])])
    frame = pd.DataFrame({"id": range(rows), "odd": np.arange(rows) % 2, **dict(draw.sample(list(columns.items()), 6))})
    return frame.set_axis(index)


def polars_table(draw: random.Random, rows: int) -> pl.DataFrame:
    names = words(draw)
    kinds = [kind for kind in tables.SCALARS + tables.NESTED[:3] if kind not in (pa.decimal256(76, 10), pa.float16())]
    return pl.from_arrow(tables.table_of(draw.sample(kinds, 5), rows, draw.randrange(999))).with_columns(
        odd=pl.col("id") % 2, enum=pl.Series(some(draw, names, rows), dtype=pl.Enum(names)),
        category=pl.Series(some(draw, names, rows), dtype=pl.Categorical),
        enums=pl.Series(some(draw, [[], names[:2], [None]], rows), dtype=pl.List(pl.Enum(names))),
        pair=pl.Series(some(draw, [[1, 2], [None, 3]], rows), dtype=pl.Array(pl.Int8, 2)))


def datasets_table(draw: random.Random, rows: int) -> datasets.Dataset:
    label = datasets.ClassLabel(names=["a", "b", "c"])
    columns = {
        "tags": (datasets.List(label), [[], [2, -1]]), "grid": (datasets.Array2D((2, 1), "float32"), [[[0.1], [2]]]),
        "said": (datasets.Translation(["en", "no"]), [{"en": "yes", "no": "ja"}]), "any": (datasets.Json(), [{"a": 1}, {"b": [2]}]),
        "time": (datasets.Value("timestamp[s]"), [0, 10**9]), "fixed": (datasets.List(datasets.Value("uint8"), length=2), [[1, 255]]),
    }
    table = tables.pictures(rows).add_column("odd", [n % 2 for n in range(rows)])
    for name, (feature, values) in draw.sample(list(columns.items()), 4):
        column = datasets.Dataset.from_dict({name: draw.choices(values, k=rows)}, datasets.Features({name: feature}))
        table = datasets.concatenate_datasets([table, column], axis=1)
    return table.cast_column("image", datasets.Image(decode=False))


class Moving(harness.Case):
    def outputs(self, make, write):
        """Gives the input files, and the output files of each of some commands on them."""
        for seed in range(ROUNDS):
            draw = random.Random(seed)
            rows = draw.choice([24, 60])
            table = make(draw, rows)
            cuts = draw.choice([[0, rows], [0, rows // 3, rows]])
            inputs = [f"{seed}-{start:02}.parquet" for start in cuts[:-1]]
            for path, start, end in zip(inputs, cuts, cuts[1:]):
                write(table, start, end, path, draw.choice([5, 1000]))
            for line in draw.sample(COMMANDS, 4):
                options = f"--row-group-bytes {draw.choice(['300', '1M'])} -j {draw.randint(1, 3)}"
                line = (line if "OPTIONS" in line else line + " OPTIONS").replace("OPTIONS", options).replace("IN", " ".join(inputs))
                self.shell(f"set -e; rm -rf out; mkdir out; {line}")
                paths = [str(path) for path in Path("out").glob("*.parquet") if len(pl.read_parquet(path)) > 0]
                self.assertTrue(paths, line)
                yield line, inputs, paths

    def test_pandas(self):
        def write(table, start, end, path, group):
            table.iloc[start:end].to_parquet(path, row_group_size=group)

        for line, inputs, paths in self.outputs(pandas_table, write):
            with self.subTest(line):
                parts = [pd.read_parquet(path) for path in inputs]
                whole = pd.concat(parts)
                is_numbered = all(part.index.equals(pd.RangeIndex(len(part))) and part.index.name is None for part in parts)
                for ours in map(pd.read_parquet, paths):
                    expected = whole.iloc[ours["id"].to_numpy()]
                    assert_frame_equal(ours, expected.reset_index(drop=True) if is_numbered else expected, check_exact=True)

    def test_polars(self):
        def write(table, start, end, path, group):
            table[start:end].write_parquet(path, row_group_size=group)

        for line, inputs, paths in self.outputs(polars_table, write):
            with self.subTest(line):
                whole = pl.concat(map(pl.read_parquet, inputs))
                for ours in map(pl.read_parquet, paths):
                    assert_polars_equal(ours, whole[ours["id"]], check_exact=True)

    def test_datasets(self):
        def write(table, start, end, path, group):
            table.select(range(start, end)).to_parquet(path, batch_size=group)

        for line, inputs, paths in self.outputs(datasets_table, write):
            with self.subTest(line):
                whole, ours = harness.load(inputs), harness.load(paths)
                self.assertEqual(ours.features, whole.features)
                self.assertEqual(list(ours), list(whole.select(list(ours["id"]))))
