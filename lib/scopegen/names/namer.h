/*
 * Unique names for ops and scopes, by the rules of a framework; scopegen(1) states each.
 *
 *     fm_namer namer = {.rules = FM_RULES_RUST};
 *     fm_name_scope scope = {0};                       (the root)
 *     fm_namer_open_scope(&namer, &scope, name, error);
 *     fm_namer_take(&namer, &scope, name, &full, error);
 *     fm_namer_free(&namer);
 *
 * Only the Python rules never give one full name twice, so a graph has to check for that. An
 * invalid or overlong full name is an error.
 */
#ifndef FM_SCOPEGEN_NAMES_NAMER_H
#define FM_SCOPEGEN_NAMES_NAMER_H

#include "base/buffer.h"
#include "base/table.h"

typedef enum {
    FM_RULES_RUST = 1,
    FM_RULES_PYTHON,
    FM_RULES_KERAS,
} fm_naming_rules;

enum {
    FM_LONGEST_OP_NAME = 4096,
};

/* Copies share their tables, and last as long as the namer. */
typedef struct {
    fm_span prefix; /* with its final slash; empty at the root */
    uint32_t op_table;
    uint32_t scope_table;
} fm_name_scope;

typedef struct {
    fm_table keys;
    struct fm_name_use *uses;
    size_t capacity;
} fm_name_uses;

typedef struct {
    fm_naming_rules rules;

    int64_t clashes;                   /* met on walks, less what each op is allowed */
    struct fm_numbered_name *numbered; /* a cache for walks */
    size_t numbered_count;
    size_t misses;
    fm_name_uses ops;
    fm_name_uses scopes;
    uint32_t last_table;
    fm_table pinned_ops;
    fm_table pinned_scopes;
    fm_arena prefixes;
    fm_buffer name;
    fm_buffer key;
    fm_buffer layer;
} fm_namer;

/* Turns `scope` into a sub-scope of itself. */
bool fm_namer_open_scope(fm_namer *namer, fm_name_scope *scope, fm_span name, fm_error *error);

/* The full name of an op that asks for `name`. It lasts until the namer's next use. */
bool fm_namer_take(fm_namer *namer, const fm_name_scope *scope, fm_span name, fm_span *full,
                   fm_error *error);

/* The same for an op that is named after its type. */
bool fm_namer_take_default(fm_namer *namer, const fm_name_scope *scope, fm_span type, fm_span *full,
                           fm_error *error);

/* Fails unless this is a valid full name. */
bool fm_namer_check(fm_span full, fm_error *error);

/* Makes later ops step around a full name that was given elsewhere. */
bool fm_namer_pin(fm_namer *namer, fm_span full, fm_error *error);

/* Makes later scopes step around those in a full name. Under the Python rules they do not. */
bool fm_namer_pin_scopes(fm_namer *namer, fm_span full, fm_error *error);

void fm_namer_free(fm_namer *namer);

#endif
