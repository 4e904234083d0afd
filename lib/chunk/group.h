/*
 * The limits that close a group of consecutive records, be it a batch or a file, and how much of
 * them a group has used.
 */
#ifndef FM_CHUNK_GROUP_H
#define FM_CHUNK_GROUP_H

#include "chunk/sized_record.h"
#include "flow/field.h"

/* Amounts are whole millionths, so that 0.1 and 0.2 seconds fit a budget of 0.3. */
typedef struct {
    const char *text;
    char *field;
    uint64_t most;
    bool is_padded;
} fm_budget;

typedef struct {
    uint64_t records; /* UINT64_MAX for no limit, and so for `bytes` */
    uint64_t bytes;
    uint64_t overhead; /* a group's bytes besides its records; the caller sets it */
    fm_budget budgets[FM_MOST_BUDGETS];
    size_t budget_count;
    bool pads;
} fm_limits;

/* A zeroed group is empty; free `held`. */
typedef struct {
    uint64_t records;
    uint64_t bytes;
    uint64_t amounts[FM_MOST_BUDGETS]; /* the sum, or for a padded budget the largest */
    fm_buffer held;                    /* the records that padding may repeat */
} fm_group;

/* Free the limits after a failure too. */
bool fm_limits_set(fm_limits *limits, const fm_chunk_job *job, fm_error *error);
void fm_limits_free(fm_limits *limits);

/* A record's amount, by the budget's field. One that is over the budget by itself is refused. */
bool fm_budget_measure(const fm_budget *budget, fm_field *field, fm_decoder *decoder,
                       uint64_t *amount, fm_error *error);

bool fm_group_fits_budgets(const fm_limits *limits, const fm_group *group,
                           const fm_measures *measures);

static inline bool fm_group_fits(const fm_limits *limits, const fm_group *group,
                                 const fm_sized_record *sized)
{
    return group->records < limits->records &&
           limits->overhead + group->bytes + sized->measures.size <= limits->bytes &&
           (limits->budget_count == 0 || fm_group_fits_budgets(limits, group, &sized->measures));
}

bool fm_group_hold(const fm_limits *limits, fm_group *group, const fm_sized_record *sized,
                   fm_error *error);

static inline void fm_group_count(const fm_limits *limits, fm_group *group,
                                  const fm_measures *measures)
{
    group->records++;
    group->bytes += measures->size;
    for (size_t i = 0; i < limits->budget_count; i++) {
        group->amounts[i] = limits->budgets[i].is_padded
                                ? FM_MAX(group->amounts[i], measures->amounts[i])
                                : group->amounts[i] + measures->amounts[i];
    }
}

static inline bool fm_group_add(const fm_limits *limits, fm_group *group,
                                const fm_sized_record *sized, fm_error *error)
{
    fm_group_count(limits, group, &sized->measures);
    return !limits->pads || fm_group_hold(limits, group, sized, error);
}

/* Whether it has records but has reached none of its limits. */
bool fm_group_is_short(const fm_limits *limits, const fm_group *group);

/*
 * Adds the group's own records to it again, in order, one for each call, while they fit. `position`
 * starts at 0.
 */
bool fm_group_pad(const fm_limits *limits, fm_group *group, size_t *position, fm_span *bytes);

void fm_group_clear(fm_group *group);

#endif
