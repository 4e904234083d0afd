#include "format/lines/frame.h"

#include "base/vector.h"

#include <inttypes.h>

enum {
    BLOCK = 64,
    FETCH_AHEAD = 2048, /* the processor's own prefetching stops at each page of a mapped file */
    MOST_ENDS = 512,
    ENDS_AT_ONCE = 4,
};

#define HOT static inline __attribute__((always_inline))

HOT uint64_t marks_in(const char *at, char first, char second, char third)
{
    const fm_vector bytes = fm_vector_load(at);
    const fm_vector two =
        fm_vector_or(fm_vector_equal(bytes, first), fm_vector_equal(bytes, second));
    return fm_vector_bits(fm_vector_or(two, fm_vector_equal(bytes, third)));
}

/* A bit for each of the next BLOCK bytes that is one of the three. */
HOT uint64_t find_marks(fm_span text, size_t offset, char first, char second, char third)
{
    const char *at = text.data + offset;
    uint64_t valid = UINT64_MAX;
    char padded[BLOCK];
    __builtin_prefetch(text.data + FM_MIN(offset + FETCH_AHEAD, text.size));
    if (text.size - offset < BLOCK) {
        memset(padded, 0, sizeof padded);
        memcpy(padded, at, text.size - offset);
        at = padded;
        valid = (UINT64_C(1) << (text.size - offset)) - 1;
    }
    return valid &
           (marks_in(at, first, second, third) | marks_in(at + 16, first, second, third) << 16 |
            marks_in(at + 32, first, second, third) << 32 |
            marks_in(at + 48, first, second, third) << 48);
}

/*
 * A loop over each block's marks would be mispredicted at nearly every block. So a fixed number of
 * positions is stored, used or not, and the records are made from those afterwards.
 */
static void frame_lines(fm_framer *framer, fm_span text, fm_frames *frames)
{
    const char terminator = framer->terminator;
    const size_t most = FM_MIN(frames->capacity, (size_t)MOST_ENDS);
    size_t ends[MOST_ENDS + BLOCK];
    size_t count = 0;
    for (size_t block = framer->searched; block < text.size && count < most; block += BLOCK) {
        uint64_t marks = find_marks(text, block, terminator, terminator, terminator);
        while (marks != 0) {
#pragma GCC unroll 4
            for (int i = 0; i < ENDS_AT_ONCE; i++) {
                ends[count] = block + 1 + (size_t)__builtin_ctzll(marks | UINT64_C(1) << 63);
                count += marks != 0;
                marks &= marks - 1;
            }
        }
    }
    count = FM_MIN(count, most);
    const uint64_t line = framer->line;
    fm_record *const records = frames->records;
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        records[i] = (fm_record){{text.data + start, ends[i] - start}, line + i};
        start = ends[i];
    }
    framer->line += count;
    framer->searched = count == most ? 0 : text.size - start;
    frames->count = count;
    frames->used = start;
}

typedef enum {
    MARK_PASSED,
    MARK_ENDS_ROW,
    MARK_NEEDS_MORE,
    MARK_STRAY_QUOTE,
    MARK_STRAY_CR,
} mark_effect;

/* Separators are taken from the left, so in ":::" the last two bytes are not a "::". */
static bool follows_long_separator(fm_framer *framer, fm_span before)
{
    const fm_separator *separator = &framer->dialect.separator;
    if (before.size - framer->cell_start < separator->size ||
        !fm_starts_with_separator(fm_span_after(before, before.size - separator->size),
                                  separator)) {
        return false;
    }
    for (;;) {
        const size_t next = fm_find_separator(fm_span_after(before, framer->cell_start), separator);
        if (next == FM_NONE) {
            return framer->cell_start == before.size;
        }
        framer->cell_start += next + separator->size;
    }
}

/* `before` is the row up to a quote. */
HOT bool opens_cell(fm_framer *framer, fm_span before)
{
    const fm_dialect *dialect = &framer->dialect;
    if (before.size == 0) {
        return true;
    }
    before.size -= dialect->spaced && before.size > 1 && before.data[before.size - 1] == ' ';
    return !fm_is_comment(before, dialect) &&
           (dialect->separator.size == 1
                ? before.data[before.size - 1] == dialect->separator.text[0]
                : follows_long_separator(framer, before));
}

/* The opening quote ends the search at the latest. */
HOT bool is_escaped(const char *quote, char escape)
{
    bool odd = false;
    while (escape != 0 && *--quote == escape) {
        odd = !odd;
    }
    return odd;
}

HOT mark_effect take_inner_quote(fm_framer *framer, fm_span text, bool final, size_t start,
                                 size_t *at)
{
    const fm_separator *separator = &framer->dialect.separator;
    const fm_span rest = fm_span_after(text, *at + 1);
    if (is_escaped(text.data + *at, framer->dialect.escape)) {
        ++*at;
        return MARK_PASSED;
    }
    if (!final && rest.size < separator->size &&
        memcmp(rest.data, separator->text, rest.size) == 0) {
        return MARK_NEEDS_MORE;
    }
    const char next = (char)(rest.size == 0 ? '\n' : rest.data[0]);
    if (next == '"') {
        *at += 2;
        return MARK_PASSED;
    }
    if (next != '\n' && next != '\r' && !fm_starts_with_separator(rest, separator)) {
        return MARK_STRAY_QUOTE;
    }
    framer->quote_line = 0;
    framer->cell_start = ++*at - start;
    return MARK_PASSED;
}

