#include "token/model/word_piece.h"

#include "text/utf8.h"

bool fm_word_piece_read(fm_word_piece *word_piece, fm_token_file *file, const fm_json *model,
                        const fm_token_vocabulary *vocabulary)
{
    word_piece->longest_word = fm_token_count(file, model, "max_input_chars_per_word");
    return fm_token_hints_make(&word_piece->hints, file, vocabulary);
}

/* Shortens `text` to the longest token of more than `skipped` bytes, and gives its id. */
static uint32_t find_longest(const fm_word_piece *word_piece, const fm_token_vocabulary *vocabulary,
                             fm_span *text, size_t skipped)
{
    text->size = FM_MIN(text->size, vocabulary->longest);
    for (;; text->size--) {
        size_t likely = 0;
        uint64_t hash = 0;
        uint8_t hint = FM_MAY_START_TOKEN;
        for (size_t i = 0; i < text->size && (hint & FM_MAY_START_TOKEN); i++) {
            hint = *fm_token_hint(&word_piece->hints, &hash, text->data[i]);
            likely = hint & FM_MAY_BE_TOKEN ? i + 1 : likely;
        }
        if (likely <= skipped) {
            return FM_NO_TOKEN;
        }
        text->size = likely;
        const fm_vocabulary_search search =
            fm_token_vocabulary_start(vocabulary, *text, sizeof(fm_text_key));
        const uint32_t id = fm_token_vocabulary_finish(vocabulary, &search, *text);
        if (id != FM_NO_TOKEN) {
            return id;
        }
    }
}

/* The prefix is written over what is done with, right before the rest of the word. */
fm_word_result fm_word_piece_add(const fm_word_piece *word_piece,
                                 const fm_token_vocabulary *vocabulary, fm_span prefix,
                                 fm_span word, fm_buffer *scratch, fm_token_ids *ids)
{
    if (word.size > word_piece->longest_word && fm_utf8_length(word) > word_piece->longest_word) {
        return FM_WORD_UNKNOWN;
    }
    fm_buffer_clear(scratch);
    char *room = fm_buffer_reserve(scratch, prefix.size + word.size + sizeof(fm_text_key));
    if (room == NULL || !FM_RESERVE(ids->items, ids->capacity, ids->count + word.size)) {
        return FM_WORD_NO_MEMORY;
    }
    char *rest = memcpy(room + prefix.size, word.data, word.size);
    const char *end = rest + word.size;
    size_t count = ids->count;
    for (size_t skipped = 0; rest < end; skipped = prefix.size) {
        fm_span token = fm_span_between(memcpy(rest - skipped, prefix.data, skipped), end);
        ids->items[count] = find_longest(word_piece, vocabulary, &token, skipped);
        if (ids->items[count++] == FM_NO_TOKEN) {
            return FM_WORD_UNKNOWN;
        }
        rest += token.size - skipped;
    }
    ids->count = count;
    return FM_WORD_ADDED;
}
