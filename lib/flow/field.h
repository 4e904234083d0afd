/*
 * One value out of a decoder's record, by a FIELD: a column's name or number, a top-level
 * key, or a path. On a table, the path .a.b means the column a.b. None or several is an error that
 * lists what is there. Errors are left to be located. A field has scratch of its own, so each
 * thread needs its own.
 */
#ifndef FM_FLOW_FIELD_H
#define FM_FLOW_FIELD_H

#include "format/decoder.h"
#include "json/path.h"

typedef struct {
    const char *text; /* borrowed */
    fm_path path;
    size_t column; /* FM_NONE until it has been looked up */
    fm_json_list matches;
    fm_scanner scanner;
    fm_buffer scratch;
} fm_field;

/* Lasts until the next record or the field's next use. */
typedef struct {
    const fm_json *json; /* NULL for a table's cell */
    fm_span label;
} fm_field_value;

/* Free the field after a failure too. */
bool fm_field_parse(fm_field *field, const char *text, fm_error *error);
void fm_field_free(fm_field *field);

/* Whether the path does not go into a list, so that lists may be binary: see number_lists.h. */
bool fm_field_takes_lists(const char *text);

/*
 * The label is a cell's or string's decoded text, or any other value's canonical JSON. So the
 * number 7 has the same label in CSV and JSON, with quotes or without.
 */
bool fm_field_find(fm_field *field, fm_decoder *decoder, fm_field_value *value, fm_error *error);

/*
 * A finite number that is not negative, which may be written in a cell or string. With
 * `arrays_count`, an array stands for its length, also when a cell holds it as text.
 */
bool fm_field_amount(fm_field *field, fm_decoder *decoder, bool arrays_count, double *amount,
                     fm_error *error);

/* An array, which may be written in a cell or string; or NULL. It lasts as a value does, and
 * may stand for a binary list. */
const fm_json *fm_field_array(fm_field *field, fm_decoder *decoder, fm_error *error);

#endif
