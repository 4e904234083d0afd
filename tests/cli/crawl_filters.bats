#!/usr/bin/env bats
# deepmap measure, the installed rules, and the tests and the report that filter has for a crawl.
load setup

model() {
    python3 -B "$ROOT/tests/tools/quality_model.py" "$@"
}

# From 1.7, jq keeps a number's spelling, such as 0.0, until it computes with it.
measures() {
    jq -c '.measures | map_values(. + 0)'
}

# measured TEXT NAMES: the values of those measures, with spaces between.
measured() {
    deepmap measure --only "$2" <<<"\"$1\"" | jq '.[] + 0' | xargs
}

@test "every measure equals that of a second implementation, at any -j" {
    model sample 1 600 >in.jsonl
    deepmap cat "$DATA/sample/crawl.warc.wet" >>in.jsonl
    model measure in.jsonl | measures >expected
    FEEDMILL_BLOCK_SIZE=2000 deepmap measure -j 3 --at text in.jsonl | measures | cmp - expected
    for name in $(head -n 1 expected | jq -r 'keys[]'); do
        deepmap measure --at text --only "$name" in.jsonl | jq ".measures | add + 0" >values
        jq ".$name" expected | cmp - values
        [ "$(sort -u values | wc -l)" -gt 3 ]
    done
}

@test "measures worked out by hand" {
    same "$(measured "It's well-known: 3.5!" words,mean_word_length,alpha_words)" "5 3.2 0.5"
    same "$(measured 'éé\néé\n\néé...\n- #' bullet_lines,ellipsis_lines,duplicate_lines,duplicate_line_chars)" \
        "0.2 0.2 0.25 0.125"
    same "$(measured 'a b a b a b c d e f.' top_2gram,top_3gram,top_4gram)" "0.45 0.5 0.7"
    same "$(measured 'a b c d e a b c d e ' duplicate_5gram,duplicate_6gram)" "0.25 0"
    same "$(measured 'the the The of be,' stop_words)" 3
    same "$(deepmap measure <<<'""' | jq -c '[length, add]')" '[25,0]'
}

@test "the measures go after the text, from any format to any" {
    gives '{"t":"a","measures":{"words":1,"hash_ratio":0.0},"n":1.0}\n{"t":null,"measures":null}\n{}\n' \
        deepmap measure --at t --only hash_ratio --only words <<<'{"t":"a", "n":1.0} {"t":null} {}'
    gives 't,m.words\na b,2\n' deepmap measure -f csv --to csv --at t --into m --only words <<<$'t\na b'
    deepmap measure --at text "$DATA/sample/web.parquet" -o out.parquet
    deepmap cat out.parquet | jq -c . | cmp - <(deepmap measure --at text "$DATA/sample/web.parquet" | jq -c .)
    fails 1 "already a member" deepmap measure --at text out.parquet
    fails 1 "pick the string to measure" deepmap measure <<<'{"t":"a"}'
    fails 1 "is not text" deepmap measure --at t <<<'{"t":7}'
    fails 2 "did you mean 'words'" deepmap measure --only word /dev/null
}

@test "a million of one word, mark or line is measured" {
    for piece in 'a ' a . 'a-' "a'" $'a\n' $'\n'; do
        python3 -c 'import sys; print(end=sys.argv[1] * 1000000)' "$piece" >in.txt
        timeout 60 deepmap measure -f text --at text in.txt | jq .measures.words
    done >words
    same "$(xargs <words)" "1000000 1 0 1000000 2 1000000 0"
}

@test "--schema finds gopher and fineweb by name, unless a file has that name" {
    deepmap measure --at text "$DATA/sample/crawl.warc.wet" >in.jsonl
    mkdir gopher
    same "$(deepmap filter --at measures --schema gopher in.jsonl | jq -r '.id[-2:-1]' | xargs)" "1 2 3 6 7"
    same "$(deepmap filter --at measures --schema fineweb in.jsonl | jq -r '.id[-2:-1]' | xargs)" "1 2 3 6 7 8"
    fails 1 "at .measures.words: expected a number of at least 50" \
        deepmap check --at measures --schema gopher in.jsonl
    fails 1 'as with --at measures' deepmap filter --schema gopher -j 3 in.jsonl -o in.jsonl
    fails 1 'as with --at measures' deepmap filter --schema gopher --report why in.jsonl
    fails 1 'expected the key "mean_word_length"' deepmap filter --at . --schema gopher <<<'{"words":60}'
    fails 1 "which has" deepmap filter --schema gofer in.jsonl
    echo true >fineweb
    deepmap filter --at measures --schema fineweb in.jsonl | cmp - in.jsonl
    mkdir -p moved/bin
    cp -R "$BIN/../share" moved
    cp "$BIN/deepmap" moved/bin
    ln -s moved/bin/deepmap link
    echo false >moved/share/feedmill/none.json
    gives '' ./link filter --at . --schema none in.jsonl
}

