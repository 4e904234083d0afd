#include "flow/no_records.h"

#include "flow/block.h"
#include "io/output.h"
#include "os/pipe_marks.h"

/* A compressed file that unpacks to nothing is empty too. */
static bool holds_data(const char *path)
{
    struct stat status;
    if (fm_is_standard_stream(path) || fm_names_descriptor(path) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode)) {
        return false;
    }
    fm_source source;
    fm_error unreadable;
    const bool is_empty = fm_source_open(&source, path, &(fm_source_options){0}, &unreadable) &&
                          fm_source_fill_whole(&source, 0, &unreadable);
    fm_source_close(&source);
    return !is_empty;
}

bool fm_check_nothing_lost(const fm_input *input, const char *path, fm_error *error)
{
    return input->empty_pipe == NULL || input->allows_empty || !holds_data(path) ||
           fm_fail_at(error, input->empty_pipe, 0,
                      "brought no record, so '%s' is left as it was; check what produces the "
                      "input, or use --allow-empty",
                      FM_SHOW_TEXT(path));
}

static bool check_no_records(fm_input *input, fm_error *error)
{
    const fm_reporter *reporter = input->reporter;
    for (size_t i = 0; input->skips_bad && i < reporter->notice_count; i++) {
        const fm_cases *bad = &reporter->cases[i];
        if (bad->notice == &fm_bad_records_notice) {
            return fm_fail_at(error, bad->source, bad->line,
                              "%s; no record at all could be read, so check the format, and name "
                              "it with -f",
                              bad->details);
        }
    }
    for (size_t i = 0; input->empty_pipe == NULL && i < fm_input_count(input); i++) {
        struct stat status;
        if (!fm_source_status(fm_input_path(input, i), &status, error)) {
            return false;
        }
        if (!S_ISREG(status.st_mode)) {
            input->empty_pipe = fm_source_name(fm_input_path(input, i));
        }
    }
    return true;
}

bool fm_check_input_end(fm_input *input, bool has_records, fm_error *error)
{
    bool ok = has_records || check_no_records(input, error);
    if (input->empty_pipe != NULL && !input->allows_empty && input->files != NULL) {
        fm_pipes_note_empty_input();
    }
    for (size_t i = 0; ok && input->files != NULL && i < input->files->identities.count; i++) {
        const fm_file_use *use = &input->files->uses[i];
        ok = !fm_file_is_written(*use) || fm_check_nothing_lost(input, use->path, error);
    }
    return ok;
}
