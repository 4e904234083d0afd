#include "modelname/layouts/roles.h"

#include "modelname/layouts/names.h"
#include "text/letter_case.h"

#define STATE_WORDS "optim optimizer optimiser rng sched scheduler scaler sampler loader dataloader"

static const char other_words[] =
    "log tfevents sample generated generation output image img plot eval evaluation evaluated "
    "result metric score stat pred prediction loss losses acc accuracy val valid validation test "
    "best final export merged converted upload uploaded backup tmp temp";
static const char other_extensions[] =
    "log out err csv tsv jsonl md html pdf png jpg jpeg gif webp svg wav mp3 mp4 part lock bak";

bool fm_ends_in_word(fm_span text, const char *words)
{
    text.size -= text.size > 0 && fm_is_joint(text.data[text.size - 1]);
    size_t start = text.size;
    while (start > 0 && fm_is_letter(text.data[start - 1])) {
        start--;
    }
    fm_span word = fm_span_after(text, start);
    return fm_is_listed(word, words) || (fm_drop_suffix(&word, "s") && fm_is_listed(word, words));
}

bool fm_has_word(fm_span text, const char *words)
{
    for (size_t end = 1; end <= text.size; end++) {
        if (fm_is_letter(text.data[end - 1]) &&
            (end == text.size || !fm_is_letter(text.data[end])) &&
            fm_ends_in_word((fm_span){text.data, end}, words)) {
            return true;
        }
    }
    return false;
}

fm_role fm_role_of(fm_span path)
{
    fm_span name = fm_base_name(path);
    if (fm_has_word(path, other_words) || fm_drop_extension(&name, other_extensions)) {
        return FM_ROLE_NONE;
    }
    if (fm_has_word(name, "done finished complete completed success ok ready commit") &&
        !fm_has_saved_state_ending(name)) {
        return FM_ROLE_MARKER;
    }
    if (fm_drop_binary_extension(&name) || fm_drop_extension(&name, "npy state optim")) {
        const bool is_state = fm_has_word(path, STATE_WORDS) ||
                              (fm_has_word(path, "state") && !fm_has_word(name, "dict"));
        return is_state ? FM_ROLE_STATE : FM_ROLE_WEIGHTS;
    }
    const bool may_be_settings =
        fm_drop_extension(&name, "json yaml yml toml") || fm_span_find(name, '.') == FM_NONE;
    return may_be_settings && fm_has_word(name, STATE_WORDS
                                          " state trainer progress meta metadata config args model "
                                          "checkpoint ckpt")
               ? FM_ROLE_SETTINGS
               : FM_ROLE_UNKNOWN;
}
