/*
 * dedupe across machines. hash sends each fingerprint to the task that owns its range, match sends
 * each duplicate to the task that owns the record, and write reads the share again and drops those.
 * Under --lines, the lines of a share are numbered in place of its records.
 *
 * Both files are exchanges with a range for each task. In hash-I, whose seed is 0, the key is a
 * fingerprint's high half, and the bytes are its low half and the record's position. Range 0 also
 * has an item for each --at: its number, and one byte that says whether it matched. In match-I,
 * whose seed is 2^48, the key is a duplicate's number within its share, and the bytes are the
 * position of the first record with that fingerprint.
 */
#include "deepmap/dedupe/dedupe.h"

#include "base/binary.h"
#include "deepmap/dedupe/line_list.h"
#include "deepmap/dedupe/matcher.h"
#include "flow/chain.h"
#include "random/random.h"

#include <stdlib.h>

enum {
    SHARE_BITS = 44, /* a position is a task's number, and below it a record's within the share */
};

#define SHARE_MASK ((UINT64_C(1) << SHARE_BITS) - 1)

/* One reading of a task's share. The settings of the verbs below are a pointer to it. */
typedef struct {
    fm_stage_run *run;
    fm_share_tally tally;
    uint64_t line_count;
    fm_exchange_writer *next; /* for hash */
    fm_verdicts verdicts;     /* for write */
    uint64_t *firsts;         /* for write: the number of each task's first record */
} share_pass;

static share_pass *pass_of(const fm_job *job)
{
    return *(share_pass *const *)job->settings;
}

typedef struct {
    fm_identity identity;
    fm_line_list lines;
} share_state;

static bool start(fm_job *job, fm_error *error)
{
    const fm_dedupe_job *whole = pass_of(job)->run->job->context;
    return fm_identity_open(&((share_state *)job->state)->identity, whole->settings, error);
}

static void stop(void *state)
{
    share_state *self = state;
    fm_identity_close(&self->identity);
    fm_line_list_free(&self->lines);
}

/* A key is what the record adds to the tally, any list of its lines, and for hash its prints. */
static bool hand_over(fm_job *job, fm_error *error)
{
    share_state *self = job->state;
    const bool hashes = pass_of(job)->next != NULL;
    const uint64_t hash = fm_tally_hash(fm_column_types_unlabel(
        job->column_types, job->root, job->decoder->record->bytes, &job->decoded));
    size_t count = 0;
    fm_buffer *key = &job->out;
    fm_buffer_clear(key);
    fm_buffer_add(key, &hash, sizeof hash);
    if (self->identity.settings->lines
            ? !fm_line_list_find(&self->lines, &self->identity, job, hashes, key, error)
            : hashes && !fm_identify(&self->identity, job, &count, error)) {
        return false;
    }
    fm_buffer_add(key, self->identity.prints, count * sizeof *self->identity.prints);
    if (!fm_buffer_check(key, error)) {
        return false;
    }
    fm_job_hand_over(job, fm_buffer_span(key));
    return true;
}

/* Returns the record's number within the share. */
static uint64_t take_from_key(share_pass *pass, fm_span *key)
{
    uint64_t hash = 0;
    fm_result_take(key, &hash, sizeof hash);
    fm_tally_add(&pass->tally, hash);
    return pass->tally.records - 1;
}

static bool send_prints(fm_job *lead, fm_span key, fm_span record, fm_error *error)
{
    (void)record;
    share_pass *pass = pass_of(lead);
    const fm_stage_task *task = &pass->run->task;
    share_state *self = lead->state;
    const bool by_lines = self->identity.settings->lines;
    const uint64_t number = take_from_key(pass, &key);
    bool ok = !by_lines || fm_line_list_load(&self->lines, &key, error);
    while (ok && key.size > 0) {
        fm_fingerprint print;
        fm_result_take(&key, &print, sizeof print);
        const uint64_t position =
            task->task << SHARE_BITS | (by_lines ? pass->line_count++ : number);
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
        .state_size = sizeof(share_state),
        .start = start,
        .record = hand_over,
        .decide = send_prints,
        .finish = finish_hashing,
        .stop = stop,
        .judges_records = true,
        .kind = FM_VERB_KEYED,
        .effect = FM_READS_TEXT,
    };
    const fm_dedupe_job *job = run->job->context;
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
    fm_sightings sightings;
    path_outcome *paths;
    size_t path_count;
} matching;

