#include "quality/tokens.h"

#include "base/binary.h"
#include "quality/characters.h"
#include "text/utf8.h"

#include <stdlib.h>

#include <xxhash.h>

enum {
    STOP_WORDS = 8,
    STOP_SLOTS = 64, /* in which their hashes all differ */
    SHORT_TOKEN = 16,
    RIGHT_QUOTE = 0x2019,
    EN_DASH = 0x2013,
    EM_DASH = 0x2014,
    ELLIPSIS = 0x2026,
};

typedef struct {
    fm_quality_tokens tokens;
    uint64_t stop_hashes[STOP_WORDS];
    uint8_t stop_slots[STOP_SLOTS];
    const char *end; /* of the text */
} splitter;

static inline uint64_t fold(uint64_t a, uint64_t b)
{
    const fm_uint128 product = (fm_uint128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* XXH3 branches on a short text's size, and nearly every word made that a wrong guess. */
static inline uint64_t hash_of(fm_span token, const char *end)
{
    static const char masks[2 * SHORT_TOKEN] = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"
                                               "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    if (token.size > SHORT_TOKEN) {
        return XXH3_64bits(token.data, token.size);
    }
    char padded[SHORT_TOKEN] = {0};
    const char *bytes =
        end - token.data >= SHORT_TOKEN ? token.data : memcpy(padded, token.data, token.size);
    const char *mask = masks + SHORT_TOKEN - token.size;
    /* Valid UTF-8 has no byte 0xFF, so neither factor is ever 0. */
    return fold((fm_load64(bytes) & fm_load64(mask)) ^ UINT64_C(0x9E3779FF7F4A7C15),
                (fm_load64(bytes + 8) & fm_load64(mask + 8)) ^ UINT64_C(0xBF5847FF1CE4E5B9)) +
           token.size;
}

/* Room has been made for it. */
static inline void add_token(splitter *self, fm_span token, unsigned classes)
{
    fm_quality_tokens *tokens = &self->tokens;
    const size_t length = (classes & FM_CLASS_WIDE) != 0 ? fm_utf8_length(token) : token.size;
    const uint64_t hash = hash_of(token, self->end);
    const bool is_word = (classes & FM_CLASS_WORD) != 0;
    tokens->hashes[tokens->count] = hash;
    tokens->starts[tokens->count + 1] = tokens->starts[tokens->count] + (uint32_t)length;
    tokens->count++;
    tokens->words += is_word;
    tokens->word_characters += is_word ? length : 0;
    tokens->with_letter += (classes & FM_CLASS_LETTER) != 0;
    const unsigned word = self->stop_slots[hash % STOP_SLOTS];
    tokens->stop_words |= (unsigned)(hash == self->stop_hashes[word]) << word;
}

/* What comes before the first character of a class in `stops`. Adds its classes to `classes`. */
static inline fm_span run_until(fm_span text, unsigned stops, unsigned *classes)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    unsigned all = *classes;
    size_t size = 0;
    while (size < text.size) {
        const unsigned of_byte = fm_byte_classes[bytes[size]];
        if ((of_byte & (stops | FM_CLASS_WIDE)) == 0) {
            all |= of_byte;
            size++;
            continue;
        }
        const fm_classed next = fm_class_first(fm_span_after(text, size));
        if ((next.classes & stops) != 0) {
            break;
        }
        all |= next.classes;
        size += next.size;
    }
    *classes = all;
    return (fm_span){text.data, size};
}

/* The size of the mark that starts a text. A run of dots or of hyphens is one. */
static size_t mark_size(fm_span text, fm_classed first)
{
    size_t size = first.size;
    while ((first.code == '.' || first.code == '-') && size < text.size &&
           text.data[size] == text.data[0]) {
        size++;
    }
    return size;
}

static bool has_class(fm_span text, unsigned class)
{
    return text.size > 0 && (fm_class_first(text).classes & class) != 0;
}

static bool is_one_of(uint32_t code, const char *ascii)
{
    return code > 0 && code < 0x80 && strchr(ascii, (int)code) != NULL;
}

static bool parts_words(fm_classed mark, size_t size, fm_span after)
{
    if (mark.code == ELLIPSIS || (mark.code == '.' && size > 1)) {
        return true;
    }
    return (mark.code == '-' && after.size > 0 && fm_is_digit(after.data[0]) &&
            fm_is_digit(after.data[-2])) ||
           (has_class(after, FM_CLASS_LETTER) &&
            (mark.code == EN_DASH || mark.code == EM_DASH || is_one_of(mark.code, "-,/:<=>")));
}

