/* The format text: a whole file is one record. */
#include "format/portion.h"
#include "text/utf8.h"
#include "json/write.h"

static fm_cutting cut(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    const fm_source *source = file->source;
    const bool is_cut = file->layout.framer.line > 1;
    portion->framer = file->layout.framer;
    if (is_cut) {
        return FM_CUT_ENDED;
    }
    if (source->window.size > file->input->max_record) {
        fm_refuse_long_record(file->input->max_record, error);
        fm_error_locate(error, source->name, 0);
        return FM_CUT_FAILED;
    }
    if (!source->ended) {
        return FM_CUT_NEEDS_MORE;
    }
    file->layout.framer.line++;
    return source->window.size == 0 || fm_cut_at(file, portion, source->window.size, 0, error)
               ? FM_CUT_MADE
               : FM_CUT_FAILED;
}

/* Under --bad-records the record is made of any bytes, and is set aside when it is decoded. */
static fm_next find(fm_portion *portion, fm_decoder *decoder, fm_error *error)
{
    (void)decoder;
    fm_buffer *record = &portion->changed;
    if (record->size > 0) {
        return FM_NEXT_END;
    }
    if (!portion->facts.input->skips_bad && !fm_utf8_check(portion->text, error)) {
        return FM_NEXT_FAILED;
    }
    fm_buffer_add_text(record, "{\"text\":");
    fm_json_add_string(record, portion->text);
    fm_buffer_add_text(record, "}\n");
    if (!fm_buffer_check(record, error) ||
        !fm_portion_add(portion, (fm_record){{NULL, record->size}, 1}, error)) {
        return FM_NEXT_FAILED;
    }
    fm_portion_take_changed(portion);
    return FM_NEXT_ITEM;
}

const fm_format_methods fm_text_format = {.holds_json = true, .cut = cut, .find = find};
