#include "deepmap/dedupe/verdicts.h"

#include <stdlib.h>

bool fm_verdicts_open(fm_verdicts *verdicts, fm_error *error)
{
    verdicts->spread = UINT64_MAX / (verdicts->count + 1);
    if (!verdicts->wants_earlier && verdicts->count / 8 < verdicts->memory) {
        verdicts->marks = calloc((size_t)(verdicts->count / 8 + 1), 1);
        return verdicts->marks != NULL || fm_fail_memory(error);
    }
    const fm_sorter_options sorting = {verdicts->memory,
                                       .scratch_folder = verdicts->scratch_folder};
    return fm_sorter_open(&verdicts->sorter, &sorting, error);
}

bool fm_verdicts_add(void *context, uint64_t record, uint64_t earlier, fm_error *error)
{
    fm_verdicts *verdicts = context;
    const uint64_t place = record - verdicts->first_record;
    if (verdicts->marks == NULL) {
        /* The sorter is quickest with keys that are spread over all 64 bits. */
        return fm_sorter_add(&verdicts->sorter, place * verdicts->spread,
                             (fm_span){(const char *)&earlier, sizeof earlier}, false, error);
    }
    if (place < verdicts->count) {
        verdicts->marks[place / 8] |= (uint8_t)(1U << place % 8);
    }
    return true;
}

bool fm_verdicts_get(fm_verdicts *verdicts, uint64_t record, uint64_t *earlier, fm_error *error)
{
    const uint64_t place = record - verdicts->first_record;
    *earlier = FM_NO_RECORD;
    if (verdicts->marks != NULL) {
        if (place < verdicts->count && (verdicts->marks[place / 8] >> place % 8 & 1) != 0) {
            *earlier = 0;
        }
        return true;
    }
    if (!verdicts->has_started) {
        verdicts->has_started = true;
        verdicts->next = fm_sorter_next(&verdicts->sorter, &verdicts->item, error);
    }
    while (verdicts->next == FM_NEXT_ITEM && place < verdicts->count &&
           verdicts->item.key == place * verdicts->spread) {
        uint64_t found = 0;
        memcpy(&found, verdicts->item.bytes.data, sizeof found);
        *earlier = FM_MIN(*earlier, found);
        verdicts->next = fm_sorter_next(&verdicts->sorter, &verdicts->item, error);
    }
    return verdicts->next != FM_NEXT_FAILED;
}

void fm_verdicts_close(fm_verdicts *verdicts)
{
    free(verdicts->marks);
    verdicts->marks = NULL;
    fm_sorter_close(&verdicts->sorter);
}
