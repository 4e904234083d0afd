#include "namebatch/choice.h"

#include "text/letter_case.h"
#include "text/number.h"

enum {
    MOST_LISTED = 16,
};

bool fm_column_choice_parse(fm_column_choice *choice, const char *usual, const char *text,
                            fm_error *error)
{
    *choice = (fm_column_choice){usual, text, .position = FM_NONE};
    if (!fm_cells_split(&choice->alternatives, fm_span_of(text != NULL ? text : usual), error)) {
        return false;
    }
    for (size_t i = 0; i < choice->alternatives.count; i++) {
        const fm_span word = fm_span_trim(choice->alternatives.items[i]);
        uint64_t number = 0;
        const bool is_number = fm_parse_unsigned(word, &number);
        if (word.size == 0 || (is_number && (number == 0 || choice->position != FM_NONE))) {
            return fm_fail_usage(error,
                                 "--%s-column needs names with commas between, and at most one "
                                 "number from 1, not '%s'",
                                 usual, fm_column_choice_show(choice).text);
        }
        choice->position = is_number ? (size_t)number - 1 : choice->position;
        choice->has_words |= !is_number;
        choice->has_usual |= fm_same_name(word, fm_span_of(usual));
    }
    return true;
}

void fm_column_choice_free(fm_column_choice *choice)
{
    fm_cells_free(&choice->alternatives);
}

static fm_column_match find_word(fm_span word, const fm_span *cells, size_t count)
{
    fm_column_match match = {FM_NONE, false};
    for (int exact = 1; exact >= 0 && match.column == FM_NONE; exact--) {
        for (size_t i = 0; i < count; i++) {
            if (exact ? fm_span_equal(cells[i], word) : fm_same_name(cells[i], word)) {
                match = (fm_column_match){i, match.column != FM_NONE};
            }
        }
    }
    return match;
}

fm_column_match fm_column_choice_find(const fm_column_choice *choice, const fm_span *cells,
                                      size_t count)
{
    fm_column_match match = {FM_NONE, false};
    for (size_t i = 0; i < choice->alternatives.count && match.column == FM_NONE; i++) {
        const fm_span word = choice->alternatives.items[i];
        uint64_t number = 0;
        if (!fm_parse_unsigned(fm_span_trim(word), &number) || number > count) {
            match = find_word(word, cells, count);
        }
    }
    return match;
}

fm_column_match fm_column_choice_find_key(const fm_column_choice *choice, const fm_span *keys,
                                          size_t count)
{
    const fm_column_match match = fm_column_choice_find(choice, keys, count);
    return match.column != FM_NONE || choice->has_words
               ? match
               : find_word(fm_span_of(choice->usual), keys, count);
}

/* Case and gaps are ignored, so that "First Name", "first_name" and "firstName" are one. */
static bool spells(fm_span cell, const char *word)
{
    for (size_t i = 0; i < cell.size; i++) {
        const bool is_gap = fm_is_one_of(cell.data[i], " _-");
        if (!is_gap && (*word == '\0' || fm_ascii_lower(cell.data[i]) != *word++)) {
            return false;
        }
    }
    return *word == '\0';
}

size_t fm_column_choice_find_synonym(const fm_column_choice *choice, const fm_span *cells,
                                     size_t first, size_t count)
{
    static const char *const synonyms[][2] = {
        {"name", "givenname"},  {"name", "firstname"},    {"name", "forename"},
        {"name", "babyname"},   {"count", "number"},      {"count", "amount"},
        {"count", "frequency"}, {"count", "occurrences"}, {"count", "births"},
    };
    size_t found = FM_NONE;
    size_t matches = 0;
    for (size_t i = first; choice->text == NULL && i < count; i++) {
        for (size_t row = 0; row < FM_COUNT(synonyms); row++) {
            if (strcmp(synonyms[row][0], choice->usual) == 0 &&
                spells(cells[i], synonyms[row][1])) {
                found = i;
                matches++;
            }
        }
    }
    return matches == 1 ? found : FM_NONE;
}

fm_shown fm_column_choice_show(const fm_column_choice *choice)
{
    return fm_show(fm_span_of(choice->text != NULL ? choice->text : choice->usual));
}

void fm_column_choice_advise(const char *noun, const fm_span *cells, size_t count, fm_error *error)
{
    fm_error_append(error, "; the %s are%s", noun, count == 0 ? " none" : "");
    for (size_t i = 0; i < FM_MIN(count, (size_t)MOST_LISTED); i++) {
        fm_error_append(error, "%s %s", i == 0 ? "" : ",", FM_SHOW(cells[i]));
    }
    if (count > MOST_LISTED) {
        fm_error_append(error, " and %zu more", count - MOST_LISTED);
    }
    fm_error_append(error, "; choose with --name-column and --count-column, or let each row count "
                           "1 with --count-rows");
}

bool fm_column_choice_refuse_number(const fm_column_choice *choice, fm_span number,
                                    const char *noun, const fm_span *cells, size_t count,
                                    fm_error *error)
{
    fm_fail(error, "there is no '%s', but '%s' here may be a count",
            fm_column_choice_show(choice).text, FM_SHOW(number));
    fm_column_choice_advise(noun, cells, count, error);
    return false;
}
