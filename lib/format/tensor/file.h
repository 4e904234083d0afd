/*
 * Tensor files as a packing (see packing.h) whose records are values already, as values.h makes
 * them. It needs to see none first. A header that holds a count is written blank and filled in at
 * the end, so no values are put aside.
 */
#ifndef FM_FORMAT_TENSOR_FILE_H
#define FM_FORMAT_TENSOR_FILE_H

#include "format/packing.h"
#include "format/tensor/layout.h"

/* What the files of a run share. Set the first three members, and leave the rest zero. */
typedef struct {
    fm_tensor_layout layout;
    fm_dtype dtype;
    const char *scratch_folder;
    bool has_row;
    size_t row_size; /* of the first record, in bytes */
} fm_tensor_files;

/* Call it for each record in order, before it is put in any file. */
bool fm_tensor_files_admit(fm_tensor_files *files, fm_span values, fm_error *error);

/* There is no `open`, `learn` or `show`: the packing is the caller's fm_tensor_files. */
static inline fm_packing *fm_tensor_packing(fm_tensor_files *files)
{
    return (fm_packing *)files;
}

#endif
