#include "io/file_kind.h"

#include "os/descriptor.h"
#include "text/letter_case.h"

/* A byte matches if it equals the magic's in the bits of the mask; with no mask, in all. */
typedef struct {
    const char *magic;
    const char *mask;
    size_t size;
    fm_compression compression;
    const char *refusal;
    const char *packed_as;
} signature;

enum {
    TAR_MAGIC_AT = 257,
    TAR_MAGIC_SIZE = 8,
};

#define TAR "is a tar archive; unpack it, or pipe one of its files in with 'tar -xOf ARCHIVE FILE'"
#define PARQUET "is Parquet, and text is needed here; convert it with 'deepmap cat'", ".parquet"
#define ARROW "is an Arrow or Feather file; save the table as Parquet, with its to_parquet method"
#define UTF_16 "is UTF-16; save it as UTF-8, or if it is an input, give --encoding utf-16"
#define UTF_32 "is UTF-32; save it as UTF-8, or if it is an input, give --encoding utf-32"

/* Where a magic number is plain letters, what must follow it is matched too, to spare text. */
static const signature signatures[] = {
    {"\x1f\x8b", NULL, 2, FM_COMPRESSION_GZIP, NULL, NULL},
    {"\x28\xb5\x2f\xfd", NULL, 4, FM_COMPRESSION_ZSTD, NULL, NULL},
    {"\x50\x2a\x4d\x18", "\xf0\xff\xff\xff", 4, FM_COMPRESSION_ZSTD, NULL, NULL},
    {"\xfd\x37zXZ\0", NULL, 6, FM_COMPRESSION_XZ, NULL, NULL},
    {"BZh01AY&SY", "\xff\xff\xff\xf0\xff\xff\xff\xff\xff\xff", 10, FM_COMPRESSION_BZIP2, NULL,
     NULL},
    {"BZh0\x17rE8P\x90", "\xff\xff\xff\xf0\xff\xff\xff\xff\xff\xff", 10, FM_COMPRESSION_BZIP2, NULL,
     NULL},
    {"PK\x03\x04", NULL, 4, 0,
     "is a zip archive; pipe it through 'unzip -p', or save a spreadsheet as CSV", NULL},
    {"PK\x05\x06", NULL, 4, 0, "is an empty zip archive", NULL},
    {"PAR1\x10", "\xff\xff\xff\xff\xf0", 5, 0, PARQUET},
    {"PAR1\x00", "\xff\xff\xff\xff\xf8", 5, 0, PARQUET},
    {"PAR1\0\0\0\0", "\xff\xff\xff\xff\0\0\0\xff", 8, 0, PARQUET}, /* encrypted columns */
    {"PARE\0\0\0\0", "\xff\xff\xff\xff\0\0\0\xff", 8, 0, PARQUET},
    {"ARROW1\0\0", NULL, 8, 0, ARROW, NULL},
    {"\xff\xff\xff\xff\0\0\0\0", "\xff\xff\xff\xff\x07\0\0\xff", 8, 0, ARROW, NULL}, /* a stream */
    {"WARC/1.0\r\n", "\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff", 10, 0, NULL,
     NULL}, /* only awaited */
    {"\xff\xfe\0\0", NULL, 4, 0, UTF_32, NULL},
    {"\0\0\xfe\xff", NULL, 4, 0, UTF_32, NULL},
    {"\xff\xfe", NULL, 2, 0, UTF_16, NULL},
    {"\xfe\xff", NULL, 2, 0, UTF_16, NULL},
};

/*
 * The magic number, POSIX's or GNU's, follows the first member's name. More bytes are awaited only
 * after the NULs that pad that name, so that text from a slow pipe is not held up.
 */
static fm_file_kind tar_kind_of(fm_span start)
{
    if (start.size < TAR_MAGIC_AT + TAR_MAGIC_SIZE) {
        return (fm_file_kind){.undecided = memmem(start.data, start.size, "\0\0\0", 3) != NULL};
    }
    const char *magic = start.data + TAR_MAGIC_AT;
    const bool is_tar = memcmp(magic, "ustar\00000", TAR_MAGIC_SIZE) == 0 ||
                        memcmp(magic, "ustar  ", TAR_MAGIC_SIZE) == 0;
    return (fm_file_kind){.refusal = is_tar ? TAR : NULL};
}

