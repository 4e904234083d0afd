#include "token/backlog.h"

#include <stdlib.h>

/* A word is split further and a piece is not, so the same text may have other ids as each. */
#define WORD_BIT (UINT64_C(1) << 63)

/* Bytes within a buffer that may still move. */
typedef struct {
    size_t start;
    size_t size;
} extent;

struct fm_waiting_piece {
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
    size_t first_piece;
    size_t end_piece;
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

void fm_backlog_add_piece(fm_token_backlog *backlog, fm_span text)
{
    if (backlog->texts.failed ||
        !FM_RESERVE(backlog->pieces, backlog->piece_capacity, backlog->piece_count + 1)) {
        backlog->texts.failed = true;
        return;
    }
    struct fm_waiting_piece *piece = &backlog->pieces[backlog->piece_count++];
    piece->place = backlog->ready.size;
    piece->is_cached = false;
    if (text.data == backlog->open_word.data && text.size == backlog->open_word.size) {
        piece->key = backlog->words[backlog->word_count].key;
        piece->text = backlog->words[backlog->word_count].text;
        return;
    }
    piece->text = keep_text(backlog, text);
    piece->key = fm_any_text_key(text);
    piece->key.high &= backlog->pieces_are_words ? UINT64_MAX : ~WORD_BIT;
    piece->is_cached = fm_cache_takes(text);
    __builtin_prefetch(fm_cache_pair(&backlog->cache.view, piece->key));
}

void fm_backlog_open_word(fm_token_backlog *backlog, fm_span word, fm_text_key key)
{
    if (!FM_RESERVE(backlog->words, backlog->word_capacity, backlog->word_count + 1)) {
        backlog->texts.failed = true;
        return;
    }
    backlog->words[backlog->word_count] =
        (struct fm_waiting_word){key, keep_text(backlog, word), backlog->piece_count, 0};
    backlog->open_word = word;
}

void fm_backlog_close_word(fm_token_backlog *backlog)
{
    if (backlog->open_word.data != NULL) {
        backlog->words[backlog->word_count++].end_piece = backlog->piece_count;
        backlog->open_word = (fm_span){0};
    }
}

/* Takes each piece from the cache or else lists it as a job, once. Returns how many jobs. */
static size_t list_jobs(fm_token_backlog *backlog, struct fm_waiting_piece *pieces, size_t count,
                        fm_span jobs[FM_PIECES_AT_ONCE])
{
    uint8_t last_jobs[UINT8_MAX + 1] = {0}; /* by hash */
    size_t job_count = 0;
    fm_buffer_clear(&backlog->found);
    for (struct fm_waiting_piece *piece = pieces; piece < pieces + count; piece++) {
        const fm_span text = span_of(&backlog->texts, piece->text);
        piece->ids.start = backlog->found.size;
        if (piece->is_cached && fm_cache_get(&backlog->cache, piece->key, text, &backlog->found)) {
            piece->ids.size = backlog->found.size - piece->ids.start;
            piece->job = FM_NONE;
            continue;
        }
        uint8_t *last = &last_jobs[fm_text_key_hash(piece->key) >> 56];
        if (*last == 0 || !fm_span_equal(jobs[*last - 1], text)) {
            jobs[job_count++] = text;
            *last = (uint8_t)job_count;
        }
        piece->job = *last - 1U;
    }
    return job_count;
}

/* `written` is how much of `ready` has gone out. */
static bool write_pieces(fm_token_backlog *backlog, struct fm_waiting_piece *pieces, size_t count,
                         size_t *written, fm_buffer *out, fm_error *error)
{
    fm_span jobs[FM_PIECES_AT_ONCE];
    const size_t job_count = list_jobs(backlog, pieces, count, jobs);
    const fm_token_modelling *results = &backlog->modelling;
    if (!fm_buffer_check(&backlog->found, error) ||
        !fm_token_model_encode(backlog->model, &backlog->modelling, jobs, job_count, error)) {
        return false;
    }
    const char *ready = fm_buffer_span(&backlog->ready).data;
    for (struct fm_waiting_piece *piece = pieces; piece < pieces + count; piece++) {
        fm_buffer_add(out, ready + *written, piece->place - *written);
        *written = piece->place;
        const size_t start = out->size;
        piece->uncertain = false;
        if (piece->job == FM_NONE) {
            fm_buffer_add_span(out, span_of(&backlog->found, piece->ids));
        } else {
            const fm_id_range range = results->ranges[piece->job];
            fm_token_add_ids(out, results->ids.items + range.start, range.count);
            backlog->dropped += results->dropped[piece->job];
            piece->uncertain = results->dropped[piece->job] > 0 || results->met_special[piece->job];
        }
        piece->ids = (extent){start, out->size - start};
    }
    return true;
}

/*
 * What loses a character is not cached, so that every loss is counted. Nor is what holds a special
 * token, which is text for one encoder and a token for another.
 */
static void remember(fm_token_backlog *backlog, const fm_buffer *out)
{
    const struct fm_waiting_piece *pieces = backlog->pieces;
    for (size_t i = 0; i < backlog->word_count; i++) {
        const struct fm_waiting_word *word = &backlog->words[i];
        extent ids = {word->first_piece < word->end_piece ? pieces[word->first_piece].ids.start : 0,
                      0};
        bool uncertain = false;
        for (size_t j = word->first_piece; j < word->end_piece; j++) {
            ids.size += pieces[j].ids.size;
            uncertain |= pieces[j].uncertain;
        }
        if (!uncertain) {
            fm_cache_put(&backlog->cache, word->key, span_of(&backlog->texts, word->text),
                         list_of(out, ids));
        }
    }
    for (size_t i = 0; i < backlog->piece_count; i++) {
        if (pieces[i].is_cached && pieces[i].job != FM_NONE && !pieces[i].uncertain) {
            fm_cache_put(&backlog->cache, pieces[i].key, span_of(&backlog->texts, pieces[i].text),
                         list_of(out, pieces[i].ids));
        }
    }
}

bool fm_backlog_flush(fm_token_backlog *backlog, fm_error *error)
{
    fm_buffer *out = &backlog->ids;
    fm_buffer_reserve(&backlog->texts, sizeof(fm_text_key));
    bool ok = fm_buffer_check(&backlog->texts, error) && fm_buffer_check(&backlog->ready, error);
    size_t written = 0;
    for (size_t at = 0; ok && at < backlog->piece_count; at += FM_PIECES_AT_ONCE) {
        const size_t count = FM_MIN(backlog->piece_count - at, (size_t)FM_PIECES_AT_ONCE);
        ok = write_pieces(backlog, backlog->pieces + at, count, &written, out, error);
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
    backlog->piece_count = 0;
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
    free(backlog->pieces);
    free(backlog->words);
}
