"""What we write is read by the others, with the same values and types."""
import json
import unittest
from pathlib import Path

import harness
import datasets
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import tables
from harness import load


def read(path: object) -> pa.Table:
    return pq.ParquetFile(path, page_checksum_verification=True).read()


class Writing(harness.Case):
    def assert_same(self, ours: pa.Table, theirs: pa.Table):
        self.assertEqual(ours.schema, theirs.schema)
        self.assertEqual(harness.lines(ours), harness.lines(theirs))

    def test_inferred_records_in_every_reader(self):
        rows = [{"id": n, "big": 2**64 - 1 - n, "x": n / 7, "yes": n % 3 == 0, "word": "é\n" * (n % 5),
                 "ids": [[n, None], []][: n % 3], "who": None if n % 4 == 0 else {"name": str(n), "age": None}}
                for n in range(20000)]
        Path("t.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        for codec in ("snappy", "zstd", "gzip", "none"):
            with self.subTest(codec):
                path = f"{codec}.parquet"
                self.shell(f"deepmap cat t.jsonl --codec {codec} --row-group-bytes 300K -o {path}")
                self.assertTrue(read(path).to_pylist() == rows)
                self.assertTrue(pl.read_parquet(path).to_dicts() == rows)
                self.assertTrue(duckdb.sql(f"from '{path}'").to_arrow_table().to_pylist() == rows)
                self.assertTrue(load(path).to_list() == rows)
                group = pq.read_metadata(path).row_group(1)
                self.assertEqual(group.column(0).compression, codec.upper().replace("NONE", "UNCOMPRESSED"))
                self.assertEqual([group.column(i).has_dictionary_page for i in (0, 4)], [False, True])

    def test_json_columns(self):
        Path("t.jsonl").write_text('{"a":1}\n{"a":"007"}\n{"a":{}}\n{"a":null}\n')
        self.shell("deepmap cat t.jsonl --json-column a -o t.parquet")
        self.assertEqual(read("t.parquet").schema.types, [pa.json_()])
        self.assertEqual(duckdb.sql("select a, typeof(a) from 't.parquet'").fetchall()[1], ('"007"', "JSON"))
        self.assertEqual((len(pl.read_parquet("t.parquet")), len(load("t.parquet"))), (4, 4))

    def test_a_shuffle_keeps_the_bits_of_a_nan(self):
        bits = pa.array([0xFFF8000000000123, 0x7FF8000000000456, 0x3FF0000000000000], pa.uint64())
        pq.write_table(pa.table({"x": bits.view(pa.float64())}), "t.parquet", use_dictionary=False)
        self.shell("shuffle -s 1 t.parquet -o u.parquet")
        self.assertCountEqual(read("u.parquet")["x"].chunk(0).view(pa.uint64()).to_pylist(), bits.to_pylist())

    def test_a_shuffle_refuses_what_reading_refuses(self):
        pq.write_table(pa.table({"x": pa.array([b"a", b"\xff"]).view(pa.string())}), "t.parquet")
        self.assertRegex(self.shell("shuffle t.parquet -o u.parquet", 1), "row 2, column .x.*not UTF-8")

    def test_every_type_is_kept(self):
        table = tables.everything(600)
        pq.write_table(table, "t.parquet", row_group_size=250)
        table = read("t.parquet")
        for line in ("shuffle -s 1 t.parquet", "cat t.parquet | deepmap cat --row-group-bytes 9K",
                     "deepmap cat t.parquet | shuffle -s 1 --types-from t.parquet"):
            with self.subTest(line):
                self.shell(f"{line} -o out.parquet")
                ours = read("out.parquet")
                self.assert_same(ours.take(pc.sort_indices(ours["id"])), table)
                self.assertEqual(pq.read_metadata("out.parquet").metadata, pq.read_metadata("t.parquet").metadata)

    @unittest.skipUnless(harness.CORPUS, "CORPUS is not set")
    def test_apaches_files_are_kept(self):
        for path in harness.CORPUS:
            for line in (f"deepmap cat {path}", f"deepmap cat {path} | deepmap cat --allow-empty --types-from {path}",
                         f"shuffle --pool-size 1 {path}"):
                with self.subTest(line):
                    self.shell(f"{line} -o out.parquet && cmp <(deepmap cat {path}) <(deepmap cat out.parquet)")
                    if path.stem != "int96_from_spark":
                        self.assert_same(read("out.parquet"), read(path))

    def test_a_changed_column_leaves_the_others_their_types(self):
        pq.write_table(tables.everything(50), "t.parquet")
        before = read("t.parquet")
        cases = {
            "cast string --at id": ("id", pa.string()),
            "set null --at '.c34.needed'": ("c34", pa.struct({"needed": pa.int8(), "other": pa.binary()})),
            "repeat 2 --at vector": ("vector", pa.list_(pa.float32())),
            "set true --at '.c32[][]'": ("c32", pa.map_(pa.string(), pa.list_(pa.bool_()))),
            "set 0.123456789012 --at c10": ("c10", pa.float64()),
            "set 1 --at c10": ("c10", pa.float32()),
            "set 300 --at c1": ("c1", pa.int64()),
            "rename c21=moment": ("moment", pa.timestamp("us", "Europe/Berlin")),
        }
        for verb, (name, kind) in cases.items():
            with self.subTest(verb):
                self.shell(f"deepmap {verb} t.parquet -o out.parquet")
                after = read("out.parquet")
                self.assertEqual(after.schema.field(name).type, kind)
                self.assert_reads_as("out.parquet", after)
                self.assertEqual(after.schema.metadata[b"licence"], b"CC0")
                after = after.drop_columns(name)
                self.assert_same(after, before.select(after.column_names))

    def test_polars_and_pandas_keep_their_own_types(self):
        frame = pl.DataFrame({"id": [1, 2], "kind": pl.Series(["a", "b"], dtype=pl.Enum(["b", "a"])),
                              "wait": pl.Series([1, 2], dtype=pl.Duration("ms")),
                              "pair": pl.Series([[1, 2], [3, 4]], dtype=pl.Array(pl.Int8, 2))})
        frame.write_parquet("t.parquet")
        self.shell("deepmap cast string --at id t.parquet -o out.parquet")
        self.assertEqual(pl.read_parquet("out.parquet").schema, frame.cast({"id": pl.String}).schema)
        frame = pd.DataFrame({"id": pd.array([1, None], "Int64"), "n": pd.array([None, 2], "Int8")},
                             index=pd.Index([7, 9], name="at"))
        frame.to_parquet("t.parquet")
        self.shell("deepmap set '\"x\"' --at id t.parquet -o out.parquet")
        pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), frame.assign(id="x"))

    def test_hugging_face_features_are_kept(self):
        pictures = tables.pictures(100)
        Path("data").mkdir()
        for n in range(2):
            pictures.shard(2, n).to_parquet(f"data/{n}.parquet")
        kept = self.shell("deepmap filter --at text --min-length 200 data/*.parquet")
        self.assertEqual([json.loads(line)["id"] for line in kept.splitlines()], list(range(40, 100)))
        self.shell("chunk --split train=98,test=2 --stratify label data/*.parquet -o 'out/{split}.parquet'")
        test = load("out/test.parquet")
        self.assertEqual((test.features, sorted(test["label"])), (pictures.features, [0, 1]))
        self.assertEqual(test[0]["image"].getpixel((0, 0)), test[0]["id"])
        self.shell("deepmap drop --at text data/*.parquet | deepmap cast string --at id "
                   "--types-from data/0.parquet -o less.parquet")
        self.assertEqual(load("less.parquet").features,
                         {"id": datasets.Value("string"), "image": datasets.Image(), "label": pictures.features["label"]})

    def test_files_with_more_or_fewer_columns(self):
        other = tables.table_of(tables.SCALARS + tables.NESTED, 20)
        pq.write_table(pa.table({"id": [1], "c29": pa.nulls(1), "own": pa.array([1], pa.duration("s"))}), "a.parquet")
        pq.write_table(other, "b.parquet", store_schema=False)
        self.shell("deepmap cat a.parquet b.parquet -o out.parquet")
        ours = read("out.parquet")
        self.assert_same(ours.slice(1).select(other.column_names), read("b.parquet"))
        self.assertEqual(ours.schema.field("own").type, pa.duration("s"))

    def test_statistics_hold_every_value(self):
        kinds = [kind for kind in tables.SCALARS
                 if not pa.types.is_temporal(kind) and kind not in (pa.null(), pa.float16())]
        table = tables.table_of(kinds, 400)
        pq.write_table(table, "t.parquet")
        self.shell("deepmap cat t.parquet --row-group-bytes 4K -o out.parquet")
        file = pq.ParquetFile("out.parquet")
        self.assertGreater(file.num_row_groups, 10)
        for group in range(file.num_row_groups):
            for number, column in enumerate(file.read_row_group(group).columns):
                found = file.metadata.row_group(group).column(number).statistics
                values = column.drop_null().to_pylist()
                self.assertEqual(found.null_count, column.null_count)
                self.assertEqual(found.has_min_max, len(values) > 0 and all(v == v for v in values))
                if found.has_min_max and isinstance(values[0], (str, bytes)):
                    self.assertTrue(found.min <= min(values) and max(values) <= found.max)
                elif found.has_min_max:
                    self.assertEqual((found.min, found.max), (min(values), max(values)))
