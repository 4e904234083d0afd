#include "format/parquet/plan.h"

#include "format/parquet/types/merge.h"
#include "format/parquet/write/inference.h"
#include "io/path_list.h"
#include "io/sink.h"

#include <stdlib.h>

static void release_survey(void *survey)
{
    if (survey != NULL) {
        fm_survey_free(survey);
        free(survey);
    }
}

static bool survey_batch(void *context, fm_line_batch *batch, size_t thread, fm_error *error)
{
    (void)thread;
    const fm_parquet_plan *plan = context;
    fm_type_survey *survey = batch->result = fm_allocate(1, sizeof *survey, error);
    if (survey == NULL) {
        return false;
    }
    survey->rules = &plan->rules;
    return fm_survey_batch(survey, batch, error);
}

static bool merge_batch(void *context, fm_line_batch *batch, fm_error *error)
{
    fm_parquet_plan *plan = context;
    return (fm_survey_merge(&plan->survey, batch->result, error) ||
            fm_place_blame(fm_line_batch_place(batch, batch->row_count - 1), error)) &&
           fm_parquet_check_survey(&plan->survey, error);
}

static bool parse_json_paths(fm_parquet_plan *plan, fm_error *error)
{
    plan->json_paths = calloc(plan->settings.json_column_count + 1, sizeof *plan->json_paths);
    if (plan->json_paths == NULL) {
        return fm_fail_memory(error);
    }
    plan->rules.json_paths = plan->json_paths;
    for (size_t i = 0; i < plan->settings.json_column_count; i++) {
        fm_path *path = &plan->json_paths[plan->rules.json_path_count++];
        if (!fm_path_parse(path, plan->settings.json_columns[i], error)) {
            return false;
        }
        bool is_plain = path->count > 0;
        for (size_t j = 0; j < path->count; j++) {
            is_plain &= path->steps[j].kind == FM_STEP_KEY || path->steps[j].kind == FM_STEP_EACH;
        }
        if (!is_plain) {
            return fm_fail_usage(error,
                                 "--json-column takes a path of keys and [], such as "
                                 ".messages[].content, not '%s'",
                                 FM_SHOW_TEXT(path->text));
        }
    }
    return true;
}

static bool read_types(fm_parquet_plan *plan, const char *path, fm_error *error)
{
    fm_path_list files = {0};
    fm_column_types *types = NULL;
    struct stat status;
    bool done = fm_path_list_add_input(&files, path, error);
    const fm_input input = {.paths = files.paths,
                            .path_count = files.count,
                            .max_record = INT32_MAX,
                            .needs_all_types = true};
    done =
        done && fm_source_status(files.paths[0], &status, error) &&
        fm_parquet_describe(&input, NULL, &types, error) &&
        ((types != NULL && types->cover_all) ||
         fm_fail_at(error, path, 0, "is not a Parquet file, which --types-from needs; name one")) &&
        fm_parquet_schema_copy(&plan->model, &types->schema, error) &&
        fm_parquet_check_agreed(plan->model.root, error) &&
        fm_categories_gather(&plan->categories, &plan->model, &input, NULL, error);
    fm_column_types_free(types);
    fm_path_list_free(&files);
    return done;
}

static bool check_level(const fm_packing_settings *settings, fm_error *error)
{
    if (settings->codec == FM_CODEC_ZSTD || settings->codec == FM_CODEC_GZIP) {
        return fm_check_level(settings->codec == FM_CODEC_ZSTD ? FM_COMPRESSION_ZSTD
                                                               : FM_COMPRESSION_GZIP,
                              settings->level, error);
    }
    return settings->level == 0 ||
           fm_fail_usage(error, "--level needs --codec zstd or --codec gzip with Parquet");
}

fm_parquet_plan *fm_parquet_plan_open(const fm_packing_settings *settings, fm_error *error)
{
    fm_parquet_plan *plan = fm_allocate(1, sizeof *plan, error);
    if (plan == NULL) {
        return NULL;
    }
    *plan = (fm_parquet_plan){.settings = *settings,
                              .survey.rules = &plan->rules,
                              .batches = {.work = survey_batch,
                                          .commit = merge_batch,
                                          .release = release_survey,
                                          .context = plan,
                                          .most_rows = SIZE_MAX}};
    if (!check_level(settings, error) || !parse_json_paths(plan, error) ||
        (settings->types_from != NULL && !read_types(plan, settings->types_from, error))) {
        fm_parquet_plan_close(plan);
        return NULL;
    }
    return plan;
}

