/* modelname's parsers: names, patterns, pointer files and SGF. */
#include "unit.h"

#include "modelname/layouts/layouts.h"
#include "modelname/layouts/written.h"
#include "modelname/sgf.h"

#include <fnmatch.h>
#include <stdio.h>

static void names_give_their_number_and_series(void **state)
{
    (void)state;
    static const struct {
        const char *path;
        fm_layout_id layout;
        uint64_t number;
        const char *stem;
        const char *series;
    } cases[] = {
        {"m/000017-a_b-c.data-00000-of-00001", FM_LAYOUT_MINIGO, 17, "000017-a_b-c", "{n}-*"},
        {"model.ckpt-5.index", FM_LAYOUT_TENSORFLOW, 5, "model.ckpt-5", "model.ckpt-{n}"},
        {"ckpt-5.data-00001-of-00002", FM_LAYOUT_TENSORFLOW, 5, "ckpt-5", "ckpt-{n}"},
        {"run/ckpt-5", FM_LAYOUT_TENSORFLOW, 5, "ckpt-5", "ckpt-{n}"},
        {"a*-0005.ckpt.index", FM_LAYOUT_TENSORFLOW, 5, "a*-0005.ckpt", "a\\*-{n}.ckpt"},
        {"run/checkpoint-500//", FM_LAYOUT_TRANSFORMERS, 500, NULL, "checkpoint-{n}"},
        {"checkpoint_500", FM_LAYOUT_ACCELERATE, 500, NULL, "checkpoint_{n}"},
        {"epoch=2-step=300-v1.ckpt", FM_LAYOUT_LIGHTNING, 300, NULL, "epoch=*-step={n}.ckpt"},
        {"loss_step=0.5-step=7.ckpt", FM_LAYOUT_LIGHTNING, 7, NULL, "loss_step=*-step={n}.ckpt"},
        {"epoch=1_step=7-a=-1.5e-05.ckpt", FM_LAYOUT_LIGHTNING, 7, NULL,
         "epoch=*_step={n}-a=*.ckpt"},
        {"100000", FM_LAYOUT_ORBAX, 100000, NULL, "{n}"},
        {"run2_500.orbax-checkpoint-tmp-9", FM_LAYOUT_ORBAX, 500, NULL, "run2_{n}"},
        {"iter_0000100", FM_LAYOUT_MEGATRON, 100, NULL, "iter_{n}"},
        {"global_step100", FM_LAYOUT_DEEPSPEED, 100, NULL, "global_step{n}"},
        {"epoch418.pt", FM_LAYOUT_NUMBERED, 418, NULL, "epoch{n}.pt"},
        {"epoch=2.ckpt", FM_LAYOUT_LIGHTNING, 2, NULL, "epoch={n}.ckpt"},
        {"epoch=2-loss_step=1.0.ckpt", FM_LAYOUT_LIGHTNING, 2, NULL, "epoch={n}-loss_step=*.ckpt"},
        {"global_step=7.0.ckpt", FM_LAYOUT_LIGHTNING, 7, NULL, "global_step={n}.0.ckpt"},
        {"10", FM_LAYOUT_NANOTRON, 10, NULL, "{n}"},
        {"state_step000500.pt", FM_LAYOUT_NUMBERED, 500, NULL, "state_step{n}.pt"},
        {"w.03--0.12.keras", FM_LAYOUT_NUMBERED, 3, NULL, "w.{n}-*.keras"},
        {"Model_Iter_3.weights.h5", FM_LAYOUT_NUMBERED, 3, NULL, "Model_Iter_{n}.weights.h5"},
    };
    for (size_t i = 0; i < FM_COUNT(cases); i++) {
        const fm_span path = fm_span_of(cases[i].path);
        fm_model_name name;
        require(fm_read_model_name(path, FM_LAYOUT_ANY, &name));
        assert_int_equal(name.number, cases[i].number);
        assert_true(fm_span_equal(name.stem, cases[i].stem != NULL ? fm_span_of(cases[i].stem)
                                                                   : fm_base_name(path)));
        require(fm_read_model_name(path, cases[i].layout, &name));
        fm_buffer series = {0};
        fm_add_series(&series, cases[i].layout, &name);
        assert_span(fm_buffer_span(&series), cases[i].series);
        fm_buffer_free(&series);
    }
}

