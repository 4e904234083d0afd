/*
 * Walking trees. Below its start a walk goes by descriptors and never through a symlink, whatever
 * is renamed meanwhile. What vanishes on the way is passed over, since a trainer may be at work in
 * the same folder.
 */
#ifndef FM_MODELNAME_TREE_H
#define FM_MODELNAME_TREE_H

#include "base/buffer.h"

#include <sys/stat.h>

/* Appends a name to a path, with a slash between if there is none. */
void fm_add_path_name(fm_buffer *path, const char *name);

/* stat(2), or without `follow` lstat(2). Where there is nothing, st_mode is 0. */
bool fm_look_at(const char *path, bool follow, struct stat *status, fm_error *error);

typedef struct {
    int folder; /* with `name`, for the *at calls */
    const char *name;
    const char *path;
    struct stat status;
    size_t depth; /* 0 for the start */
} fm_tree_node;

/* Whether we may not read it. Such files are passed over, so that others can still list a run. */
bool fm_is_private(const fm_tree_node *node);

typedef enum {
    FM_WALK_FAILED,
    FM_WALK_ON,
    FM_WALK_PAST, /* leave out what is in this folder */
    FM_WALK_DONE,
} fm_walk_step;

typedef fm_walk_step fm_tree_visitor(void *context, const fm_tree_node *node, fm_error *error);

typedef struct {
    fm_tree_visitor *enter;
    fm_tree_visitor *leave; /* for a folder, after what is in it; may be NULL */
    void *context;
    bool follows_start;
} fm_tree_walk;

/* Starts at `name` in `folder`, which may be AT_FDCWD. `path` names the same place. */
bool fm_walk_tree(const fm_tree_walk *walk, int folder, const char *name, const char *path,
                  fm_error *error);

/* Starts at a node of depth 0 whose status is known. */
bool fm_walk_node(const fm_tree_walk *walk, const fm_tree_node *start, fm_error *error);

#endif
