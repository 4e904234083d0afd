#include "shuffle/record_spool.h"

enum {
    MOST_RUN_RECORDS = 1024,
    USUAL_RUN_BYTES = 32 << 10,
};

/* It is followed by each record's size and then, unless they have a place, by their bytes. */
typedef struct {
    const char *place;
    size_t count;
    size_t size;
} run_header;

bool fm_record_spool_add(fm_record_spool *records, const fm_record_batch *batch, fm_error *error)
{
    const bool lasts = batch->lasts;
    fm_spool *spool = &records->spool;
    for (const fm_record *record = batch->record; record < batch->end;) {
        const char *start = record->bytes.data;
        run_header run = {lasts ? start : NULL, 0, 0};
        uint32_t sizes[MOST_RUN_RECORDS];
        do {
            sizes[run.count++] = (uint32_t)record->bytes.size;
            run.size += record->bytes.size;
            record++;
        } while (record < batch->end && record->bytes.data == start + run.size &&
                 run.count < MOST_RUN_RECORDS && run.size < USUAL_RUN_BYTES);
        if (!fm_spool_add(spool, &run, sizeof run, error) ||
            !fm_spool_add(spool, sizes, run.count * sizeof *sizes, error) ||
            (!lasts && !fm_spool_add(spool, start, run.size, error))) {
            return false;
        }
    }
    return true;
}

bool fm_record_spool_load_run(fm_record_spool *records, fm_error *error)
{
    run_header run;
    if (!fm_spool_take(&records->spool, &records->cursor, &run, sizeof run, error)) {
        return false;
    }
    const size_t index_size = run.count * sizeof(uint32_t);
    records->sizes = fm_spool_next(&records->spool, &records->cursor,
                                   index_size + (run.place == NULL ? run.size : 0), error);
    if (records->sizes == NULL) {
        return false;
    }
    records->bytes = run.place != NULL ? run.place : records->sizes + index_size;
    records->left = run.count;
    records->lasts = run.place != NULL || records->spool.stored == 0;
    return true;
}

void fm_record_spool_free(fm_record_spool *records)
{
    fm_spool_free(&records->spool);
    fm_buffer_free(&records->cursor.bytes);
}
