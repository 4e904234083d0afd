#include "deepmap/verbs/checks/item_set.h"

#include "flow/reader.h"
#include "io/file_kind.h"
#include "text/label.h"
#include "text/letter_case.h"
#include "text/signs.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    ITEM_BITS = 40, /* of a tag; the file's number stands above them */
};

static bool compares_words(const fm_item_set *set)
{
    return set->tests->words || set->tests->ngram != 0;
}

/* The label is made of words if `words` is left with any. */
static bool label_text(const fm_item_set *set, fm_word_list *words, fm_span *text, fm_error *error)
{
    *text = fm_plain_label(fm_span_trim(*text));
    if (compares_words(set) && !fm_word_list_set_whole(words, *text, error)) {
        return false;
    }
    *text = words->count > 0 ? fm_word_run(words, 0, words->count) : *text;
    return true;
}

static bool find_label(const fm_item_set *set, fm_identity *scratch, fm_job *job,
                       const fm_json *node, fm_span *label, fm_error *error)
{
    if (compares_words(set) && fm_json_is_container(node)) {
        const bool ok = fm_identify_node(scratch, job, node, true, error);
        *label = fm_buffer_span(&scratch->text);
        fm_word_list_clear(&scratch->words);
        return ok;
    }
    *label = node->type == FM_JSON_STRING ? fm_json_string(node, &job->decoded)
                                          : fm_job_canonical(job, node);
    fm_word_list_clear(&scratch->words);
    return fm_buffer_check(&job->decoded, error) && fm_buffer_check(&job->scratch, error) &&
           label_text(set, &scratch->words, label, error);
}

typedef bool string_visitor(void *context, fm_span text, fm_error *error);

/* Each string that is the node, or a value inside it. */
static bool visit_strings(fm_job *job, const fm_json *node, string_visitor *visit, void *context,
                          fm_error *error)
{
    if (node->type == FM_JSON_STRING) {
        const fm_span text = fm_json_string(node, &job->decoded);
        return fm_buffer_check(&job->decoded, error) && visit(context, text, error);
    }
    const size_t keys = node->type == FM_JSON_OBJECT;
    bool ok = true;
    for (const fm_json *next = node + 1; ok && next < fm_json_after(node);
         next = fm_json_after(next + keys)) {
        ok = visit_strings(job, next + keys, visit, context, error);
    }
    return ok;
}

/* Under --near: fills scratch->prints. */
static bool sign(const fm_item_set *set, fm_identity *scratch, fm_job *job, const fm_json *node,
                 size_t *count, fm_error *error)
{
    return (scratch->settings == &set->near || fm_identity_open(scratch, &set->near, error)) &&
           fm_identify_alone(scratch, job, node, count, error);
}

typedef struct {
    fm_item_set *set;
    fm_job *lead;
    fm_reader reader;
    fm_field *selectors;
    size_t selector_count;
    fm_json_list picks;
    fm_json_index index;
    fm_identity scratch;
    uint64_t tag;
    bool has_value;
} file_reading;

static bool add_runs(void *context, fm_span text, fm_error *error)
{
    file_reading *self = context;
    return fm_word_runs_add(&self->set->runs, text, self->tag, error);
}

static bool add_node(file_reading *self, const fm_json *node, fm_error *error)
{
    fm_item_set *set = self->set;
    self->has_value = true;
    if (set->tests->near) {
        size_t prints = 0;
        uint64_t earlier = 0;
        return (self->selector_count > 0 || fm_check_one_text(node, "--their", error)) &&
               sign(set, &self->scratch, self->lead, node, &prints, error) &&
               fm_seen_add(&set->prints, self->scratch.prints, prints, self->tag, &earlier, error);
    }
    /* A short string beside a long one, such as a message's role, would match every record. */
    const fm_word_runs before = set->runs;
    if (set->tests->ngram != 0 && !visit_strings(self->lead, node, add_runs, self, error)) {
        return false;
    }
    if (set->runs.text_count > before.text_count) {
        return true;
    }
    set->runs.left_out = before.left_out;
    fm_span label;
    size_t number = 0;
    const size_t count = set->labels.count;
    if (!FM_MAKE_ROOM(set->tags, set->tag_capacity, count + 1, error) ||
        !find_label(set, &self->scratch, self->lead, node, &label, error) ||
        !fm_table_add(&set->labels, label, &number, error)) {
        return false;
    }
    set->tags[number] = number == count ? self->tag : set->tags[number];
    set->has_kind[fm_json_is_container(node)] = true;
    return true;
}

static bool add_item(file_reading *self, fm_error *error)
{
    fm_decoder *decoder = fm_reader_decode(&self->reader);
    const fm_json *root = fm_decode_value(decoder, error);
    bool ok = root != NULL && fm_fields_pick(self->selectors, self->selector_count, decoder,
                                             self->tag, root, &self->picks, error);
    fm_json_index_free(&self->index);
    for (size_t i = 0; ok && i < self->picks.count; i++) {
        const fm_json *node = self->picks.items[i];
        ok = node->type == FM_JSON_NULL || add_node(self, node, error);
    }
    return ok;
}

