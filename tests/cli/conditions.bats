#!/usr/bin/env bats
# filter and check: patterns, phrases, ranges of strings, conditions and --unique.
load setup

# kept OPTION...: the ids of the records of in.jsonl that filter keeps.
kept() {
    deepmap filter "$@" in.jsonl | cut -d , -f 1 | cut -d : -f 2 | xargs
}

@test "--match works on decoded Unicode, and a pattern that runs away is an error" {
    printf '{"id":%d,"t":%s}\n' 1 '"\u00c9t\u00e9\n2024"' 2 '"lorem"' 3 '"a\ud800b"' 4 7 >in.jsonl
    same "$(kept --at t --match '^\w{3}\s\d+$')" 1
    same "$(kept --at t --match 'éTÉ' --match LOREM --ignore-case)" "1 2"
    same "$(kept --at t --match '^a.b$')" 3
    same "$(kept --at t --not --match '^7$' 2>&1)" "1 2 3"
    fails 1 "name a field with --at" deepmap filter --match lorem in.jsonl
    fails 1 "in.jsonl:2: at .t: expected a string that matches 'É' or 'x', not \"lorem\"" \
        deepmap check --at t --match É --match x in.jsonl
    fails 2 "the pattern 'a(' is wrong after 2 bytes" deepmap filter --match 'a(' in.jsonl
    fails 2 "--ignore-case needs" deepmap filter --at t --one-of a --ignore-case in.jsonl
    printf '"ok"\n"%050db"\n' 0 >slow.jsonl
    fails 1 "slow.jsonl:2: at .: the pattern takes too many steps" \
        deepmap filter --match '^(0+)+$' --invert slow.jsonl
    printf '"%0500000d"\n' 0 >long.jsonl
    deepmap check --match '^(0|1)*$' long.jsonl | cmp - long.jsonl
}

@test "a repeated group crosses a very long text, and a pattern that needs too much memory says so" {
    printf '"%06000000d"\n' 0 >long.jsonl
    deepmap check --match '^((0)|(1))*$' long.jsonl | cmp - long.jsonl
    fails 1 "the pattern needs over 256 MiB" \
        deepmap filter --match "^(a?$(printf '()%.0s' {1..40})(?1))" <<<'"b"'
}

@test "--contains-any reads a list as people save it, and --since and --before bound strings" {
    printf '{"id":%d,"t":"%s"}\n' 1 'Die STRASSE' 2 'a.b' 3 'axb' 4 2024-01-31T09:00 5 2024-02-01 \
        6 2024-01-01 >in.jsonl
    printf '\xef\xbb\xbfstraße\r\n\r\n \r\na.b' >list.txt
    same "$(kept --at t --contains-any list.txt)" 2
    same "$(kept --at t --contains-any list.txt --contains-any <(echo XB) --ignore-case)" "1 2 3"
    fails 1 "has no phrases" deepmap filter --contains-any <(echo) in.jsonl
    fails 1 ":2: the phrase is not UTF-8" deepmap filter --contains-any <(printf 'a\n\xe9\n') in.jsonl
    same "$(kept --at t --match ^2 --since 2024-01-01 --before 2024-02-01)" "4 6"
    same "$(kept --at t --since Die --before ab)" "1 2"
    fails 2 "nothing could pass" deepmap filter --since b --before b in.jsonl
}

@test "ISO dates and times compare as times" {
    printf '{"id":%d,"t":"%s"}\n' 1 2024-01-01T23:30:00-05:00 2 2024-01-02T00:30+0100 \
        3 '2024-01-02 00:00:00.000 UTC' 4 2024-01-01T23:59:59,9z 5 N/A 6 '' >in.jsonl
    same "$(kept --at t --since 2024-01-02T00:00:00Z 2>&1)" "1 3"
    same "$(kept --at t --before 2024-01-02T05:30+05:30)" "2 4"
    same "$(kept --at t --since 2024-01-02 --nullable)" "2 3 5 6"
    same "$(kept --at t --since 2024-01-01T23:59:59.85Z --before 2024-01-01T23:59:59.90001Z)" 4
    fails 2 "nothing could pass" deepmap filter --since 2024-02-29T23:00-02 --before 2024-03-01T01:00Z in.jsonl
    printf '{"id":%d,"t":"%s"}\n' 1 '2024-01-02 10:00' 2 2024-01-02 3 2024-02 4 2024 >in.jsonl
    same "$(kept --at t --since 2024-01-02T09:00)" "1 3"
    same "$(kept --at t --since 2024-01-01T00:00:00 --before '2024-01-02 10:00:00')" "2 4"
    fails 1 "in.jsonl:1: at .t: expected a time with a zone" deepmap filter --at t --since 2024-01-02T09:00Z in.jsonl
}

