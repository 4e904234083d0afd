#include "store/tape.h"

enum {
    BLOCK = 64 << 10,
};

static bool store(fm_tape *tape, fm_span bytes, fm_error *error)
{
    const uint64_t offset = tape->stored;
    tape->stored += bytes.size;
    return fm_scratch_write(&tape->scratch, offset, bytes, error);
}

bool fm_tape_add(fm_tape *tape, const void *bytes, size_t size, fm_error *error)
{
    /* A buffer grows by half, so it is let fill two thirds of the memory. */
    const uint64_t room = tape->stored > 0 ? BLOCK : FM_MAX(tape->memory / 3 * 2, (uint64_t)BLOCK);
    if (tape->tail.size + size > room) {
        if (!store(tape, fm_buffer_span(&tape->tail), error)) {
            return false;
        }
        fm_buffer_clear(&tape->tail);
        if (room > BLOCK) {
            fm_buffer_free(&tape->tail);
        }
        if (size > BLOCK) {
            return store(tape, (fm_span){bytes, size}, error);
        }
    }
    fm_buffer_add(&tape->tail, bytes, size);
    return fm_buffer_check(&tape->tail, error);
}

static const char *view(const fm_tape *tape, fm_tape_cursor *cursor, uint64_t offset, size_t size,
                        size_t ahead, fm_error *error)
{
    if (offset >= tape->stored) {
        return fm_buffer_span(&tape->tail).data + (offset - tape->stored);
    }
    if (offset < cursor->start || offset + size > cursor->start + cursor->bytes.size) {
        const size_t from_file =
            (size_t)FM_MIN(tape->stored - offset, (uint64_t)FM_MAX(size, ahead));
        fm_buffer_clear(&cursor->bytes);
        char *room = fm_buffer_reserve(&cursor->bytes, FM_MAX(size, from_file));
        if (!fm_buffer_check(&cursor->bytes, error) ||
            !fm_scratch_read(&tape->scratch, offset, room, from_file, error)) {
            return NULL;
        }
        cursor->start = offset;
        cursor->bytes.size = from_file;
        fm_buffer_add(&cursor->bytes, tape->tail.data, size > from_file ? size - from_file : 0);
    }
    return fm_buffer_span(&cursor->bytes).data + (offset - cursor->start);
}

const char *fm_tape_at(const fm_tape *tape, fm_tape_cursor *cursor, uint64_t offset, size_t size,
                       fm_error *error)
{
    return view(tape, cursor, offset, size, 0, error);
}

const char *fm_tape_next(const fm_tape *tape, fm_tape_cursor *cursor, size_t size, fm_error *error)
{
    cursor->next += size;
    return view(tape, cursor, cursor->next - size, size, BLOCK, error);
}

bool fm_tape_take(const fm_tape *tape, fm_tape_cursor *cursor, void *value, size_t size,
                  fm_error *error)
{
    const char *bytes = fm_tape_next(tape, cursor, size, error);
    if (bytes != NULL) {
        memcpy(value, bytes, size);
    }
    return bytes != NULL;
}

void fm_tape_free(fm_tape *tape)
{
    fm_scratch_close(&tape->scratch);
    fm_buffer_free(&tape->tail);
    tape->stored = 0;
}
