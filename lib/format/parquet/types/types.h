/*
 * Column types (see format/column_types.h) are a Parquet schema, whose root may have any shape.
 * Those of the inputs are the schemas of all their files, merged.
 */
#ifndef FM_FORMAT_PARQUET_TYPES_TYPES_H
#define FM_FORMAT_PARQUET_TYPES_TYPES_H

#include "format/column_types.h"
#include "format/parquet/read/footer.h"
#include "format/portion.h"

struct fm_column_types {
    fm_parquet_schema schema; /* with no root if there is nothing to say but `lost` */
    fm_pipe_marks lost;       /* what the records had, and cannot be known here */
    bool has_label;

    /* Of the inputs' own. A writer sets the last, before any row is read. */
    bool cover_all; /* every input is a Parquet file that they tell of */
    bool widens_floats;
    bool gives_labels;
};

/* `first` is the file that is open, or NULL. The result is NULL if there is nothing to say. */
bool fm_parquet_describe(const fm_input *input, const fm_input_file *first, fm_column_types **types,
                         fm_error *error);

/* Makes a file give its values as the inputs' types have them. Those may be NULL. */
bool fm_parquet_conform(fm_parquet_footer *footer, const fm_column_types *types, fm_error *error);

typedef bool fm_footer_visit(void *context, const fm_parquet_file *file,
                             const fm_parquet_footer *footer, const char *name, fm_error *error);

/* Visits each input that is Parquet, and that is open or can be read more than once. */
bool fm_parquet_each_footer(const fm_input *input, const fm_input_file *first,
                            fm_footer_visit *visit, void *context, fm_error *error);

/* Whether this key of a record is one of pandas' ranges of labels. The types may be NULL. */
bool fm_is_label(const fm_column_types *types, fm_span name);

/* After any change to the schema. */
void fm_column_types_review(fm_column_types *types);

#endif
