#include "format/parquet/write/categories.h"

#include "format/parquet/claims/arrow.h"
#include "format/parquet/read/column.h"
#include "text/number.h"
#include "text/utf8.h"

#include <stdlib.h>

enum {
    /* Beyond this it is rather a column of text that Arrow held as a dictionary. */
    MOST_UNORDERED_BYTES = 16 << 20,
    MOST_ORDERED_BYTES = 1 << 30,
};

typedef struct fm_category_set {
    fm_table values;
    size_t bytes;
    size_t first_count; /* in the first list, which the first file's keys describe */
    bool is_ordered;
    bool orders_differ;
} category_set;

typedef struct {
    fm_categories *categories;
    fm_span *list;
    size_t count;
    size_t capacity;
    fm_buffer path;
} gatherer;

static bool is_too_large(const category_set *set)
{
    return set->bytes > (set->is_ordered ? MOST_ORDERED_BYTES : MOST_UNORDERED_BYTES);
}

static bool add_all(fm_table *table, const fm_span *values, size_t count, fm_error *error)
{
    size_t number = 0;
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        done = fm_table_add(table, values[i], &number, error);
    }
    return done;
}

/* Each new value goes before the next one of its list that is known. */
static bool weave(category_set *set, const fm_span *list, size_t count, fm_error *error)
{
    fm_table woven = {0};
    const fm_span *old = set->values.keys;
    size_t old_used = 0;
    size_t used = 0;
    bool done = true;
    for (size_t i = 0; done && i <= count; i++) {
        const size_t at = i < count ? fm_table_find(&set->values, list[i]) : set->values.count;
        if (at != FM_NONE) {
            done = add_all(&woven, old + old_used, at - old_used, error) &&
                   add_all(&woven, list + used, i - used, error);
            old_used = at;
            used = i;
        }
    }
    fm_table_free(&set->values);
    set->values = woven;
    return done;
}

static bool add_list(category_set *set, gatherer *state, bool is_in_order, fm_error *error)
{
    const size_t count = state->count;
    const size_t bytes = set->bytes;
    size_t last = 0;
    state->count = 0;
    is_in_order &= set->is_ordered;
    for (size_t i = 0; i < count; i++) {
        const size_t at = fm_table_find(&set->values, state->list[i]);
        set->bytes += at == FM_NONE ? FM_PARQUET_LENGTH_SIZE + state->list[i].size : 0;
        set->orders_differ |= is_in_order && at < last;
        last = at == FM_NONE ? last : at;
    }
    if (set->bytes == bytes || is_too_large(set)) {
        return true;
    }
    const bool done = is_in_order && !set->orders_differ && bytes > 0
                          ? weave(set, state->list, count, error)
                          : add_all(&set->values, state->list, count, error);
    set->first_count = bytes == 0 ? set->values.count : set->first_count;
    return done;
}

/* A string that is not UTF-8 fails, or is set aside, where a row has it. */
static bool note(gatherer *state, const fm_parquet_node *column, fm_span value, fm_error *error)
{
    return (column->type.meaning == FM_MEANS_STRING && fm_utf8_valid_size(value) < value.size) ||
           FM_APPEND(state->list, state->count, state->capacity, error, value);
}

static bool note_enum(gatherer *state, const fm_parquet_node *column, fm_span rest, fm_error *error)
{
    bool done = true;
    uint64_t size = 0;
    for (fm_span digits; done && rest.size > 0 && fm_span_split(&rest, ';', &digits) &&
                         fm_parse_unsigned(digits, &size) && size <= rest.size;) {
        done = note(state, column, (fm_span){rest.data, (size_t)size}, error);
        rest = fm_span_after(rest, (size_t)size);
    }
    return done;
}

/* A writer goes on with plain values once a row group's dictionary no longer serves. */
static bool note_page(gatherer *state, const fm_parquet_page *page, fm_error *error)
{
    const fm_parquet_type *type = &page->column->type;
    fm_span rest = page->header.kind == FM_PAGE_DICTIONARY
                       ? (fm_span){page->bytes, page->header.size}
                       : page->plain;
    fm_parquet_handle value = 0;
    bool done = true;
    for (size_t i = 0;
         done && i < page->header.count && fm_parquet_take_plain(&rest, type->width, &value, 1);
         i++) {
        done =
            note(state, page->column, fm_parquet_value_at(type, fm_parquet_address(value)), error);
    }
    return done;
}

