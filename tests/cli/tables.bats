#!/usr/bin/env bats
# Tables as other programs write them: nothing is misread in silence, and all advice works.
# shellcheck disable=SC2154 # fails sets $message
load setup

# rows NAME TEXT [OPTION...]: the objects of a file with that name and text
rows() {
    local name=$1
    printf %b "$2" >"$name"
    shift 2
    chunk -l 999 "$@" "$name"
}

# silently EXPECTED COMMAND...: as gives, and nothing goes to standard error
silently() {
    gives "$@" 2>said || { cat said && return 1; }
    same "$(cat said)" ""
}

@test "line breaks and tabs in quoted cells do not outvote the header's separator" {
    local code='f() {\n\ta\n\tb\n\tc\n}'
    silently "[{\"id\":\"1\",\"code\":\"${code//\\/\\\\}\"},{\"id\":\"2\",\"code\":\"${code//\\/\\\\}\"}]\n" \
        rows in.csv "id,code\n1,\"$code\"\n2,\"$code\"\n"
    rows in.csv "id,code\n1,\"$code\"\n2,\"$code\"\n3\n" 2>said | jq -c 'map(.id)' >ids
    gives '["1","2","3"]\n' cat ids
    silently '[{"a":"1","b;c":"x;y"}]\n' rows in.csv 'a,"b;c"\n1,"x;y"\n'
}

@test "what Python's csv module writes is read back equal" {
    may_fail python3 "$ROOT/tests/tables/python_csv.py"
}

@test "TSV is read as quoted where only that explains its first rows" {
    silently '[{"a":"1","b":"she said \\"hi\\""}]\n' rows in.tsv 'a\tb\n1\t"she said ""hi"""\n'
    silently '[{"a":"1","b":"\\"she said \\"\\"hi\\"\\"\\""}]\n' chunk -l 9 --no-quoted in.tsv
    silently '[{"a":"1","b":"x\\ny"},{"a":"2","b":"z"}]\n' rows in.tsv 'a\tb\n1\t"x\ny"\n2\t"z"\n'
    silently 'a\tb\n1\t"x\ny"\n' shuffle <(printf 'a\tb\n1\t"x\ny"\n') -f tsv
    silently '[{"1":"x\\ty","2":"1"},{"1":"z","2":"2"}]\n' rows in.tsv '"x\ty"\t1\nz\t2\n' --no-header
    silently '[{"a":"x","b":"1"}]\n' rows in.tsv '"a"\t"b"\n"x"\t1\n'
    fails 2 "contradicts --quoted" shuffle --quoted --no-quoted in.tsv
}

@test "a late quoted cell in TSV is refused, and either option settles it" {
    for cell in '"first\nsecond"' '"she said ""hi"""' '"first\n\nmid ""x""\n"'; do
        { printf 'id\ttext\n' && seq -f '%.0f	plain' 89998 && printf '1\t%b\n2\tx\n' "$cell"; } >in.tsv
        fails 1 "a cell looks quoted" deepmap cat in.tsv
        fails 1 "in.tsv:9000" chunk --split a=1,b=1 -o '{split}.tsv' in.tsv
        holds "$message" "use --quoted if so, as pandas writes them, or --no-quoted"
        [ ! -e a.tsv ]
        same "$(deepmap cat --quoted in.tsv | wc -l)" 90000
        shuffle --no-quoted in.tsv | sort | cmp - <(grep . in.tsv | sort)
    done
    fails 1 "in.tsv:3: a cell looks quoted from line 2 to here" rows in.tsv 'a\tb\n1\t"x\ny\tz"\n'
}

@test "rows that pass through are all quoted as the first file's are" {
    printf 'a\tb\n1\t"x ""y"""\n' >quoted.tsv
    printf 'a\tb\n2\t"z"\n' >plain.tsv
    shuffle quoted.tsv plain.tsv -o out.parquet
    gives '{"a":"1","b":"x \\"y\\""}\n{"a":"2","b":"z"}\n' sort <(deepmap cat out.parquet)
    fails 1 "quoted.tsv:2: a cell looks quoted" shuffle plain.tsv quoted.tsv
}

