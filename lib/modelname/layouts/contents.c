#include "modelname/layouts/contents.h"

#include "modelname/survey.h"
#include "json/value.h"

#include <limits.h>
#include <stdio.h>

/* NeMo's notice has the checkpoint's name without its extension, and serves its -EMA twin too. */
static bool judge_notice_beside(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    static const char *const endings[] = {"", ".nemo", ".ckpt", "-EMA"};
    fm_span stem = checkpoint->stem;
    for (size_t i = 0; i < FM_COUNT(endings); i++) {
        if (!fm_drop_suffix(&stem, endings[i])) {
            continue;
        }
        char notice[2 * NAME_MAX];
        snprintf(notice, sizeof notice, "%.*s-unfinished", (int)stem.size, stem.data);
        if (fm_table_find(&survey->names, fm_span_of(notice)) != FM_NONE) {
            return fm_survey_fault(survey, checkpoint, error, "%s is beside it",
                                   FM_SHOW_TEXT(notice));
        }
    }
    return true;
}

bool fm_judge_notices(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    static const char notice[] = "checkpoint-is-incomplete.txt";
    if (fm_span_ends_with(checkpoint->stem, FM_TEMPORARY_ENDING)) {
        return fm_survey_fault(survey, checkpoint, error, "it still has its temporary name");
    }
    bool found = false;
    if (checkpoint->is_folder &&
        !fm_survey_holds(survey, checkpoint->stem.data, notice, &found, error)) {
        return false;
    }
    return found ? fm_survey_fault(survey, checkpoint, error, "it holds %s", notice)
                 : judge_notice_beside(survey, checkpoint, error);
}

typedef struct {
    fm_survey *survey;
    fm_checkpoint *checkpoint;
    const fm_tree_node *node;
    fm_buffer path; /* of the file last looked at */
    fm_buffer text;
} inspection;

/* Sets work->path to a name in the folder of the file being visited. */
static const char *path_beside(inspection *work, fm_span name, fm_error *error)
{
    const char *path = work->node->path;
    fm_buffer_clear(&work->path);
    fm_buffer_add(&work->path, path, strlen(path) - strlen(work->node->name));
    fm_buffer_add_span(&work->path, name);
    path = fm_buffer_text(&work->path);
    return fm_buffer_check(&work->path, error) ? path : NULL;
}

static bool look_beside(inspection *work, fm_span name, fm_file_state *state, fm_error *error)
{
    struct stat status = {0};
    const char *path = path_beside(work, name, error);
    const bool ok = path != NULL && fm_look_at(path, true, &status, error);
    *state = fm_state_of_status(&status);
    return ok;
}

static bool exists_beside(inspection *work, fm_span name, bool *exists, fm_error *error)
{
    fm_file_state state = FM_FILE_MISSING;
    const bool ok = look_beside(work, name, &state, error);
    *exists = state != FM_FILE_MISSING;
    return ok;
}

static bool blame_last(inspection *work, fm_file_state state, fm_error *error)
{
    const fm_span path = fm_buffer_span(&work->path);
    const fm_span inner = work->node->depth == 0
                              ? fm_base_name(path)
                              : fm_span_after(path, strlen(work->checkpoint->path) + 1);
    return fm_survey_blame(work->survey, work->checkpoint, inner.data, state, error);
}

static bool need_beside(inspection *work, fm_span name, fm_error *error)
{
    bool exists = false;
    return exists_beside(work, name, &exists, error) &&
           (exists || blame_last(work, FM_FILE_MISSING, error));
}

static bool need_whole(inspection *work, bool may_be_empty, fm_error *error)
{
    fm_file_state state = FM_FILE_MISSING;
    const char *path = path_beside(work, fm_span_of(work->node->name), error);
    return path != NULL && fm_check_written(path, &work->node->status, &state, error) &&
           (state == FM_FILE_NOT_REGULAR || (state == FM_FILE_EMPTY && may_be_empty) ||
            blame_last(work, state, error));
}

/* A file in some other notation is not taken for one that was cut. */
static bool need_settings(inspection *work, fm_error *error)
{
    fm_state_file *file = &work->survey->state_file;
    const char *path = path_beside(work, fm_span_of(work->node->name), error);
    if (path == NULL || !fm_state_file_read(file, path, error)) {
        return false;
    }
    const bool is_cut = file->state == FM_FILE_GARBLED && file->scanner.ran_out &&
                        fm_span_starts_with(fm_buffer_span(&file->text), "{");
    return (!is_cut && file->state != FM_FILE_EMPTY) ||
           blame_last(work, is_cut ? FM_FILE_CUT : FM_FILE_EMPTY, error);
}

