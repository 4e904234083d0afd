/* All 24 orders of four records are equally likely, through the whole of shuffle's logic. */
#include "unit.h"

#include "flow/chain.h"
#include "os/descriptor.h"
#include "shuffle/shuffle.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RECORDS = 4,
    ORDERS = 24,
    RUNS = 200 * ORDERS,
};

/* With 23 degrees of freedom, chance falls below the first, or above the second, once in 1,000. */
static const double least_chi_square = 7.53;
static const double most_chi_square = 49.73;

static const char records[] = "[0,5]\n[1,5]\n[2,5]\n[3,5]\n";

static size_t number_of_order(const char *output)
{
    const size_t size = strlen(records) / RECORDS;
    unsigned left = (1U << RECORDS) - 1;
    size_t number = 0;
    for (size_t place = 0; place < RECORDS; place++) {
        const unsigned record = (unsigned)(output[place * size + 1] - '0');
        require(record < RECORDS && (left >> record & 1));
        number = number * (RECORDS - place) + (size_t)__builtin_popcount(left >> record >> 1);
        left ^= 1U << record;
    }
    return number;
}

/* Counts up either the seed or the epoch, as users do. */
static double chi_square(fm_shuffle_job job, bool by_epoch)
{
    int ends[2];
    const int file = memfd_create("records", 0);
    require(file >= 0 && fm_write_all(file, fm_span_of(records)) && pipe(ends) == 0);
    char input[32];
    char output[32];
    snprintf(input, sizeof input, "/proc/self/fd/%d", file);
    snprintf(output, sizeof output, "/proc/self/fd/%d", ends[1]);
    fm_reporter reporter = {0};
    fm_chain_step *step = NULL;
    fm_chain chain = {&step, 1, .memory = 1 << 20};
    chain.input = (fm_input){.paths = (const char *const[]){input},
                             .path_count = 1,
                             .format = FM_FORMAT_JSONL,
                             .reporter = &reporter};
    chain.destination = (fm_destination){output, .reporter = &reporter};
    job.share = (fm_share){.count = UINT64_MAX, .world_size = 1};

    size_t counts[ORDERS] = {0};
    for (unsigned run = 0; run < RUNS; run++) {
        char seed[16];
        char shuffled[sizeof records];
        fm_error error;
        snprintf(seed, sizeof seed, "%u", by_epoch ? 1 : run);
        require(fm_random_seed(&job.random, seed, by_epoch ? run : 0, &error));
        step = fm_shuffle_step(&job);
        require(step != NULL && fm_chain_run(&chain, &error));
        free(step);
        require(read(ends[0], shuffled, sizeof shuffled) == (ssize_t)strlen(records));
        counts[number_of_order(shuffled)]++;
    }
    close(file);
    close(ends[0]);
    close(ends[1]);

    const double expected = (double)RUNS / ORDERS;
    double sum = 0;
    for (size_t order = 0; order < ORDERS; order++) {
        const double excess = (double)counts[order] - expected;
        sum += excess * excess / expected;
    }
    return sum;
}

static void assert_uniform(double statistic)
{
    if (statistic < least_chi_square || statistic > most_chi_square) {
        fail_msg("chi-square is %.1f", statistic);
    }
}

static void orders_are_uniform_over_seeds(void **state)
{
    (void)state;
    assert_uniform(chi_square((fm_shuffle_job){0}, false));
}

static void orders_are_uniform_over_epochs(void **state)
{
    (void)state;
    assert_uniform(chi_square((fm_shuffle_job){0}, true));
}

static void orders_are_uniform_with_equal_weights(void **state)
{
    (void)state;
    assert_uniform(chi_square((fm_shuffle_job){.weight_field = ".[1]"}, false));
}

static void a_pool_is_uniform_only_if_it_holds_every_record(void **state)
{
    (void)state;
    assert_uniform(chi_square((fm_shuffle_job){.pool_size = RECORDS}, false));
    assert_true(chi_square((fm_shuffle_job){.pool_size = RECORDS - 1}, false) > most_chi_square);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orders_are_uniform_over_seeds),
        cmocka_unit_test(orders_are_uniform_over_epochs),
        cmocka_unit_test(orders_are_uniform_with_equal_weights),
        cmocka_unit_test(a_pool_is_uniform_only_if_it_holds_every_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
