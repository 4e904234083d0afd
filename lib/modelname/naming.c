#include "modelname/naming.h"

#include "os/folder.h"
#include "text/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char claims_name[] = ".modelname-claims";

typedef struct {
    uint32_t *codes;
    size_t count;
    size_t capacity;
} alphabet;

static bool starts_with_range(fm_span set)
{
    static const char *const classes[] = {"09", "az", "AZ"};
    for (size_t i = 0; set.size >= 3 && set.data[1] == '-' && i < FM_COUNT(classes); i++) {
        if (classes[i][0] <= set.data[0] && set.data[0] < set.data[2] &&
            set.data[2] <= classes[i][1]) {
            return true;
        }
    }
    return false;
}

static bool read_alphabet(alphabet *letters, fm_span set, fm_error *error)
{
    while (set.size > 0) {
        uint32_t first = 0;
        const size_t size = fm_utf8_decode(set, &first);
        if (size == 0) {
            return fm_fail_usage(error, "--chars must be UTF-8, and '%s' is not", FM_SHOW(set));
        }
        const bool is_range = starts_with_range(set);
        const uint32_t last = is_range ? (uint8_t)set.data[2] : first;
        for (uint32_t code = first; code <= last; code++) {
            if (!FM_APPEND(letters->codes, letters->count, letters->capacity, error, code)) {
                return false;
            }
        }
        set = fm_span_after(set, is_range ? strlen("a-z") : size);
    }
    return letters->count > 0 || fm_fail_usage(error, "--chars needs at least one character");
}

bool fm_add_random_text(fm_buffer *out, fm_span set, uint64_t length, fm_random *random,
                        fm_error *error)
{
    if (length > FM_LONGEST_RANDOM_TEXT) {
        return fm_fail_usage(error, "--length can be at most %d", FM_LONGEST_RANDOM_TEXT);
    }
    alphabet letters = {0};
    const bool ok = read_alphabet(&letters, set, error);
    for (uint64_t i = 0; ok && i < length; i++) {
        fm_utf8_add(out, letters.codes[fm_random_below(random, letters.count)]);
    }
    free(letters.codes);
    return ok && fm_buffer_check(out, error);
}

bool fm_add_model_name(fm_buffer *out, uint64_t number, fm_random *random, fm_error *error)
{
    if (number == 0) {
        fm_buffer_add_text(out, FM_BOOTSTRAP_NAME);
        return fm_buffer_check(out, error);
    }
    fm_buffer_add_format(out, "%06" PRIu64 "-", number);
    return fm_add_random_text(out, fm_span_of(FM_NAME_CHARACTERS), FM_NAME_LENGTH, random, error);
}

/* A name of ours counts whatever was saved under it. The leading zero sets it apart from a date. */
static uint64_t highest_saved(const fm_survey *survey)
{
    uint64_t highest = survey->count == 0 ? 0 : survey->checkpoints[survey->count - 1].number;
    for (size_t i = 0; i < survey->names.count; i++) {
        const fm_span text = survey->names.keys[i];
        fm_model_name name;
        if (text.data[0] == '0' && fm_read_minigo_name(text, &name) && !name.is_nameless) {
            highest = FM_MAX(highest, name.number);
        }
    }
    return highest;
}

/* Of all who create one file with O_EXCL, one succeeds, also over NFS, where locks may not work. */
static bool claim_next(int claims, const char *path, uint64_t *number, fm_error *error)
{
    fm_table names = {0};
    const bool ok = fm_folder_names(claims, path, NULL, &names, error);
    for (size_t i = 0; i < names.count; i++) {
        uint64_t claimed = 0;
        if (fm_parse_model_number(names.keys[i], &claimed)) {
            *number = FM_MAX(*number, claimed);
        }
    }
    fm_table_free(&names);
    while (ok && *number < FM_LARGEST_MODEL_NUMBER) {
        char name[24];
        snprintf(name, sizeof name, "%06" PRIu64, ++*number);
        const int claim = openat(claims, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (claim >= 0 || errno != EEXIST) {
            return (claim >= 0 && close(claim) == 0) ||
                   fm_fail_system(error, path, "claim a number");
        }
    }
    return ok && fm_fail_at(error, path, 0, "no number is left after %" PRIu64, *number);
}

bool fm_claim_number(fm_survey *survey, uint64_t *number, fm_error *error)
{
    const char *path = fm_survey_path(survey, claims_name, NULL, error);
    if (path == NULL) {
        return false;
    }
    if (mkdirat(survey->descriptor, claims_name, 0777) != 0 && errno != EEXIST) {
        return fm_fail_system(error, path, "make the folder");
    }
    const int claims = openat(survey->descriptor, claims_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (claims < 0) {
        return fm_fail_system(error, path, "open");
    }
    *number = highest_saved(survey);
    const bool ok = claim_next(claims, path, number, error);
    close(claims);
    return ok;
}
