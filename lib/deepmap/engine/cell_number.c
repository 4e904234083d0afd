#include "deepmap/engine/cell_number.h"

#include <stdlib.h>

enum {
    LONGEST_ESCAPED = 200, /* a longer string is prose, and is not worth decoding */
};

const fm_json *fm_job_as_number(fm_job *job, const fm_json *node, fm_json *room)
{
    fm_buffer *text = &job->engine.inner_text;
    fm_holding holding = FM_HOLDS_TEXT;
    if (node->type == FM_JSON_STRING && (!node->escaped || node->size <= LONGEST_ESCAPED)) {
        holding =
            fm_read_number_text(fm_json_string(node, &job->decoded), &job->input->table, text);
        job->out.failed |= text->failed;
    } else if (node->type == FM_JSON_NUMBER && fm_is_nan(fm_json_text(node)) &&
               !fm_decoder_holds_json(job->decoder)) {
        holding = FM_HOLDS_NULL; /* as it is without --numbers */
    }
    const fm_span made = holding == FM_HOLDS_NUMBER ? fm_buffer_span(text) : fm_span_of("null");
    *room = (fm_json){made.data, (uint32_t)made.size, 1,
                      .type = holding == FM_HOLDS_NUMBER ? FM_JSON_NUMBER : FM_JSON_NULL};
    return holding == FM_HOLDS_TEXT ? node : room;
}

void fm_numbers_clear(fm_numbers *numbers)
{
    numbers->list.count = 0;
    fm_arena_free(&numbers->made);
}

void fm_numbers_free(fm_numbers *numbers)
{
    fm_numbers_clear(numbers);
    free(numbers->list.items);
}

fm_next fm_numbers_add(fm_numbers *numbers, fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type == FM_JSON_STRING) {
        fm_json room;
        if (fm_job_as_number(job, node, &room)->type != FM_JSON_NUMBER) {
            return FM_NEXT_END;
        }
        fm_json *made = fm_arena_allocate(&numbers->made, sizeof *made);
        room.text = fm_arena_copy(&numbers->made, fm_json_text(&room));
        if (made == NULL || room.text == NULL) {
            (void)fm_fail_memory(error);
            return FM_NEXT_FAILED;
        }
        *made = room;
        node = made;
    }
    if (node->type != FM_JSON_NUMBER) {
        return FM_NEXT_END;
    }
    return fm_json_list_add(&numbers->list, node, error) ? FM_NEXT_ITEM : FM_NEXT_FAILED;
}
