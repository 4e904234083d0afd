/*
 * What the user and the command say about the input, and what follows from that before any of it is
 * read.
 */
#ifndef FM_FORMAT_INPUT_H
#define FM_FORMAT_INPUT_H

#include "base/reporter.h"
#include "format/column_types.h"
#include "format/format.h"
#include "format/table/columns.h"
#include "format/table/settings.h"
#include "io/file_roles.h"
#include "io/source.h"
#include "json/path.h"

/* What becomes of a top-level array in the json format. */
typedef enum {
    FM_ARRAYS_KEPT,         /* it is one record */
    FM_ARRAYS_OPEN_SINGLE,  /* if a file starts with one, its elements are the file's records */
    FM_ARRAYS_OPEN_OBJECTS, /* the same, if a .json file or a marked pipe is one array of objects */
    FM_ARRAYS_OPEN_ALL,     /* the elements of every one are records */
} fm_arrays;

#define FM_DEFAULT_MAX_RECORD ((uint64_t)256 << 20)
#define FM_LARGEST_MAX_RECORD ((uint64_t)4000 << 20)

/* The files from `first` up to `end`. */
typedef struct {
    size_t first;
    size_t end;
} fm_file_share;

struct fm_input {
    /* From the command line. */
    const char *const *paths; /* none for standard input */
    size_t path_count;
    fm_file_share share;
    const char *encoding;
    uint64_t max_record; /* 0 for the default */
    fm_table_settings table;
    fm_sink *bad_records;       /* with `skips_bad`; may be NULL */
    const char *scratch_folder; /* NULL for TMPDIR */
    size_t block_size;          /* for the tests; 0 to let the pipeline choose */
    const fm_file_roles *files; /* all those of the run; may be NULL */
    fm_format format;
    bool allows_empty; /* see no_records.h */
    bool is_task;      /* it is one task's part of a job, and so may well be empty */
    bool has_share;    /* then all are regular files, and only those of `share` give records */
    bool zero_terminated;
    bool skips_bad; /* a line or row that cannot be decoded is no record */

    /* From the command. */
    const char *output_path; /* its extension comes before the fallback; may be NULL */
    const fm_path *list;     /* if a file starts with a large object, this list in it is opened */
    fm_format fallback;
    fm_arrays arrays;
    bool doubts_lone_record; /* these two: see lone_record.h */
    bool needs_many_records;
    bool hashes_lines;   /* so JSON Lines must not be taken for plain lines */
    bool passes_through; /* records will be written as they are, so all files must be alike */
    bool skips_cells;    /* no cell will be decoded, so rows of empty cells are records */
    bool by_content;     /* the text overrules the extension, and titles may top `no_header` rows */
    bool maps_files;     /* see `lasting` in fm_portion */
    const char *not_json_advice; /* in place of the usual word on -f; may be NULL */
    const fm_path *wanted_paths; /* if there are any, a format may leave out what is on none */
    size_t wanted_path_count;
    bool needs_all_types;            /* an output stores types, so even other tasks' files count */
    const fm_column_types *types;    /* if NULL, the reader finds them for its own copy */
    const fm_columns *first_columns; /* for a later step, if the chain reads a table with names */
    const struct fm_packing *raw_rows_for; /* see `ask_for_raw` in packing.h */
    fm_wait_hook before_wait;
    fm_reporter *reporter;

    const char *empty_pipe; /* from the reader, in its own copy; see no_records.h */
};

static inline size_t fm_input_count(const fm_input *input)
{
    return FM_MAX(input->path_count, (size_t)1);
}

static inline const char *fm_input_path(const fm_input *input, size_t index)
{
    return input->path_count == 0 ? "-" : input->paths[index];
}

/* The format of the files whose names say none. */
fm_format fm_input_default_format(const fm_input *input);

/* The format of one file, given that default. For a pipe, this may wait for its first byte. */
fm_format fm_input_format(const fm_input *input, size_t index, fm_format default_format);

/* Adds advice to the error for a first record that does not even start like JSON. */
void fm_suggest_format(const fm_input *input, fm_span record, fm_error *error);

/* The error for an input that was written to while it was being read. */
bool fm_refuse_changed_file(const char *source, fm_error *error);

/* The error for a record of any format that is over the limit. */
bool fm_refuse_long_record(uint64_t max_record, fm_error *error);

typedef struct {
    uint64_t bytes; /* in the regular files, as stored */
    bool all_regular;
} fm_input_size;

/* Checks, before anything is read, that every file is there and that the options fit them. */
bool fm_input_check(const fm_input *input, fm_input_size *size, fm_error *error);

#endif
