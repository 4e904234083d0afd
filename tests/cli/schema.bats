#!/usr/bin/env bats
# filter and check with --schema.
# shellcheck disable=SC2154 # fails sets message
load setup

# explains SCHEMA VALUE MESSAGE
explains() {
    echo "$1" >schema.json
    fails 1 "$3" deepmap check --schema schema.json <<<"$2"
}

@test "--schema passes the JSON Schema Test Suite, but for what it refuses by name" {
    needs_corpus
    same "$(may_fail "$ROOT/tests/tools/schema-suite" "$CORPUS/json-schema")" \
        "refused: the keyword 'dependentSchemas'
refused: the keyword 'unevaluatedProperties'
refused: the \$ref \"https://json-schema.org/draft/2020-12/schema\"
refused: the keyword 'unevaluatedProperties'
830 right"
}

@test "the example schema accepts chats, and says where one is wrong" {
    schema=$DATA/sample/chat.schema.json
    user='{"role":"user","content":"Hi"}'
    printf '{"messages":[%s,%s]}\n' "$user" '{"role":"assistant","content":"Hello"}' \
        "$user" '{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":"{}"}}]}' \
        "$user" '{"role":"gpt","content":"x"}' "$user" '{"role":"assistant","contnet":"x"}' \
        "$user" '{"role":"assistant","content":" "}' "$user" "$user" >in.jsonl
    deepmap filter --schema "$schema" in.jsonl | cmp - <(head -2 in.jsonl)
    fails 1 "4 of 6 records failed" deepmap check --schema "$schema" --keep-going in.jsonl
    holds "$message" 'in.jsonl:3: at .messages[1].role: expected one of ["system",'
    holds "$message" ':4: at .messages[1]: expected the key "content", but there is none; the nearest'
    holds "$message" ':5: at .messages[1].content: expected a string that matches'
    holds "$message" ':6: at .messages: expected at least 1 element to fit'
    [ -z "${CORPUS:-}" ] ||
        deepmap check --schema "$schema" "$CORPUS/jsonl/chat_messages.jsonl" >/dev/null
}

@test "a schema compares numbers exactly, reads ECMAScript's patterns, and explains" {
    explains '{"maximum":9007199254740992}' 9007199254740993 "a number of at most 9007199254740992"
    explains '{"multipleOf":0.01}' '0.07 1e400 0.070000000000000001' "not 0.070000000000000001"
    explains '{"minimum":0}' NaN "not NaN"
    explains '{"pattern":"^\\d\\s.\\u00e9$"}' '"1\u00a0xé" "1 xé\n"' 'not "1 xé\n"'
    explains '{"pattern":"\\d"}' '"٣"' "a string that matches"
    explains '{"pattern":"^[^\\S\\n]$"}' '" " "\u00a0" "\u3000" "\u200b"' 'not "\u200b"'
    explains '{"pattern":"^\\ud83d\\ude00\\p{gc=Letter}$","x-note":1}' '"😀é" "😀1"' 'not "😀1"'
    explains '{"anyOf":[{"type":"null"},{"items":{"minLength":2}}]}' 'null ["ab","c"]' \
        "the closest, at .[1], expected at least 2 characters, not 1"
    explains '{"properties":{"text":true},"additionalProperties":false}' '{"txet":1}' \
        "at .txet: expected only the keys that the schema names"
    echo '{"properties":{"n":{"type":"integer"}}}' >schema.json
    fails 1 "without --numbers" deepmap check --schema schema.json -f csv <<<$'n\n1'
}

# shellcheck disable=SC2016 # the dollars are JSON Schema's
@test "a schema that cannot be followed is refused, with its line" {
    explains $'{\n"requried":["a"]}' 1 "schema.json:2: the keyword 'requried' is not supported"
    explains '{"items":[{}]}' 1 "'items' needs a schema"
    explains '{"type":"null","type":"null"}' 1 'the key "type" is there twice'
    explains '{"$defs":{"a":{"$anchor":"x"},"b":{"$anchor":"x"}}}' 1 "two schemas are named '#x'"
    explains '{"pattern":"("}' 1 "schema.json:1: the pattern '(' is wrong"
    explains '{"$ref":"#/$defs/a"}' 1 "leads to nothing"
    explains '{"$ref":"other.json"}' 1 "leads outside this file"
    explains '{"allOf":[{"$ref":"#"}]}' 1 "without end"
    explains '{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}' \
        "$(printf '[%.0s' {1..60})$(printf ']%.0s' {1..60})" "takes too many steps"
}
