#include "deepmap/verbs/checks/phrase_list.h"

#include "base/table.h"
#include "text/recase.h"
#include "text/utf8.h"

static fm_span folded(fm_span text, fm_buffer *out)
{
    fm_buffer_clear(out);
    fm_add_folded(out, text);
    return fm_buffer_span(out);
}

static bool add_lines(fm_table *phrases, fm_span text, const char *source, fm_error *error)
{
    const size_t valid = fm_utf8_valid_size(text);
    if (valid < text.size) {
        return fm_fail_at(error, source, fm_span_count((fm_span){text.data, valid}, '\n') + 1,
                          "the phrase is not UTF-8; save the list as that");
    }
    bool has_phrase = false;
    size_t number = 0;
    for (fm_span lines; fm_span_split(&text, '\n', &lines);) {
        for (fm_span line; fm_span_split(&lines, '\r', &line);) {
            const bool is_phrase = fm_span_trim(line).size > 0;
            has_phrase |= is_phrase;
            if (is_phrase && !fm_table_add(phrases, line, &number, error)) {
                return false;
            }
        }
    }
    return has_phrase ||
           fm_fail_at(error, source, 0, "has no phrases; --contains-any needs one a line");
}

bool fm_phrase_list_read(fm_phrase_list *list, fm_texts paths, size_t limit, fm_error *error)
{
    fm_table phrases = {0};
    fm_buffer text = {0};
    fm_buffer scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++) {
        fm_buffer_clear(&text);
        ok = fm_read_file(paths.items[i], limit, &text, error);
        const fm_span lines =
            list->ignores_case ? folded(fm_buffer_span(&text), &scratch) : fm_buffer_span(&text);
        ok = ok && fm_buffer_check(&scratch, error) &&
             add_lines(&phrases, lines, fm_source_name(paths.items[i]), error);
    }
    ok = ok && fm_phrases_build(&list->phrases, phrases.keys, phrases.count, error);
    fm_table_free(&phrases);
    fm_buffer_free(&text);
    fm_buffer_free(&scratch);
    return ok;
}

bool fm_phrase_list_finds(const fm_phrase_list *list, fm_span text, fm_buffer *scratch)
{
    return fm_phrases_occur_in(&list->phrases, list->ignores_case ? folded(text, scratch) : text);
}
