/* Statements, and the compiler's way in and out. */
#include "jinja/syntax.h"

#include "text/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST_SOURCE = 1 << 20, /* the largest public template is a fiftieth of this */
    DEEPEST_SOURCE = 200,
};

void fm_jinja_reject(fm_jinja_parser *parser, uint32_t line, const char *format, ...)
{
    *parser->error = (fm_error){.kind = FM_ERROR_FAILURE, .line = line};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->error->text, sizeof parser->error->text, format, arguments);
    va_end(arguments);
    longjmp(parser->escape, 1);
}

void fm_jinja_unexpected(fm_jinja_parser *parser, const char *wanted)
{
    const fm_jinja_token *token = parser->next;
    if (token->kind == TOKEN_END) {
        fm_jinja_reject(parser, token->line, "the template ends where it needs %s", wanted);
    }
    fm_jinja_reject(parser, token->line, "the template has '%s' where it needs %s",
                    FM_SHOW(token->text), wanted);
}

fm_jinja_node *fm_jinja_new_node(fm_jinja_parser *parser, fm_jinja_node_kind kind,
                                 fm_jinja_node *left)
{
    fm_jinja_node *node = fm_arena_allocate(&parser->template->arena, sizeof *node);
    if (node == NULL) {
        fm_jinja_reject(parser, 0, "out of memory");
    }
    *node = (fm_jinja_node){.kind = kind, .line = parser->next->line, .left = left};
    return node;
}

void fm_jinja_nest(fm_jinja_parser *parser)
{
    if (++parser->depth > DEEPEST_SOURCE) {
        fm_jinja_reject(parser, parser->next->line, "the template is nested more than %d deep",
                        DEEPEST_SOURCE);
    }
}

static void close_tag(fm_jinja_parser *parser)
{
    if (parser->next->kind != TOKEN_CLOSE) {
        fm_jinja_unexpected(parser, "the end of the tag");
    }
    parser->next++;
}

static fm_jinja_node *parse_statements(fm_jinja_parser *parser);

/* From the end of a block's opening tag to the first word of the tag that ends or divides it. */
static fm_jinja_node *parse_body(fm_jinja_parser *parser)
{
    fm_jinja_accept(parser, ":");
    close_tag(parser);
    return parse_statements(parser);
}

/* A body that `break` cannot leave. */
static fm_jinja_node *parse_closed_body(fm_jinja_parser *parser, const char *end)
{
    const bool was_in_loop = parser->in_loop;
    parser->in_loop = false;
    fm_jinja_node *body = parse_body(parser);
    parser->in_loop = was_in_loop;
    fm_jinja_expect(parser, end);
    return body;
}

static fm_jinja_node *parse_target(fm_jinja_parser *parser)
{
    fm_jinja_node *first = NULL;
    fm_jinja_node **tail = &first;
    fm_jinja_nest(parser);
    do {
        if (fm_jinja_accept(parser, "(")) {
            *tail = parse_target(parser);
            fm_jinja_expect(parser, ")");
        } else {
            *tail = fm_jinja_parse_name(parser, NODE_VARIABLE);
        }
        if ((*tail)->kind == NODE_VARIABLE && fm_jinja_accept(parser, ".")) {
            fm_jinja_node *object = *tail;
            *tail = fm_jinja_parse_name(parser, NODE_ATTRIBUTE);
            (*tail)->left = object;
        }
        tail = &(*tail)->next;
    } while (fm_jinja_accept(parser, ","));
    parser->depth--;
    return first->next == NULL ? first : fm_jinja_new_node(parser, NODE_TUPLE, first);
}

static fm_jinja_node *parse_if(fm_jinja_parser *parser)
{
    const bool was_in_condition = parser->in_condition;
    parser->in_condition = true;
    fm_jinja_node *first = NULL;
    fm_jinja_node **tail = &first;
    do {
        *tail = fm_jinja_new_node(parser, NODE_IF, fm_jinja_parse_tuple(parser, true));
        (*tail)->right = parse_body(parser);
        tail = &(*tail)->other;
    } while (fm_jinja_accept(parser, "elif"));
    *tail = fm_jinja_accept(parser, "else") ? parse_body(parser) : NULL;
    fm_jinja_expect(parser, "endif");
    parser->in_condition = was_in_condition;
    return first;
}