static bool receive_print(void *context, uint64_t key, fm_span item, fm_error *error)
{
    matching *self = context;
    if (item.size == 2 * sizeof key) {
        const fm_fingerprint print = {key, fm_load64(item.data)};
        return fm_sightings_add(&self->sightings, print, fm_load64(item.data + sizeof key), error);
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
    const fm_deepmap_options *options = ((const fm_dedupe_job *)run->job->context)->options;
    matching self = {.paths = fm_allocate(options->at.count, sizeof *self.paths, error),
                     .path_count = options->at.count};
    bool ok =
        self.paths != NULL &&
        fm_sightings_open(&self.sightings, options->memory / 4 * 3, options->scratch_folder,
                          error) &&
        fm_stage_receive(run, run->task.task, (fm_exchange_receiver){receive_print, &self}, error);
    for (size_t i = 0; ok && i < self.path_count; i++) {
        ok =
            self.paths[i] != PATH_MISSED ||
            fm_fail(error, "--at %s matches nothing in any record; 'deepmap shape' lists the paths",
                    FM_SHOW_TEXT(options->at.items[i]));
    }
    ok = ok && fm_match_sightings(&self.sightings, (fm_match_taker){send_match, next, true}, error);
    fm_sightings_close(&self.sightings);
    free(self.paths);
    return ok;
}

static bool receive_match(void *context, uint64_t key, fm_span item, fm_error *error)
{
    return fm_verdicts_add(context, key, fm_load64(item.data), error);
}

/* Nothing records how many lines a share has, but only those up to the last repeat matter. */
static bool note_last_match(void *context, uint64_t key, fm_span item, fm_error *error)
{
    (void)item;
    (void)error;
    uint64_t *count = context;
    *count = FM_MAX(*count, key + 1);
    return true;
}

static bool put_by_verdict(fm_job *lead, fm_span key, fm_span record, fm_error *error)
{
    share_pass *pass = pass_of(lead);
    const uint64_t number = take_from_key(pass, &key);
    const uint64_t first = pass->firsts[pass->run->task.task];
    share_state *self = lead->state;
    if (self->identity.settings->lines) {
        return fm_line_list_load(&self->lines, &key, error) &&
               fm_line_list_judge(&self->lines, &pass->verdicts, &pass->line_count, error) &&
               fm_line_list_put(&self->lines, lead, record, first + number, error);
    }
    uint64_t earlier = FM_NO_RECORD;
    if (!fm_verdicts_get(&pass->verdicts, number, &earlier, error)) {
        return false;
    }
    if (earlier != FM_NO_RECORD) {
        earlier = pass->firsts[earlier >> SHARE_BITS] + (earlier & SHARE_MASK);
    }
    return fm_dedupe_put(lead, record, first + number, earlier, error);
}

/* Only a report needs to know how many records the other tasks have. */
static bool load_verdicts(share_pass *pass, const fm_deepmap_options *options, fm_error *error)
{
    fm_stage_run *run = pass->run;
    const uint64_t task = run->task.task;
    const bool by_lines = ((const fm_dedupe_job *)run->job->context)->settings->lines;
    uint64_t records = 0;
    pass->firsts = fm_allocate(task + 1, sizeof *pass->firsts, error);
    bool ok = pass->firsts != NULL;
    for (uint64_t i = 0; ok && options->report != NULL && i < task; i++) {
        ok = fm_stage_records_of(run, i, &records, error);
        pass->firsts[i + 1] = pass->firsts[i] + records;
    }
    fm_verdicts *verdicts = &pass->verdicts;
    *verdicts = (fm_verdicts){.wants_earlier = options->report != NULL && !by_lines,
                              .memory = options->memory / 4 * 3,
                              .scratch_folder = options->scratch_folder};
    const fm_exchange_receiver counter = {note_last_match, &verdicts->count};
    return ok &&
           (by_lines ? fm_stage_receive(run, task, counter, error)
                     : fm_stage_records_of(run, task, &verdicts->count, error)) &&
           fm_verdicts_open(verdicts, error) &&
           fm_stage_receive(run, task, (fm_exchange_receiver){receive_match, verdicts}, error);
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
    const fm_dedupe_job *job = run->job->context;
    const fm_deepmap_verb verb = {
        .state_size = sizeof(share_state),
        .start = start,
        .record = hand_over,
        .decide = put_by_verdict,
        .finish = settle_tally,
        .stop = stop,
        .keeps_records = !job->settings->lines,
        .uses_memory = true,
        .kind = FM_VERB_KEYED,
        .effect = FM_READS_TEXT,
    };
    (void)part;
    fm_deepmap_options options = *job->options;
    options.rejects = paths[FM_DEDUPE_REJECTS];
    options.report = paths[FM_DEDUPE_REPORT];
    fm_receipt receipt = {0};
    fm_destination destination = *job->destination;
    destination.path = paths[0];
    destination.durable = true;
    destination.receipt = &receipt;
    share_pass pass = {.run = run};
    fm_buffer columns = {0};
    const bool keeps_bytes =
        options.verbatim ||
        (verb.keeps_records &&
         fm_deepmap_reads_only(&run->input, fm_plain_table_format(&destination)));
    const bool ok = load_verdicts(&pass, &options, error) &&
                    (keeps_bytes || choose_columns(run, &destination, &columns, error)) &&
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
