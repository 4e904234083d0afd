#include "cli/catalog.h"

static void add_choices(fm_buffer *out, const fm_option *option)
{
    for (const char *const *choice = option->choices; *choice != NULL; choice++) {
        fm_buffer_add_format(out, "%s%s", *choice, choice[1] != NULL ? " " : "");
    }
}

static void add_verb_names(fm_buffer *out, const fm_command *command)
{
    for (const fm_verb *verb = command->verbs; verb->name != NULL; verb++) {
        fm_buffer_add_format(out, "%s%s", verb->name, verb[1].name != NULL ? " " : "");
    }
}

static void add_bash_options(fm_buffer *out, const fm_catalog *catalog, const fm_verb *verb)
{
    fm_buffer_add_format(out, "        %s) words='", verb == NULL ? "*" : verb->name);
    for (size_t i = 0; i < catalog->count; i++) {
        const fm_catalog_entry *entry = &catalog->entries[i];
        if (entry->option->help != NULL && fm_catalog_applies(entry, verb)) {
            fm_buffer_add_format(out, " --%s", entry->option->name);
        }
    }
    fm_buffer_add_text(out, "' ;;\n");
}

/* With nothing to offer, bash falls back on file names. */
static void add_bash(fm_buffer *out, const fm_command *command, const fm_catalog *catalog)
{
    fm_buffer_add_format(out, "_feedmill_%s() {\n    local words=\n    case $3 in\n",
                         command->name);
    for (size_t i = 0; i < catalog->count; i++) {
        const fm_option *option = catalog->entries[i].option;
        if (option->choices != NULL) {
            if (option->letter != 0) {
                fm_buffer_add_format(out, "    -%c | --%s) words='", option->letter, option->name);
            } else {
                fm_buffer_add_format(out, "    --%s) words='", option->name);
            }
            add_choices(out, option);
            fm_buffer_add_text(out, "' ;;\n");
        }
    }
    fm_buffer_add_text(out, "    esac\n");
    if (command->verbs != NULL) {
        fm_buffer_add_text(out, "    [[ $COMP_CWORD == 1 ]] && words='");
        add_verb_names(out, command);
        fm_buffer_add_text(out, "'\n");
    }
    fm_buffer_add_text(out, "    if [[ $2 == -* ]]; then\n        case ${COMP_WORDS[1]} in\n");
    for (const fm_verb *verb = command->verbs; verb != NULL && verb->name != NULL; verb++) {
        add_bash_options(out, catalog, verb);
    }
    add_bash_options(out, catalog, NULL);
    fm_buffer_add_format(out,
                         "        esac\n    fi\n"
                         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                         "complete -o default -F _feedmill_%s %s\n",
                         command->name, command->name);
}

static void add_zsh_text(fm_buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        if (*text == '\'') {
            fm_buffer_add_text(out, "'\\'");
        }
        fm_buffer_add(out, "\\", strchr("[]:\\", *text) != NULL);
        fm_buffer_add_byte(out, *text);
    }
}

static void add_zsh_option(fm_buffer *out, const fm_option *option)
{
    const bool takes = option->argument != NULL;
    fm_buffer_add_text(out, option->parse == fm_option_texts ? "    '*'" : "    ");
    if (option->letter != 0) {
        fm_buffer_add_format(out, "{-%c%s,--%s%s}'[", option->letter, takes ? "+" : "",
                             option->name, takes ? "=" : "");
    } else {
        fm_buffer_add_format(out, "'--%s%s[", option->name, takes ? "=" : "");
    }
    add_zsh_text(out, option->help);
    fm_buffer_add_byte(out, ']');
    if (takes) {
        fm_buffer_add_byte(out, ':');
        add_zsh_text(out, option->argument);
        if (option->choices != NULL) {
            fm_buffer_add_text(out, ":(");
            add_choices(out, option);
            fm_buffer_add_byte(out, ')');
        } else {
            fm_buffer_add_text(out, ":_files");
        }
    }
    fm_buffer_add_text(out, "' \\\n");
}

static void add_zsh(fm_buffer *out, const fm_command *command, const fm_catalog *catalog)
{
    fm_buffer_add_format(out, "#compdef %s\n_arguments -s -S \\\n", command->name);
    for (size_t i = 0; i < catalog->count; i++) {
        if (catalog->entries[i].option->help != NULL) {
            add_zsh_option(out, catalog->entries[i].option);
        }
    }
    if (command->verbs != NULL) {
        fm_buffer_add_text(out, "    '1:verb:(");
        add_verb_names(out, command);
        fm_buffer_add_text(out, ")' \\\n");
    }
    fm_buffer_add_text(out, "    '*:file:_files'\n");
}

void fm_add_completions(fm_buffer *out, fm_shell shell, const fm_command *command,
                        const fm_catalog *catalog)
{
    if (shell == FM_SHELL_BASH) {
        add_bash(out, command, catalog);
    } else {
        add_zsh(out, command, catalog);
    }
}
