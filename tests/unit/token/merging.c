/* Byte-pair merging against the plainest way to do it, on seeded merges in any order. */
#include "unit.h"

#include "token/model/merging.h"
#include "json/scan.h"

#include <stdio.h>

enum {
    LETTERS = 3,
    TOKENS = LETTERS + 40,
    LONGEST_TOKEN = 12,
    MERGES = 70,
    LONGEST_SEGMENT = 600,
};

typedef struct {
    char texts[TOKENS][2 * LONGEST_TOKEN];
    uint32_t count;
    uint32_t merges[MERGES][3];
    uint32_t first_id;
} rules;

static uint32_t number_of(rules *made, const char *text)
{
    uint32_t number = 0;
    while (number < made->count && strcmp(made->texts[number], text) != 0) {
        number++;
    }
    if (number == made->count && number < TOKENS) {
        snprintf(made->texts[made->count++], sizeof made->texts[0], "%s", text);
    }
    return number;
}

/* A pair may come twice, and a merge may come before those that make its halves. */
static void make_rules(rules *made, fm_random *random)
{
    for (int i = 0; i < LETTERS; i++) {
        number_of(made, (char[]){(char)('a' + i), '\0'});
    }
    for (size_t count = 0; count < MERGES;) {
        const uint32_t left =
            (uint32_t)fm_random_below(random, 1 + fm_random_below(random, made->count));
        const uint32_t right = (uint32_t)fm_random_below(random, made->count);
        char joined[4 * LONGEST_TOKEN];
        const int size =
            snprintf(joined, sizeof joined, "%s%s", made->texts[left], made->texts[right]);
        const uint32_t result = size <= LONGEST_TOKEN ? number_of(made, joined) : TOKENS;
        if (result < TOKENS) {
            const size_t place = fm_random_below(random, count + 1);
            memmove(made->merges[count++], made->merges[place], sizeof made->merges[0]);
            memcpy(made->merges[place], (uint32_t[]){left, right, result}, sizeof made->merges[0]);
        }
    }
}

static void write_rules(const rules *made, fm_buffer *json)
{
    for (uint32_t i = 0; i < made->count; i++) {
        fm_buffer_add_format(json, "%s\"%s\":%u", i == 0 ? "[{" : ",", made->texts[i],
                             made->first_id + i);
    }
    for (size_t i = 0; i < MERGES; i++) {
        fm_buffer_add_format(json, i % 2 ? "%s\"%s %s\"" : "%s[\"%s\",\"%s\"]",
                             i == 0 ? "},[" : ",", made->texts[made->merges[i][0]],
                             made->texts[made->merges[i][1]]);
    }
    fm_buffer_add_text(json, "]]");
}

static size_t rank_of(const rules *made, const uint32_t *pair)
{
    for (size_t rank = MERGES; rank-- > 0;) {
        if (made->merges[rank][0] + made->first_id == pair[0] &&
            made->merges[rank][1] + made->first_id == pair[1]) {
            return rank;
        }
    }
    return MERGES;
}

static size_t merge_plainly(const rules *made, uint32_t *ids, size_t count)
{
    for (;; count--) {
        size_t best = 0;
        size_t best_rank = MERGES;
        for (size_t i = 0; i + 1 < count; i++) {
            const size_t rank = rank_of(made, ids + i);
            best = rank < best_rank ? i : best;
            best_rank = FM_MIN(rank, best_rank);
        }
        if (best_rank == MERGES) {
            return count;
        }
        memmove(ids + best, ids + best + 1, (count - best - 1) * sizeof *ids);
        ids[best] = made->merges[best_rank][2] + made->first_id;
    }
}

static void check_segments(const rules *made, const fm_merges *merges, fm_random *random)
{
    static const size_t sizes[] = {0,  1,  2,  3,   7,   14,  15,
                                   16, 31, 60, 100, 254, 255, LONGEST_SEGMENT};
    uint32_t ids[FM_COUNT(sizes) * LONGEST_SEGMENT];
    uint32_t expected[FM_COUNT(ids)];
    fm_id_range ranges[FM_COUNT(sizes)];
    for (size_t i = 0; i < FM_COUNT(ids); i++) {
        ids[i] = expected[i] = made->first_id + (uint32_t)fm_random_below(random, LETTERS);
    }
    for (size_t i = 0; i < FM_COUNT(sizes); i++) {
        ranges[i] = (fm_id_range){i * LONGEST_SEGMENT, sizes[i]};
    }
    fm_merging scratch = {0};
    require(fm_merges_apply(merges, &scratch, ids, ranges, FM_COUNT(ranges)));
    for (size_t i = 0; i < FM_COUNT(sizes); i++) {
        const size_t count = merge_plainly(made, expected + ranges[i].start, sizes[i]);
        assert_int_equal(ranges[i].count, count);
        assert_memory_equal(ids + ranges[i].start, expected + ranges[i].start, count * sizeof *ids);
    }
    assert_true(ranges[FM_COUNT(sizes) - 1].count < LONGEST_SEGMENT);
    fm_merging_free(&scratch);
}

static void short_and_long_segments_merge_by_rank_and_then_from_the_left(void **state)
{
    (void)state;
    fm_random random = {1};
    for (uint32_t round = 0; round < 20; round++) {
        rules made = {.first_id = round % 2 ? 0 : FM_LOW_IDS - 2};
        make_rules(&made, &random);
        fm_buffer json = {0};
        write_rules(&made, &json);
        fm_error error;
        fm_scanner scanner = {0};
        const fm_json *both = fm_json_parse(&scanner, fm_buffer_span(&json), &error);
        require(both != NULL);
        fm_arena arena = {0};
        fm_token_file file = {.arena = &arena, .error = &error};
        fm_token_vocabulary vocabulary = {0};
        fm_merges merges = {0};
        require(fm_token_vocabulary_read(&vocabulary, &file, both + 1));
        require(fm_merges_read(&merges, &file, fm_json_after(both + 1), &vocabulary, 0));
        check_segments(&made, &merges, &random);
        fm_token_vocabulary_free(&vocabulary);
        fm_buffer_free(&file.scratch);
        fm_arena_free(&arena);
        fm_scanner_free(&scanner);
        fm_buffer_free(&json);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_and_long_segments_merge_by_rank_and_then_from_the_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
