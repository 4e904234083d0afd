#include "namebatch/alphabet.h"

#include "io/source.h"
#include "namebatch/normal.h"
#include "text/utf8.h"
#include "json/document.h"
#include "json/write.h"

#include <stdlib.h>
#include <utf8proc.h>

enum {
    VOCABULARY_VERSION = 1,
    LARGEST_VOCABULARY = 32 << 20, /* bytes: room for all of Unicode, escaped and indented */
};

bool fm_alphabet_add(fm_alphabet *alphabet, uint32_t code, fm_error *error)
{
    alphabet->ids[code] = (int32_t)alphabet->size;
    return FM_APPEND(alphabet->codes, alphabet->size, alphabet->capacity, error, code);
}

bool fm_alphabet_start(fm_alphabet *alphabet, fm_error *error)
{
    /* Only the pages that hold a character are ever touched. */
    *alphabet = (fm_alphabet){.ids = fm_allocate(FM_CODE_LIMIT, sizeof *alphabet->ids, error)};
    bool ok = alphabet->ids != NULL && fm_alphabet_add(alphabet, 0, error);
    for (uint32_t code = 'a'; ok && code <= 'z'; code++) {
        ok = fm_alphabet_add(alphabet, code, error);
    }
    return ok;
}

static bool refuse_vocabulary(const char *cause, fm_error *error)
{
    return fm_fail(error, "this is not a vocabulary: %s; make one with 'namebatch vocab'", cause);
}

static bool take_character(fm_alphabet *alphabet, size_t id, const json_t *item, fm_error *error)
{
    const fm_span text = {json_string_value(item), json_string_length(item)};
    uint32_t code = 0;
    const bool is_single =
        text.data != NULL && (text.size == 0 || fm_utf8_decode(text, &code) == text.size);
    if (id <= FM_ID_LAST_LETTER) {
        return (is_single && code == alphabet->codes[id]) ||
               refuse_vocabulary("\"characters\" must start with \"\" and a-z", error);
    }
    if (!is_single || fm_code_is_control(code)) {
        return fm_fail(error, "id %zu of the vocabulary must be one printable character", id);
    }
    if (alphabet->ids[code] != 0) {
        return fm_fail(error, "'%s' is in the vocabulary twice, as ids %d and %zu; remove one",
                       FM_SHOW(text), alphabet->ids[code], id);
    }
    return fm_alphabet_add(alphabet, code, error);
}

static bool take_document(fm_alphabet *alphabet, const json_t *document, fm_error *error)
{
    const json_t *characters = json_object_get(document, "characters");
    const json_t *version = json_object_get(document, "version");
    const json_t *size = json_object_get(document, "size");
    const size_t count = json_array_size(characters);
    if (version != NULL && json_integer_value(version) != VOCABULARY_VERSION) {
        return fm_fail(error, "this release reads only vocabularies of version %d",
                       VOCABULARY_VERSION);
    }
    if (count <= FM_ID_LAST_LETTER) {
        return refuse_vocabulary("it has no \"characters\" that start with \"\" and a-z", error);
    }
    for (size_t id = 0; id < count; id++) {
        if (!take_character(alphabet, id, json_array_get(characters, id), error)) {
            return false;
        }
    }
    return size == NULL || json_integer_value(size) == (json_int_t)count ||
           fm_fail(error, "\"size\" must be %zu, the length of \"characters\"", count);
}

static bool parse_vocabulary(fm_alphabet *alphabet, fm_span text, fm_error *error)
{
    json_error_t fault;
    json_t *document = NULL;
    if (!fm_json_load_document(text, &document, &fault, error)) {
        return false;
    }
    if (document == NULL) {
        refuse_vocabulary(fault.text, error);
        error->line = fault.line > 0 ? (uint64_t)fault.line : 0;
        return false;
    }
    const bool ok = take_document(alphabet, document, error);
    json_decref(document);
    return ok;
}

bool fm_alphabet_load(fm_alphabet *alphabet, const char *path, fm_error *error)
{
    *alphabet = (fm_alphabet){0};
    if (path == NULL) {
        return true;
    }
    fm_buffer text = {0};
    const bool ok = fm_read_file(path, LARGEST_VOCABULARY, &text, error) &&
                    fm_alphabet_start(alphabet, error) &&
                    parse_vocabulary(alphabet, fm_buffer_span(&text), error);
    alphabet->path = fm_source_name(path);
    if (!ok) {
        fm_error_locate(error, alphabet->path, error->line != 0);
    }
    fm_buffer_free(&text);
    return ok;
}

void fm_alphabet_add_json(fm_buffer *out, const fm_alphabet *alphabet)
{
    fm_buffer_add_format(out, "{\"version\":%d,\"size\":%zu,\"characters\":[", VOCABULARY_VERSION,
                         alphabet->size);
    for (size_t id = 0; id < alphabet->size; id++) {
        char text[5] = "";
        utf8proc_encode_char((utf8proc_int32_t)alphabet->codes[id], (uint8_t *)text);
        fm_json_separate(out);
        fm_json_add_string(out, fm_span_of(text));
    }
    fm_buffer_add_text(out, "]}");
}

void fm_alphabet_free(fm_alphabet *alphabet)
{
    free(alphabet->ids);
    free(alphabet->codes);
    *alphabet = (fm_alphabet){0};
}

/* Takes the first character off the name. Gives 0 if it has no id. */
static int32_t take_id(const fm_alphabet *alphabet, fm_span *name)
{
    uint32_t code = (uint8_t)name->data[0];
    *name = fm_span_after(*name, code < 0x80 ? 1 : fm_utf8_decode(*name, &code));
    if (code >= 'a' && code <= 'z') {
        return (int32_t)code - 'a' + 1;
    }
    return alphabet->ids != NULL ? alphabet->ids[code] : (int32_t)code + FM_ID_LAST_LETTER;
}

fm_name_measure fm_alphabet_measure(const fm_alphabet *alphabet, fm_span name)
{
    fm_name_measure measure = {0};
    for (; name.size > 0; measure.length++) {
        const char *start = name.data;
        const int32_t id = take_id(alphabet, &name);
        measure.highest_id = FM_MAX(measure.highest_id, id);
        if (id == 0 && measure.unknown.size == 0) {
            measure.unknown = fm_span_between(start, name.data);
        }
    }
    return measure;
}

size_t fm_alphabet_encode(const fm_alphabet *alphabet, fm_span name, int32_t *ids)
{
    size_t length = 0;
    while (name.size > 0) {
        ids[length++] = take_id(alphabet, &name);
    }
    return length;
}

uint32_t fm_alphabet_code(const fm_alphabet *alphabet, int64_t id)
{
    if (id < 1 || id >= FM_CODE_LIMIT + FM_ID_LAST_LETTER) {
        return 0;
    }
    if (id <= FM_ID_LAST_LETTER) {
        return (uint32_t)id - 1 + 'a';
    }
    if (alphabet->ids != NULL) {
        return (size_t)id < alphabet->size ? alphabet->codes[id] : 0;
    }
    const uint32_t code = (uint32_t)id - FM_ID_LAST_LETTER;
    const bool unused = fm_code_is_control(code) || (code >= 'a' && code <= 'z') ||
                        !utf8proc_codepoint_valid((utf8proc_int32_t)code);
    return unused ? 0 : code;
}
