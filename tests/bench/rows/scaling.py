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


def numbered(count: int, form: str) -> str:
    """Prints the form for each number, which replaces its &, with commas between."""
    return f"$(seq {count} | sed 's|.*|{form}|' | paste -sd,)"


def wide_inputs(size: int) -> list[Input]:
    count = size * 20_000
    texts = {
        "wide-{}.jsonl": ("{%s}", '"k&":&'),
        "wide-{}.csv": (r"%s\n%s", "k&", "&"),
        "required-{}.json": ('{"required":[%s]}', '"k&"'),
        "references-{}.json": ('{"$defs":{%s},"properties":{%s}}', '"k&":{"type":"integer"}',
                               '"k&":{"$ref":"#/$defs/k&"}'),
        "template-{}.json": ("{%s}", '"x&":"{.k&}"'),
    }
    commands = {
        name: f"printf '{frame}\\n' " + " ".join(f'"{numbered(count, form)}"' for form in forms)
        for name, (frame, *forms) in texts.items()
    }
    commands["groups-{}.jsonl"] = f"""seq {count} | sed 's/.*/{{"group":&,"value":&}}/'"""
    commands["clashes-{}.txt"] = f"(seq -f w_%.0f {count}; echo w_1; seq {count} | sed 's/.*/w/')"
    commands["mixed-{}.txt"] = (
        f"""seq {count} | awk '{{ print "w"; print "w_" ($1 * 37 % 100 + 1) }}'""")
    return [Input(name.format(size), f"{command} >{name.format(size)}")
            for name, command in commands.items()]


INPUTS += wide_inputs(1) + wide_inputs(10)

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
    Scaling("scale-filter-conditions",
            "deepmap filter $(seq -f '--at k%.0f --and' SIZE000) --at k1 wide-SIZE.jsonl"),
    Scaling("scale-stats-groups", "deepmap stats --by group --at value groups-SIZE.jsonl"),
    Scaling("scale-mix-preview",
            "shuffle -q -s 1 --mix 1:short-SIZE.txt --total SIZE0000000000000 -n 10"),
    Scaling("scale-scopegen-names", "scopegen names clashes-SIZE.txt"),
    Scaling("scale-scopegen-mixed", "scopegen names mixed-SIZE.txt"),
]
