/* Paths. The first line is a path, and the rest a JSON value to look in. */
#include "fuzz.h"

#include "json/scan.h"
#include "json/slice.h"
#include "json/value.h"

#include <jansson.h>

static bool has_unique_keys(const fm_json *root)
{
    json_t *value = json_loadb(root->text, root->size, JSON_REJECT_DUPLICATES, NULL);
    const bool unique = value != NULL;
    json_decref(value);
    return unique;
}

/* The path that describes a node leads to that node and no other. */
static void check_description(fm_path_trail *trail, const fm_json *root, const fm_json *node,
                              bool unique_keys)
{
    fm_buffer alone = {0};
    fm_buffer in_turn = {0};
    fm_path_describe(root, node, &alone);
    fm_path_describe_next(trail, root, node, &in_turn);
    expect(fm_span_equal(fm_buffer_span(&alone), fm_buffer_span(&in_turn)));

    fm_path path;
    fm_json_list found = {0};
    fm_error error;
    expect(fm_path_parse(&path, fm_buffer_text(&alone), &error));
    expect(fm_path_select(&path, root, &found, &error));
    expect(!unique_keys || (found.count == 1 && found.items[0] == node));
    free(found.items);
    fm_path_free(&path);
    fm_buffer_free(&in_turn);
    fm_buffer_free(&alone);
}

/* A slice is valid JSON with the nodes that a scan would give, and is described as what it is. */
static void check_slice(const fm_json *root, const fm_json *node, bool unique_keys)
{
    const fm_slice *slice = fm_slice_of(node);
    fm_scanner scanner = {0};
    fm_buffer text = {0};
    fm_error error;
    const fm_json *scanned = fm_json_parse(&scanner, fm_json_text(node), &error);
    expect(scanned != NULL && scanned->type == slice->whole->type);
    expect(scanned->extent == node->extent && scanned->count == node->count);
    expect(fm_json_length(scanned, &text) == slice->to - slice->from);
    for (uint32_t i = 1; i < node->extent; i++) {
        expect(fm_span_equal(fm_json_text(scanned + i), fm_json_text(node + i)));
    }

    fm_path path;
    fm_json_list found = {0};
    fm_buffer room = {0};
    fm_buffer_clear(&text);
    fm_path_describe(root, node, &text);
    expect(fm_path_parse(&path, fm_buffer_text(&text), &error) &&
           fm_path_select(&path, root, &found, &error) &&
           fm_slice_matches(&path, &found, 0, &room, &error));
    expect(!unique_keys || (found.count == 1 && fm_json_list_has(&found, node) &&
                            fm_span_equal(fm_json_text(found.items[0]), fm_json_text(node))));
    free(found.items);
    fm_path_free(&path);
    fm_buffer_free(&room);
    fm_buffer_free(&text);
    fm_scanner_free(&scanner);
}

static void check_selection(const fm_path *path, const fm_json *root)
{
    fm_json_list matches = {0};
    fm_path_trail trail = {0};
    fm_error error;
    expect(fm_path_select(path, root, &matches, &error));
    const bool unique_keys = matches.count > 0 && has_unique_keys(root);
    for (size_t i = 0; i < matches.count; i++) {
        expect(matches.items[i] >= root && matches.items[i] < fm_json_after(root));
        expect(i == 0 || matches.items[i - 1] < matches.items[i]);
        check_description(&trail, root, matches.items[i], unique_keys);
    }
    fm_buffer room = {0};
    if (fm_path_unsliced(path).count < path->count) {
        expect(fm_slice_matches(path, &matches, 0, &room, &error));
        for (size_t i = 0; i < matches.count; i++) {
            check_slice(root, matches.items[i], unique_keys);
        }
    }
    fm_buffer_free(&room);
    if (matches.count == 0) {
        fm_fail(&error, "no such field");
        fm_path_explain_miss(path, root, &error);
        expect_message(&error);
    }
    free(trail.turns);
    free(matches.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fm_span rest = {(const char *)data, size};
    char *text = take_line(&rest);
    fm_path path;
    fm_scanner scanner = {0};
    fm_error error;
    if (!fm_path_parse(&path, text, &error)) {
        expect(text[0] == '.' && error.kind == FM_ERROR_USAGE);
        expect_message(&error);
    } else if (fm_json_parse(&scanner, rest, &error) != NULL) {
        check_selection(&path, scanner.nodes);
    }
    fm_scanner_free(&scanner);
    fm_path_free(&path);
    free(text);
    return 0;
}
