/*
 * The sources of --mix: their weights, their files, and what each has given.
 *
 *     fm_mix_add for each source; run the step, with `files` as its input; fm_mix_free.
 */
#ifndef FM_SHUFFLE_SOURCES_H
#define FM_SHUFFLE_SOURCES_H

#include "base/reporter.h"
#include "io/path_list.h"
#include "text/number.h"

/* A record's size in the mix is 1, or with --mix-by this many times its field. */
#define FM_MIX_SCALE UINT64_C(1000000)

typedef struct {
    const char *files; /* as given */
    uint64_t weight;   /* in billionths */
    size_t path_end;   /* its paths are those from the end of the source before */

    uint64_t records;
    uint64_t records_chosen;
    fm_uint128 size;
    fm_uint128 size_chosen;

    /* Each record comes `rounds` times, and once more if its key of choice is below `bound`. */
    uint64_t rounds;
    uint64_t bound;
} fm_mix_source;

/* A zeroed one has no sources. */
typedef struct {
    const char *field; /* of --mix-by, or NULL */
    uint64_t total;    /* 0 for the most that repeats nothing */
    uint64_t total_weight;
    fm_mix_source *sources;
    size_t count;
    size_t capacity;
    fm_path_list files;
} fm_mix;

/* Takes WEIGHT:FILES, which it borrows, and finds the files. */
bool fm_mix_add(fm_mix *mix, const char *text, fm_error *error);

/* Appends a comma and the member "sources" of --stats. */
void fm_mix_add_stats(const fm_mix *mix, fm_buffer *out);

void fm_mix_free(fm_mix *mix);

#endif
