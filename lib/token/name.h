/*
 * A token as a user names it: an id if it is all digits, else its spelling in the file, else the
 * text that it decodes to.
 */
#ifndef FM_TOKEN_NAME_H
#define FM_TOKEN_NAME_H

#include "token/tokenizer.h"

/* A name that is none of these is a usage error of `option`. */
bool fm_token_read_name(const fm_tokenizer *tokenizer, const char *option, const char *text,
                        uint32_t *id, fm_error *error);

#endif
