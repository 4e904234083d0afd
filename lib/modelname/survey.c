#include "modelname/survey.h"

#include "modelname/layouts/classify.h"
#include "modelname/layouts/comparison.h"
#include "modelname/layouts/completeness.h"
#include "modelname/layouts/contents.h"
#include "modelname/layouts/sets.h"
#include "modelname/layouts/writers.h"
#include "os/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    SLOW_DISK = 50 << 20, /* bytes a second */
};

const char *fm_survey_path(fm_survey *survey, const char *name, const char *inner, fm_error *error)
{
    fm_buffer *path = &survey->scratch_path;
    fm_buffer_clear(path);
    fm_buffer_add_text(path, survey->path);
    fm_add_path_name(path, name);
    if (inner != NULL) {
        fm_add_path_name(path, inner);
    }
    const char *text = fm_buffer_text(path);
    return fm_buffer_check(path, error) ? text : NULL;
}

const char *fm_survey_keep(fm_survey *survey, fm_span text, fm_error *error)
{
    const char *copy = fm_arena_copy(&survey->arena, text);
    return copy != NULL || fm_fail_memory(error) ? copy : NULL;
}

const char *fm_survey_keep_path(fm_survey *survey, const char *name, fm_error *error)
{
    const char *path = fm_survey_path(survey, name, NULL, error);
    return path == NULL ? NULL : fm_survey_keep(survey, fm_span_of(path), error);
}

const fm_folder_entry *fm_survey_look(fm_survey *survey, size_t number, fm_error *error)
{
    if (survey->entries[number] != NULL) {
        return survey->entries[number];
    }
    fm_folder_entry *entry = fm_arena_allocate(&survey->arena, sizeof *entry);
    if (entry == NULL) {
        fm_fail_memory(error);
        return NULL;
    }
    entry->name = survey->names.keys[number];
    const char *path = fm_survey_path(survey, entry->name.data, NULL, error);
    if (path == NULL || !fm_look_at(path, false, &entry->status, error)) {
        return NULL;
    }
    entry->is_link = S_ISLNK(entry->status.st_mode);
    survey->entries[number] = entry;
    return !entry->is_link || fm_look_at(path, true, &entry->status, error) ? entry : NULL;
}

bool fm_survey_walk(fm_survey *survey, const fm_member *member, fm_tree_visitor *visit,
                    void *context, fm_error *error)
{
    const fm_folder_entry *entry = member->entry;
    const fm_tree_walk walk = {visit, NULL, context, .follows_start = true};
    const fm_tree_node start = {survey->descriptor, entry->name.data,
                                fm_survey_path(survey, entry->name.data, NULL, error),
                                .status = entry->status};
    return start.path != NULL && fm_walk_node(&walk, &start, error);
}

bool fm_survey_holds(fm_survey *survey, const char *name, const char *marks, bool *found,
                     fm_error *error)
{
    fm_span rest = marks != NULL ? fm_span_of(marks) : (fm_span){0};
    for (fm_span mark; !*found && fm_span_split(&rest, ' ', &mark);) {
        char inner[64];
        struct stat status;
        snprintf(inner, sizeof inner, "%.*s", (int)mark.size, mark.data);
        const char *path = fm_survey_path(survey, name, inner, error);
        if (path == NULL || !fm_look_at(path, false, &status, error)) {
            return false;
        }
        *found = status.st_mode != 0;
    }
    return true;
}

bool fm_survey_fault(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error,
                     const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    checkpoint->reason = fm_survey_keep(survey, fm_span_of(text), error);
    return checkpoint->reason != NULL;
}

bool fm_survey_blame(fm_survey *survey, fm_checkpoint *checkpoint, const char *file,
                     fm_file_state state, fm_error *error)
{
    return state == FM_FILE_WHOLE || checkpoint->reason != NULL ||
           fm_survey_fault(survey, checkpoint, error, "%s %s", FM_SHOW_TEXT(file),
                           fm_file_state_text(state));
}

static int compare_checkpoints(const void *one, const void *other)
{
    const fm_checkpoint *a = one;
    const fm_checkpoint *b = other;
    int order = FM_COMPARE(a->has_number, b->has_number);
    order = order != 0 ? order : FM_COMPARE(a->number, b->number);
    order = order != 0 ? order : FM_COMPARE(a->version, b->version);
    order = order != 0 ? order : FM_COMPARE(b->is_special, a->is_special);
    order = order != 0 ? order : fm_span_compare(a->stem, b->stem);
    return order != 0 ? order : FM_COMPARE(a->layout, b->layout);
}

static int compare_times(const void *one, const void *other)
{
    const fm_checkpoint *a = one;
    const fm_checkpoint *b = other;
    const int order =
        fm_is_later(a->saved_at, b->saved_at, 0) - fm_is_later(b->saved_at, a->saved_at, 0);
    return order != 0 && a->has_number && b->has_number ? order : compare_checkpoints(a, b);
}