static fm_jinja_node *parse_for(fm_jinja_parser *parser)
{
    fm_jinja_node *node = fm_jinja_new_node(parser, NODE_FOR, parse_target(parser));
    fm_jinja_expect(parser, "in");
    fm_jinja_node *sequence = node->left->next = fm_jinja_parse_tuple(parser, true);
    sequence->next = fm_jinja_accept(parser, "if") ? fm_jinja_parse_expression(parser) : NULL;
    if (fm_jinja_accept(parser, "recursive")) {
        fm_jinja_reject(parser, node->line, "a recursive loop is not supported");
    }
    const bool was_in_loop = parser->in_loop;
    parser->in_loop = true;
    node->right = parse_body(parser);
    parser->in_loop = was_in_loop;
    node->other = fm_jinja_accept(parser, "else") ? parse_body(parser) : NULL;
    fm_jinja_expect(parser, "endfor");
    return node;
}

/* Filters, and the block whose text they take. */
static fm_jinja_node *parse_block(fm_jinja_parser *parser, bool has_filter, const char *end)
{
    fm_jinja_node *block = fm_jinja_new_node(parser, NODE_BLOCK, NULL);
    fm_jinja_node *node = has_filter ? fm_jinja_parse_filter(parser, block) : block;
    while (fm_jinja_accept(parser, "|")) {
        node = fm_jinja_parse_filter(parser, node);
    }
    block->left = parse_closed_body(parser, end);
    return node;
}

static fm_jinja_node *parse_set(fm_jinja_parser *parser)
{
    fm_jinja_node *node = fm_jinja_new_node(parser, NODE_SET, parse_target(parser));
    node->right = fm_jinja_accept(parser, "=") ? fm_jinja_parse_tuple(parser, false)
                                               : parse_block(parser, false, "endset");
    return node;
}

static fm_jinja_node *parse_macro(fm_jinja_parser *parser)
{
    fm_jinja_node *node = fm_jinja_parse_name(parser, NODE_MACRO);
    fm_jinja_expect(parser, "(");
    for (fm_jinja_node **tail = &node->left; !fm_jinja_accept(parser, ")"); tail = &(*tail)->next) {
        if (node->left != NULL) {
            fm_jinja_expect(parser, ",");
        }
        *tail = fm_jinja_parse_name(parser, NODE_NAMED);
        (*tail)->left = fm_jinja_accept(parser, "=") ? fm_jinja_parse_expression(parser) : NULL;
    }
    node->right = parse_closed_body(parser, "endmacro");
    return node;
}

/* transformers' tag `generation` is this too: a scope, which changes no text. */
static fm_jinja_node *parse_with(fm_jinja_parser *parser, const char *end)
{
    fm_jinja_node *node = fm_jinja_new_node(parser, NODE_WITH, NULL);
    for (fm_jinja_node **tail = &node->left; parser->next->kind == TOKEN_NAME;
         tail = &(*tail)->next) {
        *tail = fm_jinja_new_node(parser, NODE_SET, parse_target(parser));
        fm_jinja_expect(parser, "=");
        (*tail)->right = fm_jinja_parse_expression(parser);
        fm_jinja_accept(parser, ",");
    }
    node->right = parse_body(parser);
    fm_jinja_expect(parser, end);
    return node;
}

