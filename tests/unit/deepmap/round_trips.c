/* Seeded properties of deepmap's verbs, run through files as the command runs them. */
#include "unit.h"

#include "deepmap/engine/job.h"
#include "flow/chain.h"
#include "text/decimal.h"

#include <stdlib.h>
#include <unistd.h>

extern const fm_deepmap_verb fm_verb_zip, fm_verb_unzip, fm_verb_collate, fm_verb_uncollate,
    fm_verb_flatten, fm_verb_unflatten, fm_verb_drop, fm_verb_cat;

enum {
    RECORDS = 2000,
    DEEPEST = 4,
};

typedef struct {
    fm_random shape; /* rows that start from the same state have the same structure */
    fm_random leaves;
    bool arrays_are_leaves;
    const char *space;
    size_t leaf_count;
    fm_buffer text;
} maker;

static void add_value(maker *make, unsigned depth);

static void add_leaf(maker *make)
{
    static const char *const leaves[] = {
        "18446744073709551615", "2.0",  "1e-07", "-0", "NaN",       "\"\\ud83d\"", "\"a\\u0000b\"",
        "\"\\u00e9 , \\\" \"",  "null", "true",  "[]", "[1,[2,3]]", "[{\"a\":1}]",
    };
    const size_t choices = FM_COUNT(leaves) - (make->arrays_are_leaves ? 0 : 3);
    fm_buffer_add_text(&make->text, leaves[fm_random_below(&make->leaves, choices)]);
    make->leaf_count++;
}

static void add_container(maker *make, bool is_object, unsigned depth)
{
    static const char *const keys[] = {"0",         "1",       "a",        "a.b",   "",
                                       ".",         "\\\\",    "\\\\.",    "\\\\0", "00",
                                       "__proto__", "\\u00e9", "\\u002e0", "\\\" x"};
    const size_t count = fm_random_below(&make->shape, 4);
    const size_t first = fm_random_below(&make->shape, FM_COUNT(keys));
    fm_buffer_add_byte(&make->text, is_object ? '{' : '[');
    for (size_t i = 0; i < count; i++) {
        fm_buffer_add_format(&make->text, "%s%s", i > 0 ? "," : "", make->space);
        if (is_object) {
            fm_buffer_add_format(&make->text, "\"%s\":%s", keys[(first + i) % FM_COUNT(keys)],
                                 make->space);
        }
        add_value(make, depth + 1);
    }
    fm_buffer_add_format(&make->text, "%s%c", make->space, is_object ? '}' : ']');
}

static void add_value(maker *make, unsigned depth)
{
    const uint64_t kind = depth == DEEPEST ? 0 : fm_random_below(&make->shape, 3);
    if (kind == 0) {
        add_leaf(make);
    } else {
        add_container(make, kind == 1 || make->arrays_are_leaves, depth);
    }
}

/* Lines that each hold a list of rows of one structure, with at least one leaf. */
static fm_buffer make_lists(bool arrays_are_leaves, const char *space)
{
    maker make = {.leaves = {1}, .arrays_are_leaves = arrays_are_leaves, .space = space};
    for (uint64_t record = 0; record < RECORDS; record++) {
        const size_t start = make.text.size;
        make.leaf_count = 0;
        for (uint64_t row = 0; row <= record % 4; row++) {
            make.shape = (fm_random){fm_random_at((fm_random){7}, record)};
            fm_buffer_add_byte(&make.text, row == 0 ? '[' : ',');
            add_value(&make, 0);
        }
        fm_buffer_add_text(&make.text, "]\n");
        make.text.size = make.leaf_count == 0 ? start : make.text.size;
    }
    require(make.text.size > RECORDS * 10);
    return make.text;
}

/* Replaces the text by what the verb makes of it. */
static void apply(const fm_deepmap_verb *verb, fm_deepmap_options options, fm_buffer *text)
{
    char path[] = "/tmp/deepmap-test-XXXXXX";
    const int descriptor = mkstemp(path);
    require(descriptor >= 0 && write(descriptor, text->data, text->size) == (ssize_t)text->size);
    close(descriptor);
    fm_reporter reporter = {0};
    fm_error error;
    const fm_input input = {(const char *[]){path}, 1, .reporter = &reporter};
    options.verb = "verb";
    fm_buffer_clear(text);
    void *settings = calloc(1, verb->settings_size + 1);
    fm_chain_step *step = fm_deepmap_step(verb, &options, settings);
    require(settings != NULL && step != NULL);
    const fm_chain chain = {&step, 1, input, {path, .reporter = &reporter}, .memory = 1 << 20};
    const bool ok =
        fm_chain_run(&chain, &error) && fm_read_file(path, FM_DEFAULT_MAX_RECORD, text, &error);
    if (verb->release != NULL) {
        verb->release(settings);
    }
    free(step);
    free(settings);
    unlink(path);
    if (!ok) {
        fail_msg("%s", error.text);
    }
}

