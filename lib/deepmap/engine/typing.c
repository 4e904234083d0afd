#include "deepmap/engine/typing.h"

#include "text/base64.h"
#include "text/utf8.h"

#include <stdlib.h>

bool fm_passes_over(const fm_job *job, const fm_json *node)
{
    const bool takes_any = job->options->type == NULL &&
                           (job->effect == FM_DROPS_PICKS || job->effect == FM_OVERWRITES_PICKS);
    return (node->type == FM_JSON_NUMBER || !takes_any) &&
           (fm_is_binary(job, node) || fm_json_list_has(&job->engine.disguised, node));
}

static bool ends_in_key(const fm_path *path)
{
    return path->count > 0 && fm_step_names_key(&path->steps[path->count - 1]);
}

bool fm_is_named_outright(const fm_job *job, fm_place place)
{
    bool found = place.parent == NULL || place.parent->type == FM_JSON_ARRAY;
    for (size_t i = 0; !found && i < job->selector_count; i++) {
        const fm_path *path = &job->selectors[i].path;
        found = ends_in_key(path) && fm_json_string_is(place.key, path->steps[path->count - 1].key);
    }
    return found;
}

bool fm_job_text(fm_job *job, const fm_json *string, fm_span *text, fm_error *error)
{
    if (!fm_is_binary(job, string)) {
        *text = fm_json_string(string, &job->decoded);
        return true;
    }
    fm_buffer_clear(&job->decoded);
    const bool is_base64 = fm_base64_decode(&job->decoded, fm_json_string(string, &job->scratch));
    *text = is_base64 ? fm_buffer_span(&job->decoded) : fm_json_string(string, &job->decoded);
    return fm_utf8_valid_size(*text) == text->size ||
           fm_fail(error,
                   "the binary value is not UTF-8, so it is no text; name another with --at");
}

uint64_t fm_job_length(fm_job *job, const fm_json *node)
{
    fm_buffer_clear(&job->scratch);
    const bool is_binary = fm_is_binary(job, node) &&
                           fm_base64_decode(&job->scratch, fm_json_string(node, &job->decoded));
    return is_binary ? job->scratch.size : fm_json_length(node, &job->decoded);
}

static bool try_verb(const fm_job *model, fm_span line, fm_outlet *out, fm_error *error)
{
    fm_reporter silent = {0};
    const fm_portion portion = {&fm_json_lines_format, .facts.input = model->input};
    const fm_record record = {line, 1};
    fm_decoder decoder = {.reporter = &silent};
    fm_job job = *model;
    job.header = NULL;
    job.engine.finds_hidden = false;
    job.engine.takes_specimen = true;
    fm_decoder_set(&decoder, &portion, &record);
    const bool ok = fm_job_try(job, &decoder, out, error);
    fm_decoder_free(&decoder);
    return ok;
}

static fm_path *paths_of(const fm_job *lead, size_t count)
{
    fm_path *paths = calloc(count, sizeof *paths);
    for (size_t i = 0; paths != NULL && i < count; i++) {
        paths[i] = lead->selectors[i].path;
    }
    return paths;
}

/*
 * A specimen cannot show what is inside a JSON column or a map, so a verb may fail on it. If its
 * picks have no type to lose, what it leaves in place keeps its type.
 */
static bool follow_around_picks(const fm_job *lead, const fm_column_types *types,
                                fm_column_types **own, fm_error *error)
{
    fm_column_types *picked = NULL;
    fm_path *paths = paths_of(lead, lead->selector_count);
    bool ok =
        (paths != NULL || fm_fail_memory(error)) && fm_column_types_copy(types, &picked, error);
    if (ok) {
        fm_column_types_keep(picked, paths, lead->selector_count);
        const bool leaves_rest =
            lead->kind != FM_VERB_SUMMARY && (!lead->verb->opens_arrays || lead->needs_rest);
        ok = fm_column_types_marks(picked).lost_types
                 ? fm_column_types_of_specimen(types, fm_span_of("[]"), own, error)
                 : fm_column_types_copy(leaves_rest ? types : NULL, own, error);
    }
    fm_column_types_free(picked);
    free(paths);
    return ok;
}

