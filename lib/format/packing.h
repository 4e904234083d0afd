/*
 * Writing a format whose files are not just their records' text, as Parquet's are not. Records
 * reach it in order, on the main thread, as JSON Lines or, for a tensor, as its values.
 *
 * A packing is what all the files of a run share, such as their schema. It may have to see every
 * record before it is settled. A command that can show it the records first says so; otherwise
 * there must be only one file, whose packer puts the records aside until it ends.
 *
 *     packing = methods->open(&settings, error); methods->learn(packing, &origin, error);
 *     for each file: packer = methods->begin(packing, sink, error); put ...; end; drop;
 *     methods->close(packing);
 */
#ifndef FM_FORMAT_PACKING_H
#define FM_FORMAT_PACKING_H

#include "format/input.h"

#define FM_DEFAULT_ROW_GROUP_BYTES ((uint64_t)64 << 20)

typedef enum {
    FM_CODEC_DEFAULT,
    FM_CODEC_SNAPPY,
    FM_CODEC_ZSTD,
    FM_CODEC_GZIP,
    FM_CODEC_NONE,
} fm_codec_choice;

/* What the user says about writing a format that stores types. Zeroed ones are the defaults. */
typedef struct {
    fm_codec_choice codec;
    int level;
    uint64_t row_group_bytes;
    const char *types_from;
    bool infers_types; /* even where they were lost on the way, or tasks may disagree */
    const char *const *json_columns;
    size_t json_column_count;
    const char *scratch_folder; /* NULL for TMPDIR */
} fm_packing_settings;

typedef struct fm_packing fm_packing;
typedef struct fm_packer fm_packer;

/* Where a record came from. With no source, the records that are written are counted instead. */
typedef struct {
    const char *source; /* must outlive the packing */
    uint64_t line;
} fm_record_place;

typedef enum {
    FM_SHOWS_NONE,  /* records are only put */
    FM_SHOWS_FIRST, /* all are shown before a file begins, unless the packing is settled */
    FM_SHOWS_NEVER, /* other processes write files of the same set, from other records */
} fm_showing;

/* What a command knows of its records before the first. */
typedef struct {
    const fm_input *input;
    const fm_input_file *first; /* as the reader has just opened it */
    bool keeps_records;         /* each is a record of the input, unchanged */
    fm_showing showing;
    const fm_column_types *types; /* of these records */
    fm_column_types *first_types; /* of the input's, which a writer may tell what it needs */
    bool keeps_order;             /* there is one for each record of the input, in its order */
} fm_record_origin;

/* What a manifest says of a tensor. */
typedef struct {
    const char *dtype; /* NULL for any other file */
    uint64_t count;
} fm_packed_values;

/* What gives a pointer gives NULL on failure. An error about a record has its place. */
struct fm_packing_methods {
    fm_packing *(*open)(const fm_packing_settings *settings, fm_error *error);
    bool (*learn)(fm_packing *packing, const fm_record_origin *origin, fm_error *error);
    bool (*is_settled)(const fm_packing *packing);
    /* This and `put` take whole lines; the last may lack its end. `place` is the first's. */
    bool (*show)(fm_packing *packing, fm_span lines, fm_record_place place, fm_error *error);
    void (*close)(fm_packing *packing);

    fm_packer *(*begin)(fm_packing *packing, fm_sink *sink, fm_error *error);
    bool (*put)(fm_packer *packer, fm_span lines, fm_record_place place, fm_error *error);
    bool (*end)(fm_packer *packer, fm_error *error);
    void (*drop)(fm_packer *packer); /* harmless on NULL */

    /* The rest may be NULL. */

    /*
     * After `learn`, for a command that only moves whole records and never looks into one. It may
     * change the input to give them in a form that `put` takes more quickly, and that is not text.
     */
    bool (*ask_for_raw)(fm_packing *packing, fm_input *input, fm_error *error);
    /* For a run that has failed: false if an earlier record did. `packer` may be NULL. */
    bool (*catch_up)(fm_packing *packing, fm_packer *packer, fm_error *error);
    fm_packed_values (*describe)(const fm_packer *packer);
    /* An index is a second file, written after the first has ended. */
    const char *index_extension;
    bool (*write_index)(fm_packer *packer, fm_sink *sink, fm_error *error);
};

#endif
