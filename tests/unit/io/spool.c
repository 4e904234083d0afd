/* The spool, in memory and on disk. */
#include "unit.h"

#include "io/spool.h"

static void a_spool_gives_back_any_range(void **state)
{
    (void)state;
    static char bytes[600000];
    fm_random random = {8};
    fm_spool spool = {.memory = 200000};
    fm_error error;
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (char)fm_random_next(&random);
    }
    for (size_t size = 0; size < 500000;) {
        const size_t added =
            1 + fm_random_below(&random, fm_random_below(&random, 50) == 0 ? 99000 : 900);
        require(fm_spool_add(&spool, bytes + size, added, &error));
        size += added;
        const size_t start = fm_random_below(&random, size);
        const size_t length = fm_random_below(&random, size - start + 1);
        assert_memory_equal(fm_spool_at(&spool, start, length, &error), bytes + start, length);
    }
    assert_true(spool.stored > 0);
    for (size_t start = 0; start + 7 <= fm_spool_size(&spool); start += 7) {
        char taken[7];
        require(fm_spool_take(&spool, taken, sizeof taken, &error));
        assert_memory_equal(taken, bytes + start, sizeof taken);
    }
    fm_spool_free(&spool);
}

static void frames_come_back_whole_in_order_and_by_offset(void **state)
{
    (void)state;
    static char bytes[100000];
    static const size_t sizes[] = {0, 1, 127, 128, 16383, 16384, 70000, 0, 65530, 3, 99000, 0};
    uint64_t offsets[FM_COUNT(sizes)];
    fm_spool spool = {0};
    fm_error error;
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (char)fm_random_at((fm_random){9}, i);
    }
    for (size_t i = 0; i < FM_COUNT(sizes); i++) {
        const size_t cut = sizes[i] / 3;
        const fm_span parts[] = {{bytes + i, cut}, {bytes + i + cut, sizes[i] - cut}};
        offsets[i] = fm_spool_size(&spool);
        require(fm_spool_add_frame(&spool, parts, FM_COUNT(parts), &error));
    }
    assert_true(spool.stored > 0);
    for (size_t i = 0, back = FM_COUNT(sizes) - 1; i < FM_COUNT(sizes); i++, back--) {
        fm_span frame;
        require(fm_spool_next_frame(&spool, &frame, &error));
        assert_true(fm_span_equal(frame, (fm_span){bytes + i, sizes[i]}));
        require(fm_spool_frame_at(&spool, offsets[back], &frame, &error));
        assert_true(fm_span_equal(frame, (fm_span){bytes + back, sizes[back]}));
    }
    assert_int_equal(spool.next, fm_spool_size(&spool));
    fm_spool_free(&spool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spool_gives_back_any_range),
        cmocka_unit_test(frames_come_back_whole_in_order_and_by_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