/* Lines that end in CR alone would be one item, which nothing matches. */
static bool check_line_end(const fm_reader *reader, fm_error *error)
{
    return reader->format != FM_FORMAT_LINES || reader->input.zero_terminated ||
           fm_span_find(fm_span_trim(reader->record->bytes), '\r') == FM_NONE ||
           fm_fail(error, "the lines seem to end in CR alone; change that to LF, as with "
                          "tr '\\r' '\\n'");
}

/* A file that gives nothing would let every record pass --not-in. */
static bool read_items(file_reading *self, const char *source, fm_error *error)
{
    uint64_t first_line = 0;
    fm_next next = FM_NEXT_FAILED;
    for (; (next = fm_reader_next(&self->reader, error)) == FM_NEXT_ITEM; self->tag++) {
        const bool is_first = first_line == 0;
        first_line = is_first ? fm_reader_line(&self->reader) : first_line;
        if ((is_first && !check_line_end(&self->reader, error)) || !add_item(self, error)) {
            return fm_reader_locate(&self->reader, error);
        }
    }
    if (next == FM_NEXT_FAILED || first_line == 0) {
        return next != FM_NEXT_FAILED &&
               fm_fail_at(error, source, 0, "has no records, so there is nothing to compare with");
    }
    for (size_t i = 0; i < self->selector_count; i++) {
        if (!fm_field_check_used(
                &self->selectors[i],
                self->set->tests->lists[FM_LIST_THEIR].count > 0 ? "--their" : "--at", error)) {
            fm_error_append(error, "; %s",
                            self->reader.format == FM_FORMAT_LINES
                                ? "--their . takes each line whole"
                                : "--their gives the path in this file");
            return fm_failed_at(error, source, first_line);
        }
    }
    return self->has_value ||
           fm_fail_at(error, source, 0,
                      "every picked value is null, so there is nothing to compare with");
}

static bool is_text_name(const char *path)
{
    return fm_same_name(fm_extension_of(path), fm_span_of(".txt"));
}

/* Its extension or pipe's mark comes before -f. The options of another format do not apply. */
static fm_input input_for(const fm_input *main, const char *const *path, fm_reporter *reporter)
{
    const fm_format fallback = fm_input_default_format(main);
    const bool is_list = is_text_name(*path) && !is_text_name(fm_input_path(main, 0));
    fm_format named = is_list ? FM_FORMAT_LINES : fm_format_of_name(*path);
    named = named ? named : fm_format_of_pipe(*path);
    fm_input input = {.paths = path,
                      .path_count = 1,
                      .format = named          ? named
                                : main->format ? main->format
                                               : fallback,
                      .max_record = main->max_record,
                      .arrays = FM_ARRAYS_OPEN_SINGLE,
                      .not_json_advice =
                          "if it is not JSON, end its name in .csv, .tsv or, for lines, .txt",
                      .reporter = reporter};
    if (input.format == fm_input_format(main, 0, fallback)) {
        input.encoding = main->encoding;
        input.zero_terminated = main->zero_terminated;
        input.table = main->table;
    } else {
        input.table.numbers = main->table.numbers && !fm_format_is_json(input.format);
    }
    return input;
}

static bool read_file(fm_item_set *set, fm_job *lead, size_t number, fm_error *error)
{
    const bool has_own_paths = set->tests->lists[FM_LIST_THEIR].count > 0;
    const fm_texts paths = set->tests->lists[has_own_paths ? FM_LIST_THEIR : FM_LIST_AT];
    const char *source = fm_source_name(set->files.paths[number]);
    fm_reporter reporter = {lead->reporter->message, .context = lead->reporter->context};
    const fm_input input = input_for(lead->input, &set->files.paths[number], &reporter);
    file_reading self = {set, lead,
                         .selectors = fm_allocate(paths.count, sizeof *self.selectors, error),
                         .tag = (uint64_t)number << ITEM_BITS};
    bool ok = self.selectors != NULL;
    for (size_t i = 0; ok && i < paths.count; i++) {
        ok = fm_field_parse(&self.selectors[self.selector_count++], paths.items[i], error);
        self.selectors[i].index = paths.count > 1 ? &self.index : NULL;
    }
    set->runs.left_out = 0;
    ok = ok && fm_reader_open(&self.reader, &input, error) && read_items(&self, source, error);
    fm_reader_close(&self.reader);
    fm_report_cases(&reporter);
    if (ok && set->runs.left_out > 0) {
        fm_report(&reporter, FM_NOTE, source, 0,
                  "a string of fewer than %zu words beside a longer one is left out (%" PRIu64
                  " in all); --their can pick it",
                  FM_MIN(set->runs.length, (size_t)FM_SHORTEST_RUN), set->runs.left_out);
    }
    for (size_t i = 0; i < self.selector_count; i++) {
        fm_field_free(&self.selectors[i]);
    }
    free(self.selectors);
    free(self.picks.items);
    fm_identity_close(&self.scratch);
    return ok;
}

