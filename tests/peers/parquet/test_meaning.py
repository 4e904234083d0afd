"""What we write means to pandas, Polars and datasets what the input meant to them."""
import base64
import datetime
import json
import struct
from pathlib import Path

import harness
import datasets
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import tables
from fastparquet.cencoding import from_buffer
from harness import load
from pandas.testing import assert_frame_equal

SIZES = ["small", "medium", "large"]


def footer_key(path: str, name: str) -> dict | None:
    value = (pq.read_metadata(path).metadata or {}).get(name.encode())
    return value and json.loads(value)


def sizes(values: list, order: list[str] = SIZES) -> pd.DataFrame:
    return pd.DataFrame({"id": range(len(values)), "size": pd.Categorical(values, order, ordered=True)})


class Index(harness.Case):
    def test_labels_stay_with_their_rows(self):
        for index in (pd.RangeIndex(101, 105), pd.RangeIndex(4, name="id"), pd.RangeIndex(9, -3, -3),
                      pd.RangeIndex(4, name="n"), pd.Index(list("wxyz")),
                      pd.MultiIndex.from_arrays([range(4), list("wxyz"), range(8, 0, -2)], names=[None, "b", "c"])):
            frame = pd.DataFrame({"n": [0, 1, 2, 3], "s": list("abcd")}, index=index)
            frame.to_parquet("t.parquet")
            for line in ("shuffle -s 2 t.parquet", "deepmap filter --at s --one-of b,d t.parquet", "deepmap cat t.parquet",
                         "deepmap build --merge {} t.parquet", "deepmap dedupe t.parquet",
                         "shuffle -s 2 -n 3 -w n t.parquet", "deepmap trim t.parquet then shuffle -s 2 -n 2"):
                with self.subTest(line, index=index):
                    self.shell(f"{line} -o out.parquet")
                    ours = pd.read_parquet("out.parquet")
                    assert_frame_equal(ours, frame.iloc[ours["n"].to_numpy()], check_index_type=False)

    def test_a_range_is_a_column_only_where_it_must_be(self):
        pd.DataFrame({"n": [1, 2]}, index=pd.RangeIndex(5, 7)).to_parquet("t.parquet")
        pd.DataFrame({"n": [1, 2]}).to_parquet("plain.parquet")
        self.shell("deepmap scale 2 t.parquet -o scaled.parquet && shuffle plain.parquet -o moved.parquet")
        self.assertEqual(pd.read_parquet("scaled.parquet")["n"].to_dict(), {5: 2, 6: 4})
        self.assertEqual([pl.read_parquet(f"{name}.parquet").columns for name in ("scaled", "moved")], [["n"]] * 2)
        self.assertEqual(self.shell("shuffle --pool-size 1 t.parquet"), '{"n":1}\n{"n":2}\n')
        self.shell("deepmap scale 2 t.parquet then shuffle -s 1 -o both.parquet")
        self.assertEqual(pd.read_parquet("both.parquet")["n"].to_dict(), {5: 2, 6: 4})
        self.shell("deepmap cat t.parquet | shuffle --types-from t.parquet -o piped.parquet")
        self.assertEqual(list(pd.read_parquet("piped.parquet").index), [0, 1])

    def test_labels_do_not_make_equal_rows_differ(self):
        pd.DataFrame({"n": [7, 7, 8]}, index=pd.RangeIndex(1, 4)).to_parquet("t.parquet")
        self.shell("deepmap dedupe t.parquet -o out.parquet")
        self.assertEqual(pd.read_parquet("out.parquet")["n"].to_dict(), {1: 7, 3: 8})
        Path("seen.jsonl").write_text('{"n":7}\n')
        self.shell("deepmap filter --not-in seen.jsonl t.parquet -o out.parquet")
        self.assertEqual(pd.read_parquet("out.parquet")["n"].to_dict(), {3: 8})
        pd.DataFrame({"n": np.arange(100) % 90}, index=pd.RangeIndex(1, 101)).to_parquet("t.parquet")
        for start, how in (("chunk t.parquet", "-s 1"), ("deepmap trim t.parquet then chunk", "--stable --group .")):
            for kind in ("jsonl", "parquet"):
                self.shell(f"{start} --force --split a=1,b=1 {how} -o '{kind}/{{split}}.{kind}'")
            ours = pd.read_parquet("parquet/a.parquet")["n"]
            self.assertEqual(list(ours), list(pd.read_json("jsonl/a.jsonl", lines=True)["n"]))
            self.assertEqual(list((ours.index - 1) % 90), list(ours))

    def test_stages_keep_them(self):
        frame = pd.DataFrame({"n": [7, 7, 8, 9]}, index=pd.RangeIndex(1, 5))
        frame[:2].to_parquet("a.parquet")
        frame[2:].to_parquet("b.parquet")
        for name, command, stages, kept in (("s", "shuffle -s 1", "count scatter gather", frame),
                                            ("d", "deepmap dedupe", "hash match write", frame.drop_duplicates())):
            self.shell(f"set -e; for stage in {stages}; do for task in 0 1; do {command} --stage $stage --task $task/2 "
                       f"--work {name}-work ?.parquet -o '{name}/{{n}}.parquet'; done; done")
            assert_frame_equal(pd.read_parquet(name).sort_index(), kept)

    def test_slices_of_one_frame_join_again(self):
        frame = pd.DataFrame({"n": range(3000)})
        parts = [frame.iloc[:1500], frame.iloc[1500:2990], frame.iloc[[2990, 2991, 2999]]]
        for number, part in enumerate(parts):
            part.to_parquet(f"{number}.parquet")
        self.shell("deepmap cat [012].parquet -o out.parquet")
        assert_frame_equal(pd.read_parquet("out.parquet"), pd.concat(parts))

    def test_an_index_that_is_changed_or_renamed_stays_the_index(self):
        pd.DataFrame({"n": [1]}, index=pd.MultiIndex.from_tuples([(3, "x")], names=["b", "a"])).to_parquet("t.parquet")
        self.shell("deepmap cast string --at b t.parquet then rename a=c -o out.parquet")
        index = pd.read_parquet("out.parquet").index
        self.assertEqual((list(index), index.names), ([("3", "x")], ["b", "c"]))


