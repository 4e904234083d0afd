/*
 * The process group that our children share, so that a signal reaches whatever they start too.
 *
 * A terminal treats that group as a background job, so we stand in for it. Ctrl-Z is passed on. A
 * child that uses the terminal, to ask for a password say, is lent it until our own group uses it
 * again, and a Ctrl-C or Ctrl-Z that the child gets meanwhile is passed back.
 *
 * A child is not reaped until fm_child_group_end, so its id never comes to mean another process.
 */
#ifndef FM_OS_CHILD_GROUP_H
#define FM_OS_CHILD_GROUP_H

#include <stdbool.h>
#include <sys/types.h>

enum {
    FM_MOST_CHILDREN = 256,
};

/* Before a child starts: gives the group to join, or 0 for a new one; or sets errno. */
bool fm_child_group_prepare(pid_t *group);

/* Hold signals from before the child's start until this returns. */
void fm_child_group_add(pid_t id);

/* A descriptor that can be read once a child has ended, and the call that empties it. */
int fm_child_group_news(void);
void fm_child_group_clear_news(void);

/* Leaves a child that has not succeeded to fm_child_group_end, with our ends of its pipes or -1. */
void fm_child_group_abandon(int input, int output);

/* Passes on a signal that is about to end us, and takes the terminal back. Safe in a handler. */
void fm_child_group_signal(int number);

/*
 * For the end of the process, once its error is printed. If a child was abandoned, the group gets
 * SIGTERM, and what is left of it half a second later gets SIGKILL.
 */
void fm_child_group_end(void);

#endif
