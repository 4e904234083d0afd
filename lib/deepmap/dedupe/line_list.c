#include "deepmap/dedupe/line_list.h"

#include "deepmap/engine/typing.h"
#include "quality/characters.h"
#include "text/utf8.h"
#include "json/slice.h"

#include <stdlib.h>
#include <strings.h>

/* The size of the escape that starts the text, if it is \n or \r as `letter` says; else 0. */
static size_t escape_size(fm_span raw, char letter)
{
    const char *spelt_out = letter == 'n' ? "\\u000a" : "\\u000d";
    return raw.data[1] == letter                                            ? 2
           : raw.data[1] == 'u' && strncasecmp(raw.data, spelt_out, 6) == 0 ? 6
                                                                            : 0;
}

/* Takes a line and its LF or CRLF off a string's JSON. Returns the size of that end, or 0. */
static size_t take_raw_line(fm_span *raw)
{
    size_t carriage = 0; /* the size of a CR that ends just here */
    for (size_t at = 0; (at = fm_span_find(*raw, '\\')) != FM_NONE;) {
        *raw = fm_span_after(*raw, at);
        const size_t feed = escape_size(*raw, 'n');
        if (feed > 0) {
            *raw = fm_span_after(*raw, feed);
            return feed + (at == 0 ? carriage : 0);
        }
        carriage = escape_size(*raw, 'r');
        *raw = fm_span_after(*raw, FM_MAX(carriage, (size_t)2));
    }
    *raw = fm_span_after(*raw, raw->size);
    return 0;
}

typedef struct {
    fm_line_list *list;
    fm_identity *identity;
    const char *record;
    bool hashes;
} line_search;

static bool add_line(const line_search *self, fm_span text, fm_listed_line line, fm_error *error)
{
    fm_line_list *list = self->list;
    const uint64_t least = self->identity->settings->min_length;
    if (fm_strip_spaces(text).size == 0) {
        return true;
    }
    if (least > 0 && fm_utf8_length(text) < least) {
        list->head.spares_text = true;
        return true;
    }
    fm_fingerprint print = {0};
    const bool ok = FM_APPEND(list->items, list->head.count, list->capacity, error, line) &&
                    (!self->hashes || fm_identify_text(self->identity, text, &print, error));
    fm_buffer_add(&list->prints, &print, self->hashes ? sizeof print : 0);
    return ok;
}

/* Goes through the string's JSON and its text in step. */
static bool add_lines(const line_search *self, fm_span raw, fm_span text, fm_error *error)
{
    size_t break_before = 0;
    bool ok = true;
    for (fm_span line; ok && fm_span_split(&text, '\n', &line);) {
        const size_t start = (size_t)(raw.data - self->record);
        const size_t line_end = take_raw_line(&raw);
        line.size -= line_end > 0 && line.size > 0 && line.data[line.size - 1] == '\r';
        ok = add_line(self, line,
                      (fm_listed_line){(uint32_t)start, (uint32_t)(raw.data - self->record),
                                       (uint8_t)break_before, .ends_string = line_end == 0},
                      error);
        break_before = line_end;
    }
    return ok;
}

/* The same nodes, in the text that the lead is handed. */
static const fm_json *compact_root(fm_line_list *list, const fm_json *root, fm_error *error)
{
    if (!root->spaced) {
        return root;
    }
    fm_buffer_clear(&list->compact);
    fm_json_add(&list->compact, root);
    return fm_buffer_check(&list->compact, error)
               ? fm_json_parse(&list->scanner, fm_buffer_span(&list->compact), error)
               : NULL;
}

