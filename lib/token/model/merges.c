#include "token/model/merges.h"

enum {
    AT_ONCE = 32, /* merges whose look-ups wait for memory together */
    PARTS = 3,    /* the left half, the right half, and the two joined */
};

_Static_assert(sizeof(fm_merge_bucket) == 64, "a bucket fills a line of the processor's cache");

typedef struct {
    const fm_json *node;
    size_t start; /* in the file's scratch */
    size_t sizes[PARTS];
    fm_vocabulary_search searches[PARTS];
    uint32_t ids[PARTS];
} reading;

typedef struct {
    fm_merges *merges;
    fm_token_file *file;
    const fm_token_vocabulary *vocabulary;
    size_t prefix_size;
    uint32_t rank;
    reading batch[AT_ONCE];
    size_t count;
} reader;

static void add_string(const fm_json *string, fm_buffer *out)
{
    if (string->escaped) {
        fm_json_decode(string, out);
    } else {
        fm_buffer_add_span(out, fm_json_raw_string(string));
    }
}

/* Appends the halves with a space between, and gives the size of the left; FM_NONE if it is bad. */
static size_t add_halves(const fm_json *merge, fm_buffer *out)
{
    const size_t start = out->size;
    if (merge->type == FM_JSON_ARRAY && merge->count == 2 && merge[1].type == FM_JSON_STRING &&
        merge[2].type == FM_JSON_STRING) {
        add_string(merge + 1, out);
        const size_t left = out->size - start;
        fm_buffer_add_byte(out, ' ');
        add_string(merge + 2, out);
        return left;
    }
    if (merge->type != FM_JSON_STRING) {
        return FM_NONE;
    }
    add_string(merge, out);
    const fm_span text = fm_span_after(fm_buffer_span(out), start);
    const size_t space = fm_span_find(text, ' ');
    return space != FM_NONE && fm_span_find(fm_span_after(text, space + 1), ' ') == FM_NONE
               ? space
               : FM_NONE;
}

static fm_span part_of(const reader *from, const reading *merge, size_t part)
{
    const size_t starts[PARTS] = {0, merge->sizes[0] + 1, merge->sizes[0] + 1 + merge->sizes[1]};
    return (fm_span){from->file->scratch.data + merge->start + starts[part], merge->sizes[part]};
}

static bool take_merge(reader *from, const fm_json *node)
{
    fm_buffer *texts = &from->file->scratch;
    const size_t start = texts->size;
    const size_t left = add_halves(node, texts);
    char *room = fm_buffer_reserve(texts, texts->size - start + sizeof(fm_text_key));
    if (room == NULL || texts->failed) {
        return fm_token_file_fail(from->file, "out of memory");
    }
    const size_t right = texts->size - start - left - 1;
    if (left == FM_NONE || right < from->prefix_size) {
        return fm_token_file_fail(from->file, "the merge %s must be two tokens",
                                  FM_SHOW(fm_json_text(node)));
    }
    const size_t kept = right - from->prefix_size;
    memcpy(room, texts->data + start, left);
    memcpy(room + left, room - kept, kept);
    texts->size += left + kept;
    reading *merge = &from->batch[from->count++];
    merge->node = node;
    merge->start = start;
    merge->sizes[0] = left;
    merge->sizes[1] = right;
    merge->sizes[2] = left + kept;
    return true;
}

/* A pair that comes twice keeps its later rank. */
static void insert(fm_merges *merges, uint32_t left, uint32_t right, fm_merge merge)
{
    for (fm_merge_bucket *bucket = fm_merge_bucket_of(merges, left, right);;) {
        const uint32_t place = FM_MIN(fm_merge_place(bucket, left, right),
                                      fm_merge_place(bucket, UINT32_MAX, UINT32_MAX));
        if (place < FM_BUCKET_MERGES) {
            bucket->lefts[place] = left;
            bucket->rights[place] = right;
            bucket->ranks[place] = merge.rank;
            bucket->results[place] = (bucket->results[place] & FM_OVERFLOWED) | merge.result;
            return;
        }
        bucket->results[0] |= FM_OVERFLOWED;
        bucket = bucket + 1 == merges->buckets + merges->count ? merges->buckets : bucket + 1;
    }
}

static bool enter_batch(reader *from)
{
    reading *end = from->batch + from->count;
    for (reading *merge = from->batch; merge < end; merge++) {
        for (size_t i = 0; i < PARTS; i++) {
            merge->searches[i] = fm_token_vocabulary_start(
                from->vocabulary, part_of(from, merge, i), sizeof(fm_text_key));
        }
    }
    for (reading *merge = from->batch; merge < end; merge++) {
        for (size_t i = 0; i < PARTS; i++) {
            merge->ids[i] = fm_token_vocabulary_finish(from->vocabulary, &merge->searches[i],
                                                       part_of(from, merge, i));
            if (merge->ids[i] == FM_NO_TOKEN) {
                return fm_token_file_fail(
                    from->file, "the merge %s needs the token '%s', which is not in \"vocab\"",
                    FM_SHOW(fm_json_text(merge->node)), FM_SHOW(part_of(from, merge, i)));
            }
        }
        __builtin_prefetch(fm_merge_bucket_of(from->merges, merge->ids[0], merge->ids[1]));
    }
    for (const reading *merge = from->batch; merge < end; merge++) {
        const fm_merge found = {from->rank++, merge->ids[2]};
        insert(from->merges, merge->ids[0], merge->ids[1], found);
        if (merge->ids[0] < FM_LOW_IDS && merge->ids[1] < FM_LOW_IDS) {
            from->merges->of_low_ids[merge->ids[0]][merge->ids[1]] = found;
        }
    }
    from->count = 0;
    fm_buffer_clear(&from->file->scratch);
    return true;
}

bool fm_merges_read(fm_merges *merges, fm_token_file *file, const fm_json *list,
                    const fm_token_vocabulary *vocabulary, size_t prefix_size)
{
    if (list->count >= FM_NO_RANK) {
        return fm_token_file_fail(file, "there must be fewer than %d merges", FM_NO_RANK);
    }
    merges->count = (size_t)list->count * 2 / FM_BUCKET_MERGES + 1;
    char *room = fm_arena_bytes(file->arena, (merges->count + 1) * sizeof *merges->buckets);
    merges->of_low_ids = fm_arena_allocate(file->arena, FM_LOW_IDS * sizeof *merges->of_low_ids);
    if (room == NULL || merges->of_low_ids == NULL) {
        return fm_token_file_fail(file, "out of memory");
    }
    for (size_t i = 0; i < FM_LOW_IDS * FM_LOW_IDS; i++) {
        merges->of_low_ids[i / FM_LOW_IDS][i % FM_LOW_IDS] = (fm_merge){FM_NO_RANK, 0};
    }
    merges->buckets =
        (fm_merge_bucket *)(void *)(room + -(uintptr_t)room % sizeof *merges->buckets);
    const fm_merge_lanes vacant = ~(fm_merge_lanes){0};
    for (size_t i = 0; i < merges->count; i++) {
        merges->buckets[i] = (fm_merge_bucket){.lefts = vacant, .rights = vacant};
    }
    reader from = {merges, file, vocabulary, .prefix_size = prefix_size};
    fm_buffer_clear(&file->scratch);
    FM_JSON_EACH_ELEMENT(node, list) {
        const bool is_heading =
            node->text[1] == '#' && fm_span_starts_with(fm_json_text(node), "\"#version");
        if ((!is_heading && !take_merge(&from, node)) ||
            (from.count == AT_ONCE && !enter_batch(&from))) {
            return false;
        }
    }
    return enter_batch(&from);
}
