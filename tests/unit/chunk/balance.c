/* Balancing splits, against trying every allocation. */
#include "unit.h"

#include "chunk/split/balance.h"

#include <math.h>

enum {
    SPLITS = 3,
    MOST_KINDS = 400,
};

typedef struct {
    fm_shares shares;
    fm_split_part portions[MOST_KINDS][2];
    fm_kind kinds[MOST_KINDS];
    size_t count;
    size_t strata;
    uint64_t taken[MOST_KINDS][SPLITS];
} example;

static void balance(example *data, fm_random *random)
{
    static const char *const weights[] = {"a=80,b=10,c=10", "a=1,b=1,c=1", "a=5,b=0,c=2",
                                          "a=13,b=29,c=7"};
    fm_error error;
    require(fm_shares_parse(&data->shares, weights[fm_random_below(random, FM_COUNT(weights))],
                            &error));
    require(fm_balance(
        &(fm_balance_problem){&data->shares, data->kinds, data->count, data->strata, false}, random,
        data->taken[0], &error));
    for (size_t kind = 0; kind < data->count; kind++) {
        assert_int_equal(data->taken[kind][0] + data->taken[kind][1] + data->taken[kind][2],
                         data->kinds[kind].count);
    }
}

static double squared_error(const example *data)
{
    double held[SPLITS][2] = {0};
    double all[2] = {0};
    for (size_t kind = 0; kind < data->count; kind++) {
        for (size_t i = 0; i < SPLITS * data->strata; i++) {
            const size_t split = i % SPLITS;
            const size_t stratum = i / SPLITS;
            const double records =
                (double)(data->taken[kind][split] * data->portions[kind][stratum].records);
            held[split][stratum] += records;
            all[stratum] += records;
        }
    }
    uint64_t sizes[SPLITS];
    double error = 0;
    fm_shares_apportion(&data->shares, (uint64_t)(all[0] + all[1]), sizes);
    for (size_t split = 0; split < SPLITS; split++) {
        const double share = (double)data->shares.weights[split] / (double)data->shares.total;
        error += pow(held[split][0] + held[split][1] - (double)sizes[split], 2);
        if (data->strata > 1) {
            error +=
                pow(held[split][0] - share * all[0], 2) + pow(held[split][1] - share * all[1], 2);
        }
    }
    return error;
}

static double least_error(example *data, size_t kind)
{
    if (kind == data->count) {
        return squared_error(data);
    }
    double least = INFINITY;
    for (size_t split = 0; split < SPLITS; split++) {
        if (data->shares.weights[split] > 0) {
            memset(data->taken[kind], 0, sizeof data->taken[kind]);
            data->taken[kind][split] = 1;
            least = fmin(least, least_error(data, kind + 1));
        }
    }
    return least;
}

static void a_few_groups_are_split_as_well_as_they_can_be(void **state)
{
    (void)state;
    static example data;
    fm_random random = {1};
    for (size_t round = 0; round < 150; round++) {
        data.count = 1 + round % 8;
        data.strata = 1 + fm_random_below(&random, 2);
        for (size_t kind = 0; kind < data.count; kind++) {
            data.kinds[kind] = (fm_kind){data.portions[kind], data.strata, 0, 1};
            for (size_t i = 0; i < data.strata; i++) {
                data.portions[kind][i] = (fm_split_part){i, 2 + fm_random_below(&random, 60)};
                data.kinds[kind].size += data.portions[kind][i].records;
            }
        }
        balance(&data, &random);
        const double found = squared_error(&data);
        require(found <= least_error(&data, 0) + 1e-3);
    }
}

static void single_records_give_exact_sizes_and_round_each_stratum(void **state)
{
    (void)state;
    static example data;
    fm_random random = {2};
    for (size_t round = 0; round < 300; round++) {
        uint64_t records = 0;
        data.count = data.strata = 1 + fm_random_below(&random, round % 10 == 0 ? MOST_KINDS : 6);
        for (size_t kind = 0; kind < data.count; kind++) {
            data.portions[kind][0] = (fm_split_part){kind, 1};
            data.kinds[kind] =
                (fm_kind){data.portions[kind], 1, 1, 1 + fm_random_below(&random, 40)};
            records += data.kinds[kind].count;
        }
        balance(&data, &random);
        uint64_t sizes[SPLITS];
        fm_shares_apportion(&data.shares, records, sizes);
        for (size_t split = 0; split < SPLITS; split++) {
            const double share = (double)data.shares.weights[split] / (double)data.shares.total;
            for (size_t kind = 0; kind < data.count; kind++) {
                require(fabs((double)data.taken[kind][split] -
                             share * (double)data.kinds[kind].count) <= 1);
                sizes[split] -= data.taken[kind][split];
            }
            assert_int_equal(sizes[split], 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_groups_are_split_as_well_as_they_can_be),
        cmocka_unit_test(single_records_give_exact_sizes_and_round_each_stratum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
