/* lower, upper and trim. */
#include "deepmap/engine/walk.h"
#include "text/recase.h"
#include "text/utf8.h"

static void add_trimmed(fm_buffer *out, fm_span text)
{
    fm_buffer_add_span(out, fm_utf8_trim(text, false));
}

static bool lower(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    fm_add_changed_string(job, node, fm_add_lower);
    return true;
}

static bool upper(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    fm_add_changed_string(job, node, fm_add_upper);
    return true;
}

static bool trim(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    fm_add_changed_string(job, node, add_trimmed);
    return true;
}

const fm_deepmap_verb fm_verb_lower = {FM_LEAF_VERB(FM_TYPES_STRING, lower),
                                       .effect = FM_READS_TEXT};
const fm_deepmap_verb fm_verb_upper = {FM_LEAF_VERB(FM_TYPES_STRING, upper),
                                       .effect = FM_READS_TEXT};
const fm_deepmap_verb fm_verb_trim = {FM_LEAF_VERB(FM_TYPES_STRING, trim), .effect = FM_READS_TEXT,
                                      .spares_encoded = true};
