#include "modelname/layouts/comparison.h"

#include "modelname/survey.h"

#include <stdlib.h>

enum {
    SAVES_COMPARED = 2, /* the one before may be torn too; a third save shows a new habit */
    HOUR = 3600,        /* a marker may wait for other nodes, or for an upload */
    LOOK_BACK = 64,     /* among other series; it bounds the time */
    LARGE = 64 << 10,   /* a rank's random state has 14 KiB; its share of an optimizer has more */
};

/* One save's files of one kind. */
typedef struct {
    bool is_saved; /* some were written with the save, and not added later */
    uint64_t count;
    uint64_t smallest;
    uint64_t largest;
    uint64_t lowest_rank;
    uint64_t highest_rank;
} tally;

typedef struct {
    fm_role role;
    tally earlier;
    tally own;
} file_kind;

typedef struct {
    fm_checkpoint *own;
    fm_checkpoint *earlier;
    fm_table names;
    file_kind *kinds;
    size_t capacity;
    uint64_t own_bytes;
    uint64_t earlier_bytes;
    fm_buffer text;
} comparison;

/* Gives the rank: the last number in the name that is not the checkpoint's. */
static uint64_t spell_kind(fm_buffer *out, fm_span name, const fm_checkpoint *checkpoint)
{
    /* accelerate numbers objects, not ranks. */
    const bool keeps_digits = fm_span_starts_with(name, "custom_checkpoint_");
    bool needs_own = !checkpoint->is_folder;
    uint64_t rank = 0;
    fm_buffer_clear(out);
    while (name.size > 0) {
        const fm_span digits = keeps_digits ? (fm_span){0} : fm_leading_digits(name);
        uint64_t number = 0;
        fm_buffer_add(out, digits.size > 0 ? "*" : name.data, 1);
        if (fm_parse_model_number(digits, &number)) {
            rank = needs_own && number == checkpoint->number ? rank : number;
            needs_own &= number != checkpoint->number;
        }
        name = fm_span_after(name, FM_MAX(digits.size, 1));
    }
    return rank;
}

static bool count_file(comparison *work, const fm_checkpoint *save, const fm_saved_file *file,
                       fm_error *error)
{
    const uint64_t rank = spell_kind(&work->text, file->name, save);
    const size_t known = work->names.count;
    size_t number = 0;
    if (!FM_MAKE_ROOM(work->kinds, work->capacity, known + 1, error) ||
        !fm_buffer_check(&work->text, error) ||
        !fm_table_add(&work->names, fm_buffer_span(&work->text), &number, error)) {
        return false;
    }
    file_kind *kind = &work->kinds[number];
    if (number == known) {
        *kind = (file_kind){.role = file->role};
    }
    const bool is_own = save == work->own;
    const uint64_t size = (uint64_t)file->size;
    const bool is_saved = file->role == FM_ROLE_MARKER
                              ? !fm_is_later(file->time, save->saved_at, HOUR)
                              : !fm_was_added(file->time, file->size, save->saved_at);
    tally *files = is_own ? &kind->own : &kind->earlier;
    *(is_own ? &work->own_bytes : &work->earlier_bytes) += is_own || is_saved ? size : 0;
    files->is_saved |= is_saved;
    files->smallest = files->count == 0 ? size : FM_MIN(files->smallest, size);
    files->lowest_rank = files->count == 0 ? rank : FM_MIN(files->lowest_rank, rank);
    files->largest = FM_MAX(files->largest, size);
    files->highest_rank = FM_MAX(files->highest_rank, rank);
    files->count++;
    return true;
}

/* What all the kinds say together. */
typedef struct {
    bool has_marker;
    bool has_larger_shares;           /* so the same state was split among fewer ranks */
    bool has_new_name[FM_ROLE_COUNT]; /* so what it lacks may only be named otherwise */
} evidence;

/* A .distcp file is vouched for by its .metadata. */
static bool has_fewer_ranks(const file_kind *kind, fm_span name)
{
    return kind->own.count > 0 && kind->own.count < kind->earlier.count &&
           !fm_span_ends_with(name, ".distcp");
}

