#include "shuffle/run.h"

#include "io/spool.h"

#include <stdlib.h>

enum {
    LEAST_WASTE = 32 << 10, /* that is worth writing the spool afresh for */
};

typedef struct {
    uint64_t offset;
    size_t size;
} pool_slot;

/* Records are appended to a spool, which is written afresh once half of it has been given out. */
typedef struct {
    pool_slot *slots;
    size_t count;
    size_t capacity;
    uint64_t live_bytes;
    fm_spool spool;
    fm_random random;
    uint64_t given_at_once; /* whenever it is full */
} record_pool;

static bool compact(record_pool *pool, fm_error *error)
{
    fm_spool fresh = {.memory = pool->spool.memory, .scratch.folder = pool->spool.scratch.folder};
    bool ok = true;
    for (pool_slot *slot = pool->slots; ok && slot < pool->slots + pool->count; slot++) {
        const char *bytes = fm_spool_at(&pool->spool, slot->offset, slot->size, error);
        slot->offset = fm_spool_size(&fresh);
        ok = bytes != NULL && fm_spool_add(&fresh, bytes, slot->size, error);
    }
    fm_spool_free(&pool->spool);
    pool->spool = fresh;
    return ok;
}

static bool put_in(record_pool *pool, fm_span record, fm_error *error)
{
    if (fm_spool_size(&pool->spool) > 2 * pool->live_bytes + LEAST_WASTE && !compact(pool, error)) {
        return false;
    }
    const pool_slot slot = {fm_spool_size(&pool->spool), record.size};
    pool->live_bytes += record.size;
    return FM_APPEND(pool->slots, pool->count, pool->capacity, error, slot) &&
           fm_spool_add(&pool->spool, record.data, record.size, error);
}

static bool give_out(record_pool *pool, uint64_t count, fm_dealer *dealer, fm_error *error)
{
    for (; count > 0 && pool->count > 0 && fm_dealer_wants_more(dealer); count--) {
        pool_slot *chosen = &pool->slots[fm_random_below(&pool->random, pool->count)];
        const pool_slot slot = *chosen;
        *chosen = pool->slots[--pool->count];
        pool->live_bytes -= slot.size;
        const char *bytes = fm_spool_at(&pool->spool, slot.offset, slot.size, error);
        if (bytes == NULL || !fm_dealer_offer(dealer, (fm_span){bytes, slot.size}, error)) {
            return false;
        }
    }
    return true;
}

static bool open_order(fm_shuffle_run *run, fm_error *error)
{
    (void)error;
    const fm_shuffle_job *job = run->job;
    const fm_uint128 share =
        (fm_uint128)job->pool_size * (FM_THRESHOLD_ONE - job->refill_threshold);
    const uint64_t rounded = (uint64_t)((share + FM_THRESHOLD_ONE / 2) / FM_THRESHOLD_ONE);
    *(record_pool *)run->state = (record_pool){
        .spool = {.memory = run->memory / 2, .scratch.folder = run->step.scratch_folder},
        .random = job->random,
        .given_at_once = FM_MAX(rounded, (uint64_t)1)};
    return true;
}

static bool take(fm_shuffle_run *run, fm_record_batch *batch, fm_error *error)
{
    record_pool *pool = run->state;
    for (; batch->record < batch->end; batch->record++) {
        if (!put_in(pool, batch->record->bytes, error) ||
            (pool->count >= run->job->pool_size &&
             !give_out(pool, pool->given_at_once, &run->dealer, error))) {
            return false;
        }
        if (!fm_dealer_wants_more(&run->dealer)) {
            run->step.has_enough = true;
            break;
        }
    }
    return true;
}

static bool offer(fm_shuffle_run *run, fm_error *error)
{
    record_pool *pool = run->state;
    return give_out(pool, pool->count, &run->dealer, error);
}

static void close_order(void *state)
{
    record_pool *pool = state;
    free(pool->slots);
    fm_spool_free(&pool->spool);
}

const fm_order fm_order_of_pool = {sizeof(record_pool), open_order, take, offer, close_order};
