#include "token/name.h"

#include "text/number.h"
#include "text/spelling.h"
#include "token/decoder.h"

enum {
    SPECIALS_SHOWN = 4,
};

static bool refuse_token(const fm_tokenizer *tokenizer, const char *option, fm_span token,
                         fm_error *error)
{
    fm_fail_usage(error, "%s '%s' is not a token of this tokeniser", option, FM_SHOW(token));
    fm_spelling spelling = {.word = token};
    size_t count = 0;
    size_t place = 0;
    for (fm_span special; fm_tokenizer_next_special(tokenizer, &place, &special); count++) {
        fm_spelling_offer(&spelling, special);
        if (count < SPECIALS_SHOWN) {
            fm_error_append(error, "%s'%s'", count == 0 ? ", whose special tokens are " : ", ",
                            FM_SHOW(special));
        }
    }
    if (count > SPECIALS_SHOWN) {
        fm_error_append(error, " and %zu more", count - SPECIALS_SHOWN);
    }
    fm_spelling_suggest(&spelling, error);
    return false;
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
    if (fm_tokenizer_find(tokenizer, token, id)) {
        return true;
    }
    const fm_next found = fm_tokenizer_find_decoded(tokenizer, token, id, error);
    return found == FM_NEXT_END ? refuse_token(tokenizer, option, token, error)
                                : found == FM_NEXT_ITEM;
}
