#include "token/model/vocabulary.h"

#include "text/decimal.h"

#include <stdlib.h>

enum {
    LOOK_AHEAD = 16,
};

bool fm_token_vocabulary_name(fm_token_vocabulary *vocabulary, fm_token_file *file, uint32_t id,
                              fm_span text)
{
    if (!FM_RESERVE(vocabulary->by_id, vocabulary->by_id_capacity, (size_t)id + 1)) {
        return fm_token_file_fail(file, "out of memory");
    }
    while (vocabulary->id_count <= id) {
        vocabulary->by_id[vocabulary->id_count++] = (fm_span){0};
    }
    vocabulary->by_id[id] = text;
    return true;
}

static bool list_tokens(fm_vocabulary_token *tokens, fm_token_file *file, const fm_json *object)
{
    FM_JSON_EACH_KEY(key, object) {
        tokens->text = fm_token_keep(file, fm_json_string(key, &file->scratch));
        tokens->id = fm_token_id(file, fm_json_value_of(key));
        tokens++;
    }
    return fm_token_file_ok(file);
}

/* Each element is a text and its score, and its place is its id. */
static bool list_scored_tokens(fm_token_vocabulary *vocabulary, fm_token_file *file,
                               const fm_json *list)
{
    uint32_t id = 0;
    FM_JSON_EACH_ELEMENT(pair, list) {
        if (pair->type != FM_JSON_ARRAY || pair->count != 2 || pair[1].type != FM_JSON_STRING ||
            pair[2].type != FM_JSON_NUMBER || !fm_is_finite(fm_json_text(pair + 2))) {
            return fm_token_file_fail(file, "%s in \"vocab\" must be a token and its score",
                                      FM_SHOW(fm_json_text(pair)));
        }
        if (id == FM_TOKEN_ID_LIMIT) {
            return fm_token_file_fail(file, "there must be fewer than %d tokens",
                                      FM_TOKEN_ID_LIMIT);
        }
        const fm_span text = fm_token_keep(file, fm_json_string(pair + 1, &file->scratch));
        vocabulary->tokens[id] = (fm_vocabulary_token){text, id};
        if (!fm_token_vocabulary_name(vocabulary, file, id++, text)) {
            return false;
        }
    }
    return fm_token_file_ok(file);
}

/* A text that comes twice keeps its later id. */
static void index_tokens(fm_token_vocabulary *vocabulary, size_t listed)
{
    fm_vocabulary_search searches[LOOK_AHEAD];
    for (size_t i = 0; i < listed + LOOK_AHEAD; i++) {
        fm_vocabulary_search *search = &searches[i % LOOK_AHEAD];
        if (i >= LOOK_AHEAD) {
            const fm_vocabulary_token token = vocabulary->tokens[i - LOOK_AHEAD];
            struct fm_vocabulary_slot *slot =
                fm_token_vocabulary_slot(vocabulary, search, token.text);
            const uint32_t number =
                slot->key.high == 0 ? (uint32_t)vocabulary->count++ : slot->number;
            *slot = (struct fm_vocabulary_slot){search->key, token.id, number};
            vocabulary->tokens[number] = token;
        }
        if (i < listed) {
            *search = fm_token_vocabulary_start(vocabulary, vocabulary->tokens[i].text, 0);
        }
    }
}

bool fm_token_vocabulary_read(fm_token_vocabulary *vocabulary, fm_token_file *file,
                              const fm_json *object)
{
    const bool is_list = object->type == FM_JSON_ARRAY;
    vocabulary->slot_count = (size_t)object->count * 2 + 1;
    vocabulary->slots =
        fm_token_allocate(file, (vocabulary->slot_count + 2) * sizeof *vocabulary->slots);
    vocabulary->tokens = fm_token_allocate(file, object->count * sizeof *vocabulary->tokens);
    if (vocabulary->slots == NULL || vocabulary->tokens == NULL ||
        !(is_list ? list_scored_tokens(vocabulary, file, object)
                  : list_tokens(vocabulary->tokens, file, object))) {
        return false;
    }
    index_tokens(vocabulary, object->count);
    vocabulary->first_added_id = (uint32_t)(is_list ? object->count : vocabulary->count);
    for (size_t i = 0; i < vocabulary->count; i++) {
        const fm_vocabulary_token *token = &vocabulary->tokens[i];
        vocabulary->longest = FM_MAX(vocabulary->longest, token->text.size);
        vocabulary->shares_ids |= !is_list && token->id < vocabulary->id_count &&
                                  vocabulary->by_id[token->id].data != NULL;
        if (!fm_token_vocabulary_name(vocabulary, file, token->id, token->text)) {
            return false;
        }
    }
    return true;
}

void fm_token_vocabulary_free(fm_token_vocabulary *vocabulary)
{
    free(vocabulary->by_id);
}
