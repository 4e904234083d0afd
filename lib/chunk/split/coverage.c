#include "chunk/split/coverage.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    uint64_t records;
    uint64_t groups;
} stratum_size;

typedef struct {
    const fm_shares *shares;
    size_t wanting_splits; /* those with a weight */
    stratum_size *sizes;
    bool *is_held; /* [stratum][split] */
} coverage;

/* Free the coverage after a failure too. */
static bool count_kinds(coverage *self, const fm_census *census, const fm_shares *shares,
                        fm_error *error)
{
    const size_t splits = shares->count;
    *self =
        (coverage){shares, .sizes = calloc(census->stratum_count + 1, sizeof *self->sizes),
                   .is_held = calloc(census->stratum_count + 1, splits * sizeof *self->is_held)};
    if (self->sizes == NULL || self->is_held == NULL) {
        return fm_fail_memory(error);
    }
    for (size_t number = 0; number < census->make_ups.count; number++) {
        const fm_kind *kind = &census->kinds[number];
        for (const fm_split_part *portion = kind->portions;
             portion < kind->portions + kind->portion_count; portion++) {
            self->sizes[portion->stratum].records += portion->records * kind->count;
            self->sizes[portion->stratum].groups += kind->count;
            for (size_t split = 0; split < splits; split++) {
                self->is_held[portion->stratum * splits + split] |=
                    census->taken[number * splits + split] > 0;
            }
        }
    }
    for (size_t split = 0; split < splits; split++) {
        self->wanting_splits += self->shares->weights[split] > 0;
    }
    return true;
}

static void free_coverage(coverage *self)
{
    free(self->sizes);
    free(self->is_held);
}

/* The values of several fields are joined by a byte that is not UTF-8. */
static fm_shown show_label(fm_span label)
{
    char text[sizeof(fm_shown)];
    const size_t size = FM_MIN(label.size, sizeof text);
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(label.data[i] == '\xff' ? ',' : label.data[i]);
    }
    return fm_show((fm_span){text, size});
}

/* Even the relative error is least with none of a stratum if a group is over twice the share. */
static bool is_too_small(const coverage *self, const stratum_size *size, size_t split)
{
    return size->groups < self->wanting_splits ||
           (fm_uint128)size->groups * self->shares->weights[split] * 2 <= self->shares->total ||
           (fm_uint128)size->records * self->shares->weights[split] < self->shares->total;
}

static void review_stratum(const coverage *self, size_t stratum, fm_span label,
                           const fm_chunk_job *job)
{
    static const fm_notice small = {FM_WARNING, "stratum is", "strata are"};
    static const fm_notice outweighed = {FM_WARNING, "stratum is", "strata are"};
    const stratum_size *size = &self->sizes[stratum];
    size_t missing = FM_NONE;
    bool is_small = true;
    for (size_t split = 0; is_small && split < self->shares->count; split++) {
        if (self->shares->weights[split] > 0 &&
            !self->is_held[stratum * self->shares->count + split]) {
            is_small = is_too_small(self, size, split);
            missing = missing == FM_NONE || !is_small ? split : missing;
        }
    }
    if (missing == FM_NONE) {
        return;
    }
    const fm_split_name name = fm_shares_name(self->shares, missing);
    if (is_small) {
        fm_report_case(
            job->reporter, &small, NULL, 0, 1,
            " too small to be in every split: %s has no '%s', of which there %s %" PRIu64 " %s%s",
            name.text, show_label(label).text, size->groups == 1 ? "is" : "are", size->groups,
            size->groups == size->records ? "record" : "group", fm_plural(size->groups));
    } else {
        fm_report_case(job->reporter, &outweighed, NULL, 0, 1,
                       " missing from a split: %s has no '%s'; %s", name.text,
                       show_label(label).text,
                       job->balance != FM_BALANCE_ABSOLUTE
                           ? "the stratum is too small, or its groups are too uneven, to mend that"
                           : "--balance relative gives rare strata as much weight as common ones");
    }
}

bool fm_coverage_count_gaps(const fm_census *census, const fm_shares *shares, size_t *gaps,
                            fm_error *error)
{
    coverage self;
    const bool ok = count_kinds(&self, census, shares, error);
    for (size_t i = 0; ok && i < census->stratum_count * shares->count; i++) {
        *gaps += shares->weights[i % shares->count] > 0 && !self.is_held[i];
    }
    free_coverage(&self);
    return ok;
}

bool fm_coverage_review(const fm_census *census, const fm_shares *shares, const fm_table *strata,
                        const fm_chunk_job *job, fm_error *error)
{
    if (strata->count < 2) {
        return true;
    }
    coverage self;
    const bool ok = count_kinds(&self, census, shares, error);
    for (size_t stratum = 0; ok && stratum < strata->count; stratum++) {
        review_stratum(&self, stratum, strata->keys[stratum], job);
    }
    free_coverage(&self);
    return ok;
}
