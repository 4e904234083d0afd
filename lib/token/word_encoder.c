#include "token/word_encoder.h"

enum {
    LONGEST_CACHED_WORD = 48, /* a longer one seldom comes again, though its pieces may */
};

static bool split(fm_word_encoder *encoder, size_t step, fm_span text);

static bool flush_if_full(fm_word_encoder *encoder)
{
    return !fm_backlog_is_full(&encoder->backlog) ||
           fm_backlog_flush(&encoder->backlog, encoder->error);
}

static bool encode_word(fm_word_encoder *encoder, fm_span word, fm_text_key key)
{
    fm_token_backlog *backlog = &encoder->backlog;
    if (word.size <= LONGEST_CACHED_WORD) {
        if (fm_cache_get(&backlog->cache, key, word, &backlog->ready)) {
            return true;
        }
        fm_backlog_open_word(backlog, word, key);
    }
    const bool ok = split(encoder, encoder->tokenizer->cuts.step, word);
    fm_backlog_close_word(backlog);
    return ok && flush_if_full(encoder);
}

typedef struct {
    fm_text_key key;
    uint32_t hash;
    const char *end;
} lookup;

/* Copies the ids that the entries hold themselves, and returns the first word that has none. */
static inline const lookup *copy_hits(const lookup *word, const lookup *end, fm_token_backlog *backlog)
{
    const fm_cache_view view = backlog->cache.view;
    fm_buffer *out = &backlog->ready;
    uint32_t *room = (void *)fm_buffer_reserve(out, (size_t)(end - word) * FM_CACHE_ROOM * sizeof *room);
    if (room == NULL) {
        return word;
    }
    for (; word < end; word++) {
        const fm_text_key key = word->key;
        const fm_cache_entry *entry = fm_cache_pair(&view, word->hash);
        entry += fm_cache_differs(entry, key) != 0;
        if (fm_cache_differs(entry, key) != 0 || fm_cache_count(entry) == FM_CACHE_ROOM) {
            break;
        }
        const size_t count = fm_cache_count(entry);
        fm_cache_unpack(&view, entry, room);
        room += count;
    }
    out->size = (size_t)((char *)room - out->data);
    return word;
}

/* Lists the words that end in the bytes after `from`, and starts to fetch their entries. */
static size_t list_words(const fm_word_encoder *encoder, fm_span text, size_t from, lookup *words)
{
    const fm_cache_view view = encoder->backlog.cache.view;
    uint16_t cuts[FM_CUTS_AT_ONCE + 1];
    const size_t count = fm_cuts_find(&encoder->tokenizer->cuts, text, from, cuts);
    const char *start = words[-1].end;
    for (size_t i = 0; i < count; i++) {
        const char *end = text.data + from + cuts[i];
        const fm_span word = fm_span_between(start, end);
        const fm_text_key key = fm_text_key_of(word, (size_t)(text.data + text.size - start));
        const uint32_t hash = fm_text_key_hash(key);
        words[i].key = key;
        words[i].hash = hash;
        words[i].end = end;
        __builtin_prefetch(fm_cache_pair(&view, hash));
        start = end;
    }
    return count;
}

static bool encode_words(fm_word_encoder *encoder, fm_span text)
{
    lookup words[1 + FM_CUTS_AT_ONCE]; /* the first only says where the second starts */
    words[0].end = text.data;
    for (size_t from = 0; from < text.size; from += FM_CUTS_AT_ONCE) {
        const lookup *end = words + 1 + list_words(encoder, text, from, words + 1);
        for (const lookup *word = words + 1;
             (word = copy_hits(word, end, &encoder->backlog)) < end; word++) {
            if (!encode_word(encoder, fm_span_between(word[-1].end, word->end), word->key)) {
                return false;
            }
        }
        words[0].end = end[-1].end;
        if (!flush_if_full(encoder)) {
            return false;
        }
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
        fm_backlog_add_piece(&encoder->backlog, text);
        return flush_if_full(encoder);
    }
    const fm_split_step *how = &splitter->steps[step];
    if (how->kind != FM_SPLIT_AT_PATTERN) {
        const bool first = how->prepend == FM_PREPEND_FIRST && text.data < encoder->start;
        text = fm_split_rewrite(how, text, first, &encoder->rewritten[step]);
        return fm_buffer_check(&encoder->rewritten[step], encoder->error) &&
               enter_step(encoder, step + 1, text);
    }
    fm_pieces pieces = {.text = text};
    fm_span piece = {0};
    fm_next next = FM_NEXT_END;
    while ((next = fm_pieces_next(&pieces, how, &encoder->matcher, &piece, encoder->error)) ==
           FM_NEXT_ITEM) {
        if (!enter_step(encoder, step + 1, piece)) {
            return false;
        }
    }
    return next == FM_NEXT_END;
}

bool fm_word_encoder_start(fm_word_encoder *encoder, const fm_tokenizer *tokenizer)
{
    encoder->tokenizer = tokenizer;
    encoder->backlog.model = &tokenizer->model;
    return fm_cache_join(&encoder->backlog.cache, tokenizer->cache);
}

bool fm_word_encoder_add(fm_word_encoder *encoder, fm_span text, fm_error *error)
{
    encoder->error = error;
    return enter_step(encoder, 0, text);
}

void fm_word_encoder_free(fm_word_encoder *encoder)
{
    fm_backlog_free(&encoder->backlog);
    fm_pattern_matcher_free(&encoder->matcher);
    for (size_t i = 0; i < FM_COUNT(encoder->rewritten); i++) {
        fm_buffer_free(&encoder->rewritten[i]);
    }
}
