/*
 * An input that gave no record at all. That is a result like any other if it was a file of no
 * records. It is a fault if no record could be read, or if an empty pipe, which is all that a
 * failed program leaves, would be written over data.
 */
#ifndef FM_FLOW_NO_RECORDS_H
#define FM_FLOW_NO_RECORDS_H

#include "format/input.h"

/* For the end of such an input. It looks at the outputs among input->files. */
bool fm_check_no_records(const fm_input *input, fm_error *error);

/* The same for one more file that would be replaced or removed, such as a shard. */
bool fm_check_nothing_lost(const fm_input *input, const char *path, fm_error *error);

#endif
