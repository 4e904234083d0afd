/*
 * What a checkpoint's name says, in each framework's spelling. Nothing here touches a disk. A
 * reader takes one file name, and its results are spans of that name.
 */
#ifndef FM_MODELNAME_LAYOUTS_NAMES_H
#define FM_MODELNAME_LAYOUTS_NAMES_H

#include "base/buffer.h"

/* Numbers fit a signed 64-bit integer, as they must in every framework and shell. */
#define FM_LARGEST_MODEL_NUMBER ((uint64_t)INT64_MAX)

#define FM_ORBAX_TEMPORARY ".orbax-checkpoint-tmp"
#define FM_REQUEUE_PREFIX "hpc_ckpt_" /* Lightning's save when Slurm requeues a job */
#define FM_TEMPORARY_ENDING "-tmp"    /* OLMo renames a folder without this once it is whole */

typedef struct {
    fm_span stem;   /* the whole name, or what the files of a bundle share */
    fm_span digits; /* the number as written; empty for last.ckpt */
    fm_span suffix; /* what sets it apart from a twin of the same number: -v1, or Orbax's mark */
    uint64_t number;
    uint64_t version;
    bool is_nameless; /* MiniGo's number with no name after it */
    bool has_metric;
    bool suffix_is_metric;
    bool needs_folder; /* a file of this name is something else */
} fm_model_name;

typedef bool fm_name_reader(fm_span text, fm_model_name *name);

fm_name_reader fm_read_minigo_name; /* with any extension */
fm_name_reader fm_read_tensorflow_name;
fm_name_reader fm_read_transformers_name;
fm_name_reader fm_read_accelerate_name;
fm_name_reader fm_read_orbax_name;
fm_name_reader fm_read_megatron_name;
fm_name_reader fm_read_deepspeed_name;
fm_name_reader fm_read_nanotron_name;
fm_name_reader fm_read_numbered_name;

/* TensorFlow saves a checkpoint as a bundle of files. Removal takes them in this order. */
typedef enum {
    FM_PART_META,
    FM_PART_INDEX,
    FM_PART_SHARD,
    FM_PART_NONE,
} fm_part_kind;

typedef struct {
    fm_part_kind kind;
    fm_span stem; /* the whole name if it is no part */
    uint64_t shard;
    uint64_t shard_count;
} fm_bundle_part;

fm_bundle_part fm_bundle_part_of(fm_span text);

bool fm_parse_model_number(fm_span digits, uint64_t *number);

/* Takes the suffix off if it is there, and says whether it was. */
bool fm_drop_suffix(fm_span *text, const char *suffix);

static inline bool fm_is_joint(char byte)
{
    return byte == '-' || byte == '_' || byte == '.' || byte == '=';
}

/* Whether the text is one of `words`, which are in lower case with spaces between. */
bool fm_is_listed(fm_span text, const char *words);

/* Takes the last extension off if it is one of these; or any that tensors are saved under. */
bool fm_drop_extension(fm_span *text, const char *extensions);
bool fm_drop_binary_extension(fm_span *text);

/* Takes Lightning's -v1 off. Gives its number, or 0 if there is none. */
uint64_t fm_drop_version(fm_span *text);

/* The name without such extensions as .pth.tar, if one of them is for weights alone. */
fm_span fm_without_weights_ending(fm_span text);

/* Whether a file of this name, inside a checkpoint, holds weights or a trainer's state. */
bool fm_has_saved_state_ending(fm_span text);

/* The last name in a path, which may be Windows's and may end in a separator. */
fm_span fm_base_name(fm_span path);

/* Whether a name suggests saved weights, even though no layout may read it. */
bool fm_looks_like_checkpoint(fm_span text, bool is_folder);

#endif
