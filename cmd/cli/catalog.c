#include "cli/catalog.h"

#include <assert.h>

#define AT(member) offsetof(fm_cli, member)

static const char *const shells[] = {"bash", "zsh", NULL};

static const fm_option general_options[] = {
    {"quiet", 'q', NULL, fm_option_flag, AT(quiet), "no notes, warnings or progress", NULL},
    {"progress", 0, NULL, fm_option_flag, AT(progress), "show progress even off a terminal", NULL},
    {"stats", 0, NULL, fm_option_flag, AT(stats), "end with a JSON line of totals on stderr", NULL},
    {"completions", 0, "SHELL", fm_option_choice, AT(completions), "print a completion script",
     shells},
    {"help", 'h', NULL, fm_option_flag, AT(help), "print this help", NULL},
    {"version", 0, NULL, fm_option_flag, AT(version), "print the version", NULL},
    {0},
};

const fm_catalog_entry *fm_catalog_find(const fm_catalog *catalog, fm_span name)
{
    for (size_t i = 0; i < catalog->count; i++) {
        if (fm_span_is(name, catalog->entries[i].option->name)) {
            return &catalog->entries[i];
        }
    }
    return NULL;
}

/* Only the first `known` entries can have one of the table's names. */
static void add_table(fm_catalog *catalog, const fm_option *table, fm_catalog_entry entry,
                      size_t known)
{
    for (entry.option = table; table != NULL && entry.option->name != NULL; entry.option++) {
        size_t same = 0;
        while (same < known &&
               strcmp(catalog->entries[same].option->name, entry.option->name) != 0) {
            same++;
        }
        if (same == known) {
            assert(catalog->count < FM_MOST_OPTIONS);
            catalog->entries[catalog->count++] = entry;
        }
    }
}

static void add_own(fm_catalog *catalog, const fm_command *command, const fm_verb *verb)
{
    if (verb != NULL && command->options_of != NULL) {
        const fm_verb_options own = command->options_of(verb);
        const size_t known = catalog->count;
        for (size_t i = 0; i < FM_COUNT(own.tables); i++) {
            add_table(catalog, own.tables[i],
                      (fm_catalog_entry){.title = command->groups->title, .is_verbs = true}, known);
        }
    }
}

static void add_shared(fm_catalog *catalog, const fm_command *command)
{
    const size_t known = catalog->count;
    const char *title = "Options";
    for (const fm_option_group *group = command->groups; group->options != NULL; group++) {
        title = group->title != NULL ? group->title : title;
        add_table(catalog, group->options, (fm_catalog_entry){NULL, title, false, group->scope},
                  known);
    }
    add_table(catalog, general_options,
              (fm_catalog_entry){.title = "General", .scope = FM_OF_CHAIN}, known);
}

void fm_catalog_list(fm_catalog *catalog, const fm_command *command, const fm_verb *verb)
{
    catalog->count = 0;
    add_own(catalog, command, verb);
    add_shared(catalog, command);
}

void fm_catalog_add_all(fm_catalog *catalog, const fm_command *command)
{
    add_shared(catalog, command);
    for (const fm_verb *verb = command->verbs; verb != NULL && verb->name != NULL; verb++) {
        add_own(catalog, command, verb);
    }
}

bool fm_catalog_applies(const fm_catalog_entry *entry, const fm_verb *verb)
{
    return verb == NULL || (entry->scope != FM_OF_VERB && entry->scope != FM_OF_STAGES) ||
           (verb->options != NULL &&
            fm_span_is_among(fm_span_of(entry->option->name), verb->options));
}
