#include "format/format.h"

#include "format/portion.h"
#include "io/file_kind.h"
#include "os/pipe_marks.h"
#include "text/letter_case.h"

#define WRITTEN "lines", "jsonl", "json", "csv", "tsv", "parquet"

const char *const fm_format_names[] = {WRITTEN, "wet", "text", NULL};
const char *const fm_written_format_names[] = {WRITTEN, NULL};

static const fm_format_methods no_format = {0};

static bool refuse_to_read(fm_input_file *file, fm_error *error)
{
    return fm_fail_at(
        error, file->source->name, 0,
        "is Parquet, which this command does not read; pipe it through 'deepmap cat'");
}

static const fm_format_methods unlinked_parquet = {
    .extensions = {".parquet"}, .holds_json = true, .has_types = true, .open = refuse_to_read};

static const fm_format_methods *formats[] = {
    [FM_FORMAT_UNKNOWN] = &no_format,
    [FM_FORMAT_LINES] = &fm_lines_format,
    [FM_FORMAT_JSONL] = &fm_json_lines_format,
    [FM_FORMAT_JSON] = &fm_json_format,
    [FM_FORMAT_CSV] = &fm_csv_format,
    [FM_FORMAT_TSV] = &fm_tsv_format,
    [FM_FORMAT_PARQUET] = &unlinked_parquet,
    [FM_FORMAT_WET] = &fm_wet_format,
    [FM_FORMAT_TEXT] = &fm_text_format,
    [FM_FORMAT_NPY] = &fm_tensor_format,
    [FM_FORMAT_BIN] = &fm_tensor_format,
    [FM_FORMAT_LLMC] = &fm_tensor_format,
    [FM_FORMAT_MEGATRON] = &fm_indexed_tensor_format,
};

const fm_format_methods *fm_format_methods_of(fm_format format)
{
    return formats[format];
}

const fm_format_methods *fm_typed_format(void)
{
    for (size_t format = 0; format < FM_COUNT(formats); format++) {
        if (formats[format]->describe != NULL) {
            return formats[format];
        }
    }
    return NULL;
}

void fm_format_link(fm_format format, const fm_format_methods *methods)
{
    formats[format] = methods;
}

fm_format fm_format_of_name(const char *path)
{
    const fm_span extension = fm_extension_of(path == NULL ? "" : path);
    for (size_t format = 0; format < FM_COUNT(formats); format++) {
        for (size_t i = 0; i < FM_COUNT(no_format.extensions); i++) {
            const char *known = formats[format]->extensions[i];
            if (known != NULL && fm_same_name(extension, fm_span_of(known))) {
                return (fm_format)format;
            }
        }
    }
    return FM_FORMAT_UNKNOWN;
}

static const fm_format piped_formats[] = {
    [FM_PIPE_CSV] = FM_FORMAT_CSV, [FM_PIPE_TSV] = FM_FORMAT_TSV, [FM_PIPE_ARRAY] = FM_FORMAT_JSON};

void fm_format_announce(fm_format format, int descriptor)
{
    for (fm_pipe_content content = FM_PIPE_CSV; content <= FM_PIPE_ARRAY; content++) {
        if (piped_formats[content] == format) {
            fm_pipe_mark(descriptor, (fm_pipe_marks){.content = content});
        }
    }
}

fm_format fm_format_of_pipe(const char *path)
{
    return piped_formats[fm_pipe_marks_of(fm_is_standard_stream(path) ? NULL : path).content];
}

bool fm_formats_mix(fm_format a, fm_format b)
{
    return a == b || (fm_format_is_json(a) && fm_format_is_json(b));
}
