/* GeoParquet's key: which columns are geometries, in what coordinates, and within what bounds. */
#include "format/parquet/claims/json_key.h"

static bool read_geo(fm_key_work *work, const fm_json *object)
{
    const fm_json *columns = fm_json_get_typed(object, "columns", FM_JSON_OBJECT);
    if (columns == NULL) {
        return true;
    }
    FM_JSON_EACH_KEY(key, columns) {
        const fm_json *item = fm_json_value_of(key);
        fm_parquet_node *node =
            fm_parquet_find_child(work->schema->root, NULL, fm_json_string(key, &work->name));
        if (node == NULL || item->type != FM_JSON_OBJECT) {
            continue;
        }
        /* What is left holds for any rows, and so must be the same in every file. */
        fm_buffer_clear(&work->out);
        fm_claim_add_others(&work->out, item,
                            (const char *[]){"bbox", "covering", "geometry_types", NULL});
        fm_json_add_key(&work->out, "geometry_types");
        fm_buffer_add_text(&work->out, "[]}");
        node->claims.is_geometry = fm_claim_says(item, "encoding", "WKB");
        if (!fm_parquet_claim(work->schema, node, FM_CLAIM_GEO, &work->out, work->error)) {
            return false;
        }
    }
    return true;
}

static bool is_stale(const fm_key_work *work, const fm_json *object)
{
    (void)object;
    return !work->rows.keep_values;
}

static bool write_geo(fm_key_work *work, const fm_json *object)
{
    const fm_json *named = fm_json_get_typed(object, "primary_column", FM_JSON_STRING);
    const fm_parquet_node *primary = NULL;
    fm_buffer *out = &work->out;
    fm_claim_add_others(out, object, (const char *[]){"columns", "primary_column", NULL});
    fm_json_add_key(out, "columns");
    fm_buffer_add_byte(out, '{');
    for (const fm_parquet_node *node = work->schema->root->first; node != NULL; node = node->next) {
        if (node->claims.texts[FM_CLAIM_GEO].size > 0) {
            fm_claim_add_name(out, node->name);
            fm_buffer_add_byte(out, ':');
            fm_buffer_add_span(out, node->claims.texts[FM_CLAIM_GEO]);
            if (primary == NULL || (named != NULL && fm_json_string_is(named, node->name))) {
                primary = node;
            }
        }
    }
    if (primary == NULL) {
        fm_buffer_clear(out);
        return true;
    }
    fm_buffer_add_text(out, "},\"primary_column\":");
    fm_json_add_string(out, primary->name);
    fm_buffer_add_byte(out, '}');
    return true;
}

const fm_json_key fm_geo_key = {"geo", read_geo, is_stale, write_geo};
