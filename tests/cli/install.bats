#!/usr/bin/env bats
# Installing from the tarball, the package and a clone, each outside the checkout.
load setup

# Nothing is inherited from the make that runs the tests. Unoptimised builds keep this quick.
fresh_make() {
    env -u MAKEFLAGS -u MAKELEVEL -u BUILD make -s -j"$(nproc)" CFLAGS=-O0 "$@"
}

runs_main_pipeline() {
    local bin=$1/bin
    same "$("$bin/shuffle" -s 1 -n 2 "$1/share/doc/feedmill/sample/tokens.jsonl" | "$bin/chunk" -l 2 |
        "$bin/deepmap" collate)" '{"id":[9,10],"input_ids":[[82],[46,87,46,78]],"label":[1,1]}'
    same "$("$bin/deepmap" measure --at text "$1/share/doc/feedmill/sample/crawl.warc.wet" \
        'then' filter --at measures --schema gopher | wc -l)" 5
}

@test "the tarball installs under DESTDIR and PREFIX, uninstalls, and makes a package" {
    needs_plain_build
    fresh_make -C "$ROOT" dist BUILD="$PWD"
    tar -xzf feedmill-*.tar.gz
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

@test "a clone installs" {
    needs_plain_build
    [ -e "$ROOT/.git" ] || skip "not a git checkout"
    git clone -q "$ROOT" clone
    fresh_make -C clone install PREFIX="$PWD/kit"
    rm -rf clone
    runs_main_pipeline kit
}
