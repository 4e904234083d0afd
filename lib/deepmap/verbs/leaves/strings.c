/* lower, upper and trim. */
#include "deepmap/engine/walk.h"
#include "text/recase.h"
#include "text/utf8.h"

#include <utf8proc.h>

/* The size of the character that starts the text if it is Unicode white space, else 0. */
static size_t space_size(fm_span text)
{
    uint32_t code = 0;
    const size_t size = fm_utf8_decode(text, &code);
    const utf8proc_category_t kind = utf8proc_category((int32_t)code);
    const bool is_space = (code >= '\t' && code <= '\r') || code == 0x85 || code == 0xfeff ||
                          (kind >= UTF8PROC_CATEGORY_ZS && kind <= UTF8PROC_CATEGORY_ZP);
    return is_space ? size : 0;
}

static void add_trimmed(fm_buffer *out, fm_span text)
{
    for (size_t size = space_size(text); size > 0; size = space_size(text)) {
        text = fm_span_after(text, size);
    }
    for (size_t at = text.size; at-- > 0;) {
        if ((text.data[at] & 0xc0) != 0x80) {
            if (space_size(fm_span_after(text, at)) == 0) {
                break;
            }
            text.size = at;
        }
    }
    fm_buffer_add_span(out, text);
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
