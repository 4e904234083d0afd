/* The verbs that work on a folder. */
#include "modelname/verbs.h"

#include "modelname/latest.h"
#include "modelname/naming.h"
#include "modelname/prune/removal.h"
#include "modelname/times.h"
#include "os/folder.h"
#include "text/number.h"

#define CHECKPOINT_FIELDS "number,name,path,layout,bytes,complete"

typedef struct {
    fm_printer printer;
    fm_survey survey;
    fm_survey inner; /* see fm_open_non_persistent */
} session;

static bool open_session(session *work, const fm_folder_job *job, const char *fields,
                         fm_error *error)
{
    work->survey = work->inner = (fm_survey){0};
    if (!fm_printer_open(&work->printer, &job->print, fields, error) ||
        (job->path != NULL && !fm_survey_open(&work->survey, job->path, &job->survey, error))) {
        return false;
    }
    job->print.destination.reporter->totals.records += work->survey.count;
    return true;
}

static bool close_session(session *work, bool ok, fm_error *error)
{
    fm_survey_close(&work->inner);
    fm_survey_close(&work->survey);
    return fm_printer_close(&work->printer, ok, error);
}

static bool put_checkpoint(session *work, fm_survey *survey, fm_checkpoint *checkpoint,
                           fm_error *error)
{
    enum {
        BYTES_FIELD = 4,
    };
    const bool shows_size = work->printer.bare == FM_NONE || work->printer.bare == BYTES_FIELD;
    if ((shows_size || checkpoint->goes) && !fm_survey_measure(survey, checkpoint, error)) {
        return false;
    }
    const bool is_complete = checkpoint->reason == NULL;
    const fm_datum values[] = {
        fm_integer_datum(checkpoint->has_number, checkpoint->number),
        fm_text_datum(!checkpoint->is_nameless, checkpoint->stem),
        fm_text_datum(true, fm_span_of(checkpoint->path)),
        fm_text_datum(true, fm_span_of(fm_layout_name(checkpoint->layout))),
        [BYTES_FIELD] = fm_integer_datum(true, checkpoint->bytes),
        {FM_DATUM_BOOLEAN, .integer = is_complete},
        fm_text_datum(!is_complete, fm_span_of(is_complete ? "" : checkpoint->reason)),
    };
    return fm_printer_put(&work->printer, values, error);
}

static bool put_list(session *work, fm_survey *survey, bool all, fm_error *error)
{
    bool ok = true;
    fm_checkpoint *highest = NULL;
    for (size_t i = 0; ok && i < survey->count; i++) {
        fm_checkpoint *checkpoint = &survey->checkpoints[i];
        ok = fm_survey_judge(survey, checkpoint, error);
        highest =
            checkpoint->reason == NULL && !fm_checkpoint_is_last(checkpoint) ? checkpoint : highest;
    }
    for (size_t i = 0; ok && i < survey->count; i++) {
        fm_checkpoint *checkpoint = &survey->checkpoints[i];
        ok = (checkpoint->reason != NULL && !all) ||
             (highest != NULL && fm_checkpoint_is_last(checkpoint)) ||
             put_checkpoint(work, survey, checkpoint, error);
    }
    fm_checkpoint *last = highest;
    return ok && (!all || highest == NULL || fm_weigh_unnumbered(survey, &last, error)) &&
           (last == highest || put_checkpoint(work, survey, last, error));
}

bool fm_modelname_list(const fm_folder_job *job, bool all, fm_error *error)
{
    session work;
    bool is_ahead = false;
    const bool ok =
        open_session(&work, job, all ? CHECKPOINT_FIELDS ",reason" : CHECKPOINT_FIELDS, error) &&
        put_list(&work, &work.survey, all, error) &&
        (!all || fm_open_non_persistent(&work.survey, &work.inner, &is_ahead, error)) &&
        (!is_ahead || put_list(&work, &work.inner, all, error));
    return close_session(&work, ok, error);
}

static bool put_bootstrap(session *work, bool require, fm_error *error)
{
    const fm_datum values[] = {
        fm_integer_datum(true, 0), fm_text_datum(true, fm_span_of(FM_BOOTSTRAP_NAME)),
        {.kind = FM_DATUM_NULL},   {.kind = FM_DATUM_NULL},
        fm_integer_datum(true, 0), {FM_DATUM_BOOLEAN, .integer = false},
    };
    return require ? fm_fail_at(error, work->survey.path, 0,
                                "holds no checkpoint; check the path, or leave out --require to "
                                "start afresh")
                   : fm_printer_put(&work->printer, values, error);
}

