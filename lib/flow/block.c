#include "flow/block.h"

#include "os/clock.h"

#include <stdlib.h>

enum {
    MOST_RESULT = 2 << 20,
    MOST_RECORDS = 16 << 10, /* kept in a turn */
    MOST_KEPT = 4 << 20,     /* of a buffer, from one block to the next */
};

#define SET_ASIDE " could not be read and went to --bad-records; the first is here: "
const fm_notice fm_bad_records_notice = {FM_NOTE, "record" SET_ASIDE, "records" SET_ASIDE};

bool fm_block_give_memory(fm_block *block, fm_buffer_list *list)
{
    fm_portion *portion = &block->portion;
    if (!fm_buffer_list_take(list, &block->outputs[0]) ||
        !fm_buffer_list_take_all(list, &block->copies)) {
        return false;
    }
    /* Text that a thread has read lies in the buffer without counting in its size. */
    if (block->is_finished && portion->text.data == portion->bytes.data) {
        portion->bytes.size = portion->text.size;
    }
    return !block->is_finished || (fm_buffer_list_take(list, &portion->bytes) &&
                                   fm_buffer_list_take(list, &portion->changed));
}

static inline bool goes_on(const fm_block *block)
{
    return fm_block_result_size(block) < MOST_RESULT && !block->pauses;
}

static void set_aside(fm_block *block, const fm_record *record, const char *cause)
{
    const uint64_t head[] = {record->line, record->bytes.size};
    fm_buffer_add(&block->set_aside, head, sizeof head);
    fm_buffer_add_span(&block->set_aside, record->bytes);
    fm_report_case(&block->reporter, &fm_bad_records_notice, NULL, record->line, 1, "%s", cause);
}

/* FM_NEXT_END for what turns out to be no record. */
static inline fm_next admit(fm_block *block, fm_decoder *decoder, fm_error *error)
{
    const fm_portion *portion = &block->portion;
    if (portion->fault != NULL) {
        set_aside(block, decoder->record, portion->fault);
        return FM_NEXT_END;
    }
    fm_next next =
        portion->methods->judge == NULL ? FM_NEXT_ITEM : portion->methods->judge(decoder, error);
    if (next == FM_NEXT_ITEM && portion->facts.input->skips_bad &&
        !fm_decode_check(decoder, error)) {
        if (error->source[0] != '\0' || fm_error_is_memory(error)) {
            return FM_NEXT_FAILED;
        }
        set_aside(block, decoder->record, error->text);
        next = FM_NEXT_END;
    }
    return next;
}

/* Works on the records that have been found, and closes the gaps of those that are none. */
static bool work_on_found(fm_block *block, const fm_work *work, fm_block_worker *worker,
                          fm_error *error)
{
    fm_portion *portion = &block->portion;
    fm_decoder *decoder = &worker->decoder;
    if (work->record == NULL && portion->methods->judge == NULL &&
        !portion->facts.input->skips_bad) {
        block->record_count += portion->count - block->worked;
        block->end = block->worked = portion->count;
        return true;
    }
    while (block->worked < portion->count && goes_on(block)) {
        fm_record *record = &portion->records[block->end];
        *record = portion->records[block->worked++];
        fm_decoder_set(decoder, portion, record);
        const fm_next next = admit(block, decoder, error);
        if (next == FM_NEXT_END) {
            continue;
        }
        if (next == FM_NEXT_FAILED ||
            (work->record != NULL && !work->record(worker->scratch, decoder, block, error))) {
            if (error->source[0] == '\0' && error->kind != FM_ERROR_USAGE) {
                error->line = record->line + (error->line == 0 ? 0 : error->line - 1);
            }
            return false;
        }
        block->first_line = block->record_count++ == 0 ? record->line : block->first_line;
        block->end++;
    }
    return true;
}

/* A fault in finding records takes its place after those found before it. */
static void find_more(fm_block *block, const fm_work *work, fm_decoder *decoder)
{
    fm_portion *portion = &block->portion;
    if (block->first == block->end || work->forgets_records) {
        block->first = block->end = 0;
    }
    portion->count = block->worked = block->end;
    fm_error fault;
    const fm_next next = portion->methods->find(portion, decoder, &fault);
    portion->is_found = next != FM_NEXT_ITEM;
    if (next == FM_NEXT_FAILED) {
        block->has_fault = true;
        block->error = fault;
    }
}

