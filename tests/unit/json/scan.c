/* The scanner and what is built on it, held against jansson on seeded random texts. */
#include "unit.h"

#include "json/document.h"
#include "json/path.h"
#include "json/scan.h"
#include "json/tokens.h"
#include "json/value.h"
#include "json/write.h"

#define PICK(random, choices) ((choices)[fm_random_below(random, FM_COUNT(choices))])

static void add_random_string(fm_buffer *out, fm_random *random)
{
    static const char *const pieces[] = {"a",
                                         "b",
                                         "a run longer than one vector",
                                         "\\n",
                                         "\\\"",
                                         "\\\\",
                                         "\\/",
                                         "\\u0061",
                                         "\\u00E9",
                                         "\xc3\xa9",
                                         "\xed\x9f\xbf",
                                         "\\ud83d\\ude00",
                                         "\xf0\x9f\x98\x80",
                                         "]",
                                         " "};
    fm_buffer_add_byte(out, '"');
    for (uint64_t count = fm_random_below(random, 5); count > 0; count--) {
        fm_buffer_add_text(out, PICK(random, pieces));
    }
    fm_buffer_add_byte(out, '"');
}

static void add_random_value(fm_buffer *out, fm_random *random, int depth)
{
    static const char *const scalars[] = {"0",     "-0.0", "17",    "1.50", "-2E+3",
                                          "1e-07", "true", "false", "null"};
    static const char *const spaces[] = {"", "", "", " ", "\r\n\t"};
    const uint64_t kind = fm_random_below(random, depth > 0 ? 5 : 2);
    fm_buffer_add_text(out, PICK(random, spaces));
    if (kind == 0) {
        fm_buffer_add_text(out, PICK(random, scalars));
    } else if (kind == 1) {
        add_random_string(out, random);
    } else {
        fm_buffer_add_byte(out, kind == 2 ? '[' : '{');
        for (uint64_t count = fm_random_below(random, 4); count > 0; count--) {
            if (kind != 2) {
                add_random_string(out, random);
                fm_buffer_add_text(out, PICK(random, spaces));
                fm_buffer_add_byte(out, ':');
            }
            add_random_value(out, random, depth - 1);
            fm_buffer_add(out, ",", count > 1);
        }
        fm_buffer_add_text(out, PICK(random, spaces));
        fm_buffer_add_byte(out, kind == 2 ? ']' : '}');
    }
    fm_buffer_add_text(out, PICK(random, spaces));
}

static json_t *load(fm_span text, json_error_t *why)
{
    return json_loadb(text.data, text.size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, why);
}

static void assert_loads_as(fm_buffer *text, json_t *expected)
{
    json_t *again = load(fm_buffer_span(text), NULL);
    require(json_equal(again, expected));
    json_decref(again);
    fm_buffer_clear(text);
}

static void every_way_of_writing_keeps_the_value(void **state)
{
    (void)state;
    fm_random random = {1};
    fm_scanner scanner = {0};
    fm_buffer text = {0};
    fm_buffer out = {0};
    fm_error error;
    for (int round = 0; round < 5000; round++) {
        fm_buffer_clear(&text);
        add_random_value(&text, &random, 4);
        const fm_json *root = fm_json_parse(&scanner, fm_buffer_span(&text), &error);
        json_t *expected = load(fm_buffer_span(&text), NULL);
        require(root != NULL && expected != NULL);
        fm_json_add(&out, root);
        require(fm_span_find(fm_buffer_span(&out), '\n') == FM_NONE);
        assert_loads_as(&out, expected);
        fm_json_add_pretty(&out, root, 0);
        assert_loads_as(&out, expected);
        fm_json_canonical(root, &out);
        assert_loads_as(&out, expected);
        fm_json_add_document(&out, expected);
        assert_loads_as(&out, expected);
        json_decref(expected);
    }
    fm_scanner_free(&scanner);
    fm_buffer_free(&text);
    fm_buffer_free(&out);
}

