#include "token/charmap.h"

#include "base/binary.h"
#include "base/vector.h"
#include "text/base64.h"
#include "text/utf8.h"
#include "token/unicode/character.h"
#include "token/unicode/graphemes.h"

enum {
    SHORT_CLUSTER = 5,
    UNIT_SIZE = 4,
    HAS_VALUE = 1 << 8,
};

/* Beyond the table, a unit that matches no byte. */
static uint32_t unit_at(const fm_charmap *map, size_t place)
{
    return place < map->unit_count ? fm_load32(map->units + place * UNIT_SIZE) : UINT32_MAX;
}

static size_t offset_of(uint32_t unit)
{
    return (size_t)(unit >> 10) << (unit & 1U << 9 ? 8 : 0);
}

/* What stands for the shortest start of the text that the table has, or NULL. */
static const char *look_up(const fm_charmap *map, fm_span text)
{
    size_t place = offset_of(unit_at(map, 0));
    for (size_t i = 0; i < text.size && text.data[i] != '\0'; i++) {
        place ^= (uint8_t)text.data[i];
        const uint32_t unit = unit_at(map, place);
        if ((unit & UINT32_C(0x800000ff)) != (uint8_t)text.data[i]) {
            break;
        }
        place ^= offset_of(unit);
        if (unit & HAS_VALUE) {
            const size_t at = FM_MIN(unit_at(map, place) & INT32_MAX, map->texts.size);
            return fm_continues_character(map->texts.data[at]) ? "" : map->texts.data + at;
        }
    }
    return NULL;
}

bool fm_charmap_read(fm_charmap *map, fm_token_file *file, const fm_json *node)
{
    const fm_span encoded = fm_token_text(file, node, "precompiled_charsmap", NULL);
    fm_buffer_clear(&file->scratch);
    const bool decoded = fm_base64_decode(&file->scratch, encoded);
    const fm_span all = fm_token_keep(file, fm_buffer_span(&file->scratch));
    /* The trie's size in bytes comes first. */
    map->units = all.data;
    map->unit_count = all.size / UNIT_SIZE;
    const size_t count = unit_at(map, 0) / UNIT_SIZE;
    if (decoded && count > 0 && count < map->unit_count) {
        map->texts = fm_span_after(all, (count + 1) * UNIT_SIZE);
        map->units += UNIT_SIZE;
        map->unit_count = count;
    }
    if (map->texts.data == NULL || fm_utf8_valid_size(map->texts) < map->texts.size) {
        return fm_token_file_fail(
            file, "\"precompiled_charsmap\" is damaged; this is not a sound tokenizer.json");
    }
    map->keeps_ascii = true;
    for (int byte = ' '; byte < 0x7f; byte++) {
        map->keeps_ascii &= look_up(map, (fm_span){&(char){(char)byte}, 1}) == NULL;
    }
    return true;
}

/* `done` is how far the text has been written. False if the table does not have the part. */
static bool replace(const fm_charmap *map, fm_span part, const char **done, fm_buffer *out)
{
    const char *replacement = look_up(map, part);
    if (replacement != NULL) {
        fm_buffer_add_span(out, fm_span_between(*done, part.data));
        fm_buffer_add_text(out, replacement);
        *done = part.data + part.size;
    }
    return replacement != NULL;
}

fm_span fm_charmap_apply(const fm_charmap *map, fm_span text, fm_buffer *out)
{
    const char *end = text.data + text.size;
    const char *done = text.data;
    for (const char *at = text.data; at < end;) {
        /* The last of a run of ASCII may start a cluster with what follows. */
        const char *stop =
            map->keeps_ascii && (signed char)*at >= ' ' ? fm_skip_plain(at, end, 0x7f, 0x7f) : at;
        at = stop > at ? stop - 1 : at;
        const fm_span cluster = fm_span_between(at, fm_grapheme_end(at, end));
        const bool is_done =
            cluster.size <= SHORT_CLUSTER &&
            (replace(map, cluster, &done, out) || cluster.size == fm_character_at(at).size);
        for (; !is_done && at < cluster.data + cluster.size; at += fm_character_at(at).size) {
            replace(map, (fm_span){at, fm_character_at(at).size}, &done, out);
        }
        at = cluster.data + cluster.size;
    }
    fm_buffer_add_span(out, fm_span_between(done, end));
    return fm_buffer_span(out);
}
