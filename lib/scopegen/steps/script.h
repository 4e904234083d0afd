/*
 * A script is the text of all the steps, gathered and counted before any is run. A pointer into
 * that text says where a step is, so a node need keep no more than that for messages.
 *
 * A zeroed script is ready. Adding to it ends the life of such pointers.
 */
#ifndef FM_SCOPEGEN_STEPS_SCRIPT_H
#define FM_SCOPEGEN_STEPS_SCRIPT_H

#include "format/input.h"
#include "json/node.h"

#define FM_MOST_SCRIPT_STEPS UINT64_C(10000000)

typedef struct {
    uint64_t most_steps; /* repeats included; 0 for FM_MOST_SCRIPT_STEPS */
    size_t count;        /* of top-level steps */

    uint64_t total;
    fm_buffer text;
    struct fm_script_entry *entries;
    size_t capacity;
    struct fm_script_file *files;
    size_t file_count;
    size_t file_capacity;
} fm_script;

/* Adds the steps of all the input files. Their paths must outlive the script. */
bool fm_script_read(fm_script *script, const fm_input *input, fm_error *error);

/* The JSON of a top-level step. */
fm_span fm_script_step(const fm_script *script, size_t index);

typedef struct {
    const char *source;
    uint64_t line;
    char path[400]; /* such as .[1].body[0] */
} fm_step_place;

/* Where the step is whose text starts at `origin`. */
fm_step_place fm_script_place(const fm_script *script, const char *origin);

/* Puts that step's file, line and path on an error. Returns false. */
bool fm_script_locate(const fm_script *script, const char *origin, fm_error *error);

void fm_script_free(fm_script *script);

#endif
