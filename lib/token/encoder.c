#include "token/encoder.h"

#include "token/backlog.h"
#include "token/parts.h"
#include "token/unicode/character.h"

#include <stdlib.h>

enum {
    FIRST_CACHE =
        256 * 1024, /* until this much text has come, since a large one takes time to clear */
    LONGEST_CACHED_WORD = 48, /* a longer one seldom comes again, though its pieces may */
};

struct fm_token_encoder {
    const fm_tokenizer *tokenizer;
    fm_token_encoding options;
    fm_token_backlog backlog;
    uint64_t bytes_seen;
    fm_normalizing normalizing;
    fm_pattern_matcher matcher;
    fm_buffer rewritten[FM_TOKEN_MOST_STEPS];

    /* For the text in hand. */
    fm_buffer out;
    fm_span text;
    fm_span part;         /* of it, between two added tokens that are not normalised */
    fm_token_marks marks; /* those that are still ahead */
    fm_normalizing probing;
    fm_token_findings *findings;
    fm_error *error;
    const char *start; /* a piece that starts before this comes from the text's first character */
};

static bool split(fm_token_encoder *encoder, size_t step, fm_span text);

static bool flush_if_full(fm_token_encoder *encoder)
{
    return !fm_backlog_is_full(&encoder->backlog) ||
           fm_backlog_flush(&encoder->backlog, &encoder->out, encoder->error);
}

