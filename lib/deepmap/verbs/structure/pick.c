/* pick and drop. */
#include "deepmap/engine/slices.h"
#include "deepmap/engine/walk.h"

static bool start_pick(fm_job *job, fm_error *error)
{
    job->types = FM_TYPES_ANY;
    return job->selector_count > 0 || fm_fail_usage(error, "pick needs --at PATH");
}

/* Keeps the picked nodes whole, and of the containers around them nothing else. */
static bool keep_picked(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    const fm_json *next = fm_next_pick(job, node);
    if (next != NULL && next == node) {
        const fm_slice *slice = fm_picked_slice(job, node);
        if (slice != NULL && node->type == FM_JSON_STRING) {
            fm_json_add(fm_replace(job, node), slice->nodes);
        }
        return slice == NULL || fm_descend(job, node, place, error);
    }
    if (place.parent != NULL && (next == NULL || next >= fm_json_after(node))) {
        fm_drop(job, node, place);
    } else if (!fm_json_is_container(node)) {
        fm_buffer_add_text(fm_replace(job, node), "null");
    } else {
        return fm_descend(job, node, place, error);
    }
    return true;
}

const fm_deepmap_verb fm_verb_pick = {.start = start_pick,
                                      .record = fm_walk_whole,
                                      .visit = keep_picked,
                                      .needs_only_picks = true,
                                      .keeps_order = true,
                                      .effect = FM_KEEPS_PICKS};

static bool start_drop(fm_job *job, fm_error *error)
{
    if (job->options->type != NULL) {
        return true;
    }
    job->types = FM_TYPES_ANY;
    return job->selector_count > 0 || fm_fail_usage(error, "drop needs --at PATH or --type TYPE");
}

static bool drop(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    /* Else `drop --type object` could only ever empty the output. */
    const bool is_frame =
        place.parent == NULL && fm_json_is_container(node) && job->options->type != NULL;
    if (is_frame || !fm_types_hold(job->types, node)) {
        return fm_descend(job, node, place, error);
    }
    fm_drop(job, node, place);
    return true;
}

const fm_deepmap_verb fm_verb_drop = {.start = start_drop, .visit = drop, .effect = FM_DROPS_PICKS};
