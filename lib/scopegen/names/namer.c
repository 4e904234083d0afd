#include "scopegen/names/namer.h"

#include "scopegen/names/op_name.h"
#include "text/letter_case.h"
#include "text/number.h"

#include <stdlib.h>

enum {
    FREE_CLASHES = 1 << 30, /* a few seconds of walking */
    CLASHES_PER_OP = 256,
    MISSES_PER_SLOT = 16,
};

typedef struct fm_name_use {
    uint32_t count;  /* how often the name was asked for; 0 if it is free */
    uint32_t suffix; /* the last one tried, so that no search covers the same ground twice */

    /* For the Rust rules, of the name's numbered forms: */
    uint32_t filled;  /* no suffix up to this is free */
    uint32_t walked;  /* no walk that ends at a suffix up to this is still put off */
    uint32_t highest; /* no counter of theirs is above both this and `filled` */

    /* If the name is the end of a walk that was put off: */
    uint32_t start; /* 1 + the entry that its first step reached */
    uint32_t pins;  /* how many names were pinned then */
} name_use;

/* What a name with a suffix was found to be. To spell and find it takes ten times as long. */
typedef struct fm_numbered_name {
    uint32_t stem; /* the entry of the name without the suffix */
    uint32_t suffix;
    uint32_t pins; /* how many names were pinned then */
    uint32_t pin;  /* its place among those, or above any */
    uint32_t entry;
} numbered_name;

/* Finds or adds a name's entry in one of the numbered tables. */
static bool find_use(fm_namer *namer, fm_name_uses *uses, uint32_t table, fm_span name,
                     size_t *entry, fm_error *error)
{
    fm_buffer *key = &namer->key;
    fm_buffer_clear(key);
    fm_buffer_add(key, &table, sizeof table);
    fm_buffer_add_span(key, name);
    for (size_t i = sizeof table; namer->rules == FM_RULES_PYTHON && i < key->size; i++) {
        key->data[i] = fm_ascii_lower(key->data[i]);
    }
    const size_t known = uses->keys.count;
    if (key->failed || !FM_RESERVE(uses->uses, uses->capacity, known + 1)) {
        return fm_fail_memory(error);
    }
    uses->uses[known] = (name_use){0};
    return fm_table_add(&uses->keys, fm_buffer_span(key), entry, error);
}

/* The full name to try is kept in namer->name. A suffix of 0 is none. */
static bool propose(fm_namer *namer, const fm_name_scope *scope, fm_span name, uint32_t suffix,
                    fm_error *error)
{
    fm_buffer_set(&namer->name, scope->prefix);
    fm_buffer_add_span(&namer->name, name);
    if (suffix > 0) {
        fm_buffer_add_byte(&namer->name, '_');
        fm_add_unsigned(&namer->name, suffix);
    }
    return fm_buffer_check(&namer->name, error);
}

static bool is_pinned(const fm_namer *namer, const fm_table *pinned)
{
    return fm_table_find(pinned, fm_buffer_span(&namer->name)) != FM_NONE;
}

/*
 * Tries the name and then rising suffixes. Python keeps full names and starts at the name's use
 * count; the scopes of the other rules are kept by their last part, and start at 1.
 */
static bool take_first_free(fm_namer *namer, const fm_name_scope *scope, fm_span name,
                            fm_error *error)
{
    const bool python = namer->rules == FM_RULES_PYTHON;
    fm_name_uses *uses = python ? &namer->ops : &namer->scopes;
    const size_t skipped = python ? 0 : scope->prefix.size;
    size_t asked = FM_NONE;
    for (uint32_t suffix = 0;; suffix = ++uses->uses[asked].suffix) {
        size_t entry = 0;
        if (!propose(namer, scope, name, suffix, error) ||
            !find_use(namer, uses, scope->scope_table,
                      fm_span_after(fm_buffer_span(&namer->name), skipped), &entry, error)) {
            return false;
        }
        name_use *use = &uses->uses[entry];
        if (use->count == 0 && !is_pinned(namer, &namer->pinned_scopes)) {
            use->count = 1;
            return true;
        }
        if (asked == FM_NONE) {
            asked = entry;
            use->suffix = python ? FM_MAX(use->suffix, use->count - 1) : use->suffix;
            use->count++;
        }
    }
}

