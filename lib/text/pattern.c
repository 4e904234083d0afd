#include "text/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    FIRST_STACK = 1 << 20,  /* after the 32 KiB that PCRE2 has at hand */
    STACK_GROWTH = 4,       /* a repeated group uses some for each repeat */
    KEPT_STACK = 256 << 20, /* any text may use this; a larger stack is given back at once */
    STACK_PER_BYTE = 1024,  /* more, for a long text */
    LARGEST_STACK_GIB = 4,
    FEWEST_STEPS = 10 * 1000 * 1000, /* PCRE2's own limit */
    STEPS_PER_BYTE = 16,             /* more, so that a sound pattern can cross a long text */
};

static uint32_t options_of(unsigned flags)
{
    const uint32_t ecmascript =
        PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF;
    return PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C |
           ((flags & FM_PATTERN_ECMASCRIPT) != 0 ? ecmascript : PCRE2_UCP) |
           ((flags & FM_PATTERN_IGNORE_CASE) != 0 ? PCRE2_CASELESS : 0) |
           ((flags & FM_PATTERN_MULTILINE) != 0 ? PCRE2_MULTILINE : 0);
}

bool fm_pattern_compile(fm_pattern *pattern, fm_span source, unsigned flags, fm_error *error)
{
    int fault = 0;
    PCRE2_SIZE offset = 0;
    *pattern = (fm_pattern){pcre2_compile((PCRE2_SPTR)(source.size == 0 ? "" : source.data),
                                          source.size, options_of(flags), &fault, &offset, NULL),
                            0};
    if (pattern->code == NULL) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(fault, cause, sizeof cause);
        return fault == PCRE2_ERROR_HEAP_FAILED
                   ? fm_fail_memory(error)
                   : fm_fail_usage(error, "the pattern '%s' is wrong after %zu bytes: %s",
                                   FM_SHOW(source), offset, (const char *)cause);
    }
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &pattern->group_count);
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE); /* if it cannot, matching is slower */
    return true;
}

static bool make_room(fm_pattern_matcher *matcher, uint32_t groups)
{
    if (matcher->group_room < groups) {
        pcre2_match_data_free(matcher->data);
        matcher->data = pcre2_match_data_create(groups, NULL);
        matcher->group_room = matcher->data == NULL ? 0 : groups;
    }
    if (matcher->context == NULL) {
        matcher->context = pcre2_match_context_create(NULL);
    }
    return matcher->data != NULL && matcher->context != NULL;
}

/* A size of 0 goes back to PCRE2's own stack. */
static bool replace_stack(fm_pattern_matcher *matcher, size_t size)
{
    pcre2_jit_stack_free(matcher->stack);
    matcher->stack = size == 0 ? NULL : pcre2_jit_stack_create(FIRST_STACK, size, NULL);
    matcher->stack_size = matcher->stack == NULL ? 0 : size;
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    return matcher->stack != NULL;
}

static size_t largest_stack(fm_span text)
{
    return (size_t)FM_MIN(KEPT_STACK + (uint64_t)text.size * STACK_PER_BYTE,
                          (uint64_t)LARGEST_STACK_GIB << 30);
}

static int match(const fm_pattern *pattern, fm_pattern_matcher *matcher, size_t from,
                 uint32_t options)
{
    if (!make_room(matcher, pattern->group_count + 1)) {
        return PCRE2_ERROR_NOMEMORY;
    }
    const fm_span text = matcher->text;
    const uint64_t steps = FEWEST_STEPS + (uint64_t)text.size * STEPS_PER_BYTE;
    pcre2_set_match_limit(matcher->context, (uint32_t)FM_MIN(steps, (uint64_t)INT32_MAX));
    /* Without the JIT a repeat goes a level deeper, and the heap's limit is the one that counts. */
    pcre2_set_depth_limit(matcher->context, UINT32_MAX);
    pcre2_set_heap_limit(matcher->context, (uint32_t)(largest_stack(text) >> 10));
    for (;;) {
        const int result =
            pcre2_match(pattern->code, (PCRE2_SPTR)text.data, text.size, from,
                        options | PCRE2_NO_UTF_CHECK, matcher->data, matcher->context);
        if (result != PCRE2_ERROR_JIT_STACKLIMIT || matcher->stack_size >= largest_stack(text)) {
            if (matcher->stack_size > KEPT_STACK) {
                replace_stack(matcher, 0);
            }
            return result;
        }
        const size_t wanted = FM_MAX(matcher->stack_size * STACK_GROWTH, (size_t)FIRST_STACK);
        if (!replace_stack(matcher, FM_MIN(wanted, largest_stack(text)))) {
            return PCRE2_ERROR_NOMEMORY;
        }
    }
}

static fm_next outcome_of(int result, fm_span text, fm_error *error)
{
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH) {
        return result >= 0 ? FM_NEXT_ITEM : FM_NEXT_END;
    }
    if (result == PCRE2_ERROR_NOMEMORY) {
        fm_fail_memory(error);
    } else if (result == PCRE2_ERROR_MATCHLIMIT) {
        fm_fail(error, "the pattern takes too many steps on this text; avoid a repeat inside a "
                       "repeat, as in (a+)+");
    } else if (result == PCRE2_ERROR_JIT_STACKLIMIT || result == PCRE2_ERROR_HEAPLIMIT) {
        fm_fail(error,
                "the pattern needs over %zu MiB to remember its choices in this text; repeat a "
                "class, as in [ab]*, and not a group, as in (a|b)*",
                largest_stack(text) >> 20);
    } else {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(result, cause, sizeof cause);
        fm_fail(error, "the pattern cannot be tried on this text: %s", (const char *)cause);
    }
    return FM_NEXT_FAILED;
}

fm_next fm_pattern_find(const fm_pattern *pattern, fm_pattern_matcher *matcher, fm_span text,
                        size_t from, fm_error *error)
{
    matcher->text = text.data == NULL ? fm_span_of("") : text;
    return outcome_of(match(pattern, matcher, from, 0), text, error);
}

fm_next fm_pattern_find_next(const fm_pattern *pattern, fm_pattern_matcher *matcher,
                             fm_error *error)
{
    const PCRE2_SIZE *last = pcre2_get_ovector_pointer(matcher->data);
    const uint32_t options = last[0] == last[1] ? PCRE2_NOTEMPTY_ATSTART : 0;
    return outcome_of(match(pattern, matcher, last[1], options), matcher->text, error);
}

fm_span fm_pattern_group(const fm_pattern_matcher *matcher, size_t number)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(matcher->data) + 2 * number;
    return ends[0] == PCRE2_UNSET ? (fm_span){0}
                                  : (fm_span){matcher->text.data + ends[0], ends[1] - ends[0]};
}

size_t fm_pattern_group_number(const fm_pattern *pattern, const char *name)
{
    const int number = pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)name);
    return number < 0 ? FM_NONE : (size_t)number;
}

void fm_pattern_free(fm_pattern *pattern)
{
    pcre2_code_free(pattern->code);
    *pattern = (fm_pattern){0};
}

void fm_pattern_matcher_free(fm_pattern_matcher *matcher)
{
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    *matcher = (fm_pattern_matcher){0};
}
