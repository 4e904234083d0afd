#include "chunk/split/repeats.h"

typedef struct __attribute__((packed)) {
    uint64_t position;
    uint32_t check; /* more of the hash than the sorter's key holds */
    uint16_t split;
} placed_record;

bool fm_repeats_open(fm_repeats *self, const fm_sorter_options *options, fm_error *error)
{
    const fm_spool spool = {.memory = options->memory, .scratch.folder = options->scratch_folder};
    *self = (fm_repeats){.hashes = spool, .drawn = spool};
    return fm_sorter_open(&self->by_hash, options, error) &&
           fm_sorter_open(&self->moves, options, error);
}

bool fm_repeats_note(fm_repeats *self, fm_value_hash hash, fm_error *error)
{
    self->count++;
    return fm_spool_add(&self->hashes, &hash, sizeof hash, error);
}

bool fm_repeats_place(fm_repeats *self, size_t split, fm_error *error)
{
    fm_value_hash hash;
    const uint16_t drawn = (uint16_t)split;
    if (!fm_spool_take(&self->hashes, &hash, sizeof hash, error)) {
        return false;
    }
    const placed_record record = {self->position++, (uint32_t)hash.high, drawn};
    return fm_spool_add(&self->drawn, &drawn, sizeof drawn, error) &&
           fm_sorter_add(&self->by_hash, hash.low, (fm_span){(const char *)&record, sizeof record},
                         false, error);
}

/* Positions are spread over all the keys, which the sorter is quickest with. */
static int spread(const fm_repeats *self)
{
    return __builtin_clzll(self->count | 1);
}

static bool take_move(fm_repeats *self, fm_error *error)
{
    fm_sorted item;
    const fm_next next = fm_sorter_next(&self->moves, &item, error);
    self->move_at = next == FM_NEXT_ITEM ? item.key >> spread(self) : UINT64_MAX;
    if (next == FM_NEXT_ITEM) {
        memcpy(&self->move_to, item.bytes.data, sizeof self->move_to);
    }
    return next != FM_NEXT_FAILED;
}

/* The sort is stable, so of equal records the first occurrence comes first. */
bool fm_repeats_settle(fm_repeats *self, fm_error *error)
{
    fm_spool_free(&self->hashes);
    self->position = 0;
    placed_record first = {0};
    uint64_t key = 0;
    for (uint64_t done = 0; done < self->count; done++) {
        fm_sorted item;
        placed_record record;
        if (fm_sorter_next(&self->by_hash, &item, error) != FM_NEXT_ITEM) {
            return false;
        }
        memcpy(&record, item.bytes.data, sizeof record);
        const bool is_repeat = done > 0 && item.key == key && record.check == first.check;
        const uint16_t split = is_repeat ? first.split : record.split;
        first = is_repeat ? first : record;
        key = item.key;
        self->repeats += is_repeat;
        self->crossing += split != record.split;
        if (split != record.split &&
            !fm_sorter_add(&self->moves, record.position << spread(self),
                           (fm_span){(const char *)&split, sizeof split}, false, error)) {
            return false;
        }
    }
    fm_sorter_close(&self->by_hash);
    return take_move(self, error);
}

bool fm_repeats_next(fm_repeats *self, size_t *split, fm_error *error)
{
    uint16_t drawn = 0;
    const bool moves = self->position++ == self->move_at;
    const bool ok = fm_spool_take(&self->drawn, &drawn, sizeof drawn, error);
    *split = moves ? self->move_to : drawn;
    return ok && (!moves || take_move(self, error));
}

void fm_repeats_close(fm_repeats *self)
{
    fm_spool_free(&self->hashes);
    fm_spool_free(&self->drawn);
    fm_sorter_close(&self->by_hash);
    fm_sorter_close(&self->moves);
}
