/* The measures of lines and paragraphs. datatrove cuts a text into lines in three ways. */
#include "quality/parts.h"

#include "base/binary.h"
#include "quality/characters.h"
#include "text/utf8.h"

#include <xxhash.h>

enum {
    SHORT_LINE = 30,
};

static bool may_break(uint8_t byte)
{
    return byte < ' ' || byte == 0xC2 || byte == 0xE2;
}

/* The next place where a line break may start. Eight bytes of plain ASCII are passed at once. */
static size_t skip_plain(fm_span text, size_t at)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    for (; at < text.size; at++) {
        for (; text.size - at > sizeof each; at += sizeof each) {
            const uint64_t eight = fm_load64(text.data + at);
            const uint64_t others = (eight | (eight - ' ' * each)) & 0x80 * each;
            if (others != 0) {
                at += (size_t)__builtin_ctzll(others) / 8;
                break;
            }
        }
        if (may_break((uint8_t)text.data[at])) {
            break;
        }
    }
    return at;
}

/* As Python's splitlines: at any of Unicode's line breaks, and with no line after the last. */
static fm_span take_line(fm_span *rest)
{
    const fm_span text = *rest;
    for (size_t at = skip_plain(text, 0); at < text.size; at = skip_plain(text, at + 1)) {
        const fm_span from = fm_span_after(text, at);
        const fm_classed next = fm_class_first(from);
        if ((next.classes & FM_CLASS_BREAK) != 0) {
            *rest = fm_span_after(from, fm_span_starts_with(from, "\r\n") ? 2 : next.size);
            return (fm_span){text.data, at};
        }
    }
    *rest = fm_span_after(text, text.size);
    return text;
}

void fm_measure_line_marks(fm_quality *quality, fm_span text)
{
    size_t lines = 0;
    size_t bullets = 0;
    size_t ellipses = 0;
    for (; text.size > 0; lines++) {
        const fm_span line = fm_strip_spaces(take_line(&text));
        bullets += fm_span_starts_with(line, "-") || fm_span_starts_with(line, "•");
        ellipses += fm_span_ends_with(line, "...") || fm_span_ends_with(line, "…");
    }
    quality->values[FM_MEASURE_BULLET_LINES] = fm_share(bullets, lines);
    quality->values[FM_MEASURE_ELLIPSIS_LINES] = fm_share(ellipses, lines);
}

typedef struct {
    size_t count;
    size_t characters;
} repeats;

static void note_piece(fm_copies *copies, fm_span piece, repeats *found)
{
    if (fm_copies_add(copies, XXH3_64bits(piece.data, piece.size))) {
        found->count++;
        found->characters += fm_utf8_length(piece);
    }
}

/* Cuts at each run of `least` LFs or more. A run at either end leaves an empty piece there. */
static repeats find_repeats(fm_copies *copies, fm_span text, size_t least)
{
    repeats found = {0};
    size_t start = 0;
    for (size_t at = 0, gap = 0; (gap = fm_span_find(fm_span_after(text, at), '\n')) != FM_NONE;) {
        const size_t end = at + gap;
        for (at = end; at < text.size && text.data[at] == '\n';) {
            at++;
        }
        if (at - end >= least) {
            note_piece(copies, (fm_span){text.data + start, end - start}, &found);
            start = at;
        }
    }
    note_piece(copies, fm_span_after(text, start), &found);
    return found;
}

bool fm_measure_duplicates(fm_quality *quality, fm_span text, size_t length, fm_error *error)
{
    fm_copies *copies = &quality->copies;
    const size_t most = fm_span_count(text, '\n') + 1;
    for (size_t is_paragraph = 0; is_paragraph <= 1; is_paragraph++) {
        if (!fm_copies_start(copies, most, error)) {
            return false;
        }
        const repeats found =
            find_repeats(copies, is_paragraph ? fm_strip_spaces(text) : text, 1 + is_paragraph);
        double *values = quality->values + is_paragraph;
        values[FM_MEASURE_DUPLICATE_LINES] = fm_share(found.count, copies->count);
        values[FM_MEASURE_DUPLICATE_LINE_CHARS] = fm_share(found.characters, length);
    }
    return true;
}

bool fm_measure_filled_lines(fm_quality *quality, fm_span text, size_t length, fm_error *error)
{
    fm_copies *copies = &quality->copies;
    const size_t line_ends = fm_span_count(text, '\n');
    if (!fm_copies_start(copies, line_ends + 1, error)) {
        return false;
    }
    repeats found = {0};
    size_t punctuated = 0;
    size_t short_ones = 0;
    for (fm_span line; fm_span_split(&text, '\n', &line);) {
        if (fm_strip_spaces(line).size > 0) {
            punctuated += (fm_class_last(line).classes & FM_CLASS_STOP) != 0;
            short_ones += line.size <= (size_t)4 * SHORT_LINE && fm_utf8_length(line) <= SHORT_LINE;
            note_piece(copies, line, &found);
        }
    }
    double *values = quality->values;
    values[FM_MEASURE_PUNCTUATED_LINES] = fm_share(punctuated, copies->count);
    values[FM_MEASURE_SHORT_LINES] = fm_share(short_ones, copies->count);
    values[FM_MEASURE_REPEATED_LINE_CHARS] = fm_share(found.characters, length - line_ends);
    return true;
}
