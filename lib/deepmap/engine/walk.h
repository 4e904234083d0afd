/*
 * The walker of one value. It goes to each picked node and hands it to the verb, whose `visit`
 * keeps it by doing nothing, or calls one of the functions below. Changes must come in the order
 * of the text: what lies between them is copied in one piece, less its white space.
 *
 * Where picks lie within one another, `visit` gets only the outermost. `make` gets the innermost
 * first, and then the outer one with that result in it.
 */
#ifndef FM_DEEPMAP_ENGINE_WALK_H
#define FM_DEEPMAP_ENGINE_WALK_H

#include "deepmap/engine/job.h"

/* Walks the current record and writes the result. */
bool fm_walk(fm_job *job, fm_error *error);

/* The same for a verb that visits the record itself, whatever is picked. */
bool fm_walk_whole(fm_job *job, fm_error *error);

/*
 * Visits the containers in a node and the leaves of job->types, and renames its keys if the job
 * has a renamer. Does nothing to a leaf.
 */
bool fm_descend(fm_job *job, const fm_json *node, fm_place place, fm_error *error);

/* The first pick that is this node or comes after it, or NULL. Ask in the order of the text. */
static inline const fm_json *fm_next_pick(fm_job *job, const fm_json *node)
{
    size_t *next = &job->engine.next_pick;
    while (*next < job->picks.count && job->picks.items[*next] < node) {
        ++*next;
    }
    return *next < job->picks.count ? job->picks.items[*next] : NULL;
}

/* Goes back to the start of the record, to make another result of it. */
static inline void fm_rewind(fm_job *job)
{
    job->engine.copied = job->root->text;
}

/* Leaves out a piece of the record, which may be empty. Its replacement goes in the result. */
fm_buffer *fm_cut(fm_job *job, fm_span piece);

static inline fm_buffer *fm_replace(fm_job *job, const fm_json *node)
{
    return fm_cut(job, fm_json_text(node));
}

/* Appends what `change` makes of a string's text. If that is the same, it keeps its bytes. */
void fm_add_changed_string(fm_job *job, const fm_json *string,
                           void (*change)(fm_buffer *, fm_span));

/* Leaves out an element, a member with its key, or the whole record. */
void fm_drop(fm_job *job, const fm_json *node, fm_place place);

/* A `visit` that calls the verb's `make` on each node of job->types that it can descend to. */
fm_visit fm_visit_leaves;

/* A `finish` that fails if the verb met only leaves that it cannot change. */
fm_job_step fm_check_leaves;

/* The members of a verb that replaces each leaf of these types. */
#define FM_LEAF_VERB(leaf_types, function) \
    .visit = fm_visit_leaves, .make = (function), .finish = fm_check_leaves, .types = (leaf_types)

#endif
