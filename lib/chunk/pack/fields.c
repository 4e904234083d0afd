#include "chunk/pack/fields.h"

#include "chat/labels.h"
#include "text/number.h"
#include "text/utf8.h"
#include "json/path.h"
#include "json/scan.h"
#include "json/write.h"

#include <stdlib.h>

/* A path is named by its last key, and one with none, such as ".", is named ids. */
static bool name_field(fm_packed_field *packed, fm_error *error)
{
    fm_path path;
    fm_span name = fm_span_of("ids");
    bool ok = fm_path_parse(&path, packed->field, error);
    for (size_t i = 0; ok && i < path.count; i++) {
        const fm_step *step = &path.steps[i];
        name = step->kind == FM_STEP_KEY || step->kind == FM_STEP_DESCEND ? step->key : name;
    }
    ok = ok && (fm_utf8_valid_size(name) == name.size ||
                fm_fail_usage(error, "--pack's field '%s' is not UTF-8", FM_SHOW(name)));
    if (ok) {
        fm_json_add_string(&packed->key, name);
    }
    fm_path_free(&path);
    return ok && fm_buffer_check(&packed->key, error);
}

static bool check_last_name(const fm_packed_fields *fields, fm_error *error)
{
    const size_t last = fields->count - 1;
    const fm_span key = fm_buffer_span(&fields->items[last].key);
    const bool is_taken = fm_span_is(key, "\"seq_lengths\"") ||
                          (fields->has_positions && fm_span_is(key, "\"position_ids\"")) ||
                          fm_packed_fields_find(fields, last, key) < last;
    return !is_taken ||
           fm_fail_usage(error,
                         "a sequence would have two members named %s; pack each field once, or "
                         "rename one first",
                         FM_SHOW(key));
}

static bool add_field(fm_packed_fields *fields, const char *text, fm_error *error)
{
    const char *equals = strrchr(text, '=');
    uint64_t length = 0;
    if (equals == NULL || equals == text || !fm_parse_unsigned(fm_span_of(equals + 1), &length) ||
        length == 0 || length > FM_LONGEST_SEQUENCE) {
        return fm_fail_usage(
            error, "--pack needs FIELD=N with N from 1 to %d, such as input_ids=2048, not '%s'",
            FM_LONGEST_SEQUENCE, FM_SHOW_TEXT(text));
    }
    if (fields->count == FM_MOST_PACKED) {
        return fm_fail_usage(error, "--pack can be given at most %d times", FM_MOST_PACKED);
    }
    if (fields->count > 0 && length != fields->length) {
        return fm_fail_usage(error,
                             "fields are packed side by side, so give each --pack the same N");
    }
    fields->length = (uint32_t)length;
    fm_packed_field *packed = &fields->items[fields->count++];
    packed->field = strndup(text, (size_t)(equals - text));
    return (packed->field != NULL || fm_fail_memory(error)) && name_field(packed, error) &&
           check_last_name(fields, error);
}

static bool parse_pad(const char *text, const char *json, fm_buffer *pad, fm_error *error)
{
    if (pad->size > 0) {
        return fm_fail_usage(error, "--pad %s is the second for the same field; give each one pad",
                             FM_SHOW_TEXT(text));
    }
    fm_scanner scanner = {0};
    const fm_json *value = fm_json_parse(&scanner, fm_span_of(json), error);
    if (value != NULL) {
        fm_json_add(pad, value);
        fm_buffer_add_byte(pad, ',');
    } else if (!fm_error_is_memory(error)) {
        fm_fail_usage(error,
                      "--pad needs JSON, or FIELD=JSON with a field of --pack, such as 0 or "
                      "labels=-100, not '%s'",
                      FM_SHOW_TEXT(text));
    }
    fm_scanner_free(&scanner);
    return value != NULL && fm_buffer_check(pad, error);
}

static fm_span name_of(const fm_packed_field *packed)
{
    return (fm_span){packed->key.data + 1, packed->key.size - 2};
}

