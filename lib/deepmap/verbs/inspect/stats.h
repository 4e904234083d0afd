/*
 * What stats gathers (stats.c) and then reports (stats_report.c). It is a tree of paths, at whose
 * top is a branch for each value of --by, or one for all records.
 */
#ifndef FM_DEEPMAP_VERBS_INSPECT_STATS_H
#define FM_DEEPMAP_VERBS_INSPECT_STATS_H

#include "deepmap/engine/fields.h"
#include "deepmap/engine/path_tree.h"
#include "deepmap/verbs/inspect/figure_log.h"
#include "deepmap/verbs/inspect/quantiles.h"

/* Which of these a path reports is known only at the end, so both are gathered. */
typedef enum {
    FM_OF_NUMBERS,
    FM_OF_LENGTHS,
    FM_MEASURE_KINDS,
} fm_measure_kind;

typedef enum {
    FM_SEEN_PRESENT,
    FM_SEEN_MISSING, /* counted only for a path of --at */
    FM_SEEN_NULLS,
    FM_SEEN_OBJECTS,
    FM_SEEN_TEXTS,       /* arrays, and strings that hold neither a number nor a missing value */
    FM_SEEN_MARKS,       /* of a missing value, which are nulls among numbers */
    FM_SEEN_OTHER_MARKS, /* strings that would be numbers with the other decimal mark */
    FM_SEEN_NOT_FINITE,
    FM_SEEN_KINDS,
} fm_seen_kind;

/* There is one for each line of output, so it holds only the moments that have figures. */
typedef struct {
    uint64_t seen[FM_SEEN_KINDS];
    uint64_t picked_at; /* one more than the position of the last record, for --at */
    size_t series;      /* that is reported for it, or FM_NONE */
    fm_moments *moments[FM_MEASURE_KINDS];
} fm_path_stats;

typedef struct {
    fm_branch branch;
    union {
        fm_span spelling;     /* of a group */
        fm_path_stats *stats; /* of a path */
    };
} fm_stats_branch;

typedef struct {
    fm_texts by;
    const char *fallback;
    bool plot;
    const char *per_cents;
    fm_quantiles quantiles;
} fm_stats_settings;

typedef struct {
    fm_fields fields;
    fm_roster tree;
    fm_json_list matches;

    /*
     * A series is a path's number times FM_MEASURE_KINDS, plus the measure. The lead's log is
     * empty, and is followed by those that were merged, whose `readers` at first have the lead's
     * paths.
     */
    fm_figure_log log;
} fm_stats;

static inline fm_stats_branch *fm_stats_at(const fm_stats *stats, size_t number)
{
    return fm_roster_item(&stats->tree, number);
}

/* NULL for a group. */
static inline fm_path_stats *fm_stats_path(const fm_stats *stats, size_t number)
{
    const fm_stats_branch *item = fm_stats_at(stats, number);
    return item->branch.parent == FM_NONE ? NULL : item->stats;
}

/* The verb's `finish`. */
bool fm_stats_report(fm_job *lead, fm_error *error);

#endif
