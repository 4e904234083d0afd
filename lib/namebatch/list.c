#include "namebatch/list.h"

#include "flow/reader.h"
#include "namebatch/row.h"
#include "text/letter_case.h"

#include <stdlib.h>

enum {
    MOST_SUMS = 1 << 17, /* spellings for each thread; rows of any others all go on in order */
};

/* The later rows of one spelling. */
typedef struct {
    uint64_t count;
    uint32_t rows;
    uint32_t after_block; /* only its rows from this block on are summed */
} spelling_sum;

/*
 * One thread's, kept from file to file. A list repeats few spellings very often, so only the first
 * row of each goes on in order, and the others come as one entry at the end.
 */
typedef struct {
    _Alignas(128) fm_table spellings;
    spelling_sum *items;
    size_t capacity;
} spelling_sums;

typedef struct {
    fm_heading_request request;
    fm_list_visitor *visit;
    void *context;
    spelling_sums *sums;
    size_t sums_count;
    atomic_size_t sums_taken;
    bool met_columns; /* some file has had those that the user named */

    fm_reader reader;
    fm_heading heading;
    uint64_t blocks_before; /* at least as many as the earlier files had */
    uint64_t sum;           /* of the file's counts since its last total */
} list_reading;

/* One thread's part in reading a file. */
typedef struct {
    const list_reading *list;
    fm_cells cells;
    fm_json_entries json;
    spelling_sums *sums; /* or NULL */
    fm_list_entry entries[FM_TABLE_BATCH];
    size_t waiting; /* entries, to be looked up together */
} row_reader;

/* A block's first output holds these, each followed by its spelling. */
typedef struct {
    uint64_t count;
    uint64_t line;
    uint64_t sum; /* of the counts that were summed since the note before */
} entry_note;

/* A block's counts. */
enum {
    SUM_SINCE_NOTE,
    OBJECTS_MET,
};

/* INSEE gives the sum of all rare names this one. */
static bool is_remainder(fm_span spelling)
{
    return fm_span_is(spelling, "_PRENOMS_RARES");
}

static bool is_called_total(fm_span spelling)
{
    static const char *const labels[] = {"total", "totals", "grand total", "sum",
                                         "summe", "gesamt", "insgesamt"};
    bool is_label = false;
    for (size_t i = 0; i < FM_COUNT(labels); i++) {
        is_label |=
            spelling.size == strlen(labels[i]) && fm_same_name(spelling, fm_span_of(labels[i]));
    }
    return is_label;
}

/* A total stands below its rows, or at the very top. Sum is also a surname. */
static bool is_total(const list_reading *list, const fm_list_entry *entry)
{
    return entry->count >= FM_MAX(list->sum, (uint64_t)2) && is_called_total(entry->spelling) &&
           (list->sum > 1 || !fm_same_name(entry->spelling, fm_span_of("sum")));
}

static bool take_entry(list_reading *list, const fm_list_entry *entry, fm_error *error)
{
    static const fm_notice total = {FM_NOTE, "row is", "rows are"};
    static const fm_notice remainder = {FM_NOTE, "row is", "rows are"};
    const bool is_rest = is_remainder(entry->spelling);
    if (is_rest || is_total(list, entry)) {
        fm_report_case(list->request.reporter, is_rest ? &remainder : &total, entry->source,
                       entry->line, 1, " left out: '%s' is no name, but stands for %s",
                       FM_SHOW(entry->spelling), is_rest ? "all the rare ones" : "the other rows");
        list->sum = is_rest ? list->sum : 0;
        return true;
    }
    list->sum += entry->count;
    return list->visit(list->context, entry, error) ||
           fm_failed_at(error, entry->source, entry->line);
}

/* Leaves `number` as FM_NONE if this row is the spelling's first, or it is not to be summed. */
static bool add_spelling(spelling_sums *sums, uint64_t block, fm_span spelling, size_t *number,
                         fm_error *error)
{
    const size_t known = sums->spellings.count;
    if (known == MOST_SUMS || is_called_total(spelling) || is_remainder(spelling)) {
        return true;
    }
    if (!FM_RESERVE(sums->items, sums->capacity, known + 1)) {
        return fm_fail_memory(error);
    }
    sums->items[known] = (spelling_sum){.after_block = (uint32_t)block};
    const bool ok = fm_table_add(&sums->spellings, spelling, number, error);
    *number = *number == known ? FM_NONE : *number;
    return ok;
}

