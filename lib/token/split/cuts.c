#include "token/split/cuts.h"

#include "token/unicode/byte_level.h"
#include "token/unicode/character.h"

#include <endian.h>

enum {
    CUT_BEFORE = 1,
    CUT_BETWEEN = 2,
    STRIDE = 60,
    NUMERIC = FM_CHARACTER_NUMBER | FM_CHARACTER_DIGIT,
};

/* What the splitter does, from the step where the cuts hold. */
typedef struct {
    fm_known_pattern pattern; /* FM_KNOWN_NONE if it drops white space */
    bool numbers_apart;       /* digits, and perhaps Chinese and Japanese, are split off first */
    bool punctuation_apart;
    bool marks_spaces; /* Metaspace, which starts a segment at each space and does nothing else */
    uint32_t starting[FM_BYTE_COUNT]; /* all properties of characters that start with each byte */
    uint32_t ending[FM_BYTE_COUNT];
} splitting;

static size_t pair_of(unsigned first, unsigned second)
{
    return first | second << 8;
}

static void survey_bytes(splitting *how)
{
    for (uint32_t code = 0; code < 0x10000; code++) {
        const uint32_t first = code < 0x80    ? code
                               : code < 0x800 ? 0xc0 | code >> 6
                                              : 0xe0 | code >> 12;
        how->starting[first] |= fm_character_properties(code);
        how->ending[code < 0x80 ? code : 0x80 | (code & 0x3f)] |= fm_character_properties(code);
    }
    for (unsigned first = 0xf0; first < FM_BYTE_COUNT; first++) {
        how->starting[first] = ~(uint32_t)FM_CHARACTER_SPACE;
    }
}

/* Whether the known pattern starts a segment between two bytes, whatever is around them. */
static bool pattern_parts(const splitting *how, unsigned first, unsigned second)
{
    const uint32_t before = how->ending[first];
    const uint32_t after = how->starting[second];
    const bool gpt2 = how->pattern == FM_KNOWN_GPT2;
    const bool o200k = how->pattern == FM_KNOWN_O200K;
    if (before & FM_CHARACTER_SPACE) {
        return !gpt2 && (first == '\n' || first == '\r') && !(after & FM_CHARACTER_SPACE) &&
               !((o200k || how->pattern == FM_KNOWN_TEKKEN) && second == '/');
    }
    if (second == ' ' || (gpt2 && second < 0x80 && (after & FM_CHARACTER_SPACE))) {
        return true;
    }
    if (first >= 0x80 || second >= 0x80) {
        return false;
    }
    if (before & FM_CHARACTER_LETTER) {
        return !(after & FM_CHARACTER_LETTER) && !(o200k && second == '\'');
    }
    if (before & FM_CHARACTER_NUMBER) {
        return !(after & FM_CHARACTER_NUMBER) || how->pattern == FM_KNOWN_QWEN ||
               how->pattern == FM_KNOWN_QWEN35 || how->pattern == FM_KNOWN_TEKKEN;
    }
    return (after & FM_CHARACTER_NUMBER) ||
           (gpt2 && first != '\'' && (after & FM_CHARACTER_LETTER));
}

static bool spaces_part(const splitting *how, unsigned first, unsigned second)
{
    const uint32_t before = first < 0x80 ? how->ending[first] : 0;
    const uint32_t after = second < 0x80 ? how->starting[second] : 0;
    return !(before & FM_CHARACTER_SPACE) &&
           ((after & FM_CHARACTER_SPACE) ||
            (how->punctuation_apart && ((before | after) & FM_CHARACTER_PUNCTUATION)));
}

/* The last space before a word goes with the word. */
static bool leads_word(const splitting *how, unsigned first, unsigned second)
{
    const uint32_t apart = how->numbers_apart ? NUMERIC | FM_CHARACTER_CHINESE : 0;
    const bool any_space = how->pattern == FM_KNOWN_GPT2 || how->pattern == FM_KNOWN_NONE;
    return (first == ' ' || first == '\t' || (any_space && first == '\n')) &&
           !(how->starting[second] & (FM_CHARACTER_SPACE | apart));
}

static void plan_from_splitting(fm_cuts *cuts, splitting *how)
{
    if (how->marks_spaces) {
        memset(&cuts->pairs[pair_of(0, ' ')], CUT_BETWEEN, FM_BYTE_COUNT);
        return;
    }
    survey_bytes(how);
    for (unsigned second = 0; second < FM_BYTE_COUNT; second++) {
        for (unsigned first = 0; first < 0xc0 && !fm_continues_character((char)second); first++) {
            const bool between = how->pattern == FM_KNOWN_NONE ? spaces_part(how, first, second)
                                                               : pattern_parts(how, first, second);
            cuts->pairs[pair_of(first, second)] =
                (uint8_t)((leads_word(how, first, second) ? CUT_BEFORE : 0) |
                          (between ? CUT_BETWEEN : 0));
        }
    }
}

