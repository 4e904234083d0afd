/*
 * The .idx file of Megatron's indexed data sets, in which each record is one sequence and one
 * document.
 */
#ifndef FM_FORMAT_TENSOR_MEGATRON_H
#define FM_FORMAT_TENSOR_MEGATRON_H

#include "format/tensor/values.h"
#include "io/sink.h"
#include "io/spool.h"

/* `lengths` has an int32_t for each record. */
bool fm_megatron_index_write(fm_spool *lengths, fm_dtype dtype, fm_sink *sink, fm_error *error);

#endif
