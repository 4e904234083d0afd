#include "store/sort/sorter.h"

#include "store/sort/level.h"

#include <stdlib.h>

enum {
    LEAST_MEMORY = 64 << 10,
    USUAL_EXTENT = 32 << 10,
    LARGEST_EXTENT = 256 << 10,
    FEWEST_SPILL_BITS = 4,
    MOST_SPILL_BITS = 10,
    ENTRIES_IN_CACHE = 8192, /* a bin of these and its sorted copy take 256 KiB */
    TRIM_SLACK = 16,
    PAGE = 4 << 10,
    WORTH_CLEARING = 2 << 20,
};

/* The most bits, within the bounds, for which 2^bits is at most `count`. */
static unsigned bits_for(uint64_t count, unsigned fewest, unsigned most)
{
    unsigned bits = fewest;
    while (bits < most && count >> (bits + 1) != 0) {
        bits++;
    }
    return bits;
}

static bool start_index(fm_sorter *sorter, fm_error *error)
{
    const fm_sorter_options *options = &sorter->options;
    const size_t slab_limit = (size_t)FM_MIN(options->memory / 32, (uint64_t)8 << 20);
    /* Bins start a block each, which may take a sixteenth of the memory. */
    uint64_t bins = options->memory / 16 / sizeof(fm_sort_index_block);
    if (options->wanted != 0) {
        bins = FM_MIN(bins, options->wanted / FM_SORT_INDEX_BLOCK_ENTRIES);
    }
    sorter->index = (fm_sort_index){.blocks.slab_limit = FM_MAX(slab_limit, (size_t)16 << 10)};
    sorter->copies = (fm_arena){.slab_limit = slab_limit};
    return fm_sort_index_start(&sorter->index, 0, sorter->highest_wanted,
                               bits_for(bins, 1, FM_SORT_INDEX_MOST_BITS), error);
}

bool fm_sorter_open(fm_sorter *sorter, const fm_sorter_options *options, fm_error *error)
{
    *sorter = (fm_sorter){.options = *options, .highest_wanted = UINT64_MAX, .trim_at = UINT64_MAX};
    sorter->options.memory = FM_MAX(options->memory, (uint64_t)LEAST_MEMORY);
    /* The other quarter is for the spill's buffers, which the index is emptied into. */
    sorter->index_memory = sorter->options.memory / 4 * 3;
    if (options->wanted != 0 && options->wanted < UINT64_MAX / 4) {
        sorter->trim_at = 2 * options->wanted + TRIM_SLACK;
    }
    return start_index(sorter, error);
}

static bool push_level(fm_sorter *sorter, uint64_t low, uint64_t high, fm_error *error)
{
    const uint64_t memory = sorter->options.memory / 4;
    const unsigned bits = bits_for(memory / USUAL_EXTENT, FEWEST_SPILL_BITS, MOST_SPILL_BITS);
    const size_t count = (size_t)1 << bits;
    fm_sorter_level *level = malloc(sizeof *level + count * sizeof *level->buckets);
    if (level == NULL) {
        return fm_fail_memory(error);
    }
    *level = (fm_sorter_level){.parent = sorter->level, .range = fm_key_range_of(low, high, bits)};
    for (size_t i = 0; i < count; i++) {
        level->buckets[i] = (fm_bucket_keys){0, UINT64_MAX, 0};
    }
    sorter->level = level;
    return fm_spill_open(&level->spill, count,
                         (size_t)FM_MIN(memory >> bits, (uint64_t)LARGEST_EXTENT),
                         sorter->options.scratch_folder, error);
}

static void pop_level(fm_sorter *sorter)
{
    fm_sorter_level *level = sorter->level;
    sorter->level = level->parent;
    fm_spill_close(&level->spill);
    free(level);
}

static inline bool spill_item(fm_sorter_level *level, uint64_t key, fm_span bytes, fm_error *error)
{
    const size_t bucket = fm_key_part(level->range, key);
    const fm_spilled_item header = {key, (uint32_t)bytes.size};
    fm_bucket_keys *keys = &level->buckets[bucket];
    *keys = (fm_bucket_keys){keys->count + 1, FM_MIN(keys->low, key), FM_MAX(keys->high, key)};
    level->count++;
    char *room = fm_spill_room(&level->spill, bucket, sizeof header + bytes.size);
    if (room != NULL) {
        memcpy(room, &header, sizeof header);
        memcpy(room + sizeof header, bytes.data, bytes.size);
        fm_spill_advance(&level->spill, bucket, sizeof header + bytes.size);
        return true;
    }
    return fm_spill_add(&level->spill, bucket, (fm_span){(const char *)&header, sizeof header},
                        error) &&
           fm_spill_add(&level->spill, bucket, bytes, error);
}

