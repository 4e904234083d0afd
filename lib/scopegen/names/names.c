#include "scopegen/names/names.h"

#include "flow/reader.h"
#include "scopegen/names/op_name.h"
#include "text/utf8.h"
#include "json/value.h"
#include "json/write.h"

static const char only_header[] =
    "only the header of a table is named; for every line, use -f lines";

typedef struct {
    fm_namer *namer;
    fm_name_scope scope;
    fm_reader reader;
    fm_writer writer;
    fm_buffer decoded;
    fm_buffer mended;
    fm_buffer text;
} naming;

/* Keras would run the words of "length (cm)" together, and double the _ in "Sepal_Length". */
static void add_keras_words(fm_span name, fm_buffer *out)
{
    size_t start = 0;
    for (size_t at = 0; at <= name.size; at++) {
        if (at == name.size || fm_is_one_of(name.data[at], "_./-")) {
            fm_buffer_add(out, "_", out->size > 0 && at > start);
            fm_op_name_add_keras((fm_span){name.data + start, at - start}, out);
            start = at + 1;
        }
    }
    fm_buffer_add_text(out, out->size == 0 ? "unnamed" : "");
}

static bool take_name(naming *job, fm_span input, fm_span *full, fm_error *error)
{
    fm_buffer_clear(&job->mended);
    fm_op_name_mend(input, &job->mended);
    fm_span name = fm_buffer_span(&job->mended);
    if (!fm_buffer_check(&job->mended, error)) {
        return false;
    }
    if (job->namer->rules != FM_RULES_KERAS) {
        while (job->namer->rules == FM_RULES_PYTHON && fm_span_ends_with(name, "/")) {
            name.size--; /* which would make it an exact name */
        }
        return fm_namer_take(job->namer, &job->scope, name, full, error);
    }
    fm_buffer_clear(&job->text);
    add_keras_words(name, &job->text);
    return fm_buffer_check(&job->text, error) &&
           fm_namer_take_default(job->namer, &job->scope, fm_buffer_span(&job->text), full,
                                 error) &&
           fm_namer_pin(job->namer, *full, error);
}

static bool put_name(naming *job, fm_span input, fm_error *error)
{
    fm_span full;
    if (!take_name(job, input, &full, error)) {
        return false;
    }
    fm_buffer *text = &job->text;
    const bool is_bare = fm_writer_format(&job->writer) == FM_FORMAT_LINES;
    fm_buffer_clear(text);
    if (!is_bare) {
        fm_buffer_add_text(text, "{\"input\":");
        fm_json_add_string(text, input);
        fm_buffer_add_text(text, ",\"name\":");
    }
    fm_json_add_string(text, full);
    fm_buffer_add(text, "}", !is_bare);
    return fm_buffer_check(text, error) && fm_writer_put(&job->writer, fm_buffer_span(text), error);
}

static bool put_string(naming *job, const fm_json *value, fm_error *error)
{
    if (value->type != FM_JSON_STRING) {
        return fm_fail(error, "%s is not a string; give strings, or use -f lines",
                       FM_SHOW(fm_json_text(value)));
    }
    const fm_span input = fm_json_string(value, &job->decoded);
    return fm_buffer_check(&job->decoded, error) && put_name(job, input, error);
}

static bool put_record(naming *job, fm_error *error)
{
    fm_decoder *decoder = fm_reader_decode(&job->reader);
    if (!fm_decoder_holds_json(decoder)) {
        return fm_utf8_check(fm_decode_text(decoder), error) &&
               put_name(job, fm_decode_text(decoder), error);
    }
    const fm_json *value = fm_decode_value(decoder, error);
    if (value == NULL || value->type != FM_JSON_ARRAY) {
        return value != NULL && put_string(job, value, error);
    }
    FM_JSON_EACH_ELEMENT(element, value) {
        if (!put_string(job, element, error)) {
            return false;
        }
    }
    return true;
}

static bool put_records(naming *job, fm_error *error)
{
    bool ok = true;
    fm_next next = FM_NEXT_FAILED;
    while (ok && (next = fm_reader_next(&job->reader, error)) == FM_NEXT_ITEM) {
        ok = put_record(job, error) || fm_reader_locate(&job->reader, error);
    }
    return ok && next == FM_NEXT_END;
}

static bool put_columns(naming *job, fm_error *error)
{
    const fm_header *header = &job->reader.header;
    bool ok = true;
    for (size_t i = 0; ok && i < header->columns.named_count; i++) {
        ok = fm_utf8_check(header->columns.names[i], error) &&
             put_name(job, header->columns.names[i], error);
    }
    if (!ok) {
        fm_error_locate(error, header->source, header->line);
    } else if (header->columns.named_count == 1) {
        fm_report(job->reader.input.reporter, FM_NOTE, header->source, header->line, "%s",
                  only_header);
    }
    return ok;
}

/* Each file has its own reader, since the tables need not have the same header. */
static bool put_file(naming *job, const fm_input *input, size_t index, fm_error *error)
{
    const char *path = fm_input_path(input, index);
    fm_input one = *input;
    one.paths = &path;
    one.path_count = 1;
    one.fallback = FM_FORMAT_LINES;
    one.arrays = FM_ARRAYS_OPEN_ALL;
    one.before_wait = fm_output_wait_hook(&job->writer.output);
    const bool is_table =
        fm_format_is_table(fm_input_format(&one, 0, fm_input_default_format(&one)));
    if (is_table && one.table.no_header) {
        return fm_fail_usage(error, "%s", only_header);
    }
    const bool ok = fm_reader_open(&job->reader, &one, error) &&
                    (is_table ? put_columns(job, error) : put_records(job, error));
    fm_reader_close(&job->reader);
    return ok;
}

bool fm_write_op_names(fm_namer *namer, fm_span prefix, const fm_input *input,
                       const fm_destination *destination, fm_error *error)
{
    if (prefix.size > 0 && !fm_namer_check(prefix, error)) {
        error->kind = FM_ERROR_USAGE;
        return false;
    }
    fm_buffer slashed = {0};
    fm_buffer_add_span(&slashed, prefix);
    fm_buffer_add(&slashed, "/", prefix.size > 0 && !fm_span_ends_with(prefix, "/"));
    naming job = {.namer = namer, .scope.prefix = fm_buffer_span(&slashed)};
    bool ok = fm_buffer_check(&slashed, error) && fm_writer_open(&job.writer, destination, error);
    for (size_t i = 0; ok && i < fm_input_count(input); i++) {
        ok = put_file(&job, input, i, error);
    }
    ok = ok && fm_writer_commit(&job.writer, error);
    fm_writer_close(&job.writer);
    fm_buffer_free(&job.decoded);
    fm_buffer_free(&job.mended);
    fm_buffer_free(&job.text);
    fm_buffer_free(&slashed);
    return ok;
}