/* Acts on the quote, CR or LF at `*at` in the row from `start`, and moves past what it took. */
HOT mark_effect take_mark(fm_framer *framer, fm_span text, bool final, size_t start, size_t *at)
{
    const char mark = text.data[*at];
    const bool in_quotes = framer->quote_line != 0;
    if (mark == '"' && in_quotes) {
        return take_inner_quote(framer, text, final, start, at);
    }
    if (mark == '"') {
        if (opens_cell(framer, (fm_span){text.data + start, *at - start})) {
            framer->quote_line = framer->line + framer->inner_lines;
        }
        ++*at;
        return MARK_PASSED;
    }
    const bool is_last = *at + 1 == text.size;
    if (mark == '\r' && is_last && !final) {
        return MARK_NEEDS_MORE;
    }
    const char next = (char)(is_last ? '\n' : text.data[*at + 1]);
    if (mark == '\r' && next != '\n' && !in_quotes && !framer->dialect.cr_ends_line) {
        return MARK_STRAY_CR;
    }
    *at += mark == '\r' && next == '\n' && !is_last ? 2 : 1;
    framer->inner_lines++;
    return in_quotes ? MARK_PASSED : MARK_ENDS_ROW;
}

static mark_effect frame_rows(fm_framer *framer, fm_span text, bool final, fm_frames *frames)
{
    fm_framer state = *framer;
    const char quote = state.dialect.quotes ? '"' : '\n';
    mark_effect effect = MARK_PASSED;
    size_t count = 0;
    size_t start = 0;
    size_t at = state.searched;
    bool stopped = false;
    for (size_t block = at; block < text.size && !stopped; block += BLOCK) {
        uint64_t marks = find_marks(text, block, '\n', '\r', quote);
        for (; marks != 0 && !stopped; marks &= marks - 1) {
            const size_t mark = block + (size_t)__builtin_ctzll(marks);
            if (mark < at) {
                continue;
            }
            at = mark;
            effect = take_mark(&state, text, final, start, &at);
            if (effect == MARK_ENDS_ROW) {
                frames->records[count++] = (fm_record){{text.data + start, at - start}, state.line};
                state.line += state.inner_lines;
                state.inner_lines = 0;
                state.cell_start = 0;
                start = at;
            }
            stopped = effect >= MARK_NEEDS_MORE || count == frames->capacity;
        }
    }
    state.searched = (stopped ? at : text.size) - start;
    *framer = state;
    frames->count = count;
    frames->used = start;
    return effect;
}

static bool refuse_stray_quote(const fm_framer *framer, fm_span text, fm_error *error)
{
    const uint64_t line = framer->line + framer->inner_lines;
    if (line != framer->quote_line) {
        return fm_fail_at(error, NULL, framer->quote_line,
                          "the quote that opens here is never closed, or one on line %" PRIu64
                          " is not doubled; close the cell, and write a quote inside it as \"\"",
                          line);
    }
    const fm_span after = fm_span_after(text, framer->searched + 1);
    return fm_fail_at(error, NULL, line,
                      "a closing quote is followed by '%s' and not by '%s'; quote the whole cell "
                      "and write a quote inside it as \"\", or name the separator with -d",
                      FM_SHOW(((fm_span){after.data, 1})),
                      FM_SHOW(fm_separator_span(&framer->dialect.separator)));
}

void fm_suggest_escape(const fm_dialect *dialect, fm_span text, fm_error *error)
{
    if (dialect->quotes && dialect->escape == 0 && fm_span_contains(text, "\\\"")) {
        fm_error_append(error,
                        "; if \\\" stands for a quote, as Spark writes it, use --escape '\\'");
    }
}

bool fm_frame(fm_framer *framer, fm_span text, bool final, fm_frames *frames, fm_error *error)
{
    if (!framer->dialect.quotes && !framer->dialect.cr_ends_line) {
        frame_lines(framer, text, frames);
        return true;
    }
    const mark_effect effect = frame_rows(framer, text, final, frames);
    if (frames->count > 0) {
        return true;
    }
    if (effect == MARK_STRAY_QUOTE) {
        refuse_stray_quote(framer, text, error);
        fm_suggest_escape(&framer->dialect, (fm_span){text.data, framer->searched + 1}, error);
        fm_error_append(error, "; if quotes are text, use --no-quoted");
        return false;
    }
    if (effect == MARK_STRAY_CR) {
        return fm_fail_at(error, NULL, framer->line + framer->inner_lines,
                          "a CR stands alone here, but other lines end in LF, so it may end the "
                          "row or be text; quote the cell, or give all lines one kind of end");
    }
    if (final && framer->quote_line != 0) {
        fm_fail_at(error, NULL, framer->quote_line,
                   "the quote that opens here is never closed; close the cell, and write a "
                   "quote inside it as \"\"");
        fm_suggest_escape(&framer->dialect, text, error);
        return false;
    }
    return true;
}
