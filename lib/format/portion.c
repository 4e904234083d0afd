#include "format/portion.h"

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

static bool read_unread(fm_portion *portion, fm_error *error)
{
    const size_t size = portion->text.size + portion->look_ahead;
    char *bytes = fm_buffer_reserve(&portion->bytes, size);
    if (bytes == NULL) {
        return fm_fail_memory(error);
    }
    struct stat status;
    if (!fm_read_at(portion->descriptor, portion->offset, bytes, size)) {
        const int cause = errno;
        const bool shrank = fstat(portion->descriptor, &status) == 0 &&
                            (uint64_t)status.st_size < portion->offset + size;
        errno = cause;
        return shrank ? fm_refuse_changed_file(portion->source, error)
                      : fm_fail_system(error, portion->source, "read");
    }
    portion->text.data = bytes;
    return bytes[portion->text.size - 1] == portion->framer.terminator ||
           fm_refuse_changed_file(portion->source, error);
}

/* A probe that fails is no error: the bytes are then read in the usual way, which reports it. */
bool fm_cut_unread(fm_input_file *file, fm_portion *portion, fm_cut_rule rule)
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
            place_after((fm_span){probe, size}, 0, size, portion->framer.terminator, rule);
        if (place != 0) {
            portion->text.size = at + place;
            portion->look_ahead = rule.look_ahead;
            portion->load = read_unread;
            portion->descriptor = source->descriptor;
            portion->offset = start;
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

static void move_pointers(fm_portion *portion, const char *old_text)
{
    const char *text = portion->text.data;
    for (size_t i = 0; i < portion->count; i++) {
        const size_t offset = (uintptr_t)portion->records[i].bytes.data - (uintptr_t)old_text;
        if (offset < portion->text.size) {
            portion->records[i].bytes.data = text + offset;
        }
    }
    if (portion->value_count > 0) {
        fm_json *nodes = portion->values.nodes;
        const fm_json *end = fm_json_after(nodes + portion->value_starts[portion->value_count - 1]);
        for (; nodes < end; nodes++) {
            nodes->text = text + (nodes->text - old_text);
        }
    }
}

bool fm_cut_at(fm_input_file *file, fm_portion *portion, size_t size, size_t look_ahead,
               fm_error *error)
{
    fm_source *source = file->source;
    const fm_span window = source->window;
    file->searched = 0;
    portion->look_ahead = look_ahead;
    portion->lasting = source->mapping != NULL;
    if (portion->lasting || size > window.size / 2) {
        return fm_source_take(source, size, &portion->bytes, &portion->text, error);
    }
    fm_buffer_add(&portion->bytes, window.data, size + look_ahead);
    if (!fm_buffer_check(&portion->bytes, error)) {
        return false;
    }
    portion->text = (fm_span){portion->bytes.data, size};
    move_pointers(portion, window.data);
    fm_source_consume(source, size);
    return true;
}

bool fm_portion_add(fm_portion *portion, fm_record record, fm_error *error)
{
    return FM_APPEND(portion->records, portion->count, portion->capacity, error, record);
}

const char *fm_portion_copy(fm_portion *portion, fm_span record, size_t end)
{
    const uint32_t mark = (uint32_t)end;
    char *bytes = fm_arena_bytes(&portion->copies, sizeof mark + record.size);
    if (bytes == NULL) {
        return NULL;
    }
    memcpy(bytes, &mark, sizeof mark);
    return memcpy(bytes + sizeof mark, record.data, record.size);
}

void fm_portion_take_changed(fm_portion *portion)
{
    portion->text = fm_buffer_span(&portion->changed);
    portion->used = portion->text.size;
    portion->lasting = false;
    const char *next = portion->text.data;
    for (size_t i = 0; i < portion->count; i++) {
        portion->records[i].bytes.data = next;
        next += portion->records[i].bytes.size;
    }
}

size_t fm_portion_after(const fm_portion *portion, const fm_record *record)
{
    if (portion->text.data == portion->changed.data) {
        return 0;
    }
    const size_t offset = (uintptr_t)record->bytes.data - (uintptr_t)portion->text.data;
    uint32_t end = (uint32_t)(offset + record->bytes.size);
    if (offset >= portion->text.size) {
        memcpy(&end, record->bytes.data - sizeof end, sizeof end);
    }
    return portion->text.size - end;
}

void fm_portion_clear(fm_portion *portion)
{
    if (portion->state != NULL) {
        portion->release(portion->state);
    }
    if (portion->bytes.capacity > MOST_KEPT || portion->bytes.failed) {
        fm_buffer_free(&portion->bytes);
    }
    if (portion->values.capacity * sizeof(fm_json) > MOST_KEPT) {
        fm_scanner_free(&portion->values);
    }
    fm_arena_free(&portion->copies);
    fm_buffer_free(&portion->changed);
    fm_buffer_clear(&portion->bytes);
    *portion = (fm_portion){.text = fm_span_of(""),
                            .bytes = portion->bytes,
                            .records = portion->records,
                            .capacity = portion->capacity,
                            .values = portion->values,
                            .value_starts = portion->value_starts,
                            .value_capacity = portion->value_capacity};
}

void fm_portion_free(fm_portion *portion)
{
    fm_portion_clear(portion);
    fm_buffer_free(&portion->bytes);
    fm_scanner_free(&portion->values);
    free(portion->records);
    free(portion->value_starts);
    *portion = (fm_portion){0};
}
