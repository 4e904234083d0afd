/*
 * The lists that go with a list of ids, element by element, and say what is trained on. Steps that
 * cut, pack or pad ids know them by their names.
 */
#ifndef FM_CHAT_LABELS_H
#define FM_CHAT_LABELS_H

#include "json/node.h"

enum {
    FM_NO_LABEL = -100, /* what PyTorch's loss ignores */
};

typedef enum {
    FM_LIST_OTHER,
    FM_LIST_LABELS, /* "labels", or a name that ends in "_labels" */
    FM_LIST_MASK,   /* "completion_mask" or "assistant_masks" */
} fm_list_kind;

fm_list_kind fm_list_kind_of(fm_span name);

/* JSON that pads such a list so that nothing is learnt from it; NULL for any other. */
const char *fm_untrained_pad(fm_span name);

/* The object of which `value` is a member, or NULL if it is none's. It must be within `root`. */
const fm_json *fm_json_object_around(const fm_json *root, const fm_json *value);

/*
 * Whether the member with this key goes with `ids`, another member of the object. That is by its
 * name alone. X_labels goes with X_input_ids alone, if the object has that.
 */
bool fm_goes_with_ids(const fm_json *object, const fm_json *key, const fm_json *ids);

/* Whether it can be such a list. Others of those names are classes, or tags. */
static inline bool fm_may_label_ids(const fm_json *list)
{
    return list->type == FM_JSON_ARRAY && (list->count == 0 || list[1].type == FM_JSON_NUMBER);
}

#endif
