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
    bool is_verbs;     /* its offset is in the verb's own settings */
    fm_option_scope scope;
} fm_catalog_entry;

typedef struct {
    fm_catalog_entry entries[FM_MOST_OPTIONS];
    size_t count;
} fm_catalog;

/* With the verb's own options first, if it is not NULL. */
void fm_catalog_list(fm_catalog *catalog, const fm_command *command, const fm_verb *verb);

/* Adds the options of a command and of all its verbs, but those whose names are there already. */
void fm_catalog_add_all(fm_catalog *catalog, const fm_command *command);

/* NULL if there is none of this long name. */
const fm_catalog_entry *fm_catalog_find(const fm_catalog *catalog, fm_span name);

/* With no verb, every option applies. */
bool fm_catalog_applies(const fm_catalog_entry *entry, const fm_verb *verb);

/*
 * Fills the settings that `cli` starts or, in a chain, adds the steps to it. Each step's operands
 * are moved to the front of its part of argv.
 */
bool fm_parse_command_line(fm_cli *cli, int argc, char **argv, fm_error *error);

static inline bool fm_cli_only_prints(const fm_cli *whole)
{
    return whole->help || whole->version || whole->completions != FM_SHELL_NONE;
}

/* Whether it may be given again and again, and collects its texts in an fm_texts. */
static inline bool fm_option_collects(const fm_option *option)
{
    return option->parse == fm_option_texts || option->parse == fm_option_inputs;
}

/* Makes the steps and runs them as a chain. */
bool fm_run_steps(fm_cli *whole, fm_error *error);

/* Keeps the value of an option that has just been parsed, if it names a file. */
bool fm_cli_note_file(fm_cli *cli, const fm_option *option, const char *text, void *target,
                      fm_error *error);

/* For the step's verb, if it has one. */
void fm_add_help(fm_buffer *out, const fm_cli *step);

void fm_add_completions(fm_buffer *out, const fm_cli *whole);

#endif
