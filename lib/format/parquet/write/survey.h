/*
 * What has been seen at each path of some records: which kinds of value, where each first was, and
 * whether all fit the type that the path was given. Surveys of batches merge into that of the
 * whole.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_SURVEY_H
#define FM_FORMAT_PARQUET_WRITE_SURVEY_H

#include "format/parquet/schema.h"
#include "format/parquet/write/line_batches.h"
#include "format/parquet/write/members.h"
#include "json/path.h"

typedef enum {
    /* The first six are fm_json_type's. */
    FM_SEEN_NULL,
    FM_SEEN_BOOLEAN,
    FM_SEEN_NUMBER,
    FM_SEEN_STRING,
    FM_SEEN_ARRAY,
    FM_SEEN_OBJECT,
    FM_SEEN_EMPTY_CELL, /* in place of FM_SEEN_STRING */
    FM_SEEN_FRACTION,   /* a number that is no integer */
    FM_SEEN_NEGATIVE,
    FM_SEEN_UNSIGNED, /* an integer that int64 cannot hold */
    FM_SEEN_INEXACT,  /* an integer that a double cannot hold */
    FM_SEEN_TOO_LONG, /* a number that neither can hold */
    FM_SEEN_MISFIT,   /* a value that the given type cannot hold */
    FM_SEEN_KINDS,
} fm_value_trait;

typedef struct {
    fm_record_place place;
    uint64_t order; /* of its record */
    char excerpt[32];
} fm_value_example;

typedef struct fm_survey_node {
    struct fm_survey_node *parent;
    fm_span name;                 /* `data` is NULL for an element */
    fm_span key;                  /* as a schema's node has it */
    const fm_parquet_node *given; /* or NULL */
    bool is_entry;                /* of the map in `given`, as an object of a key and a value */
    bool is_json;                 /* is stored whole, so nothing inside is looked at */

    unsigned seen; /* a bit for each kind */
    uint64_t count;
    uint64_t object_count;
    uint64_t last_object; /* of its parent's, the last that had it */
    uint32_t shortest;    /* array */
    uint32_t longest;

    struct fm_survey_node *element; /* of an array, or of an object that was given as a map */
    struct fm_survey_node *first;
    struct fm_survey_node *last;
    struct fm_survey_node *next;
    fm_value_example first_seen[FM_SEEN_KINDS];
} fm_survey_node;

typedef struct {
    const fm_parquet_node *given; /* the root of the model, or NULL */
    fm_members given_members;
    const fm_path *json_paths;
    size_t json_path_count;
    bool has_empty_cells; /* "" may be a cell with no number in it */
} fm_survey_rules;

/* Set `rules`, and leave the rest zero. */
typedef struct {
    const fm_survey_rules *rules;
    fm_survey_node *root; /* NULL until there is a record */
    size_t node_count;
    fm_members members;
    fm_arena arena;
    fm_buffer scratch;
} fm_type_survey;

static inline bool fm_has_seen(const fm_survey_node *node, fm_value_trait kind)
{
    return (node->seen >> kind & 1) != 0;
}

bool fm_survey_batch(fm_type_survey *survey, const fm_line_batch *batch, fm_error *error);

/* `later` is of records that follow those of `survey`. */
bool fm_survey_merge(fm_type_survey *survey, const fm_type_survey *later, fm_error *error);

void fm_survey_free(fm_type_survey *survey);

/* Whether its objects are stored whole if they turn out to have little in common. */
static inline bool fm_may_become_json(const fm_survey_node *node)
{
    return node->parent != NULL && (node->given == NULL || node->given->shape == FM_SHAPE_VALUE ||
                                    node->given->shape == FM_SHAPE_LIST);
}

/* Whether a path of keys and [] leads to the node. */
bool fm_survey_node_is_at(const fm_survey_node *node, const fm_path *path);

fm_shown fm_survey_show_path(const fm_survey_node *node);

#endif
