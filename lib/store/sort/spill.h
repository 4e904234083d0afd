/*
 * Many buckets of bytes in one scratch file, so that their number costs no descriptors. A bucket is
 * a chain of extents, each of which says where the next is, so its length costs no memory either.
 *
 *     fm_spill_open; fm_spill_add to any bucket, in any order; fm_spill_seal;
 *     for each bucket, fm_spill_rewind and fm_spill_read; fm_spill_close.
 *
 * A spill belongs to the main thread, and must not move.
 */
#ifndef FM_STORE_SORT_SPILL_H
#define FM_STORE_SORT_SPILL_H

#include "base/buffer.h"
#include "os/scratch.h"
#include "os/task_ring.h"

typedef struct {
    char *next; /* in the bucket's buffer */
    size_t room;
    uint64_t extent; /* where that buffer will go */
    uint64_t stored; /* bytes that went before it */
} fm_spill_bucket;

typedef struct {
    fm_scratch scratch;
    fm_spill_bucket *buckets;
    size_t bucket_count;
    size_t extent_size;
    unsigned doublings; /* of that, before a file is made */
    char *buffers;      /* an extent for each bucket; once they are stored, one for reading */
    uint64_t end;
    fm_task_ring writes; /* of full extents, on the pool */

    uint64_t next_extent;
    uint64_t unread; /* of the bucket, beyond `window` */
    fm_span window;
} fm_spill;

/*
 * It holds up to bucket_count times extent_size bytes until sealed. If no bucket outgrew its extent
 * by then, it holds them to the end, and makes no file. Close it after a failure too.
 */
bool fm_spill_open(fm_spill *spill, size_t bucket_count, size_t extent_size, const char *folder,
                   fm_error *error);

bool fm_spill_add_large(fm_spill *spill, size_t bucket, fm_span bytes, fm_error *error);

/* Where `size` bytes can be written in place, or NULL. fm_spill_advance then adds some of them. */
static inline char *fm_spill_room(const fm_spill *spill, size_t bucket, size_t size)
{
    const fm_spill_bucket *to = &spill->buckets[bucket];
    return size <= to->room ? to->next : NULL;
}

static inline void fm_spill_advance(fm_spill *spill, size_t bucket, size_t size)
{
    fm_spill_bucket *to = &spill->buckets[bucket];
    to->next += size;
    to->room -= size;
    /* The processor cannot follow hundreds of streams by itself. */
    __builtin_prefetch(to->next + FM_MIN((size_t)64, to->room), 1);
}

static inline bool fm_spill_add(fm_spill *spill, size_t bucket, fm_span bytes, fm_error *error)
{
    char *room = fm_spill_room(spill, bucket, bytes.size);
    if (room == NULL) {
        return fm_spill_add_large(spill, bucket, bytes, error);
    }
    memcpy(room, bytes.data, bytes.size);
    fm_spill_advance(spill, bucket, bytes.size);
    return true;
}

bool fm_spill_seal(fm_spill *spill, fm_error *error);

uint64_t fm_spill_size(const fm_spill *spill, size_t bucket);

/* Gives a whole bucket, which may be left in `room`. Several threads may do this at once. */
bool fm_spill_load(const fm_spill *spill, size_t bucket, fm_buffer *room, fm_span *bytes,
                   fm_error *error);

/* Starts to read a bucket, and gives its size. */
uint64_t fm_spill_rewind(fm_spill *spill, size_t bucket);

/* The bytes must be there. */
bool fm_spill_read(fm_spill *spill, void *bytes, size_t size, fm_error *error);

/* The memory that a spill may take, if it has made no file; else 0. */
static inline uint64_t fm_spill_memory(const fm_spill *spill)
{
    return spill->scratch.is_open
               ? 0
               : (uint64_t)spill->bucket_count * spill->extent_size << spill->doublings;
}

/* Empties a spill that has made no file, for more adding. */
void fm_spill_clear(fm_spill *spill);

void fm_spill_close(fm_spill *spill);

#endif
