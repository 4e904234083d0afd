#!/usr/bin/env bats
# modelname new, random, parse, dirs and result.
load setup
load modelname

@test "new gives six digits and six random characters, and 0 is the bootstrap" {
    [[ $(modelname new 17) =~ ^\{\"number\":17,\"name\":\"000017-[a-zA-Z0-9]{6}\"\}$ ]]
    [ "$(modelname new 17)" != "$(modelname new 17)" ]
    gives '{"number":0,"name":"000000-bootstrap"}\n' modelname new 0
    holds "$(modelname new 1234567 -p name)" 1234567-
    gives '10\n' modelname new 010 -p number
}

@test "a seed fixes the name and the random text" {
    gives '000017-AFHBHh\n' modelname new 17 --seed 1 -p name
    gives '000018-KOKEOO\n' modelname new 18 --seed 1 -p name
    gives 'zO1P63\n' modelname random --seed 1
    gives '3e2e30c61be4\n' modelname random --seed run --length 12 --chars 0-9a-f
    name=$(modelname new 5 --stats -p name 2>stats)
    gives "$name\n" modelname new 5 --seed "$(jq -r .seed stats)" -p name
}

@test "new refuses what is not one number" {
    fails 2 "either one NUMBER or --next" modelname new
    fails 2 "either one NUMBER or --next" modelname new 1 2
    fails 2 "either one NUMBER or --next" modelname new 1 --next .
    fails 2 "not '-1'" modelname new -1
    fails 2 "whole number from 0 to" modelname new 9223372036854775808
}

@test "new --next follows the highest number, complete or not" {
    gives '1\n' modelname new --next . -p number
    bundle m/000003-a m/000009-b
    put m/000003-a.meta m/20261225-notes.txt
    gives '10\n' modelname new --next m -p number
    gives '11\n' modelname new --next m -p number
    put m/000040-exported.pb
    gives '41\n' modelname new --next m -p number
    fails 1 "check the path" modelname new --next missing
    put full/step_9223372036854775807.pt
    fails 1 "no number is left" modelname new --next full
}

@test "50 jobs at once get 50 numbers, and a claim is not a checkpoint" {
    mkdir m
    seq 50 | xargs -P 50 -I{} modelname new --next m -p number >numbers
    same "$(sort -n numbers)" "$(seq 50)"
    gives '' modelname list m --all
    gives '000000-bootstrap\n' modelname latest m -p name
    modelname prune m --keep 1 --delete
    gives '51\n' modelname new --next m -p number
}

@test "a stored claim is honoured, and wrong usage claims nothing" {
    mkdir -p m/.modelname-claims
    touch m/.modelname-claims/000007
    fails 2 "did you mean 'name'" modelname new --next m -p nmae
    gives '8\n' modelname new --next m -p number
    same "$(contents m/.modelname-claims)" "000007 000008"
}

@test "random draws from the set" {
    [[ $(modelname random) =~ ^[a-zA-Z0-9]{6}$ ]]
    gives 'ééé\n' modelname random --chars é --length 3
    same "$(modelname random -s 1 --length 999 --chars 'a-c_-' | fold -w1 | sort -u | tr -d '\n')" -_abc
    gives '{"text":"xx"}\n' modelname random --chars x --length 2 --to jsonl
    fails 2 "at least one character" modelname random --chars ''
    fails 2 "UTF-8" modelname random --chars $'\xff'
    fails 2 "at most" modelname random --length 99999999999
}

@test "parse reads MiniGo's names" {
    gives 'number,name\n0,000000-bootstrap\n17,000017-black-prince\n1000000,1000000-x\n17,\n,\n' \
        modelname parse --to csv 000000-bootstrap.index models/000017-black-prince.meta 1000000-x \
        000017.meta notes.txt
    gives '{"number":17,"name":null}\n{"number":null,"name":null}\n' modelname parse 000017.meta x
}

@test "parse gives a row for each line of its input" {
    printf '\xef\xbb\xbfrun/checkpoint-5/\r\n\n step_7.pt \nC:\\run\\ckpt-9.index' >lines
    gives '5\n\n7\n9\n' modelname parse -p number <lines
    printf 'a\nb/step_1\0step_2\0' | gives 'step_1\0step_2\0' modelname parse -z -p name
    printf 'step_3\n' | iconv -t utf-16 | gives '3\n' modelname parse --encoding utf-16 -p number
    gives '' modelname parse </dev/null
}

@test "parse takes a pattern or a layout" {
    gives '7\n\n' modelname parse --pattern 'weights.{n}-*.keras' -p number weights.07-0.3.keras step_1
    gives '\n1\n' modelname parse --layout numbered -p number run_1 step_1
    fails 2 "exactly one {n}" modelname parse --pattern 'x*' x
    fails 1 "could be 50 or 3" modelname parse --pattern '*{n}*.pt' resnet50_e3.pt
}

@test "dirs names MiniGo's folders, and makes them on request" {
    same "$(modelname dirs 'b/' | jq -r 'to_entries[] | .key + " " + .value')" \
        "trained_models_dir b/models
estimator_model_dir b/estimator_model_dir
selfplay_dir b/data/selfplay
holdout_dir b/data/holdout
training_chunk_dir b/data/training_chunks
sgf_dir b/sgf
evaluate_dir b/sgf/evaluate"
    [ ! -e b ]
    modelname dirs "$PWD/a/b" --create >made
    gives 'a/b/sgf\n' modelname dirs a/b --create -p sgf_dir
    for folder in $(jq -r '.[]' made); do [ -d "$folder" ]; done
    put c/data
    fails 1 "c/data: is there, but is not a folder" modelname dirs c --create
    fails 2 "BASE is empty" modelname dirs '' --create
}

@test "result gives the winner" {
    gives '1\n-1\n1\n-1\n0\n0\n0\n0\n' modelname result -p winner B+R W+0.5 ' b+3 ' w+ 0 Void Black ''
    printf 'B+R\r\n\nW+T' | gives '1\n0\n-1\n' modelname result -p winner
    gives '{"result":"B+R","winner":1}\n' modelname result B+R
    fails 2 "add --sgf" modelname result game.sgf
}

@test "result --tally counts games, and not blank lines" {
    printf 'B+R\nb+1\n\nW+R\nDraw\n' |
        gives '{"games":4,"black_wins":2,"white_wins":1,"black_win_rate":0.5}\n' \
            modelname result --tally
    gives '{"games":0,"black_wins":0,"white_wins":0,"black_win_rate":null}\n' \
        modelname result --tally </dev/null
}

@test "result --sgf reads each game's root node" {
    printf '%s\n' '(;GM[1]C[not RE[B+R\] at all]RE[W+2.5];B[aa])' >a.sgf
    printf '(;GM[1];B[aa]RE[B+R])\n(;RE[B+T])\n' | gzip >b.sgf.gz
    gives 'file,result,winner\na.sgf,W+2.5,-1\nb.sgf.gz,,0\nb.sgf.gz,B+T,1\n' \
        modelname result --sgf a.sgf b.sgf.gz --to csv
    gives '3\n' modelname result --sgf a.sgf b.sgf.gz --tally -p games
    modelname result --sgf -p winner <a.sgf | grep -qx -- -1
}

@test "result --sgf refuses what is not a whole game" {
    printf '(;RE[B+R])\n\n(;RE[B+R];B[aa]\n' >cut.sgf
    fails 1 "cut.sgf:3: the game that starts here is never closed" modelname result --sgf cut.sgf
    : >empty.sgf
    fails 1 "empty.sgf:1: holds no game" modelname result --sgf empty.sgf
    fails 1 "missing.sgf: cannot open" modelname result --sgf missing.sgf
    fails 1 "--max-record" modelname result --sgf cut.sgf --max-record 8
}

@test "result --sgf converts an encoding whose second bytes can be backslashes" {
    printf '(;PB[表]RE[B+R])' | iconv -f utf-8 -t cp932 >game.sgf
    gives '1\n' modelname result --sgf game.sgf --encoding cp932 -p winner
}

@test "output goes to a file or fails loudly" {
    modelname parse step_1 -o out.csv
    gives 'number,name\n1,step_1\n' cat out.csv
    fails 2 "--print cannot be used with --to" modelname parse x -p name --to csv
    fails 1 "No space left" sh -c 'modelname parse x -p name >/dev/full'
}
