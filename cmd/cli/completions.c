#include "cli/catalog.h"

static void add_choices(fm_buffer *out, const fm_option *option)
{
    for (const char *const *choice = option->choices; *choice != NULL; choice++) {
        fm_buffer_add_format(out, "%s%s", *choice, choice[1] != NULL ? " " : "");
    }
}

static void add_verb_names(fm_buffer *out, const fm_command *command)
{
    for (const fm_verb *verb = command->verbs; verb != NULL && verb->name != NULL; verb++) {
        fm_buffer_add_format(out, " %s", verb->name);
    }
}

/* What may follow `then`. */
static void add_step_names(fm_buffer *out, const fm_command *const *commands)
{
    for (; *commands != NULL; commands++) {
        if ((*commands)->verbs == NULL) {
            fm_buffer_add_format(out, " %s", (*commands)->name);
        }
        add_verb_names(out, *commands);
    }
}

static void add_bash_options(fm_buffer *out, const char *label, const fm_command *command,
                             const fm_verb *verb)
{
    fm_catalog catalog;
    fm_catalog_list(&catalog, command, verb);
    fm_buffer_add_format(out, "        %s) words='", label);
    for (size_t i = 0; i < catalog.count; i++) {
        const fm_catalog_entry *entry = &catalog.entries[i];
        if (entry->option->help != NULL && fm_catalog_applies(entry, verb)) {
            fm_buffer_add_format(out, " --%s", entry->option->name);
        }
    }
    fm_buffer_add_text(out, "' ;;\n");
}

static void add_bash_choices(fm_buffer *out, const fm_catalog *catalog)
{
    fm_buffer_add_text(out, "    case $3 in\n");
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
}

/* With nothing to offer, bash falls back on file names. */
static void add_bash(fm_buffer *out, const fm_cli *whole, const fm_catalog *catalog)
{
    const fm_command *command = whole->command;
    const fm_command *const alone[] = {command, NULL};
    fm_buffer_add_format(out, "_feedmill_%s() {\n    local words= step=%s i\n", command->name,
                         command->verbs != NULL ? "${COMP_WORDS[1]}" : "");
    add_bash_choices(out, catalog);
    if (command->verbs != NULL) {
        fm_buffer_add_text(out, "    [[ $COMP_CWORD == 1 ]] && words='");
        add_verb_names(out, command);
        fm_buffer_add_text(out, "'\n");
    }
    if (whole->step_commands != NULL) {
        fm_buffer_add_text(
            out, "    for ((i = 1; i < COMP_CWORD; i++)); do\n"
                 "        [[ ${COMP_WORDS[i]} == then ]] && step=${COMP_WORDS[i + 1]}\n"
                 "    done\n"
                 "    [[ -z $words && $2 == th* && -z $(compgen -f -- \"$2\") ]] && words=then\n"
                 "    [[ $3 == then ]] && words='");
        add_step_names(out, whole->step_commands);
        fm_buffer_add_text(out, "'\n");
    }
    fm_buffer_add_text(out, "    if [[ $2 == -* ]]; then\n        case $step in\n");
    for (const fm_command *const *each = whole->step_commands != NULL ? whole->step_commands
                                                                      : alone;
         *each != NULL; each++) {
        for (const fm_verb *verb = (*each)->verbs; verb != NULL && verb->name != NULL; verb++) {
            add_bash_options(out, verb->name, *each, verb);
        }
        add_bash_options(out, (*each)->name, *each, NULL);
    }
    add_bash_options(out, "*", command, NULL);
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

static void add_zsh_option(fm_buffer *out, const fm_option *option, bool has_steps)
{
    const bool repeats = has_steps || fm_option_collects(option);
    const bool takes = option->argument != NULL;
    fm_buffer_add_text(out, repeats ? "    '*'" : "    ");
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

static void add_zsh(fm_buffer *out, const fm_cli *whole, const fm_catalog *catalog)
{
    const fm_command *command = whole->command;
    const bool has_steps = whole->step_commands != NULL;
    fm_buffer_add_format(out, "#compdef %s\n", command->name);
    if (has_steps) {
        fm_buffer_add_text(out, "if [[ $words[CURRENT-1] == then ]]; then\n    compadd --");
        add_step_names(out, whole->step_commands);
        fm_buffer_add_text(out, "\n    return\nfi\n[[ $PREFIX == th* ]] && compadd then\n");
    }
    fm_buffer_add_text(out, "_arguments -s -S \\\n");
    for (size_t i = 0; i < catalog->count; i++) {
        if (catalog->entries[i].option->help != NULL) {
            add_zsh_option(out, catalog->entries[i].option, has_steps);
        }
    }
    if (command->verbs != NULL) {
        fm_buffer_add_text(out, "    '1:verb:(");
        add_verb_names(out, command);
        fm_buffer_add_text(out, ")' \\\n");
    }
    fm_buffer_add_text(out, "    '*:file:_files'\n");
}

void fm_add_completions(fm_buffer *out, const fm_cli *whole)
{
    fm_catalog catalog = {.count = 0};
    fm_catalog_add_all(&catalog, whole->command);
    for (const fm_command *const *each = whole->step_commands; each != NULL && *each != NULL;
         each++) {
        fm_catalog_add_all(&catalog, *each);
    }
    (whole->completions == FM_SHELL_BASH ? add_bash : add_zsh)(out, whole, &catalog);
}
