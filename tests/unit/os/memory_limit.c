/* Limits on memory, from the cgroup's files. */
#include "unit.h"

#include "os/memory_limit.h"

static void the_tightest_cgroup_on_the_way_up_counts(void **state)
{
    (void)state;
    assert_int_equal(fm_cgroup_memory_limit("tests/data/cgroup/version-2", "tests/data/cgroup"),
                     4096);
    assert_int_equal(fm_cgroup_memory_limit("tests/data/cgroup/version-1", "tests/data/cgroup"),
                     8192);
    assert_true(fm_cgroup_memory_limit("tests/data/cgroup/version-2", "nowhere") == UINT64_MAX);
}

static void the_limit_that_throttles_counts_too(void **state)
{
    (void)state;
    assert_int_equal(fm_cgroup_memory_limit("tests/data/cgroup/throttled", "tests/data/cgroup"),
                     2048);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_cgroup_on_the_way_up_counts),
        cmocka_unit_test(the_limit_that_throttles_counts_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
