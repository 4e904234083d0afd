#include "format/parquet/write/dictionary.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    MOST_BYTES = 1024 * 1024, /* as other writers have it, since a reader holds it whole */
    MOST_CATEGORY_BYTES = 16 * MOST_BYTES,
    FIRST_SLOTS = 256,
    AHEAD = 16, /* values whose slots are fetched early */
};

/* The slots are small, so that they and the keys stay in a core's own cache. */
typedef struct {
    fm_parquet_dictionary *dictionary;
    uint32_t *slots; /* an entry's number, or FREE */
    size_t slot_count;
    uint64_t *keys; /* for each entry: its value if that has at most 8 bytes, and else its hash */
    uint32_t *offsets; /* in the entries */
    size_t value_count;
    size_t most_bytes;
} builder;

#define FREE UINT32_MAX

static inline size_t first_slot(uint64_t key, size_t slot_count)
{
    return (size_t)((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 40) & (slot_count - 1);
}

static bool grow(builder *build, size_t used)
{
    const size_t count = FM_MAX(4 * build->slot_count, (size_t)FIRST_SLOTS);
    const size_t entry_count = count / 2 + 1;
    uint64_t *keys = realloc(build->keys, entry_count * sizeof *keys);
    build->keys = keys != NULL ? keys : build->keys;
    uint32_t *offsets = realloc(build->offsets, entry_count * sizeof *offsets);
    build->offsets = offsets != NULL ? offsets : build->offsets;
    free(build->slots);
    uint32_t *slots = build->slots = malloc(count * sizeof *slots);
    if (keys == NULL || offsets == NULL || slots == NULL) {
        return false;
    }
    memset(slots, 0xFF, count * sizeof *slots);
    for (uint32_t number = 0; number < used; number++) {
        size_t at = first_slot(keys[number], count);
        while (slots[at] != FREE) {
            at = (at + 1) & (count - 1);
        }
        slots[at] = number;
    }
    build->slot_count = count;
    return true;
}

typedef enum {
    STRIP_FAILED,
    STRIP_TOO_MANY,
    STRIP_ADDED,
} strip_outcome;

static strip_outcome add_entry(builder *build, size_t slot, uint64_t key, fm_span value)
{
    fm_parquet_dictionary *dictionary = build->dictionary;
    if (dictionary->entries.size + value.size > build->most_bytes) {
        return STRIP_TOO_MANY;
    }
    build->keys[dictionary->count] = key;
    build->offsets[dictionary->count] = (uint32_t)dictionary->entries.size;
    build->slots[slot] = (uint32_t)dictionary->count++;
    fm_buffer_add_span(&dictionary->entries, value);
    return dictionary->entries.failed ||
                   (2 * dictionary->count > build->slot_count && !grow(build, dictionary->count))
               ? STRIP_FAILED
               : STRIP_ADDED;
}

static inline bool entry_is(const builder *build, uint32_t number, fm_span value)
{
    const fm_buffer *entries = &build->dictionary->entries;
    const size_t offset = build->offsets[number];
    return value.size <= entries->size - offset &&
           memcmp(entries->data + offset, value.data, value.size) == 0;
}

/* It is compiled once for each usual width. */
static inline __attribute__((always_inline)) strip_outcome add_values(builder *build, size_t width,
                                                                      fm_span values)
{
    const bool is_short = width > 0 && width <= sizeof(uint64_t);
    uint32_t *index = build->dictionary->indexes + build->value_count;
    while (values.size > 0) {
        const fm_span value = {values.data,
                               width > 0 ? width : FM_PARQUET_LENGTH_SIZE + fm_load32(values.data)};
        const uint64_t key =
            is_short ? fm_load(value.data, width) : XXH3_64bits(value.data, value.size);
        if (is_short && values.size > AHEAD * width) {
            __builtin_prefetch(&build->slots[first_slot(fm_load(values.data + AHEAD * width, width),
                                                        build->slot_count)]);
        }
        size_t at = first_slot(key, build->slot_count);
        uint32_t number = build->slots[at];
        while (number != FREE &&
               (build->keys[number] != key || (!is_short && !entry_is(build, number, value)))) {
            at = (at + 1) & (build->slot_count - 1);
            number = build->slots[at];
        }
        if (number == FREE) {
            number = (uint32_t)build->dictionary->count;
            const strip_outcome outcome = add_entry(build, at, key, value);
            if (outcome != STRIP_ADDED) {
                return outcome;
            }
        }
        *index++ = number;
        values = fm_span_after(values, value.size);
    }
    build->value_count = (size_t)(index - build->dictionary->indexes);
    return STRIP_ADDED;
}

static strip_outcome add_strip(builder *build, const fm_parquet_type *type, fm_span values)
{
    return type->width == 8   ? add_values(build, 8, values)
           : type->width == 4 ? add_values(build, 4, values)
                              : add_values(build, type->width, values);
}

static strip_outcome add_categories(builder *build, const fm_parquet_type *type,
                                    const fm_table *categories)
{
    fm_buffer plain = {0};
    strip_outcome outcome = STRIP_ADDED;
    for (size_t i = 0; outcome == STRIP_ADDED && i < categories->count; i++) {
        fm_buffer_clear(&plain);
        fm_add_little_endian(&plain, categories->keys[i].size,
                             type->width == 0 ? FM_PARQUET_LENGTH_SIZE : 0);
        fm_buffer_add_span(&plain, categories->keys[i]);
        outcome = plain.failed ? STRIP_FAILED : add_strip(build, type, fm_buffer_span(&plain));
        build->value_count = 0;
    }
    fm_buffer_free(&plain);
    return outcome;
}

bool fm_parquet_dictionary_build(fm_parquet_dictionary *dictionary, const fm_parquet_node *column,
                                 const fm_parquet_strip *strips, size_t strip_count)
{
    const fm_parquet_type *type = &column->type;
    uint64_t count = 0;
    uint64_t plain_size = 0;
    for (size_t i = 0; i < strip_count; i++) {
        count += strips[i].value_count;
        plain_size += strips[i].values.size;
    }
    const bool is_category = column->claims.code_bits > 0;
    const fm_table *categories = column->claims.categories;
    if ((count == 0 && categories == NULL) || type->physical == FM_PHYSICAL_BOOLEAN) {
        return true;
    }
    builder build = {.dictionary = dictionary,
                     .most_bytes = categories != NULL ? INT32_MAX / 4 * 3
                                   : is_category      ? MOST_CATEGORY_BYTES
                                                      : MOST_BYTES};
    dictionary->indexes = malloc((size_t)(count + 1) * sizeof *dictionary->indexes);
    strip_outcome outcome =
        dictionary->indexes != NULL && grow(&build, 0) ? STRIP_ADDED : STRIP_FAILED;
    if (outcome == STRIP_ADDED && categories != NULL) {
        outcome = add_categories(&build, type, categories);
    }
    for (size_t i = 0; outcome == STRIP_ADDED && i < strip_count; i++) {
        outcome = add_strip(&build, type, strips[i].values);
    }
    free(build.slots);
    free(build.keys);
    free(build.offsets);
    const uint64_t size = dictionary->entries.size + count * fm_parquet_index_width(dictionary) / 8;
    if (outcome != STRIP_ADDED || (size >= plain_size / 8 * 7 && !is_category)) {
        fm_parquet_dictionary_free(dictionary);
    }
    return outcome != STRIP_FAILED;
}

void fm_parquet_dictionary_free(fm_parquet_dictionary *dictionary)
{
    fm_buffer_free(&dictionary->entries);
    free(dictionary->indexes);
    *dictionary = (fm_parquet_dictionary){0};
}
