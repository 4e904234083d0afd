/*
 * The JSON scanner validates a value and lists its nodes (see node.h). It accepts RFC 8259 in valid
 * UTF-8, plus what Python writes: NaN, Infinity, -Infinity and escaped lone surrogates.
 *
 * A zeroed scanner is ready. It reuses its memory, so scanning a record allocates nothing, and each
 * scan ends the life of the last one's nodes. An error has no source, and its line counts from the
 * start of the text: see fm_error_locate. Only running out of memory has no line.
 */
#ifndef FM_JSON_SCAN_H
#define FM_JSON_SCAN_H

#include "json/node.h"

enum {
    FM_JSON_MAX_DEPTH = 1024,
};

typedef struct {
    fm_json *nodes;
    size_t capacity;
    uint32_t outer_depth; /* containers around the text, which count towards the limit */
    size_t used;          /* bytes up to the end of the value */
    uint64_t line_ends;   /* in those bytes */
    bool ran_out;         /* the scan failed because the text ended */
} fm_scanner;

typedef enum {
    FM_SCAN_FAILED,
    FM_SCAN_INCOMPLETE, /* scan again with more text */
    FM_SCAN_DONE,
} fm_scan_status;

/* Scans the first value of `text` into scanner->nodes. `final` says that no text follows. */
fm_scan_status fm_json_scan(fm_scanner *scanner, fm_span text, bool final, fm_error *error);

/* Scans a text that must be one value, white space aside. NULL on failure. */
const fm_json *fm_json_parse(fm_scanner *scanner, fm_span text, fm_error *error);

/* What follows the number that starts here, by RFC 8259; NULL if none does. */
const char *fm_json_skip_number(const char *at, const char *end);

/* Whether the whole text is a number by RFC 8259, so not 007, .5 or NaN. */
bool fm_json_is_number(fm_span text);

void fm_scanner_free(fm_scanner *scanner);

#endif
