/*
 * The words of a text, as feedmill-formats(5) fixes them: without case, accents or punctuation.
 *
 *     fm_word_list words = {0};
 *     fm_word_list_clear(&words);
 *     ok = fm_word_list_add(&words, text, error);
 *     ... fm_word_run(&words, i, 5), fm_word_run_hash(&words, i, 5) ...
 *     fm_word_list_free(&words);
 *
 * A list belongs to one thread. Keep it from text to text, so that its memory is used again.
 */
#ifndef FM_TEXT_WORDS_H
#define FM_TEXT_WORDS_H

#include "base/buffer.h"

enum {
    FM_LONGEST_EXPANSION = 32, /* of a character, decomposed; U+FDFA has the longest, of 18 */
};

/* A zeroed list is empty and ready. */
typedef struct {
    size_t count;
    fm_buffer text;   /* each word, and one space after it */
    uint32_t *starts; /* of each word in `text`, and last the size of that */
    size_t capacity;
    uint64_t *marks; /* those that wait to be put in order */
    size_t mark_count;
    size_t mark_capacity;
    struct fm_known_character *known; /* what the characters met lately become */
} fm_word_list;

static inline void fm_word_list_clear(fm_word_list *words)
{
    words->count = 0;
    fm_buffer_clear(&words->text);
}

/* Appends the words of a text. A byte that is not UTF-8 counts as a letter. */
bool fm_word_list_add(fm_word_list *words, fm_span text, fm_error *error);

/* `count` words in a row, 1 or more, with one space between. It lasts until the list changes. */
static inline fm_span fm_word_run(const fm_word_list *words, size_t first, size_t count)
{
    const uint32_t start = words->starts[first];
    return (fm_span){words->text.data + start, words->starts[first + count] - start - 1};
}

/* The XXH3-64 of that text. */
uint64_t fm_word_run_hash(const fm_word_list *words, size_t first, size_t count);

/* The same for `runs` runs of `count` words, which start at `first`, `first` + 1 and so on. */
void fm_word_run_hashes(const fm_word_list *words, size_t first, size_t count, size_t runs,
                        uint64_t *hashes);

void fm_word_list_free(fm_word_list *words);

#endif
