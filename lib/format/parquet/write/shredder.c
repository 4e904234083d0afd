#include "format/parquet/write/shredder.h"

#include "format/parquet/raw_row.h"
#include "format/parquet/write/raw_shredder.h"
#include "format/parquet/write/value_bytes.h"
#include "json/value.h"

#include <stdlib.h>

enum {
    MOST_ROW_BYTES = 1 << 30, /* so that a page's size fits 31 bits however it is compressed */
};

/*
 * A key that an object lacks is a null, but gets its levels only when it comes again, or when
 * other levels must follow. So an object costs its own keys, however many its struct has.
 */
typedef struct fm_node_tally {
    uint64_t last_object;        /* of its parent's, the last for which it has its levels */
    uint64_t object_count;       /* of a struct, in this batch */
    fm_parquet_level repetition; /* of the objects that its members are behind by */
} node_tally;

typedef struct {
    fm_shredder *scratch;
    const fm_shredding *shared;
    size_t row_count;
    bool is_behind; /* some node may be */
    fm_tokens tokens;
    fm_row_strips strips;
} shred_state;

/* Says whether the node is, or is a struct around, a list that must stay full. */
static bool mark_needs(fm_parquet_node *node, bool is_known)
{
    bool must_be_full = !is_known && fm_parquet_is_full_list(node);
    node->needed_count = 0;
    for (fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        must_be_full |= mark_needs(child, is_known) && node->shape == FM_SHAPE_STRUCT;
        node->needed_count += child->needs_value;
    }
    node->needs_value = !node->optional || must_be_full;
    return must_be_full;
}

bool fm_shredding_prepare(fm_shredding *shredding, fm_error *error)
{
    mark_needs(shredding->schema->root, shredding->is_known);
    return fm_members_add_tree(&shredding->members, shredding->schema->root, error);
}

static void catch_up_inside(shred_state *state, const fm_parquet_node *node);

/* Gives a node the nulls of its parent's first `objects`. Those inside it came earlier. */
static void catch_up(shred_state *state, const fm_parquet_node *node, uint64_t objects)
{
    node_tally *const tallies = state->scratch->tallies;
    catch_up_inside(state, node);
    fm_strips_add_nulls(&state->strips, node, tallies[node->parent->number].repetition,
                        objects - tallies[node->number].last_object);
    tallies[node->number].last_object = objects;
}

static void catch_up_inside(shred_state *state, const fm_parquet_node *node)
{
    for (const fm_parquet_node *child = node->first; state->is_behind && child != NULL;
         child = child->next) {
        catch_up(state, child, state->scratch->tallies[node->number].object_count);
    }
}

/* `at` is the start of the value, or NULL for a key that is missing. Always NULL. */
static const char *fail_misfit(shred_state *state, const fm_parquet_node *node, const char *at)
{
    const fm_shown path = fm_parquet_show_path(node);
    fm_json value;
    if (at != NULL && fm_tokens_scan(&state->tokens, at, &value) == NULL) {
        return NULL;
    }
    if (at != NULL && *at == '"' && node->type.meaning == FM_MEANS_STRING &&
        node->type.width == 0) {
        fm_fail(state->tokens.error,
                "%s has half of a surrogate pair, which a Parquet string cannot hold; store such "
                "values as JSON with --json-column '%s'",
                path.text, path.text);
        return NULL;
    }
    if (node->optional && node->needs_value && (at == NULL || value.type == FM_JSON_NULL)) {
        fm_fail(state->tokens.error,
                "%s is %s, which pyarrow cannot read where a list has a fixed length; mend the "
                "value, or name a file with --types-from in which the length is free",
                path.text, at == NULL ? "missing" : "null");
        return NULL;
    }
    fm_fail(state->tokens.error,
            "%s is %s, which its Parquet type, %s%s, cannot hold; mend the value or the type",
            path.text, at == NULL ? "missing" : FM_SHOW(fm_json_text(&value)),
            node->optional ? "" : "required ", fm_parquet_show_type(node).text);
    return NULL;
}

