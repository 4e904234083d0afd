/*
 * A finished file in a manifest.
 */
#ifndef FM_STORE_SHARDS_SHARD_H
#define FM_STORE_SHARDS_SHARD_H

#include "flow/writer.h"
#include "store/shards/manifest.h"

/* Adds its line, and that of its index. `entry` has its split, fold and key. */
void fm_shard_list(const fm_writer *shard, fm_manifest_entry entry, fm_buffer *manifest);

#endif
