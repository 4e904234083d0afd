/*
 * From a template's source to its tree. Private to this folder.
 *
 * All that the compiler makes belongs to the template, so a fault needs no cleaning up on the way
 * out: fm_jinja_reject fills the error and jumps straight back to fm_jinja_compile.
 */
#ifndef FM_JINJA_SYNTAX_H
#define FM_JINJA_SYNTAX_H

#include "base/table.h"
#include "jinja/jinja.h"

#include <setjmp.h>

typedef enum {
    TOKEN_END, /* of the template */
    TOKEN_TEXT,
    TOKEN_PRINT,   /* {{ */
    TOKEN_TAG,     /* {% */
    TOKEN_CLOSE,   /* }} or %} */
    TOKEN_LITERAL, /* a string or a number */
    TOKEN_NAME,
    TOKEN_SYMBOL,
} fm_jinja_token_kind;

typedef struct {
    fm_jinja_token_kind kind;
    uint32_t line;
    fm_span text;
    fm_jinja_value literal;
} fm_jinja_token;

/* A comment names the fields that each kind has, in the order left, right, other. */
typedef enum {
    NODE_LITERAL,
    NODE_VARIABLE,
    NODE_LIST,      /* items */
    NODE_TUPLE,     /* items */
    NODE_DICT,      /* keys and values in turn */
    NODE_ATTRIBUTE, /* object */
    NODE_ITEM,      /* object, key */
    NODE_SLICE,     /* object, the three bounds */
    NODE_CALL,      /* function, arguments */
    NODE_FILTER,    /* operand, arguments; a test too */
    NODE_NAMED,     /* an argument's value, or a parameter's default if it has one */
    NODE_SPREAD,    /* the list of *arguments */
    NODE_BLOCK,     /* statements, whose text is the value */
    NODE_CHOICE,    /* condition, value, value otherwise if any */
    NODE_AND,
    NODE_OR,
    NODE_NOT,
    NODE_SIGN,       /* operand */
    NODE_SUM,        /* all operands of a + b + c */
    NODE_JOIN,       /* all operands of a ~ b ~ c */
    NODE_ARITHMETIC, /* two operands */
    NODE_COMPARE,    /* the first operand, and for each further one a NODE_NAMED with `operation` */

    NODE_PRINT, /* value */
    NODE_IF,    /* condition, statements, statements otherwise */
    NODE_FOR,   /* the target, sequence and condition if any; statements; statements otherwise */
    NODE_SET,   /* target, value */
    NODE_MACRO, /* parameters, statements */
    NODE_WITH,  /* a NODE_SET for each variable, statements */
    NODE_BREAK,
    NODE_CONTINUE,
} fm_jinja_node_kind;

typedef enum {
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_FLOOR_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_POWER,
    OPERATION_EQUAL,
    OPERATION_UNEQUAL,
    OPERATION_LESS,
    OPERATION_AT_MOST,
    OPERATION_MORE,
    OPERATION_AT_LEAST,
    OPERATION_IN,
    OPERATION_NOT_IN,
} fm_jinja_operation;

/* How each is written. */
extern const char *const fm_jinja_operation_symbols[];

typedef struct fm_jinja_node {
    fm_jinja_node_kind kind;
    fm_jinja_operation operation;
    uint32_t line;
    uint32_t name;                          /* its number in the template's `names` */
    fm_jinja_value value;                   /* a literal, or the name as a string */
    const struct fm_jinja_builtin *builtin; /* what the name stands for, if we have that */
    struct fm_jinja_node *left;
    struct fm_jinja_node *right;
    struct fm_jinja_node *other;
    struct fm_jinja_node *next; /* in a list */
} fm_jinja_node;

struct fm_jinja_template {
    fm_arena arena;
    fm_table names;   /* of variables and attributes */
    fm_table strings; /* the literals */
    size_t loop_name;
    const fm_jinja_node *body;
};

typedef struct {
    fm_jinja_template *template;
    fm_jinja_token *tokens;
    size_t token_count;
    size_t token_capacity;
    const fm_jinja_token *next;
    fm_buffer scratch;
    unsigned depth;
    bool in_loop;
    bool in_condition; /* where an unknown filter is a fault only if it is reached */
    fm_error *error;
    jmp_buf escape;
} fm_jinja_parser;

_Noreturn void fm_jinja_reject(fm_jinja_parser *parser, uint32_t line, const char *format, ...)
    FM_PRINTF(3, 4);

/* Rejects the next token. */
_Noreturn void fm_jinja_unexpected(fm_jinja_parser *parser, const char *wanted);

/* Fills `tokens`, of which the last is TOKEN_END. */
void fm_jinja_lex(fm_jinja_parser *parser, fm_span source);

/* A zeroed node at the line of the next token. */
fm_jinja_node *fm_jinja_new_node(fm_jinja_parser *parser, fm_jinja_node_kind kind,
                                 fm_jinja_node *left);

/* Goes one level deeper. The caller lowers `depth` again. */
void fm_jinja_nest(fm_jinja_parser *parser);

/* Takes the next token if it is this name or symbol. */
bool fm_jinja_accept(fm_jinja_parser *parser, const char *word);
void fm_jinja_expect(fm_jinja_parser *parser, const char *word);

/* A node with the name that comes next. */
fm_jinja_node *fm_jinja_parse_name(fm_jinja_parser *parser, fm_jinja_node_kind kind);

fm_jinja_node *fm_jinja_parse_expression(fm_jinja_parser *parser);

/* An expression, or a tuple without brackets. With `stops_at_if`, a following `if` is left. */
fm_jinja_node *fm_jinja_parse_tuple(fm_jinja_parser *parser, bool stops_at_if);

/* The name and arguments after a bar. */
fm_jinja_node *fm_jinja_parse_filter(fm_jinja_parser *parser, fm_jinja_node *operand);

#endif
