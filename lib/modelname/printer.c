#include "modelname/printer.h"

#include "text/number.h"
#include "text/spelling.h"
#include "text/utf8.h"
#include "json/write.h"

static bool find_field(fm_printer *printer, const char *wanted, fm_error *error)
{
    fm_spelling spelling = {.word = fm_span_of(wanted + (wanted[0] == '.'))};
    fm_span rest = fm_span_of(printer->fields);
    printer->bare = 0;
    for (fm_span field; fm_span_split(&rest, ',', &field); printer->bare++) {
        if (fm_span_equal(field, spelling.word)) {
            return true;
        }
        fm_spelling_offer(&spelling, field);
    }
    fm_fail_usage(error, "--print cannot be '%s'; the fields are %s", FM_SHOW(spelling.word),
                  printer->fields);
    fm_spelling_suggest(&spelling, error);
    return false;
}

bool fm_printer_open(fm_printer *printer, const fm_print_options *options, const char *fields,
                     fm_error *error)
{
    *printer = (fm_printer){
        .fields = fields, .bare = FM_NONE, .terminator = options->zero_terminated ? '\0' : '\n'};
    fm_destination destination = options->destination;
    if (options->field != NULL) {
        destination.format = FM_FORMAT_LINES;
    }
    /* With its columns known, a table of no rows still has its header. */
    if (destination.columns == NULL &&
        fm_format_is_table(destination.format ? destination.format
                                              : fm_format_of_name(destination.path))) {
        destination.columns = fields;
    }
    return (options->field == NULL || find_field(printer, options->field, error)) &&
           fm_writer_open(&printer->writer, &destination, error);
}

static bool add_json(fm_buffer *out, const fm_datum *value, fm_error *error)
{
    switch (value->kind) {
    case FM_DATUM_NULL:
        fm_buffer_add_text(out, "null");
        break;
    case FM_DATUM_BOOLEAN:
        fm_buffer_add_text(out, value->integer != 0 ? "true" : "false");
        break;
    case FM_DATUM_INTEGER:
        fm_add_signed(out, value->integer);
        break;
    case FM_DATUM_REAL:
        fm_add_double(out, value->real);
        break;
    case FM_DATUM_TEXT:
        if (fm_utf8_valid_size(value->text) < value->text.size) {
            return fm_fail(error,
                           "'%s' is not UTF-8; --print gives one field as it is, and --encoding "
                           "converts input",
                           FM_SHOW(value->text));
        }
        fm_json_add_string(out, value->text);
        break;
    }
    return true;
}

static bool put_bare(fm_printer *printer, const fm_datum *value, fm_error *error)
{
    fm_buffer *text = &printer->text;
    if (value->kind == FM_DATUM_TEXT) {
        if (fm_span_find(value->text, printer->terminator) != FM_NONE) {
            return fm_fail(error, "'%s' would be read as two values; add -z, or use JSON output",
                           FM_SHOW(value->text));
        }
        fm_buffer_add_span(text, value->text);
    } else if (value->kind != FM_DATUM_NULL && !add_json(text, value, error)) {
        return false;
    }
    fm_buffer_add_byte(text, printer->terminator);
    printer->writer.count++;
    return fm_buffer_check(text, error) &&
           fm_sink_write(&printer->writer.output.sink, fm_buffer_span(text), error);
}

bool fm_printer_put(fm_printer *printer, const fm_datum *values, fm_error *error)
{
    fm_buffer *text = &printer->text;
    fm_buffer_clear(text);
    if (printer->bare != FM_NONE) {
        return put_bare(printer, &values[printer->bare], error);
    }
    fm_span rest = fm_span_of(printer->fields);
    for (fm_span field; fm_span_split(&rest, ',', &field); values++) {
        fm_buffer_add_text(text, field.data == printer->fields ? "{\"" : ",\"");
        fm_buffer_add_span(text, field);
        fm_buffer_add_text(text, "\":");
        if (!add_json(text, values, error)) {
            return false;
        }
    }
    fm_buffer_add_byte(text, '}');
    return fm_buffer_check(text, error) &&
           fm_writer_put(&printer->writer, fm_buffer_span(text), error);
}

bool fm_printer_close(fm_printer *printer, bool ok, fm_error *error)
{
    ok = ok && fm_writer_commit(&printer->writer, error);
    fm_writer_close(&printer->writer);
    fm_buffer_free(&printer->text);
    return ok;
}
