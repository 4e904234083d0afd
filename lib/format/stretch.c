#include "format/stretch.h"

#include "os/descriptor.h"

#include <errno.h>
#include <stdlib.h>

enum {
    PROBE = 2 << 10,
    LONG_PROBE = 32 << 10,
    MOST_PROBED = 4 << 20,
    MOST_KEPT = 4 << 20,
};

static bool can_cut(fm_span text, size_t at, fm_cut_rule rule)
{
    return text.size - at >= rule.look_ahead && (rule.test == NULL || rule.test(text, at));
}

/* The first place after `from` and up to `limit`, or 0. */
static size_t place_after(fm_span text, size_t from, size_t limit, char terminator,
                          fm_cut_rule rule)
{
    while (from < limit) {
        const char *end = memchr(text.data + from, terminator, limit - from);
        if (end == NULL) {
            break;
        }
        from = (size_t)(end - text.data) + 1;
        if (can_cut(text, from, rule)) {
            return from;
        }
    }
    return 0;
}

static bool read_unread(fm_stretch *stretch, fm_error *error)
{
    const size_t size = stretch->text.size + stretch->look_ahead;
    char *bytes = fm_buffer_reserve(&stretch->bytes, size);
    if (bytes == NULL) {
        return fm_fail_memory(error);
    }
    struct stat status;
    if (!fm_read_at(stretch->descriptor, stretch->offset, bytes, size)) {
        const int cause = errno;
        const bool shrank = fstat(stretch->descriptor, &status) == 0 &&
                            (uint64_t)status.st_size < stretch->offset + size;
        errno = cause;
        return shrank ? fm_refuse_changed_file(stretch->source, error)
                      : fm_fail_system(error, stretch->source, "read");
    }
    stretch->text.data = bytes;
    return bytes[stretch->text.size - 1] == stretch->framer.terminator ||
           fm_refuse_changed_file(stretch->source, error);
}

/* A probe that fails is no error: the bytes are then read in the usual way, which reports it. */
bool fm_cut_unread(fm_input_file *file, fm_stretch *stretch, fm_cut_rule rule)
{
    fm_source *source = file->source;
    if (!file->skips_unread || !fm_source_can_jump(source)) {
        return false;
    }
    const uint64_t start = fm_source_offset(source);
    const size_t most = (size_t)FM_MIN(file->input->max_record, (uint64_t)MOST_PROBED);
    char probe[LONG_PROBE];
    size_t size = PROBE;
    for (size_t at = file->wanted; at - file->wanted < most;
         at += size - PROBE / 2, size = FM_MIN(2 * size, sizeof probe)) {
        if (start + at + size > (uint64_t)source->status.st_size ||
            !fm_read_at(source->descriptor, start + at, probe, size)) {
            break;
        }
        const size_t place =
            place_after((fm_span){probe, size}, 0, size, stretch->framer.terminator, rule);
        if (place != 0) {
            stretch->text.size = at + place;
            stretch->look_ahead = rule.look_ahead;
            stretch->load = read_unread;
            stretch->descriptor = source->descriptor;
            stretch->offset = start;
            file->has_unread = true;
            fm_source_jump(source, at + place);
            return true;
        }
    }
    file->skips_unread = false;
    return false;
}

size_t fm_cut_place(fm_input_file *file, fm_cut_rule rule)
{
    const fm_span window = file->source->window;
    const char terminator = file->layout.framer.terminator;
    /* All that has come is taken if it is near the size wanted, which leaves less to copy. */
    const size_t goal = window.size <= 2 * file->wanted ? window.size : file->wanted;
    for (size_t before = goal; before > file->searched;) {
        const char *end =
            memrchr(window.data + file->searched, terminator, before - file->searched);
        if (end == NULL) {
            break;
        }
        before = (size_t)(end - window.data);
        if (can_cut(window, before + 1, rule)) {
            return before + 1;
        }
    }
    const size_t reach = rule.test == NULL ? (size_t)file->input->max_record + 2 : 4 * file->wanted;
    const size_t limit = FM_MIN(window.size, goal + reach);
    const size_t place = place_after(window, FM_MAX(goal, file->searched), limit, terminator, rule);
    file->searched = limit - FM_MIN(limit, rule.look_ahead);
    return place;
}

