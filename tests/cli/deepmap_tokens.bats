#!/usr/bin/env bats
# tokenize, detokenize and truncate. The pinned results are those of Hugging Face tokenizers; see
# tests/peers/tokens.mk.

load setup
load deepmap

TOKENS=$DATA/tokens
SMALL='{"added_tokens":[{"id":4,"content":"<s>","special":true},{"id":5,"content":"</s>","special":true}],
"post_processor":{"type":"TemplateProcessing","special_tokens":{"<s>":{"ids":[4]}},
"single":[{"SpecialToken":{"id":"<s>"}},{"Sequence":{"id":"A"}}]},"decoder":{"type":"Fuse"},
"model":{"vocab":{"a":0,"b":1,"ab":2,"?":3},"merges":["a b"],"unk_token":"?"}}'

# small FILE [PROGRAM]: writes a tokeniser of a, b and ab, changed by jq.
small() {
    jq -c "${2:-.}" <<<"$SMALL" >"$1"
}

@test "fifteen kinds of tokeniser give the reference's ids and text" {
    for pinned in "$TOKENS"/*.pinned.jsonl; do
        file=${pinned%.pinned.jsonl}.json
        deepmap tokenize "$file" --special token "$TOKENS/texts.jsonl" >ids
        jq -c .ids "$pinned" | diff - ids
        deepmap tokenize "$file" --special text "$TOKENS/texts.jsonl" >as_text
        jq -c '.as_text // .ids' "$pinned" | diff - as_text
        deepmap detokenize "$file" ids | paste - "$TOKENS/texts.jsonl" "$pinned" >decoded
        python3 -c '
import json
for line in open("decoded", encoding="utf-8", newline="\n"):
    ours, given, pinned = map(json.loads, line.split("\t"))
    assert ours == pinned.get("text", given), line'
        count=$((${count:-0} + 1))
    done
    same "$count" 15
}

@test "real tokenisers are found by their folder, and follow the reference's Unicode" {
    needs_corpus
    maps '"a \u180eb" "\u1c89'\''s"' "$(lines '[64,28053,254,236,65]' '[157,110,231,338]')" \
        tokenize "$CORPUS/tokenizers/gpt2"
    maps '"Hello"' '[15496,198,50256]' \
        tokenize "$CORPUS/tokenizers/gpt2/" --append $'\n' --append '<|endoftext|>'
    maps '"Héllo, wörld"' '[101,7592,1010,2088,102]' tokenize "$CORPUS/tokenizers/bert"
    maps '"Hello ﬁne world"' '[8774,1399,296,1]' tokenize "$CORPUS/tokenizers/t5"
    maps '"one two three four"' '[101,2028,2048,102]' tokenize "$CORPUS/tokenizers/bert" --max-length 4 -q
    maps '{"a":"one two","b":"three"}' '{"a":[101,2028,2048,102,2093,102],"token_type_ids":[0,0,0,0,1,1],"b":"three"}' \
        tokenize "$CORPUS/tokenizers/bert" --at a --pair b
}

@test "--bare, --prepend and --append say what goes around the ids" {
    small tokenizer.json
    maps '"aba" ""' "$(lines '[4,2,0]' '[4]')" tokenize .
    maps '"aba" ""' "$(lines '[2,0]' '[]')" tokenize . --bare
    maps '"a"' '[1,2,4,0,5,3]' tokenize . --prepend 1 --prepend ab --append '</s>' --append 03
    misused "adds '<s>' itself, so with --prepend it would come twice" tokenize . --prepend '<s>'
    maps '"a"' '[4,4,0]' tokenize . --bare --prepend '<s>' --prepend '<s>'
    misused "tokens are '<s>', '</s>'; did you mean '</s>'?" tokenize . --append '</S>'
    misused "--prepend 6 is not an id" tokenize . --prepend 6
    echo '{"eos_token":"</s>","add_eos_token":true}' >tokenizer_config.json
    small tokenizer.json '.truncation={max_length:1} | .padding={pad_id:3}'
    maps '"aba"' '[4,2,0]' tokenize . 2>notes
    holds "$(<notes)" "note: the saved truncation is ignored"
    holds "$(<notes)" "note: the saved padding is ignored"
}

@test "a special token in the data stays text with one warning, under any -j" {
    small tokenizer.json
    for _ in 1 2 3 4 5 6 7 8 9; do lines '"ab"' '"a</s><s>"'; done >in.jsonl
    for jobs in 1 3; do
        FEEDMILL_BLOCK_SIZE=7 deepmap tokenize . --bare -j $jobs in.jsonl >out 2>messages
        same "$(sort -u out)" "$(lines '[0,3,3,3,3,3,3,3]' '[2]')"
        holds "$(<messages)" "in.jsonl:2: warning: 18 special tokens in the data stay text, starting with '</s>'"
        same "$(wc -l <messages)" 1
    done
    same "$(deepmap tokenize . --bare --special text in.jsonl 2>&1)" "$(<out)"
    same "$(deepmap tokenize . --bare --special token in.jsonl 2>&1 | sed -n 2p)" '[0,5,4]'
    small lossy.json 'del(.model.unk_token)'
    refuses "$(lines '"a"' '"xax"')" ":2: the tokeniser has no id for a character" tokenize lossy.json
    maps '"a" "xax" "xax"' "$(lines '[0]' '[0]' '[0]')" tokenize lossy.json --bare --drop-unknown 2>messages
    holds "$(<messages)" "note: 4 characters are left out"
}

@test "text from a chat template is refused until --special is given, under any -j" {
    small tokenizer.json
    for text in '"<s>ab"' '"ab</s>\n"'; do
        refuses "$text" ":1: the first text starts or ends with a special token" tokenize .
    done
    maps '"a</s>b" "<s>"' "$(lines '[0,3,3,3,3,1]' '[3,3,3]')" tokenize . --bare -q
    maps '"<s>a"' '[4,3,3,3,0]' tokenize . --special text
    # The first text need not be in the first record.
    jq -nc '{t: ((range(40) | null), "<s>a", (range(40) | "a"))}' >late.jsonl
    jq -nc '{t: (null, "a", (range(80) | "<s>a"))}' >later.jsonl
    for jobs in 1 3; do
        export FEEDMILL_BLOCK_SIZE=20
        refuses '' "give --special token" tokenize . --at t -j $jobs late.jsonl -o out.jsonl
        [ ! -e out.jsonl ]
        deepmap tokenize . --at t -j $jobs -q later.jsonl >/dev/null
    done
}

@test "with --special token, a start token that the text has is not added again" {
    small tokenizer.json
    maps '"<s>ab" "<s>" "<s><s>a" "a<s>" "</s>a"' "$(lines '[4,2]' '[4]' '[4,4,0]' '[4,0,4]' '[4,5,0]')" \
        tokenize . --special token
    maps '"<s>ab"' '[4,2]' tokenize . --special token --bare
    maps '"<s>aaa"' '[4,0,0]' tokenize . --special token --max-length 3 -q
    maps '"</s>b" "ab"' "$(lines '[5,1]' '[5,2]')" tokenize . --special token --bare --prepend '</s>'
    maps '"a"' '[0,0]' tokenize . --special token --bare --prepend a
}

@test "Unigram takes the best sum of scores, and never finds a special token in plain text" {
    small tokenizer.json 'del(.post_processor) | .model={unk_id:3, vocab:
        [["a",-1],["b",-1],["ab",-2],["?",0],["<s>",0],["</s>",0],["ba",-1.5],["<",-1],["s>",-1],["<0x63>",0]]}'
    maps '"ab" "aba" "abab" "acdb"' "$(lines '[2]' '[0,6]' '[0,6,1]' '[0,3,1]')" tokenize .
    maps '"a<s>b"' '[0,7,8,1]' tokenize . -q
    maps '"a<s>b"' '[0,4,1]' tokenize . --special token
    jq '.model.byte_fallback=true' tokenizer.json >bytes.json
    maps '"accb" "acdb"' "$(lines '[0,9,9,1]' '[0,3,1]')" tokenize bytes.json
    jq 'del(.model.unk_id)' tokenizer.json >strict.json
    refuses '"ac"' "the tokeniser has no unk_id" tokenize strict.json
    # The reference reads these two scores as one, so the longer token wins.
    echo '{"model":{"vocab":[["a",0],["b",-2.0122928619384766],["ab",-2.012292861938477]]}}' >tie.json
    maps '"ab"' '[2]' tokenize tie.json
    small words.json 'del(.post_processor) | .pre_tokenizer.type="WhitespaceSplit" |
        .model={vocab:{a:0,b:1,ab:2,"?":3,"<s>":4,"</s>":5},unk_token:"?"}'
    maps '"ab <s> ba a"' '[2,3,3,0]' tokenize words.json -q
}

@test "with --max-length, only the text is cut, not the tokens around it" {
    small tokenizer.json
    maps '"aaaaa" "aa" "baaa"' "$(lines '[4,0,0,5]' '[4,0,0,5]' '[4,1,0,5]')" \
        tokenize . --max-length 4 --append '</s>' 2>notes
    same "$(<notes)" "deepmap: note: cut 5 ids from 2 texts"
    maps '"aaa"' '[0]' tokenize . --max-length 1 --bare -q
    misused "leaves no room for text" tokenize . --max-length 2 --append a
    misused "--max-length" tokenize . --max-length 0
}

@test "a pair follows the tokeniser's template, and the longer text is cut first" {
    small tokenizer.json '.post_processor={type:"BertProcessing",cls:["<s>",4],sep:["</s>",5]}'
    maps '{"p":"aa","y":1,"h":"\u0062"}' '{"i":[4,0,0,5,1,5],"token_type_ids":[0,0,0,0,1,1],"y":1,"h":"\u0062"}' \
        tokenize . --at p --pair h --as i
    printf 'h,p\nbbbbb,a\nbbb,aaaa\nbbb,aaa\n,a\n' >in.csv
    deepmap tokenize . --at p --pair h --into i --max-length 6 in.csv 2>notes | jq -c '[.i, .token_type_ids]' >out
    same "$(<out)" "$(lines '[[4,0,5,1,1,5],[0,0,0,1,1,1]]' '[[4,0,0,5,1,5],[0,0,0,0,1,1]]' \
        '[[4,0,5,1,1,5],[0,0,0,1,1,1]]' '[[4,0,5,5],[0,0,0,1]]')"
    same "$(<notes)" "deepmap: note: cut 10 ids from 3 pairs"
    deepmap tokenize . --at p --pair h in.csv 'then' chunk --tensor token_type_ids --dtype uint8 -o types.bin
    same "$(od -An -v -tu1 types.bin | tr -d ' \n')" 00011111100000011110000011110001
    maps '{"p":"a","h":"b"}' '{"p":[0,1,3],"token_type_ids":[0,1,1],"h":"b"}' \
        tokenize . --at p --pair h --bare --append '?'
    maps '{"h":"b","q":[{"x":[1],"p":"a"},{"p":""}]}' \
        '{"h":"b","q":[{"x":[1],"p":[0,1],"token_type_ids":[0,1]},{"p":[1],"token_type_ids":[1]}]}' \
        tokenize . --bare --at '.q[].p' --pair h
    refuses '{"p":"a","h":null}' "at .h: null is not text" tokenize . --at p --pair h
    refuses '{"p":["a"],"h":"b"}' 'at .p: ["a"] is not text' tokenize . --at p --pair h
    refuses '{"p":"a","hh":"b"}' "no field 'h'; the record has the fields p, hh; --pair names" tokenize . --at p --pair h
    refuses '{"p":"a","h":"b","token_type_ids":1}' "the name that --pair adds" tokenize . --at p --pair h
    refuses '{"p":"a","h":"b"}' "a second pick" tokenize . --at p --at h --pair h
    refuses '["a","b"]' "not a member of an object" tokenize . --at '.[0]' --pair '.[1]'
    misused "--pair needs --at" tokenize . --pair h
    misused "give the ids another name" tokenize . --at p --pair h --as token_type_ids
    small single.json
    misused "no template for a pair" tokenize single.json --at p --pair h
}

@test "--as renames the picked member, and --into adds one after it" {
    small tokenizer.json
    maps '{"n": 1e0, "t": "ab", "z": [ 1 ]} {"t":null} {"n":2} {"t":["a",7]}' \
        "$(lines '{"n":1e0,"i":[4,2],"z":[1]}' '{"i":null}' '{"n":2}' '{"i":[[4,0],7]}')" \
        tokenize . --at t --as i
    maps '{"m":[{"t": "\u0061", "r":0},{"t":"b"}]}' \
        '{"m":[{"t":"\u0061","i\"":[0],"r":0},{"t":"b","i\"":[1]}]}' \
        tokenize . --bare --at '.m[].t' --into 'i"'
    maps '{"t":"a"}' '{"t":[4,0]}' tokenize . --at t --as t
    refuses '{"t":"a","\u0069":1}' "there is already a member of this name" tokenize . --at t --as i
    refuses '{"t":"a"}' "at .t: there is already a member" tokenize . --at t --into t
    refuses '{"t":"a","u":"b"}' "to the result for .u too" tokenize . --at t --at u --into i
    refuses '["a"]' 'at .[0]: "a" is not a member of an object' tokenize . --at '.[]' --as i
    misused "--as needs --at" tokenize . --as i
    misused "needs a key, such as ids" tokenize . --at t --into .i
    misused "cannot be used together" tokenize . --at t --as i --into j
}

@test "what is not text, or not ids, is an error with its line" {
    small tokenizer.json
    echo '{"model":{"type":"BPE","vocab":{"a\ud800":0},"merges":[]}}' >odd.json
    refuses '"a"' 'holds a lone surrogate' tokenize odd.json
    refuses "$(lines '"a"' '"a\udc00"')" ':2: the text has the lone surrogate \udc00' tokenize .
    refuses $'a\nb\xff' ':2: the byte 0xff is not UTF-8' tokenize . -f lines
    refuses '{"t":5}' ':1: at .t: 5 is not text' tokenize . --at t
    maps '{"i":[4,2.0,0,5],"s":["x"],"b":[[1],[]]}' '{"i":"<s>aba</s>","s":["x"],"b":["b",""]}' \
        detokenize .
    for bad in -100 6 0.5 '"a"' null 18446744073709551616; do
        refuses "[0,$bad]" "at .[1]: $bad is not an id of this tokeniser" detokenize .
    done
    refuses '"a"' "is not a list of ids" detokenize .
    refuses '{"a":"b"}' "detokenize changed nothing" detokenize .
    maps '{"a":"b"}' '{"a":"b"}' detokenize . --optional
    deepmap tokenize "$TOKENS/gpt2.json" <<<'"\ud800\udc01"' | deepmap truncate 2 -q >half
    gives '"\xef\xbf\xbd"\n' deepmap detokenize "$TOKENS/gpt2.json" half 2>messages
    holds "$(<messages)" "half:1: warning: 1 part of a character is shown as U+FFFD"
}

@test "a part that cannot be done exactly is refused by name, and a broken file is explained" {
    while read -r program part; do
        small changed.json "$program"
        refuses '"a"' "changed.json: $part" tokenize changed.json
        # shellcheck disable=SC2154 # set by fails
        [[ $part != *supported ]] || holds "$message" "'deepmap exec'"
    done <<'END'
.model.type="Other" the model 'Other' is not supported
.model.type="Unigram" "vocab" must be an array
.model={vocab:[["a"]]} ["a"] in "vocab" must be a token and its score
.model={vocab:[["a",0]],unk_id:1} the unk_id 1 is not in "vocab"
.model.dropout=0.1 the dropout '0.1' is not supported
.normalizer={type:"Sequence",normalizers:[{type:"Other"}]} the normalizer 'Other' is not supported
.normalizer={type:"Precompiled",precompiled_charsmap:"CAAAAAAAAAA="} "precompiled_charsmap" is damaged
.pre_tokenizer.type="UnicodeScripts" the pre_tokenizer 'UnicodeScripts' is not supported
.post_processor.type="Other" the post_processor 'Other' is not supported
.model.merges=[["b","a"]] the merge ["b","a"] needs the token 'ba'
.model.vocab.a=2097151 the id 2097151 must be a whole number below 2097151
.added_tokens={} "added_tokens" must be an array
del(.model) this has no "model"
END
    small changed.json '.decoder.type="CTC"'
    maps '"a"' '[4,0]' tokenize changed.json
    refuses '[0]' "changed.json: the decoder 'CTC' is not supported" detokenize changed.json
    refuses '"a"' "./tokenizer.json: cannot open" tokenize .
    refuses '"a"' "download its tokenizer.json" tokenize openai-community/gpt2
}

@test "a long run of one letter, of spaces or of marks is tokenised whole" {
    small tokenizer.json '.model={vocab:{a:0,aa:1,aaaa:2},merges:["a a","aa aa"]} | del(.added_tokens)'
    python3 -c 'print("a" * 1000003)' | deepmap tokenize . -f lines --bare >ids
    python3 -c 'print("[" + "2," * 250000 + "1,0]")' | cmp - ids
    python3 -c 'print("\"" + " " * 300000 + "x" + "\\u0301\\u0323" * 100000 + "\"")' >odd.json
    deepmap tokenize "$TOKENS/qwen.json" odd.json | deepmap detokenize "$TOKENS/qwen.json" >text
    python3 -c '
import json
assert json.load(open("text", "rb")) == " " * 300000 + "x" + "\u0323" * 100000 + "\u0301" * 100000'
}

@test "memory stays bounded when every word is new" {
    needs_plain_build
    seq 1000000 2500000 | tr 0-9 a-j | paste -d' ' - - - - - - - - - - >words.txt
    within 60000 deepmap tokenize "$TOKENS/gpt2.json" -f lines -j 1 words.txt -o ids.jsonl
    tail -n 500 words.txt | deepmap tokenize "$TOKENS/gpt2.json" -f lines | cmp - <(tail -n 500 ids.jsonl)
}

@test "truncate cuts lists and strings, and counts the same under any -j" {
    lines '[1, [2, 3], 4.0, 5]' '"h\u00e9\ud83d\ude00lo"' '"\u00e9\u00e9\u00e9"' '[1]' null '[1,2,3,4]' >in
    for jobs in 1 3; do
        FEEDMILL_BLOCK_SIZE=7 deepmap truncate 3 -j $jobs in >out 2>notes
        same "$(<out)" "$(lines '[1,[2,3],4.0]' '"hé😀"' '"\u00e9\u00e9\u00e9"' '[1]' null '[1,2,3]')"
        same "$(<notes)" "$(lines 'deepmap: note: cut 2 elements from 2 lists' \
            'deepmap: note: cut 2 characters from 1 string')"
    done
    maps '{"a":"xy"}' '{"a":"xy","b":""}' truncate 0 --at a --into b
    refuses '{"a":1}' "is not a list or a string; name one with --at" truncate 1
    misused "truncate needs a whole number" truncate 1.5
}

@test "</s> is no end token where the tokeniser has it as plain text" {
    small added.json '.added_tokens[1].special = false'
    small vocab.json 'del(.added_tokens[1]) | .model.vocab["</s>"] = 4 | .added_tokens[0].id = 5 | del(.post_processor)'
    misused "plain text to this tokeniser, whose special tokens are '<s>'" tokenize vocab.json --append '</s>'
    misused "insist with --append 5" tokenize added.json --append '</s>'
    maps '"a"' '[4,0,5]' tokenize added.json --append 5
    small none.json '.added_tokens[].special = false'
    maps '"a"' '[4,0,5]' tokenize none.json --append '</s>'
}
