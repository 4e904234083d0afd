#include "modelname/layouts/layouts.h"

#include "modelname/layouts/completeness.h"
#include "modelname/layouts/template_names.h"

const char *const fm_layout_names[] = {
    "minigo",   "tensorflow", "transformers", "accelerate", "lightning", "orbax",
    "megatron", "deepspeed",  "nanotron",     "numbered",   NULL};

static bool any_name(fm_span text)
{
    (void)text;
    return true;
}

/* Search engines and data sets have numbered .index files too. */
static bool is_tensorflow_file(fm_span text)
{
    const fm_part_kind kind = fm_bundle_part_of(text).kind;
    return kind == FM_PART_SHARD || (kind == FM_PART_INDEX && fm_span_contains(text, "ckpt"));
}

static bool is_orbax_temporary(fm_span text)
{
    fm_model_name name;
    return fm_read_orbax_name(text, &name) && name.suffix.size > 0;
}

const fm_checkpoint_layout fm_checkpoint_layouts[FM_LAYOUT_COUNT] = {
    [FM_LAYOUT_MINIGO] = {fm_read_minigo_name, fm_judge_minigo, FM_SHAPE_BUNDLE,
                          .name_is_mark = any_name},
    [FM_LAYOUT_TENSORFLOW] = {fm_read_tensorflow_name, fm_judge_tensorflow, FM_SHAPE_BUNDLE,
                              .any_prefix = true, .name_is_mark = is_tensorflow_file},
    [FM_LAYOUT_TRANSFORMERS] = {fm_read_transformers_name, fm_judge_transformers, FM_SHAPE_FOLDER,
                                .marks = FM_TRAINER_STATE, .early_marks = "training_args.bin"},
    [FM_LAYOUT_ACCELERATE] = {fm_read_accelerate_name, fm_judge_accelerate, FM_SHAPE_FOLDER,
                              .is_compared = true, .marks = FM_RANDOM_STATES,
                              .early_marks = FM_ACCELERATE_EARLY_MARKS},
    [FM_LAYOUT_LIGHTNING] = {fm_read_lightning_name, fm_judge_lightning, FM_SHAPE_FILE_OR_FOLDER,
                             .name_is_mark = any_name},
    [FM_LAYOUT_ORBAX] = {fm_read_orbax_name, fm_judge_orbax, FM_SHAPE_FOLDER, .any_prefix = true,
                         .name_is_mark = is_orbax_temporary, .marks = FM_ORBAX_MARKS},
    [FM_LAYOUT_MEGATRON] = {fm_read_megatron_name, fm_judge_tracked, FM_SHAPE_FOLDER,
                            .early_marks = "mp_rank_00 mp_rank_00_000 common.pt",
                            .tracker = "latest_checkpointed_iteration.txt"},
    [FM_LAYOUT_DEEPSPEED] = {fm_read_deepspeed_name, fm_judge_tracked, FM_SHAPE_FOLDER,
                             .early_marks = FM_DEEPSPEED_EARLY_MARKS, .tracker = "latest"},
    [FM_LAYOUT_NANOTRON] = {fm_read_nanotron_name, fm_judge_tracked, FM_SHAPE_FOLDER,
                            .early_marks = "checkpoint_metadata.json", .tracker = "latest.txt"},
    [FM_LAYOUT_NUMBERED] = {fm_read_numbered_name, fm_judge_plain, .is_compared = true},
    [FM_LAYOUT_PATTERN] = {NULL, fm_judge_plain, .is_compared = true},
    [FM_LAYOUT_OLMO] = {NULL, fm_judge_olmo, .shape = FM_SHAPE_FOLDER},
};

/* Lightning puts metrics into names, and they differ within one series. */
static void add_text(fm_buffer *out, fm_span text)
{
    size_t sign = 0;
    while ((sign = fm_span_find(text, '=')) != FM_NONE) {
        fm_name_pattern_add_literal(out, (fm_span){text.data, sign + 1});
        text = fm_span_after(text, sign + 1);
        fm_buffer_add(out, "*", fm_metric_size(text) > 0);
        text = fm_span_after(text, fm_metric_size(text));
    }
    fm_name_pattern_add_literal(out, text);
}

void fm_add_series(fm_buffer *out, fm_layout_id id, const fm_model_name *name)
{
    if (id == FM_LAYOUT_MINIGO || name->digits.size == 0) {
        fm_buffer_add_text(out, "{n}-*");
        return;
    }
    const char *end = name->stem.data + name->stem.size;
    const fm_span suffix = name->suffix.size > 0 ? name->suffix : (fm_span){end, 0};
    add_text(out, fm_span_between(name->stem.data, name->digits.data));
    fm_buffer_add_text(out, "{n}");
    add_text(out, fm_span_between(name->digits.data + name->digits.size, suffix.data));
    fm_buffer_add(out, "*", name->suffix_is_metric);
    add_text(out, fm_span_between(suffix.data + suffix.size, end));
}

bool fm_read_model_name(fm_span path, fm_layout_id only, fm_model_name *name)
{
    const fm_span text = fm_base_name(path);
    for (fm_layout_id id = FM_LAYOUT_MINIGO; id <= FM_LAYOUT_NUMBERED; id++) {
        if ((only == FM_LAYOUT_ANY || only == id) && fm_checkpoint_layouts[id].read(text, name)) {
            return true;
        }
    }
    return false;
}
