#include "format/parquet/raw_row.h"

static bool is_stored_alike(const fm_parquet_type *a, const fm_parquet_type *b)
{
    return a->physical == b->physical && a->meaning == b->meaning && a->width == b->width &&
           a->precision == b->precision && a->scale == b->scale && a->utc == b->utc &&
           a->factor == 0;
}

bool fm_raw_rows_fit(const fm_parquet_node *from, const fm_parquet_node *to)
{
    bool fits = from->shape == to->shape && from->child_count == to->child_count &&
                (to->optional || !from->optional) &&
                (from->shape != FM_SHAPE_VALUE || is_stored_alike(&from->type, &to->type));
    const bool has_names = from->shape == FM_SHAPE_STRUCT;
    for (from = from->first, to = to->first; fits && from != NULL;
         from = from->next, to = to->next) {
        fits = (!has_names || fm_span_equal(from->name, to->name)) && fm_raw_rows_fit(from, to);
    }
    return fits;
}
