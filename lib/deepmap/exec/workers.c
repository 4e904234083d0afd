#include "deepmap/exec/workers.h"

#include "os/child.h"
#include "os/child_group.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    READ_SIZE = 64 << 10,
    MOST_READ_AHEAD = 256 << 10, /* from a worker that is not holding up anything */
    EXIT_MILLISECONDS = 2000,    /* for a program whose output ended too soon to show why */
};

typedef struct fm_worker {
    fm_child child;
    fm_buffer questions;
    size_t sent;
    fm_buffer answers;
    size_t used;
    size_t open_line; /* bytes after the last line end */
    uint64_t asked;
    uint64_t answered;
    uint64_t taken;
} worker;

static fm_shown name_of(const fm_workers *workers)
{
    fm_shown name;
    snprintf(name.text, sizeof name.text, "'%.330s'", FM_SHOW_TEXT(workers->command));
    return name;
}

static bool start(fm_workers *workers, fm_error *error)
{
    workers->workers = calloc(workers->count, sizeof *workers->workers);
    workers->polls = calloc(2 * workers->count + 2, sizeof *workers->polls);
    bool ok = (workers->workers != NULL && workers->polls != NULL) || fm_fail_memory(error);
    while (ok && workers->started < workers->count) {
        ok = fm_child_start(&workers->workers[workers->started++].child, workers->command, error);
    }
    return ok;
}

bool fm_workers_ask(fm_workers *workers, fm_span question, fm_error *error)
{
    if (workers->started == 0 && !start(workers, error)) {
        return false;
    }
    worker *next = &workers->workers[workers->asked++ % workers->count];
    next->asked++;
    if (next->child.input >= 0) {
        fm_buffer_add_span(&next->questions, question);
        fm_buffer_add_byte(&next->questions, '\n');
        workers->unsent += question.size + 1;
    }
    return fm_buffer_check(&next->questions, error);
}

fm_next fm_workers_take(fm_workers *workers, fm_span *answer, fm_error *error)
{
    worker *next = &workers->workers[workers->taken % workers->count];
    if (next->taken < next->answered) {
        *answer = fm_span_after(fm_buffer_span(&next->answers), next->used);
        answer->size = fm_span_find(*answer, '\n');
        next->used += answer->size + 1;
        next->taken++;
        workers->taken++;
        return FM_NEXT_ITEM;
    }
    if (next->child.output >= 0) {
        return FM_NEXT_END;
    }
    if (fm_child_wait(&next->child, EXIT_MILLISECONDS, name_of(workers).text, error)) {
        fm_fail(error,
                "%s answered too few lines, %" PRIu64 " for %" PRIu64
                " values; it must print one line for each that it reads",
                name_of(workers).text, next->answered, next->asked);
    }
    return FM_NEXT_FAILED;
}

/* Moving the rest only once it is the smaller part keeps the cost linear. */
static void drop_front(fm_buffer *buffer, size_t *used)
{
    if (*used > 0 && *used >= buffer->size - *used) {
        memmove(buffer->data, buffer->data + *used, buffer->size - *used);
        buffer->size -= *used;
        *used = 0;
    }
}

static bool send_some(fm_workers *workers, worker *to, fm_error *error)
{
    const fm_span rest = fm_span_after(fm_buffer_span(&to->questions), to->sent);
    size_t written = 0;
    if (!fm_child_write(&to->child, rest, &written, error)) {
        return false;
    }
    written = to->child.input < 0 ? rest.size : written;
    to->sent += written;
    workers->unsent -= written;
    drop_front(&to->questions, &to->sent);
    return true;
}

