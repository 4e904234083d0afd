#include "deepmap/dedupe/finder.h"
#include "deepmap/dedupe/minhash.h"
#include "unit.h"

#include <inttypes.h>
#include <math.h>

enum {
    BANDS = 14,
    BAND_SIZE = 8,
};

static void every_kernel_gives_the_defined_values(void **state)
{
    (void)state;
    fm_random random = {1};
    uint32_t multipliers[FM_MINHASH_GROUP];
    uint64_t hashes[40];
    for (size_t round = 0; round < 2000; round++) {
        const size_t count = round % FM_COUNT(hashes);
        uint32_t before[FM_MINHASH_GROUP];
        uint32_t expected[FM_MINHASH_GROUP];
        for (size_t i = 0; i < count; i++) {
            hashes[i] = fm_random_next(&random);
        }
        for (size_t j = 0; j < FM_MINHASH_GROUP; j++) {
            multipliers[j] = (uint32_t)fm_random_next(&random);
            before[j] = expected[j] = (uint32_t)fm_random_next(&random);
            for (size_t i = 0; i < count; i++) {
                const uint32_t value = (uint32_t)(multipliers[j] * hashes[i] + (hashes[i] >> 32));
                expected[j] = FM_MIN(expected[j], value);
            }
        }
        for (const fm_minhash_kernel *kernel = fm_minhash_kernels(); kernel->name; kernel++) {
            uint32_t least[FM_MINHASH_GROUP];
            memcpy(least, before, sizeof least);
            kernel->lower(multipliers, hashes, count, least);
            assert_memory_equal(least, expected, sizeof least);
        }
    }
}

static void sign(fm_minhash *minhash, const fm_buffer *text, fm_fingerprint *bands)
{
    fm_word_list words = {0};
    fm_error error;
    require(fm_word_list_add(&words, fm_buffer_span(text), &error));
    fm_minhash_bands(minhash, &words, bands);
    fm_word_list_free(&words);
}

/* Two texts of 5-grams, 100 in all, of which the first `shared` are in both. */
static bool pair_matches(fm_minhash *minhash, fm_random *random, int shared)
{
    const fm_random start = {fm_random_next(random)};
    fm_fingerprint bands[2][BANDS];
    for (int side = 0; side < 2; side++) {
        fm_buffer text = {0};
        fm_random common = start;
        for (int i = 0; i < 4 + shared + (100 - shared) / 2; i++) {
            fm_buffer_add_format(&text, "%" PRIx64 " ",
                                 fm_random_next(i < 4 + shared ? &common : random) >> 40);
        }
        sign(minhash, &text, bands[side]);
        fm_buffer_free(&text);
    }
    bool matches = false;
    for (int i = 0; i < BANDS; i++) {
        matches |= memcmp(&bands[0][i], &bands[1][i], sizeof(fm_fingerprint)) == 0;
    }
    return matches;
}

static void the_chance_of_a_match_is_as_the_manual_says(void **state)
{
    (void)state;
    enum {
        PAIRS = 3000
    };
    static const struct {
        int shared;
        double chance;
    } rows[] = {{30, 0.001}, {50, 0.053}, {60, 0.211}, {70, 0.565}, {80, 0.924}, {90, 0.9996}};
    fm_random random = {2};
    fm_minhash minhash;
    fm_error error;
    require(fm_minhash_open(&minhash, 5, BANDS, BAND_SIZE, &error));
    for (size_t row = 0; row < FM_COUNT(rows); row++) {
        double matches = 0;
        for (int i = 0; i < PAIRS; i++) {
            matches += pair_matches(&minhash, &random, rows[row].shared);
        }
        const double chance = rows[row].chance;
        if (fabs(matches - PAIRS * chance) > 3.5 * sqrt(PAIRS * chance * (1 - chance))) {
            fail_msg("%g of pairs match at %d%%", matches / PAIRS, rows[row].shared);
        }
    }
    fm_minhash_close(&minhash);
}

enum {
    RECORDS = 60000,
    PRINTS = 3,
    VALUES = 200000,
};

/* A third of the records share one value. Every two values share the high half. */
static uint64_t value_of(uint64_t record, size_t place)
{
    const uint64_t bits = fm_random_at((fm_random){3}, record * PRINTS + place);
    return place == 0 && record > 1000 && bits % 3 == 0 ? 0 : fm_bits_below(bits, VALUES);
}

static fm_fingerprint print_of(uint64_t value, size_t place)
{
    return (fm_fingerprint){fm_random_at((fm_random){4}, value / 2 * PRINTS + place) | 1,
                            fm_random_at((fm_random){5}, value)};
}

