#include "deepmap/verbs/structure/in_step.h"

#include <stdlib.h>

/* Columns lie on a stack that may move, so they are known by where they start. */
typedef struct {
    fm_in_step *walk;
    fm_job *job;
    fm_error *error;
} walker;

static const fm_json **column_at(const walker *self, size_t start)
{
    return self->walk->stack.items + start;
}

static bool push(const walker *self, size_t count, size_t *start)
{
    fm_json_list *stack = &self->walk->stack;
    *start = stack->count;
    if (!FM_RESERVE(stack->items, stack->capacity, stack->count + count + 1)) {
        return fm_fail_memory(self->error);
    }
    memset(stack->items + *start, 0, count * sizeof(const fm_json *));
    stack->count += count;
    return true;
}

static const fm_json *row_around(const fm_json *list, const fm_json *node, size_t *number)
{
    const fm_json *row = list + 1;
    for (*number = 0; fm_json_after(row) <= node; ++*number) {
        row = fm_json_after(row);
    }
    return row;
}

static void name_row(fm_in_step *walk, fm_job *job, size_t row, fm_error *error)
{
    walk->failed_row = row;
    if (walk->list == job->root) {
        fm_fail(error, "row %zu", row + 1);
    } else {
        fm_fail(error, "at %s: row %zu", fm_job_path(job, walk->list).text, row + 1);
    }
}

void fm_in_step_blame(fm_in_step *walk, fm_job *job, const fm_json *node, fm_error *error)
{
    size_t number = 0;
    const fm_json *row = row_around(walk->list, node, &number);
    name_row(walk, job, number, error);
    fm_error_append(error, " has %s at %s", fm_show_value(node).text, fm_path_show(row, node).text);
}

static bool refuse_unlike(const walker *self, const fm_json *node, const fm_json *sample)
{
    size_t number = 0;
    row_around(self->walk->list, sample, &number);
    fm_in_step_blame(self->walk, self->job, node, self->error);
    fm_error_append(self->error, ", where row %zu has %s", number + 1, fm_show_value(sample).text);
    if (node->type == sample->type) {
        fm_error_append(self->error,
                        "; the lengths %u and %u differ, so use --fill JSON or collate",
                        node->count, sample->count);
    } else if (node->type == FM_JSON_NULL || sample->type == FM_JSON_NULL) {
        fm_error_append(self->error, "; use --fill null");
    }
    return false;
}

/* Of the first row and a later one, only one has this key. */
static bool refuse_key(const walker *self, size_t later, const fm_json *key)
{
    size_t owner = 0;
    const fm_json *row = row_around(self->walk->list, key, &owner);
    name_row(self->walk, self->job, later, self->error);
    fm_error_append(self->error, " %s %s, which row 1 %s; use --fill JSON, such as --fill null",
                    owner == later ? "has" : "lacks", fm_path_show(row, key).text,
                    owner == later ? "lacks" : "has");
    return false;
}

static bool step(const walker *self, size_t start);

/* Each row's cursor is at its next element or key. */
static bool step_by_position(const walker *self, size_t start, const fm_json *longest)
{
    const size_t rows = self->walk->rows;
    const bool is_object = longest->type == FM_JSON_OBJECT;
    fm_buffer *out = &self->job->out;
    size_t cursors = 0;
    if (!push(self, 2 * rows, &cursors)) {
        return false;
    }
    for (size_t row = 0; row < rows; row++) {
        const fm_json *parent = column_at(self, start)[row];
        column_at(self, cursors)[row] = parent == NULL ? NULL : parent + 1;
    }
    for (size_t index = 0; index < longest->count; index++) {
        const fm_json **parents = column_at(self, start);
        const fm_json **cursor = column_at(self, cursors);
        const fm_json **children = cursor + rows;
        fm_buffer_add(out, ",", index > 0);
        if (is_object) {
            fm_json_add(out, cursor[0]);
            fm_buffer_add_byte(out, ':');
        }
        for (size_t row = 0; row < rows; row++) {
            children[row] = NULL;
            if (parents[row] != NULL && index < parents[row]->count) {
                children[row] = cursor[row] + is_object;
                cursor[row] = fm_json_after(children[row]);
            }
        }
        if (!step(self, cursors + rows)) {
            return false;
        }
    }
    return true;
}

static bool same_keys_in_order(const fm_json *const *objects, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        if (objects[row] == NULL || objects[row]->count != objects[0]->count) {
            return false;
        }
        const fm_json *first = objects[0] + 1;
        FM_JSON_EACH_KEY(key, objects[row]) {
            if (!fm_span_equal(fm_json_text(key), fm_json_text(first))) {
                return false;
            }
            first = fm_json_after(fm_json_value_of(first));
        }
    }
    return true;
}

static bool number_key(const walker *self, const fm_json *key, size_t *number)
{
    return fm_numbering_add(&self->walk->keys, fm_json_string(key, &self->job->decoded), number,
                            self->error);
}

/* Pushes the distinct keys in the order they come. Without a fill, only the first row's count. */
static bool gather_keys(const walker *self, size_t start)
{
    fm_in_step *walk = self->walk;
    fm_numbering_restart(&walk->keys);
    for (size_t row = 0; row < (walk->fill != NULL ? walk->rows : 1); row++) {
        const fm_json *object = column_at(self, start)[row];
        if (object == NULL) {
            continue;
        }
        FM_JSON_EACH_KEY(key, object) {
            const size_t known = walk->keys.count;
            size_t number = 0;
            if (!number_key(self, key, &number) ||
                (number == known && !fm_json_list_add(&walk->stack, key, self->error))) {
                return false;
            }
        }
    }
    return true;
}

