#include "io/spool.h"

#include "base/binary.h"

enum {
    BLOCK = 64 << 10,
};

static bool store(fm_spool *spool, fm_span bytes, fm_error *error)
{
    const uint64_t offset = spool->stored;
    spool->stored += bytes.size;
    return fm_scratch_write(&spool->scratch, offset, bytes, error);
}

bool fm_spool_add(fm_spool *spool, const void *bytes, size_t size, fm_error *error)
{
    /* A buffer grows by half, so it is let fill two thirds of the memory. */
    const uint64_t room =
        spool->stored > 0 ? BLOCK : FM_MAX(spool->memory / 3 * 2, (uint64_t)BLOCK);
    if (spool->tail.size + size > room) {
        if (!store(spool, fm_buffer_span(&spool->tail), error)) {
            return false;
        }
        fm_buffer_clear(&spool->tail);
        if (room > BLOCK) {
            fm_buffer_free(&spool->tail);
        }
        if (size > BLOCK) {
            return store(spool, (fm_span){bytes, size}, error);
        }
    }
    fm_buffer_add(&spool->tail, bytes, size);
    return fm_buffer_check(&spool->tail, error);
}

static const char *view(fm_spool *spool, uint64_t offset, size_t size, size_t ahead,
                        fm_error *error)
{
    if (offset >= spool->stored) {
        return fm_buffer_span(&spool->tail).data + (offset - spool->stored);
    }
    if (offset < spool->window_start || offset + size > spool->window_start + spool->window.size) {
        const size_t from_file =
            (size_t)FM_MIN(spool->stored - offset, (uint64_t)FM_MAX(size, ahead));
        fm_buffer_clear(&spool->window);
        char *room = fm_buffer_reserve(&spool->window, FM_MAX(size, from_file));
        if (!fm_buffer_check(&spool->window, error) ||
            !fm_scratch_read(&spool->scratch, offset, room, from_file, error)) {
            return NULL;
        }
        spool->window_start = offset;
        spool->window.size = from_file;
        fm_buffer_add(&spool->window, spool->tail.data, size > from_file ? size - from_file : 0);
    }
    return fm_buffer_span(&spool->window).data + (offset - spool->window_start);
}

const char *fm_spool_at(fm_spool *spool, uint64_t offset, size_t size, fm_error *error)
{
    return view(spool, offset, size, 0, error);
}

bool fm_spool_take(fm_spool *spool, void *value, size_t size, fm_error *error)
{
    const char *bytes = view(spool, spool->next, size, BLOCK, error);
    spool->next += size;
    if (bytes != NULL) {
        memcpy(value, bytes, size);
    }
    return bytes != NULL;
}

bool fm_spool_add_frame(fm_spool *spool, const fm_span *parts, size_t count, fm_error *error)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += parts[i].size;
    }
    char head[FM_LONGEST_VARINT];
    bool ok = fm_spool_add(spool, head, fm_store_varint(head, size), error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = parts[i].size == 0 || fm_spool_add(spool, parts[i].data, parts[i].size, error);
    }
    return ok;
}

/* Moves `offset` past the frame. */
static bool view_frame(fm_spool *spool, uint64_t *offset, size_t ahead, fm_span *frame,
                       fm_error *error)
{
    const size_t most = (size_t)FM_MIN(fm_spool_size(spool) - *offset, (uint64_t)FM_LONGEST_VARINT);
    fm_span head = {view(spool, *offset, most, ahead, error), most};
    uint64_t size = 0;
    if (head.data == NULL) {
        return false;
    }
    fm_take_varint(&head, &size);
    *offset += most - head.size + size;
    *frame = (fm_span){view(spool, *offset - size, size, ahead, error), size};
    return frame->data != NULL;
}

bool fm_spool_frame_at(fm_spool *spool, uint64_t offset, fm_span *frame, fm_error *error)
{
    return view_frame(spool, &offset, 0, frame, error);
}

bool fm_spool_next_frame(fm_spool *spool, fm_span *frame, fm_error *error)
{
    return view_frame(spool, &spool->next, BLOCK, frame, error);
}

void fm_spool_clear(fm_spool *spool)
{
    fm_scratch_close(&spool->scratch);
    fm_buffer_clear(&spool->tail);
    fm_buffer_clear(&spool->window);
    spool->stored = spool->next = 0;
}

void fm_spool_free(fm_spool *spool)
{
    fm_spool_clear(spool);
    fm_buffer_free(&spool->window);
    fm_buffer_free(&spool->tail);
}
