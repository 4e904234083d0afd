#include "token/split/splitter.h"

#include "token/unicode/byte_level.h"
#include "token/unicode/character.h"

enum {
    MOST_BYTE_LEVEL_STEPS = 3,
};

static fm_split_step *add_step(fm_splitter *splitter, fm_split_step step)
{
    splitter->steps[splitter->count] = step;
    return &splitter->steps[splitter->count++];
}

static fm_split_step *add_split(fm_splitter *splitter, fm_token_pattern pattern,
                                fm_match_behavior behavior)
{
    return add_step(splitter, (fm_split_step){.pattern = pattern, .behavior = behavior});
}

static void add_class(fm_splitter *splitter, uint32_t property, fm_match_behavior behavior)
{
    add_split(splitter, (fm_token_pattern){.property = property}, behavior);
}

static fm_match_behavior read_behavior(fm_token_file *file, const fm_json *node)
{
    static const char *const names[] = {"Removed", "Isolated", "MergedWithPrevious",
                                        "MergedWithNext", "Contiguous"};
    const fm_span name = fm_token_text(file, node, "behavior", "Isolated");
    const size_t found = fm_span_index(name, names, FM_COUNT(names));
    if (found == FM_NONE) {
        fm_token_file_refuse(file, "behavior", name);
    }
    return found == FM_NONE ? FM_MATCH_ISOLATED : (fm_match_behavior)found;
}

void fm_metaspace_read(fm_split_step *step, fm_token_file *file, const fm_json *node)
{
    const bool prefix = fm_token_flag(file, node, "add_prefix_space", true);
    const fm_span scheme = fm_token_text(file, node, "prepend_scheme", prefix ? "always" : "never");
    step->kind = FM_SPLIT_MARK_SPACES;
    step->mark = fm_token_letter(file, node, "replacement");
    if (prefix && fm_span_is(scheme, "always")) {
        step->prepend = FM_PREPEND_ALWAYS;
    } else if (prefix && fm_span_is(scheme, "first")) {
        step->prepend = FM_PREPEND_FIRST;
    } else if (!fm_span_is(scheme, "never")) {
        fm_token_file_refuse(file, "prepend_scheme", scheme);
    }
}

static void read_metaspace(fm_splitter *splitter, fm_token_file *file, const fm_json *node)
{
    fm_split_step step = {0};
    fm_metaspace_read(&step, file, node);
    splitter->needs_start |= step.prepend == FM_PREPEND_FIRST;
    for (size_t i = 0; step.prepend == FM_PREPEND_FIRST && i < splitter->count; i++) {
        if (splitter->steps[i].kind != FM_SPLIT_AT_PATTERN) {
            fm_token_file_refuse(file, "prepend_scheme, after ByteLevel or Metaspace,",
                                 fm_span_of("first"));
        }
    }
    add_step(splitter, step);
    if (fm_token_flag(file, node, "split", true)) {
        add_split(splitter, (fm_token_pattern){.literal = step.mark}, FM_MATCH_WITH_NEXT);
    }
}

static void read_byte_level(fm_splitter *splitter, fm_token_file *file, const fm_json *node)
{
    if (fm_token_flag(file, node, "add_prefix_space", true)) {
        add_step(splitter, (fm_split_step){.kind = FM_SPLIT_MARK_SPACES,
                                           .mark = fm_span_of(" "),
                                           .prepend = FM_PREPEND_ALWAYS,
                                           .keeps_spaces = true});
    }
    if (fm_token_flag(file, node, "use_regex", true)) {
        add_split(splitter, (fm_token_pattern){.known = FM_KNOWN_GPT2}, FM_MATCH_ISOLATED);
    }
    add_step(splitter, (fm_split_step){.kind = FM_SPLIT_BYTE_LEVEL});
}

static bool read_split(fm_splitter *splitter, fm_token_file *file, const fm_json *node)
{
    fm_split_step *step = add_split(splitter, (fm_token_pattern){0}, read_behavior(file, node));
    step->invert = fm_token_flag(file, node, "invert", false);
    if (!fm_token_pattern_read(&step->pattern, file, node)) {
        return false;
    }
    /* To keep only the matches of such a pattern is to isolate them. */
    const bool covers = fm_known_pattern_covers(step->pattern.known);
    if (step->invert &&
        (step->behavior == FM_MATCH_ISOLATED || (step->behavior == FM_MATCH_REMOVED && covers))) {
        step->invert = false;
        step->behavior = FM_MATCH_ISOLATED;
    }
    return true;
}

