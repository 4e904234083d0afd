#include "store/shards/shard.h"

static void list_output(const fm_output *output, fm_manifest_entry entry, fm_buffer *manifest)
{
    entry.path = output->name;
    entry.bytes = output->sink.file_bytes;
    entry.xxh64 = output->sink.xxh64;
    fm_manifest_add(manifest, &entry);
}

/* An index counts no records or values, so that sums over the manifest are right. */
void fm_shard_list(const fm_writer *shard, fm_manifest_entry entry, fm_buffer *manifest)
{
    entry.records = shard->count;
    entry.values = shard->values;
    list_output(&shard->output, entry, manifest);
    if (shard->index != NULL) {
        entry.records = entry.values.count = 0;
        list_output(&shard->index->output, entry, manifest);
    }
}
