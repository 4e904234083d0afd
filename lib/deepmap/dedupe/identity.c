#include "deepmap/dedupe/identity.h"

#include "deepmap/engine/typing.h"
#include "format/table/value.h"
#include "text/digits.h"
#include "text/label.h"
#include "text/signs.h"

#include <endian.h>
#include <stdlib.h>

/* What each piece of the hashed text starts with. Its size and its bytes follow. */
enum {
    PIECE_STRING = 's',
    PIECE_WORDS = 'w',
    PIECE_JSON = 'j',
    PIECE_SIGNED = 'm', /* empty: it keeps the place of a string that has a signature */
};

void fm_identity_settle(fm_identity_settings *settings)
{
    if (settings->near) {
        settings->ngram = settings->ngram != 0 ? settings->ngram : 5;
        settings->bands = settings->bands != 0 ? settings->bands : 14;
        settings->band_size = settings->band_size != 0 ? settings->band_size : 8;
    }
}

static void forget_settings(fm_identity *identity)
{
    for (; identity->field_count > 0; identity->field_count--) {
        fm_field_free(&identity->fields[identity->field_count - 1]);
    }
    free(identity->fields);
    free(identity->prints);
    fm_minhash_close(&identity->minhash);
}

bool fm_identity_open(fm_identity *identity, const fm_identity_settings *options, fm_error *error)
{
    if (options->near && (fm_uint128)options->bands * options->band_size > FM_MOST_MINHASHES) {
        return fm_fail_usage(error, "--bands times --band-size can be at most %d",
                             FM_MOST_MINHASHES);
    }
    const fm_texts by = options->by;
    forget_settings(identity);
    identity->settings = options;
    identity->fields = calloc(by.count + 1, sizeof *identity->fields);
    identity->prints = calloc(options->near ? 2 * options->bands : 1, sizeof *identity->prints);
    bool ok = (identity->fields != NULL && identity->prints != NULL) || fm_fail_memory(error);
    for (size_t i = 0; ok && i < by.count; i++) {
        ok = fm_field_parse(&identity->fields[identity->field_count++], by.items[i], error);
    }
    return ok && (!options->near || fm_minhash_open(&identity->minhash, options->ngram,
                                                    options->bands, options->band_size, error));
}

static bool find_values(fm_identity *identity, fm_job *job, fm_error *error)
{
    const size_t count = identity->field_count > 0 ? identity->field_count : job->picks.count;
    if (!FM_RESERVE(identity->values, identity->value_capacity, count)) {
        return fm_fail_memory(error);
    }
    identity->value_count = count;
    fm_json_index index = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (identity->field_count == 0) {
            identity->values[i] = (fm_field_value){.json = job->picks.items[i]};
        } else {
            identity->fields[i].index = &index;
            ok = fm_field_find(&identity->fields[i], job->decoder, &identity->values[i], error);
            identity->fields[i].index = NULL;
        }
    }
    fm_json_index_free(&index);
    return ok;
}

static bool is_string(const fm_job *job, const fm_field_value *value)
{
    return value->json != NULL ? value->json->type == FM_JSON_STRING
                               : !(job->input->table.numbers && fm_json_is_number(value->label));
}

/* A binary value is read as text only where its words or digits are wanted. */
static bool string_of(fm_job *job, const fm_field_value *value, bool as_text, fm_span *string,
                      fm_error *error)
{
    if (as_text && value->json != NULL && fm_is_binary(job, value->json)) {
        return fm_job_text(job, value->json, string, error);
    }
    *string = value->label.data != NULL ? fm_plain_label(value->label)
                                        : fm_json_string(value->json, &job->decoded);
    return true;
}

static bool folds_digits(const fm_identity *identity)
{
    return identity->settings != NULL && identity->settings->fold_digits;
}

static fm_span folded(fm_identity *identity, fm_span string)
{
    if (!folds_digits(identity)) {
        return string;
    }
    string = fm_fold_digits(string, &identity->folded);
    identity->text.failed |= identity->folded.failed;
    return string;
}

/* Of a value that is no string. */
static fm_span canonical_of(fm_job *job, const fm_field_value *value)
{
    if (value->json != NULL) {
        return value->label.data != NULL ? value->label : fm_job_canonical(job, value->json);
    }
    fm_buffer_clear(&job->scratch);
    fm_add_plain_number(&job->scratch, value->label);
    return fm_buffer_span(&job->scratch);
}

static void add_piece(fm_buffer *text, char kind, fm_span bytes)
{
    const uint64_t size = htole64(bytes.size);
    fm_buffer_add_byte(text, kind);
    fm_buffer_add(text, &size, sizeof size);
    fm_buffer_add_span(text, bytes);
}