/*
 * The Rust rule for ops is a walk: the counter that moves is that of the name clashed with, which
 * need not be the one asked for. A walk from w can pass w_1, w_2... many times. But counters move
 * by one, so while all of theirs are below the lowest free suffix, it ends there. That suffix is
 * then taken directly. All but the first step are put off until a clash with a name such as w_1
 * needs its counter.
 *
 * To make up for n walks may take about n * n steps. No shorter way to the counters is known, so
 * the clashes have a limit.
 */

static bool find_op(fm_namer *namer, const fm_name_scope *scope, size_t *entry, fm_error *error)
{
    return find_use(namer, &namer->ops, scope->op_table,
                    fm_span_after(fm_buffer_span(&namer->name), scope->prefix.size), entry, error);
}

static fm_span name_of(const fm_namer *namer, size_t entry)
{
    return fm_span_after(namer->ops.keys.keys[entry], sizeof(uint32_t));
}

/* One name's suffixes lie side by side, as walks visit them. */
static numbered_name *slot_of(const fm_namer *namer, size_t stem, uint32_t suffix)
{
    return &namer->numbered[(stem * 0x9e3779b1 + suffix) & (namer->numbered_count - 1)];
}

/* The cache starts afresh at twice the size when it has missed often. */
static bool grow_cache(fm_namer *namer, fm_error *error)
{
    if (namer->misses++ < MISSES_PER_SLOT * namer->numbered_count ||
        namer->numbered_count > 2 * namer->ops.keys.count) {
        return true;
    }
    free(namer->numbered);
    namer->numbered_count = FM_MAX(2 * namer->numbered_count, (size_t)16);
    namer->numbered = fm_allocate(namer->numbered_count, sizeof *namer->numbered, error);
    return namer->numbered != NULL;
}

static const numbered_name *find_numbered(fm_namer *namer, const fm_name_scope *scope, size_t stem,
                                          uint32_t suffix, fm_error *error)
{
    size_t entry = 0;
    if (!grow_cache(namer, error) || !propose(namer, scope, name_of(namer, stem), suffix, error) ||
        !find_op(namer, scope, &entry, error)) {
        return NULL;
    }
    const size_t pin = fm_table_find(&namer->pinned_ops, fm_buffer_span(&namer->name));
    numbered_name *slot = slot_of(namer, stem, suffix);
    *slot = (numbered_name){(uint32_t)stem, suffix, (uint32_t)namer->pinned_ops.count,
                            (uint32_t)pin, (uint32_t)entry};
    return slot;
}

/*
 * One step of a walk from `asked`: raises an entry's counter past any of the first `pins` pinned
 * names, and gives the name with that suffix. It lasts until the next step.
 */
static inline const numbered_name *step(fm_namer *namer, const fm_name_scope *scope, size_t asked,
                                        size_t entry, size_t pins, fm_error *error)
{
    const numbered_name *next = NULL;
    do {
        if (++namer->clashes > FREE_CLASHES) {
            fm_fail(error,
                    "'%s' and its numbered forms are asked for so often that the rust rules pass "
                    "their limit of 2^30 clashes; name them apart, or use --rules python",
                    FM_SHOW(name_of(namer, asked)));
            return NULL;
        }
        const uint32_t suffix = ++namer->ops.uses[entry].suffix;
        next = namer->numbered == NULL ? NULL : slot_of(namer, asked, suffix);
        if (next == NULL || next->stem != asked || next->suffix != suffix ||
            next->pins != namer->pinned_ops.count) {
            next = find_numbered(namer, scope, asked, suffix, error);
        }
    } while (next != NULL && next->pin < pins);
    return next;
}

/* Makes the walks from a name that were put off. */
static bool catch_up(fm_namer *namer, const fm_name_scope *scope, size_t stem, fm_error *error)
{
    while (namer->ops.uses[stem].walked < namer->ops.uses[stem].filled) {
        const numbered_name *next =
            find_numbered(namer, scope, stem, ++namer->ops.uses[stem].walked, error);
        if (next == NULL) {
            return false;
        }
        const size_t end = next->entry;
        const name_use goal = namer->ops.uses[end];
        for (size_t entry = goal.start == 0 ? end : goal.start - 1; entry != end;
             entry = next->entry) {
            next = step(namer, scope, stem, entry, goal.pins, error);
            if (next == NULL) {
                return false;
            }
        }
    }
    return true;
}

