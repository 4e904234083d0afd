#include "store/shards/file_set.h"

#include "flow/no_records.h"
#include "io/file_kind.h"

#include <stdlib.h>
#include <sys/resource.h>

enum {
    MOST_OPEN = 512,
    SPARE_DESCRIPTORS = 24, /* for inputs, scratch files and what the parent left open */
    FAVOURED_FILES = 8,     /* get large buffers and threads; the rest take 8 MiB in all */
    SMALL_BUFFER = 16 << 10,
    DESCRIPTORS_WITH_INDEX = 3, /* the file, its index, and the scratch file of that */
};

static size_t count_openable(const fm_file_set_options *options)
{
    /* A packed file holds a row group in memory, and may need a schema that is not known yet. */
    if (options->format->packs != NULL && !fm_holds_values(options->format)) {
        return fm_output_format_must_see(options->format) ? 0 : 1;
    }
    uint64_t most = MOST_OPEN;
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0 &&
        descriptors.rlim_cur < MOST_OPEN + SPARE_DESCRIPTORS) {
        most =
            descriptors.rlim_cur > SPARE_DESCRIPTORS ? descriptors.rlim_cur - SPARE_DESCRIPTORS : 0;
    }
    most /= fm_index_extension(options->format) != NULL ? DESCRIPTORS_WITH_INDEX : 1;
    const size_t compressor =
        fm_compressor_size(fm_compression_of_name(options->template.text), options->level);
    most = FM_MIN(most, options->memory / 2 / (compressor + SMALL_BUFFER));
    return (size_t)FM_MAX(most, (uint64_t)3);
}

static bool name_indexes(fm_file_set *set, fm_error *error)
{
    fm_add_index_name(set->options.format, set->options.template.text, &set->indexes_text);
    set->rivals.indexes = &set->indexes;
    return fm_buffer_check(&set->indexes_text, error) &&
           fm_template_parse(&set->indexes, set->indexes_text.data, error);
}

bool fm_file_set_open(fm_file_set *set, const fm_file_set_options *options, fm_error *error)
{
    *set = (fm_file_set){.options = *options, .most_open = count_openable(options)};
    const fm_sorter_options sorter = {options->memory / 2, options->scratch_folder, 0};
    return fm_check_shard_template(&options->template, error) &&
           (fm_index_extension(options->format) == NULL || name_indexes(set, error)) &&
           fm_sorter_open(&set->waiting, &sorter, error);
}

static bool check_name(fm_file_set *set, const fm_template *template, const fm_slot_values *values,
                       fm_error *error)
{
    fm_buffer_clear(&set->path);
    fm_template_fill(template, values, &set->path);
    const fm_file_use use = {FM_ROLE_OUTPUT, "-o", fm_buffer_text(&set->path)};
    if (!fm_buffer_check(&set->path, error) ||
        !fm_file_roles_check(set->options.input->files, use, error)) {
        return false;
    }
    if (set->options.force || fm_output_check_absent(use.path, error)) {
        return true;
    }
    fm_error second_failure;
    fm_warn_of_broken_commit(fm_folder_of(fm_span_of(use.path)), set->options.reporter,
                             &second_failure);
    return false;
}

static bool fill_path(fm_file_set *set, const fm_slot_values *values, fm_error *error)
{
    return (set->indexes.text == NULL || check_name(set, &set->indexes, values, error)) &&
           check_name(set, &set->options.template, values, error);
}

fm_series *fm_file_set_add_series(fm_file_set *set, const fm_slot_values *values, fm_span key_json,
                                  fm_error *error)
{
    fm_series *series = fm_arena_allocate(&set->arena, sizeof *series);
    if (!(series != NULL || fm_fail_memory(error)) || !fill_path(set, values, error)) {
        return NULL;
    }
    *series = (fm_series){.values = *values, .key_json = key_json};
    *(set->last_series == NULL ? &set->first_series : &set->last_series->next) = series;
    set->last_series = series;
    return series;
}

static bool open_file(fm_file_set *set, fm_set_file *file, fm_error *error)
{
    const bool is_favoured = set->open_count < FAVOURED_FILES;
    const fm_output_options options = {.keep_existing = !set->options.force,
                                       .template = set->options.template.text,
                                       .buffer_size = is_favoured ? 0 : SMALL_BUFFER,
                                       .in_set = true,
                                       .background = is_favoured,
                                       .is_one_of_many = set->options.template.has[FM_SLOT_KEY],
                                       .level = set->options.level};
    file->state = FM_FILE_OPEN;
    set->open_count++;
    return fm_make_folder(fm_folder_of(fm_span_of(file->path)), &set->folders, error) &&
           fm_rivals_join(&set->rivals, &set->options.template, error) &&
           fm_writer_open_shard(&file->shard, file->path, set->options.format, options, error);
}

