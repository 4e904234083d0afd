#include "format/parquet/plan.h"

#include "format/parquet/read/footer.h"
#include "format/parquet/write/inference.h"
#include "format/parquet/write/keys.h"
#include "format/parquet/write/model.h"
#include "io/file_kind.h"
#include "io/sink.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct fm_parquet_plan {
    fm_parquet_settings settings;
    fm_parquet_origin origin;
    fm_path *json_paths;
    fm_survey_rules rules;
    fm_parquet_schema model;
    fm_survey survey;
    fm_text_pieces pieces;
    fm_parquet_schema schema;
    fm_shredding shredding;
};

static void release_survey(void *survey)
{
    if (survey != NULL) {
        fm_survey_free(survey);
        free(survey);
    }
}

static bool survey_piece(void *context, fm_text_piece *piece, size_t thread, fm_error *error)
{
    (void)thread;
    const fm_parquet_plan *plan = context;
    fm_survey *survey = malloc(sizeof *survey);
    if (survey == NULL) {
        return fm_fail_memory(error);
    }
    *survey = (fm_survey){.rules = &plan->rules};
    piece->result = survey;
    return fm_survey_piece(survey, piece, error);
}

static bool merge_piece(void *context, fm_text_piece *piece, fm_error *error)
{
    fm_parquet_plan *plan = context;
    return (fm_survey_merge(&plan->survey, piece->result, error) ||
            fm_place_blame(fm_text_piece_place(piece, piece->row_count - 1), error)) &&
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
                                 FM_SHOW(fm_span_of(path->text)));
        }
    }
    return true;
}

/* `is_parquet` is left false for all but a regular file that starts as Parquet does. */
static bool read_footer(const char *path, fm_parquet_footer *footer, bool *is_parquet,
                        fm_error *error)
{
    struct stat status;
    *is_parquet = false;
    if (stat(path, &status) != 0) {
        return fm_fail_system(error, path, "open");
    }
    char start[16];
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size < sizeof start) {
        return true;
    }
    const fm_parquet_file file = {open(path, O_RDONLY | O_CLOEXEC), 0, (uint64_t)status.st_size,
                                  INT32_MAX};
    if (file.descriptor < 0) {
        return fm_fail_system(error, path, "open");
    }
    bool done = fm_parquet_read_at(&file, 0, start, sizeof start, error);
    *is_parquet = done && fm_file_kind_of((fm_span){start, sizeof start}).is_parquet;
    done = done && (!*is_parquet || fm_parquet_footer_read(footer, &file, error));
    close(file.descriptor);
    return done;
}

static bool read_types(fm_parquet_plan *plan, const char *path, fm_error *error)
{
    fm_parquet_footer footer = {0};
    bool is_parquet = false;
    const bool done =
        read_footer(path, &footer, &is_parquet, error) &&
        (is_parquet ||
         fm_fail(error, "is not a Parquet file, which --types-from needs; name one")) &&
        fm_parquet_model_add(&plan->model, &footer.schema, error);
    if (!done) {
        fm_error_locate(error, path, 0);
    }
    fm_parquet_footer_free(&footer);
    return done;
}

static bool check_level(const fm_parquet_settings *settings, fm_error *error)
{
    if (settings->codec == FM_CODEC_ZSTD || settings->codec == FM_CODEC_GZIP) {
        return fm_check_level(settings->codec == FM_CODEC_ZSTD ? FM_COMPRESSION_ZSTD
                                                               : FM_COMPRESSION_GZIP,
                              settings->level, error);
    }
    return settings->level == 0 ||
           fm_fail_usage(error, "--level needs --codec zstd or --codec gzip with Parquet");
}

fm_parquet_plan *fm_parquet_plan_open(const fm_parquet_settings *settings, fm_error *error)
{
    fm_parquet_plan *plan = malloc(sizeof *plan);
    if (plan == NULL) {
        fm_fail_memory(error);
        return NULL;
    }
    *plan = (fm_parquet_plan){.settings = *settings,
                              .survey.rules = &plan->rules,
                              .pieces = {.work = survey_piece,
                                         .commit = merge_piece,
                                         .release = release_survey,
                                         .context = plan,
                                         .most_rows = SIZE_MAX}};
    if (!check_level(settings, error) || !parse_json_paths(plan, error) ||
        (settings->types_from != NULL && !read_types(plan, settings->types_from, error))) {
        fm_parquet_plan_close(plan);
        return NULL;
    }
    plan->rules.given = plan->model.root;
    return plan;
}