/* A clash with w_1 moves a counter that the walks from w share. */
static const numbered_name *first_step(fm_namer *namer, const fm_name_scope *scope, fm_span name,
                                       size_t asked, fm_error *error)
{
    size_t size = name.size;
    while (size > 0 && fm_is_digit(name.data[size - 1])) {
        size--;
    }
    const bool has_stem = size > 0 && size < name.size && name.data[size - 1] == '_';
    size_t stem = 0;
    if (has_stem && (!find_use(namer, &namer->ops, scope->op_table, (fm_span){name.data, size - 1},
                               &stem, error) ||
                     !catch_up(namer, scope, stem, error))) {
        return NULL;
    }
    const numbered_name *next = step(namer, scope, asked, asked, namer->pinned_ops.count, error);
    if (next != NULL && has_stem) {
        namer->ops.uses[stem].highest = FM_MAX(namer->ops.uses[stem].highest, next->suffix);
    }
    return next;
}

static const numbered_name *lowest_free(fm_namer *namer, const fm_name_scope *scope, size_t stem,
                                        fm_error *error)
{
    for (;; namer->ops.uses[stem].filled++) {
        const numbered_name *next =
            find_numbered(namer, scope, stem, namer->ops.uses[stem].filled + 1, error);
        if (next == NULL ||
            (namer->ops.uses[next->entry].count == 0 && next->pin >= namer->pinned_ops.count)) {
            return next;
        }
    }
}

/* The free name that a walk reaches after its first step, which met the taken name `entry`. */
static const numbered_name *end_of_walk(fm_namer *namer, const fm_name_scope *scope, size_t asked,
                                        size_t entry, fm_error *error)
{
    const size_t pins = namer->pinned_ops.count;
    const numbered_name *next = lowest_free(namer, scope, asked, error);
    if (next != NULL && namer->ops.uses[asked].highest < next->suffix) {
        namer->ops.uses[asked].filled = next->suffix;
        namer->ops.uses[next->entry].start = (uint32_t)entry + 1;
        namer->ops.uses[next->entry].pins = (uint32_t)pins;
        return next;
    }
    while (next != NULL && namer->ops.uses[entry].count > 0) {
        next = step(namer, scope, asked, entry, pins, error);
        if (next != NULL) {
            entry = next->entry;
            namer->ops.uses[asked].highest = FM_MAX(namer->ops.uses[asked].highest, next->suffix);
        }
    }
    return next;
}

static bool take_rust_op(fm_namer *namer, const fm_name_scope *scope, fm_span name, fm_error *error)
{
    size_t asked = 0;
    namer->clashes -= CLASHES_PER_OP;
    if (!propose(namer, scope, name, 0, error) || !find_op(namer, scope, &asked, error)) {
        return false;
    }
    if (namer->ops.uses[asked].count == 0 && !is_pinned(namer, &namer->pinned_ops)) {
        namer->ops.uses[asked].count = 1;
        return true;
    }
    const numbered_name *next = first_step(namer, scope, name, asked, error);
    if (next != NULL && namer->ops.uses[next->entry].count > 0) {
        next = end_of_walk(namer, scope, asked, next->entry, error);
    }
    if (next == NULL) {
        return false;
    }
    namer->ops.uses[next->entry].count = 1;
    return propose(namer, scope, name, next->suffix, error);
}

static bool take_keras_layer(fm_namer *namer, const fm_name_scope *scope, fm_span type,
                             fm_error *error)
{
    fm_buffer_clear(&namer->layer);
    fm_op_name_add_keras(type, &namer->layer);
    const fm_span name = fm_buffer_span(&namer->layer);
    size_t entry = 0;
    if (!fm_buffer_check(&namer->layer, error) ||
        !find_use(namer, &namer->ops, 0, name, &entry, error)) {
        return false;
    }
    if (name.size == 0) {
        return fm_op_name_refuse(name, error);
    }
    do {
        if (!propose(namer, scope, name, namer->ops.uses[entry].count++, error)) {
            return false;
        }
    } while (is_pinned(namer, &namer->pinned_ops));
    return true;
}

