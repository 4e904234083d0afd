/*
 * An input that gave no record at all. That is a result like any other if it was a file of no
 * records. It is a fault if no record could be read, or if an empty pipe, which is all that a
 * failed program leaves, would be written over data. One empty pipe among other inputs counts.
 */
#ifndef FM_FLOW_NO_RECORDS_H
#define FM_FLOW_NO_RECORDS_H

#include "format/input.h"

/*
 * For the end of any input. It looks at the outputs among input->files. With no records at all, any
 * input that is no regular file becomes input->empty_pipe.
 */
bool fm_check_input_end(fm_input *input, bool has_records, fm_error *error);

/* After that, the same for one more file that would be replaced or removed, such as a shard. */
bool fm_check_nothing_lost(const fm_input *input, const char *path, fm_error *error);

#endif
