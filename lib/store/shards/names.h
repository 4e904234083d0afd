/*
 * The names of a set of shards: whether a template will do, and which files on the disk it fits.
 */
#ifndef FM_STORE_SHARDS_NAMES_H
#define FM_STORE_SHARDS_NAMES_H

#include "text/template.h"

/* Refuses a template that a manifest cannot hold, or that names no file. */
bool fm_check_shard_template(const fm_template *template, fm_error *error);

typedef bool fm_path_visitor(void *context, const char *path, fm_error *error);

/*
 * Visits, in order, the paths that a glob pattern matches, until a visit fails. A name with no `*`
 * in it is taken without a look at the disk. Folders that may not be read are passed over.
 */
bool fm_visit_matches(fm_span pattern, fm_path_visitor *visit, void *context, fm_error *error);

#endif