/* `at` is as for fail_misfit. */
static bool add_null(shred_state *state, const fm_parquet_node *node, const char *at,
                     fm_parquet_level repetition)
{
    if (node->needs_value) {
        return fail_misfit(state, node, at) != NULL;
    }
    catch_up_inside(state, node);
    fm_strips_add_nothing(&state->strips, node, repetition, true);
    return true;
}

static bool is_null(const shred_state *state, const fm_parquet_node *node, const fm_json *value)
{
    const fm_parquet_meaning meaning = node->type.meaning;
    if (value->type == FM_JSON_NULL) {
        return node->optional || meaning != FM_MEANS_JSON;
    }
    return value->size == 2 && value->type == FM_JSON_STRING && state->shared->has_empty_cells &&
           meaning != FM_MEANS_STRING && meaning != FM_MEANS_JSON;
}

static inline __attribute__((always_inline)) bool add_value(shred_state *state,
                                                            const fm_parquet_node *node,
                                                            const fm_json *value,
                                                            fm_parquet_level repetition)
{
    if (is_null(state, node, value)) {
        return add_null(state, node, value->text, repetition);
    }
    fm_strip_maker *column = &state->strips.columns[node->first_column];
    const size_t before = column->values.size;
    if (node->shape != FM_SHAPE_VALUE ||
        !(fm_parquet_add_short_string(&column->values, &node->type, value) ||
          fm_parquet_add_value_bytes(&column->values, &node->type, value, state->shared->is_known,
                                     &state->scratch->name))) {
        return fail_misfit(state, node, value->text) != NULL;
    }
    fm_strips_count_values(&state->strips, node, repetition, 1, column->values.size - before);
    return true;
}

static inline __attribute__((always_inline)) uint32_t
store_short_numbers(const fm_parquet_type *type, bool is_known, const char **at, char *to,
                    uint32_t most)
{
    const char *next = *at;
    const char *end = next;
    uint32_t count = 0;
    fm_short_number number;
    uint64_t bits = 0;
    while (fm_short_number_at(next, &number) &&
           fm_parquet_short_number_bits(type, &number, is_known, &bits)) {
        fm_store64(to + (size_t)count * type->width, bits);
        end = number.end;
        if (++count == most || *end != ',') {
            break;
        }
        next = end + 1;
        if (*next == ' ') {
            next++;
        }
    }
    *at = end;
    return count;
}

/*
 * The quick way for up to `most` numbers in a row, which is at most FM_LONGEST_LEVEL_RUN. It moves
 * `at` past the last that it takes, and says how many that is.
 */
static inline __attribute__((always_inline)) uint32_t
add_short_numbers(shred_state *state, const fm_parquet_node *node, const char **at,
                  fm_parquet_level repetition, uint32_t most)
{
    static const fm_parquet_type doubles = {.meaning = FM_MEANS_FLOAT, .width = 8};
    static const fm_parquet_type longs = {.meaning = FM_MEANS_SIGNED, .width = 8, .precision = 64};
    const fm_parquet_type *type = &node->type;
    const size_t width = type->width;
    fm_strip_maker *column = &state->strips.columns[node->first_column];
    char *const to = fm_buffer_reserve(&column->values, most * sizeof(uint64_t));
    /* The usual types each get a loop that is compiled for them. */
    const uint32_t count = to == NULL ? 0
                           : type->meaning == FM_MEANS_FLOAT && width == 8
                               ? store_short_numbers(&doubles, true, at, to, most)
                           : type->meaning == FM_MEANS_SIGNED && type->precision == 64 && width == 8
                               ? store_short_numbers(&longs, true, at, to, most)
                               : store_short_numbers(type, state->shared->is_known, at, to, most);
    if (count > 0) {
        column->values.size += count * width;
        fm_strips_count_values(&state->strips, node, repetition, count, count * width);
    }
    return count;
}

static inline bool holds_numbers(const fm_parquet_node *node)
{
    return node->type.meaning >= FM_MEANS_SIGNED && node->type.meaning <= FM_MEANS_FLOAT;
}

