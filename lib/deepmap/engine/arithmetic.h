/*
 * Sums and products that are exact while all is whole and fits 127 bits, and doubles from then on.
 */
#ifndef FM_DEEPMAP_ENGINE_ARITHMETIC_H
#define FM_DEEPMAP_ENGINE_ARITHMETIC_H

#include "deepmap/engine/job.h"

__extension__ typedef __int128 fm_int128;

typedef enum {
    FM_REDUCE_NONE,
    FM_REDUCE_SUM,
    FM_REDUCE_MEAN,
    FM_REDUCE_MIN,
    FM_REDUCE_MAX,
    FM_REDUCE_PRODUCT,
} fm_reduction;

/* From FM_REDUCE_SUM on, and ended by NULL. */
extern const char *const fm_reduction_names[];

typedef struct {
    bool exact;
    bool overflowed; /* finite numbers gave one that no double holds */
    fm_int128 whole; /* if exact */
    double real;
} fm_amount;

/* From a number that the scanner or fm_parse_double has accepted. */
fm_amount fm_amount_of(fm_span number);

fm_amount fm_amount_add(fm_amount a, fm_amount b);
fm_amount fm_amount_multiply(fm_amount a, fm_amount b);

/* `b` is not zero. */
fm_amount fm_amount_divide(fm_amount a, fm_amount b);

/* Appends it to job->out. An overflow is an error, laid on `source`. */
bool fm_amount_write(fm_job *job, fm_amount amount, const fm_json *source, fm_error *error);

/* Appends what at least one number reduces to. The least or greatest keeps its bytes. */
bool fm_reduce(fm_job *job, fm_reduction reduction, const fm_json *const *numbers, size_t count,
               const fm_json *source, fm_error *error);

#endif
