#include "quality/characters.h"

#include "text/utf8.h"

#include <utf8proc.h>

#define S FM_CLASS_SPACE
#define B (FM_CLASS_SPACE | FM_CLASS_BREAK)
#define L (FM_CLASS_WORD | FM_CLASS_LETTER)
#define D FM_CLASS_WORD
#define P FM_CLASS_SYMBOL
#define T (FM_CLASS_SYMBOL | FM_CLASS_STOP)
#define W4 FM_CLASS_WIDE, FM_CLASS_WIDE, FM_CLASS_WIDE, FM_CLASS_WIDE
#define W32 W4, W4, W4, W4, W4, W4, W4, W4

// clang-format off
const uint8_t fm_byte_classes[256] = {
    0, 0, 0, 0, 0, 0, 0, 0, 0, S, B, B, B, B, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, B, B, B, S,
    S, T, P, P, P, P, P, P, P, P, P, P, P, P, T, P, D, D, D, D, D, D, D, D, D, D, P, P, P, P, P, T,
    P, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, P, P, P, P, P,
    P, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, P, P, P, P, 0,
    W32, W32, W32, W32,
};
// clang-format on

typedef struct {
    uint32_t first;
    uint32_t last;
} code_range;

static const code_range stops[] = {
    {0x0589, 0x0589},   {0x061D, 0x061F},   {0x06D4, 0x06D4},   {0x0700, 0x0702},
    {0x07F9, 0x07F9},   {0x0837, 0x0837},   {0x0839, 0x0839},   {0x083D, 0x083E},
    {0x0964, 0x0965},   {0x104A, 0x104B},   {0x1362, 0x1362},   {0x1367, 0x1368},
    {0x166E, 0x166E},   {0x1735, 0x1736},   {0x17D4, 0x17D6},   {0x17D9, 0x17DA},
    {0x1803, 0x1803},   {0x1809, 0x1809},   {0x1944, 0x1945},   {0x1AA8, 0x1AAB},
    {0x1B5A, 0x1B5B},   {0x1B5E, 0x1B5F},   {0x1B7D, 0x1B7E},   {0x1C3B, 0x1C3C},
    {0x1C7E, 0x1C7F},   {0x203C, 0x203D},   {0x2047, 0x2049},   {0x2E2E, 0x2E2E},
    {0x2E3C, 0x2E3C},   {0x2E53, 0x2E54},   {0x3002, 0x3002},   {0xA4FF, 0xA4FF},
    {0xA60E, 0xA60F},   {0xA6F3, 0xA6F3},   {0xA6F7, 0xA6F7},   {0xA876, 0xA877},
    {0xA8CE, 0xA8CF},   {0xA92F, 0xA92F},   {0xA9C8, 0xA9C9},   {0xAA5D, 0xAA5F},
    {0xAAF0, 0xAAF1},   {0xABEB, 0xABEB},   {0xFE52, 0xFE52},   {0xFE56, 0xFE57},
    {0xFF01, 0xFF01},   {0xFF0E, 0xFF0E},   {0xFF1F, 0xFF1F},   {0xFF61, 0xFF61},
    {0x10A56, 0x10A57}, {0x10F55, 0x10F59}, {0x10F86, 0x10F89}, {0x11047, 0x11048},
    {0x110BE, 0x110C1}, {0x11141, 0x11143}, {0x111C5, 0x111C6}, {0x111CD, 0x111CD},
    {0x111DE, 0x111DF}, {0x11238, 0x11239}, {0x1123B, 0x1123C}, {0x112A9, 0x112A9},
    {0x1144B, 0x1144C}, {0x115C2, 0x115C3}, {0x115C9, 0x115D7}, {0x11641, 0x11642},
    {0x1173C, 0x1173E}, {0x11944, 0x11944}, {0x11946, 0x11946}, {0x11A42, 0x11A43},
    {0x11A9B, 0x11A9C}, {0x11C41, 0x11C42}, {0x11EF7, 0x11EF8}, {0x11F43, 0x11F44},
    {0x16A6E, 0x16A6F}, {0x16AF5, 0x16AF5}, {0x16B37, 0x16B38}, {0x16B44, 0x16B44},
    {0x16E98, 0x16E98}, {0x1BC9F, 0x1BC9F}, {0x1DA88, 0x1DA88}};

static const code_range other_punctuation[] = {
    {0x0080, 0x009F}, {0x00AB, 0x00AB}, {0x00B4, 0x00B4}, {0x00BB, 0x00BB}, {0x2013, 0x2014},
    {0x2019, 0x2019}, {0x201C, 0x201E}, {0x2026, 0x2026}, {0x2236, 0x2236}, {0x2501, 0x2501},
    {0x25BA, 0x25BA}, {0x3001, 0x3001}, {0x3008, 0x300D}, {0x3010, 0x3011}, {0xFF05, 0xFF05},
    {0xFF08, 0xFF09}, {0xFF0C, 0xFF0C}, {0xFF11, 0xFF11}, {0xFF1A, 0xFF1B}, {0xFF5E, 0xFF5E}};

static bool is_among(uint32_t code, const code_range *ranges, size_t count)
{
    while (count > 1) {
        const size_t half = count / 2;
        ranges += ranges[half].first <= code ? half : 0;
        count -= half;
    }
    return code >= ranges->first && code <= ranges->last;
}

static unsigned classes_of(uint32_t code)
{
    const utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
    if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) {
        return L;
    }
    if (category == UTF8PROC_CATEGORY_ZS) {
        return S;
    }
    if (category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP || code == 0x85) {
        return B;
    }
    if (is_among(code, stops, FM_COUNT(stops))) {
        return T;
    }
    return (category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_SO ? P : 0U) |
           (is_among(code, other_punctuation, FM_COUNT(other_punctuation)) ? 0U : FM_CLASS_WORD);
}

fm_classed fm_class_wide(fm_span text)
{
    uint32_t code = 0;
    const size_t size = fm_utf8_decode(text, &code);
    return size == 0
               ? (fm_classed){0xFFFD, 1, FM_CLASS_WORD | FM_CLASS_WIDE}
               : (fm_classed){code, (uint8_t)size, (uint8_t)(classes_of(code) | FM_CLASS_WIDE)};
}

fm_classed fm_class_last_wide(fm_span text)
{
    size_t size = 1;
    while (size < FM_MIN(text.size, (size_t)4) &&
           fm_continues_character(text.data[text.size - size])) {
        size++;
    }
    const fm_classed last = fm_class_first(fm_span_after(text, text.size - size));
    return last.size == size ? last : fm_class_first(fm_span_after(text, text.size - 1));
}

fm_span fm_strip_spaces(fm_span text)
{
    fm_classed end;
    while (text.size > 0 && ((end = fm_class_first(text)).classes & FM_CLASS_SPACE) != 0) {
        text = fm_span_after(text, end.size);
    }
    while (text.size > 0 && ((end = fm_class_last(text)).classes & FM_CLASS_SPACE) != 0) {
        text.size -= end.size;
    }
    return text;
}