static bool isolates(const fm_split_step *step)
{
    return step->kind == FM_SPLIT_AT_PATTERN && step->behavior == FM_MATCH_ISOLATED;
}

static bool parts_numbers(const fm_split_step *step)
{
    return step->pattern.property == FM_CHARACTER_DIGIT ||
           (isolates(step) && step->pattern.known == FM_KNOWN_THREE_DIGITS);
}

/* Whether the steps from `step` on start with some that we know the cuts of. */
static bool recognize(const fm_split_step *step, const fm_split_step *end, splitting *how)
{
    if (step->kind == FM_SPLIT_MARK_SPACES) {
        how->marks_spaces = !step->keeps_spaces && step + 1 < end && !step[1].invert &&
                            step[1].behavior == FM_MATCH_WITH_NEXT &&
                            fm_span_equal(step[1].pattern.literal, step->mark);
        return how->marks_spaces;
    }
    if ((step->pattern.property == FM_CHARACTER_SPACE && step->behavior == FM_MATCH_REMOVED) ||
        step->pattern.known == FM_KNOWN_WORDS) {
        how->punctuation_apart = step->pattern.known == FM_KNOWN_NONE && step + 1 < end &&
                                 isolates(step + 1) &&
                                 step[1].pattern.property == FM_CHARACTER_PUNCTUATION;
        return true;
    }
    how->numbers_apart = parts_numbers(step);
    if (how->numbers_apart && ++step < end && isolates(step) &&
        step->pattern.known == FM_KNOWN_HAN_AND_KANA) {
        step++;
    }
    if (step == end || !isolates(step)) {
        return false;
    }
    how->pattern = step->pattern.known;
    switch (how->pattern) {
    case FM_KNOWN_GPT2:
    case FM_KNOWN_LLAMA3:
    case FM_KNOWN_QWEN:
    case FM_KNOWN_QWEN35:
    case FM_KNOWN_TEKKEN:
    case FM_KNOWN_O200K:
        return true;
    case FM_KNOWN_DEEPSEEK:
        return how->numbers_apart; /* alone, it leaves digits joined to other unmatched text */
    default:
        return false;
    }
}

/* No merge can cross between two characters that stand together in no token. */
static void plan_from_vocabulary(fm_cuts *cuts, const fm_token_vocabulary *vocabulary,
                                 fm_span space)
{
    for (unsigned second = 0; second < FM_BYTE_COUNT; second++) {
        memset(&cuts->pairs[pair_of(0, second)],
               fm_continues_character((char)second) ? 0 : CUT_BETWEEN, FM_BYTE_COUNT);
    }
    for (size_t i = 0; i < vocabulary->count; i++) {
        uint8_t before[2] = {0};
        for (fm_span rest = vocabulary->tokens[i].text; rest.size > 0;) {
            const fm_span character = {rest.data, fm_character_at(rest.data).size};
            const bool is_space = fm_span_equal(character, space);
            const uint8_t first = (uint8_t)character.data[0];
            const uint8_t last = (uint8_t)character.data[character.size - 1];
            for (size_t j = 0; rest.size < vocabulary->tokens[i].text.size && j < FM_COUNT(before);
                 j++) {
                cuts->pairs[pair_of(before[j], first)] = 0;
                cuts->pairs[pair_of(before[j], is_space ? ' ' : first)] = 0;
            }
            before[0] = last;
            before[1] = is_space ? ' ' : last;
            rest = fm_span_after(rest, character.size);
        }
    }
}

/*
 * GPT-2's pattern splits each side of a cut as it would the whole, if neither character is a space
 * or an apostrophe. So text that the vocabulary knows little of falls into a few short words.
 */
static void plan_within_words(fm_cuts *cuts, const splitting *how,
                              const fm_token_vocabulary *vocabulary)
{
    uint64_t *joined = cuts->joined;
    for (size_t i = 0; i < vocabulary->count; i++) {
        const fm_span text = vocabulary->tokens[i].text;
        const char *end = text.data + text.size;
        /* Most tokens are ASCII after their first character, and hold no pair that matters. */
        const bool is_word = fm_span_starts_with(text, "\u0120");
        if (fm_skip_ascii(text.data + (is_word ? 2 : 0), end) == end) {
            continue;
        }
        unsigned before = ' ';
        for (const char *at = text.data; at < end; at += fm_character_at(at).size) {
            const uint8_t byte = fm_spelt_byte(fm_character_at(at).code);
            joined[pair_of(before, byte) / 64] |= UINT64_C(1) << before % 64;
            before = byte;
        }
    }
    for (unsigned second = 0; second < FM_BYTE_COUNT; second++) {
        if (fm_continues_character((char)second) || second == '\'' ||
            (second < 0x80 && (how->starting[second] & FM_CHARACTER_SPACE))) {
            continue;
        }
        for (unsigned first = second < 0x80 ? 0x80 : 0; first < 0xc0; first++) {
            if (!(how->ending[first] & FM_CHARACTER_SPACE) &&
                !(joined[pair_of(first, second) / 64] >> first % 64 & 1)) {
                cuts->pairs[pair_of(first, second)] |= CUT_BETWEEN;
            }
        }
    }
}