/* An index that an older save left does not count beside unsharded weights, which load first. */
static bool need_indexed_shards(inspection *work, fm_span unsharded, fm_error *error)
{
    const fm_state_file *index = &work->survey->state_file;
    bool is_stale = false;
    if (!exists_beside(work, unsharded, &is_stale, error)) {
        return false;
    }
    if (is_stale) {
        return true;
    }
    const char *path = path_beside(work, fm_span_of(work->node->name), error);
    if (path == NULL || !fm_state_file_read(&work->survey->state_file, path, error)) {
        return false;
    }
    if (index->root == NULL) {
        return blame_last(work, index->state, error);
    }
    const fm_json *map = fm_json_get_typed(index->root, "weight_map", FM_JSON_OBJECT);
    if (map == NULL) {
        return true;
    }
    fm_table shards = {0};
    bool ok = true;
    FM_JSON_EACH_KEY(key, map) {
        const fm_json *shard = fm_json_value_of(key);
        size_t number = 0;
        ok = ok && (shard->type != FM_JSON_STRING ||
                    fm_table_add(&shards, fm_json_string(shard, &work->text), &number, error));
    }
    ok = ok && fm_buffer_check(&work->text, error);
    for (size_t i = 0; ok && i < shards.count; i++) {
        ok = shards.keys[i].size > NAME_MAX || need_beside(work, shards.keys[i], error);
    }
    fm_table_free(&shards);
    return ok;
}

/* Transformers writes the index after the shards, and cannot load them without it. */
static bool need_index(inspection *work, fm_span name, fm_error *error)
{
    const bool is_safetensors = fm_span_ends_with(name, ".safetensors");
    const char *first = is_safetensors ? "model-00001-of-" : "pytorch_model-00001-of-";
    const fm_span index = fm_span_of(is_safetensors ? "model.safetensors.index.json"
                                                    : "pytorch_model.bin.index.json");
    bool has_single = false;
    return !fm_span_starts_with(name, first) ||
           fm_span_starts_with(fm_span_after(name, strlen(first)), "00001.") ||
           (exists_beside(work, (fm_span){index.data, index.size - strlen(".index.json")},
                          &has_single, error) &&
            (has_single || need_beside(work, index, error)));
}

/*
 * torch.distributed.checkpoint writes __RANK_N.distcp, and last .metadata, or without collectives
 * one for each rank. Any writer but the first may have had nothing to write.
 */
static bool need_distributed(inspection *work, fm_span name, fm_error *error)
{
    const fm_span rank = fm_leading_digits(fm_span_after(name, strlen("__")));
    char own[NAME_MAX + sizeof ".metadata"];
    snprintf(own, sizeof own, "__%.*s.metadata", (int)rank.size, rank.data);
    bool has_own = false;
    fm_file_state state = FM_FILE_MISSING;
    if (!exists_beside(work, fm_span_of(own), &has_own, error)) {
        return false;
    }
    const fm_span metadata = fm_span_of(has_own ? own : FM_DISTRIBUTED_METADATA);
    /* Every shard shares it, so it is read when the walk comes to it. */
    return look_beside(work, metadata, &state, error) && blame_last(work, state, error) &&
           need_whole(work, !fm_span_is(name, "__0_0.distcp"), error);
}

static bool inspect_file(inspection *work, fm_error *error)
{
    fm_span name = fm_span_of(work->node->name);
    if (fm_span_ends_with(name, ".distcp")) {
        return need_distributed(work, name, error);
    }
    if (fm_span_ends_with(name, FM_DISTRIBUTED_METADATA)) {
        return need_whole(work, true, error);
    }
    const bool is_own_json = fm_checkpoint_layouts[work->checkpoint->rule].is_compared &&
                             fm_span_ends_with(name, ".json") &&
                             !fm_span_ends_with(name, ".index.json") &&
                             fm_role_of(name) == FM_ROLE_SETTINGS;
    /* Transformers writes these three first. */
    if (is_own_json ||
        fm_span_is_among(name, "config.json generation_config.json adapter_config.json")) {
        return need_settings(work, error);
    }
    if (fm_drop_suffix(&name, ".index.json")) {
        return !fm_has_saved_state_ending(name) || need_indexed_shards(work, name, error);
    }
    return !fm_has_saved_state_ending(name) ||
           (need_whole(work, false, error) && need_index(work, name, error));
}

static fm_walk_step inspect(void *context, const fm_tree_node *node, fm_error *error)
{
    inspection *work = context;
    work->node = node;
    if (S_ISDIR(node->status.st_mode)) {
        return fm_is_private(node) ? FM_WALK_PAST : FM_WALK_ON;
    }
    if (!inspect_file(work, error) && !fm_is_private(node)) {
        return FM_WALK_FAILED;
    }
    return work->checkpoint->reason != NULL ? FM_WALK_DONE : FM_WALK_ON;
}

/* The layout's own judge has seen to a file that is the first member. */
bool fm_judge_contents(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    inspection work = {.survey = survey, .checkpoint = checkpoint};
    bool ok = true;
    const fm_member *member = checkpoint->members;
    for (member = checkpoint->is_folder ? member : member->next; ok && member != NULL;
         member = member->next) {
        ok = fm_survey_walk(survey, member, inspect, &work, error);
    }
    fm_buffer_free(&work.path);
    fm_buffer_free(&work.text);
    return ok;
}
