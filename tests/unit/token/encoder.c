/* The encoder's cuts and cache change no id. Run from the top of the project. */
#include "unit.h"

#include "text/number.h"
#include "token/decoder.h"
#include "token/encoder.h"
#include "token/parts.h"

#include <stdio.h>

static void add_odd_text(fm_buffer *text, fm_random *random)
{
    static const char *const atoms[] = {
        " ",      " ",      "  ",         "\n",     "\r\n",   "\t",
        "\u00a0", "\u2003", "\u3000",     "\x01",   "the",    "The",
        "A",      "ll",     "s",          "'",      "'s",     "7",
        "2024",   "\u00b2", "\u0663",     ".",      "/",      "(",
        "_",      "\u2019", "\u0301",     "\u00e9", "\u2581", "\u0440",
        "\u4e2d", "\u304b", "\U0001f600", "<s>",    "<mask>", "helloworldhelloworld",
    };
    fm_buffer_clear(text);
    for (size_t count = fm_random_below(random, 1 + fm_random_below(random, 700)); count > 0;
         count--) {
        fm_buffer_add_text(text, atoms[fm_random_below(random, FM_COUNT(atoms))]);
    }
}

static const char *encode(fm_token_encoder *encoder, fm_span text, fm_buffer *out)
{
    fm_token_findings findings;
    fm_error error;
    fm_buffer_clear(out);
    fm_token_list ids;
    require(fm_token_encode(encoder, &text, NULL, &ids, &findings, &error));
    fm_add_int32_list(out, ids.items, ids.count);
    return fm_buffer_text(out);
}

typedef struct {
    const fm_tokenizer *tokenizer;
    const fm_tokenizer *plain;
    uint64_t seed;
    size_t differences;
} comparison;

static void *compare_with_plain(void *argument)
{
    comparison *self = argument;
    fm_token_encoder *encoder = fm_token_encoder_open(self->tokenizer, &(fm_token_encoding){0});
    fm_token_encoder *plain = fm_token_encoder_open(self->plain, &(fm_token_encoding){0});
    require(encoder != NULL && plain != NULL);
    fm_random random = {self->seed};
    fm_buffer text = {0};
    fm_buffer expected = {0};
    fm_buffer actual = {0};
    for (int round = 0; round < 200; round++) {
        add_odd_text(&text, &random);
        self->differences += strcmp(encode(encoder, fm_buffer_span(&text), &actual),
                                    encode(plain, fm_buffer_span(&text), &expected)) != 0;
    }
    fm_token_encoder_close(encoder);
    fm_token_encoder_close(plain);
    fm_buffer_free(&text);
    fm_buffer_free(&expected);
    fm_buffer_free(&actual);
    return NULL;
}

static fm_tokenizer *open_small(const char *name)
{
    char path[100];
    snprintf(path, sizeof path, "tests/data/tokens/%s.json", name);
    fm_reporter reporter = {0};
    fm_error error;
    fm_tokenizer *tokenizer = fm_tokenizer_open(path, &reporter, &error);
    require(tokenizer != NULL);
    return tokenizer;
}

static void cuts_and_a_cache_that_threads_share_change_no_id(void **state)
{
    (void)state;
    static const char *const names[] = {"gpt2",    "llama3", "qwen",      "o200k", "deepseek",
                                        "roberta", "llama2", "metaspace", "bert",  "qwen35",
                                        "tekken",  "t5",     "unigram",   "words"};
    for (size_t i = 0; i < FM_COUNT(names); i++) {
        fm_tokenizer *tokenizer = open_small(names[i]);
        fm_tokenizer *plain = open_small(names[i]);
        assert_int_not_equal(tokenizer->cuts.step, FM_NONE);
        plain->cuts.step = FM_NONE;
        plain->cache->largest = 4 * sizeof(fm_cache_entry);
        comparison alone = {tokenizer, plain, .seed = 1};
        compare_with_plain(&alone);
        assert_int_equal(alone.differences, 0);

        /* Several threads, and a table so small that it is renewed all the time. */
        tokenizer->cache->largest = 32768;
        comparison shared[3];
        pthread_t threads[FM_COUNT(shared)];
        for (size_t j = 0; j < FM_COUNT(shared); j++) {
            shared[j] = (comparison){tokenizer, plain, .seed = 2 + j / 2};
            require(pthread_create(&threads[j], NULL, compare_with_plain, &shared[j]) == 0);
        }
        for (size_t j = 0; j < FM_COUNT(shared); j++) {
            pthread_join(threads[j], NULL);
            assert_int_equal(shared[j].differences, 0);
        }
        fm_tokenizer_close(tokenizer);
        fm_tokenizer_close(plain);
    }
}

static size_t decoded_size(fm_token_decoder *decoder, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        require(fm_token_decoder_add(decoder, ids[i]));
    }
    fm_span text;
    uint64_t replaced = 0;
    fm_error error;
    require(fm_token_decoder_finish(decoder, &text, &replaced, &error));
    return text.size;
}