/* As in it's and we'll. */
static bool starts_ending(fm_classed mark, fm_span after)
{
    return (mark.code == '\'' || mark.code == RIGHT_QUOTE) && after.size <= 8 &&
           fm_utf8_length(after) <= 2;
}

static void add_between(splitter *self, const char *start, const char *end, unsigned classes)
{
    if (start < end) {
        add_token(self, fm_span_between(start, end), classes);
    }
}

/* For what starts and ends with no mark. */
static void split_core(splitter *self, fm_span core)
{
    const char *start = core.data;
    unsigned classes = 0;
    fm_span rest = fm_span_after(core, run_until(core, FM_CLASS_SYMBOL, &classes).size);
    const bool is_address =
        fm_span_find(rest, ':') != FM_NONE && memmem(rest.data, rest.size, "://", 3) != NULL;
    while (rest.size > 0) {
        const fm_classed mark = fm_class_first(rest);
        const size_t size = mark_size(rest, mark);
        const fm_span after = fm_span_after(rest, size);
        const bool parts = !is_address && parts_words(mark, size, after);
        if (parts || (!is_address && starts_ending(mark, after))) {
            add_between(self, start, rest.data, classes);
            start = parts ? after.data : rest.data;
            add_between(self, rest.data, start, mark.classes);
            classes = 0;
        }
        classes |= parts ? 0 : mark.classes;
        rest = fm_span_after(after, run_until(after, FM_CLASS_SYMBOL, &classes).size);
    }
    add_between(self, start, rest.data, classes);
}

/* Takes each mark off the start, and returns what is left. */
static fm_span split_marks(splitter *self, fm_span piece)
{
    fm_classed first;
    while (piece.size > 0 && ((first = fm_class_first(piece)).classes & FM_CLASS_SYMBOL) != 0) {
        const size_t size = mark_size(piece, first);
        add_token(self, (fm_span){piece.data, size}, first.classes);
        piece = fm_span_after(piece, size);
    }
    return piece;
}

static void split_piece(splitter *self, fm_span piece)
{
    const fm_span rest = split_marks(self, piece);
    fm_span core = rest;
    fm_classed last;
    while (core.size > 0 && ((last = fm_class_last(core)).classes & FM_CLASS_SYMBOL) != 0) {
        core.size -= last.size;
    }
    split_core(self, core);
    split_marks(self, fm_span_after(rest, core.size));
}

static inline bool make_room(fm_quality_tokens *tokens, size_t more)
{
    return FM_RESERVE(tokens->hashes, tokens->hash_capacity, tokens->count + more) &&
           FM_RESERVE(tokens->starts, tokens->start_capacity, tokens->count + more + 1);
}

bool fm_quality_tokens_find(fm_quality_tokens *tokens, fm_span text, fm_error *error)
{
    static const char *const stop_words[STOP_WORDS] = {"the", "be",   "to",   "of",
                                                       "and", "that", "have", "with"};
    splitter self = {.tokens = {.hashes = tokens->hashes,
                                .hash_capacity = tokens->hash_capacity,
                                .starts = tokens->starts,
                                .start_capacity = tokens->start_capacity},
                     .end = text.data + text.size};
    for (size_t i = 0; i < STOP_WORDS; i++) {
        const fm_span word = fm_span_of(stop_words[i]);
        self.stop_hashes[i] = hash_of(word, word.data + word.size);
        self.stop_slots[self.stop_hashes[i] % STOP_SLOTS] = (uint8_t)i;
    }
    bool ok = make_room(&self.tokens, 1);
    if (ok) {
        self.tokens.starts[0] = 0;
    }
    while (ok && text.size > 0) {
        unsigned classes = 0;
        const fm_span piece = run_until(text, FM_CLASS_SPACE, &classes);
        const bool is_plain = (classes & FM_CLASS_SYMBOL) == 0;
        ok = make_room(&self.tokens, is_plain ? 1 : piece.size);
        if (ok && piece.size > 0 && is_plain) {
            add_token(&self, piece, classes);
        } else if (ok && piece.size > 0) {
            split_piece(&self, piece);
        }
        text = fm_span_after(text, piece.size);
        text = fm_span_after(text, text.size > 0 ? fm_class_first(text).size : 0);
    }
    *tokens = self.tokens;
    return ok || fm_fail_memory(error);
}

void fm_quality_tokens_free(fm_quality_tokens *tokens)
{
    free(tokens->hashes);
    free(tokens->starts);
    *tokens = (fm_quality_tokens){0};
}