static void damaged_text_is_refused_when_jansson_refuses_it(void **state)
{
    (void)state;
    static const char damage[] = "\"\\,:[]{}0e.-u \n\x01\x80\xc3\xed\xff";
    fm_random random = {2};
    fm_scanner scanner = {0};
    fm_buffer text = {0};
    fm_error error;
    int refused = 0;
    for (int round = 0; round < 40000; round++) {
        fm_buffer_clear(&text);
        add_random_value(&text, &random, 3);
        text.data[fm_random_below(&random, text.size)] =
            damage[fm_random_below(&random, strlen(damage))];
        json_error_t why;
        json_t *loaded = load(fm_buffer_span(&text), &why);
        const bool accepted = fm_json_parse(&scanner, fm_buffer_span(&text), &error) != NULL;
        /* Lone surrogates, \u0000 and huge numbers are ours to accept, and jansson stops there. */
        if (loaded != NULL ||
            (strstr(why.text, "Unicode") == NULL && strstr(why.text, "\\u0000") == NULL &&
             strstr(why.text, "NUL byte") == NULL && strstr(why.text, "overflow") == NULL)) {
            require(accepted == (loaded != NULL));
        }
        refused += !accepted;
        json_decref(loaded);
    }
    assert_in_range(refused, 10000, 39000);
    fm_scanner_free(&scanner);
    fm_buffer_free(&text);
}

/* Writes what it takes with no white space. One key is expected, as a reader of tokens would. */
static const char *copy_tokens(fm_tokens *tokens, const char *at, fm_buffer *out)
{
    static const char likely[FM_VECTOR_SIZE] = "\"a\":";
    fm_json node;
    if (*at != '[' && *at != '{') {
        at = fm_tokens_take(tokens, at, &node);
        fm_buffer_add(out, at == NULL ? "" : node.text, at == NULL ? 0 : node.size);
        return at;
    }
    const char closer = *at == '[' ? ']' : '}';
    fm_buffer_add_byte(out, *at);
    at = fm_tokens_enter(tokens, at);
    for (bool more = at != NULL && *at != closer; more; fm_buffer_add(out, ",", more)) {
        const char *value =
            closer == ']' ? at : fm_tokens_match_key(tokens, at, fm_span_of(likely));
        if (value == NULL && (value = fm_tokens_take_key(tokens, at, &node)) != NULL) {
            fm_buffer_add_format(out, "%.*s:", (int)node.size, node.text);
        } else if (closer == '}') {
            fm_buffer_add_text(out, likely);
        }
        at = value == NULL ? NULL : copy_tokens(tokens, value, out);
        more = fm_tokens_go_on(&at);
    }
    fm_buffer_add_byte(out, closer);
    return fm_tokens_leave(tokens, at, closer);
}

static bool tokens_agree_on(fm_buffer *text)
{
    const size_t size = text->size;
    fm_buffer_add(text, (char[FM_VECTOR_SIZE]){0}, FM_VECTOR_SIZE);
    fm_error error;
    fm_tokens tokens = {text->data + size, &error, {0}};
    fm_buffer copies[2] = {0};
    const char *end = copy_tokens(&tokens, fm_tokens_skip_space(text->data), &copies[0]);
    tokens.scanner.outer_depth = 0;
    const fm_json *root = fm_json_parse(&tokens.scanner, (fm_span){text->data, size}, &error);
    if ((root != NULL) != (end != NULL && fm_tokens_skip_space(end) == tokens.end)) {
        fail_msg("the scanner judges otherwise: %s", text->data);
    }
    if (root != NULL) {
        fm_json_add(&copies[1], root);
        assert_span(fm_buffer_span(&copies[0]), fm_buffer_text(&copies[1]));
    }
    fm_scanner_free(&tokens.scanner);
    fm_buffer_free(&copies[0]);
    fm_buffer_free(&copies[1]);
    fm_buffer_clear(text);
    return root != NULL;
}

static void tokens_are_judged_as_by_the_scanner(void **state)
{
    (void)state;
    static const char damage[] = "\"\\,:[]{}0e.-uNtfn \n\x01\x80\xc3\xff";
    fm_random random = {12};
    fm_buffer text = {0};
    int accepted = 0;
    for (int round = 0; round < 60000; round++) {
        add_random_value(&text, &random, 3);
        if (round % 4 != 0) {
            text.data[fm_random_below(&random, text.size)] =
                damage[fm_random_below(&random, strlen(damage))];
        }
        text.size -= round % 7 == 0 ? fm_random_below(&random, text.size) : 0;
        accepted += tokens_agree_on(&text);
    }
    assert_in_range(accepted, 15000, 45000);
    for (int depth = FM_JSON_MAX_DEPTH; depth <= FM_JSON_MAX_DEPTH + 1; depth++) {
        for (int i = 0; i < 2 * depth; i++) {
            fm_buffer_add_byte(&text, i < depth ? '[' : ']');
        }
        assert_int_equal(tokens_agree_on(&text), depth == FM_JSON_MAX_DEPTH);
    }
    fm_buffer_free(&text);
}

