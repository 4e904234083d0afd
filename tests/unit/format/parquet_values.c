#include "format/parquet/calendar.h"
#include "format/parquet/read/value_text.h"
#include "format/parquet/runs.h"
#include "format/parquet/write/value_bytes.h"
#include "unit.h"

#include <stdio.h>
#include <time.h>

#define TYPE(kind, means, ...)                                                   \
    {                                                                            \
        .physical = FM_PHYSICAL_##kind, .meaning = FM_MEANS_##means, __VA_ARGS__ \
    }

/* What a JSON value reads back as once stored in a type, or "refused". */
static void assert_stored(fm_parquet_type type, const char *json, const char *expected)
{
    char padded[128] = {0};
    fm_scanner scanner = {0};
    fm_buffer bytes = {0};
    fm_buffer text = {0};
    fm_error error;
    snprintf(padded, sizeof padded, "%s", json);
    const fm_json *value = fm_json_parse(&scanner, fm_span_of(padded), &error);
    require(value != NULL);
    const bool fits = fm_parquet_add_value_bytes(&bytes, &type, value, false, &text);
    fm_buffer_clear(&text);
    require(!fits || fm_parquet_add_value_text(&text, &type, bytes.data, &scanner, &error));
    assert_span(fits ? fm_buffer_span(&text) : fm_span_of("refused"), expected);
    fm_scanner_free(&scanner);
    fm_buffer_free(&bytes);
    fm_buffer_free(&text);
}

static void a_type_takes_only_what_it_holds_unchanged(void **state)
{
    (void)state;
    static const struct {
        fm_parquet_type type;
        const char *kept;
        const char *refused;
    } cases[] = {
        {TYPE(INT32, SIGNED, .width = 4, .precision = 8), "-128 127 0",
         "128 -129 1.0 1e1 \"1\" NaN"},
        {TYPE(INT64, UNSIGNED, .width = 8, .precision = 64), "18446744073709551615 10000000000",
         "-1 18446744073709551616"},
        {TYPE(FIXED, FLOAT, .width = 2), "0.1 65500.0 6e-08 -0.0", "0.1001234 70000.0 2049"},
        {TYPE(FLOAT, FLOAT, .width = 4), "0.1 1.0 7.038531e-26 1e-45 -Infinity NaN",
         "0.123456789012 16777217 1e39 1e-50"},
        {TYPE(DOUBLE, FLOAT, .width = 8), "0.30000000000000004 5e-324 -1234.567",
         "9007199254740993 9007199254740993.0 1e400 1e-400 0.1234567890123456789"},
        {TYPE(INT32, DECIMAL, .width = 4, .precision = 4, .scale = 2), "1.50 -99.99 0.00 -0.01",
         "100.00 0.001 NaN"},
        {TYPE(BYTES, DECIMAL, .precision = 30),
         "0 127 128 -128 -129 -4294967296 999999999999999999999999999999", "0.5 1e30"},
        {TYPE(INT32, DATE, .width = 4), "\"2000-02-29\" \"-0001-12-31\" \"+5881580-07-11\"",
         "\"1900-02-29\" \"2024-13-01\" \"2024-1-1\" \"+5881580-07-12\""},
        {TYPE(INT32, TIME, .width = 4, .scale = 3),
         "\"24:00:00.000\" \"-00:00:00.001\" \"596:31:23.647\"",
         "\"596:31:23.648\" \"1:00:00.000\" \"00:00:00.0001\" \"00:00:00.000Z\""},
        {TYPE(INT64, TIMESTAMP, .width = 8, .scale = 9, .utc = true),
         "\"1677-09-21T00:12:43.145224192Z\" \"2262-04-11T23:47:16.854775807Z\"",
         "\"1677-09-21T00:12:43.145224191Z\" \"2024-01-01T00:00:00\" "
         "\"2024-01-01T00:00:00+01:00\""},
        {TYPE(INT96, TIMESTAMP, .width = 12, .scale = 9),
         "\"+290000-12-30T23:00:00.000000001\" \"-9000-01-01T00:00:00.000000000\"",
         "\"+300000-01-01T00:00:00\""},
        {TYPE(FIXED, UUID, .width = 16), "\"00112233-4455-6677-8899-aabbccddeeff\"",
         "\"00112233-4455-6677-8899-AABBCCDDEEFF\" \"0011\""},
        {TYPE(BYTES, BINARY, .width = 0), "\"\" \"Zg==\" \"Zm8=\" \"Zm9v+/9A\"",
         "\"Zh==\" \"Zg\" \"Zg==Zg==\" \"Z-8=\""},
        {TYPE(BYTES, STRING, .width = 0), "\"\xed\x9f\xbf\\n\"", "\"\\ud800\" 1"},
    };
    for (size_t i = 0; i < 2 * FM_COUNT(cases); i++) {
        fm_span rest = fm_span_of(i % 2 == 0 ? cases[i / 2].kept : cases[i / 2].refused);
        for (fm_span word; fm_span_split(&rest, ' ', &word);) {
            char json[64];
            snprintf(json, sizeof json, "%.*s", (int)word.size, word.data);
            assert_stored(cases[i / 2].type, json, i % 2 == 0 ? json : "refused");
        }
    }
    assert_stored(cases[3].type, "0.10000000149011612", "0.1");
    assert_stored(cases[4].type, "1.000000000000000056e-01", "0.1");
    assert_stored(cases[5].type, "15e-1", "1.50");
}

