#include "text/spelling.h"
#include "json/slice.h"

#include <stdlib.h>

enum {
    MOST_LISTED = 20,
};

static bool is_identifier(fm_span key)
{
    for (size_t i = 0; i < key.size; i++) {
        const char byte = key.data[i];
        if (!fm_is_letter(byte) && byte != '_' && (i == 0 || !fm_is_digit(byte))) {
            return false;
        }
    }
    return key.size > 0;
}

void fm_path_add_key(const fm_json *key, bool first, fm_buffer *out)
{
    const bool plain = is_identifier(fm_json_raw_string(key));
    fm_buffer_add_text(out, plain ? "." : first ? ".[" : "[");
    fm_buffer_add_span(out, plain ? fm_json_raw_string(key) : fm_json_text(key));
    fm_buffer_add_text(out, plain ? "" : "]");
}

struct fm_path_turn {
    const fm_json *container;
    const fm_json *child; /* an element or a key */
    size_t index;
};

void fm_path_describe_next(fm_path_trail *trail, const fm_json *root, const fm_json *node,
                           fm_buffer *out)
{
    const bool is_inside = (uintptr_t)node - (uintptr_t)root < root->extent * sizeof *root;
    const fm_slice *slice = is_inside ? NULL : fm_slice_of(node);
    node = is_inside ? node : fm_json_original(node);
    if (node == root) {
        fm_buffer_add_byte(out, '.');
    }
    size_t depth = 0;
    for (const fm_json *at = root; at < node; depth++) {
        if (!FM_RESERVE(trail->turns, trail->capacity, depth + 1)) {
            out->failed = true;
            return;
        }
        struct fm_path_turn *turn = &trail->turns[depth];
        if (depth >= trail->count || turn->container != at || turn->child > node) {
            *turn = (struct fm_path_turn){at, at + 1, 0};
            trail->count = depth + 1;
        }
        const bool object = at->type == FM_JSON_OBJECT;
        for (; fm_json_after(turn->child + object) <= node; turn->index++) {
            turn->child = fm_json_after(turn->child + object);
        }
        if (object) {
            fm_path_add_key(turn->child, at == root, out);
        } else {
            fm_buffer_add_format(out, "%s[%zu]", at == root ? "." : "", turn->index);
        }
        at = turn->child + object;
    }
    if (slice != NULL) {
        fm_buffer_add_format(out, "[%u:%u]", slice->from, slice->to);
    }
}

void fm_path_describe(const fm_json *root, const fm_json *node, fm_buffer *out)
{
    fm_path_trail trail = {0};
    fm_path_describe_next(&trail, root, node, out);
    free(trail.turns);
}

fm_shown fm_path_show(const fm_json *root, const fm_json *node)
{
    fm_buffer text = {0};
    fm_path_describe(root, node, &text);
    const fm_shown shown = fm_show(fm_buffer_span(&text));
    fm_buffer_free(&text);
    return shown;
}

static void list_keys(const fm_json *object, fm_span wanted, fm_error *error)
{
    fm_spelling spelling = {.word = wanted};
    size_t listed = 0;
    FM_JSON_EACH_KEY(key, object) {
        fm_spelling_offer(&spelling, fm_json_raw_string(key));
        if (listed < MOST_LISTED) {
            fm_error_append(error, "%s%s", listed == 0 ? " " : ", ",
                            FM_SHOW(fm_json_raw_string(key)));
        }
        listed++;
    }
    if (listed > MOST_LISTED) {
        fm_error_append(error, " and %zu more", listed - MOST_LISTED);
    }
    fm_spelling_suggest(&spelling, error);
}

void fm_path_explain_miss(const fm_path *path, const fm_json *root, fm_error *error)
{
    fm_path start = *path;
    fm_json_list reached = {0};
    fm_error ignored;
    while (start.count > 0 && reached.count == 0) {
        start.count--;
        fm_path_select(&start, root, &reached, &ignored);
    }
    const fm_json *node = reached.count == 0 ? root : reached.items[0];
    const fm_span wanted = path->count == 0 ? fm_span_of("") : path->steps[start.count].key;
    fm_error_append(error, "; %s", node == root ? "the record" : fm_path_show(root, node).text);
    if (path->count > 0 && path->steps[start.count].kind == FM_STEP_WHERE &&
        fm_json_is_container(node)) {
        fm_error_append(error, " has no element whose %s is '%s'", FM_SHOW(wanted),
                        FM_SHOW(path->steps[start.count].value));
    } else if (node->type == FM_JSON_OBJECT && node->count > 0) {
        fm_error_append(error, " has the fields");
        list_keys(node, wanted, error);
    } else if (node->type == FM_JSON_ARRAY) {
        fm_error_append(error, " is an array of %u%s", node->count,
                        node == root ? ", whose elements 'deepmap items' gives" : "");
    } else {
        fm_error_append(error, " is %s", FM_SHOW(fm_json_text(node)));
    }
    if (path->text[0] != '.' && strpbrk(path->text, ".[") != NULL) {
        fm_error_append(error, "; a path starts with a dot, as in '.%s'", path->text);
    } else if (path->text[0] != '.' && strchr(path->text, ',') != NULL) {
        fm_error_append(error, "; for several fields, repeat the option");
    }
    free(reached.items);
}
