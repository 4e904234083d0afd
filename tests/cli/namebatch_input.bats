#!/usr/bin/env bats
# How namebatch reads lists of names.
# shellcheck disable=SC2154 # $message is set by `fails`
load setup

# counts TEXT [OPTION...]: the names of a file with that text, as "ida=3 mary=5".
counts() {
    printf %b "$1" >list
    shift
    namebatch counts "$@" list | jq -sr 'map("\(.name)=\(.count)") | join(" ")'
}

# reads EXPECTED TEXT [OPTION...]
reads() {
    local expected=$1 actual
    shift
    actual=$(counts "$@" 2>notes) || { cat notes >&2 && return 1; }
    same "$actual" "$expected"
}

@test "counts sums, lower-cases and sorts, and its output is input" {
    printf 'Name,Count\nMary,5\n Ida ,1\nMARY,2\n"O""Neil, Jr",4\nname,3\n' >a.csv
    gives '{"name":"ida","count":1}\n{"name":"mary","count":7}\n{"name":"name","count":3}\n{"name":"o\\"neil, jr","count":4}\n' \
        namebatch counts a.csv
    gives 'name,count\nida,1\nmary,7\nname,3\n"o""neil, jr",4\n' namebatch counts a.csv --to csv
    gives 'ida\nmary\nname\no"neil, jr\n' namebatch counts a.csv --to lines
    for format in jsonl json csv tsv; do
        namebatch counts a.csv --to "$format" | namebatch counts | diff - <(namebatch counts a.csv)
    done
    gives 'name,count\n' namebatch counts --to csv /dev/null
}

@test "chunk --split divides the counts with no name in two splits" {
    seq -f 'a%g' 50 >list
    cp list copy
    namebatch counts list copy --to csv | chunk --split train=80,val=20 -o '{split}.csv'
    same "$(namebatch counts val.csv | wc -l)" 10
    namebatch counts train.csv val.csv | cmp - <(namebatch counts list copy)
    same "$(cat train.csv val.csv | wc -l)" 52
}

@test "names are trimmed, composed and lower-cased in any script" {
    reads 'zoë=3' 'Zoë\nZOE\xcc\x88\n\xc2\xa0zoë\xe2\x80\x8b\n'
    reads 'ibrahim=2 zed=1 émile=1 νικος=2' 'İbrahim\nIbrahim\nÉmile\nZed\nΝΙΚΟΣ\nΝικος\n'
    reads 'na=1 nan=1 none=1 null=1 true=1' 'Name,Count\nNA,1\nnull,1\nNone,1\nnan,1\nTrue,1\n'
}

@test "--fold reduces names to a-z and counts those it empties" {
    reads 'annemarie=1 jose=2 lukasz=1 soren=1 strauss=2' \
        'José\nJose\nStrauß\nSTRAUẞ\nŁukasz\nSøren\nAnne-Marie\n明\n' --fold
    holds "$(cat notes)" 'list:8: note: 1 row is skipped since --fold leaves no letter'
}

@test "every layout is read on its own, whatever the extension" {
    printf 'Id,COUNT,name\n1,1,Mary\n' >a
    printf 'Mary,F,10\r\nName,M,5\r\nCount,M,6\r\n' >b
    printf 'name\nmary\n\nname' >c
    printf '{"Name":"Mary","count":"1,000"}\n{"name":"mary"}\n' >d
    printf 'Top names\n\nName;Count\nMary;100\n' >e
    printf '["Mary"]\n"Ida"' >f
    for extension in txt csv tsv json jsonl; do
        for file in a b c d e f; do
            cp "$file" "$file.$extension"
        done
        gives 'name,count\ncount,6\nida,1\nmary,1114\nname,6\n' namebatch counts --to csv ./?."$extension"
    done
    gzip -c e | gives 'name,count\nmary,101\n' namebatch counts --to csv - a
}

