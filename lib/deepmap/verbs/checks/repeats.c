#include "deepmap/verbs/checks/repeats.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LINE_BITS = 40, /* of a value's place; the number of its source stands above them */
};

typedef struct {
    fm_repeat_finder *repeats;
    fm_job *lead;
    fm_span rest;
    size_t condition;
    size_t spoilt; /* of its nodes, which passed the other tests but are repeats */
    bool awaits_tally;
    fm_span suspect; /* the path to blame if that condition fails */
} follower;

static void keep_first(fm_span *kept, fm_span path)
{
    *kept = kept->size > 0 ? *kept : path;
}

static bool report(follower *self, const fm_error *failure)
{
    self->repeats->stopped =
        !fm_judge_report(self->lead, self->lead->place.source, self->lead->place.line, failure);
    return !self->repeats->stopped;
}

static bool note_source(fm_repeat_finder *repeats, const char *source, fm_error *error)
{
    return (repeats->source_count > 0 && repeats->sources[repeats->source_count - 1] == source) ||
           FM_APPEND(repeats->sources, repeats->source_count, repeats->source_capacity, error,
                     source);
}

static bool take_value(follower *self, fm_error *error)
{
    fm_repeat_finder *repeats = self->repeats;
    fm_value_entry value;
    fm_result_take(&self->rest, &value, sizeof value);
    const fm_span path = fm_result_take_span(&self->rest);
    const fm_span text = fm_result_take_span(&self->rest);
    fm_seen *seen = &repeats->seen[self->condition];
    seen->keeps_records = fm_checks_of(self->lead)->explains;
    uint64_t first = 0;
    if (!note_source(repeats, self->lead->place.source, error) ||
        !fm_seen_add(seen, &value.print, 1,
                     (uint64_t)(repeats->source_count - 1) << LINE_BITS | self->lead->place.line,
                     &first, error)) {
        return false;
    }
    if (first == FM_NO_RECORD || !value.passed) {
        return true;
    }
    self->spoilt++;
    keep_first(&self->suspect, path);
    if (!fm_checks_of(self->lead)->explains || path.size == 0) {
        return true;
    }
    fm_fail(error, "at %s: expected no value twice, but %s is also at %s:%" PRIu64, FM_SHOW(path),
            FM_SHOW(text), FM_SHOW_TEXT(repeats->sources[first >> LINE_BITS]),
            first & ((UINT64_C(1) << LINE_BITS) - 1));
    return report(self, error);
}

static bool take_tally(follower *self, bool *failed, fm_error *error)
{
    const fm_tests *tests = &fm_checks_of(self->lead)->conditions.items[self->condition];
    fm_node_counts tally;
    fm_result_take(&self->rest, &tally, sizeof tally);
    tally.passed -= self->spoilt;
    const fm_span suspect = self->suspect;
    *self = (follower){self->repeats, self->lead, .rest = self->rest};
    if (fm_tally_holds(tally, tests)) {
        return true;
    }
    *failed = true;
    keep_first(&self->repeats->blamed, suspect);
    if (!fm_checks_of(self->lead)->explains || (!tests->any && !tests->negated)) {
        return true;
    }
    fm_fail(error, "%s",
            tests->negated ? "the record passes --unique and the other tests that --not turns round"
                           : "no picked node is new and passes the other tests");
    return report(self, error);
}

bool fm_repeat_finder_follow(fm_repeat_finder *repeats, fm_job *lead, fm_span entries, bool *failed,
                             fm_error *error)
{
    if (repeats->seen == NULL) {
        const size_t count = fm_checks_of(lead)->conditions.count;
        repeats->seen = fm_allocate(count, sizeof *repeats->seen, error);
        repeats->seen_count = repeats->seen == NULL ? 0 : count;
    }
    follower self = {repeats, lead, .rest = entries};
    repeats->blamed = (fm_span){0};
    bool ok = repeats->seen != NULL;
    while (ok && self.rest.size > 0) {
        fm_entry_kind kind;
        fm_result_take(&self.rest, &kind, sizeof kind);
        if (kind == FM_ENTRY_MESSAGE) {
            const fm_span message = fm_result_take_span(&self.rest);
            fm_fail(error, "%.*s", (int)message.size, message.data);
            ok = report(&self, error);
        } else if (kind == FM_ENTRY_CONDITION) {
            fm_result_take(&self.rest, &self.condition, sizeof self.condition);
            self.awaits_tally = true;
        } else if (kind == FM_ENTRY_BLAME) {
            keep_first(self.awaits_tally ? &self.suspect : &repeats->blamed,
                       fm_result_take_span(&self.rest));
        } else {
            ok = kind == FM_ENTRY_VALUE ? take_value(&self, error)
                                        : take_tally(&self, failed, error);
        }
    }
    return ok;
}

void fm_repeat_finder_free(fm_repeat_finder *repeats)
{
    for (size_t i = 0; i < repeats->seen_count; i++) {
        fm_seen_free(&repeats->seen[i]);
    }
    free(repeats->seen);
    free(repeats->sources);
}
