/*
 * The ids of one text on their way out.
 *
 * Ids that are known at once are appended to `ready`. A segment whose ids are not known waits here,
 * with its place in `ready`, until there are enough segments for the model to work on together. A
 * flush then writes everything to `ids` in order, and enters the new segments and words in the
 * cache.
 */
#ifndef FM_TOKEN_BACKLOG_H
#define FM_TOKEN_BACKLOG_H

#include "token/cache.h"
#include "token/model/model.h"

/* Set the first two members in a zeroed one, and join the cache. */
typedef struct {
    const fm_token_model *model;
    bool segments_are_words; /* see fm_cuts */
    fm_cache_user cache;
    fm_buffer ids; /* those that have been flushed */
    fm_buffer ready;
    uint64_t dropped; /* characters that the model has no id for */

    struct fm_waiting_segment *segments;
    size_t segment_count;
    size_t segment_capacity;
    struct fm_waiting_word *words;
    size_t word_count;
    size_t word_capacity;
    fm_span open_word;
    fm_buffer texts;
    fm_buffer found;
    fm_token_modelling modelling;
} fm_token_backlog;

static inline void fm_token_add_ids(fm_buffer *out, const uint32_t *ids, size_t count)
{
    fm_buffer_add(out, ids, count * sizeof *ids);
}

/* These copy their text. If memory runs out, the flush fails. */
void fm_backlog_add_segment(fm_token_backlog *backlog, fm_span text);

/* The segments between these two calls are cached together, as the word. */
void fm_backlog_open_word(fm_token_backlog *backlog, fm_span word, fm_text_key key);
void fm_backlog_close_word(fm_token_backlog *backlog);

static inline bool fm_backlog_is_full(const fm_token_backlog *backlog)
{
    const size_t most_bytes = 64 * 1024;
    return backlog->open_word.data == NULL &&
           (backlog->segment_count >= FM_SEGMENTS_AT_ONCE ||
            backlog->word_count >= FM_SEGMENTS_AT_ONCE ||
            backlog->ready.size + backlog->texts.size >= most_bytes);
}

/* Empties the backlog, even if it fails. */
bool fm_backlog_flush(fm_token_backlog *backlog, fm_error *error);

void fm_backlog_discard(fm_token_backlog *backlog);
void fm_backlog_free(fm_token_backlog *backlog);

#endif
