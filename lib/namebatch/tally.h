/*
 * The distinct names of a job's input, normalised, summed and filtered. Each spelling is normalised
 * once, and a row that repeats one costs a look-up.
 *
 *     fm_tally tally = {0};
 *     if (fm_tally_read(&tally, job, error))
 *         use tally.kept;
 *     fm_tally_free(&tally);
 */
#ifndef FM_NAMEBATCH_TALLY_H
#define FM_NAMEBATCH_TALLY_H

#include "base/table.h"
#include "namebatch/alphabet.h"
#include "namebatch/list.h"
#include "namebatch/normal.h"

typedef struct {
    fm_span text;
    uint64_t count;     /* set once all is read */
    const char *source; /* where it first stands; NULL if it is only excluded */
    uint64_t line;
    size_t length; /* in characters */
    int32_t highest_id;
    bool is_excluded;
    bool is_unknown; /* a character has no id */
} fm_name;

/* An error that has no place yet gets that of the row. */
typedef bool fm_name_visitor(void *context, const fm_name *name, fm_error *error);

typedef struct {
    /* Set these before reading, or leave them zero. */
    bool by_row;            /* keep a name for each row, in order, and not each once and sorted */
    fm_name_visitor *visit; /* with that, hand it over at once; --min-count then has no effect */
    void *context;

    const fm_name **kept;
    size_t kept_count;
    int32_t highest_id;
    fm_alphabet alphabet;

    const fm_namebatch *job;
    fm_normaliser normaliser;
    fm_table spellings;
    uint32_t *spelt_names; /* by spelling */
    size_t spelt_capacity;
    fm_table texts;
    fm_name *names; /* by text */
    size_t name_capacity;
    uint64_t *sums; /* likewise, and apart so that they stay in the cache */
    size_t sum_capacity;
    uint32_t *row_names;
    size_t row_count;
    size_t row_capacity;
} fm_tally;

/* Reports what it skips. Free the tally after a failure too. */
bool fm_tally_read(fm_tally *tally, const fm_namebatch *job, fm_error *error);

/* For the verbs that write ids: a note if some are far beyond a-z. */
void fm_tally_note_ids(const fm_tally *tally);

void fm_tally_free(fm_tally *tally);

#endif
