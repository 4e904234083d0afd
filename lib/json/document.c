#include "json/document.h"

#include "base/number.h"
#include "json/write.h"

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
    const char *separator = "";
    fm_buffer_add_byte(out, '{');
    for (void *member = json_object_iter(object); member != NULL;
         member = json_object_iter_next(object, member)) {
        fm_buffer_add_text(out, separator);
        fm_json_add_string(out, fm_span_of(json_object_iter_key(member)));
        fm_buffer_add_byte(out, ':');
        fm_json_add_document(out, json_object_iter_value(member));
        separator = ",";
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
