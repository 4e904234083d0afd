#include "deepmap/engine/cell_number.h"
#include "deepmap/engine/walk.h"
#include "text/letter_case.h"
#include "text/spelling.h"

#include <math.h>

/* Half a step above the greatest float32, from where a double rounds to infinity. */
#define FLOAT32_OVERFLOW 0x1.ffffffp127

/* Each is given a leaf and the text of its number. */
typedef bool converter(fm_job *job, const fm_json *node, fm_span number, fm_error *error);

static bool to_number(fm_job *job, const fm_json *node, fm_span number, fm_error *error)
{
    (void)error;
    if (node->type != FM_JSON_STRING || job->input->table.decimal_comma || !fm_is_finite(number) ||
        fm_json_is_number(fm_span_trim(fm_json_string(node, &job->decoded)))) {
        fm_buffer_add_span(&job->out, number);
    } else {
        fm_add_plain_number(&job->out, number);
    }
    return true;
}

static bool to_float32(fm_job *job, const fm_json *node, fm_span number, fm_error *error)
{
    double value = 0;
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

static bool to_int32(fm_job *job, const fm_json *node, fm_span number, fm_error *error)
{
    double value = 0;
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

/* The number is empty if a string holds none. */
static bool to_bool(fm_job *job, const fm_json *node, fm_span number, fm_error *error)
{
    static const char *const spellings[][2] = {{"0", "false"}, {"1", "true"}};
    const bool is_number = number.size > 0;
    const fm_span text = is_number ? number : fm_span_trim(fm_json_string(node, &job->decoded));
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

static bool to_string(fm_job *job, const fm_json *node, fm_span number, fm_error *error)
{
    (void)number;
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
    converter *convert;
} targets[] = {
    {"float32", to_float32}, {"int32", to_int32},   {"bool", to_bool},
    {"number", to_number},   {"string", to_string},
};

static bool start(fm_job *job, fm_error *error)
{
    fm_spelling spelling = {.word = fm_span_of(job->options->argument)};
    for (size_t i = 0; i < FM_COUNT(targets); i++) {
        if (fm_span_is(spelling.word, targets[i].name)) {
            *(converter **)job->state = targets[i].convert;
            job->makes_integers = targets[i].convert == to_int32;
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

/* True is 1. The string NaN is that number, if the type has it. */
static bool cast(fm_job *job, const fm_json *node, fm_error *error)
{
    converter *convert = *(converter **)job->state;
    if (node->type != FM_JSON_STRING || convert == to_string) {
        return convert(job, node,
                       node->type != FM_JSON_BOOLEAN
                           ? fm_json_text(node)
                           : fm_span_of(fm_json_is_true(node) ? "1" : "0"),
                       error);
    }
    if ((convert == to_number || convert == to_float32) &&
        fm_json_string_is(node, fm_span_of("NaN"))) {
        return convert(job, node, fm_span_of("NaN"), error);
    }
    fm_json room;
    const fm_json *number = fm_job_as_number(job, node, &room);
    if (number->type == FM_JSON_NULL) {
        fm_json_add(&job->out, number);
        return true;
    }
    return number != node || convert == to_bool
               ? convert(job, node, number != node ? fm_json_text(number) : (fm_span){0}, error)
               : fm_refuse(job, node, error, "is not a number; --at and --type narrow the cast%s",
                           fm_job_number_advice(job, node));
}

const fm_deepmap_verb fm_verb_cast = {sizeof(converter *), start, FM_LEAF_VERB(FM_TYPES_LEAF, cast),
                                      .effect = FM_READS_TEXT};
