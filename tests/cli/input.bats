#!/usr/bin/env bats
# How every command reads: formats, compression, encodings, limits, and tables as people save them.
# shellcheck disable=SC2154 # fails sets $message
load setup

# rows TEXT [OPTION...]: the objects that this CSV gives
rows() {
    printf %b "$1" >in.csv
    shift
    chunk -l 999 "$@" in.csv
}

CLEAN='[{"id":"1","name":"Zoë"},{"id":"2","name":"a, b"}]\n'

@test "a table reads the same with any separator, line end, mark or empty row" {
    gives "$CLEAN" rows 'id,name\n1,Zoë\n2,"a, b"\n'
    gives "$CLEAN" rows '\xef\xbb\xbf"id";"name"\r\n"1";"Zoë"\r\n"2";"a, b"'
    gives "$CLEAN" rows 'id\tname\r1\tZoë\r2\ta, b\r'
    gives "$CLEAN" rows '\n\nid|name\n\n1|Zoë\n|\n""| \n2|a, b\n\n'
    gives "$CLEAN" rows 'id,name,,\n1,Zoë,,\n2,"a, b",,,,\n,,,\n'
}

@test "titles above the header are skipped with a note" {
    for top in 'Report\n' 'Report;\n;\n"as of\nMay";\n\n' 'Sales, by name\n'; do
        gives "$CLEAN" rows "${top}id;name\n1;Zoë\n2;a, b\n" 2>said
        holds "$(cat said)" "note: taking this row as the header"
    done
    gives 'id;name\n1;Zoë\n2;a, b\n' shuffle -qs 1 in.csv
}

@test "a doubtful header is an error that names --header-row, which settles it" {
    fails 1 "in.csv:2: cannot tell whether the header is on line 1 or line 2" rows 'Report\nname,19\na,1\n'
    holds "$message" "--header-row N"
    gives '[{"name":"a","2019":"1"}]\n' rows 'Report\n\nname,2019\na,1\n' --header-row 3
    fails 1 "most rows have more cells" rows 'Report, May\na,b,c\n1,2,3\n4,5,6\n'
    fails 1 "more than 20 rows" rows "$(seq -f 'title %g' 21)\na,b\n$(seq -f '%g,x' 50)"
    fails 1 "there is no line 9" rows 'a,b\n' --header-row 9
}

@test "a one-column CSV with a comma in one row keeps every row" {
    printf 'text\nplain\nhello, world\nfor a;b\n' >one.csv
    shuffle -s 1 one.csv | sort | cmp - <(sort one.csv)
    gives '[{"text":"plain"},{"text":"hello, world"},{"text":"for a;b"}]\n' chunk -l 9 one.csv
    gives '[{"text":"hello, world"}]\n' rows 'text\nhello, world\n'
    gives '[{"t":"a, b"},{"t":"c, d"}]\n' rows 't\na, b\nc, d\n' --header-row 1
    fails 1 "rows differ in width" rows 'Text\na,b\nc,d,e\nf,g,h,i\n'
}

@test "what may be one column or a title is an error, and our own lone column reads back" {
    fails 1 "may name the only column" rows 'Genres\na|b\nc|d\ne|f\n'
    fails 1 "may name the only column" rows 'Text\nhi\nwell, no\nyes, ok\nso, so\n'
    fails 1 "may name the only column" rows 'tags\na;b\nc;d\n'
    fails 1 "most rows have more cells" rows 'Sales, by region\nregion,2021,2022,2023\nn,1,2,3\ns,4,5,6\n'
    deepmap cat -o lone.csv <<<'{"G":"a|b"} {"G":""} {"G":"c|d"} {"G":"e;f|g"}'
    gives '[{"G":"a|b"},{"G":""},{"G":"c|d"},{"G":"e;f|g"}]\n' chunk -l 9 lone.csv
}

