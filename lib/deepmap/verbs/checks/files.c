#include "deepmap/verbs/checks/files.h"

#include "io/source.h"
#include "os/folder.h"
#include "os/installed.h"

#define EXTENSION ".json"

/* A bare word names an installed schema, unless a file has that name. */
static bool is_schema_name(const char *name)
{
    struct stat status;
    return strpbrk(name, "./") == NULL && !fm_is_standard_stream(name) &&
           (stat(name, &status) != 0 || S_ISDIR(status.st_mode));
}

bool fm_is_quality_schema(const char *name)
{
    return (strcmp(name, "gopher") == 0 || strcmp(name, "fineweb") == 0) && is_schema_name(name);
}

static bool is_schema_file(fm_span name)
{
    return fm_span_ends_with(name, EXTENSION);
}

static bool find_installed(const char *name, fm_buffer *path, fm_error *error)
{
    fm_table files = {0};
    bool ok = fm_add_installed_folder(path, error) &&
              fm_folder_names(AT_FDCWD, fm_buffer_text(path), is_schema_file, &files, error);
    const size_t folder = path->size;
    fm_buffer_add_format(path, "%s" EXTENSION, name);
    ok = ok && fm_buffer_check(path, error);
    if (ok && fm_table_find(&files, fm_span_after(fm_buffer_span(path), folder)) == FM_NONE) {
        ok = fm_fail_at(error, name, 0, "is no file, and no schema in %.*s, which has", (int)folder,
                        path->data);
        for (size_t i = 0; i < files.count; i++) {
            const fm_span other = {files.keys[i].data, files.keys[i].size - strlen(EXTENSION)};
            fm_error_append(error, "%s %s", i > 0 ? "," : "", FM_SHOW(other));
        }
        fm_error_append(error, "%s", files.count == 0 ? " none" : "");
    }
    fm_table_free(&files);
    return ok;
}

bool fm_read_schema(fm_schema *schema, fm_buffer *text, const char *name, size_t limit,
                    fm_error *error)
{
    fm_buffer installed = {0};
    bool ok = !is_schema_name(name) || find_installed(name, &installed, error);
    const char *path = installed.size > 0 ? fm_buffer_text(&installed) : name;
    ok = ok && fm_read_file(path, limit, text, error) &&
         (fm_schema_compile(schema, fm_buffer_span(text), error) ||
          fm_failed_at(error, fm_source_name(path), 1));
    fm_buffer_free(&installed);
    return ok;
}

/* A list that came out empty would let every host through. */
static bool add_hosts(fm_hosts *hosts, const char *path, fm_error *error)
{
    const size_t before = hosts->count;
    fm_source source = {0};
    const bool ok =
        fm_source_open(&source, path, &(fm_source_options){0}, error) &&
        fm_source_fill_whole(&source, SIZE_MAX, error) &&
        (fm_hosts_add(hosts, source.window, error) || fm_failed_at(error, source.name, 1));
    fm_source_close(&source);
    return ok && (hosts->count > before || fm_fail_at(error, fm_source_name(path), 0,
                                                      "has no hosts; --host-in needs one a line"));
}

bool fm_read_hosts(fm_hosts *hosts, fm_texts paths, fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++) {
        ok = add_hosts(hosts, paths.items[i], error);
    }
    return ok && fm_hosts_seal(hosts, error);
}