static bool open_folder(fm_survey *survey, fm_error *error)
{
    survey->descriptor = open(survey->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (survey->descriptor < 0) {
        const int cause = errno;
        fm_error_set_system(error, survey->path[0] != '\0' ? survey->path : "''", "open");
        if (cause == ENOENT) {
            fm_error_append(error, "; check the path, or make the folder if the run is new");
        } else if (cause == ENOTDIR) {
            fm_error_append(error, "; name the folder that holds the checkpoints");
        }
        return false;
    }
    /* Network file systems often have no locks. Two runs may then collide, and one of them fail. */
    if (survey->options.locks) {
        flock(survey->descriptor, LOCK_EX);
    }
    return true;
}

bool fm_survey_open(fm_survey *survey, const char *path, const fm_survey_options *options,
                    fm_error *error)
{
    *survey = (fm_survey){.path = path, .options = *options};
    if (!open_folder(survey, error) ||
        !fm_folder_names(survey->descriptor, path, NULL, &survey->names, error)) {
        return false;
    }
    survey->entries = fm_allocate(survey->names.count, sizeof(fm_folder_entry *), error);
    if (survey->entries == NULL || !fm_classify_names(survey, error) ||
        !fm_find_writers(survey, error) || !fm_gather_sets(survey, error)) {
        return false;
    }
    bool ok = true;
    for (size_t i = 0; ok && options->by == FM_BY_TIME && i < survey->count; i++) {
        ok = fm_survey_date(survey, &survey->checkpoints[i], error);
    }
    if (survey->count > 1) {
        qsort(survey->checkpoints, survey->count, sizeof *survey->checkpoints,
              options->by == FM_BY_TIME ? compare_times : compare_checkpoints);
    }
    return ok;
}

void fm_survey_close(fm_survey *survey)
{
    if (survey->path != NULL && survey->descriptor >= 0) {
        close(survey->descriptor);
    }
    free(survey->entries);
    free(survey->checkpoints);
    fm_table_free(&survey->names);
    fm_arena_free(&survey->arena);
    fm_buffer_free(&survey->scratch_path);
    fm_state_file_free(&survey->state_file);
    *survey = (fm_survey){0};
}

bool fm_survey_judge(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    fm_checkpoint_judge *const judges[] = {fm_judge_notices, fm_judge_marker,
                                           fm_checkpoint_layouts[checkpoint->rule].judge,
                                           fm_judge_contents, fm_judge_by_earlier};
    for (size_t i = 0; !checkpoint->is_judged && checkpoint->reason == NULL && i < FM_COUNT(judges);
         i++) {
        if (!judges[i](survey, checkpoint, error)) {
            return false;
        }
    }
    checkpoint->is_judged = true;
    return true;
}

bool fm_survey_same_series(const fm_survey *survey, const fm_checkpoint *a, const fm_checkpoint *b)
{
    return survey->options.pattern != NULL ||
           (a->layout == b->layout && strcmp(a->series, b->series) == 0);
}

static fm_walk_step add_size(void *context, const fm_tree_node *node, fm_error *error)
{
    (void)error;
    *(uint64_t *)context += S_ISREG(node->status.st_mode) ? (uint64_t)node->status.st_size : 0;
    return FM_WALK_ON;
}

bool fm_survey_measure(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    checkpoint->bytes = 0;
    bool ok = true;
    for (const fm_member *member = checkpoint->members; ok && member != NULL;
         member = member->next) {
        ok = member->stays || fm_survey_walk(survey, member, add_size, &checkpoint->bytes, error);
    }
    return ok;
}

typedef struct {
    fm_survey *survey;
    fm_checkpoint *checkpoint;
} dating;

/* Only the trainer writes its state, so there the newest file counts; otherwise the oldest. */
static fm_walk_step date_file(void *context, const fm_tree_node *node, fm_error *error)
{
    const dating *work = context;
    fm_checkpoint *checkpoint = work->checkpoint;
    if (!S_ISREG(node->status.st_mode)) {
        return fm_is_private(node) ? FM_WALK_PAST : FM_WALK_ON;
    }
    const fm_span name =
        fm_span_of(node->depth == 0 ? node->name : node->path + strlen(checkpoint->path) + 1);
    const fm_role role = fm_role_of(name);
    const struct timespec time = node->status.st_mtim;
    const bool is_later = fm_is_later(time, checkpoint->saved_at, 0);
    if (checkpoint->saved_at.tv_sec == 0 || role > checkpoint->role ||
        (role == checkpoint->role && is_later == (role == FM_ROLE_STATE))) {
        checkpoint->saved_at = time;
    }
    checkpoint->role = FM_MAX(checkpoint->role, role);
    if (role == FM_ROLE_NONE) {
        return FM_WALK_ON;
    }
    const fm_span kept = {fm_survey_keep(work->survey, name, error), name.size};
    fm_saved_file *file = fm_arena_allocate(&work->survey->arena, sizeof *file);
    if (kept.data == NULL || file == NULL) {
        fm_fail_memory(error);
        return FM_WALK_FAILED;
    }
    *file = (fm_saved_file){kept, role, node->status.st_size, time, checkpoint->files};
    checkpoint->files = file;
    return FM_WALK_ON;
}

bool fm_survey_date(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    dating work = {survey, checkpoint};
    bool ok = true;
    for (const fm_member *member = checkpoint->members;
         ok && !checkpoint->is_dated && member != NULL; member = member->next) {
        ok = fm_survey_walk(survey, member, date_file, &work, error);
    }
    checkpoint->is_dated = true;
    return ok;
}

bool fm_was_added(struct timespec time, off_t size, struct timespec saved_at)
{
    return fm_is_later(time, saved_at, FM_MINUTE + size / SLOW_DISK);
}
