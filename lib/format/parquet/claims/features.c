/* Hugging Face's features, which datasets takes for each column whose type they agree with. */
#include "format/parquet/claims/json_key.h"

#include <inttypes.h>

static bool read_feature(fm_key_work *work, fm_parquet_node *node, const fm_json *feature);

/* A Sequence of an object is stored as an object of lists. */
static bool read_members(fm_key_work *work, fm_parquet_node *node, const fm_json *features,
                         bool are_in_lists)
{
    fm_parquet_node *likely = NULL;
    FM_JSON_EACH_KEY(key, features) {
        fm_parquet_node *child =
            fm_parquet_find_child(node, likely, fm_json_string(key, &work->name));
        likely = child == NULL ? likely : child->next;
        child = child != NULL && are_in_lists ? child->first : child;
        if (child != NULL && !read_feature(work, child, fm_json_value_of(key))) {
            return false;
        }
    }
    return true;
}

static bool read_special(fm_key_work *work, fm_parquet_node *node, const fm_json *feature)
{
    const fm_json *names = fm_json_get_typed(feature, "names", FM_JSON_ARRAY);
    const fm_json *shape = fm_json_get_typed(feature, "shape", FM_JSON_ARRAY);
    node->claims.is_special = true;
    if (shape != NULL) {
        FM_JSON_EACH_ELEMENT(size, shape) {
            if (node->shape == FM_SHAPE_LIST) {
                const double length = size->type == FM_JSON_NUMBER ? fm_json_number(size) : 0;
                node->claims.length = length > 0 && length <= INT32_MAX ? (uint32_t)length : 0;
                node = node->first;
            }
        }
    } else if (names != NULL && node->type.meaning == FM_MEANS_SIGNED) {
        node->claims.class_count = names->count;
        fm_buffer_clear(&work->out);
        fm_json_canonical(names, &work->out);
        return fm_parquet_claim(work->schema, node, FM_CLAIM_CLASSES, &work->out, work->error);
    }
    return true;
}

static bool read_feature(fm_key_work *work, fm_parquet_node *node, const fm_json *feature)
{
    const fm_json *inner = feature->type == FM_JSON_ARRAY && feature->count > 0
                               ? feature + 1
                               : fm_json_get(feature, "feature");
    node->claims.texts[FM_CLAIM_FEATURE] = fm_json_text(feature);
    if (feature->type == FM_JSON_OBJECT && !fm_json_get_typed(feature, "_type", FM_JSON_STRING)) {
        return read_members(work, node, feature, false);
    }
    if (inner != NULL) {
        return node->shape == FM_SHAPE_LIST
                   ? read_feature(work, node->first, inner)
                   : inner->type != FM_JSON_OBJECT || read_members(work, node, inner, true);
    }
    return fm_claim_says(feature, "_type", "Value") || fm_claim_says(feature, "_type", "Json") ||
           read_special(work, node, feature);
}

static const fm_json *info_of(const fm_json *object)
{
    return fm_json_get_typed(object, "info", FM_JSON_OBJECT);
}

static bool read_features(fm_key_work *work, const fm_json *object)
{
    const fm_json *features = fm_json_get_typed(info_of(object), "features", FM_JSON_OBJECT);
    return features == NULL || read_members(work, work->schema->root, features, false);
}

/* Of the types that are inferred, or that lie in a feature such as an Image. */
static bool add_value_feature(fm_buffer *out, const fm_parquet_node *node)
{
    const fm_parquet_meaning meaning = node->type.meaning;
    const fm_arrow_kind kind = node->claims.arrow.kind;
    if (meaning == FM_MEANS_JSON) {
        fm_buffer_add_text(out, "{\"_type\":\"Json\"}");
        return true;
    }
    fm_buffer_add_format(out, "{\"dtype\":\"%s%s\",\"_type\":\"Value\"}",
                         kind == FM_ARROW_LARGE_UTF8 || kind == FM_ARROW_LARGE_BINARY ? "large_"
                                                                                      : "",
                         meaning == FM_MEANS_BOOLEAN ? "bool" : fm_parquet_show_type(node).text);
    return meaning <= FM_MEANS_FLOAT || meaning == FM_MEANS_STRING ||
           (meaning == FM_MEANS_BINARY && node->type.width == 0);
}

/* False if something in it has no feature. A list is spelled as every version reads it. */
static bool add_feature(fm_buffer *out, const fm_parquet_node *node)
{
    const fm_arrow_kind kind = node->claims.arrow.kind;
    bool is_whole = node->shape != FM_SHAPE_MAP;
    if (node->claims.texts[FM_CLAIM_FEATURE].size > 0) {
        fm_buffer_add_span(out, node->claims.texts[FM_CLAIM_FEATURE]);
        return true;
    }
    if (node->shape == FM_SHAPE_VALUE) {
        return add_value_feature(out, node);
    }
    if (node->shape == FM_SHAPE_LIST) {
        if (kind == FM_ARROW_FIXED_LIST) {
            fm_buffer_add_format(out, "{\"_type\":\"Sequence\",\"length\":%" PRIu32 ",\"feature\":",
                                 node->claims.length);
        } else {
            fm_buffer_add_text(
                out, kind == FM_ARROW_LARGE_LIST ? "{\"_type\":\"LargeList\",\"feature\":" : "[");
        }
        is_whole = add_feature(out, node->first);
        fm_buffer_add_byte(out,
                           kind == FM_ARROW_FIXED_LIST || kind == FM_ARROW_LARGE_LIST ? '}' : ']');
        return is_whole;
    }
    fm_buffer_add_byte(out, '{');
    for (const fm_parquet_node *child = node->first; is_whole && child != NULL;
         child = child->next) {
        fm_claim_add_name(out, child->name);
        fm_buffer_add_byte(out, ':');
        is_whole = add_feature(out, child);
    }
    fm_buffer_add_byte(out, '}');
    return is_whole;
}

static bool has_feature(const fm_parquet_node *node)
{
    bool found = node->claims.texts[FM_CLAIM_FEATURE].size > 0;
    for (node = node->first; !found && node != NULL; node = node->next) {
        found = has_feature(node);
    }
    return found;
}

static bool write_features(fm_key_work *work, const fm_json *object)
{
    fm_buffer *out = &work->out;
    fm_claim_add_others(out, object, (const char *[]){"info", NULL});
    fm_json_add_key(out, "info");
    fm_claim_add_others(out, info_of(object), (const char *[]){"features", NULL});
    fm_json_add_key(out, "features");
    fm_buffer_add_byte(out, '{');
    for (const fm_parquet_node *node = work->schema->root->first; node != NULL; node = node->next) {
        const size_t start = out->size;
        fm_claim_add_name(out, node->name);
        fm_buffer_add_byte(out, ':');
        out->size = has_feature(node) && add_feature(out, node) ? out->size : start;
    }
    fm_buffer_add_text(out, "}}}");
    return true;
}

const fm_json_key fm_features_key = {"huggingface", read_features, NULL, write_features};
