#include "text/words.h"

#include "base/binary.h"
#include "text/utf8.h"

#include <endian.h>
#include <stdlib.h>
#include <utf8proc.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    WINDOW = 64, /* bytes of ASCII that are classed at once, a bit each */
    PIECE = 16,  /* bytes that are copied at once, whatever the word's length */
    KNOWN_BITS = 12,
    CODE_BITS = 21,
    CLASS_SHIFT = 56,
};

typedef enum {
    BETWEEN_WORDS,
    IN_RUN,
    IN_SINGLE, /* after a character that is a word alone, which only marks continue */
} word_state;

typedef struct {
    fm_word_list *words;
    word_state state;
    bool failed;
} splitter;

/* Room for this many more bytes, each of which may end a word, and for a piece after them. */
static inline bool make_room(splitter *self, size_t size)
{
    fm_word_list *words = self->words;
    self->failed |= fm_buffer_reserve(&words->text, size + PIECE) == NULL ||
                    !FM_RESERVE(words->starts, words->capacity, words->count + size + 2);
    return !self->failed;
}

static inline void end_word(splitter *self)
{
    fm_word_list *words = self->words;
    if (self->state != BETWEEN_WORDS && make_room(self, 1)) {
        words->text.data[words->text.size++] = ' ';
        words->starts[++words->count] = (uint32_t)words->text.size;
    }
    self->state = BETWEEN_WORDS;
}

static int compare_marks(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a;
    const uint64_t right = *(const uint64_t *)b;
    return FM_COMPARE(left, right);
}

/* Canonical order: by combining class, and within a class as they came. */
static void write_marks(fm_word_list *words)
{
    if (words->mark_count > 1) {
        qsort(words->marks, words->mark_count, sizeof *words->marks, compare_marks);
    }
    for (size_t i = 0; i < words->mark_count; i++) {
        fm_utf8_add(&words->text, (uint32_t)words->marks[i] & ((1U << CODE_BITS) - 1));
    }
    words->mark_count = 0;
}

static inline void flush_marks(fm_word_list *words)
{
    if (words->mark_count > 0) {
        write_marks(words);
    }
}

static void hold_mark(splitter *self, uint32_t code, uint64_t combining_class)
{
    fm_word_list *words = self->words;
    if (!FM_RESERVE(words->marks, words->mark_capacity, words->mark_count + 1)) {
        self->failed = true;
        return;
    }
    words->marks[words->mark_count] =
        combining_class << CLASS_SHIFT | (uint64_t)words->mark_count << CODE_BITS | code;
    words->mark_count++;
}

/* Thai, kana and Han, which are written without spaces. */
static bool is_word_alone(uint32_t code)
{
    return (code >= 0x0E00 && code <= 0x0E7F) || (code >= 0x3000 && code <= 0x30FF) ||
           (code >= 0x31F0 && code <= 0x31FF) || (code >= 0x3400 && code <= 0x9FFF) ||
           (code >= 0xF900 && code <= 0xFAFF) || code == 0x16FE3 ||
           (code >= 0x1AFF0 && code <= 0x1B16F) || (code >= 0x20000 && code <= 0x3FFFF);
}

typedef enum {
    KIND_UNKNOWN,
    KIND_SEPARATOR,
    KIND_LETTER,
    KIND_ALONE,
    KIND_MARK,
    KIND_ACCENT, /* removed */
} character_kind;

/* Of a character that is decomposed and folded already. */
static character_kind kind_of(uint32_t code)
{
    const utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
    if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME) {
        return code >= 0x0300 && code <= 0x036F ? KIND_ACCENT : KIND_MARK;
    }
    /* Letters, marks and numbers are next to each other among the categories. */
    if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO) {
        return KIND_SEPARATOR;
    }
    return is_word_alone(code) ? KIND_ALONE : KIND_LETTER;
}

/* Ends or starts a word, as a character of this kind needs. It is not a mark or an accent. */
static inline void step(splitter *self, character_kind kind)
{
    flush_marks(self->words);
    if (kind != KIND_LETTER || self->state == IN_SINGLE) {
        end_word(self);
    }
    self->state = kind == KIND_SEPARATOR ? BETWEEN_WORDS : kind == KIND_ALONE ? IN_SINGLE : IN_RUN;
}

