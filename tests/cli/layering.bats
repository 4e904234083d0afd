#!/usr/bin/env bats
# The source keeps to the layers that feedmill-internals(7) lists.
load setup

LAYERS='base text random os io json format flow store stage token jinja chat quality'

# wrong_includes: the includes under ./lib and ./cmd that break the rule. A shared folder may
# include from itself and those before it; cmd/cli from all of those; and a command's own files from
# all of those and their own folder. cmd/steps joins three commands, and their programs include it.
# Nothing in lib includes from cmd.
wrong_includes() {
    local commands
    commands=$(basename -s .c cmd/*.c | xargs)
    grep -rHn '^ *# *include *"' lib cmd | awk -F '"' -v layers="$LAYERS cli" -v commands="$commands" '
        BEGIN {
            last = split(layers, names, " ")
            for (i = 1; i <= last; i++) rank[names[i]] = i
            for (i = split(commands, names, " "); i > 0; i--) rank[names[i]] = last + 1
        }
        {
            split($1, path, "[/.]")
            from = path[2]
            to = split($2, header, "/") > 1 ? header[1] : from
            known = from in rank && to in rank && $2 !~ /\.\./
            if (from == "steps" && to ~ /^(steps|cli|deepmap|chunk|shuffle|format)$/ && $2 !~ /\.\./ ||
                to == "steps" && $1 ~ /^cmd\/(deepmap|chunk|shuffle)\.c/)
                next
            if (!known || (from != to && rank[to] >= rank[from]) || (path[1] == "lib" && to == "cli"))
                print
        }' | sort
}

@test "a folder includes only from those above it, and no command's folder from another's" {
    cd "$ROOT"
    gives '' wrong_includes
}

@test "the check of the layers finds each kind of wrong include" {
    include() { mkdir -p "${1%/*}" && echo "#include \"$2\"" >"$1"; }
    include cmd/chunk.c chunk/chunk.h
    include cmd/shuffle.c cli/cli.h
    include lib/chunk/split/a.c flow/block.h
    include lib/io/a.c os/child.h
    gives '' wrong_includes
    for wrong in lib/os/b.c:io/source.h lib/chunk/b.c:shuffle/run.h lib/store/b.h:chunk/keys.h \
        lib/chunk/b.c:cli/cli.h cmd/cli/b.c:chunk/chunk.h cmd/deepmap.c:chunk/chunk.h \
        lib/chunk/b.c:steps/steps.h cmd/steps/b.c:namebatch/list.h \
        lib/os/b.c:os/../io/sink.h lib/other/b.c:base/span.h; do
        include "${wrong%:*}" "${wrong#*:}"
        same "$(wrong_includes)" "${wrong%:*}:1:#include \"${wrong#*:}\""
        rm "${wrong%:*}"
    done
}

# doubled_types: the names that typedefs in more than one header under ./lib and ./cmd define.
doubled_types() {
    grep -rHoP --include='*.h' '^(\} |typedef [^(]*?(\(\*)?)\K\bfm_\w+(?=(\[\w*\])?;|\)?\((?!\*))' lib cmd |
        sort -u | cut -d: -f2 | sort | uniq -d
}

@test "no two headers define a type of the same name" {
    cd "$ROOT"
    gives '' doubled_types
}

@test "the check of the types finds each kind of typedef" {
    mkdir lib cmd
    printf '%s\n' 'typedef int fm_a;' 'typedef long fm_a;' 'typedef bool fm_b(int size);' >lib/a.h
    echo 'typedef bool fm_c(int size);' >cmd/b.h
    gives '' doubled_types
    for again in '} fm_a;' 'typedef struct fm_a fm_a;' 'typedef char *fm_a(void);' \
        'typedef void (*fm_a)(void);' 'typedef char fm_a[4];'; do
        echo "$again" >cmd/b.h
        same "$(doubled_types)" fm_a
    done
}