static const char *shred_any(shred_state *state, const fm_parquet_node *node, const char *at,
                             fm_parquet_level repetition);

static inline __attribute__((always_inline)) const char *
shred(shred_state *state, const fm_parquet_node *node, const char *at, fm_parquet_level repetition)
{
    return holds_numbers(node) && add_short_numbers(state, node, &at, repetition, 1) > 0
               ? at
               : shred_any(state, node, at, repetition);
}

static const char *fail_key(shred_state *state, const fm_parquet_node *node, const char *at)
{
    fm_error *error = state->tokens.error;
    fm_json key;
    if (fm_buffer_check(&state->scratch->name, error) &&
        fm_buffer_check(&state->scratch->key, error) &&
        fm_tokens_scan(&state->tokens, at, &key) != NULL) {
        fm_fail(error, "no Parquet column is left for the key %s of %s; remove it",
                FM_SHOW(fm_json_text(&key)), fm_parquet_show_path(node).text);
    }
    return NULL;
}

/* Of a key that is not written as the likely one's is. `child` becomes NULL if there is none. */
static const char *find_child(shred_state *state, const fm_parquet_node *node, const char *at,
                              const fm_parquet_node **child)
{
    fm_json key;
    at = fm_tokens_take_key(&state->tokens, at, &key);
    if (at != NULL) {
        const fm_span name = fm_json_string(&key, &state->scratch->name);
        if (*child == NULL || !fm_span_equal(name, (*child)->name)) {
            *child = fm_members_find(&state->shared->members, node, name, &state->scratch->key);
        }
    }
    return at;
}

static const char *shred_struct(shred_state *state, const fm_parquet_node *node, const char *at,
                                fm_parquet_level repetition)
{
    node_tally *const tallies = state->scratch->tallies;
    node_tally *const own = &tallies[node->number];
    if (own->repetition != repetition) {
        catch_up_inside(state, node);
        own->repetition = repetition;
    }
    const uint64_t number = ++own->object_count;
    const fm_parquet_node *child = node->first;
    size_t count = 0;
    size_t needed = node->needed_count;
    at = fm_tokens_enter(&state->tokens, at);
    for (bool more = at != NULL && *at != '}'; more; more = fm_tokens_go_on(&at), count++) {
        const char *value =
            child == NULL ? NULL
                          : fm_tokens_match_key(&state->tokens, at, fm_span_after(child->key, 1));
        value = value != NULL ? value : find_child(state, node, at, &child);
        if (value == NULL) {
            return NULL;
        }
        if (child == NULL || tallies[child->number].last_object != number - 1) {
            if (child == NULL || tallies[child->number].last_object == number) {
                return fail_key(state, node, at);
            }
            catch_up(state, child, number - 1);
        }
        tallies[child->number].last_object = number;
        needed -= child->needs_value;
        at = shred(state, child, value, repetition);
        child = child->next;
    }
    state->is_behind |= count < node->child_count;
    for (child = node->first; at != NULL && needed > 0; child = child->next) {
        if (child->needs_value && tallies[child->number].last_object != number) {
            return fail_misfit(state, child, NULL);
        }
    }
    return fm_tokens_leave(&state->tokens, at, '}');
}

/* A map's key and value, as an object of those two. */
static const char *shred_entry(shred_state *state, const fm_parquet_node *map, const char *start,
                               fm_parquet_level repetition)
{
    if (*start != '{') {
        return fail_misfit(state, map, start);
    }
    bool has_key = false;
    bool has_value = false;
    const char *at = fm_tokens_enter(&state->tokens, start);
    for (bool more = at != NULL && *at != '}'; more; more = fm_tokens_go_on(&at)) {
        fm_json key;
        at = fm_tokens_take_key(&state->tokens, at, &key);
        if (at == NULL) {
            return NULL;
        }
        const bool is_key = fm_json_string_is(&key, fm_span_of("key"));
        if (is_key ? has_key : has_value || !fm_json_string_is(&key, fm_span_of("value"))) {
            return fail_misfit(state, map, start);
        }
        *(is_key ? &has_key : &has_value) = true;
        at = shred_any(state, is_key ? map->first : map->last, at, repetition);
    }
    at = fm_tokens_leave(&state->tokens, at, '}');
    if (at != NULL && !has_key) {
        return fail_misfit(state, map, start);
    }
    return at != NULL && (has_value || add_null(state, map->last, NULL, repetition)) ? at : NULL;
}

