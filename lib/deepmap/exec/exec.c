#include "deepmap/exec/exec.h"

#include "deepmap/exec/workers.h"
#include "io/spool.h"
#include "os/child_group.h"
#include "os/descriptor.h"

#include <stdlib.h>

enum {
    MOST_UNSENT = 128 << 10,
    MOST_UNWRITTEN = 256 << 10, /* queued since the last look at the workers */
    QUEUE_MEMORY = 3 << 20,     /* for each of its halves */
    MOST_CACHED = 256 << 10,
    MOST_CACHED_BYTES = 16 << 20, /* of questions, and as many of answers */
};

/* The queue holds steps, each followed by its text. */
typedef enum {
    STEP_START,  /* `value` is the record's line, and `source` its file */
    STEP_ASKED,  /* the text, then the next answer */
    STEP_CACHED, /* the text, then the kept answer numbered `value` */
    STEP_FORGET, /* the kept answers are numbered from 0 again */
    STEP_END,    /* the text ends the record */
} step_kind;

typedef struct {
    step_kind kind;
    uint32_t size;
    uint64_t value;
    const char *source;
} step;

typedef struct {
    size_t start;
    size_t end;
} mark;

/*
 * The cache has two halves, which the queue keeps in step: questions are numbered as they are
 * asked, and answers as they are taken.
 */
struct fm_exec {
    fm_job *job;
    bool caches;
    fm_workers workers;
    fm_spool older; /* the queue: steps are taken from here, and then the two change places */
    fm_spool newer;
    size_t unwritten;
    mark *marks;
    size_t mark_count;
    size_t mark_capacity;
    fm_scanner scanner;

    fm_table questions;
    fm_buffer canonical;
    fm_buffer answers;
    mark *kept;
    size_t kept_count;
    size_t kept_capacity;
    size_t forgets_queued;

    step start; /* of the record being put together */
    fm_buffer record;
    bool awaits_answer;
};

bool fm_exec_start(fm_job *job, const char *command, bool caches, fm_error *error)
{
    const fm_deepmap_options *options = job->options;
    if (options->jobs > FM_MOST_CHILDREN) {
        return fm_fail_usage(error, "--jobs can be at most %d", FM_MOST_CHILDREN);
    }
    job->kind = FM_VERB_SERIAL;
    job->exec = malloc(sizeof *job->exec);
    if (job->exec == NULL) {
        return fm_fail_memory(error);
    }
    const fm_spool half = {.memory = QUEUE_MEMORY, .scratch.folder = options->scratch_folder};
    *job->exec = (fm_exec){
        .job = job,
        .caches = caches,
        .workers = {command, FM_MAX((size_t)options->jobs, 1), .longest_answer = job->limit},
        .older = half,
        .newer = half};
    return true;
}

bool fm_exec_mark(fm_exec *exec, size_t start, size_t end, fm_error *error)
{
    return FM_APPEND(exec->marks, exec->mark_count, exec->mark_capacity, error, (mark){start, end});
}

/* Takes the next step off the queue, and adds its text to the record. */
static bool pop_step(fm_exec *exec, step *next, fm_error *error)
{
    if (exec->older.next == fm_spool_size(&exec->older)) {
        const fm_spool emptied = exec->older;
        exec->older = exec->newer;
        exec->newer = emptied;
        fm_spool_clear(&exec->newer);
    }
    if (!fm_spool_take(&exec->older, next, sizeof *next, error)) {
        return false;
    }
    char *room = fm_buffer_reserve(&exec->record, next->size);
    if (room == NULL) {
        return fm_fail_memory(error);
    }
    exec->record.size += next->size;
    return next->size == 0 || fm_spool_take(&exec->older, room, next->size, error);
}

