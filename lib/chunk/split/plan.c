#include "chunk/split/plan.h"

#include "chunk/split/coverage.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    STORES = 4, /* the sorters and spools that share the memory */
};

typedef struct __attribute__((packed)) {
    uint64_t position;
    uint32_t stratum;
    uint64_t spelling; /* stored only if it is not the group's own hash */
} member_note;

typedef struct {
    uint32_t value;
    uint32_t stratum;
} link_note;

static fm_sorter_options sorter_options(const fm_plan *plan)
{
    return (fm_sorter_options){plan->memory, plan->job->scratch_folder, 0};
}

bool fm_plan_open(fm_plan *plan, const fm_chunk_job *job, uint64_t memory, fm_error *error)
{
    const fm_spool spool = {.memory = memory / STORES, .scratch.folder = job->scratch_folder};
    *plan = (fm_plan){.job = job,
                      .random = job->random,
                      .memory = spool.memory,
                      .kinds = spool,
                      .members = spool};
    fm_shares_set_equal(&plan->shares, (size_t)job->folds);
    const fm_sorter_options options = sorter_options(plan);
    return (job->split == NULL || fm_shares_parse(&plan->shares, job->split, error)) &&
           (job->groups.count == 0 ? fm_repeats_open(&plan->repeats, &options, error)
                                   : fm_sorter_open(&plan->by_group, &options, error) &&
                                         fm_sorter_open(&plan->by_position, &options, error));
}

bool fm_plan_begin(fm_plan *plan, const fm_stream *stream, fm_error *error)
{
    const fm_chunk_job *job = plan->job;
    const fm_header *header = stream->facts.header;
    const bool is_one_column = header->source != NULL && header->columns.named_count == 1;
    plan->may_be_aligned = stream->format == FM_FORMAT_LINES || is_one_column;
    if (job->stable && job->groups.count == 0 && stream->format != FM_FORMAT_LINES) {
        return fm_fail_usage(error,
                             "--stable needs --group here, or saving the file again could move its "
                             "records; name a field, or give --group . for the whole value");
    }
    /* Rows that belong together would be parted. */
    return !(is_one_column && stream->facts.dialect.one_column && job->groups.count > 0 &&
             strcmp(job->groups.items[0], "1") == 0) ||
           fm_fail_at(
               error, header->source, header->line,
               "this table seems to have one column, so --group 1 would keep only equal rows "
               "together; name the separator with -d, or give --group . if that is meant");
}

size_t fm_plan_hash(fm_plan *plan, const fm_labels *record)
{
    const size_t split = fm_shares_pick(&plan->shares, record->spelling);
    plan->sizes[split]++;
    return split;
}

static bool add_member(fm_sorter *sorter, uint64_t group, const member_note *note, fm_error *error)
{
    const size_t size = note->spelling != group ? sizeof *note : offsetof(member_note, spelling);
    return fm_sorter_add(sorter, group, (fm_span){(const char *)note, size}, false, error);
}

static bool next_member(fm_sorter *sorter, uint64_t *group, member_note *note, fm_error *error)
{
    fm_sorted item;
    if (fm_sorter_next(sorter, &item, error) != FM_NEXT_ITEM) {
        return false;
    }
    *group = note->spelling = item.key;
    memcpy(note, item.bytes.data, item.bytes.size);
    return true;
}

/* With only one kind there is no need to note which. */
static bool has_kinds(const fm_plan *plan)
{
    return plan->job->groups.count + plan->job->strata.count > 0;
}

static bool end_group(fm_plan *plan, fm_error *error)
{
    uint32_t kind = 0;
    return fm_census_end_group(&plan->census, &kind, error) &&
           (!has_kinds(plan) || fm_spool_add(&plan->kinds, &kind, sizeof kind, error));
}

bool fm_plan_note(fm_plan *plan, const fm_labels *record, fm_error *error)
{
    const uint64_t position = plan->count++;
    size_t stratum = 0;
    if (plan->job->strata.count > 0 &&
        !fm_table_add(&plan->strata, record->stratum, &stratum, error)) {
        return false;
    }
    if (plan->job->groups.count == 0) {
        return fm_census_add_record(&plan->census, (uint32_t)stratum, error) &&
               end_group(plan, error) &&
               (!fm_chunk_keeps_repeats(plan->job) ||
                fm_repeats_note(&plan->repeats, record->value, error));
    }
    if (fm_chunk_links_groups(plan->job)) {
        link_note note = {0, (uint32_t)stratum};
        return fm_links_add(&plan->links, record->groups, &note.value, error) &&
               fm_spool_add(&plan->members, &note, sizeof note, error);
    }
    uint64_t group = 0;
    memcpy(&group, record->groups.data, sizeof group);
    plan->has_respelt |= group != record->spelling;
    return add_member(&plan->by_group, group,
                      &(member_note){position, (uint32_t)stratum, record->spelling}, error);
}

