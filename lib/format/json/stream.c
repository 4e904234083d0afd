#include "format/json/stream.h"

#include "base/vector.h"

enum {
    /* Past this, a value is scanned only once it is whole, so a runaway one costs no nodes. */
    LONGEST_TRIAL = 8 << 20,
};

/* Takes the byte if it is an opened array's own punctuation; FM_NEXT_ITEM if it starts a record. */
static fm_next take_punctuation(fm_json_stream *stream, fm_span *text, fm_error *error)
{
    const char byte = text->data[0];
    const fm_stream_place place = stream->place;
    const bool all = stream->arrays == FM_ARRAYS_OPEN_ALL;
    if (place == FM_STREAM_AFTER_ARRAY) {
        fm_fail(error, "more follows the top-level array; if each line is a record, use -f jsonl");
        return FM_NEXT_FAILED;
    }
    if (byte == '[' && stream->arrays != FM_ARRAYS_KEPT &&
        (place == FM_STREAM_START || (place == FM_STREAM_VALUES && all))) {
        stream->place = FM_STREAM_ARRAY_OPENED;
        stream->opened_array = true;
    } else if (byte == ']' &&
               (place == FM_STREAM_ARRAY_OPENED || place == FM_STREAM_AFTER_ELEMENT)) {
        stream->place = all ? FM_STREAM_VALUES : FM_STREAM_AFTER_ARRAY;
    } else if (place != FM_STREAM_AFTER_ELEMENT) {
        return FM_NEXT_ITEM;
    } else if (byte == ',') {
        stream->place = FM_STREAM_AFTER_COMMA;
    } else {
        fm_fail(error, "invalid JSON: expected ',' or ']', not '%s'",
                FM_SHOW(((fm_span){text->data, 1})));
        return FM_NEXT_FAILED;
    }
    *text = fm_span_after(*text, 1);
    return FM_NEXT_END;
}

void fm_json_stream_skip_space(fm_json_stream *stream, fm_span *text)
{
    for (; text->size > 0 && fm_is_space(text->data[0]); *text = fm_span_after(*text, 1)) {
        stream->line += text->data[0] == '\n';
    }
}

fm_stream_status fm_json_stream_seek(fm_json_stream *stream, fm_span *text, bool final,
                                     size_t beyond, fm_error *error)
{
    fm_next next = FM_NEXT_END;
    while (next == FM_NEXT_END) {
        if (stream->is_nested && stream->place == FM_STREAM_AFTER_ARRAY) {
            return FM_STREAM_ENDED;
        }
        fm_json_stream_skip_space(stream, text);
        if (text->size == 0 && !final) {
            return FM_STREAM_NEEDS_MORE;
        }
        if (text->size <= beyond && !fm_json_stream_in_array(stream)) {
            return FM_STREAM_ENDED;
        }
        if (text->size == 0) {
            fm_fail(error, "invalid JSON: the text ends inside the %s; get the whole file",
                    stream->is_nested ? "array" : "top-level array");
            return FM_STREAM_FAILED;
        }
        next = take_punctuation(stream, text, error);
    }
    return next == FM_NEXT_ITEM ? FM_STREAM_FOUND : FM_STREAM_FAILED;
}

static bool find_end(fm_end_finder *finder, fm_span text)
{
    while (finder->at < text.size && !finder->ended) {
        if (finder->in_string) {
            const char *stop =
                fm_skip_plain(text.data + finder->at, text.data + text.size, '"', '\\');
            finder->at = (size_t)(stop - text.data);
            if (finder->at == text.size) {
                break;
            }
        }
        const char byte = text.data[finder->at++];
        bool may_end = true;
        if (finder->in_string) {
            finder->at += byte == '\\';
            finder->in_string = byte != '"' && byte != '\n';
        } else if (byte == '"') {
            finder->in_string = true;
        } else if (byte == '[' || byte == '{') {
            finder->ended = ++finder->depth > FM_JSON_MAX_DEPTH;
        } else if (byte == ']' || byte == '}') {
            finder->depth -= finder->depth > 0;
        } else {
            may_end = fm_is_space(byte) || byte == ',';
        }
        finder->ended |= may_end && finder->depth == 0 && !finder->in_string;
    }
    return finder->ended;
}

bool fm_json_has_second_value(fm_span text)
{
    fm_end_finder finder = {0};
    text = fm_span_trim(text);
    return find_end(&finder, text) && finder.at < text.size;
}

/* Another scan is worth it if the value may have ended, or its size has doubled. */
static bool is_worth_a_scan(fm_end_finder *finder, fm_span text, bool final)
{
    return finder->tried == 0 || final || find_end(finder, text) ||
           (text.size >= finder->tried * 2 && text.size <= LONGEST_TRIAL);
}

/* A message shows some text after the fault, which must not depend on how much has come. */
static bool shows_enough(fm_span rest)
{
    return rest.size >= FM_JSON_LOOK_AHEAD ||
           (rest.size > 0 && fm_span_find(fm_span_after(rest, 1), '\n') != FM_NONE);
}

static fm_stream_status wait_for_more(const fm_json_stream *stream, fm_span text, fm_error *error)
{
    return text.size <= stream->max_record + 1 || fm_refuse_long_record(stream->max_record, error)
               ? FM_STREAM_NEEDS_MORE
               : FM_STREAM_FAILED;
}

fm_stream_status fm_json_stream_take(fm_json_stream *stream, fm_span *text, bool final,
                                     fm_scanner *scanner, fm_error *error)
{
    const fm_span part = {text->data, FM_MIN(text->size, stream->max_record + 2)};
    const bool is_all = part.size == text->size;
    if (!is_worth_a_scan(&stream->finder, part, final && is_all)) {
        return wait_for_more(stream, part, error);
    }
    const fm_scan_status status = fm_json_scan(scanner, part, final && is_all, error);
    const fm_span rest = fm_span_after(*text, scanner->used);
    if (status == FM_SCAN_FAILED && (final || !is_all || error->line == 0 || shows_enough(rest))) {
        error->line = scanner->ran_out ? 1 : error->line; /* where it began says more */
        return FM_STREAM_FAILED;
    }
    if (status == FM_SCAN_DONE && scanner->used > stream->max_record) {
        fm_refuse_long_record(stream->max_record, error);
        return FM_STREAM_FAILED;
    }
    const bool in_array = fm_json_stream_in_array(stream);
    if (status != FM_SCAN_DONE || (stream->wants_line_end && !in_array && !final &&
                                   (rest.size == 0 || fm_span_is(rest, "\r")))) {
        stream->finder.tried = part.size;
        stream->finder.ended |= status != FM_SCAN_INCOMPLETE;
        return status == FM_SCAN_DONE ? FM_STREAM_NEEDS_MORE : wait_for_more(stream, part, error);
    }
    *text = rest;
    stream->line += scanner->line_ends;
    stream->place = in_array ? FM_STREAM_AFTER_ELEMENT : FM_STREAM_VALUES;
    stream->finder = (fm_end_finder){0};
    return FM_STREAM_FOUND;
}
