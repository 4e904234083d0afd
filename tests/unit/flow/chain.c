/* The driver, on seeded chains of steps that are made here, against a model that has no blocks. */
#include "unit.h"

#include "flow/chain.h"
#include "os/descriptor.h"
#include "random/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RECORDS = 3000,
    STEPS = 5,
    WIDTH = 200, /* of a record, so that it is borrowed and not copied */
};

typedef enum {
    THINS, /* on the pool: drops the multiples of `every` */
    FAILS, /* on the pool, at the number `every` */
    LENDS, /* in order: drops the multiples of `every`, and lends the others */
    STOPS, /* in order: has had enough after `every` records */
    KINDS,
} step_kind;

typedef struct {
    fm_chain_step step;
    step_kind kind;
    unsigned long every;
    unsigned long taken;
} test_step;

static bool start(void *context, void *state, fm_error *error)
{
    (void)error;
    *(const test_step **)state = context;
    return true;
}

static bool map(void *state, fm_decoder *decoder, const fm_targets *targets, fm_error *error)
{
    const test_step *self = *(const test_step **)state;
    const fm_span bytes = decoder->record->bytes;
    const unsigned long number = strtoul(bytes.data, NULL, 10);
    if (self->kind == FAILS && number == self->every) {
        return fm_fail(error, "a fault");
    }
    return (self->kind == THINS && number % self->every == 0) ||
           fm_put_record(targets->out, bytes, false, error);
}

static bool take(fm_chain_step *step, fm_record_batch *batch, fm_error *error)
{
    test_step *self = (test_step *)step;
    for (; batch->record < batch->end; batch->record++) {
        const fm_span bytes = batch->record->bytes;
        step->out->place = (fm_record_place){batch->source, fm_batch_line(batch)};
        if ((self->kind == STOPS || strtoul(bytes.data, NULL, 10) % self->every != 0) &&
            !fm_put_record(step->out, bytes, true, error)) {
            return false;
        }
        step->has_enough = self->kind == STOPS && ++self->taken == self->every;
        if (step->has_enough) {
            break;
        }
    }
    return true;
}

static bool prepare(fm_chain_step *step, fm_error *error)
{
    (void)error;
    const test_step *self = (const test_step *)step;
    step->is_ordered = step->needs_records = self->kind >= LENDS;
    step->may_stop = self->kind == STOPS;
    if (!step->is_ordered) {
        step->work = (fm_record_work){map, sizeof(test_step *), start, NULL, step};
    }
    return true;
}

/* Takes each record through all the steps before the next. Returns the faulty one, or 0. */
static unsigned long run_model(const test_step *steps, fm_buffer *output)
{
    unsigned long taken[STEPS] = {0};
    bool has_enough = false;
    for (unsigned long number = 1; number <= RECORDS && !has_enough; number++) {
        size_t i = 0;
        for (; i < STEPS; i++) {
            const test_step *step = &steps[i];
            if (step->kind == FAILS && number == step->every) {
                return number;
            }
            if ((step->kind == THINS || step->kind == LENDS) && number % step->every == 0) {
                break;
            }
            has_enough |= step->kind == STOPS && ++taken[i] == step->every;
        }
        if (i == STEPS) {
            fm_buffer_add_format(output, "%0*lu\n", WIDTH, number);
        }
    }
    return 0;
}

static void compare(fm_random *random, const char *input_path)
{
    static const fm_step_methods methods = {prepare, .take = take};
    static const size_t block_sizes[] = {1, 700, 9000, 0};
    test_step steps[STEPS];
    fm_chain_step *list[STEPS];
    for (size_t i = 0; i < STEPS; i++) {
        const step_kind kind = (step_kind)fm_random_below(random, KINDS);
        const uint64_t range = kind == FAILS || kind == STOPS ? 2 * RECORDS : 9;
        steps[i] = (test_step){
            {&methods, "test", .number = i + 1}, kind, 2 + fm_random_below(random, range), 0};
        list[i] = &steps[i].step;
    }
    fm_buffer expected = {0};
    const unsigned long fault = run_model(steps, &expected);

    char output_path[32];
    const int file = memfd_create("output", 0);
    snprintf(output_path, sizeof output_path, "/dev/fd/%d", file);
    fm_reporter reporter = {0};
    const fm_chain chain = {
        list,
        STEPS,
        {&input_path, 1, .block_size = block_sizes[fm_random_below(random, FM_COUNT(block_sizes))],
         .format = FM_FORMAT_LINES, .reporter = &reporter},
        {output_path, .reporter = &reporter},
        .memory = 1 << 20};
    fm_error error = {0};
    assert_int_equal(fm_chain_run(&chain, &error), fault == 0);
    assert_true(fault == 0 || error.line == fault);

    fm_buffer output = {0};
    require(fm_read_file(output_path, SIZE_MAX / 2, &output, &error));
    assert_true(fm_span_equal(fm_buffer_span(&output), fm_buffer_span(&expected)));
    close(file);
    fm_buffer_free(&output);
    fm_buffer_free(&expected);
}

static void any_chain_gives_what_one_record_at_a_time_would(void **state)
{
    (void)state;
    fm_buffer text = {0};
    for (unsigned long number = 1; number <= RECORDS; number++) {
        fm_buffer_add_format(&text, "%0*lu\n", WIDTH, number);
    }
    char path[32];
    const int file = memfd_create("input", 0);
    require(file >= 0 && fm_write_all(file, fm_buffer_span(&text)));
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    fm_random random = {1};
    for (size_t round = 0; round < 200; round++) {
        fm_pool_set_size(1 + round % 4);
        compare(&random, path);
        fm_pool_end();
    }
    close(file);
    fm_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_chain_gives_what_one_record_at_a_time_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
