#include "namebatch/tally.h"

#include "text/utf8.h"

#include <inttypes.h>
#include <stdlib.h>

/* The number of the name that a spelling stands for. */
static bool find_name(fm_tally *tally, fm_span spelling, size_t *number, fm_error *error)
{
    const size_t known = tally->texts.count;
    fm_span text;
    if (!FM_MAKE_ROOM(tally->names, tally->name_capacity, known + 1, error) ||
        !FM_MAKE_ROOM(tally->sums, tally->sum_capacity, known + 1, error) ||
        !fm_normalise(&tally->normaliser, spelling, &text, error) ||
        !fm_table_add(&tally->texts, text, number, error)) {
        return false;
    }
    if (*number == known) {
        tally->sums[known] = 0;
        const fm_name_measure measure = fm_alphabet_measure(&tally->alphabet, text);
        tally->names[known] = (fm_name){
            tally->texts.keys[known], .length = measure.length, .highest_id = measure.highest_id,
            .is_unknown = measure.unknown.size > 0 || tally->normaliser.has_control};
    }
    return true;
}

static bool look_up(fm_tally *tally, fm_span spelling, size_t *number, fm_error *error)
{
    const size_t known = tally->spellings.count;
    size_t spelt = 0;
    if (!fm_table_add(&tally->spellings, spelling, &spelt, error)) {
        return false;
    }
    if (spelt < known) {
        *number = tally->spelt_names[spelt];
        return true;
    }
    if (!FM_MAKE_ROOM(tally->spelt_names, tally->spelt_capacity, known + 1, error) ||
        !find_name(tally, spelling, number, error)) {
        return false;
    }
    tally->spelt_names[spelt] = (uint32_t)*number;
    return true;
}

static bool refuse_unknown(const fm_tally *tally, const fm_name *name, fm_error *error)
{
    const fm_span character = fm_alphabet_measure(&tally->alphabet, name->text).unknown;
    uint32_t code = 0;
    fm_utf8_decode(character, &code);
    return fm_fail_at(error, name->source, name->line,
                      "'%s' (U+%04X) in '%s' is not in the vocabulary %s; drop such names with "
                      "--skip-unknown, or use --fold",
                      FM_SHOW(character), code, FM_SHOW(name->text), tally->alphabet.path);
}

/* Keeps a name, hands it over, or counts it as unknown. */
static bool admit(fm_tally *tally, const fm_name *name, fm_error *error)
{
    static const fm_notice unknown = {FM_NOTE, "name is", "names are"};
    const fm_namebatch *job = tally->job;
    if (name->is_unknown && job->skip_unknown) {
        fm_report_case(
            job->input.reporter, &unknown, name->source, name->line, 1, " skipped for a %s",
            job->vocabulary != NULL ? "character outside the vocabulary" : "control character");
        return true;
    }
    if (name->is_unknown) {
        return refuse_unknown(tally, name, error);
    }
    tally->highest_id = FM_MAX(tally->highest_id, name->highest_id);
    if (tally->visit != NULL) {
        return tally->visit(tally->context, name, error);
    }
    tally->kept[tally->kept_count++] = name;
    return true;
}

static bool add_count(fm_tally *tally, size_t number, uint64_t count, fm_error *error)
{
    return !__builtin_add_overflow(tally->sums[number], count, &tally->sums[number]) ||
           fm_fail(error, "the counts of '%s' are too large together; the most is %" PRIu64,
                   FM_SHOW(tally->names[number].text), UINT64_MAX);
}

static bool skip_entry(const fm_namebatch *job, const fm_list_entry *entry, fm_error *error)
{
    static const fm_notice blank = {FM_NOTE, "row is", "rows are"};
    static const fm_notice folded_away = {FM_NOTE, "row is", "rows are"};
    if (job->given.count > 0) {
        return fm_fail(error, "'%s' leaves no character to encode", FM_SHOW(entry->spelling));
    }
    const bool is_blank = fm_name_trim(entry->spelling).size == 0;
    fm_report_case(job->input.reporter, is_blank ? &blank : &folded_away, entry->source,
                   entry->line, 1 + entry->repeats, " skipped %s",
                   is_blank ? "for having no name or no count" : "since --fold leaves no letter");
    return true;
}

