#include "token/template.h"

#include <stdlib.h>

enum {
    MOST_ITEMS = 8192,
};

bool fm_token_layout_add(fm_token_layout *layout, uint32_t id, uint32_t type)
{
    if (!FM_RESERVE(layout->items, layout->capacity, layout->count + 1)) {
        return false;
    }
    layout->items[layout->count++] = (fm_layout_item){id, type};
    return true;
}

static void add(fm_token_layout *layout, fm_token_file *file, uint32_t id, uint32_t type)
{
    if (layout->count == MOST_ITEMS) {
        fm_token_file_fail(file, "a post_processor must add fewer than %d ids", MOST_ITEMS);
    } else if (!fm_token_layout_add(layout, id, type)) {
        fm_token_file_fail(file, "out of memory");
    }
}

/* The member is a token and its id. */
static uint32_t id_of(fm_token_file *file, const fm_json *owner, const char *key)
{
    const fm_json *pair = fm_token_setting_of(file, owner, key, FM_JSON_ARRAY);
    return fm_token_id(file, pair == NULL || pair->count != 2 ? NULL : fm_json_after(pair + 1));
}

/* Whether the first `text_count` texts are each in the list once, and no other. */
static bool read_layout(fm_token_layout *layout, fm_token_file *file, const fm_json *list,
                        const fm_json *specials, size_t text_count)
{
    size_t counts[2] = {0};
    FM_JSON_EACH_ELEMENT(item, list) {
        const fm_json *text = fm_json_get_given(item, "Sequence");
        const fm_json *part = text != NULL ? text : fm_json_get_given(item, "SpecialToken");
        const fm_json *stated = fm_json_get_given(part, "type_id");
        const uint32_t type = stated == NULL ? 0 : fm_token_id(file, stated);
        const fm_span name = fm_token_text(file, part, "id", NULL);
        const fm_json *ids = NULL;
        if (text != NULL) {
            const bool is_second = !fm_span_is(name, "A");
            counts[is_second]++;
            add(layout, file, is_second ? FM_SECOND_TEXT : FM_FIRST_TEXT, type);
        } else if ((ids = fm_token_setting_of(file, fm_json_member(specials, name), "ids",
                                              FM_JSON_ARRAY)) != NULL) {
            FM_JSON_EACH_ELEMENT(id, ids) {
                add(layout, file, fm_token_id(file, id), type);
            }
        }
        if (!fm_token_file_ok(file)) {
            return false;
        }
    }
    return counts[0] == 1 && counts[1] == text_count - 1;
}

static bool read_layouts(fm_token_template *template, fm_token_file *file, const fm_json *node)
{
    const fm_json *single = fm_token_setting_of(file, node, "single", FM_JSON_ARRAY);
    const fm_json *pair = fm_json_get_given(node, "pair");
    const fm_json *specials = fm_token_setting_of(file, node, "special_tokens", FM_JSON_OBJECT);
    if (single == NULL || specials == NULL || single->count > MOST_ITEMS) {
        return fm_token_file_fail(file, "a post_processor must add fewer than %d ids", MOST_ITEMS);
    }
    if (!fm_json_is(pair, FM_JSON_ARRAY) || pair->count > MOST_ITEMS ||
        !read_layout(&template->pair, file, pair, specials, 2)) {
        template->pair.count = 0;
    }
    return read_layout(&template->single, file, single, specials, 1) ||
           fm_token_file_refuse(file, "template", fm_json_text(single));
}

static bool read_step(void *list, fm_token_file *file, const fm_json *node, fm_span type)
{
    fm_token_template *template = list;
    if (fm_span_is(type, "ByteLevel")) {
        return true; /* it changes only offsets */
    }
    if (template->single.count > 0) {
        return fm_token_file_refuse(file, "second post_processor", type);
    }
    if (fm_span_is(type, "TemplateProcessing")) {
        return read_layouts(template, file, node);
    }
    const bool is_bert = fm_span_is(type, "BertProcessing");
    if (!is_bert && !fm_span_is(type, "RobertaProcessing")) {
        return fm_token_file_refuse(file, "post_processor", type);
    }
    const uint32_t first[] = {id_of(file, node, "cls"), FM_FIRST_TEXT, id_of(file, node, "sep")};
    const uint32_t second[] = {first[2], FM_SECOND_TEXT, first[2]};
    for (size_t i = 0; i < FM_COUNT(first); i++) {
        add(&template->single, file, first[i], 0);
        add(&template->pair, file, first[i], 0);
    }
    for (size_t i = is_bert; i < FM_COUNT(second); i++) {
        add(&template->pair, file, second[i], is_bert);
    }
    return true;
}

bool fm_token_template_read(fm_token_template *template, fm_token_file *file, const fm_json *node)
{
    if (fm_token_read_steps(file, node, "processors", read_step, template) &&
        template->single.count == 0) {
        add(&template->single, file, FM_FIRST_TEXT, 0);
        add(&template->pair, file, FM_FIRST_TEXT, 0);
        add(&template->pair, file, FM_SECOND_TEXT, 1);
    }
    return fm_token_file_ok(file);
}

void fm_token_template_free(fm_token_template *template)
{
    free(template->single.items);
    free(template->pair.items);
}
