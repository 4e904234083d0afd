#include "token/model/unigram.h"

#include "text/decimal.h"
#include "token/unicode/character.h"

#include <float.h>
#include <math.h>

enum {
    UNKNOWN_PENALTY = 10,
    AT_ONCE = 64, /* look-ups that wait for memory together */
};

/*
 * The reference rounds twice: the digits that fit 64 bits, and then those times a power of ten. A
 * quarter of T5's scores are not the nearest double for it, and near ties depend on that.
 */
static double read_score(fm_span text)
{
    fm_decimal number;
    fm_decimal_parse(text, '.', &number);
    int64_t written = (int64_t)number.whole.size + (int64_t)number.fraction.size;
    for (const char *at = number.whole.data; number.count > 0 && at < number.digits.data; at++) {
        written -= *at == '0';
    }
    uint64_t digits = 0;
    int64_t taken = 0;
    for (; taken < written && number.count > 0; taken++) {
        const unsigned digit = (unsigned)(fm_decimal_digit(&number, taken) - '0');
        if (digits > (UINT64_MAX - digit) / 10) {
            break;
        }
        digits = digits * 10 + digit;
    }
    const double power = digits == 0 ? 0 : (double)(number.point - taken);
    const double size = power >= 0 ? (double)digits * pow(10, power)
                                   : (double)digits / pow(10, FM_MIN(-power, DBL_MAX_10_EXP)) /
                                         pow(10, FM_MAX(-power - DBL_MAX_10_EXP, 0));
    return number.is_negative ? -size : size;
}

bool fm_unigram_read(fm_unigram *unigram, fm_token_file *file, const fm_json *list,
                     const fm_token_vocabulary *vocabulary)
{
    double *score = unigram->scores = fm_token_allocate(file, list->count * sizeof *score);
    if (score == NULL) {
        return false;
    }
    double least = INFINITY;
    FM_JSON_EACH_ELEMENT(pair, list) {
        *score = read_score(fm_json_text(pair + 2));
        least = FM_MIN(least, *score);
        score++;
    }
    unigram->unknown_score = least - UNKNOWN_PENALTY;
    return fm_token_hints_make(&unigram->hints, file, vocabulary);
}

/* Bytes of the segment that may be a token. */
typedef struct {
    fm_vocabulary_search search;
    size_t start;
    uint32_t size;
    bool is_character;
} candidate;

typedef struct {
    const fm_unigram *unigram;
    const fm_token_vocabulary *vocabulary;
    const char *segment;
    fm_special_guard *guard;
    fm_unigram_step *steps; /* by where they end; the size is 0 until one does */
    size_t count;
    candidate *waiting;
} cutting;

static void weigh_candidates(cutting *self)
{
    for (const candidate *next = self->waiting; next < self->waiting + self->count; next++) {
        const fm_span text = {self->segment + next->start, next->size};
        const uint32_t id = fm_guard_id(
            self->guard, fm_token_vocabulary_finish(self->vocabulary, &next->search, text));
        if (id == FM_NO_TOKEN && !next->is_character) {
            continue;
        }
        const double score =
            self->steps[next->start].score +
            (id == FM_NO_TOKEN ? self->unigram->unknown_score : self->unigram->scores[id]);
        fm_unigram_step *step = &self->steps[next->start + next->size];
        if (step->size == 0 || score > step->score) {
            *step = (fm_unigram_step){score, id, next->size};
        }
    }
    self->count = 0;
}

static inline void offer(cutting *self, size_t start, size_t size, bool is_character)
{
    const fm_span text = {self->segment + start, size};
    candidate *next = &self->waiting[self->count++];
    next->search = fm_token_vocabulary_start(self->vocabulary, text, sizeof(fm_text_key));
    next->start = start;
    next->size = (uint32_t)size;
    next->is_character = is_character;
    if (self->count == AT_ONCE) {
        weigh_candidates(self);
    }
}

void fm_unigram_cut(const fm_unigram *unigram, const fm_token_vocabulary *vocabulary,
                    fm_span segment, fm_special_guard *guard, fm_unigram_step *steps)
{
    candidate waiting[AT_ONCE];
    cutting self = {unigram, vocabulary, segment.data, guard, steps, .waiting = waiting};
    memset(steps, 0, (segment.size + 1) * sizeof *steps);
    for (size_t start = 0, first = 0; start < segment.size; start += first) {
        first = fm_character_at(segment.data + start).size;
        offer(&self, start, first, true);
        const size_t longest = FM_MIN(segment.size - start, vocabulary->longest);
        uint64_t hash = 0;
        uint8_t hint = FM_MAY_START_TOKEN;
        for (size_t size = 1; size <= longest && (hint & FM_MAY_START_TOKEN); size++) {
            hint = *fm_token_hint(&unigram->hints, &hash, segment.data[start + size - 1]);
            if ((hint & FM_MAY_BE_TOKEN) && size > first) {
                offer(&self, start, size, false);
            }
        }
    }
    weigh_candidates(&self);
    fm_unigram_step last = steps[segment.size];
    for (size_t at = segment.size; at > 0;) {
        at -= last.size;
        const fm_unigram_step before = steps[at];
        steps[at] = last;
        last = before;
    }
}
