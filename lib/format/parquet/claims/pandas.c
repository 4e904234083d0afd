/* pandas' key: its own type for each column, and the labels of the rows and of the columns. */
#include "format/parquet/claims/json_key.h"
#include "text/number.h"

#include <inttypes.h>
#include <stdio.h>

static fm_parquet_node *column_named(fm_key_work *work, fm_parquet_node *likely,
                                     const fm_json *name)
{
    return !fm_json_is(name, FM_JSON_STRING)
               ? NULL
               : fm_parquet_find_child(work->schema->root, likely,
                                       fm_json_string(name, &work->name));
}

static const fm_json *field_name_of(const fm_json *item)
{
    const fm_json *name = fm_json_get_typed(item, "field_name", FM_JSON_STRING);
    return name != NULL ? name : fm_json_get_typed(item, "name", FM_JSON_STRING);
}

static bool take_integer(const fm_json *range, const char *key, int64_t *value)
{
    const fm_json *number = fm_json_get_typed(range, key, FM_JSON_NUMBER);
    return number != NULL && fm_parse_signed(fm_json_text(number), value) && *value != INT64_MIN;
}

static const fm_json *levels_of(const fm_json *object)
{
    return fm_json_get_typed(object, "index_columns", FM_JSON_ARRAY);
}

/* Such a level is in no column. */
static bool is_range(const fm_json *level)
{
    return fm_claim_says(level, "kind", "range");
}

static bool is_default(const fm_json *levels, const fm_json *range)
{
    int64_t start = 0;
    int64_t step = 0;
    return levels->count == 1 && fm_json_get_given(range, "name") == NULL &&
           take_integer(range, "start", &start) && start == 0 &&
           take_integer(range, "step", &step) && step == 1;
}

/* As in pandas, a range with another length than the file's is not used. */
static bool add_range(fm_key_work *work, const fm_json *levels, const fm_json *range,
                      uint32_t level)
{
    char unnamed[sizeof "__index_level_4294967295__"];
    snprintf(unnamed, sizeof unnamed, "__index_level_%" PRIu32 "__", level - 1);
    fm_parquet_node like = {.optional = true,
                            .type = fm_parquet_int64,
                            .made.kind =
                                is_default(levels, range) ? FM_MADE_ROW_NUMBER : FM_MADE_LABEL,
                            .claims.index_level = level};
    int64_t stop = 0;
    if (!take_integer(range, "start", &like.made.start) || !take_integer(range, "stop", &stop) ||
        !take_integer(range, "step", &like.made.step) || like.made.step == 0) {
        return true;
    }
    const bool rises = like.made.step > 0;
    const int64_t low = rises ? like.made.start : stop;
    const int64_t high = rises ? stop : like.made.start;
    const uint64_t stride = (uint64_t)(rises ? like.made.step : -like.made.step);
    const uint64_t count = high <= low ? 0 : ((uint64_t)high - (uint64_t)low - 1) / stride + 1;
    const fm_json *name = fm_json_get_given(range, "name");
    like.name = fm_json_is(name, FM_JSON_STRING) && column_named(work, NULL, name) == NULL
                    ? fm_json_string(name, &work->name)
                    : fm_span_of(unnamed);
    if (count != work->row_count ||
        fm_parquet_find_child(work->schema->root, NULL, like.name) != NULL) {
        return true;
    }
    fm_buffer *item = &work->out;
    fm_buffer_clear(item);
    fm_buffer_add_text(item, "{\"name\":");
    fm_buffer_add_span(item, name != NULL ? fm_json_text(name) : fm_span_of("null"));
    fm_json_add_key(item, "field_name");
    fm_json_add_string(item, like.name);
    fm_buffer_add_text(item,
                       ",\"pandas_type\":\"int64\",\"numpy_type\":\"int64\",\"metadata\":null}");
    like.claims.texts[FM_CLAIM_PANDAS] = fm_buffer_span(item);
    return fm_parquet_add_node(work->schema, work->schema->root, &like, work->error) != NULL;
}

/* fastparquet's categories are named only here. */
static void read_item(fm_parquet_node *node, const fm_json *item)
{
    node->claims.texts[FM_CLAIM_PANDAS] = fm_json_text(item);
    if (fm_claim_says(item, "pandas_type", "categorical") && node->shape == FM_SHAPE_VALUE &&
        node->claims.arrow.kind == FM_ARROW_UNSAID) {
        const fm_json *ordered = fm_json_get_typed(
            fm_json_get_typed(item, "metadata", FM_JSON_OBJECT), "ordered", FM_JSON_BOOLEAN);
        node->claims.code_bits = 8;
        node->claims.is_ordered = ordered != NULL && fm_json_is_true(ordered);
    }
}

static bool read_pandas(fm_key_work *work, const fm_json *object)
{
    const fm_json *items = fm_json_get_typed(object, "columns", FM_JSON_ARRAY);
    const fm_json *levels = levels_of(object);
    if (items == NULL || levels == NULL) {
        return true;
    }
    fm_parquet_node *node = NULL;
    FM_JSON_EACH_ELEMENT(item, items) {
        node = column_named(work, node == NULL ? NULL : node->next, field_name_of(item));
        if (node != NULL && node->made.kind == FM_MADE_NOT) {
            read_item(node, item);
        }
    }
    uint32_t count = 0;
    FM_JSON_EACH_ELEMENT(level, levels) {
        count++;
        node = column_named(work, NULL, level);
        if (node != NULL) {
            node->claims.index_level = count;
        } else if (is_range(level) && !add_range(work, levels, level, count)) {
            return false;
        }
    }
    return true;
}

