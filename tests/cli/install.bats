#!/usr/bin/env bats
# Installing from the tarball, the package and a clone, each outside the checkout.
load setup

# Nothing is inherited from the make that runs the tests. Unoptimised builds keep this quick.
fresh_make() {
    env -u MAKEFLAGS -u MAKELEVEL -u BUILD make -s -j"$(nproc)" CFLAGS=-O0 "$@"
}

# runs_main_pipeline PREFIX [SAMPLE]: the schemas must be found through a link to the command too.
runs_main_pipeline() {
    local bin=$1/bin sample=${2:-$1/share/doc/feedmill/sample} command
    same "$("$bin/shuffle" -s 1 -n 2 "$sample/tokens.jsonl" | "$bin/chunk" -l 2 |
        "$bin/deepmap" collate)" '{"id":[9,10],"input_ids":[[82],[46,87,46,78]],"label":[1,1]}'
    ln -sf "$PWD/$bin/deepmap" linked
    for command in "$bin/deepmap" ./linked; do
        same "$("$command" measure --at text "$sample/crawl.warc.wet" \
            'then' filter --at measures --schema gopher | wc -l)" 5
    done
}

@test "the tarball installs under DESTDIR and PREFIX, uninstalls, and makes a package" {
    needs_plain_build
    fresh_make -C "$ROOT" dist BUILD="$PWD"
    tar -xzf feedmill-*.tar.gz
    mv feedmill-*/ "feedmill-with a space"
    fresh_make -C feedmill-*/ install DESTDIR="$PWD/the stage" PREFIX=/opt/kit
    kit="the stage/opt/kit"
    runs_main_pipeline "$kit"
    same "$(cd "$kit/bin" && echo *)" \
        "chunk deepmap feedmill-slurm modelname namebatch scopegen shuffle"
    same "$(cd "$kit/share/man" && printf '%s\n' */* | cut -d / -f 2 | sort)" "$(ls "$ROOT/man")"
    [ -f "$kit/share/man/man5/feedmill-formats.5" ]
    for script in "$kit"/share/bash-completion/completions/*; do bash -n "$script"; done
    for script in "$kit"/share/zsh/site-functions/*; do zsh -n "$script"; done
    fresh_make -C feedmill-*/ uninstall DESTDIR="$PWD/the stage" PREFIX=/opt/kit
    same "$(find "the stage" -not -type d)" ""

    command -v dpkg-deb || skip "no dpkg here"
    fresh_make -C feedmill-*/ deb
    dpkg-deb -x feedmill-*/build/feedmill_*.deb unpacked
    same "$(ls unpacked)" usr
    runs_main_pipeline unpacked/usr
    same "$(dpkg-deb -f feedmill-*/build/feedmill_*.deb Conflicts)" biosquid
    depends=$(dpkg-deb -f feedmill-*/build/feedmill_*.deb Depends)
    for library in libc6 libcsv libjansson libutf8proc libxxhash libzstd zlib1g; do
        holds "$depends" $library
    done
}

@test "a clone installs, with no tests folder too, and is linked again for new LDFLAGS" {
    needs_plain_build
    [ -e "$ROOT/.git" ] || skip "not a git checkout"
    git clone -q "$ROOT" clone
    rm -r clone/tests
    same "$(fresh_make -C clone install PREFIX="$PWD/kit" 2>&1)" ""
    touch before
    fresh_make -C clone LDFLAGS=-s
    [ "$(wc -c <clone/build/bin/chunk)" -lt "$(wc -c <kit/bin/chunk)" ]
    same "$(find clone/build -name '*.o' -newer before)" ""
    rm -rf clone
    runs_main_pipeline kit "$DATA/sample"
}

@test "another compiler or other flags compile again, and the same ones do not" {
    compiles() {
        env -u MAKEFLAGS -u MAKELEVEL make -C "$ROOT" BUILD="$BATS_TEST_TMPDIR/build" CC=gcc \
            CFLAGS=-O0 "$@" "$BATS_TEST_TMPDIR/build/lib/os/installed.o" | awk '/^CC / { n++ } END { print n + 0 }'
    }
    unset V
    same "$(compiles)" 1
    for change in CC=cc CFLAGS=-O1 CPPFLAGS=-DA "CPPFLAGS=-DA='\"a; b\"'"; do
        same "$(compiles "$change") $(compiles "$change") $(compiles)" "1 0 1"
    done
}
