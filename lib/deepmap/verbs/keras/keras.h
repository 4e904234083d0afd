/*
 * What the verbs on Keras configs share. A list of names is one text with spaces between them.
 */
#ifndef FM_DEEPMAP_VERBS_KERAS_KERAS_H
#define FM_DEEPMAP_VERBS_KERAS_KERAS_H

#include "deepmap/engine/walk.h"

/* Whether a node, which may be NULL, is a string and one of these names. */
bool fm_string_is_among(const fm_json *string, const char *names);

/* The same, where a name such as use_bias may also be spelt useBias. */
bool fm_keras_is_among(const fm_json *string, const char *names);

/* A member's value, in either spelling. NULL if it is null or missing, or `object` is no object. */
const fm_json *fm_keras_member(const fm_json *object, const char *name);

/* The same, and NULL too unless the value is an array. */
const fm_json *fm_keras_array(const fm_json *object, const char *name);

/* The member of an object's config, likewise. */
const fm_json *fm_keras_setting(const fm_json *object, const char *name);

/* Whether a node, which may be NULL, is an object of one of these classes. */
bool fm_keras_is_a(const fm_json *object, const char *classes);

/* What stands inside the objects in which Keras wraps tuples and NumPy values; else the node. */
const fm_json *fm_keras_unwrap(const fm_json *node);

/* Replaces a member {"type":"ndarray","value":N} by N. False if the node is no such thing. */
bool fm_unbox_scalar(fm_job *job, const fm_json *node, fm_place place);

#define FM_KERAS_MODELS "Sequential Functional Model"

#endif
