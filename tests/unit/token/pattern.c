/* Patterns mean what they mean to Oniguruma, which gave these results, or else are refused. */
#include "unit.h"

#include "token/split/pattern.h"
#include "token/unicode/character.h"
#include "json/scan.h"
#include "json/write.h"

/* The text with @ for each match, or else the error. */
static void check(const char *regex, const char *text, const char *expected)
{
    fm_buffer json = {0};
    fm_buffer_add_text(&json, "{\"pattern\":{\"Regex\":");
    fm_json_add_string(&json, fm_span_of(regex));
    fm_buffer_add_text(&json, "}}");
    fm_error error;
    fm_scanner scanner = {0};
    fm_arena arena = {0};
    fm_token_file file = {.arena = &arena, .error = &error};
    fm_token_pattern pattern = {0};
    fm_pattern_matcher matcher = {0};
    fm_buffer out = {0};
    fm_characters_prepare();
    if (fm_token_pattern_read(&pattern, &file,
                              fm_json_parse(&scanner, fm_buffer_span(&json), &error))) {
        require(text != NULL);
        require(fm_token_pattern_replace(&pattern, &matcher, fm_span_of(text), fm_span_of("@"),
                                         &out, &error));
        assert_span(fm_buffer_span(&out), expected);
    } else {
        assert_null(text);
        assert_error(&error, expected);
    }
    fm_buffer_free(&out);
    fm_pattern_matcher_free(&matcher);
    fm_token_pattern_free(&pattern);
    fm_buffer_free(&file.scratch);
    fm_arena_free(&arena);
    fm_scanner_free(&scanner);
    fm_buffer_free(&json);
}

static void what_pcre2_reads_otherwise_is_respelt(void **state)
{
    (void)state;
    check("\\s", "a \u180eb", "a@\u180eb");
    check("[\\S]+", "a\x01\x1c\u180e\ue000\u0378!\t\xc2\x85\u2028\u3000z",
          "@\t\xc2\x85\u2028\u3000@");
    check("\\S+|[\\s]", "a\x1c\u180e\v\xc2\x85\u2028", "@@@@");
    check("\\w+", "\u2160\u24b6\U0001f189\u24ea", "@\u24ea");
    check("\\d{1,3}+", "a1234567", "a@");
    check("(a|b){2}?c", "ac abc", "a@ @");
    check("a{,2}b", "aaab", "a@");
    check("a{b", "a{b", "@");
    check("\\h+", "zab g\t", "z@ g\t");
    check("^a|b$", "ab\nab\n", "@@\n@@\n");
    check("(?m).+", "a\nb", "@");
    check("\\w+", "a\u00b2b\u203fc\u200dd\u0301\u2460", "@\u200d@\u2460");
    check("[\\w]+", "a\u00b2b", "@\u00b2@");
    check("\\b", "ab c", "@ab@ @c@");
    check("\\p{Han}+", "\u4e2d\u3001\u6587", "@\u3001@");
    check("\\v|\\u0041", "\v\nA", "@\n@");
    check("[^(\\s|[.,])]+", "a.b|c]", "@.@|@");
    check("x*", "abxxc", "@a@b@c@");
}

static void what_cannot_be_respelt_is_named(void **state)
{
    (void)state;
    check("[a-z&&[^b]]", NULL, "'&&[^b]]' is not supported");
    check("[a[^b]]", NULL, "'[^b]]' is not supported");
    check("[[:punct:]]", NULL, "'[:punct:]]' is not supported");
    check("a(?i)b|c", NULL, "'(?i)b|c' is not supported");
    check("(a)\\1", NULL, "'\\1' is not supported");
    check("\\pL", NULL, "'\\pL' is not supported");
    check("\\xe9", NULL, "'\\xe9' is not supported");
    check("[a", NULL, "the pattern '[a' is not supported");
    check("(a", NULL, "the pattern '(a' is not supported");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_pcre2_reads_otherwise_is_respelt),
        cmocka_unit_test(what_cannot_be_respelt_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
