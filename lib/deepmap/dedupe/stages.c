/*
 * dedupe across machines. hash sends each fingerprint to the task that owns its range, match sends
 * each duplicate to the task that owns the record, and write reads the share again and drops those.
 */
#include "deepmap/dedupe/dedupe.h"

#include "base/binary.h"
#include "deepmap/dedupe/identity.h"
#include "deepmap/dedupe/matcher.h"
#include "deepmap/dedupe/verdicts.h"
#include "flow/chain.h"
#include "random/random.h"

#include <stdlib.h>

enum {
    SHARE_BITS = 44, /* a position is a task's number, and below it a record's within the share */
    REJECTS = 1,     /* among the job's outputs */
    REPORT = 2,
};

#define SHARE_MASK ((UINT64_C(1) << SHARE_BITS) - 1)

typedef struct {
    const fm_deepmap_options *options;
    const fm_identity_settings *settings;
    const fm_destination *destination;
} dedupe_job;

/* One reading of a task's share. The settings of the verbs below are a pointer to it. */
typedef struct {
    fm_stage_run *run;
    fm_tally tally;
    fm_exchange_writer *next; /* for hash */
    fm_verdicts verdicts;     /* for write */
    uint64_t *firsts;         /* for write: the number of each task's first record */
} share_pass;

static share_pass *pass_of(const fm_job *job)
{
    return *(share_pass *const *)job->settings;
}

static bool start_identity(fm_job *job, fm_error *error)
{
    const dedupe_job *whole = pass_of(job)->run->job->context;
    return fm_identity_open(job->state, whole->settings, error);
}

static void stop_identity(void *state)
{
    fm_identity_close(state);
}

/* A key starts with what the record adds to the tally. */
static bool hand_over(fm_job *job, const fm_fingerprint *prints, size_t count, fm_error *error)
{
    const uint64_t hash = fm_tally_hash(job->decoder->record->bytes);
    fm_buffer_clear(&job->scratch);
    fm_buffer_add(&job->scratch, &hash, sizeof hash);
    fm_buffer_add(&job->scratch, prints, count * sizeof *prints);
    fm_job_hand_over(job, fm_buffer_span(&job->scratch));
    return fm_buffer_check(&job->scratch, error);
}

/* Returns the record's number within the share. */
static uint64_t take_from_key(share_pass *pass, fm_span *key)
{
    uint64_t hash = 0;
    fm_result_take(key, &hash, sizeof hash);
    fm_tally_add(&pass->tally, hash);
    return pass->tally.records - 1;
}

static bool hand_over_prints(fm_job *job, fm_error *error)
{
    fm_identity *identity = job->state;
    size_t count = 0;
    return fm_identify(identity, job, &count, error) &&
           hand_over(job, identity->prints, count, error);
}

static bool send_prints(fm_job *lead, fm_span key, fm_span record, fm_error *error)
{
    (void)record;
    share_pass *pass = pass_of(lead);
    const fm_stage_task *task = &pass->run->task;
    fm_identity *identity = lead->state;
    const uint64_t position = task->task << SHARE_BITS | take_from_key(pass, &key);
    const size_t count = fm_identity_load(identity, key);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const fm_fingerprint print = identity->prints[i];
        const uint64_t item[] = {htole64(print.low), htole64(position)};
        ok = fm_exchange_writer_add(pass->next, fm_bits_below(print.high, task->tasks), print.high,
                                    (fm_span){(const char *)item, sizeof item}, error);
    }
    return ok;
}

static bool settle_tally(fm_job *lead, fm_error *error)
{
    share_pass *pass = pass_of(lead);
    return fm_stage_settle_tally(pass->run, &pass->tally, error);
}

/* A path need only match in some share, so the first match task is told how each one fared. */
static bool finish_hashing(fm_job *lead, fm_error *error)
{
    const share_pass *pass = pass_of(lead);
    bool ok = true;
    for (size_t i = 0; ok && i < lead->selector_count; i++) {
        const char has_matched = (char)lead->selectors[i].used;
        ok = !lead->selectors[i].tried ||
             fm_exchange_writer_add(pass->next, 0, i, (fm_span){&has_matched, 1}, error);
    }
    return ok && settle_tally(lead, error);
}