static void other_names_are_not_read(void **state)
{
    (void)state;
    static const char *const names[] = {
        "",
        "/",
        "resnet50.pt",
        "model-00001-of-00002.safetensors",
        "00017-a",
        "000017abc",
        "000017-",
        "step_5.log",
        "step_",
        "epoch5.pt.tmp",
        "checkpoint-5x",
        "step_9223372036854775808",
        "step=.ckpt",
        "step=1.5.ckpt",
        "tmp-checkpoint-5",
        "train-00001-of-00002.index",
    };
    for (size_t i = 0; i < FM_COUNT(names); i++) {
        fm_model_name name;
        if (fm_read_model_name(fm_span_of(names[i]), FM_LAYOUT_ANY, &name)) {
            fail_msg("read '%s'", names[i]);
        }
    }
}

static void bad_patterns_are_usage_errors(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "exactly one"}, {"{n}-{n}", "exactly one"}, {"{epoch:02d}", "braces"},
        {"a/{n}", "slash"},  {"{n}\\", "backslash"},     {"step_00{n}", "digit beside"},
    };
    for (size_t i = 0; i < FM_COUNT(cases); i++) {
        fm_name_pattern pattern;
        fm_error error;
        assert_false(fm_name_pattern_parse(&pattern, fm_span_of(cases[i][0]), &error));
        assert_int_equal(error.kind, FM_ERROR_USAGE);
        assert_error(&error, cases[i][1]);
    }
}

static void add_pieces(fm_buffer *out, fm_random *random, const char *const *pieces, size_t count,
                       uint64_t most)
{
    for (uint64_t left = fm_random_below(random, most + 1); left > 0; left--) {
        fm_buffer_add_text(out, pieces[fm_random_below(random, count)]);
    }
}

/* With one number in the name, {n} can only be that number, so fnmatch is an oracle. */
static void patterns_agree_with_fnmatch(void **state)
{
    (void)state;
    static const char *const globs[] = {"a", "b", "*", "?", "\\*", "*"};
    static const char *const letters[] = {"a", "b", "*"};
    fm_random random = {1};
    size_t matches = 0;
    for (int round = 0; round < 20000; round++) {
        fm_buffer head = {0};
        fm_buffer tail = {0};
        fm_buffer text = {0};
        add_pieces(&head, &random, globs, FM_COUNT(globs), 4);
        add_pieces(&tail, &random, globs, FM_COUNT(globs), 3);
        add_pieces(&text, &random, letters, FM_COUNT(letters), 4);
        fm_buffer_add_text(&text, "7");
        add_pieces(&text, &random, letters, FM_COUNT(letters), 3);
        char ours[64];
        char theirs[64];
        snprintf(ours, sizeof ours, "%s{n}%s", fm_buffer_text(&head), fm_buffer_text(&tail));
        snprintf(theirs, sizeof theirs, "%s7%s", fm_buffer_text(&head), fm_buffer_text(&tail));
        fm_name_pattern pattern;
        fm_model_name name;
        fm_error error;
        bool fits = false;
        require(fm_name_pattern_parse(&pattern, fm_span_of(ours), &error));
        require(fm_name_pattern_match(&pattern, fm_buffer_span(&text), &name, &fits, &error));
        assert_int_equal(fits, fnmatch(theirs, fm_buffer_text(&text), 0) == 0);
        matches += fits;
        fm_buffer_free(&head);
        fm_buffer_free(&tail);
        fm_buffer_free(&text);
    }
    assert_true(matches > 500);
}

static void the_number_is_a_whole_run_of_digits(void **state)
{
    (void)state;
    fm_name_pattern pattern;
    fm_model_name name = {0};
    fm_error error;
    bool fits = false;
    require(fm_name_pattern_parse(&pattern, fm_span_of("r[1]*{n}.pt"), &error));
    require(fm_name_pattern_match(&pattern, fm_span_of("r[1]x0120.pt"), &name, &fits, &error));
    assert_true(fits);
    assert_int_equal(name.number, 120);
}

