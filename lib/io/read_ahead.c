#include "io/read_ahead.h"

#include "os/pool.h"

#include <stdlib.h>

enum {
    PARTS_FOR_A_THREAD = 8,
    MOST_PARTS = 256,
    SHORT_RUN = 4, /* parts made in one go while the main thread waits, or does the work */
};

typedef struct {
    char *data;
    size_t size;
    uint64_t position;
} part;

/* A ring. The task owns the parts from `made` up to `limit`, and the main thread the others. */
struct fm_read_ahead {
    fm_task task;
    fm_part_maker *make;
    void *context;
    size_t taken;
    atomic_size_t made;
    atomic_size_t limit;
    bool ended; /* this, `failed` and `error` are read only while the task is idle */
    bool failed;
    fm_error error;
    size_t count;
    part parts[];
};

static void make_parts(void *context, size_t thread)
{
    fm_read_ahead *ahead = context;
    const size_t most = thread == 0 ? ahead->made + SHORT_RUN : SIZE_MAX;
    while (!ahead->ended && ahead->made < ahead->limit && ahead->made < most) {
        part *next = &ahead->parts[ahead->made % ahead->count];
        if (next->data == NULL) {
            next->data = malloc(FM_PART_SIZE);
        }
        fm_codec_output out = {next->data, 0, FM_PART_SIZE};
        ahead->failed = !(out.data != NULL || fm_fail_memory(&ahead->error)) ||
                        !ahead->make(ahead->context, &out, &next->position, &ahead->error);
        ahead->ended = ahead->failed || out.size == 0;
        next->size = out.size;
        ahead->made += !ahead->ended;
    }
}

fm_read_ahead *fm_read_ahead_new(fm_part_maker *make, void *context)
{
    const size_t count = FM_MIN(PARTS_FOR_A_THREAD * fm_pool_size(), (size_t)MOST_PARTS);
    fm_read_ahead *ahead = calloc(1, sizeof *ahead + count * sizeof ahead->parts[0]);
    if (ahead != NULL) {
        ahead->task = (fm_task){.run = make_parts, .context = ahead};
        ahead->make = make;
        ahead->context = context;
        ahead->count = count;
    }
    return ahead;
}

/* Only a stream that is being read holds up other work. */
static void allow(fm_read_ahead *ahead, size_t count, bool urgent)
{
    ahead->limit = ahead->taken + count;
    if (fm_task_is_done(&ahead->task) && !ahead->ended && ahead->made < ahead->limit) {
        ahead->task.urgent = urgent;
        fm_task_start(&ahead->task);
    }
}

void fm_read_ahead_resume(fm_read_ahead *ahead)
{
    allow(ahead, ahead->count, ahead->taken > 0);
}

bool fm_read_ahead_next(fm_read_ahead *ahead, fm_codec_output *out, uint64_t *position,
                        fm_error *error)
{
    while (ahead->made == ahead->taken) {
        allow(ahead, SHORT_RUN, true);
        fm_task_wait(&ahead->task);
        if (ahead->ended && ahead->made == ahead->taken) {
            if (ahead->failed) {
                *error = ahead->error;
            }
            return !ahead->failed;
        }
    }
    const part *next = &ahead->parts[ahead->taken % ahead->count];
    memcpy(out->data, next->data, next->size);
    out->size = next->size;
    *position = next->position;
    ahead->taken++;
    fm_read_ahead_resume(ahead);
    return true;
}

void fm_read_ahead_free(fm_read_ahead *ahead)
{
    if (ahead == NULL) {
        return;
    }
    ahead->limit = 0;
    fm_task_cancel(&ahead->task);
    for (size_t i = 0; i < ahead->count; i++) {
        free(ahead->parts[i].data);
    }
    free(ahead);
}
