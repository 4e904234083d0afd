#include "modelname/layouts/sets.h"

#include <stdlib.h>

#define STEP_WORDS "step iter iteration"

static const char part_words[] =
    "model weight ema opt trainer meta config args lora adapter encoder "
    "decoder generator discriminator actor critic";
static const char data_words[] = "train data dataset corpus cache batch chunk token feature "
                                 "embedding activation latent logit grad gradient history npz";

typedef struct {
    fm_survey *survey;
    size_t head_count; /* the first checkpoints, sorted by number: those that files may join */
    fm_table taken;    /* the names of all checkpoints' files */
    fm_table series;   /* those that have had a file join another series */
    const char **joined_series;
    size_t capacity;
} gathering;

static bool may_be_head(const fm_checkpoint *checkpoint)
{
    return !fm_layout_is_specific(checkpoint->rule) && !checkpoint->is_special &&
           !checkpoint->has_metric;
}

/* Higher for the file that is more likely to hold the weights that a trainer loads. */
static int weight_of(const fm_checkpoint *checkpoint)
{
    const fm_span name = checkpoint->stem;
    const fm_role role = fm_role_of(name);
    return 8 * (role == FM_ROLE_WEIGHTS || role == FM_ROLE_STATE) +
           4 * fm_has_word(name, "model weights") + 2 * (role != FM_ROLE_STATE) +
           !fm_has_word(name, "ema safetensors gguf onnx");
}

static int compare_heads(const void *one, const void *other)
{
    const fm_checkpoint *a = one;
    const fm_checkpoint *b = other;
    int order = FM_COMPARE(may_be_head(b), may_be_head(a));
    order = order != 0 ? order : FM_COMPARE(a->number, b->number);
    order = order != 0 ? order : weight_of(b) - weight_of(a);
    return order != 0 ? order : fm_span_compare(a->stem, b->stem);
}