static fm_span all_words(const fm_word_list *words)
{
    return fm_word_run(words, 0, words->count);
}

/* One with no words is taken as it is, or "?" would equal "!". */
static bool add_string_by_words(fm_identity *identity, fm_span string, fm_error *error)
{
    fm_word_list *words = &identity->words;
    if (!fm_word_list_set_whole(words, string, error)) {
        return false;
    }
    add_piece(&identity->text, words->count > 0 ? PIECE_WORDS : PIECE_STRING,
              words->count > 0 ? all_words(words) : string);
    return true;
}

static bool add_string(fm_identity *identity, fm_span string, bool by_words, fm_error *error)
{
    string = folded(identity, string);
    if (!by_words) {
        add_piece(&identity->text, PIECE_STRING, string);
    }
    return !by_words || add_string_by_words(identity, string, error);
}

/* For a node of canonical JSON, where a colon follows each key at once. */
static bool is_string_value(const fm_json *node, const fm_json *root)
{
    return node != root && node->type == FM_JSON_STRING && node->text[node->size] != ':';
}

/* Through the canonical text, so that the order of keys does not matter. */
static const fm_json *scan_canonical(fm_identity *identity, fm_job *job,
                                     const fm_field_value *value, fm_error *error)
{
    const fm_span text = canonical_of(job, value);
    return fm_buffer_check(&job->scratch, error) ? fm_json_parse(&identity->scanner, text, error)
                                                 : NULL;
}

static bool is_container(const fm_field_value *value)
{
    return value->json != NULL && fm_json_is_container(value->json);
}

static bool add_container_in_pieces(fm_identity *identity, fm_job *job, const fm_field_value *value,
                                    bool by_words, fm_error *error)
{
    const fm_json *root = scan_canonical(identity, job, value, error);
    if (root == NULL) {
        return false;
    }
    const char *done = root->text;
    for (const fm_json *node = root; node < fm_json_after(root); node++) {
        if (is_string_value(node, root)) {
            add_piece(&identity->text, PIECE_JSON, fm_span_between(done, node->text));
            if (!add_string(identity, fm_json_string(node, &job->decoded), by_words, error)) {
                return false;
            }
            done = node->text + node->size;
        }
    }
    add_piece(&identity->text, PIECE_JSON, fm_span_between(done, root->text + root->size));
    return true;
}

static bool add_value(fm_identity *identity, fm_job *job, const fm_field_value *value,
                      bool by_words, fm_error *error)
{
    if (is_string(job, value)) {
        fm_span string;
        return string_of(job, value, by_words || folds_digits(identity), &string, error) &&
               add_string(identity, string, by_words, error);
    }
    if ((by_words || folds_digits(identity)) && is_container(value)) {
        return add_container_in_pieces(identity, job, value, by_words, error);
    }
    add_piece(&identity->text, PIECE_JSON, canonical_of(job, value));
    return true;
}

static bool add_values(fm_identity *identity, fm_job *job, bool by_words, fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < identity->value_count; i++) {
        ok = add_value(identity, job, &identity->values[i], by_words, error);
    }
    return ok;
}

/* What --near has met in a record so far. */
typedef struct {
    size_t pieces;
    size_t signatures;
    bool has_words;
} near_parts;

/* Signs a string, and joins its bands to those so far. One too short for that is taken whole. */
static bool add_string_near(fm_identity *identity, fm_span string, near_parts *parts,
                            fm_error *error)
{
    fm_word_list *words = &identity->words;
    fm_minhash *minhash = &identity->minhash;
    string = folded(identity, string);
    fm_word_list_clear(words);
    if (!fm_word_list_add(words, string, error)) {
        return false;
    }
    parts->pieces++;
    parts->has_words |= words->count > 0;
    if (words->count < minhash->ngram) {
        return add_string_by_words(identity, string, error);
    }
    const bool is_first = parts->signatures++ == 0;
    fm_fingerprint *bands = identity->prints + (is_first ? 0 : minhash->bands);
    fm_minhash_bands(minhash, words, bands);
    for (size_t i = 0; !is_first && i < minhash->bands; i++) {
        identity->prints[i] = fm_fingerprint_join(identity->prints[i], bands[i]);
    }
    add_piece(&identity->text, PIECE_SIGNED, fm_span_of(""));
    return true;
}

