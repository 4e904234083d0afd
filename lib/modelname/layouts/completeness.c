#include "modelname/layouts/completeness.h"

#include "modelname/survey.h"
#include "json/value.h"

#include <inttypes.h>

static bool check_member(fm_survey *survey, const fm_member *member, fm_file_state *state,
                         fm_error *error)
{
    const char *path = fm_survey_path(survey, member->entry->name.data, NULL, error);
    return path != NULL && fm_check_written(path, &member->entry->status, state, error);
}

static bool check_inner(fm_survey *survey, const fm_checkpoint *checkpoint, const char *inner,
                        fm_file_state *state, fm_error *error)
{
    const char *path = fm_survey_path(survey, checkpoint->stem.data, inner, error);
    return path != NULL && fm_check_written(path, NULL, state, error);
}

/* A file in the checkpoint's folder, or with NULL the checkpoint itself. */
static bool need_file(fm_survey *survey, fm_checkpoint *checkpoint, const char *inner,
                      fm_error *error)
{
    fm_file_state state = FM_FILE_MISSING;
    return (inner != NULL ? check_inner(survey, checkpoint, inner, &state, error)
                          : check_member(survey, checkpoint->members, &state, error)) &&
           fm_survey_blame(survey, checkpoint, inner != NULL ? inner : "the file", state, error);
}

static bool need_part(fm_survey *survey, fm_checkpoint *checkpoint, fm_part_kind kind,
                      fm_error *error)
{
    const fm_member *member = checkpoint->members;
    while (member != NULL && member->part.kind != kind) {
        member = member->next;
    }
    fm_file_state state = FM_FILE_MISSING;
    return (member == NULL || check_member(survey, member, &state, error)) &&
           fm_survey_blame(survey, checkpoint,
                           kind == FM_PART_META ? "the .meta file" : "the .index file", state,
                           error);
}

/* Only the index knows which count is right where saves with different counts have left shards. */
static bool need_shards(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    uint64_t expected = 0;
    uint64_t whole = 0;
    bool counts_agree = true;
    for (const fm_member *member = checkpoint->members; member != NULL; member = member->next) {
        fm_file_state state = FM_FILE_MISSING;
        if (member->part.kind != FM_PART_SHARD) {
            continue;
        }
        if (!check_member(survey, member, &state, error)) {
            return false;
        }
        counts_agree &= expected == 0 || expected == member->part.shard_count;
        expected = member->part.shard_count;
        whole += state == FM_FILE_WHOLE;
    }
    if (checkpoint->reason != NULL) {
        return true;
    }
    if (expected == 0 || !counts_agree) {
        return fm_survey_fault(survey, checkpoint, error, "%s",
                               expected == 0 ? "the data shards are missing"
                                             : "the data shards disagree on how many there are");
    }
    return whole == expected ||
           fm_survey_fault(survey, checkpoint, error,
                           "%" PRIu64 " of %" PRIu64 " data shards written", whole, expected);
}

bool fm_judge_tensorflow(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    return need_part(survey, checkpoint, FM_PART_INDEX, error) &&
           need_shards(survey, checkpoint, error);
}

bool fm_judge_minigo(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    return need_part(survey, checkpoint, FM_PART_META, error) &&
           (!survey->minigo_has_weights || fm_judge_tensorflow(survey, checkpoint, error));
}

static bool read_state(fm_survey *survey, const fm_checkpoint *checkpoint, const char *inner,
                       fm_error *error)
{
    const char *path = fm_survey_path(survey, checkpoint->stem.data, inner, error);
    return path != NULL && fm_state_file_read(&survey->state_file, path, error);
}

bool fm_judge_transformers(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    return read_state(survey, checkpoint, FM_TRAINER_STATE, error) &&
           fm_survey_blame(survey, checkpoint, FM_TRAINER_STATE, survey->state_file.state, error);
}

bool fm_judge_accelerate(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    return need_file(survey, checkpoint, FM_RANDOM_STATES, error);
}

