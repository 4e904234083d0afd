/* stats: gathering the numbers and lengths at each path. */
#include "deepmap/verbs/inspect/stats.h"

#include "deepmap/engine/cell_number.h"
#include "deepmap/engine/typing.h"

#include <stdlib.h>

static bool prepare(fm_job *lead, void *settings, fm_error *error)
{
    (void)lead;
    fm_stats_settings *given = settings;
    return fm_quantiles_parse(&given->quantiles,
                              given->per_cents != NULL ? given->per_cents : "50,90,99", given->plot,
                              error);
}

static bool start(fm_job *job, fm_error *error)
{
    fm_stats *self = job->state;
    self->tree.item_size = sizeof(fm_stats_branch);
    self->log.scratch.folder = job->options->scratch_folder;
    const fm_stats_settings *given = job->settings;
    job->draws = given->plot;
    job->effect = given->by.count > 0 && !given->plot ? FM_MOVES_VALUES : FM_MAKES_RECORDS;
    job->sees_array = fm_starts_in_array(given->by);
    return fm_fields_open(&self->fields, given->by, given->fallback, error);
}

/* Makes them if the path is new. */
static fm_path_stats *stats_of(fm_stats *self, size_t path, fm_error *error)
{
    fm_stats_branch *item = fm_stats_at(self, path);
    if (item->stats == NULL) {
        item->stats = fm_allocate(1, sizeof *item->stats, error);
    }
    return item->stats;
}

static bool add_figure(fm_stats *self, size_t path, fm_measure_kind measure, fm_figure figure,
                       fm_error *error)
{
    fm_moments **moments = &fm_stats_at(self, path)->stats->moments[measure];
    if (*moments == NULL) {
        *moments = fm_allocate(1, sizeof **moments, error);
    }
    return *moments != NULL && fm_moments_add(*moments, figure, error) &&
           fm_figure_log_add(&self->log, path * FM_MEASURE_KINDS + measure, figure, error);
}

static bool add_number(fm_stats *self, size_t path, const fm_json *number, fm_error *error)
{
    fm_figure figure = 0;
    if (fm_figure_parse(fm_json_text(number), &figure)) {
        return add_figure(self, path, FM_OF_NUMBERS, figure, error);
    }
    fm_stats_at(self, path)->stats->seen[FM_SEEN_NOT_FINITE]++;
    return true;
}

static bool add_length(fm_stats *self, size_t path, uint64_t length, fm_error *error)
{
    return add_figure(self, path, FM_OF_LENGTHS, fm_figure_of_length((uint32_t)length), error);
}

static bool add_node(fm_job *job, size_t path, const fm_json *node, fm_error *error)
{
    fm_stats *self = job->state;
    fm_path_stats *stats = stats_of(self, path, error);
    if (stats == NULL) {
        return false;
    }
    uint64_t *seen = stats->seen;
    seen[FM_SEEN_PRESENT]++;
    seen[FM_SEEN_NULLS] += node->type == FM_JSON_NULL;
    seen[FM_SEEN_OBJECTS] += node->type == FM_JSON_OBJECT;
    if (!fm_types_hold(FM_TYPES_NUMBER | FM_TYPES_STRING | FM_TYPES_ARRAY, node)) {
        return true;
    }
    /* A string has a length, and may be a number too. So has a cell that --numbers made one. */
    if ((node->type != FM_JSON_NUMBER || !fm_decoder_holds_json(job->decoder)) &&
        !add_length(self, path,
                    node->type == FM_JSON_NUMBER ? node->size : fm_job_length(job, node), error)) {
        return false;
    }
    fm_json room;
    const fm_json *number = fm_is_binary(job, node) ? node : fm_job_as_number(job, node, &room);
    if (number->type == FM_JSON_NUMBER) {
        return add_number(self, path, number, error);
    }
    seen[number->type == FM_JSON_NULL ? FM_SEEN_MARKS : FM_SEEN_TEXTS]++;
    seen[FM_SEEN_OTHER_MARKS] += number->type == FM_JSON_STRING &&
                                 fm_has_other_mark(fm_json_raw_string(node), &job->input->table);
    return true;
}

