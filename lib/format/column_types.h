/*
 * The types that the inputs' columns have beyond what JSON shows: that a string is binary or a
 * time, that a number has 8 bits or is a class. Records pass between steps as JSON, and this goes
 * beside them, from the reader through each step to the writer, before any record does.
 *
 * NULL says that nothing is known, and every function takes it. A step that only changes values
 * hands on what it was given, since a writer checks that the values still fit. A step that makes
 * other records hands on NULL. One that moves values hands on a copy that it has changed:
 *
 *     fm_column_types_copy(given, &own, error); fm_column_types_keep(own, paths, count); ...
 *     fm_column_types_free(own);
 *
 * Once it has been handed on it does not change, and any thread may read it.
 */
#ifndef FM_FORMAT_COLUMN_TYPES_H
#define FM_FORMAT_COLUMN_TYPES_H

#include "os/pipe_marks.h"
#include "json/path.h"

typedef struct fm_column_types fm_column_types;

bool fm_column_types_copy(const fm_column_types *types, fm_column_types **copy, fm_error *error);
void fm_column_types_free(fm_column_types *types);

/* What the records' JSON would lose, so that a pipe must say it. */
fm_pipe_marks fm_column_types_marks(const fm_column_types *types);

/* Whether some strings are binary values, times or UUIDs, and it is no longer known which. */
bool fm_column_types_lost_encoded(const fm_column_types *types);

/* Whether fm_column_types_find can find anything. */
bool fm_column_types_hide_values(const fm_column_types *types);

/*
 * Adds a record's values that are not what they seem, in the order of the text: to `binary` those
 * in base64, and to `others` times, UUIDs and the labels that pandas keeps outside the columns.
 */
bool fm_column_types_find(const fm_column_types *types, const fm_json *record, fm_json_list *binary,
                          fm_json_list *others, fm_error *error);

/* As fm_json_canonical for a whole record, but without such labels: they are not what it says. */
void fm_column_types_canonical(const fm_column_types *types, const fm_json *record, fm_buffer *out);

/* A row's line as the reader gives it when nothing asks for the labels. It may lie in `room`. */
fm_span fm_column_types_unlabel(const fm_column_types *types, const fm_json *row, fm_span line,
                                fm_buffer *room);

/* What is at the path is now called `name`, or with `copies` has a copy of that name after it. */
bool fm_column_types_name(fm_column_types *types, const fm_path *at, fm_span name, bool copies,
                          fm_error *error);

/* Only what is at these paths is left. */
void fm_column_types_keep(fm_column_types *types, const fm_path *paths, size_t count);

/* What is at the path is gone, or is new. */
void fm_column_types_drop(fm_column_types *types, const fm_path *at);

/* What is at the path is overwritten, so no list of categories may still show what it was. */
void fm_column_types_overwrite(fm_column_types *types, const fm_path *at);

/* The floats that are at the path, or inside that, are now whole numbers. */
void fm_column_types_round(fm_column_types *types, const fm_path *at);

/* A binary value that the path names outright is now the text that it holds. */
void fm_column_types_decode(fm_column_types *types, const fm_path *at);

/*
 * For a step that moves values in any other way. A specimen is the JSON text of a made-up record,
 * with one element in each list, whose leaves say where they came from. The step is run on it, and
 * the first of its results, which are a JSON array, gives the types after the step. They are lost
 * if it has none, or if a binary value would go where no one type fits.
 */
bool fm_column_types_add_specimen(const fm_column_types *types, fm_buffer *out);
bool fm_column_types_of_specimen(const fm_column_types *types, fm_span results,
                                 fm_column_types **made, fm_error *error);

/* Makes a path find in a specimen what it would find in a record. */
void fm_column_types_fit_path(const fm_column_types *types, fm_path *path);

/* For a step that makes lists of the records. */
bool fm_column_types_of_lists(const fm_column_types *types, fm_column_types **made,
                              fm_error *error);

#endif
