/*
 * Strata that a split has none of. Call these after fm_census_balance and before the first draw.
 */
#ifndef FM_CHUNK_SPLIT_COVERAGE_H
#define FM_CHUNK_SPLIT_COVERAGE_H

#include "chunk/split/census.h"

/* The pairs of a stratum and a split with a weight that are so. Without strata, all is one. */
bool fm_coverage_count_gaps(const fm_census *census, const fm_shares *shares, size_t *gaps,
                            fm_error *error);

/* Warns of them. `strata` holds their labels. */
bool fm_coverage_review(const fm_census *census, const fm_shares *shares, const fm_table *strata,
                        const fm_chunk_job *job, fm_error *error);

#endif
