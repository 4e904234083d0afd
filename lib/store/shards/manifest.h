/*
 * The lines of a manifest, as feedmill-formats(5) describes it.
 */
#ifndef FM_STORE_SHARDS_MANIFEST_H
#define FM_STORE_SHARDS_MANIFEST_H

#include "flow/writer.h"
#include "text/template.h"

typedef struct {
    const char *path;
    uint64_t records;
    uint64_t bytes;
    uint64_t xxh64;
    fm_packed_values values;
    fm_span split; /* empty if there is none */
    bool has_fold;
    uint64_t fold;
    fm_span key_json; /* empty if there is none */
} fm_manifest_entry;

void fm_manifest_add(fm_buffer *out, const fm_manifest_entry *entry);

/* Adds a finished file's line, and that of its index. `entry` has its split, fold and key. */
void fm_shard_list(const fm_writer *shard, fm_manifest_entry entry, fm_buffer *manifest);

/* Refuses a template that a manifest cannot hold, or that names no file. */
bool fm_check_shard_template(const fm_template *template, fm_error *error);

#endif