static void find_plainly(uint64_t *expected)
{
    static uint64_t firsts[PRINTS][VALUES];
    memset(firsts, 0xFF, sizeof firsts);
    for (uint64_t record = 0; record < RECORDS; record++) {
        expected[record] = FM_NO_RECORD;
        for (size_t i = 0; i < PRINTS; i++) {
            uint64_t *first = &firsts[i][value_of(record, i)];
            expected[record] = FM_MIN(expected[record], *first);
            *first = FM_MIN(*first, record);
        }
    }
}

static void find_within(uint64_t memory, bool keeps_records, uint64_t *found)
{
    fm_finder finder = {.memory = memory, .seen.keeps_records = keeps_records};
    fm_error error;
    for (uint64_t record = 0; record < RECORDS; record++) {
        fm_fingerprint prints[PRINTS];
        for (size_t i = 0; i < PRINTS; i++) {
            prints[i] = print_of(value_of(record, i), i);
        }
        const fm_span bytes = {(const char *)prints, sizeof prints};
        require(fm_finder_make_room(&finder, record, &error));
        require(fm_finder_add(&finder, bytes, record, &found[record], &error));
    }
    assert_int_equal(finder.has_overflowed, memory < 4 << 20);
    require(!finder.has_overflowed || fm_finder_settle(&finder, &error));
    for (uint64_t record = finder.verdicts.first_record; finder.has_overflowed && record < RECORDS;
         record++) {
        require(fm_verdicts_get(&finder.verdicts, record, &found[record], &error));
    }
    fm_finder_close(&finder);
}

static void the_earliest_record_is_found_in_any_memory(void **state)
{
    (void)state;
    static uint64_t expected[RECORDS];
    static uint64_t found[RECORDS];
    static const uint64_t sizes[] = {1, 100 << 10, 1 << 20, 64 << 20};
    find_plainly(expected);
    for (size_t i = 0; i < FM_COUNT(sizes); i++) {
        memset(found, 0, sizeof found);
        find_within(sizes[i], true, found);
        assert_memory_equal(found, expected, sizeof found);
        find_within(sizes[i], false, found);
        for (size_t record = 0; record < RECORDS; record++) {
            assert_int_equal(found[record] == FM_NO_RECORD, expected[record] == FM_NO_RECORD);
        }
    }
}

enum {
    CROWD = 150000,
    RECORD_STEP_BITS = 40,
};

static bool keep_least(void *context, uint64_t record, uint64_t earlier, fm_error *error)
{
    (void)error;
    uint64_t *least = (uint64_t *)context + (record >> RECORD_STEP_BITS);
    assert_true(earlier < record);
    *least = FM_MIN(*least, earlier >> RECORD_STEP_BITS);
    return true;
}

/*
 * Far more fingerprints than the table holds fall in two buckets at every level, until `shared`
 * bytes are used up. Records are far apart, and come in the order that `stride` steps through them.
 */
static void match_crowd(uint64_t memory, unsigned shared, uint64_t stride, uint64_t *found)
{
    fm_sightings sightings;
    fm_error error;
    require(fm_sightings_open(&sightings, memory, NULL, &error));
    for (uint64_t i = 0; i < CROWD; i++) {
        const uint64_t record = i * stride % CROWD;
        const uint64_t value = value_of(record, 0);
        const fm_fingerprint print = {fm_random_at((fm_random){4}, value) | 1,
                                      fm_random_at((fm_random){5}, value) << 8 * shared |
                                          value % 2};
        require(fm_sightings_add(&sightings, print, record << RECORD_STEP_BITS, &error));
    }
    memset(found, 0xFF, CROWD * sizeof *found);
    require(fm_match_sightings(&sightings, (fm_match_taker){keep_least, found, true}, &error));
    fm_sightings_close(&sightings);
}

static void crowded_buckets_are_dealt_again_and_records_may_come_in_any_order(void **state)
{
    (void)state;
    static uint64_t firsts[VALUES];
    static uint64_t expected[CROWD];
    static uint64_t found[CROWD];
    memset(firsts, 0xFF, sizeof firsts);
    for (uint64_t record = 0; record < CROWD; record++) {
        uint64_t *first = &firsts[value_of(record, 0)];
        expected[record] = *first;
        *first = FM_MIN(*first, record);
    }
    static const uint64_t sizes[] = {1, 160 << 20, UINT64_C(1) << 50};
    static const uint64_t strides[] = {1, CROWD - 1, 7919};
    for (unsigned shared = 0; shared < 3; shared++) {
        for (size_t i = 0; i < FM_COUNT(sizes) * FM_COUNT(strides); i++) {
            match_crowd(sizes[i % FM_COUNT(sizes)], shared, strides[i / FM_COUNT(sizes)], found);
            assert_memory_equal(found, expected, sizeof found);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_gives_the_defined_values),
        cmocka_unit_test(the_chance_of_a_match_is_as_the_manual_says),
        cmocka_unit_test(the_earliest_record_is_found_in_any_memory),
        cmocka_unit_test(crowded_buckets_are_dealt_again_and_records_may_come_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
