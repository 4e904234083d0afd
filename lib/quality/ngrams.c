/*
 * The measures of n-grams. One can be repeated only if its first n - 1 tokens are, so each length
 * looks only at the places that the one before left, and in prose those are soon few.
 */
#include "quality/parts.h"

enum {
    LONGEST_TOP = 4, /* above this, all the repeats are measured, and not the commonest */
};

static uint64_t extend(uint64_t hash, uint64_t token)
{
    return (hash << 23 | hash >> 41) * UINT64_C(0x9E3779B97F4A7C15) + token;
}

static size_t characters_at(const fm_quality *quality, size_t place, size_t n)
{
    return quality->tokens.starts[place + n] - quality->tokens.starts[place];
}

/* Of those that are equally common the first wins, so with no repeat it is the text's first. */
static size_t top_characters(const fm_quality *quality, size_t n)
{
    size_t count = quality->tokens.count >= n;
    size_t place = 0;
    for (size_t i = 0; i < quality->copies.count; i++) {
        if (quality->copies.items[i].count > count) {
            count = quality->copies.items[i].count;
            place = quality->places[i];
        }
    }
    return count == 0 ? 0 : count * (characters_at(quality, place, n) + n - 1);
}

/*
 * Goes from the start, and jumps over an n-gram that it has met before. Those that start inside a
 * jump are not met. The top bit of a first item's count says that its n-gram has been.
 */
static size_t repeated_characters(fm_quality *quality, size_t n)
{
    const uint32_t met = UINT32_C(1) << 31;
    fm_copy *items = quality->copies.items;
    size_t characters = 0;
    size_t next = 0;
    for (size_t i = 0; i < quality->copies.count; i++) {
        uint32_t *count = &items[items[i].first].count;
        const size_t place = quality->places[i];
        if (place >= next && (*count & met) != 0) {
            characters += characters_at(quality, place, n);
            next = place + n;
        } else if (place >= next && *count > 1) {
            *count |= met;
        }
    }
    return characters;
}

/* Moves the hashes and places of the repeated n-grams to the front, and returns how many. */
static size_t keep_repeated(fm_quality *quality)
{
    fm_copy *items = quality->copies.items;
    size_t kept = 0;
    for (size_t i = 0; i < quality->copies.count; i++) {
        items[kept].hash = items[i].hash;
        quality->places[kept] = quality->places[i];
        kept += items[items[i].first].count > 1;
    }
    return kept;
}

bool fm_measure_ngrams(fm_quality *quality, size_t longest, size_t length, fm_error *error)
{
    const fm_quality_tokens *tokens = &quality->tokens;
    fm_copies *copies = &quality->copies;
    size_t count = tokens->count;
    if (count > INT32_MAX) {
        return fm_fail(error, "this text has over 2^31 words; cut it into smaller ones");
    }
    if (!FM_RESERVE(quality->places, quality->place_capacity, count)) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        quality->places[i] = (uint32_t)i;
    }
    for (size_t n = 2; n <= longest; n++) {
        if (!fm_copies_start(copies, count, error)) {
            return false;
        }
        for (size_t i = 0; i < count && quality->places[i] + n <= tokens->count; i++) {
            const uint64_t so_far = n == 2 ? tokens->hashes[i] : copies->items[i].hash;
            fm_copies_add(copies, extend(so_far, tokens->hashes[quality->places[i] + n - 1]));
        }
        quality->values[FM_MEASURE_2GRAM + n - 2] = fm_share(
            n <= LONGEST_TOP ? top_characters(quality, n) : repeated_characters(quality, n),
            length);
        count = keep_repeated(quality);
    }
    return true;
}