static void move_pointers(fm_stretch *stretch, const char *old_text)
{
    const char *text = stretch->text.data;
    for (size_t i = 0; i < stretch->count; i++) {
        const size_t offset = (uintptr_t)stretch->records[i].bytes.data - (uintptr_t)old_text;
        if (offset < stretch->text.size) {
            stretch->records[i].bytes.data = text + offset;
        }
    }
    if (stretch->value_count > 0) {
        fm_json *nodes = stretch->values.nodes;
        const fm_json *end = fm_json_after(nodes + stretch->value_starts[stretch->value_count - 1]);
        for (; nodes < end; nodes++) {
            nodes->text = text + (nodes->text - old_text);
        }
    }
}

bool fm_cut_at(fm_input_file *file, fm_stretch *stretch, size_t size, size_t look_ahead,
               fm_error *error)
{
    fm_source *source = file->source;
    const fm_span window = source->window;
    file->searched = 0;
    stretch->look_ahead = look_ahead;
    stretch->lasting = source->mapping != NULL;
    if (stretch->lasting || size > window.size / 2) {
        return fm_source_take(source, size, &stretch->bytes, &stretch->text, error);
    }
    fm_buffer_add(&stretch->bytes, window.data, size + look_ahead);
    if (!fm_buffer_check(&stretch->bytes, error)) {
        return false;
    }
    stretch->text = (fm_span){stretch->bytes.data, size};
    move_pointers(stretch, window.data);
    fm_source_consume(source, size);
    return true;
}

bool fm_stretch_add(fm_stretch *stretch, fm_record record, fm_error *error)
{
    if (!FM_RESERVE(stretch->records, stretch->capacity, stretch->count + 1)) {
        return fm_fail_memory(error);
    }
    stretch->records[stretch->count++] = record;
    return true;
}

const char *fm_stretch_copy(fm_stretch *stretch, fm_span record, size_t end)
{
    const uint32_t mark = (uint32_t)end;
    char *bytes = fm_arena_bytes(&stretch->copies, sizeof mark + record.size);
    if (bytes == NULL) {
        return NULL;
    }
    memcpy(bytes, &mark, sizeof mark);
    return memcpy(bytes + sizeof mark, record.data, record.size);
}

void fm_stretch_take_changed(fm_stretch *stretch)
{
    stretch->text = fm_buffer_span(&stretch->changed);
    stretch->used = stretch->text.size;
    stretch->lasting = false;
    const char *next = stretch->text.data;
    for (size_t i = 0; i < stretch->count; i++) {
        stretch->records[i].bytes.data = next;
        next += stretch->records[i].bytes.size;
    }
}

size_t fm_stretch_after(const fm_stretch *stretch, const fm_record *record)
{
    if (stretch->text.data == stretch->changed.data) {
        return 0;
    }
    const size_t offset = (uintptr_t)record->bytes.data - (uintptr_t)stretch->text.data;
    uint32_t end = (uint32_t)(offset + record->bytes.size);
    if (offset >= stretch->text.size) {
        memcpy(&end, record->bytes.data - sizeof end, sizeof end);
    }
    return stretch->text.size - end;
}

void fm_stretch_clear(fm_stretch *stretch)
{
    if (stretch->state != NULL) {
        stretch->release(stretch->state);
    }
    if (stretch->bytes.capacity > MOST_KEPT || stretch->bytes.failed) {
        fm_buffer_free(&stretch->bytes);
    }
    if (stretch->values.capacity * sizeof(fm_json) > MOST_KEPT) {
        fm_scanner_free(&stretch->values);
    }
    fm_arena_free(&stretch->copies);
    fm_buffer_free(&stretch->changed);
    fm_buffer_clear(&stretch->bytes);
    *stretch = (fm_stretch){.text = fm_span_of(""),
                            .bytes = stretch->bytes,
                            .records = stretch->records,
                            .capacity = stretch->capacity,
                            .values = stretch->values,
                            .value_starts = stretch->value_starts,
                            .value_capacity = stretch->value_capacity};
}

void fm_stretch_free(fm_stretch *stretch)
{
    if (stretch->state != NULL) {
        stretch->release(stretch->state);
    }
    fm_buffer_free(&stretch->bytes);
    fm_arena_free(&stretch->copies);
    fm_buffer_free(&stretch->changed);
    fm_scanner_free(&stretch->values);
    free(stretch->records);
    free(stretch->value_starts);
    *stretch = (fm_stretch){0};
}
