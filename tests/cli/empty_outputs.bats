#!/usr/bin/env bats
# A table or a Parquet file that gets no record has the columns that its records would have had.
# shellcheck disable=SC2086 # the steps have several words
load setup

NONE='filter --at id --min 99'

table() {
    printf 'id,name\n1,"a\tb"\n2,c\n' >in.csv
}

# columns FILE: those of a Parquet file, as a record of nothing but its id is given them.
columns() {
    deepmap cat --task 0/1 --types-from "$1" --to parquet <<<'{"id":"1"}' | deepmap cat
}

@test "a table that gets no row has its header" {
    table
    gives 'id,name\n' deepmap $NONE in.csv 'then' upper --to csv
    gives 'id\tname\n' deepmap $NONE in.csv --to tsv
    gives 'id,name,file,row\n' deepmap $NONE --source file --number row in.csv --to csv
    gives 'id,name,n\n' deepmap $NONE in.csv 'then' length --at name --into n 'then' shuffle --to csv
    gives 'value,count,share\n' deepmap $NONE in.csv 'then' tally --by name --to csv
    gives 'x,id\n' deepmap $NONE in.csv 'then' upper --to csv --columns x,id
    gives 'id,name\n' deepmap $NONE in.csv 'then' exec cat --at name --to csv
    gives 'name\n' deepmap drop --at 1 -f csv --to csv <<<'id,name'
    deepmap cat in.csv -o in.parquet
    gives 'id,name\n' deepmap $NONE in.parquet --to csv
    gives '' deepmap $NONE --to csv <<<'{"id":1}'
}

@test "so have rejects and shards" {
    table
    deepmap filter --at id --min 0 --source file in.csv --rejects others.csv 'then' drop --at id >kept
    gives 'id,name,file\n' cat others.csv
    deepmap $NONE in.csv 'then' rename id=n 'then' chunk --parts 2 --allow-empty -o '{n}.csv' >manifest
    gives 'n,name\nn,name\n' cat 00000.csv 00001.csv
}

@test "a table that gets no row gives Parquet its columns" {
    table
    deepmap $NONE --source file in.csv 'then' upper -o none.parquet
    gives '' deepmap cat none.parquet
    gives '{"id":"1","name":null,"file":null}\n' columns none.parquet
}

@test "a task that keeps no row writes the columns and types of the other tasks" {
    printf '{"id":"1","text":null}\n{"id":"2","text":"[1]"}\n' | deepmap cat -o 1.parquet
    echo '{"id":"100","text":"[2]"}' | deepmap cat -o 2.parquet
    for step in 'length --at text --into n' 'parse --at text --as ids' 'measure --at text' \
        "tokenize $DATA/sample/tokenizer.json --at text --as ids" 'cat --number row'; do
        for task in 0 1 2; do
            deepmap $step ./[12].parquet 'then' $NONE --task $task/3 -o 'out/{task}.parquet'
        done
        same "$(deepmap cat out/* | wc -l)" 1
        for file in out/*; do
            deepmap filter --at id --min 999 "$file" --to parquet | cksum
        done >sums
        same "$(sort -u sums | wc -l)" 1
    done
}

@test "a task that cannot tell those columns asks for them" {
    table
    deepmap cat in.csv -o in.parquet
    local task="$NONE in.parquet then exec cat --at name --into copy --task 0/1 -o out.parquet"
    fails 1 "this task has no row to write" deepmap $task
    [ ! -e out.parquet ]
    deepmap exec cat --at name --into copy in.csv -o sample.parquet
    deepmap $task --types-from sample.parquet
    gives '{"id":"1","name":null,"copy":null}\n' columns out.parquet
    deepmap $task --infer-types
}
