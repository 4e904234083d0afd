#include "chunk/measure.h"

#include "format/json/number_lists.h"

#include <inttypes.h>
#include <xxhash.h>

/* One thread's fields. */
typedef struct {
    const fm_measuring *measuring;
    fm_field amounts[FM_MOST_BUDGETS];
    fm_field key;
    fm_field tensor;
    fm_labeller labeller;
    fm_buffer value;
} measurer;

static bool start(void *context, void *scratch, fm_error *error)
{
    measurer *self = scratch;
    const fm_measuring *measuring = self->measuring = context;
    const fm_chunk_job *job = measuring->job;
    for (size_t i = 0; i < measuring->limits->budget_count; i++) {
        if (!fm_field_parse(&self->amounts[i], measuring->limits->budgets[i].field, error)) {
            return false;
        }
    }
    return (job->by == NULL || fm_field_parse(&self->key, job->by, error)) &&
           (job->tensor.field == NULL || fm_field_parse(&self->tensor, job->tensor.field, error)) &&
           fm_labeller_start(&self->labeller, job, error);
}

static void stop(void *scratch)
{
    measurer *self = scratch;
    for (size_t i = 0; i < FM_MOST_BUDGETS; i++) {
        fm_field_free(&self->amounts[i]);
    }
    fm_field_free(&self->key);
    fm_field_free(&self->tensor);
    fm_labeller_free(&self->labeller);
    fm_buffer_free(&self->value);
}

bool fm_measuring_check(const fm_measuring *measuring, fm_error *error)
{
    fm_measuring copy = *measuring;
    measurer trial = {0};
    const bool ok = start(&copy, &trial, error);
    stop(&trial);
    return ok;
}

/* Compact JSON is left where it is. Any other value follows a span that points nowhere. */
static bool add_value(measurer *self, fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    const bool is_json = fm_decoder_holds_json(decoder);
    const fm_json *value = is_json ? fm_decode_value(decoder, error) : NULL;
    if (is_json && value == NULL) {
        return false;
    }
    const fm_span place = is_json && !value->spaced ? fm_json_text(value) : (fm_span){NULL, 0};
    fm_buffer_add(out, &place, sizeof place);
    if (place.data != NULL) {
        return true;
    }
    fm_buffer_clear(&self->value);
    const bool ok = fm_decode_into(decoder, &self->value, error);
    fm_result_add_span(out, fm_buffer_span(&self->value));
    return ok;
}

static const fm_json *spell_out(measurer *self, fm_span list, fm_error *error)
{
    fm_buffer *text = &self->value;
    fm_buffer_clear(text);
    fm_buffer_add_byte(text, '[');
    fm_number_list_spell(text, list);
    fm_buffer_add_byte(text, ']');
    return fm_buffer_check(text, error)
               ? fm_json_parse(&self->tensor.scanner, fm_buffer_span(text), error)
               : NULL;
}

/* As fm_result_add_span would add them, but without a copy. */
static bool add_tensor_values(measurer *self, fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    const fm_tensor_settings *tensor = &self->measuring->job->tensor;
    const fm_json *array = fm_field_array(&self->tensor, decoder, error);
    if (array == NULL) {
        return false;
    }
    fm_span list;
    const bool is_binary = fm_decode_number_list(decoder, array, &list);
    const size_t size =
        (is_binary ? fm_number_list_count(list) : array->count) * fm_dtype_width(tensor->dtype);
    fm_buffer_add(out, &size, sizeof size);
    if (is_binary && fm_values_add_list(out, tensor->dtype, list)) {
        return true;
    }
    array = is_binary ? spell_out(self, list, error) : array;
    return array != NULL && fm_values_add_array(out, tensor->dtype, array, tensor->field,
                                                fm_tensor_rules_of(tensor->layout)->dtypes,
                                                tensor->layout == FM_TENSOR_BIN, error);
}

/* A line that is to be part of an array is checked, or the array might not parse. */
static bool is_checked(const fm_output_format *format)
{
    return format->encoder.copying == FM_COPY_ELEMENT && !format->encoder.stream->is_composed;
}

static bool add_sized(measurer *self, fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    const fm_output_format *format = self->measuring->format;
    if (format == NULL) {
        return add_value(self, decoder, out, error);
    }
    if (self->measuring->job->tensor.field != NULL) {
        return add_tensor_values(self, decoder, out, error);
    }
    return !is_checked(format) || fm_decode_value(decoder, error) != NULL;
}