static bool take_entry(void *context, const fm_list_entry *entry, fm_error *error)
{
    fm_tally *tally = context;
    size_t number = 0;
    if (!look_up(tally, entry->spelling, &number, error)) {
        return false;
    }
    fm_name *name = &tally->names[number];
    if (name->length == 0) {
        return skip_entry(tally->job, entry, error);
    }
    if (name->source == NULL) {
        name->source = entry->source;
        name->line = entry->line;
    }
    if (name->is_excluded) {
        return true;
    }
    if (!add_count(tally, number, entry->count, error)) {
        return false;
    }
    if (tally->visit != NULL) {
        return admit(tally, name, error);
    }
    return !tally->by_row || FM_APPEND(tally->row_names, tally->row_count, tally->row_capacity,
                                       error, (uint32_t)number);
}

static bool take_given(fm_tally *tally, fm_error *error)
{
    const fm_texts *given = &tally->job->given;
    for (size_t i = 0; i < given->count; i++) {
        const fm_list_entry entry = {fm_span_of(given->items[i]), 1, "--name", .line = 0};
        tally->job->input.reporter->totals.records++;
        if (!take_entry(tally, &entry, error)) {
            return fm_failed_at(error, entry.source, 0);
        }
    }
    return true;
}

static bool exclude(fm_tally *tally, fm_error *error)
{
    const fm_texts *excluded = &tally->job->excluded;
    for (size_t i = 0; i < excluded->count; i++) {
        size_t number = 0;
        if (!find_name(tally, fm_span_of(excluded->items[i]), &number, error)) {
            return fm_failed_at(error, "--exclude", 0);
        }
        tally->names[number].is_excluded = true;
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return fm_span_compare((*(const fm_name *const *)a)->text, (*(const fm_name *const *)b)->text);
}

/* A name that is too rare is dropped before its characters can be found fault with. */
static bool choose_kept(fm_tally *tally, fm_error *error)
{
    const size_t count = tally->by_row ? tally->row_count : tally->texts.count;
    tally->kept = fm_allocate(count, sizeof(const fm_name *), error);
    if (tally->kept == NULL) {
        return false;
    }
    for (size_t i = 0; i < tally->texts.count; i++) {
        tally->names[i].count = tally->sums[i];
    }
    for (size_t i = 0; i < count; i++) {
        const fm_name *name = &tally->names[tally->by_row ? tally->row_names[i] : i];
        if (name->length > 0 && !name->is_excluded && name->count >= tally->job->min_count &&
            !admit(tally, name, error)) {
            return false;
        }
    }
    if (!tally->by_row) {
        qsort(tally->kept, tally->kept_count, sizeof(const fm_name *), compare_names);
    }
    return true;
}

bool fm_tally_read(fm_tally *tally, const fm_namebatch *job, fm_error *error)
{
    tally->job = job;
    tally->normaliser.folds = job->fold;
    tally->normaliser.passes_controls = job->skip_unknown;
    if (!fm_alphabet_load(&tally->alphabet, job->vocabulary, error) || !exclude(tally, error) ||
        !(job->given.count > 0 ? take_given(tally, error)
                               : fm_list_read(job, !tally->by_row, take_entry, tally, error))) {
        return false;
    }
    fm_table_free(&tally->spellings);
    return choose_kept(tally, error);
}

void fm_tally_note_ids(const fm_tally *tally)
{
    if (tally->alphabet.ids == NULL && tally->highest_id > FM_ID_LAST_LETTER) {
        fm_report(tally->job->input.reporter, FM_NOTE, NULL, 0,
                  "the highest id is %d, as a character outside a-z is its code point plus 26; for "
                  "compact ids use --vocab FILE (see 'namebatch vocab') or --fold",
                  tally->highest_id);
    }
}

void fm_tally_free(fm_tally *tally)
{
    free(tally->kept);
    fm_alphabet_free(&tally->alphabet);
    fm_normaliser_free(&tally->normaliser);
    fm_table_free(&tally->spellings);
    free(tally->spelt_names);
    fm_table_free(&tally->texts);
    free(tally->names);
    free(tally->sums);
    free(tally->row_names);
    *tally = (fm_tally){0};
}
