/* Moving a source's window on, through its decoders. */
#include "io/source.h"

#include "io/read_ahead.h"
#include "os/descriptor.h"
#include "os/pipe_marks.h"
#include "os/pool.h"
#include "text/number.h"

#include <unistd.h>

/* Files under /sys hold less than their size says, so sizes are compared, and not bytes read. */
static bool check_not_shrunk(const fm_source *source, fm_error *error)
{
    struct stat now;
    if (!S_ISREG(source->status.st_mode)) {
        return true;
    }
    if (fstat(source->descriptor, &now) != 0) {
        return fm_fail_system(error, source->name, "read");
    }
    return now.st_size >= source->status.st_size ||
           fm_fail_at(error, source->name, 0,
                      "shrank while it was being read; run again when nothing is writing to it");
}

/* Here and below, a `would_wait` of NULL allows waiting. */
static bool read_file(fm_source *source, fm_codec_output *out, bool *would_wait, fm_error *error)
{
    const fm_wait_hook *hook = &source->before_wait;
    if (source->file_ended) {
        return true;
    }
    if (!S_ISREG(source->status.st_mode) && (would_wait != NULL || hook->call != NULL) &&
        !fm_is_readable(source->descriptor)) {
        if (would_wait != NULL) {
            *would_wait = true;
            return true;
        }
        if (!hook->call(hook->context, error)) {
            return false;
        }
    }
    if (!fm_read_some(source->descriptor, out->data, out->capacity, &out->size)) {
        return fm_fail_system(error, source->name, "read");
    }
    if (out->size == 0 && !check_not_shrunk(source, error)) {
        return false;
    }
    if (out->size == 0 && S_ISFIFO(source->status.st_mode) &&
        fm_pipe_is_unfinished(source->descriptor)) {
        source->writer_failed = true;
        return fm_fail_at(error, source->name, 0,
                          "an earlier command in the pipe failed, so this input is not complete");
    }
    source->file_bytes += out->size;
    source->file_ended = out->size == 0;
    return true;
}

static bool is_waiting(const bool *would_wait)
{
    return would_wait != NULL && *would_wait;
}

static bool extend(fm_source *source, size_t level, fm_buffer *buffer, size_t used, bool *ended,
                   bool *would_wait, fm_error *error);

static bool decode(fm_source *source, size_t level, fm_codec_output *out, bool *would_wait,
                   fm_error *error)
{
    fm_source_stage *stage = &source->stages[level - 1];
    while (!is_waiting(would_wait)) {
        fm_span in = fm_span_after(fm_buffer_span(&stage->input), stage->used);
        const size_t offered = in.size;
        if (!stage->codec->step(stage->codec, &in, out, error)) {
            return false;
        }
        stage->used += offered - in.size;
        if (out->size > 0) {
            return true;
        }
        if (in.size < offered) {
            continue;
        }
        if (stage->input_ended) {
            return stage->codec->finish(stage->codec, in, out, error);
        }
        const size_t used = stage->used;
        stage->used = 0;
        if (!extend(source, level - 1, &stage->input, used, &stage->input_ended, would_wait,
                    error)) {
            return false;
        }
    }
    return true;
}

/* Gives the next bytes out of the first `level` stages; none only at the end, or for waiting. */
static bool pull(fm_source *source, size_t level, fm_codec_output *out, bool *would_wait,
                 fm_error *error)
{
    if (level == 0) {
        return read_file(source, out, would_wait, error);
    }
    if (level == 1 && source->ahead != NULL) {
        return fm_read_ahead_next(source->ahead, out, &source->position, error);
    }
    const bool ok = decode(source, level, out, would_wait, error);
    if (level == 1) {
        source->position = source->file_bytes;
    }
    return ok;
}

/* Drops the first `used` bytes of a buffer, then adds a part from `level`. */
static bool extend(fm_source *source, size_t level, fm_buffer *buffer, size_t used, bool *ended,
                   bool *would_wait, fm_error *error)
{
    if (used > 0 && buffer->data != NULL) {
        buffer->size -= used;
        memmove(buffer->data, buffer->data + used, buffer->size);
    }
    fm_codec_output out = {fm_buffer_reserve(buffer, FM_PART_SIZE), 0, FM_PART_SIZE};
    if (out.data == NULL) {
        return fm_fail_memory(error);
    }
    if (!pull(source, level, &out, would_wait, error)) {
        return false;
    }
    buffer->size += out.size;
    *ended = out.size == 0 && !is_waiting(would_wait);
    return true;
}

static bool fill(fm_source *source, bool *would_wait, fm_error *error)
{
    if (source->ended) {
        return true;
    }
    const bool ok =
        extend(source, source->stage_count, &source->buffer,
               source->buffer.size - source->window.size, &source->ended, would_wait, error);
    source->window = fm_buffer_span(&source->buffer);
    return ok;
}

bool fm_source_fill(fm_source *source, fm_error *error)
{
    return fill(source, NULL, error);
}

bool fm_source_fill_ready(fm_source *source, bool *would_wait, fm_error *error)
{
    *would_wait = false;
    return fill(source, would_wait, error);
}

bool fm_source_take(fm_source *source, size_t count, fm_buffer *into, fm_span *text,
                    fm_error *error)
{
    *text = (fm_span){source->window.data, count};
    if (source->mapping != NULL) {
        fm_source_consume(source, count);
        return true;
    }
    fm_buffer_set(into, fm_span_after(source->window, count));
    if (!fm_buffer_check(into, error)) {
        return false;
    }
    const fm_buffer rest = *into;
    *into = source->buffer;
    source->buffer = rest;
    source->window = fm_buffer_span(&source->buffer);
    source->consumed += count;
    return true;
}

bool fm_source_can_jump(const fm_source *source)
{
    return S_ISREG(source->status.st_mode) && source->stage_count == 0 && source->mapping == NULL;
}

void fm_source_jump(fm_source *source, uint64_t count)
{
    const size_t in_window = (size_t)FM_MIN(count, (uint64_t)source->window.size);
    fm_source_consume(source, in_window);
    if (count > in_window) {
        source->consumed += count - in_window;
        source->file_bytes = source->consumed;
        lseek(source->descriptor, (off_t)fm_source_offset(source), SEEK_SET);
    }
}

static bool decompress_part(void *context, fm_codec_output *out, uint64_t *position,
                            fm_error *error)
{
    fm_source *source = context;
    const bool ok = decode(source, 1, out, NULL, error);
    *position = source->file_bytes;
    return ok;
}

/* Without the memory for it, the file is decompressed as it is read. */
void fm_source_read_ahead(fm_source *source)
{
    if (source->ahead == NULL && source->is_compressed && S_ISREG(source->status.st_mode) &&
        !source->ended && fm_pool_size() > 1) {
        source->ahead = fm_read_ahead_new(decompress_part, source);
    }
    if (source->ahead != NULL) {
        fm_read_ahead_resume(source->ahead);
    }
}

uint64_t fm_source_position(const fm_source *source)
{
    return source->stage_count == 0 ? source->consumed : source->position;
}

bool fm_source_fill_whole(fm_source *source, size_t limit, fm_error *error)
{
    bool ok = true;
    while (ok && !source->ended && source->window.size <= limit) {
        ok = fm_source_fill(source, error);
    }
    if (ok && source->window.size > limit) {
        ok = fm_fail(error, "is over the limit of %s", fm_describe_size(limit).text);
    }
    if (!ok) {
        fm_error_locate(error, source->name, 0);
    }
    return ok;
}
