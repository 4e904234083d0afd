#include "token/backlog.h"

#include <stdlib.h>

/* A word is split further and a segment is not, so the same text may have other ids as each. */
#define WORD_BIT (UINT64_C(1) << 63)

/* Bytes within a buffer that may still move. */
typedef struct {
    size_t start;
    size_t size;
} extent;

struct fm_waiting_segment {
    fm_text_key key;
    extent text;
    size_t place;   /* in `ready` */
    bool is_cached; /* not if it is long, or is a whole word and entered as that */
    size_t job;     /* its number for the model, or FM_NONE if it was in the cache */
    extent ids;     /* in `found` at first, and then in the output */
    bool uncertain;
};

struct fm_waiting_word {
    fm_text_key key;
    extent text;
    size_t first_segment;
    size_t end_segment;
};

static fm_span span_of(const fm_buffer *buffer, extent part)
{
    return (fm_span){buffer->data + part.start, part.size};
}

static fm_token_list list_of(const fm_buffer *buffer, extent part)
{
    return (fm_token_list){(const void *)(buffer->data + part.start), part.size / sizeof(uint32_t)};
}

static extent keep_text(fm_token_backlog *backlog, fm_span text)
{
    const extent kept = {backlog->texts.size, text.size};
    fm_buffer_add_span(&backlog->texts, text);
    return kept;
}

void fm_backlog_add_segment(fm_token_backlog *backlog, fm_span text)
{
    if (backlog->texts.failed ||
        !FM_RESERVE(backlog->segments, backlog->segment_capacity, backlog->segment_count + 1)) {
        backlog->texts.failed = true;
        return;
    }
    struct fm_waiting_segment *segment = &backlog->segments[backlog->segment_count++];
    segment->place = backlog->ready.size;
    segment->is_cached = false;
    if (text.data == backlog->open_word.data && text.size == backlog->open_word.size) {
        segment->key = backlog->words[backlog->word_count].key;
        segment->text = backlog->words[backlog->word_count].text;
        return;
    }
    segment->text = keep_text(backlog, text);
    segment->key = fm_any_text_key(text);
    segment->key.high &= backlog->segments_are_words ? UINT64_MAX : ~WORD_BIT;
    segment->is_cached = fm_cache_takes(text);
    __builtin_prefetch(fm_cache_pair(&backlog->cache.view, segment->key));
}

void fm_backlog_open_word(fm_token_backlog *backlog, fm_span word, fm_text_key key)
{
    if (!FM_RESERVE(backlog->words, backlog->word_capacity, backlog->word_count + 1)) {
        backlog->texts.failed = true;
        return;
    }
    backlog->words[backlog->word_count] =
        (struct fm_waiting_word){key, keep_text(backlog, word), backlog->segment_count, 0};
    backlog->open_word = word;
}

void fm_backlog_close_word(fm_token_backlog *backlog)
{
    if (backlog->open_word.data != NULL) {
        backlog->words[backlog->word_count++].end_segment = backlog->segment_count;
        backlog->open_word = (fm_span){0};
    }
}

/* Takes each segment from the cache or else lists it as a job, once. Returns how many jobs. */
static size_t list_jobs(fm_token_backlog *backlog, struct fm_waiting_segment *segments,
                        size_t count, fm_span jobs[FM_SEGMENTS_AT_ONCE])
{
    uint8_t last_jobs[UINT8_MAX + 1] = {0}; /* by hash */
    size_t job_count = 0;
    fm_buffer_clear(&backlog->found);
    for (struct fm_waiting_segment *segment = segments; segment < segments + count; segment++) {
        const fm_span text = span_of(&backlog->texts, segment->text);
        segment->ids.start = backlog->found.size;
        if (segment->is_cached &&
            fm_cache_get(&backlog->cache, segment->key, text, &backlog->found)) {
            segment->ids.size = backlog->found.size - segment->ids.start;
            segment->job = FM_NONE;
            continue;
        }
        uint8_t *last = &last_jobs[fm_text_key_hash(segment->key) >> 56];
        if (*last == 0 || !fm_span_equal(jobs[*last - 1], text)) {
            jobs[job_count++] = text;
            *last = (uint8_t)job_count;
        }
        segment->job = *last - 1U;
    }
    return job_count;
}

