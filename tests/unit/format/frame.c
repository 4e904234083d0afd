/* Framing, fed in pieces of every size, against libcsv and a plain search on seeded random text. */
#include "unit.h"

#include <csv.h>

#include "format/lines/frame.h"
#include "format/table/cells.h"

static void add_random_cell(fm_buffer *out, fm_random *random)
{
    static const char *const plain[] = {"a", " ", "x\"", "\xff",
                                        "a cell that fills most of a block of sixty-four bytes"};
    static const char *const quoted[] = {"a", ",", "\"\"", "\n", "\r\n", "\r", " "};
    const bool quotes = fm_random_below(random, 2) == 0;
    fm_buffer_add(out, "\"", quotes);
    for (uint64_t count = fm_random_below(random, 4); count > 0; count--) {
        fm_buffer_add_text(out, quotes ? quoted[fm_random_below(random, FM_COUNT(quoted))]
                                       : plain[fm_random_below(random, FM_COUNT(plain))]);
    }
    fm_buffer_add(out, "\"", quotes);
}

static void add_random_table(fm_buffer *out, fm_random *random)
{
    static const char *const ends[] = {",", ",", "\n", "\r\n", "\r"};
    for (uint64_t count = fm_random_below(random, 60); count > 0; count--) {
        add_random_cell(out, random);
        fm_buffer_add_text(out, ends[fm_random_below(random, FM_COUNT(ends))]);
    }
    add_random_cell(out, random);
}

static void list_cell(void *bytes, size_t size, void *listing)
{
    fm_buffer_add(listing, bytes, size);
    fm_buffer_add_text(listing, "<cell>");
}

static void list_row(int terminator, void *listing)
{
    (void)terminator;
    fm_buffer_add_text(listing, "<row>");
}

static int no_space(unsigned char byte)
{
    (void)byte;
    return 0;
}

static void list_by_libcsv(fm_span text, fm_buffer *listing)
{
    struct csv_parser parser;
    require(csv_init(&parser, 0) == 0);
    csv_set_space_func(&parser, no_space);
    require(csv_parse(&parser, text.data, text.size, list_cell, list_row, listing) == text.size);
    csv_fini(&parser, list_cell, list_row, listing);
    csv_free(&parser);
}

typedef void record_visitor(fm_span text, fm_record record, fm_buffer *listing);

/* Shows the framer a few more bytes at a time, and takes a few records at a time. */
static void frame_in_pieces(fm_framer framer, fm_span text, fm_random *random,
                            record_visitor *visit, fm_buffer *listing)
{
    fm_record records[5];
    fm_error error;
    for (size_t start = 0, shown = 0; start < text.size;) {
        const fm_span window = {text.data + start, shown - start};
        fm_frames frames = {.records = records,
                            .capacity = 1 + fm_random_below(random, FM_COUNT(records))};
        require(fm_frame(&framer, window, shown == text.size, &frames, &error));
        for (size_t i = 0; i < frames.count; i++) {
            visit(text, records[i], listing);
        }
        if (frames.count == 0 && shown == text.size) {
            visit(text, (fm_record){window, framer.line}, listing);
            break;
        }
        const size_t more = 1 + fm_random_below(random, fm_random_below(random, 2) == 0 ? 3 : 200);
        start += frames.used;
        shown = frames.count > 0 ? shown : FM_MIN(text.size, shown + more);
    }
}

static void list_cells(fm_span text, fm_record record, fm_buffer *listing)
{
    uint64_t line = 1;
    for (const char *at = text.data; at < record.bytes.data; at++) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    assert_int_equal(record.line, line);
    const fm_span row = fm_without_line_end(record.bytes);
    fm_cells cells = {0};
    fm_error error;
    require(fm_cells_split(&cells, row, &error));
    assert_int_equal(fm_row_is_blank(row, &(fm_dialect){fm_separator_of(','), .quotes = true}),
                     fm_cells_filled_width(&cells) == 0);
    for (size_t i = 0; row.size > 0 && i < cells.count; i++) {
        fm_buffer_add_span(listing, cells.items[i]);
        fm_buffer_add_text(listing, i + 1 < cells.count ? "<cell>" : "<cell><row>");
    }
    fm_cells_free(&cells);
}

static void list_line(fm_span text, fm_record record, fm_buffer *listing)
{
    assert_int_equal(record.line,
                     1 + fm_span_count(fm_span_between(text.data, record.bytes.data), '\n'));
    assert_true(fm_span_find(record.bytes, '\n') >= record.bytes.size - 1);
    fm_buffer_add_span(listing, record.bytes);
}

static void rows_and_lines_end_where_they_should(void **state)
{
    (void)state;
    fm_random random = {1};
    for (int round = 0; round < 3000; round++) {
        fm_buffer text = {0};
        fm_buffer expected = {0};
        fm_buffer rows = {0};
        fm_buffer lines = {0};
        add_random_table(&text, &random);
        list_by_libcsv(fm_buffer_span(&text), &expected);
        frame_in_pieces(
            (fm_framer){'\n', {fm_separator_of(','), true, .cr_ends_line = true}, .line = 1},
            fm_buffer_span(&text), &random, list_cells, &rows);
        assert_span(fm_buffer_span(&rows), fm_buffer_text(&expected));
        frame_in_pieces((fm_framer){'\n', .line = 1}, fm_buffer_span(&text), &random, list_line,
                        &lines);
        assert_span(fm_buffer_span(&lines), fm_buffer_text(&text));
        fm_buffer_free(&text);
        fm_buffer_free(&expected);
        fm_buffer_free(&rows);
        fm_buffer_free(&lines);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_and_lines_end_where_they_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
