#include "token/word_encoder.h"

#include <stdlib.h>

static bool split(fm_word_encoder *encoder, size_t step, fm_span text);

static bool flush_if_full(fm_word_encoder *encoder)
{
    return !fm_backlog_is_full(&encoder->backlog) ||
           fm_backlog_flush(&encoder->backlog, encoder->error);
}

static bool encode_word(fm_word_encoder *encoder, fm_span word, fm_text_key key)
{
    fm_token_backlog *backlog = &encoder->backlog;
    if (fm_cache_takes(word)) {
        if (fm_cache_get(&backlog->cache, key, word, &backlog->ready)) {
            return true;
        }
        fm_backlog_open_word(backlog, word, key);
    }
    const bool ok = split(encoder, encoder->tokenizer->cuts.step, word);
    fm_backlog_close_word(backlog);
    return ok && flush_if_full(encoder);
}

/* The words that end within FM_CUTS_AT_ONCE bytes. */
typedef struct fm_word_batch {
    const char *start; /* of the first */
    const char *base;
    size_t count;
    uint16_t ends[FM_CUTS_ROOM]; /* after `base` */
    fm_text_key keys[FM_CUTS_AT_ONCE];
    const fm_cache_entry *pairs[FM_CUTS_AT_ONCE];

    /* The ids of those that were found at the first look, and the numbers of the others. */
    uint32_t ids[FM_CUTS_AT_ONCE * FM_CACHE_ROOM];
    uint16_t places[FM_CUTS_AT_ONCE + 1]; /* of each word in `ids` */
    uint16_t others[FM_CUTS_AT_ONCE + 1];
} word_batch;

static fm_span word_of(const word_batch *batch, size_t i)
{
    return fm_span_between(i == 0 ? batch->start : batch->base + batch->ends[i - 1],
                           batch->base + batch->ends[i]);
}

/* Makes the keys, and starts to fetch their entries. Inlined, these two run out of registers. */
__attribute__((noinline)) static void list_keys(word_batch *batch, fm_cache_view view,
                                                const char *text_end)
{
    const char *start = batch->start;
    const char *base = batch->base;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        const char *end = base + batch->ends[i];
        const fm_text_key key =
            fm_text_key_of(fm_span_between(start, end), (size_t)(text_end - start));
        const fm_cache_entry *pair = fm_cache_pair(&view, key);
        __builtin_prefetch(pair);
        batch->keys[i] = key;
        batch->pairs[i] = pair;
        start = end;
    }
}

/* Takes no branch on what it finds. Returns how many others there are; the end is one more. */
__attribute__((noinline)) static size_t copy_hits(word_batch *batch, fm_cache_view view)
{
    size_t other_count = 0;
    size_t place = 0;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        const fm_cache_entry *entry = fm_cache_choose(batch->pairs[i], batch->keys[i]);
        const size_t held = fm_cache_count(entry);
        fm_cache_unpack(&view, entry, batch->ids + place);
        batch->places[i] = (uint16_t)place;
        batch->others[other_count] = (uint16_t)i;
        other_count += held / FM_CACHE_ROOM;
        place += held % FM_CACHE_ROOM;
    }
    batch->places[batch->count] = (uint16_t)place;
    batch->others[other_count] = (uint16_t)batch->count;
    return other_count;
}

static bool encode_batch(fm_word_encoder *encoder, word_batch *batch, const char *text_end)
{
    fm_token_backlog *backlog = &encoder->backlog;
    list_keys(batch, backlog->cache.view, text_end);
    const size_t count = copy_hits(batch, backlog->cache.view);
    for (size_t i = 0; i < count; i++) {
        const size_t word = batch->others[i];
        fm_cache_prefetch_rest(&backlog->cache, batch->pairs[word], batch->keys[word]);
    }
    for (size_t i = 0, done = 0;; done = batch->places[batch->others[i++]]) {
        fm_token_add_ids(&backlog->ready, batch->ids + done,
                         batch->places[batch->others[i]] - done);
        if (i == count) {
            return flush_if_full(encoder);
        }
        const size_t word = batch->others[i];
        if (!encode_word(encoder, word_of(batch, word), batch->keys[word])) {
            return false;
        }
    }
}

static bool encode_words(fm_word_encoder *encoder, fm_span text)
{
    word_batch *batch = encoder->batch;
    batch->start = text.data;
    for (size_t from = 0; from < text.size; from += FM_CUTS_AT_ONCE) {
        batch->base = text.data + from;
        batch->count = fm_cuts_find(&encoder->tokenizer->cuts, text, from, batch->ends);
        if (!encode_batch(encoder, batch, text.data + text.size)) {
            return false;
        }
        batch->start =
            batch->count == 0 ? batch->start : batch->base + batch->ends[batch->count - 1];
    }
    return true;
}

static bool enter_step(fm_word_encoder *encoder, size_t step, fm_span text)
{
    return step == encoder->tokenizer->cuts.step ? encode_words(encoder, text)
                                                 : split(encoder, step, text);
}

static bool split(fm_word_encoder *encoder, size_t step, fm_span text)
{
    const fm_splitter *splitter = &encoder->tokenizer->splitter;
    if (step == splitter->count) {
        fm_backlog_add_segment(&encoder->backlog, text);
        return flush_if_full(encoder);
    }
    const fm_split_step *how = &splitter->steps[step];
    if (how->kind != FM_SPLIT_AT_PATTERN) {
        const bool first = how->prepend == FM_PREPEND_FIRST && text.data < encoder->start;
        text = fm_split_rewrite(how, text, first, &encoder->rewritten[step]);
        return fm_buffer_check(&encoder->rewritten[step], encoder->error) &&
               enter_step(encoder, step + 1, text);
    }
    if (how->behavior == FM_MATCH_ISOLATED && fm_known_pattern_covers(how->pattern.known)) {
        fm_known_matcher *match = fm_known_matcher_of(how->pattern.known);
        const char *end = text.data + text.size;
        for (const char *at = text.data, *stop = NULL; at < end; at = stop) {
            stop = match(at, end);
            if (!enter_step(encoder, step + 1, fm_span_between(at, stop))) {
                return false;
            }
        }
        return true;
    }
    fm_segments segments = {.text = text};
    fm_span segment = {0};
    fm_next next = FM_NEXT_END;
    while ((next = fm_segments_next(&segments, how, &encoder->matcher, &segment, encoder->error)) ==
           FM_NEXT_ITEM) {
        if (!enter_step(encoder, step + 1, segment)) {
            return false;
        }
    }
    return next == FM_NEXT_END;
}

bool fm_word_encoder_start(fm_word_encoder *encoder, const fm_tokenizer *tokenizer)
{
    encoder->tokenizer = tokenizer;
    encoder->backlog.model = &tokenizer->model;
    encoder->backlog.segments_are_words = tokenizer->cuts.segments_are_words;
    encoder->batch = malloc(sizeof *encoder->batch);
    return encoder->batch != NULL && fm_cache_join(&encoder->backlog.cache, tokenizer->cache);
}

bool fm_word_encoder_add(fm_word_encoder *encoder, fm_span text, fm_error *error)
{
    encoder->error = error;
    return enter_step(encoder, 0, text);
}

void fm_word_encoder_free(fm_word_encoder *encoder)
{
    free(encoder->batch);
    fm_backlog_free(&encoder->backlog);
    fm_pattern_matcher_free(&encoder->matcher);
    for (size_t i = 0; i < FM_COUNT(encoder->rewritten); i++) {
        fm_buffer_free(&encoder->rewritten[i]);
    }
}
