#include "modelname/prune/references.h"

#include "text/number.h"
#include "json/value.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LONGEST_CHAIN = 40, /* of symlinks, as in Linux */
};

static const struct {
    const char *name;
    bool decides;  /* a trainer resumes from what it names */
    bool is_vague; /* under such a name, a file that does not parse is something else */
    bool is_tensorflow;
} pointers[] = {
    {"latest_checkpointed_iteration.txt", .decides = true},
    {"latest", .decides = true},
    {"latest.txt", .decides = true, .is_vague = true},
    {"latest_universal", .decides = false},
    {"last_checkpoint", .decides = true}, /* Detectron2's and MMEngine's */
    {"checkpoint", .decides = true, .is_tensorflow = true},
};

static bool add_name(fm_table *names, fm_span name, fm_error *error)
{
    size_t number = 0;
    return fm_table_add(names, name, &number, error);
}

bool fm_add_reference(fm_table *names, fm_span path, fm_error *error)
{
    fm_span name = fm_base_name(path);
    bool ok = add_name(names, name, error) && add_name(names, path, error);
    const bool is_number = fm_leading_digits(name).size == name.size;
    while (ok && is_number && name.size > 1 && name.data[0] == '0') {
        name = fm_span_after(name, 1);
    }
    return ok && add_name(names, name, error);
}

static bool has(const fm_table *names, fm_span name)
{
    return fm_table_find(names, name) != FM_NONE;
}

bool fm_names_checkpoint(const fm_table *names, const fm_checkpoint *checkpoint)
{
    char room[FM_UNSIGNED_ROOM];
    const fm_span number = fm_span_between(room, fm_write_unsigned(room, checkpoint->number));
    bool found = has(names, checkpoint->stem) || (checkpoint->has_number && has(names, number));
    for (const fm_member *member = checkpoint->members; member != NULL; member = member->next) {
        found |= has(names, member->entry->name);
    }
    /* People leave extensions out, but a dot before a digit is part of the name. */
    for (size_t at = 1; at + 1 < checkpoint->stem.size; at++) {
        const char *dot = checkpoint->stem.data + at;
        found |= dot[0] == '.' && !fm_is_digit(dot[1]) &&
                 has(names, (fm_span){checkpoint->stem.data, at});
    }
    return found;
}

/* Adds the name in our folder that `name` in the folder `parent` is, or lies under. */
static bool add_place(fm_references *references, const char *parent, fm_span name, fm_error *error)
{
    char real[PATH_MAX];
    if (realpath(parent, real) == NULL) {
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EACCES ||
               fm_fail_system(error, parent, "resolve");
    }
    const size_t size = strlen(references->real_path);
    if (strcmp(real, references->real_path) == 0) {
        return add_name(&references->names, name, error);
    }
    const size_t start = size == 1 ? 1 : size + 1;
    if (strncmp(real, references->real_path, size) != 0 || real[start - 1] != '/') {
        return true;
    }
    return add_name(&references->names, (fm_span){real + start, strcspn(real + start, "/")}, error);
}

/* Every name on a link's way is needed for it to keep working, not only the one at its end. */
static bool add_link(fm_references *references, const char *link, size_t hops, fm_error *error)
{
    char target[PATH_MAX];
    const ssize_t size = readlink(link, target, sizeof target);
    if (size < 0) {
        return errno == EINVAL || errno == ENOENT || errno == ENOTDIR || errno == ELOOP ||
               (errno == EACCES && hops > 0) || fm_fail_system(error, link, "read the link");
    }
    fm_buffer path = {0};
    const char *slash = strrchr(link, '/');
    fm_buffer_add_span(&path,
                       target[0] == '/' ? fm_span_of("/") : fm_span_between(link, slash + 1));
    bool ok = true;
    fm_span name;
    for (fm_span rest = {target, (size_t)size}; ok && fm_span_split(&rest, '/', &name);) {
        const char *parent = fm_buffer_text(&path);
        ok = fm_buffer_check(&path, error) &&
             (fm_span_is(name, "..") || add_place(references, parent, name, error));
        fm_add_path_name(&path, "");
        fm_buffer_add_span(&path, name);
    }
    const char *next = fm_buffer_text(&path);
    ok = ok && fm_buffer_check(&path, error) &&
         add_place(references, next, fm_span_of(""), error) &&
         (hops == LONGEST_CHAIN || add_link(references, next, hops + 1, error));
    fm_buffer_free(&path);
    return ok;
}

static fm_walk_step visit_link(void *context, const fm_tree_node *node, fm_error *error)
{
    return !S_ISLNK(node->status.st_mode) || add_link(context, node->path, 0, error)
               ? FM_WALK_ON
               : FM_WALK_FAILED;
}

bool fm_references_add_inner(fm_references *references, const fm_checkpoint *checkpoint,
                             fm_error *error)
{
    const fm_tree_walk walk = {visit_link, NULL, references, .follows_start = false};
    return !checkpoint->is_folder ||
           fm_walk_tree(&walk, AT_FDCWD, checkpoint->path, checkpoint->path, error);
}

static bool refuse(const char *path, const char *fault, fm_error *error)
{
    return fm_fail_at(error, path, 0,
                      "%s, so the checkpoint that it protects is unknown; if no save is under way, "
                      "mend or remove the file",
                      fault);
}