class Categories(harness.Case):
    def test_every_row_group_of_every_output_has_them_all(self):
        frame = sizes(["large"] * 300 + [None] * 300 + ["small"] * 300)
        frame.to_parquet("t.parquet")
        for line in ("shuffle -s 1 t.parquet -o out/a.parquet", "cat t.parquet | deepmap cat -o out/a.parquet",
                     "chunk -l 300 t.parquet -o 'out/{n}.parquet'", "deepmap offset 0 t.parquet -o out/a.parquet",
                     "chunk --split a=1,b=1 t.parquet -o 'out/{split}.parquet'",
                     "deepmap cat t.parquet | shuffle --types-from t.parquet -o out/a.parquet"):
            with self.subTest(line):
                self.shell(f"rm -rf out && mkdir out && {line} --row-group-bytes 1K")
                paths = sorted(Path("out").glob("*.parquet"))
                for file in map(pq.ParquetFile, paths):
                    for group in range(file.num_row_groups):
                        self.assertEqual(file.read_row_group(group)["size"].chunk(0).dictionary.to_pylist(), SIZES)
                ours = pd.concat(map(pd.read_parquet, paths))
                assert_frame_equal(ours.sort_values("id", ignore_index=True), frame)

    def test_several_inputs_give_the_union(self):
        sizes(["large"], ["small", "large"]).to_parquet("a.parquet")
        sizes(["medium"]).to_parquet("b.parquet")
        sizes(["small"], SIZES[::-1]).to_parquet("c.parquet")
        self.shell("deepmap cat a.parquet b.parquet -o ab.parquet && deepmap cat b.parquet c.parquet -o bc.parquet")
        self.assertEqual(pd.read_parquet("ab.parquet")["size"].dtype, pd.CategoricalDtype(SIZES, True))
        self.assertEqual(pd.read_parquet("bc.parquet")["size"].dtype, pd.CategoricalDtype(SIZES, False))
        words = [f"w{n}" for n in range(300)]
        for part in range(3):
            pd.DataFrame({"w": pd.Categorical(words[part::3])}).to_parquet(f"w{part}.parquet")
        self.shell("shuffle w?.parquet -o all.parquet")
        for read in (pd.read_parquet, pl.read_parquet, load):
            self.assertCountEqual(list(read("all.parquet")["w"]), words)
        self.assertEqual(pq.read_schema("all.parquet").field("w").type.index_type, pa.int16())

    def test_a_dictionary_that_fell_back_to_plain_values(self):
        chunks = [pa.array(words).dictionary_encode() for words in (["b", "a"], ["c", "a"])]
        pq.write_table(pa.table({"w": pa.chunked_array(chunks)}), "t.parquet")
        self.shell("shuffle -n 1 t.parquet -o out.parquet")
        self.assertEqual(list(pd.read_parquet("out.parquet")["w"].cat.categories), ["b", "a", "c"])

    def test_polars_enums(self):
        for name, kinds in (("a", ["small", "large"]), ("b", SIZES + [f"é{n}" for n in range(300)])):
            pl.DataFrame({"size": pl.Series(kinds[::-1], dtype=pl.Enum(kinds))}).with_columns(
                sizes=pl.concat_list("size")).write_parquet(f"{name}.parquet")
        self.shell("deepmap cat a.parquet b.parquet -o out.parquet && deepmap upper a.parquet -o upper.parquet")
        ours, a, b = (pl.read_parquet(f"{name}.parquet") for name in ("out", "a", "b"))
        self.assertEqual((ours.schema, ours.rows()), (b.schema, a.rows() + b.rows()))
        self.assertEqual(pl.read_parquet("upper.parquet").rows(), [("LARGE", ["LARGE"]), ("SMALL", ["SMALL"])])

    def test_values_that_are_overwritten_do_not_stay_in_the_dictionary(self):
        pd.DataFrame({"id": [1, 2], "name": pd.Categorical(["Ada", "none"])}).to_parquet("t.parquet")
        for value in ("null", '"none"', '"x"'):
            self.shell(f"deepmap set '{value}' --at name t.parquet --codec none -o out.parquet")
            self.assertNotIn(b"Ada", Path("out.parquet").read_bytes())

    def test_tasks_refuse_what_their_sample_lacks(self):
        sizes(["small"]).to_parquet("sizes.parquet")
        tables.pictures(1).to_parquet("pictures.parquet")
        for sample, record, lack in (("sizes", {"id": 1, "size": "huge"}, "categories"), ("pictures", {"label": 2}, "classes")):
            Path("t.jsonl").write_text(json.dumps(record) + "\n")
            line = f"deepmap cat --task 0/1 t.jsonl --types-from {sample}.parquet -o out.parquet"
            self.assertIn(f"not among its {lack}", self.shell(line, 1))


