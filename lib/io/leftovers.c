#include "io/leftovers.h"

#include "io/output.h"
#include "os/folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    DAY = 24 * 60 * 60,
};

fm_span fm_mark_in_name(const char *path)
{
    const char *end = strrchr(path, '.');
    const char *start = memrchr(path, '.', (size_t)(end - path));
    return fm_span_between(start == NULL ? end : start + 1, end);
}

bool fm_leftovers_spare(fm_leftovers *leftovers, const char *path, fm_error *error)
{
    size_t number = 0;
    return fm_table_add(&leftovers->spared, fm_mark_in_name(path), &number, error);
}

static bool is_spared(const fm_leftovers *leftovers, const char *path)
{
    return fm_table_find(&leftovers->spared, fm_mark_in_name(path)) != FM_NONE;
}

static bool is_hidden_output(fm_span name)
{
    return fm_stem_of_hidden(name).size > 0;
}

/* It only serves to undo a rename, so no run fails for the loss of it. */
static bool is_old_file(fm_span name)
{
    return is_hidden_output(name) && fm_span_ends_with(name, "~.part");
}

static bool is_recent(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? time(NULL) - status.st_mtime < DAY
                                     : errno != ENOENT && errno != ENOTDIR;
}

/* A long run's first files are old, so one recent file speaks for them all. */
bool fm_leftovers_observe(fm_leftovers *leftovers, const char *path, fm_error *error)
{
    if (is_spared(leftovers, path) || is_old_file(fm_span_of(path))) {
        return true;
    }
    fm_run_mark own;
    if (!fm_output_run_mark(&own, error)) {
        return false;
    }
    const fm_span mark = fm_mark_in_name(path);
    const bool may_live = strncmp(mark.data, own.text, FM_HOST_DIGITS) == 0
                              ? fm_span_is(mark, own.text)
                              : !leftovers->is_all_over && is_recent(path);
    return !may_live || fm_leftovers_spare(leftovers, path, error);
}

bool fm_leftovers_add_file(fm_leftovers *leftovers, const char *path, fm_error *error)
{
    size_t number = 0;
    return fm_leftovers_observe(leftovers, path, error) &&
           (is_spared(leftovers, path) ||
            fm_table_add(&leftovers->found, fm_span_of(path), &number, error));
}

bool fm_leftovers_add(fm_leftovers *leftovers, const char *output, fm_error *error)
{
    fm_buffer_clear(&leftovers->path);
    if (!fm_output_hidden_stem(output, &leftovers->path, error)) {
        return false;
    }
    const fm_span stem = fm_buffer_span(&leftovers->path);
    size_t number = 0;
    return fm_table_add(&leftovers->stems, stem, &number, error) &&
           fm_table_add(&leftovers->folders, fm_folder_of(stem), &number, error);
}

/* The folder ends in a NUL. One that cannot be listed counts as empty. */
static bool list(fm_span folder, fm_name_filter *wanted, fm_table *names, fm_error *error)
{
    return fm_folder_names(AT_FDCWD, folder.size == 0 ? "." : folder.data, wanted, names, error) ||
           !fm_error_is_memory(error);
}

static bool find_in(fm_leftovers *leftovers, fm_span folder, fm_error *error)
{
    fm_buffer *path = &leftovers->path;
    fm_table names = {0};
    bool ok = list(folder, is_hidden_output, &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        fm_buffer_set(path, folder);
        fm_buffer_add_span(path, names.keys[i]);
        const char *name = fm_buffer_text(path);
        ok = fm_buffer_check(path, error) &&
             (fm_table_find(&leftovers->stems, fm_stem_of_hidden(fm_span_of(name))) == FM_NONE ||
              fm_leftovers_add_file(leftovers, name, error));
    }
    fm_table_free(&names);
    return ok;
}

bool fm_leftovers_find(fm_leftovers *leftovers, fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < leftovers->folders.count; i++) {
        ok = find_in(leftovers, leftovers->folders.keys[i], error);
    }
    return ok;
}

void fm_leftovers_remove(const fm_leftovers *leftovers)
{
    for (size_t i = 0; i < leftovers->found.count; i++) {
        if (!is_spared(leftovers, leftovers->found.keys[i].data)) {
            unlink(leftovers->found.keys[i].data);
        }
    }
}

bool fm_leftovers_sweep(fm_leftovers *leftovers, fm_error *error)
{
    const bool ok = fm_leftovers_find(leftovers, error);
    if (ok) {
        fm_leftovers_remove(leftovers);
    }
    return ok;
}

void fm_leftovers_free(fm_leftovers *leftovers)
{
    fm_table_free(&leftovers->stems);
    fm_table_free(&leftovers->folders);
    fm_table_free(&leftovers->found);
    fm_table_free(&leftovers->spared);
    fm_buffer_free(&leftovers->path);
}

bool fm_warn_of_broken_commit(fm_span folder, fm_reporter *reporter, fm_error *error)
{
    fm_buffer path = {0};
    fm_table names = {0};
    fm_buffer_add_span(&path, folder);
    const char *text = fm_buffer_text(&path);
    const bool ok =
        fm_buffer_check(&path, error) && list(fm_span_of(text), is_old_file, &names, error);
    if (ok && names.count > 0) {
        fm_report(reporter, FM_WARNING, NULL, 0,
                  "%s%s is left by a run that did not finish replacing its files, so old and new "
                  "ones may be mixed; run that again with --force",
                  text, names.keys[0].data);
    }
    fm_table_free(&names);
    fm_buffer_free(&path);
    return ok;
}
