#!/usr/bin/env bats
# deepmap dedupe --lines and --fold-digits.
load setup

# pages SEED COUNT: records whose lines often repeat, some with white space in their JSON.
pages() {
    python3 - "$@" <<'END'
import json, random, sys
chance = random.Random(int(sys.argv[1]))
for n in range(int(sys.argv[2])):
    lines = [chance.choice(["", " ", "é\\n", '"', f"line {chance.randrange(n + 1)}", f"{chance.random()}"])
             for _ in range(chance.randrange(7))]
    print(json.dumps({"id": n, "text": "\n".join(lines)}, separators=chance.choice([None, (",", ":")])))
END
}

# expected LEAST: dedupe --lines --min-length LEAST --at text.
expected() {
    python3 -c '
import json, sys
seen = set()
for record in map(json.loads, sys.stdin):
    lines = record["text"].split("\n")
    kept = [line for line in lines
            if not line.strip() or len(line) < int(sys.argv[1]) or not (line in seen or seen.add(line))]
    if kept == lines or "".join(kept).strip():
        print(json.dumps(record | {"text": "\n".join(kept)}, separators=(",", ":")))' "$1"
}

@test "--lines agrees with a second implementation, at any -S and -j" {
    pages 1 3000 >in.jsonl
    for least in 0 7; do
        deepmap dedupe --lines --min-length $least --at text --rejects gone --report why in.jsonl >out
        expected $least <in.jsonl | cmp - out
        jq 'select(.dropped).record + 1' why | sed 's/$/p/' | sed -n -f - in.jsonl | cmp - gone
        same "$(cat out gone | wc -l)" 3000
        for limits in '1 1' '60K 3'; do
            FEEDMILL_BLOCK_SIZE=999 deepmap dedupe --lines --min-length $least --by text -S "${limits% *}" \
                -j "${limits#* }" --rejects gone2 --report why2 < <(cat in.jsonl) | cmp - out
            cmp gone gone2
            cmp why why2
        done
    done
    [ -s gone ]
}

@test "--lines in stages gives what one run does" {
    pages 2 900 | split -l 200 -d --additional-suffix .jsonl - in
    deepmap dedupe --lines --words --at text -o out.all --rejects gone.all --report why.all in*
    for tasks in 1 4; do
        job=(--lines --words --by text -S $((tasks == 1 ? 1 : 1000000)) --work work -o 'out/{n}'
            --rejects 'gone/{n}' --report 'why/{n}' in*)
        for stage in hash match write; do
            for i in $(seq 0 $((tasks - 1))); do
                deepmap dedupe --stage $stage --task "$i/$tasks" "${job[@]}" >/dev/null
            done
        done
        for kind in out gone why; do cat $kind/* | cmp - $kind.all; done
        fails 1 "--min-length is " deepmap dedupe --stage plan --task "0/$tasks" --min-length 3 "${job[@]}"
        rm -r work out gone why
    done
}

@test "--lines keeps every other byte, and knows each spelling of a line end" {
    cat >in.jsonl <<'END'
{"n":1.50,"t":["a\/\r\nb\\n\u000Aa/","\u00e9\nb\\n\n\né\n"]}
{"t":["c\u000d\na/\r\nb\\n",null,"c"]}
{"t":["c","\n c"]}
{"t":["c\n\u00a0\n",""]}
{"t":[""]}
END
    cat >expected <<'END'
{"n":1.50,"t":["a\/\r\nb\\n","\u00e9\n\n"]}
{"t":["c",null,""]}
{"t":["","\n c"]}
{"t":[""]}
END
    deepmap dedupe --lines --at '.t[]' --report why in.jsonl | cmp - expected
    same "$(jq -c '[.[]]' why | xargs)" "[0,3,false] [1,3,false] [2,1,false] [3,1,true]"
}

@test "--lines takes --words and --fold-digits, tables and Parquet" {
    gives '"Page 1\\n2+3"\n"2*3"\n' deepmap dedupe --lines --words --fold-digits <<<'"Page 1\n2+3" "page 20.\n2*3"'
    printf 'id,t\n1,"a\nb"\n2,"b\nc"\n3,a\n' >in.csv
    deepmap dedupe --lines --at t in.csv -o out.csv --rejects gone.csv
    gives 'id,t\n1,"a\nb"\n2,c\nid,t\n3,a\n' cat out.csv gone.csv
    deepmap cat in.csv -o in.parquet
    deepmap dedupe --lines --at t in.parquet -o out.parquet
    deepmap cat --to csv out.parquet | cmp - out.csv
    fails 1 "pick the strings for --lines" deepmap dedupe --lines in.csv
    fails 2 "--near" deepmap dedupe --lines --near in.csv
    fails 2 "--verbatim" deepmap dedupe --lines --verbatim --at t in.csv
    fails 2 "--min-length needs --lines" deepmap dedupe --min-length 3 in.csv
}

@test "--lines stays near -S" {
    needs_plain_build
    seq 1500000 | paste -d ' ' - - - - - - - - - - | sed 's/ /\\n/g; s/.*/"&"/' >in.jsonl
    tr 0-9 7 <in.jsonl >few.jsonl
    /usr/bin/time -f %M -o idle "$BIN/deepmap" dedupe -j 2 --lines few.jsonl >/dev/null
    /usr/bin/time -f %M -o peak "$BIN/deepmap" dedupe -j 2 --lines -S 4M in.jsonl in.jsonl >out
    cmp out in.jsonl
    echo "$(cat peak) KiB, against $(cat idle) for few lines"
    [ $(($(cat peak) - $(cat idle))) -le $((8 * 1024)) ]
}

@test "--fold-digits makes all numbers in strings alike, and leaves the output as it was" {
    printf '{"t":["%s"],"n":1}\n' 'Sold 7 of them on day 1.' 'Sold 1,200.50 of them on day ٣١.' \
        'Sold 7 8 of them on day 1.' 'Sold of them on day 1.' >in.jsonl
    for mode in '' --words --near; do
        deepmap dedupe --fold-digits ${mode:+"$mode"} --by t in.jsonl | cmp - <(sed 2d in.jsonl)
        deepmap dedupe ${mode:+"$mode"} --by t in.jsonl | cmp - in.jsonl
    done
    gives '1\n2\n' deepmap dedupe --fold-digits <<<'1 2'
}
