/*
 * A tokeniser's "post_processor": the ids that it puts around those of a text, or of a pair.
 */
#ifndef FM_TOKEN_TEMPLATE_H
#define FM_TOKEN_TEMPLATE_H

#include "token/settings.h"

enum {
    FM_FIRST_TEXT = FM_NO_TOKEN + 1,
    FM_SECOND_TEXT,
};

typedef struct {
    uint32_t id; /* or one of the two texts */
    uint32_t type;
} fm_layout_item;

/* Each of its texts is in it once. A zeroed one is empty; free `items`. */
typedef struct {
    fm_layout_item *items;
    size_t count;
    size_t capacity;
} fm_token_layout;

typedef struct {
    fm_token_layout single;
    fm_token_layout pair; /* empty if the file has none that holds each text once */
} fm_token_template;

/* Into a zeroed template, which must be freed after a failure too. `node` may be NULL. */
bool fm_token_template_read(fm_token_template *template, fm_token_file *file, const fm_json *node);

/* False if memory runs out. */
bool fm_token_layout_add(fm_token_layout *layout, uint32_t id, uint32_t type);

void fm_token_template_free(fm_token_template *template);

#endif
