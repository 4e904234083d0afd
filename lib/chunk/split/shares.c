#include "chunk/split/shares.h"

#include "base/apportion.h"
#include "text/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    PLACES = 9,
    MOST_WARNINGS = 10,
};

static bool add_split(fm_shares *shares, fm_span text, fm_error *error)
{
    fm_span name = {0};
    fm_span weight = text;
    fm_span_split(&weight, '=', &name);
    name = fm_span_trim(name);
    weight = fm_span_trim(weight);
    weight.size -= fm_span_ends_with(weight, "%");
    if (shares->count == FM_MOST_SPLITS) {
        return fm_fail_usage(error, "--split can have at most %d splits", FM_MOST_SPLITS);
    }
    uint64_t *value = &shares->weights[shares->count];
    if (name.size == 0 || fm_utf8_valid_size(name) < name.size ||
        !fm_parse_fixed(weight, PLACES, value) ||
        __builtin_add_overflow(shares->total, *value, &shares->total)) {
        return fm_fail_usage(
            error,
            "--split needs NAME=WEIGHT,... such as train=80,val=10,test=10, with up to nine "
            "digits each side of a point, not '%s'",
            FM_SHOW(text));
    }
    for (size_t i = 0; i < shares->count; i++) {
        if (fm_span_equal(shares->names[i], name)) {
            return fm_fail_usage(error, "--split names '%s' twice", FM_SHOW(name));
        }
    }
    shares->names[shares->count++] = name;
    return true;
}

static uint64_t common_factor(uint64_t a, uint64_t b)
{
    return b == 0 ? a : common_factor(b, a % b);
}

bool fm_shares_parse(fm_shares *shares, const char *text, fm_error *error)
{
    shares->count = 0;
    shares->total = 0;
    fm_span split;
    uint64_t factor = 0;
    for (fm_span rest = fm_span_of(text); fm_span_split(&rest, ',', &split);) {
        if (!add_split(shares, split, error)) {
            return false;
        }
        factor = common_factor(factor, shares->weights[shares->count - 1]);
    }
    if (factor == 0) {
        return fm_fail_usage(error, "--split needs a weight above 0");
    }
    for (size_t i = 0; i < shares->count; i++) {
        shares->weights[i] /= factor;
    }
    shares->total /= factor;
    return true;
}

void fm_shares_set_equal(fm_shares *shares, size_t count)
{
    shares->count = count;
    shares->total = count;
    for (size_t i = 0; i < count; i++) {
        shares->names[i] = fm_span_of("");
        shares->weights[i] = 1;
    }
}

void fm_shares_apportion(const fm_shares *shares, uint64_t records, uint64_t *sizes)
{
    fm_allotment parts[FM_MOST_SPLITS];
    for (size_t i = 0; i < shares->count; i++) {
        parts[i].weight = shares->weights[i];
    }
    fm_apportion(parts, shares->count, shares->total, records);
    for (size_t i = 0; i < shares->count; i++) {
        sizes[i] = (uint64_t)parts[i].size;
    }
}

size_t fm_shares_pick(const fm_shares *shares, uint64_t bits)
{
    size_t split = 0;
    for (uint64_t point = fm_bits_below(bits, shares->total); point >= shares->weights[split];
         split++) {
        point -= shares->weights[split];
    }
    return split;
}

fm_split_name fm_shares_name(const fm_shares *shares, size_t split)
{
    fm_split_name name;
    if (shares->names[split].size > 0) {
        snprintf(name.text, sizeof name.text, "the split '%s'", FM_SHOW(shares->names[split]));
    } else {
        snprintf(name.text, sizeof name.text, "the val split of fold %zu", split);
    }
    return name;
}

/* Far is off by more than a quarter of the size wanted, and by more than rounding could explain. */
bool fm_shares_review(const fm_shares *shares, const uint64_t *sizes, const char *advice,
                      const fm_chunk_job *job, fm_error *error)
{
    uint64_t records = 0;
    for (size_t i = 0; i < shares->count; i++) {
        records += sizes[i];
    }
    for (size_t i = 0; i < shares->count && records > 0 && !job->allow_empty; i++) {
        if (sizes[i] == 0 && shares->weights[i] > 0) {
            const bool is_few = (fm_uint128)records * shares->weights[i] <= shares->total;
            return fm_fail(error,
                           "%s would get none of the %" PRIu64
                           " records; %s; --allow-empty accepts that",
                           fm_shares_name(shares, i).text, records,
                           is_few ? "its share is too small" : advice);
        }
    }
    size_t warnings = 0;
    for (size_t i = 0; i < shares->count && warnings < MOST_WARNINGS; i++) {
        const double share = (double)shares->weights[i] / (double)shares->total;
        const double miss = fabs((double)sizes[i] - share * (double)records);
        if (miss > 1 && miss > share * (double)records / 4) {
            warnings++;
            fm_report(job->reporter, FM_WARNING, NULL, 0,
                      "%s has %" PRIu64 " of %" PRIu64 " records, where %.3g%% was asked; %s",
                      fm_shares_name(shares, i).text, sizes[i], records, 100 * share, advice);
        }
    }
    return true;
}
