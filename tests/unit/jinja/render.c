#include "unit.h"

#include "io/source.h"
#include "jinja/jinja.h"
#include "json/scan.h"

#include <stdio.h>

static fm_jinja_renderer *renderer;
static fm_error error;

static bool render(fm_span source, fm_jinja_value variables, fm_jinja_text *text)
{
    const struct tm now = {.tm_year = 125, .tm_mon = 2, .tm_mday = 9, .tm_hour = 7};
    const fm_jinja_request request = {variables.members, variables.size, &now, 1000000, 4 << 20};
    fm_jinja_template *template = fm_jinja_compile(source, &error);
    const bool ok = template != NULL && fm_jinja_render(renderer, template, &request, text, &error);
    fm_jinja_template_free(template);
    return ok;
}

static void gives_what_transformers_gives(void **state)
{
    (void)state;
    fm_buffer file = {0};
    fm_buffer scratch = {0};
    fm_arena arena = {0};
    fm_scanner scanner = {0};
    const fm_jinja_import import = {&arena, &scratch, 1, false};
    require(fm_read_file("tests/data/chat/jinja.jsonl", SIZE_MAX, &file, &error));
    fm_jinja_value variables = {0};
    size_t count = 0;
    size_t wrong = 0;
    for (fm_span rest = fm_span_trim(fm_buffer_span(&file)), line;
         fm_span_split(&rest, '\n', &line);) {
        fm_jinja_value row;
        require(fm_json_parse(&scanner, line, &error) != NULL);
        require(fm_jinja_from_json(&import, scanner.nodes, &row));
        if (count++ == 0) {
            variables = row;
            continue;
        }
        fm_jinja_text text = {0};
        const bool ok = render(fm_jinja_span(row.items[0]), variables, &text);
        if (ok != (row.items[1].kind == FM_JINJA_STRING) ||
            (ok && !fm_span_equal(text.text, fm_jinja_span(row.items[1])))) {
            const fm_span got = ok ? text.text : fm_span_of(error.text);
            printf("# %.*s\n# gave %.*s\n", (int)line.size, line.data, (int)got.size, got.data);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
    assert_true(count > 100);
    fm_scanner_free(&scanner);
    fm_arena_free(&arena);
    fm_buffer_free(&scratch);
    fm_buffer_free(&file);
}

/* In `expected`, the bytes of `a` stand in round brackets, and those of `b` in square ones. */
static void assert_origins(const char *source, const char *a, const char *b, const char *expected)
{
    const fm_jinja_member variables[] = {
        {fm_jinja_string(fm_span_of("a"), 0), fm_jinja_string(fm_span_of(a), 1)},
        {fm_jinja_string(fm_span_of("b"), 0), fm_jinja_string(fm_span_of(b), 2)},
    };
    fm_jinja_text text;
    require(render(fm_span_of(source), fm_jinja_dict(variables, 2), &text));
    fm_buffer shown = {0};
    size_t done = 0;
    for (size_t i = 0; i < text.run_count; i++) {
        const fm_jinja_run run = text.runs[i];
        fm_buffer_add(&shown, text.text.data + done, run.start - done);
        fm_buffer_add_format(&shown, run.origin == 1 ? "(%.*s)" : "[%.*s]",
                             (int)(run.end - run.start), text.text.data + run.start);
        done = run.end;
    }
    fm_buffer_add_span(&shown, fm_span_after(text.text, done));
    assert_span(fm_buffer_span(&shown), expected);
    fm_buffer_free(&shown);
}

static void origins_follow_the_bytes(void **state)
{
    (void)state;
    assert_origins("<{{ a|trim }}>{{ b ~ '.' }}", " x ", "y", "<(x)>[y].");
    assert_origins("{% set c = '<' + a + '|' + b + '>' %}{{ c[2:-2] }}", "12", "34", "(2)|[3]");
    assert_origins("{{ (a + '-' + b).split(',')[1] }}", "1,2", "3,4", "(2)-[3]");
    assert_origins("{{ (a + '-' + b + '-' + a + '-' + b)[7:] }}", "12", "34", "(2)-[34]");
    assert_origins("{{ a.replace('-', '+' + b) }}", "1-2", "3", "(1)+[3](2)");
    assert_origins("{{ {a: '<' + b}|tojson }}", "k\n", "\"v", "{\"(k\\n)\": \"<[\\\"v]\"}");
    assert_origins("{{ [a] }}{{ ('x' + b)|upper }}", "1", "\xc3\x9f", "['(1)']X[SS]");
    assert_origins("{% macro m(x) %}<{{ x }}>{% endmacro %}{{ a }}{{ m(a)[1:] }}", "1", "",
                   "(11)>");
    assert_origins("{% for c in a|reverse %}{{ c }}{% endfor %}{{ '{}'.format(b) }}", "12", "3",
                   "(21)[3]");
}

static void an_empty_string_leaves_its_place(void **state)
{
    (void)state;
    assert_origins("{% set c = '<' + a + '>' %}{{ c }}{{ b|trim }}.", "", "  ", "<()>[].");
    assert_origins("{{ a|tojson }}{{ (' ' + b)|trim }}.", "", " ", "\"()\"[].");
}

static void assert_refused(const char *source, uint64_t line, const char *part)
{
    fm_jinja_text text;
    assert_false(render(fm_span_of(source), fm_jinja_dict(NULL, 0), &text));
    assert_error(&error, part);
    assert_int_equal(error.line, line);
}

static void what_is_not_there_is_refused_by_name(void **state)
{
    (void)state;
    assert_refused("\n{% include '/etc/passwd' %}", 2, "the tag 'include' is not supported");
    assert_refused("{% import 'a' as b %}", 1, "the tag 'import'");
    assert_refused("\n\n{{ 1|wordwrap }}", 3, "the filter 'wordwrap' is not supported");
    assert_refused("{% if 1 %}\n{{ 1|wordwrap }}{% endif %}", 2, "'wordwrap' is not supported");
    assert_refused("{{ 'a'.zfill(2) }}", 1, "'zfill'");
    assert_refused("{{ '%05d' % 1 }}", 1, "the format '%05d' is not supported");
    assert_refused("{{ 2 ** 64 }}", 1, "more than 64 bits");
    assert_refused("{{ strftime_now('%Z') }}", 1, "'%Z'");
    assert_refused("\n{{ raise_exception('Roles\nmust alternate') }}", 2, "Roles\\nmust alternate");
}

static void the_date_is_the_one_given(void **state)
{
    (void)state;
    assert_origins("{{ strftime_now('%d %b %Y, %-d %B %H:%M%%') }}", "", "",
                   "09 Mar 2025, 9 March 07:00%");
}

static void limits_end_a_template(void **state)
{
    (void)state;
    assert_refused(
        "{% set r = range(9999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}", 1,
        "limit of 1000000 steps");
    assert_refused("{{ 'ab' * 9999999999 }}", 1, "limit of");
    assert_refused("{{ [1] * 9999999999 }}", 1, "limit of 4 MiB");
    assert_refused("{% for a in range(999) %}{{ 'x' * 100 * 100 }}{% endfor %}", 1, "limit of");
    assert_refused("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", 1, "more than 500 deep");
    static const char *const uses[] = {"n.a", "n.a|tojson", "n.a == n.a", "n.a < [n.a]"};
    for (size_t i = 0; i < FM_COUNT(uses); i++) {
        char source[200];
        snprintf(source, sizeof source,
                 "{%% set n = namespace(a=[]) %%}{%% for i in range(999) %%}"
                 "{%% set n.a = [n.a] %%}{%% endfor %%}{{ %s }}",
                 uses[i]);
        assert_refused(source, 1, "more than 500 deep");
    }
    char deep[2000] = "{{ ";
    memset(deep + 3, '(', 900);
    memset(deep + 903, ')', 900);
    memcpy(deep + 1803, "}}", 3);
    assert_refused(deep, 1, "more than 200 deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_what_transformers_gives),
        cmocka_unit_test(origins_follow_the_bytes),
        cmocka_unit_test(an_empty_string_leaves_its_place),
        cmocka_unit_test(what_is_not_there_is_refused_by_name),
        cmocka_unit_test(the_date_is_the_one_given),
        cmocka_unit_test(limits_end_a_template),
    };
    renderer = fm_jinja_renderer_open();
    const int status = cmocka_run_group_tests(tests, NULL, NULL);
    fm_jinja_renderer_close(renderer);
    return status;
}
