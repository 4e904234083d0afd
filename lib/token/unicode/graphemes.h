/*
 * Extended grapheme clusters, by the reference's version of Unicode. Only clusters of a few bytes
 * matter to a tokeniser, so the two halves of a flag are not joined.
 */
#ifndef FM_TOKEN_UNICODE_GRAPHEMES_H
#define FM_TOKEN_UNICODE_GRAPHEMES_H

/* The end of the cluster that starts at `start`, which is before `end`. */
const char *fm_grapheme_end(const char *start, const char *end);

#endif
