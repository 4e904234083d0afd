/* scale, offset, round and pow2. */
#include "deepmap/engine/arithmetic.h"
#include "deepmap/engine/cell_number.h"
#include "deepmap/engine/typing.h"
#include "deepmap/engine/walk.h"

#include <math.h>

enum {
    MOST_PLACES = 1000,
};

typedef struct {
    fm_amount value;
    fm_amount divisor;
} operand;

static bool read_amount(fm_span text, fm_amount *amount)
{
    double value = 0;
    if (!fm_parse_double(text, &value)) {
        return false;
    }
    *amount = fm_amount_of(text);
    return true;
}

static bool start_offset(fm_job *job, fm_error *error)
{
    const fm_span text = fm_span_of(job->options->argument);
    return read_amount(text, &((operand *)job->state)->value) ||
           fm_fail_usage(error, "offset needs a number, not '%s'", FM_SHOW(text));
}

static bool offset(fm_job *job, const fm_json *node, fm_error *error)
{
    const operand *self = job->state;
    return fm_amount_write(job, fm_amount_add(fm_amount_of(fm_json_text(node)), self->value), node,
                           error);
}

static bool start_scale(fm_job *job, fm_error *error)
{
    operand *self = job->state;
    const fm_span text = fm_span_of(job->options->argument);
    const size_t slash = FM_MIN(fm_span_find(text, '/'), text.size);
    const fm_span divisor = slash < text.size ? fm_span_after(text, slash + 1) : fm_span_of("1");
    return (read_amount((fm_span){text.data, slash}, &self->value) &&
            read_amount(divisor, &self->divisor) && self->divisor.real != 0) ||
           fm_fail_usage(error, "scale needs a number, or a fraction such as 1/255, not '%s'",
                         FM_SHOW(text));
}

static bool scale(fm_job *job, const fm_json *node, fm_error *error)
{
    const operand *self = job->state;
    const fm_amount product = fm_amount_multiply(fm_amount_of(fm_json_text(node)), self->value);
    return fm_amount_write(job, fm_amount_divide(product, self->divisor), node, error);
}

static bool start_round(fm_job *job, fm_error *error)
{
    int64_t *places = job->state;
    const fm_span text = fm_span_of(job->options->argument);
    const bool is_number = fm_parse_signed(text, places);
    job->makes_integers = *places <= 0;
    return (is_number && *places >= -MOST_PLACES && *places <= MOST_PLACES) ||
           fm_fail_usage(error, "round needs a whole number from -%d to %d, not '%s'", MOST_PLACES,
                         MOST_PLACES, FM_SHOW(text));
}

static bool round_leaf(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    if (fm_is_finite(fm_json_text(node))) {
        fm_add_rounded(&job->out, fm_json_text(node), *(int64_t *)job->state);
    } else {
        fm_json_add(&job->out, node);
    }
    return true;
}

static bool nearest_power(fm_job *job, const fm_json *node, fm_error *error)
{
    const double value = fm_json_number(node);
    if (!(value > 0) || isinf(value)) {
        return fm_refuse(job, node, error,
                         "has no nearest power of two; it must be finite and above 0");
    }
    /* In log space, the middle of 1/2 and 1 is the root of 1/2. */
    int exponent = 0;
    const bool is_low = frexp(value, &exponent) < M_SQRT1_2;
    exponent -= is_low;
    fm_amount power = {.exact = exponent >= 0 && exponent < 127, .real = ldexp(1, exponent)};
    power.whole = power.exact ? (fm_int128)1 << exponent : 0;
    power.overflowed = isinf(power.real);
    return fm_amount_write(job, power, node, error);
}

static bool is_named(const fm_job *job, const fm_json *node, fm_place place)
{
    bool is_column = false;
    for (size_t i = 0; i < job->selector_count; i++) {
        is_column |= job->selectors[i].cell == node;
    }
    return is_column || (job->selector_count > 0 && fm_json_list_has(&job->picks, node) &&
                         fm_is_named_outright(job, place));
}

/* Elsewhere a string such as 007 is most likely an id, so only one that --at names is read. */
static bool visit_numbers(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    if (node->type != FM_JSON_STRING || !is_named(job, node, place)) {
        return fm_visit_leaves(job, node, place, error);
    }
    fm_json room;
    const fm_json *number = fm_job_as_number(job, node, &room);
    if (number == node) {
        return fm_refuse(job, node, error, "is not a number%s", fm_job_number_advice(job, node));
    }
    job->found_leaf = true;
    if (number->type == FM_JSON_NULL) {
        fm_json_add(fm_replace(job, node), number);
    }
    if (!fm_types_hold(job->types, number)) {
        return true;
    }
    job->remade = node;
    fm_replace(job, node);
    const bool ok = job->verb->make(job, number, error);
    job->remade = NULL;
    return ok;
}

#define ARITHMETIC(function) \
    .visit = visit_numbers, .make = (function), .finish = fm_check_leaves, .types = FM_TYPES_NUMBER

const fm_deepmap_verb fm_verb_scale = {sizeof(operand), start_scale, ARITHMETIC(scale)};
const fm_deepmap_verb fm_verb_offset = {sizeof(operand), start_offset, ARITHMETIC(offset)};
const fm_deepmap_verb fm_verb_round = {sizeof(int64_t), start_round, ARITHMETIC(round_leaf)};
const fm_deepmap_verb fm_verb_pow2 = {ARITHMETIC(nearest_power)};