/* Its own inverse. It spreads files' numbers over the top bits, which the sorter looks at first. */
static uint64_t reverse_bits(uint64_t value)
{
    uint64_t reversed = 0;
    for (int i = 0; i < 64; i++, value >>= 1) {
        reversed = reversed << 1 | (value & 1);
    }
    return reversed;
}

static bool refuse_shared_path(const fm_set_file *earlier, const fm_series *later, fm_error *error)
{
    if (fm_span_equal(earlier->series->key_json, later->key_json)) {
        return fm_fail(error, "two files would be %s; put text between the template's slots",
                       earlier->path);
    }
    return fm_fail(
        error,
        "the values %s and %s both give the path %s; make them one value, or tell them apart",
        FM_SHOW(earlier->series->key_json), FM_SHOW(later->key_json), earlier->path);
}

fm_set_file *fm_file_set_add_file(fm_file_set *set, fm_series *series, fm_error *error)
{
    const size_t count = set->paths.count;
    size_t number = 0;
    fm_set_file *file = fm_arena_allocate(&set->arena, sizeof *file);
    if (file == NULL || !FM_RESERVE(set->files, set->file_capacity, count + 1)) {
        fm_fail_memory(error);
        return NULL;
    }
    if (!fill_path(set, &series->values, error) ||
        !fm_table_add(&set->paths, fm_buffer_span(&set->path), &number, error) ||
        (number < count && !refuse_shared_path(set->files[number], series, error))) {
        return NULL;
    }
    *file = (fm_set_file){
        .sort_key = reverse_bits(number), .path = set->paths.keys[number].data, .series = series};
    set->files[number] = file;
    *(series->last == NULL ? &series->first : &series->last->next) = file;
    series->last = file;
    series->values.number++;
    return set->open_count == set->most_open || open_file(set, file, error) ? file : NULL;
}

bool fm_file_set_look_ahead(const fm_file_set *set, fm_error *error)
{
    const fm_template *template = &set->options.template;
    if (template->has[FM_SLOT_NUMBER] || template->has[FM_SLOT_KEY]) {
        return true;
    }
    fm_stale stale = {.input = set->options.input};
    bool ok = true;
    for (size_t i = 0; ok && i < set->paths.count; i++) {
        ok = fm_stale_keep(&stale, set->paths.keys[i], error);
    }
    ok = ok && fm_stale_check(&stale, template, error);
    fm_stale_free(&stale);
    return ok;
}

static bool settle(fm_set_file *file, fm_error *error)
{
    fm_index_file *index = file != NULL ? file->shard.index : NULL;
    return file == NULL || (fm_output_settle(&file->shard.output, error) &&
                            (index == NULL || fm_output_settle(&index->output, error)));
}

/* The next files are begun while the pool ends this one, if there are descriptors to spare. */
bool fm_file_set_end_file(fm_file_set *set, fm_set_file *file, fm_error *error)
{
    if (file->state != FM_FILE_OPEN) {
        return true;
    }
    file->state = FM_FILE_WRITTEN;
    set->open_count--;
    fm_set_file *oldest = file;
    if (set->open_count + FM_MOST_ENDING < set->most_open) {
        fm_set_file **place = &set->ending[set->ended_count++ % FM_MOST_ENDING];
        oldest = *place;
        *place = file;
    }
    return fm_writer_finish(&file->shard, error) && settle(oldest, error);
}

void fm_file_set_drop_last(fm_file_set *set, fm_series *series)
{
    set->open_count -= series->last->state == FM_FILE_OPEN;
    series->last->state = FM_FILE_DROPPED;
    series->values.number--;
    fm_writer_close(&series->last->shard);
}

static bool write_waiting(fm_file_set *set, fm_error *error)
{
    fm_set_file *file = NULL;
    uint64_t done = 0;
    uint64_t bytes = 0;
    fm_sorted item;
    fm_next next = FM_NEXT_END;
    while ((next = fm_sorter_next(&set->waiting, &item, error)) == FM_NEXT_ITEM) {
        if (file == NULL || file->sort_key != item.key) {
            file = set->files[reverse_bits(item.key)];
            done = 0;
            fm_report_progress(set->options.reporter, "writing", bytes, 0);
        }
        if (file->state == FM_FILE_DROPPED) {
            continue;
        }
        if ((done == 0 && !open_file(set, file, error)) ||
            !fm_writer_put_record(&file->shard, item.bytes, error) ||
            (++done == file->records && !fm_file_set_end_file(set, file, error))) {
            return false;
        }
        bytes += item.bytes.size;
    }
    return next == FM_NEXT_END;
}

static bool write_all(fm_file_set *set, fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < set->paths.count; i++) {
        ok = fm_file_set_end_file(set, set->files[i], error);
    }
    ok = ok && write_waiting(set, error);
    for (size_t i = 0; ok && i < set->paths.count; i++) {
        if (set->files[i]->state == FM_FILE_WAITING) {
            ok = open_file(set, set->files[i], error) &&
                 fm_file_set_end_file(set, set->files[i], error);
        }
    }
    for (size_t i = 0; ok && i < FM_MOST_ENDING; i++) {
        ok = settle(set->ending[i], error);
    }
    return ok;
}

