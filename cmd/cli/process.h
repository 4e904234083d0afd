/*
 * What a command sets up before it works, whatever state its parent left it in.
 *
 * A signal that ends the process first removes its unfinished files. A closed pipe is such a
 * signal, even if the parent ignored it. A file over `ulimit -f` is a failed write and not a
 * signal. A closed standard stream stays unusable, but no file can be opened in its place.
 */
#ifndef FM_CLI_PROCESS_H
#define FM_CLI_PROCESS_H

void fm_process_prepare(const char *command_name);

#endif
