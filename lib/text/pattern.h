/*
 * Regular expressions, through PCRE2 and its JIT. A pattern does not change once it is compiled, so
 * threads share it. Each thread has a matcher of its own, which serves for any pattern.
 *
 *     fm_pattern pattern;
 *     fm_pattern_matcher matcher = {0};
 *     if (fm_pattern_compile(&pattern, source, FM_PATTERN_IGNORE_CASE, error))
 *         for (next = fm_pattern_find(&pattern, &matcher, text, 0, error); next == FM_NEXT_ITEM;
 *              next = fm_pattern_find_next(&pattern, &matcher, error))
 *             use fm_pattern_group(&matcher, 0);
 *     fm_pattern_matcher_free(&matcher);
 *     fm_pattern_free(&pattern);
 *
 * A text must be UTF-8, in which a lone surrogate may stand as fm_json_decode leaves it.
 */
#ifndef FM_TEXT_PATTERN_H
#define FM_TEXT_PATTERN_H

#include "base/error.h"

typedef enum {
    FM_PATTERN_PLAIN = 0, /* \w, \d, \s and \b know Unicode */
    FM_PATTERN_IGNORE_CASE = 1,
    FM_PATTERN_MULTILINE = 2,  /* ^ and $ match at each line */
    FM_PATTERN_ECMASCRIPT = 4, /* \w and \d are ASCII, and $ is the very end */
} fm_pattern_flags;

typedef struct {
    struct pcre2_real_code_8 *code;
    uint32_t group_count; /* besides group 0, the whole match */
} fm_pattern;

/* A zeroed one is ready. */
typedef struct {
    struct pcre2_real_match_data_8 *data;
    struct pcre2_real_match_context_8 *context;
    struct pcre2_real_jit_stack_8 *stack;
    size_t stack_size;
    uint32_t group_room;
    fm_span text; /* last searched */
} fm_pattern_matcher;

/* A fault in the pattern is a usage error. Freeing it after a failure is harmless. */
bool fm_pattern_compile(fm_pattern *pattern, fm_span source, unsigned flags, fm_error *error);

/* Looks for the first match that starts at byte `from` or later. A search that runs away fails. */
fm_next fm_pattern_find(const fm_pattern *pattern, fm_pattern_matcher *matcher, fm_span text,
                        size_t from, fm_error *error);

/* The match after the one just found, as Perl and Python have it: x* matches "axb" four times. */
fm_next fm_pattern_find_next(const fm_pattern *pattern, fm_pattern_matcher *matcher,
                             fm_error *error);

/* A group of the match just found. Its data is NULL if the group took no part. */
fm_span fm_pattern_group(const fm_pattern_matcher *matcher, size_t number);

/* The number of the group with this name, or FM_NONE. */
size_t fm_pattern_group_number(const fm_pattern *pattern, const char *name);

void fm_pattern_free(fm_pattern *pattern);
void fm_pattern_matcher_free(fm_pattern_matcher *matcher);

#endif
