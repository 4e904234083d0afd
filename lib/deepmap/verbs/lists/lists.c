/* The verbs that work on a picked list as a whole. */
#include "deepmap/engine/arithmetic.h"
#include "deepmap/engine/cell_number.h"
#include "deepmap/engine/numbering.h"

#include <stdlib.h>

#define NOT_A_LIST "is not a list; name one with --at"

typedef struct {
    double nearest;
    const fm_json *number;
    const fm_json *node;
} sort_item;

typedef struct {
    fm_buffer wanted;
    fm_numbering seen;
    fm_numbers numbers;
    sort_item *items;
    size_t capacity;
} lister;

static void stop(void *state)
{
    lister *self = state;
    fm_buffer_free(&self->wanted);
    fm_numbering_free(&self->seen);
    fm_numbers_free(&self->numbers);
    free(self->items);
}

static bool start_repeat(fm_job *job, fm_error *error)
{
    const fm_span text = fm_span_of(job->options->argument);
    return fm_parse_unsigned(text, job->state) ||
           fm_fail_usage(error, "repeat needs a whole number of 0 or more, not '%s'",
                         FM_SHOW(text));
}

static bool repeat(fm_job *job, const fm_json *node, fm_error *error)
{
    const bool is_list = node->type == FM_JSON_ARRAY;
    const uint64_t times = is_list && node->count == 0 ? 0 : *(uint64_t *)job->state;
    fm_buffer_clear(&job->scratch);
    fm_json_add(&job->scratch, node);
    if (!fm_buffer_check(&job->scratch, error)) {
        return false;
    }
    const fm_span piece = {fm_buffer_span(&job->scratch).data + is_list,
                           job->scratch.size - (is_list ? 2 : 0)};
    if (!fm_job_allow(job, times, piece.size + 1, error)) {
        return false;
    }
    fm_buffer_add_byte(&job->out, '[');
    for (uint64_t i = 0; i < times && !job->out.failed; i++) {
        fm_buffer_add(&job->out, ",", i > 0);
        fm_buffer_add_span(&job->out, piece);
    }
    fm_buffer_add_byte(&job->out, ']');
    return true;
}

static bool wrap(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    fm_buffer_add(&job->out, "[", node->type != FM_JSON_ARRAY);
    fm_json_add(&job->out, node);
    fm_buffer_add(&job->out, "]", node->type != FM_JSON_ARRAY);
    return true;
}

static bool unwrap(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    fm_json_add(&job->out, node->type == FM_JSON_ARRAY && node->count == 1 ? node + 1 : node);
    return true;
}

static bool concat(fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type != FM_JSON_ARRAY) {
        return fm_keep_null(job, node, NOT_A_LIST, error);
    }
    fm_buffer_add_byte(&job->out, '[');
    const size_t start = job->out.size;
    FM_JSON_EACH_ELEMENT(list, node) {
        if (list->type != FM_JSON_ARRAY && list->type != FM_JSON_NULL) {
            return fm_refuse(job, list, error, "is not a list; deepmap wrap makes it one");
        }
        FM_JSON_EACH_ELEMENT(element, list) {
            fm_buffer_add(&job->out, ",", job->out.size > start);
            fm_json_add(&job->out, element);
        }
    }
    fm_buffer_add_byte(&job->out, ']');
    return true;
}

static bool start_count(fm_job *job, fm_error *error)
{
    return fm_canonical_argument("count", job->options->argument, &((lister *)job->state)->wanted,
                                 error);
}

static bool count(fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type != FM_JSON_ARRAY) {
        return fm_keep_null(job, node, NOT_A_LIST, error);
    }
    const fm_span wanted = fm_buffer_span(&((lister *)job->state)->wanted);
    uint64_t found = 0;
    FM_JSON_EACH_ELEMENT(element, node) {
        found += fm_span_equal(fm_job_canonical(job, element), wanted);
    }
    fm_add_unsigned(&job->out, found);
    return true;
}

static bool unique(fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type != FM_JSON_ARRAY) {
        return fm_keep_null(job, node, NOT_A_LIST, error);
    }
    fm_numbering *seen = &((lister *)job->state)->seen;
    fm_numbering_restart(seen);
    fm_buffer_add_byte(&job->out, '[');
    FM_JSON_EACH_ELEMENT(element, node) {
        const size_t known = seen->count;
        size_t number = 0;
        if (!fm_numbering_add(seen, fm_job_canonical(job, element), &number, error)) {
            return false;
        }
        if (number == known) {
            fm_buffer_add(&job->out, ",", known > 0);
            fm_json_add(&job->out, element);
        }
    }
    fm_buffer_add_byte(&job->out, ']');
    return true;
}

static bool gather_numbers(fm_job *job, const fm_json *list, fm_error *error)
{
    fm_numbers *numbers = &((lister *)job->state)->numbers;
    fm_numbers_clear(numbers);
    FM_JSON_EACH_ELEMENT(element, list) {
        const fm_next added = fm_numbers_add(numbers, job, element, error);
        if (added != FM_NEXT_ITEM) {
            return added == FM_NEXT_END &&
                   fm_refuse(job, element, error,
                             "is not a number, which %s needs; cast or drop it",
                             job->options->verb);
        }
    }
    return true;
}

