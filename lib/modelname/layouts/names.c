#include "modelname/layouts/names.h"

#include "modelname/layouts/template_names.h"
#include "text/letter_case.h"
#include "text/number.h"

enum {
    MINIGO_DIGITS = 6,
};

/* Lists of words, with spaces between. */
static const char counters[] = "step epoch iteration iter ckpt checkpoint model";
static const char weight_extensions[] =
    "pt pth ckpt safetensors keras h5 hdf5 msgpack gguf onnx pb pdparams distcp nemo";
static const char container_extensions[] =
    "bin pkl pickle joblib npz params weights tar zip gz zst";

static fm_span trailing_digits(fm_span text)
{
    size_t start = text.size;
    while (start > 0 && fm_is_digit(text.data[start - 1])) {
        start--;
    }
    return fm_span_after(text, start);
}

bool fm_parse_model_number(fm_span digits, uint64_t *number)
{
    return fm_parse_unsigned(digits, number) && *number <= FM_LARGEST_MODEL_NUMBER;
}

static bool set_name(fm_model_name *name, fm_span stem, fm_span digits)
{
    *name = (fm_model_name){.stem = stem, .digits = digits};
    return fm_parse_model_number(digits, &name->number);
}

bool fm_drop_suffix(fm_span *text, const char *suffix)
{
    const bool found = fm_span_ends_with(*text, suffix);
    text->size -= found ? strlen(suffix) : 0;
    return found;
}

static bool drop_number(fm_span *text, uint64_t *number)
{
    const fm_span digits = trailing_digits(*text);
    text->size -= digits.size;
    return fm_parse_unsigned(digits, number);
}

uint64_t fm_drop_version(fm_span *text)
{
    fm_span plain = *text;
    uint64_t version = 0;
    if (!drop_number(&plain, &version) || !fm_drop_suffix(&plain, "-v")) {
        return 0;
    }
    *text = plain;
    return version;
}

/* The size of the first of these lower-case words that the text starts with, in any case; or 0. */
static size_t leading_word(fm_span text, const char *words, bool whole)
{
    const int first = text.size == 0 ? '\0' : (uint8_t)fm_ascii_lower(text.data[0]);
    for (const char *at = words; first != '\0' && (at = strchr(at, first)) != NULL; at++) {
        size_t same = 0;
        while (same < text.size && at[same] > ' ' && fm_ascii_lower(text.data[same]) == at[same]) {
            same++;
        }
        if ((at == words || at[-1] == ' ') && at[same] <= ' ' && (!whole || same == text.size)) {
            return same;
        }
    }
    return 0;
}

bool fm_is_listed(fm_span text, const char *words)
{
    return leading_word(text, words, true) > 0;
}

static bool mentions(fm_span text, const char *words)
{
    while (text.size > 0 && leading_word(text, words, false) == 0) {
        text = fm_span_after(text, 1);
    }
    return text.size > 0;
}

fm_span fm_base_name(fm_span path)
{
    while (path.size > 0 && fm_is_one_of(path.data[path.size - 1], "/\\")) {
        path.size--;
    }
    size_t start = path.size;
    while (start > 0 && !fm_is_one_of(path.data[start - 1], "/\\")) {
        start--;
    }
    return fm_span_after(path, start);
}

fm_bundle_part fm_bundle_part_of(fm_span text)
{
    fm_bundle_part part = {.stem = text};
    if (fm_drop_suffix(&part.stem, ".meta")) {
        part.kind = FM_PART_META;
    } else if (fm_drop_suffix(&part.stem, ".index")) {
        part.kind = FM_PART_INDEX;
    } else if (drop_number(&part.stem, &part.shard_count) && fm_drop_suffix(&part.stem, "-of-") &&
               drop_number(&part.stem, &part.shard) && fm_drop_suffix(&part.stem, ".data-") &&
               part.shard < part.shard_count) {
        part.kind = FM_PART_SHARD;
    } else {
        part = (fm_bundle_part){.kind = FM_PART_NONE, .stem = text};
    }
    return part;
}

static bool is_word_byte(char byte)
{
    return fm_is_digit(byte) || fm_is_letter(byte) || byte == '_' || (byte & 0x80) != 0;
}

bool fm_read_minigo_name(fm_span text, fm_model_name *name)
{
    const fm_span digits = fm_leading_digits(text);
    size_t end = digits.size;
    while (end + 1 < text.size && text.data[end] == '-' && is_word_byte(text.data[end + 1])) {
        for (end++; end < text.size && is_word_byte(text.data[end]);) {
            end++;
        }
    }
    /* A bare number with no padding is the name of an Orbax step. */
    if (digits.size < MINIGO_DIGITS || (end < text.size && text.data[end] != '.') ||
        (digits.size == text.size && text.data[0] != '0') ||
        !set_name(name, (fm_span){text.data, end}, digits)) {
        return false;
    }
    name->is_nameless = end == digits.size;
    return true;
}

bool fm_read_tensorflow_name(fm_span text, fm_model_name *name)
{
    const fm_bundle_part part = fm_bundle_part_of(text);
    fm_span head = part.stem;
    fm_drop_suffix(&head, ".ckpt");
    const fm_span digits = trailing_digits(head);
    head.size -= digits.size;
    return (part.kind != FM_PART_NONE || fm_span_ends_with(head, "ckpt-")) &&
           (fm_span_ends_with(head, "-") || fm_span_ends_with(head, "_")) &&
           !fm_span_ends_with(head, "-of-") && set_name(name, part.stem, digits);
}

