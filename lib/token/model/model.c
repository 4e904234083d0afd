#include "token/model/model.h"

#include "token/unicode/byte_level.h"
#include "token/unicode/character.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ASCII_COUNT = 128,
    FALLBACK_SIZE = sizeof "<0x00>" - 1,
};

static uint32_t find(const fm_token_model *model, fm_span text)
{
    return fm_token_vocabulary_find(&model->vocabulary, text);
}

/* Early files name no type, and are known by their members. */
static const char *guess_type(const fm_json *node)
{
    if (fm_json_get_given(node, "merges") != NULL) {
        return "BPE";
    }
    if (fm_json_get_given(node, "max_input_chars_per_word") != NULL) {
        return "WordPiece";
    }
    return fm_json_get_typed(node, "vocab", FM_JSON_ARRAY) != NULL ? "Unigram" : "WordLevel";
}

static void find_bytes(fm_token_model *model, fm_token_file *file, const fm_json *node)
{
    const bool fallback = fm_token_flag(file, node, "byte_fallback", false);
    for (unsigned byte = 0; byte < FM_BYTE_COUNT; byte++) {
        char text[FALLBACK_SIZE + 1] = {(char)byte};
        model->byte_ids[byte] = byte < ASCII_COUNT ? find(model, (fm_span){text, 1}) : FM_NO_TOKEN;
        snprintf(text, sizeof text, "<0x%02X>", byte);
        model->fallback_ids[byte] = fallback ? find(model, fm_span_of(text)) : FM_NO_TOKEN;
    }
}

static bool read_unigram(fm_token_model *model, fm_token_file *file, const fm_json *node,
                         const fm_json *vocabulary)
{
    const fm_json *unknown = fm_json_get_given(node, "unk_id");
    if (unknown != NULL && (model->unknown_id = fm_token_id(file, unknown)) >= vocabulary->count) {
        return fm_token_file_fail(file, "the unk_id %u is not in \"vocab\"", model->unknown_id);
    }
    find_bytes(model, file, node);
    return fm_unigram_read(&model->unigram, file, vocabulary, &model->vocabulary);
}

static bool read_bpe(fm_token_model *model, fm_token_file *file, const fm_json *node)
{
    const fm_json *dropout = fm_json_get_given(node, "dropout");
    if (dropout != NULL && (dropout->type != FM_JSON_NUMBER || fm_json_number(dropout) != 0)) {
        return fm_token_file_refuse(file, "dropout", fm_json_text(dropout));
    }
    model->suffix = fm_token_text(file, node, "end_of_word_suffix", "");
    model->fuse_unknown = fm_token_flag(file, node, "fuse_unk", false);
    model->ignore_merges = fm_token_flag(file, node, "ignore_merges", false);
    find_bytes(model, file, node);
    const fm_json *merges = fm_token_setting_of(file, node, "merges", FM_JSON_ARRAY);
    return merges != NULL && fm_token_file_ok(file) &&
           fm_merges_read(&model->merges, file, merges, &model->vocabulary, model->prefix.size);
}

bool fm_token_model_read(fm_token_model *model, fm_token_file *file, const fm_json *node)
{
    static const char *const names[] = {[FM_MODEL_BPE] = "BPE",
                                        [FM_MODEL_WORD_PIECE] = "WordPiece",
                                        [FM_MODEL_UNIGRAM] = "Unigram",
                                        [FM_MODEL_WORD_LEVEL] = "WordLevel"};
    const fm_span type = fm_token_text(file, node, "type", guess_type(node));
    const size_t kind = fm_span_index(type, names, FM_COUNT(names));
    if (kind == FM_NONE) {
        return fm_token_file_refuse(file, "model", type);
    }
    model->kind = (fm_model_kind)kind;
    const fm_json *vocabulary = fm_token_setting_of(
        file, node, "vocab", model->kind == FM_MODEL_UNIGRAM ? FM_JSON_ARRAY : FM_JSON_OBJECT);
    if (vocabulary == NULL || !fm_token_vocabulary_read(&model->vocabulary, file, vocabulary)) {
        return false;
    }
    model->unknown_id = FM_NO_TOKEN;
    model->prefix = model->suffix = fm_span_of("");
    if (model->kind == FM_MODEL_UNIGRAM) {
        return read_unigram(model, file, node, vocabulary);
    }
    if (model->kind != FM_MODEL_BPE || fm_json_get_given(node, "unk_token") != NULL) {
        model->unknown = fm_token_text(file, node, "unk_token", NULL);
        model->unknown_id = find(model, model->unknown);
    }
    if (model->kind == FM_MODEL_WORD_LEVEL) {
        return fm_token_file_ok(file);
    }
    model->prefix = fm_token_text(file, node, "continuing_subword_prefix",
                                  model->kind == FM_MODEL_BPE ? "" : NULL);
    return model->kind == FM_MODEL_BPE
               ? read_bpe(model, file, node)
               : fm_word_piece_read(&model->word_piece, file, node, &model->vocabulary);
}