/* pandas' range of labels stays in the footer while that is true, and else becomes a column. A
 * side output cannot ask for that, since the main one would get the column too. */
static void place_labels(fm_parquet_plan *plan, const fm_record_origin *origin)
{
    fm_parquet_node *root = plan->model.root;
    for (fm_parquet_node *node = root->first; node != NULL; node = node->next) {
        if (!plan->rows.keep_places && origin->input->needs_all_types &&
            fm_is_label(origin->types, node->name)) {
            origin->first_types->gives_labels = true;
            fm_parquet_touch(root);
        } else if (fm_parquet_is_range(node)) {
            fm_parquet_remove_node(node);
        }
    }
}

static bool take_types(fm_parquet_plan *plan, const fm_record_origin *origin, fm_error *error)
{
    const fm_column_types *types = origin->types;
    if (plan->settings.types_from != NULL || types == NULL) {
        return true;
    }
    if (types->lost.lost_types && !plan->settings.infers_types) {
        return fm_fail_usage(
            error,
            "these records came from Parquet, with types that their JSON does not show, "
            "such as binary values, times or categories%s --types-from FILE, or give --infer-types "
            "to store what the JSON shows",
            origin->first_types->lost.lost_types
                ? "; join the commands with 'then' in place of a pipe, name the source with"
                : ", and these could not be followed through a step; name a file that has the new "
                  "columns with");
    }
    if (types->schema.root == NULL || types->schema.root->shape != FM_SHAPE_STRUCT) {
        return true;
    }
    plan->rows = (fm_row_history){origin->keeps_order && fm_input_count(origin->input) == 1,
                                  origin->keeps_records && origin->first_types->cover_all};
    return fm_parquet_check_agreed(types->schema.root, error) &&
           fm_parquet_schema_copy(&plan->model, &types->schema, error) &&
           fm_categories_gather(&plan->categories, &plan->model, origin->input, origin->first,
                                error);
}

static bool take_header(fm_parquet_plan *plan, const fm_record_origin *origin, fm_error *error)
{
    const fm_header *header = origin->keeps_records ? origin->first->header : NULL;
    const size_t count =
        header != NULL && header->columns.is_utf8 ? header->columns.named_count : 0;
    fm_buffer number = {0};
    bool done = fm_parquet_add_node(&plan->header, NULL, &fm_parquet_root, error) != NULL;
    for (size_t i = 0; done && i < count; i++) {
        fm_buffer_clear(&number);
        fm_buffer_add_format(&number, "%zu", i + 1);
        const bool is_named =
            header->columns.has_header && (header->columns.labels[i].size > 0 || i == 0);
        const fm_parquet_node column = {.name = is_named ? header->columns.labels[i]
                                                         : fm_buffer_span(&number),
                                        .optional = true,
                                        .type = fm_parquet_string};
        done = fm_buffer_check(&number, error) &&
               fm_parquet_add_node(&plan->header, plan->header.root, &column, error) != NULL;
    }
    fm_buffer_free(&number);
    return done;
}

/* The files of several tasks must agree, and no task sees the records of another. */
static bool check_tasks(fm_parquet_plan *plan, const fm_record_origin *origin, fm_error *error)
{
    const fm_packing_settings *settings = &plan->settings;
    const fm_input *input = origin->input;
    const bool is_stage = origin->showing == FM_SHOWS_NEVER;
    const bool is_from_parquet = origin->first_types != NULL && origin->first_types->cover_all;
    plan->are_unseen =
        is_stage || (input->is_task && settings->types_from != NULL && !settings->infers_types);
    if (plan->are_unseen ? (settings->types_from != NULL || plan->rows.keep_values) &&
                               settings->json_column_count == 0
                         : !input->is_task || is_from_parquet || settings->infers_types) {
        return true;
    }
    fm_fail_usage(error,
                  "no task sees every record, so the Parquet types cannot be inferred; "
                  "convert a sample with deepmap, %sand name that file with --types-from",
                  settings->json_column_count > 0 ? "give --json-column only there, " : "");
    fm_error_append(error, "%s", is_stage ? "" : "; --infer-types lets each task's file differ");
    return false;
}

