#include "shuffle/run.h"

#include "shuffle/choice.h"
#include "shuffle/record_spool.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    fm_shuffle_run *run;
    fm_mix *mix;
    fm_record_spool records;
    fm_spool sizes; /* with --mix-by, a uint64_t for each record */
    fm_sorter sorter;
    uint64_t bytes_chosen;
    uint64_t listed;  /* copies so far; a copy's place in that list gives its key in the order */
    uint64_t *places; /* NULL, or in ascending order those of the only copies that are wanted */
    size_t place_count;
    size_t next_place;
    size_t file; /* of the last batch */
    size_t source;
} mixer;

static bool open_order(fm_shuffle_run *run, fm_error *error)
{
    (void)error;
    const fm_scratch scratch = {.folder = run->step.scratch_folder};
    *(mixer *)run->state = (mixer){run, run->job->mix,
                                   .records.spool = {.memory = run->memory / 2, .scratch = scratch},
                                   .sizes = {.memory = run->memory / 8, .scratch = scratch}};
    return true;
}

/* A batch borrows its name from the list of paths, so the address tells two of one name apart. */
static fm_mix_source *source_of(mixer *self, const fm_record_batch *batch)
{
    while (fm_source_name(self->mix->files.paths[self->file]) != batch->source) {
        self->file++;
        self->source += self->file == self->mix->sources[self->source].path_end;
    }
    return &self->mix->sources[self->source];
}

static bool take(fm_shuffle_run *run, fm_record_batch *batch, fm_error *error)
{
    mixer *self = run->state;
    fm_mix_source *source = source_of(self, batch);
    const size_t count = (size_t)(batch->end - batch->record);
    source->records += count;
    if (self->mix->field == NULL) {
        source->size += count;
    } else if (!fm_spool_add(&self->sizes, batch->results.data, count * sizeof(uint64_t), error)) {
        return false;
    }
    for (size_t i = 0; self->mix->field != NULL && i < count; i++) {
        uint64_t size = 0;
        fm_result_take(&batch->results, &size, sizeof size);
        source->size += size;
    }
    return fm_record_spool_add(&self->records, batch, error);
}

static int compare_places(const void *one, const void *other)
{
    const uint64_t *a = one;
    const uint64_t *b = other;
    return FM_COMPARE(*a, *b);
}

/*
 * A mix may be far longer than its sources. Its first few records are then found sooner by going
 * through the lowest keys, and asking at which place each comes, than through all the places.
 */
static bool find_places(mixer *self, uint64_t wanted, fm_error *error)
{
    const fm_random random = self->run->job->random;
    fm_uint128 length = 0;
    for (size_t i = 0; i < self->mix->count; i++) {
        length += (fm_uint128)self->mix->sources[i].rounds * self->mix->sources[i].records;
    }
    if (wanted > 0 && (length > INT64_MAX || wanted >= length * length >> 64 ||
                       wanted > self->run->memory / 8 / sizeof *self->places)) {
        return true;
    }
    uint64_t position = 0;
    for (size_t i = 0; wanted > 0 && i < self->mix->count; i++) {
        const fm_mix_source *source = &self->mix->sources[i];
        for (const uint64_t end = position + source->records; position < end; position++) {
            length += fm_choice_key(random, position) < source->bound;
        }
    }
    self->places = malloc((wanted + 1) * sizeof *self->places);
    if (self->places == NULL) {
        return fm_fail_memory(error);
    }
    for (uint64_t key = 0; self->place_count < wanted; key++) {
        const uint64_t place = fm_random_index_of(random, key);
        if (place < (uint64_t)length) {
            self->places[self->place_count++] = place;
        }
    }
    qsort(self->places, self->place_count, sizeof *self->places, compare_places);
    return true;
}

