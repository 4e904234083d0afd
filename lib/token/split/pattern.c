#include "token/split/pattern.h"

#include "token/split/dialect.h"
#include "token/unicode/character.h"

static bool compile(fm_token_pattern *pattern, fm_token_file *file, fm_span regex)
{
    fm_span rest = regex;
    fm_buffer_clear(&file->scratch);
    const bool respelt = fm_respell_for_pcre2(&rest, &file->scratch);
    if (file->scratch.failed) {
        return fm_token_file_fail(file, "out of memory");
    }
    if (!respelt) {
        return rest.size == 0 ? fm_token_file_refuse(file, "pattern", regex)
                              : fm_token_file_refuse(file, "part of a pattern that starts", rest);
    }
    fm_error fault;
    if (fm_pattern_compile(&pattern->regex, fm_buffer_span(&file->scratch), FM_PATTERN_MULTILINE,
                           &fault)) {
        return true;
    }
    return fault.kind == FM_ERROR_USAGE ? fm_token_file_refuse(file, "pattern", regex)
                                        : fm_token_file_fail(file, "%s", fault.text);
}

bool fm_token_pattern_read(fm_token_pattern *pattern, fm_token_file *file, const fm_json *owner)
{
    const fm_json *node = fm_token_setting_of(file, owner, "pattern", FM_JSON_OBJECT);
    if (fm_json_get_given(node, "Regex") == NULL) {
        pattern->literal = fm_token_text(file, node, "String", NULL);
        return fm_token_file_ok(file);
    }
    const fm_span regex = fm_token_text(file, node, "Regex", NULL);
    pattern->known = fm_known_pattern_of(regex);
    return fm_token_file_ok(file) &&
           (pattern->known != FM_KNOWN_NONE || compile(pattern, file, regex));
}

static fm_next search(const fm_token_pattern *pattern, fm_pattern_matcher *matcher, fm_span text,
                      const char *at, fm_span *match, fm_error *error)
{
    const char *end = text.data + text.size;
    if (pattern->known != FM_KNOWN_NONE) {
        fm_known_matcher *known = fm_known_matcher_of(pattern->known);
        for (; at < end; at += fm_character_at(at).size) {
            *match = fm_span_between(at, known(at, end));
            if (match->size > 0) {
                return FM_NEXT_ITEM;
            }
        }
        return FM_NEXT_END;
    }
    if (pattern->regex.code != NULL) {
        const fm_next next =
            fm_pattern_find(&pattern->regex, matcher, text, (size_t)(at - text.data), error);
        *match = next == FM_NEXT_ITEM ? fm_pattern_group(matcher, 0) : (fm_span){0};
        return next;
    }
    if (pattern->property != 0) {
        at = fm_find_character(at, end, pattern->property);
        *match = (fm_span){at, at < end ? fm_character_at(at).size : 0};
        return at < end ? FM_NEXT_ITEM : FM_NEXT_END;
    }
    const fm_span literal = pattern->literal;
    at = literal.size == 0 ? at : memmem(at, (size_t)(end - at), literal.data, literal.size);
    *match = (fm_span){at, literal.size};
    return at != NULL ? FM_NEXT_ITEM : FM_NEXT_END;
}

fm_next fm_token_pattern_next(const fm_token_pattern *pattern, fm_pattern_matcher *matcher,
                              fm_span text, fm_span *match, fm_error *error)
{
    const bool first = match->data == NULL;
    const char *from = first ? text.data : match->data + match->size;
    if (from == text.data + text.size) {
        return FM_NEXT_END;
    }
    const fm_next next = search(pattern, matcher, text, from, match, error);
    if (next == FM_NEXT_ITEM && !first && match->data + match->size == from) {
        return search(pattern, matcher, text, from + fm_character_at(from).size, match, error);
    }
    return next;
}

bool fm_token_pattern_replace(const fm_token_pattern *pattern, fm_pattern_matcher *matcher,
                              fm_span text, fm_span content, fm_buffer *out, fm_error *error)
{
    const char *done = text.data;
    fm_span match = {0};
    fm_next next = FM_NEXT_END;
    while ((next = fm_token_pattern_next(pattern, matcher, text, &match, error)) == FM_NEXT_ITEM) {
        fm_buffer_add_span(out, fm_span_between(done, match.data));
        fm_buffer_add_span(out, content);
        done = match.data + match.size;
    }
    fm_buffer_add_span(out, fm_span_between(done, text.data + text.size));
    return next == FM_NEXT_END && fm_buffer_check(out, error);
}

void fm_token_pattern_free(fm_token_pattern *pattern)
{
    fm_pattern_free(&pattern->regex);
}
