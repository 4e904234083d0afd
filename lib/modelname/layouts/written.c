#include "modelname/layouts/written.h"

#include "io/source.h"
#include "modelname/files/containers.h"
#include "modelname/files/pickle.h"
#include "modelname/tree.h"

enum {
    LONGEST_POINTER = 4096,
    LARGEST_STATE = 256 << 20,
};

const char *fm_file_state_text(fm_file_state state)
{
    static const char *const texts[] = {
        [FM_FILE_WHOLE] = "is whole",
        [FM_FILE_MISSING] = "is missing",
        [FM_FILE_NOT_REGULAR] = "is not a regular file",
        [FM_FILE_EMPTY] = "is empty",
        [FM_FILE_CUT_ZIP] = "is a zip archive that was cut short",
        [FM_FILE_CUT] = "was cut short",
        [FM_FILE_GARBLED] = "does not parse",
    };
    return texts[state];
}

fm_file_state fm_state_of_status(const struct stat *status)
{
    return status->st_mode == 0        ? FM_FILE_MISSING
           : !S_ISREG(status->st_mode) ? FM_FILE_NOT_REGULAR
           : status->st_size == 0      ? FM_FILE_EMPTY
                                       : FM_FILE_WHOLE;
}

static bool check_present(const char *path, fm_file_state *state, fm_error *error)
{
    struct stat status;
    const bool ok = fm_look_at(path, true, &status, error);
    *state = fm_state_of_status(&status);
    return ok;
}

static bool check_format(fm_file_window *window, fm_file_state *state, fm_error *error)
{
    if (window->size == 0 || fm_zip_is_cut(window)) {
        *state = window->size == 0 ? FM_FILE_EMPTY : FM_FILE_CUT_ZIP;
        return true;
    }
    const fm_span path = fm_span_of(window->path);
    bool is_cut = fm_span_ends_with(path, ".index") ? fm_tensorflow_index_is_cut(window)
                                                    : fm_hdf5_is_cut(window);
    const bool is_safetensors = fm_span_ends_with(path, ".safetensors");
    const bool ok = is_cut || (is_safetensors ? fm_safetensors_is_cut
                                              : fm_pickle_is_cut)(window, &is_cut, error);
    *state = is_cut ? FM_FILE_CUT : FM_FILE_WHOLE;
    return ok;
}

bool fm_check_written(const char *path, const struct stat *known, fm_file_state *state,
                      fm_error *error)
{
    if (known != NULL && !S_ISLNK(known->st_mode)) {
        *state = fm_state_of_status(known);
    } else if (!check_present(path, state, error)) {
        return false;
    }
    if (*state != FM_FILE_WHOLE) {
        return true;
    }
    fm_file_window window;
    const bool ok =
        fm_file_window_open(&window, path, error) && check_format(&window, state, error);
    return fm_file_window_close(&window, error) && ok;
}

bool fm_state_file_read(fm_state_file *file, const char *path, fm_error *error)
{
    file->root = NULL;
    fm_buffer_clear(&file->text);
    if (!check_present(path, &file->state, error)) {
        return false;
    }
    if (file->state != FM_FILE_WHOLE) {
        return true;
    }
    if (!fm_read_file(path, LARGEST_STATE, &file->text, error)) {
        return false;
    }
    const fm_json *root = fm_json_parse(&file->scanner, fm_buffer_span(&file->text), error);
    /* A fault in the text has a line. Running out of memory has none. */
    if (root == NULL && error->line == 0) {
        return fm_failed_at(error, path, 0);
    }
    if (root == NULL) {
        file->fault = *error;
    } else {
        fm_fail(&file->fault, "it holds no JSON object");
    }
    file->root = fm_json_is(root, FM_JSON_OBJECT) ? root : NULL;
    file->state = file->root != NULL ? FM_FILE_WHOLE : FM_FILE_GARBLED;
    return true;
}

void fm_state_file_free(fm_state_file *file)
{
    fm_buffer_free(&file->text);
    fm_scanner_free(&file->scanner);
}

static bool parse_line(fm_span text, fm_buffer *target)
{
    text = fm_span_trim(text);
    for (size_t i = 0; i < text.size; i++) {
        if ((uint8_t)text.data[i] < ' ') {
            return false;
        }
    }
    fm_buffer_add_span(target, text);
    return text.size > 0;
}

/* Bytes outside ASCII are written as three octal digits. */
static bool parse_quoted(fm_span text, fm_buffer *target)
{
    if (text.size < 3 || text.data[0] != '"' || text.data[text.size - 1] != '"') {
        return false;
    }
    for (size_t at = 1; at + 1 < text.size; at++) {
        unsigned byte = (uint8_t)text.data[at];
        if (byte == '\\') {
            byte = (uint8_t)text.data[++at];
            if (fm_is_digit(text.data[at]) && at + 3 < text.size) {
                const uint8_t *digits = (const uint8_t *)text.data + at;
                byte = (digits[0] & 7U) << 6 | (digits[1] & 7U) << 3 | (digits[2] & 7U);
                at += 2;
            }
        }
        fm_buffer_add_byte(target, (char)byte);
    }
    return true;
}

bool fm_parse_tensorflow_pointer(fm_span text, fm_buffer *target)
{
    for (fm_span line; fm_span_split(&text, '\n', &line);) {
        line = fm_span_trim(line);
        if (fm_span_take(&line, "model_checkpoint_path:")) {
            return parse_quoted(fm_span_trim(line), target);
        }
    }
    return false;
}

/* Weights saved or linked under a pointer's name are garbled, and no error. */
static bool read_target(const char *path, size_t limit, bool (*parse)(fm_span, fm_buffer *),
                        fm_buffer *target, fm_file_state *state, fm_error *error)
{
    fm_buffer_clear(target);
    if (!check_present(path, state, error)) {
        return false;
    }
    if (*state != FM_FILE_WHOLE) {
        return true;
    }
    fm_source source;
    bool ok = fm_source_open(&source, path, &(fm_source_options){.any_bytes = true}, error);
    while (ok && !source.ended && source.window.size <= limit) {
        ok = fm_source_fill(&source, error);
    }
    if (!ok) {
        fm_error_locate(error, path, 0);
    } else if (source.window.size > limit || !parse(source.window, target)) {
        *state = FM_FILE_GARBLED;
    }
    fm_source_close(&source);
    return ok && fm_buffer_check(target, error);
}

bool fm_read_pointer(const char *path, fm_buffer *target, fm_file_state *state, fm_error *error)
{
    return read_target(path, LONGEST_POINTER, parse_line, target, state, error);
}

bool fm_read_tensorflow_pointer(const char *path, fm_buffer *target, fm_file_state *state,
                                fm_error *error)
{
    return read_target(path, LARGEST_STATE, fm_parse_tensorflow_pointer, target, state, error);
}
