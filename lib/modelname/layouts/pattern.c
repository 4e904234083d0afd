#include "modelname/layouts/pattern.h"

enum {
    LONGEST_NAME = 1024, /* more than any file system allows; it bounds the search */
};

static const char number_slot[] = "{n}";

static bool refuse(fm_span text, const char *fault, fm_error *error)
{
    return fm_fail_usage(error, "the pattern '%s' %s; write it like 'weights.{n}-*.keras'",
                         FM_SHOW(text), fault);
}

bool fm_name_pattern_parse(fm_name_pattern *pattern, fm_span text, fm_error *error)
{
    *pattern = (fm_name_pattern){.text = text, .only_folders = fm_span_ends_with(text, "/")};
    pattern->text.size -= pattern->only_folders;
    if (fm_span_find(pattern->text, '/') != FM_NONE) {
        return refuse(text, "holds a slash, but describes names and not paths", error);
    }
    size_t slots = 0;
    for (size_t at = 0; at < pattern->text.size; at++) {
        const fm_span rest = fm_span_after(pattern->text, at);
        if (fm_span_starts_with(rest, number_slot)) {
            pattern->head = (fm_span){text.data, at};
            pattern->tail = fm_span_after(rest, strlen(number_slot));
            at += strlen(number_slot) - 1;
            slots++;
        } else if (rest.data[0] == '{' || rest.data[0] == '}') {
            return refuse(text, "holds braces other than {n}", error);
        } else if (rest.data[0] == '\\' && ++at == pattern->text.size) {
            return refuse(text, "ends in a backslash", error);
        }
    }
    if (slots != 1) {
        return refuse(text, "needs exactly one {n}, where the number is", error);
    }
    const fm_span head = pattern->head;
    return ((head.size == 0 || !fm_is_digit(head.data[head.size - 1])) &&
            fm_leading_digits(pattern->tail).size == 0) ||
           refuse(text, "has a digit beside {n}, which takes all the digits itself", error);
}

/* Only the last star ever needs to take more, so the time is at most the product of the sizes. */
static bool glob_fits(fm_span glob, fm_span text)
{
    size_t at = 0;
    size_t after_star = FM_NONE;
    size_t star_end = 0;
    for (size_t used = 0; used < text.size;) {
        const bool escaped = at < glob.size && glob.data[at] == '\\';
        if (at < glob.size && glob.data[at] == '*') {
            after_star = ++at;
            star_end = used;
        } else if (at < glob.size &&
                   (glob.data[at] == '?' || glob.data[at + escaped] == text.data[used])) {
            at += 1 + (size_t)escaped;
            used++;
        } else if (after_star != FM_NONE) {
            at = after_star;
            used = ++star_end;
        } else {
            return false;
        }
    }
    while (at < glob.size && glob.data[at] == '*') {
        at++;
    }
    return at == glob.size;
}

bool fm_name_pattern_match(const fm_name_pattern *pattern, fm_span text, fm_model_name *name,
                           bool *fits, fm_error *error)
{
    *fits = false;
    for (size_t at = 0; at < text.size && text.size <= LONGEST_NAME; at++) {
        const fm_span digits = fm_leading_digits(fm_span_after(text, at));
        uint64_t number = 0;
        if (fm_parse_model_number(digits, &number) &&
            glob_fits(pattern->head, (fm_span){text.data, at}) &&
            glob_fits(pattern->tail, fm_span_after(text, at + digits.size))) {
            if (*fits && number != name->number) {
                return fm_fail(error,
                               "in '%s', {n} could be %s or %s; spell out more of the pattern",
                               FM_SHOW(text), FM_SHOW(name->digits), FM_SHOW(digits));
            }
            *name = (fm_model_name){.stem = text, .digits = digits, .number = number};
            *fits = true;
        }
        at += digits.size;
    }
    return true;
}

void fm_name_pattern_add_literal(fm_buffer *out, fm_span text)
{
    for (size_t i = 0; i < text.size; i++) {
        fm_buffer_add(out, "\\", fm_is_one_of(text.data[i], "*?{}\\"));
        fm_buffer_add_byte(out, text.data[i]);
    }
}
