#include "store/shards/rivals.h"

#include "io/leftovers.h"
#include "os/folder.h"
#include "os/matches.h"

#include <inttypes.h>
#include <unistd.h>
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

static const char *lock_path(const fm_rivals *rivals, fm_span holder, fm_buffer *path)
{
    fm_buffer_clear(path);
    fm_buffer_add_span(path, fm_buffer_span(&rivals->stem));
    fm_buffer_add_span(path, holder);
    fm_buffer_add_text(path, ".lock");
    return fm_buffer_text(path);
}

static bool take(const fm_rivals *rivals, const char *holder, fm_lock_file *lock, fm_error *error)
{
    fm_buffer path = {0};
    lock_path(rivals, fm_span_of(holder), &path);
    const bool ok =
        fm_buffer_check(&path, error) && fm_lock_file_take(lock, fm_buffer_span(&path), error);
    fm_buffer_free(&path);
    return ok;
}

bool fm_rivals_take_turn(fm_rivals *rivals, fm_error *error)
{
    return rivals->template == NULL || take(rivals, "turn", &rivals->turn, error);
}

static void end_turn(fm_rivals *rivals)
{
    fm_lock_file_release(&rivals->turn);
}

/* In its turn, so that no sweep meets the new lock file before it is locked. */
bool fm_rivals_join(fm_rivals *rivals, const fm_template *template, fm_error *error)
{
    if (rivals->template != NULL) {
        return true;
    }
    rivals->template = template;
    add_stem(template, &rivals->stem);
    fm_buffer_text(&rivals->stem);
    const bool ok = fm_buffer_check(&rivals->stem, error) &&
                    fm_output_run_mark(&rivals->mark, error) &&
                    fm_rivals_take_turn(rivals, error) &&
                    take(rivals, rivals->mark.text, &rivals->life, error) &&
                    fm_rivals_sweep(rivals, &(fm_table){0}, error);
    end_turn(rivals);
    return ok;
}

typedef struct {
    const fm_rivals *rivals;
    const fm_table *written;
    const fm_template *names; /* that are being visited */
    fm_table spared; /* the marks of this run, and of runs on other hosts that may be alive */
    fm_buffer path;
} sweep;

static bool is_spared(const sweep *state, const char *path)
{
    return fm_table_find(&state->spared, fm_mark_in_name(path)) != FM_NONE;
}

/* A long run's first files are old, so one recent file speaks for them all. */
static bool spare_if_recent(void *context, const char *path, fm_error *error)
{
    sweep *state = context;
    size_t number = 0;
    return is_spared(state, path) || !fm_is_recent_elsewhere(path) ||
           fm_table_add(&state->spared, fm_mark_in_name(path), &number, error);
}

/* Removal may fail, as in a folder shared with other users, and that harms nothing. */
static bool remove_if_dead(void *context, const char *path, fm_error *error)
{
    sweep *state = context;
    const fm_span stem = fm_stem_of_hidden(fm_span_of(path));
    if (stem.size == 0 || is_spared(state, path)) {
        return true;
    }
    const fm_lock_state owner =
        fm_lock_file_state(lock_path(state->rivals, fm_mark_in_name(path), &state->path));
    const fm_span folder = fm_folder_of(stem);
    fm_buffer_clear(&state->path);
    fm_buffer_add_span(&state->path, folder);
    fm_buffer_add_span(&state->path, fm_span_after(stem, folder.size + strlen(".")));
    if (!fm_buffer_check(&state->path, error)) {
        return false;
    }
    const fm_span target = fm_buffer_span(&state->path);
    if (owner == FM_LOCK_ABSENT || owner == FM_LOCK_UNSUPPORTED
            ? fm_table_find(state->written, target) != FM_NONE
            : owner == FM_LOCK_ABANDONED && fm_template_fits(state->names, target)) {
        unlink(path);
    }
    return true;
}

static bool remove_if_abandoned(void *context, const char *path, fm_error *error)
{
    (void)error;
    if (!is_spared(context, path) && !fm_span_is(fm_mark_in_name(path), "turn") &&
        fm_lock_file_state(path) == FM_LOCK_ABANDONED) {
        unlink(path);
    }
    return true;
}

/* Visits the paths that `names` gives, with `before` and `after` around each one's last part. */
static bool visit(sweep *state, const fm_template *names, const char *before, const char *after,
                  fm_path_visitor *visitor, fm_error *error)
{
    fm_buffer glob = {0};
    fm_buffer pattern = {0};
    state->names = names;
    fm_template_glob(names, FM_SLOT_COUNT, NULL, &glob);
    const fm_span folder = fm_folder_of(fm_buffer_span(&glob));
    fm_buffer_add_span(&pattern, folder);
    fm_buffer_add_text(&pattern, before);
    fm_buffer_add_span(&pattern, fm_span_after(fm_buffer_span(&glob), folder.size));
    fm_buffer_add_text(&pattern, after);
    const bool ok =
        fm_buffer_check(&glob, error) && fm_buffer_check(&pattern, error) &&
        fm_visit_matches(fm_buffer_span(&pattern), FM_UNREADABLE_IS_EMPTY, visitor, state, error);
    state->names = NULL;
    fm_buffer_free(&glob);
    fm_buffer_free(&pattern);
    return ok;
}

static bool visit_all(sweep *state, fm_path_visitor *for_part, fm_path_visitor *for_lock,
                      fm_error *error)
{
    const fm_rivals *rivals = state->rivals;
    const fm_template locks = {.text = rivals->stem.data};
    return visit(state, rivals->template, ".", ".*.part", for_part, error) &&
           (rivals->indexes == NULL ||
            visit(state, rivals->indexes, ".", ".*.part", for_part, error)) &&
           visit(state, &locks, "", "*.lock", for_lock, error);
}

bool fm_rivals_sweep(const fm_rivals *rivals, const fm_table *written, fm_error *error)
{
    if (rivals->template == NULL) {
        return true;
    }
    sweep state = {rivals, written, .names = NULL};
    size_t number = 0;
    const bool ok = fm_table_add(&state.spared, fm_span_of(rivals->mark.text), &number, error) &&
                    visit_all(&state, spare_if_recent, spare_if_recent, error) &&
                    visit_all(&state, remove_if_dead, remove_if_abandoned, error);
    fm_table_free(&state.spared);
    fm_buffer_free(&state.path);
    return ok;
}

void fm_rivals_leave(fm_rivals *rivals)
{
    end_turn(rivals);
    fm_lock_file_release(&rivals->life);
    fm_buffer_free(&rivals->stem);
    rivals->template = NULL;
}
