#include "token/normalizer.h"

#include "base/vector.h"
#include "text/utf8.h"
#include "token/unicode/byte_level.h"
#include "token/unicode/character.h"

enum {
    CAPITAL_I_WITH_DOT = 0x130,
    DOT_ABOVE = 0x307,
    LONGEST_CHARACTER = 4,
    MOST_BERT_STEPS = 3,
};

static fm_normalize_step *add_step(fm_normalizer *normalizer, fm_normalize_kind kind)
{
    fm_normalize_step *step = &normalizer->steps[normalizer->count++];
    step->kind = kind;
    return step;
}

static void read_bert(fm_normalizer *normalizer, fm_token_file *file, const fm_json *node)
{
    const bool clean = fm_token_flag(file, node, "clean_text", true);
    const bool chinese = fm_token_flag(file, node, "handle_chinese_chars", true);
    const bool lower = fm_token_flag(file, node, "lowercase", true);
    fm_character_changes *changes = &add_step(normalizer, FM_NORMALIZE_CHARACTERS)->changes;
    changes->dropped = clean ? FM_CHARACTER_CONTROL : 0;
    changes->blanked = clean ? FM_CHARACTER_SPACE : 0;
    changes->spaced = chinese ? FM_CHARACTER_CHINESE : 0;
    if (fm_token_flag(file, node, "strip_accents", lower)) {
        add_step(normalizer, FM_NORMALIZE_FORM)->form = FM_FORM_NFD;
        changes = &add_step(normalizer, FM_NORMALIZE_CHARACTERS)->changes;
        changes->dropped = FM_CHARACTER_BERT_ACCENT;
    }
    changes->lowered = lower ? FM_CHARACTER_NOT_LOWER_CASE : 0;
}

static bool read_step(void *list, fm_token_file *file, const fm_json *node, fm_span type)
{
    static const char *const forms[] = {[FM_FORM_NFD] = "NFD",
                                        [FM_FORM_NFKD] = "NFKD",
                                        [FM_FORM_NFC] = "NFC",
                                        [FM_FORM_NFKC] = "NFKC"};
    fm_normalizer *normalizer = list;
    if (!fm_token_steps_fit(file, normalizer->count, MOST_BERT_STEPS)) {
        return false;
    }
    const size_t form = fm_span_index(type, forms, FM_COUNT(forms));
    if (form != FM_NONE) {
        add_step(normalizer, FM_NORMALIZE_FORM)->form = (fm_normal_form)form;
    } else if (fm_span_is(type, "BertNormalizer")) {
        read_bert(normalizer, file, node);
    } else if (fm_span_is(type, "Lowercase")) {
        add_step(normalizer, FM_NORMALIZE_CHARACTERS)->changes.lowered =
            FM_CHARACTER_NOT_LOWER_CASE;
    } else if (fm_span_is(type, "StripAccents")) {
        add_step(normalizer, FM_NORMALIZE_CHARACTERS)->changes.dropped = FM_CHARACTER_ACCENT;
    } else if (fm_span_is(type, "Strip")) {
        fm_normalize_step *step = add_step(normalizer, FM_NORMALIZE_STRIP);
        step->left = fm_token_flag(file, node, "strip_left", true);
        step->right = fm_token_flag(file, node, "strip_right", true);
    } else if (fm_span_is(type, "Replace")) {
        fm_normalize_step *step = add_step(normalizer, FM_NORMALIZE_REPLACE);
        step->content = fm_token_text(file, node, "content", NULL);
        return fm_token_pattern_read(&step->pattern, file, node);
    } else if (fm_span_is(type, "Prepend")) {
        add_step(normalizer, FM_NORMALIZE_PREPEND)->content =
            fm_token_text(file, node, "prepend", NULL);
    } else if (fm_span_is(type, "ByteLevel")) {
        add_step(normalizer, FM_NORMALIZE_BYTE_LEVEL);
    } else if (fm_span_is(type, "Precompiled")) {
        return fm_charmap_read(&add_step(normalizer, FM_NORMALIZE_CHARMAP)->map, file, node);
    } else if (fm_span_is(type, "Nmt")) {
        add_step(normalizer, FM_NORMALIZE_NMT);
    } else {
        return fm_token_file_refuse(file, "normalizer", type);
    }
    return true;
}

