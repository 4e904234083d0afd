/* shape: the paths of the whole input, with their types and counts. */
#include "deepmap/engine/path_tree.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    fm_branch branch;
    fm_types types;
    uint64_t present;
    uint64_t nulls;
    uint64_t objects;
    uint64_t arrays;
    uint32_t shortest;
    uint32_t longest;
} path_summary;

typedef struct {
    fm_roster tree;
    fm_json_list matches;
    fm_buffer path;
} summary;

static bool start(fm_job *job, fm_error *error)
{
    (void)error;
    ((summary *)job->state)->tree.item_size = sizeof(path_summary);
    return true;
}

static void add_arrays(path_summary *seen, uint64_t count, uint32_t shortest, uint32_t longest)
{
    if (count > 0) {
        seen->shortest = seen->arrays == 0 ? shortest : FM_MIN(seen->shortest, shortest);
        seen->longest = FM_MAX(seen->longest, longest);
        seen->arrays += count;
    }
}

static bool tally(fm_job *job, size_t path, const fm_json *node, fm_error *error)
{
    fm_roster *tree = &((summary *)job->state)->tree;
    path_summary *seen = fm_roster_item(tree, path);
    size_t child = 0;
    seen->present++;
    seen->nulls += node->type == FM_JSON_NULL;
    seen->types |=
        node->type != FM_JSON_NUMBER ? 1U << node->type
        : (seen->types & FM_TYPES_NUMBER) != FM_TYPES_NUMBER && fm_is_integer(fm_json_text(node))
            ? FM_TYPES_INTEGER
            : FM_TYPES_NUMBER;
    if (node->type == FM_JSON_OBJECT) {
        seen->objects++;
        FM_JSON_EACH_KEY(key, node) {
            if (!fm_tree_member(tree, job, path, key, &child, error) ||
                !tally(job, child, fm_json_value_of(key), error)) {
                return false;
            }
        }
    } else if (node->type == FM_JSON_ARRAY) {
        add_arrays(seen, 1, node->count, node->count);
        if (node->count > 0 &&
            !fm_tree_step(tree, job, path, fm_span_of(FM_ELEMENT_STEP), &child, error)) {
            return false;
        }
        FM_JSON_EACH_ELEMENT(element, node) {
            if (!tally(job, child, element, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool tally_picks(fm_job *job, fm_field *selector, fm_error *error)
{
    summary *self = job->state;
    size_t path = 0;
    self->matches.count = 0;
    bool ok =
        fm_tree_pick(&self->tree, job, FM_NONE, &selector->path, &path, error) &&
        fm_field_pick(selector, job->decoder, job->position, job->root, &self->matches, error);
    for (size_t i = 0; ok && i < self->matches.count; i++) {
        ok = tally(job, path, self->matches.items[i], error);
    }
    return ok;
}

static bool take_record(fm_job *job, fm_error *error)
{
    for (size_t i = 0; i < job->selector_count; i++) {
        if (!tally_picks(job, &job->selectors[i], error)) {
            return false;
        }
    }
    size_t path = 0;
    fm_roster *tree = &((summary *)job->state)->tree;
    return job->selector_count > 0 ||
           (fm_tree_step(tree, job, FM_NONE, fm_span_of(""), &path, error) &&
            tally(job, path, job->root, error));
}

static bool merge(fm_job *lead, fm_job *other, fm_error *error)
{
    fm_roster *tree = &((summary *)lead->state)->tree;
    const fm_roster *from = &((const summary *)other->state)->tree;
    const bool ok = fm_tree_merge(tree, lead, from, error);
    for (size_t i = 0; ok && i < from->table.count; i++) {
        const path_summary *part = fm_roster_item(from, i);
        path_summary *sum = fm_roster_item(tree, part->branch.merged);
        sum->types |= part->types;
        sum->present += part->present;
        sum->nulls += part->nulls;
        sum->objects += part->objects;
        add_arrays(sum, part->arrays, part->shortest, part->longest);
    }
    return ok;
}

static void add_length(fm_buffer *out, const char *name, const path_summary *seen, uint32_t length)
{
    fm_json_add_key(out, name);
    if ((seen->types & FM_TYPES_ARRAY) != 0) {
        fm_add_unsigned(out, length);
    } else {
        fm_buffer_add_text(out, "null");
    }
}

/* `objects` is how often their parent was one. */
static bool write_paths(fm_job *job, size_t first, uint64_t objects, fm_error *error)
{
    summary *self = job->state;
    fm_buffer *out = &job->out;
    const size_t prefix = self->path.size;
    for (size_t at = first; at != FM_NONE;) {
        const path_summary *seen = fm_roster_item(&self->tree, at);
        const uint64_t expected = fm_span_is(seen->branch.step, FM_ELEMENT_STEP) ? 0 : objects;
        at = seen->branch.next;
        fm_buffer_add_text(out, "{\"path\":");
        fm_json_add_string(out, fm_tree_path(&self->path, prefix, &seen->branch));
        fm_buffer_add_format(out,
                             ",\"types\":\"%s\",\"present\":%" PRIu64 ",\"missing\":%" PRIu64
                             ",\"nulls\":%" PRIu64,
                             fm_types_describe(seen->types, ",").text, seen->present,
                             expected - FM_MIN(expected, seen->present), seen->nulls);
        add_length(out, "min_length", seen, seen->shortest);
        add_length(out, "max_length", seen, seen->longest);
        fm_buffer_add_byte(out, '}');
        if (!fm_buffer_check(&self->path, error) || !fm_job_emit(job, error) ||
            !write_paths(job, seen->branch.first, seen->objects, error)) {
            return false;
        }
    }
    return true;
}

static bool finish(fm_job *job, fm_error *error)
{
    const summary *self = job->state;
    size_t top = FM_NONE;
    return fm_tree_link(&self->tree, &top, error) && write_paths(job, top, 0, error);
}

static void stop(void *state)
{
    summary *self = state;
    fm_roster_free(&self->tree);
    free(self->matches.items);
    fm_buffer_free(&self->path);
}

const fm_deepmap_verb fm_verb_shape = {
    sizeof(summary), .start = start,          .record = take_record, .finish = finish,
    .stop = stop,    .kind = FM_VERB_SUMMARY, .merge = merge,        .effect = FM_MAKES_RECORDS};