static void a_short_number_of_any_form_has_its_digits(void **state)
{
    (void)state;
    static const char digits[] = "9182736450918273645";
    for (int whole = 1; whole <= FM_VECTOR_SIZE + 1; whole++) {
        for (int places = 0; whole + places <= FM_VECTOR_SIZE + 1; places++) {
            char text[64] = {0};
            const int size = snprintf(text, sizeof text, "-%.*s%s%.*s,77", whole, digits,
                                      places > 0 ? "." : "", places, digits + whole) -
                             3;
            fm_short_number number = {0};
            const bool is_short = fm_short_number_at(text, &number);
            assert_int_equal(is_short, size - 1 < FM_VECTOR_SIZE);
            uint64_t expected = 0;
            for (int i = 0; i < whole + places; i++) {
                expected = expected * 10 + (uint64_t)(digits[i] - '0');
            }
            if (is_short) {
                assert_true(number.is_negative && number.end == text + size);
                assert_int_equal(number.places, places);
                assert_int_equal(fm_short_number_digits(&number), expected);
            }
        }
    }
}

static void assert_same_verdict(fm_scanner *scanner, fm_span text)
{
    fm_error error;
    json_t *expected = json_loadb(text.data, text.size, JSON_DECODE_INT_AS_REAL, NULL);
    const fm_json *array = fm_json_parse(scanner, text, &error);
    if ((array != NULL) != (expected != NULL)) {
        fail_msg("jansson judges otherwise: %.*s", (int)text.size, text.data);
    }
    if (array != NULL) {
        assert_int_equal(array->count, json_array_size(expected));
        size_t index = 0;
        fm_buffer decoded = {0};
        FM_JSON_EACH_ELEMENT(element, array) {
            const json_t *value = json_array_get(expected, index++);
            assert_true(
                element->type == FM_JSON_STRING
                    ? fm_span_is(fm_json_string(element, &decoded), json_string_value(value))
                    : fm_json_number(element) == json_number_value(value));
        }
        fm_buffer_free(&decoded);
    }
    json_decref(expected);
}

/* These are long enough for the paths that take many bytes at a time. */
static void long_strings_and_runs_of_numbers_are_judged_as_by_jansson(void **state)
{
    (void)state;
    static const char *const usual[] = {"a",        "n",        "some words",   "\\n",
                                        "\\t",      "\\\\",     "\\\\\\\\",     "\\\"",
                                        "\xc2\x80", "\xdf\xbf", "\xe1\x80\x80", "\xef\xbf\xbf"};
    static const char *const rare[] = {"\",\"",
                                       "\\",
                                       "\"",
                                       "\t",
                                       "\x7f",
                                       "\x80",
                                       "\xc1\xbf",
                                       "\xc3",
                                       "\xe2\x82",
                                       "\xe0\x9f\xbf",
                                       "\xe0\xa0\x80",
                                       "\xed\xa0\x80",
                                       "\xed\x9f\xbf",
                                       "\xf0\x9f\x98\x80",
                                       "\xf4\x90\x80\x80",
                                       "\xff",
                                       "\\u00e9",
                                       "\\u00g9",
                                       "\\r",
                                       "\\x"};
    static const char *const parts[] = {"0",  "0",   "7", "120", "123456789", "-",  ".",
                                        ".5", "e1,", ",", ",",   ",",         ", ", ",-"};
    fm_random random = {9};
    fm_scanner scanner = {0};
    fm_buffer text = {0};
    for (int round = 0; round < 60000; round++) {
        const bool is_string = round % 2 == 0;
        fm_buffer_clear(&text);
        fm_buffer_add_text(&text, is_string ? "[\"" : "[1,");
        for (uint64_t count = fm_random_below(&random, is_string ? 90 : 7); count > 0; count--) {
            fm_buffer_add_text(&text, !is_string                          ? PICK(&random, parts)
                                      : fm_random_below(&random, 40) == 0 ? PICK(&random, rare)
                                                                          : PICK(&random, usual));
        }
        fm_buffer_add_format(&text, "%s]%*s", is_string ? "\"" : "", round % 70, "");
        assert_same_verdict(&scanner, fm_buffer_span(&text));
    }
    fm_buffer_free(&text);
    fm_scanner_free(&scanner);
}

