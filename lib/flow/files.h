/*
 * The input's files, one after another, as a source of blocks. Each file's format finds its
 * records; this opens and closes the files, feeds the format, and has the next few compressed files
 * unpacked meanwhile. It is the reader's, and must not move.
 */
#ifndef FM_FLOW_FILES_H
#define FM_FLOW_FILES_H

#include "flow/pipeline.h"

enum {
    FM_MOST_FILES_AHEAD = 8,
};

typedef struct {
    const char *path;
    void *bytes;
    struct stat status;
} fm_mapped_file;

/* Set the first three, and leave the rest zero. */
typedef struct {
    const fm_input *input;
    fm_header *header;
    size_t end; /* of the files to read */

    fm_input_file file; /* its source is NULL between files */
    fm_source *latest;  /* the one last opened, or being opened */
    size_t next;
    bool is_on_first_line;
    uint64_t counted;  /* bytes of the file that blocks stand for */
    uint64_t position; /* the stored size of the files before it */
    bool has_fault;    /* in reading, which follows what the window holds */
    fm_error fault;
    fm_source *ahead[FM_MOST_FILES_AHEAD]; /* by the file's number, going round */
    size_t next_ahead;
    fm_format default_format;
    fm_mapped_file *mapped;
    size_t mapped_count;
    size_t mapped_capacity;
    const char *empty_pipe; /* the name of one that ended without a byte, or NULL */
} fm_files;

/* Opens the next file, and reads as far as its header or first value. Errors say where they are. */
bool fm_files_open_next(fm_files *files, fm_reporter *reporter, fm_error *error);

/* Closes the file without making blocks of what is left of it. */
void fm_files_drop(fm_files *files);

fm_block_source fm_files_as_blocks(fm_files *files);

/* Before a result is committed: fails if a file that was mapped has changed since. */
bool fm_files_check_mapped(const fm_files *files, fm_error *error);

/* Only once no block reads them. */
void fm_files_close(fm_files *files);

#endif
