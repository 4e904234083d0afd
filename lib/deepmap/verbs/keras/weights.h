/*
 * The names of weights in a model.json. Keras 3 starts a weight's name with those of the models
 * around its layer, and TensorFlow.js starts it with the layer's.
 */
#ifndef FM_DEEPMAP_VERBS_KERAS_WEIGHTS_H
#define FM_DEEPMAP_VERBS_KERAS_WEIGHTS_H

#include "deepmap/verbs/keras/keras.h"

/* Appends a weightsManifest to job->out, with the names that TensorFlow.js gives the weights. */
bool fm_keras_add_manifest(fm_job *job, const fm_json *manifest, const fm_json *topology,
                           fm_error *error);

#endif
