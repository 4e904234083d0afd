#include "store/shards/stale.h"

#include "os/matches.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

enum {
    MOST_WARNINGS = 10,
};

bool fm_stale_keep(fm_stale *stale, fm_span shard, fm_error *error)
{
    size_t number = 0;
    return fm_table_add(&stale->shards, shard, &number, error);
}

/* A shard of this run may be a link to what looks like a stale one. */
static bool find_own(fm_stale *stale, const char *path, const struct stat *status, bool *is_own,
                     fm_error *error)
{
    uint64_t numbers[2];
    const fm_span identity = {(const char *)numbers, sizeof numbers};
    bool ok = true;
    for (size_t i = 0; ok && !stale->has_identities && i < stale->shards.count; i++) {
        struct stat shard;
        size_t number = 0;
        if (stat(stale->shards.keys[i].data, &shard) == 0) {
            numbers[0] = shard.st_dev;
            numbers[1] = shard.st_ino;
            ok = fm_table_add(&stale->identities, identity, &number, error);
        }
    }
    stale->has_identities = true;
    numbers[0] = status->st_dev;
    numbers[1] = status->st_ino;
    *is_own = fm_table_find(&stale->identities, identity) != FM_NONE ||
              fm_file_roles_hold(stale->input->files, path);
    return ok;
}

bool fm_stale_follow(fm_stale *stale, const fm_template *template, fm_slot_values next,
                     fm_error *error)
{
    fm_buffer name = {0};
    bool ok = true;
    for (; ok && template->has[FM_SLOT_NUMBER]; next.number++) {
        fm_buffer_clear(&name);
        fm_template_fill(template, &next, &name);
        const char *path = fm_buffer_text(&name);
        struct stat status;
        if (name.failed || lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
            break;
        }
        bool is_own = false;
        size_t number = 0;
        ok = find_own(stale, path, &status, &is_own, error) &&
             (is_own || fm_table_add(&stale->removable, fm_buffer_span(&name), &number, error));
    }
    ok = ok && fm_buffer_check(&name, error);
    fm_buffer_free(&name);
    return ok;
}

typedef struct {
    fm_stale *stale;
    const fm_template *template;
    fm_buffer pattern;
    fm_buffer first_refused;
    size_t refused;
    size_t doubted;
    bool force_would_do;
} review;

static bool fits_with(review *state, const char *path, fm_slot slot, const char *glob)
{
    fm_buffer_clear(&state->pattern);
    fm_template_glob(state->template, slot, glob, &state->pattern);
    return state->template->has[slot] &&
           fnmatch(fm_buffer_text(&state->pattern), path, FNM_PATHNAME | FNM_CASEFOLD) == 0;
}

static bool is_surely_shard(review *state, const char *path)
{
    static const char *const splits[] = {"train", "val",  "valid", "validation",
                                         "dev",   "eval", "test"};
    bool is_shard = fits_with(state, path, FM_SLOT_NUMBER, "[0-9][0-9][0-9][0-9][0-9]");
    for (size_t i = 0; !is_shard && i < FM_COUNT(splits); i++) {
        is_shard = fits_with(state, path, FM_SLOT_SPLIT, splits[i]);
    }
    return is_shard;
}

static bool review_file(void *context, const char *path, fm_error *error)
{
    review *state = context;
    fm_stale *stale = state->stale;
    const fm_span name = fm_span_of(path);
    const bool is_removable = fm_table_find(&stale->removable, name) != FM_NONE;
    struct stat status;
    if ((is_removable && stale->may_remove) || fm_table_find(&stale->shards, name) != FM_NONE ||
        !fm_template_fits(state->template, name) || stat(path, &status) != 0 ||
        S_ISDIR(status.st_mode)) {
        return true;
    }
    bool is_own = false;
    const bool ok = find_own(stale, path, &status, &is_own, error);
    if (!ok || is_own) {
        return ok;
    }
    if (is_surely_shard(state, path)) {
        state->force_would_do &= is_removable;
        fm_buffer_add(&state->first_refused, path, state->refused++ == 0 ? name.size : 0);
    } else if (stale->warns && state->doubted++ < MOST_WARNINGS) {
        fm_report(stale->input->reporter, FM_WARNING, path, 0,
                  "fits the template but is not from this run; a glob would pick it up");
    }
    return fm_buffer_check(&state->pattern, error);
}

static bool refuse(review *state, fm_error *error)
{
    fm_fail_at(error, fm_buffer_text(&state->first_refused), 0,
               "fits the template but is not from this run, so a glob would mix two sets; %s it",
               state->force_would_do ? "use --force to remove" : "move or delete");
    if (state->refused > 1) {
        fm_error_append(error, " and the %zu more like it", state->refused - 1);
    }
    return false;
}

bool fm_stale_check(fm_stale *stale, const fm_template *template, fm_error *error)
{
    review state = {stale, template, .force_would_do = true};
    fm_buffer all = {0};
    fm_template_glob(template, FM_SLOT_COUNT, NULL, &all);
    bool ok =
        fm_buffer_check(&all, error) &&
        fm_visit_matches(fm_buffer_span(&all), FM_UNREADABLE_IS_EMPTY, review_file, &state, error);
    fm_buffer_text(&state.first_refused);
    ok = ok && fm_buffer_check(&state.first_refused, error) &&
         (state.refused == 0 || refuse(&state, error));
    if (state.doubted > MOST_WARNINGS) {
        fm_report(stale->input->reporter, FM_WARNING, NULL, 0, "and so for %zu more files",
                  state.doubted - MOST_WARNINGS);
    }
    fm_buffer_free(&all);
    fm_buffer_free(&state.pattern);
    fm_buffer_free(&state.first_refused);
    return ok;
}

/* From the end, so that a run that is killed here leaves no gap for the next. */
bool fm_stale_remove(const fm_stale *stale, fm_error *error)
{
    for (size_t i = stale->may_remove ? stale->removable.count : 0; i-- > 0;) {
        const char *path = stale->removable.keys[i].data;
        if (unlink(path) != 0 && errno != ENOENT) {
            return fm_fail_system(error, path, "remove this stale shard");
        }
    }
    return true;
}

void fm_stale_free(fm_stale *stale)
{
    fm_table_free(&stale->shards);
    fm_table_free(&stale->removable);
    fm_table_free(&stale->identities);
}
