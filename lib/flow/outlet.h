/*
 * Where a step puts its records. The step cannot tell what lies behind: the next step on the same
 * thread, a block for a later one, or a writer.
 *
 * A put may fail because a later step has failed, or needs no more. Either way the step just passes
 * the failure on. An outlet belongs to one thread.
 */
#ifndef FM_FLOW_OUTLET_H
#define FM_FLOW_OUTLET_H

#include "flow/writer.h"

typedef struct fm_outlet fm_outlet;

typedef enum {
    FM_PUT_JSON,    /* compact, valid, and with no line end */
    FM_PUT_RECORD,  /* all its bytes, with any line end */
    FM_PUT_LASTING, /* the same, and they lie in the batch or last until the step is closed */
} fm_put_kind;

struct fm_outlet {
    /* `node` is NULL, or else the text's, which may then have white space. */
    bool (*put)(fm_outlet *outlet, fm_put_kind kind, fm_span text, const fm_json *node,
                fm_error *error);
    bool (*flush)(fm_outlet *outlet, fm_error *error); /* NULL off the main thread */
    fm_writer *writer;                                 /* if records go straight to one */
    bool wants_lists;                                  /* see number_lists.h */
    bool checks_json;      /* so a line may be put as JSON without being scanned */
    fm_record_place place; /* on the main thread, a step that knows the next record's sets it */
    size_t borrowed;       /* see fm_outlet_borrow */
};

/* Where records are dropped. */
fm_outlet fm_outlet_to_nowhere(void);

/* Keeps the first record that is put to it, or all with commas between. Free `records`. */
typedef struct {
    fm_outlet outlet;
    bool keeps_all;
    fm_buffer records;
} fm_catcher;

fm_catcher fm_outlet_to_catcher(void);

/* For the main thread. The writer has learnt its stream. */
fm_outlet fm_outlet_to_writer(fm_writer *writer);

static inline bool fm_put_node(fm_outlet *outlet, const fm_json *node, fm_error *error)
{
    return outlet->put(outlet, FM_PUT_JSON, fm_json_text(node), node, error);
}

static inline bool fm_put_json(fm_outlet *outlet, fm_span json, fm_error *error)
{
    return outlet->put(outlet, FM_PUT_JSON, json, NULL, error);
}

static inline bool fm_put_record(fm_outlet *outlet, fm_span record, bool lasts, fm_error *error)
{
    return outlet->writer != NULL && outlet->writer->is_plain
               ? fm_writer_put_record(outlet->writer, record, error)
               : outlet->put(outlet, lasts ? FM_PUT_LASTING : FM_PUT_RECORD, record, NULL, error);
}

/* Whether records that lie end to end may be put as one, by fm_put_joined. */
static inline bool fm_outlet_takes_joined(const fm_outlet *outlet)
{
    return outlet->writer != NULL && fm_output_format_takes_joined(outlet->writer->format);
}

/* The same for the start of a record, whose end is then put as a record is. */
static inline bool fm_outlet_takes_parts(const fm_outlet *outlet)
{
    return fm_outlet_takes_joined(outlet) && outlet->writer->format->packs == NULL;
}

static inline bool fm_put_joined(fm_outlet *outlet, fm_span records, uint64_t count,
                                 fm_error *error)
{
    return fm_writer_put_encoded(outlet->writer, records, count, error);
}

/*
 * For a step that `composes`: the next record points to this many bytes of the batch's results,
 * which then stay in place until it has been composed.
 */
static inline void fm_outlet_borrow(fm_outlet *outlet, size_t size)
{
    outlet->borrowed += size;
}

/* Sends all that has been put as far as it can go, before a wait. */
static inline bool fm_outlet_flush(fm_outlet *outlet, fm_error *error)
{
    return outlet->flush == NULL || outlet->flush(outlet, error);
}

#endif
