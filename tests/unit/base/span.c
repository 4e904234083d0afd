/* Searching in spans, and in lists of names. */
#include "unit.h"

#include "base/span.h"

static void a_part_is_found_within_the_span_alone(void **state)
{
    (void)state;
    const fm_span text = {"a\0bcd", 4};
    assert_int_equal(fm_span_search(text, fm_span_of("bc")), 2);
    assert_int_equal(fm_span_search((fm_span){0}, fm_span_of("")), 0);
    assert_false(fm_span_contains(text, "cd"));
    assert_false(fm_span_contains((fm_span){0}, "a"));
}

static void a_name_must_be_whole(void **state)
{
    (void)state;
    const char *const names[] = {NULL, "ab", "a"};
    assert_int_equal(fm_span_index(fm_span_of("a"), names, FM_COUNT(names)), 2);
    assert_int_equal(fm_span_index(fm_span_of("b"), names, FM_COUNT(names)), FM_NONE);
    assert_true(fm_span_is_among(fm_span_of("c"), "ab c"));
    assert_false(fm_span_is_among(fm_span_of("b"), "ab c"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_is_found_within_the_span_alone),
        cmocka_unit_test(a_name_must_be_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
