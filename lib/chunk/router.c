#include "chunk/router.h"

#include <stdlib.h>

/* A fold has two lanes. */
static const char *const fold_splits[] = {"train", "val"};

static bool make_stream(fm_router *router, uint32_t key, size_t lane, fm_error *error)
{
    const fm_chunk_job *job = router->job;
    const fm_key no_key = {fm_span_of(""), fm_span_of("")};
    const fm_key *named = router->keys == NULL ? &no_key : &router->keys->keys[key];
    fm_slot_values values = {.key = named->name};
    if (job->folds != 0) {
        values.fold = lane / 2;
        values.split = fm_span_of(fold_splits[lane % 2]);
    } else if (router->shares != NULL) {
        values.split = router->shares->names[lane];
    }
    const size_t place = key * router->lanes + lane;
    fm_route *stream = fm_arena_allocate(&router->arena, sizeof *stream);
    if (stream == NULL || !FM_RESERVE(router->streams, router->stream_capacity, place + 1)) {
        return fm_fail_memory(error);
    }
    while (router->stream_count <= place) {
        router->streams[router->stream_count++] = NULL;
    }
    *stream =
        (fm_route){.series = fm_file_set_add_series(&router->files, &values, named->json, error)};
    if (stream->series == NULL) {
        return false;
    }
    router->streams[place] = stream;
    const uint64_t files = job->parts != 0 ? job->parts : fm_chunk_has_limit(job) ? 0 : 1;
    for (uint64_t i = 0; i < files; i++) {
        if (fm_file_set_add_file(&router->files, stream->series, error) == NULL) {
            return false;
        }
    }
    stream->file = stream->series->first;
    return true;
}

bool fm_router_start(fm_router *router, fm_error *error)
{
    router->lanes =
        router->shares == NULL ? 1 : router->shares->count * (router->job->folds != 0 ? 2 : 1);
    bool ok = true;
    for (size_t lane = 0; ok && router->keys == NULL && lane < router->lanes; lane++) {
        ok = make_stream(router, 0, lane, error);
    }
    return ok && fm_file_set_look_ahead(&router->files, error);
}

static bool start_group(fm_router *router, fm_route *stream, fm_error *error)
{
    if (stream->file != NULL && !fm_file_set_end_file(&router->files, stream->file, error)) {
        return false;
    }
    fm_group_clear(&stream->group);
    stream->file = fm_file_set_add_file(&router->files, stream->series, error);
    return stream->file != NULL;
}

static inline bool put_in_lane(fm_router *router, const fm_sized_record *sized, size_t lane,
                               fm_error *error)
{
    const size_t place = sized->measures.key * router->lanes + lane;
    if ((place >= router->stream_count || router->streams[place] == NULL) &&
        !make_stream(router, sized->measures.key, lane, error)) {
        return false;
    }
    fm_route *stream = router->streams[place];
    if ((stream->file == NULL || !fm_group_fits(router->limits, &stream->group, sized)) &&
        !start_group(router, stream, error)) {
        return false;
    }
    fm_set_file *file = stream->file;
    if (router->job->parts != 0) {
        stream->file = file->next != NULL ? file->next : stream->series->first;
    }
    return fm_group_add(router->limits, &stream->group, sized, error) &&
           fm_file_set_put(&router->files, file, sized->bytes, error);
}

bool fm_router_put(fm_router *router, const fm_sized_record *sized, size_t split, fm_error *error)
{
    if (router->job->folds == 0) {
        return put_in_lane(router, sized, split, error);
    }
    bool ok = true;
    for (size_t fold = 0; ok && fold < router->job->folds; fold++) {
        ok = put_in_lane(router, sized, 2 * fold + (fold == split), error);
    }
    return ok;
}

bool fm_router_put_placed(fm_router *router, const fm_sized_record *sized, fm_placing placing,
                          fm_error *error)
{
    const size_t folds = (size_t)router->job->folds;
    bool ok = placing.split == FM_NONE ||
              put_in_lane(router, sized, folds == 0 ? placing.split : 2 * placing.split + 1, error);
    for (size_t fold = placing.trains_from; ok && fold < folds; fold++) {
        ok = put_in_lane(router, sized, 2 * fold, error);
    }
    return ok;
}

bool fm_router_put_more(fm_router *router, const fm_record *records, size_t *count, fm_error *error)
{
    const fm_limits *limits = router->limits;
    fm_route *stream = router->streams[0];
    const size_t most = (size_t)FM_MIN((uint64_t)*count, limits->records - stream->group.records);
    const uint64_t room = limits->bytes - limits->overhead - stream->group.bytes;
    fm_span portion = {most == 0 ? "" : records->bytes.data, 0};
    size_t taken = 0;
    while (taken < most && records[taken].bytes.data == portion.data + portion.size &&
           portion.size + records[taken].bytes.size <= room) {
        portion.size += records[taken++].bytes.size;
    }
    *count = taken;
    stream->group.records += taken;
    stream->group.bytes += portion.size;
    stream->file->records += taken;
    return fm_writer_put_encoded(&stream->file->shard, portion, taken, error);
}

static bool finish_stream(fm_router *router, fm_route *stream, fm_error *error)
{
    fm_span record;
    for (size_t position = 0; fm_group_pad(router->limits, &stream->group, &position, &record);) {
        if (!fm_file_set_put(&router->files, stream->file, record, error)) {
            return false;
        }
    }
    if (router->job->drop_last && fm_group_is_short(router->limits, &stream->group)) {
        const bool is_all = stream->file == stream->series->first && !router->job->allow_empty;
        if (is_all && router->keys == NULL) {
            return fm_fail_at(error, stream->file->path, 0,
                              "would be short, so --drop-last would leave none of its records in "
                              "any file; lower the limit, or accept that with --allow-empty");
        }
        if (is_all) {
            fm_report(router->files.options.reporter, FM_NOTE, stream->file->path, 0,
                      "would be short, so --drop-last leaves none of its records in any file");
        }
        fm_file_set_drop_last(&router->files, stream->series);
    }
    return true;
}

bool fm_router_finish(fm_router *router, fm_error *error)
{
    for (size_t i = 0; i < router->stream_count; i++) {
        if (router->streams[i] != NULL && !finish_stream(router, router->streams[i], error)) {
            return false;
        }
    }
    return fm_file_set_finish(&router->files, error);
}

void fm_router_close(fm_router *router)
{
    for (size_t i = 0; i < router->stream_count; i++) {
        if (router->streams[i] != NULL) {
            fm_buffer_free(&router->streams[i]->group.held);
        }
    }
    fm_file_set_close(&router->files);
    free(router->streams);
    fm_arena_free(&router->arena);
}
