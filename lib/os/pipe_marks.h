/*
 * What the bytes in a pipe cannot say. Both ends of an anonymous pipe share one inode, so a mode
 * bit that the writer sets is seen by the reader, and outlives a writer that is killed.
 *
 *     writer: fm_pipe_begin(descriptor); fm_pipe_mark(descriptor, marks) before its first byte;
 *             fm_pipes_end(succeeded) once all its work is done.
 *     reader: fm_pipe_marks_of(path) before it reads; fm_pipe_is_unfinished(descriptor) at the end.
 *
 * Named FIFOs and other files have no marks, and neither has a pipe whose mode cannot be changed.
 */
#ifndef FM_OS_PIPE_MARKS_H
#define FM_OS_PIPE_MARKS_H

#include <stdbool.h>

typedef enum {
    FM_PIPE_PLAIN, /* lines, JSON Lines, or the bytes of another program */
    FM_PIPE_CSV,
    FM_PIPE_TSV,
    FM_PIPE_ARRAY, /* one JSON array */
} fm_pipe_content;

typedef struct {
    fm_pipe_content content;
    bool lost_types;  /* the records came from Parquet, and text cannot carry their types */
    bool has_encoded; /* so some of their strings are binary values, times or UUIDs */
} fm_pipe_marks;

/* Marks the pipe as unfinished. It stays open until fm_pipes_end, though `descriptor` be closed. */
void fm_pipe_begin(int descriptor);

/* Adds to the pipe's marks. Of several writers, the first says what its content is. */
void fm_pipe_mark(int descriptor, fm_pipe_marks marks);

/*
 * Closes every pipe that was begun. Success clears the marks that this process set, and failure
 * marks them all for good. A signal handler may call it.
 */
void fm_pipes_end(bool succeeded);

/*
 * Some commands make a record even of an empty pipe, as an empty list. The first call notes such an
 * input. The second, before fm_pipes_end of a command that has written something, passes that on.
 */
void fm_pipes_note_empty_input(void);
void fm_pipes_pass_on_empty_input(void);

/*
 * NULL is standard input. The first call for a pipe waits for its first byte or its end, and later
 * calls give the same answer. Only the main thread may call it.
 */
fm_pipe_marks fm_pipe_marks_of(const char *path);

/* Once its end has been read: whether a command that wrote to it failed or was killed. */
bool fm_pipe_is_unfinished(int descriptor);

/* Once its end has been read: whether a command that wrote to it had an empty pipe for input. */
bool fm_pipe_follows_empty(int descriptor);

#endif