static void a_place_becomes_the_number_of_ids_that_end_by_it(void **state)
{
    (void)state;
    static const char *const names[] = {"gpt2", "llama3", "qwen", "llama2"};
    static const char text[] = "the hello\n\n\nworld's   camelCase 2024...  don't\n";
    for (size_t i = 0; i < FM_COUNT(names); i++) {
        fm_tokenizer *tokenizer = open_small(names[i]);
        fm_token_decoder *decoder = fm_token_decoder_open(tokenizer);
        fm_token_encoder *encoder = fm_token_encoder_open(
            tokenizer, &(fm_token_encoding){.bare = true, .special_tokens = true});
        require(decoder != NULL && encoder != NULL);
        size_t places[sizeof text];
        for (size_t at = 0; at < sizeof text; at++) {
            places[at] = at;
        }
        fm_token_list ids;
        fm_token_findings findings;
        fm_error error;
        const fm_token_marks marks = {.places = places, .place_count = sizeof text};
        const fm_span whole = fm_span_of(text);
        require(fm_token_encode(encoder, &whole, &marks, &ids, &findings, &error));
        assert_int_equal(decoded_size(decoder, ids.items, ids.count), sizeof text - 1);
        for (size_t at = 1; at < sizeof text - 1; at++) {
            assert_true(decoded_size(decoder, ids.items, places[at]) <= at);
            assert_true(decoded_size(decoder, ids.items, places[at] + 1) > at);
        }
        assert_int_equal(places[0], 0);
        assert_int_equal(places[sizeof text - 1], ids.count);
        fm_token_encoder_close(encoder);
        fm_token_decoder_close(decoder);
        fm_tokenizer_close(tokenizer);
    }
}

static void a_special_token_stays_text_in_a_plain_range(void **state)
{
    (void)state;
    for (int normalized = 0; normalized < 2; normalized++) {
        fm_buffer text = {0};
        fm_buffer_add_format(
            &text,
            "{\"added_tokens\":[{\"id\":4,\"content\":\"<s>\",\"special\":true,\"normalized\":%s}],"
            "\"normalizer\":{\"type\":\"NFKC\"},"
            "\"model\":{\"vocab\":{\"<\":0,\"s\":1,\">\":2,\"a\":3},\"merges\":[]}}",
            normalized ? "true" : "false");
        fm_error error;
        fm_tokenizer *tokenizer =
            fm_tokenizer_parse(fm_buffer_span(&text), "small", &(fm_reporter){0}, &error);
        require(tokenizer != NULL);
        fm_token_encoder *encoder =
            fm_token_encoder_open(tokenizer, &(fm_token_encoding){.special_tokens = true});
        require(encoder != NULL);
        size_t places[] = {3, 4, 6, 9, 12, 15};
        const fm_byte_range plain[] = {{0, 3}, {4, 4}, {8, 9}};
        const fm_token_marks marks = {plain, FM_COUNT(plain), places, FM_COUNT(places)};
        fm_token_list ids;
        fm_token_findings findings;
        const fm_span whole = fm_span_of("\uff41<s><s><s>aaa");
        require(fm_token_encode(encoder, &whole, &marks, &ids, &findings, &error));
        fm_buffer_clear(&text);
        fm_add_int32_list(&text, ids.items, ids.count);
        assert_string_equal(fm_buffer_text(&text), "3,4,0,1,2,4,3,3,3");
        assert_memory_equal(places, ((size_t[]){1, 1, 2, 5, 6, 9}), sizeof places);
        assert_int_equal(findings.specials, 1);
        fm_buffer_free(&text);
        fm_token_encoder_close(encoder);
        fm_tokenizer_close(tokenizer);
    }
}

static void every_id_is_spelt_in_decimal(void **state)
{
    (void)state;
    fm_token_ids ids = {0};
    fm_buffer expected = {0};
    for (uint64_t id = 0; id <= UINT32_MAX; id += id < FM_TOKEN_ID_LIMIT ? 1 : 99991) {
        require(fm_token_ids_add(&ids, (uint32_t)id, &(fm_error){0}));
        fm_buffer_add_format(&expected, "%s%d", id == 0 ? "" : ",", (int32_t)id);
    }
    fm_buffer actual = {0};
    fm_add_int32_list(&actual, ids.items, 0);
    fm_add_int32_list(&actual, ids.items, ids.count);
    assert_true(fm_span_equal(fm_buffer_span(&actual), fm_buffer_span(&expected)));
    fm_buffer_free(&actual);
    fm_buffer_free(&expected);
    free(ids.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuts_and_a_cache_that_threads_share_change_no_id),
        cmocka_unit_test(a_place_becomes_the_number_of_ids_that_end_by_it),
        cmocka_unit_test(a_special_token_stays_text_in_a_plain_range),
        cmocka_unit_test(every_id_is_spelt_in_decimal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