static void a_value_cut_anywhere_asks_for_more(void **state)
{
    (void)state;
    fm_random random = {3};
    fm_scanner scanner = {0};
    fm_buffer text = {0};
    fm_error error;
    for (int round = 0; round < 1000; round++) {
        fm_buffer_clear(&text);
        add_random_value(&text, &random, 3);
        require(fm_json_scan(&scanner, fm_buffer_span(&text), true, &error) == FM_SCAN_DONE);
        for (size_t size = scanner.used; size-- > 0;) {
            require(fm_json_scan(&scanner, (fm_span){text.data, size}, false, &error) ==
                    FM_SCAN_INCOMPLETE);
        }
    }
    fm_scanner_free(&scanner);
    fm_buffer_free(&text);
}

static void equal_values_share_one_canonical_text(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[1.0, 10e-1, 0.1E+1, -0, 0e9, 1.50, 120, 0.012e1, -5e-3]",
         "[1,1,1,0,0,1.5,120,0.12,-0.005]"},
        {"[18446744073709551615, 1.5e30, 10e-40, NaN, -Infinity]",
         "[18446744073709551615,15e29,1e-39,NaN,-Infinity]"},
        {"{\"b\":1, \"\\u0061\":\"\\u00e9\\/\\ud83d\\u0000\", \"b\":0}",
         "{\"a\":\"\xc3\xa9/\\ud83d\\u0000\",\"b\":1,\"b\":0}"},
    };
    fm_scanner scanner = {0};
    fm_buffer out = {0};
    fm_error error;
    for (size_t i = 0; i < FM_COUNT(cases); i++) {
        const fm_json *root = fm_json_parse(&scanner, fm_span_of(cases[i][0]), &error);
        require(root != NULL);
        fm_buffer_clear(&out);
        fm_json_canonical(root, &out);
        assert_span(fm_buffer_span(&out), cases[i][1]);
    }
    fm_scanner_free(&scanner);
    fm_buffer_free(&out);
}

static void paths_pick_nodes_in_order_and_describe_them(void **state)
{
    (void)state;
    static const char document[] = "{\"a\":[{\"a\":1},2,3],\"odd key\":{\"\\u0061\":4},\"x.y\":5}";
    static const char *const cases[][2] = {
        {".", ". "},
        {"x.y", ".[\"x.y\"] "},
        {".a[0].a", ".a[0].a "},
        {".a[-1]", ".a[2] "},
        {".a[3]", ""},
        {".a[-4]", ""},
        {".a.[]", ".a[0] .a[1] .a[2] "},
        {".\"odd key\".a", ".[\"odd key\"][\"\\u0061\"] "},
        {"..a", ".a .a[0].a .[\"odd key\"][\"\\u0061\"] "},
        {"..a..a", ".a[0].a "},
    };
    static const char *const bad[] = {"..", ".a.", ".a[", ".a[x]", ".[\"a]", ".a]"};
    fm_scanner scanner = {0};
    fm_error error;
    fm_path path;
    const fm_json *root = fm_json_parse(&scanner, fm_span_of(document), &error);
    for (size_t i = 0; i < FM_COUNT(cases); i++) {
        fm_json_list matches = {0};
        fm_buffer out = {0};
        require(fm_path_parse(&path, cases[i][0], &error) &&
                fm_path_select(&path, root, &matches, &error));
        for (size_t j = 0; j < matches.count; j++) {
            fm_path_describe(root, matches.items[j], &out);
            fm_buffer_add_byte(&out, ' ');
        }
        assert_span(fm_buffer_span(&out), cases[i][1]);
        free(matches.items);
        fm_buffer_free(&out);
        fm_path_free(&path);
    }
    for (size_t i = 0; i < FM_COUNT(bad); i++) {
        assert_false(fm_path_parse(&path, bad[i], &error));
        assert_error(&error, "cannot read the path");
        fm_path_free(&path);
    }
    fm_scanner_free(&scanner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_writing_keeps_the_value),
        cmocka_unit_test(damaged_text_is_refused_when_jansson_refuses_it),
        cmocka_unit_test(tokens_are_judged_as_by_the_scanner),
        cmocka_unit_test(a_short_number_of_any_form_has_its_digits),
        cmocka_unit_test(long_strings_and_runs_of_numbers_are_judged_as_by_jansson),
        cmocka_unit_test(a_value_cut_anywhere_asks_for_more),
        cmocka_unit_test(equal_values_share_one_canonical_text),
        cmocka_unit_test(paths_pick_nodes_in_order_and_describe_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
