#include "store/sort/spill.h"

#include <stdlib.h>

/* An extent starts with the place of the next. Bucket i starts in extent i. */
#define LINK_SIZE sizeof(uint64_t)

enum {
    LARGEST_FIRST_EXTENT = 256 << 10,
    WRITE_SIZE = 256 << 10, /* of the extents that one task writes */
    MOST_IN_A_WRITE = 64,
    WRITE_BUFFERS = 2, /* one is filled while one is written: writes to a file take turns anyway */
    WORTH_WRITING_BEHIND = 8 << 20, /* of buffers, so that the writes' own are small beside them */
};

typedef struct {
    fm_task task;
    fm_scratch *scratch;
    size_t extent_size;
    size_t count;
    uint64_t places[MOST_IN_A_WRITE];
    bool failed;
    fm_error error;
    char extents[WRITE_SIZE];
} extent_write;

static void empty_bucket(fm_spill *spill, size_t bucket)
{
    spill->buckets[bucket].next = spill->buffers + bucket * spill->extent_size + LINK_SIZE;
    spill->buckets[bucket].room = spill->extent_size - LINK_SIZE;
}

bool fm_spill_open(fm_spill *spill, size_t bucket_count, size_t extent_size, const char *folder,
                   fm_error *error)
{
    unsigned doublings = 0;
    for (; extent_size > LARGEST_FIRST_EXTENT; extent_size /= 2) {
        doublings++;
    }
    *spill = (fm_spill){.scratch.folder = folder,
                        .buckets = calloc(bucket_count, sizeof *spill->buckets),
                        .bucket_count = bucket_count,
                        .extent_size = extent_size,
                        .doublings = doublings,
                        .buffers = malloc(bucket_count * extent_size),
                        .end = (uint64_t)bucket_count * extent_size,
                        .writes = {WRITE_BUFFERS, sizeof(extent_write), .count = 0}};
    if (spill->buckets == NULL || spill->buffers == NULL) {
        return fm_fail_memory(error);
    }
    fm_spill_clear(spill);
    return true;
}

void fm_spill_clear(fm_spill *spill)
{
    for (size_t i = 0; i < spill->bucket_count; i++) {
        spill->buckets[i].extent = (uint64_t)i * spill->extent_size;
        empty_bucket(spill, i);
    }
}

static void write_extents(void *context, size_t thread)
{
    (void)thread;
    extent_write *self = context;
    for (size_t i = 0; !self->failed && i < self->count; i++) {
        const fm_span extent = {self->extents + i * self->extent_size, self->extent_size};
        self->failed = !fm_scratch_write(self->scratch, self->places[i], extent, &self->error);
    }
    self->count = 0;
}

static bool await_write(fm_spill *spill, fm_error *error)
{
    if (spill->writes.count == 0) {
        return true;
    }
    extent_write *last = fm_ring_at(&spill->writes, 0);
    fm_task_wait(&last->task);
    fm_ring_pop(&spill->writes);
    if (last->failed) {
        *error = last->error;
    }
    return !last->failed;
}

/* Adds a full extent to the next write, or with none sends that off as it is. */
static bool write_behind(fm_spill *spill, uint64_t place, const char *extent, fm_error *error)
{
    extent_write *next = fm_ring_vacant(&spill->writes);
    if (next == NULL) {
        return fm_fail_memory(error);
    }
    if (extent != NULL) {
        memcpy(next->extents + next->count * spill->extent_size, extent, spill->extent_size);
        next->places[next->count++] = place;
        if (next->count < FM_MIN(WRITE_SIZE / spill->extent_size, (size_t)MOST_IN_A_WRITE)) {
            return true;
        }
    }
    if (!await_write(spill, error)) {
        return false;
    }
    next->task = (fm_task){.run = write_extents, .context = next, .urgent = true};
    next->scratch = &spill->scratch;
    next->extent_size = spill->extent_size;
    fm_ring_push(&spill->writes);
    fm_task_start(&next->task);
    return extent != NULL || await_write(spill, error);
}

static bool writes_behind(const fm_spill *spill)
{
    return spill->scratch.is_open && fm_pool_size() > 1 && spill->extent_size <= WRITE_SIZE &&
           spill->bucket_count * spill->extent_size >= WORTH_WRITING_BEHIND;
}

static bool store_extent(fm_spill *spill, size_t bucket, fm_error *error)
{
    fm_spill_bucket *from = &spill->buckets[bucket];
    char *buffer = spill->buffers + bucket * spill->extent_size;
    const fm_span extent = fm_span_between(buffer, from->next);
    const uint64_t place = from->extent;
    memcpy(buffer, &spill->end, LINK_SIZE);
    from->extent = spill->end;
    from->stored += extent.size - LINK_SIZE;
    spill->end += spill->extent_size;
    empty_bucket(spill, bucket);
    if (extent.size == spill->extent_size && writes_behind(spill)) {
        return write_behind(spill, place, buffer, error);
    }
    return extent.size == LINK_SIZE || fm_scratch_write(&spill->scratch, place, extent, error);
}

