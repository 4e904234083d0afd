#include "format/table/settings.h"

bool fm_table_settings_check(const fm_table_settings *settings, bool any_table, fm_error *error)
{
    if (settings->no_header && settings->header_row != 0) {
        return fm_fail_usage(error, "--no-header and --header-row contradict each other");
    }
    if (settings->no_quoted && (settings->quoted || settings->escape != 0)) {
        return fm_fail_usage(error, "--no-quoted contradicts --quoted and --escape");
    }
    const fm_span separator = fm_separator_span(&settings->separator);
    if (settings->escape != 0 && fm_span_find(separator, settings->escape) != FM_NONE) {
        return fm_fail_usage(error, "--escape cannot be a character of the separator");
    }
    if (settings->comment != 0 && settings->comment == settings->separator.text[0]) {
        return fm_fail_usage(
            error,
            "--comment cannot be the separator, or a row with an empty first cell would be lost");
    }
    if (!any_table && (settings->comment != 0 || settings->escape != 0)) {
        return fm_fail_usage(error, "--comment and --escape are for tables; add -f csv or -f tsv");
    }
    return any_table ||
           !(fm_table_settings_mean_csv(settings) || settings->quoted || settings->no_quoted) ||
           fm_fail_usage(
               error,
               "-d, --header-row, --quoted and --no-quoted are for tables; add -f csv or -f tsv");
}
