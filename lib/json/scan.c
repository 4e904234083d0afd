#include "json/scan.h"

#include "text/utf8.h"
#include "json/short_number.h"
#include "json/string_scan.h"

#include <stdlib.h>

enum {
    LONGEST_WORD = 10, /* a fault this near the end of the text may be a token cut in two */
    EXCERPT = 24,
};

typedef enum {
    FAULT_NONE,
    FAULT_VALUE,
    FAULT_KEY,
    FAULT_COLON,
    FAULT_ARRAY_GOES_ON,
    FAULT_OBJECT_GOES_ON,
    FAULT_STRING_END,
    FAULT_ESCAPE,
    FAULT_VALUE_END,
    FAULT_ENCODING,
    FAULT_DEPTH,
    FAULT_MEMORY,
} scan_fault;

static const char *const expectations[] = {
    [FAULT_VALUE] = "a value",
    [FAULT_KEY] = "a key in double quotes",
    [FAULT_COLON] = "':' after the key",
    [FAULT_ARRAY_GOES_ON] = "',' or ']'",
    [FAULT_OBJECT_GOES_ON] = "',' or '}'",
    [FAULT_STRING_END] = "a closing quote (in a string, write control characters as escapes)",
    [FAULT_ESCAPE] = "an escape such as \\n, \\\\ or \\u00e9",
    [FAULT_VALUE_END] = "nothing more after the value",
};

/*
 * While a container is open, its `extent` is the distance back to the one around it, and its `size`
 * is that one's closing bracket.
 */
typedef struct {
    const char *at;
    const char *end;
    fm_json *next;
    fm_json *limit; /* up to here, there is room for a key and a value */
    fm_json *open;
    char closer; /* of the open container, or 0 */
    bool fills_vector;
    uint32_t depth;
    const char *last_space;
    uint64_t line_ends;
} scan_state;

#define HOT static inline __attribute__((always_inline))

HOT char peek(const char *at, const char *end)
{
    return (char)(at < end ? *at : '\0');
}

/* Moves to the next token and gives its first byte. */
HOT char skip_space(scan_state *scan)
{
    char byte = peek(scan->at, scan->end);
    while (__builtin_expect(byte <= ' ', false) && fm_is_space(byte)) {
        scan->line_ends += byte == '\n';
        scan->last_space = scan->at++;
        byte = peek(scan->at, scan->end);
    }
    return byte;
}

HOT void add_node(scan_state *scan, const char *start, const char *end, fm_json_type type)
{
    *scan->next++ = (fm_json){start, (uint32_t)(end - start), 1, .type = (uint8_t)type};
}

/* How many bytes from here, up to a vector's size, are known to be plain inside a string. */
HOT unsigned plain_size(const scan_state *scan)
{
    const size_t left = (size_t)(scan->end - scan->at);
    const size_t back = left < FM_VECTOR_SIZE ? FM_VECTOR_SIZE - left : 0;
    if (!scan->fills_vector) {
        return 0;
    }
    const uint32_t marks = fm_vector_bits(fm_string_marks(scan->at - back)) | 1U << FM_VECTOR_SIZE;
    return (unsigned)__builtin_ctz(marks >> back);
}

HOT scan_fault scan_string(scan_state *scan)
{
    const char *start = scan->at++;
    bool escaped = false;
    scan->at += plain_size(scan);
    if (peek(scan->at, scan->end) != '"') {
        bool has_escape = false;
        scan->at = fm_json_skip_string(scan->at, scan->end, &has_escape);
        escaped = has_escape;
        const char byte = peek(scan->at, scan->end);
        if (byte != '"') {
            return byte == '\\'            ? FAULT_ESCAPE
                   : (signed char)byte < 0 ? FAULT_ENCODING
                                           : FAULT_STRING_END;
        }
    }
    add_node(scan, start, ++scan->at, FM_JSON_STRING);
    scan->next[-1].escaped = escaped;
    return FAULT_NONE;
}

/* NULL unless there is at least one. */
HOT const char *skip_digits(const char *at, const char *end)
{
    const char *start = at;
    at = fm_skip_digits(at, end);
    return at == start ? NULL : at;
}

HOT const char *skip_number(const char *at, const char *end)
{
    at += peek(at, end) == '-';
    at = peek(at, end) == '0' ? at + 1 : skip_digits(at, end);
    if (at != NULL && peek(at, end) == '.') {
        at = skip_digits(at + 1, end);
    }
    if (at != NULL && (peek(at, end) | 0x20) == 'e') {
        const char sign = peek(at + 1, end);
        at = skip_digits(at + 1 + (sign == '+' || sign == '-'), end);
    }
    return at;
}

/* Takes short numbers, and in an array the commas between them. False if none is here. */
HOT bool scan_short_numbers(scan_state *scan)
{
    const fm_json *const first = scan->next;
    for (const char *at = scan->at; scan->end - at > FM_VECTOR_SIZE + 2;) {
        fm_short_number number;
        if (!fm_short_number_at(at, &number)) {
            break;
        }
        const char *after = number.end;
        add_node(scan, at, after, FM_JSON_NUMBER);
        scan->at = after;
        if (scan->closer != ']') {
            return true;
        }
        if (*after != ',' || scan->next > scan->limit) {
            break;
        }
        at = after + 1;
    }
    if (scan->next == first) {
        return false;
    }
    scan->open->count += (uint32_t)(scan->next - first) - 1;
    return true;
}

