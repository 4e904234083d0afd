#include "format/stream.h"

const fm_format_methods *fm_stream_methods(const fm_stream *stream)
{
    static const fm_format_methods composed = {.holds_json = true};
    static const fm_format_methods with_lists = {.holds_json = true, .has_lists = true};
    return stream->has_lists                   ? &with_lists
           : stream->is_composed               ? &composed
           : fm_format_is_json(stream->format) ? &fm_json_lines_format
                                               : fm_format_methods_of(stream->format);
}

void fm_stream_compose(fm_stream *stream)
{
    static const fm_header none;
    stream->format = FM_FORMAT_JSONL;
    stream->facts.header = &none;
    stream->is_composed = true;
    stream->was_array = stream->is_whole_array = false;
}