static bool note_output(fm_file_set *set, const fm_output *output, fm_error *error)
{
    return fm_stale_keep(&set->stale, fm_span_of(output->name), error) &&
           fm_syncing_add(&set->syncing, output, error);
}

static bool list_all(fm_file_set *set, fm_error *error)
{
    for (const fm_series *series = set->first_series; series != NULL; series = series->next) {
        const fm_manifest_entry entry = {.split = series->values.split,
                                         .has_fold = set->options.template.has[FM_SLOT_FOLD],
                                         .fold = series->values.fold,
                                         .key_json = series->key_json};
        for (const fm_set_file *file = series->first; file != NULL; file = file->next) {
            if (file->state == FM_FILE_DROPPED) {
                continue;
            }
            fm_shard_list(&file->shard, entry, &set->manifest);
            const fm_index_file *index = file->shard.index;
            if (!note_output(set, &file->shard.output, error) ||
                (index != NULL && !note_output(set, &index->output, error))) {
                return false;
            }
        }
    }
    return fm_buffer_check(&set->manifest, error);
}

static bool review_stale(fm_file_set *set, const fm_template *template, fm_error *error)
{
    bool ok = true;
    for (const fm_series *series = set->first_series; ok && series != NULL; series = series->next) {
        ok = fm_stale_follow(&set->stale, template, series->values, error);
    }
    return ok && fm_stale_check(&set->stale, template, error);
}

/*
 * For names that the commit will make, replace or remove. A task takes empty input, since its share
 * may be empty, but not at the cost of a shard.
 */
static bool note_changed(fm_file_set *set, const fm_table *paths, fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        ok = fm_check_nothing_lost(set->options.input, paths->keys[i].data, error) &&
             fm_leftovers_add(&set->leftovers, paths->keys[i].data, error);
    }
    return ok;
}

bool fm_file_set_finish(fm_file_set *set, fm_error *error)
{
    fm_stale *stale = &set->stale;
    *stale = (fm_stale){set->options.input, set->options.force, .warns = true};
    bool ok = write_all(set, error) && list_all(set, error) &&
              fm_sync_files(&set->syncing, error) && fm_rivals_take_turn(&set->rivals, error) &&
              review_stale(set, &set->options.template, error) &&
              (set->indexes.text == NULL || review_stale(set, &set->indexes, error)) &&
              note_changed(set, &stale->shards, error) &&
              note_changed(set, &stale->removable, error);
    for (size_t i = 0; ok && i < stale->removable.count; i++) {
        ok = fm_syncing_add_name(&set->syncing, stale->removable.keys[i], error);
    }
    return ok && fm_rivals_review(&set->rivals, &set->leftovers, error) &&
           fm_leftovers_find(&set->leftovers, error);
}

static fm_rename_rank rank_of(const fm_file_set *set, const fm_set_file *file)
{
    return !file->shard.output.replaces                                ? FM_REPLACES_NOTHING
           : fm_file_roles_hold(set->options.input->files, file->path) ? FM_REPLACES_INPUT
                                                                       : FM_REPLACES_SHARD;
}

bool fm_file_set_commit(fm_file_set *set, fm_commit *others, fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; i < set->paths.count; i++) {
        set->files[i]->rank = rank_of(set, set->files[i]);
    }
    for (fm_rename_rank rank = 0; rank <= FM_REPLACES_INPUT; rank++) {
        for (size_t i = 0; ok && i < set->paths.count; i++) {
            ok = set->files[i]->rank != rank ||
                 fm_writer_add_to_commit(&set->files[i]->shard, others, error);
        }
    }
    /* No signal is taken until the stale shards are gone, so that no sets are mixed. */
    sigset_t before;
    fm_signals_hold(&before);
    ok = ok && fm_commit_all(others, error) && fm_stale_remove(&set->stale, error);
    fm_signals_release(&before);
    if (ok) {
        fm_leftovers_remove(&set->leftovers);
    }
    fm_rivals_leave(&set->rivals);
    return ok && fm_sync_folders(&set->syncing, error) &&
           fm_made_folders_sync(&set->folders, error) &&
           fm_print(fm_buffer_span(&set->manifest), error);
}

void fm_file_set_close(fm_file_set *set)
{
    for (size_t i = 0; i < set->paths.count; i++) {
        fm_writer_close(&set->files[i]->shard);
    }
    fm_rivals_leave(&set->rivals);
    fm_leftovers_free(&set->leftovers);
    fm_made_folders_close(&set->folders);
    fm_sorter_close(&set->waiting);
    fm_table_free(&set->paths);
    free(set->files);
    fm_buffer_free(&set->path);
    fm_buffer_free(&set->manifest);
    fm_stale_free(&set->stale);
    fm_syncing_free(&set->syncing);
    fm_buffer_free(&set->indexes_text);
    fm_arena_free(&set->arena);
    *set = (fm_file_set){0};
}
