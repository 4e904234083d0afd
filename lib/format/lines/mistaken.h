/*
 * Text that would be read as lines only because nothing names its format. If it is really a table,
 * JSON that spans lines, or a web crawl, then shuffling or cutting its lines would damage it.
 */
#ifndef FM_FORMAT_LINES_MISTAKEN_H
#define FM_FORMAT_LINES_MISTAKEN_H

#include "io/source.h"

/*
 * Refuses those, with the -f that settles it, and consumes nothing. The answer depends on the bytes
 * alone. It waits for more than the first line only if that line gives cause.
 * Lines whose bytes are hashed may not be JSON Lines either.
 */
bool fm_check_plain_lines(fm_source *source, bool is_hashed, fm_error *error);

#endif
