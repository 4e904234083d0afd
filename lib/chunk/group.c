#include "chunk/group.h"

#include <stdlib.h>

enum {
    PLACES = 6,
};

#define MILLION 1e6
#define MOST_AMOUNT (UINT64_C(1) << 62)

static bool add_budget(fm_limits *limits, const char *text, bool is_padded, fm_error *error)
{
    const char *option = is_padded ? "--padded" : "--sum";
    const char *equals = strrchr(text, '=');
    if (limits->budget_count == FM_MOST_BUDGETS) {
        return fm_fail_usage(error, "--sum and --padded can be given at most %d times",
                             FM_MOST_BUDGETS);
    }
    fm_budget *budget = &limits->budgets[limits->budget_count++];
    *budget = (fm_budget){.text = text, .is_padded = is_padded};
    if (equals == NULL || equals == text ||
        !fm_parse_fixed(fm_span_of(equals + 1), PLACES, &budget->most) || budget->most == 0 ||
        budget->most >= MOST_AMOUNT) {
        return fm_fail_usage(error,
                             "%s needs FIELD=MAX with MAX above 0 and at most 4e12, such as "
                             "input_ids=4096, not '%s'",
                             option, text);
    }
    budget->field = strndup(text, (size_t)(equals - text));
    return budget->field != NULL || fm_fail_memory(error);
}

bool fm_limits_set(fm_limits *limits, const fm_chunk_job *job, fm_error *error)
{
    *limits = (fm_limits){.records = job->records == 0 ? UINT64_MAX : job->records,
                          .bytes = job->max_bytes == 0 ? UINT64_MAX : job->max_bytes,
                          .pads = job->pad_last};
    bool ok = true;
    for (size_t i = 0; ok && i < job->sums.count; i++) {
        ok = add_budget(limits, job->sums.items[i], false, error);
    }
    for (size_t i = 0; ok && i < job->paddeds.count; i++) {
        ok = add_budget(limits, job->paddeds.items[i], true, error);
    }
    return ok;
}

void fm_limits_free(fm_limits *limits)
{
    for (size_t i = 0; i < limits->budget_count; i++) {
        free(limits->budgets[i].field);
    }
    limits->budget_count = 0;
}

bool fm_budget_measure(const fm_budget *budget, fm_field *field, fm_decoder *decoder,
                       uint64_t *amount, fm_error *error)
{
    double units = 0;
    if (!fm_field_amount(field, decoder, true, &units, error)) {
        return false;
    }
    *amount = (uint64_t)FM_MIN(units * MILLION + 0.5, (double)MOST_AMOUNT);
    return *amount <= budget->most ||
           fm_fail(error,
                   "this record alone counts %.15g, over --%s %s; records are never cut, so raise "
                   "the limit or filter it out",
                   units, budget->is_padded ? "padded" : "sum", budget->text);
}

bool fm_group_fits_budgets(const fm_limits *limits, const fm_group *group,
                           const fm_measures *measures)
{
    for (size_t i = 0; i < limits->budget_count; i++) {
        const fm_uint128 used =
            limits->budgets[i].is_padded
                ? (fm_uint128)(group->records + 1) * FM_MAX(group->amounts[i], measures->amounts[i])
                : group->amounts[i] + measures->amounts[i];
        if (used > limits->budgets[i].most) {
            return false;
        }
    }
    return true;
}

/* Padding never needs more than the first half of a full group. */
bool fm_group_hold(const fm_limits *limits, fm_group *group, const fm_sized_record *sized,
                   fm_error *error)
{
    if (group->records <= limits->records / 2) {
        fm_buffer_add(&group->held, &sized->measures, fm_measures_size(limits->budget_count));
        fm_buffer_add_span(&group->held, sized->bytes);
    }
    return fm_buffer_check(&group->held, error);
}

bool fm_group_is_short(const fm_limits *limits, const fm_group *group)
{
    bool is_short = group->records > 0 && group->records < limits->records &&
                    limits->overhead + group->bytes < limits->bytes;
    for (size_t i = 0; i < limits->budget_count; i++) {
        const fm_budget *budget = &limits->budgets[i];
        is_short &= budget->is_padded
                        ? (fm_uint128)(group->records + 1) * group->amounts[i] <= budget->most
                        : group->amounts[i] < budget->most;
    }
    return is_short;
}

bool fm_group_pad(const fm_limits *limits, fm_group *group, size_t *position, fm_span *bytes)
{
    if (group->held.size == 0) {
        return false;
    }
    const fm_span held = fm_buffer_span(&group->held);
    const fm_sized_record sized =
        fm_sized_record_of(fm_span_after(held, *position), limits->budget_count);
    if (!fm_group_fits(limits, group, &sized)) {
        return false;
    }
    fm_group_count(limits, group, &sized.measures);
    *bytes = sized.bytes;
    *position = (size_t)(bytes->data + bytes->size - held.data) % held.size;
    return true;
}

void fm_group_clear(fm_group *group)
{
    fm_buffer_clear(&group->held);
    *group = (fm_group){.held = group->held};
}