@test "quotes in TSV stay text once one stands where no writer that quotes would put it" {
    silently '[{"a":"1","b":"\\"open"},{"a":"2","b":"\\"x\\" y"},{"a":"5\\"","b":"3"}]\n' \
        rows in.tsv 'a\tb\n1\t"open\n2\t"x" y\n5"\t3\n'
    silently '[{"a":"1","b":"5\\""}]\n' rows in.tsv 'a\tb\t\n1\t5"\n'
    silently '[{"a":"1","b":"\\"Title\\""}]\n' rows in.tsv 'a\tb\n1\t"Title"\n'
    { printf 'a\tb\n0\t5" disk\n' && seq -f '%.0f	x' 200 && printf '1\t"a ""b"""\n2\t"x\n3\ty"\n'; } >in.tsv
    same "$(deepmap cat in.tsv | wc -l)" 204
    printf '4\t"torn\nhere"\n' >>in.tsv
    fails 1 "in.tsv:207: a cell looks quoted from line 206" shuffle in.tsv
    silently '[{"a":"\\"x\\" y","b":"\\"z"}]\n' rows in.csv 'a,b\n"x" y,"z\n' --no-quoted
    fails 1 "use --no-quoted" chunk -l 9 in.csv
}

@test "a .tsv file with commas and no tab is read by them" {
    gives '[{"a":"1","b":"x,y"}]\n' rows in.tsv 'a,b\n1,"x,y"\n' 2>said
    holds "$(cat said)" "in.tsv:1: note: there is no tab, so the separator is taken to be ','"
    silently '[{"a,b":"1,2"}]\n' rows in.tsv 'a,b\n1,2\n' -d tab
    silently '[{"a,b":"x"}]\n' rows in.tsv 'a,b\nx\n'
}

@test "a first row that looks like data is refused" {
    for text in '5.1,3.5,setosa\n4.9,3.0,setosa\n' 's1\t1\ttext\ns2\t0\tother\n' 'red;5,5\ngreen;6\n' \
        '7\n8\n' '1,x\n' '?,3\n1,4\n' '2024-01-31,x\n2024-02-01,y\n' '1999,a\n2001,b\n' '0,1,a\n1,0,b\n' \
        'ham,hello\nspam,buy\nham,bye\nham,yes\n'; do
        fails 1 "in.csv:1: the first row looks like data" rows in.csv "$text"
        holds "$message" "use --no-header if it is, or --header-row 1"
        fails 1 "--no-header" chunk --split a=1,b=1 -o '{split}.csv' in.csv
        same "$(deepmap cat --no-header in.csv | wc -l) $(deepmap cat --header-row 1 in.csv | wc -l)" \
            "$(wc -l <in.csv) $(($(wc -l <in.csv) - 1))"
    done
    [ ! -e a.csv ]
}

@test "a header that another of the commands wrote into the pipe needs no option" {
    printf 'a,5\nb,6\n' >in.csv
    gives '{"a":"b","5":"6"}\n' bash -o pipefail -c 'shuffle --header-row 1 in.csv | deepmap cat'
    gives '{"a":"b","5":"6"}\n' deepmap cat -f csv <(shuffle --header-row 1 in.csv)
    fails 1 "looks like data" deepmap cat -f csv <(cat in.csv)
}

@test "a header of years, of column numbers, or with a name above numbers, is a header" {
    for text in 'name,2019,2020\na,1,1950\nb,2,3\nc,4,5\n' ',0,1,2\n0,5,6,7\n1,5,6,7\n2,5,6,7\n' \
        'n,0.05\n1,0.3\n2,0.4\n3,0.5\n' 'spam,n\nspam,1\nspam,2\nham,3\n' 'a,b\n1,2\na,b\na,b\n'; do
        printf %b "$text" >in.csv
        silently '3\n' sh -c 'chunk -l 9 in.csv | jq length'
    done
}

