# For the tests of shuffle's stages, which use the folder `work`.
# shellcheck shell=bash

# task STAGE I/N ARGUMENT...
task() {
    shuffle --stage "$1" --task "$2" --work work "${@:3}"
}

# stage STAGE N ARGUMENT...: all its tasks, the last first.
stage() {
    local i
    for ((i = $2 - 1; i >= 0; i--)); do task "$1" "$i/$2" "${@:3}" || return; done
}

# stages N ARGUMENT...: a whole job, from an empty `work` and `out`, with ./manifest for its output.
stages() {
    rm -rf work out
    stage count "$@" && stage scatter "$@" && stage gather "$@" >manifest
}

# Five files of unequal length, one empty and one with no last line end.
make_lines() {
    seq 1000 >1.txt
    : >2.txt
    seq 1001 1010 >3.txt
    printf 'a\377\n\n\0b\r\nlast' >4.txt
    seq 2001 5000 >5.txt
}

hidden_files() {
    find . -name '.*.part' | sort
}
