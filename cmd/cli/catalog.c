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

static void add_group(fm_catalog *catalog, const fm_option_group *group, const char *title)
{
    for (const fm_option *option = group->options; option->name != NULL; option++) {
        assert(catalog->count < FM_MOST_OPTIONS);
        catalog->entries[catalog->count++] = (fm_catalog_entry){option, title, group->per_verb};
    }
}

void fm_catalog_list(fm_catalog *catalog, const fm_command *command)
{
    const char *title = "Options";
    catalog->count = 0;
    for (const fm_option_group *group = command->groups; group->options != NULL; group++) {
        title = group->title != NULL ? group->title : title;
        add_group(catalog, group, title);
    }
    add_group(catalog, &(fm_option_group){.options = general_options}, "General");
}

bool fm_catalog_applies(const fm_catalog_entry *entry, const fm_verb *verb)
{
    if (verb == NULL || !entry->per_verb) {
        return true;
    }
    fm_span name;
    for (fm_span rest = fm_span_of(verb->options == NULL ? "" : verb->options);
         fm_span_split(&rest, ' ', &name);) {
        if (fm_span_is(name, entry->option->name)) {
            return true;
        }
    }
    return false;
}