@test "of the public tables, only the one with no header is refused for that" {
    needs_corpus
    for file in "$CORPUS"/tables/*; do
        may_fail shuffle -q "$file" -o /dev/null 2>>refused || true
    done
    same "$(grep -c "looks like data\|--quoted\|--comment" refused)" 1
    holds "$(cat refused)" "pew-religions__current.csv:1: the first row looks like data"
    for file in "$CORPUS"/tables/poll-of-pollsters*; do
        deepmap cat -q --encoding latin1 "$file" | cmp - <(deepmap cat -q --encoding latin1 --quoted "$file")
    done
}

@test "a line that starts with # is skipped if it is not as wide as the table" {
    for text in '# source: lab\na,b\n1,2\n# note\n3,4\n' '#x, y, z\n\na;b\n1;2\n#p;q;r\n3;4\n' \
        '# it said,"yes" and\r\na,b\r\n1,2\r\n3,4\r\n# end'; do
        gives '[{"a":"1","b":"2"},{"a":"3","b":"4"}]\n' rows in.csv "$text" 2>said
        holds "$(cat said)" "in.csv:1: note: 2 comment lines are skipped"
        same "$(shuffle -q in.csv | wc -l)" 3
    done
    gives '[{"#CHROM":"1","POS":"5"}]\n' rows in.tsv "$(seq -f '##meta=%g,x' 300)\n#CHROM\tPOS\n1\t5\n" 2>said
    holds "$(cat said)" "300 comment lines"
    gives '[{"1":"1","2":"2"}]\n' rows in.csv '# lab\n1,2\n' -q --no-header -d ,
    fails 1 "in.csv:2: the first row looks like data" chunk -l 9 in.csv
    silently '[{"#id":"#fff","name":"white"},{"#id":"#1","name":"a,b"}]\n' rows in.csv '#id,name\n#fff,white\n#1,"a,b"\n'
    silently '[{"tag":"#a"},{"tag":"# b, c"}]\n' rows in.csv 'tag\n#a\n# b, c\n'
    silently '[{"# x":"1","y":"2"}]\n' rows in.csv '# x,y\n1,2\n'
}

@test "a comment that could be the header is refused, and --comment skips it" {
    local text='# source: lab, 2024\nlength,mass\n1,2\n# note,"open\n3,"a\n# b"\n#'
    silently '[{"length":"1","mass":"2"},{"length":"3","mass":"a\\n# b"}]\n' rows in.csv "$text" --comment '#'
    silently 'length,mass\n1,2\n3,"a\n# b"\n' shuffle -s 1 --comment '#' in.csv
    silently '[{"1":"a","2":"b"}]\n' rows in.tsv '% x\na\tb\n%"\n' --comment % --no-header
    for text in '# source: lab, 2024\nlength,mass\n1,2\n' '# source: lab\nlength\n1\n'; do
        fails 1 "in.csv:1: cannot tell whether this line is the header or a comment" rows in.csv "$text"
        holds "$message" "--comment '#'"
    done
    fails 2 "one ASCII character" shuffle --comment // in.csv
    fails 2 "are for tables" shuffle -f lines --comment '#' in.csv
}

@test "a space after every separator is part of it, and the rows keep their bytes" {
    printf 'id, label\n1, good\n2, "a,b\nc"\n3,\n' >in.csv
    silently '{"id":"1","label":"good"}\n' deepmap filter --at label --one-of good in.csv
    silently '[{"id":"1","label":"good"},{"id":"2","label":"a,b\\nc"},{"id":"3","label":""}]\n' chunk -l 9 in.csv
    chunk -l 9 -o '{n}.csv' in.csv >manifest
    cmp in.csv 00000.csv
    { printf 'id; label\n' && seq -f '%.0f; x' 200 && printf '0;good\n'; } >in.csv
    silently '{"id":"0","label":"good"}\n' deepmap filter --at label --one-of good in.csv
    silently '[{"a":"1","b":"x,y"},{"a":"2","b":"z"}]\n' rows in.csv 'a, b\n1,"x,y"\n2, z\n'
    silently '[{"a":"1","b":" z"}]\n' rows in.csv '"a","b"\n1, z\n'
    silently '[{"prompt":"a","completion":" b"}]\n' rows in.csv 'prompt,completion\na, b\n'
    silently '[{"a":"1"," b":" 2"}]\n' rows in.csv 'a, b\n1, 2\n' -d ,
}

@test "short rows get one note, with the first line" {
    fails 0 "in.csv:3: note: 2 rows are short" rows in.csv 'a,b,c\n1,2,3\n4\n5,6\n7,8,9\n'
    same "$(wc -l <<<"$message")" 1
}

@test "a sep= line names the separator, and stays where it is needed" {
    for top in 'sep=~\n' '"sep=~"\r\n' '\xef\xbb\xbfSEP=~\n'; do
        silently '[{"a":"1,5","b":"2"}]\n' rows in.csv "${top}a~b\n1,5~2\n"
    done
    silently 'sep=~\na~b\n1,5~2\n' shuffle in.csv
    silently '[{"a":"1,5","b":"2"}]\n' chunk -l 9 --header-row 2 in.csv
    silently '[{"a":"1,5","b, c":"2"}]\n' rows in.csv 'sep=;\na;b, c\n1,5;2\n'
    silently 'a;b, c\n1,5;2\n' shuffle in.csv
    silently '[{"a":"1","b":"2"}]\n' rows in.csv 'sep=;\na,b\n1,2\n' -d ,
    fails 1 "in.csv:3: cell 3" rows in.csv 'sep=§\na§b\n1§2§3\n'
}

@test "-d takes several characters" {
    silently '[{"1":"1","2":"10","3":"5"}]\n' rows ratings.dat '1::10::5\n' -d :: --no-header
    silently '[{"a":"x::\\ny","b":":\\"z"},{"a":"","b":"q:r"}]\n' rows in.csv 'a::b\n"x::\ny":::"z\n::"q:r"\n' -d ::
    for tab in tab '\t'; do
        silently '[{"a":"1","b":"2"}]\n' rows in.csv 'a\tb\n1\t2\n' -d "$tab"
    done
    fails 1 "in.csv:1: the separator 'comma' is not in this row" rows in.csv 'a,b\n1,2\n' -d comma
    for bad in '' 'a"' 1234567890123456; do
        fails 2 "needs 1 to 15 bytes" shuffle -d "$bad" in.csv
    done
}

@test "Spark's escaped quotes are named in the error, and read with --escape" {
    for cell in '"a \\"b\\""' '"5\\""' '"x\\",y"'; do
        fails 1 "use --escape '\\'" rows in.csv "id,text\n1,a\n2,b\n3,$cell\n"
    done
    silently '[{"a":"a \\"b\\"","b":"c:\\\\"},{"a":"\\\\n\\"","b":"d\\\\\\\\"}]\n' \
        rows in.csv 'a,b\n"a \\"b\\"","c:\\\\"\n"\\n""",d\\\\\n' --escape "\\"
}

@test "a repeated name gets a number that no other column has" {
    gives '[{"why":"a","why_2":"b"}]\n' rows in.csv 'why,why\na,b\n' 2>said
    holds "$(cat said)" "in.csv:1: note: column 2 has the name of another, so it is called 'why_2'"
    gives '{"why":"a","why_2":"b"}\n' deepmap filter --at why_2 --equals '"b"' in.csv
    gives '{"why_2":"b"}\n' deepmap pick --at why_2 in.csv
    silently 'why,why\na,b\n' shuffle in.csv
    gives '[{"x":"a","x_3":"b","x_2":"c","4_2":"d","4":"e"}]\n' rows in.csv 'x,x,x_2,,4\na,b,c,d,e\n'
}

@test "the cause is named for R's row names and a space before a quote" {
    fails 1 "in.csv:2: cell 3 holds '3', but the header has only 2; if the first cells are row names" \
        rows in.csv '"a","b"\n"1",5.1,3\n"2",4.9,4\n'
    fails 1 "row.names = FALSE" rows in.tsv 'a\tb\nfiat\tx\ty\nsaab\tz\tw\n'
    fails 1 "a space stands before a quoted cell" rows in.csv 'id,text\n1, "a, b"\n2, "c, d"\n' -q
    fails 1 "in.csv:4: cell 3 holds ' b\"', but the header has only 2; a space stands" \
        rows in.csv 'id,text\n1,x\n2,y\n3, "a, b"\n'
    printf 'id,text\n1, "a\nb"\n' >in.csv
    fails 1 "in.csv:2: a space stands" shuffle in.csv
}

@test "tables joined with cat lose their later byte order marks, and the headers that have one" {
    gives '[{"a,z":"1","b":"2"},{"a,z":"3","b":"4"}]\n' rows in.csv '"a,z",b\n1,2\n\xef\xbb\xbf"a,z",b\n3,4\n' 2>said
    holds "$(cat said)" "in.csv:3: note: 1 header of a joined file is skipped"
    silently '[{"1":"1","2":"2"},{"1":"3","2":"4"}]\n' rows in.csv '1,2\n\xef\xbb\xbf3,4\n' --no-header
    fails 1 ":2: invalid JSON: a byte order mark stands here" rows in.jsonl '{}\n\xef\xbb\xbf{}\n'
}

@test "a header that comes again is no row, unless it may well be one" {
    printf 'id,name\r\n1,a\r\nid,name\r\n2,b\r\nid,name' >in.csv
    gives 'id,name\n1,a\n2,b\n' deepmap cat --to csv in.csv 2>said
    holds "$(cat said)" "in.csv:3: note: 2 headers of joined files are skipped"
    same "$(shuffle -q in.csv | grep -c name)" 1
    printf 'id,name\n1,a\n' >one.csv
    { shuffle one.csv && shuffle one.csv; } | gives 'id,name\n1,a\n1,a\n' deepmap cat -q --to csv
    for text in '0,1\n0,1\n1,1\n' 'A,B\nA,B\n' 'word\nword\n'; do
        printf %b "$text" >in.csv
        gives "$text" deepmap cat --to csv --header-row 1 in.csv
    done
}

@test "a byte that windows-1252 lacks is not sent there" {
    fails 1 "in.csv:2: the byte 0x81 is not UTF-8, nor windows-1252" rows in.csv 'a,b\nM\x81ller,1\n'
    holds "$message" "--encoding cp850"
    silently '[{"a":"Müller","b":"1"}]\n' chunk -l 9 --encoding cp850 in.csv
    fails 1 "in.csv:2: the byte 0x81 is not windows-1252, so" chunk -l 9 --encoding windows-1252 in.csv
    fails 2 "iconv -l" chunk -l 9 --encoding ansi in.csv
}

@test "rows of empty cells are counted in a note where they are dropped" {
    printf 'x,y\n1,a\n,\n\n2,a\n" ",\n' >in.csv
    chunk --split all=1 -o '{split}.csv' in.csv
    same "$(wc -l <all.csv)" 5
    fails 0 "in.csv:3: note: 2 rows of empty cells are skipped" \
        chunk --split all=1 --stratify y --force -o '{split}.csv' in.csv
    same "$(wc -l <all.csv)" 3
}

@test "--null and --decimal-comma say what cells stand for" {
    local text='a;b;c\n23,50;n/a;1.234\n-1,5e3; NA ;007,5\n'
    silently '[{"a":23.50,"b":null,"c":"1.234"},{"a":-1.5e3,"b":null,"c":"007,5"}]\n' \
        rows in.csv "$text" --numbers --decimal-comma --null n/a --null NA
}

@test "namebatch reads other common headers, and says what it took" {
    for header in Name,Number 'Given Name,Amount' first_name,count; do
        printf '%s\nIda,1e+05\nBo,2\n' "$header" >in.csv
        deepmap cat in.csv -o in.jsonl
        for file in in.csv in.jsonl; do
            gives 'name,count\nbo,2\nida,100000\n' namebatch counts --to csv $file 2>said
            holds "$(cat said)" "note: taking the names from '${header%,*}' and the counts from '${header#*,}'"
        done
    done
    gives 'name,count\nbo,1\nida,1\n' namebatch counts --to csv --count-rows in.csv
    for header in Number,Name,x Name,Number,Amount; do
        fails 1 --count-column namebatch counts <<<"$header"$'\n1,2,3'
    done
}

@test "namebatch --skip-unknown drops a name with a control character" {
    printf 'Name,Count\nIda,3\nB\ao,2\n' >in.csv
    fails 1 "in.csv:3: the name" namebatch counts in.csv
    holds "$message" --skip-unknown
    gives 'ida\n' namebatch counts --to lines --skip-unknown in.csv 2>said
    holds "$(cat said)" "in.csv:3: note: 1 name is skipped for a control character"
    namebatch vocab --skip-unknown in.csv -o vocab.json
    gives 'ida\n' namebatch counts --to lines --skip-unknown --vocab vocab.json in.csv
}

@test "rows, messages and status are the same wherever blocks are cut, at any -j" {
    printf '# a "note\nid::text\n1::"a\\"\n# b::"\n::\n2\n# c::"\n3:::"x\n4::"y"\n' >in.csv
    for jobs in 1 3; do
        FEEDMILL_BLOCK_SIZE=7 gives '{"id":"1","text":"a\\"\\n# b::"}\n{"id":"2","text":""}\n{"id":"3","text":":\\"x"}\n{"id":"4","text":"y"}\n' \
            deepmap cat -j $jobs -d :: --comment '#' --escape "\\" in.csv 2>said
        holds "$(cat said)" "in.csv:5: note: 1 row of empty cells"
        holds "$(cat said)" "in.csv:6: note: 1 row is short"
    done
}

@test "a piped table under comments is not taken for lines" {
    printf '# lab\n\n# 2024\nid,name\n1,a\n2,b\n' | fails 1 'use -f csv' shuffle
    same "$(printf '# lab\nOne, two.\nthree\n' | shuffle | wc -l)" 3
    gives '# lab\n' shuffle <<<'# lab'
}

@test "the fence of a Markdown block is no row" {
    # shellcheck disable=SC2016 # the backquotes are data
    printf '```csv\nid,name\n1,a\n2,b\n```\n' >in.csv
    gives 'id,name\n1,a\n2,b\n' deepmap cat -q --to csv in.csv
    same "$(shuffle -q in.csv | wc -l)" 3
}

@test "a cell is not written to TSV if it would be read back with fewer quotes" {
    fails 1 'would lose quotes' deepmap cat --to tsv <<<'{"a":"\"x\"\"y\"","b":1}'
    fails 1 'would lose quotes' deepmap cat --to tsv <<<'{"\"a\"":"x","b":1}'
    printf '%s\n' '{"a":"\"x\"","b":"\"\""}' '{"a":"5\"\" by","b":"\"so\" it is"}' >safe.jsonl
    deepmap cat --to tsv safe.jsonl | deepmap cat | cmp - safe.jsonl
    printf 'a\tb\n"x""y"\t1\n' >raw.tsv
    deepmap trim --no-quoted -j 2 --to tsv raw.tsv | cmp - raw.tsv
}

@test "what a table could not give back is not written to it" {
    fails 1 'only cell is empty' deepmap cat --to tsv <<<'{"a":"x"} {"a":""}'
    fails 1 'only cell is empty' deepmap cat --to tsv <<<'{"a":null}'
    gives '{"a":"x"}\n{"a":""}\n' deepmap cat <(deepmap cat --to csv <<<'{"a":"x"} {"a":""}')
    fails 1 'tab or line break' deepmap cat --to tsv <<<'{"a":"x\ty"}'
    fails 1 'lone surrogate' deepmap cat --to csv <<<'{"a":"\ud800"}'
    fails 1 "would both be the column 'a.b'" deepmap cat --to csv <<<'{"a":{"b":1},"a.b":2}'
    fails 2 "has 'a' twice" deepmap cat --to csv --columns a,a <<<'{"a":1}'
    gives 'value\n1\na\n' deepmap cat --to csv <<<'1 "a"'
}

@test "options of an output need its format" {
    fails 2 'this is csv' deepmap cat --to csv --pretty <<<'{"a":1}'
    fails 2 'this is parquet' deepmap cat --to parquet --pretty <<<'{"a":1}'
    fails 2 'add --to csv' deepmap cat --to tsv --spreadsheet <<<'{"a":1}'
    fails 2 'add --to csv' deepmap cat --columns a <<<'{"a":1}'
}
