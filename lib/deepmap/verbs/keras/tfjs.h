/*
 * What TensorFlow.js 4.22 makes of a config. `make test-tfjs` checks these facts against it.
 */
#ifndef FM_DEEPMAP_VERBS_KERAS_TFJS_H
#define FM_DEEPMAP_VERBS_KERAS_TFJS_H

#include "deepmap/verbs/keras/keras.h"

/* The classes and activations that it has, ended by NULL. */
extern const char *const fm_tfjs_classes[];

/* What it looks up by name under a setting. */
typedef enum {
    FM_TFJS_NOTHING,
    FM_TFJS_LAYER, /* or a cell, or a list of either */
    FM_TFJS_ACTIVATION,
    FM_TFJS_INITIALIZER,
    FM_TFJS_REGULARIZER,
    FM_TFJS_CONSTRAINT,
} fm_tfjs_role;

/* For a key in the config of a built-in class. */
fm_tfjs_role fm_tfjs_role_of(const fm_json *class_name, const fm_json *key);

typedef struct {
    const char *name;        /* for a message */
    const char *short_names; /* that count in this role only, such as glorot_uniform; or NULL */
} fm_tfjs_role_names;

extern const fm_tfjs_role_names fm_tfjs_roles[];

/* Fails if it would refuse to load a built-in class with this setting. */
bool fm_tfjs_check_loads(fm_job *job, const fm_json *class_name, const fm_json *key,
                         fm_error *error);

/* Fails if it would load the setting, and then ignore it or fail to run. */
bool fm_tfjs_check_obeys(fm_job *job, const fm_json *class_name, const fm_json *key,
                         fm_error *error);

/* Whether a built-in layer knows the shape of its input, so that it can start a model. */
bool fm_tfjs_has_input_shape(const fm_json *layer);

#endif
