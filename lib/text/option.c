#include "text/option.h"

#include "base/buffer.h"
#include "text/letter_case.h"
#include "text/number.h"
#include "text/spelling.h"

static bool refuse(const fm_option *option, const char *text, const char *wanted, fm_error *error)
{
    return fm_fail_usage(error, "--%s needs %s, not '%s'", option->name, wanted,
                         FM_SHOW_TEXT(text));
}

bool fm_option_flag(const fm_option *option, const char *text, void *target, fm_error *error)
{
    (void)option;
    (void)text;
    (void)error;
    *(bool *)target = true;
    return true;
}

bool fm_option_text(const fm_option *option, const char *text, void *target, fm_error *error)
{
    const char **value = target;
    /* Letting the last win would silently drop a field or file that the user named. */
    if (*value != NULL && strcmp(*value, text) != 0) {
        return fm_fail_usage(error, "--%s is given twice; it takes one %s", option->name,
                             option->argument);
    }
    *value = text;
    return true;
}

bool fm_option_texts(const fm_option *option, const char *text, void *target, fm_error *error)
{
    (void)option;
    fm_texts *texts = target;
    return FM_APPEND(texts->items, texts->count, texts->capacity, error, text);
}

bool fm_option_count(const fm_option *option, const char *text, void *target, fm_error *error)
{
    return fm_parse_unsigned(fm_span_of(text), target) ||
           refuse(option, text, "a whole number of 0 or more", error);
}

bool fm_option_positive(const fm_option *option, const char *text, void *target, fm_error *error)
{
    return (fm_parse_unsigned(fm_span_of(text), target) && *(uint64_t *)target > 0) ||
           refuse(option, text, "a whole number of 1 or more", error);
}

bool fm_option_size(const fm_option *option, const char *text, void *target, fm_error *error)
{
    return (fm_parse_size(fm_span_of(text), target) && *(uint64_t *)target > 0) ||
           refuse(option, text, "a size above 0, such as 4096, 64M or 5GB", error);
}

bool fm_option_number(const fm_option *option, const char *text, void *target, fm_error *error)
{
    return fm_parse_double(fm_span_of(text), target) || refuse(option, text, "a number", error);
}

bool fm_option_choice(const fm_option *option, const char *text, void *target, fm_error *error)
{
    fm_spelling spelling = {.word = fm_span_of(text)};
    for (unsigned number = 1; option->choices[number - 1] != NULL; number++) {
        const fm_span choice = fm_span_of(option->choices[number - 1]);
        if (fm_same_name(choice, spelling.word)) {
            memcpy(target, &number, sizeof number);
            return true;
        }
        fm_spelling_offer(&spelling, choice);
    }
    fm_fail_usage(error, "--%s cannot be '%s'; the choices are", option->name,
                  FM_SHOW(spelling.word));
    for (const char *const *choice = option->choices; *choice != NULL; choice++) {
        fm_error_append(error, "%s %s", choice == option->choices ? "" : ",", *choice);
    }
    fm_spelling_suggest(&spelling, error);
    return false;
}

/* These differ from the plain parsers only in what they tell the command's frame. */
bool fm_option_input(const fm_option *option, const char *text, void *target, fm_error *error)
{
    return fm_option_text(option, text, target, error);
}

bool fm_option_inputs(const fm_option *option, const char *text, void *target, fm_error *error)
{
    return fm_option_texts(option, text, target, error);
}

bool fm_option_side_output(const fm_option *option, const char *text, void *target, fm_error *error)
{
    return fm_option_text(option, text, target, error);
}
