#include "base/letter_case.h"

#include <stdlib.h>
#include <utf8proc.h>

static bool is_ascii(fm_span text)
{
    for (size_t i = 0; i < text.size; i++) {
        if ((signed char)text.data[i] < 0) {
            return false;
        }
    }
    return true;
}

static bool same_ascii(fm_span a, fm_span b)
{
    bool same = a.size == b.size;
    for (size_t i = 0; same && i < a.size; i++) {
        same = fm_ascii_lower(a.data[i]) == fm_ascii_lower(b.data[i]);
    }
    return same;
}

/* The compatibility mapping turns a no-break space into one that can be trimmed. */
static bool fold(fm_span text, uint8_t **memory, fm_span *folded)
{
    const utf8proc_ssize_t size =
        utf8proc_map((const uint8_t *)text.data, (utf8proc_ssize_t)text.size, memory,
                     UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
    *folded = fm_span_trim((fm_span){(const char *)*memory, size < 0 ? 0 : (size_t)size});
    return size >= 0;
}

bool fm_same_name(fm_span a, fm_span b)
{
    a = fm_span_trim(a);
    b = fm_span_trim(b);
    if (is_ascii(a) && is_ascii(b)) {
        return same_ascii(a, b);
    }
    uint8_t *memory[2] = {NULL, NULL};
    const bool same = fm_span_equal(a, b) ||
                      (fold(a, &memory[0], &a) && fold(b, &memory[1], &b) && fm_span_equal(a, b));
    free(memory[0]);
    free(memory[1]);
    return same;
}
