#include "store/sort/spill.h"

#include <stdlib.h>

/* An extent starts with the place of the next. Bucket i starts in extent i. */
#define LINK_SIZE sizeof(uint64_t)

enum {
    LARGEST_FIRST_EXTENT = 256 << 10,
};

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
                        .end = (uint64_t)bucket_count * extent_size};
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
    free(spill->buffers);
    spill->buffers = malloc(spill->extent_size);
    return spill->buffers != NULL || fm_fail_memory(error);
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
    fm_scratch_close(&spill->scratch);
    free(spill->buckets);
    free(spill->buffers);
    *spill = (fm_spill){0};
}
