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

typedef struct {
    int argc;
    char **argv;
    fm_catalog catalog;
    getopt_tables tables;
} parser;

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

static const fm_catalog_entry *entry_for(const fm_catalog *catalog, int code)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const fm_option *option = catalog->entries[i].option;
        if (code == FIRST_LONG + (int)i || (option->letter != 0 && code == option->letter)) {
            return &catalog->entries[i];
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

static void note_given(fm_cli *cli, const fm_catalog_entry *entry, void *target)
{
    for (size_t i = 0; i < cli->given_count; i++) {
        if (cli->given[i].option == entry->option) {
            return;
        }
    }
    cli->given[cli->given_count++] = (fm_given_option){entry->option, entry->scope, target};
}

static bool differ_only_in_digits(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    const bool differ = strcmp(a, b) != 0;
    while (*a != '\0' && (*a == *b || (fm_is_digit(*a) && fm_is_digit(*b)))) {
        a += FM_MAX(strspn(a, digits), (size_t)1);
        b += FM_MAX(strspn(b, digits), (size_t)1);
    }
    return differ && *a == *b;
}

/* The shell gives an option the first file of a pattern, and makes inputs of the others. */
static bool check_pattern(const parser *self, const fm_option *option, fm_error *error)
{
    const char *next = self->argv[optind];
    return option->parse != fm_option_inputs || next == NULL || optarg != self->argv[optind - 1] ||
           !differ_only_in_digits(optarg, next) ||
           fm_fail_usage(error,
                         "'%s' would be read as input, though it looks like another file for --%s; "
                         "put a pattern in quotes or repeat the option, or else put -- before the "
                         "input",
                         FM_SHOW_TEXT(next), option->name);
}

static bool refuse_for_verb(const fm_cli *cli, fm_span option, fm_error *error)
{
    return fm_fail_usage(error, "%s does not take --%s; see '%s %s --help'", cli->verb->name,
                         FM_SHOW(option), cli->command->name, cli->verb->name);
}

static bool take_option(const parser *self, fm_cli *cli, int code, fm_error *error)
{
    const fm_catalog *catalog = &self->catalog;
    const fm_catalog_entry *entry = entry_for(catalog, code == '?' || code == ':' ? optopt : code);
    if (entry == NULL) {
        return fm_fail_usage(error, "unknown option '-%c'", optopt);
    }
    const fm_option *option = entry->option;
    if (code == '?') {
        return fm_fail_usage(error, "--%s takes no argument", option->name);
    }
    if (code == ':') {
        return fm_fail_usage(error, "--%s needs an argument: %s", option->name, option->argument);
    }
    if (cli->verb != NULL && !fm_catalog_applies(entry, cli->verb)) {
        return refuse_for_verb(cli, fm_span_of(option->name), error);
    }
    if (entry->scope == FM_OF_INPUT && cli != cli->whole->first) {
        return fm_fail_usage(error, "--%s says how to read the input; give it to the first step",
                             option->name);
    }
    void *settings = entry->is_verbs                ? cli->verb_settings
                     : fm_is_for_step(entry->scope) ? cli
                                                    : cli->whole;
    void *target = (char *)settings + option->offset;
    note_given(cli, entry, target);
    if (!fm_is_for_step(entry->scope)) {
        note_given(cli->whole, entry, target);
    }
    const fm_verb_options own =
        cli->verb_settings != NULL ? cli->command->options_of(cli->verb) : (fm_verb_options){0};
    return check_pattern(self, option, error) && option->parse(option, optarg, target, error) &&
           fm_cli_note_file(cli->whole, option, optarg, target, error) &&
           (own.note_option == NULL || own.note_option(cli->verb_settings, option->name, error));
}

static bool is_operand(const char *word)
{
    return word[0] != '-' || word[1] == '\0' || fm_is_digit(word[1]) ||
           (word[1] == '.' && fm_is_digit(word[2])) || strcmp(word, "-Infinity") == 0;
}

static size_t count_arguments(const fm_verb *verb)
{
    size_t count = 0;
    fm_span word;
    for (fm_span rest = fm_span_of(verb == NULL ? "" : verb->arguments);
         fm_span_split(&rest, ' ', &word) && word.size > 0 && word.data[0] != '[';) {
        count++;
    }
    return count;
}

static bool take_arguments(fm_cli *cli, fm_error *error)
{
    const fm_verb *verb = cli->verb;
    fm_span rest = fm_span_of(verb->arguments);
    cli->arguments = cli->operands;
    for (; cli->argument_count < count_arguments(verb); cli->argument_count++) {
        fm_span word;
        fm_span_split(&rest, ' ', &word);
        if (cli->operand_count == 0) {
            return fm_fail_usage(error, "%s needs %s", verb->name, FM_SHOW(word));
        }
        cli->operands++;
        cli->operand_count--;
    }
    return strchr(verb->arguments, '[') != NULL || cli->operand_count == 0 ||
           fm_fail_usage(error, "%s has no use for '%s'", verb->name, cli->operands[0]);
}

static bool take_verb(fm_cli *cli, const char *name, fm_error *error)
{
    const fm_command *command = cli->command;
    fm_spelling spelling = {.word = fm_span_of(name)};
    for (const fm_verb *verb = command->verbs; verb->name != NULL; verb++) {
        if (strcmp(verb->name, name) == 0) {
            cli->verb = verb;
            return command->options_of == NULL ||
                   (cli->verb_settings =
                        fm_allocate(1, command->options_of(verb).settings_size, error)) != NULL;
        }
        fm_spelling_offer(&spelling, fm_span_of(verb->name));
    }
    fm_fail_usage(error, "unknown verb '%s'", FM_SHOW(spelling.word));
    fm_spelling_suggest(&spelling, error);
    return false;
}

/* The place of the first operand, or `argc`. Any verb's options may stand before it. */
static int find_verb(parser *self, const fm_command *command)
{
    if (optind < self->argc && !is_operand(self->argv[optind])) {
        self->catalog.count = 0;
        fm_catalog_add_all(&self->catalog, command);
        make_tables(&self->tables, &self->catalog);
    }
    const int start = optind;
    while (optind < self->argc && !is_operand(self->argv[optind]) &&
           getopt_long(self->argc, self->argv, self->tables.letters, self->tables.longs, NULL) !=
               -1) {
    }
    const int place = optind;
    optind = start;
    return place;
}

static bool check_name(const fm_cli *cli, const fm_catalog *catalog, const char *word,
                       fm_error *error)
{
    if (word[1] != '-' || check_long_name(catalog, word, error)) {
        return true;
    }
    const fm_span name = {word + 2, strcspn(word + 2, "=")};
    fm_catalog all = {.count = 0};
    fm_catalog_add_all(&all, cli->command);
    return cli->verb != NULL && fm_catalog_find(&all, name) != NULL &&
           refuse_for_verb(cli, name, error);
}

/* The word `then` ends a step, unless the verb still needs an argument. */
static bool take_words(parser *self, fm_cli *cli, int verb_place, bool *goes_on, fm_error *error)
{
    char **operands = self->argv + optind;
    bool only_operands = false;
    cli->operands = (const char *const *)operands;
    fm_catalog_list(&self->catalog, cli->command, cli->verb);
    make_tables(&self->tables, &self->catalog);
    while (optind < self->argc && !*goes_on) {
        char *word = self->argv[optind];
        if (only_operands || is_operand(word)) {
            *goes_on = cli != cli->whole && optind > verb_place && strcmp(word, "then") == 0 &&
                       cli->operand_count >= count_arguments(cli->verb);
            if (optind++ != verb_place && !*goes_on) {
                operands[cli->operand_count++] = word;
            }
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
            optind++;
        } else if (!check_name(cli, &self->catalog, word, error) ||
                   !take_option(self, cli,
                                getopt_long(self->argc, self->argv, self->tables.letters,
                                            self->tables.longs, NULL),
                                error)) {
            return false;
        }
    }
    return true;
}

static bool parse_step(parser *self, fm_cli *cli, bool *goes_on, fm_error *error)
{
    const fm_command *command = cli->command;
    const int verb_place = command->verbs != NULL ? find_verb(self, command) : 0;
    const bool has_verb = command->verbs != NULL && verb_place < self->argc;
    if ((has_verb && !take_verb(cli, self->argv[verb_place], error)) ||
        !take_words(self, cli, verb_place, goes_on, error)) {
        return false;
    }
    return command->verbs == NULL || fm_cli_only_prints(cli->whole) ||
           (has_verb ? take_arguments(cli, error)
                     : fm_fail_usage(error, "a verb must come first, such as '%s'",
                                     command->verbs->name));
}

static bool add_step(fm_cli *whole, const fm_command *command, fm_cli **place, fm_error *error)
{
    fm_cli *step = *place = calloc(1, command->settings_size);
    if (step == NULL) {
        return fm_fail_memory(error);
    }
    if (command->defaults != NULL) {
        memcpy(step, command->defaults, command->settings_size);
    }
    step->command = command;
    step->whole = whole;
    return true;
}

/* A command's name is taken off the words. Any other word is a verb, of the one that has those. */
static const fm_command *command_after_then(const parser *self, const fm_cli *whole)
{
    const fm_command *with_verbs = NULL;
    for (const fm_command *const *command = whole->step_commands; *command != NULL; command++) {
        if (strcmp((*command)->name, self->argv[optind]) == 0) {
            optind++;
            return *command;
        }
        with_verbs = (*command)->verbs != NULL ? *command : with_verbs;
    }
    return with_verbs;
}

static bool check_place(const fm_cli *step, bool is_last, fm_error *error)
{
    const char *alone = step->command->alone;
    if (step != step->whole->first && step->operand_count > 0) {
        return fm_fail_usage(error, "'%s' cannot be read here; name the input in the first step",
                             FM_SHOW_TEXT(step->operands[0]));
    }
    if ((step != step->whole->first || !is_last) && alone != NULL && fm_cli_given(step, alone)) {
        return fm_fail_usage(error, "--%s cannot be used in a chain; run that step alone", alone);
    }
    for (size_t i = 0; !is_last && i < step->given_count; i++) {
        if (step->given[i].scope == FM_OF_OUTPUT) {
            return fm_fail_usage(error,
                                 "--%s says how to write the output; give it to the last step",
                                 step->given[i].option->name);
        }
    }
    return true;
}

bool fm_parse_command_line(fm_cli *cli, int argc, char **argv, fm_error *error)
{
    parser self;
    self.argc = argc;
    self.argv = argv;
    bool goes_on = false;
    cli->whole = cli;
    if (cli->step_commands == NULL) {
        cli->first = cli;
        return parse_step(&self, cli, &goes_on, error);
    }
    const fm_command *command = cli->command;
    size_t count = 0;
    for (fm_cli **place = &cli->first; add_step(cli, command, place, error);
         place = &(*place)->next) {
        goes_on = false;
        if (!parse_step(&self, *place, &goes_on, error) || !check_place(*place, !goes_on, error)) {
            break;
        }
        if (!goes_on) {
            return true;
        }
        if (optind == argc || !is_operand(argv[optind])) {
            return fm_fail_usage(error, "'then' needs a verb, chunk or shuffle after it; a file of "
                                        "that name is ./then");
        }
        if (++count == FM_MOST_STEPS / FM_COUNT(cli->steps)) {
            return fm_fail_usage(error, "a chain has at most %zu steps; use a pipe", count);
        }
        command = command_after_then(&self, cli);
    }
    return false;
}