static bool work_turn(fm_block *block, const fm_work *work, fm_block_worker *worker,
                      fm_error *error)
{
    fm_portion *portion = &block->portion;
    if (worker->scratch == NULL && work->scratch_size > 0) {
        worker->scratch = fm_allocate(1, work->scratch_size, error);
        if (worker->scratch == NULL ||
            (work->start != NULL && !work->start(work->context, worker->scratch, error))) {
            return false;
        }
    }
    if (portion->load != NULL && !portion->load(portion, error)) {
        return false;
    }
    if (portion->load != NULL && portion->state != NULL) {
        block->bytes = portion->text.size;
    }
    portion->load = NULL;
    while (goes_on(block)) {
        if (block->worked < portion->count) {
            if (!work_on_found(block, work, worker, error)) {
                return false;
            }
        } else if (portion->is_found) {
            break;
        } else if (work->forgets_records || block->end - block->first < MOST_RECORDS) {
            find_more(block, work, &worker->decoder);
        } else {
            return true;
        }
    }
    block->is_finished = portion->is_found && block->worked == portion->count;
    return true;
}

static bool ran_out_of_memory(const fm_block *block)
{
    return block->outputs[0].failed || block->outputs[1].failed || block->outputs[2].failed ||
           block->outputs[3].failed || block->log.failed || block->set_aside.failed;
}

void fm_block_worker_free(fm_block_worker *worker, const fm_work *work)
{
    if (worker->scratch != NULL && work->stop != NULL) {
        work->stop(worker->scratch);
    }
    free(worker->scratch);
    worker->scratch = NULL;
    fm_decoder_free(&worker->decoder);
}

void fm_block_work(fm_block *block, const fm_work *work, fm_block_worker *worker)
{
    fm_error error;
    worker->decoder.reporter = &block->reporter;
    const double start = fm_clock_seconds();
    bool ok = work_turn(block, work, worker, &error);
    const bool is_whole =
        !ran_out_of_memory(block) &&
        (!ok || work->review == NULL || work->review(worker->scratch, block, &error));
    block->seconds = fm_clock_seconds() - start;
    if (!is_whole) {
        fm_block_clear_result(block);
        ok = fm_fail_memory(&error);
    }
    if (!ok) {
        block->error = error;
        fm_block_worker_free(worker, work); /* its scratch may be in any state */
    }
    block->failed = !ok || (block->is_finished && block->has_fault);
}

static void clear_buffer(fm_buffer *buffer)
{
    if (buffer->capacity > MOST_KEPT || buffer->failed) {
        fm_buffer_free(buffer);
    }
    fm_buffer_clear(buffer);
}

void fm_block_clear_result(fm_block *block)
{
    for (size_t i = 0; i < FM_BLOCK_OUTPUTS; i++) {
        clear_buffer(&block->outputs[i]);
        block->counts[i] = 0;
    }
    fm_buffer_list_clear(&block->copies);
    block->pauses = false;
    clear_buffer(&block->log);
    clear_buffer(&block->set_aside);
    block->reporter.log = &block->log;
    block->reporter.notice_count = 0;
    block->first = block->end = block->worked;
    block->record_count = 0;
}

void fm_block_clear(fm_block *block)
{
    if (block->closes != NULL) {
        fm_source_close(block->closes);
        free(block->closes);
        block->closes = NULL;
    }
    fm_portion_clear(&block->portion);
    block->worked = 0;
    block->bytes = block->weight = 0;
    fm_buffer_list_clear(&block->held);
    if (block->extra != NULL) {
        memset(block->extra, 0, block->extra_size);
    }
    block->ends_file = block->checks_last_line = block->has_fault = false;
    block->is_lent = block->is_started = block->is_finished = block->failed = false;
    fm_block_clear_result(block);
}

void fm_block_free(fm_block *block)
{
    fm_block_clear(block);
    fm_portion_free(&block->portion);
    for (size_t i = 0; i < FM_BLOCK_OUTPUTS; i++) {
        fm_buffer_free(&block->outputs[i]);
    }
    fm_buffer_list_free(&block->copies);
    fm_buffer_list_free(&block->held);
    fm_buffer_free(&block->log);
    fm_buffer_free(&block->set_aside);
}

static bool check_record(void *scratch, fm_decoder *decoder, fm_block *block, fm_error *error)
{
    (void)scratch;
    (void)block;
    return fm_decode_value(decoder, error) != NULL;
}

const fm_work fm_work_of_checking = {check_record, .context = NULL};
