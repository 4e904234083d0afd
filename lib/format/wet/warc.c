#include "format/wet/warc.h"

#include "format/input.h"
#include "text/number.h"

#include <inttypes.h>
#include <strings.h>

enum {
    LONGEST_HEADER = 1 << 20,
};

#define CUT_SHORT "so the file was cut short; get the whole file"

static void note_field(fm_warc_record *record, fm_span line)
{
    static const char *const names[FM_WARC_FIELDS] = {
        [FM_WARC_ID] = "WARC-Record-ID", [FM_WARC_URL] = "WARC-Target-URI",
        [FM_WARC_DATE] = "WARC-Date",    [FM_WARC_LANGUAGE] = "WARC-Identified-Content-Language",
        [FM_WARC_TYPE] = "WARC-Type",    [FM_WARC_LENGTH] = "Content-Length",
    };
    const size_t colon = fm_span_find(line, ':');
    for (size_t i = 0; i < FM_WARC_FIELDS; i++) {
        if (colon == strlen(names[i]) && strncasecmp(line.data, names[i], colon) == 0) {
            record->fields[i] = fm_span_trim(fm_span_after(line, colon + 1));
        }
    }
}

/* The header's size with its empty line, or 0 if it does not end in the text. */
static size_t read_header(fm_span text, fm_warc_record *record)
{
    *record = (fm_warc_record){.start = text.data};
    fm_span rest = {text.data, FM_MIN(text.size, (size_t)LONGEST_HEADER)};
    for (size_t end = 0; (end = fm_span_find(rest, '\n')) != FM_NONE;) {
        const fm_span line = {rest.data, end};
        rest = fm_span_after(rest, end + 1);
        if (end == 0 || fm_span_is(line, "\r")) {
            return (size_t)(rest.data - text.data);
        }
        note_field(record, line);
    }
    return 0;
}

static bool is_line_end(char byte)
{
    return byte == '\r' || byte == '\n';
}

static bool check_header(fm_span text, size_t size, bool final, fm_error *error)
{
    if (memcmp(text.data, "WARC/", FM_MIN(text.size, strlen("WARC/"))) != 0) {
        return fm_fail(
            error,
            "a WET record starts with WARC/, not '%s'; the file is damaged, or is of "
            "another format, which -f names",
            FM_SHOW(((fm_span){text.data, FM_MIN(text.size, fm_span_find(text, '\n'))})));
    }
    if (size == 0 && text.size >= LONGEST_HEADER) {
        return fm_fail(error, "this record's header has no end, so the file is damaged");
    }
    return size > 0 || !final || fm_fail(error, "this record ends in its header, " CUT_SHORT);
}

/* `after` is all that follows the header. */
static bool check_length(const fm_warc_record *record, fm_span after, bool final,
                         uint64_t max_record, uint64_t *length, fm_error *error)
{
    const fm_span stated = record->fields[FM_WARC_LENGTH];
    if (stated.size == 0 || !fm_parse_unsigned(stated, length) ||
        record->fields[FM_WARC_TYPE].size == 0) {
        return fm_fail(error, "this record needs a WARC-Type and a number for its Content-Length, "
                              "so the file is damaged");
    }
    if (*length > max_record) {
        return fm_refuse_long_record(max_record, error);
    }
    if (*length < after.size && !is_line_end(after.data[*length])) {
        return fm_fail(error,
                       "this record does not end after its Content-Length of %" PRIu64
                       " bytes, so the file is damaged, or its line ends were changed",
                       *length);
    }
    return *length <= after.size || !final ||
           fm_fail(error, "this record has %zu of its %" PRIu64 " bytes, " CUT_SHORT, after.size,
                   *length);
}

fm_next fm_warc_take(fm_span *rest, bool final, uint64_t max_record, fm_warc_record *record,
                     fm_error *error)
{
    while (rest->size > 0 && is_line_end(rest->data[0])) {
        *rest = fm_span_after(*rest, 1);
    }
    if (rest->size == 0) {
        return FM_NEXT_END;
    }
    const size_t header = read_header(*rest, record);
    const fm_span after = fm_span_after(*rest, header);
    uint64_t length = 0;
    if (!check_header(*rest, header, final, error) ||
        (header > 0 && !check_length(record, after, final, max_record, &length, error))) {
        return FM_NEXT_FAILED;
    }
    if (header == 0 || (length >= after.size && !final)) {
        return FM_NEXT_END;
    }
    record->block = (fm_span){after.data, (size_t)length};
    *rest = fm_span_after(after, (size_t)length);
    return FM_NEXT_ITEM;
}