@test "--host-in takes a host and those under it, from several lists" {
    printf 'Example.com.\r\n' | gzip >a.gz
    seq -f 'h%.0f.org' 50000 >b.txt
    printf '%s\n' url 'https://me@WWW.example.com.:80/x' http://notexample.com h7.org/ http://h0.org '""' >in.csv
    gives '{"url":"http://notexample.com"}\n{"url":"http://h0.org"}\n{"url":""}\n' \
        deepmap filter --at url --not --host-in a.gz --host-in b.txt in.csv
    fails 1 "in.csv:3: at .url: expected a URL with a host of 'a.gz'" deepmap check --at url --host-in a.gz in.csv
    echo a.org/page >>b.txt
    fails 1 "b.txt:50001: 'a.org/page' is not a host" deepmap filter --at url --host-in b.txt in.csv
    echo '# none' >b.txt
    fails 1 "b.txt: has no hosts" deepmap filter --at url --host-in b.txt in.csv
}

@test "filter --report gives each dropped record and the path that failed first" {
    echo '{"properties":{"a":{"maximum":1},"b":{"maximum":1}}}' >rules.json
    cat >in.jsonl <<'END'
{"id":[1],"m":{"a":1,"b":1},"t":["x"]}
{"id":[2],"m":{"a":1,"b":2},"t":["spam"]}
{"id":[3,1],"m":{"a":2,"b":2},"t":["x"]}
{"id":[4],"t":["x"]}
{"id":[5],"m":{},"t":["x","spam"]}
{"id":[6],"m":{},"t":["x"]}
{"id":[],"m":{},"t":["x"]}
END
    tests=(--at '.id[]' --unique --and --at m --schema rules.json --and --at '.t[]' --not --any --match spam)
    for size in 1 100000; do
        FEEDMILL_BLOCK_SIZE=$size deepmap filter -j 3 "${tests[@]}" --report why.csv in.jsonl | cmp - <(sed -n '1p;6p' in.jsonl)
        gives 'record,path\n1,.m.b\n2,.id[1]\n3,.m\n4,.t[1]\n6,.id[]\n' cat why.csv
    done
    deepmap filter "${tests[@]}" --invert --report why.jsonl in.jsonl >/dev/null
    gives '{"record":0,"path":null}\n{"record":5,"path":null}\n' cat why.jsonl
}

@test "--not-in --near drops what dedupe would, if the other file came first" {
    "$ROOT/tests/tools/dedupe-model" sample 4 900 >all.jsonl
    head -n 300 all.jsonl | deepmap rename text=old -o old.parquet
    tail -n +301 all.jsonl >new.jsonl
    for settings in --near '--near --ngram 2 --bands 5 --band-size 3 --fold-digits'; do
        read -ra options <<<"$settings"
        deepmap dedupe "${options[@]}" --by text --report all.why all.jsonl >/dev/null
        jq -c 'select(.record >= 300 and .duplicate_of < 300) | [.record - 300, .duplicate_of]' all.why >expected
        deepmap filter --at text --not-in old.parquet --their old "${options[@]}" --report why new.jsonl >kept
        jq -c '[.record, .item]' why | cmp - expected
        [ "$(wc -l <expected)" -gt 100 ]
        same "$(cat kept expected | wc -l)" 600
    done
    gives '' deepmap filter --at text --in all.jsonl --near --and --at text --not-in all.jsonl --near --bands 3 \
        <<<"$(jq -c 'select(.text != "")' new.jsonl)"
    fails 1 "its item 0 is near" deepmap check --not-in <(echo '"a b c d e f"') --near <<<'"A b c d e f!"'
    fails 1 "several values" deepmap filter --not-in all.jsonl --near new.jsonl
    fails 2 "--near needs --in" deepmap filter --at text --near new.jsonl
    fails 2 "--bands needs --near" deepmap filter --at text --in all.jsonl --bands 2 new.jsonl
}

@test "--not-in --words tells signs apart" {
    gives '"2*3?"\n' deepmap filter --not-in <(echo '"2 + 3"') --words <<<'"2+3?" "2*3?"'
}

@test "a test that is put to the wrong field is an error, and not a verdict on every page" {
    deepmap measure --at text "$DATA/sample/crawl.warc.wet" >all.jsonl
    deepmap measure --at text --only words "$DATA/sample/crawl.warc.wet" >some.jsonl
    fails 1 'as with --at measures' deepmap filter --at text --schema gopher all.jsonl
    fails 1 'as with --at measures' deepmap filter --schema fineweb all.jsonl
    fails 1 'leave out --only' deepmap filter --at measures --schema gopher some.jsonl
    gives '' deepmap filter --at measures --schema gopher <<<'{"measures":null}'
    echo spam.example >blocked.txt
    fails 1 "name the URL's field" deepmap filter --at text --not --host-in blocked.txt all.jsonl
    gives '"http://a b.example/c d e f g"\n' deepmap filter --not --host-in blocked.txt <<<'"http://a b.example/c d e f g"'
    fails 1 'takes --min-length' deepmap filter --at text --min 200 all.jsonl
}
