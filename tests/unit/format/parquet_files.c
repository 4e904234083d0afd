/* Files that no writer at hand makes, composed here: odd schemas, odd codecs and false sizes. */
#include "format/parquet/reader.h"
#include "format/parquet/thrift.h"
#include "os/descriptor.h"
#include "unit.h"

#include <lz4frame.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const char *name;
    fm_parquet_repetition repetition;
    int children; /* 0 for the one column, of int32 */
    fm_parquet_converted converted;
} element;

/* One row in one page. */
typedef struct {
    element elements[4];
    fm_span page;
    int levels;
    fm_parquet_codec codec;
    int size; /* 0 for that of the page */
} recipe;

#define BYTES(text)            \
    {                          \
        text, sizeof(text) - 1 \
    }

static void add_page(fm_buffer *out, const recipe *made)
{
    fm_thrift_writer header = {.out = out};
    fm_thrift_add_i32(&header, 1, FM_PAGE_DATA);
    fm_thrift_add_i32(&header, 2, made->size != 0 ? made->size : (int)made->page.size);
    fm_thrift_add_i32(&header, 3, (int)made->page.size);
    fm_thrift_writer details = fm_thrift_add_struct(&header, 5);
    fm_thrift_add_i32(&details, 1, made->levels);
    fm_thrift_add_i32(&details, 2, FM_ENCODING_PLAIN);
    fm_thrift_add_i32(&details, 3, FM_ENCODING_RLE);
    fm_thrift_add_i32(&details, 4, FM_ENCODING_RLE);
    fm_thrift_end(&details);
    fm_thrift_end(&header);
    fm_buffer_add_span(out, made->page);
}

static void add_element(fm_buffer *out, element given)
{
    fm_thrift_writer writer = {.out = out};
    require(given.name != NULL);
    if (given.children == 0) {
        fm_thrift_add_i32(&writer, 1, FM_PHYSICAL_INT32);
    }
    fm_thrift_add_i32(&writer, 3, (int)given.repetition);
    fm_thrift_add_binary(&writer, 4, fm_span_of(given.name));
    fm_thrift_add_i32(&writer, 5, given.children);
    if (given.converted != 0) {
        fm_thrift_add_i32(&writer, 6, given.converted);
    }
    fm_thrift_end(&writer);
}

static void add_footer(fm_buffer *out, const recipe *made)
{
    const size_t start = out->size;
    size_t count = 1;
    while (made->elements[count - 1].children > 0) {
        count++;
    }
    fm_thrift_writer footer = {.out = out};
    fm_thrift_add_list(&footer, 2, FM_THRIFT_STRUCT, count + 1);
    add_element(out, (element){"root", .children = 1});
    for (size_t i = 0; i < count; i++) {
        add_element(out, made->elements[i]);
    }
    fm_thrift_add_list(&footer, 4, FM_THRIFT_STRUCT, 1);
    fm_thrift_writer group = {.out = out};
    fm_thrift_add_list(&group, 1, FM_THRIFT_STRUCT, 1);
    fm_thrift_writer chunk = {.out = out};
    fm_thrift_writer details = fm_thrift_add_struct(&chunk, 3);
    fm_thrift_add_i32(&details, 4, (int)made->codec);
    fm_thrift_add_i64(&details, 5, (uint64_t)made->levels);
    fm_thrift_add_i64(&details, 9, FM_PARQUET_MAGIC_SIZE);
    fm_thrift_end(&details);
    fm_thrift_end(&chunk);
    fm_thrift_add_i64(&group, 3, 1);
    fm_thrift_end(&group);
    fm_thrift_end(&footer);
    fm_add_little_endian(out, out->size - start, FM_PARQUET_LENGTH_SIZE);
}

