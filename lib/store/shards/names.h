/*
 * The names of a set of shards: whether a template will do.
 */
#ifndef FM_STORE_SHARDS_NAMES_H
#define FM_STORE_SHARDS_NAMES_H

#include "text/template.h"

/* Refuses a template that a manifest cannot hold, or that names no file. */
bool fm_check_shard_template(const fm_template *template, fm_error *error);

#endif
