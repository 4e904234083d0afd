#include "token/encoder.h"

#include "token/framing.h"
#include "token/unicode/character.h"
#include "token/word_encoder.h"

#include <stdlib.h>

struct fm_token_encoder {
    const fm_tokenizer *tokenizer;
    fm_token_encoding options;
    fm_word_encoder words;
    fm_token_framing framing;
    fm_normalizing normalizing;

    /* For the text in hand. */
    fm_span text;
    fm_span part;         /* of it, between two added tokens that are not normalised */
    fm_token_marks marks; /* those that are still ahead */
    fm_normalizing probing;
    fm_token_findings *findings;
    fm_error *error;
};

static size_t count_ids(const fm_token_encoder *encoder)
{
    return encoder->words.backlog.ids.size / sizeof(uint32_t);
}

static bool flush(fm_token_encoder *encoder)
{
    return fm_backlog_flush(&encoder->words.backlog, encoder->error);
}

/* Where a byte of the text is in the normalised part, or the nearest end of that. */
static size_t normalized_offset(fm_token_encoder *encoder, size_t offset)
{
    const char *at = encoder->text.data + offset;
    fm_span before = encoder->part;
    before.size = at < before.data ? 0 : FM_MIN(before.size, (size_t)(at - before.data));
    if (!fm_normalize(&encoder->tokenizer->normalizer, &encoder->probing, &before,
                      encoder->error)) {
        encoder->words.backlog.ids.failed = true;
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

static bool is_guarded(const fm_token_encoder *encoder, const fm_added_token *token)
{
    const fm_token_list guarded = encoder->options.guarded;
    for (size_t i = 0; !token->special && i < guarded.count; i++) {
        if (guarded.items[i] == token->id) {
            return true;
        }
    }
    return token->special;
}

/* Whether `found`, which is in `text`, starts or ends the whole text but for white space. */
static bool is_at_end(const fm_token_encoder *encoder, fm_span text, fm_span found, bool normalized)
{
    const fm_span whole = encoder->text;
    const fm_span part = normalized ? encoder->part : whole;
    const char *end = text.data + text.size;
    return (part.data == whole.data && fm_skip_spaces_back(text.data, found.data) == text.data) ||
           (part.data + part.size == whole.data + whole.size &&
            fm_skip_characters(found.data + found.size, end, FM_CHARACTER_SPACE) == end);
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
        if (is_guarded(encoder, token) && is_plain(encoder, text, found, normalized, &passed)) {
            encoder->findings->special_at_end |= is_at_end(encoder, text, found, normalized);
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
        fm_token_add_ids(&encoder->words.backlog.ready, &token->id, start < stop);
        done = stop;
    }
    return done == end || encode(encoder, fm_span_between(done, end));
}

static bool encode_normalized(fm_token_encoder *encoder, fm_span text)
{
    return fm_word_encoder_add(&encoder->words, text, encoder->error);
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
    encoder->words.start = text.data + FM_MIN(start.size, text.size);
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
    const uint64_t dropped = encoder->words.backlog.dropped;
    while (ok && has_place_before(encoder, end)) {
        const char *place = encoder->text.data + *encoder->marks.places;
        ok = encode_raw(encoder, fm_span_between(part.data, place)) && flush(encoder);
        const uint32_t *ids = (const void *)encoder->words.backlog.ids.data;
        answer_place(encoder, first + fm_token_model_count_within(
                                          &encoder->tokenizer->model,
                                          (fm_token_list){ids + first, last - first},
                                          (fm_token_list){ids + last, count_ids(encoder) - last}));
        encoder->words.backlog.ids.size = last * sizeof *ids;
    }
    *encoder->findings = findings;
    encoder->words.backlog.dropped = dropped;
    return ok;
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

bool fm_token_encode(fm_token_encoder *encoder, const fm_span *texts, const fm_token_marks *marks,
                     fm_token_list *ids, fm_token_findings *findings, fm_error *error)
{
    fm_token_backlog *backlog = &encoder->words.backlog;
    fm_backlog_discard(backlog);
    fm_buffer_clear(&backlog->ids);
    backlog->dropped = 0;
    encoder->marks = marks != NULL ? *marks : (fm_token_marks){0};
    backlog->modelling.guard.avoid =
        !encoder->options.special_tokens || encoder->marks.plain_count > 0;
    *findings = (fm_token_findings){0};
    encoder->findings = findings;
    encoder->error = error;
    size_t ends[2] = {0};
    for (size_t i = 0; i <= encoder->options.is_pair; i++) {
        encoder->text = texts[i];
        if (!check_surrogates(texts[i], error) ||
            !encode_around(encoder, &encoder->tokenizer->added.in_raw, texts[i], encode_part) ||
            !flush(encoder)) {
            return false;
        }
        ends[1] = ends[i] = count_ids(encoder);
    }
    while (encoder->marks.place_count > 0) {
        answer_place(encoder, ends[0]);
    }
    findings->dropped = backlog->dropped;
    const uint32_t *all = (const void *)backlog->ids.data;
    fm_token_list lists[] = {{all, ends[0]}, {all + ends[0], ends[1] - ends[0]}};
    return fm_token_frame(&encoder->framing, lists, ids, findings) || fm_fail_memory(error);
}

fm_token_encoder *fm_token_encoder_open(const fm_tokenizer *tokenizer,
                                        const fm_token_encoding *options)
{
    fm_token_encoder *encoder = calloc(1, sizeof *encoder);
    if (encoder == NULL || !fm_word_encoder_start(&encoder->words, tokenizer) ||
        !fm_token_framing_start(&encoder->framing, tokenizer, options)) {
        fm_token_encoder_close(encoder);
        return NULL;
    }
    encoder->tokenizer = tokenizer;
    encoder->options = *options;
    return encoder;
}

void fm_token_encoder_close(fm_token_encoder *encoder)
{
    if (encoder == NULL) {
        return;
    }
    fm_word_encoder_free(&encoder->words);
    fm_token_framing_free(&encoder->framing);
    fm_normalizing_free(&encoder->normalizing);
    fm_normalizing_free(&encoder->probing);
    free(encoder);
}