/* Pushes a row's values in the order of the `width` keys. */
static bool place_values(const walker *self, const fm_json *object, size_t row, size_t keys,
                         size_t width)
{
    size_t values = 0;
    if (!push(self, width, &values)) {
        return false;
    }
    if (object == NULL) {
        return true;
    }
    FM_JSON_EACH_KEY(key, object) {
        size_t number = 0;
        if (!number_key(self, key, &number)) {
            return false;
        }
        if (number >= width) {
            return refuse_key(self, row, key);
        }
        if (column_at(self, values)[number] != NULL) {
            fm_in_step_blame(self->walk, self->job, fm_json_value_of(key), self->error);
            fm_error_append(self->error, ", a key that it has twice; remove one");
            return false;
        }
        column_at(self, values)[number] = fm_json_value_of(key);
    }
    for (size_t i = 0; self->walk->fill == NULL && i < width; i++) {
        if (column_at(self, values)[i] == NULL) {
            return refuse_key(self, row, column_at(self, keys)[i]);
        }
    }
    return true;
}

static bool step_by_name(const walker *self, size_t start)
{
    const size_t rows = self->walk->rows;
    const size_t keys = self->walk->stack.count;
    const fm_json *fill = self->walk->fill;
    if (!gather_keys(self, start)) {
        return false;
    }
    const size_t width = self->walk->keys.count;
    if (fill != NULL && !fm_job_allow(self->job, width, 2 * rows, self->error)) {
        return false;
    }
    for (size_t row = 0; row < rows; row++) {
        if (!place_values(self, column_at(self, start)[row], row, keys, width)) {
            return false;
        }
    }
    size_t children = 0;
    bool ok = push(self, rows, &children);
    for (size_t i = 0; ok && i < width; i++) {
        fm_buffer_add(&self->job->out, ",", i > 0);
        fm_json_add(&self->job->out, column_at(self, keys)[i]);
        fm_buffer_add_byte(&self->job->out, ':');
        for (size_t row = 0; row < rows; row++) {
            column_at(self, children)[row] = column_at(self, keys + width)[row * width + i];
        }
        ok = step(self, children);
    }
    return ok;
}

static bool step_into_objects(const walker *self, size_t start, const fm_json *sample)
{
    fm_in_step *walk = self->walk;
    const size_t outer = walk->objects;
    const size_t added = walk->added.size;
    walk->objects = start;
    const bool ok = same_keys_in_order(column_at(self, start), walk->rows)
                        ? step_by_position(self, start, sample)
                        : step_by_name(self, start);
    fm_buffer_add_span(&self->job->out, fm_span_after(fm_buffer_span(&walk->added), added));
    walk->added.size = added;
    walk->objects = outer;
    return ok && fm_buffer_check(&walk->added, self->error);
}

/* With a fill, null stands for a missing container. */
static bool step_into(const walker *self, size_t start, const fm_json *container)
{
    fm_in_step *walk = self->walk;
    const fm_json **column = column_at(self, start);
    const fm_json *longest = container;
    for (size_t row = 0; row < walk->rows; row++) {
        const fm_json *node = column[row];
        if (node == NULL || (walk->fill != NULL && node->type == FM_JSON_NULL)) {
            column[row] = NULL;
        } else if (node->type != container->type ||
                   (walk->fill == NULL && node->type == FM_JSON_ARRAY &&
                    node->count != container->count)) {
            return refuse_unlike(self, FM_MAX(node, container), FM_MIN(node, container));
        } else if (node->count > longest->count) {
            longest = node;
        }
    }
    const size_t height = walk->stack.count;
    fm_buffer_add_byte(&self->job->out, container->text[0]);
    const bool ok = container->type == FM_JSON_OBJECT ? step_into_objects(self, start, container)
                                                      : step_by_position(self, start, longest);
    fm_buffer_add_byte(&self->job->out, container->text[container->size - 1]);
    walk->stack.count = height;
    return ok;
}

static bool step(const walker *self, size_t start)
{
    const fm_in_step *walk = self->walk;
    const fm_json **column = column_at(self, start);
    const unsigned inner = walk->arrays_are_leaves ? FM_JSON_OBJECT : FM_JSON_ARRAY;
    const fm_json *sample = NULL;
    for (size_t row = 0; row < walk->rows; row++) {
        if (column[row] != NULL && column[row]->type >= inner) {
            return step_into(self, start, column[row]);
        }
        sample = sample != NULL ? sample : column[row];
    }
    return walk->take_column(self->job, column, sample, self->error) &&
           fm_job_allow(self->job, 0, 0, self->error);
}

bool fm_walk_in_step(fm_in_step *walk, fm_job *job, const fm_json *list, fm_error *error)
{
    walk->list = list;
    walk->rows = list->count;
    walk->failed_row = walk->objects = FM_NONE;
    walk->stack.count = 0;
    FM_JSON_EACH_ELEMENT(row, list) {
        if (!fm_json_list_add(&walk->stack, row, error)) {
            return false;
        }
    }
    return step(&(walker){walk, job, error}, 0);
}

void fm_in_step_free(fm_in_step *walk)
{
    free(walk->stack.items);
    fm_numbering_free(&walk->keys);
    fm_buffer_free(&walk->added);
}
