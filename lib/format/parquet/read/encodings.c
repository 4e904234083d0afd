#include "format/parquet/read/encodings.h"

#include "text/number.h"

#define BAD_VALUES "a page's values cannot be decoded" FM_PARQUET_DAMAGED

enum {
    BEST_RATIO = 1024, /* that is believed of a large page; its values may share long starts */
};

bool fm_parquet_fail_page_size(uint64_t size, uint64_t real_size, fm_error *error)
{
    return fm_fail(error,
                   "a page of %s claims to hold %s, which is over the limit for its size; the "
                   "file is damaged, unless a higher --max-record reads it",
                   fm_describe_size(real_size).text, fm_describe_size(size).text);
}

static char *reserve(const fm_parquet_encoded *encoded, fm_buffer *out, uint64_t size,
                     fm_error *error)
{
    if (size > encoded->most_bytes && size / BEST_RATIO > encoded->bytes.size) {
        fm_parquet_fail_page_size(size, encoded->bytes.size, error);
        return NULL;
    }
    char *room = fm_buffer_reserve(out, (size_t)size + FM_PARQUET_PADDING);
    if (room == NULL) {
        fm_fail_memory(error);
    }
    return room;
}

static uint64_t load_bits(const char *packed, uint64_t bit, unsigned width)
{
    const char *at = packed + bit / 8;
    const fm_uint128 bits = (fm_uint128)(uint8_t)at[8] << 64 | fm_load64(at);
    return (uint64_t)(bits >> bit % 8 & (((fm_uint128)1 << width) - 1));
}

typedef struct {
    uint64_t part_count; /* miniblocks in a block */
    uint64_t part_size;  /* values in each */
    uint64_t left;
    uint64_t value;
    size_t width;
    char *to;
} delta_state;

static bool undo_block(delta_state *state, fm_span *in)
{
    uint64_t least = 0;
    if (!fm_take_varint(in, &least) || state->part_count > in->size) {
        return false;
    }
    least = fm_undo_zigzag(least);
    const uint8_t *widths = (const uint8_t *)in->data;
    *in = fm_span_after(*in, (size_t)state->part_count);
    for (size_t part = 0; part < state->part_count && state->left > 0; part++) {
        const unsigned width = widths[part];
        const uint64_t count = FM_MIN(state->left, state->part_size);
        if (width > 64 || (count * width + 7) / 8 > in->size) {
            return false;
        }
        for (uint64_t i = 0; i < count; i++, state->to += state->width) {
            state->value += least + load_bits(in->data, i * width, width);
            fm_store64(state->to, state->value);
        }
        state->left -= count;
        *in = fm_span_after(*in, (size_t)FM_MIN(state->part_size / 8 * width, in->size));
    }
    return true;
}

/* Takes one series of deltas off `in`, and adds its numbers with `width` bytes each. */
static bool undo_deltas(const fm_parquet_encoded *encoded, fm_span *in, size_t width,
                        fm_buffer *out, fm_error *error)
{
    delta_state state = {.width = width};
    uint64_t block_size = 0;
    uint64_t count = 0;
    if (!fm_take_varint(in, &block_size) || !fm_take_varint(in, &state.part_count) ||
        !fm_take_varint(in, &count) || !fm_take_varint(in, &state.value) ||
        count > encoded->most_values || block_size > UINT32_MAX || state.part_count == 0 ||
        state.part_count > block_size || block_size % (8 * state.part_count) != 0) {
        return fm_fail(error, BAD_VALUES);
    }
    state.to = reserve(encoded, out, count * width, error);
    if (state.to == NULL) {
        return false;
    }
    state.part_size = block_size / state.part_count;
    state.value = fm_undo_zigzag(state.value);
    state.left = count - (count > 0);
    fm_store64(state.to, state.value);
    state.to += width;
    while (state.left > 0) {
        if (!undo_block(&state, in)) {
            return fm_fail(error, BAD_VALUES);
        }
    }
    out->size += (size_t)count * width;
    return true;
}

