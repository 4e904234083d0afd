/*
 * A verb's list of FIELDs, with its --default: see flow/field.h. Each job has its own, and a zeroed
 * one is ready.
 */
#ifndef FM_DEEPMAP_ENGINE_FIELDS_H
#define FM_DEEPMAP_ENGINE_FIELDS_H

#include "deepmap/engine/job.h"

typedef struct {
    fm_field *items;
    size_t count;
    fm_json_list nodes; /* of the current record, one for each field */
    fm_scanner scanner; /* of --default */
    fm_buffer label;
    bool is_respelt; /* the last label */
    fm_table spellings;
} fm_fields;

/* Borrows the names, and the text of --default, which may be NULL. Free the fields after a failure
 * too. */
bool fm_fields_open(fm_fields *fields, fm_texts names, const char *fallback, fm_error *error);

/* Fills `nodes`. */
bool fm_fields_find(fm_fields *fields, fm_job *job, fm_error *error);

/*
 * The text that the records of a group share: canonical JSON, in which a string 7.0 is 7 (see
 * label.h). Several fields make an array. It lasts until the next record.
 */
fm_span fm_fields_label(fm_fields *fields, fm_job *job);

/*
 * Call this next. A group is shown in the shortest spelling that its records have. That starts
 * zeroed, has no data if it is the label itself, and lasts as long as the fields.
 */
bool fm_fields_note_spelling(fm_fields *fields, fm_job *job, fm_span *shortest, fm_error *error);
void fm_merge_spelling(fm_span *shortest, fm_span other);

void fm_fields_merge(fm_fields *fields, const fm_fields *other);

/* Refuses a field that no record had, which --default would otherwise hide. */
bool fm_fields_check_used(const fm_fields *fields, const fm_job *lead, fm_error *error);

void fm_fields_free(fm_fields *fields);

#endif
