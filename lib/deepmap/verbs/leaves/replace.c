/* replace: every match of a pattern in strings. */
#include "deepmap/engine/walk.h"
#include "text/pattern.h"

#include <stdlib.h>

typedef struct {
    fm_span text;
    size_t group; /* that follows the text, or FM_NONE */
} piece;

typedef struct {
    bool ignore_case;
    fm_pattern pattern;
    piece *pieces;
    size_t count;
    size_t capacity;
} replacement;

static bool find_group(const fm_pattern *pattern, fm_span name, size_t *group, fm_error *error)
{
    uint64_t number = 0;
    if (!fm_parse_unsigned(name, &number)) {
        char *copy = strndup(name.data, name.size);
        if (copy == NULL) {
            return fm_fail_memory(error);
        }
        number = fm_pattern_group_number(pattern, copy);
        free(copy);
    }
    *group = (size_t)number;
    return number <= pattern->group_count ||
           fm_fail_usage(error,
                         "the pattern has no group '%s'; write $$ for a dollar sign, and ${1}0 "
                         "for a group before a digit",
                         FM_SHOW(name));
}

/* Takes text, and the dollar sign or group after it, off `rest`. */
static bool take_piece(const fm_pattern *pattern, const char **rest, piece *taken, fm_error *error)
{
    *taken = (piece){{*rest, strcspn(*rest, "$")}, FM_NONE};
    *rest += taken->text.size;
    if (**rest == '\0') {
        return true;
    }
    const char *after = ++*rest;
    if (fm_is_digit(*after)) {
        *rest += strspn(after, "0123456789");
        return find_group(pattern, fm_span_between(after, *rest), &taken->group, error);
    }
    const char *end = *after == '{' ? strchr(after, '}') : NULL;
    if (end != NULL) {
        *rest = end + 1;
        return find_group(pattern, fm_span_between(after + 1, end), &taken->group, error);
    }
    if (*after == '{' || *after == '&' || fm_is_letter(*after)) {
        return fm_fail_usage(error,
                             "cannot read '$%s'; write $1 or ${name} for a group, $0 for the "
                             "whole match, and $$ for a dollar sign",
                             FM_SHOW_TEXT(after));
    }
    taken->text.size++;
    *rest += *after == '$';
    return true;
}

static bool prepare(fm_job *job, void *settings, fm_error *error)
{
    replacement *self = settings;
    const fm_deepmap_options *options = job->options;
    const char *rest = options->second_argument;
    if (!fm_check_argument("replace", options->argument, error) ||
        !fm_check_argument("replace", rest, error) ||
        !fm_pattern_compile(&self->pattern, fm_span_of(options->argument),
                            self->ignore_case ? FM_PATTERN_IGNORE_CASE : FM_PATTERN_PLAIN, error)) {
        return false;
    }
    for (const char *at = rest; (at = strchr(at, '\\')) != NULL; at++) {
        if (self->pattern.group_count > 0 &&
            (fm_is_digit(at[1]) || strncmp(at + 1, "g<", 2) == 0)) {
            return fm_fail_usage(error,
                                 "a backslash names no group; write $1 or ${1} for the first, "
                                 "or if the backslash is meant, write each group as (?:...)");
        }
    }
    bool ok = true;
    while (ok && *rest != '\0') {
        ok = FM_MAKE_ROOM(self->pieces, self->capacity, self->count + 1, error) &&
             take_piece(&self->pattern, &rest, &self->pieces[self->count++], error);
    }
    return ok;
}

static bool add_replacement(fm_job *job, fm_error *error)
{
    const replacement *self = job->settings;
    for (size_t i = 0; i < self->count; i++) {
        const piece *next = &self->pieces[i];
        fm_buffer_add_span(&job->scratch, next->text);
        if (next->group != FM_NONE) {
            fm_buffer_add_span(&job->scratch, fm_pattern_group(job->state, next->group));
        }
        if (!fm_job_allow(job, 1, job->scratch.size, error)) {
            return false;
        }
    }
    return true;
}

static bool replace(fm_job *job, const fm_json *node, fm_error *error)
{
    const fm_pattern *pattern = &((const replacement *)job->settings)->pattern;
    fm_pattern_matcher *matcher = job->state;
    const fm_span text = fm_json_string(node, &job->decoded);
    const char *copied = text.data;
    fm_buffer_clear(&job->scratch);
    fm_next next = fm_pattern_find(pattern, matcher, text, 0, error);
    if (next == FM_NEXT_END) {
        fm_json_add(&job->out, node);
        return true;
    }
    for (; next == FM_NEXT_ITEM; next = fm_pattern_find_next(pattern, matcher, error)) {
        const fm_span match = fm_pattern_group(matcher, 0);
        fm_buffer_add_span(&job->scratch, fm_span_between(copied, match.data));
        copied = match.data + match.size;
        if (!add_replacement(job, error)) {
            return false;
        }
    }
    if (next == FM_NEXT_FAILED) {
        return fm_job_locate(job, node, error);
    }
    fm_buffer_add_span(&job->scratch, fm_span_between(copied, text.data + text.size));
    if (fm_span_equal(fm_buffer_span(&job->scratch), text)) {
        fm_json_add(&job->out, node);
    } else {
        fm_json_add_string(&job->out, fm_buffer_span(&job->scratch));
    }
    return true;
}

static void stop(void *state)
{
    fm_pattern_matcher_free(state);
}

static void release(void *settings)
{
    replacement *self = settings;
    fm_pattern_free(&self->pattern);
    free(self->pieces);
}

static const fm_option own_options[] = {
    {"ignore-case", 0, NULL, fm_option_flag, offsetof(replacement, ignore_case), "in the pattern",
     NULL},
    {0},
};

const fm_deepmap_verb fm_verb_replace = {
    .state_size = sizeof(fm_pattern_matcher),
    FM_LEAF_VERB(FM_TYPES_STRING, replace),
    .stop = stop,
    .settings_size = sizeof(replacement),
    .options = own_options,
    .prepare = prepare,
    .release = release,
    .effect = FM_READS_TEXT,
};
