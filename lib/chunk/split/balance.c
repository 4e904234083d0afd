#include "chunk/split/ledger.h"

#include <math.h>
#include <stdlib.h>

enum {
    BASE_EFFORT = 20000000, /* about a fifth of a second */
    EFFORT_FOR_EACH_CHOICE = 32,
    MOST_ATTEMPTS = 32,
};

/* Enough for one record in a total to outweigh any cell that a move can upset. */
#define TOTALS_FIRST 1e6

static void set_wanted(fm_ledger *ledger)
{
    const fm_shares *shares = ledger->shares;
    uint64_t records = 0;
    for (const fm_kind *kind = ledger->kinds; kind < ledger->kinds + ledger->kind_count; kind++) {
        records += kind->size * kind->count;
        for (size_t i = 0; ledger->strata > 0 && i < kind->portion_count; i++) {
            fm_ledger_cell(ledger, 0, kind->portions[i].stratum)->wanted +=
                (double)(kind->portions[i].records * kind->count);
        }
    }
    uint64_t sizes[FM_MOST_SPLITS];
    fm_shares_apportion(shares, records, sizes);
    /* Backwards, as the first split's cells hold the strata's sizes until last. */
    for (size_t split = shares->count; split-- > 0;) {
        ledger->totals[split].wanted = (double)sizes[split];
        for (size_t stratum = 0; stratum < ledger->strata; stratum++) {
            fm_ledger_cell(ledger, split, stratum)->wanted =
                fm_ledger_cell(ledger, 0, stratum)->wanted * (double)shares->weights[split] /
                (double)shares->total;
        }
    }
}

static bool has_single_records(const fm_ledger *ledger)
{
    bool single = true;
    for (size_t kind = 0; kind < ledger->kind_count; kind++) {
        single &= ledger->kinds[kind].size == 1;
    }
    return single;
}

/* Relative weights are scaled so that the least is 1, and one record still outweighs rounding. */
static void set_weights(fm_ledger *ledger, bool is_relative)
{
    fm_account *const end = ledger->cells + ledger->shares->count * ledger->strata;
    double largest = 1;
    for (const fm_account *account = ledger->totals; account < end; account++) {
        largest = FM_MAX(largest, account->wanted);
    }
    for (fm_account *account = ledger->totals; account < end; account++) {
        const double ratio = largest / (account->wanted > 0 ? account->wanted : 1);
        account->weight = is_relative ? ratio * ratio : 1;
    }
}

static void set_taken(fm_ledger *ledger, size_t kind, size_t split, uint64_t groups)
{
    fm_ledger_add(ledger, kind, split, (int64_t)(groups - *fm_ledger_taken(ledger, kind, split)));
}

/* Systematic sampling: each split gets its share of each kind, rounded up or down at random. */
static void allocate(fm_ledger *ledger, fm_random *random)
{
    const fm_shares *shares = ledger->shares;
    for (size_t kind = 0; kind < ledger->kind_count; kind++) {
        const size_t place = (size_t)fm_random_below(random, kind + 1);
        ledger->order[kind] = ledger->order[place];
        ledger->order[place] = kind;
        fm_uint128 reach = fm_random_below(random, shares->total);
        for (size_t split = 0; split < shares->count; split++) {
            reach += (fm_uint128)ledger->kinds[kind].count * shares->weights[split];
            set_taken(ledger, kind, split, (uint64_t)(reach / shares->total));
            reach %= shares->total;
        }
    }
}

/* Half of the change in the error, for each record, if that many moved between two accounts. */
static double slope(const fm_account *from, const fm_account *to, double records)
{
    return records * ((from->weight + to->weight) / 2) + to->weight * fm_account_excess(to) -
           from->weight * fm_account_excess(from);
}

/* Half of the change in the error if one group of a kind moved. */
static double cost_of_move(fm_ledger *ledger, size_t kind, size_t from, size_t to)
{
    const fm_kind *of = &ledger->kinds[kind];
    const double size = (double)of->size;
    double cost =
        ledger->total_weight * size * slope(&ledger->totals[from], &ledger->totals[to], size);
    for (size_t i = 0; ledger->strata > 0 && i < of->portion_count; i++) {
        const fm_split_part *portion = &of->portions[i];
        const double records = (double)portion->records;
        cost += records * slope(fm_ledger_cell(ledger, from, portion->stratum),
                                fm_ledger_cell(ledger, to, portion->stratum), records);
    }
    fm_ledger_spend(ledger, of->portion_count);
    return cost;
}

static void move(fm_ledger *ledger, size_t kind, size_t from, size_t to)
{
    fm_ledger_add(ledger, kind, from, -1);
    fm_ledger_add(ledger, kind, to, 1);
}

static bool can_move(const fm_ledger *ledger, size_t kind, size_t from, size_t to)
{
    return from != to && *fm_ledger_taken(ledger, kind, from) > 0 &&
           ledger->shares->weights[to] > 0;
}

/* Whether a move only changes which split got the kind's share rounded up. */
static bool is_gentle(const fm_ledger *ledger, size_t kind, size_t from, size_t to)
{
    const fm_shares *shares = ledger->shares;
    const fm_uint128 count = ledger->kinds[kind].count;
    return (fm_uint128)*fm_ledger_taken(ledger, kind, from) * shares->total >
               count * shares->weights[from] &&
           (fm_uint128)*fm_ledger_taken(ledger, kind, to) * shares->total <
               count * shares->weights[to];
}

