#include "deepmap/verbs/inspect/quantiles.h"

#include "text/number.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    PLACES = 6,
    PER_CENT = 1000000,
    ALL = 100 * PER_CENT,
    FEWEST_BINS = 16,
    MOST_BINS = 1 << 16,
    ALL_BINS = 1 << 20, /* 8 MiB, unless there are so many searches that each has the fewest */
    MOST_ROUNDS = 8, /* many series are taken in turns, as a search is far larger than its result */
    SEARCHES_AT_ONCE = 1 << 16,
};

typedef struct {
    fm_figure low; /* the answer is in this range, ends included */
    fm_figure high;
    fm_figure least; /* of the figures met in the range */
    fm_figure greatest;
    uint64_t rank; /* among those, from 1 */
    uint64_t *bins;
    unsigned shift;
} search;

typedef struct {
    search *items;
    size_t count;
    size_t each;  /* so many for each series */
    size_t first; /* series */
} search_list;

bool fm_quantiles_parse(fm_quantiles *wanted, const char *text, bool plots, fm_error *error)
{
    *wanted = (fm_quantiles){{PER_CENT, ALL - PER_CENT}, .first = plots ? 2 : 0};
    wanted->count = wanted->first;
    uint64_t greatest = 0;
    bool has_fraction = false;
    for (fm_span rest = fm_span_of(text), item; fm_span_split(&rest, ',', &item);) {
        uint64_t part = 0;
        if (!fm_parse_fixed(fm_span_trim(item), PLACES, &part) || part > ALL ||
            wanted->count == wanted->first + FM_MOST_QUANTILES) {
            return fm_fail_usage(
                error,
                "--quantiles needs up to %d per cents from 0 to 100, as in 5,25,99.9, not '%s'",
                FM_MOST_QUANTILES, FM_SHOW_TEXT(text));
        }
        for (size_t i = wanted->first; i < wanted->count; i++) {
            if (wanted->parts[i] == part) {
                return fm_fail_usage(error, "--quantiles has %s twice", FM_SHOW(item));
            }
        }
        wanted->parts[wanted->count++] = part;
        greatest = FM_MAX(greatest, part);
        has_fraction |= part % PER_CENT != 0;
    }
    return greatest > PER_CENT || !has_fraction ||
           fm_fail_usage(error, "--quantiles takes per cents, such as 95 for 0.95; if such small "
                                "ones are meant, add one above 1");
}

void fm_quantiles_add_name(const fm_quantiles *wanted, size_t which, fm_buffer *out)
{
    const uint64_t part = wanted->parts[which];
    fm_buffer_add_format(out, "p%" PRIu64 ".%0*" PRIu64, part / PER_CENT, PLACES, part % PER_CENT);
    while (!out->failed && out->data[out->size - 1] == '0') {
        out->size--;
    }
    out->size -= !out->failed && part % PER_CENT == 0;
}

static void count_figure(void *context, size_t series, fm_figure figure, uint32_t count)
{
    const search_list *list = context;
    if (series < list->first || (series - list->first) * list->each >= list->count) {
        return;
    }
    search *first = list->items + (series - list->first) * list->each;
    for (search *at = first, *end = first + list->each; at < end; at++) {
        if (at->bins != NULL && figure - at->low <= at->high - at->low) {
            at->bins[(size_t)((figure - at->low) >> at->shift)] += count;
            at->least = FM_MIN(at->least, figure);
            at->greatest = FM_MAX(at->greatest, figure);
        }
    }
}

static void start_reading(search *self, uint64_t *bins, size_t bin_count)
{
    self->bins = bins;
    self->least = self->high;
    self->greatest = self->low;
    self->shift = 0;
    while ((self->high - self->low) >> self->shift >= bin_count) {
        self->shift++;
    }
}

static void narrow(search *self)
{
    size_t bin = 0;
    for (; self->rank > self->bins[bin]; bin++) {
        self->rank -= self->bins[bin];
    }
    const fm_figure start = self->low + ((fm_figure)bin << self->shift);
    self->low = FM_MAX(start, self->least);
    self->high = FM_MIN(start + ((fm_figure)1 << self->shift) - 1, self->greatest);
}

static bool narrow_all(const fm_figure_log *logs, search_list list, size_t open, fm_error *error)
{
    search *searches = list.items;
    const size_t count = list.count;
    const size_t bin_count =
        FM_MAX(FM_MIN(ALL_BINS / open, (size_t)MOST_BINS), (size_t)FEWEST_BINS);
    uint64_t *bins = fm_allocate(open * bin_count, sizeof *bins, error);
    if (bins == NULL) {
        return false;
    }
    for (size_t i = 0, given = 0; i < count; i++) {
        if (searches[i].low < searches[i].high) {
            start_reading(&searches[i], bins + given++ * bin_count, bin_count);
        }
    }
    const bool ok = fm_figure_logs_read(logs, count_figure, &list, error);
    for (size_t i = 0; ok && i < count; i++) {
        if (searches[i].bins != NULL) {
            narrow(&searches[i]);
            searches[i].bins = NULL;
        }
    }
    free(bins);
    return ok;
}

static size_t count_open(const search *searches, size_t count)
{
    size_t open = 0;
    for (size_t i = 0; i < count; i++) {
        open += searches[i].low < searches[i].high;
    }
    return open;
}

static bool search_all(const fm_figure_log *logs, const fm_quantiles *wanted,
                       const fm_distribution *series, search_list list, fm_error *error)
{
    for (size_t i = 0; i < list.count; i++) {
        const fm_moments *moments = series[list.first + i / list.each].moments;
        const fm_uint128 parts = (fm_uint128)moments->count * wanted->parts[i % list.each];
        const uint64_t rank = FM_MAX((uint64_t)((parts + ALL - 1) / ALL), (uint64_t)1);
        list.items[i] = (search){.low = rank == moments->count ? moments->greatest : moments->least,
                                 .high = rank == 1 ? moments->least : moments->greatest,
                                 .rank = rank};
    }
    bool ok = true;
    for (size_t open = 0; ok && (open = count_open(list.items, list.count)) > 0;) {
        ok = narrow_all(logs, list, open, error);
    }
    for (size_t i = 0; ok && i < list.count; i++) {
        series[list.first + i / list.each].quantiles[i % list.each] = list.items[i].low;
    }
    return ok;
}

fm_figure *fm_find_quantiles(const fm_figure_log *logs, const fm_quantiles *wanted,
                             fm_distribution *series, size_t count, fm_error *error)
{
    const size_t each = wanted->count;
    const size_t at_once = FM_MAX(count / MOST_ROUNDS + 1, SEARCHES_AT_ONCE / each);
    search *searches = calloc(FM_MIN(at_once, count) * each + 1, sizeof *searches);
    fm_figure *found = calloc(count * each + 1, sizeof *found);
    bool ok = (searches != NULL && found != NULL) || fm_fail_memory(error);
    for (size_t i = 0; ok && i < count; i++) {
        series[i].quantiles = found + i * each;
    }
    for (size_t first = 0; ok && first < count; first += at_once) {
        const search_list list = {searches, FM_MIN(at_once, count - first) * each, each, first};
        ok = search_all(logs, wanted, series, list, error);
    }
    free(searches);
    if (!ok) {
        free(found);
    }
    return ok ? found : NULL;
}
