/* Templates. The input is one, and it is rendered twice on a small chat. */
#include "fuzz.h"

#include "jinja/jinja.h"
#include "text/utf8.h"
#include "json/scan.h"

static const char chat[] =
    "{\"s\":\" H\\u00e9llo, w \",\"n\":[3,1.5,null],\"add_generation_prompt\":true,\"messages\":["
    "{\"role\":\"user\",\"content\":\"\"},{\"role\":\"assistant\",\"content\":\"<think>a</"
    "think>\\n\","
    "\"tool_calls\":[{\"function\":{\"name\":\"f\",\"arguments\":{\"b\":[1,{}]}}}]}]}";

static void check_text(const fm_jinja_text *text)
{
    expect(fm_utf8_valid_size(text->text) == text->text.size);
    size_t done = 0;
    for (size_t i = 0; i < text->run_count; i++) {
        const fm_jinja_run run = text->runs[i];
        expect(run.origin == 7 && done <= run.start && run.start <= run.end);
        done = run.end;
    }
    expect(done <= text->text.size);
}

static void check_template(const fm_jinja_template *template)
{
    fm_scanner scanner = {0};
    fm_arena arena = {0};
    fm_buffer first = {0};
    fm_jinja_value variables;
    fm_error error;
    expect(fm_json_parse(&scanner, fm_span_of(chat), &error) != NULL);
    expect(fm_jinja_from_json(&(fm_jinja_import){&arena, &first, 7, false}, scanner.nodes,
                              &variables));
    const struct tm now = {.tm_mday = 1};
    const fm_jinja_request request = {variables.members, variables.size, &now, 100000, 1 << 20};
    fm_jinja_renderer *renderer = fm_jinja_renderer_open();
    fm_jinja_text text;
    expect(renderer != NULL);
    if (fm_jinja_render(renderer, template, &request, &text, &error)) {
        check_text(&text);
        fm_buffer_clear(&first);
        fm_buffer_add_span(&first, text.text);
        expect(fm_jinja_render(renderer, template, &request, &text, &error));
        expect(fm_span_equal(text.text, fm_buffer_span(&first)));
    } else {
        expect_message(&error);
    }
    fm_jinja_renderer_close(renderer);
    fm_buffer_free(&first);
    fm_arena_free(&arena);
    fm_scanner_free(&scanner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fm_error error;
    fm_jinja_template *template = fm_jinja_compile((fm_span){(const char *)data, size}, &error);
    if (template == NULL) {
        expect_message(&error);
    } else {
        check_template(template);
    }
    fm_jinja_template_free(template);
    return 0;
}
