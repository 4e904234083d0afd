/*
 * modelname's output: flat rows with fixed fields, through a writer, or one field of each bare.
 * A path may be any bytes. Printed bare it keeps them; as JSON or CSV it must be UTF-8.
 *
 * Close a printer after a failure too. It must not move while it is open.
 */
#ifndef FM_MODELNAME_PRINTER_H
#define FM_MODELNAME_PRINTER_H

#include "flow/writer.h"

typedef enum {
    FM_DATUM_NULL,
    FM_DATUM_BOOLEAN,
    FM_DATUM_INTEGER,
    FM_DATUM_REAL,
    FM_DATUM_TEXT,
} fm_datum_kind;

typedef struct {
    fm_datum_kind kind;
    int64_t integer; /* a boolean too */
    double real;
    fm_span text;
} fm_datum;

static inline fm_datum fm_integer_datum(bool is_known, uint64_t value)
{
    return (fm_datum){is_known ? FM_DATUM_INTEGER : FM_DATUM_NULL, .integer = (int64_t)value};
}

static inline fm_datum fm_text_datum(bool is_known, fm_span text)
{
    return (fm_datum){is_known ? FM_DATUM_TEXT : FM_DATUM_NULL, .text = text};
}

typedef struct {
    fm_destination destination;
    const char *field; /* the one to print bare, or NULL */
    bool zero_terminated;
} fm_print_options;

typedef struct {
    fm_writer writer;
    const char *fields;
    size_t bare; /* the place of the field to print bare, or FM_NONE */
    char terminator;
    fm_buffer text;
} fm_printer;

/* `fields` has commas between its names, and must outlive the printer. */
bool fm_printer_open(fm_printer *printer, const fm_print_options *options, const char *fields,
                     fm_error *error);

/* A value for each field. */
bool fm_printer_put(fm_printer *printer, const fm_datum *values, fm_error *error);

/* Commits if `ok`, and closes. False if `ok` was, or on failure. Harmless on a zeroed printer. */
bool fm_printer_close(fm_printer *printer, bool ok, fm_error *error);

#endif
