/* Expressions, with Jinja's precedence: only a sign binds more tightly than a filter. */
#include "jinja/builtins.h"
#include "jinja/syntax.h"

const char *const fm_jinja_operation_symbols[] = {
    "+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", "<=", ">", ">=", "in", "not in"};

static bool is_word(const fm_jinja_token *token, const char *word)
{
    return token->kind >= TOKEN_NAME && fm_span_is(token->text, word);
}

bool fm_jinja_accept(fm_jinja_parser *parser, const char *word)
{
    const bool found = is_word(parser->next, word);
    parser->next += found;
    return found;
}

void fm_jinja_expect(fm_jinja_parser *parser, const char *word)
{
    if (!fm_jinja_accept(parser, word)) {
        fm_jinja_unexpected(parser, word);
    }
}

fm_jinja_node *fm_jinja_parse_name(fm_jinja_parser *parser, fm_jinja_node_kind kind)
{
    if (parser->next->kind != TOKEN_NAME) {
        fm_jinja_unexpected(parser, "a name");
    }
    fm_jinja_node *node = fm_jinja_new_node(parser, kind, NULL);
    size_t number = 0;
    if (!fm_table_add(&parser->template->names, parser->next->text, &number, parser->error)) {
        fm_jinja_reject(parser, 0, "out of memory");
    }
    node->name = (uint32_t)number;
    node->value = fm_jinja_string(parser->next++->text, 0);
    return node;
}

static fm_jinja_node *literal(fm_jinja_parser *parser, fm_jinja_value value)
{
    fm_jinja_node *node = fm_jinja_new_node(parser, NODE_LITERAL, NULL);
    node->value = value;
    return node;
}

/* Whether another item comes before `close`. Takes the comma before it, or the bracket. */
static bool has_item(fm_jinja_parser *parser, bool is_first, const char *close)
{
    if (!is_first && !fm_jinja_accept(parser, ",")) {
        fm_jinja_expect(parser, close);
        return false;
    }
    return !fm_jinja_accept(parser, close);
}

static fm_jinja_node *parse_items(fm_jinja_parser *parser, fm_jinja_node_kind kind)
{
    fm_jinja_node *node = fm_jinja_new_node(parser, kind, NULL);
    for (fm_jinja_node **tail = &node->left;
         has_item(parser, tail == &node->left, kind == NODE_DICT ? "}" : "]");
         tail = &(*tail)->next) {
        *tail = fm_jinja_parse_expression(parser);
        if (kind == NODE_DICT) {
            fm_jinja_expect(parser, ":");
            tail = &(*tail)->next;
            *tail = fm_jinja_parse_expression(parser);
        }
    }
    return node;
}

/* After the opening bracket. */
static fm_jinja_node *parse_arguments(fm_jinja_parser *parser)
{
    fm_jinja_node *first = NULL;
    bool has_named = false;
    for (fm_jinja_node **tail = &first; has_item(parser, tail == &first, ")");
         tail = &(*tail)->next) {
        if (parser->next->kind == TOKEN_NAME && is_word(parser->next + 1, "=")) {
            *tail = fm_jinja_parse_name(parser, NODE_NAMED);
            parser->next++;
            (*tail)->left = fm_jinja_parse_expression(parser);
            has_named = true;
        } else if (has_named) {
            fm_jinja_unexpected(parser, "an argument with a name");
        } else if (fm_jinja_accept(parser, "*")) {
            *tail = fm_jinja_new_node(parser, NODE_SPREAD, fm_jinja_parse_expression(parser));
            has_named = true;
        } else {
            *tail = fm_jinja_parse_expression(parser);
        }
    }
    return first;
}

static fm_jinja_node *parse_primary(fm_jinja_parser *parser)
{
    if (parser->next->kind == TOKEN_LITERAL) {
        return literal(parser, parser->next++->literal);
    }
    if (fm_jinja_accept(parser, "true") || fm_jinja_accept(parser, "True")) {
        return literal(parser, fm_jinja_boolean(true));
    }
    if (fm_jinja_accept(parser, "false") || fm_jinja_accept(parser, "False")) {
        return literal(parser, fm_jinja_boolean(false));
    }
    if (fm_jinja_accept(parser, "none") || fm_jinja_accept(parser, "None")) {
        return literal(parser, fm_jinja_none());
    }
    if (fm_jinja_accept(parser, "[")) {
        return parse_items(parser, NODE_LIST);
    }
    if (fm_jinja_accept(parser, "{")) {
        return parse_items(parser, NODE_DICT);
    }
    fm_jinja_node *node = NULL;
    if (fm_jinja_accept(parser, "(")) {
        node = is_word(parser->next, ")") ? fm_jinja_new_node(parser, NODE_TUPLE, NULL)
                                          : fm_jinja_parse_tuple(parser, false);
        fm_jinja_expect(parser, ")");
    } else if (parser->next->kind == TOKEN_NAME) {
        node = fm_jinja_parse_name(parser, NODE_VARIABLE);
        node->builtin = fm_jinja_find_builtin(fm_jinja_span(node->value), BUILTIN_GLOBAL);
    } else {
        fm_jinja_unexpected(parser, "a value");
    }
    return node;
}

