/*
 * Writing one Parquet file from JSON Lines, once its schema is settled (see plan.h).
 *
 *     writer = fm_parquet_writer_open(plan, sink, error);
 *     fm_parquet_write(writer, lines, error) ...; fm_parquet_writer_finish(writer, error);
 *     fm_parquet_writer_close(writer);
 *
 * It belongs to the main thread, and does its work on the pool. The bytes depend only on the
 * records and the settings. It never seeks, so the sink may be a pipe.
 */
#ifndef FM_FORMAT_PARQUET_WRITER_H
#define FM_FORMAT_PARQUET_WRITER_H

#include "format/parquet/plan.h"
#include "io/sink.h"

typedef struct fm_parquet_writer fm_parquet_writer;

/* Settles the plan. It and the sink, which must be empty, outlive the writer. NULL on failure. */
fm_parquet_writer *fm_parquet_writer_open(fm_parquet_plan *plan, fm_sink *sink, fm_error *error);

/* Whole lines, or raw rows if the plan has its own. An error, which has its place, may be about an
 * earlier call's. */
bool fm_parquet_write(fm_parquet_writer *writer, fm_span lines, fm_error *error);

/* Works on all that it has been given, so that an error about that is not still to come. */
bool fm_parquet_writer_catch_up(fm_parquet_writer *writer, fm_error *error);

/* Writes the last row group and the footer, but does not finish the sink. */
bool fm_parquet_writer_finish(fm_parquet_writer *writer, fm_error *error);

/* Harmless on NULL. */
void fm_parquet_writer_close(fm_parquet_writer *writer);

#endif
