/* The JSON scanner, against jansson and against the three ways of writing what it scanned. */
#include "fuzz.h"

#include "json/scan.h"
#include "json/value.h"
#include "json/write.h"

#include <jansson.h>

static json_t *load(fm_span text, json_error_t *fault)
{
    return json_loadb(text.data, text.size,
                      JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, fault);
}

static bool holds(fm_span text, const char *part)
{
    return memmem(text.data, text.size, part, strlen(part)) != NULL;
}

/* Whether jansson may have stopped at something that we take on purpose. */
static bool is_extension(fm_span text, const json_error_t *fault)
{
    return json_error_code(fault) == json_error_numeric_overflow ||
           json_error_code(fault) == json_error_null_byte_in_key ||
           holds(fm_span_of(fault->text), "invalid Unicode") || holds(text, "NaN") ||
           holds(text, "Infinity");
}

static void check_nodes(const fm_json *root, fm_span text)
{
    expect(fm_span_equal(fm_json_text(root), fm_span_trim(text)));
    for (const fm_json *node = root; node < fm_json_after(root); node++) {
        size_t children = 0;
        FM_JSON_EACH_ELEMENT(child, node) {
            expect(fm_json_after(child) <= fm_json_after(node));
            expect(is_within(fm_json_text(child), fm_json_text(node)));
            children++;
        }
        expect(!fm_json_is_container(node) ||
               children == (node->type == FM_JSON_OBJECT ? 2U : 1U) * node->count);
        expect(node->type != FM_JSON_STRING || node->escaped == holds(fm_json_text(node), "\\"));
    }
}

typedef void writer(fm_buffer *out, const fm_json *node);

static void write_canonical(fm_buffer *out, const fm_json *node)
{
    fm_json_canonical(node, out);
}

static void write_pretty(fm_buffer *out, const fm_json *node)
{
    fm_json_add_pretty(out, node, 0);
}

static bool write_alike(writer *write, const fm_json *a, const fm_json *b)
{
    fm_buffer first = {0};
    fm_buffer second = {0};
    write(&first, a);
    write(&second, b);
    const bool alike = fm_span_equal(fm_buffer_span(&first), fm_buffer_span(&second));
    fm_buffer_free(&first);
    fm_buffer_free(&second);
    return alike;
}

/* What is written must scan again, and mean the same to us and to jansson. */
static void check_writer(writer *write, const fm_json *root, json_t *meaning)
{
    fm_buffer text = {0};
    fm_scanner scanner = {0};
    fm_error error;
    write(&text, root);
    const fm_json *again = fm_json_parse(&scanner, fm_buffer_span(&text), &error);
    expect(again != NULL && again->extent == root->extent);
    expect(write == write_pretty || !again->spaced);
    expect(write == write_canonical || write_alike(fm_json_add, root, again));
    expect(write_alike(write_canonical, root, again));
    if (meaning != NULL) {
        json_t *reread = load(fm_buffer_span(&text), NULL);
        expect(json_equal(meaning, reread));
        json_decref(reread);
    }
    fm_scanner_free(&scanner);
    fm_buffer_free(&text);
}

/* A value that arrives in pieces is never refused, nor taken for whole too early. */
static void check_starts(fm_span value)
{
    fm_scanner scanner = {0};
    fm_error error;
    for (size_t cut = 0; cut < value.size; cut += 1 + value.size / 8) {
        expect(fm_json_scan(&scanner, (fm_span){value.data, cut}, false, &error) ==
               FM_SCAN_INCOMPLETE);
    }
    fm_scanner_free(&scanner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const fm_span text = {(const char *)data, size};
    fm_scanner scanner = {0};
    fm_error error;
    json_error_t fault;
    const fm_json *root = fm_json_parse(&scanner, text, &error);
    json_t *meaning = load(text, &fault);
    if (root == NULL) {
        expect_message(&error);
        expect(error.line >= 1 && error.line <= fm_span_count(text, '\n') + 1);
        /* jansson drops a NUL that ends a number or a word. */
        expect(meaning == NULL || fm_span_find(text, '\0') != FM_NONE ||
               fm_span_count(text, '[') + fm_span_count(text, '{') > FM_JSON_MAX_DEPTH);
    } else {
        expect(meaning != NULL || is_extension(text, &fault));
        check_nodes(root, text);
        check_starts(fm_json_text(root));
        check_writer(fm_json_add, root, meaning);
        check_writer(write_pretty, root, meaning);
        check_writer(write_canonical, root, meaning);
    }
    json_decref(meaning);
    fm_scanner_free(&scanner);
    return 0;
}