static const char *find_fault(const comparison *work, size_t number, const evidence *seen,
                              bool is_next)
{
    const file_kind *kind = &work->kinds[number];
    const tally *own = &kind->own;
    const tally *earlier = &kind->earlier;
    if (!earlier->is_saved || (kind->role < FM_ROLE_MARKER && (seen->has_marker || !is_next))) {
        return NULL;
    }
    if (own->count == 0) {
        return seen->has_new_name[kind->role] ? NULL : "is missing";
    }
    if (own->smallest == 0 && earlier->smallest > 0 && kind->role != FM_ROLE_MARKER) {
        return "is empty";
    }
    const fm_span name = work->names.keys[number];
    if (!has_fewer_ranks(kind, name) || seen->has_marker || seen->has_larger_shares) {
        return NULL;
    }
    const bool has_gap = own->highest_rank - own->lowest_rank >= own->count &&
                         earlier->highest_rank - earlier->lowest_rank < earlier->count;
    /* Ranks divide these among them. Each has a random state of its own, of the same size. */
    const bool is_share =
        own->largest >= LARGE ||
        fm_has_word(fm_base_name(name), "optim optimizer optimiser model weight shard");
    return has_gap || is_share || own->lowest_rank > earlier->lowest_rank ||
                   own->highest_rank == earlier->highest_rank
               ? "is missing for some ranks"
               : NULL;
}

static bool pass_verdict(fm_survey *survey, const comparison *work, bool is_next, fm_error *error)
{
    evidence seen = {0};
    bool has_fewer = false;
    for (size_t i = 0; i < work->names.count; i++) {
        const file_kind *kind = &work->kinds[i];
        const bool is_fewer = has_fewer_ranks(kind, work->names.keys[i]);
        has_fewer |= is_fewer;
        seen.has_marker |=
            kind->role == FM_ROLE_MARKER && kind->own.count == 1 && kind->earlier.count <= 1;
        seen.has_larger_shares |=
            is_fewer && kind->own.largest > kind->earlier.largest + kind->earlier.largest / 100;
        seen.has_new_name[kind->role] |= kind->own.is_saved && kind->earlier.count == 0;
    }
    const bool has_shrunk =
        work->own_bytes + FM_MAX(work->earlier_bytes / 100, LARGE) < work->earlier_bytes;
    work->own->is_doubtful |=
        is_next && !seen.has_marker && (has_shrunk || (has_fewer && !seen.has_larger_shares));
    const char *fault = NULL;
    fm_span name = {0};
    for (size_t i = 0; i < work->names.count; i++) {
        const char *found = find_fault(work, i, &seen, is_next);
        if (found != NULL && (fault == NULL || fm_span_compare(work->names.keys[i], name) < 0)) {
            fault = found;
            name = work->names.keys[i];
        }
    }
    return fault == NULL || fm_survey_fault(survey, work->own, error, "%s %s, unlike in %s",
                                            FM_SHOW(name), fault, FM_SHOW(work->earlier->stem));
}

static bool compare(fm_survey *survey, fm_checkpoint *own, fm_checkpoint *earlier, bool is_next,
                    fm_error *error)
{
    comparison work = {.own = own, .earlier = earlier};
    bool ok = fm_survey_date(survey, own, error) && fm_survey_date(survey, earlier, error);
    for (const fm_saved_file *file = earlier->files; ok && file != NULL; file = file->next) {
        ok = count_file(&work, earlier, file, error);
    }
    for (const fm_saved_file *file = own->files; ok && file != NULL; file = file->next) {
        ok = count_file(&work, own, file, error);
    }
    ok = ok && pass_verdict(survey, &work, is_next, error);
    free(work.kinds);
    fm_table_free(&work.names);
    fm_buffer_free(&work.text);
    return ok;
}

bool fm_judge_by_earlier(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error)
{
    if (!fm_checkpoint_layouts[checkpoint->rule].is_compared || checkpoint->is_special ||
        (survey->options.marker != NULL && checkpoint->is_folder)) {
        return true;
    }
    const size_t place = (size_t)(checkpoint - survey->checkpoints);
    size_t compared = 0;
    bool ok = true;
    for (size_t back = 1; ok && back <= FM_MIN(place, LOOK_BACK) && compared < SAVES_COMPARED &&
                          checkpoint->reason == NULL;
         back++) {
        fm_checkpoint *earlier = checkpoint - back;
        if (fm_survey_same_series(survey, earlier, checkpoint) && !earlier->is_special &&
            !earlier->is_link && earlier->is_folder == checkpoint->is_folder) {
            ok = compare(survey, checkpoint, earlier, compared++ == 0, error);
        }
    }
    return ok;
}
