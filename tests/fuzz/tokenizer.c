/* Any text as a tokenizer.json. One that loads must encode alike with and without its short cuts.
 */
#include "fuzz.h"

#include "text/utf8.h"
#include "token/decoder.h"
#include "token/encoder.h"
#include "token/parts.h"

static const char sample[] = " Hello low  world's <s> 12345,\r\n\t\u00e9e\u0323\u0301 \u4e2d\u6587 "
                             "\ufb01\u0130_\U0001f600 lllllllllllllllllllo lo w ";

/* The second time, what can be is taken from the cache. */
static bool encode_twice(const fm_tokenizer *tokenizer, fm_span text, fm_buffer *out)
{
    const fm_token_encoding options = {.special_tokens = text.size % 2};
    fm_token_encoder *encoder = fm_token_encoder_open(tokenizer, &options);
    expect(encoder != NULL);
    fm_token_list ids = {0};
    fm_token_findings findings[2];
    fm_error error;
    const bool ok = fm_token_encode(encoder, &text, NULL, &ids, &findings[0], &error);
    fm_buffer_add(out, ids.items, ok ? ids.count * sizeof *ids.items : 0);
    expect(ok == fm_token_encode(encoder, &text, NULL, &ids, &findings[1], &error));
    if (ok) {
        expect(fm_span_equal(fm_buffer_span(out),
                             (fm_span){(const char *)ids.items, ids.count * sizeof *ids.items}));
        expect(findings[0].dropped == findings[1].dropped);
    } else {
        expect_message(&error);
    }
    fm_token_encoder_close(encoder);
    return ok;
}

static void check_encoding(fm_tokenizer *tokenizer, fm_span text)
{
    fm_buffer with_cuts = {0};
    fm_buffer without = {0};
    const size_t step = tokenizer->cuts.step;
    const bool ok = encode_twice(tokenizer, text, &with_cuts);
    tokenizer->cuts.step = FM_NONE;
    expect(ok == encode_twice(tokenizer, text, &without));
    tokenizer->cuts.step = step;
    expect(!ok || fm_span_equal(fm_buffer_span(&with_cuts), fm_buffer_span(&without)));
    fm_buffer_free(&with_cuts);
    fm_buffer_free(&without);
}

/* A pair is never longer than was asked, and places among the ids stay within them. */
static void check_framing(const fm_tokenizer *tokenizer)
{
    const fm_span texts[] = {fm_span_of(sample), fm_span_of("<s>low")};
    const fm_token_encoding options[] = {{.is_pair = true, .max_length = 9},
                                         {.bare = true, .special_tokens = true}};
    size_t places[] = {0, 3, 7, 21, 23, 28, sizeof sample - 1};
    const fm_token_marks marks = {&(fm_byte_range){18, 22}, 1, places, FM_COUNT(places)};
    for (const fm_token_encoding *how = options; how < options + FM_COUNT(options); how++) {
        fm_error error;
        if (!fm_token_encoding_check(tokenizer, how, &error)) {
            expect_message(&error);
            continue;
        }
        fm_token_encoder *encoder = fm_token_encoder_open(tokenizer, how);
        expect(encoder != NULL);
        fm_token_findings findings;
        fm_token_list ids;
        if (how->is_pair && fm_token_encode(encoder, texts, NULL, &ids, &findings, &error)) {
            expect(ids.count == findings.types.count && ids.count <= how->max_length);
            expect(findings.cut == 0 || ids.count == how->max_length);
        }
        if (!how->is_pair && fm_token_encode(encoder, texts, &marks, &ids, &findings, &error)) {
            for (size_t i = 0; i < FM_COUNT(places); i++) {
                expect(places[i] <= ids.count);
            }
            expect(places[0] == 0 && places[FM_COUNT(places) - 1] == ids.count);
        }
        fm_token_encoder_close(encoder);
    }
}

static void check_decoding(const fm_tokenizer *tokenizer)
{
    fm_error error;
    if (!fm_tokenizer_check_decoding(tokenizer, &error)) {
        expect_message(&error);
        return;
    }
    fm_token_decoder *decoder = fm_token_decoder_open(tokenizer);
    expect(decoder != NULL);
    for (uint64_t id = 0; id < 40; id++) {
        expect(!fm_tokenizer_has_id(tokenizer, id) || fm_token_decoder_add(decoder, id));
    }
    fm_span text;
    uint64_t replaced = 0;
    expect(!fm_token_decoder_finish(decoder, &text, &replaced, &error) ||
           fm_utf8_valid_size(text) == text.size);
    fm_token_decoder_close(decoder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const fm_span text = {(const char *)data, size};
    fm_reporter reporter = {0};
    fm_error error;
    fm_tokenizer *tokenizer = fm_tokenizer_parse(text, "fuzzed", &reporter, &error);
    if (tokenizer == NULL) {
        expect_message(&error);
        expect(strcmp(error.source, "fuzzed") == 0);
        return 0;
    }
    tokenizer->cache->largest = 16384;
    check_encoding(tokenizer, fm_span_of(sample));
    check_encoding(tokenizer, text);
    check_framing(tokenizer);
    check_decoding(tokenizer);
    fm_tokenizer_close(tokenizer);
    return 0;
}
