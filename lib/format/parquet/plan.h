/*
 * The one schema that all the Parquet files of a run get.
 *
 *     plan = fm_parquet_plan_open(&settings, error);
 *     fm_parquet_plan_add_input for each Parquet input;
 *     unless fm_parquet_plan_is_settled: fm_parquet_plan_see every record;
 *     a writer for each file (see writer.h); fm_parquet_plan_close(plan);
 *
 * It belongs to the main thread.
 */
#ifndef FM_FORMAT_PARQUET_PLAN_H
#define FM_FORMAT_PARQUET_PLAN_H

#include "format/parquet/settings.h"
#include "format/parquet/write/shredder.h"

typedef struct fm_parquet_plan fm_parquet_plan;

/* What the command knows of the records. */
typedef struct {
    bool are_input_rows;  /* each is a row of a Parquet input, unchanged */
    bool are_unseen;      /* not all of them can be seen first, so the given types must do */
    bool has_empty_cells; /* they come from tables whose numbers were recognised */
} fm_parquet_origin;

/* Checks the settings, and reads --types-from. NULL on failure. */
fm_parquet_plan *fm_parquet_plan_open(const fm_parquet_settings *settings, fm_error *error);

/* These three come before any record. Their errors are left to be located. */
bool fm_parquet_plan_add_input(fm_parquet_plan *plan, const fm_parquet_schema *schema,
                               fm_error *error);
bool fm_parquet_plan_add_file(fm_parquet_plan *plan, const char *path, bool *is_parquet,
                              fm_error *error);
void fm_parquet_plan_set_origin(fm_parquet_plan *plan, const fm_parquet_origin *origin);

/* Whether every record is a row of a Parquet input, and keeps its types. */
bool fm_parquet_plan_has_own_rows(const fm_parquet_plan *plan);

/* Whether the schema is known, so that records can be written as they come. */
bool fm_parquet_plan_is_settled(const fm_parquet_plan *plan);

/* Whole lines of JSON. An error, which has its place, may be about an earlier call's. */
bool fm_parquet_plan_see(fm_parquet_plan *plan, fm_span lines, fm_record_place place,
                         fm_error *error);

/* Settles the schema, if that is still to do. NULL on failure. */
const fm_shredding *fm_parquet_plan_settle(fm_parquet_plan *plan, fm_error *error);

const fm_parquet_settings *fm_parquet_plan_settings(const fm_parquet_plan *plan);

/* Harmless on NULL. */
void fm_parquet_plan_close(fm_parquet_plan *plan);

#endif
