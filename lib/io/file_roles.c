#include "io/file_roles.h"

#include "io/output.h"
#include "os/folder.h"

#include <unistd.h>

static bool is_streamed(fm_file_use use)
{
    return fm_is_standard_stream(use.path) || fm_names_descriptor(use.path);
}

static bool is_file_at(int descriptor, const struct stat *status)
{
    struct stat other;
    return fstat(descriptor, &other) == 0 && fm_same_file(&other, status);
}

static void add_inode(fm_buffer *identity, const struct stat *status)
{
    const uint64_t numbers[] = {status->st_dev, status->st_ino};
    fm_buffer_add(identity, numbers, sizeof numbers);
}

/* A file that is still to be made is known by its folder and its name there, after any links. */
static bool identify_absent(const char *path, fm_buffer *identity, fm_error *error)
{
    fm_buffer stem = {0};
    struct stat status;
    const bool ok = fm_output_hidden_stem(path, &stem, error);
    fm_span name = fm_buffer_span(&stem);
    const fm_span folder = fm_folder_of(name);
    if (stat(fm_format_path("%.*s.", (int)folder.size, folder.data).text, &status) == 0) {
        add_inode(identity, &status);
        name = fm_span_after(name, folder.size);
    }
    fm_buffer_add_span(identity, name);
    fm_buffer_free(&stem);
    return ok && fm_buffer_check(identity, error);
}

/* The identity stays empty for a file that can come to no harm. */
static bool identify(fm_file_use use, fm_buffer *identity, fm_error *error)
{
    struct stat status;
    const int stream = fm_file_is_written(use) ? STDOUT_FILENO : STDIN_FILENO;
    if ((fm_is_standard_stream(use.path) ? fstat(stream, &status) : stat(use.path, &status)) != 0) {
        return !fm_file_is_written(use) || identify_absent(use.path, identity, error);
    }
    if (!S_ISREG(status.st_mode)) {
        return true;
    }
    /* The shell has emptied it, or it would grow as it is read, or a rename would cut it off. */
    if (is_file_at(STDOUT_FILENO, &status) && !fm_file_is_written(use)) {
        return fm_fail_at(error, fm_source_name(use.path), 0,
                          "is also standard output; to write over an input, use -o");
    }
    if (is_file_at(STDOUT_FILENO, &status) && use.role == FM_ROLE_SIDE_OUTPUT &&
        !is_streamed(use)) {
        return fm_fail_usage(error, "%s needs a file of its own, and '%s' is standard output",
                             use.option, FM_SHOW_TEXT(use.path));
    }
    add_inode(identity, &status);
    return fm_buffer_check(identity, error);
}

static bool judge(const fm_file_roles *roles, fm_file_use use, fm_file_use earlier, fm_error *error)
{
    const fm_span path = fm_span_of(fm_source_name(use.path));
    if (!fm_file_is_written(use)) {
        return use.role != FM_ROLE_INPUT || earlier.role != FM_ROLE_INPUT || roles->drops_repeats ||
               fm_fail_usage(error,
                             "'%s' and '%s' are one file, so its records would come twice; name "
                             "it once, or repeat data with 'shuffle --mix' and --total",
                             FM_SHOW_TEXT(fm_source_name(earlier.path)), FM_SHOW(path));
    }
    /* A batch job's log is both standard output and standard error. */
    if (earlier.role == FM_ROLE_SIDE_OUTPUT && is_streamed(earlier) && is_streamed(use)) {
        return true;
    }
    if (earlier.role != FM_ROLE_INPUT) {
        return fm_fail_usage(error, "%s needs a file of its own, and '%s' is %s %s", use.option,
                             FM_SHOW(path), fm_file_is_written(earlier) ? "written by" : "read for",
                             earlier.option);
    }
    if (use.role == FM_ROLE_SIDE_OUTPUT || is_streamed(use)) {
        return fm_fail_usage(error, "%s needs a file of its own, and '%s' is an input", use.option,
                             FM_SHOW(path));
    }
    if (roles->is_shared) {
        return fm_fail_usage(error, "'%s' is an input, which other tasks need; give %s other names",
                             FM_SHOW(path), use.option);
    }
    return roles->input_count == 1 || roles->merges ||
           fm_fail_usage(error,
                         "%s would replace '%s', which is one of several inputs; if an earlier run "
                         "made it, leave it out of them, and otherwise write to another name",
                         use.option, FM_SHOW(path));
}

static bool check(const fm_file_roles *roles, fm_file_use use, fm_buffer *identity, fm_error *error)
{
    if (!identify(use, identity, error)) {
        return false;
    }
    const size_t earlier = fm_table_find(&roles->identities, fm_buffer_span(identity));
    return earlier == FM_NONE || judge(roles, use, roles->uses[earlier], error);
}

bool fm_file_roles_check(const fm_file_roles *roles, fm_file_use use, fm_error *error)
{
    fm_buffer identity = {0};
    const bool ok = check(roles, use, &identity, error);
    fm_buffer_free(&identity);
    return ok;
}

static bool keep(fm_file_roles *roles, fm_file_use use, fm_span identity, fm_error *error)
{
    const size_t count = roles->identities.count;
    size_t number = 0;
    if (!FM_RESERVE(roles->uses, roles->capacity, count + 1)) {
        return fm_fail_memory(error);
    }
    roles->uses[count] = use;
    return fm_table_add(&roles->identities, identity, &number, error);
}

bool fm_file_roles_add(fm_file_roles *roles, fm_file_use use, fm_error *error)
{
    use.option = fm_arena_copy(&roles->texts, fm_span_of(use.option));
    use.path = fm_arena_copy(&roles->texts, fm_span_of(use.path));
    if (use.option == NULL || use.path == NULL) {
        return fm_fail_memory(error);
    }
    if (fm_file_is_written(use) && fm_is_standard_stream(use.path)) {
        if (roles->printing != NULL) {
            return fm_fail_usage(error, "%s needs a file of its own; standard output is for %s",
                                 use.option, roles->printing);
        }
        roles->printing = use.option;
    }
    roles->input_count += use.role == FM_ROLE_INPUT;
    fm_buffer identity = {0};
    const bool ok = check(roles, use, &identity, error) &&
                    (identity.size == 0 || keep(roles, use, fm_buffer_span(&identity), error));
    fm_buffer_free(&identity);
    return ok;
}

bool fm_file_roles_hold(const fm_file_roles *roles, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return false;
    }
    const uint64_t numbers[] = {status.st_dev, status.st_ino};
    return fm_table_find(&roles->identities, (fm_span){(const char *)numbers, sizeof numbers}) !=
           FM_NONE;
}

void fm_file_roles_free(fm_file_roles *roles)
{
    fm_table_free(&roles->identities);
    free(roles->uses);
    fm_arena_free(&roles->texts);
    *roles = (fm_file_roles){0};
}