static bool double_extents(fm_spill *spill, fm_error *error)
{
    const size_t before = spill->extent_size;
    char *buffers = realloc(spill->buffers, spill->bucket_count * before * 2);
    if (buffers == NULL) {
        return fm_fail_memory(error);
    }
    spill->buffers = buffers;
    spill->extent_size *= 2;
    spill->end *= 2;
    spill->doublings--;
    for (size_t i = spill->bucket_count; i-- > 0;) {
        fm_spill_bucket *bucket = &spill->buckets[i];
        const size_t used = before - bucket->room;
        memmove(buffers + i * spill->extent_size, buffers + i * before, used);
        bucket->next = buffers + i * spill->extent_size + used;
        bucket->room += before;
        bucket->extent *= 2;
    }
    return true;
}

bool fm_spill_add_large(fm_spill *spill, size_t bucket, fm_span bytes, fm_error *error)
{
    const fm_spill_bucket *to = &spill->buckets[bucket];
    while (bytes.size > to->room) {
        const fm_span part = {bytes.data, to->room};
        if (!fm_spill_add(spill, bucket, part, error) ||
            !(spill->doublings > 0 ? double_extents(spill, error)
                                   : store_extent(spill, bucket, error))) {
            return false;
        }
        bytes = fm_span_after(bytes, part.size);
    }
    return fm_spill_add(spill, bucket, bytes, error);
}

bool fm_spill_seal(fm_spill *spill, fm_error *error)
{
    if (!spill->scratch.is_open) {
        return true;
    }
    for (size_t i = 0; i < spill->bucket_count; i++) {
        if (!store_extent(spill, i, error)) {
            return false;
        }
    }
    if (writes_behind(spill) && !write_behind(spill, 0, NULL, error)) {
        return false;
    }
    fm_ring_close(&spill->writes, NULL);
    free(spill->buffers);
    spill->buffers = malloc(spill->extent_size);
    return spill->buffers != NULL || fm_fail_memory(error);
}

uint64_t fm_spill_size(const fm_spill *spill, size_t bucket)
{
    const fm_spill_bucket *from = &spill->buckets[bucket];
    return from->stored + (spill->extent_size - LINK_SIZE - from->room);
}

/* Each extent is read into its place, with its link over the end of the one before for a moment. */
bool fm_spill_load(const fm_spill *spill, size_t bucket, fm_buffer *room, fm_span *bytes,
                   fm_error *error)
{
    const size_t size = (size_t)fm_spill_size(spill, bucket);
    if (!spill->scratch.is_open) {
        *bytes = (fm_span){spill->buckets[bucket].next - size, size};
        return true;
    }
    if (room->capacity <= LINK_SIZE + size) {
        fm_buffer_free(room);
    }
    char *start = fm_buffer_reserve(room, LINK_SIZE + size);
    if (start == NULL) {
        return fm_fail_memory(error);
    }
    *bytes = (fm_span){start + LINK_SIZE, size};
    uint64_t extent = (uint64_t)bucket * spill->extent_size;
    for (size_t done = 0; done < size; done += spill->extent_size - LINK_SIZE) {
        char covered[LINK_SIZE];
        memcpy(covered, start + done, LINK_SIZE);
        if (!fm_scratch_read(&spill->scratch, extent, start + done,
                             FM_MIN(spill->extent_size, LINK_SIZE + size - done), error)) {
            return false;
        }
        memcpy(&extent, start + done, LINK_SIZE);
        memcpy(start + done, covered, LINK_SIZE);
    }
    return true;
}

uint64_t fm_spill_rewind(fm_spill *spill, size_t bucket)
{
    if (!spill->scratch.is_open) {
        spill->window = fm_span_between(spill->buffers + bucket * spill->extent_size + LINK_SIZE,
                                        spill->buckets[bucket].next);
        return spill->window.size;
    }
    spill->next_extent = (uint64_t)bucket * spill->extent_size;
    spill->unread = spill->buckets[bucket].stored;
    spill->window = (fm_span){0};
    return spill->unread;
}

bool fm_spill_read(fm_spill *spill, void *bytes, size_t size, fm_error *error)
{
    for (size_t done = 0; done < size;) {
        if (spill->window.size == 0) {
            const size_t held =
                (size_t)FM_MIN(spill->unread, (uint64_t)spill->extent_size - LINK_SIZE);
            if (!fm_scratch_read(&spill->scratch, spill->next_extent, spill->buffers,
                                 LINK_SIZE + held, error)) {
                return false;
            }
            memcpy(&spill->next_extent, spill->buffers, LINK_SIZE);
            spill->unread -= held;
            if (spill->unread > 0) {
                fm_scratch_expect(&spill->scratch, spill->next_extent, spill->extent_size);
            }
            spill->window = (fm_span){spill->buffers + LINK_SIZE, held};
        }
        const size_t part = FM_MIN(size - done, spill->window.size);
        memcpy((char *)bytes + done, spill->window.data, part);
        spill->window = fm_span_after(spill->window, part);
        done += part;
    }
    return true;
}

void fm_spill_close(fm_spill *spill)
{
    fm_ring_close(&spill->writes, NULL);
    fm_scratch_close(&spill->scratch);
    free(spill->buckets);
    free(spill->buffers);
    *spill = (fm_spill){0};
}
