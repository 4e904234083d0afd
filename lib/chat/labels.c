#include "chat/labels.h"

fm_list_kind fm_list_kind_of(fm_span name)
{
    if (fm_span_is(name, "labels") || fm_span_ends_with(name, "_labels")) {
        return FM_LIST_LABELS;
    }
    return fm_span_is(name, "completion_mask") || fm_span_is(name, "assistant_masks")
               ? FM_LIST_MASK
               : FM_LIST_OTHER;
}

const char *fm_untrained_pad(fm_span name)
{
    static const char *const pads[] = {[FM_LIST_LABELS] = "-100", [FM_LIST_MASK] = "0"};
    return pads[fm_list_kind_of(name)];
}

const fm_json *fm_json_object_around(const fm_json *root, const fm_json *value)
{
    while (root < value) {
        const fm_json *child = root + 1;
        while (fm_json_after(child) <= value) {
            child = fm_json_after(child);
        }
        if (child == value) {
            return root->type == FM_JSON_OBJECT ? root : NULL;
        }
        root = child;
    }
    return NULL;
}

bool fm_goes_with_ids(const fm_json *object, const fm_json *key, const fm_json *ids)
{
    const fm_span name = fm_json_raw_string(key);
    if (fm_json_value_of(key) == ids || fm_list_kind_of(name) == FM_LIST_OTHER) {
        return false;
    }
    const size_t prefix =
        fm_list_kind_of(name) == FM_LIST_LABELS ? name.size - strlen("labels") : 0;
    FM_JSON_EACH_KEY(other, object) {
        const fm_span own = fm_json_raw_string(other);
        if (own.size > prefix && memcmp(own.data, name.data, prefix) == 0 &&
            fm_span_is(fm_span_after(own, prefix), "input_ids")) {
            return fm_json_value_of(other) == ids;
        }
    }
    return true;
}
