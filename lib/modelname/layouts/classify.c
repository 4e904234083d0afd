#include "modelname/layouts/classify.h"

#include <stdlib.h>

/* A name that some layout, or the pattern, can read. */
typedef struct {
    const fm_folder_entry *found;
    fm_span name;
    unsigned readers; /* a bit for each layout */
    bool is_folder;
} candidate;

typedef struct {
    fm_survey *survey;
    candidate *candidates;
    size_t count;
    size_t capacity;
    unsigned named; /* sets of layouts, as in `readers` */
    unsigned marked;
    unsigned early_marked;
    bool has_shards;
    fm_table marked_series;
    fm_table stems; /* numbered as the survey's checkpoints are */
    fm_buffer text;
} classifier;

static unsigned bit(fm_layout_id id)
{
    return 1U << id;
}

static bool layout_reads(fm_layout_id id, fm_span text, fm_model_name *name)
{
    const fm_checkpoint_layout *layout = &fm_checkpoint_layouts[id];
    if (layout->shape != FM_SHAPE_BUNDLE && !fm_span_ends_with(text, FM_ORBAX_TEMPORARY)) {
        fm_drop_suffix(&text, FM_TEMPORARY_ENDING);
    }
    if (layout->read == NULL || !layout->read(text, name)) {
        return false;
    }
    const fm_bundle_part part = fm_bundle_part_of(text);
    return layout->shape != FM_SHAPE_BUNDLE ||
           (part.kind != FM_PART_NONE && part.stem.size == name->stem.size);
}

/* A broken link keeps the layouts that its name has, to be reported as unfinished. */
static bool look_at_candidate(fm_survey *survey, size_t number, candidate *entry, fm_error *error)
{
    entry->found = fm_survey_look(survey, number, error);
    if (entry->found == NULL) {
        return false;
    }
    const mode_t mode = entry->found->status.st_mode;
    entry->readers = mode == 0 && !entry->found->is_link ? 0 : entry->readers;
    entry->is_folder = S_ISDIR(mode);
    const fm_checkpoint_shape ruled_out = entry->is_folder ? FM_SHAPE_BUNDLE : FM_SHAPE_FOLDER;
    for (fm_layout_id id = FM_LAYOUT_MINIGO; mode != 0 && id < FM_LAYOUT_COUNT; id++) {
        entry->readers &= fm_checkpoint_layouts[id].shape == ruled_out ? ~bit(id) : ~0U;
    }
    fm_model_name name;
    if (!entry->is_folder && (entry->readers & bit(FM_LAYOUT_NUMBERED)) != 0 &&
        layout_reads(FM_LAYOUT_NUMBERED, entry->name, &name) && name.needs_folder) {
        entry->readers &= ~bit(FM_LAYOUT_NUMBERED);
    }
    return true;
}

static bool is_tag(const fm_survey *survey, fm_layout_id id, fm_span name)
{
    const fm_tracker *tracker = &survey->trackers[id];
    return tracker->tag.size > 0 && fm_span_equal(tracker->tag, name) &&
           (id == FM_LAYOUT_DEEPSPEED || (id == FM_LAYOUT_MEGATRON && fm_span_is(name, "release")));
}

static bool add_candidate(classifier *work, size_t number, fm_error *error)
{
    fm_survey *survey = work->survey;
    const fm_span text = survey->names.keys[number];
    candidate entry = {.name = text,
                       .readers = survey->options.pattern ? bit(FM_LAYOUT_PATTERN) : 0};
    for (fm_layout_id id = FM_LAYOUT_MINIGO; id <= FM_LAYOUT_NUMBERED; id++) {
        fm_model_name name;
        entry.readers |= layout_reads(id, text, &name) ? bit(id) : 0;
        entry.readers |= is_tag(survey, id, text) ? bit(FM_LAYOUT_ANY) : 0;
    }
    if (text.data[0] == '.' || entry.readers == 0) {
        return true;
    }
    if (!look_at_candidate(survey, number, &entry, error)) {
        return false;
    }
    work->named |= entry.readers;
    work->has_shards |= fm_bundle_part_of(text).kind == FM_PART_SHARD;
    return FM_APPEND(work->candidates, work->count, work->capacity, error, entry);
}