static void add_mark(splitter *self, uint32_t code)
{
    const int combining_class = utf8proc_get_property((utf8proc_int32_t)code)->combining_class;
    self->state = self->state == BETWEEN_WORDS ? IN_RUN : self->state;
    if (combining_class != 0) {
        hold_mark(self, code, (uint64_t)combining_class);
    } else {
        flush_marks(self->words);
        fm_utf8_add(&self->words->text, code);
    }
}

/* One that becomes a separator, a word alone or a few letters, as nearly all do. */
typedef struct fm_known_character {
    uint32_t spelling; /* its UTF-8, so that it need not be decoded */
    uint8_t kind;
    uint8_t size;
    char bytes[10]; /* a Hangul syllable takes 9 */
} known_character;

static void note_part(known_character *known, uint32_t code, character_kind kind, size_t place)
{
    utf8proc_uint8_t bytes[4];
    const size_t size =
        kind == KIND_SEPARATOR ? 0 : (size_t)utf8proc_encode_char((utf8proc_int32_t)code, bytes);
    const bool fits = place == 0 ? kind != KIND_MARK
                                 : kind == KIND_LETTER && known->kind == KIND_LETTER &&
                                       known->size + size <= sizeof known->bytes;
    known->kind = (uint8_t)(fits ? kind : KIND_UNKNOWN);
    if (fits) {
        memcpy(known->bytes + known->size, bytes, size);
        known->size = (uint8_t)(known->size + size);
    }
}

static void add_unknown(splitter *self, uint32_t code, known_character *known)
{
    utf8proc_int32_t parts[FM_LONGEST_EXPANSION];
    int boundary = 0;
    const utf8proc_ssize_t count = utf8proc_decompose_char(
        (utf8proc_int32_t)code, parts, FM_LONGEST_EXPANSION,
        UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD, &boundary);
    size_t place = 0;
    for (utf8proc_ssize_t i = 0; i < FM_MIN(count, (utf8proc_ssize_t)FM_LONGEST_EXPANSION); i++) {
        const uint32_t part = (uint32_t)parts[i];
        const character_kind kind = kind_of(part);
        if (kind == KIND_ACCENT) {
            continue;
        }
        note_part(known, part, kind, place++);
        if (kind == KIND_MARK) {
            add_mark(self, part);
            continue;
        }
        step(self, kind);
        if (kind != KIND_SEPARATOR) {
            fm_utf8_add(&self->words->text, part);
        }
    }
}

/* Returns the bytes taken. */
static size_t add_slowly(splitter *self, fm_span text, uint32_t spelling, known_character *known)
{
    uint32_t code = 0;
    const size_t size = fm_utf8_decode(text, &code);
    if (size == 0) {
        step(self, KIND_LETTER);
        fm_buffer_add_byte(&self->words->text, text.data[0]);
        return 1;
    }
    *known = (known_character){.spelling = spelling};
    add_unknown(self, code, known);
    return size;
}

static inline size_t add_character(splitter *self, fm_span text)
{
    fm_word_list *words = self->words;
    const uint8_t lead = (uint8_t)text.data[0];
    const size_t size = (size_t)1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t spelling = 0;
    if (text.size >= sizeof spelling) {
        memcpy(&spelling, text.data, sizeof spelling);
    } else {
        memcpy(&spelling, text.data, text.size);
    }
    spelling = le32toh(spelling) & UINT32_MAX >> (32 - 8 * size);
    known_character *known = &words->known[spelling * UINT32_C(0x9E3779B1) >> (32 - KNOWN_BITS)];
    if (known->spelling != spelling || known->kind == KIND_UNKNOWN) {
        return add_slowly(self, text, spelling, known);
    }
    step(self, known->kind);
    if (make_room(self, 0)) {
        memcpy(words->text.data + words->text.size, known->bytes, sizeof known->bytes);
        words->text.size += known->size;
    }
    return size;
}

#define EACH_BYTE UINT64_C(0x0101010101010101)
#define TOP_BITS (0x80 * EACH_BYTE)
#define LOWER_CASE (0x20 * EACH_BYTE) /* digits have this bit already */

/* The top bit of each ASCII byte that is from `low` to `high`. */
static inline uint64_t bytes_between(uint64_t ascii, uint64_t low, uint64_t high)
{
    return (ascii + (0x80 - low) * EACH_BYTE) & ~(ascii + (0x7F - high) * EACH_BYTE) & TOP_BITS;
}

