/*
 * The frame of every command. A command declares its options and verbs in tables; parsing, --help
 * and shell completions all come from those.
 *
 *     typedef struct { fm_cli cli; uint64_t count; } settings;   (fm_cli comes first)
 *
 *     int main(int argc, char **argv)
 *     {
 *         settings all = {.count = 10};
 *         return fm_main(&command, &all.cli, argc, argv);
 *     }
 *
 * fm_main parses into the settings, sets up signals, calls `run`, prints its error or the
 * statistics, and returns the exit code.
 *
 * A command that has `add_steps` is instead a step of a chain, and starts with fm_chain_main. Each
 * step has settings of its own, and one more fm_cli has all that is said of the whole chain.
 */
#ifndef FM_CLI_CLI_H
#define FM_CLI_CLI_H

#include "flow/chain.h"
#include "flow/provenance.h"
#include "random/random.h"
#include "stage/task.h"
#include "text/option.h"

#include <stddef.h>

/* Where in a chain an option may stand. All but the first two kinds are kept for the whole chain.
 */
typedef enum {
    FM_OF_STEP,
    FM_OF_VERB,   /* in a step whose verb lists the option */
    FM_OF_INPUT,  /* in the first step */
    FM_OF_OUTPUT, /* in the last */
    FM_OF_CHAIN,  /* in any */
    FM_OF_STAGES, /* in any whose verb lists it */
} fm_option_scope;

static inline bool fm_is_for_step(fm_option_scope scope)
{
    return scope <= FM_OF_VERB;
}

/* A table of these ends with a zeroed one. */
typedef struct {
    const char *title; /* NULL continues the group before */
    const fm_option *options;
    fm_option_scope scope;
} fm_option_group;

/* Options that commands share, so that they are spelt alike. They set members of fm_cli. */
extern const fm_option fm_input_options[];      /* -f --encoding --max-record */
extern const fm_option fm_list_options[];       /* --files-from */
extern const fm_option fm_bad_record_options[]; /* --bad-records */
extern const fm_option fm_provenance_options[]; /* --source --number */
extern const fm_option fm_line_options[];       /* -z */
extern const fm_option fm_table_options[];      /* -d --header-row --no-header --quoted and so on */
extern const fm_option fm_object_options[];     /* --numbers --null */
extern const fm_option fm_decimal_options[];    /* --decimal-comma */
extern const fm_option fm_file_options[];       /* -o --allow-empty */
extern const fm_option fm_level_options[];      /* --level */
extern const fm_option fm_packing_options[];    /* --codec --types-from and so on */
extern const fm_option fm_format_options[];     /* --to */
extern const fm_option fm_compose_options[];    /* --pretty --columns --spreadsheet */
extern const fm_option fm_seed_options[];       /* -s */
extern const fm_option fm_resource_options[];   /* -S -T */
extern const fm_option fm_job_options[];        /* -j */
extern const fm_option fm_task_options[];       /* --task */
extern const fm_option fm_work_options[];       /* --work --force, for a command with --stage */

typedef struct fm_cli fm_cli;
typedef bool fm_run(fm_cli *cli, fm_error *error);

/* A table of these ends with a zeroed one. List the everyday verbs first. */
typedef struct {
    const char *name;
    const char *arguments; /* for the help, as in "X [FILE...]"; words outside [] are required */
    const char *summary;
    const char *options; /* the long names of its per_verb options, with spaces between */
    fm_run *run;         /* NULL for the command's */
    const void *data;    /* for `run` */
    const char *heading; /* starts a new section of the help */
    const char *example; /* one line, without a newline, for the verb's help; may be NULL */
} fm_verb;

/* What a verb declares for itself. Its options' offsets are in settings of its own. */
typedef struct {
    size_t settings_size;
    const fm_option *tables[2]; /* here and below, any may be NULL */
    const fm_option_rule *rules;
    bool (*note_option)(void *settings, const char *name, fm_error *error);
} fm_verb_options;

typedef struct fm_command {
    const char *name;
    const char *arguments; /* for the help, as in "[OPTION]... [FILE...]" */
    const char *summary;
    const char *examples; /* lines, each ended by a newline */
    const fm_option_group *groups;
    const fm_verb *verbs; /* NULL for none */
    fm_run *run;

    const fm_option_rule *rules;                        /* may be NULL */
    fm_verb_options (*options_of)(const fm_verb *verb); /* may be NULL */

    /* Comes before any file is looked at, and may set the operands from options. May be NULL. */
    fm_run *prepare;

    bool writes_shards; /* -o is a template */

    /* Appends more members to the line of --stats, each after a comma. May be NULL. */
    void (*add_stats)(const fm_cli *cli, fm_buffer *line);

    /* For a step. With the option `alone` it is none, and `run` does its work. */
    size_t settings_size;
    const void *defaults;
    const char *alone;
    bool (*add_steps)(fm_cli *cli, fm_error *error); /* fills cli->steps */
    void (*release)(fm_cli *cli);                    /* may be NULL */
} fm_command;

