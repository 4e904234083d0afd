/* Cuts the source into tokens, and takes away the white space that tags ask to lose. */
#include "jinja/syntax.h"

#include "text/letter_case.h"
#include "text/number.h"
#include "text/utf8.h"

typedef struct {
    fm_jinja_parser *parser;
    const char *start;
    const char *at; /* the source ends in a NUL, so looking one byte ahead is safe */
    const char *end;
    const char *counted; /* `line` is that of this place */
    uint32_t line;
} lexer;

static uint32_t line_of(lexer *lex)
{
    lex->line += (uint32_t)fm_span_count(fm_span_between(lex->counted, lex->at), '\n');
    lex->counted = lex->at;
    return lex->line;
}

/* The token is the text from the present place to `end`, and the lexer moves there. */
static fm_jinja_token *add_token(lexer *lex, fm_jinja_token_kind kind, const char *end)
{
    fm_jinja_parser *parser = lex->parser;
    if (!FM_RESERVE(parser->tokens, parser->token_capacity, parser->token_count + 1)) {
        fm_jinja_reject(parser, 0, "out of memory");
    }
    fm_jinja_token *token = &parser->tokens[parser->token_count++];
    *token =
        (fm_jinja_token){.kind = kind, .line = line_of(lex), .text = fm_span_between(lex->at, end)};
    lex->at = end;
    return token;
}

static const char *after_spaces(const lexer *lex, const char *at)
{
    for (size_t size; (size = fm_jinja_space_size(fm_span_between(at, lex->end))) > 0;) {
        at += size;
    }
    return at;
}

static bool is_at(const char *at, const char *word)
{
    return strncmp(at, word, strlen(word)) == 0;
}

/* Adds the text before the tag that opens at `tag`. */
static void add_text(lexer *lex, const char *tag)
{
    const char *end = tag;
    if (tag < lex->end && (tag[2] == '-' || (tag[1] != '{' && tag[2] != '+'))) {
        const char *spaces = lex->at;
        for (const char *at = after_spaces(lex, spaces); at < tag; at = after_spaces(lex, spaces)) {
            spaces = at + 1;
        }
        while (tag[2] != '-' && end > spaces && end[-1] != '\n') {
            end--;
        }
        end = tag[2] == '-' ? spaces : end == lex->start || end[-1] == '\n' ? end : tag;
    }
    if (end > lex->at) {
        add_token(lex, TOKEN_TEXT, end);
    }
    lex->at = tag;
}

/* What follows a tag that closes here with `mark` and a brace; NULL if none does. */
static const char *after_close(const lexer *lex, const char *at, char mark)
{
    const bool has_sign = at[0] == '-' || (at[0] == '+' && mark != '}');
    if (at[has_sign] != mark || at[has_sign + 1] != '}') {
        return NULL;
    }
    if (has_sign) {
        return at[0] == '-' ? after_spaces(lex, at + 3) : at + 3;
    }
    return at + 2 + (mark != '}' && at[2] == '\n');
}

static const char *inside(const char *tag)
{
    return tag + 2 + (tag[2] == '-' || tag[2] == '+');
}

/* Where the tag closes, if it holds only this word; else NULL. */
static const char *close_of_word_tag(const lexer *lex, const char *tag, const char *word)
{
    if (!is_at(tag, "{%") || !is_at(after_spaces(lex, inside(tag)), word)) {
        return NULL;
    }
    const char *close = after_spaces(lex, after_spaces(lex, inside(tag)) + strlen(word));
    return after_close(lex, close, '%') == NULL ? NULL : close;
}

static unsigned digit_value(char byte)
{
    if (fm_is_digit(byte)) {
        return (unsigned)(byte - '0');
    }
    return fm_is_letter(byte) ? (unsigned)(fm_ascii_lower(byte) - 'a' + 10) : 36;
}

