/*
 * What a FIELD or PATH from the command line finds in a record: a column by its name or number, a
 * top-level key, or a path. On a table, the path .a.b means the column a.b. The path . is the whole
 * record, also of lines.
 *
 * It is used in one of two ways. fm_field_pick takes any number of nodes, but the field must match
 * somewhere in the input, so that a misspelt one cannot pass unnoticed. The others take one value,
 * and none or several is an error that lists what is there.
 *
 * Errors are left to be located. A field has scratch of its own, so each thread needs its own.
 */
#ifndef FM_FLOW_FIELD_H
#define FM_FLOW_FIELD_H

#include "format/decoder.h"
#include "json/path.h"

typedef struct {
    const char *text; /* borrowed */
    fm_path path;
    const fm_json *fallback; /* may be set: the one value of a record that has none */
    const char *advice;      /* may be set: ends the message that a record has none */
    fm_json_index *index;    /* may be set, and shared by many fields that look into one value */

    bool is_sliced; /* it gives made-up nodes, which last until its next use: see json/slice.h */
    bool knows_column;
    bool knows_spelling;
    fm_span spelling;    /* of its first key in the header that the chain read; or no data */
    size_t column;       /* FM_NONE if it names none */
    const fm_json *cell; /* of that column, in the last value; or NULL */
    size_t found;        /* the last time */
    bool tried;
    bool used;
    uint64_t tried_at; /* the position of the earliest value that `miss` could be about */
    fm_buffer miss;    /* what to say if it is never used */

    fm_json_list matches;
    fm_scanner scanner;
    fm_buffer scratch;
    fm_buffer slices;
    fm_buffer number;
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

/* Adds the matches to the list. `decoder` is NULL unless the value is its record. */
bool fm_field_pick(fm_field *field, const fm_decoder *decoder, uint64_t position,
                   const fm_json *value, fm_json_list *matches, fm_error *error);

/* Makes the list the matches of all, in the order of the text; with no field, the whole value. */
bool fm_fields_pick(fm_field *fields, size_t count, const fm_decoder *decoder, uint64_t position,
                    const fm_json *value, fm_json_list *matches, fm_error *error);

/* Adds what another thread's copy has met. */
void fm_field_merge(fm_field *field, const fm_field *other);

/* Fails if it was tried and never matched. */
bool fm_field_check_used(const fm_field *field, const char *option, fm_error *error);

/* The one value as a node, for a cell too; or NULL. */
const fm_json *fm_field_node(fm_field *field, fm_decoder *decoder, fm_error *error);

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
