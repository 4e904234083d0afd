/*
 * The one schema that all the Parquet files of a run get.
 *
 *     plan = fm_parquet_plan_open(&settings, error);
 *     fm_parquet_plan_learn(plan, origin, error);
 *     unless fm_parquet_plan_is_settled: fm_parquet_plan_see every record;
 *     a writer for each file (see writer.h); fm_parquet_plan_close(plan);
 *
 * It belongs to the main thread.
 */
#ifndef FM_FORMAT_PARQUET_PLAN_H
#define FM_FORMAT_PARQUET_PLAN_H

#include "format/packing_settings.h"
#include "format/parquet/write/shredder.h"

typedef struct fm_parquet_plan fm_parquet_plan;

/* Checks the settings, and reads --types-from. NULL on failure. */
fm_parquet_plan *fm_parquet_plan_open(const fm_packing_settings *settings, fm_error *error);

/* Before any record. It tells the input's types what is wanted of the rows. */
bool fm_parquet_plan_learn(fm_parquet_plan *plan, const fm_record_origin *origin, fm_error *error);

/* Whether every record is a row of a Parquet input, and keeps its types. */
bool fm_parquet_plan_has_own_rows(const fm_parquet_plan *plan);

/* Whether the schema is known, so that records can be written as they come. */
bool fm_parquet_plan_is_settled(const fm_parquet_plan *plan);

/* Whole lines of JSON. An error, which has its place, may be about an earlier call's. */
bool fm_parquet_plan_see(fm_parquet_plan *plan, fm_span lines, fm_record_place place,
                         fm_error *error);

/* Works on all that it has seen, so that an error about that is not still to come. */
bool fm_parquet_plan_catch_up(fm_parquet_plan *plan, fm_error *error);

/* Settles the schema, if that is still to do. NULL on failure. */
const fm_shredding *fm_parquet_plan_settle(fm_parquet_plan *plan, fm_error *error);

const fm_packing_settings *fm_parquet_plan_settings(const fm_parquet_plan *plan);

/* Harmless on NULL. */
void fm_parquet_plan_close(fm_parquet_plan *plan);

#endif
