"""The runs that every fault is tried on. A word that is a key of FILES brings its files along."""

import bz2
import gzip
import io
import json
import lzma
import shlex
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

SAMPLE = Path(__file__).resolve().parent.parent / "data" / "sample"


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def checkpoints():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("data.pkl", "weights")
    files = {"lightning/last.ckpt": archive.getvalue()}
    for step in (1, 2, 3, 4):
        state = b'{"best_model_checkpoint":"runs/checkpoint-1","global_step":%d}' % step
        files[f"runs/checkpoint-{step}/model.safetensors"] = b"weights"
        files[f"runs/checkpoint-{step}/trainer_state.json"] = state
        files[f"lightning/epoch={step}-step={step}0.ckpt"] = archive.getvalue()
        for part in ("index", "data-00000-of-00001"):
            files[f"bundles/model.ckpt-{step}.{part}"] = b"weights"
    files["bundles/checkpoint"] = b'model_checkpoint_path: "model.ckpt-2"\n'
    return files


def documents(count, length):
    rows = ({"id": n, "user": n % 7, "label": n % 3, "text": "x" * length} for n in range(count))
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


FILES = {
    "object.json": b'{"before":[%s],"list":[{"a":1},{"a":2}]}' % b",".join([b'"%999s"' % b""] * 140),
    **{f"model/{name}": (SAMPLE / name).read_bytes() for name in ("tokenizer.json", "tokenizer_config.json")},
    "messages.jsonl": b'{"messages":[{"role":"user","content":"a"},{"role":"assistant","content":"b"}]}\n',
    "named.jsonl": b'{"a":"ann"}\n{"a":\n',
    "labels.csv": b"label\n7\n",
    "ids.csv": b"id\n999\n",
    "damaged.jsonl": b'{"a":1}\n{"a":\n{"a":2}\n',
    **{path.name: path.read_bytes() for path in SAMPLE.iterdir() if path.is_file()},
    **checkpoints(),
    "large.jsonl": documents(100, 1000),
    "repeats.txt": "".join(f"{n % 4000}\n" for n in range(6000)).encode(),
    "spellings.csv": b'user,y\n1.0,a\n1,a\n2,a\n3.0,"b"\n',
    "many.jsonl": documents(2500, 1),
    "mapped.jsonl": documents(110, 10000),
    "threaded.jsonl": documents(43, 100000),
    "small.jsonl.gz": gzip.compress(documents(9, 5)),
    "small.jsonl.zst": zstd(documents(9, 5)),
    "small.jsonl.xz": lzma.compress(documents(9, 5), preset=0),
    "small.jsonl.bz2": bz2.compress(documents(9, 5), 1),
    "pictures.parquet": (SAMPLE.parent / "parquet" / "pictures.parquet").read_bytes(),
    "copy.parquet": (SAMPLE.parent / "parquet" / "pictures.parquet").read_bytes(),
    "deltas": (SAMPLE.parent.parent / "fuzz" / "inputs" / "parquet" / "deltas").read_bytes(),
    "late.jsonl": documents(3, 100000) + b'{"id":1.5,"more":[{"a":null}]}\n',
    "latin.csv": 'Title;\n;\nName;Größe\nZoë;"1;5"\nIda;x\n'.encode("latin-1"),
    "nested.json": '[{"aB": [3, 1.5, 1.5], "\\u00e9": {"s": " É\\n"}},\n {"aB": [2]}]'.encode(),
    "rows.jsonl": b'[{"id":1,"a":[1,2]},{"id":2,"a":[3,4]}]\n',
    "ragged.jsonl": b'[{"a":[1,2],"\\u0062":1},{"b":2,"a":[3]}]\n',
    "batch.jsonl": b'{"id":[1,2],"a":[[1,2],[3,4]]}\n',
    "pairs.jsonl": b'{"a":[1,2.0]}\n{"a": [3, 4]}\n',
    "arrays.jsonl": (json.dumps(list(range(1000, 4000))) + "\n").encode() * 6,
    "singles.jsonl": b"[1]\n" * 16400,
    "lists.jsonl": b"[3,1.5,1.5]\n[2]\n",
    "turns.jsonl": b'{"turns":[{"role":"a","text":"x\\n"},{"role":"b","text":"y"}],'
                   b'"tools":"[\\"f\\"]","ids":[[1],[2]]}\n',
    "dotted.jsonl": b'{"a.b":1,"a.c.0":2,"d":3}\n',
    "layer.json": b'{"class_name":"Dense","config":{"use_bias":true,"activation":"relu"}}\n',
    "classes.json": b'{"Mine":{"units":1}}\n',
    "table.json": b'{"0":"bad","1":"good"}\n',
    "graph.json": b'{"node":[{"name":"a","op":"NoOp"},{"name":"b","op":"NoOp","input":["^a"]}]}\n',
    "hosts.txt": b"spam.example\n*.Shop.example\n",
    "words.txt": "length (cm)\nGröße\nlength (cm)\n".encode(),
    **{f"{name}.json": (SAMPLE.parent / "tokens" / f"{name}.json").read_bytes()
       for name in ("bert", "clip", "llama2", "roberta", "t5")},
    "texts.jsonl": json.dumps({"t": "The \u00c9e\u0301 <s> don't " + "l" * 300}).encode() + b"\n",
    "ids.jsonl": b"[13,1,18,25,0]\n",
    "vocab.json": json.dumps({"characters": ["", *"abcdefghijklmnopqrstuvwxyzë"]}).encode(),
    "models.txt": b"000017-prince.meta\ncheckpoint-500\n",
    "game.sgf": b"(;GM[1]RE[B+3.5];B[aa])\n",
    "schema.json": b'{"$id":"a/b","items":{"$ref":"#n"},"uniqueItems":true,"required":["id"],'
                   b'"properties":{"\\u0062":{"enum":[1,2]}},"patternProperties":{"^a":true},'
                   b'"$defs":{"n":{"$anchor":"n","anyOf":[{"required":["a"]},{"$ref":"#"}]}}}',
    "template.json": b'{"n":"{id}","{label}":"{{{input_ids}}} {other}"}\n',
    "manifest.jsonl": b'{"path":"paths.txt","bytes":13,"xxh64":"8349fda675c31bf6"}\n',
    "distinct.jsonl": json.dumps(list(range(200000))).encode() + b"\n",
    "paths.txt": b"tokens.jsonl\n",
    "old.jsonl": b'"what was here"\n',
    **{f"old/{n:05}.jsonl": b'"what was here"\n' for n in range(5)},
}


