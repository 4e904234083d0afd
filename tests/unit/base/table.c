/* The table of strings. */
#include "unit.h"

#include "base/table.h"

static void a_table_numbers_keys_in_order(void **state)
{
    (void)state;
    fm_table table = {0};
    fm_error error;
    for (size_t i = 0; i < 20000; i++) {
        const size_t key = i % 5000;
        size_t number = 0;
        require(fm_table_add(&table, (fm_span){(const char *)&key, sizeof key}, &number, &error));
        assert_int_equal(number, key);
    }
    assert_int_equal(table.count, 5000);
    assert_true(fm_table_find(&table, fm_span_of("")) == FM_NONE);
    const size_t known = 4321;
    const fm_span keys[] = {
        fm_span_of(""), {(const char *)&known, sizeof known}, fm_span_of("none")};
    size_t numbers[FM_COUNT(keys)];
    fm_table_find_batch(&table, keys, FM_COUNT(keys), numbers);
    assert_true(numbers[0] == FM_NONE && numbers[1] == known && numbers[2] == FM_NONE);
    fm_table_free(&table);
    fm_table_find_batch(&table, keys, FM_COUNT(keys), numbers);
    assert_true(numbers[1] == FM_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_numbers_keys_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
