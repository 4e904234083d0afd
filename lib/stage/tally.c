/*
 * What a task's share comes to, by which later stages place it and notice a change. It is stored in
 * count-I as JSON: `records`, and `digest` and `times` in 16 hexadecimal digits.
 *
 * The digest starts as the XXH3-64 of the header, or of no bytes. That of record j, with its line
 * end, is multiplied by 2j + 1 and added. `times` mixes in each file's time in nanoseconds.
 */
#include "stage/run.h"

#include "flow/reader.h"
#include "random/random.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    HEX_DIGITS = 16,
};

fm_share_tally fm_tally_start(const fm_stage_run *run)
{
    const fm_span header = fm_buffer_span(&run->reader.header.bytes);
    return (fm_share_tally){0, XXH3_64bits(header.data, header.size)};
}

uint64_t fm_tally_hash(fm_span record)
{
    return XXH3_64bits(record.data, record.size);
}

static uint64_t digest_of_times(const fm_stage_run *run)
{
    uint64_t digest = 0;
    for (size_t i = run->input.share.first; i < run->input.share.end; i++) {
        digest = fm_random_at((fm_random){digest}, run->files[i].modified);
    }
    return digest;
}

/* Lines that are to be part of an array are checked now, while their places are known. */
static bool read_share(fm_stage_run *run, fm_share_tally *tally, fm_error *error)
{
    fm_reader *reader = &run->reader;
    fm_next next = FM_NEXT_END;
    *tally = fm_tally_start(run);
    reader->work =
        run->format.encoder.copying == FM_COPY_ELEMENT ? fm_work_of_checking : (fm_work){0};
    while ((next = fm_reader_next(reader, error)) == FM_NEXT_ITEM) {
        fm_tally_add(tally, fm_tally_hash(reader->record->bytes));
    }
    return next == FM_NEXT_END;
}

static json_t *hex(uint64_t value)
{
    return json_sprintf("%0*" PRIx64, HEX_DIGITS, value);
}

static bool record_tally(fm_stage_run *run, const fm_share_tally *tally, fm_error *error)
{
    const fm_mark_name file = fm_mark_of(FM_TALLY_FILE, run->task.task);
    json_t *count = json_pack("{sIsoso}", "records", (json_int_t)tally->records, "digest",
                              hex(tally->digest), "times", hex(digest_of_times(run)));
    const bool ok = fm_work_offer(&run->folder, file.text, count, error);
    json_decref(count);
    return ok;
}

typedef struct {
    fm_share_tally tally;
    uint64_t times;
} count_mark;

static bool take_hex(const json_t *count, const char *key, uint64_t *value)
{
    const json_t *member = json_object_get(count, key);
    fm_span digits = {json_string_value(member), json_string_length(member)};
    return digits.size == HEX_DIGITS && fm_take_hex(&digits, HEX_DIGITS, value);
}

static bool load_count(fm_stage_run *run, uint64_t task, count_mark *counted, fm_error *error)
{
    json_t *count = fm_work_load(&run->folder, FM_MARK(FM_TALLY_FILE, task), error);
    if (count == NULL) {
        return false;
    }
    const json_t *records = json_object_get(count, "records");
    const bool ok = json_is_integer(records) && json_integer_value(records) >= 0 &&
                    take_hex(count, "digest", &counted->tally.digest) &&
                    take_hex(count, "times", &counted->times);
    counted->tally.records = (uint64_t)json_integer_value(records);
    json_decref(count);
    if (!ok) {
        fm_work_refuse_damaged(&run->folder, FM_MARK(FM_TALLY_FILE, task), error);
    }
    return ok;
}

bool fm_stage_records_of(fm_stage_run *run, uint64_t task, uint64_t *records, fm_error *error)
{
    count_mark counted = {0};
    const bool ok = load_count(run, task, &counted, error);
    *records = counted.tally.records;
    return ok;
}

bool fm_stage_first_record(fm_stage_run *run, uint64_t *first, fm_error *error)
{
    *first = 0;
    for (uint64_t task = 0; task < run->task.task; task++) {
        uint64_t records = 0;
        if (!fm_stage_records_of(run, task, &records, error)) {
            return false;
        }
        *first += records;
    }
    return true;
}

static bool refuse_changed(const fm_stage_run *run, fm_error *error)
{
    const size_t files = run->input.share.end - run->input.share.first;
    fm_fail_at(error, run->input.paths[files == 0 ? 0 : run->input.share.first], 0, "has changed");
    if (files > 1) {
        fm_error_append(error, ", or a later file up to %s has,",
                        run->input.paths[run->input.share.end - 1]);
    }
    fm_error_append(error,
                    " since it was counted; put it back, or start afresh in another work folder");
    return false;
}

bool fm_stage_settle_tally(fm_stage_run *run, const fm_share_tally *tally, fm_error *error)
{
    const bool is_recorded = fm_work_had(&run->folder, FM_MARK(FM_TALLY_FILE, run->task.task));
    count_mark counted;
    return (is_recorded || record_tally(run, tally, error)) &&
           load_count(run, run->task.task, &counted, error) &&
           ((tally->records == counted.tally.records && tally->digest == counted.tally.digest) ||
            refuse_changed(run, error));
}

bool fm_stage_check_share(fm_stage_run *run, fm_error *error)
{
    if (fm_work_had(&run->folder, FM_MARK(FM_TALLY_FILE, run->task.task))) {
        count_mark counted;
        if (!load_count(run, run->task.task, &counted, error)) {
            return false;
        }
        if (counted.times == digest_of_times(run)) {
            return true;
        }
    }
    fm_share_tally tally;
    return read_share(run, &tally, error) && fm_stage_settle_tally(run, &tally, error);
}
