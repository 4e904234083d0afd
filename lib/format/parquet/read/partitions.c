#include "format/parquet/read/partitions.h"

#include "os/folder.h"
#include "text/number.h"
#include "text/utf8.h"

#include <stdlib.h>

/* Into the arena. A percent sign that starts no escape stays. */
static fm_span decode(fm_span text, fm_arena *arena)
{
    char *to = fm_arena_copy(arena, text);
    size_t size = 0;
    while (to != NULL && text.size > 0) {
        uint64_t byte = (uint8_t)text.data[0];
        text = fm_span_after(text, 1);
        if (byte == '%') {
            fm_take_hex(&text, 2, &byte);
        }
        to[size++] = (char)byte;
    }
    return (fm_span){to, size};
}

/* Only as an integer is written, so that 007 keeps its zeros. */
static bool parse_integer(fm_span text, int64_t *value)
{
    const bool is_negative = fm_span_starts_with(text, "-");
    return (text.size == 1 || !fm_span_starts_with(fm_span_after(text, is_negative), "0")) &&
           fm_parse_signed(text, value) && *value != INT64_MIN;
}

static bool add_partition(fm_parquet_schema *schema, fm_span folder, size_t equals, fm_error *error)
{
    const fm_span value = decode(fm_span_after(folder, equals + 1), &schema->arena);
    fm_parquet_node like = {.name = decode((fm_span){folder.data, equals}, &schema->arena),
                            .optional = true,
                            .type = fm_parquet_null,
                            .made.kind = FM_MADE_PARTITION};
    if (value.data == NULL || like.name.data == NULL) {
        return fm_fail_memory(error);
    }
    fm_parquet_node *same = fm_parquet_find_child(schema->root, NULL, like.name);
    if (same != NULL && same->made.kind == FM_MADE_NOT) {
        return true;
    }
    if (fm_utf8_valid_size(value) < value.size || fm_utf8_valid_size(like.name) < like.name.size) {
        return fm_fail(error, "the folder '%s' would give a column, but is not UTF-8; rename it",
                       FM_SHOW(folder));
    }
    if (same != NULL) {
        fm_parquet_remove_node(same);
    }
    if (!fm_span_is(value, "__HIVE_DEFAULT_PARTITION__")) {
        like.made.text = value;
        like.type = parse_integer(value, &like.made.start) ? fm_parquet_int64 : fm_parquet_string;
    }
    fm_parquet_touch(schema->root);
    return fm_parquet_add_node(schema, schema->root, &like, error) != NULL;
}

bool fm_parquet_add_partitions(fm_parquet_schema *schema, const char *path, fm_error *error)
{
    for (const char *up = NULL; (up = strstr(path, "/../")) != NULL;) {
        path = up + strlen("/..");
    }
    fm_span rest = fm_folder_of(fm_span_of(path));
    for (fm_span folder; fm_span_split(&rest, '/', &folder);) {
        const size_t equals = fm_span_find(folder, '=');
        if (equals != FM_NONE && equals > 0 && !add_partition(schema, folder, equals, error)) {
            return false;
        }
    }
    return true;
}