static bool add_key(measurer *self, fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    fm_key_value key;
    if (!fm_key_value_find(&self->key, decoder, &key, error)) {
        return false;
    }
    fm_buffer_add(out, &key.type, sizeof key.type);
    fm_result_add_span(out, key.label);
    fm_result_add_span(out, key.type == FM_JSON_STRING ? fm_span_of("") : key.name);
    return true;
}

static bool measure(void *scratch, fm_decoder *decoder, const fm_targets *targets, fm_error *error)
{
    measurer *self = scratch;
    const fm_measuring *measuring = self->measuring;
    fm_buffer *out = targets->results;
    if (!add_sized(self, decoder, out, error) ||
        (measuring->job->by != NULL && !add_key(self, decoder, out, error))) {
        return false;
    }
    for (size_t i = 0; i < measuring->limits->budget_count; i++) {
        uint64_t amount = 0;
        if (!fm_budget_measure(&measuring->limits->budgets[i], &self->amounts[i], decoder, &amount,
                               error)) {
            return false;
        }
        fm_buffer_add(out, &amount, sizeof amount);
    }
    if (measuring->checksums) {
        const uint64_t checksum =
            XXH3_64bits(decoder->record->bytes.data, decoder->record->bytes.size);
        fm_buffer_add(out, &checksum, sizeof checksum);
    }
    return !measuring->labels || fm_labeller_add(&self->labeller, decoder, out, error);
}

fm_record_work fm_measuring_work(fm_measuring *measuring)
{
    const bool has_work = measuring->format == NULL || is_checked(measuring->format) ||
                          measuring->job->by != NULL || measuring->limits->budget_count > 0 ||
                          measuring->labels || measuring->checksums ||
                          measuring->job->tensor.field != NULL;
    return has_work ? (fm_record_work){measure, sizeof(measurer), start, stop, measuring}
                    : (fm_record_work){0};
}

static inline bool take_sized(const fm_measuring *measuring, fm_record_batch *batch,
                              fm_sized_record *sized, fm_error *error)
{
    fm_output_format *format = measuring->format;
    if (measuring->job->tensor.field != NULL) {
        sized->bytes = fm_result_take_span(&batch->results);
        sized->measures.size = sized->bytes.size;
    } else if (format != NULL) {
        sized->bytes = batch->record->bytes;
        if (fm_output_format_recodes(format) &&
            !fm_output_format_recode(format, &sized->bytes, error)) {
            return false;
        }
        sized->measures.size = fm_output_format_measure(format, sized->bytes);
    } else {
        fm_result_take(&batch->results, &sized->bytes, sizeof sized->bytes);
        if (sized->bytes.data == NULL) {
            sized->bytes = fm_result_take_span(&batch->results);
        }
        sized->measures.size = sized->bytes.size + strlen(",");
    }
    sized->measures.length = (uint32_t)sized->bytes.size;
    sized->measures.key = 0;
    return true;
}

bool fm_measured_take(const fm_measuring *measuring, fm_record_batch *batch, fm_measured *measured,
                      fm_error *error)
{
    const fm_chunk_job *job = measuring->job;
    fm_limits *limits = measuring->limits;
    fm_span *rest = &batch->results;
    if (!take_sized(measuring, batch, &measured->sized, error)) {
        return false;
    }
    if (job->by != NULL) {
        fm_key_value *key = &measured->key;
        fm_result_take(rest, &key->type, sizeof key->type);
        key->label = fm_result_take_span(rest);
        key->name = fm_result_take_span(rest);
        key->name = key->type == FM_JSON_STRING ? key->label : key->name;
    }
    for (size_t i = 0; i < limits->budget_count; i++) {
        fm_result_take(rest, &measured->sized.measures.amounts[i], sizeof(uint64_t));
    }
    if (measuring->checksums) {
        fm_result_take(rest, &measured->checksum, sizeof measured->checksum);
    }
    if (measuring->labels) {
        fm_labels_take(&measured->labels, job, rest);
    }
    if (measuring->format != NULL && fm_output_format_recodes(measuring->format)) {
        limits->overhead = fm_output_format_overhead(measuring->format);
    }
    const uint64_t size = limits->overhead + measured->sized.measures.size;
    return size <= limits->bytes ||
           fm_fail(error,
                   "this record alone needs %" PRIu64 " bytes%s, over -C %" PRIu64
                   "; records are never cut, so raise the limit",
                   size, limits->overhead > 0 ? " with the header or brackets" : "", limits->bytes);
}
