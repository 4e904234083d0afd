#include "deepmap/engine/cell_number.h"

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
