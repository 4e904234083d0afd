"""What others write gives the values that pyarrow reads, in the text that is promised."""
import itertools
import json
import random
import subprocess
import unittest
from pathlib import Path

import harness
import duckdb
import fastparquet
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption
import tables


class Reading(harness.Case):
    def check(self, table: pa.Table, **options):
        with self.subTest(**options):
            pq.write_table(table, "t.parquet", **options)
            self.assert_reads_as("t.parquet", pq.read_table("t.parquet"))

    @unittest.skipUnless(harness.CORPUS, "CORPUS is not set")
    def test_apaches_files(self):
        for path in harness.CORPUS:
            with self.subTest(path.name):
                # pyarrow overflows on this one unless it is told to read microseconds.
                if path.stem == "int96_from_spark":
                    micros = [1704141296123456, 1704070800000000, 253402225200000000,
                              1735599600000000, None, 9089380393200000000]
                    lines = harness.lines(pa.table({"a": pa.array(micros, pa.timestamp("us"))}))
                    self.assertEqual(self.shell(f"deepmap cat {path}").replace('000"', '"').split(), lines)
                else:
                    self.assert_reads_as(path, pq.ParquetFile(path).read())

    def test_every_type_page_version_and_codec(self):
        table = tables.everything(150)
        codecs = ("none", "snappy", "zstd", "gzip", "brotli", "lz4")
        for codec, version in itertools.product(codecs, ("1.0", "2.0")):
            self.check(table, compression=codec, data_page_version=version, row_group_size=70,
                       data_page_size=200, write_batch_size=9, write_page_checksum=True,
                       use_dictionary=codec != "zstd")

    def test_dictionaries_that_fall_back(self):
        self.check(tables.everything(1500), dictionary_pagesize_limit=300, write_batch_size=40)

    def test_encodings(self):
        bytes_like = [pa.string(), pa.binary()]
        cases = {
            "DELTA_BINARY_PACKED": [pa.int32(), pa.int64(), pa.uint64(), pa.date32()],
            "DELTA_LENGTH_BYTE_ARRAY": bytes_like,
            "DELTA_BYTE_ARRAY": [*bytes_like, pa.binary(3), pa.decimal128(38, 2)],
            "BYTE_STREAM_SPLIT": [pa.float16(), pa.float32(), pa.float64(), pa.int32(), pa.binary(3)],
            "RLE": [pa.bool_()],
        }
        for (encoding, kinds), version in itertools.product(cases.items(), ("1.0", "2.0")):
            table = tables.table_of(kinds + [pa.list_(kinds[0])], 3000).drop_columns("id")
            self.check(table, use_dictionary=False, column_encoding=encoding, data_page_version=version)

    def test_older_forms(self):
        self.check(tables.everything(100), use_compliant_nested_type=False, store_decimal_as_integer=True)
        self.check(pa.table({"t": pa.array([0, -1, 2**62, None], pa.timestamp("ns"))}),
                   use_deprecated_int96_timestamps=True)

    def test_deep_nesting(self):
        value = 1
        for _ in range(30):
            value = [{"a": value}, None]
        self.check(pa.table({"deep": [value, None, []]}))

    def test_other_writers(self):
        table = tables.table_of([pa.bool_(), pa.uint64(), pa.float32(), pa.string(), pa.binary(),
                                 pa.decimal128(9, 2), pa.decimal128(38, 38), pa.date32(),
                                 pa.timestamp("ns"), *tables.NESTED[:3]], 3000)
        writers = {"pandas": lambda path: table.to_pandas(types_mapper=pd.ArrowDtype).to_parquet(path),
                   "datasets": tables.pictures(300).to_parquet}
        for codec in ("snappy", "zstd", "lz4", "brotli", "gzip"):
            writers[f"polars-{codec}"] = lambda path, codec=codec: pl.from_arrow(table).write_parquet(
                path, compression=codec, data_page_size=2000)
        duckdb.register("source", table)
        for version in ("V1", "V2"):
            writers[f"duckdb-{version}"] = lambda path, version=version: duckdb.sql(
                f"copy (select *, map {{'k': id}} m, md5(id::text)::uuid u, to_json(c10) j, interval 3 day i from source) "
                f"to '{path}' (parquet_version {version})")
        for name, write in writers.items():
            with self.subTest(name):
                write(f"{name}.parquet")
                # pyarrow cannot read all of DuckDB's second version, so it reads the first.
                self.assert_reads_as(f"{name}.parquet", pq.read_table(f"{name.replace('V2', 'V1')}.parquet"))

    def test_fastparquet(self):
        frame = pd.DataFrame({"n": [1, 2, 3], "wait": pd.to_timedelta([-1, 5, None], unit="D").as_unit("ns"),
                              "flag": pd.Categorical([True, False, True]), "kind": pd.Categorical([7, 5, 7], [9, 7, 5], True)})
        fastparquet.write("folder", frame, file_scheme="hive", row_group_offsets=2)
        self.assertEqual([list(json.loads(line).values()) for line in self.shell("deepmap cat folder").splitlines()],
                         [[1, "-24:00:00.000000Z", True, 7], [2, "120:00:00.000000Z", False, 5], [3, None, True, 7]])
        self.assertEqual(self.shell("deepmap cat folder/_common_metadata"), "")
        fastparquet.write("t.parquet", frame.drop(columns="flag"))
        for line in ("shuffle --pool-size 1", "deepmap cat"):
            self.shell(f"{line} t.parquet -o out.parquet")
            pd.testing.assert_frame_equal(*(pd.read_parquet(path, engine="fastparquet") for path in ("out.parquet", "t.parquet")))
        fastparquet.write("bare.parquet", frame[[]])
        self.assertEqual(self.shell("deepmap cat bare.parquet"), "{}\n" * len(pq.read_table("bare.parquet")))

    def test_one_page_of_long_documents(self):
        table = pa.table({"text": [f"{n:04}" * 75000 for n in range(1024)]})
        for codec in ("snappy", "zstd"):
            pq.write_table(table, "t.parquet", compression=codec, data_page_size=1 << 30, use_dictionary=False)
            self.assertGreater(pq.read_metadata("t.parquet").row_group(0).total_byte_size, 292 << 20)
            self.assertEqual(self.shell("deepmap truncate 4 --at text t.parquet"),
                             "".join(f'{{"text":"{n:04}"}}\n' for n in range(1024)))
        self.assertIn("row 1, column .text: the row is over the limit", self.shell("deepmap cat --max-record 100K t.parquet", 1))

    def test_bad_strings_are_set_aside(self):
        words = pa.array([b"a", b'\xff"\n', b"c", b"\xed\xa0\x80"]).view(pa.string())
        pq.write_table(pa.table({"id": range(4), "word": words}), "t.parquet")
        for line in ("deepmap cat", "deepmap pick --at id", "shuffle --pool-size 1"):
            self.shell(f"{line} t.parquet --bad-records bad -o out.parquet")
            self.assertEqual(pq.read_table("out.parquet")["id"].to_pylist(), [0, 2])
            self.assertEqual(Path("bad").read_bytes(), b'{"id":1,"word":"\xff\\"\\n"}\n{"id":3,"word":"\xed\xa0\x80"}\n')

    def test_damage_gives_one_result_at_any_number_of_threads(self):
        pq.write_table(tables.table_of([pa.string(), pa.bool_(), *tables.NESTED[:3]], 3000), "t.parquet", compression="none",
                       row_group_size=1200, data_page_size=3000, write_batch_size=100, use_dictionary=["c0"])
        whole, draw, failures = Path("t.parquet").read_bytes(), random.Random(1), 0
        for _ in range(60):
            spoilt = bytearray(whole)
            for _ in range(draw.choice([2, 20])):
                spoilt[draw.randrange(4, len(whole) * 9 // 10)] = draw.randrange(256)
            Path("bad.parquet").write_bytes(spoilt)
            runs = [subprocess.run(f"{how} bad.parquet", shell=True, capture_output=True)
                    for how in ("deepmap cat -j 1", "deepmap cat -j 7", "FEEDMILL_BLOCK_SIZE=900 deepmap cat -j 2")]
            self.assertEqual(len({(run.returncode, run.stdout, run.stderr) for run in runs}), 1, [run.stderr for run in runs])
            failures += runs[0].returncode
        self.assertGreater(failures, 30)

    def test_encryption_is_refused_by_name(self):
        class Keys(encryption.KmsClient):
            def wrap_key(self, key, name):
                return key.hex()

        factory = encryption.CryptoFactory(lambda _: Keys())
        for plain in (False, True):
            settings = encryption.EncryptionConfiguration("f", column_keys={"c": ["id"]}, plaintext_footer=plain)
            properties = factory.file_encryption_properties(encryption.KmsConnectionConfig(), settings)
            pq.write_table(pa.table({"id": [1]}), "t.parquet", encryption_properties=properties)
            self.assertIn("encryption", self.shell("deepmap cat t.parquet", 1))
            self.assertIn("encryption", self.shell("cat t.parquet | shuffle", 1))