static bool add_with_contents(fm_job *job, size_t path, const fm_json *node, fm_error *error)
{
    fm_roster *tree = &((fm_stats *)job->state)->tree;
    size_t child = 0;
    bool ok = add_node(job, path, node, error);
    if (node->type == FM_JSON_OBJECT) {
        FM_JSON_EACH_KEY(key, node) {
            ok = ok && fm_tree_member(tree, job, path, key, &child, error) &&
                 add_with_contents(job, child, fm_json_value_of(key), error);
        }
    } else if (node->count > 0 && node->type == FM_JSON_ARRAY) {
        ok = ok && fm_tree_step(tree, job, path, fm_span_of(FM_ELEMENT_STEP), &child, error);
        FM_JSON_EACH_ELEMENT(element, node) {
            ok = ok && add_with_contents(job, child, element, error);
        }
    }
    return ok;
}

/* How often a path should match: once, or after [] once for each element. */
static bool count_places(fm_job *job, fm_path path, size_t *count, fm_error *error)
{
    fm_json_list *matches = &((fm_stats *)job->state)->matches;
    while (path.count > 0 && !fm_step_fans_out(&path.steps[path.count - 1])) {
        path.count--;
    }
    matches->count = 0;
    const bool ok = fm_path_select(&path, job->root, matches, error);
    *count = matches->count;
    return ok;
}

static bool add_picks(fm_job *job, size_t group, fm_field *selector, fm_error *error)
{
    fm_stats *self = job->state;
    size_t path = 0;
    size_t places = 0;
    if (!fm_tree_pick(&self->tree, job, group, &selector->path, &path, error) ||
        !count_places(job, selector->path, &places, error)) {
        return false;
    }
    fm_path_stats *stats = stats_of(self, path, error);
    if (stats == NULL || stats->picked_at == job->position + 1) {
        return stats != NULL; /* the path was given twice */
    }
    stats->picked_at = job->position + 1;
    self->matches.count = 0;
    bool ok =
        fm_field_pick(selector, job->decoder, job->position, job->root, &self->matches, error);
    stats->seen[FM_SEEN_MISSING] += places - FM_MIN(places, self->matches.count);
    for (size_t i = 0; ok && i < self->matches.count; i++) {
        ok = add_node(job, path, self->matches.items[i], error);
    }
    return ok;
}

static bool take_record(fm_job *job, fm_error *error)
{
    fm_stats *self = job->state;
    size_t group = 0;
    if (!fm_fields_find(&self->fields, job, error)) {
        return false;
    }
    bool ok =
        fm_tree_step(&self->tree, job, FM_NONE, fm_fields_label(&self->fields, job), &group,
                     error) &&
        fm_fields_note_spelling(&self->fields, job, &fm_stats_at(self, group)->spelling, error);
    for (size_t i = 0; ok && i < job->selector_count; i++) {
        ok = add_picks(job, group, &job->selectors[i], error);
    }
    size_t path = 0;
    return ok && (job->selector_count > 0 ||
                  (fm_tree_step(&self->tree, job, group, fm_span_of(""), &path, error) &&
                   add_with_contents(job, path, job->root, error)));
}

static void free_tree(fm_stats *self)
{
    for (size_t i = 0; i < self->tree.table.count; i++) {
        fm_path_stats *path = fm_stats_path(self, i);
        for (size_t measure = 0; path != NULL && measure < FM_MEASURE_KINDS; measure++) {
            if (path->moments[measure] != NULL) {
                fm_moments_free(path->moments[measure]);
                free(path->moments[measure]);
            }
        }
        free(path);
    }
    fm_roster_free(&self->tree);
    self->tree = (fm_roster){0};
}

