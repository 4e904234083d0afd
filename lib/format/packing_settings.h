/*
 * What the user says about writing a format that stores types. Zeroed settings are the defaults.
 */
#ifndef FM_FORMAT_PACKING_SETTINGS_H
#define FM_FORMAT_PACKING_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FM_DEFAULT_ROW_GROUP_BYTES ((uint64_t)64 << 20)

typedef enum {
    FM_CODEC_DEFAULT,
    FM_CODEC_SNAPPY,
    FM_CODEC_ZSTD,
    FM_CODEC_GZIP,
    FM_CODEC_NONE,
} fm_codec_choice;

typedef struct {
    fm_codec_choice codec;
    int level;
    uint64_t row_group_bytes;
    const char *types_from;
    bool infers_types; /* even where they were lost on the way, or tasks may disagree */
    const char *const *json_columns;
    size_t json_column_count;
    const char *scratch_folder; /* NULL for TMPDIR */
} fm_packing_settings;

#endif