static void clear_spare(void *context, size_t thread)
{
    (void)thread;
    fm_arena *spare = context;
    for (size_t at = 0; (at > 0 || fm_arena_extend(spare, 1)) && at < spare->left; at += PAGE) {
        spare->next[at] = 0;
    }
}

static void drop_spare(fm_sorter *sorter)
{
    fm_task_cancel(&sorter->clearing);
    fm_arena_free(&sorter->spare);
}

/* The system's clearing of new memory takes several times as long as the copying into it. */
static void take_spare(fm_sorter *sorter, size_t wanted)
{
    fm_arena *copies = &sorter->copies;
    const size_t slab = copies->slab_limit;
    fm_task_wait(&sorter->clearing);
    if (wanted > slab / 4) {
        return;
    }
    fm_arena_move_slab(copies, &sorter->spare);
    if (FM_MIN(copies->size, slab) >= WORTH_CLEARING && sorter->options.wanted == 0 &&
        fm_pool_size() > 1 &&
        fm_sort_index_memory(&sorter->index) + copies->size + 2 * slab < sorter->index_memory) {
        sorter->spare = (fm_arena){.size = copies->size, .slab_limit = slab};
        sorter->clearing = (fm_task){.run = clear_spare, .context = &sorter->spare, .urgent = true};
        fm_task_start(&sorter->clearing);
    }
}

static inline bool index_copy(fm_sorter *sorter, uint64_t key, fm_span bytes, fm_error *error)
{
    if (bytes.size >= sorter->copies.left) {
        take_spare(sorter, bytes.size);
    }
    char *copy = fm_arena_bytes(&sorter->copies, bytes.size);
    if (copy == NULL) {
        return fm_fail_memory(error);
    }
    memcpy(copy, bytes.data, bytes.size);
    return fm_sort_index_add(&sorter->index, key, (fm_span){copy, bytes.size}, error);
}

/* Moves the wanted items of the index to the spill if there is one, and else to a fresh index. */
static bool move_index(fm_sorter *sorter, fm_error *error)
{
    drop_spare(sorter);
    fm_sort_index old = sorter->index;
    fm_arena old_copies = sorter->copies;
    uint64_t left = sorter->options.wanted != 0 ? sorter->options.wanted : UINT64_MAX;
    bool ok = start_index(sorter, error);
    fm_sort_index_run run;
    fm_next next = FM_NEXT_ITEM;
    while (ok && left > 0 && (next = fm_sort_index_next_run(&old, &run, error)) == FM_NEXT_ITEM) {
        for (; ok && left > 0 && run.at < run.end; run.at++) {
            const fm_span bytes = fm_sort_index_fetch(&old, run);
            ok = sorter->level != NULL ? spill_item(sorter->level, run.at->key, bytes, error)
                                       : index_copy(sorter, run.at->key, bytes, error);
            if (--left == 0) {
                sorter->highest_wanted = run.at->key;
            }
        }
    }
    fm_sort_index_free(&old);
    fm_arena_free(&old_copies);
    return ok && next != FM_NEXT_FAILED;
}

/* What is spilled stays, but no more is taken for buckets beyond the wanted items. */
static void trim_spill(fm_sorter *sorter)
{
    const fm_sorter_level *level = sorter->level;
    uint64_t count = 0;
    for (size_t i = 0; i < level->spill.bucket_count && count < sorter->options.wanted; i++) {
        count += level->buckets[i].count;
        if (count >= sorter->options.wanted) {
            sorter->highest_wanted = FM_MIN(sorter->highest_wanted, level->buckets[i].high);
        }
    }
    sorter->trim_at = level->count + sorter->options.wanted + level->spill.bucket_count;
}

bool fm_sorter_add_slowly(fm_sorter *sorter, uint64_t key, fm_span bytes, bool lasting,
                          fm_error *error)
{
    if (sorter->level == NULL) {
        const uint64_t held = fm_sort_index_memory(&sorter->index) + sorter->copies.size;
        const bool can_trim =
            sorter->index.count >= sorter->trim_at && held <= sorter->options.memory / 2;
        const bool is_full = !can_trim && held > sorter->index_memory;
        if ((is_full && !push_level(sorter, 0, sorter->highest_wanted, error)) ||
            ((is_full || can_trim) && !move_index(sorter, error))) {
            return false;
        }
    } else if (sorter->level->count >= sorter->trim_at) {
        trim_spill(sorter);
    }
    if (sorter->level != NULL) {
        return spill_item(sorter->level, key, bytes, error);
    }
    return lasting ? fm_sort_index_add(&sorter->index, key, bytes, error)
                   : index_copy(sorter, key, bytes, error);
}

