/*
 * Small numbers in runs, each either one number repeated or several packed into bits. Parquet calls
 * this the RLE hybrid, and stores levels, dictionary indexes and booleans in it.
 */
#ifndef FM_FORMAT_PARQUET_RUNS_H
#define FM_FORMAT_PARQUET_RUNS_H

#include "base/buffer.h"

typedef enum {
    FM_RUN_REPEATED,
    FM_RUN_PACKED,
    FM_RUN_PACKED_HIGH_FIRST, /* the old BIT_PACKED encoding of levels */
} fm_run_kind;

/* The bytes must be followed by FM_PARQUET_PADDING more that can be read. */
typedef struct {
    fm_span rest;
    unsigned width; /* in bits, up to 32 */
    fm_run_kind kind;
    uint64_t left; /* in this run */
    uint32_t repeated;
    const char *packed;
    uint64_t bit;
} fm_runs;

static inline fm_runs fm_runs_of(fm_span bytes, unsigned width)
{
    return (fm_runs){.rest = bytes, .width = width};
}

/* Bits with no header before them, as one run. `width` must not be 0. */
static inline fm_runs fm_runs_of_bits(fm_span bytes, unsigned width, fm_run_kind kind)
{
    return (fm_runs){
        .width = width, .kind = kind, .left = bytes.size * 8 / width, .packed = bytes.data};
}

/* False if fewer are left. */
bool fm_runs_take(fm_runs *runs, uint32_t *numbers, size_t count);

enum {
    FM_RUN_GROUP = 8, /* packed numbers come in eights */
};

/* The least count that is worth a run: that costs about three bytes, with the next one's header. */
static inline size_t fm_shortest_run(unsigned width)
{
    return FM_MAX((size_t)FM_RUN_GROUP, 24 / FM_MAX(width, 1U));
}

/* Each appends one run. Only the last of all may pack part of a group, and none is no run. */
void fm_runs_add_repeated(fm_buffer *out, uint32_t number, size_t count, unsigned width);
void fm_runs_add_packed(fm_buffer *out, const uint32_t *numbers, size_t count, unsigned width);

/* Appends numbers, which are below two to the `width`. */
void fm_runs_add(fm_buffer *out, const uint32_t *numbers, size_t count, unsigned width);

/* Appends them as bits alone, with zeros to fill the last group of eight. */
void fm_runs_add_bits(fm_buffer *out, const uint32_t *numbers, size_t count, unsigned width);

#endif
