#include "format/parquet/read/rows.h"

#include "format/parquet/read/assembler.h"

#include <stdlib.h>

/* No column may have more of a row than the others. Only one in a list could. */
static bool check_row_ends(fm_assembler *state, const fm_parquet_schema *schema, size_t first,
                           size_t end)
{
    for (size_t i = first; i < end; i++) {
        const fm_parquet_slice *slice = &state->slices[i];
        if (slice->levels < slice->end && slice->levels->repetition != 0) {
            return fm_assembler_fail_levels(state, schema->columns[i]);
        }
    }
    return true;
}

void fm_parquet_add_rows(fm_parquet_rows *rows, fm_buffer *out)
{
    const fm_row_form *form = rows->form;
    const fm_parquet_schema *schema = &form->schema;
    fm_error *error = &rows->error;
    fm_assembler state = {.slices = rows->slices,
                          .out = out,
                          .keeps_bad_strings = form->keeps_bad_strings,
                          .error = error};
    size_t first = schema->column_count;
    size_t end = 0;
    for (size_t i = 0; i < schema->column_count; i++) {
        first = schema->columns[i]->depth > 0 ? FM_MIN(first, i) : first;
        end = schema->columns[i]->depth > 0 ? i + 1 : end;
    }
    bool sound = true;
    for (size_t row = 1; sound && row <= rows->count; row++) {
        const size_t start = out->size;
        state.most_size = start + form->max_record;
        sound = (form->is_raw ? fm_parquet_add_raw_row : fm_parquet_add_json_row)(&state,
                                                                                  schema->root) &&
                check_row_ends(&state, schema, first, end);
        if (!sound || out->failed) {
            out->size = start;
            sound = fm_buffer_check(out, error) &&
                    fm_parquet_blame(error, rows->first_row + row, state.culprit);
        }
    }
    fm_scanner_free(&state.scanner);
    fm_buffer_free(&state.scratch);
    fm_parquet_holdings_free(&rows->holdings);
    rows->failed = !sound;
}

void fm_row_form_release(fm_row_form *form)
{
    if (form != NULL && --form->holders == 0) {
        fm_parquet_schema_free(&form->schema);
        free(form);
    }
}

void fm_parquet_rows_free(void *item)
{
    fm_parquet_rows *rows = item;
    if (rows != NULL) {
        fm_parquet_holdings_free(&rows->holdings);
        fm_row_form_release(rows->form);
        free(rows);
    }
}
