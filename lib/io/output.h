/*
 * An output that appears whole or not at all. A file is written under a hidden name beside its
 * target and renamed, so it may also be an input. Standard output, a device and a FIFO are written
 * directly. A name ending in .gz or .zst is compressed.
 *
 *     fm_output output = {0};
 *     ok = fm_output_open(&output, path, &options, error) &&
 *          fm_sink_write(&output.sink, bytes, error) && fm_output_commit(&output, error);
 *     fm_output_close(&output);
 *
 * Closing without a commit (see commit.h) removes the hidden file and leaves the target as it was.
 * An output must not move in memory while it is open.
 */
#ifndef FM_IO_OUTPUT_H
#define FM_IO_OUTPUT_H

#include "io/sink.h"
#include "io/source.h"
#include "os/cleanup.h"

typedef struct {
    bool keep_existing; /* refuse to replace a file, with a message that names --force */
    bool checksum;
    size_t buffer_size;   /* 0 for the default */
    bool durable;         /* once committed, the file and its name outlast a power cut */
    bool in_set;          /* it is one of many, which are settled and synced later */
    bool background;      /* see fm_sink_options */
    bool is_one_of_many;  /* the same */
    const char *template; /* if not NULL, its extension counts and not that of the path */
    int level;            /* of compression; 0 for the default */
    bool is_packed;       /* the bytes have a format of their own, which its name may say */
} fm_output_options;

/* What had an output's name before the commit. */
typedef enum {
    FM_OLD_FILE_NONE,
    FM_OLD_FILE_KEPT,
    FM_OLD_FILE_LOST, /* as where the file system has no hard links */
} fm_old_file;

typedef struct fm_output {
    fm_sink sink;
    const char *name;
    char *target; /* where the symlinks lead; NULL if written directly */
    char *hidden;
    fm_cleanup cleanup;
    struct fm_output *next; /* these two: see commit.h */
    fm_old_file old_file;
    int descriptor;
    bool is_open;
    bool replaces;
    bool keep_existing;
    bool durable;
    bool in_set;
} fm_output;

/* NULL or "-" is standard output. `path` must outlive the output. */
bool fm_output_open(fm_output *output, const char *path, const fm_output_options *options,
                    fm_error *error);

/* Writes and closes the file but leaves it hidden, for sets that appear together. */
bool fm_output_finish(fm_output *output, fm_error *error);

/*
 * With `in_set`, finishing may leave the last bytes to the pool. The first waits for those, and
 * closes the file. The second, on any thread, then waits until the file is on the disk.
 */
bool fm_output_settle(fm_output *output, fm_error *error);
bool fm_output_sync(const fm_output *output, fm_error *error);

/* An unfinished direct output is flushed, so that what came before a failure is not torn. */
void fm_output_close(fm_output *output);

/* For a reader, so that `tail -f` works. The output need not be open yet. */
fm_wait_hook fm_output_wait_hook(fm_output *output);

/* Whether the name stands for what the shell has opened, which a rename would cut off. */
bool fm_names_descriptor(const char *path);

/* Makes this text the whole of standard output. */
bool fm_print(fm_span text, fm_error *error);

/* The error that `keep_existing` gives, for callers that look ahead. */
bool fm_output_check_absent(const char *path, fm_error *error);

/* Appends what every process's hidden name for this path starts with, its folder included. */
bool fm_output_hidden_stem(const char *path, fm_buffer *stem, fm_error *error);

/* That start of a hidden name; empty for any other name. */
fm_span fm_stem_of_hidden(fm_span name);

enum {
    FM_HOST_DIGITS = 5, /* at the start of a mark; the rest are drawn at random */
};

typedef struct {
    char text[13];
} fm_run_mark;

/* What tells this process's hidden names, STEM.MARK.part, from those of any other. */
bool fm_output_run_mark(fm_run_mark *mark, fm_error *error);

#endif
