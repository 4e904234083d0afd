/*
 * Any bytes as a Parquet file, or if they start with a brace, as JSON Lines to be written. What is
 * read must be JSON, and must come back the same after it has been written with its own types,
 * by way of JSON or of raw rows.
 */
#include "fuzz.h"

#include "format/parquet/parquet.h"
#include "format/parquet/types/types.h"
#include "os/descriptor.h"
#include "json/value.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_TEXT = 200000, /* a few bytes can rightly stand for millions of rows */
};

static bool open_reader(fm_parquet_reader *reader, int descriptor, bool is_raw, fm_error *error)
{
    const fm_parquet_file file = {descriptor, 0, (uint64_t)lseek(descriptor, 0, SEEK_END),
                                  MOST_TEXT, NULL};
    const bool ok = fm_parquet_open(reader, &file, error);
    const fm_row_request request = {.raw_root = is_raw ? reader->footer.schema.root : NULL};
    expect(!ok || fm_parquet_start(reader, &request, error));
    return ok;
}

static bool read_rows(fm_parquet_reader *reader, size_t size, fm_buffer *text, fm_error *error)
{
    fm_parquet_rows *rows = NULL;
    fm_next next = FM_NEXT_END;
    bool ok = true;
    while (ok && text->size < MOST_TEXT &&
           (next = fm_parquet_cut(reader, size, &rows, error)) == FM_NEXT_ITEM) {
        fm_parquet_add_rows(rows, text);
        ok = !rows->failed;
        *error = rows->error;
        fm_parquet_rows_free(rows);
    }
    if (!ok || next == FM_NEXT_FAILED) {
        expect_message(error);
    }
    return ok && next == FM_NEXT_END;
}

/* Writes the lines and reads them back, unless they are refused. */
static bool round_trip(fm_span lines, const fm_parquet_schema *model, bool trusts, fm_buffer *again)
{
    fm_error error;
    fm_sink sink;
    const int descriptor = memfd_create("written", 0);
    const fm_packing_settings settings = {.row_group_bytes = 300};
    const fm_packing_methods *packs = &fm_parquet_packing;
    fm_packing *packing = packs->open(&settings, &error);
    expect(packing != NULL &&
           fm_sink_open(&sink, descriptor, "written", &(fm_sink_options){0}, &error));
    fm_column_types types = {.schema = model == NULL ? (fm_parquet_schema){0} : *model,
                             .cover_all = true};
    const fm_input input = {.types = &types};
    const fm_record_origin origin = {&input,          &(fm_input_file){0},   trusts,
                                     .types = &types, .first_types = &types, .keeps_order = true};
    expect(packs->learn(packing, &origin, &error));
    fm_packer *packer = packs->begin(packing, &sink, &error);
    const bool ok = packer != NULL &&
                    (lines.size == 0 || packs->put(packer, lines, (fm_record_place){0}, &error)) &&
                    packs->end(packer, &error) && fm_sink_finish(&sink, &error);
    fm_parquet_reader reader = {0};
    expect(!ok || open_reader(&reader, descriptor, false, &error));
    const bool is_whole = ok && read_rows(&reader, 4096, again, &error);
    expect(is_whole || !ok || again->size >= MOST_TEXT || strstr(error.text, "limit") != NULL);
    fm_parquet_close(&reader);
    packs->drop(packer);
    packs->close(packing);
    fm_sink_free(&sink);
    close(descriptor);
    return is_whole;
}

