/*
 * The one schema that all the Parquet files of a run get. It is Parquet's packing, and most of
 * these functions are methods of that; see packing.h. It belongs to the main thread.
 */
#ifndef FM_FORMAT_PARQUET_PLAN_H
#define FM_FORMAT_PARQUET_PLAN_H

#include "format/parquet/claims/keys.h"
#include "format/parquet/write/categories.h"
#include "format/parquet/write/shredder.h"
#include "format/parquet/write/survey.h"

typedef struct fm_packing {
    fm_packing_settings settings;
    fm_showing showing;
    fm_row_history rows;
    bool are_unseen; /* not all records can be seen first, so the model must do */
    fm_path *json_paths;
    fm_survey_rules rules;
    fm_parquet_schema model;  /* the types that are given: by the inputs, or by --types-from */
    fm_parquet_schema header; /* a table's columns, for a file that gets no record */
    fm_categories categories;
    fm_type_survey survey;
    fm_line_batches batches;

    /* Once it is settled. */
    fm_parquet_schema schema;
    fm_shredding shredding;
} fm_parquet_plan;

/* Checks the settings, and reads --types-from. */
fm_parquet_plan *fm_parquet_plan_open(const fm_packing_settings *settings, fm_error *error);

/* It also tells the input's types what is wanted of the rows. */
bool fm_parquet_plan_learn(fm_parquet_plan *plan, const fm_record_origin *origin, fm_error *error);

/* Whether every record is a row of a Parquet input, and keeps its types. */
bool fm_parquet_plan_has_own_rows(const fm_parquet_plan *plan);

bool fm_parquet_plan_is_settled(const fm_parquet_plan *plan);

/* An error may be about an earlier call's lines. */
bool fm_parquet_plan_see(fm_parquet_plan *plan, fm_span lines, fm_record_place place,
                         fm_error *error);

/* Settles the schema, if that is still to do. */
bool fm_parquet_plan_settle(fm_parquet_plan *plan, fm_error *error);

void fm_parquet_plan_close(fm_parquet_plan *plan);

#endif