static inline bool sort_copies(mixer *self, fm_span record, uint64_t copies, fm_error *error)
{
    const fm_random random = self->run->job->random;
    const uint64_t end = self->listed + copies;
    bool ok = true;
    for (uint64_t place = self->listed; ok && self->places == NULL && place != end; place++) {
        ok = fm_sorter_add(&self->sorter, fm_random_at(random, place), record, self->records.lasts,
                           error);
    }
    while (ok && self->places != NULL && self->next_place < self->place_count &&
           self->places[self->next_place] < end) {
        ok = fm_sorter_add(&self->sorter, fm_random_at(random, self->places[self->next_place++]),
                           record, self->records.lasts, error);
    }
    self->listed = end;
    return ok;
}

/* `position` counts the records of all sources. */
static bool sort_source(mixer *self, fm_mix_source *source, uint64_t position, fm_error *error)
{
    const fm_random random = self->run->job->random;
    const bool has_sizes = self->mix->field != NULL;
    for (const uint64_t end = position + source->records; position < end; position++) {
        fm_span record;
        uint64_t size = 1;
        if (!fm_record_spool_next(&self->records, &record, error) ||
            (has_sizes && !fm_spool_take(&self->sizes, &size, sizeof size, error))) {
            return false;
        }
        const uint64_t copies = source->rounds + (fm_choice_key(random, position) < source->bound);
        if (!sort_copies(self, record, copies, error)) {
            return false;
        }
        source->records_chosen += copies;
        source->size_chosen += (fm_uint128)copies * size;
        self->bytes_chosen += copies * record.size;
    }
    return true;
}

static bool review_source(const fm_mix_source *source, const fm_chain_step *step, fm_error *error)
{
    const fm_shown name = fm_show(fm_span_of(source->files));
    if (source->records_chosen > source->records) {
        fm_report(step->reporter, FM_NOTE, NULL, 0,
                  "'%s' is too small for its share, so it comes %.6g times: %" PRIu64
                  " records from %" PRIu64,
                  name.text, (double)source->size_chosen / (double)source->size,
                  source->records_chosen, source->records);
    }
    return source->records_chosen > 0 || source->weight == 0 || step->input.allows_empty ||
           fm_fail(error,
                   "'%s' would give nothing, as its share is less than a record; raise its weight "
                   "or --total, or add --allow-empty",
                   name.text);
}

static bool sort_chosen(mixer *self, fm_error *error)
{
    fm_shuffle_run *run = self->run;
    const uint64_t held = self->records.spool.tail.capacity + self->sizes.tail.capacity;
    const uint64_t wanted = fm_dealer_wants_more(&run->dealer) ? fm_share_end(&run->job->share) : 1;
    const fm_sorter_options options = {run->memory - FM_MIN(held, run->memory),
                                       run->step.scratch_folder, wanted};
    if (!fm_sorter_open(&self->sorter, &options, error)) {
        return false;
    }
    if (wanted != 0 && !find_places(self, fm_dealer_wants_more(&run->dealer) ? wanted : 0, error)) {
        return false;
    }
    uint64_t position = 0;
    uint64_t chosen = 0;
    for (size_t i = 0; i < self->mix->count; i++) {
        fm_mix_source *source = &self->mix->sources[i];
        if (!sort_source(self, source, position, error) ||
            !review_source(source, &run->step, error)) {
            return false;
        }
        position += source->records;
        chosen += source->records_chosen;
    }
    if (self->records.spool.stored > 0) {
        fm_spool_free(&self->records.spool);
    }
    fm_shuffle_settle_fraction(run, chosen);
    return true;
}

static bool offer(fm_shuffle_run *run, fm_error *error)
{
    mixer *self = run->state;
    return fm_mix_choose(self->mix, run->job->random, &self->sizes, error) &&
           sort_chosen(self, error) &&
           fm_shuffle_offer_sorted(run, &self->sorter, self->bytes_chosen, error);
}

static void close_order(void *state)
{
    mixer *self = state;
    fm_sorter_close(&self->sorter);
    fm_spool_free(&self->records.spool);
    fm_spool_free(&self->sizes);
    free(self->places);
}

const fm_order fm_order_of_mix = {sizeof(mixer), open_order, take, offer, close_order};
