/* Templates of files' names. */
#include "unit.h"

#include "text/template.h"

static void a_template_recognises_its_own_names(void **state)
{
    (void)state;
    fm_template template;
    fm_error error;
    fm_buffer name = {0};
    require(fm_template_parse(&template, "o[1]/{key}{{{fold}}}-{n}.csv", &error));
    fm_template_fill(&template, &(fm_slot_values){123456, .fold = 2, .key = fm_span_of("./a b")},
                     &name);
    assert_span(fm_buffer_span(&name), "o[1]/%2E%2Fa%20b{2}-123456.csv");
    assert_true(fm_template_fits(&template, fm_buffer_span(&name)));
    assert_false(fm_template_fits(&template, fm_span_of("o[1]/a/b{2}-1.csv")));
    assert_false(fm_template_fits(&template, fm_span_of("o[1]/a{2}-x.csv")));
    assert_false(fm_template_fits(&template, fm_span_of("o[1]/{2}-1.csv")));
    fm_buffer_clear(&name);
    fm_template_glob(&template, FM_SLOT_NUMBER, "[0-9]", &name);
    assert_span(fm_buffer_span(&name), "o\\[1\\]/*{*}-[0-9].csv");
    fm_buffer_free(&name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_template_recognises_its_own_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
