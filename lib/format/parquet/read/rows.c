#include "format/parquet/read/rows.h"

#include "format/parquet/read/assembler.h"

/* No column may have more of a row than the others. */
static bool check_used_up(fm_assembler *state, const fm_parquet_node *node)
{
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        if (!check_used_up(state, child)) {
            return false;
        }
    }
    const fm_parquet_slice *slice = &state->slices[node->first_column];
    return slice->levels == slice->end || fm_assembler_fail_levels(state, node);
}

bool fm_parquet_add_rows(const fm_parquet_rows *rows, fm_buffer *out, fm_error *error)
{
    fm_assembler state = {.slices = rows->slices, .out = out, .error = error};
    bool sound = true;
    for (size_t row = 1; sound && row <= rows->row_count; row++) {
        const size_t start = out->size;
        state.most_size = start + rows->max_record;
        sound = (rows->are_raw ? fm_parquet_add_raw_row : fm_parquet_add_json_row)(&state,
                                                                                   rows->root) &&
                (row < rows->row_count || check_used_up(&state, rows->root));
        if (!sound || out->failed) {
            out->size = start;
            sound = fm_buffer_check(out, error) &&
                    fm_parquet_blame(error, rows->first_row + row, state.culprit);
        }
    }
    fm_scanner_free(&state.scanner);
    fm_buffer_free(&state.scratch);
    return sound;
}