@test "a stray CR in CSV is an error, and doubled ones are line ends" {
    printf 'id,text\n1,foo\rbar\n2,x\n' >in.csv
    fails 1 "in.csv:2: a CR stands alone" shuffle in.csv
    gives "$CLEAN" rows 'id,name\r\r\n1,Zoë\r\r\n2,"a, b"\r\r\n'
}

@test "a header of any length shows the separator" {
    { seq -s ';' -f 'column%.0f' 400000 && seq -s ';' 400000; } >in.csv
    same "$(chunk -l 1 in.csv | tail -c 26)" '"column400000":"400000"}]'
}

@test "a file's name is not trusted over what is plainly another format" {
    fails 1 "this is JSON, but is taken for tsv" chunk -l 1 -o '{n}.tsv' <<<'{"a":1}'
    printf '{\n"a":1}\n' >in.jsonl
    fails 1 "in.jsonl:1: this value goes on in the next line" shuffle in.jsonl
    fails 1 "this is not JSON" shuffle -o out.jsonl <<<'a,b'
    seq 9999 | gzip | { printf X && tail -c +2; } >damaged.gz
    fails 1 "the gzip data is corrupt" shuffle damaged.gz
    echo 'unpacked on the way' >plain.gz
    gives 'unpacked on the way\n' shuffle plain.gz
}

@test "separators in the data do not outvote the header, and a tie is an error" {
    gives '[{"a":"1,5","b":"2,5"}]\n' rows 'a;b\n1,5;2,5\n'
    gives '[{"a":"1","b":"x|y","c":""},{"a":"2","b":"z|w","c":"3"}]\n' rows 'a,b,c\n1,x|y\n2,z|w,3\n' 
    fails 1 "whether the separator is ',' or ';'; say which with -d" rows 'name;price, EUR\na;1,5\n'
    fails 1 "say which with -d" shuffle in.csv
    gives '[{"name":"a","price, EUR":"1,5"}]\n' chunk -l 9 -d ';' in.csv
}

@test "quotes: text inside a cell, an error when left open or not doubled" {
    gives '[{"a":"5\\" nail","b":" \\"x\\""}]\n' rows 'a,b\n5" nail, "x"\n'
    printf 'a,b\n1,"two\nlines"\n2,"open\n3,x\n' >in.csv
    fails 1 "in.csv:4: the quote that opens here is never closed" shuffle in.csv
    printf '4,"y"\n' >>in.csv
    fails 1 "in.csv:4: the quote that opens here is never closed, or one on line 6" shuffle in.csv
    fails 1 "in.csv:2: a closing quote is followed by 'h'" rows 'a,b\n1,"say "hi""\n'
    fails 1 "in.csv:1: the quote that opens here is never closed" rows 'a;"b\n1;2\n3;4\n'
}

@test "a filled cell beyond the header is an error only where cells are decoded" {
    fails 1 "in.csv:3: cell 3 holds 'x', but the header has only 2" rows 'a,b\n1,2\n3,4,x\n5,6\n'
    same "$(shuffle in.csv | wc -l)" 4
}

@test "columns with no name, or the same name, lose no cell" {
    gives '[{"":"0","a":"x","3":"y","b":"z","5":"w"}]\n' rows ',a,,b,\n0,x,y,z,w\n'
    gives '[{"a":"1","a_2":"2"}]\n' rows 'a,a\n1,2\n'
    gives '[{"1":"a","2":"a"},{"1":"1","2":"2","3":"3"}]\n' rows 'a,a\n1,2,3\n' --no-header
}

@test "a column is found by name, in any case, by number or as a path" {
    printf 'id, ÉTÉ ,a.b\n1,2,3\n' >in.csv
    for field in été 2 .a.b '.["id"]'; do
        same "$(chunk --sum "$field=5" in.csv | jq length)" 1
    done
    fails 1 "several columns are called 'a'" chunk --sum a=5 -f csv <<<$'A,a \n1,2'
}