static void assert_round_trip(const fm_deepmap_verb *there, const fm_deepmap_verb *back,
                              bool arrays_are_leaves)
{
    fm_buffer expected = make_lists(arrays_are_leaves, "");
    for (int spaced = 0; spaced <= 1; spaced++) {
        fm_buffer text = make_lists(arrays_are_leaves, spaced ? " \n" : "");
        apply(there, (fm_deepmap_options){0}, &text);
        assert_false(fm_span_equal(fm_buffer_span(&text), fm_buffer_span(&expected)));
        apply(back, (fm_deepmap_options){0}, &text);
        assert_true(fm_span_equal(fm_buffer_span(&text), fm_buffer_span(&expected)));
        fm_buffer_free(&text);
    }
    fm_buffer_free(&expected);
}

static void unzip_undoes_zip(void **state)
{
    (void)state;
    assert_round_trip(&fm_verb_zip, &fm_verb_unzip, false);
}

static void uncollate_undoes_collate(void **state)
{
    (void)state;
    assert_round_trip(&fm_verb_collate, &fm_verb_uncollate, true);
}

static void unflatten_undoes_flatten(void **state)
{
    (void)state;
    assert_round_trip(&fm_verb_flatten, &fm_verb_unflatten, false);
    assert_round_trip(&fm_verb_flatten, &fm_verb_unflatten, true);
}

static void dropping_gives_valid_json_whatever_the_layout(void **state)
{
    (void)state;
    fm_buffer texts[] = {make_lists(false, ""), make_lists(false, " \n")};
    for (size_t i = 0; i < FM_COUNT(texts); i++) {
        apply(&fm_verb_drop, (fm_deepmap_options){.type = "number,null"}, &texts[i]);
        apply(&fm_verb_cat, (fm_deepmap_options){0}, &texts[i]);
        assert_null(strstr(fm_buffer_text(&texts[i]), "null"));
        assert_non_null(strstr(fm_buffer_text(&texts[i]), "true"));
    }
    assert_true(fm_span_equal(fm_buffer_span(&texts[0]), fm_buffer_span(&texts[1])));
    fm_buffer_free(&texts[0]);
    fm_buffer_free(&texts[1]);
}

/* With so few digits, doubles order the numbers exactly. */
static void decimals_compare_as_doubles_do(void **state)
{
    (void)state;
    fm_random random = {3};
    fm_buffer texts[2] = {{0}};
    for (int i = 0; i < 20000; i++) {
        double values[2];
        for (size_t k = 0; k < 2; k++) {
            const uint64_t bits = fm_random_next(&random);
            fm_buffer_clear(&texts[k]);
            fm_buffer_add_format(&texts[k], "%s%d.%02de%d", bits & 1 ? "-" : "",
                                 (int)(bits >> 8 & 3) * 5, (int)(bits >> 16 & 3) * 5,
                                 (int)(bits >> 24 & 3) - 1);
            values[k] = strtod(fm_buffer_text(&texts[k]), NULL);
        }
        const int order = fm_compare_numbers(fm_buffer_span(&texts[0]), fm_buffer_span(&texts[1]));
        assert_int_equal((order > 0) - (order < 0),
                         (values[0] > values[1]) - (values[0] < values[1]));
        assert_int_equal(fm_is_integer(fm_buffer_span(&texts[0])), values[0] == (int)values[0]);
    }
    fm_buffer_free(&texts[0]);
    fm_buffer_free(&texts[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unzip_undoes_zip),
        cmocka_unit_test(uncollate_undoes_collate),
        cmocka_unit_test(unflatten_undoes_flatten),
        cmocka_unit_test(dropping_gives_valid_json_whatever_the_layout),
        cmocka_unit_test(decimals_compare_as_doubles_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