@test "a table reads the same however it was saved" {
    for text in '\xef\xbb\xbfName,Count\r\nMary,5\r\nIda,3' 'Name\tCount\rMary\t5\rIda\t3\r' \
        'Names, by count\n;;\n"Name";"Count";\n"Mary";"5";\n;;\n"Ida";"3";\n' \
        ' name | count \n Mary | 5 \n Ida | 3 \n' 'Names,2020\nName,Count\nMary,5\nIda,3\n' \
        ',Name,Count\n0,Mary,5.0\n1,Ida,3.0\n' 'Born in 2018\nMary;F;5\nIda;F;3\n'; do
        reads 'ida=3 mary=5' "$text"
    done
    reads 'zoë=5' 'Name,Count\nZo\xeb,5\n' --encoding windows-1252
    fails 1 'list:2: the byte 0xeb is not UTF-8' counts 'Name,Count\nZo\xeb,5\n'
    fails 1 '--encoding utf-16le' counts 'i\0d\0a\0\n\0'
}

@test "each line of a plain list counts once, and its heading is no name" {
    reads 'ida=1 mary=2' 'Mary\nIda\nmary\n'
    reads 'ida=1 smith, jr=1' 'Name\nIda\nSmith, Jr\n'
    reads 'ida=1 mary=1' 'Names in 2020\n\nname,,\nIda,,\nMary,,\n'
    reads 'ida=1' 'sep=,\nname\nida\n'
    fails 1 'list:2: this line looks like JSON' counts '// exported\n["ida"]\n'
    reads 'ida=1 name=1' 'name\nida\n' --no-header
    reads 'ida=1' 'Vorname\nida\n' --name-column vorname
    for header in first_name Names Surname 'Baby names'; do
        reads 'ida=1' "$header\nida\n"
        holds "$(cat notes)" "list:1: note: taking '$header' as the header"
        reads 'ida=1' "$header\nida\n" -f lines
    done
    reads 'first_name=1 ida=1' 'first_name\nida\n' --no-header
    fails 1 "list:1: cannot tell whether 'Kaname' is a header or a name" counts 'Kaname\nida\n'
    reads 'ida=1 name=1' 'ida\nname\n'
    reads 'bo=1' 'Names, 2020\nwho\nBo\n' --name-column who
    reads 'bo=1 doe, jr=2 ida=1' 'Ida\nBo\nDoe, Jr\nDoe, Jr\n'
    reads 'bo=1 doe, jr=1 ida=1' 'Ida\nDoe, Jr\nBo\n' --name-column Name,1 --count-column Count,2
    fails 1 "no columns 'name' and 'count'" counts 'Top names\nBo,M\nIda,F\n' --header-row 1
    reads '"bud" 2=1 ida,5=1' 'name\n"Bud" 2\nIda,5\n' -f lines
}

@test "columns are chosen by name, alternative or number" {
    local table='Liste 2023\nanzahl;vorname\n5;Mary\n3;Ida\n'
    reads 'ida=3 mary=5' "$table" --name-column Name,VORNAME --count-column Count,anzahl
    reads 'ida=3 mary=5' "$table" --name-column 2 --count-column 1
    reads 'ida=3 mary=5' "$table" --name-column vorname --count-column 1
    reads 'ida=3 mary=5' "$table" --name-column 2 --count-column anzahl
    reads 'ida=3 mary=5' '5;Mary\n3;Ida\n' --name-column 2 --count-column 1
    reads 'ida=3 mary=5' '5;Mary\n3;Ida\n' --name-column Name,2 --count-column Count,1
    reads 'ida=3' 'who,F,M\nIda,1,3\n' --name-column 1 --count-column 3
    reads 'ida=3' 'name,2019,2020\nIda,1,3\n' --count-column 2020
    reads 'ida=3' 'a,b\nwho,2020\nIda,3\n' --name-column 1 --count-column 2 --header-row 2
    reads 'ida=3' 'Ida 3\n' --name-column 1 --count-column 2 -d ' '
    reads 'ida=3' '{"who":"Ida","n":3}\n' --name-column who --count-column n
    reads 'ida=2' 'who,sex\nIda,F\nIda,F\n' --name-column who
    reads 'ida=2' 'id,name\n1,Ida\n2,Ida\n' --count-rows
    fails 2 'at most one number' counts 'Ida\n' --name-column 0
}

