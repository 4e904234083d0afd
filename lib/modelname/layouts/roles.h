/*
 * What a file is to a save, as far as its name tells. Nothing here touches a disk.
 */
#ifndef FM_MODELNAME_LAYOUTS_ROLES_H
#define FM_MODELNAME_LAYOUTS_ROLES_H

#include "base/span.h"

/* A higher role says more surely that the trainer wrote the file as it saved. */
typedef enum {
    FM_ROLE_NONE, /* a log, a sample, an image, a result: no resume reads it */
    FM_ROLE_UNKNOWN,
    FM_ROLE_SETTINGS, /* meta_100.json */
    FM_ROLE_MARKER,   /* DONE_100 */
    FM_ROLE_WEIGHTS,
    FM_ROLE_STATE, /* an optimizer's, a scheduler's and so on */
    FM_ROLE_COUNT,
} fm_role;

/* `path` starts in the checkpoint's folder, or is one name. */
fm_role fm_role_of(fm_span path);

/* Whether a run of letters in the text is one of `words`, in any case, or that and an s. */
bool fm_has_word(fm_span text, const char *words);

/* Whether the text ends in one of them, perhaps with one joint after it. */
bool fm_ends_in_word(fm_span text, const char *words);

#endif
