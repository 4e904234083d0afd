#!/usr/bin/env bats
# The rows of filter, check and dedupe keep their bytes in the same kind of table.
load setup

HEADER='"id";name\r\n' ONE='"007";"a\r\nb"\r\n' TWO='8;"c"\r\n' AGAIN='007;"a\r\nb"\r\n'

table() {
    printf %b "$HEADER$ONE$TWO$AGAIN" >in.csv
}

@test "from a table to the same kind of table, the bytes stay" {
    table
    deepmap check --at id --positive-int in.csv -o out.csv
    cmp in.csv out.csv
    deepmap dedupe in.csv in.csv -o out.csv.gz
    gives "$HEADER$ONE$TWO" gzip -dc out.csv.gz
    gives "$HEADER$TWO" deepmap filter --at id --min 8 --to csv in.csv
    gives "$HEADER" deepmap filter --at id --min 99 --to csv in.csv
    gives 'id\tname\n8\tc\n' deepmap filter --at id --min 8 --to tsv in.csv
    gives 'name,id\nc,8\n' deepmap filter --at id --min 8 --to csv --columns name,id in.csv
    gives '{"id":"8","name":"c"}\n' deepmap filter --at id --min 8 in.csv
}

@test "rejects keep their bytes, whatever becomes of the other records" {
    table
    for step in 'filter --at id --match ^.$|x' 'filter --at id --match ^.$|x --unique'; do
        # shellcheck disable=SC2086 # it has several words
        gives '{"id":"8","name":"c"}\n' deepmap $step in.csv --rejects others.csv
        gives "$HEADER$ONE$AGAIN" cat others.csv
    done
    gives "$HEADER$ONE$TWO" deepmap dedupe in.csv --to csv --rejects others.jsonl
    gives '{"id":"007","name":"a\\r\\nb"}\n' cat others.jsonl
    deepmap filter --at id --max 7 in.csv 'then' dedupe --rejects others.csv -o out.jsonl
    gives "$HEADER$AGAIN" cat others.csv
    gives '{"id":"007","name":"a\\r\\nb"}\n' cat out.jsonl
    printf '{"a": 1}\n{"a": 2.0}\r\n' >in.jsonl
    gives '{"a":1}\n' deepmap filter --at a --max 1 in.jsonl --rejects others.jsonl
    gives '{"a": 2.0}\r\n' cat others.jsonl
}

@test "the bytes stay through a chain of steps that only choose or order rows" {
    table
    deepmap filter --at id --max 7 in.csv 'then' dedupe 'then' shuffle -s 1 -o out.csv
    gives "$HEADER$ONE" cat out.csv
    deepmap dedupe in.csv 'then' chunk --split a=1,b=1 --in-order -o '{split}.csv' >manifest
    gives "$HEADER$ONE$HEADER$TWO" cat a.csv b.csv
    shuffle -s 1 in.csv 'then' filter --at id --min 8 -o out.csv
    gives "$HEADER$TWO" cat out.csv
    gives '{"id":"8","name":"c"}\n' deepmap filter --at id --min 8 in.csv 'then' shuffle
    gives 'id,name\n8,C\n' deepmap filter --at id --min 8 in.csv 'then' upper --to csv
}

@test "a later file that is saved otherwise gets the first file's separator, or all are made anew" {
    table
    printf 'ID,name\n9,"x;y"\n10,"p,q"\n8,c\n' >commas.csv
    for jobs in 1 4; do
        FEEDMILL_BLOCK_SIZE=7 gives "$HEADER$ONE$TWO"'9;"x;y"\r\n10;p,q\r\n' \
            deepmap dedupe -j $jobs in.csv commas.csv --to csv --rejects others.csv
        gives "$HEADER$AGAIN"'8;c\r\n' cat others.csv
    done
    echo '{"id":9,"name":"d"}' >more.jsonl
    gives 'id,name\n8,c\n9,d\n' deepmap filter --at id --min 8 in.csv more.jsonl --to csv
    printf 'a\tb\n1\tx\n' >plain.tsv
    printf 'a\tb\n2\t"say ""y"""\n' >quoted.tsv
    gives 'a\tb\n1\tx\n2\tsay "y"\n' deepmap check plain.tsv quoted.tsv --to tsv
}

@test "dedupe's stages keep the bytes too" {
    table
    printf 'id,name\n9,d\n8,c\n' >commas.csv
    for stage in hash match write; do
        for task in 0 1; do
            deepmap dedupe --stage $stage --task $task/2 --work work -o 'out/{n}.csv' \
                --rejects 'others/{n}.csv' in.csv commas.csv >manifest
        done
    done
    gives "$HEADER$ONE$TWO$HEADER"'9;d\r\n' cat out/*
    gives "$HEADER$AGAIN$HEADER"'8;c\r\n' cat others/*
}

@test "a row that cannot stand among the first file's is refused" {
    table
    printf 'a\tb\n1\tx\n' >plain.tsv
    printf 'a\tb\n2\t"y\t""z"""\n' >quoted.tsv
    fails 1 "needs quotes, which the first file does not have" deepmap check plain.tsv quoted.tsv -o out.tsv
    deepmap cat in.csv --to parquet >other.csv
    fails 1 "this is no table" deepmap check in.csv other.csv -o out.csv
    fails 2 "cannot write Parquet" deepmap check --verbatim in.csv -o out.parquet
}
