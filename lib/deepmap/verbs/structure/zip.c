/* zip and collate: a list of rows to one value with lists at its leaves. */
#include "deepmap/engine/arithmetic.h"
#include "deepmap/engine/cell_number.h"
#include "deepmap/engine/walk.h"
#include "deepmap/exec/exec.h"
#include "deepmap/verbs/structure/padding.h"

#include <stdlib.h>

typedef struct {
    bool slurp;
    const char *fill;
    fm_reduction reduction;
    const char *command;
    bool cache;
    fm_padding_options padding;
} settings;

static const settings *settings_of(const fm_job *job)
{
    return job->settings;
}

typedef struct {
    fm_in_step walk;
    fm_padding padding;
    fm_scanner fill;
    fm_numbers numbers;

    fm_buffer slurped;
    fm_scanner scanner;
    fm_record_place *origins;
    size_t origin_count;
    size_t origin_capacity;
} zipper;

static bool reduce_column(fm_job *job, const fm_json *const *column, const fm_json *sample,
                          fm_error *error)
{
    zipper *self = job->state;
    const fm_reduction reduction = settings_of(job)->reduction;
    fm_numbers_clear(&self->numbers);
    for (size_t row = 0; row < self->walk.rows; row++) {
        const fm_json *node = column[row] != NULL ? column[row] : self->walk.fill;
        const fm_next added = fm_numbers_add(&self->numbers, job, node, error);
        if (added == FM_NEXT_END) {
            fm_in_step_blame(&self->walk, job, node, error);
            fm_error_append(error, ", and --with %s needs numbers; drop or cast that first",
                            fm_reduction_names[reduction - FM_REDUCE_SUM]);
        }
        if (added != FM_NEXT_ITEM) {
            return false;
        }
    }
    return fm_reduce(job, reduction, self->numbers.list.items, self->numbers.list.count, sample,
                     error);
}

static bool list_column(fm_job *job, const fm_json *const *column, const fm_json *sample,
                        fm_error *error)
{
    zipper *self = job->state;
    const size_t start = job->out.size;
    return fm_padding_add_column(&self->padding, job, &self->walk, column, sample, error) &&
           (job->exec == NULL || fm_exec_mark(job->exec, start, job->out.size, error));
}

static bool start_zip(fm_job *job, fm_error *error)
{
    zipper *self = job->state;
    const settings *options = job->settings;
    self->walk.take_column = options->reduction != FM_REDUCE_NONE ? reduce_column : list_column;
    self->walk.failed_row = FM_NONE;
    job->effect = options->reduction != FM_REDUCE_NONE || options->command != NULL
                      ? FM_MAKES_RECORDS
                      : FM_MOVES_VALUES;
    job->kind = options->slurp ? FM_VERB_SERIAL : job->kind;
    if (options->fill != NULL) {
        self->walk.fill = fm_parse_argument(&self->fill, "--fill", options->fill, error);
        if (self->walk.fill == NULL) {
            return false;
        }
        if (options->reduction != FM_REDUCE_NONE && self->walk.fill->type != FM_JSON_NUMBER) {
            return fm_fail_usage(error, "--with needs --fill to be a number");
        }
    }
    return fm_padding_start(&self->padding, &options->padding, error) &&
           (options->command == NULL ||
            fm_exec_start(job, options->command, options->cache, error));
}

static bool start_collate(fm_job *job, fm_error *error)
{
    ((zipper *)job->state)->walk.arrays_are_leaves = true;
    return start_zip(job, error);
}

static bool zip_list(fm_job *job, const fm_json *list, fm_error *error)
{
    zipper *self = job->state;
    if (list->type != FM_JSON_ARRAY) {
        return fm_keep_null(
            job, list,
            list == job->root
                ? "is not a list of rows; if each record is a row, use --slurp or chunk"
                : "is not a list of rows",
            error);
    }
    if (list->count == 0) {
        fm_buffer_add_text(&job->out, "[]");
        return true;
    }
    return fm_padding_prepare(&self->padding, list, job->position, error) &&
           fm_walk_in_step(&self->walk, job, list, error);
}

