/*
 * What pointer files, symlinks and trainers' states in a folder refer to. A zeroed set is ready.
 */
#ifndef FM_MODELNAME_PRUNE_REFERENCES_H
#define FM_MODELNAME_PRUNE_REFERENCES_H

#include "modelname/survey.h"

typedef struct {
    fm_table names;  /* base names, and numbers in decimal */
    char *real_path; /* of the folder */
    fm_buffer text;
} fm_references;

/* Fails if a file that should name a checkpoint cannot be read, since it might name any. */
bool fm_references_gather(fm_references *references, fm_survey *survey, fm_error *error);

/*
 * The complete checkpoint that a pointer file names, or NULL. A pointer that was not kept up with
 * later saves does not count, and none does where --by was given.
 */
bool fm_find_pointed(fm_survey *survey, fm_checkpoint **pointed, fm_error *error);

/* Adds the targets of the symlinks inside a checkpoint, which must outlive it. */
bool fm_references_add_inner(fm_references *references, const fm_checkpoint *checkpoint,
                             fm_error *error);

/* Whether a set of such names holds the checkpoint's name, a file of it, or its number. */
bool fm_names_checkpoint(const fm_table *names, const fm_checkpoint *checkpoint);

/* Adds the last name of a path to such a set. */
bool fm_add_reference(fm_table *names, fm_span path, fm_error *error);

void fm_references_free(fm_references *references);

#endif
