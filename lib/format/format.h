/*
 * The record formats. Each is one table of methods: how to find records, decode them and encode
 * them. Commands ask those; they do not test which format they have.
 */
#ifndef FM_FORMAT_FORMAT_H
#define FM_FORMAT_FORMAT_H

#include "format/column_types.h"
#include "format/lines/frame.h"
#include "io/sink.h"
#include "json/node.h"

typedef enum {
    FM_FORMAT_UNKNOWN,
    FM_FORMAT_LINES,
    FM_FORMAT_JSONL,
    FM_FORMAT_JSON,
    FM_FORMAT_CSV,
    FM_FORMAT_TSV,
    FM_FORMAT_PARQUET,
    FM_FORMAT_WET, /* this and the next are only read */
    FM_FORMAT_TEXT,
    FM_FORMAT_NPY, /* from here on tensors, which are only written */
    FM_FORMAT_BIN,
    FM_FORMAT_LLMC,
    FM_FORMAT_MEGATRON,
} fm_format;

/* From FM_FORMAT_LINES on, and ended by NULL. */
extern const char *const fm_format_names[];
extern const char *const fm_written_format_names[];

typedef struct fm_input fm_input;                     /* input.h */
typedef struct fm_input_file fm_input_file;           /* portion.h */
typedef struct fm_portion fm_portion;                 /* portion.h */
typedef struct fm_decoder fm_decoder;                 /* decoder.h */
typedef struct fm_encoder fm_encoder;                 /* encoder.h */
typedef struct fm_packing_methods fm_packing_methods; /* packing.h */

typedef enum {
    FM_CUT_FAILED,     /* the portion may hold the records before the fault */
    FM_CUT_NEEDS_MORE, /* fill the source and call again */
    FM_CUT_MADE,
    FM_CUT_ENDED, /* the portion is the file's last, and may be empty */
} fm_cutting;

/* What is marked "may be NULL" has nothing to do in some formats. */
typedef struct {
    const char *extensions[2];
    bool holds_json;  /* records are JSON text, so values have types */
    bool has_columns; /* records are rows of cells under a header */
    bool has_lists;   /* see number_lists.h */
    bool has_types;   /* its files store their columns' types, and show it in their first bytes */
    bool is_array;    /* a file is one: each encoded record starts with the comma before it */

    /* Reading, in turn, on the main thread. `open` may wait for input, and may be NULL. */
    bool (*open)(fm_input_file *file, fm_error *error);
    fm_cutting (*cut)(fm_input_file *file, fm_portion *portion, fm_error *error);
    void (*close)(fm_input_file *file); /* only if it has a `state` */

    /* If it `has_types`: those of all the input, once the first file is open. */
    bool (*describe)(const fm_input *input, const fm_input_file *first, fm_column_types **types,
                     fm_error *error);
    void (*forget)(fm_column_types *types);

    /* Reading, on any thread. `find` adds at least one record to the portion, or ends. */
    fm_next (*find)(fm_portion *portion, fm_decoder *decoder, fm_error *error);
    /* FM_NEXT_END for what is no record, such as a blank line. May be NULL. */
    fm_next (*judge)(fm_decoder *decoder, fm_error *error);
    /* Appends the decoder's record as JSON. NULL if it `holds_json`. */
    bool (*add_value)(fm_decoder *decoder, fm_buffer *out, fm_error *error);

    /* Writing. `encode` runs on any thread, and `end`, which may be NULL, in turn. */
    bool (*encode)(fm_encoder *encoder, const fm_json *value, fm_buffer *out, fm_error *error);
    bool (*end)(fm_encoder *encoder, fm_sink *sink, fm_error *error);
    const fm_packing_methods *packing; /* in place of `end`, for encoded JSON Lines */
} fm_format_methods;

extern const fm_format_methods fm_lines_format, fm_json_lines_format, fm_json_format, fm_csv_format,
    fm_tsv_format, fm_wet_format, fm_text_format, fm_tensor_format, fm_indexed_tensor_format;

/* For FM_FORMAT_UNKNOWN, all is zero. */
const fm_format_methods *fm_format_methods_of(fm_format format);

/* The row that can `describe` its types, or NULL if this command links none. */
const fm_format_methods *fm_typed_format(void);

/* Fills the row of a format that not every command links. Until then it is refused. */
void fm_format_link(fm_format format, const fm_format_methods *methods);

static inline const char *fm_format_name(fm_format format)
{
    return fm_format_names[format - FM_FORMAT_LINES];
}

static inline bool fm_format_is_table(fm_format format)
{
    return fm_format_methods_of(format)->has_columns;
}

static inline bool fm_format_is_json(fm_format format)
{
    return fm_format_methods_of(format)->holds_json;
}

/* By the extension, in any letter case. The path may be NULL. */
fm_format fm_format_of_name(const char *path);

/* How an output is packed, by --to or else by its name; NULL if it is text. */
static inline const fm_packing_methods *fm_packing_of(const char *path, fm_format to)
{
    return fm_format_methods_of(to != FM_FORMAT_UNKNOWN ? to : fm_format_of_name(path))->packing;
}

/* Before the first byte: if the descriptor is a pipe, tells its reader. JSON means one array. */
void fm_format_announce(fm_format format, int descriptor);

/* What the writer of a pipe has announced, once its first byte has come. The path may be "-". */
fm_format fm_format_of_pipe(const char *path);

/* Whether records of these two formats can stand in one file as they are. */
bool fm_formats_mix(fm_format a, fm_format b);

#endif
