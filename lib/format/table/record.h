/*
 * A framed row as a record: whether it is one, and its cells.
 *
 * These functions judge each row alone and change only what they are given, so threads may call
 * them at once, each with its own cells and reporter. What they report about a row has the row's
 * line and no source; what they report about the header has the header's source and line. An error
 * about a row is left to be located.
 */
#ifndef FM_FORMAT_TABLE_RECORD_H
#define FM_FORMAT_TABLE_RECORD_H

#include "format/table/header.h"

typedef struct {
    const fm_input *input;
    const fm_header *header;
    fm_dialect dialect; /* of the file that the rows are in */
} fm_table_facts;

/* Whether a row, with its line end, is the one to give to fm_header_take if none before it was. */
bool fm_row_can_be_first(const fm_input *input, const fm_dialect *dialect, fm_span row);

/*
 * Call it once for each row below the header, whether or not its cells will be wanted. It gives
 * FM_NEXT_END for a row that is no record. `cells` is for its own use.
 */
fm_next fm_row_judge(const fm_table_facts *table, const fm_record *row, fm_cells *cells,
                     fm_reporter *reporter, fm_error *error);

/* Gives cells in valid UTF-8, at least as many as there are columns. Call it once for a record. */
bool fm_row_split(const fm_table_facts *table, const fm_record *row, fm_cells *cells,
                  fm_reporter *reporter, fm_error *error);

#endif