static fm_jinja_node *parse_tag(fm_jinja_parser *parser)
{
    const fm_jinja_token *word = parser->next;
    if (fm_jinja_accept(parser, "if")) {
        return parse_if(parser);
    }
    if (fm_jinja_accept(parser, "for")) {
        return parse_for(parser);
    }
    if (fm_jinja_accept(parser, "set")) {
        return parse_set(parser);
    }
    if (fm_jinja_accept(parser, "macro")) {
        return parse_macro(parser);
    }
    if (fm_jinja_accept(parser, "with") || fm_jinja_accept(parser, "generation")) {
        return parse_with(parser, word->text.data[0] == 'w' ? "endwith" : "endgeneration");
    }
    if (fm_jinja_accept(parser, "filter")) {
        return fm_jinja_new_node(parser, NODE_PRINT, parse_block(parser, true, "endfilter"));
    }
    if (!fm_jinja_accept(parser, "break") && !fm_jinja_accept(parser, "continue")) {
        fm_jinja_reject(parser, word->line, "the tag '%s' is not supported", FM_SHOW(word->text));
    }
    if (!parser->in_loop) {
        fm_jinja_reject(parser, word->line, "'%s' is outside a loop", FM_SHOW(word->text));
    }
    return fm_jinja_new_node(parser, word->text.data[0] == 'b' ? NODE_BREAK : NODE_CONTINUE, NULL);
}

static fm_jinja_node *parse_statements(fm_jinja_parser *parser)
{
    fm_jinja_node *first = NULL;
    fm_jinja_nest(parser);
    for (fm_jinja_node **tail = &first; parser->next->kind != TOKEN_END; tail = &(*tail)->next) {
        const fm_jinja_token *token = parser->next++;
        const fm_span word = parser->next->text;
        if (token->kind == TOKEN_TEXT) {
            *tail = fm_jinja_new_node(parser, NODE_PRINT,
                                      fm_jinja_new_node(parser, NODE_LITERAL, NULL));
            (*tail)->left->value = fm_jinja_string(token->text, 0);
            continue;
        }
        if (token->kind == TOKEN_PRINT) {
            *tail = fm_jinja_new_node(parser, NODE_PRINT, fm_jinja_parse_tuple(parser, false));
        } else if (fm_span_starts_with(word, "end") || fm_span_is(word, "else") ||
                   fm_span_is(word, "elif")) {
            break;
        } else {
            *tail = parse_tag(parser);
        }
        (*tail)->line = token->line;
        close_tag(parser);
    }
    parser->depth--;
    return first;
}

static bool parse_template(fm_jinja_parser *parser, fm_span source)
{
    if (setjmp(parser->escape) != 0) {
        return false;
    }
    fm_jinja_lex(parser, source);
    parser->template->body = parse_statements(parser);
    if (parser->next->kind != TOKEN_END) {
        fm_jinja_reject(parser, parser->next->line, "'%s' belongs to no open block",
                        FM_SHOW(parser->next->text));
    }
    parser->template->loop_name = fm_table_find(&parser->template->names, fm_span_of("loop"));
    return true;
}

fm_jinja_template *fm_jinja_compile(fm_span source, fm_error *error)
{
    fm_jinja_parser parser = {.template = fm_allocate(1, sizeof *parser.template, error),
                              .error = error};
    const bool ok = parser.template != NULL &&
                    (source.size <= LARGEST_SOURCE ||
                     fm_fail(error, "the template is larger than the limit of 1 MiB")) &&
                    (fm_utf8_valid_size(source) == source.size ||
                     fm_fail(error, "the template is not UTF-8")) &&
                    parse_template(&parser, source);
    free(parser.tokens);
    fm_buffer_free(&parser.scratch);
    if (!ok) {
        fm_jinja_template_free(parser.template);
        return NULL;
    }
    return parser.template;
}

bool fm_jinja_mentions(const fm_jinja_template *template, const char *word)
{
    return fm_table_find(&template->names, fm_span_of(word)) != FM_NONE ||
           fm_table_find(&template->strings, fm_span_of(word)) != FM_NONE;
}

void fm_jinja_template_free(fm_jinja_template *template)
{
    if (template != NULL) {
        fm_arena_free(&template->arena);
        fm_table_free(&template->names);
        fm_table_free(&template->strings);
        free(template);
    }
}
