/*
 * The files of one run and what each is for, so that no output is written over a file that the run
 * needs. Files are told apart by device and inode, and so are found under any name or link.
 *
 *     fm_file_roles_add for all that is read, then for the outputs, before any work;
 *     fm_file_roles_check for each shard, as its name becomes known; fm_file_roles_free.
 *
 * An input may be named once. An output needs a file of its own, except that the main one may
 * replace the sole input. Devices and pipes, and inputs that are not there, are let be.
 */
#ifndef FM_IO_FILE_ROLES_H
#define FM_IO_FILE_ROLES_H

#include "base/table.h"

typedef enum {
    FM_ROLE_INPUT,  /* gives records */
    FM_ROLE_READ,   /* a schema, a tokeniser, a list to compare with */
    FM_ROLE_OUTPUT, /* of the records: -o, or standard output */
    FM_ROLE_SIDE_OUTPUT,
} fm_file_role;

typedef struct {
    fm_file_role role;
    const char *option; /* as the user knows it: "--rejects", "TOKENIZER" */
    const char *path;   /* "-" for standard input or output */
} fm_file_use;

static inline bool fm_file_is_written(fm_file_use use)
{
    return use.role == FM_ROLE_OUTPUT || use.role == FM_ROLE_SIDE_OUTPUT;
}

/* Set the first three members, and leave the rest zero. */
typedef struct {
    bool drops_repeats; /* so a record that comes twice does no harm */
    bool merges;        /* the output stands for all the inputs, so it may replace any */
    bool is_shared;     /* other tasks or ranks read the inputs too */

    size_t input_count;
    const char *printing; /* the option whose output is standard output, or NULL */
    fm_table identities;
    fm_file_use *uses; /* the first of each identity */
    size_t capacity;
    fm_arena texts;
} fm_file_roles;

/* A clash is a usage error. The texts are copied. */
bool fm_file_roles_add(fm_file_roles *roles, fm_file_use use, fm_error *error);

/* Checks one of many files that an option names, which all differ, and does not keep it. */
bool fm_file_roles_check(const fm_file_roles *roles, fm_file_use use, fm_error *error);

/* Whether the run reads or writes the file, under any name. */
bool fm_file_roles_hold(const fm_file_roles *roles, const char *path);

void fm_file_roles_free(fm_file_roles *roles);

#endif
