#!/usr/bin/env bats
# A field means the same to every command.

load setup

# What tally, build, dedupe, chunk --by and shuffle --per make of a field, which must agree.
values_of() {
    local field=$1 wanted=$2
    shift 2
    rm -rf by
    mkdir by
    [ "$(deepmap tally --by "$field" "$@" | jq -r .value | sort | xargs)" = "$wanted" ]
    [ "$(deepmap build "\"{$field}\"" "$@" | jq -r . | sort -u | xargs)" = "$wanted" ]
    chunk --by "$field" -o 'by/{key}' "$@"
    [ "$(cd by && echo *)" = "$wanted" ]
    local count
    count=$(wc -w <<<"$wanted")
    [ "$(deepmap dedupe --by "$field" "$@" | wc -l)" = "$count" ]
    [ "$(deepmap dedupe --at "$field" "$@" | wc -l)" = "$count" ]
    [ "$(shuffle -n 1 --per "$field" "$@" "then" cat | wc -l)" = "$count" ]
}

@test "a field names the same column in every command" {
    printf '.a,a,b.c,Name\nx,p,k,n\ny,p,l,n\nx,p,m,o\n' >t.csv
    values_of .a 'x y' t.csv
    values_of a p t.csv
    values_of .b.c 'k l m' t.csv
    values_of ..name 'n o' t.csv
    values_of 4 'n o' t.csv
}

@test "the field . is a whole line in every command" {
    printf 'b\na\nb\n' >l.txt
    values_of . 'a b' -f lines l.txt
    fails 2 "a whole line is the field '.'" chunk --by a -o '{key}.txt' -f lines l.txt
    fails 2 "a whole line is the field '.'" deepmap tally --by a -f lines l.txt
}

@test "--default stands in for a missing column, but not for a doubtful one" {
    printf 'ab,AB,c\n1,2,3\n' >t.csv
    [ "$(deepmap build '"{d}"' --default 7 --optional t.csv)" = 7 ]
    fails 1 "several columns" deepmap build '"{Ab}"' --default 7 t.csv
}
