/* The WET reader, on any bytes: its records are JSON, and do not depend on the size of blocks. */
#include "fuzz.h"

#include "flow/reader.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

static void transcribe(const char *path, size_t block_size, fm_buffer *out)
{
    fm_reporter silent = {0};
    const fm_input input = {.paths = &path,
                            .path_count = 1,
                            .format = FM_FORMAT_WET,
                            .block_size = block_size,
                            .reporter = &silent};
    fm_reader reader;
    fm_error error;
    fm_next next = FM_NEXT_FAILED;
    const bool is_open = fm_reader_open(&reader, &input, &error);
    while (is_open && (next = fm_reader_next(&reader, &error)) == FM_NEXT_ITEM) {
        const fm_json *page = fm_decode_value(fm_reader_decode(&reader), &error);
        expect(page != NULL && page->count == 5);
        fm_buffer_add_format(out, "%" PRIu64, fm_reader_line(&reader));
        fm_buffer_add_span(out, reader.record->bytes);
    }
    if (next == FM_NEXT_FAILED) {
        expect_message(&error);
        fm_buffer_add_format(out, "%" PRIu64 " %s", error.line, error.text);
    }
    fm_reader_close(&reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("wet", 0);
    expect(file >= 0 && write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    fm_buffer whole = {0};
    fm_buffer in_pieces = {0};
    transcribe(path, 0, &whole);
    transcribe(path, 1, &in_pieces);
    expect(fm_span_equal(fm_buffer_span(&whole), fm_buffer_span(&in_pieces)));
    fm_buffer_free(&whole);
    fm_buffer_free(&in_pieces);
    close(file);
    return 0;
}