@dataclass
class Case:
    """Its last word is its input, unless `reads` says otherwise."""

    line: str
    reads: str = "file"  # or "stdin", "folder" or "nothing"
    if_empty: str = "nothing"  # what empty input gives; or "error" or "output"
    prints: bool = True
    spills: bool = False
    brings: str = ""  # more keys of FILES
    after: tuple = ()  # lines that run first
    may_leave: str = ""  # a documented place for what a failed run had begun
    repeatable: bool = True  # a second run gives the same result
    rerun_with: str = ""
    block_size: int = 0  # small blocks put a small input on threads

    @property
    def words(self):
        return shlex.split(self.line)

    @property
    def files(self):
        names = self.words + self.brings.split()
        return {path: data for path, data in FILES.items() if path.split("/")[0] in names}


def deepmap(name, *verbs):
    return [Case(f"deepmap {verb} {name}") for verb in verbs]


# One plain run of each verb. streams.py fails if --help lists one that is not here.
VERBS = [
    Case("deepmap measure --at t texts.jsonl"),
    Case("deepmap messages chats.jsonl"),
    Case("deepmap chat model messages.jsonl"),
    Case("shuffle -s 1 tokens.jsonl"),
    Case("chunk -l 4 tokens.jsonl"),
    Case("chunk --pack input_ids=8 --pad 0 --positions tokens.jsonl"),
    *deepmap("nested.json", "cat", "items", "shape", "pick --at ..aB", "drop --type string"),
    *deepmap("nested.json", "flatten", "snake", "camel", "rename aB=c", "set 0", "scale 1/3"),
    *deepmap("nested.json", "offset -1", "round 0", "pow2", "lower", "upper", "trim", "scalars"),
    *deepmap("nested.json", "build '[\"{.}\"]'", "replace '(?<e>É)' '${e}$1'", "stats", "tally"),
    *deepmap("rows.jsonl", "collate", "zip", "uid"),
    *deepmap("batch.jsonl", "uncollate", "unzip"),
    *deepmap("dotted.jsonl", "unflatten"),
    Case("deepmap check --at .label --one-of 0,1 tokens.jsonl", if_empty="error"),
    Case("deepmap resolve layer.json", if_empty="error"),
    *deepmap("tokens.jsonl", "filter --at .id --min 3"),
    *deepmap("tokens.jsonl", "dedupe --by label", "throttle 0", "lookup table.json --at .label"),
    *deepmap("lists.jsonl", "cast string", "exec cat", "repeat 2", "wrap", "unwrap", "count 1.5"),
    *deepmap("texts.jsonl", "tokenize tokenizer.json --at t --as ids --special text"),
    *deepmap("ids.jsonl", "detokenize tokenizer.json", "truncate 9"),
    *deepmap("lists.jsonl", "length", "stringify", "join ,", "repeat 2 --at .[1:]"),
    *deepmap("lists.jsonl", "drop --at .[-1:]", "stats --quantiles 5,99.9 --at .[:2]"),
    *deepmap("turns.jsonl", "parse --at tools", "split '' --at tools", "concat --at ids"),
    *deepmap("turns.jsonl", "items --keep --at turns", """upper --at '.turns[role="a"].text[:1]'"""),
    *deepmap("turns.jsonl", "filter --at .turns[0].text --not --same-as .turns[1].text"),
    Case("chunk -l 4 --step 3 tokens.jsonl"),
    *deepmap("lists.jsonl", "unique", "sort", "product"),
    *deepmap("layer.json", "keras-js", "keras-py", "serialize Dense"),
    *deepmap("layer.json", "fusable --at ..activation"),
    *deepmap("keras3.json", "keras-legacy"),
    Case("namebatch counts names.csv"),
    Case("namebatch sample -s 1 -n 2 names.csv", if_empty="error"),
    Case("namebatch encode names.csv"),
    Case("namebatch decode ids.jsonl"),
    Case("namebatch vocab names.csv", if_empty="output"),
    Case("modelname latest runs", reads="folder"),
    Case("modelname list lightning", reads="folder"),
    Case("modelname prune --keep 1 runs", reads="folder"),
    Case("modelname new -s 1 17", reads="nothing"),
    Case("modelname parse", reads="stdin", brings="models.txt"),
    Case("modelname random -s 1", reads="nothing"),
    Case("modelname dirs go", reads="nothing"),
    Case("modelname result --sgf game.sgf", if_empty="error"),
    Case("scopegen build steps.json"),
    Case("scopegen names words.txt"),
    Case("scopegen check graph.json", if_empty="error", prints=False),
]


