/* WET files: the text of a crawl's pages. The main thread frames them, and any makes the JSON. */
#include "format/portion.h"
#include "format/wet/warc.h"
#include "text/utf8.h"
#include "json/write.h"

#include <stdlib.h>

#define USE_THE_WET "use its WET file, which holds the pages' text"

/* What a file has had so far. */
typedef struct {
    bool has_page;
    bool has_other; /* record, besides the one that describes the file */
} contents;

static bool open_file(fm_input_file *file, fm_error *error)
{
    file->state = calloc(1, sizeof(contents));
    return file->state != NULL || fm_fail_memory(error);
}

static void close_file(fm_input_file *file)
{
    free(file->state);
}

static bool has_type(const fm_warc_record *record, const char *type)
{
    return fm_span_is(record->fields[FM_WARC_TYPE], type);
}

/* Leaves `rest` after the records that are whole and sound, once those are about enough. */
static bool frame(fm_input_file *file, fm_span *rest, fm_error *error)
{
    const fm_source *source = file->source;
    contents *had = file->state;
    while (source->window.size - rest->size < file->wanted) {
        fm_warc_record record;
        const fm_next next =
            fm_warc_take(rest, source->ended, file->input->max_record, &record, error);
        if (next != FM_NEXT_ITEM) {
            return next == FM_NEXT_END;
        }
        if (has_type(&record, "response")) {
            *rest = fm_span_between(record.start, rest->data + rest->size);
            return fm_fail(error,
                           "this is a WARC file of pages as they were sent, in HTML; " USE_THE_WET);
        }
        had->has_page |= has_type(&record, "conversion");
        had->has_other |= !has_type(&record, "warcinfo");
    }
    return true;
}

/* A fault is met again by the next cut, when the records before it have gone. */
static fm_cutting cut(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    const fm_source *source = file->source;
    const contents *had = file->state;
    portion->framer = file->layout.framer;
    if (fm_file_wants_more(file)) {
        return FM_CUT_NEEDS_MORE;
    }
    fm_span rest = source->window;
    const bool is_sound = frame(file, &rest, error);
    if (rest.size < source->window.size) {
        return fm_cut_at(file, portion, source->window.size - rest.size, 0, error) ? FM_CUT_MADE
                                                                                   : FM_CUT_FAILED;
    }
    if (!is_sound) {
        error->line = 1;
        return FM_CUT_FAILED;
    }
    if (source->ended && had->has_other && !had->has_page) {
        fm_fail_at(error, source->name, 0,
                   "is a WARC file with no conversion record; " USE_THE_WET);
        return FM_CUT_FAILED;
    }
    return source->ended ? FM_CUT_ENDED : FM_CUT_NEEDS_MORE;
}

static void add_page(fm_buffer *out, fm_warc_record *record)
{
    static const char *const keys[] = {[FM_WARC_ID] = "id",
                                       [FM_WARC_URL] = "url",
                                       [FM_WARC_DATE] = "date",
                                       [FM_WARC_LANGUAGE] = "language"};
    /* WARC 1.0's grammar put a URL in angle brackets, and wget followed it. */
    fm_span *url = &record->fields[FM_WARC_URL];
    if (fm_span_starts_with(*url, "<") && fm_span_ends_with(*url, ">")) {
        *url = (fm_span){url->data + 1, url->size - 2};
    }
    fm_buffer_add_byte(out, '{');
    for (size_t i = 0; i < FM_COUNT(keys); i++) {
        fm_json_add_key(out, keys[i]);
        if (record->fields[i].size == 0) {
            fm_buffer_add_text(out, "null");
        } else {
            fm_json_add_string(out, record->fields[i]);
        }
    }
    fm_json_add_key(out, "text");
    fm_json_add_string(out, record->block);
    fm_buffer_add_text(out, "}\n");
}

/* Under --bad-records the page is made all the same, and is set aside when it is decoded. */
static bool check_page(const fm_portion *portion, fm_span page, fm_error *error)
{
    const size_t valid = portion->facts.input->skips_bad ? page.size : fm_utf8_valid_size(page);
    return valid == page.size ||
           fm_fail_at(error, NULL,
                      portion->framer.line + fm_span_count((fm_span){page.data, valid}, '\n'),
                      "the byte 0x%02x is not UTF-8; --bad-records FILE sets such pages aside",
                      (uint8_t)page.data[valid]);
}

static fm_next find(fm_portion *portion, fm_decoder *decoder, fm_error *error)
{
    (void)decoder;
    fm_buffer *pages = &portion->changed;
    fm_span rest = fm_span_after(portion->text, portion->used);
    if (rest.size == 0) {
        return FM_NEXT_END;
    }
    const char *counted = rest.data;
    fm_warc_record record;
    bool ok = true;
    while (ok && fm_warc_take(&rest, true, UINT64_MAX, &record, error) == FM_NEXT_ITEM) {
        portion->framer.line += fm_span_count(fm_span_between(counted, record.start), '\n');
        counted = record.start;
        if (has_type(&record, "conversion")) {
            const size_t start = pages->size;
            add_page(pages, &record);
            ok = check_page(portion, fm_span_between(record.start, rest.data), error) &&
                 fm_buffer_check(pages, error) &&
                 fm_portion_add(portion,
                                (fm_record){{NULL, pages->size - start}, portion->framer.line},
                                error);
        }
    }
    portion->framer.line += fm_span_count(fm_span_between(counted, rest.data), '\n');
    fm_portion_take_changed(portion);
    return ok ? FM_NEXT_ITEM : FM_NEXT_FAILED;
}

const fm_format_methods fm_wet_format = {
    .extensions = {".wet", ".warc"},
    .holds_json = true,
    .open = open_file,
    .cut = cut,
    .close = close_file,
    .find = find,
};
