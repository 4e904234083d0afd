#include "cli/process.h"

#include "os/child_group.h"
#include "os/cleanup.h"
#include "os/descriptor.h"
#include "os/pipe_marks.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char shrink_message[160];

/* The action was reset on entry, so the signal ends the process as soon as this returns. */
static void end_by_signal(int number)
{
    fm_cleanup_all();
    fm_pipes_end(false);
    /* These two are about us alone, so a program is stopped as after any other failure. */
    fm_child_group_signal(number == SIGPIPE || number == SIGXCPU ? SIGTERM : number);
    raise(number);
}

static void end_by_bus_error(int number)
{
    (void)number;
    fm_cleanup_all();
    fm_write_all(STDERR_FILENO, fm_span_of(shrink_message));
    fm_pipes_end(false);
    fm_child_group_signal(SIGTERM);
    _exit(1);
}

/* The action for a bus error stays, as several threads may meet one at once. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler,
                               .sa_flags = number == SIGBUS ? 0 : (int)SA_RESETHAND};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void fm_process_prepare(const char *command_name)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
    fm_pipe_begin(STDOUT_FILENO);
    /* What nohup or a background shell ignores stays ignored. */
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < FM_COUNT(endings); i++) {
        struct sigaction inherited;
        if (sigaction(endings[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
            handle(endings[i], end_by_signal);
        }
    }
    snprintf(shrink_message, sizeof shrink_message,
             "%s: an input file shrank, or its disk failed, while it was being read\n",
             command_name);
    handle(SIGBUS, end_by_bus_error);
    handle(SIGPIPE, end_by_signal);
    signal(SIGXFSZ, SIG_IGN);
    atexit(fm_child_group_end);
}