/* Each value is a prefix of the one before, if there are `prefixes`, and then bytes from `in`. */
static bool join_strings(const fm_parquet_encoded *encoded, const char *prefixes, fm_span lengths,
                         fm_span in, fm_buffer *out, fm_error *error)
{
    const size_t width = encoded->type->width;
    const size_t header = width > 0 ? 0 : FM_PARQUET_LENGTH_SIZE;
    uint64_t total = 0;
    uint64_t taken = 0;
    uint64_t size = 0;
    for (size_t at = 0; at < lengths.size; at += sizeof(uint32_t)) {
        const uint64_t shared = prefixes == NULL ? 0 : fm_load32(prefixes + at);
        const uint64_t own = fm_load32(lengths.data + at);
        taken += own;
        if (shared > size || taken > in.size || (width > 0 && shared + own != width)) {
            return fm_fail(error, BAD_VALUES);
        }
        size = shared + own;
        total += header + size;
    }
    char *to = reserve(encoded, out, total, error);
    if (to == NULL) {
        return false;
    }
    const char *previous = to;
    for (size_t at = 0; at < lengths.size; at += sizeof(uint32_t)) {
        const uint32_t shared = prefixes == NULL ? 0 : fm_load32(prefixes + at);
        const uint32_t own = fm_load32(lengths.data + at);
        fm_store32(to, shared + own);
        to += header;
        memmove(to, previous, shared);
        previous = to;
        to = mempcpy(to + shared, in.data, own);
        in = fm_span_after(in, own);
    }
    out->size += (size_t)total;
    return true;
}

static bool undo_strings(const fm_parquet_encoded *encoded, fm_buffer *out, fm_error *error)
{
    const bool shares = encoded->encoding == FM_ENCODING_DELTA_BYTE_ARRAY;
    fm_span in = encoded->bytes;
    fm_buffer prefixes = {0};
    fm_buffer lengths = {0};
    const bool done =
        (!shares || undo_deltas(encoded, &in, sizeof(uint32_t), &prefixes, error)) &&
        undo_deltas(encoded, &in, sizeof(uint32_t), &lengths, error) &&
        (!shares || prefixes.size == lengths.size || fm_fail(error, BAD_VALUES)) &&
        join_strings(encoded, prefixes.data, fm_buffer_span(&lengths), in, out, error);
    fm_buffer_free(&prefixes);
    fm_buffer_free(&lengths);
    return done;
}

static bool undo_split(const fm_parquet_encoded *encoded, fm_buffer *out, fm_error *error)
{
    const size_t width = encoded->type->width;
    const fm_span in = encoded->bytes;
    if (in.size % width != 0) {
        return fm_fail(error, BAD_VALUES);
    }
    char *to = reserve(encoded, out, in.size, error);
    if (to == NULL) {
        return false;
    }
    const size_t count = in.size / width;
    for (size_t i = 0; i < count; i++) {
        for (size_t stream = 0; stream < width; stream++) {
            *to++ = in.data[stream * count + i];
        }
    }
    out->size += in.size;
    return true;
}

bool fm_parquet_make_plain(const fm_parquet_encoded *encoded, fm_buffer *out, fm_error *error)
{
    const fm_parquet_physical physical = encoded->type->physical;
    fm_span in = encoded->bytes;
    if (encoded->encoding > FM_ENCODING_BYTE_STREAM_SPLIT) {
        return fm_fail(error,
                       "a page has encoding number %d, which is not known; write the file with "
                       "an older encoding",
                       (int)encoded->encoding);
    }
    if (in.size == 0) {
        return true; /* all are null */
    }
    switch (encoded->encoding) {
    case FM_ENCODING_DELTA_BINARY_PACKED:
        if (physical == FM_PHYSICAL_INT32 || physical == FM_PHYSICAL_INT64) {
            return undo_deltas(encoded, &in, encoded->type->width, out, error);
        }
        break;
    case FM_ENCODING_DELTA_LENGTH_BYTE_ARRAY:
    case FM_ENCODING_DELTA_BYTE_ARRAY:
        if (physical == FM_PHYSICAL_BYTES || physical == FM_PHYSICAL_FIXED) {
            return undo_strings(encoded, out, error);
        }
        break;
    case FM_ENCODING_BYTE_STREAM_SPLIT:
        if (physical != FM_PHYSICAL_BYTES && physical != FM_PHYSICAL_BOOLEAN) {
            return undo_split(encoded, out, error);
        }
        break;
    default:
        break;
    }
    return fm_fail(error, "a page's encoding does not go with its type" FM_PARQUET_DAMAGED);
}