/* The same, as a member of an object. */
static const char *shred_member(shred_state *state, const fm_parquet_node *map, const char *at,
                                fm_parquet_level repetition)
{
    fm_json key;
    at = fm_tokens_take_key(&state->tokens, at, &key);
    return at != NULL && add_value(state, map->first, &key, repetition)
               ? shred_any(state, map->last, at, repetition)
               : NULL;
}

/* Takes one element of a list, or as many numbers as it can at once, and adds them to `count`. */
static inline const char *shred_elements(shred_state *state, const fm_parquet_node *list,
                                         const char *at, fm_parquet_level repetition, size_t *count)
{
    const fm_parquet_node *node = list->first;
    const uint32_t numbers =
        holds_numbers(node) ? add_short_numbers(state, node, &at, repetition, FM_LONGEST_LEVEL_RUN)
                            : 0;
    *count += FM_MAX(numbers, 1U);
    return numbers > 0 ? at : shred_any(state, node, at, repetition);
}

/* Of a list or a map. */
static __attribute__((noinline)) const char *shred_repeated(shred_state *state,
                                                            const fm_parquet_node *node,
                                                            const char *start,
                                                            fm_parquet_level repetition)
{
    const char closer = *start == '{' ? '}' : ']';
    size_t count = 0;
    const char *at = fm_tokens_enter(&state->tokens, start);
    for (bool more = at != NULL && *at != closer; more; more = fm_tokens_go_on(&at)) {
        if (node->shape == FM_SHAPE_LIST) {
            at = shred_elements(state, node, at, repetition, &count);
        } else {
            at = (closer == '}' ? shred_member : shred_entry)(state, node, at, repetition);
            count++;
        }
        repetition = node->depth;
    }
    if (count == 0) {
        catch_up_inside(state, node);
        fm_strips_add_nothing(&state->strips, node, repetition, false);
    }
    at = fm_tokens_leave(&state->tokens, at, closer);
    return at != NULL && !state->shared->is_known && node->claims.length > 0 &&
                   count != node->claims.length
               ? fail_misfit(state, node, start)
               : at;
}

static const char *shred_any(shred_state *state, const fm_parquet_node *node, const char *at,
                             fm_parquet_level repetition)
{
    if (node->shape == FM_SHAPE_STRUCT) {
        if (*at == '{') {
            return shred_struct(state, node, at, repetition);
        }
    } else if (node->shape != FM_SHAPE_VALUE &&
               *at == (node->shape == FM_SHAPE_MAP && fm_parquet_map_is_object(node) ? '{' : '[')) {
        return shred_repeated(state, node, at, repetition);
    }
    fm_json value;
    at = fm_tokens_take(&state->tokens, at, &value);
    return at != NULL && add_value(state, node, &value, repetition) ? at : NULL;
}

static const char *shred_row(void *context, size_t row, const char *at)
{
    shred_state *state = context;
    fm_row_strips *strips = &state->strips;
    const fm_parquet_node *root = state->shared->schema->root;
    *strips = (fm_row_strips){.columns = state->scratch->columns};
    if (*at == FM_RAW_ROW) {
        catch_up_inside(state, root);
        state->is_behind = false;
        at = fm_shred_raw_row(strips, root, at);
    } else {
        at = shred_struct(state, root, at, 0);
    }
    if (at != NULL && row + 1 == state->row_count) {
        catch_up_inside(state, root);
    }
    if (strips->value_bytes + strips->level_count > MOST_ROW_BYTES) {
        fm_fail(state->tokens.error,
                "the values take over 1 GiB, the limit for a Parquet row; split it");
        return NULL;
    }
    const fm_parquet_weight weight = {(uint32_t)strips->value_bytes, (uint32_t)strips->level_count};
    fm_buffer_add(&state->scratch->weights, &weight, sizeof weight);
    return at;
}