class Partitions(harness.Case):
    FRAME = pd.DataFrame({"id": range(6), "lang": ["en", "a/b c=é%", None] * 2, "year": [2024, -1] * 3})

    def test_each_writers_folders(self):
        duckdb.register("source", self.FRAME)
        self.FRAME.to_parquet("pandas", partition_cols=["lang", "year"])
        pl.from_pandas(self.FRAME).write_parquet("polars", partition_by=["lang", "year"])
        duckdb.sql("copy source to 'duckdb' (format parquet, partition_by (lang, year))")
        for folder in ("pandas", "polars", "duckdb"):
            for line in (f"shuffle {folder}", f"deepmap cat {folder}/*/*/*.parquet"):
                with self.subTest(line):
                    self.shell(f"{line} -o out.parquet")
                    assert_frame_equal(pd.read_parquet("out.parquet").sort_values("id", ignore_index=True), self.FRAME)
                    self.assertEqual(pl.read_parquet("out.parquet").sort("id").rows(), pl.from_pandas(self.FRAME).rows())
                    self.assertEqual(load("out.parquet").sort("id").to_list(), pl.from_pandas(self.FRAME).to_dicts())


class Merging(harness.Case):
    def merge(self, *columns: pa.Array) -> pa.ChunkedArray:
        for number, column in enumerate(columns):
            pq.write_table(pa.table({"x": column}), f"{number}.parquet")
        results = []
        for line in ("deepmap cat", "shuffle --pool-size 1", "deepmap trim"):
            self.shell(f"{line} 0.parquet 1.parquet -o out.parquet")
            results.append(pq.read_table("out.parquet")["x"])
            self.assertEqual(results[-1], results[0])
            self.assertEqual(len(pl.read_parquet("out.parquet")), len(pd.read_parquet("out.parquet")))
        return results[0]

    def test_the_wider_type_holds_both(self):
        for narrow, wide, value in (
                (pa.duration("s"), pa.duration("ms"), 1000), (pa.duration("us"), pa.duration("ns"), -7),
                (pa.timestamp("s"), pa.timestamp("ms"), 1001), (pa.time32("ms"), pa.time64("us"), 1001),
                (pa.timestamp("ms", "Europe/Oslo"), pa.timestamp("ns", "Europe/Oslo"), 1001),
                (pa.int32(), pa.int64(), -5), (pa.uint8(), pa.int16(), 255), (pa.float32(), pa.float64(), 0.1),
                (pa.list_(pa.duration("s")), pa.list_(pa.duration("us")), [3]),
                (pa.decimal128(5, 2), pa.decimal128(30, 2), 12), (pa.binary(2), pa.binary(), b"ab")):
            for kinds in ((narrow, wide), (wide, narrow)):
                with self.subTest(kinds=kinds):
                    columns = [pa.array([value, None], kind) for kind in kinds]
                    self.assertEqual(self.merge(*columns), pa.chunked_array([part.cast(wide) for part in columns]))
        self.assertEqual(self.merge(pa.array([-1], pa.int8()), pa.array([255], pa.uint8())).to_pylist(), [-1, 255])

    def test_durations_have_one_unit_in_json_too(self):
        self.merge(pa.array([2], pa.duration("s")), pa.array([2], pa.duration("ms")))
        self.assertEqual(self.shell("deepmap cat 0.parquet 1.parquet"), '{"x":2000}\n{"x":2}\n')
        pq.write_table(pa.table({"x": [2]}), "1.parquet")
        self.assertIn("is int64 here, but duration(s)", self.shell("shuffle 0.parquet 1.parquet -o out.parquet", 1))

    def test_two_zones_give_utc(self):
        merged = self.merge(*(pa.array([0], pa.timestamp("ms", zone)) for zone in ("Europe/Oslo", "Asia/Tokyo")))
        self.assertEqual(merged, pa.chunked_array([[0, 0]], pa.timestamp("ms", "UTC")))


