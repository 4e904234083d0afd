#include "json/document.h"

#include "text/number.h"
#include "json/write.h"

static bool jansson_ran_out;

static void *allocate_for_jansson(size_t size)
{
    void *bytes = malloc(size);
    jansson_ran_out |= bytes == NULL;
    return bytes;
}

/* jansson reports a failed allocation as bad syntax, or drops a byte of a string and goes on. */
bool fm_json_load_document(fm_span text, json_t **document, json_error_t *fault, fm_error *error)
{
    jansson_ran_out = false;
    json_set_alloc_funcs(allocate_for_jansson, free);
    *document = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, fault);
    if (jansson_ran_out) {
        json_decref(*document);
        *document = NULL;
    }
    return !jansson_ran_out || fm_fail_memory(error);
}

static void add_real(fm_buffer *out, double value)
{
    const size_t start = out->size;
    fm_add_double(out, value);
    if (strpbrk(fm_buffer_text(out) + start, ".e") == NULL) {
        fm_buffer_add_text(out, ".0");
    }
}

static void add_object(fm_buffer *out, json_t *object)
{
    fm_buffer_add_byte(out, '{');
    for (void *member = json_object_iter(object); member != NULL;
         member = json_object_iter_next(object, member)) {
        fm_json_add_key(out, json_object_iter_key(member));
        fm_json_add_document(out, json_object_iter_value(member));
    }
    fm_buffer_add_byte(out, '}');
}

void fm_json_add_document(fm_buffer *out, json_t *document)
{
    if (document == NULL) {
        out->failed = true;
        return;
    }
    switch (json_typeof(document)) {
    case JSON_OBJECT:
        add_object(out, document);
        break;
    case JSON_ARRAY:
        fm_buffer_add_byte(out, '[');
        for (size_t i = 0; i < json_array_size(document); i++) {
            fm_buffer_add(out, ",", i > 0);
            fm_json_add_document(out, json_array_get(document, i));
        }
        fm_buffer_add_byte(out, ']');
        break;
    case JSON_STRING:
        fm_json_add_string(out,
                           (fm_span){json_string_value(document), json_string_length(document)});
        break;
    case JSON_INTEGER:
        fm_add_signed(out, json_integer_value(document));
        break;
    case JSON_REAL:
        add_real(out, json_real_value(document));
        break;
    case JSON_TRUE:
    case JSON_FALSE:
        fm_buffer_add_text(out, json_is_true(document) ? "true" : "false");
        break;
    case JSON_NULL:
        fm_buffer_add_text(out, "null");
        break;
    }
}
