/* tally: how often each value occurs. */
#include "deepmap/engine/fields.h"
#include "deepmap/engine/roster.h"
#include "deepmap/verbs/inspect/plot.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_BARS = 40,
};

typedef struct {
    fm_texts by;
    const char *fallback;
    bool plot;
} settings;

typedef struct {
    fm_appearance appearance;
    uint64_t count;
    fm_span spelling;
} value_count;

typedef struct {
    fm_fields fields;
    fm_roster values; /* by canonical text */
    uint64_t total;
} counter;

static bool start(fm_job *job, fm_error *error)
{
    counter *self = job->state;
    self->values.item_size = sizeof(value_count);
    const settings *given = job->settings;
    job->draws = given->plot;
    job->effect = given->plot ? FM_MAKES_RECORDS : FM_MOVES_VALUES;
    job->sees_array = fm_starts_in_array(given->by);
    return fm_fields_open(&self->fields, given->by, given->fallback, error);
}

static bool count_value(fm_job *job, fm_span value, fm_error *error)
{
    counter *self = job->state;
    size_t number = 0;
    if (!fm_roster_meet(&self->values, value, job->position, &number, error)) {
        return false;
    }
    value_count *item = fm_roster_item(&self->values, number);
    item->count++;
    self->total++;
    return self->fields.count == 0 ||
           fm_fields_note_spelling(&self->fields, job, &item->spelling, error);
}

static bool take_record(fm_job *job, fm_error *error)
{
    fm_fields *fields = &((counter *)job->state)->fields;
    if (fields->count > 0) {
        return fm_fields_find(fields, job, error) &&
               count_value(job, fm_fields_label(fields, job), error);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < job->picks.count; i++) {
        ok = count_value(job, fm_job_canonical(job, job->picks.items[i]), error);
    }
    return ok;
}

static bool merge(fm_job *lead, fm_job *other, fm_error *error)
{
    counter *self = lead->state;
    counter *from = other->state;
    fm_fields_merge(&self->fields, &from->fields);
    if (from->values.table.count > self->values.table.count) {
        const fm_roster larger = from->values;
        from->values = self->values;
        self->values = larger;
    }
    self->total += from->total;
    for (size_t i = 0; i < from->values.table.count; i++) {
        const value_count *part = fm_roster_item(&from->values, i);
        size_t number = 0;
        if (!fm_roster_add(&self->values, from->values.table.keys[i], part->appearance, &number,
                           error)) {
            return false;
        }
        value_count *sum = fm_roster_item(&self->values, number);
        sum->count += part->count;
        fm_merge_spelling(&sum->spelling, part->spelling);
    }
    return true;
}

static int compare_counts(const void *a, const void *b)
{
    const value_count *one = a;
    const value_count *other = b;
    if (one->count != other->count) {
        return one->count > other->count ? -1 : 1;
    }
    return fm_compare_appearances(&one->appearance, &other->appearance);
}

static fm_bar bar_of(const counter *self, size_t number)
{
    const value_count *item = fm_roster_item(&self->values, number);
    return (fm_bar){item->spelling.data != NULL ? item->spelling : self->values.table.keys[number],
                    item->count};
}

static bool write_values(fm_job *job, const size_t *order, fm_error *error)
{
    const counter *self = job->state;
    bool ok = true;
    uint64_t last_count = 0;
    fm_buffer *figures = &job->scratch;
    for (size_t i = 0; ok && i < self->values.table.count; i++) {
        const fm_bar value = bar_of(self, order[i]);
        if (value.count != last_count) {
            last_count = value.count;
            fm_buffer_clear(figures);
            fm_buffer_add_text(figures, ",\"count\":");
            fm_add_unsigned(figures, value.count);
            fm_buffer_add_text(figures, ",\"share\":");
            fm_add_double(figures, (double)value.count / (double)self->total);
            fm_buffer_add_byte(figures, '}');
        }
        fm_buffer_add_text(&job->out, "{\"value\":");
        fm_buffer_add_span(&job->out, value.label);
        fm_buffer_add_span(&job->out, fm_buffer_span(figures));
        ok = fm_job_emit(job, error);
    }
    return ok;
}

static bool plot_values(fm_job *job, const size_t *order, fm_error *error)
{
    const counter *self = job->state;
    const size_t values = self->values.table.count;
    const size_t named = values <= MOST_BARS ? values : MOST_BARS - 1;
    char others[40];
    snprintf(others, sizeof others, "%zu others", values - named);
    fm_bar bars[MOST_BARS];
    uint64_t rest = self->total;
    for (size_t i = 0; i < named; i++) {
        bars[i] = bar_of(self, order[i]);
        rest -= bars[i].count;
    }
    if (named < values) {
        bars[named] = (fm_bar){fm_span_of(others), rest};
    }
    fm_plot_bars(job, bars, FM_MIN(values, (size_t)MOST_BARS), false);
    return fm_plot_emit(job, error);
}

static bool finish(fm_job *job, fm_error *error)
{
    const counter *self = job->state;
    if (!fm_fields_check_used(&self->fields, job, error)) {
        return false;
    }
    size_t *order = fm_roster_sort(&self->values, compare_counts, error);
    const bool ok = order != NULL && (job->draws ? plot_values : write_values)(job, order, error);
    free(order);
    return ok;
}

static void stop(void *state)
{
    counter *self = state;
    fm_fields_free(&self->fields);
    fm_roster_free(&self->values);
}

static const fm_option options[] = {
    {"by", 0, "FIELD", fm_option_texts, offsetof(settings, by),
     "group records by this field; may repeat", NULL},
    {"default", 0, "JSON", fm_option_text, offsetof(settings, fallback), "for a missing field",
     NULL},
    {"plot", 0, NULL, fm_option_flag, offsetof(settings, plot), "draw bars in text", NULL},
    {0},
};

static const fm_option_rule rules[] = {
    {"by", .excludes = "at"},
    {"default", .needs = "by"},
    {"plot", .excludes = "to pretty columns spreadsheet"},
    {0},
};

const fm_deepmap_verb fm_verb_tally = {
    .state_size = sizeof(counter),
    .start = start,
    .record = take_record,
    .finish = finish,
    .stop = stop,
    .judges_records = true,
    .kind = FM_VERB_SUMMARY,
    .settings_size = sizeof(settings),
    .options = options,
    .rules = rules,
    .merge = merge,
};
