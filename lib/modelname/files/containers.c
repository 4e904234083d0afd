#include "modelname/files/containers.h"

#include "base/buffer.h"
#include "text/number.h"
#include "json/scan.h"
#include "json/value.h"

enum {
    ZIP_END_SIZE = 22, /* its last two bytes count a comment that ends the file */
    ZIP_LONGEST_COMMENT = 0xffff,
    HDF5_VERSION_AT = 8,
    HDF5_OPEN_FOR_WRITING = 1,
    SAFETENSORS_HEADER_AT = 8,
    SAFETENSORS_LONGEST_HEADER = 100000000, /* the library's own limit */
};

bool fm_zip_is_cut(fm_file_window *window)
{
    static const char end[] = "PK\x05\x06";
    if (!fm_file_window_starts_as(window, "PK\x03\x04")) {
        return false;
    }
    const size_t size = (size_t)FM_MIN(window->size, ZIP_END_SIZE + ZIP_LONGEST_COMMENT);
    const fm_span tail = fm_file_window_at(window, window->size - size, size);
    for (size_t comment = 0; comment + ZIP_END_SIZE <= tail.size; comment++) {
        const uint8_t *record = (const uint8_t *)tail.data + tail.size - ZIP_END_SIZE - comment;
        if (memcmp(record, end, strlen(end)) == 0 &&
            record[ZIP_END_SIZE - 2] + ((size_t)record[ZIP_END_SIZE - 1] << 8) == comment) {
            return false;
        }
    }
    return true;
}

/*
 * The superblock states the file's length, but only once the file is closed. A killed writer leaves
 * the length of an empty file there, and the flag that says it is open.
 */
bool fm_hdf5_is_cut(fm_file_window *window)
{
    /* Where each version of the superblock has its fields. The length is the third address. */
    static const struct {
        uint8_t address_width, flags, addresses;
    } places[] = {{13, 20, 24}, {13, 20, 28}, {9, 11, 12}, {9, 11, 12}};
    uint64_t version = 0;
    uint64_t width = 0;
    uint64_t flags = 0;
    uint64_t length = 0;
    if (!fm_file_window_starts_as(window, "\x89HDF\r\n\x1a\n")) {
        return false;
    }
    if (!fm_file_window_number(window, HDF5_VERSION_AT, 1, &version)) {
        return true;
    }
    if (version >= FM_COUNT(places)) {
        return false;
    }
    return !fm_file_window_number(window, places[version].address_width, 1, &width) ||
           !fm_file_window_number(window, places[version].flags, 1, &flags) ||
           !fm_file_window_number(window, places[version].addresses + 2 * width,
                                  (size_t)FM_MIN(width, sizeof length), &length) ||
           (flags & HDF5_OPEN_FOR_WRITING) != 0 || window->size < length;
}

/* A sorted table. Its first entry has an empty key, so two zeros, and a magic number ends it. */
bool fm_tensorflow_index_is_cut(fm_file_window *window)
{
    static const uint64_t magic = 0xdb4775248b80fb57;
    uint64_t start = 0;
    uint64_t end = 0;
    fm_file_window_number(window, 0, 2, &start);
    return start == 0 &&
           (window->size < sizeof end ||
            !fm_file_window_number(window, window->size - sizeof end, sizeof end, &end) ||
            end != magic);
}

/* Each tensor has "data_offsets": [start, end], counted from the end of the header. */
static bool tensors_fit(const fm_json *header, uint64_t room)
{
    FM_JSON_EACH_KEY(key, header) {
        const fm_json *offsets =
            fm_json_get_typed(fm_json_value_of(key), "data_offsets", FM_JSON_ARRAY);
        uint64_t end = 0;
        if (offsets != NULL && offsets->count == 2 &&
            fm_parse_unsigned(fm_json_text(fm_json_after(offsets + 1)), &end) && end > room) {
            return false;
        }
    }
    return true;
}

bool fm_safetensors_is_cut(fm_file_window *window, bool *is_cut, fm_error *error)
{
    uint64_t size = 0;
    const bool has_size = fm_file_window_number(window, 0, SAFETENSORS_HEADER_AT, &size);
    *is_cut = size <= SAFETENSORS_LONGEST_HEADER;
    if (!*is_cut || !has_size || size > window->size - SAFETENSORS_HEADER_AT) {
        return true;
    }
    fm_buffer text = {0};
    for (uint64_t at = 0; at < size; at += FM_FILE_WINDOW_SIZE) {
        fm_buffer_add_span(
            &text, fm_file_window_at(window, SAFETENSORS_HEADER_AT + at, (size_t)(size - at)));
    }
    fm_scanner scanner = {0};
    bool ok = fm_buffer_check(&text, error);
    const fm_json *header = ok ? fm_json_parse(&scanner, fm_buffer_span(&text), error) : NULL;
    /* A fault in the text has a line. Running out of memory has none. */
    ok = ok && (header != NULL || error->line != 0);
    *is_cut = !fm_json_is(header, FM_JSON_OBJECT) ||
              !tensors_fit(header, window->size - SAFETENSORS_HEADER_AT - size);
    fm_scanner_free(&scanner);
    fm_buffer_free(&text);
    return ok;
}
