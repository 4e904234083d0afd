/*
 * The walker of several values in step. It writes the structure that the rows share to job->out,
 * and at each leaf hands over a column: what each row has there. Keys may come in any order.
 *
 * Set the first three members of a zeroed fm_in_step.
 */
#ifndef FM_DEEPMAP_VERBS_STRUCTURE_IN_STEP_H
#define FM_DEEPMAP_VERBS_STRUCTURE_IN_STEP_H

#include "deepmap/engine/job.h"
#include "deepmap/engine/numbering.h"

/* `column` has a node for each row, or NULL where `fill` stands in. `sample` is the first node. */
typedef bool fm_take_column(fm_job *job, const fm_json *const *column, const fm_json *sample,
                            fm_error *error);

typedef struct {
    bool arrays_are_leaves;
    const fm_json *fill; /* NULL if rows that differ are an error */
    fm_take_column *take_column;

    const fm_json *list;
    size_t rows;
    size_t failed_row; /* after an error, the row at fault, from 0 */
    fm_json_list stack;
    fm_numbering keys;
    size_t objects;  /* on the stack, the column of the innermost objects; or FM_NONE */
    fm_buffer added; /* members, each after a comma, that `take_column` adds to those objects */
} fm_in_step;

/* `list` is an array of at least one row. */
bool fm_walk_in_step(fm_in_step *walk, fm_job *job, const fm_json *list, fm_error *error);

/* Starts an error about a node of a row: "row 3 has VALUE at PATH". */
void fm_in_step_blame(fm_in_step *walk, fm_job *job, const fm_json *node, fm_error *error);

void fm_in_step_free(fm_in_step *walk);

#endif
