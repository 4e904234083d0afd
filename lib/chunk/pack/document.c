#include "chunk/pack/document.h"

#include "chat/labels.h"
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
    fm_scanner scanner;
    fm_buffer cell;
} finder;

static bool start(void *context, void *scratch, fm_error *error)
{
    finder *self = scratch;
    self->packed = context;
    bool ok = true;
    for (size_t i = 0; ok && i < self->packed->named_count; i++) {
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
    fm_scanner_free(&self->scanner);
    fm_buffer_free(&self->cell);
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

static bool check_numbers(fm_span name, const fm_json *array, fm_error *error)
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
                   FM_SHOW(name), fm_json_type_name(element->type), (size_t)(element - array - 1));
}

static uint32_t length_of(const fm_decoder *decoder, const fm_json *array)
{
    fm_span list;
    return fm_decode_number_list(decoder, array, &list) ? (uint32_t)fm_number_list_count(list)
                                                        : array->count;
}

static bool add_list(const finder *self, const fm_decoder *decoder, fm_span name,
                     const fm_json *array, uint32_t length, fm_buffer *out, fm_error *error)
{
    if (!check_numbers(name, array, error)) {
        return false;
    }
    if (length_of(decoder, array) != length) {
        return fm_fail(error,
                       "'%s' has a length of %" PRIu32 " and '%s' of %" PRIu32
                       "; fields are packed side by side, so their lengths must be equal",
                       self->packed->items[0].field, length, FM_SHOW(name),
                       length_of(decoder, array));
    }
    fm_span list;
    const bool is_binary = fm_decode_number_list(decoder, array, &list);
    fm_buffer_add(out, &is_binary, sizeof is_binary);
    if (is_binary) {
        fm_buffer_add_span(out, list);
    }
    return is_binary || add_array(array, out, error);
}

/* Each list that goes with the ids and that --pack does not name, after its key and that's size. */
static bool add_labels(finder *self, fm_decoder *decoder, const fm_json *ids, fm_buffer *out,
                       fm_error *error)
{
    const size_t named = self->packed->named_count;
    const uint32_t length = length_of(decoder, ids);
    const fm_json *root = fm_decode_value(decoder, error);
    if (root == NULL || length == 0) {
        return root != NULL;
    }
    if ((uintptr_t)ids - (uintptr_t)root >= root->extent * sizeof *root) {
        const fm_buffer *key = &self->packed->items[0].key;
        ids = fm_json_member(root, (fm_span){key->data + 1, key->size - 2});
    }
    const fm_json *object = ids == NULL ? NULL : fm_json_object_around(root, ids);
    if (object == NULL) {
        return true;
    }
    FM_JSON_EACH_KEY(key, object) {
        if (!fm_goes_with_ids(object, key, ids) ||
            fm_packed_fields_find(self->packed, named, fm_json_text(key)) < named) {
            continue;
        }
        /* A table's cell holds its list as text. */
        const fm_json *list = fm_json_value_of(key);
        if (list->type == FM_JSON_STRING && list->text[1] == '[' &&
            (list = fm_json_parse(&self->scanner, fm_json_string(list, &self->cell), error)) ==
                NULL) {
            return false;
        }
        if (!fm_may_label_ids(list)) {
            continue;
        }
        fm_buffer_add(out, &key->size, sizeof key->size);
        fm_buffer_add_span(out, fm_json_text(key));
        if (!add_list(self, decoder, fm_json_raw_string(key), list, length, out, error)) {
            fm_error_append(error, "; labels go along by themselves, so drop any that must not");
            return false;
        }
    }
    return true;
}

static bool add_document(void *scratch, fm_decoder *decoder, const fm_targets *targets,
                         fm_error *error)
{
    finder *self = scratch;
    fm_buffer *out = targets->results;
    const fm_json *ids = NULL;
    uint32_t length = 0;
    for (size_t i = 0; i < self->packed->named_count; i++) {
        const fm_json *array = fm_field_array(&self->fields[i], decoder, error);
        if (array == NULL) {
            return false;
        }
        if (i == 0) {
            ids = array;
            length = length_of(decoder, ids);
            fm_buffer_add(out, &length, sizeof length);
        }
        if (!add_list(self, decoder, fm_span_of(self->packed->items[i].field), array, length, out,
                      error)) {
            return false;
        }
    }
    const bool ok = ids == NULL || add_labels(self, decoder, ids, out, error);
    fm_buffer_add(out, &(uint32_t){0}, sizeof(uint32_t));
    return ok;
}

fm_record_work fm_document_work(fm_packed_fields *fields)
{
    return (fm_record_work){add_document, sizeof(finder), start, stop, fields};
}

static void take_list(fm_span *rest, fm_document *document, size_t field)
{
    const size_t size = (size_t)document->length * sizeof(uint32_t);
    bool is_binary = false;
    fm_result_take(rest, &is_binary, sizeof is_binary);
    const size_t starts_size = is_binary ? 0 : size + sizeof(uint32_t);
    document->arrays[field].starts = is_binary ? NULL : rest->data;
    document->arrays[field].text = rest->data + starts_size;
    *rest = fm_span_after(*rest,
                          is_binary ? size : starts_size + start_of(rest->data, document->length));
}

static bool refuse_unlike(fm_span key, bool has, fm_error *error)
{
    return fm_fail(error,
                   "this record %s %s, and the first %s; labels are packed along, so give them "
                   "to all records or to none",
                   has ? "has" : "has no", FM_SHOW(key), has ? "does not" : "does");
}

bool fm_document_take(fm_packed_fields *fields, fm_record_batch *batch, fm_document *document,
                      fm_error *error)
{
    fm_span *rest = &batch->results;
    fm_result_take(rest, &document->length, sizeof document->length);
    for (size_t i = 0; i < fields->named_count; i++) {
        take_list(rest, document, i);
    }
    uint32_t taken = 0; /* a bit for each field */
    uint32_t size = 0;
    for (fm_result_take(rest, &size, sizeof size); size > 0;
         fm_result_take(rest, &size, sizeof size)) {
        const fm_span key = {rest->data, size};
        const size_t field = fm_packed_fields_find(fields, fields->count, key);
        if (field == fields->count &&
            !(fields->is_settled ? refuse_unlike(key, true, error)
                                 : fm_packed_fields_add(fields, key, error))) {
            return false;
        }
        *rest = fm_span_after(*rest, size);
        take_list(rest, document, field);
        taken |= 1U << field;
    }
    for (size_t i = fields->named_count; document->length > 0 && i < fields->count; i++) {
        if ((taken >> i & 1) == 0) {
            return refuse_unlike(fm_buffer_span(&fields->items[i].key), false, error);
        }
    }
    return fields->is_settled || document->length == 0 || fm_packed_fields_settle(fields, error);
}

fm_element_run fm_document_cut(const fm_document *document, size_t field, uint32_t first,
                               uint32_t count)
{
    const char *starts = document->arrays[field].starts;
    const char *text = document->arrays[field].text;
    if (starts == NULL) {
        return (fm_element_run){text + first * sizeof(int32_t), count * (uint32_t)sizeof(int32_t),
                                true};
    }
    const uint32_t start = start_of(starts, first);
    return (fm_element_run){text + start, start_of(starts, first + count) - start, false};
}