static fm_jinja_node *parse_bound(fm_jinja_parser *parser)
{
    return is_word(parser->next, ":") || is_word(parser->next, "]")
               ? literal(parser, fm_jinja_none())
               : fm_jinja_parse_expression(parser);
}

static fm_jinja_node *parse_subscript(fm_jinja_parser *parser, fm_jinja_node *object)
{
    fm_jinja_node *node = fm_jinja_new_node(parser, NODE_ITEM, object);
    node->right = parse_bound(parser);
    if (fm_jinja_accept(parser, ":")) {
        node->kind = NODE_SLICE;
        node->right->next = parse_bound(parser);
        fm_jinja_accept(parser, ":");
        node->right->next->next = parse_bound(parser);
    }
    fm_jinja_expect(parser, "]");
    return node;
}

static fm_jinja_node *parse_postfix(fm_jinja_parser *parser, fm_jinja_node *node)
{
    for (;;) {
        fm_jinja_node *object = node;
        if (fm_jinja_accept(parser, "[")) {
            node = parse_subscript(parser, object);
        } else if (fm_jinja_accept(parser, "(")) {
            node = fm_jinja_new_node(parser, NODE_CALL, object);
            node->right = parse_arguments(parser);
        } else if (!fm_jinja_accept(parser, ".")) {
            return node;
        } else if (parser->next->literal.kind == FM_JINJA_INTEGER) {
            node = fm_jinja_new_node(parser, NODE_ITEM, object);
            node->right = parse_primary(parser);
        } else {
            node = fm_jinja_parse_name(parser, NODE_ATTRIBUTE);
            node->builtin = fm_jinja_find_builtin(fm_jinja_span(node->value), BUILTIN_METHOD);
            node->left = object;
        }
    }
}

static fm_jinja_node *parse_builtin(fm_jinja_parser *parser, fm_jinja_node *operand, unsigned use)
{
    fm_jinja_node *node = fm_jinja_parse_name(parser, NODE_FILTER);
    node->left = operand;
    node->builtin = fm_jinja_find_builtin(fm_jinja_span(node->value), use);
    if (node->builtin == NULL && !parser->in_condition) {
        fm_jinja_reject(parser, node->line, "the %s '%s' is not supported",
                        use == BUILTIN_TEST ? "test" : "filter",
                        FM_SHOW(fm_jinja_span(node->value)));
    }
    const fm_jinja_token *next = parser->next;
    if (fm_jinja_accept(parser, "(")) {
        node->right = parse_arguments(parser);
    } else if (use == BUILTIN_TEST && !is_word(next, "else") && !is_word(next, "or") &&
               !is_word(next, "and") &&
               (next->kind == TOKEN_NAME || next->kind == TOKEN_LITERAL || is_word(next, "[") ||
                is_word(next, "{"))) {
        node->right = parse_postfix(parser, parse_primary(parser));
    }
    return node;
}

fm_jinja_node *fm_jinja_parse_filter(fm_jinja_parser *parser, fm_jinja_node *operand)
{
    return parse_builtin(parser, operand, BUILTIN_FILTER);
}

static fm_jinja_node *parse_signed(fm_jinja_parser *parser)
{
    const bool is_minus = fm_jinja_accept(parser, "-");
    if (!is_minus && !fm_jinja_accept(parser, "+")) {
        return parse_postfix(parser, parse_primary(parser));
    }
    fm_jinja_nest(parser);
    fm_jinja_node *node = fm_jinja_new_node(parser, NODE_SIGN, parse_signed(parser));
    node->operation = is_minus ? OPERATION_SUBTRACT : OPERATION_ADD;
    parser->depth--;
    return node;
}

static fm_jinja_node *parse_filtered(fm_jinja_parser *parser)
{
    for (fm_jinja_node *node = parse_signed(parser);;) {
        if (fm_jinja_accept(parser, "|")) {
            node = fm_jinja_parse_filter(parser, node);
        } else if (!fm_jinja_accept(parser, "is")) {
            return node;
        } else if (fm_jinja_accept(parser, "not")) {
            node = fm_jinja_new_node(parser, NODE_NOT, parse_builtin(parser, node, BUILTIN_TEST));
        } else {
            node = parse_builtin(parser, node, BUILTIN_TEST);
        }
    }
}

/* Takes an operator from `first` to `last` if one is next. */
static bool accept_operation(fm_jinja_parser *parser, fm_jinja_operation first,
                             fm_jinja_operation last, fm_jinja_operation *found)
{
    for (*found = first; *found <= last; (*found)++) {
        if (fm_jinja_accept(parser, fm_jinja_operation_symbols[*found])) {
            return true;
        }
    }
    return false;
}

typedef fm_jinja_node *parse_function(fm_jinja_parser *parser);

