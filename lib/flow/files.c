#include "flow/files.h"

#include "format/lines/mistaken.h"
#include "io/file_kind.h"
#include "os/pipe_marks.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    MOST_MAPPED = 10000, /* Linux allows a process 65,530 mappings */
    MOST_LEADING_SPACE = 256 << 10,
    PLENTY_OF_DESCRIPTORS = 1000,
};

static void free_source(fm_source *source)
{
    if (source != NULL) {
        fm_source_close(source);
        free(source);
    }
}

static fm_source *open_source(fm_files *files, size_t index, fm_error *error)
{
    const fm_input *input = files->input;
    const fm_source_options options = {input->encoding, input->format == FM_FORMAT_LINES,
                                       input->maps_files && files->mapped_count < MOST_MAPPED,
                                       input->before_wait, .takes_packed = true};
    fm_source *source = fm_allocate(1, sizeof *source, error);
    files->latest = source;
    if (source != NULL && !fm_source_open(source, fm_input_path(input, index), &options, error)) {
        free_source(source);
        source = NULL;
    }
    return source;
}

/* Whether it can be opened while earlier files are still open, and without waiting. */
static bool can_open_early(const fm_files *files, size_t index)
{
    const char *path = fm_input_path(files->input, index);
    struct rlimit descriptors;
    struct stat status;
    return !fm_is_standard_stream(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           getrlimit(RLIMIT_NOFILE, &descriptors) == 0 &&
           descriptors.rlim_cur >= PLENTY_OF_DESCRIPTORS;
}

/* A file that fails here is opened again in its turn, which reports the fault. */
static void read_ahead(fm_files *files)
{
    const size_t most = FM_MIN(fm_pool_size() - 1, (size_t)FM_MOST_FILES_AHEAD);
    fm_source_read_ahead(files->file.source);
    files->next_ahead = FM_MAX(files->next_ahead, files->next);
    for (; files->next_ahead < FM_MIN(files->next + most, files->end); files->next_ahead++) {
        const size_t index = files->next_ahead;
        fm_error ignored;
        if (fm_compression_of_name(fm_input_path(files->input, index)) != FM_COMPRESSION_NONE &&
            can_open_early(files, index)) {
            fm_source *source = open_source(files, index, &ignored);
            files->ahead[index % FM_MOST_FILES_AHEAD] = source;
            if (source != NULL) {
                fm_source_read_ahead(source);
            }
        }
    }
}

static bool keep_mapping(fm_files *files, const char *path, fm_error *error)
{
    fm_source *source = files->file.source;
    source->keeps_mapping =
        FM_APPEND(files->mapped, files->mapped_count, files->mapped_capacity, error,
                  (fm_mapped_file){path, source->mapping, source->status});
    return source->keeps_mapping;
}

static bool detect_format(fm_input_file *file, fm_error *error)
{
    fm_source *source = file->source;
    while (fm_span_trim(source->window).size == 0 && !source->ended &&
           source->window.size < MOST_LEADING_SPACE) {
        if (!fm_source_fill(source, error)) {
            return fm_failed_at(error, source->name, 1);
        }
    }
    const fm_span start = fm_span_trim(source->window);
    const bool is_json = fm_format_is_json(file->format);
    if (fm_span_starts_with(start, "{") || fm_span_starts_with(start, "[")) {
        file->format = is_json ? file->format : FM_FORMAT_JSON;
    } else if (start.size > 0) {
        const fm_span line = {start.data, FM_MIN(start.size, fm_span_find(start, '\n'))};
        const bool fits = is_json ? start.data[0] == '"' : fm_span_find(line, '\t') != FM_NONE;
        file->format = fits ? file->format : FM_FORMAT_CSV;
    }
    return true;
}

/* WET's first bytes overrule a name. So do Parquet's, and the formats of the same records too. */
static bool choose_format(fm_input_file *file, fm_error *error)
{
    const fm_input *input = file->input;
    const fm_span start = file->source->window;
    if (!input->format && !fm_format_is_table(file->format) &&
        (fm_span_starts_with(start, "WARC/1.0\r\n") ||
         fm_span_starts_with(start, "WARC/1.1\r\n"))) {
        file->format = FM_FORMAT_WET;
        return true;
    }
    if (file->source->packed_as == NULL || input->format == FM_FORMAT_LINES) {
        return !input->by_content || input->format ||
               fm_format_methods_of(file->format)->has_types || detect_format(file, error);
    }
    if (input->format == FM_FORMAT_TEXT ||
        fm_format_is_table(input->passes_through ? file->format : input->format)) {
        return fm_fail_at(error, file->source->name, 0,
                          "is Parquet, not %s; convert it with 'deepmap cat --to %s'",
                          fm_format_name(file->format),
                          fm_format_is_table(file->format) ? fm_format_name(file->format)
                                                           : "lines");
    }
    file->format = fm_format_of_name(file->source->packed_as);
    return true;
}

bool fm_files_open_next(fm_files *files, fm_reporter *reporter, fm_error *error)
{
    const fm_input *input = files->input;
    const size_t index = files->next++;
    fm_source **early = &files->ahead[index % FM_MOST_FILES_AHEAD];
    fm_input_file *file = &files->file;
    if (files->default_format == FM_FORMAT_UNKNOWN) {
        files->default_format = fm_input_default_format(input);
    }
    const fm_format format = fm_input_format(input, index, files->default_format);
    *file = (fm_input_file){
        input,
        format,
        *early != NULL ? *early : open_source(files, index, error),
        reporter,
        files->header,
        .layout.framer = {.terminator = input->zero_terminated ? '\0' : '\n', .line = 1},
        .stream = {input->arrays, input->max_record, input->passes_through, .line = 1},
        .scanner = file->scanner,
        .line = 1};
    file->is_piped_array = format == FM_FORMAT_JSON &&
                           fm_format_of_pipe(fm_input_path(input, index)) == FM_FORMAT_JSON;
    *early = NULL;
    files->is_on_first_line = true;
    if (file->source == NULL ||
        (file->source->mapping != NULL &&
         !keep_mapping(files, fm_input_path(input, index), error)) ||
        !choose_format(file, error)) {
        return false;
    }
    if (file->format == FM_FORMAT_LINES && input->passes_through && !input->format &&
        !input->zero_terminated &&
        !fm_check_plain_lines(file->source, input->hashes_lines, error)) {
        return false;
    }
    const fm_format_methods *methods = fm_format_methods_of(file->format);
    return methods->open == NULL || methods->open(file, error);
}

static fm_source *leave_file(fm_files *files)
{
    fm_source *source = files->file.source;
    if (files->file.state != NULL) {
        fm_format_methods_of(files->file.format)->close(&files->file);
        files->file.state = NULL;
    }
    if (S_ISFIFO(source->status.st_mode) && source->ended &&
        (source->consumed + source->window.size == 0 ||
         fm_pipe_follows_empty(source->descriptor))) {
        files->empty_pipe = source->name;
    }
    files->position += fm_source_position(source);
    files->counted = 0;
    fm_buffer_free(&files->file.descent.outline);
    files->file.source = NULL;
    return source;
}

void fm_files_drop(fm_files *files)
{
    if (files->file.source != NULL) {
        free_source(leave_file(files));
    }
}

/* Feeds the format until it cuts. What the window holds comes before a fault in reading more. */
static fm_cutting cut(fm_files *files, fm_block *block, bool may_wait)
{
    fm_input_file *file = &files->file;
    const fm_format_methods *methods = fm_format_methods_of(file->format);
    fm_portion *portion = &block->portion;
    portion->methods = methods;
    portion->source = file->source->name;
    portion->facts = (fm_table_facts){files->input, files->header, file->layout.framer.dialect};
    portion->starts_file = files->is_on_first_line;
    file->hurries = files->has_fault;
    for (;;) {
        const fm_cutting result = methods->cut(file, portion, &block->error);
        if (result != FM_CUT_NEEDS_MORE) {
            return result;
        }
        if (files->has_fault) {
            block->error = files->fault;
            block->error.line = block->error.source[0] == '\0' ? file->line : block->error.line;
            return FM_CUT_FAILED;
        }
        bool would_wait = false;
        files->has_fault = !fm_source_fill_ready(file->source, &would_wait, &files->fault);
        if (would_wait && file->hurries) {
            if (!may_wait) {
                return FM_CUT_NEEDS_MORE;
            }
            files->has_fault = !fm_source_fill(file->source, &files->fault);
            would_wait = false;
        }
        file->hurries = would_wait || files->has_fault;
    }
}

static fm_making make(void *context, fm_block *block, size_t size, bool may_wait)
{
    fm_files *files = context;
    fm_input_file *file = &files->file;
    if (file->source == NULL) {
        if (files->next >= files->end) {
            return FM_MAKING_ENDED;
        }
        if (!may_wait && !can_open_early(files, files->next)) {
            return FM_MAKING_WOULD_WAIT;
        }
        block->has_fault = !fm_files_open_next(files, &block->reporter, &block->error);
        if (block->has_fault) {
            block->portion.is_found = true;
            return FM_MAKING_MADE;
        }
    }
    read_ahead(files);
    file->reporter = &block->reporter;
    file->wanted = size;
    const fm_cutting result = cut(files, block, may_wait);
    if (result == FM_CUT_NEEDS_MORE) {
        return FM_MAKING_WOULD_WAIT;
    }
    fm_portion *portion = &block->portion;
    portion->is_found |=
        result == FM_CUT_ENDED || (result == FM_CUT_FAILED && portion->text.size == 0);
    files->is_on_first_line &= portion->is_found && portion->framer.line == 1;
    block->has_fault = result == FM_CUT_FAILED;
    block->ends_file = result == FM_CUT_ENDED;
    block->checks_last_line = file->checks_last_line;
    block->bytes = file->source->consumed - files->counted;
    block->position = files->position + fm_source_position(file->source);
    files->counted = file->source->consumed;
    if (block->ends_file && file->has_unread) {
        block->closes = leave_file(files);
    } else if (block->ends_file) {
        fm_files_drop(files);
    }
    return FM_MAKING_MADE;
}

fm_block_source fm_files_as_blocks(fm_files *files)
{
    return (fm_block_source){make, files};
}

/* A read far past a new end faults, but nothing else shows that the bytes are not those framed. */
bool fm_files_check_mapped(const fm_files *files, fm_error *error)
{
    for (size_t i = 0; i < files->mapped_count; i++) {
        const fm_mapped_file *file = &files->mapped[i];
        struct stat now;
        fm_error gone;
        if (fm_source_status(file->path, &now, &gone) && now.st_dev == file->status.st_dev &&
            now.st_ino == file->status.st_ino &&
            (now.st_size != file->status.st_size ||
             now.st_mtim.tv_sec != file->status.st_mtim.tv_sec ||
             now.st_mtim.tv_nsec != file->status.st_mtim.tv_nsec)) {
            return fm_refuse_changed_file(fm_source_name(file->path), error);
        }
    }
    return true;
}

void fm_files_close(fm_files *files)
{
    fm_files_drop(files);
    for (size_t i = 0; i < FM_MOST_FILES_AHEAD; i++) {
        free_source(files->ahead[i]);
    }
    for (size_t i = 0; i < files->mapped_count; i++) {
        munmap(files->mapped[i].bytes, (size_t)files->mapped[i].status.st_size);
    }
    free(files->mapped);
    fm_scanner_free(&files->file.scanner);
    *files = (fm_files){0};
}
