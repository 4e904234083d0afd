/* Framing, cells and layout. The first byte chooses the options, and the rest is the file. */
#include "fuzz.h"

#include "flow/reader.h"
#include "os/descriptor.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    SEPARATOR_BITS = 3,
    AS_TSV = 4,
    NO_HEADER = 8,
    BY_CONTENT = 16,
    NUMBERS = 32,
    SEPARATOR_GIVEN = 64,
    HEADER_ROW_GIVEN = 128,
    ODD_DIALECT = NUMBERS | SEPARATOR_GIVEN, /* comments, escapes, and mostly a long separator */
};

/* Cells that are quoted again must split into the same cells. */
static void check_cells(fm_span row, const fm_framer *framer)
{
    const fm_dialect *dialect = &framer->dialect;
    fm_cells cells = {0};
    fm_cells again = {0};
    fm_buffer written = {0};
    fm_error error;
    expect(fm_cells_split_row(&cells, row, dialect, &error));
    expect(dialect->quotes || dialect->separator.size > 1 ||
           cells.count == fm_span_count(row, dialect->separator.text[0]) + 1);
    const bool is_comment = row.size > 0 && fm_is_comment(row, dialect);
    expect(is_comment || fm_row_is_blank(row, dialect) == (fm_cells_filled_width(&cells) == 0));
    for (size_t i = 0; i < cells.count; i++) {
        fm_buffer_add(&written, ",", i > 0);
        if (fm_cell_needs_quotes(cells.items[i], ',')) {
            fm_cell_add_quoted(&written, cells.items[i]);
        } else {
            fm_buffer_add_span(&written, cells.items[i]);
        }
    }
    expect(fm_cells_split(&again, fm_buffer_span(&written), &error));
    expect(again.count == cells.count);
    for (size_t i = 0; i < cells.count; i++) {
        expect(fm_span_equal(cells.items[i], again.items[i]));
    }
    /* The framer and the splitter agree that the row ends outside quotes. */
    fm_buffer_clear(&written);
    fm_buffer_add_span(&written, row);
    fm_buffer_add_span(&written, fm_separator_span(&dialect->separator));
    expect(fm_cells_split_row(&again, fm_buffer_span(&written), dialect, &error));
    expect(is_comment || again.count == cells.count + 1);
    fm_buffer_free(&written);
    fm_cells_free(&again);
    fm_cells_free(&cells);
}

/* Frames a text that arrives `piece` bytes at a time, and notes each record and any fault. */
static void frame(fm_framer framer, fm_span text, size_t piece, fm_buffer *notes)
{
    fm_record records[3];
    fm_error error;
    size_t start = 0;
    for (size_t end = FM_MIN(piece, text.size);;) {
        fm_frames frames = {.records = records, .capacity = FM_COUNT(records)};
        const fm_span window = {text.data + start, end - start};
        if (!fm_frame(&framer, window, end == text.size, &frames, &error)) {
            expect_message(&error);
            fm_buffer_add(notes, &error.line, sizeof error.line);
            return;
        }
        if (frames.count == 0 && end == text.size) {
            check_cells(window, &framer);
            return;
        }
        for (size_t i = 0; i < frames.count; i++) {
            expect(records[i].bytes.data == text.data + start);
            start += records[i].bytes.size;
            fm_buffer_add(notes, &records[i], sizeof records[i]);
            if (piece == text.size) {
                check_cells(fm_without_line_end(records[i].bytes), &framer);
            }
        }
        expect(text.data + start == window.data + frames.used);
        end = frames.count > 0 ? end : FM_MIN(end + piece, text.size);
    }
}

static void check_framing(const fm_framer *framer, fm_span text)
{
    fm_buffer whole = {0};
    fm_buffer pieces = {0};
    frame(*framer, text, text.size, &whole);
    frame(*framer, text, 1 + text.size % 7, &pieces);
    expect(fm_span_equal(fm_buffer_span(&whole), fm_buffer_span(&pieces)));
    fm_buffer_free(&whole);
    fm_buffer_free(&pieces);
}

/* Every row that the reader takes is valid JSON, and comes after the one before. */
static void check_reading(fm_input input, fm_span text)
{
    const int file = memfd_create("table", 0);
    expect(file >= 0 && fm_write_all(file, text));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    fm_reporter reporter = {0};
    input.paths = (const char *const[]){path};
    input.path_count = 1;
    input.reporter = &reporter;

    fm_reader reader;
    fm_scanner scanner = {0};
    fm_buffer value = {0};
    fm_error error;
    fm_next next = FM_NEXT_FAILED;
    uint64_t line = 0;
    bool ok = fm_reader_open(&reader, &input, &error);
    while (ok && (next = fm_reader_next(&reader, &error)) == FM_NEXT_ITEM) {
        expect(!fm_format_is_table(reader.format) || fm_reader_line(&reader) > line);
        line = fm_reader_line(&reader);
        fm_buffer_clear(&value);
        ok = fm_decode_into(fm_reader_decode(&reader), &value, &error) ||
             fm_reader_locate(&reader, &error);
        expect(!ok || fm_json_parse(&scanner, fm_buffer_span(&value), &error) != NULL);
    }
    if (next != FM_NEXT_END) {
        expect_message(&error);
        expect(error.kind == FM_ERROR_USAGE || strcmp(error.source, path) == 0);
    }
    fm_reader_close(&reader);
    fm_buffer_free(&value);
    fm_scanner_free(&scanner);
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) {
        return 0;
    }
    const uint8_t choice = data[0];
    const fm_span text = {(const char *)data + 1, size - 1};
    const bool is_odd = (choice & ODD_DIALECT) == ODD_DIALECT;
    const fm_separator separator = is_odd && choice & SEPARATOR_BITS
                                       ? (fm_separator){",,", 2}
                                       : fm_separator_of(",;\t|"[choice & SEPARATOR_BITS]);
    const fm_dialect dialect = {separator, .quotes = !(choice & AS_TSV),
                                .escape = is_odd ? '\\' : 0, .comment = is_odd ? '#' : 0,
                                .cr_ends_line = choice & NO_HEADER};
    check_framing(&(fm_framer){'\n', dialect, .line = 1}, text);
    const fm_table_settings table = {
        .separator = choice & SEPARATOR_GIVEN ? separator : (fm_separator){.size = 0},
        .header_row = choice & HEADER_ROW_GIVEN ? 3 : 0,
        .no_header = choice & NO_HEADER,
        .comment = dialect.comment,
        .escape = dialect.escape,
        .numbers = choice & NUMBERS,
        .decimal_comma = is_odd,
        .nulls = {"NA"},
        .null_count = is_odd};
    check_reading((fm_input){.table = table,
                             .fallback = choice & AS_TSV ? FM_FORMAT_TSV : FM_FORMAT_CSV,
                             .by_content = choice & BY_CONTENT},
                  text);
    return 0;
}