/* What the sum does not have yet is moved, and not copied. */
static bool merge_branch(fm_stats_branch *sum, fm_stats_branch *part, fm_error *error)
{
    if (part->branch.parent == FM_NONE) {
        fm_merge_spelling(&sum->spelling, part->spelling);
        return true;
    }
    if (sum->stats == NULL) {
        sum->stats = part->stats;
        part->stats = NULL;
        return true;
    }
    for (size_t kind = 0; kind < FM_SEEN_KINDS; kind++) {
        sum->stats->seen[kind] += part->stats->seen[kind];
    }
    for (size_t measure = 0; measure < FM_MEASURE_KINDS; measure++) {
        fm_moments **own = &sum->stats->moments[measure];
        fm_moments **other = &part->stats->moments[measure];
        if (*own == NULL) {
            *own = *other;
            *other = NULL;
        } else if (*other != NULL && !fm_moments_merge(*own, *other, error)) {
            return false;
        }
    }
    return true;
}

/* The other job's log stays where it is, and is read when the lead finishes. Its tree goes. */
static bool merge(fm_job *lead, fm_job *other, fm_error *error)
{
    fm_stats *self = lead->state;
    fm_stats *from = other->state;
    fm_fields_merge(&self->fields, &from->fields);
    from->log.next = self->log.next;
    self->log.next = &from->log;
    from->log.series_count = from->tree.table.count * FM_MEASURE_KINDS;
    size_t *readers = from->log.readers =
        fm_allocate(from->log.series_count, sizeof *readers, error);
    if (readers == NULL) {
        return false;
    }
    const bool is_first = self->tree.table.count == 0;
    if (is_first) {
        const fm_roster empty = self->tree;
        self->tree = from->tree;
        from->tree = empty;
    }
    bool ok = fm_tree_merge(&self->tree, lead, &from->tree, error);
    for (size_t i = 0; ok && i < from->log.series_count; i++) {
        readers[i] = is_first ? i / FM_MEASURE_KINDS
                              : fm_stats_at(from, i / FM_MEASURE_KINDS)->branch.merged;
    }
    for (size_t i = 0; ok && i < from->tree.table.count; i++) {
        fm_stats_branch *part = fm_stats_at(from, i);
        ok = merge_branch(fm_stats_at(self, part->branch.merged), part, error);
    }
    free_tree(from);
    return ok;
}

static void stop(void *state)
{
    fm_stats *self = state;
    free_tree(self);
    fm_fields_free(&self->fields);
    fm_figure_log_free(&self->log);
    free(self->matches.items);
}

static const fm_option options[] = {
    {"by", 0, "FIELD", fm_option_texts, offsetof(fm_stats_settings, by),
     "group records by this field; may repeat", NULL},
    {"default", 0, "JSON", fm_option_text, offsetof(fm_stats_settings, fallback),
     "for a missing field", NULL},
    {"quantiles", 0, "P,...", fm_option_text, offsetof(fm_stats_settings, per_cents),
     "these percentiles (default 50,90,99)", NULL},
    {"plot", 0, NULL, fm_option_flag, offsetof(fm_stats_settings, plot), "draw bars in text", NULL},
    {0},
};

static const fm_option_rule rules[] = {
    {"default", .needs = "by"},
    {"plot", .excludes = "to pretty columns spreadsheet"},
    {0},
};

const fm_deepmap_verb fm_verb_stats = {
    .state_size = sizeof(fm_stats),
    .start = start,
    .record = take_record,
    .finish = fm_stats_report,
    .stop = stop,
    .judges_records = true,
    .takes_batches = true,
    .changes_types = true,
    .kind = FM_VERB_SUMMARY,
    .settings_size = sizeof(fm_stats_settings),
    .options = options,
    .rules = rules,
    .prepare = prepare,
    .merge = merge,
};