static bool read_tracker(classifier *work, fm_layout_id id, fm_error *error)
{
    fm_survey *survey = work->survey;
    fm_tracker *tracker = &survey->trackers[id];
    const char *path = fm_survey_path(survey, fm_checkpoint_layouts[id].tracker, NULL, error);
    if (path == NULL || !fm_read_pointer(path, &work->text, &tracker->state, error)) {
        return false;
    }
    tracker->exists = tracker->state != FM_FILE_MISSING && tracker->state != FM_FILE_NOT_REGULAR;
    work->marked |= tracker->exists ? bit(id) : 0;
    const fm_span tag = fm_base_name(fm_buffer_span(&work->text));
    tracker->tag = (fm_span){fm_survey_keep(survey, tag, error), tag.size};
    if (id != FM_LAYOUT_DEEPSPEED) {
        tracker->has_number = fm_parse_model_number(tag, &tracker->number);
        if (tracker->state == FM_FILE_WHOLE && !tracker->has_number && !is_tag(survey, id, tag)) {
            tracker->state = FM_FILE_GARBLED;
        }
    } else {
        fm_model_name name = {0};
        tracker->has_number = layout_reads(id, tag, &name);
        tracker->number = name.number;
    }
    return tracker->tag.data != NULL;
}

static bool holds_any(fm_survey *survey, const candidate *entry, const char *names, bool *found,
                      fm_error *error)
{
    return !entry->is_folder || fm_survey_holds(survey, entry->name.data, names, found, error);
}

/* Leaves the series of a name that the layout reads in work->text. */
static bool spell_series(classifier *work, fm_layout_id id, fm_span text, fm_error *error)
{
    fm_model_name name;
    fm_buffer_clear(&work->text);
    if (layout_reads(id, text, &name)) {
        fm_add_series(&work->text, id, &name);
    }
    return fm_buffer_check(&work->text, error);
}

static bool series_is_marked(const classifier *work)
{
    return fm_table_find(&work->marked_series, fm_buffer_span(&work->text)) != FM_NONE;
}

static bool find_marks(classifier *work, const candidate *entry, fm_layout_id id, fm_error *error)
{
    const fm_checkpoint_layout *layout = &fm_checkpoint_layouts[id];
    if (!spell_series(work, id, entry->name, error)) {
        return false;
    }
    if ((work->marked & bit(id)) != 0 && (!layout->any_prefix || series_is_marked(work))) {
        return true;
    }
    bool marked = layout->name_is_mark != NULL && layout->name_is_mark(entry->name);
    bool early = (work->early_marked & bit(id)) != 0;
    if (!holds_any(work->survey, entry, layout->marks, &marked, error) ||
        !holds_any(work->survey, entry, layout->early_marks, &early, error)) {
        return false;
    }
    work->marked |= marked ? bit(id) : 0;
    work->early_marked |= early ? bit(id) : 0;
    size_t number = 0;
    return !marked || !layout->any_prefix ||
           fm_table_add(&work->marked_series, fm_buffer_span(&work->text), &number, error);
}

/* --layout settles what marks leave open, but takes no name from a layout whose marks are there. */
static bool choose_layout(classifier *work, const candidate *entry, fm_layout_id *chosen,
                          fm_error *error)
{
    unsigned readers = entry->readers & ~bit(FM_LAYOUT_ANY);
    for (fm_layout_id id = FM_LAYOUT_MINIGO; id < FM_LAYOUT_NUMBERED; id++) {
        if (fm_checkpoint_layouts[id].any_prefix && (readers & work->marked & bit(id)) != 0 &&
            (readers & bit(FM_LAYOUT_NUMBERED)) == 0) {
            if (!spell_series(work, id, entry->name, error)) {
                return false;
            }
            readers &= series_is_marked(work) ? ~0U : ~bit(id);
        }
    }
    const unsigned asked = bit(work->survey->options.layout);
    const unsigned claims[] = {work->marked & asked, work->marked, asked, work->early_marked,
                               bit(FM_LAYOUT_NUMBERED)};
    *chosen = FM_LAYOUT_ANY;
    for (size_t i = 0; *chosen == FM_LAYOUT_ANY && i < FM_COUNT(claims); i++) {
        if ((readers & claims[i]) != 0) {
            *chosen = (fm_layout_id)__builtin_ctz(readers & claims[i]);
        }
    }
    return true;
}