static bool read_share(const fm_deepmap_verb *verb, share_pass *pass, fm_deepmap_options options,
                       const fm_destination *destination, fm_error *error)
{
    options.reads_share = true;
    pass->tally = fm_tally_start(pass->run);
    fm_chain_step *step = fm_deepmap_step(verb, &options, &pass);
    const fm_chain chain = {&step, 1, pass->run->input, *destination, .memory = options.memory};
    const bool ok = (step != NULL || fm_fail_memory(error)) && fm_chain_run(&chain, error);
    free(step);
    return ok;
}

static bool hash_share(fm_stage_run *run, fm_exchange_writer *next, fm_error *error)
{
    static const fm_deepmap_verb verb = {
        .state_size = sizeof(fm_identity),
        .start = start_identity,
        .record = hand_over_prints,
        .decide = send_prints,
        .finish = finish_hashing,
        .stop = stop_identity,
        .judges_records = true,
        .kind = FM_VERB_KEYED,
    };
    const dedupe_job *job = run->job->context;
    const fm_destination nowhere = {.path = "/dev/null",
                                    .format = job->options->verbatim ? run->reader.format
                                                                     : FM_FORMAT_JSONL,
                                    .reporter = run->input.reporter};
    fm_deepmap_options options = *job->options;
    options.rejects = options.report = NULL;
    return read_share(&verb, &(share_pass){run, .next = next}, options, &nowhere, error);
}

typedef enum {
    PATH_UNTRIED,
    PATH_MISSED,
    PATH_MATCHED,
} path_outcome;

typedef struct {
    fm_matcher matcher;
    path_outcome *paths;
    size_t path_count;
} matching;

static bool receive_print(void *context, uint64_t key, fm_span item, fm_error *error)
{
    matching *self = context;
    if (item.size == 2 * sizeof key) {
        const fm_fingerprint print = {key, fm_load64(item.data)};
        return fm_matcher_add(&self->matcher, print, fm_load64(item.data + sizeof key), error);
    }
    if (key < self->path_count && self->paths[key] != PATH_MATCHED) {
        self->paths[key] = item.data[0] != 0 ? PATH_MATCHED : PATH_MISSED;
    }
    return true;
}

static bool send_match(void *context, uint64_t record, uint64_t earlier, fm_error *error)
{
    const uint64_t item = htole64(earlier);
    return fm_exchange_writer_add(context, record >> SHARE_BITS, record & SHARE_MASK,
                                  (fm_span){(const char *)&item, sizeof item}, error);
}

static bool match_range(fm_stage_run *run, fm_exchange_writer *next, fm_error *error)
{
    const fm_deepmap_options *options = ((const dedupe_job *)run->job->context)->options;
    matching self = {.paths = calloc(options->at.count + 1, sizeof *self.paths),
                     .path_count = options->at.count};
    bool ok =
        (self.paths != NULL || fm_fail_memory(error)) &&
        fm_matcher_open(&self.matcher, options->memory / 4 * 3, options->scratch_folder, error) &&
        fm_stage_receive(run, run->task.task, (fm_exchange_receiver){receive_print, &self}, error);
    for (size_t i = 0; ok && i < self.path_count; i++) {
        ok =
            self.paths[i] != PATH_MISSED ||
            fm_fail(error, "--at %s matches nothing in any record; 'deepmap shape' lists the paths",
                    FM_SHOW(fm_span_of(options->at.items[i])));
    }
    ok = ok && fm_matcher_run(&self.matcher, (fm_match_taker){send_match, next, true}, error);
    fm_matcher_close(&self.matcher);
    free(self.paths);
    return ok;
}

static bool receive_match(void *context, uint64_t key, fm_span item, fm_error *error)
{
    return fm_verdicts_add(context, key, fm_load64(item.data), error);
}

static bool hand_over_record(fm_job *job, fm_error *error)
{
    return hand_over(job, NULL, 0, error);
}

