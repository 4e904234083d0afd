/*
 * A model's tokens, from text to id and back. To find many texts quickly, start every search
 * before finishing any.
 */
#ifndef FM_TOKEN_MODEL_VOCABULARY_H
#define FM_TOKEN_MODEL_VOCABULARY_H

#include "token/ids.h"
#include "token/key.h"
#include "token/settings.h"

typedef struct {
    fm_span text;
    uint32_t id;
} fm_vocabulary_token;

struct fm_vocabulary_slot {
    fm_text_key key; /* zeros if it is free */
    uint32_t id;
    uint32_t number; /* in `tokens` */
};

typedef struct {
    fm_vocabulary_token *tokens; /* in the file's order */
    size_t count;
    struct fm_vocabulary_slot *slots;
    size_t slot_count;
    fm_span *by_id; /* `data` is NULL where an id is not used */
    size_t id_count;
    size_t by_id_capacity;
    size_t longest;
    uint32_t first_added_id;
    bool shares_ids; /* two texts have one id */
} fm_token_vocabulary;

typedef struct {
    fm_text_key key;
    size_t slot;
} fm_vocabulary_search;

/*
 * Into a zeroed vocabulary, which lies in the file's arena but must also be freed. It is an object
 * of ids, or Unigram's list of scored tokens.
 */
bool fm_token_vocabulary_read(fm_token_vocabulary *vocabulary, fm_token_file *file,
                              const fm_json *object);

/* Makes the id decode to this text, which is not copied. */
bool fm_token_vocabulary_name(fm_token_vocabulary *vocabulary, fm_token_file *file, uint32_t id,
                              fm_span text);

/* `readable` is as for fm_text_key_of. */
static inline fm_vocabulary_search fm_token_vocabulary_start(const fm_token_vocabulary *vocabulary,
                                                             fm_span text, size_t readable)
{
    const fm_text_key key = fm_text_key_of(text, readable);
    const size_t slot = (size_t)((fm_text_key_hash(key) >> 32) * vocabulary->slot_count >> 32);
    __builtin_prefetch(&vocabulary->slots[slot]);
    __builtin_prefetch(&vocabulary->slots[slot + 2].id);
    return (fm_vocabulary_search){key, slot};
}

/* The text's slot, or the free one where it belongs. */
static inline struct fm_vocabulary_slot *
fm_token_vocabulary_slot(const fm_token_vocabulary *vocabulary, const fm_vocabulary_search *search,
                         fm_span text)
{
    for (size_t at = search->slot;; at = at + 1 == vocabulary->slot_count ? 0 : at + 1) {
        struct fm_vocabulary_slot *slot = &vocabulary->slots[at];
        if (slot->key.high == 0 || (fm_text_keys_equal(slot->key, search->key) &&
                                    (text.size <= FM_KEY_WHOLE ||
                                     fm_span_equal(vocabulary->tokens[slot->number].text, text)))) {
            return slot;
        }
    }
}

/* The id of the same text, or FM_NO_TOKEN. */
static inline uint32_t fm_token_vocabulary_finish(const fm_token_vocabulary *vocabulary,
                                                  const fm_vocabulary_search *search, fm_span text)
{
    const struct fm_vocabulary_slot *slot = fm_token_vocabulary_slot(vocabulary, search, text);
    return slot->key.high == 0 ? FM_NO_TOKEN : slot->id;
}

static inline uint32_t fm_token_vocabulary_find(const fm_token_vocabulary *vocabulary, fm_span text)
{
    const fm_vocabulary_search search = fm_token_vocabulary_start(vocabulary, text, text.size);
    return fm_token_vocabulary_finish(vocabulary, &search, text);
}

void fm_token_vocabulary_free(fm_token_vocabulary *vocabulary);

#endif
