/*
 * For dedupe --lines: where the lines that may go stand in a record's compact JSON. A thread finds
 * them and hashes them, so the lead only copies what stays, and every escape keeps its spelling.
 *
 *     on a thread: fm_line_list_find, which makes a key;
 *     on the lead: fm_line_list_load, mark the repeats, and fm_line_list_put.
 */
#ifndef FM_DEEPMAP_DEDUPE_LINE_LIST_H
#define FM_DEEPMAP_DEDUPE_LINE_LIST_H

#include "deepmap/dedupe/identity.h"
#include "deepmap/dedupe/verdicts.h"

typedef struct {
    uint32_t start;
    uint32_t end;         /* after its line end */
    uint8_t break_before; /* the size of the line end before it in its string */
    bool ends_string;     /* so it has no line end */
    bool is_repeat;
} fm_listed_line;

/* A zeroed one is ready. */
typedef struct {
    struct {
        uint32_t count;
        uint32_t record_size;
        bool spares_text; /* in a line that is too short to be listed */
    } head;
    fm_listed_line *items;
    size_t capacity;
    fm_buffer prints;
    fm_buffer compact;
    fm_scanner scanner;
} fm_line_list;

/*
 * Lists the lines of the job's picks. It appends the list to `key`, and then with `hashes` each
 * line's fingerprint.
 */
bool fm_line_list_find(fm_line_list *list, fm_identity *identity, fm_job *job, bool hashes,
                       fm_buffer *key, fm_error *error);

/* Takes a list off the start of `rest`. */
bool fm_line_list_load(fm_line_list *list, fm_span *rest, fm_error *error);

/* Marks the repeats. Lines are numbered through all the records, and `next` is the first one's. */
bool fm_line_list_judge(fm_line_list *list, fm_verdicts *verdicts, uint64_t *next, fm_error *error);

/* Puts the record numbered `number` without its repeats, or rejects it if only those were text. */
bool fm_line_list_put(const fm_line_list *list, fm_job *lead, fm_span record, uint64_t number,
                      fm_error *error);

void fm_line_list_free(fm_line_list *list);

#endif
