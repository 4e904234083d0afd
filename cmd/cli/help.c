#include "cli/catalog.h"

#include <stdio.h>

enum {
    HELP_COLUMN = 28,
};

/* Pads the line that began at `start` to the second column, or goes there on a new line. */
static void add_second_column(fm_buffer *out, size_t start, const char *text)
{
    const size_t used = out->size - start;
    const bool fits = used + 2 <= HELP_COLUMN;
    fm_buffer_add_format(out, "%s%*s%s\n", fits ? "" : "\n", (int)(HELP_COLUMN - (fits ? used : 0)),
                         "", text);
}

/* For one verb, its own example and then the command's lines that use it. */
static void add_examples(fm_buffer *out, const fm_command *command, const fm_verb *verb)
{
    const char *heading = "\nExamples:\n";
    if (verb != NULL && verb->example != NULL) {
        fm_buffer_add_format(out, "%s  %s\n", heading, verb->example);
        heading = "";
    }
    char call[64];
    snprintf(call, sizeof call, "%s %s", command->name, verb == NULL ? "" : verb->name);
    for (fm_span rest = fm_span_of(command->examples), line; fm_span_split(&rest, '\n', &line);) {
        const size_t at = fm_span_search(line, fm_span_of(call));
        if (line.size > 0 &&
            (verb == NULL || (at != FM_NONE && fm_is_space(line.data[at + strlen(call)])))) {
            fm_buffer_add_format(out, "%s  %.*s\n", heading, (int)line.size, line.data);
            heading = "";
        }
    }
}

static void add_verbs(fm_buffer *out, const fm_verb *verbs)
{
    for (const fm_verb *verb = verbs; verb->name != NULL; verb++) {
        if (verb == verbs || verb->heading != NULL) {
            fm_buffer_add_format(out, "\n%s:\n", verb->heading != NULL ? verb->heading : "Verbs");
        }
        const size_t start = out->size;
        fm_span arguments = fm_span_of(verb->arguments);
        arguments.size -= fm_span_ends_with(arguments, "[FILE...]") ? strlen("[FILE...]") : 0;
        fm_buffer_add_format(out, "  %s ", verb->name);
        fm_buffer_add_span(out, fm_span_trim(arguments));
        add_second_column(out, start, verb->summary);
    }
}

static void add_option(fm_buffer *out, const fm_option *option)
{
    const size_t start = out->size;
    if (option->letter != 0) {
        fm_buffer_add_format(out, "  -%c, --%s", option->letter, option->name);
    } else {
        fm_buffer_add_format(out, "      --%s", option->name);
    }
    if (option->argument != NULL) {
        fm_buffer_add_format(out, " %s", option->argument);
    }
    add_second_column(out, start, option->help);
    if (option->choices != NULL) {
        fm_buffer_add_format(out, "%*s(", HELP_COLUMN, "");
        for (const char *const *choice = option->choices; *choice != NULL; choice++) {
            fm_buffer_add_format(out, "%s%s", *choice, choice[1] != NULL ? ", " : ")\n");
        }
    }
}

void fm_add_help(fm_buffer *out, const fm_cli *step)
{
    const fm_command *command = step->command;
    const fm_verb *verb = step->verb;
    fm_catalog catalog;
    fm_catalog_list(&catalog, command, verb);
    if (verb == NULL) {
        fm_buffer_add_format(out, "%s: %s\n", command->name, command->summary);
    } else {
        fm_buffer_add_format(out, "%s %s: %s\n", command->name, verb->name, verb->summary);
    }
    add_examples(out, command, verb);
    if (verb == NULL) {
        fm_buffer_add_format(out, "\nUsage: %s %s\n", command->name, command->arguments);
    } else {
        fm_buffer_add_format(out, "\nUsage: %s %s [OPTION]... %s\n", command->name, verb->name,
                             verb->arguments);
    }
    if (verb == NULL && command->verbs != NULL) {
        add_verbs(out, command->verbs);
    }
    const char *title = NULL;
    for (size_t i = 0; i < catalog.count; i++) {
        const fm_catalog_entry *entry = &catalog.entries[i];
        if (entry->option->help != NULL && fm_catalog_applies(entry, verb)) {
            if (entry->title != title) {
                title = entry->title;
                fm_buffer_add_format(out, "\n%s:\n", title);
            }
            add_option(out, entry->option);
        }
    }
    if (command->add_steps != NULL) {
        fm_buffer_add_text(
            out, "\nThe word 'then' joins steps in one process: any verb of deepmap, "
                 "chunk or shuffle.\nThe input belongs to the first step, and -o to the last.\n");
    }
    if (verb == NULL && command->verbs != NULL) {
        fm_buffer_add_format(out, "\n'%s VERB --help' lists the options of one verb.",
                             command->name);
    }
    fm_buffer_add_format(
        out, "\nSee 'man %s', 'man feedmill' for formats, and 'man feedmill-recipes'.\n",
        command->name);
}