static bool put_by_verdict(fm_job *lead, fm_span key, fm_span record, fm_error *error)
{
    share_pass *pass = pass_of(lead);
    const uint64_t number = take_from_key(pass, &key);
    uint64_t earlier = FM_NO_RECORD;
    if (!fm_verdicts_get(&pass->verdicts, number, &earlier, error)) {
        return false;
    }
    if (earlier != FM_NO_RECORD) {
        earlier = pass->firsts[earlier >> SHARE_BITS] + (earlier & SHARE_MASK);
    }
    return fm_dedupe_put(lead, record, pass->firsts[pass->run->task.task] + number, earlier, error);
}

/* Only a report needs to know how many records the other tasks have. */
static bool load_verdicts(share_pass *pass, const fm_deepmap_options *options, fm_error *error)
{
    fm_stage_run *run = pass->run;
    const uint64_t task = run->task.task;
    uint64_t records = 0;
    pass->firsts = calloc(task + 1, sizeof *pass->firsts);
    bool ok = pass->firsts != NULL || fm_fail_memory(error);
    for (uint64_t i = 0; ok && options->report != NULL && i < task; i++) {
        ok = fm_stage_records_of(run, i, &records, error);
        pass->firsts[i + 1] = pass->firsts[i] + records;
    }
    fm_verdict_options verdicts = {.wants_earlier = options->report != NULL,
                                   .memory = options->memory / 4 * 3,
                                   .scratch_folder = options->scratch_folder};
    return ok && fm_stage_records_of(run, task, &verdicts.count, error) &&
           fm_verdicts_open(&pass->verdicts, &verdicts, error) &&
           fm_stage_receive(run, task, (fm_exchange_receiver){receive_match, &pass->verdicts},
                            error);
}

/* One run takes a table's columns from the first record of all, so every task does. */
static bool choose_columns(const fm_stage_run *run, fm_destination *destination, fm_buffer *columns,
                           fm_error *error)
{
    fm_reporter silent = {0};
    fm_input whole = run->input;
    whole.has_share = false;
    whole.reporter = &silent;
    fm_encoder encoder = {0};
    fm_reader reader = {0};
    fm_next next = FM_NEXT_END;
    bool ok = fm_encoder_open(&encoder, destination, error) &&
              (!encoder.awaits_first || destination->columns != NULL ||
               (fm_reader_open(&reader, &whole, error) &&
                (next = fm_reader_next(&reader, error)) != FM_NEXT_FAILED));
    if (ok && next == FM_NEXT_ITEM) {
        const fm_json *first = fm_decode_value(fm_reader_decode(&reader), error);
        ok = (first != NULL && fm_encode(&encoder, first, columns, error)) ||
             fm_reader_locate(&reader, error);
        fm_buffer_clear(columns);
        fm_rows_list_columns(&encoder.rows, columns);
        destination->columns = columns->size > 0 ? fm_buffer_text(columns) : NULL;
    }
    fm_reader_close(&reader);
    fm_encoder_free(&encoder);
    return ok && fm_buffer_check(columns, error);
}

static bool write_share(fm_stage_run *run, uint64_t part, const char *const *paths,
                        fm_buffer *manifest, fm_error *error)
{
    static const fm_deepmap_verb verb = {
        .record = hand_over_record,
        .decide = put_by_verdict,
        .finish = settle_tally,
        .keeps_records = true,
        .uses_memory = true,
        .kind = FM_VERB_KEYED,
    };
    (void)part;
    const dedupe_job *job = run->job->context;
    fm_deepmap_options options = *job->options;
    options.rejects = paths[REJECTS];
    options.report = paths[REPORT];
    fm_receipt receipt = {0};
    fm_destination destination = *job->destination;
    destination.path = paths[0];
    destination.durable = true;
    destination.receipt = &receipt;
    share_pass pass = {.run = run};
    fm_buffer columns = {0};
    const bool ok = load_verdicts(&pass, &options, error) &&
                    (options.verbatim || choose_columns(run, &destination, &columns, error)) &&
                    read_share(&verb, &pass, options, &destination, error);
    fm_manifest_add(manifest, &(fm_manifest_entry){paths[0], receipt.records, receipt.bytes,
                                                   .xxh64 = receipt.xxh64});
    fm_buffer_free(&columns);
    fm_verdicts_close(&pass.verdicts);
    free(pass.firsts);
    return ok;
}