/* Large counts are added in order, so that a sum which overflows has its line. */
static bool pass_on(void *scratch, fm_block *block, fm_error *error)
{
    row_reader *self = scratch;
    spelling_sums *sums = self->sums;
    const uint64_t place = self->list->blocks_before + block->number;
    const size_t count = self->waiting;
    fm_span spellings[FM_TABLE_BATCH];
    size_t numbers[FM_TABLE_BATCH];
    for (size_t i = 0; i < count; i++) {
        spellings[i] = self->entries[i].spelling;
        numbers[i] = FM_NONE;
    }
    self->waiting = 0;
    if (sums != NULL && count > 0) {
        fm_table_find_batch(&sums->spellings, spellings, count, numbers);
        for (size_t i = 0; i < count && numbers[i] != FM_NONE; i++) {
            __builtin_prefetch(&sums->items[numbers[i]], 1);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const fm_list_entry *entry = &self->entries[i];
        if (sums != NULL && numbers[i] == FM_NONE &&
            !add_spelling(sums, place, spellings[i], &numbers[i], error)) {
            return false;
        }
        spelling_sum *sum = sums == NULL || numbers[i] == FM_NONE ? NULL : &sums->items[numbers[i]];
        if (sum != NULL && place >= sum->after_block && (entry->count | sum->rows) >> 31 == 0) {
            sum->count += entry->count;
            sum->rows++;
            block->counts[SUM_SINCE_NOTE] += entry->count;
        } else {
            const entry_note note = {entry->count, entry->line, block->counts[SUM_SINCE_NOTE]};
            block->counts[SUM_SINCE_NOTE] = 0;
            fm_buffer_add(&block->outputs[0], &note, sizeof note);
            fm_result_add_span(&block->outputs[0], spellings[i]);
        }
    }
    return fm_buffer_check(&block->outputs[0], error);
}

static inline fm_list_entry *start_entry(row_reader *self, const fm_decoder *decoder)
{
    fm_list_entry *entry = &self->entries[self->waiting];
    entry->spelling = (fm_span){"", 0};
    entry->count = 1;
    entry->line = decoder->record->line;
    return entry;
}

/* An entry can wait only if its spelling lies in the record. Those before a fault still count. */
static inline bool end_entry(row_reader *self, const fm_decoder *decoder, bool is_read,
                             fm_block *block, fm_error *error)
{
    const fm_span record = decoder->record->bytes;
    const uintptr_t spelling = (uintptr_t)self->entries[self->waiting].spelling.data;
    self->waiting += is_read;
    return (is_read && self->waiting < FM_TABLE_BATCH &&
            spelling - (uintptr_t)record.data < record.size) ||
           (pass_on(self, block, error) && is_read);
}

static bool work_on_row(void *scratch, fm_decoder *decoder, fm_block *block, fm_error *error)
{
    row_reader *self = scratch;
    const bool is_read = fm_entry_of_row(start_entry(self, decoder), &self->list->heading, decoder,
                                         &self->cells, error);
    return end_entry(self, decoder, is_read, block, error);
}

/* The user has said that a line is a name. */
static bool work_on_line(void *scratch, fm_decoder *decoder, fm_block *block, fm_error *error)
{
    row_reader *self = scratch;
    const fm_span line = start_entry(self, decoder)->spelling = fm_decode_text(decoder);
    return !fm_cell_is_filled(line) ||
           (decoder->portion->starts_file && decoder->record->line == 1 &&
            fm_heading_take_line(&self->list->request, line, NULL, 1, decoder->reporter)) ||
           end_entry(self, decoder, true, block, error);
}

static bool work_on_value(row_reader *self, const fm_decoder *decoder, const fm_json *value,
                          fm_block *block, fm_error *error)
{
    const bool is_read =
        value != NULL && fm_entry_of_value(start_entry(self, decoder), value, &self->list->request,
                                           &self->json, decoder->reporter, error);
    block->counts[OBJECTS_MET] += is_read && value->type == FM_JSON_OBJECT;
    return end_entry(self, decoder, is_read, block, error);
}

/* The reader opens arrays in the json format, but a line of jsonl is one record. */
static bool work_on_json(void *scratch, fm_decoder *decoder, fm_block *block, fm_error *error)
{
    row_reader *self = scratch;
    const fm_json *value = fm_decode_value(decoder, error);
    if (value == NULL || value->type != FM_JSON_ARRAY ||
        self->list->reader.format != FM_FORMAT_JSONL) {
        return work_on_value(self, decoder, value, block, error);
    }
    FM_JSON_EACH_ELEMENT(element, value) {
        if (!work_on_value(self, decoder, element, block, error)) {
            return false;
        }
    }
    return true;
}

static bool start_thread(void *context, void *scratch, fm_error *error)
{
    (void)error;
    list_reading *list = context;
    const size_t place = list->sums_taken++;
    *(row_reader *)scratch =
        (row_reader){list, .sums = place < list->sums_count ? &list->sums[place] : NULL};
    return true;
}

static void stop_thread(void *scratch)
{
    row_reader *self = scratch;
    fm_cells_free(&self->cells);
    fm_json_entries_free(&self->json);
}

static bool take_notes(list_reading *list, fm_error *error)
{
    fm_reader *reader = &list->reader;
    const fm_block *block = reader->block;
    while (reader->results.size > 0) {
        entry_note note;
        fm_result_take(&reader->results, &note, sizeof note);
        const fm_span spelling = fm_result_take_span(&reader->results);
        const fm_list_entry entry = {spelling, note.count, reader->first_source,
                                     block->lines_before + note.line, 0};
        list->sum += note.sum;
        if (!take_entry(list, &entry, error)) {
            return false;
        }
    }
    list->sum += block->counts[SUM_SINCE_NOTE];
    list->met_columns |= block->counts[OBJECTS_MET] > 0;
    return true;
}

/*
 * A header that is found by name shows that the separator is right. A layout that needs no options
 * may stand among files that do, but if no file has the columns named, they are misspelt.
 */
static bool settle_heading(list_reading *list, bool is_last, fm_error *error)
{
    const fm_reader *reader = &list->reader;
    const fm_heading_request *request = &list->request;
    const fm_columns *columns = &reader->header.columns;
    fm_heading *heading = &list->heading;
    bool ok = columns->count == 0 || fm_heading_settle(heading, &reader->header, error);
    if (reader->layout.rival != 0 &&
        !(ok && (heading->is_list || (columns->has_header && request->name.has_words)))) {
        ok = fm_layout_refuse_rival(&reader->layout, error);
    }
    list->met_columns |= columns->count > 0 ? heading->is_as_asked : request->count.has_usual;
    ok = ok && (list->met_columns || !is_last || reader->files.file.is_empty ||
                fm_heading_refuse(request, columns, true, error));
    return ok ||
           fm_failed_at(error, reader->first_source, FM_MAX(reader->header.line, (uint64_t)1));
}

fm_input fm_list_input(const fm_namebatch *job, size_t index)
{
    fm_input input = job->input;
    if (input.path_count > 0) {
        input.paths += index;
        input.path_count = 1;
    }
    /* Options for tables are meant for the other files. */
    if (job->input.path_count > 1 && input.format == FM_FORMAT_UNKNOWN &&
        fm_format_is_json(fm_format_of_name(input.paths[0]))) {
        input.table = (fm_table_settings){0};
    }
    input.fallback = FM_FORMAT_CSV;
    input.by_content = true;
    return input;
}

static bool read_file(list_reading *list, const fm_namebatch *job, size_t index, fm_error *error)
{
    fm_reader *reader = &list->reader;
    fm_input input = fm_list_input(job, index);
    input.arrays = FM_ARRAYS_OPEN_ALL;
    input.table.guess = fm_heading_guess;
    input.table.guess_context = &list->heading;
    list->heading = (fm_heading){&list->request, .rows = 0};
    list->sum = 0;
    list->sums_taken = 0;
    bool ok = fm_reader_open(reader, &input, error);
    const bool is_json = fm_format_is_json(reader->format);
    ok = ok && (is_json || settle_heading(list, index + 1 == fm_input_count(&job->input), error));
    reader->work = (fm_work){is_json                              ? work_on_json
                             : fm_format_is_table(reader->format) ? work_on_row
                                                                  : work_on_line,
                             sizeof(row_reader),
                             start_thread,
                             stop_thread,
                             list,
                             .forgets_records = true,
                             .review = pass_on};
    fm_next next = FM_NEXT_FAILED;
    uint64_t blocks = 0;
    for (; ok && (next = fm_reader_next_block(reader, error)) == FM_NEXT_ITEM; blocks++) {
        ok = take_notes(list, error);
    }
    fm_reader_close(reader);
    list->blocks_before += blocks;
    return ok && next == FM_NEXT_END;
}

static bool visit_sums(const list_reading *list, const spelling_sums *sums, fm_error *error)
{
    for (size_t i = 0; i < sums->spellings.count; i++) {
        const spelling_sum *sum = &sums->items[i];
        const fm_list_entry entry = {sums->spellings.keys[i], sum->count, .repeats = sum->rows - 1};
        if (sum->rows > 0 && !list->visit(list->context, &entry, error)) {
            return false;
        }
    }
    return true;
}

bool fm_list_read(const fm_namebatch *job, bool sums_repeats, fm_list_visitor *visit, void *context,
                  fm_error *error)
{
    spelling_sums sums[FM_MOST_JOBS];
    list_reading list = {{.count_rows = job->count_rows,
                          .no_header = job->input.table.no_header,
                          .header_is_given = job->input.table.header_row != 0,
                          .reporter = job->input.reporter},
                         visit,
                         context,
                         sums,
                         .sums_count = sums_repeats ? fm_pool_size() : 0};
    memset(sums, 0, list.sums_count * sizeof *sums);
    fm_input whole = job->input;
    fm_input_size size;
    whole.fallback = FM_FORMAT_CSV;
    bool ok = fm_column_choice_parse(&list.request.name, "name", job->name_column, error) &&
              fm_column_choice_parse(&list.request.count, "count", job->count_column, error) &&
              fm_input_check(&whole, &size, error);
    for (size_t i = 0; ok && i < fm_input_count(&job->input); i++) {
        ok = read_file(&list, job, i, error);
    }
    for (size_t i = 0; i < list.sums_count; i++) {
        ok = ok && visit_sums(&list, &sums[i], error);
        fm_table_free(&sums[i].spellings);
        free(sums[i].items);
    }
    fm_column_choice_free(&list.request.name);
    fm_column_choice_free(&list.request.count);
    return ok;
}
