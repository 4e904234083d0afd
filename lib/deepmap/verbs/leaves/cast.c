#include "deepmap/engine/cell_number.h"
#include "deepmap/engine/walk.h"
#include "text/letter_case.h"
#include "text/spelling.h"

#include <math.h>

/* Half a step above the greatest float32, from where a double rounds to infinity. */
#define FLOAT32_OVERFLOW 0x1.ffffffp127

typedef struct {
    fm_make *make;
    fm_buffer cell; /* a number that was written with a decimal comma */
} caster;

/* A leaf as the text of a number: true is 1, and a string may hold one as people type it. */
static bool read_number(fm_job *job, const fm_json *node, fm_span *number)
{
    if (node->type != FM_JSON_STRING) {
        *number = node->type == FM_JSON_NUMBER ? fm_json_text(node)
                                               : fm_span_of(fm_json_is_true(node) ? "1" : "0");
        return true;
    }
    *number = fm_span_trim(fm_json_string(node, &job->decoded));
    if (job->input->table.decimal_comma && fm_is_text_cell(job, node)) {
        fm_json read;
        const bool is_number = fm_read_cell_number(job, node, &((caster *)job->state)->cell, &read);
        job->scratch.failed |= ((caster *)job->state)->cell.failed;
        *number = is_number ? fm_json_text(&read) : *number;
        return is_number;
    }
    double value = 0;
    return fm_json_is_number(*number) || fm_parse_double(*number, &value) ||
           fm_span_is(*number, "NaN") || fm_span_is(*number, "Infinity") ||
           fm_span_is(*number, "-Infinity");
}

static bool need_number(fm_job *job, const fm_json *node, fm_span *number, fm_error *error)
{
    if (read_number(job, node, number)) {
        return true;
    }
    const bool is_cell = node->size > 2 && fm_is_text_cell(job, node);
    return fm_refuse(job, node, error, "is not a number; %s%s",
                     node->size == 2 ? "leave such records out with 'filter --not-empty'"
                                     : "mend it, or narrow the cast with --at or --type",
                     is_cell ? fm_cell_advice(job, node) : "");
}

static bool to_number(fm_job *job, const fm_json *node, fm_error *error)
{
    fm_span number;
    if (!need_number(job, node, &number, error)) {
        return false;
    }
    if (fm_json_is_number(number) || !fm_is_finite(number)) {
        fm_buffer_add_span(&job->out, number);
    } else {
        fm_add_plain_number(&job->out, number);
    }
    return true;
}

static bool to_float32(fm_job *job, const fm_json *node, fm_error *error)
{
    fm_span number;
    double value = 0;
    if (!need_number(job, node, &number, error)) {
        return false;
    }
    if (!fm_is_finite(number)) {
        fm_buffer_add_span(&job->out, number);
        return true;
    }
    if (!fm_parse_double(number, &value) || fabs(value) >= FLOAT32_OVERFLOW) {
        return fm_refuse(job, node, error, "does not fit float32, which ends at 3.4e38");
    }
    fm_add_double(&job->out, (float)value);
    return true;
}

static bool to_int32(fm_job *job, const fm_json *node, fm_error *error)
{
    fm_span number;
    double value = 0;
    if (!need_number(job, node, &number, error)) {
        return false;
    }
    if (!fm_parse_double(number, &value) || value < INT32_MIN || value > INT32_MAX) {
        return fm_refuse(job, node, error,
                         "does not fit int32, which runs from -2147483648 to 2147483647");
    }
    if (!fm_is_integer(number)) {
        return fm_refuse(job, node, error,
                         "does not fit int32, as it is not whole; use 'round 0' first");
    }
    fm_add_signed(&job->out, (int64_t)value);
    return true;
}

static bool to_bool(fm_job *job, const fm_json *node, fm_error *error)
{
    static const char *const spellings[][2] = {{"0", "false"}, {"1", "true"}};
    fm_span text;
    const bool is_number = read_number(job, node, &text);
    for (size_t i = 0; i < FM_COUNT(spellings); i++) {
        if (is_number ? fm_compare_numbers(text, fm_span_of(spellings[i][0])) == 0
                      : fm_same_name(text, fm_span_of(spellings[i][1]))) {
            fm_buffer_add_text(&job->out, spellings[i][1]);
            return true;
        }
    }
    return fm_refuse(job, node, error,
                     "does not fit bool, which takes true, false, 1 and 0; use lookup");
}

static bool to_string(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    if (node->type == FM_JSON_STRING) {
        fm_json_add(&job->out, node);
    } else {
        fm_json_add_string(&job->out, fm_json_text(node));
    }
    return true;
}

static const struct {
    const char *name;
    fm_make *make;
} targets[] = {
    {"float32", to_float32}, {"int32", to_int32},   {"bool", to_bool},
    {"number", to_number},   {"string", to_string},
};

static bool start(fm_job *job, fm_error *error)
{
    fm_spelling spelling = {.word = fm_span_of(job->options->argument)};
    for (size_t i = 0; i < FM_COUNT(targets); i++) {
        if (fm_span_is(spelling.word, targets[i].name)) {
            ((caster *)job->state)->make = targets[i].make;
            return true;
        }
        fm_spelling_offer(&spelling, fm_span_of(targets[i].name));
    }
    fm_fail_usage(error, "cannot cast to '%s'; the types are", FM_SHOW(spelling.word));
    for (size_t i = 0; i < FM_COUNT(targets); i++) {
        fm_error_append(error, "%s %s", i == 0 ? "" : ",", targets[i].name);
    }
    fm_spelling_suggest(&spelling, error);
    return false;
}

static bool cast(fm_job *job, const fm_json *node, fm_error *error)
{
    return ((const caster *)job->state)->make(job, node, error);
}

static void stop(void *state)
{
    fm_buffer_free(&((caster *)state)->cell);
}

const fm_deepmap_verb fm_verb_cast = {sizeof(caster), start, .stop = stop,
                                      FM_LEAF_VERB(FM_TYPES_LEAF, cast), .effect = FM_READS_TEXT};
