#include "modelname/layouts/writers.h"

/*
 * One folder's files speak for its whole series, since a save may end before it writes any of them.
 * The first row that fits wins. training_args.bin is no sign: a save of weights alone has it too.
 */
typedef struct {
    const char *marks;  /* any one of these */
    const char *also;   /* and this; may be NULL */
    const char *unless; /* but not this; may be NULL */
    fm_layout_id rule;
    bool is_early; /* --layout numbered overrules it */
} writer_sign;

static const writer_sign signs[] = {
    {FM_TRAINER_STATE, .rule = FM_LAYOUT_TRANSFORMERS},
    {FM_RANDOM_STATES, .rule = FM_LAYOUT_ACCELERATE},
    {FM_ORBAX_MARKS, .rule = FM_LAYOUT_ORBAX},
    {FM_LIGHTNING_METADATA, FM_DISTRIBUTED_METADATA, .rule = FM_LAYOUT_LIGHTNING},
    {FM_OLMO_METADATA, "model_and_optim", .rule = FM_LAYOUT_OLMO},
    {FM_ACCELERATE_EARLY_MARKS, .rule = FM_LAYOUT_ACCELERATE, .is_early = true},
    {FM_DEEPSPEED_EARLY_MARKS, .rule = FM_LAYOUT_DEEPSPEED, .is_early = true},
    /* The older OLMo has these too, and ends with config.yaml and a rename. */
    {"model_and_optim train/rank0.pt", NULL, "config.yaml", FM_LAYOUT_OLMO, .is_early = true},
};

static bool is_plain_folder(const fm_checkpoint *checkpoint)
{
    return checkpoint->is_folder && !fm_layout_is_specific(checkpoint->rule);
}

static bool shows_sign(fm_survey *survey, const fm_checkpoint *checkpoint, const writer_sign *sign,
                       bool *shows, fm_error *error)
{
    const char *name = checkpoint->stem.data;
    bool has_mark = false;
    bool has_also = sign->also == NULL;
    bool is_ruled_out = sign->unless != NULL && checkpoint->is_special;
    const bool ok =
        fm_survey_holds(survey, name, sign->marks, &has_mark, error) &&
        (!has_mark || (fm_survey_holds(survey, name, sign->also, &has_also, error) &&
                       fm_survey_holds(survey, name, sign->unless, &is_ruled_out, error)));
    *shows = has_mark && has_also && !is_ruled_out;
    return ok;
}

static bool apply_sign(fm_survey *survey, const writer_sign *sign, fm_error *error)
{
    fm_table marked = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < survey->count; i++) {
        const fm_checkpoint *checkpoint = &survey->checkpoints[i];
        const fm_span series = fm_span_of(checkpoint->series);
        size_t number = 0;
        bool shows = false;
        ok = !is_plain_folder(checkpoint) || fm_table_find(&marked, series) != FM_NONE ||
             (shows_sign(survey, checkpoint, sign, &shows, error) &&
              (!shows || fm_table_add(&marked, series, &number, error)));
    }
    for (size_t i = 0; i < survey->count; i++) {
        fm_checkpoint *checkpoint = &survey->checkpoints[i];
        if (is_plain_folder(checkpoint) &&
            fm_table_find(&marked, fm_span_of(checkpoint->series)) != FM_NONE) {
            checkpoint->rule = sign->rule;
        }
    }
    fm_table_free(&marked);
    return ok;
}

/* The number in a DeepSpeed tag, if the tag differs from the checkpoint's name only in that. */
static bool read_tag(const fm_survey *survey, const fm_checkpoint *checkpoint, fm_span tag,
                     uint64_t *number, bool *fits, fm_error *error)
{
    const fm_name_pattern *pattern = survey->options.pattern;
    fm_model_name own = {0};
    fm_model_name other = {0};
    if (pattern == NULL) {
        *fits = fm_read_numbered_name(checkpoint->stem, &own) && fm_read_numbered_name(tag, &other);
    } else if (!fm_name_pattern_match(pattern, checkpoint->stem, &own, fits, error) ||
               (*fits && !fm_name_pattern_match(pattern, tag, &other, fits, error))) {
        return false;
    }
    *fits = *fits && own.digits.size > 0 && other.digits.size > 0 &&
            fm_span_equal(fm_span_between(own.stem.data, own.digits.data),
                          fm_span_between(tag.data, other.digits.data));
    *number = other.number;
    return true;
}

/* verl borrows Megatron's pointer, and DeepSpeed lets its user choose the tags. */
static bool apply_tracker(fm_survey *survey, fm_layout_id id, fm_error *error)
{
    fm_tracker *tracker = &survey->trackers[id];
    bool is_free = tracker->exists;
    for (size_t i = 0; i < survey->count; i++) {
        is_free &= survey->checkpoints[i].layout != id;
    }
    for (size_t i = 0; is_free && i < survey->count; i++) {
        fm_checkpoint *checkpoint = &survey->checkpoints[i];
        uint64_t number = tracker->number;
        bool fits = strcmp(checkpoint->series, "global_step_{n}") == 0;
        if (!is_plain_folder(checkpoint)) {
            continue;
        }
        if (id == FM_LAYOUT_DEEPSPEED &&
            !read_tag(survey, checkpoint, tracker->tag, &number, &fits, error)) {
            return false;
        }
        if (fits) {
            tracker->has_number |= id == FM_LAYOUT_DEEPSPEED;
            tracker->number = number;
            checkpoint->rule = id;
            checkpoint->saved_number = checkpoint->number;
            checkpoint->is_tracked = tracker->has_number && number == checkpoint->number;
        }
    }
    return true;
}

/* Several saves with no pointer were made or copied without one, so only a first may be torn. */
static bool sign_counts(const fm_survey *survey, const writer_sign *sign)
{
    const fm_file_state pointer = survey->trackers[sign->rule].state;
    if (sign->is_early && survey->options.layout == FM_LAYOUT_NUMBERED) {
        return false;
    }
    return fm_checkpoint_layouts[sign->rule].tracker == NULL || pointer == FM_FILE_EMPTY ||
           (pointer == FM_FILE_MISSING && survey->count == 1);
}

bool fm_find_writers(fm_survey *survey, fm_error *error)
{
    for (size_t i = 0; i < survey->count; i++) {
        survey->checkpoints[i].rule = survey->checkpoints[i].layout;
    }
    bool ok = apply_tracker(survey, FM_LAYOUT_MEGATRON, error) &&
              apply_tracker(survey, FM_LAYOUT_DEEPSPEED, error);
    for (size_t i = 0; ok && i < FM_COUNT(signs); i++) {
        ok = !sign_counts(survey, &signs[i]) || apply_sign(survey, &signs[i], error);
    }
    return ok;
}

bool fm_is_known_save(fm_survey *survey, const fm_checkpoint *checkpoint, bool *is_known,
                      fm_error *error)
{
    /* NeMo keeps its distributed checkpoint one folder down. */
    static const char marks[] = FM_DISTRIBUTED_METADATA " weights/" FM_DISTRIBUTED_METADATA;
    *is_known = !is_plain_folder(checkpoint) || survey->options.marker != NULL ||
                checkpoint->role >= FM_ROLE_WEIGHTS;
    return fm_survey_holds(survey, checkpoint->stem.data, marks, is_known, error);
}
