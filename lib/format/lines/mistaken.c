#include "format/lines/mistaken.h"

#include "format/table/resemblance.h"
#include "json/scan.h"

enum {
    LONGEST_LOOK = 64 << 10,
};

/* Gives the first lines after any blank ones, or as much of them as is looked at. */
static bool take_lines(fm_source *source, size_t count, fm_span *text, fm_error *error)
{
    bool has_text = false;
    for (size_t start = 0, size = 0;;) {
        const fm_span window = source->window;
        while (count > 0 && size < FM_MIN(window.size, (size_t)LONGEST_LOOK)) {
            const char byte = window.data[size++];
            has_text |= !fm_is_space(byte);
            count -= has_text && byte == '\n';
            start = !has_text && byte == '\n' ? size : start;
        }
        *text = (fm_span){window.data + start, size - start};
        if (count == 0 || size == LONGEST_LOOK || source->ended) {
            return true;
        }
        if (!fm_source_fill(source, error)) {
            return false;
        }
    }
}

static bool scan(fm_span text, fm_scan_status *status, fm_error *error)
{
    fm_scanner scanner = {0};
    *status = fm_json_scan(&scanner, text, false, error);
    fm_scanner_free(&scanner);
    return *status != FM_SCAN_FAILED || !fm_error_is_memory(error);
}

/* json.dump ends an array with no line end, where a batch in JSON Lines has one. */
static bool is_lone_array(fm_source *source, bool *is_array, fm_error *error)
{
    enum {
        LONGEST_LINE = 64 << 20,
    };
    for (size_t searched = 0;;) {
        *is_array = fm_span_find(fm_span_after(source->window, searched), '\n') == FM_NONE;
        searched = source->window.size;
        if (!*is_array || source->ended || searched > LONGEST_LINE) {
            *is_array &= searched <= LONGEST_LINE;
            return true;
        }
        if (!fm_source_fill(source, error)) {
            return false;
        }
    }
}

/* A first line that was merely cut short is no JSON once the next ones are joined to it. */
static bool find_json(fm_source *source, fm_span line, bool *is_json, fm_error *error)
{
    enum {
        LINES = 4,
    };
    const bool opens_array = fm_span_trim(line).data[0] == '[';
    fm_scan_status status = FM_SCAN_FAILED;
    if (!scan(line, &status, error)) {
        return false;
    }
    if (status != FM_SCAN_FAILED && !fm_span_ends_with(line, "\n")) {
        return !opens_array || is_lone_array(source, is_json, error);
    }
    if (status != FM_SCAN_INCOMPLETE) {
        return true;
    }
    fm_span lines;
    const bool ok = take_lines(source, LINES, &lines, error) && scan(lines, &status, error);
    *is_json = status != FM_SCAN_FAILED && lines.size > line.size;
    return ok;
}

/* The header is the first line, or the first that is no comment. */
static bool find_table(fm_source *source, fm_span line, char *separator, fm_error *error)
{
    enum {
        MOST_COMMENTS = 100,
    };
    bool is_comment = fm_span_starts_with(line, "#");
    size_t passed = line.size;
    if (!fm_find_resemblance(source, line, 0, separator, error)) {
        return false;
    }
    for (size_t count = 2; is_comment && *separator == 0 && count <= MOST_COMMENTS + 1; count++) {
        fm_span lines;
        if (!take_lines(source, count, &lines, error)) {
            return false;
        }
        line = fm_span_after(lines, passed);
        passed = lines.size;
        is_comment = line.size > 0 && (line.data[0] == '#' || fm_span_trim(line).size == 0);
        if (!is_comment && !fm_find_resemblance(source, line, '#', separator, error)) {
            return false;
        }
    }
    return true;
}

static bool check(fm_source *source, bool is_hashed, fm_error *error)
{
    fm_span line;
    if (!take_lines(source, 1, &line, error)) {
        return false;
    }
    const fm_span start = fm_span_trim(line);
    if (fm_span_starts_with(line, "WARC/") && start.size <= strlen("WARC/0.18")) {
        return fm_fail(error, "this is a web crawl in the WARC format, whose records span lines; "
                              "to take it as lines all the same, use -f lines");
    }
    if (fm_span_starts_with(start, "[") || fm_span_starts_with(start, "{")) {
        fm_scanner scanner = {0};
        const bool is_value = is_hashed && fm_json_parse(&scanner, start, error) != NULL;
        fm_scanner_free(&scanner);
        if (is_hashed && !is_value && fm_error_is_memory(error)) {
            return false;
        }
        if (is_value) {
            return fm_fail(error,
                           "this looks like JSON Lines, whose bytes change when they are saved "
                           "again; give --stable a --group, such as . for the whole value, "
                           "or else use -f lines");
        }
        bool is_json = false;
        return find_json(source, line, &is_json, error) &&
               (!is_json || fm_fail(error, "this looks like JSON that does not have a record on "
                                           "each line; use -f json, or else -f lines"));
    }
    char separator = 0;
    return find_table(source, line, &separator, error) &&
           (separator == 0 ||
            fm_fail(error,
                    "this looks like a table's header, which would be taken for a line like any "
                    "other; use -f %s, or else -f lines",
                    separator == '\t' ? "tsv" : "csv"));
}

/* A fault in reading comes again in its turn, which a command that stops early never reaches. */
bool fm_check_plain_lines(fm_source *source, bool is_hashed, fm_error *error)
{
    return check(source, is_hashed, error) || source->writer_failed ||
           fm_failed_at(error, source->name, 1);
}