static bool read_after(const char *prefix, fm_span text, fm_model_name *name)
{
    fm_span digits = text;
    return fm_span_take(&digits, prefix) && set_name(name, text, digits);
}

bool fm_read_transformers_name(fm_span text, fm_model_name *name)
{
    return read_after("checkpoint-", text, name);
}

bool fm_read_accelerate_name(fm_span text, fm_model_name *name)
{
    return read_after("checkpoint-", text, name) || read_after("checkpoint_", text, name);
}

bool fm_read_megatron_name(fm_span text, fm_model_name *name)
{
    return read_after("iter_", text, name);
}

bool fm_read_deepspeed_name(fm_span text, fm_model_name *name)
{
    return read_after("global_step", text, name);
}

bool fm_read_nanotron_name(fm_span text, fm_model_name *name)
{
    return read_after("", text, name);
}

bool fm_read_orbax_name(fm_span text, fm_model_name *name)
{
    const size_t mark = fm_span_search(text, fm_span_of(FM_ORBAX_TEMPORARY));
    const fm_span final = {text.data, FM_MIN(mark, text.size)};
    const fm_span digits = trailing_digits(final);
    const fm_span head = {text.data, final.size - digits.size};
    if ((head.size > 0 && !fm_span_ends_with(head, "_")) || !set_name(name, text, digits)) {
        return false;
    }
    name->suffix = fm_span_after(text, final.size);
    return true;
}

/* Nothing, or extensions that weights are saved under: .pt, .pth.tar, .weights.h5. */
static bool is_weights_ending(fm_span ending)
{
    if (!fm_span_take(&ending, ".")) {
        return ending.size == 0;
    }
    for (fm_span extension; fm_span_split(&ending, '.', &extension);) {
        if (!fm_is_listed(extension, weight_extensions) &&
            !fm_is_listed(extension, container_extensions)) {
            return false;
        }
    }
    return true;
}

bool fm_drop_extension(fm_span *text, const char *extensions)
{
    size_t start = text->size;
    while (start > 0 && text->data[start - 1] != '.') {
        start--;
    }
    const bool found = start > 1 && fm_is_listed(fm_span_after(*text, start), extensions);
    text->size = found ? start - 1 : text->size;
    return found;
}

bool fm_drop_binary_extension(fm_span *text)
{
    return fm_drop_extension(text, weight_extensions) ||
           fm_drop_extension(text, container_extensions);
}

fm_span fm_without_weights_ending(fm_span text)
{
    fm_span body = text;
    bool for_weights = false;
    for (bool dropped = true; dropped;) {
        dropped = fm_drop_extension(&body, weight_extensions);
        for_weights |= dropped;
        dropped = dropped || fm_drop_extension(&body, container_extensions);
    }
    return for_weights ? body : text;
}

bool fm_has_saved_state_ending(fm_span text)
{
    fm_drop_extension(&text, "tar");
    return fm_drop_extension(&text, "pt pth bin pkl pickle ckpt safetensors h5 hdf5 keras npz");
}

static bool read_counted(fm_span text, fm_model_name *name)
{
    fm_span rest = text;
    if (!fm_span_take(&rest, "global_")) {
        fm_span_take(&rest, "state_"); /* modded-nanogpt's state_step000500.pt */
    }
    do {
        const size_t size = leading_word(rest, counters, false);
        if (size == 0) {
            return false;
        }
        rest = fm_span_after(rest, size + (size < rest.size && fm_is_joint(rest.data[size])));
    } while (fm_leading_digits(rest).size == 0);
    const fm_span digits = fm_leading_digits(rest);
    return is_weights_ending(fm_span_after(rest, digits.size)) && set_name(name, text, digits);
}

bool fm_read_numbered_name(fm_span text, fm_model_name *name)
{
    return read_counted(text, name) || fm_read_template_name(text, name);
}

static bool has_digit(fm_span text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (fm_is_digit(text.data[i])) {
            return true;
        }
    }
    return false;
}

bool fm_looks_like_checkpoint(fm_span text, bool is_folder)
{
    fm_span extensions = text;
    fm_span piece;
    fm_span_split(&extensions, '.', &piece);
    bool is_opaque = is_folder || piece.size == text.size;
    while (fm_span_split(&extensions, '.', &piece)) {
        if (fm_is_listed(piece, weight_extensions)) {
            return true;
        }
        is_opaque |= fm_is_listed(piece, container_extensions);
    }
    fm_model_name name;
    const bool is_minigo = fm_read_minigo_name(text, &name) && text.data[0] == '0';
    if (is_folder) {
        return is_minigo || fm_leading_digits(text).size == text.size ||
               (has_digit(text) && mentions(text, counters));
    }
    const fm_part_kind part = fm_bundle_part_of(text).kind;
    return part == FM_PART_SHARD || (part != FM_PART_NONE && has_digit(text)) ||
           (is_opaque && (is_minigo || mentions(text, counters) || mentions(text, "weights"))) ||
           fm_is_listed(text, "latest latest_checkpointed_iteration.txt trainer_state.json");
}
