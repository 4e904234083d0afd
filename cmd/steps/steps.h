/*
 * The three commands that are steps of a chain. Each of their programs holds all three.
 */
#ifndef FM_STEPS_STEPS_H
#define FM_STEPS_STEPS_H

#include "cli/cli.h"

extern const fm_command fm_deepmap_command, fm_chunk_command, fm_shuffle_command;

int fm_steps_main(const fm_command *first, int argc, char **argv);

#endif