@test "a header is never a name, and counts are never ignored" {
    fails 1 "list:1: no columns 'name' and 'count'; the columns are vorname, anzahl; choose with --name-column and --count-column" \
        counts 'vorname;anzahl\nMarie;83\n'
    fails 1 "list:2: no column 'count'; the columns are Rank, Name, Count3" \
        counts 'Title,,\nRank,Name,Count3\n1,Ida,5\n'
    fails 1 "no column 'count'" counts 'name,sex\nIda,F\n'
    fails 1 "'83' here may be a count" counts 'vorname;anzahl\nMarie;83\n' --name-column vorname
    fails 1 "'5' here may be a count; the keys are name, n" counts '{"name":"ida","n":5}\n'
    fails 1 "no key 'name'" counts '{"who":"ida"}\n'
    fails 1 'the columns are Ida, 5' counts 'Ida,5\nMary,6\n'
    fails 1 "-d ' '" counts 'Ida 5\nMary 6\n'
    fails 1 "no column 'births'" counts 'Ida\nMary\n' --count-column births
    fails 1 "no column '4'" counts 'Ida,F,5\n' --name-column 1 --count-column 4
    fails 1 'whether this row is a header' counts 'who,sex\nIda,F\n' --name-column 1 --count-rows
    fails 1 "several columns are called 'Name'" counts 'Name,Count,Name,Count\nIda,1,Bo,2\n'
    fails 1 'rows above it look like data' counts 'Ida,5\nMary,6\nName,Count\nBo,7\n'
    fails 1 "list:3: the count 'Count'" counts 'Ida,F,5\nMary,F,6\nName,Sex,Count\nBo,M,7\n'
    fails 1 "list:201: 'Ida,5' looks like a name and a count" counts "$(seq -f 'a%g' 200)\nIda,5\n"
    fails 1 "list:2: cell 3 holds '234'" counts 'Name,Count\nIda,1,234\n'
    fails 1 "list:2: cell 3 holds '234'" counts 'Name,Count,,\nIda,1,234,\n'
}

@test "counts are whole numbers" {
    for count in '"1,234"' 1.234 '1 234' '1\xc2\xa0234' "1'234" 1234.0 '"1.234,00"' ' 1234 '; do
        reads 'ida=1234' "Name,Count\nIda,$count\n"
    done
    for count in 0.125 12.5 many '<5' 1e-3 NA; do
        fails 1 "list:3: the count '$count' is not a whole number" counts "Name,Count\nBo,1\nIda,$count\n"
    done
    fails 1 "list:3: the count 'x'" counts 'a,b\nBo,1\nIda,x\n' --name-column 1 --count-column 2
    fails 1 "list:1: the count '1.234' is not" counts '{"name":"ida","count":1.234}\n'
    fails 1 "list:1: the count 'n/a'" counts 'Ida,F,n/a\nBo,M,5\n'
    fails 1 "list:1: the count '-5' is negative" counts 'Ida,F,-5\n'
    fails 1 'list:1: the count '\''18446744073709551616'\'' is too large' counts 'Ida,F,18446744073709551616\n'
    fails 1 "list:2: the counts of 'ida' are too large" counts 'Ida,F,18446744073709551615\nIDA,M,1\n'
}

@test "rows with no name or count are skipped in one note" {
    reads 'bo=0 ida=5' 'Name,Count\nIda,5\nA,.\nB,..\nC,-\nD,\n,7\n,n/a\nBo,0\nSource: a register\n'
    same "$(cat notes)" 'namebatch: list:3: note: 7 rows are skipped for having no name or no count'
    reads 'ida=12' '{"name":"ida","count":12.0}\n{"name":null}\n{"name":"bo","count":null}\n'
    holds "$(cat notes)" '2 rows are skipped'
}

@test "what cannot be a name is refused" {
    fails 1 'list:1: a name must be a string' counts '{"name":true}\n'
    fails 1 'holds a NUL' counts '{"name":"a\\u0000"}\n'
    fails 1 'lone surrogate' counts '{"name":"a\\ud800"}\n'
    fails 1 'control character U+000A' counts 'Name,Count\n"Ida\nMary",5\n'
}