/* Completes the record with nulls, to learn the path of the answer that is awaited. */
static void add_path(fm_exec *exec, fm_error *error)
{
    const size_t offset = exec->record.size;
    fm_error ignored;
    step next = {.kind = STEP_ASKED};
    while (next.kind != STEP_END) {
        fm_buffer_add_text(&exec->record, next.kind == STEP_FORGET ? "" : "null");
        if (!pop_step(exec, &next, &ignored)) {
            return;
        }
    }
    const fm_json *root = fm_json_parse(&exec->scanner, fm_buffer_span(&exec->record), &ignored);
    for (const fm_json *node = root; root != NULL && node < fm_json_after(root); node++) {
        if (node->text == root->text + offset) {
            const fm_error cause = *error;
            fm_fail(error, "at %s: %s", fm_path_show(root, node).text, cause.text);
        }
    }
}

static bool locate(const fm_exec *exec, fm_error *error)
{
    return exec->start.source != NULL && fm_failed_at(error, exec->start.source, exec->start.value);
}

static bool add_answer(fm_exec *exec, fm_span line, fm_error *error)
{
    const fm_json *answer = fm_json_parse(&exec->scanner, line, error);
    if (answer == NULL) {
        const fm_error cause = *error;
        return fm_fail(error, "'%s' answered '%s': %s", FM_SHOW_TEXT(exec->workers.command),
                       FM_SHOW(line), cause.text);
    }
    fm_json_add(&exec->record, answer);
    if (!exec->caches) {
        return true;
    }
    const size_t start = exec->answers.size;
    fm_json_add(&exec->answers, answer);
    return fm_buffer_check(&exec->answers, error) &&
           FM_APPEND(exec->kept, exec->kept_count, exec->kept_capacity, error,
                     (mark){start, exec->answers.size});
}

/* The job may be at a later record by now. */
static bool put(const fm_exec *exec, fm_span record, fm_error *error)
{
    fm_job *job = exec->job;
    const fm_record_place current = job->place;
    job->place = (fm_record_place){exec->start.source, exec->start.value};
    const bool ok = fm_job_put(job, record, error);
    job->place = current;
    return ok;
}

static bool follow(fm_exec *exec, const step *next, fm_error *error)
{
    const fm_span record = fm_buffer_span(&exec->record);
    switch (next->kind) {
    case STEP_START:
        exec->start = *next;
        break;
    case STEP_ASKED:
        exec->awaits_answer = true;
        break;
    case STEP_CACHED:
        fm_buffer_add(&exec->record, exec->answers.data + exec->kept[next->value].start,
                      exec->kept[next->value].end - exec->kept[next->value].start);
        break;
    case STEP_FORGET:
        fm_buffer_clear(&exec->answers);
        exec->kept_count = 0;
        exec->forgets_queued--;
        break;
    case STEP_END:
        fm_buffer_clear(&exec->record);
        return fm_buffer_check(&exec->record, error) && put(exec, record, error);
    }
    return fm_job_allow(exec->job, 1, exec->record.size, error);
}

/* Writes the records whose answers have come. */
static bool write_ready(fm_exec *exec, fm_error *error)
{
    while (exec->older.next < fm_spool_size(&exec->older) || fm_spool_size(&exec->newer) > 0) {
        if (exec->awaits_answer) {
            fm_span line;
            const fm_next next = fm_workers_take(&exec->workers, &line, error);
            if (next == FM_NEXT_END) {
                break;
            }
            if (next == FM_NEXT_FAILED || !add_answer(exec, line, error)) {
                add_path(exec, error);
                return locate(exec, error);
            }
            exec->awaits_answer = false;
        }
        step next;
        if (!pop_step(exec, &next, error) || !follow(exec, &next, error)) {
            return locate(exec, error);
        }
    }
    return true;
}

/* Only after write_ready has stopped short, so there is an answer to wait for. */
static bool exchange(fm_exec *exec, int other, fm_error *error)
{
    return (fm_workers_exchange(&exec->workers, other, error) || locate(exec, error)) &&
           write_ready(exec, error);
}

static bool push_step(fm_exec *exec, step next, fm_span text, fm_error *error)
{
    next.size = (uint32_t)text.size;
    exec->unwritten += sizeof next + text.size;
    return fm_spool_add(&exec->newer, &next, sizeof next, error) &&
           (text.size == 0 || fm_spool_add(&exec->newer, text.data, text.size, error));
}

