/*
 * Choosing a table's separator and quoting, from samples of its rows under each that is usual.
 */
#ifndef FM_FORMAT_TABLE_SEPARATOR_H
#define FM_FORMAT_TABLE_SEPARATOR_H

#include "format/table/sample.h"

#define FM_USUAL_SEPARATORS ",;\t|"

/*
 * Samples the rows in the dialect that fits them best, which fills in what the framer's leaves
 * open. `rival` is set to a separator that fits as well, if there is one.
 */
bool fm_sample_best(fm_sample *rows, char *rival, fm_source *source, fm_framer framer,
                    const fm_input *input, fm_error *error);

#endif