fm_file_kind fm_file_kind_of(fm_span start)
{
    fm_file_kind kind = {0};
    for (const signature *known = signatures; known < signatures + FM_COUNT(signatures); known++) {
        bool matches = true;
        for (size_t i = 0; matches && i < FM_MIN(start.size, known->size); i++) {
            const int mask = known->mask == NULL ? 0xff : (uint8_t)known->mask[i];
            matches = ((start.data[i] ^ known->magic[i]) & mask) == 0;
        }
        if (matches && start.size >= known->size) {
            return (fm_file_kind){known->compression, known->refusal, known->packed_as,
                                  kind.undecided};
        }
        kind.undecided |= matches;
    }
    return kind.undecided ? kind : tar_kind_of(start);
}

bool fm_file_is_packed(int descriptor)
{
    char start[16];
    return fm_read_at(descriptor, 0, start, sizeof start) &&
           fm_file_kind_of((fm_span){start, sizeof start}).packed_as != NULL;
}

bool fm_name_is_packed(const char *path)
{
    const fm_span extension = fm_extension_of(path);
    bool found = false;
    for (const signature *known = signatures; known < signatures + FM_COUNT(signatures); known++) {
        found |= known->packed_as != NULL && fm_same_name(extension, fm_span_of(known->packed_as));
    }
    return found;
}

static fm_span last_extension(fm_span path)
{
    size_t at = path.size;
    while (at > 0 && path.data[at - 1] != '.' && path.data[at - 1] != '/') {
        at--;
    }
    return fm_span_after(path, at > 0 && path.data[at - 1] == '.' ? at - 1 : path.size);
}

/* The place of the extension in the list, in any letter case, or FM_NONE. */
static size_t find_extension(fm_span extension, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (list[i] != NULL && fm_same_name(extension, fm_span_of(list[i]))) {
            return i;
        }
    }
    return FM_NONE;
}

fm_compression fm_compression_of_name(const char *path)
{
    static const char *const extensions[] = {[FM_COMPRESSION_GZIP] = ".gz",
                                             [FM_COMPRESSION_ZSTD] = ".zst",
                                             [FM_COMPRESSION_XZ] = ".xz",
                                             [FM_COMPRESSION_BZIP2] = ".bz2"};
    const size_t found =
        find_extension(last_extension(fm_span_of(path)), extensions, FM_COUNT(extensions));
    return found == FM_NONE ? FM_COMPRESSION_NONE : (fm_compression)found;
}

fm_span fm_extension_of(const char *path)
{
    fm_span name = fm_span_of(path);
    if (fm_compression_of_name(path) != FM_COMPRESSION_NONE) {
        name.size -= last_extension(name).size;
    }
    return last_extension(name);
}

bool fm_check_output_name(const char *path, fm_error *error)
{
    static const char *const foreign[] = {".xz",    ".bz2",  ".lz4", ".zip",
                                          ".arrow", ".xlsx", ".wet", ".warc"};
    size_t found = find_extension(last_extension(fm_span_of(path)), foreign, FM_COUNT(foreign));
    if (found == FM_NONE) {
        found = find_extension(fm_extension_of(path), foreign, FM_COUNT(foreign));
    }
    if (found == FM_NONE && fm_name_is_packed(path)) {
        return fm_fail_usage(error,
                             "this output is text, so cannot be a %s file; give it another name",
                             FM_SHOW(fm_extension_of(path)));
    }
    return found == FM_NONE ||
           fm_fail_usage(
               error, "cannot write %s files; use a text format, with .gz or .zst to compress it",
               foreign[found]);
}

bool fm_check_text_name(const char *path, fm_error *error)
{
    enum {
        TENSORS = 3, /* the first so many are files that chunk can write */
    };
    static const char *const binary[] = {
        ".bin",    ".idx",      ".npy",       ".npz",         ".tar",     ".tgz",
        ".pt",     ".pth",      ".ckpt",      ".h5",          ".hdf5",    ".keras",
        ".onnx",   ".gguf",     ".pb",        ".mat",         ".pkl",     ".pickle",
        ".joblib", ".tfrecord", ".tfrecords", ".safetensors", ".feather", ".orc",
        ".avro",   ".msgpack",  ".sqlite",    ".duckdb",      ".xls",     ".7z"};
    const size_t found =
        path == NULL ? FM_NONE : find_extension(fm_extension_of(path), binary, FM_COUNT(binary));
    return found == FM_NONE ||
           fm_fail_usage(error,
                         "'%s' would get text, but %s names a binary format; %send the name in "
                         ".jsonl, .csv or .txt, or insist with --to",
                         FM_SHOW_TEXT(path), binary[found],
                         found < TENSORS ? "write numbers with 'chunk --tensor', " : "");
}
