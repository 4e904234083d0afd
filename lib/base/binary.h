/*
 * Numbers as bytes: little-endian at any alignment, or as varints, with seven bits to a byte.
 */
#ifndef FM_BASE_BINARY_H
#define FM_BASE_BINARY_H

#include "base/buffer.h"

#include <endian.h>

enum {
    FM_LONGEST_VARINT = 10,
};

static inline uint32_t fm_load32(const char *bytes)
{
    uint32_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

static inline uint64_t fm_load64(const char *bytes)
{
    uint64_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return le64toh(value);
}

/* Of at most 8 bytes. */
static inline uint64_t fm_load(const char *bytes, size_t width)
{
    if (width == 8 || width == 4) {
        return width == 8 ? fm_load64(bytes) : fm_load32(bytes);
    }
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) {
        value |= (uint64_t)(uint8_t)bytes[i] << 8 * i;
    }
    return value;
}

static inline void fm_store32(char *bytes, uint32_t value)
{
    value = htole32(value);
    memcpy(bytes, &value, sizeof value);
}

static inline void fm_store64(char *bytes, uint64_t value)
{
    value = htole64(value);
    memcpy(bytes, &value, sizeof value);
}

/* Adds the lowest `width` bytes, at most 8. */
static inline void fm_add_little_endian(fm_buffer *out, uint64_t value, size_t width)
{
    char *room = fm_buffer_reserve(out, sizeof value);
    if (room != NULL) {
        fm_store64(room, value);
        out->size += width;
    }
}

/* False if the bytes end first, or the number goes on for more than ten. */
static inline bool fm_take_varint(fm_span *bytes, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && bytes->size > 0; shift += 7) {
        const uint8_t byte = (uint8_t)bytes->data[0];
        *bytes = fm_span_after(*bytes, 1);
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

/* Returns its size, which is at most FM_LONGEST_VARINT. */
static inline size_t fm_store_varint(char *bytes, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) {
        bytes[size++] = (char)(value | 0x80);
    }
    bytes[size] = (char)value;
    return size + 1;
}

static inline void fm_add_varint(fm_buffer *out, uint64_t value)
{
    char *room = fm_buffer_reserve(out, FM_LONGEST_VARINT);
    if (room != NULL) {
        out->size += fm_store_varint(room, value);
    }
}

/* How many bits the numbers up to `most` need. */
static inline unsigned fm_bit_width(uint64_t most)
{
    return most == 0 ? 0 : 64 - (unsigned)__builtin_clzll(most);
}

/* Signed numbers are stored with the sign in the lowest bit. */
static inline uint64_t fm_zigzag(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t fm_undo_zigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

#endif
