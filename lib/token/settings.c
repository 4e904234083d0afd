#include "token/settings.h"

#include "text/number.h"
#include "text/utf8.h"

#include <stdarg.h>
#include <stdio.h>

bool fm_token_file_fail(fm_token_file *file, const char *format, ...)
{
    if (!file->failed) {
        *file->error = (fm_error){.kind = FM_ERROR_FAILURE};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(file->error->text, sizeof file->error->text, format, arguments);
        va_end(arguments);
        file->failed = true;
    }
    return false;
}

bool fm_token_file_refuse(fm_token_file *file, const char *what, fm_span name)
{
    return fm_token_file_fail(file,
                              "the %s '%s' is not supported; run this tokeniser with 'deepmap "
                              "exec', as feedmill-tokens(7) shows",
                              what, FM_SHOW(name));
}

void *fm_token_allocate(fm_token_file *file, size_t size)
{
    void *room = fm_arena_allocate(file->arena, size);
    if (room == NULL) {
        fm_token_file_fail(file, "out of memory");
        return NULL;
    }
    return memset(room, 0, size);
}

fm_span fm_token_keep(fm_token_file *file, fm_span text)
{
    const char *copy = fm_arena_copy(file->arena, text);
    if (copy == NULL || file->scratch.failed) {
        fm_token_file_fail(file, "out of memory");
        return fm_span_of("");
    }
    return (fm_span){copy, text.size};
}

static bool fail_member(fm_token_file *file, const char *key, const char *wanted)
{
    return fm_token_file_fail(file, "\"%s\" must be %s; this is not a sound tokenizer.json", key,
                              wanted);
}

const fm_json *fm_token_setting_of(fm_token_file *file, const fm_json *object, const char *key,
                                   fm_json_type type)
{
    static const char *const names[] = {"null",     "true or false", "a number",
                                        "a string", "an array",      "an object"};
    const fm_json *value = fm_json_get_typed(object, key, type);
    if (value == NULL) {
        fail_member(file, key, names[type]);
    }
    return value;
}

bool fm_token_flag(fm_token_file *file, const fm_json *object, const char *key, bool otherwise)
{
    if (fm_json_get_given(object, key) == NULL) {
        return otherwise;
    }
    const fm_json *flag = fm_token_setting_of(file, object, key, FM_JSON_BOOLEAN);
    return flag != NULL && fm_json_is_true(flag);
}

fm_span fm_token_text(fm_token_file *file, const fm_json *object, const char *key,
                      const char *otherwise)
{
    if (otherwise != NULL && fm_json_get_given(object, key) == NULL) {
        return fm_span_of(otherwise);
    }
    const fm_json *string = fm_token_setting_of(file, object, key, FM_JSON_STRING);
    return string == NULL ? fm_span_of("")
                          : fm_token_keep(file, fm_json_string(string, &file->scratch));
}

fm_span fm_token_letter(fm_token_file *file, const fm_json *object, const char *key)
{
    const fm_span text = fm_token_text(file, object, key, NULL);
    if (fm_utf8_length(text) != 1) {
        fail_member(file, key, "one character");
        return fm_span_of(" ");
    }
    return text;
}

size_t fm_token_count(fm_token_file *file, const fm_json *object, const char *key)
{
    const fm_json *number = fm_json_get_given(object, key);
    uint64_t count = 0;
    if (number == NULL || !fm_parse_unsigned(fm_json_text(number), &count)) {
        fail_member(file, key, "a whole number");
    }
    return (size_t)count;
}

uint32_t fm_token_id(fm_token_file *file, const fm_json *node)
{
    const fm_span text = node == NULL ? fm_span_of("null") : fm_json_text(node);
    uint64_t id = 0;
    if (!fm_parse_unsigned(text, &id) || id >= FM_TOKEN_ID_LIMIT) {
        fm_token_file_fail(file, "the id %s must be a whole number below %d", FM_SHOW(text),
                           FM_TOKEN_ID_LIMIT);
        return 0;
    }
    return (uint32_t)id;
}

bool fm_token_read_steps(fm_token_file *file, const fm_json *component, const char *key,
                         fm_token_step_reader *read, void *list)
{
    if (component == NULL || file->failed) {
        return !file->failed;
    }
    const fm_span type = fm_token_text(file, component, "type", NULL);
    if (!fm_span_is(type, "Sequence")) {
        return !file->failed && read(list, file, component, type) && !file->failed;
    }
    const fm_json *steps = fm_token_setting_of(file, component, key, FM_JSON_ARRAY);
    if (steps != NULL) {
        FM_JSON_EACH_ELEMENT(step, steps) {
            fm_token_read_steps(file, step, key, read, list);
        }
    }
    return !file->failed;
}

bool fm_token_steps_fit(fm_token_file *file, size_t count, size_t more)
{
    return count + more <= FM_TOKEN_MOST_STEPS ||
           fm_token_file_fail(file, "a Sequence is too long; the limit is %d steps",
                              FM_TOKEN_MOST_STEPS);
}
