/* The column types of the inputs. */
#include "format/parquet/parquet.h"
#include "format/parquet/read/partitions.h"
#include "format/parquet/types/merge.h"
#include "format/parquet/types/types.h"
#include "io/file_kind.h"
#include "os/pipe_marks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* If only the types of some columns are wanted, a bad file is left to fail in its turn. */
static bool visit_file(const fm_input *input, const char *path, fm_footer_visit *visit,
                       void *context, fm_error *error)
{
    struct stat status;
    if (fm_is_standard_stream(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return true;
    }
    const fm_parquet_file file = {open(path, O_RDONLY | O_CLOEXEC), 0, (uint64_t)status.st_size,
                                  input->max_record, path};
    if (file.descriptor < 0) {
        return !input->needs_all_types || fm_fail_system(error, path, "open");
    }
    fm_parquet_footer footer = {0};
    const bool done = !fm_file_is_packed(file.descriptor) ||
                      (fm_parquet_footer_read(&footer, &file, error)
                           ? visit(context, &file, &footer, path, error)
                           : !input->needs_all_types && !fm_error_is_memory(error));
    fm_parquet_footer_free(&footer);
    close(file.descriptor);
    return done;
}

/* Reading every footer in every task would cost more than a task's own share does. */
static bool is_needed(const fm_input *input, size_t index)
{
    return input->needs_all_types || !input->has_share || index == 0 ||
           (index >= input->share.first && index < input->share.end);
}

bool fm_parquet_each_footer(const fm_input *input, const fm_input_file *first,
                            fm_footer_visit *visit, void *context, fm_error *error)
{
    const fm_parquet_reader *open = first == NULL ? NULL : fm_parquet_reader_of(first);
    for (size_t i = 0; i < fm_input_count(input); i++) {
        const char *path = fm_input_path(input, i);
        const char *name = fm_source_name(path);
        if (open != NULL && strcmp(first->source->name, name) == 0
                ? !visit(context, &open->pages.file, &open->footer, name, error)
                : is_needed(input, i) && !visit_file(input, path, visit, context, error)) {
            return fm_failed_at(error, name, 0);
        }
    }
    return true;
}

typedef struct {
    fm_parquet_schema *model;
    size_t count;
    bool has_durations;
} merging;

static bool merge_file(void *context, const fm_parquet_file *file, const fm_parquet_footer *footer,
                       const char *name, fm_error *error)
{
    (void)file;
    merging *state = context;
    state->count++;
    for (size_t i = 0; i < footer->schema.column_count; i++) {
        state->has_durations |= fm_parquet_is_duration(footer->schema.columns[i]);
    }
    return fm_parquet_merge(state->model, &footer->schema, name, error);
}

/* Whether a folder's value is a number depends on the files of other tasks too. */
static bool merge_other_folders(fm_parquet_schema *model, const char *path, fm_error *error)
{
    fm_parquet_schema other = {0};
    bool done = fm_parquet_add_node(&other, NULL, &fm_parquet_root, error) != NULL &&
                (fm_parquet_add_partitions(&other, path, error) || !fm_error_is_memory(error));
    for (const fm_parquet_node *node = done ? other.root->first : NULL; done && node != NULL;
         node = node->next) {
        fm_parquet_node *known = fm_parquet_find_child(model->root, NULL, node->name);
        if (known != NULL && known->made.kind == FM_MADE_PARTITION &&
            node->type.meaning == FM_MEANS_STRING) {
            known->type = fm_parquet_string;
        }
    }
    fm_parquet_schema_free(&other);
    return done;
}

/* A category is found again by its path in the files, wherever steps have moved it. */
static bool note_sources(fm_parquet_schema *model, fm_parquet_node *node, fm_buffer *path,
                         fm_error *error)
{
    if (node->claims.code_bits > 0) {
        fm_buffer_clear(path);
        fm_parquet_add_path(path, node);
        return fm_parquet_claim(model, node, FM_CLAIM_SOURCE, path, error);
    }
    bool done = true;
    for (fm_parquet_node *child = node->first; done && child != NULL; child = child->next) {
        done = note_sources(model, child, path, error);
    }
    return done;
}

static bool merge_all(fm_column_types *types, const fm_input *input, const fm_input_file *first,
                      fm_error *error)
{
    fm_parquet_schema *model = &types->schema;
    merging state = {.model = model};
    bool done = fm_parquet_each_footer(input, first, merge_file, &state, error);
    if (!done || model->root == NULL) {
        return done;
    }
    if (state.has_durations && input->has_share && !input->needs_all_types) {
        fm_input whole = *input;
        whole.has_share = false;
        fm_parquet_schema_free(model);
        return merge_all(types, &whole, first, error);
    }
    types->cover_all = state.count == fm_input_count(input);
    for (size_t i = 0; done && i < input->path_count; i++) {
        done = is_needed(input, i) || merge_other_folders(model, input->paths[i], error);
    }
    for (fm_parquet_node *node = model->root->first; node != NULL; node = node->next) {
        if (node->made.kind == FM_MADE_ROW_NUMBER) {
            fm_parquet_remove_node(node);
        }
    }
    fm_buffer path = {0};
    done = done && note_sources(model, model->root, &path, error);
    fm_buffer_free(&path);
    return done;
}

/* Other files are not opened early just to see whether one is Parquet under another name. */
static bool may_have_parquet(const fm_input *input, const fm_input_file *first)
{
    bool found = input->needs_all_types || (first != NULL && first->format == FM_FORMAT_PARQUET);
    for (size_t i = 0; !found && i < input->path_count; i++) {
        found = fm_format_of_name(input->paths[i]) == FM_FORMAT_PARQUET;
    }
    return found && (input->format == FM_FORMAT_UNKNOWN || fm_format_is_json(input->format));
}

bool fm_parquet_describe(const fm_input *input, const fm_input_file *first, fm_column_types **types,
                         fm_error *error)
{
    fm_column_types made = {.widens_floats = input->needs_all_types};
    for (size_t i = 0; first != NULL && i < fm_input_count(input); i++) {
        const char *path = fm_input_path(input, i);
        const fm_pipe_marks marks = fm_pipe_marks_of(fm_is_standard_stream(path) ? NULL : path);
        made.lost.lost_types |= marks.lost_types;
        made.lost.has_encoded |= marks.has_encoded;
    }
    bool done = !may_have_parquet(input, first) || merge_all(&made, input, first, error);
    *types = NULL;
    if (done && (made.schema.root != NULL || made.lost.lost_types)) {
        fm_column_types_review(&made);
        *types = malloc(sizeof **types);
        if (*types != NULL) {
            **types = made;
            return true;
        }
        done = fm_fail_memory(error);
    }
    fm_parquet_schema_free(&made.schema);
    return done;
}

static bool conform(fm_parquet_node *node, const fm_parquet_node *model, bool widens_floats,
                    fm_error *error)
{
    fm_parquet_type *type = &node->type;
    if (node->shape != model->shape || model->claims.texts[FM_CLAIM_CONFLICT].size > 0) {
        return true;
    }
    if (fm_parquet_is_duration(node) && fm_parquet_is_duration(model)) {
        static const uint32_t factors[] = {0, 1000, 1000000, 1000000000};
        const uint32_t unit = node->claims.arrow.settings[0];
        if (unit > model->claims.arrow.settings[0]) {
            return fm_fail(error,
                           "the column %s is %s here, but %s in an earlier file, and this one "
                           "could not be looked at in time; save it as a plain file, or name it "
                           "first",
                           fm_parquet_show_path(node).text, fm_parquet_show_type(node).text,
                           fm_parquet_show_type(model).text);
        }
        type->factor = factors[model->claims.arrow.settings[0] - unit];
    } else if (widens_floats && type->meaning == FM_MEANS_FLOAT &&
               model->type.meaning == FM_MEANS_FLOAT && model->type.width > type->width) {
        type->shown_width = model->type.width;
    } else if (node->made.kind == FM_MADE_PARTITION && model->type.meaning == FM_MEANS_STRING) {
        *type = fm_parquet_string;
    }
    fm_parquet_node *match = model->first;
    for (fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        if (node->shape == FM_SHAPE_STRUCT) {
            match = fm_parquet_find_child(model, match, child->name);
        }
        if (match != NULL && !conform(child, match, widens_floats, error)) {
            return false;
        }
        match = match == NULL ? NULL : match->next;
    }
    return true;
}

bool fm_parquet_conform(fm_parquet_footer *footer, const fm_column_types *types, fm_error *error)
{
    fm_parquet_node *root = footer->schema.root;
    const fm_parquet_node *model = types == NULL ? NULL : types->schema.root;
    const size_t count = root->child_count;
    for (fm_parquet_node *node = root->first; node != NULL; node = node->next) {
        if (fm_parquet_is_range(node) &&
            !(model != NULL && types->gives_labels && fm_is_label(types, node->name))) {
            fm_parquet_remove_node(node);
        }
    }
    if (root->child_count < count && !fm_parquet_schema_finish(&footer->schema, error)) {
        return false;
    }
    return model == NULL || conform(root, model, types->widens_floats, error);
}