@test "files given together need one header, which is written once" {
    printf 'id,name\n1,a\n' >a.csv
    printf 'ID,Name \r\n2,b\r\n' >b.CSV
    : >empty.csv
    gives 'id,name\n1,a\n2,b\r\n' shuffle -s 1 empty.csv a.csv b.CSV
    printf 'name,id\nc,3\n' >c.csv
    fails 1 "c.csv:1: the header differs from that of a.csv: column 1 is 'name'" shuffle a.csv c.csv
    printf 'id;name\n4;d\n' >d.csv
    fails 1 "the separator is not as in a.csv" shuffle a.csv d.csv
    gives '[{"id":"1","name":"a"},{"id":"4","name":"d"}]\n' chunk -l 9 a.csv d.csv
    echo '{}' >e.jsonl
    fails 2 "a.csv is csv but e.jsonl is jsonl" shuffle a.csv e.jsonl
    fails 2 "the output cannot be jsonl" shuffle a.csv -o out.jsonl.gz
}

@test "TSV takes quotes and a stray CR as text, unless told" {
    printf 'a\tb\n"x\ty\r"\n' >in.tsv
    gives '[{"a":"\\"x","b":"y\\r\\""}]\n' chunk -l 9 in.tsv
    gives '[{"a":"x\\ty\\r","b":""}]\n' chunk -l 9 --quoted in.tsv
    gives '[{"a":"1","b":"2"}]\n' chunk -l 9 -f tsv < <(printf 'a\tb\r1\t2\r')
}

@test "JSON Lines may end in CR alone" {
    printf '[1]\r{"a": 2}\r' >in.jsonl
    gives '[1]\n{"a": 2}\n' shuffle -s 1 in.jsonl
    gives '[[1],{"a":2}]\n' chunk -l 9 in.jsonl
}

@test "an option of one format chooses it, or is refused" {
    gives 'h;i\n1;2\n' shuffle -d ';' <<<$'h;i\n1;2'
    fails 2 "are for tables" shuffle -f lines -d ';' /dev/null
    fails 2 "-z is for the lines format" shuffle -f csv -z /dev/null
}

@test "gzip and zstd are known by their bytes, in several members too" {
    { seq 2 | gzip && seq 3 4 | gzip && head -c 9 /dev/zero; } >a
    { printf '\x50\x2a\x4d\x18\x04\0\0\0skip' && seq 2 | zstd && seq 3 4 | zstd --long=31; } >b
    gives '[1,2,3,4]\n' chunk -l 9 a
    gives '[1,2,3,4]\n' chunk -l 9 <b
}

@test "a truncated or corrupt stream is an error" {
    for tool in gzip zstd; do
        seq 50000 | $tool >whole
        for keep in 9 5000 $(($(wc -c <whole) - 1)); do
            fails 1 "the $tool data is truncated" shuffle < <(head -c "$keep" whole)
        done
        printf 'XXXX' | dd of=whole bs=1 seek=5000 conv=notrunc status=none
        fails 1 "the $tool data is corrupt" shuffle whole
    done
    : >empty.gz
    fails 1 "truncated" shuffle empty.gz
}

@test "what is not text is refused by name, unless -f lines says otherwise" {
    fails 1 "is compressed twice" shuffle < <(seq 3 | gzip | gzip)
    fails 1 "is a zip archive" shuffle < <(printf 'PK\3\4\24\0')
    fails 1 "is an Arrow or Feather file" shuffle < <(printf 'ARROW1\0\0\xff\xff')
    fails 1 "is an Arrow or Feather file" deepmap cat < <(printf '\xff\xff\xff\xff\x78\1\0\0\x10')
    fails 1 "Parquet file is cut short" shuffle < <(printf 'PAR1\25\4' | gzip)
    fails 1 "--encoding utf-16" shuffle < <(printf '\xff\xfea\0')
    fails 1 "--encoding utf-16le" shuffle -f csv < <(printf 'a\0,\0b\0\n\0')
    gives '\xff\xfe\n' shuffle -f lines < <(printf '\xff\xfe')
    gives 'PAR1 is a gene\n' shuffle <<<'PAR1 is a gene'
}

