"""Time and memory at a tenth of an input, and at all of it."""
from terms import Input, Scaling

INPUTS = [
    item
    for stem, suffix, tenth in [("short", "txt", 10**6), ("rows", "jsonl", 60_000),
                                ("names", "csv", 180_001)]
    for item in [
        Input(f"{stem}-1.{suffix}", f"head -n {tenth} {stem}.{suffix} >{stem}-1.{suffix}"),
        Input(f"{stem}-10.{suffix}", f"ln -L {stem}.{suffix} {stem}-10.{suffix}"),
    ]
]

# Each is made by jq from $n numbers, with their keys k0, k1... in $keys.
WIDE = {
    "wide-{}.jsonl": "$keys",
    "required-{}.json": "{required: $keys | keys}",
    "references-{}.json": """{"$defs": $keys | map_values({type: "integer"}),
        properties: $keys | with_entries(.value = {"$ref": ("#/$defs/" + .key)})}""",
    "template-{}.json": """$keys | with_entries({key: ("x" + .key), value: ("{." + .key + "}")})""",
    "groups-{}.jsonl": "range($n * 2) | {group: (. / 2 | floor), value: (. % 997)}",
    "clashes-{}.txt": """(range($n) | "w_\\(. + 1)"), "w_1", (range($n) | "w")""",
}
KEYS = """([range($n) | {key: "k\\(.)", value: .}] | from_entries) as $keys | """
INPUTS += [
    Input(name.format(size), f"jq -nrc --argjson n {size}00000 '{KEYS}{program}' >{name.format(size)}")
    for name, program in WIDE.items()
    for size in (1, 10)
]
INPUTS += [Input(f"wide-{size}.csv", f"""jq -r '(keys_unsorted, [.[]]) | join(",")' """
                 f"wide-{size}.jsonl >wide-{size}.csv") for size in (1, 10)]

ROWS = [
    Scaling("scale-shuffle", "shuffle short-SIZE.txt"),
    Scaling("scale-shuffle-spill", "shuffle -S 16M short-SIZE.txt"),
    Scaling("scale-chunk", "chunk -l 32 rows-SIZE.jsonl"),
    Scaling("scale-chunk-split",
            "chunk --split a=9,b=1 --group userId -S 16M rows-SIZE.jsonl -o 'OUT/{split}'"),
    Scaling("scale-deepmap", "deepmap snake rows-SIZE.jsonl"),
    Scaling("scale-namebatch", "namebatch counts names-SIZE.csv"),
    Scaling("scale-modelname", "seq -f 'run/step_%.0f.pt' SIZE00000 | modelname parse"),
    Scaling("scale-scopegen", """echo '{"op":"NoOp","repeat":SIZE00000}' | scopegen build"""),
    Scaling("scale-schema-required", "deepmap check --schema required-SIZE.json wide-SIZE.jsonl"),
    Scaling("scale-schema-ref", "deepmap check --schema references-SIZE.json wide-SIZE.jsonl"),
    Scaling("scale-build-fields", "deepmap build @template-SIZE.json --merge wide-SIZE.jsonl"),
    Scaling("scale-build-columns", "deepmap build @template-SIZE.json wide-SIZE.csv"),
    Scaling("scale-stats-groups", "deepmap stats --by group --at value groups-SIZE.jsonl"),
    Scaling("scale-mix-preview",
            "shuffle -q -s 1 --mix 1:short-SIZE.txt --total SIZE000000000000 -n 10"),
    Scaling("scale-scopegen-names", "scopegen names clashes-SIZE.txt"),
]