bool fm_parquet_plan_learn(fm_parquet_plan *plan, const fm_record_origin *origin, fm_error *error)
{
    const fm_input *input = origin->input;
    const fm_format default_format = fm_input_default_format(input);
    plan->showing = origin->showing;
    for (size_t i = 0; input->table.numbers && i < fm_input_count(input); i++) {
        plan->rules.has_empty_cells |=
            fm_format_is_table(fm_input_format(input, i, default_format));
    }
    if (!take_types(plan, origin, error) || !take_header(plan, origin, error) ||
        !check_tasks(plan, origin, error)) {
        return false;
    }
    if (plan->model.root == NULL) {
        return true;
    }
    place_labels(plan, origin);
    plan->rules.given = plan->model.root;
    return fm_members_add_tree(&plan->rules.given_members, plan->model.root, error);
}

bool fm_parquet_plan_has_own_rows(const fm_parquet_plan *plan)
{
    return plan->rows.keep_values && plan->settings.json_column_count == 0;
}

bool fm_parquet_plan_is_settled(const fm_parquet_plan *plan)
{
    return plan->shredding.schema != NULL || plan->are_unseen || fm_parquet_plan_has_own_rows(plan);
}

bool fm_parquet_plan_see(fm_parquet_plan *plan, fm_span lines, fm_record_place place,
                         fm_error *error)
{
    return fm_line_batches_add(&plan->batches, lines, place, error);
}

static bool has_path(const fm_survey_node *node, const fm_path *path)
{
    bool found = fm_survey_node_is_at(node, path) ||
                 (node->element != NULL && has_path(node->element, path));
    for (node = node->first; !found && node != NULL; node = node->next) {
        found = has_path(node, path);
    }
    return found;
}

static bool make_schema(fm_parquet_plan *plan, fm_error *error)
{
    if (plan->survey.root == NULL) {
        const fm_parquet_node *root = plan->model.root != NULL    ? plan->model.root
                                      : plan->header.root != NULL ? plan->header.root
                                                                  : &fm_parquet_root;
        return fm_parquet_add_tree(&plan->schema, NULL, root, error) != NULL;
    }
    for (size_t i = 0; i < plan->rules.json_path_count; i++) {
        if (!has_path(plan->survey.root, &plan->json_paths[i])) {
            return fm_fail(error, "no record has '%s', which --json-column names; check the path",
                           FM_SHOW_TEXT(plan->json_paths[i].text));
        }
    }
    return fm_parquet_infer(&plan->survey, plan->settings.types_from == NULL, &plan->schema, error);
}

bool fm_parquet_plan_settle(fm_parquet_plan *plan, fm_error *error)
{
    if (plan->shredding.schema != NULL) {
        return true;
    }
    if (!fm_line_batches_drain(&plan->batches, error) || !make_schema(plan, error) ||
        !fm_parquet_carry_keys(&plan->schema, &plan->model, plan->rows, error) ||
        !fm_parquet_schema_finish(&plan->schema, error)) {
        return false;
    }
    fm_line_batches_free(&plan->batches);
    fm_survey_free(&plan->survey);
    plan->shredding =
        (fm_shredding){.schema = &plan->schema,
                       .is_known = !plan->are_unseen || fm_parquet_plan_has_own_rows(plan),
                       .has_empty_cells = plan->rules.has_empty_cells};
    return fm_shredding_prepare(&plan->shredding, error);
}

void fm_parquet_plan_close(fm_parquet_plan *plan)
{
    fm_line_batches_free(&plan->batches);
    fm_survey_free(&plan->survey);
    for (size_t i = 0; i < plan->rules.json_path_count; i++) {
        fm_path_free(&plan->json_paths[i]);
    }
    free(plan->json_paths);
    fm_members_free(&plan->rules.given_members);
    fm_members_free(&plan->shredding.members);
    fm_parquet_schema_free(&plan->schema);
    fm_parquet_schema_free(&plan->model);
    fm_parquet_schema_free(&plan->header);
    fm_categories_free(&plan->categories);
    free(plan);
}
