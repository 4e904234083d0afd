/*
 * What the files in a checkpoint folder say: whether one was written to its end, and what the small
 * ones hold. A file that is missing or cut short is an answer. Only a failure to read is an error,
 * so that a failing disk is never taken for an unfinished save.
 */
#ifndef FM_MODELNAME_LAYOUTS_WRITTEN_H
#define FM_MODELNAME_LAYOUTS_WRITTEN_H

#include "base/buffer.h"
#include "json/scan.h"

#include <sys/stat.h>

typedef enum {
    FM_FILE_WHOLE,
    FM_FILE_MISSING,
    FM_FILE_NOT_REGULAR,
    FM_FILE_EMPTY,
    FM_FILE_CUT_ZIP,
    FM_FILE_CUT,     /* in another format that shows it */
    FM_FILE_GARBLED, /* not what a file of its name should hold */
} fm_file_state;

/* To follow the file's name in a sentence: "is empty". */
const char *fm_file_state_text(fm_file_state state);

/* Goes by kind and size alone, so any regular file with a byte in it is whole. */
fm_file_state fm_state_of_status(const struct stat *status);

/* Also looks into the formats of modelname/files. `known` is the path's status, or NULL. */
bool fm_check_written(const char *path, const struct stat *known, fm_file_state *state,
                      fm_error *error);

/* A file that should hold one JSON object. A zeroed one is ready, and may be used again. */
typedef struct {
    fm_file_state state;
    const fm_json *root; /* NULL unless it is whole */
    fm_error fault;      /* if it is garbled, where and how */
    fm_buffer text;
    fm_scanner scanner;
} fm_state_file;

bool fm_state_file_read(fm_state_file *file, const char *path, fm_error *error);
void fm_state_file_free(fm_state_file *file);

/* Replaces `target` with the one line that a pointer file holds, trimmed. */
bool fm_read_pointer(const char *path, fm_buffer *target, fm_file_state *state, fm_error *error);

/* The same for the model_checkpoint_path in TensorFlow's file `checkpoint`. */
bool fm_read_tensorflow_pointer(const char *path, fm_buffer *target, fm_file_state *state,
                                fm_error *error);

/* Appends that path out of the file's text, which is a protocol buffer. False if it has none. */
bool fm_parse_tensorflow_pointer(fm_span text, fm_buffer *target);

#endif
