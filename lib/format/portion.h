/*
 * A portion is a run of whole records from one file. A format's `cut` makes it on the main thread,
 * looking at as few bytes as it can; `load` and `find` do the rest on any thread.
 *
 * Where the main thread has not seen the bytes, it cannot know the line numbers. Such a portion
 * counts its lines from 1, and the pipeline adds the lines before it when its turn comes.
 */
#ifndef FM_FORMAT_PORTION_H
#define FM_FORMAT_PORTION_H

#include "format/json/descent.h"
#include "format/table/quoting.h"

/* An input file while it is being cut. */
struct fm_input_file {
    const fm_input *input;
    fm_format format; /* `open` may change it, and then the other format's `open` is not called */
    fm_source *source;
    fm_reporter *reporter;
    fm_header *header; /* of all the input's tables */
    size_t wanted;     /* bytes for the next portion */
    bool hurries;      /* no more input is at hand, so any whole record will do */

    fm_layout layout;
    fm_json_stream stream;
    fm_json_descent descent;
    fm_quote_watch quotes;
    fm_scanner scanner;
    bool is_empty;     /* it has nothing to say how the output should start */
    uint64_t line;     /* to blame if more cannot be read, counted as the next portion would */
    size_t searched;   /* bytes of the window that hold no place to cut */
    bool skips_unread; /* the last portion ended at a place that can be found without it */
    bool has_unread;   /* some portion needs the descriptor */
    bool checks_last_line;
    bool is_piped_array; /* as the command that writes it says */
    bool is_array_of_objects;
    void *state; /* the format's own, which its `close` frees */
};

struct fm_portion {
    const fm_format_methods *methods;
    const char *source;
    fm_table_facts facts; /* its `input` serves every format */
    bool starts_file;
    bool lines_are_known; /* else they count from the portion's start */
    bool lasting;         /* `text` is in a mapped file, and lasts until the reader closes */

    fm_span text;
    const char *fault; /* if not NULL, why its one record is to be set aside */
    size_t look_ahead; /* bytes that can be read after `text` */
    fm_buffer bytes;   /* may hold the text */

    /* If not NULL, this makes `text`, whose size is so far only an estimate. */
    bool (*load)(fm_portion *portion, fm_error *error);
    int descriptor;
    uint64_t offset;
    void *state; /* what the text is made from, if that is not bytes of the file */
    void (*release)(void *state);

    /* What `find` has made of the text so far. `cut` may have found all the records itself. */
    bool is_found;
    size_t used;
    fm_framer framer; /* its line is that of the next record, in every format */
    fm_json_stream stream;
    fm_record *records;
    size_t count;
    size_t capacity;
    fm_buffer changed;
    fm_arena copies;   /* of records that had to be changed, each after the uint32_t of its end */
    fm_scanner values; /* the nodes of the records that `cut` scanned, one after another */
    uint32_t *value_starts;
    size_t value_count;
    size_t value_capacity;
};

/* Whether a record surely starts at `at`, just after a line end. It may look at all the text. */
typedef bool fm_cut_test(fm_span text, size_t at);

typedef struct {
    fm_cut_test *test; /* NULL if one starts after every line end */
    size_t look_ahead; /* bytes that must follow the cut */
} fm_cut_rule;

/* Whether `cut` should ask for more before it looks at the window. */
static inline bool fm_file_wants_more(const fm_input_file *file)
{
    return file->source->window.size < file->wanted && !file->source->ended && !file->hurries;
}

/* Makes a portion of a plain file by reading only around its end, if that is possible. */
bool fm_cut_unread(fm_input_file *file, fm_portion *portion, fm_cut_rule rule);

/* The place in the window that is nearest to the size wanted, or 0 if there is none. */
size_t fm_cut_place(fm_input_file *file, fm_cut_rule rule);

/*
 * Makes the window's first `size` bytes the portion's text, and consumes them. Records and values
 * that point into the window are made to point into the text.
 */
bool fm_cut_at(fm_input_file *file, fm_portion *portion, size_t size, size_t look_ahead,
               fm_error *error);

bool fm_portion_add(fm_portion *portion, fm_record record, fm_error *error);

/* A copy of a record that ends at `end` in the text, or NULL. */
const char *fm_portion_copy(fm_portion *portion, fm_span record, size_t end);

/* For records that were made end to end in `changed`, and added by size: that becomes the text. */
void fm_portion_take_changed(fm_portion *portion);

/* How much of the text lies after this record; 0 if the text is no longer the file's. */
size_t fm_portion_after(const fm_portion *portion, const fm_record *record);

/* Empties it for the next cut, and keeps its memory unless that is large. */
void fm_portion_clear(fm_portion *portion);
void fm_portion_free(fm_portion *portion);

#endif