typedef enum {
    FM_SHELL_NONE,
    FM_SHELL_BASH,
    FM_SHELL_ZSH,
} fm_shell;

enum {
    FM_MOST_OPTIONS = 256, /* of all verbs together */
};

typedef struct {
    const fm_option *option;
    fm_option_scope scope;
    void *target;
} fm_given_option;

typedef struct fm_named_file {
    const fm_option *option;
    const char *text;
    const char **target; /* in the settings, for a side output; NULL for a file that is read */
    struct fm_named_file *next;
} fm_named_file;

struct fm_cli {
    const fm_command *command;
    const fm_command *const *step_commands; /* that may follow `then`, ended by NULL; or NULL */
    fm_cli *whole;                          /* the chain's, or for any other command itself */
    fm_cli *first;                          /* in the whole: its first step, or itself */
    fm_cli *next;                           /* step */
    fm_chain_step *steps[2];                /* made by malloc; the second is mostly NULL */
    void *verb_settings;
    const fm_verb *verb;
    const char *const *arguments; /* the verb's required ones */
    size_t argument_count;
    const char *const *operands; /* all that follow those; also in input.paths */
    size_t operand_count;

    bool operands_are_files; /* though the usage does not end in [FILE...] */
    bool reads_standard_input;
    fm_named_file *named_files;
    fm_file_roles files;

    fm_input input;
    fm_destination destination;
    fm_reporter reporter;
    const char *seed; /* NULL if not given, until fm_cli_random draws one */
    uint64_t buffer_size;
    const char *scratch_folder;
    uint64_t jobs;
    const char *files_from;
    const char *bad_records;
    fm_provenance provenance;
    fm_stage_task task;
    fm_texts json_columns;
    bool quiet;
    bool stats;
    bool progress;
    fm_shell completions;
    bool help;
    bool version;

    fm_given_option given[FM_MOST_OPTIONS];
    size_t given_count;
    char drawn_seed[24];
    fm_arena names; /* in which {task} has been filled */
};

int fm_main(const fm_command *command, fm_cli *cli, int argc, char **argv);

/* `commands` are those that may be steps, ended by NULL. */
int fm_chain_main(const fm_command *command, const fm_command *const *commands, int argc,
                  char **argv);

/* Whether the option with this long name was given to this step, or for the whole chain. */
bool fm_cli_given(const fm_cli *cli, const char *name);

/*
 * Usage errors between options, by long names with spaces between: if `name` is given, then one of
 * `needed` must be too, or none of `excluded` may be.
 */
bool fm_cli_needs(const fm_cli *cli, const char *name, const char *needed, fm_error *error);
bool fm_cli_excludes(const fm_cli *cli, const char *name, const char *excluded, fm_error *error);

/* The table may be NULL. */
bool fm_cli_follows_rules(const fm_cli *cli, const fm_option_rule *rules, fm_error *error);

/* The generator for --seed, or else for a seed from the system, which --stats then shows. */
bool fm_cli_random(fm_cli *cli, uint64_t epoch, fm_random *random, fm_error *error);

static inline const fm_cli *fm_cli_last_step(const fm_cli *whole)
{
    const fm_cli *step = whole->first;
    while (step->next != NULL) {
        step = step->next;
    }
    return step;
}

/* Whether the output is Parquet. */
static inline bool fm_cli_packs(const fm_cli *cli)
{
    return fm_packing_of(cli->destination.path, cli->destination.format) != NULL;
}

/* -S, or else a quarter of what the process may use. */
uint64_t fm_cli_memory(const fm_cli *cli);

/* For a command with --stage: checks the options that go with it, and gives `parts` its default. */
bool fm_cli_check_stage(fm_cli *cli, fm_error *error);

/* Gives the input its share, under --task without --stage. fm_main calls it. */
bool fm_cli_take_share(fm_cli *cli, fm_error *error);

typedef enum {
    FM_NAME_PLAIN, /* of one file; if it has {task}, its folder is made */
    FM_NAME_TEMPLATE,
} fm_name_kind;

/* Fills {task} in an output's name, which may be NULL, under --task without --stage. */
bool fm_cli_fill_task(fm_cli *cli, const char **name, fm_name_kind kind, fm_error *error);

/* Fills {task} in the outputs' names, and refuses files that clash. fm_main calls it. */
bool fm_cli_check_files(fm_cli *cli, fm_error *error);

#endif