static bool is_plain_bpe(const fm_token_model *model)
{
    return model->kind == FM_MODEL_BPE && model->prefix.size == 0 && model->suffix.size == 0;
}

static bool occurs_in_utf8(unsigned byte)
{
    return byte != 0xc0 && byte != 0xc1 && byte < 0xf5;
}

bool fm_token_model_take_bytes(fm_token_model *model)
{
    uint32_t ids[FM_BYTE_COUNT];
    bool complete = is_plain_bpe(model);
    for (unsigned byte = 0; byte < FM_BYTE_COUNT; byte++) {
        char spelling[FM_LONGEST_BYTE_SPELLING];
        ids[byte] = find(model, (fm_span){spelling, fm_spell_byte((uint8_t)byte, spelling)});
        complete &= ids[byte] != FM_NO_TOKEN || !occurs_in_utf8(byte);
    }
    if (complete) {
        memcpy(model->byte_ids, ids, sizeof ids);
        model->reads_bytes = true;
    }
    return complete;
}

/* Every character must have ids, and those of a character that falls back must never merge. */
bool fm_token_model_is_local(const fm_token_model *model)
{
    bool local = is_plain_bpe(model) && !model->ignore_merges && !model->reads_bytes &&
                 !model->vocabulary.shares_ids;
    for (unsigned byte = 0; local && byte < FM_BYTE_COUNT; byte++) {
        local = model->byte_ids[byte] != FM_NO_TOKEN || model->fallback_ids[byte] != FM_NO_TOKEN ||
                !occurs_in_utf8(byte);
    }
    for (size_t i = 0; local && i < model->vocabulary.count; i++) {
        const fm_span text = model->vocabulary.tokens[i].text;
        local = text.size <= FALLBACK_SIZE || !fm_span_contains(text, "<0x");
    }
    return local;
}

static bool add_unknown(const fm_token_model *model, fm_token_ids *ids, fm_error *error)
{
    if (model->unknown_id == FM_NO_TOKEN && model->kind == FM_MODEL_UNIGRAM) {
        return fm_fail(error, "this text needs an unknown token, but the tokeniser has no unk_id; "
                              "mend the tokeniser");
    }
    if (model->unknown_id == FM_NO_TOKEN) {
        return fm_fail(error,
                       "this text needs the tokeniser's unk_token '%s', which is not in its "
                       "\"vocab\"; mend the tokeniser",
                       FM_SHOW(model->unknown));
    }
    return fm_token_ids_add(ids, model->unknown_id, error);
}

static bool encode_word_piece(const fm_token_model *model, fm_token_modelling *scratch,
                              fm_span word, fm_error *error)
{
    const fm_word_result result = fm_word_piece_add(
        &model->word_piece, &model->vocabulary, model->prefix, word, &scratch->text, &scratch->ids);
    return result == FM_WORD_UNKNOWN ? add_unknown(model, &scratch->ids, error)
                                     : result == FM_WORD_ADDED || fm_fail_memory(error);
}

static fm_span with_affixes(const fm_token_model *model, fm_span character, bool first, bool last,
                            fm_buffer *text)
{
    if (is_plain_bpe(model)) {
        return character;
    }
    fm_buffer_clear(text);
    fm_buffer_add(text, model->prefix.data, first ? 0 : model->prefix.size);
    fm_buffer_add_span(text, character);
    fm_buffer_add(text, model->suffix.data, last ? model->suffix.size : 0);
    return fm_buffer_span(text);
}

static uint32_t find_character(const fm_token_model *model, fm_span text, bool in_segment)
{
    if (text.size == 1) {
        return model->byte_ids[(uint8_t)text.data[0]];
    }
    const fm_vocabulary_search search =
        fm_token_vocabulary_start(&model->vocabulary, text, in_segment ? sizeof(fm_text_key) : 0);
    return fm_token_vocabulary_finish(&model->vocabulary, &search, text);
}

