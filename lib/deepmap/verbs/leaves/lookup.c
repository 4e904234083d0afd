#include "deepmap/engine/walk.h"
#include "text/label.h"
#include "text/spelling.h"

#include <stdlib.h>

typedef struct {
    const char *fallback_text;
    fm_object_file file;
    fm_table keys;
    fm_json_list values; /* by the number of the key */
    fm_scanner scanner;
    const fm_json *fallback;
} dictionary;

static bool add_entry(fm_job *job, dictionary *self, const fm_json *key, fm_error *error)
{
    const fm_span name = fm_json_string(key, &job->decoded);
    size_t number = 0;
    if (!fm_buffer_check(&job->decoded, error) ||
        !fm_table_add(&self->keys, name, &number, error)) {
        return false;
    }
    if (number < self->values.count) {
        const size_t line =
            fm_span_count(fm_span_between(self->file.text.data, key->text), '\n') + 1;
        return fm_fail_at(error, fm_source_name(job->options->argument), line,
                          "the key '%s' is there twice; remove one", FM_SHOW(name));
    }
    return fm_json_list_add(&self->values, fm_json_value_of(key), error);
}

static bool prepare(fm_job *job, void *settings, fm_error *error)
{
    dictionary *self = settings;
    const fm_deepmap_options *options = job->options;
    if (self->fallback_text != NULL) {
        self->fallback = fm_parse_argument(&self->scanner, "--default", self->fallback_text, error);
        if (self->fallback == NULL) {
            return false;
        }
    }
    const fm_json *object = fm_object_file_read(&self->file, options->argument, job->limit, error);
    if (object == NULL) {
        return false;
    }
    bool has_only_numbers = object->count > 0;
    FM_JSON_EACH_KEY(key, object) {
        has_only_numbers &= fm_json_is_number(fm_json_raw_string(key));
        if (!add_entry(job, self, key, error)) {
            return false;
        }
    }
    /* Else the numbers of a whole record, its id among them, would be taken for labels. */
    if (options->type == NULL && options->at.count == 0) {
        job->types = FM_TYPES_STRING | (has_only_numbers ? FM_TYPES_NUMBER : 0);
    }
    return true;
}

static bool refuse_unknown(fm_job *job, const fm_json *node, fm_span name, fm_error *error)
{
    const dictionary *self = job->settings;
    fm_spelling spelling = {.word = name};
    for (size_t i = 0; node->type == FM_JSON_STRING && i < self->keys.count; i++) {
        fm_spelling_offer(&spelling, self->keys.keys[i]);
    }
    fm_job_blame(job, node, error, "is not in %s; add it, or use --default JSON",
                 FM_SHOW_TEXT(job->options->argument));
    fm_spelling_suggest(&spelling, error);
    return false;
}

static bool look_up(fm_job *job, const fm_json *node, fm_error *error)
{
    const dictionary *self = job->settings;
    const fm_span name =
        node->type == FM_JSON_STRING ? fm_json_string(node, &job->decoded) : fm_json_text(node);
    size_t number = fm_table_find(&self->keys, name);
    if (number == FM_NONE) {
        number =
            fm_table_find(&self->keys, node->type == FM_JSON_NUMBER ? fm_job_canonical(job, node)
                                                                    : fm_plain_label(name));
    }
    if (number == FM_NONE && self->fallback == NULL) {
        return refuse_unknown(job, node, name, error);
    }
    fm_json_add(&job->out, number == FM_NONE ? self->fallback : self->values.items[number]);
    return true;
}

static void release(void *settings)
{
    dictionary *self = settings;
    fm_object_file_free(&self->file);
    fm_table_free(&self->keys);
    free(self->values.items);
    fm_scanner_free(&self->scanner);
}

static const fm_option own_options[] = {
    {"default", 0, "JSON", fm_option_text, offsetof(dictionary, fallback_text),
     "for a value that the file lacks", NULL},
    {0},
};

const fm_deepmap_verb fm_verb_lookup = {FM_LEAF_VERB(FM_TYPES_LEAF, look_up),
                                        .settings_size = sizeof(dictionary), .options = own_options,
                                        .prepare = prepare, .release = release};
