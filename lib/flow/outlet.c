#include "flow/outlet.h"

#include "json/write.h"

static bool drop(fm_outlet *outlet, fm_put_kind kind, fm_span text, const fm_json *node,
                 fm_error *error)
{
    (void)outlet;
    (void)kind;
    (void)text;
    (void)node;
    (void)error;
    return true;
}

fm_outlet fm_outlet_to_nowhere(void)
{
    return (fm_outlet){.put = drop};
}

static bool catch_record(fm_outlet *outlet, fm_put_kind kind, fm_span text, const fm_json *node,
                         fm_error *error)
{
    (void)kind;
    (void)node;
    fm_catcher *self = (fm_catcher *)outlet;
    if (self->keeps_all || self->records.size == 0) {
        fm_json_separate(&self->records);
        fm_buffer_add_span(&self->records, text);
    }
    return fm_buffer_check(&self->records, error);
}

fm_catcher fm_outlet_to_catcher(void)
{
    return (fm_catcher){.outlet.put = catch_record};
}

static bool put(fm_outlet *outlet, fm_put_kind kind, fm_span text, const fm_json *node,
                fm_error *error)
{
    fm_writer *writer = outlet->writer;
    writer->place = outlet->place;
    return node != NULL          ? fm_writer_put_node(writer, node, error)
           : kind == FM_PUT_JSON ? fm_writer_put(writer, text, error)
                                 : fm_writer_put_record(writer, text, error);
}

static bool flush(fm_outlet *outlet, fm_error *error)
{
    const fm_wait_hook hook = fm_output_wait_hook(&outlet->writer->output);
    return hook.call(hook.context, error);
}

fm_outlet fm_outlet_to_writer(fm_writer *writer)
{
    return (fm_outlet){put, flush, writer, .wants_lists = false};
}