bool fm_namer_check(fm_span full, fm_error *error)
{
    if (full.size > FM_LONGEST_OP_NAME) {
        return fm_fail(error, "the name '%s' is longer than the limit of %d bytes; shorten it",
                       FM_SHOW(full), FM_LONGEST_OP_NAME);
    }
    return fm_op_name_is_valid(full) || fm_op_name_refuse(full, error);
}

static bool deliver(const fm_namer *namer, fm_span *full, fm_error *error)
{
    *full = fm_buffer_span(&namer->name);
    return fm_namer_check(*full, error);
}

/* In Python, a name that ends in a slash stands as it is, from the root. */
static bool take_python(fm_namer *namer, const fm_name_scope *scope, fm_span name, fm_error *error)
{
    if (fm_span_ends_with(name, "/")) {
        return propose(namer, &(fm_name_scope){0}, (fm_span){name.data, name.size - 1}, 0, error);
    }
    return take_first_free(namer, scope, name, error);
}

bool fm_namer_take(fm_namer *namer, const fm_name_scope *scope, fm_span name, fm_span *full,
                   fm_error *error)
{
    const bool ok = namer->rules == FM_RULES_PYTHON  ? take_python(namer, scope, name, error)
                    : namer->rules == FM_RULES_KERAS ? propose(namer, scope, name, 0, error)
                                                     : take_rust_op(namer, scope, name, error);
    return ok && deliver(namer, full, error);
}

bool fm_namer_take_default(fm_namer *namer, const fm_name_scope *scope, fm_span type, fm_span *full,
                           fm_error *error)
{
    if (namer->rules == FM_RULES_KERAS) {
        return take_keras_layer(namer, scope, type, error) && deliver(namer, full, error);
    }
    return fm_namer_take(namer, scope, type, full, error);
}

bool fm_namer_open_scope(fm_namer *namer, fm_name_scope *scope, fm_span name, fm_error *error)
{
    const bool python = namer->rules == FM_RULES_PYTHON;
    if (name.size == 0) {
        scope->prefix = python ? name : scope->prefix;
        scope->scope_table = python ? 0 : ++namer->last_table;
        return true;
    }
    fm_span full;
    if (!(python ? take_python : take_first_free)(namer, scope, name, error) ||
        !deliver(namer, &full, error)) {
        return false;
    }
    char *prefix = fm_arena_copy(&namer->prefixes, full);
    if (prefix == NULL) {
        return fm_fail_memory(error);
    }
    prefix[full.size] = '/';
    const uint32_t table = python ? 0 : ++namer->last_table;
    *scope = (fm_name_scope){{prefix, full.size + 1}, table, table};
    return true;
}

bool fm_namer_pin(fm_namer *namer, fm_span full, fm_error *error)
{
    size_t entry = 0;
    if (namer->rules != FM_RULES_PYTHON) {
        return fm_table_add(&namer->pinned_ops, full, &entry, error);
    }
    if (!find_use(namer, &namer->ops, 0, full, &entry, error)) {
        return false;
    }
    namer->ops.uses[entry].count = FM_MAX(namer->ops.uses[entry].count, 1U);
    return true;
}

bool fm_namer_pin_scopes(fm_namer *namer, fm_span full, fm_error *error)
{
    const size_t end = FM_MIN(full.size, (size_t)FM_LONGEST_OP_NAME + 1);
    for (size_t size = 0; namer->rules != FM_RULES_PYTHON && size < end; size++) {
        size_t entry = 0;
        if (full.data[size] == '/' &&
            !fm_table_add(&namer->pinned_scopes, (fm_span){full.data, size}, &entry, error)) {
            return false;
        }
    }
    return true;
}

void fm_namer_free(fm_namer *namer)
{
    fm_table_free(&namer->ops.keys);
    free(namer->ops.uses);
    fm_table_free(&namer->scopes.keys);
    free(namer->scopes.uses);
    free(namer->numbered);
    fm_table_free(&namer->pinned_ops);
    fm_table_free(&namer->pinned_scopes);
    fm_arena_free(&namer->prefixes);
    fm_buffer_free(&namer->name);
    fm_buffer_free(&namer->key);
    fm_buffer_free(&namer->layer);
    *namer = (fm_namer){0};
}