static bool can_fall_back(const fm_token_model *model, fm_span text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (model->fallback_ids[(uint8_t)text.data[i]] == FM_NO_TOKEN) {
            return false;
        }
    }
    return true;
}

static bool add_bytes(const uint32_t *byte_ids, fm_span text, fm_token_ids *ids, fm_error *error)
{
    if (!FM_RESERVE(ids->items, ids->capacity, ids->count + text.size)) {
        return fm_fail_memory(error);
    }
    uint32_t *items = ids->items + ids->count;
    for (size_t i = 0; i < text.size; i++) {
        items[i] = byte_ids[(uint8_t)text.data[i]];
    }
    ids->count += text.size;
    return true;
}

/* As in the reference, an unknown token waits behind the characters that fall back after it. */
static bool add_characters(const fm_token_model *model, fm_token_modelling *scratch,
                           fm_span segment, uint64_t *dropped, fm_error *error)
{
    fm_token_ids *ids = &scratch->ids;
    bool unknown_waits = false;
    bool ok = true;
    for (size_t at = 0, size = 0; ok && at < segment.size; at += size) {
        size = fm_character_at(segment.data + at).size;
        const fm_span text = with_affixes(model, (fm_span){segment.data + at, size}, at == 0,
                                          at + size == segment.size, &scratch->text);
        const uint32_t id = find_character(model, text, text.data == segment.data + at);
        if (id != FM_NO_TOKEN) {
            ok = (!unknown_waits || add_unknown(model, ids, error)) &&
                 fm_token_ids_add(ids, id, error);
            unknown_waits = false;
        } else if (can_fall_back(model, text)) {
            ok = add_bytes(model->fallback_ids, text, ids, error);
        } else if (model->unknown.data != NULL) {
            ok = !unknown_waits || model->fuse_unknown || add_unknown(model, ids, error);
            unknown_waits = true;
        } else {
            ++*dropped;
        }
    }
    return ok && (!unknown_waits || add_unknown(model, ids, error));
}

/* The text's own id; else its bytes' if they all have one, or the unknown token. */
static bool add_whole(const fm_token_model *model, fm_token_modelling *scratch, fm_span text,
                      fm_error *error)
{
    const uint32_t id = fm_guard_id(&scratch->guard, find(model, text));
    if (id != FM_NO_TOKEN) {
        return fm_token_ids_add(&scratch->ids, id, error);
    }
    return model->kind == FM_MODEL_UNIGRAM && model->unknown_id != FM_NO_TOKEN &&
                   can_fall_back(model, text)
               ? add_bytes(model->fallback_ids, text, &scratch->ids, error)
               : add_unknown(model, &scratch->ids, error);
}

/* Unknown characters that stand together count as one text. */
static bool encode_unigram(const fm_token_model *model, fm_token_modelling *scratch,
                           fm_span segment, fm_error *error)
{
    fm_buffer_clear(&scratch->text);
    fm_unigram_step *steps =
        (void *)fm_buffer_reserve(&scratch->text, (segment.size + 1) * sizeof *steps);
    if (steps == NULL) {
        return fm_fail_memory(error);
    }
    fm_unigram_cut(&model->unigram, &model->vocabulary, segment, &scratch->guard, steps);
    bool ok = true;
    for (size_t at = 0, end = 0; ok && at < segment.size; at = end) {
        while (end < segment.size &&
               (steps[end].id == FM_NO_TOKEN || steps[end].id == model->unknown_id)) {
            end += steps[end].size;
        }
        if (end > at) {
            ok = add_whole(model, scratch, (fm_span){segment.data + at, end - at}, error);
        } else {
            ok = fm_token_ids_add(&scratch->ids, steps[at].id, error);
            end += steps[at].size;
        }
    }
    return ok;
}

