/*
 * A Parquet schema as a tree of what it means: values, structs, lists and maps. The groups that a
 * file wraps around lists and maps, in any of their old forms, are not in it.
 *
 * Each value node is a column. A column stores two levels for each value, null or empty list. The
 * definition level says how much of the path is there. The repetition level says in which list a
 * new element starts, with 0 for a new row.
 *
 * A zeroed schema is ready. Add nodes from the root down, then call fm_parquet_schema_finish.
 */
#ifndef FM_FORMAT_PARQUET_SCHEMA_H
#define FM_FORMAT_PARQUET_SCHEMA_H

#include "base/arena.h"
#include "format/parquet/bytes.h"
#include "format/parquet/claims/claims.h"
#include "format/parquet/numbering.h"

/* What every message about a broken file ends with. */
#define FM_PARQUET_DAMAGED "; the file is damaged, so get it again"

typedef uint16_t fm_parquet_level;

typedef struct {
    fm_parquet_level repetition;
    fm_parquet_level definition;
} fm_parquet_levels;

/* Which JSON text a value has. */
typedef enum {
    FM_MEANS_NULL,
    FM_MEANS_BOOLEAN,
    FM_MEANS_SIGNED,
    FM_MEANS_UNSIGNED,
    FM_MEANS_FLOAT,
    FM_MEANS_DECIMAL,
    FM_MEANS_DATE,
    FM_MEANS_TIME,
    FM_MEANS_TIMESTAMP,
    FM_MEANS_STRING,
    FM_MEANS_JSON,
    FM_MEANS_UUID,
    FM_MEANS_BINARY,
} fm_parquet_meaning;

typedef struct {
    fm_parquet_physical physical;
    fm_parquet_meaning meaning;
    uint32_t width;     /* a value's bytes in memory; 0 if each has its length before it */
    uint32_t precision; /* an integer's bits, or a decimal's digits */
    uint32_t scale;     /* digits after the point, of a decimal or of the seconds */
    bool utc;
    bool unordered; /* its annotation gives no order that we know, so it gets no bounds */

    /* The annotations as the file has them, to be written again. */
    fm_parquet_converted converted;
    fm_span logical;

    /* For the text of a file's values, where another input has a wider type. 0 if none has. */
    uint32_t shown_width; /* of a float */
    uint32_t factor;      /* of a duration */
} fm_parquet_type;

extern const fm_parquet_type fm_parquet_null, fm_parquet_int64, fm_parquet_string, fm_parquet_json;

/* A column that is in no page of its file. */
typedef enum {
    FM_MADE_NOT,
    FM_MADE_PARTITION,  /* from a folder's name */
    FM_MADE_ROW_NUMBER, /* pandas' default labels, which are needed only beside others */
    FM_MADE_LABEL,      /* any other range of labels */
} fm_made_kind;

typedef struct {
    fm_made_kind kind;
    fm_span text; /* a partition's value; `data` is NULL for null */
    int64_t start;
    int64_t step;
} fm_parquet_made;

typedef enum {
    FM_SHAPE_VALUE,
    FM_SHAPE_STRUCT,
    FM_SHAPE_LIST, /* one child */
    FM_SHAPE_MAP,  /* two: the key and the value */
} fm_parquet_shape;

typedef struct fm_parquet_node {
    fm_parquet_shape shape;
    fm_span name;
    bool optional;
    bool has_id;
    int32_t id;
    fm_parquet_type type; /* a struct has only `logical` */
    struct fm_parquet_node *parent;
    struct fm_parquet_node *first;
    struct fm_parquet_node *last;
    struct fm_parquet_node *next;
    size_t child_count;

    /* Set by fm_parquet_schema_finish. */
    fm_span key;              /* a comma, the name in JSON and a colon; padded */
    fm_parquet_level defined; /* the definition level at which it is not null */
    fm_parquet_level depth;   /* the lists and maps around it, itself included */
    size_t number;            /* among all nodes */
    size_t first_column;
    size_t column_count;

    /* Set by fm_shredding_prepare. */
    bool needs_value;    /* a null is refused */
    size_t needed_count; /* of its children that do */

    bool is_never_null; /* in the records that its type was inferred from */
    bool changed;       /* it, or something in it, is not as the footer's keys describe it */
    bool hides_values;  /* see format/column_types.h; of it, or of something in it */
    fm_parquet_made made;
    fm_parquet_claims claims;
} fm_parquet_node;

/* With no members yet. */
extern const fm_parquet_node fm_parquet_root;

typedef struct {
    fm_span name;
    fm_span value; /* `data` is NULL if there is none */
} fm_parquet_key;

typedef struct {
    fm_parquet_node *root; /* a struct */
    fm_parquet_node **columns;
    size_t column_count;
    size_t node_count;
    fm_parquet_key *keys; /* the footer's */
    size_t key_count;
    size_t key_capacity;
    fm_arena arena; /* owns the nodes and every span */
} fm_parquet_schema;

