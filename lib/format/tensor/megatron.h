/*
 * The .idx file of Megatron's indexed data sets, in which each record is one sequence and one
 * document. Set `lengths.scratch.folder` and leave the rest zero; add each record's length; then
 * write.
 */
#ifndef FM_FORMAT_TENSOR_MEGATRON_H
#define FM_FORMAT_TENSOR_MEGATRON_H

#include "format/tensor/values.h"
#include "io/sink.h"
#include "io/spool.h"

typedef struct {
    fm_spool lengths;
} fm_megatron_index;

bool fm_megatron_index_add(fm_megatron_index *index, int32_t length, fm_error *error);

bool fm_megatron_index_write(fm_megatron_index *index, fm_dtype dtype, fm_sink *sink,
                             fm_error *error);

void fm_megatron_index_free(fm_megatron_index *index);

#endif
