#include "store/sort/gather.h"

#include "os/pool.h"

#include <stdlib.h>

enum {
    CACHE_LINE = 64,
    LONG_RECORD = 2 * CACHE_LINE, /* fm_pile_fetch asks only for the first and last line */
    MOST_FETCHED = 2048,
    MOST_GATHERERS = 32, /* by then the one thread that writes is the limit */
};

typedef struct {
    fm_task task;
    const fm_pile *pile;
    size_t bin;
    fm_pile_room room;
    fm_pile_run run; /* what is left of the bin */
    char *buffer;
    size_t capacity;
    fm_span gathered;
} gatherer;

FM_PREFETCHER void fetch_whole(fm_span bytes)
{
    for (size_t at = CACHE_LINE; at < FM_MIN(bytes.size, (size_t)MOST_FETCHED); at += CACHE_LINE) {
        __builtin_prefetch(bytes.data + at, 0, 2);
    }
}

static void gather(void *context, size_t thread)
{
    (void)thread;
    gatherer *self = context;
    fm_pile_run run = self->run.at == self->run.end
                          ? fm_pile_sort(self->pile, self->bin, &self->room)
                          : self->run;
    size_t size = 0;
    for (; run.at < run.end; run.at++) {
        const fm_span bytes = fm_pile_fetch(self->pile, run);
        if (bytes.size > self->capacity - size) {
            break;
        }
        if (bytes.size > LONG_RECORD && run.end - run.at > 2) {
            fetch_whole(fm_pile_bytes(self->pile, run.at[2].place));
        }
        memcpy(self->buffer + size, bytes.data, bytes.size);
        size += bytes.size;
    }
    self->gathered = (fm_span){self->buffer, size};
    if (size == 0 && run.at < run.end) {
        self->gathered = fm_pile_bytes(self->pile, run.at++->place);
    }
    self->run = run;
}

size_t fm_gatherer_count(void)
{
    return FM_MIN(fm_pool_size() == 1 ? 1 : 2 * fm_pool_size(), (size_t)MOST_GATHERERS);
}

/* The calling thread finishes any bin that is too large for one buffer. */
static bool take_bin(gatherer *self, const fm_gather_options *options, fm_error *error)
{
    fm_task_wait(&self->task);
    while (options->take(options->context, self->gathered, error)) {
        if (self->run.at == self->run.end) {
            return true;
        }
        gather(self, 0);
    }
    return false;
}

bool fm_pile_gather(const fm_pile *pile, const fm_gather_options *options, fm_error *error)
{
    gatherer gatherers[MOST_GATHERERS] = {0};
    const size_t count = FM_MAX(FM_MIN(fm_gatherer_count(), pile->bin_count), (size_t)1);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        gatherer *self = &gatherers[i];
        self->task.run = gather;
        self->task.context = self;
        self->pile = pile;
        self->bin = i;
        self->buffer = malloc(options->buffer_size);
        self->capacity = options->buffer_size;
        ok = (self->buffer != NULL || fm_fail_memory(error)) &&
             fm_pile_make_room(pile, &self->room, error);
        if (ok) {
            fm_task_start(&self->task);
        }
    }
    for (size_t turn = 0; ok && gatherers[turn].bin < pile->bin_count;
         turn = turn + 1 < count ? turn + 1 : 0) {
        gatherer *self = &gatherers[turn];
        ok = take_bin(self, options, error);
        self->bin += count;
        if (ok && self->bin < pile->bin_count) {
            fm_task_start(&self->task);
        }
    }
    for (size_t i = 0; i < count; i++) {
        fm_task_cancel(&gatherers[i].task);
        fm_pile_room_free(&gatherers[i].room);
        free(gatherers[i].buffer);
    }
    return ok;
}
