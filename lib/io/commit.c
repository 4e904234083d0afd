#include "io/commit.h"

#include "os/folder.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

bool fm_commit_add(fm_commit *commit, fm_output *output, fm_error *error)
{
    if (output->hidden != NULL) {
        *(commit->last == NULL ? &commit->first : &commit->last->next) = output;
        commit->last = output;
    }
    return fm_output_finish(output, error);
}

/* It has the form of any hidden name, so it is cleared as one if the process is killed. */
static fm_system_path spare_name(const fm_output *output)
{
    const int size = (int)(strlen(output->hidden) - strlen("0.part"));
    return fm_format_path("%.*s~.part", size, output->hidden);
}

static fm_old_file keep_old_file(const fm_output *output)
{
    if (output->keep_existing || output->next == NULL) {
        return FM_OLD_FILE_NONE;
    }
    return link(output->target, spare_name(output).text) == 0 ? FM_OLD_FILE_KEPT
           : errno == ENOENT                                  ? FM_OLD_FILE_NONE
                                                              : FM_OLD_FILE_LOST;
}

static bool rename_hidden(const fm_output *output, fm_error *error)
{
    if (output->keep_existing) {
        if (renameat2(AT_FDCWD, output->hidden, AT_FDCWD, output->target, RENAME_NOREPLACE) == 0) {
            return true;
        }
        /* Either the name is taken, or this file system (NFS, say) cannot check as it renames. */
        if (!fm_output_check_absent(output->name, error)) {
            return false;
        }
    }
    return rename(output->hidden, output->target) == 0 ||
           fm_fail_system(error, output->name, "rename into place");
}

static bool put_back(const fm_output *output)
{
    return output->old_file == FM_OLD_FILE_KEPT
               ? rename(spare_name(output).text, output->target) == 0
               : output->old_file == FM_OLD_FILE_NONE && unlink(output->target) == 0;
}

static void undo(fm_output *output, const fm_output *failed, fm_error *error)
{
    size_t stuck = 0;
    for (; output != failed; output = output->next) {
        if (!put_back(output) && stuck++ == 0) {
            fm_error_append(error, "; '%s' is already replaced", FM_SHOW_TEXT(output->name));
            if (output->old_file == FM_OLD_FILE_KEPT) {
                fm_error_append(error, " (the old file is '%s')",
                                FM_SHOW_TEXT(spare_name(output).text));
            }
        }
        output->old_file = FM_OLD_FILE_NONE;
    }
    if (stuck > 1) {
        fm_error_append(error, ", and so are %zu more", stuck - 1);
    }
}

static bool rename_all(const fm_commit *commit, fm_error *error)
{
    for (fm_output *output = commit->first; output != NULL; output = output->next) {
        output->old_file = keep_old_file(output);
    }
    for (fm_output *output = commit->first; output != NULL; output = output->next) {
        if (!rename_hidden(output, error)) {
            undo(commit->first, output, error);
            return false;
        }
        fm_cleanup_keep(&output->cleanup);
    }
    return true;
}

bool fm_commit_all(const fm_commit *commit, fm_error *error)
{
    sigset_t before;
    fm_signals_hold(&before);
    bool ok = rename_all(commit, error);
    for (const fm_output *output = commit->first; output != NULL; output = output->next) {
        if (output->old_file == FM_OLD_FILE_KEPT) {
            unlink(spare_name(output).text);
        }
    }
    fm_signals_release(&before);
    for (const fm_output *output = commit->first; ok && output != NULL; output = output->next) {
        ok = !output->durable || fm_sync_name(output->target, error);
    }
    return ok;
}

bool fm_output_commit(fm_output *output, fm_error *error)
{
    fm_commit commit = {0};
    return fm_commit_add(&commit, output, error) && fm_commit_all(&commit, error);
}
