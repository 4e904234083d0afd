#include "format/input.h"

#include "text/number.h"

/* A format with types shows in its bytes, so a file that shows nothing has its records as text. */
static fm_format as_text(fm_format format)
{
    return fm_format_methods_of(format)->has_types ? FM_FORMAT_JSONL : format;
}

/* An option that only one format has says which is meant better than a command's default does. */
fm_format fm_input_default_format(const fm_input *input)
{
    fm_format format = FM_FORMAT_UNKNOWN;
    for (size_t i = 0; input->passes_through && i < input->path_count && !format; i++) {
        format = fm_format_of_name(input->paths[i]);
    }
    format = format ? format : fm_format_of_name(input->output_path);
    if (format != FM_FORMAT_UNKNOWN) {
        return as_text(format);
    }
    if (input->zero_terminated) {
        return FM_FORMAT_LINES;
    }
    if (fm_table_settings_mean_csv(&input->table)) {
        return FM_FORMAT_CSV;
    }
    if (input->table.quoted || input->table.no_quoted) {
        return FM_FORMAT_TSV;
    }
    return input->skips_bad &&
                   (input->fallback == FM_FORMAT_JSON || input->fallback == FM_FORMAT_LINES)
               ? FM_FORMAT_JSONL
               : as_text(input->fallback);
}

fm_format fm_input_format(const fm_input *input, size_t index, fm_format default_format)
{
    const char *path = fm_input_path(input, index);
    fm_format format = input->format ? input->format : fm_format_of_name(path);
    format = format ? format : fm_format_of_pipe(path);
    return format ? format : default_format;
}

void fm_suggest_format(const fm_input *input, fm_span record, fm_error *error)
{
    if (!fm_span_starts_with(record, "{") && !fm_span_starts_with(record, "[")) {
        fm_error_append(error, "; %s",
                        input->not_json_advice != NULL
                            ? input->not_json_advice
                            : "if the input is not JSON, use -f csv, -f tsv or -f lines");
    }
}

bool fm_refuse_changed_file(const char *source, fm_error *error)
{
    return fm_fail_at(
        error, source, 0,
        "shrank or changed while it was being read; run again once nothing writes to it");
}

bool fm_refuse_long_record(uint64_t max_record, fm_error *error)
{
    return fm_fail(error, "this record is longer than the limit of %s; --max-record raises it",
                   fm_describe_size(max_record).text);
}

static bool check_options(const fm_input *input, bool any_table, bool all_lines, fm_error *error)
{
    if (input->max_record > FM_LARGEST_MAX_RECORD) {
        return fm_fail_usage(error, "--max-record can be at most 4000M");
    }
    if (input->zero_terminated && !all_lines) {
        return fm_fail_usage(error, "-z is for the lines format; add -f lines");
    }
    return fm_table_settings_check(&input->table, any_table, error);
}

bool fm_input_check(const fm_input *input, fm_input_size *size, fm_error *error)
{
    const fm_format default_format = fm_input_default_format(input);
    const fm_format first = fm_input_format(input, 0, default_format);
    bool any_table = false;
    bool all_lines = true;
    *size = (fm_input_size){.all_regular = true};
    for (size_t i = 0; i < fm_input_count(input); i++) {
        const char *path = fm_input_path(input, i);
        const fm_format format = fm_input_format(input, i, default_format);
        struct stat status;
        if (!fm_source_status(path, &status, error)) {
            return false;
        }
        if (input->passes_through && !fm_formats_mix(first, format)) {
            return fm_fail_usage(error,
                                 "%s is %s but %s is %s; convert one with 'deepmap cat', or name "
                                 "one format for all with -f",
                                 fm_source_name(fm_input_path(input, 0)), fm_format_name(first),
                                 fm_source_name(path), fm_format_name(format));
        }
        if (input->skips_bad && format == FM_FORMAT_JSON) {
            return fm_fail_usage(error,
                                 "--bad-records sets lines or rows aside, but a value in %s may "
                                 "span lines; if it has a record a line, add -f jsonl",
                                 fm_source_name(path));
        }
        any_table |= fm_format_is_table(format);
        all_lines &= format == FM_FORMAT_LINES;
        size->all_regular &= S_ISREG(status.st_mode);
        size->bytes += S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    }
    return check_options(input, any_table, all_lines, error);
}