/* A tracker may name a folder outside its series: Megatron's release, or any DeepSpeed tag. */
static void adopt_tag(const classifier *work, const candidate *entry, fm_checkpoint *found)
{
    for (fm_layout_id id = FM_LAYOUT_MINIGO; entry->is_folder && id < FM_LAYOUT_NUMBERED; id++) {
        const bool is_free = found->layout == FM_LAYOUT_ANY ||
                             (found->layout == FM_LAYOUT_NUMBERED &&
                              ((work->named & bit(id)) != 0 || work->survey->options.layout == id));
        if (is_free && is_tag(work->survey, id, entry->name)) {
            found->layout = id;
            found->has_number |= id == FM_LAYOUT_MEGATRON;
            found->is_special = true;
            found->is_tracked = true;
        }
    }
}

/*
 * A pattern chooses among a framework's checkpoints without loosening their rules, and takes a
 * bundle whole or not at all: removing only the files that it spells out would tear the bundle.
 */
static bool apply_pattern(classifier *work, const candidate *entry, fm_checkpoint *found,
                          fm_error *error)
{
    const fm_name_pattern *pattern = work->survey->options.pattern;
    const fm_bundle_part part = fm_bundle_part_of(entry->name);
    if (found->layout == FM_LAYOUT_ANY || found->layout == FM_LAYOUT_NUMBERED) {
        const bool in_bundle = part.kind != FM_PART_NONE && work->has_shards && !entry->is_folder;
        const bool is_asked = work->survey->options.layout == FM_LAYOUT_NUMBERED;
        found->layout = in_bundle  ? FM_LAYOUT_TENSORFLOW
                        : is_asked ? FM_LAYOUT_NUMBERED
                                   : FM_LAYOUT_PATTERN;
        found->stem = in_bundle ? part.stem : entry->name;
        found->version = 0;
    }
    static const char *const endings[] = {"", ".index", ".meta"};
    const bool is_bundle = fm_checkpoint_layouts[found->layout].shape == FM_SHAPE_BUNDLE;
    const bool is_series = found->has_number && fm_span_is(pattern->text, found->series);
    bool fits = is_series;
    fm_model_name name = {.number = found->number};
    for (size_t i = 0; !fits && i < (is_bundle ? FM_COUNT(endings) : 1); i++) {
        fm_buffer_set(&work->text, found->stem);
        fm_buffer_add_text(&work->text, endings[i]);
        if (!fm_buffer_check(&work->text, error) ||
            !fm_name_pattern_match(pattern, fm_buffer_span(&work->text), &name, &fits, error)) {
            return false;
        }
    }
    if (!fits || (pattern->only_folders && !entry->is_folder)) {
        found->layout = FM_LAYOUT_ANY;
    }
    found->number = name.number;
    found->digit_count = is_series ? found->digit_count : name.digits.size;
    found->is_special &= found->has_number;
    found->has_number = true;
    found->has_metric = false;
    return true;
}