@test "--encoding converts, and bad UTF-8 names the line and the flag" {
    printf 'id,name\n1,Zoë\n2,"a, b"\n' >clean.csv
    for encoding in utf-16 windows-1252; do
        iconv -f utf-8 -t $encoding clean.csv | gzip >in.csv.gz
        gives "$CLEAN" chunk -l 9 --encoding $encoding in.csv.gz
    done
    fails 1 "in.csv.gz:2: the byte 0xeb is not UTF-8; name the encoding, as in --encoding" chunk -l 9 in.csv.gz
    shuffle -s 1 in.csv.gz | cmp - <(gzip -dc in.csv.gz)
    fails 1 ":3: the byte 0xff is not ascii" shuffle --encoding ascii < <(printf 'a\nb\n\xff\n')
    fails 1 "ends inside a utf-16le character" shuffle --encoding utf-16le < <(printf 'a\0b')
    fails 2 "unknown encoding 'klingon'" shuffle --encoding klingon clean.csv
}

@test "a record over the limit is refused at its line, in every format" {
    for format in lines jsonl json csv tsv; do
        printf 'true\n12345678\n123456789\n' >in
        fails 1 "in:3: this record is longer than the limit of 8 bytes; --max-record" shuffle -f $format --max-record 8 in
        same "$(shuffle -f $format --max-record 9 in | wc -l)" 3
    done
}

@test "JSON nests 1,024 deep and no deeper" {
    nest() { head -c "$1" /dev/zero | tr '\0' '[' && head -c "$1" /dev/zero | tr '\0' ']'; }
    same "$(nest 1024 | chunk -l 1 | wc -c)" 2051
    fails 1 "deeper than the limit of 1024" chunk -l 1 < <(nest 1025)
}

@test "a JSON error names its line, also within a value or an array" {
    fails 1 ":4: invalid JSON: expected a value, not 'x'" chunk -l 9 -f json <<<$'[1,\n{"a":\n\nx\n}]'
    fails 1 ":2: invalid JSON: expected ',' or ']'" chunk -l 9 -f json <<<$'[1\n2]'
    fails 1 "expected a value, not ']" chunk -l 9 -f json <<<'[1,]'
    fails 1 "ends inside the top-level array" chunk -l 9 -f json <<<'[1,2'
}

@test "the spreadsheet of a statistics office reads as published" {
    needs_corpus
    chunk -l 1 --take 1 "$CORPUS/names/ons_girls_2020_table6.csv" >first 2>said
    same "$(cat first)" '[{"Rank":"1","Name":"OLIVIA","Count3":"3640"}]'
    holds "$(cat said)" ":6: note"
}

@test "a pattern in quotes is no input, and the error says why" {
    echo 1 >a.jsonl
    fails 1 'quotes kept the pattern from the shell' deepmap cat '*.jsonl'
    fails 1 'quotes kept the pattern from the shell' shuffle '*.jsonl'
}

@test "the folder of a table that keeps its old versions is refused" {
    mkdir -p d/data d/metadata
    echo '{"a":1}' | deepmap cat -o d/data/old.parquet
    gives '{"a":1}\n' deepmap cat d
    touch d/metadata/snap-1-0-a.avro
    fails 1 "d: is an Iceberg table" deepmap cat d
    fails 1 "/d: is an Iceberg table" deepmap cat d/data
    mv d/metadata d/.hoodie
    fails 1 "d: is a Hudi table" deepmap cat d
    gives '{"a":1}\n' deepmap cat d/data/old.parquet
    mkdir -p e/_delta_log e/year=1/day=2 e/export
    cp d/data/old.parquet e/year=1/day=2
    cp d/data/old.parquet e/export
    fails 1 "/e: is a Delta Lake table" deepmap cat e/year=1/day=2/
    gives '{"a":1}\n' deepmap cat e/export
}
