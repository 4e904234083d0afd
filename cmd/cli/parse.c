/* From the command line to a command's settings, through getopt_long. */
#include "cli/catalog.h"

#include "text/spelling.h"

#include <getopt.h>

enum {
    FIRST_LONG = 256, /* getopt_long gives this plus the place in the catalog */
};

typedef struct {
    struct option longs[FM_MOST_OPTIONS + 1];
    char letters[2 * FM_MOST_OPTIONS + 3];
} getopt_tables;

static void make_tables(getopt_tables *tables, const fm_catalog *catalog)
{
    *tables = (getopt_tables){.letters = "+:"};
    char *letter = tables->letters + strlen(tables->letters);
    for (size_t i = 0; i < catalog->count; i++) {
        const fm_option *option = catalog->entries[i].option;
        const int argument = option->argument != NULL ? required_argument : no_argument;
        tables->longs[i] = (struct option){option->name, argument, NULL, FIRST_LONG + (int)i};
        if (option->letter != 0) {
            *letter++ = option->letter;
            if (option->argument != NULL) {
                *letter++ = ':';
            }
        }
    }
}

static const fm_option *option_for(const fm_catalog *catalog, int code)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const fm_option *option = catalog->entries[i].option;
        if (code == FIRST_LONG + (int)i || (option->letter != 0 && code == option->letter)) {
            return option;
        }
    }
    return NULL;
}

/* An abbreviation is refused: a later release could make it ambiguous and break a script. */
static bool check_long_name(const fm_catalog *catalog, const char *word, fm_error *error)
{
    const fm_span name = {word + 2, strcspn(word + 2, "=")};
    const char *completed = NULL;
    fm_spelling spelling = {.word = name};
    for (size_t i = 0; i < catalog->count; i++) {
        const fm_option *option = catalog->entries[i].option;
        if (fm_span_is(name, option->name)) {
            return true;
        }
        if (option->help != NULL) {
            fm_spelling_offer(&spelling, fm_span_of(option->name));
            if (completed == NULL && strncmp(option->name, name.data, name.size) == 0) {
                completed = option->name;
            }
        }
    }
    fm_fail_usage(error, "unknown option '--%s'", FM_SHOW(name));
    if (completed != NULL || fm_spelling_is_close(&spelling)) {
        fm_error_append(error, "; did you mean '--%s'?",
                        completed != NULL ? completed : spelling.nearest.data);
    }
    return false;
}

static bool take_option(fm_cli *cli, const fm_catalog *catalog, int code, fm_error *error)
{
    const fm_option *option = option_for(catalog, code == '?' || code == ':' ? optopt : code);
    if (option == NULL) {
        return fm_fail_usage(error, "unknown option '-%c'", optopt);
    }
    if (code == '?') {
        return fm_fail_usage(error, "--%s takes no argument", option->name);
    }
    if (code == ':') {
        return fm_fail_usage(error, "--%s needs an argument: %s", option->name, option->argument);
    }
    if (!fm_cli_given(cli, option->name)) {
        cli->given[cli->given_count++] = option;
    }
    void *target = (char *)cli + option->offset;
    return option->parse(option, optarg, target, error) &&
           fm_cli_note_file(cli, option, optarg, target, error) &&
           (cli->command->note_option == NULL || cli->command->note_option(cli, option, error));
}

static bool is_operand(const char *word)
{
    return word[0] != '-' || word[1] == '\0' || fm_is_digit(word[1]) ||
           (word[1] == '.' && fm_is_digit(word[2])) || strcmp(word, "-Infinity") == 0;
}

static bool find_verb(fm_cli *cli, const char *name, fm_error *error)
{
    fm_spelling spelling = {.word = fm_span_of(name)};
    for (const fm_verb *verb = cli->command->verbs; verb->name != NULL; verb++) {
        if (strcmp(verb->name, name) == 0) {
            cli->verb = verb;
            return true;
        }
        fm_spelling_offer(&spelling, fm_span_of(verb->name));
    }
    fm_fail_usage(error, "unknown verb '%s'", FM_SHOW(spelling.word));
    fm_spelling_suggest(&spelling, error);
    return false;
}