bool fm_item_set_read(fm_item_set *set, fm_job *lead, const fm_tests *tests, fm_test_list files,
                      fm_error *error)
{
    const char *option = files == FM_LIST_IN ? "--in" : "--not-in";
    const char *report = lead->options->report;
    const fm_texts given = tests->lists[files];
    set->tests = tests;
    set->runs.length = tests->near ? 0 : tests->ngram;
    set->near = (fm_identity_settings){.near = tests->near,
                                       .fold_digits = tests->fold_digits,
                                       .ngram = tests->ngram,
                                       .bands = tests->bands,
                                       .band_size = tests->band_size};
    set->prints.keeps_records = true;
    fm_identity_settle(&set->near);
    bool ok = true;
    for (size_t i = 0; ok && i < given.count; i++) {
        ok = fm_path_list_find(&set->files, option, given.items[i], error);
    }
    for (size_t i = 0; ok && i < set->files.count; i++) {
        ok = (report == NULL ||
              fm_check_argument("a file's name in --report", set->files.paths[i], error)) &&
             read_file(set, lead, i, error);
    }
    return ok && (set->runs.text_count == 0 || fm_word_runs_seal(&set->runs, error));
}

static fm_item_match match_of(const fm_item_set *set, uint64_t tag, fm_span words)
{
    return (fm_item_match){set->files.paths[tag >> ITEM_BITS],
                           tag & ((UINT64_C(1) << ITEM_BITS) - 1), words};
}

static fm_item_match look_up(const fm_item_set *set, fm_span label, const fm_word_list *words)
{
    const size_t number = fm_table_find(&set->labels, label);
    return number == FM_NONE
               ? (fm_item_match){0}
               : match_of(set, set->tags[number], words->count > 0 ? label : (fm_span){0});
}

typedef struct {
    const fm_item_set *set;
    fm_word_list *words;
    fm_item_match *match;
} run_search;

static bool find_run(void *context, fm_span text, fm_error *error)
{
    const run_search *search = context;
    const fm_item_set *set = search->set;
    if (search->match->path != NULL) {
        return true;
    }
    fm_span run;
    uint64_t tag = 0;
    fm_word_list_clear(search->words);
    bool ok = fm_word_list_add(search->words, text, error);
    if (ok && set->runs.text_count > 0 &&
        fm_word_runs_find(&set->runs, search->words, &run, &tag)) {
        *search->match = match_of(set, tag, run);
    } else if (ok && set->has_kind[false] && search->words->count < FM_SHORTEST_RUN) {
        ok = label_text(set, search->words, &text, error);
        *search->match = look_up(set, text, search->words);
    }
    return ok;
}

static bool find_near(const fm_item_set *set, fm_identity *scratch, fm_job *job,
                      const fm_json *node, fm_item_match *match, fm_error *error)
{
    size_t count = 0;
    if ((set->tests->lists[FM_LIST_AT].count == 0 && !fm_check_one_text(node, "--at", error)) ||
        !sign(set, scratch, job, node, &count, error)) {
        return false;
    }
    const uint64_t tag = fm_seen_find(&set->prints, scratch->prints, count);
    if (tag != FM_NO_RECORD) {
        *match = match_of(set, tag, (fm_span){0});
    }
    return true;
}

bool fm_item_set_find(const fm_item_set *set, fm_identity *scratch, fm_job *job,
                      const fm_json *node, fm_item_match *match, fm_error *error)
{
    *match = (fm_item_match){0};
    if (set->tests->near) {
        return find_near(set, scratch, job, node, match, error);
    }
    const bool is_container = fm_json_is_container(node);
    if (set->tests->ngram != 0 &&
        !visit_strings(job, node, find_run, &(run_search){set, &scratch->words, match}, error)) {
        return false;
    }
    if (set->tests->ngram != 0 &&
        (match->path != NULL || node->type == FM_JSON_STRING || !set->has_kind[is_container])) {
        return true;
    }
    if (!set->has_kind[is_container]) {
        return fm_fail(
            error, "%s cannot match, as the other file gives %s", fm_show_value(node).text,
            is_container ? "no object or array; name a value in it with --at"
                         : "only objects or arrays; name a field or column with --their");
    }
    fm_span label;
    if (!find_label(set, scratch, job, node, &label, error)) {
        return false;
    }
    *match = look_up(set, label, &scratch->words);
    return true;
}

void fm_item_set_free(fm_item_set *set)
{
    fm_path_list_free(&set->files);
    fm_table_free(&set->labels);
    free(set->tags);
    fm_word_runs_free(&set->runs);
    fm_seen_free(&set->prints);
}