/* `expected` is the row, or part of the error. */
static void assert_reads(recipe made, const char *expected)
{
    fm_buffer bytes = {0};
    fm_buffer_add_text(&bytes, FM_PARQUET_MAGIC);
    add_page(&bytes, &made);
    add_footer(&bytes, &made);
    fm_buffer_add_text(&bytes, FM_PARQUET_MAGIC);
    const fm_parquet_file file = {memfd_create("made", 0), 0, bytes.size, 1 << 20, NULL};
    require(fm_write_all(file.descriptor, fm_buffer_span(&bytes)));
    fm_buffer_clear(&bytes);
    fm_error error;
    fm_parquet_rows *rows = NULL;
    fm_parquet_reader reader;
    if (fm_parquet_open(&reader, &file, &error) &&
        fm_parquet_start(&reader, &(fm_row_request){0}, &error) &&
        fm_parquet_cut(&reader, 1000, &rows, &error) == FM_NEXT_ITEM) {
        fm_parquet_add_rows(rows, &bytes);
    }
    if (rows != NULL && !rows->failed) {
        assert_span((fm_span){bytes.data, bytes.size - 1}, expected);
    } else {
        assert_error(rows != NULL ? &rows->error : &error, expected);
    }
    fm_parquet_rows_free(rows);
    fm_parquet_close(&reader);
    fm_buffer_free(&bytes);
    close(file.descriptor);
}

static void old_lists_follow_the_rules_of_compatibility(void **state)
{
    (void)state;
    const fm_span two = BYTES("\2\0\0\0\3\2"
                              "\2\0\0\0\4\1"
                              "\7\0\0\0\10\0\0\0");
    const element list = {"a", FM_REPETITION_REQUIRED, 1, FM_CONVERTED_LIST};
    const element value = {.name = "n"};
    static const char *const wrappers[][2] = {{"array", "{\"a\":[{\"n\":7},{\"n\":8}]}"},
                                              {"a_tuple", "{\"a\":[{\"n\":7},{\"n\":8}]}"},
                                              {"bag", "{\"a\":[7,8]}"}};
    for (size_t i = 0; i < FM_COUNT(wrappers); i++) {
        const element wrapper = {wrappers[i][0], FM_REPETITION_REPEATED, .children = 1};
        assert_reads((recipe){{list, wrapper, value}, two, .levels = 2}, wrappers[i][1]);
    }
    const element repeated = {"a", .repetition = FM_REPETITION_REPEATED};
    assert_reads((recipe){{list, repeated}, two, .levels = 2}, "{\"a\":[7,8]}");
    assert_reads((recipe){{repeated}, two, .levels = 2}, "{\"a\":[7,8]}");
    assert_reads((recipe){{list, value}, two, .levels = 2}, "schema cannot be read");
}

static void codecs_are_read_or_refused_by_name(void **state)
{
    (void)state;
    char frame[128];
    const size_t size = LZ4F_compressFrame(frame, sizeof frame, "\7\0\0", 4, NULL);
    recipe made = {{{.name = "n"}}, {frame, size}, 1, FM_PARQUET_LZ4, 4};
    assert_reads(made, "{\"n\":7}");
    made.codec = FM_PARQUET_LZO;
    assert_reads(made, "row 1, column .n: it is compressed with LZO");
    made.codec = FM_PARQUET_SNAPPY;
    assert_reads(made, "cannot be decompressed");
}

static void sizes_that_are_only_claimed_are_refused(void **state)
{
    (void)state;
    assert_reads((recipe){{{.name = "n"}}, BYTES("x"), 1, FM_PARQUET_ZSTD, INT32_MAX},
                 "over the limit");
    assert_reads((recipe){{{.name = "n"}}, BYTES("\7\0"), .levels = 1}, "too few values");
    assert_reads((recipe){{{.name = "n"}}, BYTES("\7\0\0\0"), .levels = 2}, "2 values for 1 rows");
    /* One list of two thousand million nulls, in runs of a few bytes. */
    const fm_span nulls = BYTES("\10\0\0\0\2\0\xfe\xff\xff\xff\x0f\1"
                                "\6\0\0\0\xfe\xff\xff\xff\x0f\1");
    assert_reads((recipe){{{"a", FM_REPETITION_REPEATED, .children = 1},
                           {"n", .repetition = FM_REPETITION_OPTIONAL}},
                          nulls,
                          .levels = INT32_MAX},
                 "row 1, column .a[].n: the row is over the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_lists_follow_the_rules_of_compatibility),
        cmocka_unit_test(codecs_are_read_or_refused_by_name),
        cmocka_unit_test(sizes_that_are_only_claimed_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