@test "times in any zones are ordered as Python orders them" {
    python3 -c 'import datetime as d, json, random
random.seed(1)
for year in (4, 1900, 2000, 2023, 2024):
    for month in (1, 3):
        for _ in range(40):
            zone = d.timezone(d.timedelta(minutes=15 * random.randrange(-48, 56)))
            bound = d.datetime(year, month, 1, tzinfo=d.timezone.utc)
            time = (bound + d.timedelta(seconds=random.uniform(-9e4, 9e4))).astimezone(zone)
            print(json.dumps({"t": time.isoformat(), "utc": time.astimezone(bound.tzinfo).isoformat()}))' >in.jsonl
    for bound in {0004,1900,2000,2023,2024}-0{1,3}-01T00:00; do
        deepmap filter --at t --since "${bound}Z" in.jsonl | cmp - <(jq -c "select(.utc >= \"$bound\")" in.jsonl)
    done
}

@test "a date in another spelling is refused, unless the bound is spelt so and starts with its year" {
    for date in '"31.12.2023"' '"3/1/2026"' '"2026-3-1"' '"2026/03/01"' '"2023-02-29"' '"soon"' 1700000000; do
        fails 1 "expected a string spelt like '2024-01-01', not $date" deepmap filter --since 2024-01-01 <<<"$date"
    done
    for bound in 31.12.2023 1/3/26 'Jan 5, 2024'; do
        fails 2 "needs a date written as 2024-01-31" deepmap filter --before "$bound" <<<'"2024"'
    done
    fails 1 "spelt like" deepmap filter --since 2024 <<<'"31.12.2023"'
    fails 1 "spelt like" deepmap filter --since 20240101 <<<'"2024-03-01"'
    fails 1 "spelt like" deepmap filter --since 2024/02/01 <<<'"2024/1/5"'
    gives '"2024/03/01"\n' deepmap filter --since 2024/02/01 <<<'"2024/01/05" "2024/03/01"'
    gives '"2024-03-01_b"\n' deepmap filter --since 2024-03-01 <<<'"2024-02-29_a" "2024-03-01_b"'
}

@test "a test of strings or numbers on a container is an error that gives the path" {
    echo '{"id":1,"tags":["spam"]}' >in.jsonl
    for test in --match=spam --one-of=spam --since=a --min=1; do
        for verb in filter check; do
            fails 1 "--at '.tags[]' tests each value" deepmap $verb --at tags --not $test in.jsonl
        done
    done
    same "$(kept --at tags --type string --match spam 2>&1)" ""
}

@test "--and, --not and --any make conditions, and paths and tests by turns are refused" {
    printf '{"id":%d,"lang":"%s","text":"%s","tags":%s}\n' 1 en hello '["a","b"]' 2 en hi '["b"]' \
        3 fr salut '[]' >in.jsonl
    same "$(kept --at lang --one-of en --and --at text --min-length 5 2>&1)" 1
    same "$(kept --at id --type number --min 2 --and --at text --type string --max-length 2)" 2
    same "$(kept --not --at lang --one-of en --and --at text --min-length 5 2>&1)" 3
    same "$(kept --at '.tags[]' --one-of a --any)" 1
    same "$(kept --at '.tags[]' --one-of a --any --optional)" "1 3"
    same "$(kept --at '.tags[]' --one-of a --any --not)" "2 3"
    same "$(kept --at '.tags[]' --one-of b --not)" "1 3"
    fails 2 "put --and before it" deepmap filter --at lang --one-of en --at text --min-length 5 in.jsonl
    fails 2 "put --and before it" deepmap check --not-empty --at text --min-length 5 in.jsonl
    same "$(kept --at lang --not-empty --at text 2>&1)" "1 2 3"
    fails 1 'in.jsonl:3: at .lang: "fr" passes the tests' \
        deepmap check --at lang --not --one-of fr in.jsonl
    fails 1 "none of the 2 picked nodes passes" deepmap check --at '.tags[]' --any --one-of c in.jsonl
    fails 1 "did you mean" deepmap filter --at id --min 9 --and --at txet --not-empty in.jsonl
    fails 2 "on each side" deepmap filter --at id --and in.jsonl
}

