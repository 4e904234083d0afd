/*
 * Cells, lines and strings as numbers, for the verbs and tests that need one. See number_text.h.
 */
#ifndef FM_DEEPMAP_ENGINE_CELL_NUMBER_H
#define FM_DEEPMAP_ENGINE_CELL_NUMBER_H

#include "base/arena.h"
#include "deepmap/engine/job.h"
#include "format/number_text.h"

/* Whether a node of the current record is a cell or a line that is still text. */
static inline bool fm_is_text_cell(const fm_job *job, const fm_json *node)
{
    return node->type == FM_JSON_STRING && !fm_decoder_holds_json(job->decoder);
}

/*
 * The number or null that a string holds, which is made in `room` and lasts until the next call.
 * Any other node is given back.
 */
const fm_json *fm_job_as_number(fm_job *job, const fm_json *node, fm_json *room);

/* Numbers that last together, some of which may have been strings. A zeroed one is ready. */
typedef struct {
    fm_json_list list;
    fm_arena made;
} fm_numbers;

void fm_numbers_clear(fm_numbers *numbers);
void fm_numbers_free(fm_numbers *numbers);

/* Adds the number that the node is or holds. Gives FM_NEXT_END if there is none. */
fm_next fm_numbers_add(fm_numbers *numbers, fm_job *job, const fm_json *node, fm_error *error);

/* For a string that holds neither: what to do about that, starting with "; ". */
static inline const char *fm_job_number_advice(fm_job *job, const fm_json *string)
{
    return fm_number_advice(fm_json_string(string, &job->decoded), &job->input->table);
}

#endif