class Claims(harness.Case):
    def test_features_hold_or_go(self):
        label = datasets.ClassLabel(names=["no", "yes"])
        features = datasets.Features({"label": label, "grid": datasets.Array2D((2, 2), "int8"),
                                      "turns": datasets.List({"tag": label, "n": datasets.Value("int8")})})
        row = {"label": 1, "grid": [[1, 2], [3, 4]], "turns": [{"tag": 0, "n": 1}]}
        datasets.Dataset.from_list([row], features).to_parquet("t.parquet")
        cases = {
            "offset 5 --at label": {"label": datasets.Value("int64")},
            "offset -2 --at label": {},
            "scale 2 --at grid": {},
            "repeat 2 --at '.grid[]'": {"grid": datasets.List(datasets.List(datasets.Value("int8")))},
            "truncate 1 --at grid": {"grid": datasets.List(datasets.List(datasets.Value("int8")))},
            "cast string --at '.turns[].n'": {"turns": datasets.List({"tag": label, "n": datasets.Value("string")})},
        }
        for verb, changed in cases.items():
            with self.subTest(verb):
                self.shell(f"deepmap {verb} t.parquet -o out.parquet")
                ours = load("out.parquet")
                self.assertEqual(ours.features, {**features, **changed})
                self.assertEqual(ours[0], json.loads(self.shell(f"deepmap {verb} t.parquet")))

    def test_a_list_of_fixed_length_that_gains_nulls(self):
        pair = datasets.List(datasets.Value("float32"), length=2)
        row = {"id": 1, "v": [1, 2], "in": {"v": [3, 4]}}
        datasets.Dataset.from_list([row], datasets.Features({"id": datasets.Value("int64"), "v": pair, "in": {"v": pair}})
                                   ).to_parquet("t.parquet")
        pq.write_table(pa.table({"id": [2]}), "less.parquet")
        pq.write_table(pa.table({"id": [2], "v": [None], "in": [None]}), "null.parquet")
        Path("t.jsonl").write_text('{"id":2,"v":null}\n')
        bare = {"id": 2, "v": None, "in": None}
        for other in ("less.parquet", "null.parquet", "t.jsonl"):
            for files, rows in ((f"t.parquet {other}", [row, bare]), (f"{other} t.parquet", [bare, row])):
                with self.subTest(files):
                    self.shell(f"shuffle --pool-size 1 {files} -o out.parquet")
                    self.assertEqual((load("out.parquet").to_list(), pl.read_parquet("out.parquet").to_dicts()), (rows, rows))
        self.shell("deepmap set null --at v t.parquet -o out.parquet")
        self.assertEqual((load("out.parquet")[0]["v"], load("out.parquet").features["in"]), (None, {"v": pair}))
        frame = pl.DataFrame({"s": ["a", "b"], "v": pl.Series([[1, 2], None], dtype=pl.Array(pl.Int8, 2))})
        frame.write_parquet("t.parquet")
        self.shell("deepmap upper t.parquet -o out.parquet")
        self.assertEqual(pl.read_parquet("out.parquet").schema, frame.schema)

    def test_a_task_refuses_a_null_where_a_list_has_a_fixed_length(self):
        pair = pa.list_(pa.int8(), 2)
        row = {"v": [1, None], "in": {"v": [3, 4]}}
        pq.write_table(pa.Table.from_pylist([row], pa.schema({"v": pair, "in": pa.struct({"v": pair})})), "t.parquet")
        task = "deepmap cat --task 0/1 t.jsonl --to parquet --types-from"
        Path("t.jsonl").write_text(json.dumps(row))
        self.shell(f"{task} t.parquet >out.parquet")
        self.assertEqual(pq.read_table("out.parquet"), pq.read_table("t.parquet"))
        for record, fault in (({**row, "v": None}, ".v is null"), ({"v": [1, 2]}, ".in is missing"),
                              ({**row, "in": None}, ".in is null"), ({**row, "in": {}}, ".in.v is missing")):
            with self.subTest(fault):
                Path("t.jsonl").write_text(f"{json.dumps(row)}\n{json.dumps(record)}\n")
                self.assertIn(f"record 2: {fault}, which pyarrow", self.shell(f"{task} t.parquet >out.parquet", 1))
                self.shell(f"deepmap cat t.jsonl --types-from t.parquet -o free.parquet && {task} free.parquet >out.parquet")
                self.assertEqual(pq.read_table("out.parquet").to_pylist()[0], row)

    def test_labels_of_columns(self):
        for columns in (pd.Index([0, 1]), pd.MultiIndex.from_tuples([("a", 1), ("b", 2)])):
            frame = pd.DataFrame([[5, 6]], columns=columns)
            frame.to_parquet("t.parquet")
            self.shell("""deepmap build --merge '{"new":1}' t.parquet -o more.parquet""")
            self.assertEqual(pd.read_parquet("more.parquet")["new"].tolist(), [1])
            self.shell("deepmap cast string t.parquet -o cast.parquet")
            self.assertEqual(list(pd.read_parquet("cast.parquet").columns), list(columns))

    def test_geometries(self):
        for x in (1, 2):
            column = {"encoding": "WKB", "geometry_types": ["Point"], "bbox": [x, 0, x, 0]}
            geo = {"version": "1.1.0", "primary_column": "shape", "columns": {"shape": column}}
            pq.write_table(pa.table({"id": [x], "shape": [struct.pack("<BIdd", 1, 1, x, 0)]},
                                    metadata={"geo": json.dumps(geo)}), f"{x}.parquet")
        loose = {"encoding": "WKB", "geometry_types": []}
        for line, name, claim in (("shuffle", "shape", column), ("deepmap cat 1.parquet", "shape", loose),
                                  ("deepmap rename shape=g", "g", loose), ("deepmap drop --at shape", None, None),
                                  ("""deepmap set '"abcd"' --at shape""", None, None)):
            with self.subTest(line):
                self.shell(f"{line} 2.parquet -o out.parquet")
                self.assertEqual(footer_key("out.parquet", "geo"),
                                 name and {"version": "1.1.0", "primary_column": name, "columns": {name: claim}})


