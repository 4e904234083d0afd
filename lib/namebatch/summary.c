/* The verbs that describe a list: counts and vocab. */
#include "namebatch/tally.h"
#include "text/utf8.h"
#include "json/write.h"

#include <stdlib.h>

static bool put_counts(const fm_tally *tally, fm_writer *writer, fm_error *error)
{
    fm_buffer text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < tally->kept_count; i++) {
        const fm_name *name = tally->kept[i];
        fm_buffer_clear(&text);
        if (fm_writer_format(writer) == FM_FORMAT_LINES) {
            fm_json_add_string(&text, name->text);
        } else {
            fm_buffer_add_text(&text, "{\"name\":");
            fm_json_add_string(&text, name->text);
            fm_buffer_add_text(&text, ",\"count\":");
            fm_add_unsigned(&text, name->count);
            fm_buffer_add_byte(&text, '}');
        }
        ok = fm_buffer_check(&text, error) && fm_writer_put(writer, fm_buffer_span(&text), error);
    }
    fm_buffer_free(&text);
    return ok;
}

bool fm_namebatch_counts(const fm_namebatch *job, fm_error *error)
{
    fm_tally tally = {0};
    fm_writer writer;
    fm_destination destination = job->destination;
    if (fm_format_is_table(destination.format) && destination.columns == NULL) {
        destination.columns = "name,count";
    }
    const bool ok = fm_writer_open(&writer, &destination, error) &&
                    fm_tally_read(&tally, job, error) && put_counts(&tally, &writer, error) &&
                    fm_writer_commit(&writer, error);
    fm_tally_free(&tally);
    fm_writer_close(&writer);
    return ok;
}

static bool gather_characters(const fm_tally *tally, fm_alphabet *alphabet, fm_error *error)
{
    bool *seen = fm_allocate(FM_CODE_LIMIT, sizeof *seen, error);
    if (seen == NULL) {
        return false;
    }
    uint32_t highest = 0;
    for (size_t i = 0; i < tally->kept_count; i++) {
        for (fm_span rest = tally->kept[i]->text; rest.size > 0;) {
            uint32_t code = 0;
            rest = fm_span_after(rest, fm_utf8_decode(rest, &code));
            seen[code] = true;
            highest = FM_MAX(highest, code);
        }
    }
    bool ok = fm_alphabet_start(alphabet, error);
    for (uint32_t code = 1; ok && code <= highest; code++) {
        ok = !seen[code] || alphabet->ids[code] != 0 || fm_alphabet_add(alphabet, code, error);
    }
    free(seen);
    return ok;
}

/* With --vocab the names are checked against that one, and its ids stay. */
bool fm_namebatch_vocab(const fm_namebatch *job, fm_error *error)
{
    fm_tally tally = {0};
    fm_writer writer;
    fm_destination destination = job->destination;
    if (destination.format != FM_FORMAT_UNKNOWN && !fm_format_is_json(destination.format)) {
        return fm_fail_usage(error, "a vocabulary is JSON, not %s; write it to a .json file",
                             fm_format_name(destination.format));
    }
    destination.format = FM_FORMAT_JSONL;
    fm_buffer text = {0};
    bool ok = fm_writer_open(&writer, &destination, error) && fm_tally_read(&tally, job, error) &&
              (job->vocabulary != NULL || gather_characters(&tally, &tally.alphabet, error));
    fm_alphabet_add_json(&text, &tally.alphabet);
    ok = ok && fm_buffer_check(&text, error) &&
         fm_writer_put(&writer, fm_buffer_span(&text), error) && fm_writer_commit(&writer, error);
    fm_buffer_free(&text);
    fm_tally_free(&tally);
    fm_writer_close(&writer);
    return ok;
}
