#include "stage/work_folder.h"

#include "io/commit.h"
#include "os/folder.h"
#include "text/number.h"
#include "json/document.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LARGEST_DOCUMENT = 1 << 30,
};

fm_mark_name fm_mark_of(const char *stage, uint64_t task)
{
    fm_mark_name name;
    snprintf(name.text, sizeof name.text, "%s-%05" PRIu64, stage, task);
    return name;
}

/* One listing costs a file server less than asking after each mark, and renews what NFS caches. */
bool fm_work_open(fm_work_folder *folder, fm_error *error)
{
    return fm_folder_names(AT_FDCWD, folder->name, NULL, &folder->listed, error);
}

void fm_work_close(fm_work_folder *folder)
{
    fm_table_free(&folder->listed);
    fm_buffer_free(&folder->path);
}

bool fm_work_had(const fm_work_folder *folder, const char *file)
{
    return fm_table_find(&folder->listed, fm_span_of(file)) != FM_NONE;
}

bool fm_work_had_marks(const fm_work_folder *folder, const char *stage)
{
    for (size_t i = 0; i < folder->listed.count; i++) {
        fm_span rest = folder->listed.keys[i];
        fm_span word;
        uint64_t task = 0;
        if (fm_span_split(&rest, '-', &word) && fm_parse_unsigned(rest, &task) &&
            fm_span_is(folder->listed.keys[i], FM_MARK(stage, task))) {
            return true;
        }
    }
    return false;
}

const char *fm_work_path(fm_work_folder *folder, const char *file, fm_error *error)
{
    const bool has_slash = fm_span_ends_with(fm_span_of(folder->name), "/");
    fm_buffer_clear(&folder->path);
    fm_buffer_add_format(&folder->path, "%s%s%s", folder->name, has_slash ? "" : "/", file);
    const char *path = fm_buffer_text(&folder->path);
    return fm_buffer_check(&folder->path, error) ? path : NULL;
}

bool fm_work_has(fm_work_folder *folder, const char *file)
{
    fm_error ignored;
    const char *path = fm_work_path(folder, file, &ignored);
    return path != NULL && access(path, F_OK) == 0;
}

bool fm_work_refuse_damaged(fm_work_folder *folder, const char *file, fm_error *error)
{
    const char *path = fm_work_path(folder, file, error);
    return path != NULL &&
           fm_fail_at(error, path, 0, "is damaged, or not of this job; remove %s and run again",
                      strcmp(file, FM_WORK_JOB) == 0 ? "the work folder" : "it");
}

bool fm_work_parse(fm_span text, json_t **object, fm_error *error)
{
    const bool ok = fm_json_load_document(text, object, NULL, error);
    if (!json_is_object(*object)) {
        json_decref(*object);
        *object = NULL;
    }
    return ok;
}

json_t *fm_work_load(fm_work_folder *folder, const char *file, fm_error *error)
{
    const char *path = fm_work_path(folder, file, error);
    fm_buffer text = {0};
    json_t *document = NULL;
    if (path != NULL && fm_read_file(path, LARGEST_DOCUMENT, &text, error) &&
        fm_work_parse(fm_buffer_span(&text), &document, error) && document == NULL) {
        fm_work_refuse_damaged(folder, file, error);
    }
    fm_buffer_free(&text);
    return document;
}

static bool write_file(fm_work_folder *folder, const char *file, fm_span text, bool keep_existing,
                       fm_error *error)
{
    const fm_output_options options = {.keep_existing = keep_existing, .durable = true};
    const char *path = fm_work_path(folder, file, error);
    fm_output output = {0};
    const bool ok = path != NULL && fm_output_open(&output, path, &options, error) &&
                    fm_sink_write(&output.sink, text, error) && fm_output_commit(&output, error);
    fm_output_close(&output);
    return ok;
}

bool fm_work_replace(fm_work_folder *folder, const char *file, fm_span text, fm_error *error)
{
    return write_file(folder, file, text, false, error);
}

bool fm_work_offer(fm_work_folder *folder, const char *file, json_t *document, fm_error *error)
{
    fm_buffer text = {0};
    fm_json_add_document(&text, document);
    fm_buffer_add_byte(&text, '\n');
    const bool ok =
        fm_buffer_check(&text, error) &&
        (write_file(folder, file, fm_buffer_span(&text), true, error) || fm_work_has(folder, file));
    fm_buffer_free(&text);
    return ok;
}

bool fm_work_sweep(fm_work_folder *folder, const char *file, fm_error *error)
{
    const char *path = fm_work_path(folder, file, error);
    fm_leftovers leftovers = {0};
    const bool ok = path != NULL && fm_leftovers_add(&leftovers, path, error) &&
                    fm_leftovers_sweep(&leftovers, error);
    fm_leftovers_free(&leftovers);
    return ok;
}

bool fm_work_remove(fm_work_folder *folder, const char *file, fm_leftovers *leftovers,
                    fm_error *error)
{
    const char *path = fm_work_path(folder, file, error);
    return path != NULL && fm_leftovers_add(leftovers, path, error) &&
           (unlink(path) == 0 || errno == ENOENT || fm_fail_system(error, path, "remove"));
}
