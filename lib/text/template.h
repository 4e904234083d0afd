/*
 * File name templates such as out/{split}/part-{n}.jsonl. `{{` and `}}` stand for braces.
 * A template borrows its text and owns nothing.
 */
#ifndef FM_TEXT_TEMPLATE_H
#define FM_TEXT_TEMPLATE_H

#include "base/buffer.h"

typedef enum {
    FM_SLOT_NUMBER, /* {n} */
    FM_SLOT_SPLIT,
    FM_SLOT_FOLD,
    FM_SLOT_KEY,
    FM_SLOT_COUNT,
} fm_slot;

typedef struct {
    const char *text;
    bool has[FM_SLOT_COUNT];
} fm_template;

typedef struct {
    uint64_t number;
    fm_span split;
    uint64_t fold;
    fm_span key;
} fm_slot_values;

/* An unknown slot or a stray brace is a usage error. */
bool fm_template_parse(fm_template *template, const char *text, fm_error *error);

/* As written in a template: "{n}". */
const char *fm_slot_name(fm_slot slot);

/*
 * Appends the name. {n} has at least five digits. In a split or key, all but letters, digits and
 * -_.~ is percent-encoded, and so is a leading dot: a value can neither leave its folder nor hide.
 */
void fm_template_fill(const fm_template *template, const fm_slot_values *values, fm_buffer *name);

/*
 * Appends a glob(3) pattern that matches at least every name the template can give. One slot may
 * get a pattern of its own in place of `*`; FM_SLOT_COUNT is none.
 */
void fm_template_glob(const fm_template *template, fm_slot slot, const char *glob,
                      fm_buffer *pattern);

/* Whether digits for {n} and {fold}, and text without a slash for the others, give this name. */
bool fm_template_fits(const fm_template *template, fm_span name);

#endif