@test "--exclude and --min-count leave names out, in any letter case" {
    local table='Name,Count\n_RARES,90\nÉva,9\nIda,2\nIDA,2\nBo,3\n'
    reads 'bo=3 ida=4' "$table" --exclude _rares --exclude ÉVA
    reads 'eva=9 ida=4' "$table" --exclude _Rares --fold --min-count 4
}

@test "a row of totals, and INSEE's row of rare names, are left out with a note" {
    for table in 'Name,Count\nIda,5\nBo,2\nTotal,7\n' 'Name,Count\nTOTAL,7\nIda,5\nBo,2\n' \
        'Name,Count\nIda,5\nTotal,5\nBo,2\nTotal,2\nGrand total,7\n' \
        '{"name":"Ida","count":5}\n{"name":"Bo","count":2}\n{"name":"Total","count":7}\n'; do
        reads 'bo=2 ida=5' "$table"
        holds "$(cat notes)" "is no name, but stands for the other rows"
        same "$(namebatch encode -q list | jq -r .name | xargs)" "ida bo"
    done
    reads 'ida=5 sum=9 total=3' 'Name,Count\nSum,9\nIda,5\nTotal,3\n'
    reads 'ida=5' 'Name,Count\n_PRENOMS_RARES,1\nIda,5\n_PRENOMS_RARES,2\n'
    holds "$(cat notes)" "list:2: note: 2 rows are left out: '_PRENOMS_RARES'"
    { echo Name,Count && yes Ida,2 | head -n 5000 || true; } >many
    for total in 9999:2 10000:1; do
        { cat many && echo "Total,${total%:*}"; } >list
        same "$(FEEDMILL_BLOCK_SIZE=999 namebatch counts -q -j 3 list | wc -l)" "${total#*:}"
    done
}

@test "more names than the cache holds, of every length and much alike" {
    python3 -c '
for width in range(1, 18):
    for bits in range(min(2**width, 12000)):
        print(format(bits * 2654435761 % 2**width, f"0{width}b").translate({48: "a", 49: "b"}))' >list
    cat list list list | namebatch counts --to csv | tail -n +2 | cmp - <(sort list | sed 's/$/,3/')
}

@test "the published files agree with Python's csv module" {
    needs_corpus
    cat >expect.py <<'PYTHON'
import collections, csv, sys, unicodedata
path, separator, skip, name, count = sys.argv[1], sys.argv[2], *map(int, sys.argv[3:])
totals = collections.Counter()
for row in list(csv.reader(open(path, encoding="utf-8", newline=""), delimiter=separator))[skip:]:
    if row[name].strip() not in ("", "_PRENOMS_RARES") and (count < 0 or row[count]):
        text = unicodedata.normalize("NFC", row[name].strip()).replace("\u0130", "i").lower()
        totals[text] += 1 if count < 0 else int(row[count])
sys.stdout.reconfigure(encoding="utf-8")
csv.writer(sys.stdout, lineterminator="\n").writerows([("name", "count"), *sorted(totals.items())])
PYTHON
    local names=$CORPUS/names
    local flags=(--name-column 'Name,vorname,preusuel' --count-column 'Count,Count3,anzahl,nombre')
    while read -r file separator skip name count needs_flags; do
        python3 expect.py "$names/$file" "$separator" "$skip" "$name" "$count" >"$file.csv"
        namebatch counts --to csv "${flags[@]}" <"$names/$file" | cmp - "$file.csv"
        if [ -n "$needs_flags" ]; then
            fails 1 --count-column namebatch counts "$names/$file"
            namebatch counts --to csv --name-column $((name + 1)) --count-column $((count + 1)) \
                "$names/$file" | cmp - "$file.csv"
        else
            namebatch counts --to csv "$names/$file" | cmp - "$file.csv"
        fi
    done <<'FILES'
NationalNames_excerpt.csv , 1 1 4
SmallNames.txt , 1 1 4
yob2018.txt , 0 0 2
makemore_names.txt , 0 0 -1
berlin_mitte_2012.csv ; 1 0 1 flags
berlin_mitte_2023.csv ; 1 1 0 flags
insee_nat2020_years.csv ; 1 1 3 flags
ons_girls_2020_table6.csv , 6 1 2 flags
FILES
    namebatch counts "${flags[@]}" "$names"/* | cmp - <(namebatch counts ./*.csv)
}
