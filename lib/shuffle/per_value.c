/*
 * The records are sorted by key, and counted off for each value on their way out. Values are
 * numbered in a table while that fits in memory. The records of any further values are strays: they
 * carry their label, and take two more sorts, by value to be counted and then back into order.
 */
#include "shuffle/run.h"

#include "base/table.h"
#include "shuffle/shortfall.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    VALUE_COST = 128, /* bytes in the table and in `values`, besides the label */
};

#define STRAY UINT32_MAX

typedef struct {
    uint64_t highest; /* key that can still be among the value's first */
    uint64_t low;     /* records seen under half of that, since it was set */
    uint64_t kept;
} value_state;

/* It is followed by the record, unless that has a place, and then by a stray's label. */
typedef struct {
    const char *place;
    uint32_t size;
    uint32_t value;
} item_header;

typedef struct {
    uint32_t value;
    fm_span record;
    fm_span label;
} item;

typedef struct {
    fm_shuffle_run *run;
    uint64_t wanted; /* of each value */
    fm_random keys;
    fm_table labels;
    value_state *values;
    size_t value_capacity;
    uint64_t table_size;
    uint64_t item_count;
    bool has_strays;
    fm_buffer composed;
    fm_sorter by_key;
    fm_sorter by_value; /* the strays, each after its turn */
    fm_sorter by_turn;  /* the records that are kept, if there are strays */
    fm_shortfall shortfall;
} sampler;

/* A label that has the same hash as the strays in hand. There is nearly always just one. */
typedef struct {
    size_t start; /* in `composed` */
    size_t size;
    uint64_t kept;
} stray_value;

typedef struct {
    uint64_t hash;
    stray_value *values;
    size_t count;
    size_t capacity;
} stray_group;

static bool number_value(sampler *self, fm_span label, uint32_t *value, fm_error *error)
{
    size_t number = fm_table_find(&self->labels, label);
    self->has_strays |=
        number == FM_NONE &&
        (self->labels.count == STRAY || self->table_size + label.size > self->run->memory / 4);
    if (number == FM_NONE && !self->has_strays) {
        if (!FM_MAKE_ROOM(self->values, self->value_capacity, self->labels.count + 1, error) ||
            !fm_table_add(&self->labels, label, &number, error)) {
            return false;
        }
        self->values[number] = (value_state){.highest = UINT64_MAX};
        self->table_size += label.size + VALUE_COST;
    }
    *value = number == FM_NONE ? STRAY : (uint32_t)number;
    return true;
}

/* Once enough keys are in the lower half of the range, the upper half is of no more use. */
static bool can_be_kept(value_state *value, uint64_t key, uint64_t wanted)
{
    if (key <= value->highest / 2 && ++value->low == wanted) {
        value->highest /= 2;
        value->low = 0;
    }
    return key <= value->highest;
}

static bool add_record(sampler *self, fm_record_batch *batch, uint64_t key, fm_error *error)
{
    if (self->run->job->weight_field != NULL) {
        key = fm_weighted_key(key, fm_shuffle_take_weight(batch));
    }
    const fm_span label = fm_result_take_span(&batch->results);
    const fm_span record = batch->record->bytes;
    item_header header = {batch->lasts ? record.data : NULL, (uint32_t)record.size, 0};
    if (!number_value(self, label, &header.value, error)) {
        return false;
    }
    if (header.value != STRAY && !can_be_kept(&self->values[header.value], key, self->wanted)) {
        return true;
    }
    fm_buffer *composed = &self->composed;
    fm_buffer_clear(composed);
    fm_buffer_add(composed, &header, sizeof header);
    fm_buffer_add(composed, record.data, header.place == NULL ? record.size : 0);
    fm_buffer_add(composed, label.data, header.value == STRAY ? label.size : 0);
    if (composed->size > UINT32_MAX - sizeof(uint64_t)) {
        return fm_fail(error,
                       "this record and its value of --per take 4 GiB or more; filter it out");
    }
    self->item_count++;
    return fm_buffer_check(composed, error) &&
           fm_sorter_add(&self->by_key, key, fm_buffer_span(composed), false, error);
}

static bool take(fm_shuffle_run *run, fm_record_batch *batch, fm_error *error)
{
    sampler *self = run->state;
    for (; batch->record < batch->end; batch->record++) {
        if (!add_record(self, batch, fm_random_next(&self->keys), error)) {
            return false;
        }
    }
    return true;
}

static item unpack(fm_span bytes)
{
    item_header header;
    fm_result_take(&bytes, &header, sizeof header);
    if (header.place != NULL) {
        return (item){header.value, {header.place, header.size}, bytes};
    }
    return (item){header.value, {bytes.data, header.size}, fm_span_after(bytes, header.size)};
}

static bool keep(sampler *self, uint64_t turn, fm_span record, fm_error *error)
{
    fm_dealer *dealer = &self->run->dealer;
    self->run->reaches_weightless |= turn >= FM_WEIGHTLESS;
    return self->has_strays ? fm_sorter_add(&self->by_turn, turn, record, false, error)
                            : fm_dealer_offer(dealer, record, error);
}

