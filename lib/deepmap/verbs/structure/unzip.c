/* unzip and uncollate: one value with lists at its leaves back to a list of rows. */
#include "deepmap/engine/job.h"

#include <stdlib.h>

typedef struct {
    const fm_json *list;
    const fm_json *next; /* the element for the next row */
    size_t place;        /* in the frame */
} column;

/* Every row is the frame, which is the value without its lists, and an element of each. */
typedef struct {
    bool arrays_are_leaves;
    fm_scanner scanner;
    const fm_json *fill;
    fm_buffer frame;
    column *columns;
    size_t count;
    size_t capacity;
    size_t rows;
} unzipper;

static bool add_column(fm_job *job, const fm_json *list, fm_error *error)
{
    unzipper *self = job->state;
    if (self->fill == NULL && self->count > 0 && list->count != self->rows) {
        const fm_shown first = fm_job_path(job, self->columns[0].list);
        return fm_refuse(job, list, error, "has the length %u, and %s has %zu; use --fill JSON",
                         list->count, first.text, self->rows);
    }
    self->rows = FM_MAX(self->rows, list->count);
    return FM_APPEND(self->columns, self->count, self->capacity, error,
                     (column){list, list + 1, self->frame.size});
}

/* zip makes no empty list, and puts a container in one only as a fill. */
static bool is_column(const unzipper *self, const fm_json *array)
{
    FM_JSON_EACH_ELEMENT(element, array) {
        if (!fm_json_is_container(element)) {
            return true;
        }
    }
    return self->arrays_are_leaves;
}

static bool find_columns(fm_job *job, const fm_json *node, fm_error *error)
{
    unzipper *self = job->state;
    if (!fm_json_is_container(node)) {
        return fm_refuse(job, node, error, "is not a list with an element for each row");
    }
    if (node->type == FM_JSON_ARRAY && is_column(self, node)) {
        return add_column(job, node, error);
    }
    fm_buffer_add_byte(&self->frame, node->text[0]);
    for (const fm_json *child = node + 1; child < fm_json_after(node);
         child = fm_json_after(child)) {
        fm_buffer_add(&self->frame, ",", child != node + 1);
        if (node->type == FM_JSON_OBJECT) {
            fm_json_add(&self->frame, child++);
            fm_buffer_add_byte(&self->frame, ':');
        }
        if (!find_columns(job, child, error)) {
            return false;
        }
    }
    fm_buffer_add_byte(&self->frame, node->text[node->size - 1]);
    return true;
}

static void add_row(unzipper *self, size_t row, fm_buffer *out)
{
    const fm_span frame = fm_buffer_span(&self->frame);
    size_t done = 0;
    for (column *each = self->columns; each < self->columns + self->count; each++) {
        fm_buffer_add(out, frame.data + done, each->place - done);
        done = each->place;
        if (row < each->list->count) {
            fm_json_add(out, each->next);
            each->next = fm_json_after(each->next);
        } else {
            fm_json_add(out, self->fill);
        }
    }
    fm_buffer_add_span(out, fm_span_after(frame, done));
}

static bool unzip(fm_job *job, const fm_json *node, fm_error *error)
{
    unzipper *self = job->state;
    if (node->type == FM_JSON_NULL) {
        fm_json_add(&job->out, node);
        return true;
    }
    fm_buffer_clear(&self->frame);
    self->count = 0;
    self->rows = 0;
    if (!find_columns(job, node, error) || !fm_buffer_check(&self->frame, error)) {
        return false;
    }
    fm_buffer_add_byte(&job->out, '[');
    for (size_t row = 0; row < self->rows; row++) {
        if (!fm_job_allow(job, self->rows - row, self->frame.size + self->count, error)) {
            return false;
        }
        fm_buffer_add(&job->out, ",", row > 0);
        add_row(self, row, &job->out);
    }
    fm_buffer_add_byte(&job->out, ']');
    return true;
}

static bool start_unzip(fm_job *job, fm_error *error)
{
    unzipper *self = job->state;
    const char *fill = *(const char *const *)job->settings;
    return fill == NULL ||
           (self->fill = fm_parse_argument(&self->scanner, "--fill", fill, error)) != NULL;
}

static bool start_uncollate(fm_job *job, fm_error *error)
{
    ((unzipper *)job->state)->arrays_are_leaves = true;
    return start_unzip(job, error);
}

static void stop(void *state)
{
    unzipper *self = state;
    fm_scanner_free(&self->scanner);
    fm_buffer_free(&self->frame);
    free(self->columns);
}

static const fm_option options[] = {
    {"fill", 0, "JSON", fm_option_text, 0, "for what a row lacks", NULL},
    {0},
};

#define UNZIPPING                                                                                  \
    .make = unzip, .effect = FM_MOVES_VALUES, .stop = stop, .settings_size = sizeof(const char *), \
    .options = options

const fm_deepmap_verb fm_verb_unzip = {sizeof(unzipper), start_unzip, UNZIPPING};
const fm_deepmap_verb fm_verb_uncollate = {sizeof(unzipper), start_uncollate, UNZIPPING};
