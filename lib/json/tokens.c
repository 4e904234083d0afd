#include "json/tokens.h"

const char *fm_tokens_fail(fm_tokens *tokens)
{
    fm_fail(tokens->error, "invalid JSON");
    return NULL;
}

const char *fm_tokens_scan(fm_tokens *tokens, const char *at, fm_json *value)
{
    fm_scanner *scanner = &tokens->scanner;
    if (fm_json_scan(scanner, fm_span_between(at, tokens->end), true, tokens->error) !=
        FM_SCAN_DONE) {
        return NULL;
    }
    *value = scanner->nodes[0];
    return at + scanner->used;
}

const char *fm_tokens_take_key(fm_tokens *tokens, const char *at, fm_json *key)
{
    at = *at == '"' ? fm_tokens_take(tokens, at, key) : fm_tokens_fail(tokens);
    if (at == NULL) {
        return NULL;
    }
    at = fm_tokens_skip_space(at);
    return *at == ':' ? fm_tokens_skip_space(at + 1) : fm_tokens_fail(tokens);
}
