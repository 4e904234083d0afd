#include "token/name.h"

#include "text/number.h"
#include "text/spelling.h"
#include "token/decoder.h"

#include <inttypes.h>

enum {
    SPECIALS_SHOWN = 4,
};

static void list_specials(const fm_tokenizer *tokenizer, fm_spelling *spelling, fm_error *error)
{
    size_t count = 0;
    const fm_added_token *added = NULL;
    for (size_t i = 0; (added = fm_tokenizer_added(tokenizer, i)) != NULL; i++) {
        if (!added->special) {
            continue;
        }
        fm_spelling_offer(spelling, added->content);
        if (count++ < SPECIALS_SHOWN) {
            fm_error_append(error, "%s'%s'", count == 1 ? ", whose special tokens are " : ", ",
                            FM_SHOW(added->content));
        }
    }
    if (count > SPECIALS_SHOWN) {
        fm_error_append(error, " and %zu more", count - SPECIALS_SHOWN);
    }
}

/* <s> and </s> mark a document for some models, but are HTML's tags for Qwen and Gemma. */
static bool is_mere_tag(const fm_tokenizer *tokenizer, fm_span token)
{
    if (!fm_span_is(token, "<s>") && !fm_span_is(token, "</s>")) {
        return false;
    }
    bool has_specials = false;
    const fm_added_token *added = NULL;
    for (size_t i = 0; (added = fm_tokenizer_added(tokenizer, i)) != NULL; i++) {
        if (added->special && fm_span_equal(added->content, token)) {
            return false;
        }
        has_specials |= added->special;
    }
    return has_specials;
}

bool fm_token_read_name(const fm_tokenizer *tokenizer, const char *option, const char *text,
                        uint32_t *id, fm_error *error)
{
    const fm_span token = fm_span_of(text);
    if (token.size > 0 && strspn(text, "0123456789") == token.size) {
        uint64_t number = 0;
        if (!fm_parse_unsigned(token, &number) || !fm_tokenizer_has_id(tokenizer, number)) {
            return fm_fail_usage(error, "%s %s is not an id of this tokeniser", option,
                                 FM_SHOW(token));
        }
        *id = (uint32_t)number;
        return true;
    }
    const fm_next found = fm_tokenizer_find(tokenizer, token, id)
                              ? FM_NEXT_ITEM
                              : fm_tokenizer_find_decoded(tokenizer, token, id, error);
    fm_spelling spelling = {.word = token};
    if (found == FM_NEXT_END) {
        fm_fail_usage(error, "%s '%s' is not a token of this tokeniser", option, FM_SHOW(token));
        list_specials(tokenizer, &spelling, error);
        fm_spelling_suggest(&spelling, error);
        return false;
    }
    if (found == FM_NEXT_ITEM && is_mere_tag(tokenizer, token)) {
        fm_fail_usage(error, "%s '%s' is plain text to this tokeniser", option, text);
        list_specials(tokenizer, &spelling, error);
        fm_error_append(error, "; name the model's own token, or insist with %s %" PRIu32, option,
                        *id);
        return false;
    }
    return found == FM_NEXT_ITEM;
}