/* `written` is how much of `ready` has gone out. */
static bool write_segments(fm_token_backlog *backlog, struct fm_waiting_segment *segments,
                           size_t count, size_t *written, fm_buffer *out, fm_error *error)
{
    fm_span jobs[FM_SEGMENTS_AT_ONCE];
    const size_t job_count = list_jobs(backlog, segments, count, jobs);
    const fm_token_modelling *results = &backlog->modelling;
    if (!fm_buffer_check(&backlog->found, error) ||
        !fm_token_model_encode(backlog->model, &backlog->modelling, jobs, job_count, error)) {
        return false;
    }
    const char *ready = fm_buffer_span(&backlog->ready).data;
    for (struct fm_waiting_segment *segment = segments; segment < segments + count; segment++) {
        fm_buffer_add(out, ready + *written, segment->place - *written);
        *written = segment->place;
        const size_t start = out->size;
        segment->uncertain = false;
        if (segment->job == FM_NONE) {
            fm_buffer_add_span(out, span_of(&backlog->found, segment->ids));
        } else {
            const fm_id_range range = results->ranges[segment->job];
            fm_token_add_ids(out, results->ids.items + range.start, range.count);
            backlog->dropped += results->dropped[segment->job];
            segment->uncertain =
                results->dropped[segment->job] > 0 || results->met_special[segment->job];
        }
        segment->ids = (extent){start, out->size - start};
    }
    return true;
}

/*
 * What loses a character is not cached, so that every loss is counted. Nor is what holds a special
 * token, which is text for one encoder and a token for another.
 */
static void remember(fm_token_backlog *backlog, const fm_buffer *out)
{
    const struct fm_waiting_segment *segments = backlog->segments;
    for (size_t i = 0; i < backlog->word_count; i++) {
        const struct fm_waiting_word *word = &backlog->words[i];
        extent ids = {
            word->first_segment < word->end_segment ? segments[word->first_segment].ids.start : 0,
            0};
        bool uncertain = false;
        for (size_t j = word->first_segment; j < word->end_segment; j++) {
            ids.size += segments[j].ids.size;
            uncertain |= segments[j].uncertain;
        }
        if (!uncertain) {
            fm_cache_put(&backlog->cache, word->key, span_of(&backlog->texts, word->text),
                         list_of(out, ids));
        }
    }
    for (size_t i = 0; i < backlog->segment_count; i++) {
        if (segments[i].is_cached && segments[i].job != FM_NONE && !segments[i].uncertain) {
            fm_cache_put(&backlog->cache, segments[i].key,
                         span_of(&backlog->texts, segments[i].text), list_of(out, segments[i].ids));
        }
    }
}

bool fm_backlog_flush(fm_token_backlog *backlog, fm_error *error)
{
    fm_buffer *out = &backlog->ids;
    fm_buffer_reserve(&backlog->texts, sizeof(fm_text_key));
    bool ok = fm_buffer_check(&backlog->texts, error) && fm_buffer_check(&backlog->ready, error);
    size_t written = 0;
    for (size_t at = 0; ok && at < backlog->segment_count; at += FM_SEGMENTS_AT_ONCE) {
        const size_t count = FM_MIN(backlog->segment_count - at, (size_t)FM_SEGMENTS_AT_ONCE);
        ok = write_segments(backlog, backlog->segments + at, count, &written, out, error);
    }
    fm_buffer_add_span(out, fm_span_after(fm_buffer_span(&backlog->ready), written));
    fm_buffer_reserve(out, FM_CACHE_ROOM * sizeof(uint32_t));
    ok = ok && fm_buffer_check(out, error);
    if (ok) {
        remember(backlog, out);
        fm_cache_refresh(&backlog->cache);
    }
    fm_backlog_discard(backlog);
    return ok;
}

void fm_backlog_discard(fm_token_backlog *backlog)
{
    fm_buffer_clear(&backlog->ready);
    fm_buffer_clear(&backlog->texts);
    backlog->segment_count = 0;
    backlog->word_count = 0;
    backlog->open_word = (fm_span){0};
}

void fm_backlog_free(fm_token_backlog *backlog)
{
    fm_cache_leave(&backlog->cache);
    fm_buffer_free(&backlog->ids);
    fm_buffer_free(&backlog->ready);
    fm_buffer_free(&backlog->texts);
    fm_buffer_free(&backlog->found);
    fm_token_modelling_free(&backlog->modelling);
    free(backlog->segments);
    free(backlog->words);
}