static bool is_stale(const fm_key_work *work, const fm_json *object)
{
    const fm_json *levels = levels_of(object);
    bool found = false;
    if (levels != NULL && !work->rows.keep_places) {
        FM_JSON_EACH_ELEMENT(level, levels) {
            found |= is_range(level) && !is_default(levels, level);
        }
    }
    return found;
}

/* A level of the index needs an item, even if nothing is known of its type any more. */
static bool add_item(fm_key_work *work, const fm_parquet_node *node)
{
    const fm_span known = node->claims.texts[FM_CLAIM_PANDAS];
    const fm_span plain =
        fm_span_of("{\"pandas_type\":\"object\",\"numpy_type\":\"object\",\"metadata\":null}");
    const fm_json *item =
        fm_json_parse(&work->scanner, known.size > 0 ? known : plain, work->error);
    if (item == NULL) {
        return false;
    }
    const fm_json *field = field_name_of(item);
    const bool is_renamed = field == NULL || !fm_json_string_is(field, node->name);
    const fm_table *categories = node->claims.categories;
    const char *replaced[5] = {0};
    size_t count = 0;
    if (is_renamed) {
        replaced[count++] = "name";
        replaced[count++] = "field_name";
    }
    if (categories != NULL && fm_claim_says(item, "pandas_type", "categorical")) {
        replaced[count++] = "metadata";
        replaced[count++] = "numpy_type";
    }
    fm_buffer *out = &work->out;
    fm_json_separate(out);
    fm_claim_add_others(out, item, replaced);
    for (size_t i = 0; is_renamed && i < 2; i++) {
        fm_json_add_key(out, replaced[i]);
        fm_json_add_string(out, node->name);
    }
    if (count > (is_renamed ? 2U : 0U)) {
        fm_json_add_key(out, "numpy_type");
        fm_buffer_add_format(out, "\"int%d\",\"metadata\":{\"num_categories\":%zu,\"ordered\":%s}",
                             node->claims.code_bits, categories->count,
                             node->claims.is_ordered ? "true" : "false");
    }
    fm_buffer_add_byte(out, '}');
    return true;
}

/* pandas turns the columns' names into numbers or tuples if it is told to, and fails on others. */
static bool keeps_column_labels(fm_key_work *work, const fm_json *object)
{
    const fm_json *levels = fm_json_get_typed(object, "column_indexes", FM_JSON_ARRAY);
    const fm_json *items = fm_json_get_typed(object, "columns", FM_JSON_ARRAY);
    if (levels == NULL || items == NULL ||
        (levels->count == 1 && fm_claim_says(levels + 1, "pandas_type", "unicode"))) {
        return true;
    }
    size_t others = 0;
    for (const fm_parquet_node *node = work->schema->root->first; node != NULL; node = node->next) {
        others += node->claims.index_level == 0;
    }
    fm_parquet_node *node = NULL;
    FM_JSON_EACH_ELEMENT(item, items) {
        node = column_named(work, node == NULL ? NULL : node->next, field_name_of(item));
        others -= node != NULL && node->claims.index_level == 0;
    }
    return others == 0;
}

/* Of two columns that claim one level, as a column and its copy do, the first has it. */
static void add_levels(fm_key_work *work, const fm_json *levels)
{
    fm_buffer *out = &work->out;
    const fm_json *old = levels == NULL ? NULL : levels + 1;
    const uint32_t old_count = levels == NULL ? 0 : levels->count;
    for (uint32_t level = 1, last = old_count; level <= FM_MAX(last, 1U); level++) {
        const fm_parquet_node *column = NULL;
        for (const fm_parquet_node *node = work->schema->root->first; node != NULL;
             node = node->next) {
            column = column == NULL && node->claims.index_level == level ? node : column;
            last = FM_MAX(last, node->claims.index_level);
        }
        if (column != NULL) {
            fm_claim_add_name(out, column->name);
        } else if (level <= old_count && is_range(old) && work->rows.keep_places) {
            fm_json_separate(out);
            fm_json_add(out, old);
        }
        old = level <= old_count ? fm_json_after(old) : old;
    }
}

static bool write_pandas(fm_key_work *work, const fm_json *object)
{
    const fm_parquet_node *root = work->schema->root;
    const bool keeps_labels = keeps_column_labels(work, object);
    fm_buffer *out = &work->out;
    fm_claim_add_others(
        out, object,
        (const char *[]){"columns", "index_columns", keeps_labels ? NULL : "column_indexes", NULL});
    fm_json_add_key(out, "index_columns");
    fm_buffer_add_byte(out, '[');
    add_levels(work, levels_of(object));
    fm_buffer_add_text(out,
                       keeps_labels ? "],\"columns\":[" : "],\"column_indexes\":[],\"columns\":[");
    for (const fm_parquet_node *node = root->first; node != NULL; node = node->next) {
        if ((node->claims.texts[FM_CLAIM_PANDAS].size > 0 || node->claims.index_level > 0) &&
            !add_item(work, node)) {
            return false;
        }
    }
    fm_buffer_add_text(out, "]}");
    return true;
}

const fm_json_key fm_pandas_key = {"pandas", read_pandas, is_stale, write_pandas};
