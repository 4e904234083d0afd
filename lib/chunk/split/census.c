#include "chunk/split/census.h"

#include <stdlib.h>

bool fm_census_add_record(fm_census *census, uint32_t stratum, fm_error *error)
{
    if (!FM_RESERVE(census->places, census->place_capacity, (size_t)stratum + 1) ||
        !FM_RESERVE(census->portions, census->portion_capacity, census->portion_count + 1)) {
        return fm_fail_memory(error);
    }
    while (census->stratum_count <= stratum) {
        census->places[census->stratum_count++] = FM_NONE;
    }
    size_t *place = &census->places[stratum];
    if (*place >= census->portion_count || census->portions[*place].stratum != stratum) {
        *place = census->portion_count++;
        census->portions[*place] = (fm_split_part){stratum, 0};
    }
    census->portions[*place].records++;
    return true;
}

static int compare_strata(const void *a, const void *b)
{
    const fm_split_part *left = a;
    const fm_split_part *right = b;
    return FM_COMPARE(left->stratum, right->stratum);
}

static bool add_kind(fm_census *census, size_t number, fm_span make_up, fm_error *error)
{
    fm_split_part *portions = fm_arena_allocate(&census->arena, make_up.size);
    if (portions == NULL || !FM_RESERVE(census->kinds, census->kind_capacity, number + 1)) {
        return fm_fail_memory(error);
    }
    census->kinds[number] = (fm_kind){portions, census->portion_count, 0, 0};
    for (size_t i = 0; i < census->portion_count; i++) {
        portions[i] = census->portions[i];
        census->kinds[number].size += portions[i].records;
    }
    return true;
}

bool fm_census_end_group(fm_census *census, uint32_t *kind, fm_error *error)
{
    const fm_span make_up = {(const char *)census->portions,
                             census->portion_count * sizeof *census->portions};
    const size_t known = census->make_ups.count;
    size_t number = 0;
    if (census->portion_count > 1) {
        qsort(census->portions, census->portion_count, sizeof *census->portions, compare_strata);
    }
    if (!fm_table_add(&census->make_ups, make_up, &number, error) ||
        (number == known && !add_kind(census, number, make_up, error))) {
        return false;
    }
    census->kinds[number].count++;
    census->portion_count = 0;
    *kind = (uint32_t)number;
    return true;
}

bool fm_census_balance(fm_census *census, const fm_shares *shares, fm_random *random,
                       fm_error *error)
{
    const fm_balance_problem problem = {shares, census->kinds, census->make_ups.count,
                                        census->stratum_count, census->is_relative};
    if (problem.kind_count == 0) {
        return true;
    }
    census->taken = fm_allocate(problem.kind_count, shares->count * sizeof *census->taken, error);
    return census->taken != NULL && fm_balance(&problem, random, census->taken, error);
}

size_t fm_census_draw(fm_census *census, const fm_shares *shares, uint32_t kind, fm_random *random)
{
    uint64_t *places = &census->taken[kind * shares->count];
    size_t split = 0;
    for (uint64_t point = fm_random_below(random, census->kinds[kind].count--);
         point >= places[split]; split++) {
        point -= places[split];
    }
    places[split]--;
    return split;
}

void fm_census_free(fm_census *census)
{
    fm_table_free(&census->make_ups);
    fm_arena_free(&census->arena);
    free(census->kinds);
    free(census->taken);
    free(census->portions);
    free(census->places);
    *census = (fm_census){0};
}
