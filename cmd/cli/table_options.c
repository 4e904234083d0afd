/* The options that say how to read tables. */
#include "cli/cli.h"

static bool parse_separator(const fm_option *option, const char *text, void *target,
                            fm_error *error)
{
    const fm_span given =
        fm_span_of(strcmp(text, "\\t") == 0 || strcmp(text, "tab") == 0 ? "\t" : text);
    if (given.size == 0 || given.size > FM_LONGEST_SEPARATOR || strpbrk(text, "\"\r\n") != NULL) {
        return fm_fail_usage(
            error, "--%s needs 1 to %d bytes with no quote or line end, or 'tab', not '%s'",
            option->name, FM_LONGEST_SEPARATOR, FM_SHOW(given));
    }
    fm_separator *separator = target;
    *separator = (fm_separator){.size = (uint8_t)given.size};
    memcpy(separator->text, given.data, given.size);
    return true;
}

static bool parse_mark(const fm_option *option, const char *text, void *target, fm_error *error)
{
    *(char *)target = text[0];
    return (strlen(text) == 1 && text[0] > ' ' && text[0] <= '~' && text[0] != '"') ||
           fm_fail_usage(error,
                         "--%s needs one ASCII character other than a quote or a space, not '%s'",
                         option->name, FM_SHOW_TEXT(text));
}

static bool parse_null(const fm_option *option, const char *text, void *target, fm_error *error)
{
    fm_table_settings *settings = target;
    if (settings->null_count == FM_MOST_NULLS) {
        return fm_fail_usage(error, "--%s can be given at most %d times", option->name,
                             FM_MOST_NULLS);
    }
    settings->nulls[settings->null_count++] = text;
    return true;
}

#define AT(member) offsetof(fm_cli, input.table.member)

const fm_option fm_table_options[] = {
    {"delimiter", 'd', "TEXT", parse_separator, AT(separator),
     "the separator of cells (default: found from the rows)", NULL},
    {"header-row", 0, "N", fm_option_positive, AT(header_row),
     "the header is on line N; skip what is above it", NULL},
    {"no-header", 0, NULL, fm_option_flag, AT(no_header),
     "the first row is data; columns are 1, 2, ...", NULL},
    {"quoted", 0, NULL, fm_option_flag, AT(quoted), "TSV cells may be quoted, as in CSV", NULL},
    {"no-quoted", 0, NULL, fm_option_flag, AT(no_quoted), "quotes in a table are text", NULL},
    {"comment", 0, "CHAR", parse_mark, AT(comment), "skip a table's lines that start with CHAR",
     NULL},
    {"escape", 0, "CHAR", parse_mark, AT(escape), "in quoted cells, CHAR stands before a quote",
     NULL},
    {0},
};

const fm_option fm_decimal_options[] = {
    {"decimal-comma", 0, NULL, fm_option_flag, AT(decimal_comma),
     "numbers in cells are written as 23,5", NULL},
    {0},
};

const fm_option fm_object_options[] = {
    {"numbers", 0, NULL, fm_option_flag, AT(numbers),
     "cells and lines that are JSON numbers become numbers", NULL},
    {"null", 0, "TEXT", parse_null, offsetof(fm_cli, input.table),
     "a cell that holds TEXT is null; may be repeated", NULL},
    {0},
};