static bool receive_some(const fm_workers *workers, worker *from, fm_error *error)
{
    drop_front(&from->answers, &from->used);
    char *room = fm_buffer_reserve(&from->answers, READ_SIZE);
    size_t got = 0;
    if (room == NULL) {
        return fm_fail_memory(error);
    }
    if (!fm_child_read(&from->child, room, READ_SIZE, &got, error)) {
        return false;
    }
    if (from->child.output < 0 && from->open_line > 0) {
        room[got++] = '\n';
    }
    const char *line_end = memrchr(room, '\n', got);
    from->open_line =
        line_end == NULL ? from->open_line + got : (size_t)(room + got - line_end) - 1;
    from->answers.size += got;
    from->answered += fm_span_count((fm_span){room, got}, '\n');
    if (from->answered > from->asked) {
        return fm_fail(error,
                       "%s answered too many lines, %" PRIu64 " for %" PRIu64
                       " values; it must print one line of compact JSON for each, and all else "
                       "to stderr",
                       name_of(workers).text, from->answered, from->asked);
    }
    return from->open_line <= workers->longest_answer ||
           fm_fail(error,
                   "%s answered a line longer than the limit on a record; --max-record raises it",
                   name_of(workers).text);
}

/* What it started may live on, and hold its pipes open without using them. */
static bool drain_failed(fm_workers *workers, worker *failed, fm_error *error)
{
    fm_child_close_input(&failed->child);
    workers->unsent -= failed->questions.size - failed->sent;
    failed->sent = failed->questions.size;
    bool ok = true;
    while (ok && failed->child.output >= 0) {
        ok = receive_some(workers, failed, error);
    }
    return ok;
}

static bool notice_failures(fm_workers *workers, fm_error *error)
{
    bool ok = true;
    fm_child_group_clear_news();
    for (size_t i = 0; ok && i < workers->count; i++) {
        worker *each = &workers->workers[i];
        ok = fm_child_look(&each->child, error) &&
             (!fm_child_has_failed(&each->child) || drain_failed(workers, each, error));
    }
    return ok;
}

bool fm_workers_exchange(fm_workers *workers, int other, fm_error *error)
{
    struct pollfd *polls = workers->polls;
    for (size_t i = 0; i < workers->count; i++) {
        worker *each = &workers->workers[i];
        const bool sends = each->sent < each->questions.size;
        const bool reads = sends || each->taken == each->answered ||
                           each->answers.size - each->used < MOST_READ_AHEAD;
        if (workers->ending && !sends) {
            fm_child_close_input(&each->child);
        }
        polls[2 * i] = (struct pollfd){sends ? each->child.input : -1, POLLOUT, 0};
        polls[2 * i + 1] = (struct pollfd){reads ? each->child.output : -1, POLLIN, 0};
    }
    polls[2 * workers->count] = (struct pollfd){other, POLLIN, 0};
    struct pollfd *news = &polls[2 * workers->count + 1];
    *news = (struct pollfd){fm_child_group_news(), POLLIN, 0};
    if (poll(polls, 2 * workers->count + 2, other == FM_WORKERS_NO_WAIT ? 0 : -1) < 0) {
        return errno == EINTR || fm_fail_system(error, NULL, "wait for a program");
    }
    for (size_t i = 0; i < workers->count; i++) {
        worker *each = &workers->workers[i];
        if ((polls[2 * i].revents != 0 && !send_some(workers, each, error)) ||
            (polls[2 * i + 1].revents != 0 && !receive_some(workers, each, error))) {
            return false;
        }
    }
    return news->revents == 0 || notice_failures(workers, error);
}

bool fm_workers_finish(fm_workers *workers, fm_error *error)
{
    for (size_t i = 0; i < workers->started; i++) {
        worker *each = &workers->workers[i];
        while (each->child.output >= 0) {
            if (!fm_workers_exchange(workers, FM_WORKERS_WAIT, error)) {
                return false;
            }
        }
        if (!fm_child_wait(&each->child, -1, name_of(workers).text, error) ||
            !notice_failures(workers, error)) {
            return false;
        }
        each->sent = each->questions.size;
    }
    return true;
}

void fm_workers_free(fm_workers *workers)
{
    for (size_t i = 0; i < workers->started; i++) {
        fm_child_stop(&workers->workers[i].child);
        fm_buffer_free(&workers->workers[i].questions);
        fm_buffer_free(&workers->workers[i].answers);
    }
    free(workers->workers);
    free(workers->polls);
}