class Objects(harness.Case):
    def test_they_read_back_as_they_were(self):
        def call(arguments: dict) -> dict:
            return {"calls": [{"name": "f", "arguments": arguments}]}

        cases = (
            [{"arguments": {"city": "Oslo"}}, {"arguments": {"n": 2}}],
            [call({"unit": "C", "city": "Oslo"}), call({"unit": "F"})],
            [call({"n": 1}), call({"n": "one"})],
            [{"parameters": {"type": "object", "properties": {"a": {}, **more}}} for more in ({}, {"b": {}})],
            [{"id": n, "counts": {f"word{n}": 1}} for n in range(30000)],
            [{"meta": {"a": 1}}] * 30000 + [{"meta": {"a": "x"}}, {"meta": {}}, {"meta": None}],
        )
        for rows in cases:
            with self.subTest(rows[-1]):
                Path("t.jsonl").write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
                self.shell("deepmap cat t.jsonl -o t.parquet && deepmap cat t.parquet | cmp - t.jsonl")
                self.assertTrue(list(load("t.parquet")) == rows)
                self.assertEqual((len(pd.read_parquet("t.parquet")), len(pl.read_parquet("t.parquet"))), (len(rows),) * 2)

    def test_files_that_were_converted_one_by_one(self):
        rows = [{"arguments": {"city": "Oslo"}}, {"arguments": {"n": 2}}, {"arguments": {"n": 2, "unit": "C"}}]
        for name, part in (("a", rows[:1]), ("b", rows[1:2]), ("c", rows[2:]), ("json", rows)):
            Path("t.jsonl").write_text("".join(json.dumps(row) + "\n" for row in part))
            self.shell(f"deepmap cat t.jsonl -o {name}.parquet")
        for names, expected in (("a,b", rows[:2]), ("b,c", rows[1:]), ("a,json", rows[:1] + rows), ("json,c", rows + rows[2:])):
            for line in ("shuffle --pool-size 1", "deepmap trim"):
                with self.subTest(names, line=line):
                    self.shell(f"{line} {{{names}}}.parquet -o out.parquet")
                    self.assertEqual(list(load("out.parquet")), expected)

    def test_a_struct_whose_nulls_were_dropped(self):
        rows = [{"arguments": {"city": "Oslo"}}, {"arguments": {"n": 2}}]
        pq.write_table(pa.Table.from_pylist(rows), "t.parquet")
        self.shell("deepmap drop --type null t.parquet -o out.parquet")
        self.assertEqual(list(load("out.parquet")), rows)

    def test_beside_the_columns_of_a_parquet_input(self):
        datasets.Dataset.from_dict({"k": ["a", "b"]}).to_parquet("t.parquet")
        self.shell("""deepmap build --merge '{"arguments":{"{k}":1}}' t.parquet -o out.parquet""")
        self.assertEqual(list(load("out.parquet")["arguments"]), [{"a": 1}, {"b": 1}])