bool fm_normalizer_read(fm_normalizer *normalizer, fm_token_file *file, const fm_json *node)
{
    return fm_token_read_steps(file, node, "normalizers", read_step, normalizer);
}

/* Returns the size of the character. */
static size_t change_character(const fm_character_changes *changes, const char *at, fm_buffer *out)
{
    const fm_character character = fm_character_at(at);
    if (character.is & changes->dropped) {
        return character.size;
    }
    if (character.is & changes->blanked) {
        fm_buffer_add_byte(out, ' ');
    } else if (character.is & changes->spaced) {
        fm_buffer_add_byte(out, ' ');
        fm_buffer_add(out, at, character.size);
        fm_buffer_add_byte(out, ' ');
    } else if (character.is & changes->lowered) {
        fm_utf8_add(out, fm_character_lower_case(character.code));
        if (character.code == CAPITAL_I_WITH_DOT) {
            fm_utf8_add(out, DOT_ABOVE);
        }
    } else {
        fm_buffer_add(out, at, character.size);
    }
    return character.size;
}

/* Changes sixteen bytes at a time, up to the first that is not ASCII text or a line end or tab. */
static inline const char *change_ascii(const fm_character_changes *changes, const char *at,
                                       const char *end, char *room)
{
    const signed char lower = changes->lowered != 0 ? 'a' - 'A' : 0;
    const signed char blank = changes->blanked != 0 ? -1 : 0;
    for (; end - at >= FM_VECTOR_SIZE; at += FM_VECTOR_SIZE, room += FM_VECTOR_SIZE) {
        fm_vector bytes = fm_vector_load(at);
        const fm_vector spaces = (bytes == '\n') | (bytes == '\t');
        const fm_vector others = ((bytes < ' ') | (bytes == 0x7f)) & ~spaces;
        bytes |= (fm_vector)((bytes >= 'A') & (bytes <= 'Z')) & lower;
        bytes ^= (bytes ^ ' ') & spaces & blank;
        memcpy(room, &bytes, sizeof bytes);
        const uint32_t stops = fm_vector_bits(others);
        if (stops != 0) {
            return at + __builtin_ctz(stops);
        }
    }
    return at;
}

/* Copies what needs no change, or only a simple one. Returns where it stopped. */
static const char *change_simply(const fm_character_changes *changes, const char *at,
                                 const char *end, char *room)
{
    const uint32_t changed =
        changes->dropped | changes->blanked | changes->spaced | changes->lowered;
    for (const char *start = at; at < end;) {
        if ((uint8_t)*at < 0x80 &&
            (at = change_ascii(changes, at, end, room + (at - start))) == end) {
            break;
        }
        const fm_character character = fm_character_at(at);
        if ((character.is & changed) || end - at < LONGEST_CHARACTER) {
            break;
        }
        memcpy(room + (at - start), at, LONGEST_CHARACTER);
        at += character.size;
    }
    return at;
}

static fm_span change_characters(const fm_character_changes *changes, fm_span text, fm_buffer *out)
{
    const char *end = text.data + text.size;
    char *room = NULL;
    for (const char *at = text.data;
         at < end && (room = fm_buffer_reserve(out, (size_t)(end - at))) != NULL;) {
        const char *stop = change_simply(changes, at, end, room);
        out->size += (size_t)(stop - at);
        at = stop == end ? end : stop + change_character(changes, stop, out);
    }
    return fm_buffer_span(out);
}

