/*
 * Following a mask through a model, to find the layers that TensorFlow.js lets compute with the
 * masked steps. A zeroed fm_masking is that of a model's input.
 */
#ifndef FM_DEEPMAP_VERBS_KERAS_MASKS_H
#define FM_DEEPMAP_VERBS_KERAS_MASKS_H

#include "deepmap/verbs/keras/keras.h"

typedef struct {
    bool is_masked;
    const fm_json *culprit; /* the layer that made the tensor differ from Keras's, or NULL */
} fm_masking;

bool fm_makes_mask(const fm_json *layer);

/* That of a layer's output. The layers of a model are taken to follow one another. */
fm_masking fm_masking_after(const fm_json *layer, fm_masking input);

/* For a model's output. */
bool fm_masking_check(fm_job *job, fm_masking output, fm_error *error);

#endif
