/*
 * Places where text can be cut without changing its ids, known from the bytes next to them alone.
 *
 * Finding these takes no branch, so it is far faster than the tokeniser's own splitting. What lies
 * between two is called a word. The encoder looks each word up in its cache, and runs the real
 * splitter and model only on a word that is not there. A cut that is missed costs only time.
 */
#ifndef FM_TOKEN_SPLIT_CUTS_H
#define FM_TOKEN_SPLIT_CUTS_H

#include "token/model/model.h"
#include "token/split/splitter.h"

enum {
    FM_CUTS_AT_ONCE = 960,
    FM_CUTS_ROOM = FM_CUTS_AT_ONCE + 8,
};

typedef uint16_t fm_cut_places __attribute__((vector_size(16)));

typedef struct {
    size_t step; /* they hold for what goes into this step of the splitter; FM_NONE for no cuts */
    bool segments_are_words; /* a segment would stay whole as a word, so the two share an entry */
    uint8_t pairs[FM_BYTE_COUNT * FM_BYTE_COUNT]; /* 1: cut before these two bytes; 2: between */
    fm_cut_places places[FM_BYTE_COUNT];          /* of the bits that are set in each byte */
    uint8_t counts[FM_BYTE_COUNT];
    uint64_t joined[FM_BYTE_COUNT * FM_BYTE_COUNT / 64]; /* for planning: pairs within a token */
} fm_cuts;

/* Into zeroed cuts. `space` is the character that the model reads a space as, or empty. */
void fm_cuts_plan(fm_cuts *cuts, const fm_splitter *splitter, const fm_token_model *model,
                  fm_span space);

/*
 * Lists the cuts after `from`, up to FM_CUTS_AT_ONCE bytes on, as distances from it. The end of the
 * text is one. Returns how many.
 */
size_t fm_cuts_find(const fm_cuts *cuts, fm_span text, size_t from, uint16_t found[FM_CUTS_ROOM]);

#endif
