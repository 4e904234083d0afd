#!/usr/bin/env bats
# Outputs on a stand-in for Mountpoint for Amazon S3, which covers every path with "bucket" in it.
load setup

# With RENAMES set it renames, as for a directory bucket.
setup_bucket() {
    mkdir bucket
    cc -shared -fPIC -D_GNU_SOURCE -x c -o store.so - <<'END'
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>
static int is_stored(int file) {
    char link[64], path[4096] = "";
    sprintf(link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "bucket");
}
static int refuse(int cause) { errno = cause; return -1; }
int fstatfs(int file, struct statfs *status) {
    status->f_type = is_stored(file) ? 0x65735546 : 0;
    return 0;
}
int statfs(const char *path, struct statfs *status) {
    int file = open(path, O_PATH);
    return file < 0 ? -1 : fstatfs(file, status) + close(file);
}
int renameat2(int a, const char *from, int b, const char *to, unsigned flags) {
    return !getenv("RENAMES") && (strstr(to, "bucket") || is_stored(b))
        ? refuse(ENOSYS) : syscall(SYS_renameat2, a, from, b, to, flags);
}
int renameat(int a, const char *from, int b, const char *to) { return renameat2(a, from, b, to, 0); }
int rename(const char *from, const char *to) { return renameat(AT_FDCWD, from, AT_FDCWD, to); }
ssize_t pwrite(int file, const void *bytes, size_t size, off_t at) {
    struct stat status;
    return is_stored(file) && fstat(file, &status) == 0 && (at != status.st_size || !status.st_nlink)
        ? refuse(EINVAL) : syscall(SYS_pwrite64, file, bytes, size, at);
}
__typeof__(pwrite64) pwrite64 __attribute__((alias("pwrite")));
__typeof__(statfs64) statfs64 __attribute__((alias("statfs")));
__typeof__(fstatfs64) fstatfs64 __attribute__((alias("fstatfs")));
END
    stored() { ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=$PWD/store.so "$@"; }
}

@test "a mount that cannot rename is refused before the input is read" {
    setup_bucket
    echo '{"a":' >bad.jsonl
    ln -s bucket/file link
    cause="cannot rename a file here"
    fails 1 "bucket/: $cause" stored deepmap snake bad.jsonl -o bucket/out.jsonl
    fails 1 "$cause" stored deepmap snake bad.jsonl -o link
    fails 1 "$cause" stored deepmap snake bad.jsonl --bad-records bucket/bad
    fails 1 "$cause" stored deepmap snake bad.jsonl 'then' filter --at a --min 1 --rejects bucket/r
    fails 1 "$cause" stored chunk -l 1 bad.jsonl -o 'bucket/new/{n}/data.jsonl'
    echo 1 >good.jsonl
    plan=(stored shuffle --stage plan --task 0/2 -s 1 good.jsonl)
    fails 1 "$cause" "${plan[@]}" --work work -o 'bucket/{n}.jsonl'
    fails 1 "$cause" "${plan[@]}" --work bucket/work -o 'out/{n}.jsonl'
    fails 1 "not an object store's mount" stored shuffle -T bucket bad.jsonl
    same "$(ls -A bucket)" ""
    seq 3 | stored shuffle -s 1 >bucket/redirected
    same "$(sort bucket/redirected | xargs)" "1 2 3"
}

@test "a mount that renames takes outputs, but no format whose header is filled in last" {
    setup_bucket
    export RENAMES=1
    echo '[1,2]' | stored chunk --tensor . -o bucket/a.bin >/dev/null
    fails 1 "cannot go back to fill in" stored chunk --tensor . -o bucket/a.npy <<<'[1,2]'
    same "$(ls -A bucket)" a.bin
}

@test "a prune on a mount that cannot rename names the cause, and removes nothing" {
    setup_bucket
    for step in 1 2; do echo weights >"bucket/step_$step.bin"; done
    touch -d '1 hour ago' bucket/*
    fails 1 "an object store's mount" stored modelname prune --keep 1 --delete bucket
    same "$(ls -Am bucket)" "step_1.bin, step_2.bin"
}