const fm_stage_table fm_dedupe_stages = {
    .command = "dedupe",
    .names = {"hash", "match", "write", FM_STAGE_STEPS},
    .send = {hash_share, match_range},
    .write = write_share,
};

static json_t *describe_texts(const char *const *texts, size_t count)
{
    json_t *array = count == 0 ? json_null() : json_array();
    for (size_t i = 0; array != NULL && i < count; i++) {
        if (json_array_append_new(array, fm_stage_text(texts[i])) != 0) {
            json_decref(array);
            array = NULL;
        }
    }
    return array;
}

static json_t *describe_options(const fm_deepmap_options *options, const fm_identity_settings *own,
                                const fm_table_settings *table, const fm_destination *destination)
{
    const fm_parquet_settings *parquet = &destination->parquet;
    const struct {
        const char *name;
        json_t *value;
    } members[] = {
        {"by", describe_texts(own->by.items, own->by.count)},
        {"at", describe_texts(options->at.items, options->at.count)},
        {"words", json_boolean(own->words)},
        {"near", json_boolean(own->near)},
        {"fold-digits", json_boolean(own->fold_digits)},
        {"ngram", json_integer((json_int_t)own->ngram)},
        {"bands", json_integer((json_int_t)own->bands)},
        {"band-size", json_integer((json_int_t)own->band_size)},
        {"rejects", fm_stage_text(options->rejects)},
        {"report", fm_stage_text(options->report)},
        {"verbatim", json_boolean(options->verbatim)},
        {"numbers", json_boolean(table->numbers)},
        {"decimal-comma", json_boolean(table->decimal_comma)},
        {"null", describe_texts(table->nulls, table->null_count)},
        {"columns", fm_stage_text(destination->columns)},
        {"types-from", fm_stage_text(parquet->types_from)},
        {"json-column", describe_texts(parquet->json_columns, parquet->json_column_count)},
        {"pretty", json_boolean(destination->pretty)},
        {"spreadsheet", json_boolean(destination->spreadsheet)},
    };
    json_t *object = json_object();
    bool ok = true;
    for (size_t i = 0; i < FM_COUNT(members); i++) {
        ok &= json_object_set_new(object, members[i].name, members[i].value) == 0;
    }
    if (!ok) {
        json_decref(object);
    }
    return ok ? object : NULL;
}

/* What a later stage would refuse is refused by every task, and before the job is recorded. */
static bool check_options(const fm_deepmap_options *options, const fm_identity_settings *own,
                          const fm_destination *destination, fm_error *error)
{
    fm_identity identity = {0};
    fm_encoder encoder = {0};
    bool ok = fm_identity_open(&identity, own, error) &&
              (destination->path == NULL || fm_encoder_open(&encoder, destination, error));
    for (size_t i = 0; ok && i < options->at.count; i++) {
        fm_selector selector = {0};
        ok = fm_selector_parse(&selector, "--at", options->at.items[i], error);
        fm_selector_free(&selector);
    }
    fm_identity_close(&identity);
    fm_encoder_free(&encoder);
    return ok;
}

bool fm_dedupe_stage(const fm_deepmap_options *options, fm_identity_settings *own,
                     const fm_input *input, const fm_destination *destination,
                     const fm_stage_task *task, fm_error *error)
{
    fm_identity_settle(own);
    const dedupe_job job = {options, own, destination};
    fm_staged_job staged = {
        .input = *input,
        .outputs = {{"-o", destination->path},
                    [REJECTS] = {"--rejects", options->rejects},
                    [REPORT] = {"--report", options->report}},
        .output_format = destination->format,
        .options = describe_options(options, own, &input->table, destination),
        /* Only whole records, compared exactly, have the fingerprints of the first release. */
        .is_revised = own->near || own->words || own->by.count + options->at.count > 0,
        .exchange_memory = options->memory / 4,
        .context = &job,
    };
    const bool ok =
        fm_deepmap_shape_input(&fm_verb_dedupe, options, destination, &staged.input, error) &&
        check_options(options, own, destination, error) &&
        fm_run_task(&fm_dedupe_stages, &staged, task, error);
    json_decref(staged.options);
    return ok;
}
