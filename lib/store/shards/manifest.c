#include "store/shards/manifest.h"

#include "text/number.h"
#include "text/utf8.h"
#include "json/write.h"

#include <inttypes.h>

/* Not through jansson, which would respell a key that is a number, or refuse a large one. */
void fm_manifest_add(fm_buffer *out, const fm_manifest_entry *entry)
{
    fm_buffer_add_byte(out, '{');
    fm_json_add_key(out, "path");
    fm_json_add_string(out, fm_span_of(entry->path));
    fm_json_add_key(out, "records");
    fm_add_unsigned(out, entry->records);
    fm_json_add_key(out, "bytes");
    fm_add_unsigned(out, entry->bytes);
    fm_json_add_key(out, "xxh64");
    fm_buffer_add_format(out, "\"%016" PRIx64 "\"", entry->xxh64);
    if (entry->values.dtype != NULL) {
        fm_json_add_key(out, "values");
        fm_add_unsigned(out, entry->values.count);
        fm_json_add_key(out, "dtype");
        fm_json_add_string(out, fm_span_of(entry->values.dtype));
    }
    if (entry->split.size > 0) {
        fm_json_add_key(out, "split");
        fm_json_add_string(out, entry->split);
    }
    if (entry->has_fold) {
        fm_json_add_key(out, "fold");
        fm_add_unsigned(out, entry->fold);
    }
    if (entry->key_json.size > 0) {
        fm_json_add_key(out, "key");
        fm_buffer_add_span(out, entry->key_json);
    }
    fm_buffer_add_text(out, "}\n");
}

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

bool fm_check_shard_template(const fm_template *template, fm_error *error)
{
    const fm_span text = fm_span_of(template->text);
    if (fm_utf8_valid_size(text) < text.size) {
        return fm_fail_usage(error, "the template '%s' is not UTF-8, which the manifest needs",
                             FM_SHOW(text));
    }
    return (text.size > 0 && !fm_span_is(text, "-") && !fm_span_ends_with(text, "/")) ||
           fm_fail_usage(error, "-o needs a template for file names, such as 'out/part-{n}.jsonl'");
}