static fm_checkpoint *find_head(const gathering *work, uint64_t number, fm_span name)
{
    fm_checkpoint *heads = work->survey->checkpoints;
    size_t low = 0;
    for (size_t high = work->head_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (heads[middle].number < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == work->head_count || heads[low].number != number) {
        return NULL;
    }
    const int unit = fm_has_word(name, "epoch") - fm_has_word(name, STEP_WORDS);
    const fm_span own = heads[low].stem;
    return unit * (fm_has_word(own, "epoch") - fm_has_word(own, STEP_WORDS)) < 0 ? NULL
                                                                                 : &heads[low];
}

/*
 * The checkpoint whose number a name carries. Of several numbers, one after a word such as step
 * wins, then one as long as the checkpoint's own: the 00001 of state_00000002_00001.bin is a rank.
 * Then the higher wins. `is_unsure` says that another could be meant, so that times must agree too.
 * `is_plain` says that the number could hardly be anything else, as that of resnet_50.pt could.
 */
static fm_checkpoint *find_owner(const gathering *work, fm_span name, bool *is_plain,
                                 bool *is_unsure)
{
    fm_checkpoint *owner = NULL;
    unsigned best = 0;
    unsigned numbers = 0;
    uint64_t highest = 0;
    for (size_t at = 0; at < name.size; at++) {
        const fm_span before = {name.data, at};
        const fm_span digits = fm_leading_digits(fm_span_after(name, at));
        const fm_span after = fm_span_after(name, at + digits.size);
        uint64_t number = 0;
        at += digits.size;
        if (!fm_parse_model_number(digits, &number) ||
            (after.size > 0 && !fm_is_joint(after.data[0])) || fm_span_starts_with(after, "-of-") ||
            fm_ends_in_word(before, "rank shard part of fold seed v")) {
            continue;
        }
        numbers++;
        highest = FM_MAX(highest, number);
        fm_checkpoint *head = find_head(work, number, name);
        const bool is_counted = fm_ends_in_word(before, "epoch " STEP_WORDS);
        const unsigned score =
            1 + 2U * is_counted + (head != NULL && head->digit_count == digits.size);
        if (score > best) {
            best = score;
            *is_unsure = false;
            owner = head;
            *is_plain =
                is_counted || (score == 2 && digits.size > 2 && !fm_has_word(head->stem, "epoch"));
        } else if (score == best && head != owner) {
            owner = score == 2 ? FM_MAX(owner, head) : NULL;
            *is_plain = false;
            *is_unsure = true;
        }
    }
    *is_unsure |= best == 2 && owner != NULL && owner->number < highest;
    return best > 1 || numbers == 1 ? owner : NULL;
}

/* Whether it is a regular file, and if `is_timed`, one written together with the weights. */
static bool may_join(const fm_checkpoint *head, const fm_folder_entry *entry, bool is_timed)
{
    const struct stat *own = &entry->status;
    const struct stat *weights = &head->members->entry->status;
    return S_ISREG(own->st_mode) &&
           (!is_timed ||
            (!head->is_folder && !fm_was_added(own->st_mtim, own->st_size, weights->st_mtim) &&
             !fm_was_added(weights->st_mtim, weights->st_size, own->st_mtim)));
}

static bool join(fm_survey *survey, fm_checkpoint *head, fm_member joiner, fm_error *error)
{
    fm_member *member = fm_arena_allocate(&survey->arena, sizeof *member);
    if (member == NULL) {
        return fm_fail_memory(error);
    }
    *member = joiner;
    member->next = head->members->next;
    head->members->next = member;
    head->is_link |= joiner.entry->is_link && !joiner.stays;
    return true;
}

/* Leaves it no members if it is a part of another checkpoint, or a later copy in another format. */
static bool join_checkpoint(gathering *work, fm_checkpoint *found, fm_error *error)
{
    const bool is_asked = work->survey->options.pattern != NULL;
    fm_checkpoint *head = find_head(work, found->number, found->stem);
    if (head == NULL || head == found || head->is_folder || found->is_folder) {
        return true;
    }
    const fm_member joiner = *found->members;
    const bool joins =
        may_join(head, joiner.entry, !is_asked && fm_role_of(found->stem) != FM_ROLE_STATE);
    if (joins || fm_span_equal(fm_without_weights_ending(found->stem),
                               fm_without_weights_ending(head->stem))) {
        found->members = NULL;
    }
    if (!joins) {
        return true;
    }
    size_t number = 0;
    if (!FM_MAKE_ROOM(work->joined_series, work->capacity, work->series.count + 1, error) ||
        !fm_table_add(&work->series, fm_span_of(found->series), &number, error)) {
        return false;
    }
    work->joined_series[number] = head->series;
    return join(work->survey, head, joiner, error);
}

/* Beside a pattern's matches, only the trainer's state counts, and that is never removed. */
static bool join_name(gathering *work, size_t number, fm_error *error)
{
    const fm_span name = work->survey->names.keys[number];
    const bool is_asked = work->survey->options.pattern != NULL;
    bool is_plain = false;
    bool is_unsure = false;
    fm_checkpoint *head = find_owner(work, name, &is_plain, &is_unsure);
    const fm_role role = head != NULL ? fm_role_of(name) : FM_ROLE_NONE;
    bool belongs = role >= FM_ROLE_SETTINGS;
    if (role == FM_ROLE_WEIGHTS) {
        belongs = !is_asked && fm_span_find(name, '=') == FM_NONE &&
                  (fm_has_word(name, part_words) ||
                   (is_plain && fm_has_saved_state_ending(name) && !fm_has_word(name, data_words)));
    }
    if (!belongs) {
        return true;
    }
    const fm_member joiner = {
        fm_survey_look(work->survey, number, error), {.kind = FM_PART_NONE}, .stays = is_asked};
    return joiner.entry != NULL &&
           (!may_join(head, joiner.entry, is_unsure || role == FM_ROLE_WEIGHTS) ||
            join(work->survey, head, joiner, error));
}

/* A folder such as step_100 beside step_100.pt may hold only that step's samples. */
static bool drop_samples(fm_survey *survey, fm_checkpoint *found, fm_error *error)
{
    if (!found->is_folder || survey->options.marker != NULL) {
        return true;
    }
    const bool ok = fm_survey_date(survey, found, error);
    if (found->role == FM_ROLE_NONE && found->saved_at.tv_sec != 0) {
        found->members = NULL;
    }
    return ok;
}

bool fm_gather_sets(fm_survey *survey, fm_error *error)
{
    gathering work = {.survey = survey};
    fm_checkpoint *all = survey->checkpoints;
    if (survey->count > 1) {
        qsort(all, survey->count, sizeof *all, compare_heads);
    }
    bool ok = true;
    bool is_mixed = false;
    for (size_t i = 0; ok && i < survey->count; i++) {
        size_t number = 0;
        is_mixed |= !fm_survey_same_series(survey, &all[0], &all[i]);
        work.head_count += may_be_head(&all[i]);
        ok = fm_table_add(&work.taken, all[i].stem, &number, error);
    }
    for (size_t i = 0; ok && i < work.head_count; i++) {
        ok = join_checkpoint(&work, &all[i], error);
    }
    for (size_t i = 0; ok && work.head_count > 0 && i < survey->names.count; i++) {
        const fm_span name = survey->names.keys[i];
        ok = name.data[0] == '.' || fm_table_find(&work.taken, name) != FM_NONE ||
             join_name(&work, i, error);
    }
    for (size_t i = 0; ok && is_mixed && i < work.head_count; i++) {
        ok = drop_samples(survey, &all[i], error);
    }
    /* A part whose weights were never written is an unfinished save of their series. */
    size_t kept = 0;
    for (size_t i = 0; ok && i < survey->count; i++) {
        const size_t number = fm_table_find(&work.series, fm_span_of(all[i].series));
        all[i].series = number != FM_NONE ? work.joined_series[number] : all[i].series;
        if (all[i].members != NULL) {
            all[kept++] = all[i];
        }
    }
    survey->count = kept;
    free(work.joined_series);
    fm_table_free(&work.series);
    fm_table_free(&work.taken);
    return ok;
}