/* Under ignore_merges, a segment that is a token is not merged. */
static void find_whole(const fm_token_model *model, fm_token_modelling *scratch,
                       const fm_span *segments, size_t count, uint32_t *ids)
{
    const fm_token_vocabulary *vocabulary = &model->vocabulary;
    fm_buffer *spelling = &scratch->text;
    size_t ends[1 + FM_SEGMENTS_AT_ONCE] = {0};
    fm_buffer_clear(spelling);
    for (size_t i = 0; i < count; i++) {
        const fm_span text = {segments[i].data, FM_MIN(segments[i].size, vocabulary->longest + 1)};
        if (model->reads_bytes) {
            fm_byte_level_spell(text, spelling);
        } else {
            fm_buffer_add_span(spelling, text);
        }
        ends[i + 1] = spelling->size;
    }
    count = fm_buffer_reserve(spelling, sizeof(fm_text_key)) == NULL ? 0 : count;
    fm_vocabulary_search *searches = scratch->searches;
    fm_span *texts = scratch->spellings;
    for (size_t i = 0; i < count; i++) {
        texts[i] = (fm_span){fm_buffer_span(spelling).data + ends[i], ends[i + 1] - ends[i]};
        searches[i] = fm_token_vocabulary_start(vocabulary, texts[i], sizeof(fm_text_key));
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = fm_token_vocabulary_finish(vocabulary, &searches[i], texts[i]);
    }
}

bool fm_token_model_encode(const fm_token_model *model, fm_token_modelling *scratch,
                           const fm_span *segments, size_t count, fm_error *error)
{
    fm_token_ids *ids = &scratch->ids;
    uint32_t whole[FM_SEGMENTS_AT_ONCE] = {0};
    if (model->ignore_merges) {
        find_whole(model, scratch, segments, count, whole);
    }
    ids->count = 0;
    scratch->guard.is_special = model->is_special;
    bool ok = FM_MAKE_ROOM(ids->items, ids->capacity, 1, error);
    for (size_t i = 0; ok && i < count; i++) {
        const size_t start = ids->count;
        scratch->dropped[i] = 0;
        scratch->guard.met = false;
        if (model->kind == FM_MODEL_WORD_PIECE) {
            ok = encode_word_piece(model, scratch, segments[i], error);
        } else if (model->kind == FM_MODEL_UNIGRAM) {
            ok = encode_unigram(model, scratch, segments[i], error);
        } else if (model->kind == FM_MODEL_WORD_LEVEL) {
            ok = add_whole(model, scratch, segments[i], error);
        } else if (model->ignore_merges && whole[i] != FM_NO_TOKEN) {
            ok = fm_token_ids_add(ids, whole[i], error);
        } else if (model->reads_bytes) {
            ok = add_bytes(model->byte_ids, segments[i], ids, error);
        } else {
            ok = add_characters(model, scratch, segments[i], &scratch->dropped[i], error);
        }
        scratch->met_special[i] = scratch->guard.met;
        scratch->ranges[i] = (fm_id_range){start, ids->count - start};
    }
    return ok && fm_buffer_check(&scratch->text, error) &&
           (model->kind != FM_MODEL_BPE ||
            fm_merges_apply(&model->merges, &scratch->merging, ids->items, scratch->ranges,
                            count) ||
            fm_fail_memory(error));
}

/* How many bytes of the model's input a token stands for. */
static size_t width_of(const fm_token_model *model, uint32_t id)
{
    const fm_span text = model->vocabulary.by_id[id];
    if (text.size == FALLBACK_SIZE && fm_span_starts_with(text, "<0x")) {
        return 1;
    }
    const fm_span prefix = model->prefix;
    const fm_span suffix = model->suffix;
    size_t size = text.size;
    if (size > suffix.size && fm_span_equal(fm_span_after(text, size - suffix.size), suffix)) {
        size -= suffix.size;
    }
    if (size > prefix.size && fm_span_equal((fm_span){text.data, prefix.size}, prefix)) {
        size -= prefix.size;
    }
    return size;
}

size_t fm_token_model_count_within(const fm_token_model *model, fm_token_list whole,
                                   fm_token_list start)
{
    size_t count = 0;
    while (count < FM_MIN(whole.count, start.count) && whole.items[count] == start.items[count]) {
        count++;
    }
    size_t room = 0;
    for (size_t i = count; i < start.count; i++) {
        room += width_of(model, start.items[i]);
    }
    for (; count < whole.count && whole.items[count] != model->unknown_id &&
           width_of(model, whole.items[count]) <= room;
         count++) {
        room -= width_of(model, whole.items[count]);
    }
    return count;
}

void fm_token_modelling_free(fm_token_modelling *scratch)
{
    free(scratch->ids.items);
    fm_buffer_free(&scratch->text);
    fm_merging_free(&scratch->merging);
}
