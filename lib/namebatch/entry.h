/*
 * One row of a list of names, and how a cell or a JSON value fills it. An entry starts with no
 * spelling and a count of 1. Errors are left to be located.
 */
#ifndef FM_NAMEBATCH_ENTRY_H
#define FM_NAMEBATCH_ENTRY_H

#include "namebatch/heading.h"
#include "json/node.h"

typedef struct {
    fm_span spelling; /* as it stands, not yet checked; empty for a row that is to be skipped */
    uint64_t count;
    const char *source; /* lasts as long as the job */
    uint64_t line;
    uint64_t repeats; /* more rows with this spelling that `count` includes */
} fm_list_entry;

/* An error that has no place yet gets the entry's. */
typedef bool fm_list_visitor(void *context, const fm_list_entry *entry, fm_error *error);

/* Once the spelling is set. A count that is missing empties it; with no name, any count passes. */
bool fm_entry_set_count(fm_list_entry *entry, fm_span cell, fm_error *error);

/* Memory that is reused from one value to the next. A zeroed one is ready. */
typedef struct {
    fm_span *keys;
    size_t key_capacity;
    fm_buffer key_text;
    fm_buffer name_text;
    fm_buffer count_text;
} fm_json_entries;

/* From an object or a bare name. The spelling lasts as long as the value, or to the next call. */
bool fm_entry_of_value(fm_list_entry *entry, const fm_json *value,
                       const fm_heading_request *request, fm_json_entries *json,
                       fm_reporter *reporter, fm_error *error);

void fm_json_entries_free(fm_json_entries *json);

#endif