/* Labels that go along are not known until the first document, so a pad for them waits for that. */
static bool add_pad(fm_packed_fields *fields, const char *text, fm_buffer *for_all, fm_error *error)
{
    for (size_t i = 0; i < fields->count; i++) {
        fm_packed_field *packed = &fields->items[i];
        const size_t size = strlen(packed->field);
        if (strncmp(text, packed->field, size) == 0 && text[size] == '=') {
            return (fields->is_settled && i < fields->named_count) ||
                   parse_pad(text, text + size + 1, &packed->pad, error);
        }
    }
    const fm_span name = {text, strcspn(text, "=")};
    if (text[name.size] == '=' && fm_list_kind_of(name) != FM_LIST_OTHER) {
        return !fields->is_settled ||
               fm_fail(error, "--pad names '%s', which is not beside '%s' in the record",
                       FM_SHOW(name), fields->items[0].field);
    }
    return fields->is_settled || parse_pad(text, text, for_all, error);
}

/* Completes the fields from `first` on. */
static bool set_pads(fm_packed_fields *fields, size_t first, fm_error *error)
{
    const fm_texts pads = fields->pads;
    fm_buffer for_all = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pads.count; i++) {
        ok = add_pad(fields, pads.items[i], &for_all, error);
    }
    for (size_t i = first; ok && i < fields->count; i++) {
        fm_packed_field *packed = &fields->items[i];
        const char *untrained = fm_untrained_pad(name_of(packed));
        /* The first of transformers' shift_labels is predicted from its own document. */
        packed->is_labels = fm_list_kind_of(name_of(packed)) == FM_LIST_LABELS &&
                            !fm_span_is(name_of(packed), "shift_labels");
        if (pads.count == 0 || packed->pad.size > 0) {
            continue;
        }
        if (untrained != NULL) {
            fm_buffer_add_format(&packed->pad, "%s,", untrained);
        } else {
            fm_buffer_add_span(&packed->pad, fm_buffer_span(&for_all));
        }
        ok =
            fm_buffer_check(&packed->pad, error) &&
            (packed->pad.size > 0 ||
             fm_fail_usage(error, "'%s' would be shorter than the padded fields; add --pad %s=JSON",
                           packed->field, packed->field));
    }
    fm_buffer_free(&for_all);
    return ok;
}

bool fm_packed_fields_set(fm_packed_fields *fields, const fm_chunk_job *job, fm_error *error)
{
    bool ok = true;
    fields->has_positions = job->pack.positions;
    fields->fits = job->pack.fit;
    fields->pads = job->pack.pads;
    for (size_t i = 0; ok && i < job->pack.fields.count; i++) {
        ok = add_field(fields, job->pack.fields.items[i], error);
    }
    fields->named_count = fields->count;
    return ok && set_pads(fields, 0, error);
}

bool fm_packed_fields_add(fm_packed_fields *fields, fm_span key, fm_error *error)
{
    if (fields->count == FM_MOST_PACKED) {
        return fm_fail(error, "at most %d lists can be packed, labels included", FM_MOST_PACKED);
    }
    fm_packed_field *packed = &fields->items[fields->count++];
    fm_buffer_add_span(&packed->key, key);
    packed->field = strndup(key.data + 1, key.size - 2);
    return (packed->field != NULL && !packed->key.failed) || fm_fail_memory(error);
}

bool fm_packed_fields_settle(fm_packed_fields *fields, fm_error *error)
{
    fields->is_settled = true;
    return set_pads(fields, fields->named_count, error);
}

size_t fm_packed_fields_find(const fm_packed_fields *fields, size_t count, fm_span key)
{
    size_t place = 0;
    while (place < count && !fm_span_equal(key, fm_buffer_span(&fields->items[place].key))) {
        place++;
    }
    return place;
}

void fm_packed_fields_free(fm_packed_fields *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        free(fields->items[i].field);
        fm_buffer_free(&fields->items[i].key);
        fm_buffer_free(&fields->items[i].pad);
    }
    fields->count = 0;
}