/* Reads `size` bytes of the current bucket into `loaded`, in place of what was there. */
static bool load(fm_sorter *sorter, fm_spill *spill, size_t size, fm_error *error)
{
    if (sorter->loaded.capacity <= size) {
        fm_buffer_free(&sorter->loaded);
    }
    const char *room = fm_buffer_reserve(&sorter->loaded, size);
    return (room != NULL || fm_fail_memory(error)) &&
           fm_spill_read(spill, sorter->loaded.data, size, error);
}

static bool read_item(fm_sorter *sorter, fm_spill *spill, fm_sorted *item, fm_error *error)
{
    fm_spilled_item header;
    if (!fm_spill_read(spill, &header, sizeof header, error) ||
        !load(sorter, spill, header.size, error)) {
        return false;
    }
    *item = (fm_sorted){header.key, {sorter->loaded.data, header.size}};
    return true;
}

bool fm_load_bucket(const fm_sorter_level *level, size_t bucket, fm_buffer *bytes,
                    fm_sort_index *index, fm_error *error)
{
    const fm_bucket_keys keys = level->buckets[bucket];
    if (keys.count == 0) {
        return true;
    }
    const unsigned bits = bits_for(2 * keys.count / ENTRIES_IN_CACHE, 1, FM_SORT_INDEX_MOST_BITS);
    fm_span rest;
    bool ok = fm_spill_load(&level->spill, bucket, bytes, &rest, error) &&
              fm_sort_index_start(index, keys.low, keys.high, bits, error);
    while (ok && rest.size > 0) {
        fm_spilled_item header;
        memcpy(&header, rest.data, sizeof header);
        ok = fm_sort_index_add(index, header.key, (fm_span){rest.data + sizeof header, header.size},
                               error);
        rest = fm_span_after(rest, sizeof header + header.size);
    }
    return ok;
}

static bool split_bucket(fm_sorter *sorter, fm_bucket_keys keys, fm_error *error)
{
    fm_spill *from = &sorter->level->spill;
    fm_buffer_free(&sorter->loaded);
    fm_sort_index_free(&sorter->index);
    bool ok = push_level(sorter, keys.low, keys.high, error);
    for (uint64_t i = 0; ok && i < keys.count; i++) {
        fm_sorted item;
        ok = read_item(sorter, from, &item, error) &&
             spill_item(sorter->level, item.key, item.bytes, error);
    }
    return ok && fm_spill_seal(&sorter->level->spill, error);
}

/* Takes one step towards having more in the index. */
static bool advance(fm_sorter *sorter, fm_error *error)
{
    fm_sorter_level *level = sorter->level;
    if (level->streaming > 0) {
        fm_sorted item;
        level->streaming--;
        return read_item(sorter, &level->spill, &item, error) &&
               fm_sort_index_start(&sorter->index, item.key, item.key, 1, error) &&
               fm_sort_index_add(&sorter->index, item.key, item.bytes, error);
    }
    if (level->next_bucket == level->spill.bucket_count) {
        pop_level(sorter);
        return true;
    }
    const fm_bucket_keys keys = level->buckets[level->next_bucket];
    const size_t bucket = level->next_bucket++;
    if (fm_bucket_memory(level, bucket) <= sorter->index_memory) {
        return fm_load_bucket(level, bucket, &sorter->loaded, &sorter->index, error);
    }
    fm_spill_rewind(&level->spill, bucket);
    level->streaming = keys.low == keys.high ? keys.count : 0;
    return level->streaming > 0 || split_bucket(sorter, keys, error);
}

bool fm_sorter_start_reading(fm_sorter *sorter, fm_error *error)
{
    drop_spare(sorter);
    sorter->is_reading = true;
    return sorter->level == NULL || fm_spill_seal(&sorter->level->spill, error);
}

fm_next fm_sorter_next_run(fm_sorter *sorter, fm_error *error)
{
    if (!sorter->is_reading && !fm_sorter_start_reading(sorter, error)) {
        return FM_NEXT_FAILED;
    }
    for (;;) {
        const fm_next next = fm_sort_index_next_run(&sorter->index, &sorter->run, error);
        if (next != FM_NEXT_END || sorter->level == NULL) {
            return next;
        }
        if (!advance(sorter, error)) {
            return FM_NEXT_FAILED;
        }
    }
}

void fm_sorter_close(fm_sorter *sorter)
{
    while (sorter->level != NULL) {
        pop_level(sorter);
    }
    drop_spare(sorter);
    fm_sort_index_free(&sorter->index);
    fm_arena_free(&sorter->copies);
    fm_buffer_free(&sorter->loaded);
    *sorter = (fm_sorter){0};
}