/* Adds what the pointer names, if it parses. A link of its name may lead straight to weights. */
static bool add_pointer(fm_references *references, fm_survey *survey, size_t number,
                        bool must_parse, struct stat *status, fm_error *error)
{
    fm_file_state state = FM_FILE_MISSING;
    const char *path = fm_survey_path(survey, pointers[number].name, NULL, error);
    if (path == NULL || !fm_look_at(path, false, status, error) ||
        !(pointers[number].is_tensorflow ? fm_read_tensorflow_pointer : fm_read_pointer)(
            path, &references->text, &state, error)) {
        return false;
    }
    if (state == FM_FILE_WHOLE) {
        return fm_add_reference(&references->names, fm_buffer_span(&references->text), error);
    }
    return !must_parse || !S_ISREG(status->st_mode) ||
           refuse(path, fm_file_state_text(state), error);
}

static bool has_bundles(const fm_survey *survey)
{
    bool found = false;
    for (size_t i = 0; i < survey->count; i++) {
        found |= fm_checkpoint_layouts[survey->checkpoints[i].layout].shape == FM_SHAPE_BUNDLE;
    }
    return found;
}

static bool follow_pointer(fm_survey *survey, size_t number, fm_checkpoint **pointed,
                           fm_error *error)
{
    fm_references found = {0};
    struct stat status;
    bool ok = add_pointer(&found, survey, number, false, &status, error);
    bool is_stale = false;
    for (size_t i = 0; ok && found.names.count > 0 && i < survey->count; i++) {
        fm_checkpoint *checkpoint = &survey->checkpoints[i];
        const bool is_named = fm_names_checkpoint(&found.names, checkpoint);
        ok = fm_survey_date(survey, checkpoint, error);
        if (ok && (is_named || fm_is_later(checkpoint->saved_at, status.st_mtim, FM_MINUTE))) {
            ok = fm_survey_judge(survey, checkpoint, error);
            is_stale |= checkpoint->reason == NULL && !is_named;
            *pointed = checkpoint->reason == NULL && is_named ? checkpoint : *pointed;
        }
    }
    *pointed = is_stale ? NULL : *pointed;
    fm_references_free(&found);
    return ok;
}

bool fm_find_pointed(fm_survey *survey, fm_checkpoint **pointed, fm_error *error)
{
    bool ok = true;
    *pointed = NULL;
    for (size_t i = 0; ok && *pointed == NULL && i < FM_COUNT(pointers); i++) {
        ok = survey->options.by != FM_BY_DEFAULT || !pointers[i].decides ||
             (pointers[i].is_tensorflow && !has_bundles(survey)) ||
             follow_pointer(survey, i, pointed, error);
    }
    return ok;
}

/* `was_written` is false if there is no such file, or an empty one. */
static bool add_best(fm_references *references, fm_survey *survey, const char *folder,
                     bool *was_written, fm_error *error)
{
    const fm_state_file *file = &survey->state_file;
    const char *path = fm_survey_path(survey, folder, FM_TRAINER_STATE, error);
    if (path == NULL || !fm_state_file_read(&survey->state_file, path, error)) {
        return false;
    }
    *was_written = file->state != FM_FILE_MISSING && file->state != FM_FILE_EMPTY;
    if (file->state == FM_FILE_GARBLED) {
        char fault[sizeof file->fault.text + 32];
        snprintf(fault, sizeof fault, "does not parse (%s)", file->fault.text);
        refuse(path, fault, error);
        error->line = file->fault.line;
        return false;
    }
    if (file->root == NULL) {
        return !*was_written || refuse(path, fm_file_state_text(file->state), error);
    }
    const fm_json *best = fm_json_get_given(file->root, "best_model_checkpoint");
    if (best == NULL) {
        return true;
    }
    if (best->type != FM_JSON_STRING) {
        return refuse(path, "has a best_model_checkpoint that is not a path", error);
    }
    const fm_span target = fm_json_string(best, &references->text);
    return fm_buffer_check(&references->text, error) &&
           fm_add_reference(&references->names, target, error);
}

bool fm_references_gather(fm_references *references, fm_survey *survey, fm_error *error)
{
    references->real_path = realpath(survey->path, NULL);
    bool ok = references->real_path != NULL || fm_fail_system(error, survey->path, "resolve");
    for (size_t i = 0; ok && i < survey->names.count; i++) {
        if (survey->entries[i] == NULL || survey->entries[i]->is_link) {
            const char *path = fm_survey_path(survey, survey->names.keys[i].data, NULL, error);
            ok = path != NULL && add_link(references, path, 0, error);
        }
    }
    for (size_t i = 0; ok && i < FM_COUNT(pointers); i++) {
        struct stat status;
        ok = (pointers[i].is_tensorflow && !has_bundles(survey)) ||
             add_pointer(references, survey, i, !pointers[i].is_vague, &status, error);
    }
    bool has_state = false;
    for (size_t i = survey->count; ok && i-- > 0;) {
        const fm_checkpoint *checkpoint = &survey->checkpoints[i];
        bool was_written = false;
        ok = has_state || !checkpoint->is_folder ||
             add_best(references, survey, checkpoint->stem.data, &was_written, error);
        /* A link may lead to another run, whose state says nothing of this one. */
        has_state |= was_written && !checkpoint->is_link;
    }
    /* Trainer.save_state() writes one more beside the checkpoints. */
    return ok && add_best(references, survey, "", &has_state, error);
}

void fm_references_free(fm_references *references)
{
    fm_table_free(&references->names);
    free(references->real_path);
    fm_buffer_free(&references->text);
}