def stages(command, names, spiller):
    line = command + " --stage {} --task {}/2 --work work -S 64K -o out/{{n}}.jsonl.gz "
    line += "large.jsonl small.jsonl.zst"
    done = ()
    for stage in ("plan", *names, "finish"):
        yield Case(line.format(stage, 0), after=done, spills=stage == spiller, may_leave="work")
        done += (line.format(stage, 0), line.format(stage, 1))


def file_set(line, **rest):
    return Case(f"chunk {line}", rerun_with="--force", **rest)


# Runs that spill, compress, or write or remove files.
JOBS = [
    Case("shuffle -s 1 -S 64K -o old.jsonl large.jsonl", spills=True),
    Case("shuffle -s 1 -n 3 -o out.jsonl.gz mapped.jsonl"),
    Case("shuffle -s 1 -j 2 -o out.jsonl.zst threaded.jsonl"),
    Case("shuffle -s 1 -o out.jsonl.zst small.jsonl.gz small.jsonl.zst"),
    Case("deepmap cat -o out.jsonl small.jsonl.xz small.jsonl.bz2"),
    Case("shuffle -s 1 -w price -n 5 -o reviews.csv reviews.csv", repeatable=False),
    Case("shuffle -s 1 -S 64K -r -n 9 -w user large.jsonl", spills=True),
    Case("shuffle -s 1 -S 64K --pool-size 90 -n 12 large.jsonl", spills=True),
    Case("shuffle -s 1 --rank 1 --world-size 3 --pad-last --files-from paths.txt",
         brings="tokens.jsonl"),
    Case("shuffle -s 1 -o out.json nested.json"),
    Case("shuffle -s 1 --fraction 0.5 tokens.jsonl"),
    Case("shuffle -qs 1 -S 1K -n 2 --per id tokens.jsonl"),
    Case("shuffle -qs 1 --mix 1:tok*.jsonl --mix 1:small.jsonl.gz --total 30", reads="nothing",
         brings="tokens.jsonl small.jsonl.gz"),
    Case("shuffle -qs 1 -S 64K --mix 1:large.jsonl --mix-by user --total 20 -o old.jsonl",
         reads="nothing", brings="large.jsonl", spills=True),
    *stages("shuffle -s 1", ("count", "scatter", "gather"), "gather"),
    *stages("deepmap dedupe --near --at . --bands 2 --report out/why{{n}}", ("hash", "match", "write"), None),
    Case("deepmap check --schema schema.json ragged.jsonl", if_empty="error"),
    Case("deepmap check --at .id --unique tokens.jsonl", if_empty="error"),
    Case("deepmap filter --at t --match 'é|(l)+$' --and --at t --not --contains-any words.txt "
         "--ignore-case texts.jsonl"),
    Case("deepmap filter --at label --in reviews.csv --words --not tokens.jsonl"),
    Case("deepmap filter --at ..s --not-in words.txt --their . --ngram 1 --report old.jsonl nested.json"),
    Case("deepmap dedupe --near --at . --ngram 2 --bands 2 --report why.jsonl -o old.jsonl nested.json"),
    Case("deepmap filter --at url --not --host-in hosts.txt --number n --source file crawl.warc.wet"),
    Case("deepmap measure --at text -f text words.txt then filter --at measures --schema fineweb "
         "--report old.jsonl"),
    Case("deepmap filter --at text --not-in crawl.warc.wet --near --bands 2 small.jsonl.gz"),
    Case("deepmap dedupe --lines --words --fold-digits --at text -S 1 --report old.jsonl crawl.warc.wet"),
    Case("deepmap dedupe --words --by label --rejects old.jsonl -o kept.csv reviews.csv"),
    Case("deepmap dedupe --by user -S 1 -o old.jsonl large.jsonl", spills=True),
    Case("deepmap cat --task 1/2 -o {task}.jsonl tokens.jsonl small.jsonl.zst"),
    Case("deepmap snake -j 2 -o out.jsonl tokens.jsonl", block_size=150),
    Case("deepmap items -j 2 --at list --to csv object.json"),
    Case("deepmap cat --bad-records bad.jsonl -o out.jsonl damaged.jsonl"),
    Case("chunk -j 2 --sum input_ids=8 tokens.jsonl", block_size=150),
    Case("deepmap pick --at c1 --at '.c4[].a' deltas"),
    Case("deepmap cast string --at id -o out.parquet pictures.parquet"),
    Case("deepmap cat --json-column user --codec zstd -o out.parquet late.jsonl", spills=True),
    Case("shuffle -s 1 --codec gzip -o out.parquet pictures.parquet copy.parquet"),
    file_set("--numbers --parts 2 --codec none -o {n}.parquet reviews.csv"),
    Case("chunk --padded input_ids=8 tokens.jsonl"),
    Case("chunk -l 16 --pad-last --numbers reviews.csv"),
    file_set("-l 4 -o new/deep/{n}.jsonl.zst tokens.jsonl"),
    file_set("-l 4 --force -o old/{n}.jsonl tokens.jsonl", brings="old"),
    file_set("--by user -S 64K -o out/{key}.jsonl.gz large.jsonl", spills=True),
    file_set("--parts 2 -o {n}.csv reviews.csv"),
    file_set("--split a=2,b=1 --group user --stratify label -o {split}.csv reviews.csv"),
    file_set("--split a=2,b=1 --group id -S 64K -o {split}.jsonl many.jsonl",
             spills=True),
    file_set("--split a=2,b=1 --duplicates together -S 64K -o {split}.txt repeats.txt", spills=True),
    file_set("--split a=2,b=1 --group 1 --stratify 2 -o {split}.csv spellings.csv"),
    file_set("--split a=1,b=1 --stable --group id -o {split}.jsonl tokens.jsonl"),
    Case("chunk --padded input_ids=8 --window 5 tokens.jsonl"),
    Case("chunk --pack input_ids=4 --fit --window 5 --overlong split tokens.jsonl"),
    Case("chunk --pack .=4000 --fit -S 64K arrays.jsonl", spills=True),
    file_set("--tensor a --dtype float32 -o {n}.npy --parts 2 pairs.jsonl"),
    file_set("--tensor a --to llmc -o out.bin pairs.jsonl"),
    file_set("--tensor input_ids --to megatron -l 8 -o out/{n}.bin tokens.jsonl"),
    file_set("--tensor . --to megatron -o out.bin singles.jsonl", spills=True),
    file_set("--folds 2 --in-order --gap 1 --group id -o {fold}{split}.jsonl tokens.jsonl"),
    file_set("--folds 2 -o {fold}/{split}.jsonl tokens.jsonl"),
    *deepmap("texts.jsonl", *(f"tokenize {name}.json --at t --into ids --special token --append 1"
                              for name in ("bert", "clip", "llama2", "roberta"))),
    *deepmap("texts.jsonl", "tokenize t5.json --at t --pair t --max-length 9 --special text"),
    *deepmap("ids.jsonl", "detokenize bert.json", "detokenize llama2.json"),
    *deepmap("latin.csv", "cat --encoding latin1 --to csv --spreadsheet"),
    *deepmap("nested.json", "cat --pretty --to json", "pick --at '.[0][\"\\u00e9\"]'"),
    *deepmap("nested.json", "set '{\"a\":1}' --at ..s", "dedupe"),
    Case("deepmap build @template.json --merge --default 0 --optional tokens.jsonl", brings="template.json"),
    *deepmap("nested.json", "rename aB=c --shallow --at '.[]'", "exec cat --at ..s --into t"),
    *deepmap("reviews.csv", "stats --by label --at price --plot", "tally --by label --plot"),
    Case("deepmap stats -j 1 distinct.jsonl", spills=True),
    Case("chunk --verify manifest.jsonl", brings="paths.txt", prints=False),
    *deepmap("ragged.jsonl", "collate --pad 0 --mask a=mask",
             "collate --pad 0 --pad-to 3 --pad-side left"),
    *deepmap("rows.jsonl", "zip --with mean"),
    *deepmap("layer.json", "resolve --classes classes.json"),
    *deepmap("reviews.csv", "filter --at .label --one-of good --rejects old.jsonl -o kept.csv.gz"),
    *deepmap("tokens.jsonl", "exec cat --at .label -j 2 --cache", "collate --slurp --pad 0"),
    Case("namebatch counts --fold --exclude otto -o out.csv names.csv"),
    Case("namebatch sample -s 1 -n 2 --layout padded --vocab vocab.json -o out.npy names.csv"),
    Case("namebatch sample -s 1 -n 2 --temperature 2 -o out.bin names.csv"),
    Case("namebatch encode --name Zoë"),
    Case("modelname latest bundles"),
    Case("modelname latest lightning"),
    Case("modelname prune --keep 1 --delete runs", may_leave="runs/.modelname-trash"),
    # As modelname(1) says, a SIGKILL within a bundle leaves its rest as an unfinished checkpoint.
    Case("modelname prune --keep 1 --delete bundles", may_leave="bundles/.modelname-trash",
         repeatable=False),
    Case("modelname new -s 1 --next runs", repeatable=False),
    Case("modelname dirs --create go"),
    Case("modelname result --tally --sgf game.sgf"),
    Case("scopegen build --to graphdef --existing graph.json -o out.json steps.json"),
    Case("scopegen build --rules python -o out.pbtxt steps.json"),
    Case("scopegen build --rules keras -o out.dot steps.json"),
    Case("scopegen names reviews.csv"),
]