static bool follow_specimen(const fm_job *lead, const fm_job *model, const fm_column_types *types,
                            fm_column_types **own, fm_error *error)
{
    fm_buffer line = {0};
    fm_catcher results = fm_outlet_to_catcher();
    results.keeps_all = true;
    fm_buffer_add_byte(&results.records, '[');
    bool ok = true;
    if (fm_column_types_add_specimen(types, &line)) {
        fm_buffer_add_byte(&line, '\n');
        ok = fm_buffer_check(&line, error) &&
             (try_verb(model, fm_buffer_span(&line), &results.outlet, error) ||
              !fm_error_is_memory(error));
    }
    fm_buffer_add_byte(&results.records, ']');
    const fm_span list = fm_buffer_span(&results.records);
    ok = ok && fm_buffer_check(&results.records, error) &&
         (fm_span_is(list, "[]") && lead->selector_count > 0
              ? follow_around_picks(lead, types, own, error)
              : fm_column_types_of_specimen(types, list, own, error));
    fm_buffer_free(&line);
    fm_buffer_free(&results.records);
    return ok;
}

/* Under --as and --into, the result stands beside the pick, under another key. */
static bool follow_pick(const fm_job *lead, const fm_path *at, fm_column_types *types,
                        fm_error *error)
{
    const fm_deepmap_options *options = lead->options;
    const char *name = options->as != NULL ? options->as : options->into;
    const fm_path whole = fm_path_unsliced(at);
    at = name != NULL ? &whole : at;
    fm_path result = {.steps = calloc(at->count + 1, sizeof *at->steps), .count = at->count};
    if (result.steps == NULL) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < at->count; i++) {
        result.steps[i] = at->steps[i];
        if (name != NULL && i + 1 == at->count && ends_in_key(at)) {
            result.steps[i].key = fm_span_of(name);
        }
    }
    const bool ok = name == NULL ||
                    fm_column_types_name(types, at, fm_span_of(name), options->as == NULL, error);
    if (lead->verb->changes_types || (lead->effect == FM_DROPS_PICKS && options->type == NULL)) {
        fm_column_types_drop(types, &result);
    } else if (lead->effect == FM_OVERWRITES_PICKS || lead->effect == FM_DROPS_PICKS) {
        if ((lead->types & FM_TYPES_STRING) != 0) {
            fm_column_types_overwrite(types, &result);
        }
    } else if (lead->effect == FM_READS_TEXT &&
               (lead->types == 0 || (lead->types & FM_TYPES_STRING) != 0)) {
        fm_column_types_decode(types, &result);
    }
    if (lead->makes_integers) {
        fm_column_types_round(types, &result);
    }
    free(result.steps);
    return ok;
}

static bool follow_picks(const fm_job *lead, fm_column_types *types, fm_error *error)
{
    const size_t count = FM_MAX(lead->selector_count, (size_t)1);
    fm_path *paths = paths_of(lead, count);
    bool ok = paths != NULL || fm_fail_memory(error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = follow_pick(lead, &paths[i], types, error);
    }
    if (ok && lead->effect == FM_KEEPS_PICKS) {
        fm_column_types_keep(types, paths, count);
    }
    free(paths);
    return ok;
}

static bool changes_every_string(const fm_job *lead)
{
    return lead->effect == FM_READS_TEXT && lead->types == FM_TYPES_STRING &&
           lead->options->at.count == 0 && !lead->verb->spares_encoded;
}

bool fm_follow_types(const fm_job *lead, const fm_job *model, fm_record_origin *origin,
                     fm_column_types **own, fm_error *error)
{
    const fm_column_types *types = origin->types;
    if (types == NULL || lead->verb->keeps_records) {
        return true;
    }
    if (fm_column_types_lost_encoded(types) && changes_every_string(lead)) {
        return fm_fail_usage(error,
                             "these records came from Parquet with binary values, times or UUIDs, "
                             "which %s cannot tell from text here, and would damage; name the text "
                             "with --at, or join the commands with 'then' in place of a pipe",
                             lead->options->verb);
    }
    const bool ok =
        lead->effect == FM_MAKES_RECORDS ||
        (lead->effect == FM_MOVES_VALUES
             ? follow_specimen(lead, model, types, own, error)
             : fm_column_types_copy(types, own, error) && follow_picks(lead, *own, error));
    origin->types = *own;
    return ok;
}