static bool read_step(void *list, fm_token_file *file, const fm_json *node, fm_span type)
{
    fm_splitter *splitter = list;
    if (!fm_token_steps_fit(file, splitter->count, MOST_BYTE_LEVEL_STEPS)) {
        return false;
    }
    if (fm_span_is(type, "ByteLevel")) {
        read_byte_level(splitter, file, node);
    } else if (fm_span_is(type, "Split")) {
        return read_split(splitter, file, node);
    } else if (fm_span_is(type, "Metaspace")) {
        read_metaspace(splitter, file, node);
    } else if (fm_span_is(type, "Digits")) {
        const bool each = fm_token_flag(file, node, "individual_digits", false);
        add_class(splitter, FM_CHARACTER_DIGIT, each ? FM_MATCH_ISOLATED : FM_MATCH_CONTIGUOUS);
    } else if (fm_span_is(type, "Punctuation")) {
        add_class(splitter, FM_CHARACTER_PUNCTUATION, read_behavior(file, node));
    } else if (fm_span_is(type, "WhitespaceSplit")) {
        add_class(splitter, FM_CHARACTER_SPACE, FM_MATCH_REMOVED);
    } else if (fm_span_is(type, "BertPreTokenizer")) {
        add_class(splitter, FM_CHARACTER_SPACE, FM_MATCH_REMOVED);
        add_class(splitter, FM_CHARACTER_PUNCTUATION, FM_MATCH_ISOLATED);
    } else if (fm_span_is(type, "Whitespace")) {
        add_split(splitter, (fm_token_pattern){.known = FM_KNOWN_WORDS}, FM_MATCH_REMOVED)->invert =
            true;
    } else if (fm_span_is(type, "CharDelimiterSplit")) {
        const fm_span delimiter = fm_token_letter(file, node, "delimiter");
        add_split(splitter, (fm_token_pattern){.literal = delimiter}, FM_MATCH_REMOVED);
    } else {
        return fm_token_file_refuse(file, "pre_tokenizer", type);
    }
    return true;
}

bool fm_splitter_read(fm_splitter *splitter, fm_token_file *file, const fm_json *node)
{
    return fm_token_read_steps(file, node, "pretokenizers", read_step, splitter);
}

static bool joins(fm_match_behavior behavior, bool before_matched, bool matched)
{
    switch (behavior) {
    case FM_MATCH_WITH_PREVIOUS:
        return matched && !before_matched;
    case FM_MATCH_WITH_NEXT:
        return before_matched && !matched;
    case FM_MATCH_CONTIGUOUS:
        return before_matched == matched;
    default:
        return false;
    }
}

/* The text is a row of matches and the gaps between them. A segment is one or more of these. */
fm_next fm_segments_next(fm_segments *segments, const fm_split_step *step,
                         fm_pattern_matcher *matcher, fm_span *segment, fm_error *error)
{
    const fm_span text = segments->text;
    size_t start = segments->done;
    bool before_matched = false;
    while (segments->done < text.size) {
        if (!segments->searched) {
            const fm_next next =
                fm_token_pattern_next(&step->pattern, matcher, text, &segments->match, error);
            if (next == FM_NEXT_FAILED) {
                return next;
            }
            segments->match.data = next == FM_NEXT_ITEM ? segments->match.data : NULL;
            segments->searched = true;
        }
        const size_t gap_end =
            segments->match.data == NULL ? text.size : (size_t)(segments->match.data - text.data);
        const bool in_match = segments->done == gap_end;
        const bool matched = in_match != step->invert;
        if (segments->done > start && !joins(step->behavior, before_matched, matched)) {
            break;
        }
        segments->done = in_match ? gap_end + segments->match.size : gap_end;
        segments->searched = !in_match;
        start = matched && step->behavior == FM_MATCH_REMOVED ? segments->done : start;
        before_matched = matched;
    }
    *segment = (fm_span){text.data + start, segments->done - start};
    return segment->size > 0 ? FM_NEXT_ITEM : FM_NEXT_END;
}

fm_span fm_split_rewrite(const fm_split_step *step, fm_span segment, bool first, fm_buffer *out)
{
    fm_buffer_clear(out);
    if (step->kind == FM_SPLIT_BYTE_LEVEL) {
        return fm_byte_level_spell(segment, out);
    }
    const fm_span mark = step->mark;
    const bool marked = segment.data[0] == ' ' || (segment.size >= mark.size &&
                                                   memcmp(segment.data, mark.data, mark.size) == 0);
    const bool prepends = !marked && (step->prepend == FM_PREPEND_ALWAYS ||
                                      (step->prepend == FM_PREPEND_FIRST && first));
    if (step->keeps_spaces && !prepends) {
        return segment;
    }
    fm_buffer_add(out, mark.data, prepends ? mark.size : 0);
    for (size_t space = 0;
         !step->keeps_spaces && (space = fm_span_find(segment, ' ')) != FM_NONE;) {
        fm_buffer_add(out, segment.data, space);
        fm_buffer_add_span(out, mark);
        segment = fm_span_after(segment, space + 1);
    }
    fm_buffer_add_span(out, segment);
    return fm_buffer_span(out);
}

void fm_splitter_free(fm_splitter *splitter)
{
    for (size_t i = 0; i < splitter->count; i++) {
        fm_token_pattern_free(&splitter->steps[i].pattern);
    }
}