/* Groups are taken in the order of their labels' hashes, each label as it was first spelt. */
static bool order_by_spelling(fm_plan *plan, fm_error *error)
{
    uint64_t group = 0;
    uint64_t spelling = 0;
    for (uint64_t done = 0; done < plan->count; done++) {
        const uint64_t earlier = group;
        member_note note;
        if (!next_member(&plan->by_group, &group, &note, error)) {
            return false;
        }
        spelling = note.spelling = done > 0 && group == earlier ? spelling : note.spelling;
        if (!add_member(&plan->by_position, spelling, &note, error)) {
            return false;
        }
    }
    const fm_sorter_options options = sorter_options(plan);
    fm_sorter_close(&plan->by_group);
    plan->by_group = plan->by_position;
    return fm_sorter_open(&plan->by_position, &options, error);
}

/* Only now is it known which values ended up linked. */
static bool group_linked(fm_plan *plan, fm_error *error)
{
    const fm_random names = {~plan->job->random.state};
    bool ok = true;
    for (uint64_t position = 0; ok && position < plan->count; position++) {
        link_note note = {0};
        ok = fm_spool_take(&plan->members, &note, sizeof note, error);
        const uint64_t group = fm_random_at(names, fm_links_root(&plan->links, note.value));
        ok = ok && add_member(&plan->by_group, group, &(member_note){position, note.stratum, group},
                              error);
    }
    fm_spool_free(&plan->members);
    fm_links_free(&plan->links);
    return ok;
}

static void report(const fm_plan *plan, const char *activity, uint64_t done)
{
    if (done % (1 << 16) == 0) {
        fm_report_progress(plan->job->reporter, activity, done * sizeof(member_note),
                           plan->count * sizeof(member_note));
    }
}

static bool count_groups(fm_plan *plan, fm_error *error)
{
    uint64_t group = 0;
    for (uint64_t done = 0; done < plan->count; done++) {
        const uint64_t earlier = group;
        member_note note;
        report(plan, "grouping", done);
        if (!next_member(&plan->by_group, &group, &note, error) ||
            (done > 0 && group != earlier && !end_group(plan, error))) {
            return false;
        }
        const uint64_t position = note.position;
        if (!fm_census_add_record(&plan->census, note.stratum, error) ||
            !fm_spool_add(&plan->members, &position, sizeof position, error)) {
            return false;
        }
    }
    fm_sorter_close(&plan->by_group);
    return end_group(plan, error);
}

static bool draw(fm_plan *plan, uint32_t *kind, size_t *split, fm_error *error)
{
    *kind = 0;
    if (has_kinds(plan) && !fm_spool_take(&plan->kinds, kind, sizeof *kind, error)) {
        return false;
    }
    *split = fm_census_draw(&plan->census, &plan->shares, *kind, &plan->random);
    return true;
}

/* Draws each group's split, and sorts the answers back into the order of the records. */
static bool assign_groups(fm_plan *plan, fm_error *error)
{
    const int spread = __builtin_clzll(plan->count);
    for (uint64_t done = 0; done < plan->count;) {
        uint32_t kind = 0;
        size_t split = 0;
        if (!draw(plan, &kind, &split, error)) {
            return false;
        }
        const uint16_t answer = (uint16_t)split;
        for (const uint64_t end = done + plan->census.kinds[kind].size; done < end; done++) {
            uint64_t position = 0;
            report(plan, "assigning", done);
            if (!fm_spool_take(&plan->members, &position, sizeof position, error) ||
                !fm_sorter_add(&plan->by_position, position << spread,
                               (fm_span){(const char *)&answer, sizeof answer}, false, error)) {
                return false;
            }
        }
    }
    fm_spool_free(&plan->members);
    fm_spool_free(&plan->kinds);
    return true;
}

