#!/usr/bin/env bats
# deepmap messages, and what later steps do with labels.
load setup

QUESTION='{"role":"user","content":"Q"}'
ANSWER='{"role":"assistant","content":"A"}'
SYSTEM='{"role":"system","content":"S"}'

# becomes RECORD EXPECTED
becomes() {
    same "$(deepmap messages <<<"$1")" "$2"
    same "$(deepmap messages <<<"$2")" "$2"
}

@test "ShareGPT becomes messages, with its calls, tools and other members" {
    becomes '{"id":1.0,"conversations":[{"from":"Human","value":"Q"},{"value":"A","from":"gpt","weight":0}],"system":"S","z":2}' \
        '{"id":1.0,"messages":['"$SYSTEM,$QUESTION"',{"role":"assistant","content":"A","weight":0}],"z":2}'
    local call='{"type":"function","function":{"name":"f","arguments":{"a":1}}}'
    becomes '{"conversations":[{"from":"function_call","value":"{\"name\": \"f\", \"arguments\": {\"a\": 1}}"},
        {"from":"observation","value":"7"}],"tools":"[{\"name\": \"f\"}]","system":""}' \
        '{"messages":[{"role":"assistant","tool_calls":['"$call"']},{"role":"tool","content":"7"}],"tools":[{"name":"f"}]}'
    becomes '{"messages":[{"role":"assistant","content":null,"function_call":{"name":"f","arguments":{"a":1}}}],"tools":""}' \
        '{"messages":[{"role":"assistant","tool_calls":['"$call"']}]}'
    becomes "{\"system\":\"S\",\"prompt\":\"Q\",\"messages\":[$SYSTEM]}" "{\"messages\":[$SYSTEM],\"prompt\":\"Q\"}"
}

@test "Alpaca and prompts become messages, from an array or a table too" {
    local pair="{\"messages\":[$QUESTION,$ANSWER]}"
    becomes '{"instruction":"Q","input":null,"output":"A"}' "$pair"
    becomes "{\"prompt\":[$QUESTION],\"completion\":[$ANSWER]}" "$pair"
    becomes '{"instruction":"I","input":"x","output":4,"system":"S","history":[["Q","A"]]}' \
        "{\"messages\":[$SYSTEM,$QUESTION,$ANSWER,"'{"role":"user","content":"I\n\nx"},{"role":"assistant","content":"4"}]}'
    gives "$pair\n$pair\n" deepmap messages <<<'[{"prompt":"Q","completion":"A"}, {"question":"Q","answer":"A"}]'
    gives "$pair\n" deepmap messages -f csv <<<$'Instruction,Input,Output\nQ,,A'
}

@test "a preference pair becomes two whole chats" {
    local other='{"role":"assistant","content":"B"}'
    local pair="{\"chosen\":[$QUESTION,$ANSWER],\"rejected\":[$QUESTION,$other]}"
    becomes '{"prompt":"Q","chosen":"A","rejected":"B"}' "$pair"
    becomes "{\"prompt\":[$QUESTION],\"chosen\":[$ANSWER],\"rejected\":[$other]}" "$pair"
    becomes '{"conversations":[{"from":"human","value":"Q"}],"chosen":{"from":"gpt","value":"A"},"rejected":{"from":"gpt","value":"B"}}' "$pair"
    becomes "{\"prompt\":\"Q\",${pair#\{}" "{\"prompt\":\"Q\",${pair#\{}"
    fails 1 'has no question' deepmap messages <<<'{"chosen":"A","rejected":"B"}'
}