bool fm_line_list_find(fm_line_list *list, fm_identity *identity, fm_job *job, bool hashes,
                       fm_buffer *key, fm_error *error)
{
    const fm_json *root = compact_root(list, job->root, error);
    if (root == NULL) {
        return false;
    }
    const line_search self = {list, identity, root->text, hashes};
    memset(&list->head, 0, sizeof list->head);
    list->head.record_size = root->size;
    fm_buffer_clear(&list->prints);
    for (size_t i = 0; i < job->picks.count; i++) {
        const fm_json *pick = job->picks.items[i];
        if (pick->type == FM_JSON_NULL) {
            continue;
        }
        if (fm_slice_of(pick) != NULL) {
            return fm_refuse(job, pick, error, "is a slice, and --lines needs whole strings");
        }
        if (pick->type != FM_JSON_STRING) {
            return fm_refuse(job, pick, error,
                             "is not text; pick the strings for --lines with --at");
        }
        if (fm_is_binary(job, pick)) {
            return fm_refuse(job, pick, error,
                             "is binary; make it text first, with 'deepmap cast string'");
        }
        const fm_span text = fm_json_string(pick, &job->decoded);
        if (!fm_buffer_check(&job->decoded, error) ||
            !add_lines(&self, fm_json_raw_string(root + (pick - job->root)), text, error)) {
            return false;
        }
    }
    fm_buffer_add(key, &list->head, sizeof list->head);
    fm_buffer_add(key, list->items, list->head.count * sizeof *list->items);
    fm_buffer_add_span(key, fm_buffer_span(&list->prints));
    return fm_buffer_check(&list->prints, error) && fm_buffer_check(key, error);
}

bool fm_line_list_load(fm_line_list *list, fm_span *rest, fm_error *error)
{
    fm_result_take(rest, &list->head, sizeof list->head);
    if (!FM_RESERVE(list->items, list->capacity, (size_t)list->head.count + 1)) {
        return fm_fail_memory(error);
    }
    fm_result_take(rest, list->items, list->head.count * sizeof *list->items);
    return true;
}

bool fm_line_list_judge(fm_line_list *list, fm_verdicts *verdicts, uint64_t *next, fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < list->head.count; i++) {
        uint64_t earlier = FM_NO_RECORD;
        ok = fm_verdicts_get(verdicts, (*next)++, &earlier, error);
        list->items[i].is_repeat = earlier != FM_NO_RECORD;
    }
    return ok;
}

/* A string that had no line end at its end does not get one by losing its last lines. */
static void add_without_repeats(const fm_line_list *list, const char *record, fm_buffer *out)
{
    size_t done = 0;
    size_t break_before = 0; /* the current run of repeats */
    for (const fm_listed_line *line = list->items; line < list->items + list->head.count; line++) {
        if (line->is_repeat) {
            break_before = line->start > done ? line->break_before : break_before;
            fm_buffer_add(out, record + done, line->start - done);
            out->size -= line->ends_string && !out->failed ? break_before : 0;
            done = line->end;
        }
    }
    fm_buffer_add(out, record + done, list->head.record_size - done);
}

static bool report(fm_job *lead, uint64_t number, size_t lost, bool is_dropped, fm_error *error)
{
    fm_buffer *line = &lead->scratch;
    fm_buffer_clear(line);
    fm_buffer_add_text(line, "{\"record\":");
    fm_add_unsigned(line, number);
    fm_json_add_key(line, "lines");
    fm_add_unsigned(line, lost);
    fm_buffer_add_text(line, is_dropped ? ",\"dropped\":true}" : ",\"dropped\":false}");
    return fm_buffer_check(line, error) && fm_job_report(lead, fm_buffer_span(line), error);
}

bool fm_line_list_put(const fm_line_list *list, fm_job *lead, fm_span record, uint64_t number,
                      fm_error *error)
{
    size_t lost = 0;
    for (size_t i = 0; i < list->head.count; i++) {
        lost += list->items[i].is_repeat;
    }
    if (lost == 0) {
        return fm_job_put_handed(lead, FM_TO_OUTPUT, record, error);
    }
    const bool is_dropped = lost == list->head.count && !list->head.spares_text;
    if (lead->options->report != NULL && !report(lead, number, lost, is_dropped, error)) {
        return false;
    }
    if (is_dropped) {
        return fm_job_put_handed(lead, FM_TO_REJECTS, record, error);
    }
    fm_buffer_clear(&lead->out);
    add_without_repeats(list, record.data, &lead->out);
    return fm_buffer_check(&lead->out, error) &&
           fm_job_put(lead, fm_buffer_span(&lead->out), error);
}

void fm_line_list_free(fm_line_list *list)
{
    free(list->items);
    fm_buffer_free(&list->prints);
    fm_buffer_free(&list->compact);
    fm_scanner_free(&list->scanner);
}