static bool move_kind(fm_ledger *ledger, size_t kind, bool only_gently)
{
    bool moved = false;
    for (size_t from = 0; from < ledger->shares->count; from++) {
        for (size_t to = 0; to < ledger->shares->count && *fm_ledger_taken(ledger, kind, from) != 0;
             to++) {
            while (can_move(ledger, kind, from, to) &&
                   (!only_gently || is_gentle(ledger, kind, from, to)) &&
                   cost_of_move(ledger, kind, from, to) < -FM_LEAST_GAIN) {
                move(ledger, kind, from, to);
                moved = true;
            }
        }
    }
    return moved;
}

static void move_while_better(fm_ledger *ledger, bool only_gently)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < ledger->kind_count; i++) {
            moved |= move_kind(ledger, ledger->order[i], only_gently);
        }
        moved &= ledger->effort > 0;
    }
}

static bool swap_kinds(fm_ledger *ledger, size_t one, size_t other)
{
    bool swapped = false;
    fm_ledger_spend(ledger, ledger->shares->count);
    for (size_t from = 0; from < ledger->shares->count; from++) {
        for (size_t to = 0; to < ledger->shares->count && *fm_ledger_taken(ledger, one, from) != 0;
             to++) {
            if (!can_move(ledger, other, to, from)) {
                continue;
            }
            const double first = cost_of_move(ledger, one, from, to);
            move(ledger, one, from, to);
            const bool better = first + cost_of_move(ledger, other, to, from) < -FM_LEAST_GAIN;
            move(ledger, better ? other : one, to, from);
            swapped |= better;
        }
    }
    return swapped;
}

/* Near neighbours in the shuffled order come first, so that every kind gets a turn. */
static bool swap_pairs(fm_ledger *ledger)
{
    bool swapped = false;
    for (size_t distance = 1; distance < ledger->kind_count && !swapped && ledger->effort > 0;
         distance++) {
        for (size_t i = 0; i + distance < ledger->kind_count && ledger->effort > 0; i++) {
            swapped |= swap_kinds(ledger, ledger->order[i], ledger->order[i + distance]);
        }
    }
    return swapped;
}

static bool is_exact(const fm_ledger *ledger)
{
    bool exact = true;
    for (size_t split = 0; split < ledger->shares->count; split++) {
        exact &= fm_account_excess(&ledger->totals[split]) == 0;
    }
    for (size_t i = 0; exact && i < ledger->shares->count * ledger->strata; i++) {
        exact = fabs(fm_account_excess(&ledger->cells[i])) < 1;
    }
    return exact;
}

static void improve(fm_ledger *ledger)
{
    ledger->total_weight = 1;
    move_while_better(ledger, true);
    if (has_single_records(ledger)) {
        ledger->total_weight = TOTALS_FIRST;
        move_while_better(ledger, true);
    }
    for (bool swapped = true; swapped && !is_exact(ledger);) {
        move_while_better(ledger, false);
        swapped = !is_exact(ledger) && swap_pairs(ledger);
    }
}

/* Moves and swaps can stall, as when all sizes are odd, so there are fresh starts. */
static void solve(fm_ledger *ledger, fm_random *random, uint64_t *best)
{
    const size_t splits = ledger->shares->count;
    double least_error = INFINITY;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && ledger->effort > 0; attempt++) {
        allocate(ledger, random);
        improve(ledger);
        const double error = fm_ledger_error(ledger);
        if (is_exact(ledger) || error < least_error - FM_LEAST_GAIN) {
            least_error = error;
            memcpy(best, ledger->taken, ledger->kind_count * splits * sizeof *best);
        }
        if (is_exact(ledger)) {
            return;
        }
    }
    for (size_t i = 0; i < ledger->kind_count * splits; i++) {
        set_taken(ledger, i / splits, i % splits, best[i]);
    }
    fm_ledger_search(ledger);
    memcpy(best, ledger->taken, ledger->kind_count * splits * sizeof *best);
}

bool fm_balance(const fm_balance_problem *problem, fm_random *random, uint64_t *taken,
                fm_error *error)
{
    const size_t splits = problem->shares->count;
    const size_t strata = problem->stratum_count > 1 ? problem->stratum_count : 0;
    fm_ledger ledger = {.kinds = problem->kinds,
                        .kind_count = problem->kind_count,
                        .shares = problem->shares,
                        .strata = strata,
                        .taken = calloc(problem->kind_count, splits * sizeof *ledger.taken),
                        .totals = calloc(strata + 1, splits * sizeof *ledger.totals),
                        .order = calloc(problem->kind_count, sizeof *ledger.order),
                        .effort = BASE_EFFORT +
                                  (uint64_t)EFFORT_FOR_EACH_CHOICE * problem->kind_count * splits};
    const bool ok = (ledger.taken != NULL && ledger.totals != NULL && ledger.order != NULL) ||
                    fm_fail_memory(error);
    if (ok) {
        ledger.cells = ledger.totals + splits;
        set_wanted(&ledger);
        /* Single records come within one of every size, which no weighting can better. */
        set_weights(&ledger, problem->is_relative && !has_single_records(&ledger));
        solve(&ledger, random, taken);
    }
    free(ledger.taken);
    free(ledger.totals);
    free(ledger.order);
    return ok;
}