@test "--unique finds a value's second use, across files, and says where the first was" {
    printf '{"id":%d,"k":%s}\n' 1 7 2 '"7"' 3 7.0 4 null 5 null 6 '"A b"' 7 '"a-B"' >in.jsonl
    same "$(kept --at k --unique --nullable)" "1 2 4 5 6 7"
    same "$(kept --at k --unique --words)" "1 2 6"
    same "$(kept --at k --unique --nullable --not)" 3
    same "$(kept --at id --min 2 --and --at k --unique)" "2 6 7"
    echo '{"id":2}' >more.jsonl
    fails 1 "more.jsonl:1: at .id: expected no value twice, but 2 is also at in.jsonl:2" \
        deepmap check --at id --unique in.jsonl more.jsonl
    fails 1 "at .[2]: expected no value twice" deepmap check --at '.[]' --unique <<<'[1,2,1]'
    gives 'k\n"01"\n2\n' deepmap filter --verbatim --at k --unique < <(printf 'k\n"01"\n01\n2\n')
    fails 2 "it needs all the records" deepmap check --unique --task 1/2 in.jsonl
}

@test "conditions give the same records and messages at any -j" {
    seq 300 | jq -c '{id: (. % 170), t: "word \(. % 7)"}' >in.jsonl
    head -3 in.jsonl >other.jsonl
    for jobs in 1 7; do
        FEEDMILL_BLOCK_SIZE=$((jobs == 1 ? 100000 : 7)) may_fail deepmap check -j "$jobs" \
            --keep-going --at id --unique --and --at t --match '[0-5]' --not-in other.jsonl \
            --report "report$jobs" in.jsonl >"all$jobs" 2>"messages$jobs" || true
    done
    same "$(grep -c 'no value twice' messages1) $(wc -l <report1)" "130 129"
    cmp all1 all7
    cmp messages1 messages7
    cmp report1 report7
}

@test "hundreds of conditions each find their own key in wide records of any order" {
    wide() { seq "$@" | awk '{ printf "%s\"k%d\":%d", (NR > 1 ? "," : "{"), $1, $1 } END { print "}" }'; }
    { wide 300 && wide 300 -1 1 && wide 300 | sed 's/:299,/:0,/'; } >wide.jsonl
    read -ra conditions < <(seq 300 | awk '{ printf "--at k%d --equals %d --and ", $1, $1 } END { print "" }')
    deepmap filter "${conditions[@]}" --at k1 --same-as k1 wide.jsonl | cmp - <(head -2 wide.jsonl)
    fails 1 "'k301' matches nothing" deepmap filter "${conditions[@]}" --at k301 wide.jsonl
}

@test "check says what each test expected, and tests that cannot hold are refused" {
    echo '{"day":"2024-01-31","n":1,"l":[]}' >in.jsonl
    echo other >list.txt
    fails 1 "'2025-01-01' or later" deepmap check --at day --since 2025-01-01 in.jsonl
    fails 1 "a string before '2023-01-01'" deepmap check --at day --before 2023-01-01 in.jsonl
    fails 1 "expected a string, not 1" deepmap check --at n --match 1 in.jsonl
    fails 1 "a phrase of 'list.txt'" deepmap check --at day --contains-any list.txt in.jsonl
    fails 1 "a value that is in 'list.txt'" deepmap check --at day --in list.txt --their . in.jsonl
    fails 1 "expected a value at '.l[]'" deepmap check --at '.l[]' --any in.jsonl
    fails 1 "no picked node is new" deepmap check --at n --any --unique < <(cat in.jsonl in.jsonl)
    fails 2 "--min needs a number" deepmap check --min one in.jsonl
    fails 2 "nothing could pass" deepmap check --min-length 2 --max-length 1 in.jsonl
    fails 2 "cannot be used together" deepmap check --empty --not-empty in.jsonl
    fails 2 "--words needs" deepmap check --words in.jsonl
}
