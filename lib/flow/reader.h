/*
 * The records of all the input files, in order, in any format. It joins the files to the pipeline.
 *
 *     fm_reader reader;
 *     if (fm_reader_open(&reader, &input, error)) {
 *         reader.work = what is to be done to each record in parallel, if anything;
 *         while ((next = fm_reader_next(&reader, error)) == FM_NEXT_ITEM)
 *             use reader.record->bytes, and take what the work made of it off reader.results;
 *     }
 *     fm_reader_close(&reader);
 *
 * A record and all that is decoded from it last until the next one. Its bytes end in a line end,
 * which is added if the file's last had none; only in the json format without `passes_through` are
 * they the bare value. Headers, titles, blank JSON lines and empty table lines are not records.
 * The reader's errors say where they are, and fm_reader_locate does that for the caller's. A reader
 * must not move while it is open.
 */
#ifndef FM_FLOW_READER_H
#define FM_FLOW_READER_H

#include "flow/files.h"
#include "flow/lone_record.h"
#include "format/stream.h"

typedef struct {
    /* Set by fm_reader_open, from the first file that is not empty. */
    fm_input input;
    fm_input_size size;
    const char *first_source;
    fm_format format;
    fm_layout layout;
    fm_header header;
    bool starts_with_array;
    bool is_whole_array;

    fm_work work;

    fm_block *block;         /* the current one */
    const fm_record *record; /* the current one */
    const fm_record *last;   /* of the block */
    fm_span results;         /* what has not been taken of the block's first output */

    bool has_records;       /* so far */
    fm_column_types *types; /* unless `input` came with some */
    fm_files files;
    fm_pipeline *pipeline;
    fm_decoder decoder;
    fm_lone_record lone;
    fm_buffer last_line;
    uint64_t last_line_number;
} fm_reader;

/*
 * Reads as far as the header or the first JSON value. It copies `input` but borrows what that
 * points to. With a share, the header, and all that is checked against it, are still those of the
 * whole input. Close the reader after a failure too.
 */
bool fm_reader_open(fm_reader *reader, const fm_input *input, fm_error *error);

/* What is known of its records, once it is open. */
fm_stream fm_reader_stream(const fm_reader *reader);

/* Moves to the next block, which may have no records, and has no current record. */
fm_next fm_reader_next_block(fm_reader *reader, fm_error *error);

/* Moves to the first of the next block's records, which run to reader->last. */
fm_next fm_reader_next_batch(fm_reader *reader, fm_error *error);

static inline fm_next fm_reader_next(fm_reader *reader, fm_error *error)
{
    if (reader->record == reader->last) {
        return fm_reader_next_batch(reader, error);
    }
    reader->record++;
    return FM_NEXT_ITEM;
}

/* Of the current block, and of the current record. */
static inline const char *fm_reader_source(const fm_reader *reader)
{
    return reader->block->portion.source;
}

static inline uint64_t fm_reader_line(const fm_reader *reader)
{
    return reader->block->lines_before + reader->record->line;
}

/* The main thread's decoder, set to the current record. Each call forgets what it has decoded. */
static inline fm_decoder *fm_reader_decode(fm_reader *reader)
{
    reader->decoder.reporter = &reader->block->reporter;
    fm_decoder_set(&reader->decoder, &reader->block->portion, reader->record);
    return &reader->decoder;
}

/* Puts the current record's file and line on an error that has none. Returns false. */
bool fm_reader_locate(const fm_reader *reader, fm_error *error);

/* The descriptor that a wait hook is called for. */
int fm_reader_descriptor(const fm_reader *reader);

/*
 * The input counts as ending with the current record. Until this or closing, threads may be at work
 * on later records, so nothing that the work uses may be changed or freed. The header stays.
 */
void fm_reader_end(fm_reader *reader);

/* It ends the reader first. Both are harmless on a zeroed one. */
void fm_reader_close(fm_reader *reader);

#endif
