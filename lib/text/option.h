/*
 * Options as rows of a table. Whatever has settings declares its options beside them, and parsing,
 * --help and the shells' completions all come from those rows.
 */
#ifndef FM_TEXT_OPTION_H
#define FM_TEXT_OPTION_H

#include "base/error.h"

typedef struct fm_option fm_option;

/* Reads an option's argument (NULL for a flag) into its target; fails with fm_fail_usage. */
typedef bool fm_option_parser(const fm_option *option, const char *text, void *target,
                              fm_error *error);

/* A table of these ends with a zeroed one. */
struct fm_option {
    const char *name;     /* without the dashes */
    char letter;          /* 0 for none */
    const char *argument; /* its name in the help, such as "FILE"; NULL for a flag */
    fm_option_parser *parse;
    size_t offset;              /* of the target in the settings */
    const char *help;           /* NULL hides the option */
    const char *const *choices; /* for fm_option_choice and completions; ended by NULL */
};

/* An option that may be repeated. The command's frame frees it. */
typedef struct {
    const char **items;
    size_t count;
    size_t capacity;
} fm_texts;

fm_option_parser fm_option_flag;     /* bool */
fm_option_parser fm_option_text;     /* const char *, which must start as NULL */
fm_option_parser fm_option_texts;    /* fm_texts */
fm_option_parser fm_option_count;    /* uint64_t, 0 or more */
fm_option_parser fm_option_positive; /* uint64_t, 1 or more */
fm_option_parser fm_option_size;     /* uint64_t bytes, 1 or more */
fm_option_parser fm_option_number;   /* double */
fm_option_parser fm_option_choice;   /* an enum: 1 for the first choice, and so on */

/* An option that names a file uses one of these, so that no output can be written over it. */
fm_option_parser fm_option_input;       /* as fm_option_text: a file that is read */
fm_option_parser fm_option_inputs;      /* as fm_option_texts: such files, or patterns of them */
fm_option_parser fm_option_side_output; /* as fm_option_text; {task} in it is filled */

/*
 * If the option `name` is given, then one of `needs` must be too, and none of `excludes` may be.
 * Those are long names with spaces between. A table of these ends with a zeroed one.
 */
typedef struct {
    const char *name;
    const char *needs;
    const char *excludes;
    const char *reason; /* may be NULL */
} fm_option_rule;

#endif
