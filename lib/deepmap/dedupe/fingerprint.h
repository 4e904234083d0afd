/*
 * What stands for a record's value, or for one band of its signature. Two records that share a
 * fingerprint are duplicates.
 */
#ifndef FM_DEEPMAP_DEDUPE_FINGERPRINT_H
#define FM_DEEPMAP_DEDUPE_FINGERPRINT_H

#include "base/span.h"

#include <stdint.h>

/* An XXH3-128 hash, but a `high` of 0 is changed to 1. */
typedef struct {
    uint64_t high;
    uint64_t low;
} fm_fingerprint;

/* In place of a record's number, where there is no earlier record. */
#define FM_NO_RECORD UINT64_MAX

/* Bytes of different kinds take different seeds, and so never match. */
fm_fingerprint fm_fingerprint_of(fm_span bytes, uint64_t seed);

/* The hash of the four halves, each high before low and little-endian, with the seed 0. */
fm_fingerprint fm_fingerprint_join(fm_fingerprint first, fm_fingerprint second);

#endif