static bool take_record(fm_job *job, fm_error *error)
{
    zipper *self = job->state;
    if (!settings_of(job)->slurp) {
        return fm_walk(job, error);
    }
    for (size_t i = 0; i < job->picks.count; i++) {
        fm_buffer_add_byte(&self->slurped, self->origin_count == 0 ? '[' : ',');
        fm_json_add(&self->slurped, job->picks.items[i]);
        if (!FM_APPEND(self->origins, self->origin_count, self->origin_capacity, error,
                       job->place)) {
            return false;
        }
    }
    return fm_buffer_check(&self->slurped, error) &&
           fm_job_allow(job, 1, self->slurped.size, error);
}

static bool zip_slurped(fm_job *job, fm_error *error)
{
    zipper *self = job->state;
    fm_buffer_add_text(&self->slurped, self->origin_count == 0 ? "[]" : "]");
    if (!fm_buffer_check(&self->slurped, error)) {
        return false;
    }
    job->root = fm_json_parse(&self->scanner, fm_buffer_span(&self->slurped), error);
    job->trail.count = 0;
    if (job->root != NULL && zip_list(job, job->root, error)) {
        return fm_job_emit(job, error) && (job->exec == NULL || fm_exec_finish(job->exec, error));
    }
    if (self->walk.failed_row != FM_NONE) {
        const fm_record_place *row = &self->origins[self->walk.failed_row];
        fm_error_locate(error, row->source, row->line);
    }
    return false;
}

static bool merge(fm_job *lead, fm_job *other, fm_error *error)
{
    (void)error;
    fm_padding_merge(&((zipper *)lead->state)->padding, &((const zipper *)other->state)->padding);
    return true;
}

static bool finish(fm_job *job, fm_error *error)
{
    return (!settings_of(job)->slurp || zip_slurped(job, error)) &&
           fm_padding_finish(&((zipper *)job->state)->padding, error);
}

static void stop(void *state)
{
    zipper *self = state;
    fm_in_step_free(&self->walk);
    fm_padding_free(&self->padding);
    fm_scanner_free(&self->fill);
    fm_scanner_free(&self->scanner);
    fm_buffer_free(&self->slurped);
    fm_numbers_free(&self->numbers);
    free(self->origins);
}

static const char *const pad_sides[] = {"left", "right", NULL};

enum {
    PADDING_OPTIONS = 5, /* the first ones, which zip does not take */
};

static const fm_option all_options[] = {
    {"pad", 0, "[FIELD=]JSON", fm_option_texts, offsetof(settings, padding.pads),
     "pad arrays to the longest; may repeat", NULL},
    {"pad-to", 0, "N", fm_option_positive, offsetof(settings, padding.pad_to),
     "pad to N elements; a longer array is an error", NULL},
    {"pad-multiple", 0, "N", fm_option_positive, offsetof(settings, padding.pad_multiple),
     "round the width up to a multiple of N", NULL},
    {"pad-side", 0, "SIDE", fm_option_choice, offsetof(settings, padding.pad_side),
     "where the padding goes (default right)", pad_sides},
    {"mask", 0, "FIELD=NAME", fm_option_texts, offsetof(settings, padding.masks),
     "add NAME: 1 for FIELD's elements, 0 for padding", NULL},
    {"slurp", 0, NULL, fm_option_flag, offsetof(settings, slurp),
     "all input values are the list of rows", NULL},
    {"fill", 0, "JSON", fm_option_text, offsetof(settings, fill), "for what a row lacks", NULL},
    {"with", 0, "HOW", fm_option_choice, offsetof(settings, reduction),
     "reduce each list to a number", fm_reduction_names},
    {"exec", 0, "COMMAND", fm_option_text, offsetof(settings, command),
     "replace each list through a program", NULL},
    {"cache", 0, NULL, fm_option_flag, offsetof(settings, cache), "send equal values once", NULL},
    {0},
};

static const fm_option_rule rules[] = {
    {"with", .excludes = "exec pad"}, {"mask", .needs = "pad"},
    {"pad-to", .needs = "pad"},       {"pad-multiple", .needs = "pad"},
    {"pad-side", .needs = "pad"},     {"cache", .needs = "exec"},
    {"task", .excludes = "slurp"},    {0},
};

#define ZIPPING                                                              \
    .record = take_record, .make = zip_list, .finish = finish, .stop = stop, \
    .settings_size = sizeof(settings), .rules = rules, .merge = merge

const fm_deepmap_verb fm_verb_zip = {sizeof(zipper), start_zip, ZIPPING,
                                     .options = all_options + PADDING_OPTIONS};
const fm_deepmap_verb fm_verb_collate = {sizeof(zipper), start_collate, ZIPPING,
                                         .options = all_options};
