#include "text/words.h"
#include "unit.h"

static void assert_words(const char *text, const char *expected)
{
    fm_word_list words = {0};
    fm_error error;
    require(fm_word_list_add(&words, fm_span_of(text), &error));
    const fm_span wanted = fm_span_of(expected);
    assert_int_equal(words.count, wanted.size == 0 ? 0 : fm_span_count(wanted, ' ') + 1);
    fm_span rest = wanted;
    fm_span word;
    for (size_t i = 0; i < words.count && fm_span_split(&rest, ' ', &word); i++) {
        assert_span(fm_word_run(&words, 0, words.count), expected);
        assert_true(fm_span_equal(fm_word_run(&words, i, 1), word));
    }
    fm_word_list_free(&words);
}

static void case_accents_and_punctuation_go(void **state)
{
    (void)state;
    assert_words("", "");
    assert_words(" ?! \t", "");
    assert_words("  Hello, WORLD_2!It's\n3.5", "hello world 2 it s 3 5");
    assert_words("Caf\u00e9 cafe\u0301s STRA\u00dfE \u0130", "cafe cafes strasse i");
    assert_words("\ufb01ne \uff21\uff22 x\u00b2 \u00bd a\u00a0b\u2014c", "fine ab x2 1 2 a b c");
    assert_words("\u039f\u0394\u039f\u03a3 \u03bf\u03b4\u03cc\u03c2",
                 "\u03bf\u03b4\u03bf\u03c3 \u03bf\u03b4\u03bf\u03c3");
    assert_words("caf\xe9 A\xff"
                 "B",
                 "caf\xe9 a\xff"
                 "b");
}

static void han_kana_and_thai_stand_alone(void **state)
{
    (void)state;
    assert_words("a\u6f22\u5b57b1\u3002", "a \u6f22 \u5b57 b1");
    assert_words("\u304c\u304b\uff76\uff9e", "\u304b\u3099 \u304b \u30ab\u3099");
    assert_words("\u0e17\u0e35\u0e48\u0e19\u00e9", "\u0e17\u0e35\u0e48 \u0e19 e");
    assert_words("\ud55c \u0915\u093f\u0924", "\u1112\u1161\u11ab \u0915\u093f\u0924");
}

static void marks_come_in_canonical_order(void **state)
{
    (void)state;
    assert_words("\u0628\u0651\u064e", "\u0628\u064e\u0651");
    assert_words("\u0628\u064e\u0651.", "\u0628\u064e\u0651");
}

static void words_go_on_across_windows_but_not_across_texts(void **state)
{
    (void)state;
    enum {
        REPEATS = 5000
    };
    fm_buffer text = {0};
    for (int i = 0; i < REPEATS; i++) {
        fm_buffer_add_text(&text, "Abcde, ");
    }
    text.size -= strlen(", ");
    fm_word_list words = {0};
    fm_error error;
    require(fm_word_list_add(&words, fm_buffer_span(&text), &error));
    require(fm_word_list_add(&words, fm_buffer_span(&text), &error));
    assert_int_equal(words.count, 2 * REPEATS);
    for (size_t i = 0; i + 2 <= words.count; i++) {
        assert_span(fm_word_run(&words, i, 2), "abcde abcde");
        assert_int_equal(fm_word_run_hash(&words, i, 2), fm_word_run_hash(&words, 0, 2));
    }
    assert_int_not_equal(fm_word_run_hash(&words, 0, 1), fm_word_run_hash(&words, 0, 2));
    fm_word_list_free(&words);
    fm_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(case_accents_and_punctuation_go),
        cmocka_unit_test(han_kana_and_thai_stand_alone),
        cmocka_unit_test(marks_come_in_canonical_order),
        cmocka_unit_test(words_go_on_across_windows_but_not_across_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
