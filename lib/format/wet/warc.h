/*
 * The framing of a WARC file (ISO 28500): a version line, named fields, an empty line, a block of
 * Content-Length bytes, and empty lines. Lines may end in CRLF or in LF.
 */
#ifndef FM_FORMAT_WET_WARC_H
#define FM_FORMAT_WET_WARC_H

#include "base/error.h"

typedef enum {
    FM_WARC_ID,
    FM_WARC_URL,
    FM_WARC_DATE,
    FM_WARC_LANGUAGE,
    FM_WARC_TYPE,
    FM_WARC_LENGTH,
    FM_WARC_FIELDS,
} fm_warc_field;

/* All points into the text. A field that the record lacks has NULL data. */
typedef struct {
    const char *start;
    fm_span fields[FM_WARC_FIELDS];
    fm_span block;
} fm_warc_record;

/*
 * Takes the next record off `rest`. At FM_NEXT_END no whole one is left, and `rest` has lost only
 * its leading line ends. A record that is cut short is an error if the text is `final`. An error
 * has no place: the fault is in the record that `rest` then starts with.
 */
fm_next fm_warc_take(fm_span *rest, bool final, uint64_t max_record, fm_warc_record *record,
                     fm_error *error);

#endif
