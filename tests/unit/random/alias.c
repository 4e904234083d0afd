/* The alias table, and the exponential that tempers its weights. */
#include "unit.h"

#include "random/alias.h"
#include "random/exponential.h"

#include <float.h>
#include <math.h>

enum {
    MOST_ITEMS = 60,
};

/* The chance of each item, read off the table and not sampled. */
static void check_chances(const double *weights, size_t count)
{
    fm_alias alias;
    fm_error error;
    require(fm_alias_build(&alias, weights, count, &error));
    long double chances[MOST_ITEMS] = {0};
    long double total = 0;
    for (size_t i = 0; i < count; i++) {
        const long double share = (long double)alias.columns[i].share * 0x1p-64L;
        chances[i] += share / count;
        chances[alias.columns[i].other] += (1 - share) / count;
        total += weights[i];
    }
    for (size_t i = 0; i < count; i++) {
        assert_true(fabsl(chances[i] - weights[i] / total) < 1e-13L);
        assert_true(weights[i] > 0 || chances[i] == 0);
    }
    fm_alias_free(&alias);
}

static void chances_equal_weights(void **state)
{
    (void)state;
    fm_random random = {1};
    for (int round = 0; round < 2000; round++) {
        double weights[MOST_ITEMS];
        const size_t count = 1 + fm_random_below(&random, MOST_ITEMS);
        for (size_t i = 0; i < count; i++) {
            const uint64_t bound = UINT64_C(1) << fm_random_below(&random, round % 2 ? 60 : 3);
            weights[i] = (double)fm_random_below(&random, bound);
        }
        weights[fm_random_below(&random, count)] = 0.1;
        check_chances(weights, count);
    }
    check_chances((const double[]){DBL_MAX, DBL_MAX, 0, DBL_MIN}, 4);
}

static void draws_fit_weights(void **state)
{
    (void)state;
    const double weights[] = {500, 0, 250, 125, 100, 24, 1};
    double seen[FM_COUNT(weights)] = {0};
    fm_alias alias;
    fm_error error;
    fm_random random = {2};
    require(fm_alias_build(&alias, weights, FM_COUNT(weights), &error));
    for (int draw = 0; draw < 1000000; draw++) {
        seen[fm_alias_pick(&alias, fm_random_next(&random))]++;
    }
    double chi_square = 0;
    for (size_t i = 0; i < FM_COUNT(weights); i++) {
        const double expected = weights[i] * 1000;
        chi_square += expected > 0 ? (seen[i] - expected) * (seen[i] - expected) / expected : 0;
    }
    assert_true(seen[1] == 0);
    assert_true(chi_square < 20.52); /* 5 degrees of freedom, p = 0.001 */
    fm_alias_free(&alias);
}

static void no_weight_is_an_error(void **state)
{
    (void)state;
    for (size_t count = 0; count <= 2; count++) {
        fm_alias alias;
        fm_error error;
        assert_false(fm_alias_build(&alias, (const double[]){0, 0}, count, &error));
        assert_error(&error, "no weight is above 0");
        fm_alias_free(&alias);
    }
}

static void exponential_agrees_with_libm(void **state)
{
    (void)state;
    fm_random random = {3};
    for (int round = 0; round < 100000; round++) {
        const double reach = round % 2 ? 708 : 2;
        const double power = (fm_bits_fraction(fm_random_next(&random)) * 2 - 1) * reach;
        assert_true(fabs(fm_exact_exp(power) / exp(power) - 1) <= 2 * DBL_EPSILON);
    }
    assert_true(fm_exact_exp(0) == 1);
    assert_true(fm_exact_exp(-709) == 0);
    assert_true(fm_exact_exp(-INFINITY) == 0);
}

static void bits_give_back_their_index(void **state)
{
    (void)state;
    fm_random draws = {4};
    for (uint64_t round = 0; round < 10000; round++) {
        const fm_random random = {fm_random_next(&draws)};
        const uint64_t index = fm_random_next(&draws) >> round % 64;
        assert_true(fm_random_index_of(random, fm_random_at(random, index)) == index);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chances_equal_weights),
        cmocka_unit_test(draws_fit_weights),
        cmocka_unit_test(no_weight_is_an_error),
        cmocka_unit_test(exponential_agrees_with_libm),
        cmocka_unit_test(bits_give_back_their_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