# Each makes or replaces several files, which must appear together.
CHAINS = [
    Case("deepmap filter --at label --not-in labels.csv --rejects old.jsonl --report why.jsonl "
         "--bad-records bad.txt tokens.jsonl then dedupe --by label --rejects again.parquet "
         "then shuffle -s 1 -o old/00000.jsonl", brings="old"),
    Case("deepmap dedupe -j 2 --by label --report old.jsonl tokens.jsonl then chunk --pack input_ids=4 "
         "--drop-last -q then shuffle -s 1 then chunk -l 1 --force -o old/{n}.jsonl", brings="old",
         block_size=150),
    Case("deepmap dedupe --by label --rejects old.jsonl tokens.jsonl then chunk -l 1 --take 1 "
         "then items -o out.csv.gz --columns id,label,input_ids.0,input_ids.1,input_ids.2,input_ids.3"),
    Case("deepmap tokenize bert.json --at t --as ids --special text texts.jsonl "
         "then chunk --tensor ids --to megatron --force -o out/{n}.bin"),
    Case("deepmap messages chats.jsonl then chat model then dedupe --rejects old.jsonl "
         "then chunk --pack input_ids=256 --pad 0 --force -o packed.jsonl"),
    Case("shuffle -s 1 -S 128K large.jsonl then filter --at label --min 1 --rejects old.jsonl "
         "then chunk --split a=2,b=1 --group user --force -o {split}.jsonl.zst", spills=True),
    Case("chunk -l 4 reviews.csv then items then check --at id --not-in ids.csv --report old.jsonl "
         "then exec cat -o out.jsonl"),
    Case("deepmap filter --at id --min 99 --source file reviews.csv then tally --by label -o out.csv"),
    Case("namebatch counts -f jsonl --name-column a --bad-records old.jsonl -o out.csv named.jsonl"),
]

# Each replaces files. A last command that allows empty input relies on the pipe's mark alone.
PIPES = [
    Case("deepmap filter --at id --min 3 tokens.jsonl | deepmap dedupe -o tokens.jsonl"),
    Case("deepmap cat -j 1 mapped.jsonl | chunk -j 1 -l 40 --force -o old/{n}.jsonl", brings="old"),
    Case("shuffle -s 1 reviews.csv | deepmap pick --at id | shuffle -s 1 --allow-empty -o old.jsonl"),
    Case("chunk -l 2 tokens.jsonl | deepmap items --to json | chunk --allow-empty --force -l 9 "
         "-o old/{n}.jsonl", brings="old"),
    Case("deepmap cat --to parquet tokens.jsonl | deepmap check --at label --not-in labels.csv "
         "--report old.jsonl then dedupe --by label --rejects old/00001.jsonl --allow-empty "
         "-o old/00000.jsonl", brings="old"),
    Case("deepmap dedupe tokens.jsonl then shuffle -s 1 | deepmap check --at label --not-in labels.csv "
         "--report old.jsonl --allow-empty"),
    Case("namebatch encode names.csv | namebatch decode | scopegen names --allow-empty -o old.jsonl"),
]