@test "an unknown role or shape is an error, or goes to --rejects" {
    fails 1 'input:2: the role "narrator" is unknown' deepmap messages \
        <<<$'{"messages":[]}\n{"conversations":[{"from":"narrator","value":"x"}]}'
    fails 1 '--rejects FILE sets such records aside' deepmap messages <<<'{"text":"x"}'
    fails 1 'has no chat' deepmap messages <<<'{"text":"x"}'
    fails 1 'both "output" and "response"' deepmap messages <<<'{"prompt":"Q","output":"A","response":"B"}'
    fails 1 'starts with another' deepmap messages <<<"{\"system\":\"T\",\"messages\":[$SYSTEM]}"
    fails 1 'is not JSON' deepmap messages <<<'{"conversations":[{"from":"function_call","value":"f(1)"}]}'
    gives '{"messages":[]}\n' deepmap messages -q --rejects rejects.jsonl <<<$'{"text":"x"}\n{"messages":[]}'
    same "$(<rejects.jsonl)" '{"text":"x"}'
}

@test "real ShareGPT files keep every message" {
    needs_corpus
    local calls=$CORPUS/chats/glaive_toolcall_en_demo.json pairs=$CORPUS/chats/dpo_en_demo.json
    deepmap messages "$calls" | jq -c '[(.messages[] | .content // .tool_calls[0].function), .tools]' |
        cmp - <(jq -c '.[] | [(.conversations[] | if .from == "function_call" then .value | fromjson else .value end),
                              (.tools | fromjson)]' "$calls")
    # The filter of the recipe for ShareGPT.
    grep -qF -- "--at '.messages[].content' --not-empty --optional" "$ROOT/man/feedmill-recipes.7"
    same "$(deepmap messages "$calls" | deepmap filter --at '.messages[].content' --not-empty --optional | wc -l)" 100
    deepmap messages "$pairs" | jq -c '[.chosen[].content, .rejected[].content]' |
        cmp - <(jq -c '.[] | [(.conversations[], .chosen, .conversations[], .rejected).value]' "$pairs")
}

@test "--pack takes labels and masks along, and nothing is learnt across documents or from padding" {
    printf '%s\n' '{"input_ids":[]}' '{"input_ids":[1,2,3],"labels":[1,2,3],"completion_mask":[0,1,1],"y_labels":["a"]}' \
        '{"completion_mask":[1,1],"labels":[4, 5],"input_ids":[4,5]}' >in.jsonl
    gives '{"input_ids":[1,2,3,4,5,9],"labels":[-100,2,3,-100,5,-100],"completion_mask":[0,1,1,1,1,0],"seq_lengths":[3,2,1]}\n' \
        chunk --pack input_ids=6 --pad 9 in.jsonl
    labels() { chunk "$@" in.jsonl | jq -c .labels | paste -s; }
    same "$(labels --pack input_ids=6 --pad input_ids=9 --pad labels=-1)" '[-100,2,3,-100,5,-1]'
    same "$(labels --pack input_ids=2)" $'[-100,2]\t[3,-100]\t[5]'
    same "$(labels --pack input_ids=2 --fit --overlong split)" $'[-100,2]\t[-100,5]\t[-100]'
    sed -i 1d in.jsonl
    same "$(labels --pack input_ids=6 --pack labels=6 --pad 9)" '[-100,2,3,-100,5,-100]'
    gives '{"a_input_ids":[1,2],"a_labels":[-100,2],"shift_labels":[2,3],"seq_lengths":[2]}\n' chunk --pack .x.a_input_ids=2 \
        <<<'{"x":{"a_input_ids":[1,2],"a_labels":[1,2],"b_input_ids":[3],"b_labels":[3],"shift_labels":[2,3],"labels":7}}'
    fails 1 'input:2: this record has no "labels"' chunk --pack a=4 <<<$'{"a":[1],"labels":[1]}\n{"a":[1]}'
    fails 1 'input:2: this record has "labels"' chunk --pack a=4 <<<$'{"a":[1]}\n{"a":[1],"labels":[1]}'
    fails 1 "'labels' of 2" chunk --pack a=4 <<<'{"a":[1],"labels":[1,2]}'
    fails 1 "--pad names 'labels'" chunk --pack a=4 --pad 0 --pad labels=0 <<<'{"a":[1]}'
}

@test "labels in a table's cells are packed too" {
    gives '{"ids":[1,2],"labels":[-100,2],"seq_lengths":[2]}\n' chunk -f csv --pack ids=2 <<<$'ids,labels\n"[1,2]","[1, 2]"'
}

