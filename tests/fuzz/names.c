/*
 * All that describes or reads a file's name. The first line is tried as a template and as a
 * pattern. The rest is a value for the one, and a name for the other and for each framework.
 */
#include "fuzz.h"

#include "modelname/layouts/layouts.h"
#include "modelname/layouts/roles.h"
#include "text/template.h"

#include <fnmatch.h>
#include <limits.h>

/* A name made from a template fits it, and stays in its folder whatever the value. */
static void check_template(const char *text, fm_span value)
{
    fm_template template;
    fm_error error;
    if (!fm_template_parse(&template, text, &error)) {
        expect_message(&error);
        return;
    }
    const bool fits = fm_template_fits(&template, value);
    fm_buffer name = {0};
    fm_buffer glob = {0};
    fm_template_fill(&template, &(fm_slot_values){value.size, value, value.size, value}, &name);
    fm_template_glob(&template, FM_SLOT_COUNT, NULL, &glob);
    expect(fm_span_count(fm_buffer_span(&name), '/') == fm_span_count(fm_span_of(text), '/'));
    expect(!fits || fm_span_count(value, '/') == fm_span_count(fm_span_of(text), '/'));
    expect(strlen(fm_buffer_text(&name)) == name.size);
    expect(text[0] == '.' || value.size == 0 || fm_buffer_text(&name)[0] != '.');
    if (value.size > 0 && name.size < PATH_MAX) {
        expect(fm_template_fits(&template, fm_buffer_span(&name)));
        expect(fnmatch(fm_buffer_text(&glob), fm_buffer_text(&name), FNM_PATHNAME) == 0);
    }
    fm_buffer_free(&glob);
    fm_buffer_free(&name);
}

static void check_name(const fm_model_name *name, fm_span text)
{
    expect(is_within(name->stem, text) && is_within(name->digits, text) &&
           is_within(name->suffix, text));
    uint64_t number = 0;
    expect(name->digits.size == 0 ||
           (fm_parse_model_number(name->digits, &number) && number == name->number));
    expect(number <= FM_LARGEST_MODEL_NUMBER);
}

/* As glibc sees it, for which a bracket must be escaped. */
static bool glob_fits(fm_span glob, fm_span text)
{
    fm_buffer pattern = {0};
    fm_buffer name = {0};
    for (size_t i = 0; i < glob.size; i++) {
        const size_t escape = glob.data[i] == '\\';
        fm_buffer_add(&pattern, "\\", glob.data[i] == '[');
        fm_buffer_add(&pattern, glob.data + i, 1 + escape);
        i += escape;
    }
    fm_buffer_add_span(&name, text);
    const bool fits = fnmatch(fm_buffer_text(&pattern), fm_buffer_text(&name), 0) == 0;
    fm_buffer_free(&pattern);
    fm_buffer_free(&name);
    return fits;
}

static void check_pattern(fm_span notation, fm_span text)
{
    fm_name_pattern pattern;
    fm_model_name name;
    fm_error error;
    bool fits = false;
    if (!fm_name_pattern_parse(&pattern, notation, &error) ||
        !fm_name_pattern_match(&pattern, text, &name, &fits, &error)) {
        expect_message(&error);
    } else if (fits && fm_span_find(text, '\0') == FM_NONE) {
        check_name(&name, text);
        const char *after = name.digits.data + name.digits.size;
        expect(glob_fits(pattern.head, fm_span_between(text.data, name.digits.data)));
        expect(glob_fits(pattern.tail, fm_span_between(after, text.data + text.size)));
    }
}

/* Any file name, made literal, is matched by a pattern that ends in it. */
static void check_literal(fm_span text)
{
    if (text.size > NAME_MAX || fm_span_find(text, '/') != FM_NONE) {
        return;
    }
    fm_buffer notation = {0};
    fm_buffer whole = {0};
    fm_buffer_add_text(&notation, "{n}-");
    fm_name_pattern_add_literal(&notation, text);
    fm_buffer_add_text(&whole, "017-");
    fm_buffer_add_span(&whole, text);
    fm_name_pattern pattern;
    fm_model_name name;
    fm_error error;
    bool fits = false;
    expect(fm_name_pattern_parse(&pattern, fm_buffer_span(&notation), &error));
    expect(fm_name_pattern_match(&pattern, fm_buffer_span(&whole), &name, &fits, &error));
    expect(fits && name.number == 17);
    fm_buffer_free(&whole);
    fm_buffer_free(&notation);
}

static void check_frameworks(fm_span text)
{
    for (fm_layout_id id = FM_LAYOUT_MINIGO; id <= FM_LAYOUT_NUMBERED; id++) {
        fm_model_name name = {0};
        if (fm_checkpoint_layouts[id].read(text, &name)) {
            fm_buffer series = {0};
            check_name(&name, text);
            fm_add_series(&series, id, &name);
            fm_buffer_free(&series);
        }
    }
    expect(fm_role_of(text) < FM_ROLE_COUNT);
    const fm_bundle_part part = fm_bundle_part_of(text);
    expect(part.kind == FM_PART_NONE ? fm_span_equal(part.stem, text) : is_within(part.stem, text));
    expect(is_within(fm_base_name(text), text));
    fm_looks_like_checkpoint(text, text.size % 2 == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fm_span rest = {(const char *)data, size};
    char *notation = take_line(&rest);
    check_template(notation, rest);
    check_pattern(fm_span_of(notation), rest);
    check_literal(rest);
    check_frameworks(rest);
    free(notation);
    return 0;
}