static void games_give_their_root_result(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"(;RE[B+R])", "B+R;"},
        {"mail (really)\n( ;\nGM [1] RE\n[W+1\\\r\n2\\]\t])", "W+12] ;"},
        {"(;REsult[B+1]GaMe[1])", "B+1;"},
        {"(;PRE[B+1]REX[B+1]R[B+1]E[B+1]AB[aa][RE])", "-;"},
        {"(;C[\\\\]RE[0](;RE[B+1])(;C[(;]))(;)(;RE[])", "0;-;;"},
    };
    for (size_t i = 0; i < FM_COUNT(cases); i++) {
        fm_sgf_reader reader = {.rest = fm_span_of(cases[i][0])};
        fm_buffer results = {0};
        fm_error error;
        fm_next next = FM_NEXT_FAILED;
        while ((next = fm_sgf_next(&reader, &error)) == FM_NEXT_ITEM) {
            fm_buffer_add_format(&results, "%s;",
                                 reader.has_result ? fm_buffer_text(&reader.result) : "-");
        }
        assert_int_equal(next, FM_NEXT_END);
        assert_span(fm_buffer_span(&results), cases[i][1]);
        fm_buffer_free(&results);
        fm_buffer_free(&reader.result);
    }
}

static void a_game_cut_anywhere_is_an_error(void **state)
{
    (void)state;
    static const char game[] = "(;C[a\\])]RE[B+R](;B[aa])(;B[bb]))";
    for (size_t size = 0; size <= strlen(game); size++) {
        fm_sgf_reader reader = {.rest = {game, size}};
        fm_error error;
        assert_int_equal(fm_sgf_next(&reader, &error),
                         size < strlen(game) ? FM_NEXT_FAILED : FM_NEXT_ITEM);
        fm_buffer_free(&reader.result);
    }
    fm_sgf_reader twice = {.rest = fm_span_of("(;RE[B+R]\nRE[W+R])")};
    fm_error error;
    assert_int_equal(fm_sgf_next(&twice, &error), FM_NEXT_FAILED);
    assert_int_equal(error.line, 2);
    fm_buffer_free(&twice.result);
}

/* Each text is in a block of its own size, so that the sanitizers see any read past it. */
static void any_text_is_safe_to_parse(void **state)
{
    (void)state;
    static const char *const pieces[] = {"step",
                                         "=",
                                         "-",
                                         "_",
                                         ".ckpt",
                                         "-v",
                                         "7",
                                         "000017",
                                         ".index",
                                         ".data-",
                                         "-of-",
                                         "last",
                                         ".",
                                         "(;",
                                         "RE",
                                         "[",
                                         "]",
                                         "\\",
                                         ")",
                                         "\"",
                                         "e-",
                                         "nan",
                                         FM_ORBAX_TEMPORARY,
                                         "model_checkpoint_path:\""};
    fm_random random = {2};
    for (int round = 0; round < 50000; round++) {
        fm_buffer out = {0};
        add_pieces(&out, &random, pieces, FM_COUNT(pieces), 6);
        char *bytes = malloc(FM_MAX(out.size, (size_t)1));
        require(bytes != NULL);
        const fm_span text = {memcpy(bytes, fm_buffer_span(&out).data, out.size), out.size};
        for (fm_layout_id id = FM_LAYOUT_MINIGO; id <= FM_LAYOUT_NUMBERED; id++) {
            fm_model_name name;
            if (fm_read_model_name(text, id, &name)) {
                assert_true(name.stem.size > 0 && name.stem.size <= text.size);
                fm_add_series(&out, id, &name);
            }
        }
        fm_looks_like_checkpoint(text, round % 2 == 0);
        fm_parse_tensorflow_pointer(text, &out);
        fm_sgf_reader reader = {.rest = text};
        fm_error error;
        while (fm_sgf_next(&reader, &error) == FM_NEXT_ITEM) {
            assert_true(reader.games <= text.size);
        }
        fm_buffer_free(&reader.result);
        fm_buffer_free(&out);
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_their_number_and_series),
        cmocka_unit_test(other_names_are_not_read),
        cmocka_unit_test(bad_patterns_are_usage_errors),
        cmocka_unit_test(patterns_agree_with_fnmatch),
        cmocka_unit_test(the_number_is_a_whole_run_of_digits),
        cmocka_unit_test(games_give_their_root_result),
        cmocka_unit_test(a_game_cut_anywhere_is_an_error),
        cmocka_unit_test(any_text_is_safe_to_parse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
