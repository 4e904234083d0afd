#include "unit.h"

#include "scopegen/names/op_name.h"
#include "scopegen/steps/build.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static const char example[] =
    "[{\"op\":\"Placeholder\",\"name\":\"x\",\"dtype\":\"float32\",\"shape\":[null,2]},\n"
    " {\"scope\":\"a\",\"id\":\"L\",\"device\":\"/cpu:0\",\"body\":[\n"
    "  {\"op\":\"Const\",\"id\":\"w\",\"value\":[[1.0,2.0],[3.0,4.0]]},\n"
    "  {\"op\":\"Conv2D\",\"inputs\":[\"x:0\",\"@w\"],\n"
    "   \"attrs\":{\"strides\":[1,1],\"padding\":\"SAME\",\"f\":{\"func\":\"g\"}}}]}]\n"
    "{\"in\":\"@L\",\"op\":\"NoOp\",\"after\":[\"@w\"],\"repeat\":2}\n";

static char path[32];

/* The number of nodes, or FM_NONE. */
static size_t run(fm_span text, fm_naming_rules rules, fm_proto_syntax syntax, fm_error *error)
{
    const int file = memfd_create("steps", 0);
    require(file >= 0 && write(file, text.data, text.size) == (ssize_t)text.size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const fm_input input = {(const char *[]){path}, 1, .reporter = &(fm_reporter){0}};
    fm_script script = {.most_steps = 100};
    fm_graph graph = {.namer.rules = rules, .operations.syntax = syntax};
    const bool ok = fm_script_read(&script, &input, error) &&
                    fm_graph_build(&graph, &script, input.reporter, error);
    const size_t count = ok ? graph.names.count : FM_NONE;
    for (size_t i = 0; ok && i < count; i++) {
        assert_true(fm_op_name_is_valid(graph.names.keys[i]));
    }
    fm_graph_free(&graph);
    fm_script_free(&script);
    close(file);
    return count;
}

static size_t run_text(const char *text, fm_error *error)
{
    return run(fm_span_of(text), FM_RULES_RUST, FM_PROTO_JSON, error);
}

static void steps_run_or_fail_at_their_line(void **state)
{
    (void)state;
    fm_error error;
    assert_int_equal(run_text(example, &error), 5);
    assert_int_equal(run_text("\n\"A\"\n[\"B\",\n{\"body\":[\n7]}]", &error), FM_NONE);
    assert_error(&error, "step .[2].body[0]: a step is");
    assert_int_equal(error.line, 5);
    assert_int_equal(run_text("\"A\"\n\n{\n]", &error), FM_NONE);
    assert_int_equal(error.line, 4);
}

static void the_limit_counts_every_step_run(void **state)
{
    (void)state;
    fm_error error;
    assert_int_equal(run_text("{\"repeat\":10,\"body\":[{\"op\":\"A\",\"repeat\":9}]}", &error),
                     90);
    assert_int_equal(
        run_text("{\"repeat\":10,\"body\":[{\"op\":\"A\",\"repeat\":9}]} \"B\"", &error), FM_NONE);
    assert_error(&error, "limit of 100 steps");
}

static void damaged_steps_build_or_fail_with_a_place(void **state)
{
    (void)state;
    static const char bytes[] = "\"[]{},:@^/_-.019ae x";
    fm_random random = {1};
    size_t built = 0;
    for (unsigned round = 0; round < 5000; round++) {
        char text[sizeof example];
        memcpy(text, example, sizeof text);
        for (unsigned changes = 0; changes <= round % 2; changes++) {
            text[fm_random_below(&random, sizeof text - 1)] =
                bytes[fm_random_below(&random, sizeof bytes - 1)];
        }
        fm_error error;
        if (run(fm_span_of(text), FM_RULES_RUST + round % 3, round / 3 % 3, &error) != FM_NONE) {
            built++;
        } else {
            assert_string_equal(error.source, path);
            assert_in_range(error.line, 1, 7); /* an open list fails after the last line end */
        }
    }
    assert_in_range(built, 125, 2500);
}

static void a_mended_name_is_valid_and_stays(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a",
                                         "Z",
                                         "7",
                                         "_",
                                         "/",
                                         "-",
                                         ".",
                                         " ",
                                         "(",
                                         "\xc3\xa9",
                                         "\xe9\x95\xb7",
                                         "\xff",
                                         "\xef\xb7\xba",
                                         "\xcc\x81"};
    fm_random random = {2};
    for (int round = 0; round < 5000; round++) {
        fm_buffer text = {0};
        fm_buffer mended = {0};
        for (uint64_t left = fm_random_below(&random, 6); left > 0; left--) {
            fm_buffer_add_text(&text, pieces[fm_random_below(&random, FM_COUNT(pieces))]);
        }
        fm_op_name_mend(fm_buffer_span(&text), &mended);
        assert_true(fm_op_name_is_valid(fm_buffer_span(&mended)));
        assert_int_equal(fm_op_name_is_valid(fm_buffer_span(&text)),
                         fm_span_equal(fm_buffer_span(&text), fm_buffer_span(&mended)));
        fm_buffer_free(&text);
        fm_buffer_free(&mended);
    }
}

static void devices_follow_the_runtime(void **state)
{
    (void)state;
    static const char *const valid[] = {
        "", "/", "/cpu:0", "/GPU:*", "/device:XLA_CPU", "/job:w_1/replica:0/task:2/device:TPU:3"};
    static const char *const malformed[] = {"cpu:0",  "/Cpu:0", "/cpu",     "/cpu:0/",
                                            "/tpu:0", "/job:1", "/job:a-b", "/device:CPU:"};
    fm_error error;
    for (size_t i = 0; i < FM_COUNT(valid); i++) {
        assert_true(fm_op_device_check(fm_span_of(valid[i]), &error));
    }
    for (size_t i = 0; i < FM_COUNT(malformed); i++) {
        assert_false(fm_op_device_check(fm_span_of(malformed[i]), &error));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_run_or_fail_at_their_line),
        cmocka_unit_test(the_limit_counts_every_step_run),
        cmocka_unit_test(damaged_steps_build_or_fail_with_a_place),
        cmocka_unit_test(a_mended_name_is_valid_and_stays),
        cmocka_unit_test(devices_follow_the_runtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
