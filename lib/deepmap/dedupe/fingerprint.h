/*
 * What stands for a record's value, or for one band of its signature. Two records that share a
 * fingerprint are duplicates.
 */
#ifndef FM_DEEPMAP_DEDUPE_FINGERPRINT_H
#define FM_DEEPMAP_DEDUPE_FINGERPRINT_H

#include "base/span.h"

#include <stdint.h>

/* `high` is never 0. */
typedef struct {
    uint64_t high;
    uint64_t low;
} fm_fingerprint;

/* In place of a record's number, where there is no earlier record. */
#define FM_NO_RECORD UINT64_MAX

/* Bytes of different kinds take different seeds, and so never match. */
fm_fingerprint fm_fingerprint_of(fm_span bytes, uint64_t seed);

/* What stands for both, in this order. */
fm_fingerprint fm_fingerprint_join(fm_fingerprint first, fm_fingerprint second);

#endif
