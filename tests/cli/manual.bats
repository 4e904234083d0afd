#!/usr/bin/env bats
# The manual says what the commands do.
load setup

commands() {
    local source
    for source in "$ROOT"/cmd/*.c; do basename "$source" .c; done
}

@test "every example in the README and the man pages gives what it shows" {
    for page in "$ROOT"/README.md "$ROOT"/man/*; do
        folder=$BATS_TEST_TMPDIR/$(basename "$page")
        cp -R "$DATA/sample" "$folder"
        ln -s "$ROOT/tests" "$folder/tests"
        echo "$page"
        (cd "$folder" && "$ROOT/tests/tools/run-examples" "$page")
    done
}

@test "the tour runs, and ends its whole job with shards" {
    holds "$("$ROOT/tests/demo")" '{"path":"train-00001.bin"'
}

verbs_of_deepmap() {
    deepmap --help | sed -n '/^Usage:/,/^Options of verbs:/s/^  \([a-z][a-z0-9-]*\) .*/\1/p'
}

# A verb of deepmap has options of its own, and may stand in a page on its subject.
all_help() {
    "$1" --help
    [ "$1" != deepmap ] || verbs_of_deepmap | xargs -I {} deepmap {} --help
}

# The options that commands share are in two pages of their own.
pages_of() {
    [ "$1" != deepmap ] || cat "$ROOT"/man/feedmill-*.7
    cat "$ROOT"/man/{"$1.1",feedmill.7,feedmill-parquet.7}
}

@test "every option in --help is in the command's pages" {
    for command in $(commands); do
        page=$(pages_of "$command" | sed 's/\\-/-/g')
        options=$(all_help "$command" | sed -n 's/^  \(-., \|    \)--\([a-z0-9-]*\).*/\2/p' | sort -u)
        holds "$options" version
        for option in $options; do
            grep -qE -- "^\.(.* )?Fl( .* ,)? -$option( |$)" <<<"$page" || same "$command.1 lacks --$option" ""
        done
    done
}

@test "every verb of deepmap has an example in its --help that runs, and that its page shows" {
    cp "$DATA"/sample/* .
    verbs=$(verbs_of_deepmap)
    index=$(sed -n '/^This page has the verbs/,/^\.Ss/p' "$ROOT/man/deepmap.1" | tr -d ,. | tr ' ' '\n')
    pages=$(pages_of deepmap)
    holds "$(xargs <<<"$verbs")" "cat items"
    holds "$verbs" fusable
    for verb in $verbs; do
        grep -qxF -- "$verb" <<<"$index" || same "the table of deepmap.1 lacks $verb" ""
        example=$(deepmap "$verb" --help | sed -n '/^Examples:$/{n;s/^  //p}')
        holds "${example/ then / deepmap } " "deepmap $verb "
        bash -e -o pipefail -c "$example" </dev/null >output
        [ -s output ]
        grep -qxF -- "\$ $example" <<<"$pages" || same "the manual lacks $example" ""
    done
}
