#include "format/parquet/runs.h"

#include "format/parquet/bytes.h"

static bool start_run(fm_runs *runs)
{
    uint64_t header = 0;
    if (!fm_take_varint(&runs->rest, &header) || header > UINT32_MAX) {
        return false;
    }
    size_t size = (runs->width + 7) / 8;
    if (header % 2 == 0) {
        if (size > runs->rest.size) {
            return false;
        }
        runs->kind = FM_RUN_REPEATED;
        runs->left = header / 2;
        runs->repeated = (uint32_t)fm_load(runs->rest.data, size);
    } else {
        /* Some writers leave out the bytes that only fill the last group. */
        size = (size_t)FM_MIN(header / 2 * runs->width, runs->rest.size);
        runs->kind = FM_RUN_PACKED;
        runs->left = runs->width == 0 ? header / 2 * FM_RUN_GROUP : size * 8 / runs->width;
        runs->packed = runs->rest.data;
        runs->bit = 0;
    }
    runs->rest = fm_span_after(runs->rest, size);
    return true;
}

static void take_from_run(fm_runs *runs, uint32_t *restrict numbers, size_t count)
{
    const unsigned width = runs->width;
    const uint64_t mask = (UINT64_C(1) << width) - 1;
    const char *packed = runs->packed;
    uint64_t bit = runs->bit;
    if (runs->kind == FM_RUN_REPEATED) {
        const uint32_t repeated = runs->repeated;
        for (size_t i = 0; i < count; i++) {
            numbers[i] = repeated;
        }
    } else if (runs->kind == FM_RUN_PACKED) {
        for (size_t i = 0; i < count; i++, bit += width) {
            numbers[i] = (uint32_t)(fm_load64(packed + bit / 8) >> bit % 8 & mask);
        }
    } else {
        for (size_t i = 0; i < count; i++, bit += width) {
            const uint64_t word = __builtin_bswap64(fm_load64(packed + bit / 8));
            numbers[i] = (uint32_t)(word >> (64 - width - bit % 8) & mask);
        }
    }
    runs->bit = bit;
    runs->left -= count;
}

bool fm_runs_take(fm_runs *runs, uint32_t *numbers, size_t count)
{
    while (count > 0) {
        if (runs->left == 0 && !start_run(runs)) {
            return false;
        }
        const size_t taken = (size_t)FM_MIN(runs->left, count);
        take_from_run(runs, numbers, taken);
        numbers += taken;
        count -= taken;
    }
    return true;
}

void fm_runs_add_bits(fm_buffer *out, const uint32_t *numbers, size_t count, unsigned width)
{
    const size_t size = (count + FM_RUN_GROUP - 1) / FM_RUN_GROUP * width;
    char *to = fm_buffer_reserve(out, size + sizeof(uint64_t));
    if (to == NULL) {
        return;
    }
    out->size += size;
    uint64_t word = 0;
    unsigned filled = 0;
    for (size_t i = 0; i < count; i++) {
        word |= (uint64_t)numbers[i] << filled;
        filled += width;
        if (filled >= 32) {
            fm_store32(to, (uint32_t)word);
            to += sizeof(uint32_t);
            word >>= 32;
            filled -= 32;
        }
    }
    fm_store32(to, (uint32_t)word);
    to += (filled + 7) / 8;
    memset(to, 0, (size_t)(out->data + out->size - to));
}

void fm_runs_add_packed(fm_buffer *out, const uint32_t *numbers, size_t count, unsigned width)
{
    if (count > 0) {
        fm_add_varint(out, (count + FM_RUN_GROUP - 1) / FM_RUN_GROUP * 2 + 1);
        fm_runs_add_bits(out, numbers, count, width);
    }
}

void fm_runs_add_repeated(fm_buffer *out, uint32_t number, size_t count, unsigned width)
{
    fm_add_varint(out, count * 2);
    fm_add_little_endian(out, number, (width + 7) / 8);
}

void fm_runs_add(fm_buffer *out, const uint32_t *numbers, size_t count, unsigned width)
{
    const size_t worthwhile = fm_shortest_run(width);
    size_t written = 0;
    for (size_t at = 0; at < count;) {
        size_t end = at + 1;
        while (end < count && numbers[end] == numbers[at]) {
            end++;
        }
        if (end - at < worthwhile) {
            at += FM_RUN_GROUP;
            continue;
        }
        fm_runs_add_packed(out, numbers + written, at - written, width);
        fm_runs_add_repeated(out, numbers[at], end - at, width);
        written = at = end;
    }
    fm_runs_add_packed(out, numbers + written, count - written, width);
}