bool fm_parquet_plan_add_input(fm_parquet_plan *plan, const fm_parquet_schema *schema,
                               fm_error *error)
{
    if (plan->settings.types_from != NULL) {
        return true;
    }
    const bool done = fm_parquet_model_add(&plan->model, schema, error);
    plan->rules.given = plan->model.root;
    return done;
}

bool fm_parquet_plan_add_file(fm_parquet_plan *plan, const char *path, bool *is_parquet,
                              fm_error *error)
{
    fm_parquet_footer footer = {0};
    const bool done = read_footer(path, &footer, is_parquet, error) &&
                      (!*is_parquet || fm_parquet_plan_add_input(plan, &footer.schema, error));
    fm_parquet_footer_free(&footer);
    return done;
}

void fm_parquet_plan_set_origin(fm_parquet_plan *plan, const fm_parquet_origin *origin)
{
    plan->origin = *origin;
    plan->rules.has_empty_cells = origin->has_empty_cells;
}

bool fm_parquet_plan_has_own_rows(const fm_parquet_plan *plan)
{
    return plan->origin.are_input_rows && plan->settings.types_from == NULL &&
           plan->settings.json_column_count == 0;
}

bool fm_parquet_plan_is_settled(const fm_parquet_plan *plan)
{
    return plan->shredding.schema != NULL || plan->origin.are_unseen ||
           fm_parquet_plan_has_own_rows(plan);
}

bool fm_parquet_plan_see(fm_parquet_plan *plan, fm_span lines, fm_record_place place,
                         fm_error *error)
{
    return fm_text_pieces_add(&plan->pieces, lines, place, error);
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
        const fm_parquet_node empty = {.shape = FM_SHAPE_STRUCT, .name = fm_span_of("schema")};
        const fm_parquet_node *root = plan->model.root != NULL ? plan->model.root : &empty;
        return fm_parquet_add_tree(&plan->schema, NULL, root, error) != NULL;
    }
    for (size_t i = 0; i < plan->rules.json_path_count; i++) {
        if (!has_path(plan->survey.root, &plan->json_paths[i])) {
            return fm_fail(error, "no record has '%s', which --json-column names; check the path",
                           FM_SHOW(fm_span_of(plan->json_paths[i].text)));
        }
    }
    return fm_parquet_infer(&plan->survey, plan->settings.types_from == NULL, &plan->schema, error);
}

const fm_shredding *fm_parquet_plan_settle(fm_parquet_plan *plan, fm_error *error)
{
    if (plan->shredding.schema != NULL) {
        return &plan->shredding;
    }
    if (!fm_text_pieces_drain(&plan->pieces, error) || !make_schema(plan, error) ||
        !fm_parquet_carry_keys(&plan->schema, &plan->model, error) ||
        !fm_parquet_schema_finish(&plan->schema, error)) {
        return NULL;
    }
    fm_text_pieces_free(&plan->pieces);
    fm_survey_free(&plan->survey);
    plan->shredding =
        (fm_shredding){.schema = &plan->schema,
                       .is_known = !plan->origin.are_unseen || fm_parquet_plan_has_own_rows(plan),
                       .has_empty_cells = plan->origin.has_empty_cells};
    return fm_shredding_prepare(&plan->shredding, error) ? &plan->shredding : NULL;
}

const fm_parquet_settings *fm_parquet_plan_settings(const fm_parquet_plan *plan)
{
    return &plan->settings;
}

void fm_parquet_plan_close(fm_parquet_plan *plan)
{
    if (plan == NULL) {
        return;
    }
    fm_text_pieces_free(&plan->pieces);
    fm_survey_free(&plan->survey);
    for (size_t i = 0; i < plan->rules.json_path_count; i++) {
        fm_path_free(&plan->json_paths[i]);
    }
    free(plan->json_paths);
    fm_members_free(&plan->shredding.members);
    fm_parquet_schema_free(&plan->schema);
    fm_parquet_schema_free(&plan->model);
    free(plan);
}
