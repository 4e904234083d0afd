/*
 * An operation is what all the nodes made by one step share: the op's type and its attributes,
 * checked and composed once.
 */
#ifndef FM_SCOPEGEN_STEPS_OPERATION_H
#define FM_SCOPEGEN_STEPS_OPERATION_H

#include "base/table.h"
#include "scopegen/steps/signature.h"

typedef struct {
    fm_span op;
    fm_span attrs;      /* entries of `attr`, or with no syntax a JSON object; empty if none */
    const char *origin; /* of the step; NULL for a node of an existing graph */
    size_t input_count;

    /* Only for a GraphDef. The signature's type attributes are the node's, and not in `attrs`. */
    const fm_signature *signature; /* NULL for an op that is not known */
    const fm_element_type *given[FM_MOST_TYPE_ATTRS];
    const fm_element_type *likely_output; /* of an op that is not known */
    int64_t output_repeats;
    bool has_kernel;
    bool has_xla_cluster;
} fm_operation;

/* Makes and owns operations. Set `syntax`, that of the GraphDef to be written, if any. */
typedef struct {
    fm_proto_syntax syntax;

    fm_table ops;
    const fm_signature **signatures; /* of each of `ops`; NULL if it is not known */
    size_t signature_capacity;
    struct fm_given_attribute *attributes;
    size_t attribute_count;
    size_t attribute_capacity;
    fm_buffer text;
    fm_arena arena;
} fm_operations;

/* The parts of a step. All but `op` may be NULL. */
typedef struct {
    fm_span op;
    const fm_json *attrs;
    const fm_json *dtype;
    const fm_json *shape;
    const fm_json *value;
    size_t input_count;
    const char *origin;
} fm_operation_request;

/* NULL on failure. */
const fm_operation *fm_operations_make(fm_operations *operations,
                                       const fm_operation_request *request, fm_error *error);

/* For a node of an existing GraphDef, of which only the types are kept. `attr` may be NULL. */
const fm_operation *fm_operations_adopt(fm_operations *operations, fm_span op, const fm_json *attr,
                                        fm_error *error);

void fm_operations_free(fm_operations *operations);

#endif