static void drop_operands(fm_cli *cli, size_t count)
{
    cli->operands += count;
    cli->operand_count -= count;
}

static bool take_arguments(fm_cli *cli, fm_error *error)
{
    const fm_verb *verb = cli->verb;
    bool takes_more = false;
    fm_span word;
    cli->arguments = cli->operands;
    for (fm_span rest = fm_span_of(verb->arguments);
         !takes_more && fm_span_split(&rest, ' ', &word) && word.size > 0;) {
        takes_more = word.data[0] == '[';
        if (!takes_more && cli->operand_count == 0) {
            return fm_fail_usage(error, "%s needs %s", verb->name, FM_SHOW(word));
        }
        cli->argument_count += !takes_more;
        drop_operands(cli, !takes_more);
    }
    return takes_more || cli->operand_count == 0 ||
           fm_fail_usage(error, "%s has no use for '%s'", verb->name, cli->operands[0]);
}

static bool take_verb(fm_cli *cli, const fm_catalog *catalog, fm_error *error)
{
    const bool only_prints = cli->help || cli->version || cli->completions != FM_SHELL_NONE;
    if (cli->operand_count == 0) {
        return only_prints || fm_fail_usage(error, "a verb must come first, such as '%s'",
                                            cli->command->verbs->name);
    }
    if (!find_verb(cli, cli->operands[0], error)) {
        return false;
    }
    drop_operands(cli, 1);
    for (size_t i = 0; !only_prints && i < catalog->count; i++) {
        const char *name = catalog->entries[i].option->name;
        if (fm_cli_given(cli, name) && !fm_catalog_applies(&catalog->entries[i], cli->verb)) {
            return fm_fail_usage(error, "%s does not take --%s", cli->verb->name, name);
        }
    }
    return only_prints || take_arguments(cli, error);
}

bool fm_parse_command_line(fm_cli *cli, const fm_catalog *catalog, int argc, char **argv,
                           fm_error *error)
{
    getopt_tables tables;
    make_tables(&tables, catalog);
    bool only_operands = false;
    while (optind < argc) {
        char *word = argv[optind];
        if (only_operands || is_operand(word)) {
            argv[1 + cli->operand_count++] = word;
            optind++;
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
            optind++;
        } else if ((word[1] == '-' && !check_long_name(catalog, word, error)) ||
                   !take_option(cli, catalog,
                                getopt_long(argc, argv, tables.letters, tables.longs, NULL),
                                error)) {
            return false;
        }
    }
    cli->operands = (const char *const *)argv + 1;
    return cli->command->verbs == NULL || take_verb(cli, catalog, error);
}

static bool is_given(const fm_cli *cli, fm_span name)
{
    for (size_t i = 0; i < cli->given_count; i++) {
        if (fm_span_is(name, cli->given[i]->name)) {
            return true;
        }
    }
    return false;
}

bool fm_cli_given(const fm_cli *cli, const char *name)
{
    return is_given(cli, fm_span_of(name));
}

static bool find_given(const fm_cli *cli, const char *names, fm_span *name)
{
    for (fm_span rest = fm_span_of(names); fm_span_split(&rest, ' ', name);) {
        if (is_given(cli, *name)) {
            return true;
        }
    }
    return false;
}

bool fm_cli_needs(const fm_cli *cli, const char *name, const char *needed, fm_error *error)
{
    fm_span other;
    if (!fm_cli_given(cli, name) || find_given(cli, needed, &other)) {
        return true;
    }
    fm_fail_usage(error, "--%s needs", name);
    for (fm_span rest = fm_span_of(needed); fm_span_split(&rest, ' ', &other);) {
        fm_error_append(error, "%s --%s", other.data == needed ? "" : " or", FM_SHOW(other));
    }
    return false;
}

bool fm_cli_excludes(const fm_cli *cli, const char *name, const char *excluded, fm_error *error)
{
    fm_span other;
    return !fm_cli_given(cli, name) || !find_given(cli, excluded, &other) ||
           fm_fail_usage(error, "--%s cannot be used with --%s", name, FM_SHOW(other));
}