/* Drops control characters, and makes spaces of others that cannot be seen. */
static fm_span clean_for_nmt(fm_span text, fm_buffer *out)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data; at < end;) {
        const char *stop = fm_skip_plain(at, end - 1, 0x7f, 0x7f);
        const fm_character next = fm_character_at(stop);
        const uint32_t code = next.code;
        const bool blank = code == '\t' || code == '\n' || code == '\f' || code == '\r' ||
                           code == 0x1680 || (code >= 0x200b && code <= 0x200f) || code == 0x2028 ||
                           code == 0x2029 || code == 0x2581 || code == 0xfeff || code == 0xfffd;
        const bool dropped =
            (code > 0 && code < ' ') || code == 0x7f || code == 0x8f || code == 0x9f;
        fm_buffer_add_span(out, fm_span_between(at, blank || dropped ? stop : stop + next.size));
        fm_buffer_add(out, " ", blank);
        at = stop + next.size;
    }
    return fm_buffer_span(out);
}

static fm_span strip(const fm_normalize_step *step, fm_span text)
{
    const char *end = text.data + text.size;
    const char *start =
        step->left ? fm_skip_characters(text.data, end, FM_CHARACTER_SPACE) : text.data;
    return fm_span_between(start, step->right ? fm_skip_spaces_back(start, end) : end);
}

static bool apply(const fm_normalize_step *step, fm_normalizing *scratch, fm_span *text,
                  fm_buffer *out, fm_error *error)
{
    switch (step->kind) {
    case FM_NORMALIZE_FORM:
        *text = fm_to_normal_form(step->form, *text, out, &scratch->codes);
        break;
    case FM_NORMALIZE_CHARACTERS:
        *text = change_characters(&step->changes, *text, out);
        break;
    case FM_NORMALIZE_STRIP:
        *text = strip(step, *text);
        break;
    case FM_NORMALIZE_REPLACE:
        if (!fm_token_pattern_replace(&step->pattern, &scratch->matcher, *text, step->content, out,
                                      error)) {
            return false;
        }
        *text = fm_buffer_span(out);
        break;
    case FM_NORMALIZE_PREPEND:
        fm_buffer_add_span(out, step->content);
        fm_buffer_add_span(out, *text);
        *text = fm_buffer_span(out);
        break;
    case FM_NORMALIZE_BYTE_LEVEL:
        *text = fm_byte_level_spell(*text, out);
        break;
    case FM_NORMALIZE_CHARMAP:
        *text = fm_charmap_apply(&step->map, *text, out);
        break;
    case FM_NORMALIZE_NMT:
        *text = clean_for_nmt(*text, out);
        break;
    }
    return fm_buffer_check(out, error);
}

bool fm_normalize(const fm_normalizer *normalizer, fm_normalizing *scratch, fm_span *text,
                  fm_error *error)
{
    size_t turn = 0;
    for (size_t i = 0; i < normalizer->count && text->size > 0; i++) {
        fm_buffer *out = &scratch->texts[turn];
        fm_buffer_clear(out);
        if (!apply(&normalizer->steps[i], scratch, text, out, error)) {
            return false;
        }
        turn ^= out->size > 0;
    }
    return true;
}

bool fm_normalizer_keeps_start(const fm_normalizer *normalizer)
{
    for (size_t i = 0; i < normalizer->count; i++) {
        const fm_normalize_step *step = &normalizer->steps[i];
        if (step->kind == FM_NORMALIZE_CHARMAP ||
            (step->kind == FM_NORMALIZE_STRIP && step->right && !step->left) ||
            (step->kind == FM_NORMALIZE_REPLACE && fm_utf8_length(step->pattern.literal) != 1)) {
            return false;
        }
    }
    return true;
}

void fm_normalizer_free(fm_normalizer *normalizer)
{
    for (size_t i = 0; i < normalizer->count; i++) {
        fm_token_pattern_free(&normalizer->steps[i].pattern);
    }
}

void fm_normalizing_free(fm_normalizing *scratch)
{
    fm_buffer_free(&scratch->texts[0]);
    fm_buffer_free(&scratch->texts[1]);
    fm_buffer_free(&scratch->codes);
    fm_pattern_matcher_free(&scratch->matcher);
}