/* `at` is after the backslash. Returns the end of the escape. */
static const char *add_escape(lexer *lex, const char *at, fm_buffer *out)
{
    static const char letters[] = "\\'\"abfnrtv";
    const char *letter = memchr(letters, *at, sizeof letters - 1);
    if (letter != NULL || *at == '\n') {
        fm_buffer_add(out, &"\\'\"\a\b\f\n\r\t\v"[letter == NULL ? 0 : letter - letters],
                      letter != NULL);
        return at + 1;
    }
    const size_t hex_digits = *at == 'x' ? 2 : *at == 'u' ? 4 : *at == 'U' ? 8 : 0;
    const unsigned base = hex_digits > 0 ? 16 : 8;
    const char *digits = at + (hex_digits > 0);
    uint32_t code = 0;
    size_t count = 0;
    for (; count < (hex_digits > 0 ? hex_digits : 3) && digit_value(digits[count]) < base;
         count++) {
        code = code * base + digit_value(digits[count]);
    }
    if (count < hex_digits || *at == 'N' || (signed char)*at < 0 || code > 0x10ffff ||
        (code >= 0xd800 && code <= 0xdfff)) {
        fm_jinja_reject(lex->parser, line_of(lex), "a string has an escape that is not supported");
    }
    fm_utf8_add(out, count > 0 ? code : '\\');
    return digits + count;
}

static void add_string(lexer *lex)
{
    fm_jinja_parser *parser = lex->parser;
    fm_buffer *text = &parser->scratch;
    /* Strings that follow each other are one. */
    fm_buffer_clear(text);
    const char *at = lex->at;
    while (*at == '"' || *at == '\'') {
        const char quote = *at++;
        while (at < lex->end && *at != quote) {
            if (*at == '\\') {
                at = add_escape(lex, at + 1, text);
            } else {
                fm_buffer_add_byte(text, *at++);
            }
        }
        if (at == lex->end) {
            fm_jinja_reject(parser, line_of(lex), "a string is not closed");
        }
        at = after_spaces(lex, at + 1);
    }
    fm_table *strings = &parser->template->strings;
    size_t number = 0;
    if (text->failed || !fm_table_add(strings, fm_buffer_span(text), &number, parser->error)) {
        fm_jinja_reject(parser, 0, "out of memory");
    }
    add_token(lex, TOKEN_LITERAL, at)->literal = fm_jinja_string(strings->keys[number], 0);
}

static const char *add_digits(const char *at, fm_buffer *out)
{
    for (; fm_is_digit(*at) || (*at == '_' && fm_is_digit(at[1])); at++) {
        fm_buffer_add(out, at, *at != '_');
    }
    return at;
}

static void add_number(lexer *lex)
{
    fm_buffer *text = &lex->parser->scratch;
    fm_buffer_clear(text);
    const char *whole_end = add_digits(lex->at, text);
    const char *at = whole_end;
    if (lex->at[-1] != '.') { /* as in pairs.0.1 */
        if (*at == '.' && fm_is_digit(at[1])) {
            fm_buffer_add_byte(text, '.');
            at = add_digits(at + 1, text);
        }
        const size_t mark = fm_ascii_lower(*at) != 'e' ? 0 : at[1] == '-' || at[1] == '+' ? 2 : 1;
        if (mark > 0 && fm_is_digit(at[mark])) {
            fm_buffer_add(text, at, mark);
            at = add_digits(at + mark, text);
        }
    }
    fm_jinja_value number = {.kind = at == whole_end ? FM_JINJA_INTEGER : FM_JINJA_FLOAT};
    if (at == whole_end ? !fm_parse_signed(fm_buffer_span(text), &number.integer)
                        : !fm_parse_double(fm_buffer_span(text), &number.real)) {
        fm_jinja_reject(lex->parser, line_of(lex), "the number %s is too large",
                        FM_SHOW(fm_buffer_span(text)));
    }
    add_token(lex, TOKEN_LITERAL, at)->literal = number;
}

