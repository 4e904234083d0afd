/*
 * The columns of a table or a Parquet file that has got no record. They come from an example: a
 * record of the input, which is taken through the steps as if none of them dropped it.
 */
#include "flow/chain_run.h"

#include "json/write.h"

enum {
    MOST_EXAMPLES = 32,
};

typedef struct {
    const fm_running_chain *run;
    size_t step_count; /* before the output */
    bool has_tried;
    fm_buffer best; /* the result with the most nodes that are not null */
    size_t best_count;
    fm_reporter silent;
} search;

/* Only an object with members has columns. */
static void offer(search *self, const fm_json *result)
{
    size_t count = 0;
    for (const fm_json *node = result + 1; node < fm_json_after(result); node++) {
        count += node->type != FM_JSON_NULL;
    }
    if (result->type == FM_JSON_OBJECT && count > self->best_count) {
        self->best_count = count;
        fm_buffer_clear(&self->best);
        fm_json_add(&self->best, result);
    }
}

/* An example that a step refuses is only left out. */
static bool try_example(search *self, fm_decoder *decoder, fm_error *error)
{
    fm_decoder between = {.reporter = &self->silent};
    fm_portion portion = {.methods = &fm_json_lines_format};
    fm_buffer text = {0};
    fm_record record;
    fm_error refusal = {0};
    bool ok = true;
    self->has_tried = true;
    for (size_t i = 0; ok && i < self->step_count; i++) {
        fm_chain_step *step = self->run->chain->steps[i];
        if (step->can_keep_bytes || fm_format_is_table(self->run->parts[i].given.format)) {
            continue;
        }
        fm_catcher result = fm_outlet_to_catcher();
        ok = step->methods->try_record != NULL &&
             step->methods->try_record(step, decoder, &result.outlet, &refusal) &&
             result.records.size > 0;
        fm_buffer_free(&text);
        text = result.records;
        record = (fm_record){fm_buffer_span(&text), 1};
        portion.facts.input = &step->input;
        fm_decoder_set(&between, &portion, &record);
        decoder = &between;
    }
    const fm_json *value = ok ? fm_decode_value(decoder, &refusal) : NULL;
    if (value != NULL) {
        offer(self, value);
    }
    fm_decoder_free(&between);
    fm_buffer_free(&text);
    return fm_error_is_memory(&refusal) ? fm_fail_memory(error)
                                        : fm_buffer_check(&self->best, error);
}

/* Of the whole input, since a task's share may have none. */
static bool try_first_records(search *self, fm_error *error)
{
    fm_input input = fm_chain_input_again(self->run, &self->silent);
    input.has_share = input.doubts_lone_record = false;
    fm_reader reader;
    fm_next next = FM_NEXT_END;
    bool ok = fm_reader_open(&reader, &input, error);
    for (size_t i = 0;
         ok && i < MOST_EXAMPLES && (next = fm_reader_next(&reader, error)) == FM_NEXT_ITEM; i++) {
        ok = try_example(self, fm_reader_decode(&reader), error);
    }
    fm_reader_close(&reader);
    return ok && next != FM_NEXT_FAILED;
}

/* Each cell is 01, which a verb can take as a number, and which --numbers leaves as text. */
static bool try_made_up_row(search *self, const fm_stream *table, fm_error *error)
{
    const fm_separator *separator = &table->facts.dialect.separator;
    fm_buffer row = {0};
    for (size_t i = 0; i < table->facts.header->columns.named_count; i++) {
        fm_buffer_add(&row, separator->text, i > 0 ? separator->size : 0);
        fm_buffer_add_text(&row, "01");
    }
    fm_buffer_add_byte(&row, '\n');
    const fm_portion portion = {fm_stream_methods(table), table->facts.header->source,
                                .facts = table->facts};
    const fm_record record = {fm_buffer_span(&row), 1};
    fm_decoder decoder = {.reporter = &self->silent};
    fm_decoder_set(&decoder, &portion, &record);
    const bool ok = fm_buffer_check(&row, error) && try_example(self, &decoder, error);
    fm_decoder_free(&decoder);
    fm_buffer_free(&row);
    return ok;
}

/* Only a table and a format with types have columns before any record. */
static bool find_example(search *self, fm_error *error)
{
    const fm_chain_step *first = self->run->chain->steps[0];
    const fm_format_methods *methods = fm_format_methods_of(first->stream.format);
    const bool has_header = methods->has_columns && first->stream.facts.header->source != NULL;
    return (!first->can_read_again || !(has_header || methods->has_types) ||
            try_first_records(self, error)) &&
           (!has_header || self->best.size > 0 || try_made_up_row(self, &first->stream, error));
}

/* The example's strings are left out, since the table may be unable to hold them. */
static bool make_header(fm_output_format *format, fm_span example, fm_error *error)
{
    const fm_json *root = fm_json_parse(&format->encoder.scanner, example, error);
    if (root == NULL) {
        return false;
    }
    fm_buffer blank = {0};
    const char *done = root->text;
    for (const fm_json *node = root; node < fm_json_after(root); node++) {
        if (node->type == FM_JSON_STRING && node->text[node->size] != ':') {
            fm_buffer_add_span(&blank, fm_span_between(done, node->text + 1));
            done = node->text + node->size - 1;
        }
    }
    fm_buffer_add_span(&blank, fm_span_between(done, root->text + root->size));
    fm_span record = fm_buffer_span(&blank);
    const bool ok =
        fm_buffer_check(&blank, error) && fm_output_format_recode(format, &record, error);
    fm_buffer_free(&blank);
    return ok;
}

/* A packed format knows the columns of records that are still the input's. */
static bool lacks_columns(const fm_output_format *format)
{
    const fm_encoder *encoder = &format->encoder;
    if (encoder->stream == NULL || !encoder->stream->is_composed) {
        return false;
    }
    return format->packs == NULL
               ? encoder->awaits_first && encoder->destination.columns == NULL
               : fm_output_format_must_see(format) && !encoder->stream->origin.keeps_records &&
                     encoder->destination.packing.types_from == NULL;
}

bool fm_chain_find_columns(const fm_running_chain *run, size_t step_count, fm_output_format *format,
                           bool must_agree, fm_error *error)
{
    if (format == NULL || !lacks_columns(format)) {
        return true;
    }
    search self = {run, step_count, .has_tried = false};
    bool ok = find_example(&self, error);
    const fm_span example = fm_buffer_span(&self.best);
    if (ok && example.size > 0) {
        ok = format->packs != NULL
                 ? format->packs->show(format->packing, example, (fm_record_place){0}, error)
                 : make_header(format, example, error);
    } else if (ok && must_agree && self.has_tried && format->packs != NULL &&
               !format->encoder.destination.packing.infers_types) {
        ok = fm_fail(error, "this task has no row to write, so it cannot tell which columns the "
                            "other tasks' files have; name such a file with --types-from, or let "
                            "them differ with --infer-types");
    }
    fm_buffer_free(&self.best);
    return ok;
}
