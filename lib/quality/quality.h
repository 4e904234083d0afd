/*
 * Measures of a text's quality and repetition, from the papers on Gopher and FineWeb, with the
 * details as in datatrove. feedmill-crawl(7) defines each. The time is linear in the text's size.
 *
 *     fm_quality quality = {0};
 *     if (fm_quality_measure(&quality, text, FM_ALL_MEASURES, error))
 *         ... quality.values[FM_MEASURE_WORDS] ...
 *     fm_quality_free(&quality);
 *
 * An fm_quality belongs to one thread. Keep it from text to text, so that its memory is used again.
 */
#ifndef FM_QUALITY_QUALITY_H
#define FM_QUALITY_QUALITY_H

#include "quality/copies.h"
#include "quality/tokens.h"

typedef enum {
    FM_MEASURE_WORDS,
    FM_MEASURE_MEAN_WORD_LENGTH,
    FM_MEASURE_HASH_RATIO,
    FM_MEASURE_ELLIPSIS_RATIO,
    FM_MEASURE_BULLET_LINES,
    FM_MEASURE_ELLIPSIS_LINES,
    FM_MEASURE_ALPHA_WORDS,
    FM_MEASURE_STOP_WORDS,
    FM_MEASURE_DUPLICATE_LINES,
    FM_MEASURE_DUPLICATE_PARAGRAPHS,
    FM_MEASURE_DUPLICATE_LINE_CHARS,
    FM_MEASURE_DUPLICATE_PARAGRAPH_CHARS,
    FM_MEASURE_2GRAM, /* and one for each longer n-gram */
    FM_MEASURE_10GRAM = FM_MEASURE_2GRAM + 8,
    FM_MEASURE_PUNCTUATED_LINES,
    FM_MEASURE_SHORT_LINES,
    FM_MEASURE_REPEATED_LINE_CHARS,
    FM_MEASURE_NEWLINE_RATIO,
    FM_MEASURES,
} fm_text_measure;

/* In that order, and ended by NULL. */
extern const char *const fm_measure_names[];

/* A bit for each measure. */
typedef uint32_t fm_measure_set;

#define FM_MEASURE_BIT(measure) ((fm_measure_set)1 << (measure))
#define FM_ALL_MEASURES (FM_MEASURE_BIT(FM_MEASURES) - 1)

typedef struct {
    double values[FM_MEASURES];
    fm_quality_tokens tokens;
    fm_copies copies;
    uint32_t *places; /* of the n-grams that may be repeated */
    size_t place_capacity;
} fm_quality;

/* Fills the `values` that are wanted, and perhaps others. The text is under 4 GiB. */
bool fm_quality_measure(fm_quality *quality, fm_span text, fm_measure_set wanted, fm_error *error);

void fm_quality_free(fm_quality *quality);

#endif
