#include "store/shards/rivals.h"

#include "os/folder.h"
#include "os/matches.h"

#include <inttypes.h>
#include <xxhash.h>

/* Two spellings of the folder, such as out/ and ./out/, lead to the same lock files. */
static void add_stem(const fm_template *template, fm_buffer *stem)
{
    const char *text = template->text;
    const fm_span folder = fm_folder_of((fm_span){text, strcspn(text, "{}")});
    const fm_span rest = fm_span_of(text + folder.size);
    fm_buffer_add_span(stem, folder);
    fm_buffer_add_format(stem, ".feedmill-%016" PRIx64 ".",
                         (uint64_t)XXH3_64bits(rest.data, rest.size));
}

static bool take(const fm_rivals *rivals, const char *holder, fm_lock_file *lock, fm_error *error)
{
    fm_buffer path = {0};
    fm_buffer_add_format(&path, "%s%s.lock", rivals->stem.data, holder);
    const bool ok =
        fm_buffer_check(&path, error) && fm_lock_file_take(lock, fm_buffer_span(&path), error);
    fm_buffer_free(&path);
    return ok;
}

bool fm_rivals_take_turn(fm_rivals *rivals, fm_error *error)
{
    return rivals->template == NULL || take(rivals, "turn", &rivals->turn, error);
}

/* In its turn, so that no review meets the new lock file before it is locked. */
bool fm_rivals_join(fm_rivals *rivals, const fm_template *template, fm_error *error)
{
    if (rivals->template != NULL) {
        return true;
    }
    rivals->template = template;
    add_stem(template, &rivals->stem);
    fm_buffer_text(&rivals->stem);
    fm_leftovers leftovers = {0};
    const bool ok =
        fm_buffer_check(&rivals->stem, error) && fm_output_run_mark(&rivals->mark, error) &&
        fm_rivals_take_turn(rivals, error) &&
        take(rivals, rivals->mark.text, &rivals->life, error) &&
        fm_rivals_review(rivals, &leftovers, error) && fm_leftovers_sweep(&leftovers, error);
    fm_leftovers_free(&leftovers);
    fm_lock_file_release(&rivals->turn);
    return ok;
}

typedef struct {
    const fm_rivals *rivals;
    fm_leftovers *leftovers;
    bool is_dead; /* the run that is being looked at; else the file system has no locks */
} review;

static bool review_file(void *context, const char *path, fm_error *error)
{
    const review *state = context;
    return state->is_dead ? fm_leftovers_add_file(state->leftovers, path, error)
                          : fm_leftovers_observe(state->leftovers, path, error);
}

static bool review_hidden(review *state, const fm_template *names, fm_span mark, fm_error *error)
{
    fm_buffer glob = {0};
    fm_buffer pattern = {0};
    fm_template_glob(names, FM_SLOT_COUNT, NULL, &glob);
    const char *text = fm_buffer_text(&glob);
    const fm_span folder = fm_folder_of(fm_span_of(text));
    fm_buffer_add_span(&pattern, folder);
    fm_buffer_add_format(&pattern, ".%s.%.*s.part", text + folder.size, (int)mark.size, mark.data);
    const bool ok = fm_buffer_check(&glob, error) && fm_buffer_check(&pattern, error) &&
                    fm_visit_matches(fm_buffer_span(&pattern), FM_UNREADABLE_IS_EMPTY, review_file,
                                     state, error);
    fm_buffer_free(&glob);
    fm_buffer_free(&pattern);
    return ok;
}

/* The lock file comes last, so that it stays for as long as any of the run's other files. */
static bool review_run(void *context, const char *lock, fm_error *error)
{
    review *state = context;
    const fm_rivals *rivals = state->rivals;
    const fm_span mark = fm_mark_in_name(lock);
    if (fm_span_is(mark, "turn") || fm_span_is(mark, rivals->mark.text)) {
        return true;
    }
    const fm_lock_state held = fm_lock_file_state(lock);
    if (held == FM_LOCK_HELD) {
        return fm_leftovers_spare(state->leftovers, lock, error);
    }
    state->is_dead = held != FM_LOCK_UNSUPPORTED;
    return review_hidden(state, rivals->template, mark, error) &&
           (rivals->indexes == NULL || review_hidden(state, rivals->indexes, mark, error)) &&
           review_file(state, lock, error);
}

bool fm_rivals_review(const fm_rivals *rivals, fm_leftovers *leftovers, fm_error *error)
{
    if (rivals->template == NULL) {
        return true;
    }
    review state = {rivals, leftovers, .is_dead = false};
    fm_buffer locks = {0};
    fm_template_glob(&(fm_template){.text = rivals->stem.data}, FM_SLOT_COUNT, NULL, &locks);
    fm_buffer_add_text(&locks, "*.lock");
    const bool ok =
        fm_buffer_check(&locks, error) &&
        fm_visit_matches(fm_buffer_span(&locks), FM_UNREADABLE_IS_EMPTY, review_run, &state, error);
    fm_buffer_free(&locks);
    return ok;
}

void fm_rivals_leave(fm_rivals *rivals)
{
    fm_lock_file_release(&rivals->turn);
    fm_lock_file_release(&rivals->life);
    fm_buffer_free(&rivals->stem);
    rivals->template = NULL;
}