static bool encode_word(fm_token_encoder *encoder, fm_span word, fm_text_key key)
{
    fm_token_backlog *backlog = &encoder->backlog;
    if (word.size <= LONGEST_CACHED_WORD) {
        if (fm_token_cache_get(&backlog->cache, key, word, &backlog->ready)) {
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
    const fm_cache_entry *pair;
    const char *end;
} lookup;

/* Copies the ids that the entries hold themselves, and returns the first word that has none. */
static inline const lookup *copy_hits(const lookup *word, const lookup *end, fm_buffer *out)
{
    char *room = fm_buffer_reserve(out, (size_t)(end - word + 1) * FM_CACHE_HELD);
    if (room == NULL) {
        return word;
    }
    for (; word < end; word++) {
        const fm_cache_entry *entry = fm_cache_choose(word->pair, word->key);
        const size_t size = fm_cache_size(entry);
        if (!fm_text_keys_equal(entry->key, word->key) || size > FM_CACHE_HELD) {
            break;
        }
        fm_cache_unpack(entry, room);
        room += size;
    }
    out->size = (size_t)(room - out->data);
    return word;
}

/* Lists the words that end in the stretch after `from`, and starts to fetch their entries. */
static size_t list_words(const fm_token_encoder *encoder, fm_span text, size_t from, lookup *words)
{
    const fm_token_cache cache = encoder->backlog.cache;
    uint16_t cuts[FM_CUTS_AT_ONCE + 1];
    const size_t count = fm_cuts_find(&encoder->tokenizer->cuts, text, from, cuts);
    const char *start = words[-1].end;
    for (size_t i = 0; i < count; i++) {
        const char *end = text.data + from + cuts[i];
        const fm_span word = fm_span_between(start, end);
        const fm_text_key key = fm_text_key_of(word, (size_t)(text.data + text.size - start));
        words[i] = (lookup){key, fm_cache_pair(&cache, key), end};
        __builtin_prefetch(words[i].pair);
        start = end;
    }
    return count;
}

static bool encode_words(fm_token_encoder *encoder, fm_span text)
{
    lookup words[1 + FM_CUTS_AT_ONCE]; /* the first only says where the second starts */
    words[0].end = text.data;
    for (size_t from = 0; from < text.size; from += FM_CUTS_AT_ONCE) {
        const lookup *end = words + 1 + list_words(encoder, text, from, words + 1);
        for (const lookup *word = words + 1;
             (word = copy_hits(word, end, &encoder->backlog.ready)) < end; word++) {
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

static bool enter_step(fm_token_encoder *encoder, size_t step, fm_span text)
{
    return step == encoder->tokenizer->cuts.step ? encode_words(encoder, text)
                                                 : split(encoder, step, text);
}

static bool split(fm_token_encoder *encoder, size_t step, fm_span text)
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

static size_t count_ids(const fm_token_encoder *encoder)
{
    return encoder->out.size / sizeof(uint32_t);
}

static bool flush(fm_token_encoder *encoder)
{
    return fm_backlog_flush(&encoder->backlog, &encoder->out, encoder->error);
}

/* Where a byte of the text is in the normalised part, or the nearest end of that. */
static size_t normalized_offset(fm_token_encoder *encoder, size_t offset)
{
    const char *at = encoder->text.data + offset;
    fm_span before = encoder->part;
    before.size = at < before.data ? 0 : FM_MIN(before.size, (size_t)(at - before.data));
    if (!fm_normalize(&encoder->tokenizer->normalizer, &encoder->probing, &before,
                      encoder->error)) {
        encoder->out.failed = true;
    }
    return before.size;
}

/* `found` lies in `text`. `passed` counts the plain ranges that end before it. */
static bool is_plain(fm_token_encoder *encoder, fm_span text, fm_span found, bool normalized,
                     size_t *passed)
{
    const size_t start = (size_t)(found.data - text.data);
    for (; *passed < encoder->marks.plain_count; ++*passed) {
        fm_byte_range range = encoder->marks.plain[*passed];
        if (normalized) {
            range.start = normalized_offset(encoder, range.start);
            range.end = normalized_offset(encoder, range.end);
        }
        if (range.end > FM_MAX(start, range.start)) {
            return range.start < start + found.size;
        }
    }
    return !encoder->options.special_tokens;
}

static bool has_place_before(const fm_token_encoder *encoder, const char *end)
{
    return encoder->marks.place_count > 0 &&
           *encoder->marks.places < (size_t)(end - encoder->text.data);
}

static void answer_place(fm_token_encoder *encoder, size_t count)
{
    *encoder->marks.places++ = count;
    encoder->marks.place_count--;
}

/* The places before `end` come after all the ids so far. */
static bool pass_places(fm_token_encoder *encoder, const char *end)
{
    while (has_place_before(encoder, end)) {
        if (!flush(encoder)) {
            return false;
        }
        answer_place(encoder, count_ids(encoder));
    }
    return true;
}

/* Encodes what lies between added tokens. */
typedef bool between_tokens(fm_token_encoder *encoder, fm_span text);

static bool encode_around(fm_token_encoder *encoder, const fm_added_finder *finder, fm_span text,
                          between_tokens *encode)
{
    const bool normalized = finder == &encoder->tokenizer->added.in_normalized;
    const char *end = text.data + text.size;
    const char *done = text.data;
    const char *spaces_end = text.data;
    size_t passed = 0;
    fm_span found = {text.data, 0};
    for (const fm_added_token *token = NULL;
         (token = fm_added_find(finder, text, found.data + found.size, &found)) != NULL;) {
        if (token->special && is_plain(encoder, text, found, normalized, &passed)) {
            if (encoder->findings->specials++ == 0) {
                encoder->findings->special = token->content;
            }
            continue;
        }
        const char *start = found.data;
        const char *stop = found.data + found.size;
        if (token->strips_left) {
            start = start > done ? fm_skip_spaces_back(done, start) : done;
        }
        if (token->strips_right) {
            stop = spaces_end =
                fm_skip_characters(FM_MAX(stop, spaces_end), end, FM_CHARACTER_SPACE);
        }
        if ((start > done && !encode(encoder, fm_span_between(done, start))) ||
            (!normalized && !pass_places(encoder, found.data + found.size))) {
            return false;
        }
        fm_token_add_ids(&encoder->backlog.ready, &token->id, start < stop);
        done = stop;
    }
    return done == end || encode(encoder, fm_span_between(done, end));
}

static bool encode_normalized(fm_token_encoder *encoder, fm_span text)
{
    return enter_step(encoder, 0, text);
}

static bool encode_raw(fm_token_encoder *encoder, fm_span text)
{
    const fm_tokenizer *tokenizer = encoder->tokenizer;
    const bool needs_start = text.data == encoder->text.data && tokenizer->splitter.needs_start;
    fm_span start = {text.data, needs_start ? fm_character_at(text.data).size : 0};
    encoder->part = text;
    if (!fm_normalize(&tokenizer->normalizer, &encoder->normalizing, &start, encoder->error) ||
        !fm_normalize(&tokenizer->normalizer, &encoder->normalizing, &text, encoder->error)) {
        return false;
    }
    encoder->start = text.data + FM_MIN(start.size, text.size);
    return encode_around(encoder, &tokenizer->added.in_normalized, text, encode_normalized);
}

/*
 * To find a place among the ids, the text before it is encoded once more, by itself. That needs no
 * record of what the normaliser and the splitter did to each byte.
 */
static bool encode_part(fm_token_encoder *encoder, fm_span part)
{
    const char *end = part.data + part.size;
    if (!pass_places(encoder, part.data + 1)) {
        return false;
    }
    if (!has_place_before(encoder, end)) {
        return encode_raw(encoder, part);
    }
    bool ok = flush(encoder);
    const size_t first = count_ids(encoder);
    ok = ok && encode_raw(encoder, part) && flush(encoder);
    const size_t last = count_ids(encoder);
    const fm_token_findings findings = *encoder->findings;
    const uint64_t dropped = encoder->backlog.dropped;
    while (ok && has_place_before(encoder, end)) {
        const char *place = encoder->text.data + *encoder->marks.places;
        ok = encode_raw(encoder, fm_span_between(part.data, place)) && flush(encoder);
        const uint32_t *ids = (const void *)encoder->out.data;
        answer_place(encoder, first + fm_token_model_count_within(
                                          &encoder->tokenizer->model,
                                          (fm_token_list){ids + first, last - first},
                                          (fm_token_list){ids + last, count_ids(encoder) - last}));
        encoder->out.size = last * sizeof *ids;
    }
    *encoder->findings = findings;
    encoder->backlog.dropped = dropped;
    return ok;
}

static fm_next find_special(const fm_added_finder *finder, fm_span text, fm_span *special)
{
    fm_span found = {text.data, 0};
    for (const fm_added_token *token = NULL;
         (token = fm_added_find(finder, text, found.data + found.size, &found)) != NULL;) {
        if (token->special) {
            *special = token->content;
            return FM_NEXT_ITEM;
        }
    }
    return FM_NEXT_END;
}

static bool check_surrogates(fm_span text, fm_error *error)
{
    for (size_t at = 0; (at = fm_span_find(text, '\xed')) != FM_NONE;) {
        const uint32_t code = fm_character_at(text.data + at).code;
        if (code >= 0xd800) {
            return fm_fail(error,
                           "the text has the lone surrogate \\u%04x, which is half of a character "
                           "and has no id; mend or drop this record",
                           code);
        }
        text = fm_span_after(text, at + 1);
    }
    return true;
}

fm_next fm_token_find_special(fm_token_encoder *encoder, fm_span text, fm_span *special,
                              fm_error *error)
{
    const fm_added_tokens *added = &encoder->tokenizer->added;
    const fm_next next = find_special(&added->in_raw, text, special);
    if (next == FM_NEXT_ITEM || added->in_normalized.edges == NULL) {
        return next;
    }
    return fm_normalize(&encoder->tokenizer->normalizer, &encoder->probing, &text, error)
               ? find_special(&added->in_normalized, text, special)
               : FM_NEXT_FAILED;
}

static bool grow_cache(fm_token_encoder *encoder, size_t more, fm_error *error)
{
    const bool is_time =
        encoder->bytes_seen < FIRST_CACHE && encoder->bytes_seen + more >= FIRST_CACHE;
    encoder->bytes_seen += more;
    return !is_time || fm_token_cache_reset(&encoder->backlog.cache, encoder->options.cache_size) ||
           fm_fail_memory(error);
}

bool fm_token_encode(fm_token_encoder *encoder, fm_span text, fm_token_list *ids,
                     fm_token_findings *findings, fm_error *error)
{
    return fm_token_encode_marked(encoder, text, &(fm_token_marks){0}, ids, findings, error);
}

bool fm_token_encode_marked(fm_token_encoder *encoder, fm_span text, const fm_token_marks *marks,
                            fm_token_list *ids, fm_token_findings *findings, fm_error *error)
{
    encoder->text = text;
    encoder->marks = *marks;
    const fm_token_encoding *options = &encoder->options;
    const fm_token_template *template = &encoder->tokenizer->template;
    *findings = (fm_token_findings){0};
    fm_buffer *out = &encoder->out;
    encoder->findings = findings;
    encoder->error = error;
    fm_token_backlog *backlog = &encoder->backlog;
    backlog->dropped = 0;
    fm_backlog_discard(backlog);
    fm_buffer_clear(out);
    fm_token_add_ids(out, options->first, options->first_count);
    fm_token_add_ids(out, template->before.items, options->bare ? 0 : template->before.count);
    if (!check_surrogates(text, error) || !grow_cache(encoder, text.size, error) ||
        !encode_around(encoder, &encoder->tokenizer->added.in_raw, text, encode_part) ||
        !fm_backlog_flush(backlog, out, error)) {
        return false;
    }
    while (encoder->marks.place_count > 0) {
        answer_place(encoder, count_ids(encoder));
    }
    fm_token_add_ids(out, template->after.items, options->bare ? 0 : template->after.count);
    fm_token_add_ids(out, options->last, options->last_count);
    *ids = (fm_token_list){(const void *)out->data, out->size / sizeof *ids->items};
    findings->dropped = backlog->dropped;
    return fm_buffer_check(out, error);
}

fm_token_encoder *fm_token_encoder_open(const fm_tokenizer *tokenizer,
                                        const fm_token_encoding *options)
{
    fm_token_encoder *encoder = calloc(1, sizeof *encoder);
    if (encoder == NULL ||
        !fm_token_cache_reset(&encoder->backlog.cache,
                              FM_MIN(options->cache_size - 1, (size_t)FIRST_CACHE))) {
        fm_token_encoder_close(encoder);
        return NULL;
    }
    encoder->tokenizer = tokenizer;
    encoder->backlog.model = &tokenizer->model;
    encoder->options = *options;
    encoder->options.cache_size = options->cache_size == 0 ? 32 << 20 : options->cache_size;
    return encoder;
}

void fm_token_encoder_close(fm_token_encoder *encoder)
{
    if (encoder == NULL) {
        return;
    }
    fm_backlog_free(&encoder->backlog);
    fm_buffer_free(&encoder->out);
    fm_normalizing_free(&encoder->normalizing);
    fm_normalizing_free(&encoder->probing);
    fm_pattern_matcher_free(&encoder->matcher);
    for (size_t i = 0; i < FM_COUNT(encoder->rewritten); i++) {
        fm_buffer_free(&encoder->rewritten[i]);
    }
    free(encoder);
}
