/*
 * A command's options as one list, the general ones last, for the parser, the help and the
 * completions.
 */
#ifndef FM_CLI_CATALOG_H
#define FM_CLI_CATALOG_H

#include "cli/cli.h"

typedef struct {
    const fm_option *option;
    const char *title; /* of its group */
    bool per_verb;
} fm_catalog_entry;

typedef struct {
    fm_catalog_entry entries[FM_MOST_OPTIONS];
    size_t count;
} fm_catalog;

void fm_catalog_list(fm_catalog *catalog, const fm_command *command);

/* With no verb, every option applies. */
bool fm_catalog_applies(const fm_catalog_entry *entry, const fm_verb *verb);

/* Fills the settings that `cli` starts, and moves the operands to the front of argv. */
bool fm_parse_command_line(fm_cli *cli, const fm_catalog *catalog, int argc, char **argv,
                           fm_error *error);

/* Keeps the value of an option that has just been parsed, if it names a file. */
bool fm_cli_note_file(fm_cli *cli, const fm_option *option, const char *text, void *target,
                      fm_error *error);

/* For one verb if it is not NULL. */
void fm_add_help(fm_buffer *out, const fm_command *command, const fm_verb *verb,
                 const fm_catalog *catalog);

void fm_add_completions(fm_buffer *out, fm_shell shell, const fm_command *command,
                        const fm_catalog *catalog);

#endif
