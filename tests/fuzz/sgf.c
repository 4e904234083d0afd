/* The SGF reader, on any text, and on that text as the values of a well-formed game. */
#include "fuzz.h"

#include "modelname/sgf.h"

static void check_any_text(fm_span text)
{
    fm_sgf_reader reader = {.rest = text};
    fm_error error;
    fm_next next;
    while ((next = fm_sgf_next(&reader, &error)) == FM_NEXT_ITEM) {
        const fm_span taken = {text.data, text.size - reader.rest.size};
        expect(fm_span_ends_with(taken, ")") && reader.result.size < taken.size);
        expect(reader.line_ends == fm_span_count(taken, '\n'));
        expect(reader.has_result || reader.result.size == 0);
        expect(abs(fm_winner_of(fm_buffer_span(&reader.result))) <= 1);
    }
    if (next == FM_NEXT_FAILED) {
        expect_message(&error);
        expect(error.line >= 1 && error.line <= fm_span_count(text, '\n') + 1);
    } else {
        expect(reader.games > 0 && reader.rest.size == 0);
    }
    fm_buffer_free(&reader.result);
}

static void add_property(fm_buffer *game, const char *name, fm_span value)
{
    fm_buffer_add_format(game, "%s[", name);
    for (size_t i = 0; i < value.size; i++) {
        fm_buffer_add(game, "\\", value.data[i] == ']' || value.data[i] == '\\');
        fm_buffer_add_byte(game, value.data[i]);
    }
    fm_buffer_add_byte(game, ']');
}

/* Neither a comment nor a later node is taken for the result, whatever it holds. */
static void check_as_values(fm_span text)
{
    fm_buffer game = {0};
    add_property(&game, "(;C", text);
    add_property(&game, "RE", text);
    add_property(&game, ";RE", text);
    fm_buffer_add_byte(&game, ')');
    fm_sgf_reader reader = {.rest = fm_buffer_span(&game)};
    fm_error error;
    expect(fm_sgf_next(&reader, &error) == FM_NEXT_ITEM && reader.result.size == text.size);
    for (size_t i = 0; i < text.size; i++) {
        expect(reader.result.data[i] == (fm_is_space(text.data[i]) ? ' ' : text.data[i]));
    }
    expect(fm_sgf_next(&reader, &error) == FM_NEXT_END);
    fm_buffer_free(&reader.result);
    fm_buffer_free(&game);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const fm_span text = {(const char *)data, size};
    check_any_text(text);
    check_as_values(text);
    return 0;
}
