#include "deepmap/engine/naming.h"

#include "deepmap/engine/walk.h"

static const char *option_of(const fm_deepmap_options *options)
{
    return options->as != NULL ? "--as" : "--into";
}

static const char *name_of(const fm_deepmap_options *options)
{
    return options->as != NULL ? options->as : options->into;
}

bool fm_check_result_name(const fm_deepmap_options *options, fm_error *error)
{
    const char *name = name_of(options);
    if (name == NULL) {
        return true;
    }
    if (options->as != NULL && options->into != NULL) {
        return fm_fail_usage(error, "--as and --into cannot be used together");
    }
    if (options->at.count == 0) {
        return fm_fail_usage(error, "%s needs --at, to say which member to work on",
                             option_of(options));
    }
    if (name[0] == '\0' || name[0] == '.') {
        return fm_fail_usage(error, "%s needs a key, such as ids, not the path '%s'",
                             option_of(options), FM_SHOW_TEXT(name));
    }
    return fm_check_argument(option_of(options), name, error);
}

static bool check_name_is_free(fm_job *job, const fm_json *node, const fm_json *object,
                               fm_error *error)
{
    const fm_deepmap_options *options = job->options;
    const fm_span name = fm_span_of(name_of(options));
    FM_JSON_EACH_KEY(key, object) {
        const fm_json *value = fm_json_value_of(key);
        if (value != node && fm_json_list_has(&job->picks, value) &&
            !fm_json_list_has(&job->companions, value)) {
            return fm_fail(error,
                           "at %s: %s would give the name '%s' to the result for %s too; "
                           "run the verb once for each",
                           fm_job_path(job, node).text, option_of(options), FM_SHOW(name),
                           fm_path_show(job->root, value).text);
        }
        if ((value != node || options->into != NULL) && fm_json_string_is(key, name)) {
            return fm_fail(error,
                           "at %s: there is already a member of this name; give %s another, or "
                           "remove it first with 'deepmap drop'",
                           fm_job_path(job, value).text, option_of(options));
        }
    }
    return true;
}

bool fm_name_result(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    const fm_deepmap_options *options = job->options;
    if (fm_json_list_has(&job->companions, node)) {
        return true;
    }
    if (place.parent == NULL || place.parent->type != FM_JSON_OBJECT) {
        return fm_refuse(job, node, error,
                         "is not a member of an object, which %s needs; pick the member that holds "
                         "it",
                         option_of(options));
    }
    if (!check_name_is_free(job, node, place.parent, error)) {
        return false;
    }
    if (options->as != NULL) {
        fm_json_add_string(fm_replace(job, place.key), fm_span_of(options->as));
    } else {
        fm_buffer *out = fm_cut(job, (fm_span){node->text + node->size, 0});
        fm_buffer_add_byte(out, ',');
        fm_json_add_string(out, fm_span_of(options->into));
        fm_buffer_add_byte(out, ':');
        job->engine.copied = node->text;
    }
    return true;
}
