#include "deepmap/verbs/inspect/figure_log.h"

#include <stdlib.h>

typedef struct __attribute__((packed)) fm_figure_entry {
    fm_uint128 key; /* the series above the figure */
    uint32_t count; /* 0 in a free slot */
} entry;

enum {
    FEWEST_SLOTS = 64,
    MOST_SLOTS = 1 << 18, /* 5 MiB, which holds the ids of most vocabularies */
    MOST_SERIES = 1 << (128 - FM_FIGURE_BITS),
    READ_ENTRIES = 1 << 16,
};

static entry *find_slot(entry *slots, size_t slot_count, fm_uint128 key)
{
    uint64_t hash = ((uint64_t)(key >> 64) * UINT64_C(0x9e3779b97f4a7c15)) ^ (uint64_t)key;
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    for (size_t at = hash >> 40;; at++) {
        entry *slot = &slots[at & (slot_count - 1)];
        if (slot->count == 0 || slot->key == key) {
            return slot;
        }
    }
}

static bool grow(fm_figure_log *log, fm_error *error)
{
    const size_t slot_count = FM_MAX(log->slot_count * 2, (size_t)FEWEST_SLOTS);
    entry *slots = fm_allocate(slot_count, sizeof *slots, error);
    if (slots == NULL) {
        return false;
    }
    for (size_t i = 0; i < log->slot_count; i++) {
        if (log->slots[i].count != 0) {
            *find_slot(slots, slot_count, log->slots[i].key) = log->slots[i];
        }
    }
    free(log->slots);
    log->slots = slots;
    log->slot_count = slot_count;
    return true;
}

static bool spill(fm_figure_log *log, fm_error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < log->slot_count; i++) {
        const entry slot = log->slots[i];
        log->slots[count] = slot;
        count += slot.count != 0;
    }
    const bool ok = fm_scratch_write(&log->scratch, log->spilled * sizeof(entry),
                                     (fm_span){(char *)log->slots, count * sizeof(entry)}, error);
    memset(log->slots, 0, log->slot_count * sizeof(entry));
    log->spilled += count;
    log->used = 0;
    return ok;
}

bool fm_figure_log_add(fm_figure_log *log, size_t series, fm_figure figure, fm_error *error)
{
    if (series >= MOST_SERIES) {
        return fm_fail(error, "there are too many distinct paths; choose some with --at");
    }
    if (log->used >= log->slot_count / 4 * 3 &&
        !(log->slot_count < MOST_SLOTS ? grow : spill)(log, error)) {
        return false;
    }
    const fm_uint128 key = (fm_uint128)series << FM_FIGURE_BITS | figure;
    entry *slot = find_slot(log->slots, log->slot_count, key);
    log->used += slot->count == 0;
    slot->key = key;
    return ++slot->count < UINT32_MAX || spill(log, error);
}

static void visit_entries(const fm_figure_log *log, const entry *entries, size_t count,
                          fm_figure_visit *visit, void *context)
{
    for (const entry *at = entries; count-- > 0; at++) {
        const size_t series =
            at->count == 0 ? FM_NONE : log->readers[(size_t)(at->key >> FM_FIGURE_BITS)];
        if (series != FM_NONE) {
            visit(context, series, at->key & (((fm_figure)1 << FM_FIGURE_BITS) - 1), at->count);
        }
    }
}

bool fm_figure_logs_read(const fm_figure_log *first, fm_figure_visit *visit, void *context,
                         fm_error *error)
{
    entry *entries = malloc(READ_ENTRIES * sizeof *entries);
    bool ok = entries != NULL || fm_fail_memory(error);
    for (const fm_figure_log *log = first; ok && log != NULL; log = log->next) {
        visit_entries(log, log->slots, log->slot_count, visit, context);
        for (uint64_t done = 0; ok && done < log->spilled; done += READ_ENTRIES) {
            const size_t count = (size_t)FM_MIN(log->spilled - done, (uint64_t)READ_ENTRIES);
            ok = fm_scratch_read(&log->scratch, done * sizeof(entry), entries,
                                 count * sizeof(entry), error);
            visit_entries(log, entries, ok ? count : 0, visit, context);
        }
    }
    free(entries);
    return ok;
}

void fm_figure_log_free(fm_figure_log *log)
{
    fm_scratch_close(&log->scratch);
    free(log->slots);
    free(log->readers);
}
