#include "modelname/tree.h"

#include "os/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    DEEPEST = 1024,
};

void fm_add_path_name(fm_buffer *path, const char *name)
{
    fm_buffer_add(path, "/", !fm_span_ends_with(fm_buffer_span(path), "/"));
    fm_buffer_add_text(path, name);
}

static bool look_in(int folder, const char *name, const char *path, bool follow,
                    struct stat *status, fm_error *error)
{
    if (fstatat(folder, name, status, follow ? 0 : AT_SYMLINK_NOFOLLOW) == 0) {
        return true;
    }
    *status = (struct stat){0};
    return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ||
           fm_fail_system(error, path, "look at it");
}

bool fm_look_at(const char *path, bool follow, struct stat *status, fm_error *error)
{
    return look_in(AT_FDCWD, path, path, follow, status, error);
}

bool fm_is_private(const fm_tree_node *node)
{
    const int needs = S_ISDIR(node->status.st_mode) ? R_OK | X_OK : R_OK;
    return faccessat(node->folder, node->name, needs, 0) != 0 && errno == EACCES;
}

static fm_walk_step visit(const fm_tree_walk *walk, const fm_tree_node *node, fm_error *error);

static fm_walk_step visit_contents(const fm_tree_walk *walk, const fm_tree_node *node, int folder,
                                   fm_error *error)
{
    fm_table names = {0};
    fm_buffer path = {0};
    fm_walk_step step =
        fm_folder_names(folder, node->path, NULL, &names, error) ? FM_WALK_ON : FM_WALK_FAILED;
    for (size_t i = 0; step == FM_WALK_ON && i < names.count; i++) {
        fm_buffer_clear(&path);
        fm_buffer_add_text(&path, node->path);
        fm_add_path_name(&path, names.keys[i].data);
        fm_tree_node child = {folder, names.keys[i].data, fm_buffer_text(&path),
                              .depth = node->depth + 1};
        const bool ok = fm_buffer_check(&path, error) &&
                        look_in(folder, child.name, child.path, false, &child.status, error);
        step = ok ? visit(walk, &child, error) : FM_WALK_FAILED;
    }
    fm_buffer_free(&path);
    fm_table_free(&names);
    return step;
}

static fm_walk_step visit(const fm_tree_walk *walk, const fm_tree_node *node, fm_error *error)
{
    const bool follow = walk->follows_start && node->depth == 0;
    fm_walk_step step =
        node->status.st_mode == 0 ? FM_WALK_PAST : walk->enter(walk->context, node, error);
    if (step != FM_WALK_ON || !S_ISDIR(node->status.st_mode)) {
        return step == FM_WALK_PAST ? FM_WALK_ON : step;
    }
    if (node->depth == DEEPEST) {
        fm_fail_at(error, node->path, 0, "is nested deeper than the limit of %d folders", DEEPEST);
        return FM_WALK_FAILED;
    }
    const int folder = openat(node->folder, node->name,
                              O_RDONLY | O_DIRECTORY | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW));
    if (folder < 0) {
        return errno == ENOENT || fm_fail_system(error, node->path, "open") ? FM_WALK_ON
                                                                            : FM_WALK_FAILED;
    }
    step = visit_contents(walk, node, folder, error);
    close(folder);
    return step == FM_WALK_ON && walk->leave != NULL ? walk->leave(walk->context, node, error)
                                                     : step;
}

bool fm_walk_node(const fm_tree_walk *walk, const fm_tree_node *start, fm_error *error)
{
    return visit(walk, start, error) != FM_WALK_FAILED;
}

bool fm_walk_tree(const fm_tree_walk *walk, int folder, const char *name, const char *path,
                  fm_error *error)
{
    fm_tree_node start = {folder, name, path, .depth = 0};
    return look_in(folder, name, path, walk->follows_start, &start.status, error) &&
           fm_walk_node(walk, &start, error);
}