static bool add_member(classifier *work, const candidate *entry, fm_checkpoint *found,
                       fm_error *error)
{
    fm_survey *survey = work->survey;
    /* No name holds a slash, so a bundle's key differs from that of a file named as its stem. */
    fm_buffer_set(&work->text, found->stem);
    fm_buffer_add(&work->text, "/", found->stem.size < entry->name.size);
    size_t number = 0;
    fm_member *member = fm_arena_allocate(&survey->arena, sizeof *member);
    if (member == NULL || !FM_RESERVE(survey->checkpoints, survey->capacity, survey->count + 1)) {
        return fm_fail_memory(error);
    }
    if (!fm_buffer_check(&work->text, error) ||
        !fm_table_add(&work->stems, fm_buffer_span(&work->text), &number, error)) {
        return false;
    }
    if (number == survey->count) {
        found->stem.data = fm_survey_keep(survey, found->stem, error);
        found->path =
            found->stem.data == NULL ? NULL : fm_survey_keep_path(survey, found->stem.data, error);
        if (found->path == NULL) {
            return false;
        }
        survey->checkpoints[survey->count++] = *found;
    }
    fm_checkpoint *checkpoint = &survey->checkpoints[number];
    *member =
        (fm_member){entry->found, fm_bundle_part_of(entry->name), .next = checkpoint->members};
    checkpoint->members = member;
    checkpoint->is_link |= entry->found->is_link;
    return true;
}

static bool take_name(classifier *work, const candidate *entry, fm_checkpoint *found,
                      fm_error *error)
{
    fm_survey *survey = work->survey;
    fm_model_name name;
    if (!layout_reads(found->layout, entry->name, &name)) {
        return true;
    }
    const fm_tracker *tracker = &survey->trackers[found->layout];
    const bool is_temporary = fm_span_ends_with(entry->name, FM_TEMPORARY_ENDING);
    found->stem = is_temporary ? entry->name : name.stem;
    found->digit_count = name.digits.size;
    found->has_metric = name.has_metric;
    found->number = found->saved_number = name.number;
    found->version = name.version;
    found->has_number = name.digits.size > 0;
    found->is_nameless = name.is_nameless;
    found->is_special = !found->has_number || is_temporary;
    found->is_tracked = tracker->has_number && tracker->number == name.number && !is_temporary;
    survey->minigo_has_weights |=
        found->layout == FM_LAYOUT_MINIGO && fm_bundle_part_of(entry->name).kind != FM_PART_META;
    if (!spell_series(work, found->layout, entry->name, error)) {
        return false;
    }
    found->series = fm_survey_keep(survey, fm_buffer_span(&work->text), error);
    return found->series != NULL;
}

static bool place_candidate(classifier *work, const candidate *entry, fm_error *error)
{
    const fm_survey_options *options = &work->survey->options;
    fm_checkpoint found = {.stem = entry->name, .series = "", .is_folder = entry->is_folder};
    if (!choose_layout(work, entry, &found.layout, error) ||
        !take_name(work, entry, &found, error)) {
        return false;
    }
    if (options->pattern == NULL) {
        adopt_tag(work, entry, &found);
    } else if (entry->readers != 0 && !apply_pattern(work, entry, &found, error)) {
        return false;
    }
    const bool is_wanted = found.layout != FM_LAYOUT_ANY &&
                           (options->layout == FM_LAYOUT_ANY || options->layout == found.layout);
    return !is_wanted || add_member(work, entry, &found, error);
}

bool fm_classify_names(fm_survey *survey, fm_error *error)
{
    classifier work = {.survey = survey};
    bool ok = true;
    for (fm_layout_id id = FM_LAYOUT_MINIGO; ok && id < FM_LAYOUT_NUMBERED; id++) {
        ok = fm_checkpoint_layouts[id].tracker == NULL || read_tracker(&work, id, error);
    }
    for (size_t i = 0; ok && i < survey->names.count; i++) {
        ok = add_candidate(&work, i, error);
    }
    for (size_t i = 0; ok && i < work.count; i++) {
        const candidate *entry = &work.candidates[i];
        for (fm_layout_id id = FM_LAYOUT_MINIGO; ok && id < FM_LAYOUT_NUMBERED; id++) {
            ok = (entry->readers & bit(id)) == 0 || find_marks(&work, entry, id, error);
        }
    }
    for (size_t i = 0; ok && i < work.count; i++) {
        ok = place_candidate(&work, &work.candidates[i], error);
    }
    free(work.candidates);
    fm_table_free(&work.marked_series);
    fm_table_free(&work.stems);
    fm_buffer_free(&work.text);
    return ok;
}