/* A bit for each letter or digit. `size` is cut at the first byte that is not ASCII. */
static inline uint64_t find_letters(const char *bytes, size_t *size)
{
    uint64_t letters = 0;
    for (size_t at = 0; at < *size; at += sizeof letters) {
        const uint64_t eight = fm_load64(bytes + at);
        const uint64_t ascii = eight & ~TOP_BITS;
        const uint64_t tops =
            bytes_between(ascii | LOWER_CASE, 'a', 'z') | bytes_between(ascii, '0', '9');
        letters |= ((tops >> 7) * UINT64_C(0x0102040810204080) >> 56) << at;
        if (eight != ascii) {
            *size = at + (size_t)__builtin_ctzll(eight & TOP_BITS) / 8;
            return letters & ((UINT64_C(1) << *size) - 1);
        }
    }
    return letters;
}

/* Adds the ASCII at the start of `size` bytes, which a readable piece follows. Returns its size. */
static inline size_t add_window(splitter *self, const char *bytes, size_t size)
{
    fm_word_list *words = self->words;
    const uint64_t letters = find_letters(bytes, &size);
    step(self, (letters & 1) != 0 ? KIND_LETTER : KIND_SEPARATOR);
    if (!make_room(self, size + 1)) {
        return size;
    }
    char *const out = words->text.data;
    uint32_t *start = words->starts + words->count;
    size_t filled = words->text.size;
    uint64_t lasts = letters & ~(letters >> 1);
    for (uint64_t firsts = letters & ~(letters << 1); firsts != 0; firsts &= firsts - 1) {
        const size_t first = (size_t)__builtin_ctzll(firsts);
        const size_t length = (size_t)__builtin_ctzll(lasts) + 1 - first;
        lasts &= lasts - 1;
        for (size_t done = 0; done < length; done += PIECE) {
            uint64_t piece[2];
            memcpy(piece, bytes + first + done, PIECE);
            piece[0] |= LOWER_CASE;
            piece[1] |= LOWER_CASE;
            memcpy(out + filled + done, piece, PIECE);
        }
        filled += length;
        out[filled++] = ' ';
        *++start = (uint32_t)filled;
    }
    /* A word that reaches the end of the window may go on. */
    const bool is_open = (letters << (WINDOW - size)) >> (WINDOW - 1) != 0;
    words->text.size = filled - is_open;
    words->count = (size_t)(start - words->starts) - is_open;
    self->state = is_open ? IN_RUN : BETWEEN_WORDS;
    return size;
}

/* The text starts with ASCII. Returns the bytes taken. */
static inline size_t add_ascii(splitter *self, fm_span text)
{
    char padded[WINDOW + 2 * PIECE];
    const char *bytes = text.data;
    if (text.size < WINDOW + PIECE) {
        memset(padded, 0, sizeof padded);
        bytes = memcpy(padded, text.data, text.size);
    }
    return add_window(self, bytes, FM_MIN(text.size, (size_t)WINDOW));
}

bool fm_word_list_add(fm_word_list *words, fm_span text, fm_error *error)
{
    if (words->known == NULL) {
        words->known = calloc((size_t)1 << KNOWN_BITS, sizeof *words->known);
    }
    splitter self = {words, BETWEEN_WORDS, words->known == NULL};
    if (make_room(&self, 0)) {
        words->starts[0] = 0;
    }
    while (text.size > 0 && !self.failed && words->text.size < UINT32_MAX) {
        /* One space between words of another script is not worth a stretch. */
        const bool is_ascii = ((text.data[0] | text.data[text.size > 1]) & 0x80) == 0;
        text = fm_span_after(text, is_ascii ? add_ascii(&self, text) : add_character(&self, text));
    }
    flush_marks(words);
    end_word(&self);
    return ((!self.failed && !words->text.failed) || fm_fail_memory(error)) &&
           (words->text.size < UINT32_MAX ||
            fm_fail(error, "the words of this text take over 4 GiB; cut it into smaller ones"));
}

uint64_t fm_word_run_hash(const fm_word_list *words, size_t first, size_t count)
{
    uint64_t hash = 0;
    fm_word_run_hashes(words, first, count, 1, &hash);
    return hash;
}

void fm_word_run_hashes(const fm_word_list *words, size_t first, size_t count, size_t runs,
                        uint64_t *hashes)
{
    for (size_t i = 0; i < runs; i++) {
        const fm_span run = fm_word_run(words, first + i, count);
        hashes[i] = XXH3_64bits(run.data, run.size);
    }
}

void fm_word_list_free(fm_word_list *words)
{
    fm_buffer_free(&words->text);
    free(words->starts);
    free(words->marks);
    free(words->known);
    *words = (fm_word_list){0};
}