static bool need_marker(fm_survey *survey, fm_checkpoint *checkpoint, const char *marker,
                        fm_error *error)
{
    fm_file_state state = FM_FILE_MISSING;
    return check_inner(survey, checkpoint, marker, &state, error) &&
           (state == FM_FILE_EMPTY || fm_survey_blame(survey, checkpoint, marker, state, error));
}

/* OLMo-core also loads a folder that is one distributed checkpoint and nothing else. */
bool fm_judge_olmo(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    bool is_bare = false;
    return fm_survey_holds(survey, checkpoint->stem.data, FM_DISTRIBUTED_METADATA, &is_bare,
                           error) &&
           (is_bare || need_marker(survey, checkpoint, FM_OLMO_METADATA, error));
}

/* Under DeepSpeed a .ckpt is a folder that gets `latest` last, and under FSDP meta.pt. */
bool fm_judge_lightning(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    static const char sharded_marks[] =
        FM_LIGHTNING_METADATA " " FM_DISTRIBUTED_METADATA " __0_0.distcp";
    if (!checkpoint->is_folder) {
        return need_file(survey, checkpoint, NULL, error);
    }
    bool is_sharded = false;
    return fm_survey_holds(survey, checkpoint->stem.data, sharded_marks, &is_sharded, error) &&
           (is_sharded ? need_file(survey, checkpoint, FM_DISTRIBUTED_METADATA, error) &&
                             need_file(survey, checkpoint, FM_LIGHTNING_METADATA, error)
                       : need_file(survey, checkpoint, "latest", error));
}

bool fm_judge_orbax(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    if (strstr(checkpoint->stem.data, FM_ORBAX_TEMPORARY) != NULL) {
        return fm_survey_fault(survey, checkpoint, error, "it still has its temporary name");
    }
    fm_file_state state = FM_FILE_MISSING;
    if (!check_inner(survey, checkpoint, "commit_success.txt", &state, error)) {
        return false;
    }
    if (state == FM_FILE_WHOLE) {
        return true;
    }
    if (!read_state(survey, checkpoint, "_CHECKPOINT_METADATA", error)) {
        return false;
    }
    return fm_json_get_typed(survey->state_file.root, "commit_timestamp_nsecs", FM_JSON_NUMBER) !=
               NULL ||
           fm_survey_fault(survey, checkpoint, error,
                           "commit_success.txt %s, and no _CHECKPOINT_METADATA gives a commit time",
                           fm_file_state_text(state));
}

static fm_walk_step find_written(void *context, const fm_tree_node *node, fm_error *error)
{
    fm_file_state *state = context;
    if (!fm_check_written(node->path, &node->status, state, error)) {
        return FM_WALK_FAILED;
    }
    return *state == FM_FILE_WHOLE ? FM_WALK_DONE : FM_WALK_ON;
}

static bool need_contents(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    fm_file_state state = FM_FILE_MISSING;
    return fm_survey_walk(survey, checkpoint->members, find_written, &state, error) &&
           (state == FM_FILE_WHOLE ||
            fm_survey_fault(survey, checkpoint, error, "the folder holds no whole file"));
}

bool fm_judge_tracked(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    const fm_tracker *tracker = &survey->trackers[checkpoint->rule];
    const char *file = fm_checkpoint_layouts[checkpoint->rule].tracker;
    if (tracker->state != FM_FILE_WHOLE) {
        return fm_survey_blame(survey, checkpoint, file, tracker->state, error);
    }
    if (checkpoint->is_tracked ||
        (tracker->has_number && tracker->number >= checkpoint->saved_number)) {
        return need_contents(survey, checkpoint, error);
    }
    return fm_survey_fault(survey, checkpoint, error, "the file %s says %s", file,
                           FM_SHOW(tracker->tag));
}

bool fm_judge_plain(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    return checkpoint->is_folder ? need_contents(survey, checkpoint, error)
                                 : need_file(survey, checkpoint, NULL, error);
}

bool fm_judge_marker(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    return survey->options.marker == NULL || !checkpoint->is_folder ||
           need_marker(survey, checkpoint, survey->options.marker, error);
}