static void timestamps_agree_with_the_c_library(void **state)
{
    (void)state;
    const fm_parquet_type type = TYPE(INT64, TIMESTAMP, .width = 8, .scale = 3);
    for (time_t second = -30000000000; second < 250000000000; second += 7654321) {
        char bytes[8];
        char ours[FM_CALENDAR_ROOM];
        char theirs[FM_CALENDAR_ROOM];
        struct tm parts;
        strftime(theirs, sizeof theirs, "%FT%T.007", gmtime_r(&second, &parts));
        require(fm_calendar_parse(fm_span_of(theirs), &type, bytes));
        assert_int_equal(fm_load64(bytes), second * 1000 + 7);
        assert_span(fm_span_between(ours, fm_calendar_write(ours, &type, bytes)), theirs);
    }
}

static void runs_come_back_at_every_width(void **state)
{
    (void)state;
    fm_random random = {1};
    for (unsigned width = 1; width <= 32; width++) {
        uint32_t numbers[1000];
        uint32_t back[1000];
        const size_t count = FM_COUNT(numbers) - width;
        for (size_t i = 0; i < count; i++) {
            const bool repeats = i % 200 > 100 && fm_random_below(&random, 40) > 0;
            numbers[i] =
                repeats ? numbers[i - 1] : (uint32_t)(fm_random_next(&random) >> (64 - width));
        }
        fm_buffer bytes = {0};
        fm_runs_add(&bytes, numbers, count, width);
        fm_buffer_add(&bytes, (char[FM_PARQUET_PADDING]){0}, FM_PARQUET_PADDING);
        fm_runs runs = fm_runs_of((fm_span){bytes.data, bytes.size - FM_PARQUET_PADDING}, width);
        assert_true(fm_runs_take(&runs, back, 13) && fm_runs_take(&runs, back + 13, count - 13));
        assert_memory_equal(numbers, back, count * sizeof *back);
        assert_false(fm_runs_take(&runs, back, 8));
        fm_buffer_free(&bytes);
    }
}

/* The numbers 0 to 7 in three bits each, as the specification shows them in its two orders. */
static void packed_bits_follow_the_specification(void **state)
{
    (void)state;
    static const char packed[][3 + FM_PARQUET_PADDING] = {"\x88\xc6\xfa", "\x05\x39\x77"};
    for (size_t i = 0; i < FM_COUNT(packed); i++) {
        uint32_t numbers[8];
        fm_runs runs = fm_runs_of_bits((fm_span){packed[i], 3}, 3,
                                       i == 0 ? FM_RUN_PACKED : FM_RUN_PACKED_HIGH_FIRST);
        assert_true(fm_runs_take(&runs, numbers, 8));
        assert_memory_equal(numbers, ((uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7}), sizeof numbers);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_type_takes_only_what_it_holds_unchanged),
        cmocka_unit_test(timestamps_agree_with_the_c_library),
        cmocka_unit_test(runs_come_back_at_every_width),
        cmocka_unit_test(packed_bits_follow_the_specification),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
