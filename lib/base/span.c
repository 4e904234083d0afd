#include "base/span.h"

int fm_span_compare(fm_span a, fm_span b)
{
    const size_t shared = FM_MIN(a.size, b.size);
    const int order = shared == 0 ? 0 : memcmp(a.data, b.data, shared);
    return order != 0 ? order : FM_COMPARE(a.size, b.size);
}

bool fm_span_starts_with(fm_span span, const char *prefix)
{
    const size_t size = strlen(prefix);
    return span.size >= size && fm_span_is((fm_span){span.data, size}, prefix);
}

bool fm_span_ends_with(fm_span span, const char *suffix)
{
    const size_t size = strlen(suffix);
    return span.size >= size && fm_span_is(fm_span_after(span, span.size - size), suffix);
}

bool fm_span_take(fm_span *rest, const char *prefix)
{
    const bool found = fm_span_starts_with(*rest, prefix);
    *rest = fm_span_after(*rest, found ? strlen(prefix) : 0);
    return found;
}

fm_span fm_leading_digits(fm_span text)
{
    size_t size = 0;
    while (size < text.size && fm_is_digit(text.data[size])) {
        size++;
    }
    return (fm_span){text.data, size};
}

size_t fm_span_find(fm_span span, char byte)
{
    const char *found = span.size == 0 ? NULL : memchr(span.data, byte, span.size);
    return found == NULL ? FM_NONE : (size_t)(found - span.data);
}

size_t fm_span_search(fm_span span, fm_span part)
{
    if (part.size == 0) {
        return 0;
    }
    const char *found = span.size == 0 ? NULL : memmem(span.data, span.size, part.data, part.size);
    return found == NULL ? FM_NONE : (size_t)(found - span.data);
}

size_t fm_span_index(fm_span span, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (names[i] != NULL && fm_span_is(span, names[i])) {
            return i;
        }
    }
    return FM_NONE;
}

bool fm_span_is_among(fm_span span, const char *words)
{
    for (fm_span rest = fm_span_of(words), word; fm_span_split(&rest, ' ', &word);) {
        if (fm_span_equal(span, word)) {
            return true;
        }
    }
    return false;
}

size_t fm_span_count(fm_span span, char byte)
{
    enum {
        STRIDE = 128, /* a loop of fixed length over a one-byte sum is compiled to vectors */
    };
    size_t count = 0;
    size_t i = 0;
    for (; span.size - i >= STRIDE; i += STRIDE) {
        unsigned char some = 0;
        for (size_t k = 0; k < STRIDE; k++) {
            some = (unsigned char)(some + (span.data[i + k] == byte));
        }
        count += some;
    }
    for (; i < span.size; i++) {
        count += span.data[i] == byte;
    }
    return count;
}

fm_span fm_span_trim(fm_span span)
{
    while (span.size > 0 && fm_is_space(span.data[0])) {
        span = fm_span_after(span, 1);
    }
    while (span.size > 0 && fm_is_space(span.data[span.size - 1])) {
        span.size--;
    }
    return span;
}

bool fm_span_split(fm_span *rest, char separator, fm_span *piece)
{
    if (rest->data == NULL) {
        return false;
    }
    const size_t at = fm_span_find(*rest, separator);
    *piece = (fm_span){rest->data, at == FM_NONE ? rest->size : at};
    *rest = at == FM_NONE ? (fm_span){NULL, 0} : fm_span_after(*rest, at + 1);
    return true;
}