HOT const char *skip_word(const char *at, const char *end, const char *word)
{
    const size_t size = strlen(word);
    return (size_t)(end - at) >= size && memcmp(at, word, size) == 0 ? at + size : NULL;
}

HOT scan_fault scan_scalar(scan_state *scan, char first)
{
    if (first <= '9' && scan_short_numbers(scan)) {
        return FAULT_NONE;
    }
    const char *at = scan->at;
    const char *next = NULL;
    fm_json_type type = FM_JSON_NUMBER;
    if (fm_is_digit(first) || (first == '-' && peek(at + 1, scan->end) != 'I')) {
        next = skip_number(at, scan->end);
    } else if (first == 't' || first == 'f') {
        type = FM_JSON_BOOLEAN;
        next = first == 't' ? skip_word(at, scan->end, "true") : skip_word(at, scan->end, "false");
    } else if (first == 'n') {
        type = FM_JSON_NULL;
        next = skip_word(at, scan->end, "null");
    } else {
        next = first == 'N' ? skip_word(at, scan->end, "NaN")
                            : skip_word(at + (first == '-'), scan->end, "Infinity");
    }
    if (next == NULL) {
        return FAULT_VALUE;
    }
    add_node(scan, at, next, type);
    scan->at = next;
    return FAULT_NONE;
}

HOT scan_fault scan_key(scan_state *scan)
{
    const char *at = scan->at;
    if (scan->end - at > FM_VECTOR_SIZE + 2 && *at == '"') {
        const uint32_t marks = fm_vector_bits(fm_string_marks(at + 1)) | 1U << FM_VECTOR_SIZE;
        const uint32_t size = (uint32_t)__builtin_ctz(marks) + 2;
        if (memcmp(at + size - 1, "\":", 2) == 0) {
            add_node(scan, at, at + size, FM_JSON_STRING);
            scan->at += size + 1;
            return FAULT_NONE;
        }
    }
    const scan_fault fault = skip_space(scan) == '"' ? scan_string(scan) : FAULT_KEY;
    if (fault != FAULT_NONE) {
        return fault;
    }
    if (skip_space(scan) != ':') {
        return FAULT_COLON;
    }
    scan->at++;
    return FAULT_NONE;
}

HOT void open_container(scan_state *scan, bool is_array)
{
    *scan->next = (fm_json){scan->at++, (uint32_t)scan->closer, (uint32_t)(scan->next - scan->open),
                            .type = is_array ? FM_JSON_ARRAY : FM_JSON_OBJECT};
    scan->open = scan->next++;
    scan->closer = is_array ? ']' : '}';
    scan->depth++;
}

HOT void close_container(scan_state *scan)
{
    fm_json *node = scan->open;
    scan->open -= node->extent;
    scan->closer = (char)node->size;
    scan->depth--;
    node->size = (uint32_t)(++scan->at - node->text);
    node->extent = (uint32_t)(scan->next - node);
    node->spaced = scan->last_space > node->text;
}

/* After a value: closes what ends here, and stops past a comma or at depth 0. */
HOT scan_fault end_value(scan_state *scan)
{
    while (scan->closer != 0) {
        scan->open->count++;
        if (peek(scan->at, scan->end) == ',' || skip_space(scan) == ',') {
            scan->at++;
            break;
        }
        if (peek(scan->at, scan->end) != scan->closer) {
            return scan->closer == ']' ? FAULT_ARRAY_GOES_ON : FAULT_OBJECT_GOES_ON;
        }
        close_container(scan);
    }
    return FAULT_NONE;
}

HOT bool make_room(fm_scanner *scanner, scan_state *scan, size_t count, size_t open)
{
    if (!FM_RESERVE(scanner->nodes, scanner->capacity, count + 2)) {
        return false;
    }
    scan->next = scanner->nodes + count;
    scan->open = scanner->nodes + open;
    scan->limit = scanner->nodes + scanner->capacity - 2;
    return true;
}

/* Each turn takes a key where one is due, and then a scalar or an opening bracket. */
HOT scan_fault scan_value(fm_scanner *scanner, scan_state *scan)
{
    if (!make_room(scanner, scan, 0, 0)) {
        return FAULT_MEMORY;
    }
    scan_fault fault = FAULT_NONE;
    do {
        if (__builtin_expect(scan->next > scan->limit, false) &&
            !make_room(scanner, scan, (size_t)(scan->next - scanner->nodes),
                       (size_t)(scan->open - scanner->nodes))) {
            return FAULT_MEMORY;
        }
        if (scan->closer == '}') {
            fault = scan_key(scan);
            if (fault != FAULT_NONE) {
                return fault;
            }
        }
        const char byte = skip_space(scan);
        if (byte != '[' && byte != '{') {
            fault = byte == '"' ? scan_string(scan) : scan_scalar(scan, byte);
        } else if (scan->depth == FM_JSON_MAX_DEPTH) {
            return FAULT_DEPTH;
        } else {
            open_container(scan, byte == '[');
            if (skip_space(scan) != scan->closer) {
                continue;
            }
            close_container(scan);
        }
        fault = fault == FAULT_NONE ? end_value(scan) : fault;
    } while (fault == FAULT_NONE && scan->closer != 0);
    return fault;
}

