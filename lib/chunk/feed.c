#include "chunk/feed.h"

#include <inttypes.h>

bool fm_feed_open(fm_feed *feed, const fm_chunk_job *job, const fm_input *input, fm_error *error)
{
    feed->job = job;
    feed->count = 0;
    return fm_reader_open(&feed->reader, input, error);
}

fm_next fm_feed_end(const fm_feed *feed, fm_error *error)
{
    const fm_chunk_job *job = feed->job;
    if (feed->count > job->expect) {
        fm_fail(error, "there are more than the %" PRIu64 " records that --expect says",
                job->expect);
        fm_reader_locate(&feed->reader, error);
    } else if (feed->count < job->expect && job->expect != UINT64_MAX) {
        fm_fail(error,
                "the input has %" PRIu64 " records and not the %" PRIu64
                " that --expect says; check that what produces it ran to its end",
                feed->count, job->expect);
    } else if (feed->count == 0 && job->template != NULL && !job->allow_empty && job->expect != 0) {
        fm_fail(error, "the input has no records; check what produces it, or use --allow-empty");
    } else {
        return FM_NEXT_END;
    }
    return FM_NEXT_FAILED;
}
