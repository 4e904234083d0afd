#include "text/letter_case.h"

#include <utf8proc.h>
#include <xxhash.h>

enum {
    LONGEST_FOLDED = 1024, /* on the stack, so that a comparison cannot fail */
};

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

typedef struct {
    utf8proc_int32_t codes[LONGEST_FOLDED];
    size_t start;
    size_t end;
} folded_name;

/* The compatibility mapping turns a no-break space into one that can be trimmed. */
static bool fold(fm_span text, folded_name *name)
{
    const utf8proc_ssize_t count = utf8proc_decompose(
        (const uint8_t *)text.data, (utf8proc_ssize_t)text.size, name->codes, LONGEST_FOLDED,
        UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
    if (count < 0 || count > LONGEST_FOLDED) {
        return false;
    }
    name->start = 0;
    name->end = (size_t)count;
    while (name->start < name->end && name->codes[name->start] == ' ') {
        name->start++;
    }
    while (name->start < name->end && name->codes[name->end - 1] == ' ') {
        name->end--;
    }
    return true;
}

static fm_span bytes_of(const folded_name *name)
{
    return (fm_span){(const char *)(name->codes + name->start),
                     (name->end - name->start) * sizeof *name->codes};
}

bool fm_same_name(fm_span a, fm_span b)
{
    a = fm_span_trim(a);
    b = fm_span_trim(b);
    if (is_ascii(a) && is_ascii(b)) {
        return same_ascii(a, b);
    }
    folded_name left;
    folded_name right;
    return fm_span_equal(a, b) ||
           (fold(a, &left) && fold(b, &right) && fm_span_equal(bytes_of(&left), bytes_of(&right)));
}

uint64_t fm_name_hash(fm_span name)
{
    folded_name folded;
    return fold(fm_span_trim(name), &folded)
               ? XXH3_64bits(bytes_of(&folded).data, bytes_of(&folded).size)
               : 0;
}