void fm_cuts_plan(fm_cuts *cuts, const fm_splitter *splitter, const fm_token_model *model,
                  fm_span space)
{
    const fm_split_step *end = splitter->steps + splitter->count;
    bool splits = false;
    for (unsigned byte = 0; byte < FM_BYTE_COUNT; byte++) {
        for (unsigned bits = byte; bits != 0; bits &= bits - 1) {
            cuts->places[byte][cuts->counts[byte]++] = (uint16_t)__builtin_ctz(bits);
        }
    }
    cuts->step = FM_NONE;
    for (const fm_split_step *step = end; step-- > splitter->steps;) {
        splitting how = {0};
        splits |= step->kind == FM_SPLIT_AT_PATTERN;
        if (step->prepend == FM_PREPEND_FIRST) {
            break; /* a word's ids would depend on where it stands */
        }
        if (recognize(step, end, &how)) {
            cuts->step = (size_t)(step - splitter->steps);
        }
    }
    if (cuts->step != FM_NONE) {
        splitting how = {0};
        recognize(splitter->steps + cuts->step, end, &how);
        plan_from_splitting(cuts, &how);
        const size_t known_steps = how.punctuation_apart ? 2 : 1;
        cuts->segments_are_words =
            cuts->step + known_steps == splitter->count &&
            (how.pattern == FM_KNOWN_NONE || fm_known_pattern_covers(how.pattern));
        if (how.pattern == FM_KNOWN_GPT2 && cuts->step + 1 == splitter->count &&
            model->reads_bytes && !model->ignore_merges && !model->vocabulary.shares_ids) {
            plan_within_words(cuts, &how, &model->vocabulary);
        }
    } else if (!splits && fm_token_model_is_local(model)) {
        cuts->step = splitter->count;
        plan_from_vocabulary(cuts, &model->vocabulary, space);
    }
}

static inline uint64_t pair_cuts(const fm_cuts *cuts, const char *at)
{
    uint16_t pair = 0;
    memcpy(&pair, at, sizeof pair);
    return cuts->pairs[le16toh(pair)];
}

/*
 * Bit n is a cut n bytes on. Reads STRIDE + 2 bytes. Every other pair's two bits do not overlap, so
 * shifting and adding them is one instruction.
 */
static inline uint64_t stride_cuts(const fm_cuts *cuts, const char *at)
{
    uint64_t even = pair_cuts(cuts, at + STRIDE);
    uint64_t odd = 0;
#pragma GCC unroll 32
    for (int i = STRIDE - 2; i >= 0; i -= 2) {
        even = even * 4 + pair_cuts(cuts, at + i);
        odd = odd * 4 + pair_cuts(cuts, at + i + 1);
    }
    return even | odd << 1;
}

static uint64_t last_cuts(const fm_cuts *cuts, fm_span rest)
{
    uint64_t bits = (uint64_t)1 << rest.size;
    for (size_t i = 0; i + 1 < rest.size; i++) {
        bits |= pair_cuts(cuts, rest.data + i) << i;
    }
    return bits;
}

size_t fm_cuts_find(const fm_cuts *cuts, fm_span text, size_t from, uint16_t found[FM_CUTS_ROOM])
{
    const fm_span rest = fm_span_after(text, from);
    uint16_t *next = found;
    for (size_t at = 0; at < FM_CUTS_AT_ONCE && at < rest.size; at += STRIDE) {
        uint64_t bits = rest.size - at >= STRIDE + 2 ? stride_cuts(cuts, rest.data + at)
                                                     : last_cuts(cuts, fm_span_after(rest, at));
        bits &= ((uint64_t)1 << (STRIDE + 1)) - 2;
        /* Writing too many spares a branch that cannot be predicted. */
        fm_cut_places base = (fm_cut_places){0} + (uint16_t)at;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, bits >>= 8, base += 8) {
            const fm_cut_places places = cuts->places[bits & UINT8_MAX] + base;
            memcpy(next, &places, sizeof places);
            next += cuts->counts[bits & UINT8_MAX];
        }
    }
    return (size_t)(next - found);
}
