#include "token/framing.h"

#include "token/parts.h"

#include <stdlib.h>

static bool is_text(const fm_layout_item *item)
{
    return item->id >= FM_FIRST_TEXT;
}

static const fm_token_layout *own_layout(const fm_tokenizer *tokenizer,
                                         const fm_token_encoding *options)
{
    return options->is_pair ? &tokenizer->template.pair : &tokenizer->template.single;
}

bool fm_token_encoding_check(const fm_tokenizer *tokenizer, const fm_token_encoding *options,
                             fm_error *error)
{
    const fm_token_layout *own = own_layout(tokenizer, options);
    if (own->count == 0) {
        return fm_fail_usage(
            error,
            "this tokeniser has no template for a pair; join the texts with 'deepmap build'");
    }
    const size_t texts = options->is_pair ? 2 : 1;
    const size_t added =
        options->first_count + options->last_count + (options->bare ? 0 : own->count - texts);
    return options->max_length == 0 || options->max_length > added ||
           fm_fail_usage(error,
                         "--max-length %zu leaves no room for text beside the tokens that are "
                         "added; give at least %zu",
                         options->max_length, added + 1);
}

/* The user's ids take the type of what they stand next to. */
bool fm_token_framing_start(fm_token_framing *framing, const fm_tokenizer *tokenizer,
                            const fm_token_encoding *options)
{
    const fm_token_layout *own = own_layout(tokenizer, options);
    fm_token_layout *layout = &framing->layout;
    bool ok = true;
    for (size_t i = 0; i < options->first_count; i++) {
        ok &= fm_token_layout_add(layout, options->first[i], own->items[0].type);
    }
    for (const fm_layout_item *item = own->items; item < own->items + own->count; item++) {
        ok &=
            (options->bare && !is_text(item)) || fm_token_layout_add(layout, item->id, item->type);
    }
    for (size_t i = 0; i < options->last_count; i++) {
        ok &= fm_token_layout_add(layout, options->last[i], own->items[own->count - 1].type);
    }
    framing->is_special = options->special_tokens ? tokenizer->model.is_special : NULL;
    framing->is_pair = options->is_pair;
    framing->room = (options->max_length == 0 ? SIZE_MAX / 2 : options->max_length) -
                    (layout->count - 1 - options->is_pair);
    return ok;
}

/* The shorter text keeps up to half of the room, and the first counts as that if they are alike. */
static void cut_texts(fm_token_list texts[2], size_t room)
{
    const bool shorter = texts[1].count < texts[0].count;
    if (texts[0].count + texts[1].count > room) {
        texts[shorter].count = FM_MIN(texts[shorter].count, room / 2);
        texts[!shorter].count = room - texts[shorter].count;
    }
}

/* Whether it is a special token that comes before every text, so that a text need not bring it. */
static bool is_start_token(const fm_token_framing *framing, uint32_t id)
{
    const fm_layout_item *item = framing->layout.items;
    while (!is_text(item) && item->id != id) {
        item++;
    }
    return !is_text(item) && framing->is_special != NULL && framing->is_special[id];
}

bool fm_token_frame(fm_token_framing *framing, fm_token_list texts[2], fm_token_list *ids,
                    fm_token_findings *findings)
{
    const fm_layout_item *items = framing->layout.items;
    const fm_layout_item *end = items + framing->layout.count;
    if (texts[0].count > 0 && is_start_token(framing, texts[0].items[0])) {
        texts[0] = (fm_token_list){texts[0].items + 1, texts[0].count - 1};
    }
    const size_t whole = texts[0].count + texts[1].count;
    cut_texts(texts, framing->room);
    findings->cut = whole - texts[0].count - texts[1].count;
    *ids = texts[0];
    if (framing->layout.count == 1) {
        return true;
    }
    const size_t most = texts[0].count + texts[1].count + framing->layout.count;
    if (!FM_RESERVE(framing->ids.items, framing->ids.capacity, most) ||
        (framing->is_pair && !FM_RESERVE(framing->types.items, framing->types.capacity, most))) {
        return false;
    }
    size_t count = 0;
    for (const fm_layout_item *item = items; item < end; item++) {
        const fm_token_list part =
            is_text(item) ? texts[item->id - FM_FIRST_TEXT] : (fm_token_list){&item->id, 1};
        memcpy(framing->ids.items + count, part.items, part.count * sizeof *part.items);
        for (size_t i = 0; framing->is_pair && i < part.count; i++) {
            framing->types.items[count + i] = item->type;
        }
        count += part.count;
    }
    *ids = (fm_token_list){framing->ids.items, count};
    findings->types = (fm_token_list){framing->types.items, framing->is_pair ? count : 0};
    return true;
}

void fm_token_framing_free(fm_token_framing *framing)
{
    free(framing->layout.items);
    free(framing->ids.items);
    free(framing->types.items);
}