@test "collate pads labels with -100 and masks with 0" {
    local rows='[{"ids":[1],"a_labels":[1],"assistant_masks":[1]},{"ids":[2,3],"a_labels":[2,3],"assistant_masks":[0,1]}]'
    gives '{"ids":[[1,9],[2,3]],"a_labels":[[1,-100],[2,3]],"assistant_masks":[[1,0],[0,1]]}\n' deepmap collate --pad 9 <<<"$rows"
    holds "$(deepmap collate --pad 9 --pad a_labels=-1 <<<"$rows")" '"a_labels":[[1,-1],'
    gives '{"labels":[0,1]}\n' deepmap collate --pad 9 <<<'[{"labels":0},{"labels":1}]'
}

@test "truncate cuts the labels and masks of the ids that it cuts" {
    local row='{"labels":[1,2,3],"input_ids":[4,5,6],"completion_mask":[0,1,1],"y_labels":[7,8,9,10],"n":[1,2,3]}'
    local cut='{"labels":[1,2],"input_ids":[4,5],"completion_mask":[0,1],"y_labels":[7,8,9,10],"n":[1,2,3]}'
    gives "$cut\n" deepmap truncate -q 2 --at input_ids <<<"$row"
    gives "$cut\n" deepmap truncate -q 2 --at input_ids --at labels <<<"$row"
    gives "[$cut,$cut]\n" deepmap truncate -q 2 --at '.[].input_ids' <<<"[$row,$row]"
    gives "${cut/input_ids/ids}\n" deepmap truncate -q 2 --at input_ids --as ids <<<"$row"
    gives "${row/6\]/6],\"ids\":[4,5]}\n" deepmap truncate -q 2 --at input_ids --into ids <<<"$row"
    gives "${row/,3\]\}/]\}}\n" deepmap truncate -q 2 --at n <<<"$row"
    gives '{"a_input_ids":[1],"a_labels":[1],"b_input_ids":[3,4],"b_labels":[3,4]}\n' \
        deepmap truncate -q 1 --at a_input_ids <<<'{"a_input_ids":[1,2],"a_labels":[1,2],"b_input_ids":[3,4],"b_labels":[3,4]}'
    holds "$(deepmap truncate 1 --at input_ids <<<"$row" 2>&1)" 'input:1: note: 1 record has no label left'
    [[ $(deepmap truncate 2 --at input_ids <<<"$row" 2>&1) != *'no label'* ]]
    deepmap messages "$DATA/sample/alpaca.json" 'then' chat "$DATA/sample" 'then' truncate 9 --at input_ids -q -o cut.parquet
    same "$(deepmap cat cut.parquet | jq -c 'map(length)' | uniq)" '[9,9]'
}

@test "a record of the wrong form is refused, with the cause" {
    fails 1 'the record is [1]; it must be an object' deepmap messages -f jsonl <<<'[1]'
    fails 1 '"messages" is not a list' deepmap messages <<<'{"messages":"[]"}'
    fails 1 "has no 'role' or 'from'" deepmap messages <<<'{"messages":[{"content":"Q"}]}'
    fails 1 "has no 'content' or 'value'" deepmap messages <<<'{"messages":[{"role":"user"}]}'
    fails 1 '"content" under two names' deepmap messages <<<'{"messages":[{"role":"user","value":"Q","content":"R"}]}'
    fails 1 'the tool call {} has no name' deepmap messages <<<'{"messages":[{"role":"assistant","tool_calls":[{}]}]}'
    fails 1 '[1] is where a text should be' deepmap messages <<<'{"prompt":"Q","input":[1],"output":"A"}'
    fails 1 "'history' has \"H\"" deepmap messages <<<'{"prompt":"Q","output":"A","history":["H"]}'
    fails 1 "'tools' is {}" deepmap messages <<<'{"prompt":"Q","output":"A","tools":{}}'
    fails 1 'only one of' deepmap messages <<<"{\"chosen\":[$QUESTION,$ANSWER],\"rejected\":[$ANSWER]}"
}
