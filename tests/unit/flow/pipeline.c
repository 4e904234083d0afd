/* The pipeline by itself, on blocks of numbered records that are made here. */
#include "unit.h"

#include "flow/pipeline.h"

enum {
    RECORDS = 30000,
    JOBS = 4,
    NEVER = RECORDS + 1,
};

typedef struct {
    fm_input input;
    uint64_t made;
    uint64_t taken;
    uint64_t most_ahead;
    size_t per_block;
    size_t padding; /* bytes of result for each record */
    uint64_t faults[2];
} numbers;

static fm_making make(void *context, fm_block *block, size_t size, bool may_wait)
{
    (void)size;
    (void)may_wait;
    static const fm_format_methods plain = {.holds_json = true};
    numbers *self = context;
    fm_error error;
    if (self->made == RECORDS) {
        return FM_MAKING_ENDED;
    }
    fm_portion *text = &block->portion;
    text->methods = &plain;
    text->source = "numbers";
    text->facts.input = &self->input;
    text->is_found = text->lines_are_known = true;
    for (size_t i = 0; i < self->per_block && self->made < RECORDS; i++) {
        require(fm_portion_add(text, (fm_record){fm_span_of("0\n"), ++self->made}, &error));
    }
    block->weight = 64 << 10;
    self->most_ahead = FM_MAX(self->most_ahead, self->made - self->taken);
    return FM_MAKING_MADE;
}

static bool start(void *context, void *scratch, fm_error *error)
{
    (void)error;
    *(const numbers **)scratch = context;
    return true;
}

static bool work(void *scratch, fm_decoder *decoder, fm_block *block, fm_error *error)
{
    const numbers *self = *(const numbers **)scratch;
    const uint64_t line = decoder->record->line;
    if (line == self->faults[0] || line == self->faults[1]) {
        return fm_fail(error, "a fault");
    }
    fm_buffer_add(&block->outputs[0], &line, sizeof line);
    if (fm_buffer_reserve(&block->outputs[1], self->padding) != NULL) {
        block->outputs[1].size += self->padding;
    }
    return true;
}

/* Every record must come back once, in order. */
static fm_next take_all(numbers *self, size_t *turns, fm_error *error)
{
    fm_reporter reporter = {0};
    self->input.reporter = &reporter;
    const fm_work steps = {work, sizeof(numbers *), start, .context = self};
    fm_pipeline *pipeline = fm_pipeline_new(&(fm_block_source){make, self}, &steps, &self->input);
    require(pipeline != NULL);
    fm_block *block = NULL;
    fm_next next = FM_NEXT_END;
    for (*turns = 0; (next = fm_pipeline_next(pipeline, &block, error)) == FM_NEXT_ITEM; ++*turns) {
        for (fm_span rest = fm_buffer_span(&block->outputs[0]); rest.size > 0;) {
            uint64_t line = 0;
            fm_result_take(&rest, &line, sizeof line);
            assert_int_equal(line, ++self->taken);
        }
    }
    fm_pipeline_free(pipeline);
    self->input.reporter = NULL;
    return next;
}

static void blocks_come_back_in_order_and_few_are_in_flight(void **state)
{
    (void)state;
    for (size_t per_block = 1; per_block < 2000; per_block *= 7) {
        numbers self = {.per_block = per_block, .faults = {NEVER, NEVER}};
        size_t turns = 0;
        fm_error error;
        assert_int_equal(take_all(&self, &turns, &error), FM_NEXT_END);
        assert_int_equal(self.taken, RECORDS);
        assert_in_range(self.most_ahead, JOBS * per_block, per_block * 3 * JOBS);
    }
}

static void a_large_result_comes_in_turns(void **state)
{
    (void)state;
    numbers self = {.per_block = RECORDS, .padding = 1000, .faults = {NEVER, NEVER}};
    size_t turns = 0;
    fm_error error;
    assert_int_equal(take_all(&self, &turns, &error), FM_NEXT_END);
    assert_int_equal(self.taken, RECORDS);
    assert_in_range(turns, 10, 20);
}

static void the_earliest_fault_follows_all_before_it(void **state)
{
    (void)state;
    for (uint64_t first = 1; first < RECORDS - 150; first = 3 * first + 1) {
        numbers self = {.per_block = 50, .faults = {first + 150, first}};
        size_t turns = 0;
        fm_error error;
        assert_int_equal(take_all(&self, &turns, &error), FM_NEXT_FAILED);
        assert_int_equal(self.taken, first - 1);
        assert_int_equal(error.line, first);
        assert_string_equal(error.source, "numbers");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_come_back_in_order_and_few_are_in_flight),
        cmocka_unit_test(a_large_result_comes_in_turns),
        cmocka_unit_test(the_earliest_fault_follows_all_before_it),
    };
    fm_pool_set_size(JOBS);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fm_pool_end();
    return failures;
}
