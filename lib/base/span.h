/*
 * A span is a view of bytes that something else owns. It may hold NULs and need not end in one.
 */
#ifndef FM_BASE_SPAN_H
#define FM_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define FM_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FM_MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, as for qsort. */
#define FM_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For a function that only prefetches. gcc sees no effect in a call to one, and may drop it. */
#define FM_PREFETCHER static inline __attribute__((always_inline))

/* What a search for a position returns when there is none. */
#define FM_NONE ((size_t)-1)

__extension__ typedef unsigned __int128 fm_uint128;

typedef struct {
    const char *data;
    size_t size;
} fm_span;

static inline fm_span fm_span_of(const char *text)
{
    return (fm_span){text, strlen(text)};
}

static inline fm_span fm_span_between(const char *start, const char *end)
{
    return (fm_span){start, (size_t)(end - start)};
}

/* What is left after the first `count` bytes, which must be there. */
static inline fm_span fm_span_after(fm_span span, size_t count)
{
    return count == 0 ? span : (fm_span){span.data + count, span.size - count};
}

static inline bool fm_span_equal(fm_span a, fm_span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* The same, with no call for 4 to 16 bytes, as most keys have. */
static inline bool fm_span_equal_short(fm_span a, fm_span b)
{
    const size_t size = a.size;
    if (size != b.size || size < 4 || size > 16) {
        return fm_span_equal(a, b);
    }
    return size >= 8 ? memcmp(a.data, b.data, 8) == 0 &&
                           memcmp(a.data + size - 8, b.data + size - 8, 8) == 0
                     : memcmp(a.data, b.data, 4) == 0 &&
                           memcmp(a.data + size - 4, b.data + size - 4, 4) == 0;
}

static inline bool fm_span_is(fm_span span, const char *text)
{
    return fm_span_equal(span, fm_span_of(text));
}

static inline bool fm_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* These two know ASCII alone. */
static inline bool fm_is_lower(char byte)
{
    return byte >= 'a' && byte <= 'z';
}

static inline bool fm_is_letter(char byte)
{
    return fm_is_lower((char)(byte | ('a' - 'A')));
}

/* A NUL never is. */
static inline bool fm_is_one_of(char byte, const char *bytes)
{
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

/* JSON's white space: space, tab, LF and CR. */
static inline bool fm_is_space(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

/* Byte order, which for UTF-8 is code point order. */
int fm_span_compare(fm_span a, fm_span b);

bool fm_span_starts_with(fm_span span, const char *prefix);
bool fm_span_ends_with(fm_span span, const char *suffix);

/* Each takes this off the start of `rest` if it is there, and says whether it was. */
bool fm_span_take(fm_span *rest, const char *prefix);

static inline bool fm_span_take_byte(fm_span *rest, char byte)
{
    const bool found = rest->size > 0 && rest->data[0] == byte;
    *rest = fm_span_after(*rest, found);
    return found;
}

fm_span fm_leading_digits(fm_span text);

/* The position of the first such byte, or FM_NONE. */
size_t fm_span_find(fm_span span, char byte);

/* The position of the first such part, or FM_NONE. */
size_t fm_span_search(fm_span span, fm_span part);

static inline bool fm_span_contains(fm_span span, const char *part)
{
    return fm_span_search(span, fm_span_of(part)) != FM_NONE;
}

/* Which of `count` names it is, or FM_NONE. A name may be NULL. */
size_t fm_span_index(fm_span span, const char *const *names, size_t count);

/* Whether it is one of the words, which have spaces between. */
bool fm_span_is_among(fm_span span, const char *words);

size_t fm_span_count(fm_span span, char byte);

/* Without the fm_is_space bytes at either end. */
fm_span fm_span_trim(fm_span span);

/*
 * Takes the piece before the next separator off `rest`; false when none is left. "a," has two
 * pieces and "" has one.
 */
bool fm_span_split(fm_span *rest, char separator, fm_span *piece);

#endif
