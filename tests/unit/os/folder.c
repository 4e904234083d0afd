/* Paths for system calls. */
#include "unit.h"

#include "os/folder.h"

#include <errno.h>

static void a_path_that_was_cut_names_no_other_file(void **state)
{
    (void)state;
    struct stat status;
    char slashes[PATH_MAX] = "";
    memset(slashes, '/', sizeof slashes - 1);
    assert_int_equal(stat(fm_format_path("%s", slashes).text, &status), 0);
    assert_int_equal(stat(fm_format_path("%s/name", slashes).text, &status), -1);
    assert_int_equal(errno, ENAMETOOLONG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_that_was_cut_names_no_other_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
