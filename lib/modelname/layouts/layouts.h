/*
 * The ways in which trainers lay out their checkpoints: a table with a row for each. Where two rows
 * read one name, the earlier has it.
 */
#ifndef FM_MODELNAME_LAYOUTS_LAYOUTS_H
#define FM_MODELNAME_LAYOUTS_LAYOUTS_H

#include "modelname/layouts/pattern.h"

#define FM_TRAINER_STATE "trainer_state.json"
#define FM_RANDOM_STATES "random_states_0.pkl"
#define FM_ACCELERATE_EARLY_MARKS "optimizer.bin"
#define FM_DEEPSPEED_EARLY_MARKS \
    "mp_rank_00_model_states.pt zero_pp_rank_0_mp_rank_00_model_states.pt"
#define FM_ORBAX_MARKS "_CHECKPOINT_METADATA commit_success.txt"
#define FM_DISTRIBUTED_METADATA ".metadata"
#define FM_OLMO_METADATA ".metadata.json"
#define FM_LIGHTNING_METADATA "meta.pt"

typedef enum {
    FM_LAYOUT_ANY,
    FM_LAYOUT_MINIGO,
    FM_LAYOUT_TENSORFLOW,
    FM_LAYOUT_TRANSFORMERS,
    FM_LAYOUT_ACCELERATE,
    FM_LAYOUT_LIGHTNING,
    FM_LAYOUT_ORBAX,
    FM_LAYOUT_MEGATRON,
    FM_LAYOUT_DEEPSPEED,
    FM_LAYOUT_NANOTRON,
    FM_LAYOUT_NUMBERED,
    FM_LAYOUT_PATTERN, /* what only --pattern describes */
    FM_LAYOUT_OLMO,    /* only a rule, for plain names */
    FM_LAYOUT_COUNT,
} fm_layout_id;

/* What --layout takes: from FM_LAYOUT_MINIGO to FM_LAYOUT_NUMBERED, and ended by NULL. */
extern const char *const fm_layout_names[];

static inline const char *fm_layout_name(fm_layout_id id)
{
    return id == FM_LAYOUT_PATTERN ? "pattern" : fm_layout_names[id - FM_LAYOUT_MINIGO];
}

/* Whether a framework's own rule says when a save has finished. */
static inline bool fm_layout_is_specific(fm_layout_id id)
{
    return id != FM_LAYOUT_NUMBERED && id != FM_LAYOUT_PATTERN;
}

typedef enum {
    FM_SHAPE_FILE_OR_FOLDER,
    FM_SHAPE_FOLDER,
    FM_SHAPE_BUNDLE,
} fm_checkpoint_shape;

struct fm_survey;
struct fm_checkpoint;

/* Gives the checkpoint a reason if it is unfinished. */
typedef bool fm_checkpoint_judge(struct fm_survey *survey, struct fm_checkpoint *checkpoint,
                                 fm_error *error);

typedef struct {
    fm_name_reader *read;
    fm_checkpoint_judge *judge;
    fm_checkpoint_shape shape;
    bool any_prefix;  /* so loose a name needs a mark in its own series */
    bool is_compared; /* its judge does not know the last file; see comparison.h */

    /* Its marks. The lists have spaces between their names; each member may be NULL. */
    bool (*name_is_mark)(fm_span text);
    const char *marks;       /* files in a checkpoint */
    const char *early_marks; /* files that a first, unfinished save leaves; any mark beats them */
    const char *tracker;     /* a file beside the checkpoints that names the last finished one */
} fm_checkpoint_layout;

extern const fm_checkpoint_layout fm_checkpoint_layouts[FM_LAYOUT_COUNT];

/* Appends the pattern that this name shares with the others of its series. */
void fm_add_series(fm_buffer *out, fm_layout_id id, const fm_model_name *name);

/* Reads the last name in a path by the first layout that can, or by `only`. */
bool fm_read_model_name(fm_span path, fm_layout_id only, fm_model_name *name);

#endif
