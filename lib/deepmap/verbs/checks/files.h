/*
 * The files that --schema and --host-in name.
 */
#ifndef FM_DEEPMAP_VERBS_CHECKS_FILES_H
#define FM_DEEPMAP_VERBS_CHECKS_FILES_H

#include "text/hosts.h"
#include "text/option.h"
#include "json/schema/schema.h"

/* Whether it names one of the two installed schemas that test the measures. */
bool fm_is_quality_schema(const char *name);

/* `name` is a file's path, or else an installed schema's name. The schema borrows `text`. */
bool fm_read_schema(fm_schema *schema, fm_buffer *text, const char *name, size_t limit,
                    fm_error *error);

/* It seals the set. */
bool fm_read_hosts(fm_hosts *hosts, fm_texts paths, fm_error *error);

#endif