/* Damage is left to be reported with its row, when that is read. */
static bool read_column(gatherer *state, category_set *set, fm_parquet_page_stream *stream,
                        fm_error *error)
{
    const fm_span listed = fm_arrow_enum_of(stream->column);
    bool done =
        note_enum(state, stream->column, listed, error) && add_list(set, state, true, error);
    fm_parquet_page *page = NULL;
    fm_next next = FM_NEXT_END;
    while (done && !is_too_large(set) &&
           (next = fm_parquet_next_page(stream, &page, error)) == FM_NEXT_ITEM) {
        done = note_page(state, page, error) &&
               add_list(set, state, page->header.kind == FM_PAGE_DICTIONARY && listed.data == NULL,
                        error);
        fm_parquet_page_release(page);
    }
    return done && (next != FM_NEXT_FAILED || !fm_error_is_memory(error));
}

static bool read_file(void *context, const fm_parquet_file *file, const fm_parquet_footer *footer,
                      const char *name, fm_error *error)
{
    (void)name;
    gatherer *state = context;
    fm_parquet_pages pages = {*file, footer, .keeps_plain = true, .wants_distinct = true};
    bool done = true;
    for (size_t i = 0; done && i < footer->stored_count; i++) {
        fm_parquet_page_stream stream = {.shared = &pages, .column = footer->schema.columns[i]};
        if (stream.column->claims.code_bits == 0) {
            continue;
        }
        fm_buffer_clear(&state->path);
        fm_parquet_add_path(&state->path, stream.column);
        const size_t at = fm_table_find(&state->categories->sources, fm_buffer_span(&state->path));
        done = fm_buffer_check(&state->path, error) &&
               (at == FM_NONE || read_column(state, &state->categories->sets[at], &stream, error));
        fm_parquet_page_stream_close(&stream);
    }
    return done;
}

static void lend(const category_set *set, fm_parquet_node *node)
{
    fm_parquet_claims *claims = &node->claims;
    const uint8_t bits = claims->code_bits;
    claims->categories = is_too_large(set) ? NULL : &set->values;
    while (!fm_codes_suffice(claims, is_too_large(set) ? SIZE_MAX : set->values.count)) {
        claims->code_bits *= 2;
    }
    if (claims->is_ordered && (set->orders_differ || is_too_large(set))) {
        claims->is_ordered = false;
        fm_parquet_retract(node);
    } else if (claims->code_bits != bits || set->values.count != set->first_count) {
        fm_parquet_touch(node);
    }
}

bool fm_categories_gather(fm_categories *categories, fm_parquet_schema *model,
                          const fm_input *input, const fm_input_file *first, fm_error *error)
{
    if (!fm_parquet_schema_finish(model, error)) {
        return false;
    }
    categories->sets = fm_allocate(model->column_count, sizeof *categories->sets, error);
    bool done = categories->sets != NULL;
    for (size_t i = 0, at = 0; done && i < model->column_count; i++) {
        const fm_parquet_node *column = model->columns[i];
        if (column->claims.code_bits > 0 && column->type.physical != FM_PHYSICAL_BOOLEAN) {
            done = fm_table_add(&categories->sources, column->claims.texts[FM_CLAIM_SOURCE], &at,
                                error);
            categories->sets[at].is_ordered = column->claims.is_ordered;
        }
    }
    gatherer state = {.categories = categories};
    done = done && (categories->sources.count == 0 ||
                    fm_parquet_each_footer(input, first, read_file, &state, error));
    for (size_t i = 0; done && i < model->column_count; i++) {
        fm_parquet_node *column = model->columns[i];
        const size_t at =
            column->claims.code_bits == 0
                ? FM_NONE
                : fm_table_find(&categories->sources, column->claims.texts[FM_CLAIM_SOURCE]);
        if (at != FM_NONE) {
            lend(&categories->sets[at], column);
        }
    }
    free(state.list);
    fm_buffer_free(&state.path);
    return done;
}

void fm_categories_free(fm_categories *categories)
{
    for (size_t i = 0; i < categories->sources.count; i++) {
        fm_table_free(&categories->sets[i].values);
    }
    free(categories->sets);
    fm_table_free(&categories->sources);
}
