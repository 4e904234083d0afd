#include "shuffle/record_spool.h"

enum {
    MOST_RUN_RECORDS = 1024,
    USUAL_RUN_BYTES = 32 << 10,
};

/* A run's frame has this, each record's size and then, unless they have a place, their bytes. */
typedef struct {
    const char *place;
    size_t count;
} run_header;

bool fm_record_spool_add(fm_record_spool *records, const fm_record_batch *batch, fm_error *error)
{
    const bool lasts = batch->lasts;
    for (const fm_record *record = batch->record; record < batch->end;) {
        const char *start = record->bytes.data;
        run_header run = {lasts ? start : NULL, 0};
        size_t size = 0;
        uint32_t sizes[MOST_RUN_RECORDS];
        do {
            sizes[run.count++] = (uint32_t)record->bytes.size;
            size += record->bytes.size;
            record++;
        } while (record < batch->end && record->bytes.data == start + size &&
                 run.count < MOST_RUN_RECORDS && size < USUAL_RUN_BYTES);
        const fm_span parts[] = {{(const char *)&run, sizeof run},
                                 {(const char *)sizes, run.count * sizeof *sizes},
                                 {start, lasts ? 0 : size}};
        if (!fm_spool_add_frame(&records->spool, parts, FM_COUNT(parts), error)) {
            return false;
        }
    }
    return true;
}

bool fm_record_spool_load_run(fm_record_spool *records, fm_error *error)
{
    fm_span frame;
    if (!fm_spool_next_frame(&records->spool, &frame, error)) {
        return false;
    }
    run_header run;
    memcpy(&run, frame.data, sizeof run);
    records->sizes = frame.data + sizeof run;
    records->bytes = run.place != NULL ? run.place : records->sizes + run.count * sizeof(uint32_t);
    records->left = run.count;
    records->lasts = run.place != NULL || records->spool.stored == 0;
    return true;
}