/* Doubles settle most pairs and the exact digits the rest. Equals keep their order; NaN is last. */
static int compare_items(const void *a, const void *b, void *context)
{
    const sort_item *left = a;
    const sort_item *right = b;
    int order = FM_COMPARE(left->nearest, right->nearest);
    if (order == 0) {
        const fm_span one = fm_json_text(left->number);
        const fm_span other = fm_json_text(right->number);
        if (fm_is_nan(one) != fm_is_nan(other)) {
            return fm_is_nan(one) ? 1 : -1;
        }
        order = fm_span_equal(one, other) ? 0 : fm_compare_numbers(one, other);
    }
    return order != 0 ? order * *(int *)context : FM_COMPARE(left->node, right->node);
}

static bool sort(fm_job *job, const fm_json *node, fm_error *error)
{
    lister *self = job->state;
    if (node->type != FM_JSON_ARRAY) {
        return fm_keep_null(job, node, NOT_A_LIST, error);
    }
    if (!gather_numbers(job, node, error) ||
        !FM_MAKE_ROOM(self->items, self->capacity, (size_t)node->count + 1, error)) {
        return false;
    }
    size_t count = 0;
    FM_JSON_EACH_ELEMENT(element, node) {
        const fm_json *number = self->numbers.list.items[count];
        self->items[count++] = (sort_item){fm_json_number(number), number, element};
    }
    int direction = *(const bool *)job->settings ? -1 : 1;
    qsort_r(self->items, node->count, sizeof *self->items, compare_items, &direction);
    fm_buffer_add_byte(&job->out, '[');
    for (size_t i = 0; i < node->count; i++) {
        fm_buffer_add(&job->out, ",", i > 0);
        fm_json_add(&job->out, self->items[i].node);
    }
    fm_buffer_add_byte(&job->out, ']');
    return true;
}

static bool product(fm_job *job, const fm_json *node, fm_error *error)
{
    const fm_json_list *numbers = &((lister *)job->state)->numbers.list;
    if (node->type != FM_JSON_ARRAY) {
        return fm_keep_null(job, node, NOT_A_LIST, error);
    }
    if (node->count == 0) {
        return fm_refuse(job, node, error, "is empty, so it has no product");
    }
    return gather_numbers(job, node, error) &&
           fm_reduce(job, FM_REDUCE_PRODUCT, numbers->items, numbers->count, node, error);
}

static bool add_id(fm_job *job, const fm_json *object, fm_error *error)
{
    const fm_json *id = fm_json_get_given(object, "id");
    if (id == NULL) {
        return fm_refuse(job, object, error, "has no id");
    }
    if (id->type != FM_JSON_NUMBER) {
        return fm_refuse(job, id, error, "is not a number, which uid needs; cast it");
    }
    const fm_span text = fm_job_canonical(job, id);
    fm_buffer_add_span(&job->out, fm_span_after(text, fm_span_starts_with(text, "-")));
    return true;
}

static bool uid(fm_job *job, const fm_json *node, fm_error *error)
{
    const fm_json *first = node + (node->type == FM_JSON_ARRAY);
    fm_buffer_add_byte(&job->out, '"');
    for (const fm_json *object = first; object < fm_json_after(node);
         object = fm_json_after(object)) {
        fm_buffer_add_text(&job->out, object == first ? "" : ", ");
        if (!add_id(job, object, error)) {
            return false;
        }
    }
    fm_buffer_add_byte(&job->out, '"');
    return true;
}

static const fm_option sort_options[] = {
    {"reverse", 0, NULL, fm_option_flag, 0, "the greatest first", NULL},
    {0},
};

const fm_deepmap_verb fm_verb_repeat = {sizeof(uint64_t), start_repeat, .make = repeat,
                                        .effect = FM_MOVES_VALUES};
const fm_deepmap_verb fm_verb_wrap = {.make = wrap, .effect = FM_MOVES_VALUES};
const fm_deepmap_verb fm_verb_unwrap = {.make = unwrap, .effect = FM_MOVES_VALUES};
const fm_deepmap_verb fm_verb_concat = {.make = concat, .effect = FM_MOVES_VALUES};
const fm_deepmap_verb fm_verb_count = {sizeof(lister), start_count, .make = count, .stop = stop};
const fm_deepmap_verb fm_verb_unique = {sizeof(lister), .make = unique, .stop = stop};
const fm_deepmap_verb fm_verb_sort = {sizeof(lister), .make = sort, .stop = stop,
                                      .settings_size = sizeof(bool), .options = sort_options};
const fm_deepmap_verb fm_verb_product = {sizeof(lister), .make = product, .stop = stop};
const fm_deepmap_verb fm_verb_uid = {.make = uid};