static fm_jinja_node *parse_arithmetic(fm_jinja_parser *parser, fm_jinja_operation first,
                                       fm_jinja_operation last, parse_function *parse_operand)
{
    fm_jinja_node *node = parse_operand(parser);
    for (fm_jinja_operation found; accept_operation(parser, first, last, &found);) {
        node = fm_jinja_new_node(parser, NODE_ARITHMETIC, node);
        node->operation = found;
        node->right = parse_operand(parser);
    }
    return node;
}

/* All operands go in one node, so that a long text is put together once. */
static fm_jinja_node *parse_chain(fm_jinja_parser *parser, fm_jinja_node *first,
                                  fm_jinja_node_kind kind, parse_function *parse_operand)
{
    for (fm_jinja_node *last = first; fm_jinja_accept(parser, kind == NODE_SUM ? "+" : "~");
         last = last->next) {
        last->next = parse_operand(parser);
    }
    return first->next == NULL ? first : fm_jinja_new_node(parser, kind, first);
}

static fm_jinja_node *parse_power(fm_jinja_parser *parser)
{
    return parse_arithmetic(parser, OPERATION_POWER, OPERATION_POWER, parse_filtered);
}

static fm_jinja_node *parse_product(fm_jinja_parser *parser)
{
    return parse_arithmetic(parser, OPERATION_MULTIPLY, OPERATION_REMAINDER, parse_power);
}

static fm_jinja_node *parse_join(fm_jinja_parser *parser)
{
    return parse_chain(parser, parse_product(parser), NODE_JOIN, parse_product);
}

static fm_jinja_node *parse_sum(fm_jinja_parser *parser)
{
    for (fm_jinja_node *node = parse_join(parser);;) {
        node = parse_chain(parser, node, NODE_SUM, parse_join);
        if (!fm_jinja_accept(parser, "-")) {
            return node;
        }
        node = fm_jinja_new_node(parser, NODE_ARITHMETIC, node);
        node->operation = OPERATION_SUBTRACT;
        node->right = parse_join(parser);
    }
}

static fm_jinja_node *parse_comparison(fm_jinja_parser *parser)
{
    fm_jinja_node *first = parse_sum(parser);
    fm_jinja_node *links = NULL;
    for (fm_jinja_node **tail = &links;; tail = &(*tail)->next) {
        fm_jinja_operation found = OPERATION_NOT_IN;
        if (is_word(parser->next, "not") && is_word(parser->next + 1, "in")) {
            parser->next += 2;
        } else if (!accept_operation(parser, OPERATION_EQUAL, OPERATION_IN, &found)) {
            break;
        }
        *tail = fm_jinja_new_node(parser, NODE_NAMED, parse_sum(parser));
        (*tail)->operation = found;
    }
    if (links != NULL) {
        first = fm_jinja_new_node(parser, NODE_COMPARE, first);
        first->right = links;
    }
    return first;
}

static fm_jinja_node *parse_not(fm_jinja_parser *parser)
{
    fm_jinja_nest(parser);
    fm_jinja_node *node = fm_jinja_accept(parser, "not")
                              ? fm_jinja_new_node(parser, NODE_NOT, parse_not(parser))
                              : parse_comparison(parser);
    parser->depth--;
    return node;
}

static fm_jinja_node *parse_logic(fm_jinja_parser *parser, fm_jinja_node_kind kind)
{
    fm_jinja_node *node = kind == NODE_OR ? parse_logic(parser, NODE_AND) : parse_not(parser);
    while (fm_jinja_accept(parser, kind == NODE_OR ? "or" : "and")) {
        node = fm_jinja_new_node(parser, kind, node);
        node->right = kind == NODE_OR ? parse_logic(parser, NODE_AND) : parse_not(parser);
    }
    return node;
}

fm_jinja_node *fm_jinja_parse_expression(fm_jinja_parser *parser)
{
    fm_jinja_node *node = parse_logic(parser, NODE_OR);
    fm_jinja_nest(parser);
    while (fm_jinja_accept(parser, "if")) {
        fm_jinja_node *value = node;
        node = fm_jinja_new_node(parser, NODE_CHOICE, parse_logic(parser, NODE_OR));
        node->right = value;
        node->other = fm_jinja_accept(parser, "else") ? fm_jinja_parse_expression(parser) : NULL;
    }
    parser->depth--;
    return node;
}

fm_jinja_node *fm_jinja_parse_tuple(fm_jinja_parser *parser, bool stops_at_if)
{
    fm_jinja_node *first = NULL;
    for (fm_jinja_node **tail = &first;; tail = &(*tail)->next) {
        *tail = stops_at_if ? parse_logic(parser, NODE_OR) : fm_jinja_parse_expression(parser);
        const bool has_comma = fm_jinja_accept(parser, ",");
        if (!has_comma && tail == &first) {
            return first;
        }
        if (!has_comma || parser->next->kind == TOKEN_CLOSE || is_word(parser->next, ")")) {
            return fm_jinja_new_node(parser, NODE_TUPLE, first);
        }
    }
}
