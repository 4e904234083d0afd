/*
 * One top-level step and all inside it, read from JSON and checked once, however often they run.
 */
#ifndef FM_SCOPEGEN_STEPS_STEP_H
#define FM_SCOPEGEN_STEPS_STEP_H

#include "scopegen/graph.h"

typedef enum {
    FM_LINK_INPUT,
    FM_LINK_AFTER,
    FM_LINK_OWN_AFTER, /* ^name among the inputs, which the body does not inherit */
} fm_link_kind;

typedef struct {
    fm_span target; /* a full name, or a label without its @ */
    int32_t output;
    bool is_label;
    fm_link_kind kind;
} fm_node_link;

/* The data of a span is NULL if the step does not have that key. */
typedef struct {
    const char *origin;
    size_t extent; /* steps in this one, itself included; its body follows it */
    uint64_t repeat;
    fm_span in;
    fm_span scope;
    fm_span id;
    fm_span name;
    fm_span device;
    fm_span kernel;
    fm_span xla_cluster;
    fm_span default_name;          /* the op's type, or what is reserved */
    const fm_operation *operation; /* NULL unless it makes a node */
    size_t first_link;
    size_t link_count;
    bool has_after;
    bool has_own_after;
    bool clear_after;
    bool reserves;
    bool sets_exact;
    bool exact;
} fm_build_step;

/* Set `graph` of a zeroed one. Text lasts as long as both the JSON's text and the graph. */
typedef struct {
    fm_graph *graph;
    fm_build_step *steps;
    size_t count;
    size_t capacity;
    fm_node_link *links;
    size_t link_count;
    size_t link_capacity;
    const char *fault; /* after a failure, the origin of the step */
    fm_buffer scratch;
} fm_step_tree;

/* Replaces what the tree held. */
bool fm_step_tree_read(fm_step_tree *tree, const fm_json *step, fm_error *error);

void fm_step_tree_free(fm_step_tree *tree);

#endif
