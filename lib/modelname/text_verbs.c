/* The verbs that read texts: parse and result. */
#include "modelname/verbs.h"

#include "flow/reader.h"
#include "modelname/sgf.h"

typedef bool text_taker(void *context, fm_span text, fm_error *error);

static bool take_texts(const fm_input *input, fm_printer *printer, text_taker *take, void *context,
                       fm_error *error)
{
    bool ok = true;
    if (input->path_count > 0) {
        for (size_t i = 0; ok && i < input->path_count; i++) {
            ok = take(context, fm_span_of(input->paths[i]), error);
        }
        input->reporter->totals.records += input->path_count;
        return ok;
    }
    fm_input lines = *input;
    lines.format = FM_FORMAT_LINES;
    lines.before_wait = fm_output_wait_hook(&printer->writer.output);
    fm_reader reader = {0};
    fm_next next = FM_NEXT_FAILED;
    ok = fm_reader_open(&reader, &lines, error);
    while (ok && (next = fm_reader_next(&reader, error)) == FM_NEXT_ITEM) {
        ok = take(context, fm_decode_text(fm_reader_decode(&reader)), error) ||
             fm_reader_locate(&reader, error);
    }
    fm_reader_close(&reader);
    return ok && next == FM_NEXT_END;
}

typedef struct {
    fm_printer printer;
    const fm_survey_options *options;
} name_job;

static bool take_name(void *context, fm_span text, fm_error *error)
{
    name_job *job = context;
    const fm_name_pattern *pattern = job->options->pattern;
    fm_model_name name = {0};
    bool fits = false;
    text = fm_base_name(fm_span_trim(text));
    if (pattern == NULL) {
        fits = fm_read_model_name(text, job->options->layout, &name);
    } else if (!fm_name_pattern_match(pattern, text, &name, &fits, error)) {
        return false;
    }
    const fm_datum values[] = {fm_integer_datum(fits && name.digits.size > 0, name.number),
                               fm_text_datum(fits && !name.is_nameless, name.stem)};
    return fm_printer_put(&job->printer, values, error);
}

bool fm_modelname_parse(const fm_input *input, const fm_survey_options *names,
                        const fm_print_options *print, fm_error *error)
{
    name_job job = {.options = names};
    const bool ok = fm_printer_open(&job.printer, print, "number,name", error) &&
                    take_texts(input, &job.printer, take_name, &job, error);
    return fm_printer_close(&job.printer, ok, error);
}

typedef struct {
    fm_printer printer;
    bool tally;
    uint64_t games;
    uint64_t black_wins;
    uint64_t white_wins;
} result_job;

static bool take_game(result_job *job, const char *file, bool has_result, fm_span result,
                      fm_error *error)
{
    const int winner = fm_winner_of(result);
    job->games++;
    job->black_wins += winner > 0;
    job->white_wins += winner < 0;
    const fm_datum values[] = {fm_text_datum(true, fm_span_of(file != NULL ? file : "")),
                               fm_text_datum(has_result, fm_span_trim(result)),
                               {FM_DATUM_INTEGER, .integer = winner}};
    return job->tally || fm_printer_put(&job->printer, values + (file == NULL), error);
}

/* A blank line gets a row, to keep rows beside their lines, but is no game in a tally. */
static bool take_result(void *context, fm_span text, fm_error *error)
{
    result_job *job = context;
    return (job->tally && fm_span_trim(text).size == 0) || take_game(job, NULL, true, text, error);
}

static bool take_collection(result_job *job, const fm_input *input, const char *path,
                            fm_error *error)
{
    const uint64_t limit = input->max_record != 0 ? input->max_record : FM_DEFAULT_MAX_RECORD;
    fm_source source;
    bool ok =
        fm_source_open(&source, path, &(fm_source_options){.encoding = input->encoding}, error);
    while (ok && !source.ended && source.window.size <= limit) {
        ok = fm_source_fill(&source, error);
    }
    ok = ok && (source.window.size <= limit || fm_refuse_long_record(limit, error));
    fm_sgf_reader reader = {.rest = source.window};
    fm_next next = FM_NEXT_FAILED;
    while (ok && (next = fm_sgf_next(&reader, error)) == FM_NEXT_ITEM) {
        ok = take_game(job, path, reader.has_result, fm_buffer_span(&reader.result), error);
    }
    ok = ok && next == FM_NEXT_END;
    if (!ok && error->kind != FM_ERROR_USAGE) {
        fm_error_locate(error, source.name, error->line != 0);
    }
    input->reporter->totals.records += reader.games;
    input->reporter->totals.bytes += source.window.size;
    fm_buffer_free(&reader.result);
    fm_source_close(&source);
    return ok;
}

static bool put_tally(result_job *job, fm_error *error)
{
    const fm_datum values[] = {
        fm_integer_datum(true, job->games),
        fm_integer_datum(true, job->black_wins),
        fm_integer_datum(true, job->white_wins),
        {job->games > 0 ? FM_DATUM_REAL : FM_DATUM_NULL,
         .real = (double)job->black_wins / (double)FM_MAX(job->games, 1)},
    };
    return fm_printer_put(&job->printer, values, error);
}

bool fm_modelname_result(const fm_input *input, bool from_sgf, bool tally,
                         const fm_print_options *print, fm_error *error)
{
    result_job job = {.tally = tally};
    const char *fields = tally      ? "games,black_wins,white_wins,black_win_rate"
                         : from_sgf ? "file,result,winner"
                                    : "result,winner";
    bool ok = fm_printer_open(&job.printer, print, fields, error) &&
              (from_sgf || take_texts(input, &job.printer, take_result, &job, error));
    for (size_t i = 0; ok && from_sgf && i < fm_input_count(input); i++) {
        ok = take_collection(&job, input, fm_input_path(input, i), error);
    }
    ok = ok && (!tally || put_tally(&job, error));
    return fm_printer_close(&job.printer, ok, error);
}