static bool add_value_near(fm_identity *identity, fm_job *job, const fm_field_value *value,
                           near_parts *parts, fm_error *error)
{
    if (is_string(job, value)) {
        fm_span string;
        return string_of(job, value, true, &string, error) &&
               add_string_near(identity, string, parts, error);
    }
    if (!is_container(value)) {
        parts->pieces++;
        return add_value(identity, job, value, false, error);
    }
    const fm_json *root = scan_canonical(identity, job, value, error);
    bool ok = root != NULL;
    for (const fm_json *node = root; ok && node < fm_json_after(root); node++) {
        ok = !is_string_value(node, root) ||
             add_string_near(identity, fm_json_string(node, &job->decoded), parts, error);
    }
    return ok;
}

bool fm_check_one_text(const fm_json *record, const char *advice, fm_error *error)
{
    size_t leaves = 0;
    for (const fm_json *node = record; node < fm_json_after(record); node++) {
        leaves += !fm_json_is_container(node);
        leaves -= node->type == FM_JSON_OBJECT ? node->count : 0;
    }
    return leaves <= 1 || fm_fail(error,
                                  "this record has several values, and --near compares text; name "
                                  "the text with %s, or give --at . for all its strings",
                                  advice);
}

/* Whether the fields that were named are all null or empty, so that they say nothing. */
static bool is_unknown(const fm_identity *identity, const fm_job *job)
{
    for (size_t i = 0; i < identity->value_count; i++) {
        const fm_field_value *value = &identity->values[i];
        const fm_json *node = value->json;
        const bool is_missing =
            node == NULL
                ? value->label.size == 0 || fm_cell_is_null(value->label, &job->input->table)
                : node != job->root &&
                      (node->type == FM_JSON_NULL || fm_span_is(fm_json_text(node), "\"\""));
        if (!is_missing) {
            return false;
        }
    }
    return true;
}

static bool identify_values(fm_identity *identity, fm_job *job, size_t *count, fm_error *error)
{
    const fm_identity_settings *options = identity->settings;
    *count = 0;
    if (is_unknown(identity, job)) {
        return true;
    }
    near_parts parts = {0};
    fm_buffer_clear(&identity->text);
    for (size_t i = 0; options->near && i < identity->value_count; i++) {
        if (!add_value_near(identity, job, &identity->values[i], &parts, error)) {
            return false;
        }
    }
    if (!parts.has_words) {
        fm_buffer_clear(&identity->text);
        if (!add_values(identity, job, options->words && !options->near, error)) {
            return false;
        }
    }
    const fm_fingerprint whole = fm_fingerprint_of(fm_buffer_span(&identity->text), 0);
    *count = parts.signatures > 0 ? options->bands : 1;
    if (parts.signatures == 0) {
        identity->prints[0] = whole;
    }
    for (size_t i = 0; parts.signatures > 0 && parts.pieces > 1 && i < *count; i++) {
        identity->prints[i] = fm_fingerprint_join(identity->prints[i], whole);
    }
    return fm_buffer_check(&identity->text, error);
}

bool fm_identify(fm_identity *identity, fm_job *job, size_t *count, fm_error *error)
{
    const bool names_text = identity->field_count + job->options->at.count > 0;
    return (!identity->settings->near || names_text ||
            fm_check_one_text(job->root, "--by or --at", error)) &&
           find_values(identity, job, error) && identify_values(identity, job, count, error);
}

bool fm_identify_alone(fm_identity *identity, fm_job *job, const fm_json *node, size_t *count,
                       fm_error *error)
{
    if (!FM_RESERVE(identity->values, identity->value_capacity, 1)) {
        return fm_fail_memory(error);
    }
    identity->values[0] = (fm_field_value){.json = node};
    identity->value_count = 1;
    return identify_values(identity, job, count, error) && fm_buffer_check(&job->decoded, error) &&
           fm_buffer_check(&job->scratch, error);
}

bool fm_identify_node(fm_identity *identity, fm_job *job, const fm_json *node, bool by_words,
                      fm_error *error)
{
    fm_buffer_clear(&identity->text);
    return add_value(identity, job, &(fm_field_value){.json = node}, by_words, error) &&
           fm_buffer_check(&identity->text, error) && fm_buffer_check(&job->decoded, error) &&
           fm_buffer_check(&job->scratch, error);
}

bool fm_identify_text(fm_identity *identity, fm_span text, fm_fingerprint *print, fm_error *error)
{
    fm_buffer_clear(&identity->text);
    const bool ok = add_string(identity, text, identity->settings->words, error);
    *print = fm_fingerprint_of(fm_buffer_span(&identity->text), 0);
    return ok && fm_buffer_check(&identity->text, error);
}

void fm_identity_close(fm_identity *identity)
{
    forget_settings(identity);
    free(identity->values);
    fm_word_list_free(&identity->words);
    fm_buffer_free(&identity->text);
    fm_buffer_free(&identity->folded);
    fm_scanner_free(&identity->scanner);
}
