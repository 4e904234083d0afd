#include "chunk/pack/document.h"

#include "flow/field.h"
#include "format/json/number_lists.h"
#include "json/value.h"
#include "json/write.h"

#include <inttypes.h>

enum {
    SHORT_ELEMENT = 16,
};

/* One thread's fields. */
typedef struct {
    const fm_packed_fields *packed;
    fm_field fields[FM_MOST_PACKED];
} finder;

static bool start(void *context, void *scratch, fm_error *error)
{
    finder *self = scratch;
    self->packed = context;
    bool ok = true;
    for (size_t i = 0; ok && i < self->packed->count; i++) {
        ok = fm_field_parse(&self->fields[i], self->packed->items[i].field, error);
    }
    return ok;
}

static void stop(void *scratch)
{
    finder *self = scratch;
    for (size_t i = 0; i < FM_MOST_PACKED; i++) {
        fm_field_free(&self->fields[i]);
    }
}

static inline char *put_start(char *starts, ptrdiff_t offset)
{
    const uint32_t start = (uint32_t)offset;
    memcpy(starts, &start, sizeof start);
    return starts + sizeof start;
}

static inline uint32_t start_of(const char *starts, uint32_t element)
{
    uint32_t start = 0;
    memcpy(&start, starts + element * sizeof start, sizeof start);
    return start;
}

/* Each of these two fills in the starts, and leaves `out` at the end of the text. */
static void add_compact(const fm_json *array, char *starts, fm_buffer *out)
{
    const fm_span text = {array->text + 1, array->count == 0 ? 0 : array->size - 1};
    for (uint32_t i = 1; i <= array->count; i++) {
        starts = put_start(starts, array[i].text - text.data);
    }
    put_start(starts, (ptrdiff_t)text.size);
    fm_buffer_add(out, text.data, text.size - (text.size > 0));
    fm_buffer_add(out, ",", text.size > 0);
}

static void add_spaced(const fm_json *array, char *starts, fm_buffer *out)
{
    const char *end = array->text + array->size;
    const size_t first = out->size;
    FM_JSON_EACH_ELEMENT(element, array) {
        starts = put_start(starts, (ptrdiff_t)(out->size - first));
        if (element->size <= SHORT_ELEMENT && end - element->text >= SHORT_ELEMENT) {
            memcpy(out->data + out->size, element->text, SHORT_ELEMENT);
            out->size += element->size;
        } else {
            fm_json_add(out, element);
        }
        out->data[out->size++] = ',';
    }
    put_start(starts, (ptrdiff_t)(out->size - first));
}

/* All the room is reserved at once, so `out` does not move. */
static bool add_array(const fm_json *array, fm_buffer *out, fm_error *error)
{
    const size_t starts_size = ((size_t)array->count + 1) * sizeof(uint32_t);
    char *starts = fm_buffer_reserve(out, starts_size + array->size + SHORT_ELEMENT);
    if (starts == NULL) {
        return fm_fail_memory(error);
    }
    out->size += starts_size;
    (array->spaced ? add_spaced : add_compact)(array, starts, out);
    return true;
}

static bool check_numbers(const fm_field *field, const fm_json *array, fm_error *error)
{
    unsigned others = 0;
    for (uint32_t i = 1; i < array->extent; i++) {
        others |= array[i].type ^ FM_JSON_NUMBER;
    }
    const fm_json *element = array + 1;
    while (others != 0 && element->type == FM_JSON_NUMBER) {
        element++;
    }
    return others == 0 ||
           fm_fail(error,
                   "'%s' has a value of the type %s at index %zu, and --pack takes a flat array of "
                   "numbers",
                   field->text, fm_json_type_name(element->type), (size_t)(element - array - 1));
}

static bool add_document(void *scratch, fm_decoder *decoder, const fm_targets *targets,
                         fm_error *error)
{
    finder *self = scratch;
    fm_buffer *out = targets->results;
    uint32_t length = 0;
    for (size_t i = 0; i < self->packed->count; i++) {
        const fm_json *array = fm_field_array(&self->fields[i], decoder, error);
        if (array == NULL || !check_numbers(&self->fields[i], array, error)) {
            return false;
        }
        fm_span list;
        const bool is_binary = fm_decode_number_list(decoder, array, &list);
        const uint32_t count = is_binary ? (uint32_t)fm_number_list_count(list) : array->count;
        if (i == 0) {
            length = count;
            fm_buffer_add(out, &length, sizeof length);
        } else if (count != length) {
            return fm_fail(error,
                           "'%s' has a length of %" PRIu32 " and '%s' of %" PRIu32
                           "; fields are packed side by side, so their lengths must be equal",
                           self->fields[0].text, length, self->fields[i].text, count);
        }
        fm_buffer_add(out, &is_binary, sizeof is_binary);
        if (is_binary) {
            fm_buffer_add_span(out, list);
        } else if (!add_array(array, out, error)) {
            return false;
        }
    }
    return true;
}

fm_record_work fm_document_work(fm_packed_fields *fields)
{
    return (fm_record_work){add_document, sizeof(finder), start, stop, fields};
}

void fm_document_take(const fm_packed_fields *fields, fm_record_batch *batch, fm_document *document)
{
    fm_span *rest = &batch->results;
    fm_result_take(rest, &document->length, sizeof document->length);
    const size_t size = (size_t)document->length * sizeof(uint32_t);
    for (size_t i = 0; i < fields->count; i++) {
        bool is_binary = false;
        fm_result_take(rest, &is_binary, sizeof is_binary);
        const size_t starts_size = is_binary ? 0 : size + sizeof(uint32_t);
        document->arrays[i].starts = is_binary ? NULL : rest->data;
        document->arrays[i].text = rest->data + starts_size;
        *rest = fm_span_after(
            *rest, is_binary ? size : starts_size + start_of(rest->data, document->length));
    }
}

fm_slice fm_document_cut(const fm_document *document, size_t field, uint32_t first, uint32_t count)
{
    const char *starts = document->arrays[field].starts;
    const char *text = document->arrays[field].text;
    if (starts == NULL) {
        return (fm_slice){text + first * sizeof(int32_t), count * (uint32_t)sizeof(int32_t), true};
    }
    const uint32_t start = start_of(starts, first);
    return (fm_slice){text + start, start_of(starts, first + count) - start, false};
}
