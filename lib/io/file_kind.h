/*
 * What a file is, by its first bytes or by its name.
 */
#ifndef FM_IO_FILE_KIND_H
#define FM_IO_FILE_KIND_H

#include "io/codec.h"

typedef struct {
    fm_compression compression;
    const char *refusal; /* for a kind that we do not read: what it is, and what to do */
    /* The extension of a binary format that we read. Its refusal is for where only text will do. */
    const char *packed_as;
    bool undecided; /* more bytes could change the answer */
} fm_file_kind;

fm_file_kind fm_file_kind_of(fm_span start);

/* Whether it is of such a format: by the first bytes of an open, regular file, or by its name. */
bool fm_file_is_packed(int descriptor);
bool fm_name_is_packed(const char *path);

/* By .gz, .zst, .xz or .bz2, in any letter case. */
fm_compression fm_compression_of_name(const char *path);

/* Refuses to write under an extension, such as .xz, that promises what we cannot make. */
bool fm_check_output_name(const char *path, fm_error *error);

/* For an output, or a template, that gets text: refuses .bin, .npy and the like. NULL is fine. */
bool fm_check_text_name(const char *path, fm_error *error);

/* The extension with its dot, that of compression aside; empty if there is none. */
fm_span fm_extension_of(const char *path);

#endif
