#include "quality/parts.h"

#include "text/utf8.h"

#include <stdlib.h>

const char *const fm_measure_names[FM_MEASURES + 1] = {
    "words",
    "mean_word_length",
    "hash_ratio",
    "ellipsis_ratio",
    "bullet_lines",
    "ellipsis_lines",
    "alpha_words",
    "stop_words",
    "duplicate_lines",
    "duplicate_paragraphs",
    "duplicate_line_chars",
    "duplicate_paragraph_chars",
    "top_2gram",
    "top_3gram",
    "top_4gram",
    "duplicate_5gram",
    "duplicate_6gram",
    "duplicate_7gram",
    "duplicate_8gram",
    "duplicate_9gram",
    "duplicate_10gram",
    "punctuated_lines",
    "short_lines",
    "repeated_line_chars",
    "newline_ratio",
};

/* The measures from FM_MEASURE_first to FM_MEASURE_last. */
#define BETWEEN(first, last) \
    (FM_MEASURE_BIT(FM_MEASURE_##last + 1) - FM_MEASURE_BIT(FM_MEASURE_##first))

#define LINE_MARKS BETWEEN(BULLET_LINES, ELLIPSIS_LINES)
#define DUPLICATES BETWEEN(DUPLICATE_LINES, DUPLICATE_PARAGRAPH_CHARS)
#define FILLED_LINES BETWEEN(PUNCTUATED_LINES, REPEATED_LINE_CHARS)

/* Those that do not overlap. memchr is much quicker than memmem for so short a part. */
static size_t count_parts(fm_span text, const char *part)
{
    size_t count = 0;
    for (size_t at = 0; (at = fm_span_find(text, part[0])) != FM_NONE;) {
        const bool is_there = fm_span_starts_with(fm_span_after(text, at), part);
        count += is_there;
        text = fm_span_after(text, at + (is_there ? strlen(part) : 1));
    }
    return count;
}

static bool measure_tokens(fm_quality *quality, fm_span text, fm_error *error)
{
    const fm_quality_tokens *tokens = &quality->tokens;
    if (!fm_quality_tokens_find(&quality->tokens, text, error)) {
        return false;
    }
    double *values = quality->values;
    values[FM_MEASURE_WORDS] = (double)tokens->words;
    values[FM_MEASURE_MEAN_WORD_LENGTH] = fm_share(tokens->word_characters, tokens->words);
    values[FM_MEASURE_HASH_RATIO] = fm_share(fm_span_count(text, '#'), tokens->count);
    values[FM_MEASURE_ELLIPSIS_RATIO] =
        fm_share(count_parts(text, "...") + count_parts(text, "…"), tokens->count);
    values[FM_MEASURE_ALPHA_WORDS] = fm_share(tokens->with_letter, tokens->count);
    values[FM_MEASURE_STOP_WORDS] = __builtin_popcount(tokens->stop_words);
    values[FM_MEASURE_NEWLINE_RATIO] = fm_share(fm_span_count(text, '\n'), tokens->count);
    return true;
}

bool fm_quality_measure(fm_quality *quality, fm_span text, fm_measure_set wanted, fm_error *error)
{
    const size_t length = fm_utf8_length(text);
    size_t longest = 0;
    for (size_t n = 2; FM_MEASURE_2GRAM + n - 2 <= FM_MEASURE_10GRAM; n++) {
        longest = (wanted & FM_MEASURE_BIT(FM_MEASURE_2GRAM + n - 2)) != 0 ? n : longest;
    }
    if ((wanted & LINE_MARKS) != 0) {
        fm_measure_line_marks(quality, text);
    }
    return ((wanted & DUPLICATES) == 0 || fm_measure_duplicates(quality, text, length, error)) &&
           ((wanted & FILLED_LINES) == 0 ||
            fm_measure_filled_lines(quality, text, length, error)) &&
           ((wanted & ~(LINE_MARKS | DUPLICATES | FILLED_LINES)) == 0 ||
            measure_tokens(quality, text, error)) &&
           (longest == 0 || fm_measure_ngrams(quality, longest, length, error));
}

void fm_quality_free(fm_quality *quality)
{
    fm_quality_tokens_free(&quality->tokens);
    fm_copies_free(&quality->copies);
    free(quality->places);
    *quality = (fm_quality){0};
}
