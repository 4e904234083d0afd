#include "format/parquet/read/page_stream.h"

enum {
    LARGE_PAGE = 16 * 1024, /* a smaller one loads in about the time of a hand-over */
    MADE_ROWS = 1024,
    AHEAD_PER_THREAD = 4 * 1024 * 1024,
};

typedef struct {
    fm_task task;
    fm_parquet_page *page;
    bool is_started; /* on the pool */
} opened_page;

static bool is_large(const fm_parquet_page *page)
{
    return page->header.size >= LARGE_PAGE && page->problem[0] == '\0';
}

static bool has_more(const fm_parquet_page_stream *stream)
{
    return !stream->broken &&
           (stream->levels_left > 0 || stream->rows_due < stream->shared->footer->row_count);
}

static void start_group(fm_parquet_page_stream *stream)
{
    const fm_parquet_footer *footer = stream->shared->footer;
    const size_t group = stream->next_group++;
    stream->chunk = &footer->chunks[group * footer->stored_count + stream->column->first_column];
    stream->offset = stream->chunk->offset;
    stream->levels_left = stream->chunk->level_count;
    stream->rows_due += footer->group_rows[group];
    fm_parquet_page_release(stream->dictionary);
    stream->dictionary = NULL;
}

/* Fits the page into its row group, by its header. */
static void place(fm_parquet_page_stream *stream, fm_parquet_page *page)
{
    const fm_parquet_page_header *header = &page->header;
    stream->offset = page->offset + header->stored_size;
    if (header->kind == FM_PAGE_DICTIONARY) {
        if (stream->dictionary != NULL) {
            fm_parquet_page_fail(page, "a row group has two dictionaries" FM_PARQUET_DAMAGED);
            return;
        }
        stream->dictionary = fm_parquet_page_hold(page);
    } else if (header->count > stream->levels_left) {
        fm_parquet_page_fail(page, "a page has more values than its row group" FM_PARQUET_DAMAGED);
    } else if (header->kind != FM_PAGE_INDEX) {
        page->starts_group = stream->levels_left == stream->chunk->level_count;
        stream->levels_left -= header->count;
        page->ends_group = stream->levels_left == 0;
        page->rows_due = stream->rows_due;
        if (stream->dictionary != NULL) {
            page->dictionary = fm_parquet_page_hold(stream->dictionary);
        }
    }
}

static fm_parquet_page *open_stored(fm_parquet_page_stream *stream)
{
    fm_parquet_pages *shared = stream->shared;
    if (stream->levels_left == 0) {
        start_group(stream);
    }
    fm_parquet_page *page =
        fm_parquet_page_open(&shared->file, stream->column, stream->chunk->codec, stream->offset,
                             shared->footer->pages_end);
    if (page != NULL && page->problem[0] == '\0') {
        page->keeps_plain = shared->keeps_plain;
        place(stream, page);
    }
    return page;
}

static fm_parquet_page *open_made(fm_parquet_page_stream *stream)
{
    const uint64_t first = stream->rows_due;
    stream->rows_due += FM_MIN(stream->shared->footer->row_count - first, (uint64_t)MADE_ROWS);
    return fm_parquet_page_make(stream->column, first, (size_t)(stream->rows_due - first));
}

static bool open_page(fm_parquet_page_stream *stream, fm_error *error)
{
    fm_parquet_pages *shared = stream->shared;
    stream->ring.capacity = 2 * fm_pool_size() + 1;
    stream->ring.item_size = sizeof(opened_page);
    opened_page *opened = fm_ring_vacant(&stream->ring);
    if (opened == NULL) {
        return fm_fail_memory(error);
    }
    fm_parquet_page *page = stream->column->first_column < shared->footer->stored_count
                                ? open_stored(stream)
                                : open_made(stream);
    if (page == NULL) {
        return fm_fail_memory(error);
    }
    stream->broken = page->problem[0] != '\0';
    if (!stream->broken &&
        (page->header.kind == FM_PAGE_INDEX ||
         (shared->wants_distinct && fm_parquet_uses_dictionary(&page->header)))) {
        fm_parquet_page_release(page);
        return true;
    }
    *opened =
        (opened_page){{.run = page->load, .context = page, .urgent = true}, page, is_large(page)};
    fm_ring_push(&stream->ring);
    if (opened->is_started) {
        stream->large_count++;
        shared->bytes_ahead += page->header.size;
        fm_task_start(&opened->task);
    }
    return true;
}

/* Small pages are passed over, up to a point: a small one may stand between large dictionaries. */
bool fm_parquet_look_ahead(fm_parquet_page_stream *stream, fm_error *error)
{
    const size_t threads = fm_pool_size();
    while (threads > 1 && !stream->shared->wants_distinct && has_more(stream) &&
           stream->large_count < threads && stream->ring.count < 2 * stream->large_count + 3 &&
           stream->shared->bytes_ahead < threads * AHEAD_PER_THREAD) {
        if (!open_page(stream, error)) {
            return false;
        }
    }
    return true;
}

/* Later pages are started before the first is waited for. */
static bool load_first(fm_parquet_page_stream *stream, fm_parquet_page **page, fm_error *error)
{
    opened_page *first = fm_ring_at(&stream->ring, 0);
    *page = first->page;
    if (first->is_started) {
        stream->large_count--;
        stream->shared->bytes_ahead -= first->page->header.size;
    }
    const bool done = fm_parquet_look_ahead(stream, error);
    if (first->is_started) {
        fm_task_wait(&first->task);
    } else {
        first->page->load(first->page, 0);
    }
    fm_ring_drop(&stream->ring);
    return done && ((*page)->problem[0] == '\0' || fm_fail(error, "%s", (*page)->problem));
}

fm_next fm_parquet_next_page(fm_parquet_page_stream *stream, fm_parquet_page **page,
                             fm_error *error)
{
    for (;;) {
        while (stream->ring.count == 0) {
            if (!has_more(stream)) {
                return FM_NEXT_END;
            }
            if (!open_page(stream, error)) {
                return FM_NEXT_FAILED;
            }
        }
        fm_parquet_page *first = NULL;
        const bool sound = load_first(stream, &first, error);
        if (sound && first->header.count > 0 &&
            (first->header.kind != FM_PAGE_DICTIONARY || stream->shared->wants_distinct)) {
            *page = first;
            return FM_NEXT_ITEM;
        }
        fm_parquet_page_release(first);
        if (!sound) {
            return FM_NEXT_FAILED;
        }
    }
}

static void release_opened(void *opened)
{
    fm_parquet_page_release(((opened_page *)opened)->page);
}

void fm_parquet_page_stream_close(fm_parquet_page_stream *stream)
{
    fm_ring_close(&stream->ring, release_opened);
    fm_parquet_page_release(stream->dictionary);
    stream->dictionary = NULL;
}
