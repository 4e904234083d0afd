#include "text/word_runs.h"

#include <stdlib.h>

enum {
    BATCH = 128,              /* runs that are hashed at once */
    RUNS_PER_FILTER_WORD = 3, /* at most, so about 1 in 100 other runs gets past the filter */
};

typedef struct fm_indexed_text {
    uint32_t first; /* word */
    uint32_t count;
    uint64_t tag;
} indexed_text;

typedef struct fm_run_slot {
    uint32_t check; /* the high half of the hash */
    uint32_t text;  /* its number plus one; 0 in a free slot */
    uint32_t first;
} run_slot;

bool fm_word_runs_add(fm_word_runs *runs, fm_span text, uint64_t tag, fm_error *error)
{
    const size_t first = runs->words.count;
    if (!fm_word_list_add(&runs->words, text, error)) {
        return false;
    }
    const size_t count = runs->words.count - first;
    if (count < FM_MIN(runs->length, (size_t)FM_SHORTEST_RUN)) {
        runs->left_out++;
        return true;
    }
    return FM_APPEND(runs->texts, runs->text_count, runs->text_capacity, error,
                     (indexed_text){(uint32_t)first, (uint32_t)count, tag});
}

static size_t run_length(const fm_word_runs *runs, const indexed_text *text)
{
    return FM_MIN(runs->length, (size_t)text->count);
}

static inline uint64_t filter_bits(uint64_t hash)
{
    return UINT64_C(1) << (hash >> 58) | UINT64_C(1) << (hash >> 52 & 63);
}

/* The run's slot, or the free one where it belongs. */
static run_slot *find_slot(const fm_word_runs *runs, fm_span run, uint64_t hash)
{
    for (size_t at = hash & runs->slot_mask;; at = (at + 1) & runs->slot_mask) {
        run_slot *slot = &runs->slots[at];
        if (slot->text == 0 ||
            (slot->check == hash >> 32 &&
             fm_span_equal(run, fm_word_run(&runs->words, slot->first,
                                            run_length(runs, &runs->texts[slot->text - 1]))))) {
            return slot;
        }
    }
}

static void index_text(fm_word_runs *runs, size_t number)
{
    const indexed_text *text = &runs->texts[number];
    const size_t length = run_length(runs, text);
    for (uint32_t first = text->first; first + length <= text->first + text->count; first++) {
        const uint64_t start = fm_word_run_hash(&runs->words, first, runs->lengths[0]);
        runs->filter[start & runs->filter_mask] |= filter_bits(start);
        const uint64_t hash = fm_word_run_hash(&runs->words, first, length);
        run_slot *slot = find_slot(runs, fm_word_run(&runs->words, first, length), hash);
        if (slot->text == 0) {
            *slot = (run_slot){(uint32_t)(hash >> 32), (uint32_t)number + 1, first};
        }
    }
}

static size_t mask_for(size_t count)
{
    size_t mask = 1;
    while (mask < count) {
        mask = mask * 2 + 1;
    }
    return mask;
}

static bool list_lengths(fm_word_runs *runs, size_t longest)
{
    runs->lengths = calloc(longest + 1, sizeof *runs->lengths);
    if (runs->lengths == NULL) {
        return false;
    }
    for (size_t i = 0; i < runs->text_count; i++) {
        runs->lengths[run_length(runs, &runs->texts[i])] = 1;
    }
    for (size_t length = 1; length <= longest; length++) {
        if (runs->lengths[length] != 0) {
            runs->lengths[runs->length_count++] = length;
        }
    }
    return true;
}

bool fm_word_runs_seal(fm_word_runs *runs, fm_error *error)
{
    size_t count = 0;
    size_t longest = 0;
    for (size_t i = 0; i < runs->text_count; i++) {
        const size_t length = run_length(runs, &runs->texts[i]);
        count += runs->texts[i].count - length + 1;
        longest = FM_MAX(longest, length);
    }
    runs->filter_mask = mask_for(count / RUNS_PER_FILTER_WORD);
    runs->slot_mask = mask_for(count + count / 3);
    runs->filter = calloc(runs->filter_mask + 1, sizeof *runs->filter);
    runs->slots = calloc(runs->slot_mask + 1, sizeof *runs->slots);
    if (runs->filter == NULL || runs->slots == NULL || !list_lengths(runs, longest)) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < runs->text_count; i++) {
        index_text(runs, i);
    }
    return true;
}

static bool find_at(const fm_word_runs *runs, const fm_word_list *words, size_t first, fm_span *run,
                    uint64_t *tag)
{
    for (size_t i = 0; i < runs->length_count && first + runs->lengths[i] <= words->count; i++) {
        *run = fm_word_run(words, first, runs->lengths[i]);
        const run_slot *slot =
            find_slot(runs, *run, fm_word_run_hash(words, first, runs->lengths[i]));
        if (slot->text != 0) {
            *tag = runs->texts[slot->text - 1].tag;
            return true;
        }
    }
    return false;
}

bool fm_word_runs_find(const fm_word_runs *runs, const fm_word_list *words, fm_span *run,
                       uint64_t *tag)
{
    const size_t shortest = runs->lengths[0];
    uint64_t hashes[BATCH];
    for (size_t first = 0; first + shortest <= words->count; first += BATCH) {
        const size_t count = FM_MIN(words->count - shortest - first + 1, (size_t)BATCH);
        fm_word_run_hashes(words, first, shortest, count, hashes);
        for (size_t i = 0; i < count; i++) {
            const uint64_t bits = filter_bits(hashes[i]);
            if ((runs->filter[hashes[i] & runs->filter_mask] & bits) == bits &&
                find_at(runs, words, first + i, run, tag)) {
                return true;
            }
        }
    }
    return false;
}

void fm_word_runs_free(fm_word_runs *runs)
{
    fm_word_list_free(&runs->words);
    free(runs->texts);
    free(runs->lengths);
    free(runs->filter);
    free(runs->slots);
    *runs = (fm_word_runs){0};
}