static bool put_stray_aside(sampler *self, uint64_t turn, fm_span bytes, fm_error *error)
{
    const fm_span label = unpack(bytes).label;
    fm_buffer *composed = &self->composed;
    fm_buffer_clear(composed);
    fm_buffer_add(composed, &turn, sizeof turn);
    fm_buffer_add_span(composed, bytes);
    return fm_buffer_check(composed, error) &&
           fm_sorter_add(&self->by_value, XXH3_64bits(label.data, label.size),
                         fm_buffer_span(composed), false, error);
}

/* A record's turn is its place in the order, spread out for the sorter, with its key's mark. */
static bool count_off(sampler *self, fm_error *error)
{
    const uint64_t step = FM_WEIGHTLESS / (self->item_count + 1);
    const uint64_t mark = self->run->job->weight_field != NULL ? FM_WEIGHTLESS : 0;
    fm_sorted sorted;
    fm_next next = FM_NEXT_END;
    for (uint64_t place = 0; (next = fm_sorter_next(&self->by_key, &sorted, error)) == FM_NEXT_ITEM;
         place += step) {
        const item each = unpack(sorted.bytes);
        const uint64_t turn = place | (sorted.key & mark);
        if (each.value == STRAY ? !put_stray_aside(self, turn, sorted.bytes, error)
                                : self->values[each.value].kept++ < self->wanted &&
                                      !keep(self, turn, each.record, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < self->labels.count; i++) {
        if (self->values[i].kept < self->wanted) {
            fm_shortfall_add(&self->shortfall, self->labels.keys[i], self->values[i].kept);
        }
    }
    fm_sorter_close(&self->by_key);
    return next == FM_NEXT_END;
}

static fm_span label_of(const sampler *self, const stray_value *value)
{
    return (fm_span){fm_buffer_span(&self->composed).data + value->start, value->size};
}

static void end_group(sampler *self, stray_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        const stray_value *value = &group->values[i];
        if (value->kept < self->wanted) {
            fm_shortfall_add(&self->shortfall, label_of(self, value), value->kept);
        }
    }
    group->count = 0;
    fm_buffer_clear(&self->composed);
}

static bool count_stray(sampler *self, stray_group *group, fm_sorted sorted, fm_error *error)
{
    uint64_t turn = 0;
    fm_result_take(&sorted.bytes, &turn, sizeof turn);
    const item stray = unpack(sorted.bytes);
    if (group->count == 0 || sorted.key != group->hash) {
        end_group(self, group);
        group->hash = sorted.key;
    }
    size_t at = 0;
    while (at < group->count && !fm_span_equal(label_of(self, &group->values[at]), stray.label)) {
        at++;
    }
    if (at == group->count) {
        if (!FM_RESERVE(group->values, group->capacity, at + 1)) {
            return fm_fail_memory(error);
        }
        group->values[group->count++] = (stray_value){self->composed.size, stray.label.size, 0};
        fm_buffer_add_span(&self->composed, stray.label);
    }
    return fm_buffer_check(&self->composed, error) &&
           (group->values[at].kept++ >= self->wanted || keep(self, turn, stray.record, error));
}

/* The sorter is stable, so each value's strays are still in order. */
static bool count_off_strays(sampler *self, fm_error *error)
{
    stray_group group = {0};
    fm_sorted sorted;
    fm_next next = FM_NEXT_END;
    bool ok = true;
    while (ok && (next = fm_sorter_next(&self->by_value, &sorted, error)) == FM_NEXT_ITEM) {
        ok = count_stray(self, &group, sorted, error);
    }
    if (ok) {
        end_group(self, &group);
    }
    free(group.values);
    fm_sorter_close(&self->by_value);
    return ok && next == FM_NEXT_END;
}

static bool open_sorter(const sampler *self, fm_sorter *sorter, unsigned eighths, fm_error *error)
{
    const fm_shuffle_run *run = self->run;
    return fm_sorter_open(
        sorter, &(fm_sorter_options){run->memory / 8 * eighths, run->step.scratch_folder, 0},
        error);
}

static bool offer_all(sampler *self, fm_error *error)
{
    if (!self->has_strays) {
        return count_off(self, error);
    }
    return open_sorter(self, &self->by_value, 1, error) &&
           open_sorter(self, &self->by_turn, 1, error) && count_off(self, error) &&
           count_off_strays(self, error) &&
           fm_shuffle_offer_sorted(self->run, &self->by_turn, 0, error);
}

static bool open_order(fm_shuffle_run *run, fm_error *error)
{
    sampler *self = run->state;
    *self = (sampler){run, run->job->share.count, run->job->random, .item_count = 0};
    run->dealer.share.count = UINT64_MAX;
    return open_sorter(self, &self->by_key, 4, error);
}

static bool offer(fm_shuffle_run *run, fm_error *error)
{
    sampler *self = run->state;
    const bool ok = offer_all(self, error);
    if (ok) {
        fm_shortfall_report(&self->shortfall, run->job->per_field, self->wanted,
                            run->step.reporter);
    }
    return ok;
}

static void close_order(void *state)
{
    sampler *self = state;
    fm_sorter_close(&self->by_key);
    fm_sorter_close(&self->by_value);
    fm_sorter_close(&self->by_turn);
    fm_table_free(&self->labels);
    fm_buffer_free(&self->composed);
    free(self->values);
}

const fm_order fm_order_per_value = {sizeof(sampler), open_order, take, offer, close_order};