/* Returns by how much it changes the number of open brackets. */
static int add_symbol(lexer *lex)
{
    const char *at = lex->at;
    if (!fm_is_one_of(*at, "+-*/%~[](){}<>=!.:|,")) {
        fm_jinja_reject(lex->parser, line_of(lex), "a tag cannot have '%s' here",
                        FM_SHOW(fm_span_between(at, lex->end)));
    }
    const bool is_double =
        strchr("<>=!", *at) != NULL ? at[1] == '=' : (*at == '*' || *at == '/') && at[1] == *at;
    add_token(lex, TOKEN_SYMBOL, at + 1 + is_double);
    return (strchr("[({", *at) != NULL) - (strchr("])}", *at) != NULL);
}

static void add_tag(lexer *lex)
{
    const char mark = lex->at[1] == '{' ? '}' : '%';
    const uint32_t line =
        add_token(lex, mark == '}' ? TOKEN_PRINT : TOKEN_TAG, inside(lex->at))->line;
    for (int brackets = 0;;) {
        const char *at = lex->at = after_spaces(lex, lex->at);
        const char *after = brackets > 0 ? NULL : after_close(lex, at, mark);
        if (after != NULL) {
            add_token(lex, TOKEN_CLOSE, at + 2);
            lex->at = after;
            return;
        }
        if (at == lex->end) {
            fm_jinja_reject(lex->parser, line, "a tag is not closed");
        } else if (*at == '"' || *at == '\'') {
            add_string(lex);
        } else if (fm_is_digit(*at)) {
            add_number(lex);
        } else if (digit_value(*at) < 36 || *at == '_') {
            while (digit_value(*at) < 36 || *at == '_') {
                at++;
            }
            add_token(lex, TOKEN_NAME, at);
        } else {
            brackets += add_symbol(lex);
        }
    }
}

static void skip_comment(lexer *lex)
{
    for (const char *at = inside(lex->at); at < lex->end; at++) {
        const char *after = after_close(lex, at, '#');
        if (after != NULL) {
            lex->at = after;
            return;
        }
    }
    fm_jinja_reject(lex->parser, line_of(lex), "a comment is not closed");
}

/* `close` is where its opening tag closes. That tag alone keeps a line end after it. */
static void add_raw(lexer *lex, const char *close)
{
    lex->at = *close == '%' ? close + 2 : after_close(lex, close, '%');
    for (const char *at = lex->at; at < lex->end; at++) {
        close = close_of_word_tag(lex, at, "endraw");
        if (close != NULL) {
            add_text(lex, at);
            lex->at = after_close(lex, close, '%');
            return;
        }
    }
    fm_jinja_reject(lex->parser, line_of(lex), "raw has no endraw");
}

/* A copy in which every line ends in LF, but for the last. */
static fm_span copy_lines(fm_jinja_parser *parser, fm_span source)
{
    char *copy = fm_arena_bytes(&parser->template->arena, source.size + 1);
    if (copy == NULL) {
        fm_jinja_reject(parser, 0, "out of memory");
    }
    size_t size = 0;
    for (size_t i = 0; i < source.size; i++) {
        if (source.data[i] != '\n' || i == 0 || source.data[i - 1] != '\r') {
            copy[size++] = (char)(source.data[i] == '\r' ? '\n' : source.data[i]);
        }
    }
    size -= size > 0 && copy[size - 1] == '\n';
    copy[size] = '\0';
    return (fm_span){copy, size};
}

void fm_jinja_lex(fm_jinja_parser *parser, fm_span source)
{
    source = copy_lines(parser, source);
    lexer lex = {parser, source.data, source.data, source.data + source.size, source.data, 1};
    for (;;) {
        const char *tag = lex.at;
        while (tag < lex.end &&
               (*tag != '{' || (tag[1] != '{' && tag[1] != '%' && tag[1] != '#'))) {
            tag++;
        }
        add_text(&lex, tag);
        if (tag == lex.end) {
            break;
        }
        const char *raw = close_of_word_tag(&lex, tag, "raw");
        if (raw != NULL) {
            add_raw(&lex, raw);
        } else if (tag[1] == '#') {
            skip_comment(&lex);
        } else {
            add_tag(&lex);
        }
    }
    add_token(&lex, TOKEN_END, lex.end);
    parser->next = parser->tokens;
}