static bool cache_is_full(const fm_exec *exec)
{
    return exec->questions.count >= MOST_CACHED || exec->questions.arena.size > MOST_CACHED_BYTES ||
           (exec->forgets_queued == 0 && exec->answers.size > MOST_CACHED_BYTES);
}

/* `number` is FM_NONE if the question is new. */
static bool look_up(fm_exec *exec, fm_span question, size_t *number, fm_error *error)
{
    const fm_json *value = fm_json_parse(&exec->scanner, question, error);
    if (value == NULL) {
        return false;
    }
    fm_buffer_clear(&exec->canonical);
    fm_json_canonical(value, &exec->canonical);
    if (!fm_buffer_check(&exec->canonical, error)) {
        return false;
    }
    *number = fm_table_find(&exec->questions, fm_buffer_span(&exec->canonical));
    if (*number != FM_NONE) {
        return true;
    }
    if (cache_is_full(exec)) {
        fm_table_free(&exec->questions);
        exec->forgets_queued++;
        if (!push_step(exec, (step){.kind = STEP_FORGET}, fm_span_of(""), error)) {
            return false;
        }
    }
    size_t added = 0;
    return fm_table_add(&exec->questions, fm_buffer_span(&exec->canonical), &added, error);
}

static bool ask(fm_exec *exec, fm_span before, fm_span question, fm_error *error)
{
    size_t number = FM_NONE;
    if (exec->caches && !look_up(exec, question, &number, error)) {
        return false;
    }
    if (number != FM_NONE) {
        return push_step(exec, (step){.kind = STEP_CACHED, .value = number}, before, error);
    }
    return push_step(exec, (step){.kind = STEP_ASKED}, before, error) &&
           fm_workers_ask(&exec->workers, question, error);
}

static bool keep_up(fm_exec *exec, fm_error *error)
{
    bool ok = write_ready(exec, error);
    if (ok && exec->awaits_answer && exec->unwritten > MOST_UNWRITTEN) {
        exec->unwritten = 0;
        ok = exchange(exec, FM_WORKERS_NO_WAIT, error);
    }
    while (ok && exec->workers.unsent > MOST_UNSENT) {
        ok = exchange(exec, FM_WORKERS_WAIT, error);
    }
    return ok;
}

bool fm_exec_put(fm_exec *exec, fm_span record, fm_error *error)
{
    const step start = {STEP_START, 0, exec->job->place.line, exec->job->place.source};
    bool ok = push_step(exec, start, fm_span_of(""), error);
    const char *done = record.data;
    for (size_t i = 0; ok && i < exec->mark_count; i++) {
        const fm_span question =
            fm_span_between(record.data + exec->marks[i].start, record.data + exec->marks[i].end);
        ok = ask(exec, fm_span_between(done, question.data), question, error);
        done = question.data + question.size;
    }
    exec->mark_count = 0;
    return ok &&
           push_step(exec, (step){.kind = STEP_END},
                     fm_span_between(done, record.data + record.size), error) &&
           keep_up(exec, error);
}

bool fm_exec_idle(fm_exec *exec, int input, fm_error *error)
{
    while (exec->awaits_answer && !fm_is_readable(input)) {
        if (!exchange(exec, input, error) || !fm_job_flush(exec->job, error)) {
            return false;
        }
    }
    return true;
}

bool fm_exec_finish(fm_exec *exec, fm_error *error)
{
    exec->workers.ending = exec->workers.started > 0;
    while (exec->awaits_answer) {
        if (!exchange(exec, FM_WORKERS_WAIT, error)) {
            return false;
        }
    }
    return fm_workers_finish(&exec->workers, error);
}

void fm_exec_free(fm_exec *exec)
{
    if (exec != NULL) {
        fm_workers_free(&exec->workers);
        fm_spool_free(&exec->older);
        fm_spool_free(&exec->newer);
        fm_scanner_free(&exec->scanner);
        fm_table_free(&exec->questions);
        fm_buffer_free(&exec->canonical);
        fm_buffer_free(&exec->answers);
        fm_buffer_free(&exec->record);
        free(exec->marks);
        free(exec->kept);
        free(exec);
    }
}
