#!/usr/bin/env bats
# filter and check against another file: --in and --not-in.
load setup

kept() {
    deepmap filter "$@" in.jsonl | jq .id | xargs
}

@test "--in and --not-in compare labels with files of any format" {
    printf '{"id":%d,"user":%s}\n' 1 7 2 '"7"' 3 '"Zoë"' 4 8 5 '"zoe!"' >in.jsonl
    printf 'n;User\n1;7\n2;Zoë\n' | gzip >test.csv.gz
    echo '[{"user":0},{"user":8.0}]' >test.json
    printf 'ann\r\n8\r\n' >users.txt
    same "$(kept --at user --in test.csv.gz)" "1 2 3"
    same "$(kept --at user --in test.csv.gz --words)" "1 2 3 5"
    same "$(kept --at user --in users.txt --their .)" 4
    same "$(kept --at user --not-in test.csv.gz --not-in test.json --report report.jsonl)" 5
    same "$(tail -2 report.jsonl)" '{"record":2,"file":"test.csv.gz","item":1,"value":"Zoë"}
{"record":3,"file":"test.json","item":1,"value":8}'
    gives '{"user":"9"}\n' deepmap filter -d '|' --at user --not-in test.json <<<$'user\n8\n9'
    fails 1 "in.jsonl:4: at .user: expected a value that is not in 'test.json', but its item 1 has 8" \
        deepmap check --at user --not-in test.json --report leaks.jsonl -o out.jsonl in.jsonl
    same "$(jq .record leaks.jsonl)" 3
    [ ! -e out.jsonl ]
}

@test "a file that gives nothing to compare with is an error" {
    echo '{"user":"a b"}' | tee in.jsonl >users.txt
    echo user >header.csv
    fails 1 "header.csv: has no records" deepmap filter --at user --not-in header.csv in.jsonl
    fails 1 "--their 'usr' matches nothing" deepmap filter --at user --their usr --in in.jsonl in.jsonl
    fails 1 "--their . takes each line whole" deepmap filter --at user --in users.txt in.jsonl
    printf 'c\ra b\r' >old-mac.txt
    fails 1 "old-mac.txt:1: the lines seem to end in CR" deepmap check --at user --their . --not-in old-mac.txt in.jsonl
    fails 1 "every picked value is null" deepmap filter --at user --in <(echo '{"user":null}') in.jsonl
    fails 2 "a file of its own" deepmap filter --at user --in header.csv --report header.csv in.jsonl
    fails 2 "only once" deepmap filter --at user --in - <in.jsonl
    fails 2 "--ngram needs" deepmap filter --at user --ngram 3 in.jsonl
    fails 2 "--report needs" deepmap check --at user --report r.jsonl in.jsonl
}

@test "a pattern in quotes gives all its files, and one without quotes is refused" {
    printf '{"id":%d}\n' 1 2 3 >in.jsonl
    echo '{"id":1}' >val-00000.jsonl
    echo '{"id":3}' >val-00001.jsonl
    same "$(kept --at id --not-in 'val-*.jsonl' 2>&1)" 2
    fails 2 "'val-00001.jsonl' would be read as input" deepmap filter --at id --not-in val-*.jsonl in.jsonl
    fails 2 "in quotes" deepmap filter in.jsonl --at id --in part1.jsonl part10.jsonl
    gives '{"id":3}\n' deepmap filter --at id --not-in val-00000.jsonl -- val-00001.jsonl
    gives '{"id":3}\n' deepmap filter --not-in val-00000.jsonl --at id val-00001.jsonl
    fails 1 "--in: no file matches 'test-*'" deepmap filter --in 'test-*' in.jsonl
    fails 2 "a file of its own" deepmap filter --in 'val-*' --report val-00001.jsonl in.jsonl
}

@test "outer spaces and a fraction of zeros hide no match, and a kind that cannot match is refused" {
    printf 'user\n1001\nann\n-8.00\n1.10\n007\n' >train.csv
    printf 'user\n1001.0\nann \n-8\n1.1\n7\n' >test.csv
    gives 'user\n1.10\n007\n' deepmap filter --at user --not-in test.csv --to csv train.csv
    gives '{"user":1001}\n' deepmap filter --at user --in test.csv <<<'{"user":1001} {"user":10010}'
    fails 1 'train.csv:2: at .user: "1001" cannot match, as the other file gives only objects' \
        deepmap filter --at user --not-in test.csv --their . train.csv
    fails 1 "name a value in it with --at" deepmap check --not-in test.csv --their user train.csv
}

@test "under --ngram, a short item matches a string of just its words" {
    printf '{"q":"%s"}\n' 'What is 2+3?' Paris >test.jsonl
    printf '{"id":%d,"q":%s}\n' 1 '"what  is 2+3"' 2 '"What is 2*3?"' 3 '"So what is 2+3"' 4 '"PARIS."' \
        5 '["a b c d e f","paris"]' 6 '"Paris is big and old"' >in.jsonl
    same "$(kept --at q --not-in test.jsonl --ngram 13 --report report.jsonl 2>&1)" "2 3 6"
    same "$(head -1 report.jsonl)" '{"record":0,"file":"test.jsonl","item":0,"words":"what is 2 + 3"}'
    printf '{"id":%d,"m":[{"role":"user","content":"%s"}]}\n' 1 'Why?' 2 'a b c d e' 3 'How?' >in.jsonl
    head -2 in.jsonl >test.jsonl
    same "$(kept --at m --not-in test.jsonl --ngram 13 2>note)" 3
    holds "$(<note)" "is left out (1 in all)"
}

@test "--ngram finds runs of words, and short items whole" {
    printf '{"q":"%s"}\n' 'a b c d e f g h i' 'p q r s t' 'w x y z' >test.jsonl
    printf '{"id":%d,"t":%s}\n' 1 '"so: B, C-d e f g h!"' 2 '"a b c d e f x"' 3 '"o p q r s t u"' \
        4 '"w x y z"' 5 '"f g h i p q r"' 6 '[{"m":"c d e f g h i"}]' 7 '["p q r","s t"]' >in.jsonl
    same "$(kept --at t --their q --in test.jsonl --ngram 7 --report report.jsonl 2>&1)" "1 3 4 6"
    same "$(head -2 report.jsonl)" '{"record":0,"file":"test.jsonl","item":0,"words":"b c d e f g h"}
{"record":2,"file":"test.jsonl","item":1,"words":"p q r s t"}'
    same "$(kept --at t --their q --not-in test.jsonl --ngram 4 2>&1)" 7
}

@test "GSM8K's questions, re-cased, re-punctuated and planted, are all removed, and nothing else" {
    needs_corpus
    questions=$CORPUS/jsonl/gsm8k_test.jsonl
    cat "$ROOT"/man/* | paste -d ' ' - - | jq -Rc '{text: .}' >clean.jsonl
    "$ROOT/tests/tools/plant-items" "$questions" clean.jsonl >in.jsonl
    deepmap filter --at text --not-in "$questions" --their question --ngram 13 \
        --report report.jsonl in.jsonl >out.jsonl
    grep -v '"planted":' in.jsonl | cmp - out.jsonl
    same "$(wc -l <report.jsonl)" "$(wc -l <"$questions")"
}