bool fm_modelname_latest(const fm_folder_job *job, bool require, fm_error *error)
{
    session work;
    fm_checkpoint *latest = NULL;
    bool is_ahead = false;
    bool ok = open_session(&work, job, CHECKPOINT_FIELDS, error) &&
              fm_open_non_persistent(&work.survey, &work.inner, &is_ahead, error);
    fm_survey *survey = is_ahead ? &work.inner : &work.survey;
    ok = ok && fm_find_latest(survey, job->print.destination.reporter, &latest, error) &&
         (latest != NULL ? put_checkpoint(&work, survey, latest, error)
                         : put_bootstrap(&work, require, error));
    return close_session(&work, ok, error);
}

bool fm_modelname_prune(const fm_folder_job *job, const fm_prune_options *options, fm_error *error)
{
    session work;
    fm_reporter *reporter = job->print.destination.reporter;
    bool ok = open_session(&work, job, CHECKPOINT_FIELDS, error) &&
              fm_plan_prune(&work.survey, options, reporter, error);
    size_t count = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; ok && i < work.survey.count; i++) {
        fm_checkpoint *checkpoint = &work.survey.checkpoints[i];
        if (checkpoint->goes) {
            ok = put_checkpoint(&work, &work.survey, checkpoint, error);
            count++;
            bytes += checkpoint->bytes;
        }
    }
    ok = fm_printer_close(&work.printer, ok, error) &&
         (!options->deletes || fm_remove_checkpoints(&work.survey, error));
    if (ok && !options->deletes && count > 0) {
        fm_report(reporter, FM_NOTE, job->path, 0, "--delete would remove %zu of %zu (%s)", count,
                  work.survey.count, fm_describe_size(bytes).text);
    }
    fm_survey_close(&work.survey);
    return ok;
}

bool fm_modelname_new(const fm_folder_job *job, uint64_t number, const char *seed, fm_error *error)
{
    session work;
    fm_random random;
    fm_buffer name = {0};
    bool ok = open_session(&work, job, "number,name", error) &&
              (job->path == NULL || fm_claim_number(&work.survey, &number, error)) &&
              fm_random_seed(&random, seed, number, error) &&
              fm_add_model_name(&name, number, &random, error);
    const fm_datum values[] = {fm_integer_datum(true, number),
                               fm_text_datum(true, fm_buffer_span(&name))};
    ok = ok && fm_printer_put(&work.printer, values, error);
    fm_buffer_free(&name);
    return close_session(&work, ok, error);
}

bool fm_modelname_dirs(const fm_folder_job *job, bool create, fm_error *error)
{
    static const char fields[] = "trained_models_dir,estimator_model_dir,selfplay_dir,holdout_dir,"
                                 "training_chunk_dir,sgf_dir,evaluate_dir";
    static const char *const folders[] = {"models",       "estimator_model_dir",  "data/selfplay",
                                          "data/holdout", "data/training_chunks", "sgf",
                                          "sgf/evaluate"};
    fm_printer printer;
    fm_buffer paths[FM_COUNT(folders)] = {0};
    fm_datum values[FM_COUNT(folders)];
    bool ok = fm_printer_open(&printer, &job->print, fields, error) &&
              (job->path[0] != '\0' || fm_fail_usage(error, "BASE is empty; name a folder"));
    for (size_t i = 0; ok && i < FM_COUNT(folders); i++) {
        fm_buffer_add_text(&paths[i], job->path);
        fm_add_path_name(&paths[i], folders[i]);
        values[i] = fm_text_datum(true, fm_span_of(fm_buffer_text(&paths[i])));
        ok = fm_buffer_check(&paths[i], error) &&
             (!create || fm_make_folder(fm_buffer_span(&paths[i]), NULL, error));
    }
    ok = ok && fm_printer_put(&printer, values, error);
    for (size_t i = 0; i < FM_COUNT(folders); i++) {
        fm_buffer_free(&paths[i]);
    }
    return fm_printer_close(&printer, ok, error);
}
