/*
 * The inputs, outputs and type attributes of TensorFlow's common ops. TensorFlow fills in an
 * attribute that has a default, but never one that follows from the inputs.
 */
#ifndef FM_SCOPEGEN_STEPS_SIGNATURE_H
#define FM_SCOPEGEN_STEPS_SIGNATURE_H

#include "scopegen/steps/element.h"

enum {
    FM_MOST_TYPE_ATTRS = 3,
    FM_MOST_PORTS = 6,
};

/* An input or output. */
typedef struct {
    const fm_element_type *type; /* NULL if a type attribute decides */
    size_t attr;                 /* its number */
} fm_port;

typedef struct {
    fm_port items[FM_MOST_PORTS];
    size_t count;
    fm_span repeats; /* the attribute that says how often the first stands; empty for once */
} fm_ports;

typedef struct {
    fm_ports inputs;
    fm_ports outputs;
    fm_span type_attrs[FM_MOST_TYPE_ATTRS];
    const fm_element_type *defaults[FM_MOST_TYPE_ATTRS]; /* NULL where there is none */
    size_t type_attr_count;
    const char *required; /* the other attributes that have no default, with spaces between */
} fm_signature;

/* False if the op is not among the known ones. */
bool fm_signature_find(fm_span op, fm_signature *signature);

/* Adds the nearest known op to a message, if one is close. */
void fm_signature_suggest(fm_span op, fm_error *error);

#endif