/* Under auto, the relative rule is tried from the same start, and kept if it leaves fewer gaps. */
static bool balance(fm_plan *plan, fm_error *error)
{
    const fm_chunk_job *job = plan->job;
    fm_census *census = &plan->census;
    fm_random random = plan->random;
    size_t gaps = 0;
    census->is_relative = job->balance == FM_BALANCE_RELATIVE;
    bool ok = fm_census_balance(census, &plan->shares, &plan->random, error) &&
              (job->balance > FM_BALANCE_AUTO || job->groups.count == 0 ||
               fm_coverage_count_gaps(census, &plan->shares, &gaps, error));
    if (ok && gaps > 0) {
        fm_census other = *census;
        size_t other_gaps = 0;
        other.is_relative = true;
        other.taken = NULL;
        ok = fm_census_balance(&other, &plan->shares, &random, error) &&
             fm_coverage_count_gaps(&other, &plan->shares, &other_gaps, error);
        const bool is_better = ok && other_gaps < gaps;
        free(is_better ? census->taken : other.taken);
        if (is_better) {
            *census = other;
            plan->random = random;
            fm_report(job->reporter, FM_NOTE, NULL, 0,
                      "using --balance relative, as absolute would leave a split without %s",
                      job->strata.count > 0 ? "some stratum" : "records");
        }
    }
    return ok && fm_coverage_review(census, &plan->shares, &plan->strata, job, error);
}

/* A file of labels, or one of two that are aligned, must be split by position alone. */
static bool keep_repeats(fm_plan *plan, fm_error *error)
{
    const fm_repeats *repeats = &plan->repeats;
    for (uint64_t done = 0; done < plan->count; done++) {
        uint32_t kind = 0;
        size_t split = 0;
        report(plan, "finding repeats", done);
        if (!draw(plan, &kind, &split, error) || !fm_repeats_place(&plan->repeats, split, error)) {
            return false;
        }
    }
    if (!fm_repeats_settle(&plan->repeats, error)) {
        return false;
    }
    if (repeats->crossing > 0 && plan->job->duplicates == FM_DUPLICATES_UNSAID &&
        (plan->may_be_aligned || repeats->repeats > plan->count / 4)) {
        return fm_fail(error,
                       "%" PRIu64 " of %" PRIu64 " records repeat an earlier one, and %" PRIu64
                       " would go to another split; use --duplicates together to keep them with "
                       "it, or if these are labels or aligned with another file, give "
                       "--duplicates ignore for every such file",
                       repeats->repeats, plan->count, repeats->crossing);
    }
    if (repeats->repeats > 0) {
        fm_report(plan->job->reporter, FM_NOTE, NULL, 0,
                  "%" PRIu64 " %s an earlier one, and each goes where its first occurrence went; "
                  "that moved %" PRIu64,
                  repeats->repeats, repeats->repeats == 1 ? "record repeats" : "records repeat",
                  repeats->crossing);
    }
    return true;
}

bool fm_plan_settle(fm_plan *plan, fm_error *error)
{
    if (plan->job->groups.count == 0 || plan->count == 0) {
        return balance(plan, error) &&
               (!fm_chunk_keeps_repeats(plan->job) || keep_repeats(plan, error));
    }
    return (!fm_chunk_links_groups(plan->job) || group_linked(plan, error)) &&
           (!plan->has_respelt || order_by_spelling(plan, error)) && count_groups(plan, error) &&
           balance(plan, error) && assign_groups(plan, error);
}

bool fm_plan_next(fm_plan *plan, size_t *split, fm_error *error)
{
    if (plan->job->groups.count == 0) {
        uint32_t kind = 0;
        if (!(fm_chunk_keeps_repeats(plan->job) ? fm_repeats_next(&plan->repeats, split, error)
                                                : draw(plan, &kind, split, error))) {
            return false;
        }
    } else {
        fm_sorted item;
        uint16_t answer = 0;
        if (fm_sorter_next(&plan->by_position, &item, error) != FM_NEXT_ITEM) {
            return false;
        }
        memcpy(&answer, item.bytes.data, sizeof answer);
        *split = answer;
    }
    plan->sizes[*split]++;
    return true;
}

bool fm_plan_review(const fm_plan *plan, fm_error *error)
{
    const char *advice =
        plan->job->stable ? "--stable comes close only with many distinct values"
        : fm_chunk_links_groups(plan->job)
            ? "records that share a value of any --group field stay together, which "
              "can join most of them; see --compound-group"
        : plan->job->groups.count == 0 ? "equal records stay together; see --duplicates"
                                       : "the groups are too few or too large";
    return fm_shares_review(&plan->shares, plan->sizes, advice, plan->job, error);
}

void fm_plan_close(fm_plan *plan)
{
    fm_table_free(&plan->strata);
    fm_links_free(&plan->links);
    fm_repeats_close(&plan->repeats);
    fm_census_free(&plan->census);
    fm_sorter_close(&plan->by_group);
    fm_sorter_close(&plan->by_position);
    fm_spool_free(&plan->kinds);
    fm_spool_free(&plan->members);
}
