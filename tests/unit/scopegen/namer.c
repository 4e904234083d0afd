#include "unit.h"

#include "scopegen/names/namer.h"

#include <stdio.h>

enum {
    OPS = 300,
    NAME_ROOM = 64,
    MOST_NAMES = 1 << 14,
};

/* The rule for ops as scopegen(1) states it, with every walk made at once. */
typedef struct {
    fm_table pinned;
    fm_table names;
    unsigned counters[MOST_NAMES];
    bool taken[MOST_NAMES];
} plain_rule;

static size_t number_of(fm_table *table, const char *name)
{
    fm_error error;
    size_t number = 0;
    assert_true(fm_table_add(table, fm_span_of(name), &number, &error));
    assert_true(number < MOST_NAMES);
    return number;
}

static bool is_pinned(const plain_rule *rule, const char *name)
{
    return fm_table_find(&rule->pinned, fm_span_of(name)) != FM_NONE;
}

static void take_plainly(plain_rule *rule, const char *asked, char name[NAME_ROOM])
{
    snprintf(name, NAME_ROOM, "%s", asked);
    size_t entry = number_of(&rule->names, name);
    while (rule->taken[entry] || is_pinned(rule, name)) {
        do {
            snprintf(name, NAME_ROOM, "%s_%u", asked, ++rule->counters[entry]);
        } while (is_pinned(rule, name));
        entry = number_of(&rule->names, name);
    }
    rule->taken[entry] = true;
}

static void rust_names_are_those_of_the_plain_rule(void **state)
{
    (void)state;
    fm_random random = {1};
    for (unsigned round = 0; round < 300; round++) {
        plain_rule rule = {0};
        fm_namer namer = {.rules = FM_RULES_RUST};
        const uint64_t suffixes = 1 + fm_random_below(&random, round % 2 == 0 ? 8 : 200);
        const uint64_t rarity = 2 + fm_random_below(&random, 6);
        for (unsigned op = 0; op < OPS; op++) {
            char asked[NAME_ROOM / 2] = {"vw"[fm_random_below(&random, 2)]};
            for (size_t size = 1; size < 8 && fm_random_below(&random, rarity) == 0;) {
                size += (size_t)snprintf(asked + size, sizeof asked - size, "_%u",
                                         1 + (unsigned)fm_random_below(&random, suffixes));
            }
            fm_error error;
            if (round % 3 == 0 && fm_random_below(&random, 20) == 0) {
                number_of(&rule.pinned, asked);
                assert_true(fm_namer_pin(&namer, fm_span_of(asked), &error));
                continue;
            }
            char expected[NAME_ROOM];
            fm_span full;
            take_plainly(&rule, asked, expected);
            assert_true(
                fm_namer_take(&namer, &(fm_name_scope){0}, fm_span_of(asked), &full, &error));
            assert_true(fm_span_is(full, expected));
        }
        fm_namer_free(&namer);
        fm_table_free(&rule.pinned);
        fm_table_free(&rule.names);
    }
}

/* Reaching the limit takes seconds, so this starts close to it. */
static void the_limit_of_clashes_is_an_error(void **state)
{
    (void)state;
    fm_namer namer = {.rules = FM_RULES_RUST, .clashes = 1 << 30};
    const fm_name_scope root = {0};
    fm_error error;
    fm_span full;
    for (unsigned i = 0; i <= 1000; i++) {
        char name[NAME_ROOM];
        snprintf(name, sizeof name, "w_%u", i % 1000 + 1);
        assert_true(fm_namer_take(&namer, &root, fm_span_of(name), &full, &error));
    }
    for (unsigned i = 0; i < 1000; i++) {
        assert_true(fm_namer_take(&namer, &root, fm_span_of("w"), &full, &error));
    }
    assert_false(fm_namer_take(&namer, &root, fm_span_of("w_1"), &full, &error));
    assert_error(&error, "limit of 2^30 clashes");
    fm_namer_free(&namer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rust_names_are_those_of_the_plain_rule),
        cmocka_unit_test(the_limit_of_clashes_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
