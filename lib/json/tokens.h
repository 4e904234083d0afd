/*
 * JSON token by token, for a caller that knows what to expect, such as which key comes next. That
 * takes a third of the time of scanning a record and walking its nodes. It accepts just what the
 * scanner does, and hands it all that is rare.
 *
 * Each function takes the start of a token and gives what follows it, or NULL at a fault. Its error
 * may say little, so scan the text for a message. FM_VECTOR_SIZE bytes of 0 must follow the text.
 *
 *     at = fm_tokens_enter(tokens, at);
 *     for (bool more = at != NULL && *at != ']'; more; more = fm_tokens_go_on(&at)) {
 *         at = fm_tokens_take(tokens, at, &element); ...
 *     }
 *     at = fm_tokens_leave(tokens, at, ']');
 */
#ifndef FM_JSON_TOKENS_H
#define FM_JSON_TOKENS_H

#include "json/scan.h"
#include "json/short_number.h"
#include "json/string_scan.h"

/* Set the first two members and leave the rest zero. Free the scanner. */
typedef struct {
    const char *end;
    fm_error *error;
    fm_scanner scanner; /* its `outer_depth` counts the containers that are open */
} fm_tokens;

/* Always NULL. */
const char *fm_tokens_fail(fm_tokens *tokens);

const char *fm_tokens_scan(fm_tokens *tokens, const char *at, fm_json *value);

static inline const char *fm_tokens_skip_space(const char *at)
{
    while (__builtin_expect(*at <= ' ', false) && fm_is_space(*at)) {
        at++;
    }
    return at;
}

/* Takes a whole value. Of a container, `value` is the first node alone. */
static inline const char *fm_tokens_take(fm_tokens *tokens, const char *at, fm_json *value)
{
    const char *after = NULL;
    fm_json_type type = FM_JSON_STRING;
    bool escaped = false;
    fm_short_number number;
    if (*at == '"') {
        after =
            at + 1 + __builtin_ctz(fm_vector_bits(fm_string_marks(at + 1)) | 1U << FM_VECTOR_SIZE);
        after = *after == '"' ? after : fm_json_skip_string(after, tokens->end, &escaped);
        after = *after == '"' ? after + 1 : NULL;
    } else if (fm_short_number_at(at, &number)) {
        type = FM_JSON_NUMBER;
        after = number.end;
    } else if (memcmp(at, "true", 4) == 0 || memcmp(at, "false", 5) == 0) {
        type = FM_JSON_BOOLEAN;
        after = at + 4 + (*at == 'f');
    } else if (memcmp(at, "null", 4) == 0) {
        type = FM_JSON_NULL;
        after = at + 4;
    } else {
        type = FM_JSON_NUMBER;
        after = fm_json_skip_number(at, tokens->end);
    }
    if (after == NULL) {
        return fm_tokens_scan(tokens, at, value);
    }
    *value = (fm_json){at, (uint32_t)(after - at), 1, 0, (uint8_t)type, .escaped = escaped};
    return after;
}

/* Takes an opening bracket. This and the functions for keys give the start of the next token. */
static inline const char *fm_tokens_enter(fm_tokens *tokens, const char *at)
{
    return ++tokens->scanner.outer_depth <= FM_JSON_MAX_DEPTH ? fm_tokens_skip_space(at + 1)
                                                              : fm_tokens_fail(tokens);
}

/* After a value: moves to the next token, past a comma if there is one. NULL stays NULL. */
static inline bool fm_tokens_go_on(const char **at)
{
    if (*at == NULL) {
        return false;
    }
    if (**at != ',') {
        *at = fm_tokens_skip_space(*at);
        if (**at != ',') {
            return false;
        }
    }
    *at = fm_tokens_skip_space(*at + 1);
    return true;
}

/* NULL stays NULL. */
static inline const char *fm_tokens_leave(fm_tokens *tokens, const char *at, char closer)
{
    tokens->scanner.outer_depth--;
    return at == NULL ? NULL : *at == closer ? at + 1 : fm_tokens_fail(tokens);
}

/* Takes a key with its colon. */
const char *fm_tokens_take_key(fm_tokens *tokens, const char *at, fm_json *key);

/*
 * The same if they are just these bytes, which are followed by FM_VECTOR_SIZE readable ones. NULL
 * is no fault here.
 */
static inline const char *fm_tokens_match_key(const fm_tokens *tokens, const char *at, fm_span key)
{
    const bool matches =
        key.size <= FM_VECTOR_SIZE
            ? (size_t)__builtin_ctz(~fm_vector_bits(
                  fm_vector_same(fm_vector_load(at), fm_vector_load(key.data)))) >= key.size
            : key.size <= (size_t)(tokens->end - at) && memcmp(at, key.data, key.size) == 0;
    return matches ? fm_tokens_skip_space(at + key.size) : NULL;
}

#endif
