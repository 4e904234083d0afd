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
    holds "$(kept --match lorem 2>&1)" "--at picks the strings inside it"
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

@test "--contains-any reads a list as people save it, and --since and --before bound strings" {
    printf '{"id":%d,"t":"%s"}\n' 1 'Die STRASSE' 2 'a.b' 3 'axb' 4 2024-01-31T09:00 5 2024-02-01 \
        6 2024-01-01 >in.jsonl
    printf '\xef\xbb\xbfstraße\r\n\r\n \r\na.b' >list.txt
    same "$(kept --at t --contains-any list.txt)" 2
    same "$(kept --at t --contains-any list.txt --contains-any <(echo XB) --ignore-case)" "1 2 3"
    fails 1 "has no phrases" deepmap filter --contains-any <(echo) in.jsonl
    fails 1 ":2: the phrase is not UTF-8" deepmap filter --contains-any <(printf 'a\n\xe9\n') in.jsonl
    same "$(kept --at t --since 2024-01-01 --before 2024-02-01)" "4 6"
    fails 2 "nothing could pass" deepmap filter --since b --before b in.jsonl
}

@test "dates that code points do not put in order get a warning" {
    printf '{"t":"%s"}\n' 2025 2026-02 2026-03-09T08:00 >iso.jsonl
    same "$(deepmap filter --at t --since 2025 --before 2026-03-10 iso.jsonl 2>&1)" "$(cat iso.jsonl)"
    holds "$(deepmap filter --at t --since 2026-3-1 iso.jsonl 2>&1)" "2 values are compared as text"
    printf '{"t":"%s"}\n' 20.02.2026 3/1/2026 2026-3-1 2026/03/01 '' >in.jsonl
    holds "$(deepmap filter --at t --since 2026-03-10 in.jsonl 2>&1)" \
        "5 values are compared as text, such as '20.02.2026' with '2026-03-10'"
    holds "$(deepmap filter --at t --before 1/3/2026 in.jsonl 2>&1)" "5 values are"
    same "$(deepmap filter --at t --since 3 in.jsonl 2>&1)" '{"t":"3/1/2026"}'
}

@test "--and, --not and --any make conditions, and paths and tests by turns get a warning" {
    printf '{"id":%d,"lang":"%s","text":"%s","tags":%s}\n' 1 en hello '["a","b"]' 2 en hi '["b"]' \
        3 fr salut '[]' >in.jsonl
    same "$(kept --at lang --one-of en --and --at text --min-length 5 2>&1)" 1
    same "$(kept --at id --type number --min 2 --and --at text --type string --max-length 2)" 2
    same "$(kept --not --at lang --one-of en --and --at text --min-length 5 2>&1)" 3
    same "$(kept --at '.tags[]' --one-of a --any)" 1
    same "$(kept --at '.tags[]' --one-of a --any --optional)" "1 3"
    same "$(kept --at '.tags[]' --one-of a --any --not)" "2 3"
    same "$(kept --at '.tags[]' --one-of b --not)" "1 3"
    same "$(kept --at lang --one-of en --at text --min-length 5 2>warning)" ""
    holds "$(cat warning)" "put --and before it"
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
