#include "deepmap/verbs/keras/classes.h"

#include "text/letter_case.h"
#include "text/recase.h"
#include "text/spelling.h"

#include <stdlib.h>

fm_span fm_keras_camel(fm_job *job, const fm_json *string)
{
    fm_buffer_clear(&job->scratch);
    fm_add_camel(&job->scratch, fm_json_string(string, &job->decoded));
    return fm_buffer_span(&job->scratch);
}

/* The first to define a name keeps it. */
static bool add_file(fm_keras_classes *classes, fm_job *job, const char *path, fm_error *error)
{
    const fm_json *object =
        fm_object_file_read(&classes->files[classes->file_count++], path, job->limit, error);
    if (object == NULL) {
        return false;
    }
    FM_JSON_EACH_KEY(key, object) {
        const fm_json *defaults = fm_json_value_of(key);
        if (defaults->type != FM_JSON_OBJECT && defaults->type != FM_JSON_NULL) {
            return fm_fail_at(
                error, fm_source_name(path), 0,
                "the class %s needs an object of default settings, such as {}, not %s",
                fm_show_value(key).text, fm_show_value(defaults).text);
        }
        size_t number = 0;
        if (!fm_table_add(&classes->given, fm_keras_camel(job, key), &number, error) ||
            (number == classes->defaults.count &&
             !fm_json_list_add(&classes->defaults, defaults, error))) {
            return false;
        }
    }
    return true;
}

/* What a file would fill in must load too. */
static bool check_defaults(const fm_keras_classes *classes, fm_job *job, const fm_json *object,
                           const char *path, fm_error *error)
{
    job->root = object;
    for (const fm_json *node = object + 1; node < fm_json_after(object); node++) {
        if (node->type != FM_JSON_OBJECT) {
            continue;
        }
        FM_JSON_EACH_KEY(key, node) {
            const fm_json *value = fm_json_value_of(key);
            const bool is_class = fm_keras_is_among(key, "class_name");
            fm_keras_class found;
            if (value->type == FM_JSON_STRING &&
                (is_class || fm_keras_is_among(key, "activation recurrent_activation")) &&
                !fm_keras_classes_find(classes, job, value,
                                       is_class ? FM_TFJS_LAYER : FM_TFJS_ACTIVATION, &found,
                                       error)) {
                return fm_failed_at(error, fm_source_name(path), 0);
            }
        }
    }
    return true;
}

const fm_option fm_keras_class_options[] = {
    {"classes", 0, "FILE", fm_option_inputs, offsetof(fm_keras_classes, paths),
     "more classes, with default settings; may repeat", NULL},
    {0},
};

bool fm_keras_classes_read(fm_job *job, void *settings, fm_error *error)
{
    fm_keras_classes *classes = settings;
    const fm_texts paths = classes->paths;
    classes->files = fm_allocate(paths.count, sizeof *classes->files, error);
    bool ok = classes->files != NULL;
    for (size_t i = 0; ok && i < paths.count; i++) {
        ok = add_file(classes, job, paths.items[i], error);
    }
    for (const char *const *name = fm_tfjs_classes; ok && *name != NULL; name++) {
        size_t number = 0;
        ok = fm_table_add(&classes->built_in, fm_span_of(*name), &number, error);
    }
    for (size_t i = 0; ok && i < paths.count; i++) {
        ok = check_defaults(classes, job, classes->files[i].scanner.nodes, paths.items[i], error);
    }
    return ok;
}

bool fm_keras_classes_have(const fm_keras_classes *classes, fm_job *job, const fm_json *string,
                           fm_keras_class *found)
{
    const fm_span camel = fm_keras_camel(job, string);
    const size_t given = fm_table_find(&classes->given, camel);
    *found = (fm_keras_class){given != FM_NONE ? classes->defaults.items[given] : NULL,
                              fm_table_find(&classes->built_in, camel) != FM_NONE};
    return given != FM_NONE || found->is_built_in;
}

/* The layer ReLU is no answer to a misspelt relu, and nor is a name that cannot be loaded. */
static void offer_names(fm_spelling *spelling, const fm_table *names, fm_tfjs_role role)
{
    for (size_t i = 0; i < names->count; i++) {
        const fm_span name = names->keys[i];
        if (fm_span_find(name, '_') == FM_NONE &&
            (role != FM_TFJS_ACTIVATION || fm_ascii_lower(name.data[0]) == name.data[0])) {
            fm_spelling_offer(spelling, name);
        }
    }
}

static bool refuse_name(const fm_keras_classes *classes, fm_job *job, const fm_json *string,
                        fm_tfjs_role role, fm_error *error)
{
    const char *short_names = fm_tfjs_roles[role].short_names;
    fm_spelling spelling = {.word = fm_keras_camel(job, string)};
    offer_names(&spelling, &classes->given, role);
    if (short_names == NULL) {
        offer_names(&spelling, &classes->built_in, role);
    } else {
        fm_span name;
        for (fm_span rest = fm_span_of(short_names); fm_span_split(&rest, ' ', &name);) {
            fm_spelling_offer(&spelling, name);
        }
    }
    return fm_refuse(job, string, error,
                     "is an unknown %s; the nearest known is '%s', and --classes FILE adds more",
                     fm_tfjs_roles[role].name, FM_SHOW(spelling.nearest));
}

bool fm_keras_classes_find(const fm_keras_classes *classes, fm_job *job, const fm_json *string,
                           fm_tfjs_role role, fm_keras_class *found, fm_error *error)
{
    const char *short_names = fm_tfjs_roles[role].short_names;
    if (fm_keras_classes_have(classes, job, string, found) ||
        (short_names != NULL && fm_keras_is_among(string, short_names))) {
        return true;
    }
    if (!fm_keras_is_among(string, "gelu_new")) {
        return refuse_name(classes, job, string, role, error);
    }
    return role == FM_TFJS_NOTHING ||
           fm_refuse(job, string, error,
                     "is an unknown %s: TensorFlow.js looks for 'geluNew', and has only "
                     "'gelu_new'; use 'gelu', or register 'geluNew' and list it in --classes FILE",
                     fm_tfjs_roles[role].name);
}

bool fm_keras_check_object(fm_job *job, const fm_json *object, fm_error *error)
{
    const fm_json *name = fm_keras_member(object, "class_name");
    if (!fm_json_is(name, FM_JSON_STRING)) {
        return fm_refuse(job, object, error, "needs a string under className");
    }
    return fm_keras_member(object, "config") != NULL ||
           fm_refuse(job, object, error, "needs a config that is not null, such as {}");
}

void fm_keras_classes_free(void *settings)
{
    fm_keras_classes *classes = settings;
    for (size_t i = 0; i < classes->file_count; i++) {
        fm_object_file_free(&classes->files[i]);
    }
    free(classes->files);
    free(classes->defaults.items);
    fm_table_free(&classes->given);
    fm_table_free(&classes->built_in);
}
