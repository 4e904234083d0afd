/*
 * How the library fails. A function that can fail takes an fm_error last, fills it where the fault
 * is found, and returns false (or NULL, or FM_NEXT_FAILED):
 *
 *     return fm_fail(error, "the weight '%s' is negative; use 0 or more", FM_SHOW(text));
 *
 * The text says what is wrong and how to mend it, in lower case with no full stop. Code that does
 * not know the file and line leaves them out, and a caller that does adds them with
 * fm_error_locate. An fm_error owns no memory, so reporting cannot itself fail.
 */
#ifndef FM_BASE_ERROR_H
#define FM_BASE_ERROR_H

#include "base/span.h"

#include <stdint.h>

#define FM_PRINTF(pattern, first) __attribute__((format(printf, pattern, first)))

/* The values are the exit codes. */
typedef enum {
    FM_ERROR_FAILURE = 1,
    FM_ERROR_USAGE = 2,
} fm_error_kind;

typedef struct {
    fm_error_kind kind;
    uint64_t line;     /* from 1; 0 if none applies */
    char source[1024]; /* empty if none applies */
    char text[2048];
} fm_error;

/* What an iterator returns. */
typedef enum {
    FM_NEXT_FAILED,
    FM_NEXT_END,
    FM_NEXT_ITEM,
} fm_next;

void fm_error_set(fm_error *error, fm_error_kind kind, const char *source, uint64_t line,
                  const char *format, ...) FM_PRINTF(5, 6);

/* "SOURCE: cannot ACTION: what errno says". */
void fm_error_set_system(fm_error *error, const char *source, const char *action);

void fm_error_append(fm_error *error, const char *format, ...) FM_PRINTF(2, 3);

/*
 * Places an error that has no source yet. If it has a line, that was counted within a text that
 * starts at `line`.
 */
void fm_error_locate(fm_error *error, const char *source, uint64_t line);

static inline bool fm_failed(void)
{
    return false;
}

/* Each of these fills the error and is false. They are macros so that analysers can see that. */
#define fm_fail_at(error, source, line, ...) \
    (fm_error_set(error, FM_ERROR_FAILURE, source, line, __VA_ARGS__), fm_failed())
#define fm_fail(error, ...) fm_fail_at(error, NULL, 0, __VA_ARGS__)
#define fm_fail_usage(error, ...) \
    (fm_error_set(error, FM_ERROR_USAGE, NULL, 0, __VA_ARGS__), fm_failed())
#define fm_fail_system(error, source, action) \
    (fm_error_set_system(error, source, action), fm_failed())
#define fm_fail_memory(error) fm_fail(error, "out of memory")

/* Places an error that is already filled, as fm_error_locate does, and is false. */
#define fm_failed_at(error, source, line) (fm_error_locate(error, source, line), fm_failed())

static inline bool fm_error_is_memory(const fm_error *error)
{
    return strcmp(error->text, "out of memory") == 0;
}

typedef struct {
    char text[340];
} fm_shown;

/* Users' text for a message: cut after 80 bytes, with control characters and bad UTF-8 escaped. */
fm_shown fm_show(fm_span text);

/* Lasts to the end of the statement, so it can be an argument for %s. */
#define FM_SHOW(span) (fm_show(span).text)
#define FM_SHOW_TEXT(string) FM_SHOW(fm_span_of(string))

/* The ending of a noun after a count, as in "%zu file%s". */
static inline const char *fm_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Escapes as fm_show does, as much as fits before a final NUL. Returns the bytes of `text` used. */
size_t fm_escape_controls(fm_span text, char *out, size_t capacity);

#endif
