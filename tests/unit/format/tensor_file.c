/* The limit of an llmc file, which is too large to reach through the command. */
#include "unit.h"

#include "format/tensor/file.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    AT_ONCE = 1 << 20,
};

static void an_llmc_file_holds_under_two_to_the_31_values(void **state)
{
    (void)state;
    static uint16_t zeros[AT_ONCE];
    const fm_packing_methods *methods = fm_format_methods_of(FM_FORMAT_LLMC)->packing;
    fm_tensor_files files = {FM_TENSOR_LLMC, FM_DTYPE_UINT16, .scratch_folder = NULL};
    const int descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    fm_sink sink;
    fm_error error;
    require(fm_sink_open(&sink, descriptor, "a.bin", &(fm_sink_options){0}, &error));
    fm_packer *packer = methods->begin(fm_tensor_packing(&files), &sink, &error);
    require(packer != NULL);
    for (size_t left = INT32_MAX; left > 0;) {
        const size_t count = FM_MIN(left, (size_t)AT_ONCE);
        require(methods->put(packer, (fm_span){(const char *)zeros, count * sizeof *zeros},
                             (fm_record_place){0}, &error));
        left -= count;
    }
    assert_int_equal(methods->describe(packer).count, INT32_MAX);
    assert_false(methods->put(packer, (fm_span){(const char *)zeros, sizeof *zeros},
                              (fm_record_place){0}, &error));
    assert_error(&error, "--sum");
    methods->drop(packer);
    fm_sink_free(&sink);
    close(descriptor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_llmc_file_holds_under_two_to_the_31_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