class Verbs(harness.Case):
    def setUp(self):
        super().setUp()
        self.pictures = tables.pictures(4)
        self.pictures.to_parquet("p.parquet")

    def test_the_columns_are_those_that_were_made(self):
        for verb, names in (("""build '{"x":"{text}"}'""", ["x"]), ("""build '{"id":"{id}"}'""", ["id"]),
                            ("tally --at label", None), ("pick --at text", ["text"])):
            with self.subTest(verb):
                self.shell(f"deepmap {verb} p.parquet -o out.parquet")
                made = [json.loads(line) for line in self.shell(f"deepmap {verb} p.parquet").splitlines()]
                self.assertEqual(load("out.parquet").to_list(), made)
                self.assertEqual(list(pd.read_parquet("out.parquet").columns), names or list(made[0]))

    def test_a_table_that_keeps_no_row_keeps_its_columns(self):
        Path("t.csv").write_text("name,,price\nAda,1,2\n")
        self.shell("deepmap filter --at name --one-of Bo t.csv -o out.parquet && deepmap cat t.csv -o all.parquet")
        self.assertEqual(pl.read_parquet("out.parquet").schema, pl.read_parquet("all.parquet").schema)

    def test_types_and_features_follow_a_value(self):
        image, label, small = (self.pictures.features[name] for name in ("image", "label", "id"))
        cases = {
            "rename image=img,label=y": {"img": image, "y": label},
            """build '{"x":{"pics":["{image}"]},"y":"{label}","raw":"{.image.bytes}","n":"{id}"}'""":
                {"x": {"pics": datasets.List(image)}, "y": label, "raw": datasets.Value("binary"), "n": small},
            """build --merge '{"copy":"{image}","id":"n{id}"}'""": {"copy": image, "id": datasets.Value("string")},
            "pick --at .image.bytes --at label": {"image": {"bytes": datasets.Value("binary")}, "label": label},
            "exec cat --at id --into next": {"next": small, "image": image},
            "exec cat --at image --into copy": {"copy": image, "image": image},
            "exec cat --at label --as y": {"y": label},
            "flatten": {"image.bytes": datasets.Value("binary"), "label": label},
            "flatten p.parquet then unflatten": {"image": {"bytes": datasets.Value("binary"), "path": datasets.Value("string")}},
            "wrap --at image": {"image": datasets.List(image)},
            "rename image=a p.parquet then shuffle -s 1 then rename a=b": {"b": image, "label": label},
            "cat p.parquet then chunk -l 2 then collate": {"label": datasets.List(label)},
        }
        for verb, expected in cases.items():
            with self.subTest(verb):
                line = f"deepmap {verb}" + " p.parquet" * ("p.parquet" not in verb)
                self.shell(f"{line} -o out.parquet && {line} | cmp - <(deepmap cat out.parquet)")
                features = load("out.parquet").features
                self.assertEqual({name: features[name] for name in expected}, expected)

    def test_types_follow_slices_and_the_verbs_on_lists(self):
        Value, List = datasets.Value, datasets.List
        tag, image = datasets.ClassLabel(names=["O", "PER"]), datasets.Image()
        features = datasets.Features({"n": Value("int8"), "ids": List(Value("uint16")), "tags": List(tag), "ll": List(List(tag)),
                                      "images": List(image), "v": List(Value("float32"), length=2), "text": Value("string")})
        row = {"n": 1, "ids": [1, 2, 3], "tags": [0, 1, 1], "ll": [[0], [1]], "images": [self.pictures[0]["image"]] * 2,
               "v": [1, 2], "text": "[1, 2]"}
        datasets.Dataset.from_list([row] * 3, features).to_parquet("t.parquet")
        cases = {
            "pick --at '.tags[1:]' --at '.v[:1]'": {"tags": List(tag), "v": List(Value("float32"))},
            """build '{"last":"{.images[-1]}"}'""": {"last": image},
            "parse --at text": {**features, "text": List(Value("int64"))},
            "stringify --at tags": {**features, "tags": Value("string")},
            "split , --at text": {**features, "text": List(Value("string"))},
            "split , --at text then join ';' --at text": features,
            "concat --at ll": {**features, "ll": List(tag)},
            "length --at tags": {**features, "tags": Value("int64")},
            "items --keep --at images": {**features, "images": image},
            "measure --at text --only words": {**features, "measures": {"words": Value("int64")}},
            "scale 2 --at v": features,
            "cat --source file --number row": {**features, "file": Value("string"), "row": Value("int64")},
            "cat then chunk -l 2 --step 1 then collate": {name: List(kind) for name, kind in features.items()},
            "cat then chunk --pack ids=2 --pack tags=2":
                {"ids": List(Value("uint16")), "tags": List(tag), "seq_lengths": List(Value("int64"))},
        }
        for steps, expected in cases.items():
            with self.subTest(steps):
                first, then, rest = steps.partition(" then ")
                self.shell(f"rm -f out.parquet && deepmap {first} t.parquet{then}{rest} -o out.parquet")
                self.assertEqual(load("out.parquet").features, expected)

    def test_a_renamed_column_is_the_same_to_pandas_and_polars(self):
        frame = sizes(["large", None]).assign(n=pd.array([1, None], "Int8"), wait=pd.to_timedelta([1, 2], unit="s"),
                                              at=pd.date_range("2020", periods=2, tz="Asia/Tokyo"))
        frame.to_parquet("t.parquet")
        names = {name: name + "2" for name in frame}
        self.shell(f"deepmap rename {','.join(map('='.join, names.items()))} t.parquet -o out.parquet")
        assert_frame_equal(pd.read_parquet("out.parquet"), frame.rename(columns=names))
        self.assertEqual(pl.read_parquet("out.parquet").schema, pl.read_parquet("t.parquet").rename(names).schema)

    def test_verbs_on_strings_pass_over_what_is_no_text(self):
        table = pa.table({"s": [" Ab "], "b": [b"\xff\x00Ab"], "t": [datetime.datetime(2020, 1, 1)],
                          "u": pa.array([b"\xab" * 16], pa.uuid()), "d": [datetime.date(2020, 1, 1)],
                          "deep": [[{"b": b"XYZ", "s": "Ab"}]], "m": pa.array([[("K", b"Ab")]], pa.map_(pa.string(), pa.binary()))})
        pq.write_table(table, "t.parquet")
        for verb in ("lower", "upper", "trim", "replace '[A-Z0-9]' _", "snake --values", "lower --at deep --at m",
                     "upper --at '.[]'", "set '\"x\"' --type string"):
            with self.subTest(verb):
                self.shell(f"deepmap {verb} t.parquet -o out.parquet")
                ours = pq.read_table("out.parquet")
                self.assertEqual(ours.select(list("btudm")), pq.read_table("t.parquet").select(list("btudm")))
                self.assertEqual(ours["deep"][0][0]["b"].as_py(), b"XYZ")
                self.assertNotEqual(ours.select(["s", "deep"]), table.select(["s", "deep"]))

    def test_a_value_that_is_named_outright_is_text(self):
        pq.write_table(pa.table({"b": ["Éa".encode(), b"ABCD"], "bad": [b"ok", b"\xff"],
                                 "t": [datetime.datetime(2020, 1, 1)] * 2}), "t.parquet")
        self.shell("deepmap lower --at b t.parquet then replace T.* '' --at t -o out.parquet")
        self.assertEqual(pl.read_parquet("out.parquet").rows(), [("éa", b"ok", "2020-01-01"), ("abcd", b"\xff", "2020-01-01")])
        self.assertRegex(self.shell("deepmap lower --at bad t.parquet", 1), r"t.parquet:2: .*\.bad.*not UTF-8")

    def test_binary_text_is_tokenised_and_matched_as_text(self):
        words = {"[UNK]": 0, "hello": 1, "world": 2}
        Path("tokenizer.json").write_text(json.dumps({
            "model": {"type": "WordPiece", "vocab": words, "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                      "max_input_chars_per_word": 100}, "pre_tokenizer": {"type": "Whitespace"}}))
        pq.write_table(pa.table({"b": [b"hello world"], "s": ["world"]}), "t.parquet")
        self.shell("deepmap filter --at b --match ^hello t.parquet then tokenize tokenizer.json --at b --into ids "
                   "then truncate 4 --at b --into start -o out.parquet")
        self.assertEqual(load("out.parquet")[0], {"b": b"hello world", "start": "hell", "ids": [1, 2], "s": "world"})
        self.assertEqual(self.shell("deepmap tokenize tokenizer.json t.parquet"), '{"b":"aGVsbG8gd29ybGQ=","s":[2]}\n')

    def test_a_pipe_that_lost_types(self):
        for line in ("deepmap cat p.parquet | shuffle", "shuffle p.parquet | deepmap trim | shuffle | deepmap cat",
                     "deepmap cat <(deepmap pick --at label p.parquet)"):
            with self.subTest(line):
                self.assertRegex(self.shell(f"{line} -o out.parquet", 2), "'then'.*--types-from.*--infer-types")
                self.assertFalse(Path("out.parquet").exists())
        self.shell("deepmap cat p.parquet | deepmap cat --infer-types -o out.parquet")
        self.assertEqual(base64.b64decode(load("out.parquet")[0]["image"]["bytes"])[:4], b"\x89PNG")
        for verb in ("pick --at id --at text", "drop --at image --at label", """build '{"n":"{id}"}'""", "tally --at id"):
            self.shell(f"deepmap {verb} p.parquet | shuffle -o out.parquet")

    def test_the_shards_of_tasks_load_together(self):
        Path("a.jsonl").write_text('{"x":1,"y":null}\n')
        Path("b.jsonl").write_text('{"y":"b","x":1.5,"z":[1]}\n')
        line = "deepmap cat --task $task/3 ?.jsonl -o 'out/{task}.parquet'"
        self.assertIn("--types-from", self.shell(f"task=0; {line}", 2))
        self.shell(f"deepmap cat ?.jsonl -o sample.parquet && for task in 0 1 2; do {line} --types-from sample.parquet; done")
        self.assertEqual(len({pq.read_schema(path) for path in Path("out").iterdir()}), 1)
        self.assertEqual(load("out/*.parquet").to_list(), load("sample.parquet").to_list())


class Statistics(harness.Case):
    def test_a_reader_that_skips_row_groups_loses_no_row(self):
        values = [1.0, np.nan, -0.0, 0.0, np.nan, np.nan, None, -np.inf, 5.0, -np.nan, np.inf, None] * 3
        pq.write_table(pa.table({"id": range(36), "x": pa.array(values, pa.float64())}), "t.parquet")
        for size in (16, 32, 48):
            self.shell(f"deepmap cat t.parquet --row-group-bytes {size} -o out.parquet")
            whole = pl.read_parquet("out.parquet")
            for test in ("x > 6", "x <> 1", "x = 0", "x <= 0", "x >= 0", "x is null", "x is not null"):
                with self.subTest(test, size=size):
                    kept = pl.scan_parquet("out.parquet").filter(pl.sql_expr(test)).collect()
                    self.assertEqual(list(kept["id"]), list(whole.filter(pl.sql_expr(test))["id"]))
                    self.assertEqual([n for n, in duckdb.sql(f"select id from 'out.parquet' where {test} order by id").fetchall()],
                                     list(kept["id"]))

    def test_nans_are_counted(self):
        pq.write_table(pa.table({"x": [np.nan, 1, np.nan], "y": pa.array([1, 2, 3], pa.float32()), "n": [1, 2, 3]}), "t.parquet")
        self.shell("deepmap cat t.parquet -o out.parquet")
        data = Path("out.parquet").read_bytes()
        footer = from_buffer(data[-8 - int.from_bytes(data[-8:-4], "little"):-8], "FileMetaData")
        self.assertEqual([column.meta_data.statistics.contents.get(9) for column in footer.row_groups[0].columns], [2, 0, None])
