/* snake, camel and rename. */
#include "deepmap/engine/renamer.h"
#include "deepmap/engine/walk.h"
#include "text/recase.h"

#include <stdlib.h>

typedef struct {
    void (*add)(fm_buffer *out, fm_span text);
} recaser;

static void recase_key(void *context, fm_span key, fm_buffer *name)
{
    ((recaser *)context)->add(name, key);
}

static bool recase_string(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    fm_add_changed_string(job, node, ((recaser *)job->state)->add);
    return true;
}

static bool start_recasing(fm_job *job, recaser how, fm_error *error)
{
    *(recaser *)job->state = how;
    const bool changes_values = *(const bool *)job->settings;
    job->effect = changes_values ? FM_READS_TEXT : FM_MOVES_VALUES;
    job->types = changes_values ? FM_TYPES_STRING : 0;
    return changes_values || fm_renamer_start(job, recase_key, job->state, error);
}

static bool start_snake(fm_job *job, fm_error *error)
{
    return start_recasing(job, (recaser){fm_add_snake}, error);
}

static bool start_camel(fm_job *job, fm_error *error)
{
    return start_recasing(job, (recaser){fm_add_camel}, error);
}

static const fm_option recasing_options[] = {
    {"values", 0, NULL, fm_option_flag, 0, "change strings, not keys", NULL},
    {0},
};

#define RECASING                                                                    \
    .visit = fm_visit_leaves, .make = recase_string, .settings_size = sizeof(bool), \
    .options = recasing_options

const fm_deepmap_verb fm_verb_snake = {sizeof(recaser), start_snake, RECASING};
const fm_deepmap_verb fm_verb_camel = {sizeof(recaser), start_camel, RECASING};

typedef struct {
    fm_span old;
    fm_span name;
    bool used;
} name_pair;

typedef struct {
    fm_cells cells;
    name_pair *pairs;
    fm_table olds;
    size_t count;
    fm_renamer *renamer; /* the job's */
} name_list;

static void rename_key(void *context, fm_span key, fm_buffer *name)
{
    const name_list *self = context;
    const size_t number = fm_table_find(&self->olds, key);
    if (number != FM_NONE) {
        self->pairs[number].used = true;
        key = self->pairs[number].name;
    }
    fm_buffer_add_span(name, key);
}

/* Pairs are listed in their order, so each has its own number. */
static bool list_pair(name_list *self, size_t pair, fm_error *error)
{
    size_t number = 0;
    return fm_table_add(&self->olds, self->pairs[pair].old, &number, error) &&
           (number == pair ||
            fm_fail_usage(error, "rename names '%s' twice", FM_SHOW(self->pairs[pair].old)));
}

static bool add_pair(name_list *self, fm_span text, fm_error *error)
{
    const size_t equals = fm_span_find(text, '=');
    if (equals == FM_NONE || equals + 1 == text.size) {
        return fm_fail_usage(error, "rename needs OLD=NEW, not '%s'", FM_SHOW(text));
    }
    self->pairs[self->count] =
        (name_pair){{text.data, equals}, fm_span_after(text, equals + 1), false};
    return list_pair(self, self->count++, error);
}

static bool start_rename(fm_job *job, fm_error *error)
{
    name_list *self = job->state;
    const char *text = job->options->argument;
    if (!fm_check_argument("rename", text, error) ||
        !fm_cells_split(&self->cells, fm_span_of(text), error)) {
        return false;
    }
    self->pairs = fm_allocate(self->cells.count, sizeof *self->pairs, error);
    bool ok = self->pairs != NULL;
    for (size_t i = 0; ok && i < self->cells.count; i++) {
        ok = add_pair(self, self->cells.items[i], error);
    }
    ok = ok && fm_renamer_start(job, rename_key, self, error);
    self->renamer = job->renamer;
    return ok;
}

/* Under --shallow the job has its renamer only for the picks, which may lie within one another. */
static bool visit_to_rename(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    if (!*(const bool *)job->settings) {
        return fm_descend(job, node, place, error);
    }
    if (node > job->picks.items[job->picks.count - 1]) {
        return true;
    }
    fm_renamer *renamer = ((const name_list *)job->state)->renamer;
    job->renamer = fm_json_list_has(&job->picks, node) ? renamer : NULL;
    const bool ok = fm_descend(job, node, place, error);
    job->renamer = renamer;
    return ok;
}

/* A table's columns are named as loosely here as anywhere else. */
static bool match_columns(fm_job *job, fm_error *error)
{
    name_list *self = job->state;
    const fm_columns *columns = job->header == NULL ? NULL : &job->header->columns;
    if (columns == NULL || !columns->has_header) {
        return true;
    }
    fm_table_free(&self->olds);
    bool ok = true;
    for (size_t i = 0; ok && i < self->count; i++) {
        size_t column = 0;
        if (fm_columns_find(columns, self->pairs[i].old, &column, NULL) &&
            column < columns->named_count && columns->names[column].size > 0) {
            self->pairs[i].old = columns->labels[column];
        }
        ok = list_pair(self, i, error);
    }
    return ok;
}

static bool merge_uses(fm_job *lead, fm_job *other, fm_error *error)
{
    (void)error;
    const name_list *self = lead->state;
    for (size_t i = 0; i < self->count; i++) {
        self->pairs[i].used |= ((const name_list *)other->state)->pairs[i].used;
    }
    return true;
}

static bool check_used(fm_job *job, fm_error *error)
{
    const name_list *self = job->state;
    for (size_t i = 0; job->records > 0 && !job->options->optional && i < self->count; i++) {
        if (!self->pairs[i].used) {
            return fm_fail(
                error,
                "no key is named '%s'; 'deepmap shape' lists them, and --optional allows that",
                FM_SHOW(self->pairs[i].old));
        }
    }
    return true;
}

static void stop_rename(void *state)
{
    name_list *self = state;
    fm_cells_free(&self->cells);
    free(self->pairs);
    fm_table_free(&self->olds);
}

static const fm_option rename_options[] = {
    {"shallow", 0, NULL, fm_option_flag, 0, "only the keys of the picked objects themselves", NULL},
    {0},
};

const fm_deepmap_verb fm_verb_rename = {
    sizeof(name_list),
    start_rename,
    match_columns,
    .visit = visit_to_rename,
    .finish = check_used,
    .stop = stop_rename,
    .settings_size = sizeof(bool),
    .options = rename_options,
    .merge = merge_uses,
    .effect = FM_MOVES_VALUES,
};