/* Equal, except for what Parquet cannot keep: missing keys, their order, and numbers' spelling. */
static void expect_alike(const fm_json *given, const fm_json *back)
{
    expect(back != NULL && given->type == back->type);
    fm_buffer name = {0};
    if (given->type == FM_JSON_OBJECT) {
        FM_JSON_EACH_KEY(key, given) {
            expect_alike(fm_json_value_of(key), fm_json_member(back, fm_json_string(key, &name)));
        }
    } else if (given->type == FM_JSON_ARRAY) {
        expect(given->count == back->count);
        back++;
        FM_JSON_EACH_ELEMENT(element, given) {
            expect_alike(element, back);
            back = fm_json_after(back);
        }
    } else if (given->type == FM_JSON_STRING) {
        expect(fm_json_same_string(given, back));
    } else if (!fm_span_equal(fm_json_text(given), fm_json_text(back))) {
        expect(given->type == FM_JSON_NUMBER && fm_json_number(given) == fm_json_number(back));
    }
    fm_buffer_free(&name);
}

static void try_lines(fm_span lines)
{
    fm_buffer again = {0};
    fm_scanner scanners[2] = {0};
    fm_error error;
    fm_span rest = round_trip(lines, NULL, false, &again) ? fm_buffer_span(&again) : (fm_span){0};
    for (fm_span given, back; rest.size > 0 && fm_span_split(&lines, '\n', &given);) {
        expect(fm_span_split(&rest, '\n', &back));
        expect_alike(fm_json_parse(&scanners[0], given, &error),
                     fm_json_parse(&scanners[1], back, &error));
    }
    fm_scanner_free(&scanners[0]);
    fm_scanner_free(&scanners[1]);
    fm_buffer_free(&again);
}

/* `text` is what the file gives as JSON, if it gives all its rows. */
static void try_raw_rows(int descriptor, const fm_buffer *text)
{
    fm_error error;
    fm_buffer rows = {0};
    fm_buffer again = {0};
    fm_parquet_reader reader;
    expect(open_reader(&reader, descriptor, true, &error));
    if (read_rows(&reader, 700, &rows, &error)) {
        const fm_parquet_schema *model = &reader.footer.schema;
        expect(text != NULL);
        expect(!round_trip(fm_buffer_span(&rows), model, true, &again) ||
               fm_span_equal(fm_buffer_span(text), fm_buffer_span(&again)));
    } else {
        expect(text == NULL || rows.size >= MOST_TEXT || strstr(error.text, "limit") != NULL);
    }
    fm_parquet_close(&reader);
    fm_buffer_free(&rows);
    fm_buffer_free(&again);
}

static void try_file(fm_span bytes)
{
    fm_error error;
    fm_buffer text = {0};
    fm_scanner scanner = {0};
    const int descriptor = memfd_create("given", 0);
    expect(fm_write_all(descriptor, bytes));
    fm_parquet_reader reader;
    const bool is_open = open_reader(&reader, descriptor, false, &error);
    const bool is_whole = is_open && read_rows(&reader, 1 + bytes.size % 500, &text, &error);
    fm_span line;
    for (fm_span rest = fm_buffer_span(&text);
         rest.size > 0 && fm_span_split(&rest, '\n', &line);) {
        fm_error fault;
        expect(fm_json_parse(&scanner, line, &fault) != NULL ||
               strstr(fault.text, "deeper") != NULL);
    }
    for (int trusts = 0; is_whole && trusts < 2; trusts++) {
        fm_buffer again = {0};
        const fm_parquet_schema *model = &reader.footer.schema;
        /* A value that its own type forbids is given another, so only the trusted must be equal. */
        expect(!round_trip(fm_buffer_span(&text), model, trusts, &again) || !trusts ||
               fm_span_equal(fm_buffer_span(&text), fm_buffer_span(&again)));
        fm_buffer_free(&again);
    }
    if (is_open && text.size < MOST_TEXT / 2 && (is_whole || strstr(error.text, "limit") == NULL)) {
        try_raw_rows(descriptor, is_whole ? &text : NULL);
    }
    fm_parquet_close(&reader);
    fm_scanner_free(&scanner);
    fm_buffer_free(&text);
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    (size > 0 && data[0] == '{' ? try_lines : try_file)((fm_span){(const char *)data, size});
    return 0;
}