/* A copy of just the right size, since a row group's worth of these is kept. */
static fm_shreds *pack(const fm_shredder *shredder, size_t row_count)
{
    const size_t head = sizeof(fm_shreds) + shredder->column_count * sizeof(fm_parquet_strip);
    size_t size = head + shredder->weights.size;
    bool failed = shredder->weights.failed || shredder->name.failed;
    for (size_t i = 0; i < shredder->column_count; i++) {
        fm_strip_maker *column = &shredder->columns[i];
        fm_strip_end_run(column);
        size += column->runs.size + column->values.size;
        failed |= column->runs.failed || column->values.failed;
    }
    fm_shreds *shreds = failed ? NULL : malloc(size);
    if (shreds == NULL) {
        return NULL;
    }
    shreds->holders = 1;
    shreds->row_count = row_count;
    shreds->weights = (void *)((char *)shreds + head);
    void *to = mempcpy(shreds->weights, shredder->weights.data, shredder->weights.size);
    for (size_t i = 0; i < shredder->column_count; i++) {
        const fm_strip_maker *column = &shredder->columns[i];
        const fm_span runs = fm_buffer_span(&column->runs);
        shreds->strips[i] = (fm_parquet_strip){
            .runs = to, .level_count = column->level_count, .value_count = column->value_count};
        to = mempcpy(to, runs.data, runs.size);
    }
    for (size_t i = 0; i < shredder->column_count; i++) {
        const fm_span values = fm_buffer_span(&shredder->columns[i].values);
        shreds->strips[i].values = (fm_span){to, values.size};
        to = mempcpy(to, values.data, values.size);
    }
    return shreds;
}

static bool reset(fm_shredder *shredder, const fm_parquet_schema *schema)
{
    if (shredder->columns == NULL) {
        shredder->columns = calloc(schema->column_count + 1, sizeof *shredder->columns);
        shredder->column_count = shredder->columns == NULL ? 0 : schema->column_count;
    }
    free(shredder->tallies);
    shredder->tallies = calloc(schema->node_count, sizeof *shredder->tallies);
    for (size_t i = 0; i < shredder->column_count; i++) {
        fm_strip_maker *column = &shredder->columns[i];
        fm_buffer_clear(&column->runs);
        fm_buffer_clear(&column->values);
        *column = (fm_strip_maker){.runs = column->runs, .values = column->values};
    }
    fm_buffer_clear(&shredder->weights);
    return shredder->columns != NULL && shredder->tallies != NULL;
}

fm_shreds *fm_shred(fm_shredder *shredder, const fm_shredding *shredding,
                    const fm_line_batch *batch, fm_error *error)
{
    shred_state state = {.scratch = shredder, .shared = shredding, .row_count = batch->row_count};
    const bool done = (reset(shredder, shredding->schema) || fm_fail_memory(error)) &&
                      fm_line_batch_read(batch, &state.tokens, shred_row, &state, error);
    fm_scanner_free(&state.tokens.scanner);
    fm_shreds *shreds = done ? pack(shredder, batch->row_count) : NULL;
    if (done && shreds == NULL) {
        fm_fail_memory(error);
    }
    return shreds;
}

void fm_shredder_free(fm_shredder *shredder)
{
    for (size_t i = 0; i < shredder->column_count; i++) {
        fm_buffer_free(&shredder->columns[i].runs);
        fm_buffer_free(&shredder->columns[i].values);
    }
    free(shredder->columns);
    free(shredder->tallies);
    fm_buffer_free(&shredder->name);
    fm_buffer_free(&shredder->key);
    fm_buffer_free(&shredder->weights);
}

void fm_shreds_release(void *shreds)
{
    if (shreds != NULL && --((fm_shreds *)shreds)->holders == 0) {
        free(shreds);
    }
}
