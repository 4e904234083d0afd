/*
 * What the fuzz targets share. A target is one function that aborts on a wrong result. It is linked
 * with libFuzzer by `make fuzz`, and with replay.c by `make test`.
 */
#ifndef FM_TESTS_FUZZ_H
#define FM_TESTS_FUZZ_H

#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define expect(condition)                                                            \
    do {                                                                             \
        if (!(condition)) {                                                          \
            fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition); \
            abort();                                                                 \
        }                                                                            \
    } while (0)

static inline void expect_message(const fm_error *error)
{
    expect(error->kind == FM_ERROR_FAILURE || error->kind == FM_ERROR_USAGE);
    expect(error->text[0] != '\0');
}

static inline bool is_within(fm_span part, fm_span whole)
{
    return part.size == 0 ||
           (part.data >= whole.data && part.data + part.size <= whole.data + whole.size);
}

/* Takes the first line off `rest`, as a string to free. */
static inline char *take_line(fm_span *rest)
{
    const size_t size = FM_MIN(fm_span_find(*rest, '\n'), rest->size);
    char *line = calloc(size + 1, 1);
    expect(line != NULL);
    memcpy(line, rest->data, size);
    *rest = fm_span_after(*rest, FM_MIN(size + 1, rest->size));
    return line;
}

#endif