/*
 * Adds a last child, or with no parent the root. It is a copy of `like`, without its children.
 * NULL if memory ran out.
 */
fm_parquet_node *fm_parquet_add_node(fm_parquet_schema *schema, fm_parquet_node *parent,
                                     const fm_parquet_node *like, fm_error *error);

/* The same, with all that is in it. */
fm_parquet_node *fm_parquet_add_tree(fm_parquet_schema *schema, fm_parquet_node *parent,
                                     const fm_parquet_node *like, fm_error *error);

/* Takes a member out of its struct. */
void fm_parquet_remove_node(fm_parquet_node *node);

/* Gives a node copies of another's type and claims, which may be its own. */
bool fm_parquet_take_type(fm_parquet_schema *schema, fm_parquet_node *node,
                          const fm_parquet_node *like, fm_error *error);

/* Gives a node a copy of the buffer's text. */
bool fm_parquet_claim(fm_parquet_schema *schema, fm_parquet_node *node, fm_claim_text which,
                      const fm_buffer *text, fm_error *error);

/* Says that the keys must be written again, though the node's claims hold. */
void fm_parquet_touch(fm_parquet_node *node);

/* Drops the claims about all that is in a node, from it and from those around it. */
void fm_parquet_retract(fm_parquet_node *node);

/* Says that a list's length varies. */
void fm_parquet_free_length(fm_parquet_node *list);

/*
 * Whether it is a list of fixed length that must not be null, nor be in a struct that is: pyarrow
 * could not read that. There is no such loss if its source had nulls already.
 */
bool fm_parquet_is_full_list(const fm_parquet_node *node);

/* Says that it is null in some rows, so that each such list in it gets a free length. */
void fm_parquet_expect_nulls(fm_parquet_node *node);

bool fm_parquet_add_key(fm_parquet_schema *schema, fm_parquet_key key, fm_error *error);

/* The value of a footer's key; `data` is NULL if there is none. */
fm_span fm_parquet_find_key(const fm_parquet_schema *schema, const char *name);

/* The child of that name, or NULL. The search starts at `likely`, which may be NULL. */
fm_parquet_node *fm_parquet_find_child(const fm_parquet_node *parent, fm_parquet_node *likely,
                                       fm_span name);

/* Makes a node's `key` in the arena. */
bool fm_parquet_make_key(fm_span *key, fm_span name, fm_arena *arena, fm_buffer *scratch,
                         fm_error *error);

/* It may be called again after a change. */
bool fm_parquet_schema_finish(fm_parquet_schema *schema, fm_error *error);

/* Into a zeroed schema, which is not finished. */
bool fm_parquet_schema_copy(fm_parquet_schema *to, const fm_parquet_schema *from, fm_error *error);

void fm_parquet_schema_free(fm_parquet_schema *schema);

/* The new annotations, as Thrift's bytes. */
#define FM_PARQUET_ANNOTATION(bytes) .logical = {bytes, sizeof(bytes)}

/* Whether a map is a JSON object, and not a list of keys and values. */
static inline bool fm_parquet_map_is_object(const fm_parquet_node *map)
{
    return map->first->shape == FM_SHAPE_VALUE && map->first->type.meaning == FM_MEANS_STRING;
}

/* A value's own bytes, from where it starts in the plain encoding. */
static inline fm_span fm_parquet_value_at(const fm_parquet_type *type, const char *plain)
{
    return type->width > 0 ? (fm_span){plain, type->width}
                           : (fm_span){plain + FM_PARQUET_LENGTH_SIZE, fm_load32(plain)};
}

/* Whether it is pandas' range of labels. */
static inline bool fm_parquet_is_range(const fm_parquet_node *node)
{
    return node->made.kind >= FM_MADE_ROW_NUMBER;
}

static inline bool fm_parquet_is_duration(const fm_parquet_node *node)
{
    return node->claims.arrow.kind == FM_ARROW_DURATION;
}

/* Of a ClassLabel's value, in the plain encoding. datasets has -1 for a row with no label. */
static inline bool fm_parquet_is_class(const fm_parquet_node *node, const char *plain)
{
    const int64_t value =
        node->type.width == 4 ? (int32_t)fm_load32(plain) : (int64_t)fm_load64(plain);
    return value >= -1 && value < (int64_t)node->claims.class_count;
}

/* A model learns from a tool's arguments as they are, so they may not gain each other's keys. */
static inline bool fm_names_tool_input(fm_span key)
{
    return fm_span_is(key, "arguments") || fm_span_is(key, "parameters");
}

/* Adds a key to a path, or [] if `data` is NULL. */
void fm_parquet_add_step(fm_buffer *path, fm_span name);

void fm_parquet_add_path(fm_buffer *out, const fm_parquet_node *node);

/* For messages: the node's path in a row, such as .a[].b, and its type, such as decimal(9,2). */
fm_shown fm_parquet_show_path(const fm_parquet_node *node);
fm_shown fm_parquet_show_type(const fm_parquet_node *node);

#endif
