#include "store/sort/gather.h"

#include "os/task_ring.h"
#include "store/sort/level.h"

#include <stdlib.h>

enum {
    CACHE_LINE = 64,
    LONG_RECORD = 2 * CACHE_LINE, /* fm_sort_index_fetch asks only for the first and last line */
    MOST_FETCHED = 2048,
    MOST_GATHERERS = 32, /* by then the one thread that writes is the limit */
};

/* A part is a bin of the sorter's index, or a bucket of its spill. */
typedef struct {
    fm_task task;
    const fm_sorter *sorter;
    size_t part;
    fm_sort_index_room room;
    fm_sort_index_run run; /* what is left of a bin */
    fm_buffer joined;
    fm_span gathered;

    fm_buffer bucket;
    fm_sort_index index;
    bool failed;
    fm_error error;
} gatherer;

FM_PREFETCHER void fetch_whole(fm_span bytes)
{
    for (size_t at = CACHE_LINE; at < FM_MIN(bytes.size, (size_t)MOST_FETCHED); at += CACHE_LINE) {
        __builtin_prefetch(bytes.data + at, 0, 2);
    }
}

/* Takes entries off the run while their bytes fit. */
static void join(const fm_sort_index *index, fm_sort_index_run *rest, fm_buffer *joined)
{
    char *const buffer = joined->data;
    const size_t capacity = joined->capacity;
    size_t size = joined->size;
    fm_sort_index_run run = *rest;
    for (; run.at < run.end; run.at++) {
        const fm_span bytes = fm_sort_index_fetch(index, run);
        if (bytes.size > capacity - size) {
            break;
        }
        if (bytes.size > LONG_RECORD && run.end - run.at > 2) {
            fetch_whole(fm_sort_index_bytes(index, run.at[2].place));
        }
        memcpy(buffer + size, bytes.data, bytes.size);
        size += bytes.size;
    }
    joined->size = size;
    *rest = run;
}

static void gather_bin(void *context, size_t thread)
{
    (void)thread;
    gatherer *self = context;
    const fm_sort_index *index = &self->sorter->index;
    if (self->run.at == self->run.end) {
        self->run = fm_sort_index_sort(index, self->part, &self->room);
    }
    fm_buffer_clear(&self->joined);
    join(index, &self->run, &self->joined);
    self->gathered = fm_buffer_span(&self->joined);
    if (self->joined.size == 0 && self->run.at < self->run.end) {
        self->gathered = fm_sort_index_bytes(index, self->run.at++->place);
    }
}

static void gather_bucket(void *context, size_t thread)
{
    (void)thread;
    gatherer *self = context;
    fm_next next = FM_NEXT_FAILED;
    fm_buffer_clear(&self->joined);
    if (fm_load_bucket(self->sorter->level, self->part, &self->bucket, &self->index,
                       &self->error)) {
        for (fm_sort_index_run run;
             (next = fm_sort_index_next_run(&self->index, &run, &self->error)) == FM_NEXT_ITEM;) {
            join(&self->index, &run, &self->joined);
        }
    }
    self->failed = next == FM_NEXT_FAILED;
    self->gathered = fm_buffer_span(&self->joined);
}

static uint64_t largest_bucket(const fm_sorter_level *level,
                               uint64_t measure(const fm_sorter_level *level, size_t bucket))
{
    uint64_t largest = 1;
    for (size_t i = 0; i < level->spill.bucket_count; i++) {
        largest = FM_MAX(largest, measure(level, i));
    }
    return largest;
}

static uint64_t joined_size(const fm_sorter_level *level, size_t bucket)
{
    return fm_spill_size(&level->spill, bucket) -
           level->buckets[bucket].count * sizeof(fm_spilled_item);
}

static size_t count_gatherers(const fm_sorter *sorter)
{
    const fm_sorter_level *level = sorter->level;
    const uint64_t most =
        FM_MIN(fm_pool_size() == 1 ? 1 : 2 * fm_pool_size(), (size_t)MOST_GATHERERS);
    if (level == NULL) {
        return (size_t)FM_MIN(most, sorter->index.bin_count);
    }
    const uint64_t each = largest_bucket(level, fm_bucket_memory) +
                          largest_bucket(level, joined_size) + sorter->index.blocks.slab_limit;
    return (size_t)FM_MIN(most, sorter->index_memory / 2 / each);
}

bool fm_sorter_can_gather(const fm_sorter *sorter)
{
    return !sorter->is_reading && count_gatherers(sorter) > 0;
}

uint64_t fm_sorter_count(const fm_sorter *sorter)
{
    return sorter->level != NULL ? sorter->level->count : sorter->index.count;
}

static bool start_part(fm_task_ring *ring, const fm_sorter *sorter, size_t part, size_t buffer_size,
                       fm_error *error)
{
    gatherer *self = fm_ring_vacant(ring);
    if (self != NULL && self->joined.data == NULL) {
        self->joined = (fm_buffer){malloc(buffer_size), .capacity = buffer_size};
        self->index.blocks.slab_limit = sorter->index.blocks.slab_limit;
    }
    if (self == NULL || self->joined.data == NULL) {
        return fm_fail_memory(error);
    }
    if (sorter->level == NULL && !fm_sort_index_make_room(&sorter->index, &self->room, error)) {
        return false;
    }
    self->task =
        (fm_task){.run = sorter->level == NULL ? gather_bin : gather_bucket, .context = self};
    self->sorter = sorter;
    self->part = part;
    fm_ring_push(ring);
    fm_task_start(&self->task);
    return true;
}

/* The calling thread finishes any bin that is too large for one buffer. */
static bool take_part(fm_task_ring *ring, const fm_gather_options *options, fm_error *error)
{
    gatherer *self = fm_ring_at(ring, 0);
    fm_task_wait(&self->task);
    fm_ring_pop(ring);
    if (self->failed) {
        *error = self->error;
        return false;
    }
    while (options->take(options->context, self->gathered, error)) {
        if (self->run.at == self->run.end) {
            return true;
        }
        gather_bin(self, 0);
    }
    return false;
}

static void release(void *item)
{
    gatherer *self = item;
    fm_sort_index_room_free(&self->room);
    fm_buffer_free(&self->joined);
    fm_buffer_free(&self->bucket);
    fm_sort_index_free(&self->index);
}

/* With no spill, the buffers fit in the quarter of the memory that was kept for one. */
bool fm_sorter_gather(fm_sorter *sorter, const fm_gather_options *options, fm_error *error)
{
    fm_sorter_level *level = sorter->level;
    fm_task_ring ring = {FM_MAX(count_gatherers(sorter), (size_t)1), sizeof(gatherer), .count = 0};
    const size_t parts = level != NULL ? level->spill.bucket_count : sorter->index.bin_count;
    const size_t buffer_size =
        (size_t)(level != NULL ? largest_bucket(level, joined_size)
                               : 1 + FM_MIN(2 * options->bytes / parts,
                                            sorter->options.memory / 8 / ring.capacity));
    bool ok = fm_sorter_start_reading(sorter, error);
    for (size_t part = 0; ok && (part < parts || ring.count > 0);) {
        ok = part < parts && ring.count < ring.capacity
                 ? start_part(&ring, sorter, part++, buffer_size, error)
                 : take_part(&ring, options, error);
    }
    fm_ring_close(&ring, release);
    return ok;
}