static void describe_fault(scan_fault fault, fm_span rest, uint64_t line, fm_error *error)
{
    fm_span excerpt = {rest.data, FM_MIN(rest.size, (size_t)EXCERPT)};
    if (excerpt.size > 1) {
        const size_t line_end = fm_span_find(fm_span_after(excerpt, 1), '\n');
        excerpt.size = line_end == FM_NONE ? excerpt.size : line_end + 1;
    }
    if (fault == FAULT_MEMORY) {
        fm_fail_memory(error);
    } else if (fault == FAULT_DEPTH) {
        fm_fail(error, "the JSON is nested deeper than the limit of %d levels", FM_JSON_MAX_DEPTH);
    } else if (rest.size == 0) {
        fm_fail(error, "invalid JSON: expected %s, but the text ends", expectations[fault]);
    } else if (fm_utf8_valid_size(excerpt) == 0) {
        fm_utf8_check(excerpt, error);
    } else if (fm_span_starts_with(excerpt, FM_BYTE_ORDER_MARK)) {
        fm_fail(error, "invalid JSON: a byte order mark stands here, as where files were joined "
                       "with cat; give the files one by one");
    } else {
        excerpt.size = fm_utf8_valid_size(excerpt);
        fm_fail(error, "invalid JSON: expected %s, not '%s'", expectations[fault],
                FM_SHOW(excerpt));
    }
    error->line = fault == FAULT_MEMORY ? 0 : line;
}

/* Whether the rest could be the start of a token that the end of the text has cut. */
static bool may_go_on(scan_fault fault, fm_span rest)
{
    if (fault == FAULT_VALUE) {
        size_t at = 0;
        while (at < rest.size && fm_is_one_of(rest.data[at], "0123456789+-.eE")) {
            at++;
        }
        if (at == rest.size) {
            return true;
        }
    }
    return fault < FAULT_DEPTH && rest.size < LONGEST_WORD && fm_span_find(rest, '\n') == FM_NONE;
}

/* In a stream, 01 and 1true are mistakes and not two values. */
static bool can_end_scalar(char byte)
{
    return fm_is_space(byte) || fm_is_one_of(byte, "\",[]{}");
}

fm_scan_status fm_json_scan(fm_scanner *scanner, fm_span text, bool final, fm_error *error)
{
    if (text.size > UINT32_MAX) {
        text.size = UINT32_MAX;
    }
    scan_state scan = {.at = text.data,
                       .end = text.data + text.size,
                       .fills_vector = text.size >= FM_VECTOR_SIZE,
                       .depth = scanner->outer_depth,
                       .last_space = text.data};
    scan_fault fault = scan_value(scanner, &scan);
    const fm_span rest = fm_span_between(scan.at, scan.end);
    if (fault == FAULT_NONE && scanner->nodes->type < FM_JSON_STRING &&
        (rest.size == 0 ? !final : !can_end_scalar(rest.data[0]))) {
        fault = FAULT_VALUE_END;
    }
    scanner->used = text.size - rest.size;
    scanner->line_ends = scan.line_ends;
    scanner->ran_out = fault != FAULT_NONE && rest.size == 0;
    if (fault == FAULT_NONE) {
        return FM_SCAN_DONE;
    }
    if (!final && may_go_on(fault, rest)) {
        return FM_SCAN_INCOMPLETE;
    }
    describe_fault(fault, rest, scan.line_ends + 1, error);
    return FM_SCAN_FAILED;
}

const fm_json *fm_json_parse(fm_scanner *scanner, fm_span text, fm_error *error)
{
    if (fm_json_scan(scanner, text, true, error) != FM_SCAN_DONE) {
        return NULL;
    }
    fm_span rest = fm_span_after(text, scanner->used);
    uint64_t line = scanner->line_ends + 1;
    for (; rest.size > 0 && fm_is_space(rest.data[0]); rest = fm_span_after(rest, 1)) {
        line += rest.data[0] == '\n';
    }
    if (rest.size > 0) {
        describe_fault(FAULT_VALUE_END, rest, line, error);
        return NULL;
    }
    return scanner->nodes;
}

const char *fm_json_skip_number(const char *at, const char *end)
{
    return skip_number(at, end);
}

bool fm_json_is_number(fm_span text)
{
    return text.size > 0 && skip_number(text.data, text.data + text.size) == text.data + text.size;
}

void fm_scanner_free(fm_scanner *scanner)
{
    free(scanner->nodes);
    *scanner = (fm_scanner){0};
}
