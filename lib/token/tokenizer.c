#include "token/tokenizer.h"

#include "io/source.h"
#include "text/utf8.h"
#include "token/parts.h"
#include "token/unicode/character.h"
#include "json/scan.h"

#include <errno.h>
#include <stdlib.h>

enum {
    LARGEST_FILE = 512 * 1024 * 1024,
};

/*
 * SentencePiece's tokenisers replace every space with a mark. It is faster to leave the spaces and
 * have the model read them as the mark. Returns the mark, or an empty text if that cannot be done.
 */
static fm_span leave_spaces(fm_tokenizer *tokenizer)
{
    fm_normalizer *normalizer = &tokenizer->normalizer;
    fm_splitter *splitter = &tokenizer->splitter;
    fm_split_step *split = &splitter->steps[0];
    const fm_normalize_step *last = &normalizer->steps[FM_MAX(normalizer->count, (size_t)1) - 1];
    const bool by_splitter = splitter->count == 1 && split->kind == FM_SPLIT_MARK_SPACES;
    const bool splits_nothing =
        splitter->count == 0 ||
        (splitter->count == 1 && fm_span_is(split->pattern.literal, " ") && !split->invert);
    const bool by_normalizer = last->kind == FM_NORMALIZE_REPLACE &&
                               fm_span_is(last->pattern.literal, " ") && splits_nothing &&
                               tokenizer->added.in_normalized.edges == NULL;
    const fm_span mark = by_splitter ? split->mark : by_normalizer ? last->content : (fm_span){0};
    if (fm_utf8_length(mark) != 1 || fm_span_is(mark, " ") ||
        !fm_token_model_is_local(&tokenizer->model)) {
        return (fm_span){0};
    }
    const uint32_t id = fm_token_vocabulary_find(&tokenizer->model.vocabulary, mark);
    if (id == FM_NO_TOKEN) {
        return (fm_span){0};
    }
    tokenizer->model.byte_ids[' '] = id;
    if (by_splitter) {
        split->keeps_spaces = true;
    } else {
        normalizer->count--;
        splitter->count = 0;
    }
    return mark;
}

/* None of this changes an id. */
static void take_short_cuts(fm_tokenizer *tokenizer)
{
    fm_splitter *splitter = &tokenizer->splitter;
    if (splitter->count > 0 && splitter->steps[splitter->count - 1].kind == FM_SPLIT_BYTE_LEVEL &&
        fm_token_model_take_bytes(&tokenizer->model)) {
        splitter->count--;
    }
    const fm_span space = leave_spaces(tokenizer);
    fm_cuts_plan(&tokenizer->cuts, splitter, &tokenizer->model, space);
}

static bool read_parts(fm_tokenizer *tokenizer, fm_token_file *file, const fm_json *root)
{
    const fm_json *model = fm_json_get_given(root, "model");
    if (!fm_json_is(model, FM_JSON_OBJECT)) {
        return fm_token_file_fail(file,
                                  "this has no \"model\", so it is not a tokenizer.json; give "
                                  "that file, or the folder that holds it");
    }
    const fm_json *added = fm_json_get_given(root, "added_tokens") == NULL
                               ? NULL
                               : fm_token_setting_of(file, root, "added_tokens", FM_JSON_ARRAY);
    if (!fm_token_model_read(&tokenizer->model, file, model) ||
        !fm_normalizer_read(&tokenizer->normalizer, file, fm_json_get_given(root, "normalizer")) ||
        !fm_splitter_read(&tokenizer->splitter, file, fm_json_get_given(root, "pre_tokenizer")) ||
        !fm_token_template_read(&tokenizer->template, file,
                                fm_json_get_given(root, "post_processor")) ||
        !fm_added_tokens_read(&tokenizer->added, file, added, &tokenizer->normalizer,
                              &tokenizer->model.vocabulary)) {
        return false;
    }
    if (tokenizer->splitter.needs_start && !fm_normalizer_keeps_start(&tokenizer->normalizer)) {
        return fm_token_file_refuse(
            file, "prepend_scheme, after this Replace, Strip or Precompiled,", fm_span_of("first"));
    }
    take_short_cuts(tokenizer);
    bool *is_special = fm_token_allocate(file, tokenizer->model.vocabulary.id_count);
    tokenizer->cache = fm_token_allocate(file, sizeof *tokenizer->cache);
    if (is_special == NULL || tokenizer->cache == NULL) {
        return false;
    }
    for (size_t i = 0; i < tokenizer->added.contents.count; i++) {
        is_special[tokenizer->added.tokens[i].id] = tokenizer->added.tokens[i].special;
    }
    tokenizer->model.is_special = is_special;
    fm_token_cache_start(tokenizer->cache, tokenizer->model.vocabulary.id_count);
    return true;
}

static void read_decoding(fm_tokenizer *tokenizer, const fm_json *root, const char *name)
{
    fm_token_file file = {.arena = &tokenizer->arena, .error = &tokenizer->decoding_fault};
    tokenizer->decodes =
        fm_token_decoding_read(&tokenizer->decoding, &file, fm_json_get_given(root, "decoder"));
    fm_error_locate(&tokenizer->decoding_fault, name, 0);
    fm_buffer_free(&file.scratch);
}

static void report_ignored(const fm_tokenizer *tokenizer, const fm_json *root, const char *name,
                           fm_reporter *reporter)
{
    if (fm_json_get_given(root, "truncation") != NULL) {
        fm_report(reporter, FM_NOTE, name, 0,
                  "the saved truncation is ignored; to cut ids, use --max-length");
    }
    if (fm_json_get_given(root, "padding") != NULL) {
        fm_report(reporter, FM_NOTE, name, 0,
                  "the saved padding is ignored; to pad ids, use 'chunk --pack' with --pad");
    }
    if (tokenizer->added.renumbered) {
        fm_report(reporter, FM_NOTE, name, 0,
                  "the ids in \"added_tokens\" do not follow on from \"vocab\"; they are numbered "
                  "afresh, as the tokenizers library does");
    }
}

/* The tokenizers library refuses such a file too. */
static bool check_no_surrogate(fm_token_file *file, const fm_json *root)
{
    for (const fm_json *node = root; node < fm_json_after(root); node++) {
        const fm_span text = node->escaped ? fm_json_string(node, &file->scratch) : fm_span_of("");
        if (fm_utf8_valid_size(text) < text.size) {
            return fm_token_file_fail(
                file, "%s holds a lone surrogate; this is not a sound tokenizer.json",
                FM_SHOW(fm_json_text(node)));
        }
    }
    return fm_buffer_check(&file->scratch, file->error);
}

fm_tokenizer *fm_tokenizer_parse(fm_span text, const char *name, fm_reporter *reporter,
                                 fm_error *error)
{
    fm_tokenizer *tokenizer = fm_allocate(1, sizeof *tokenizer, error);
    if (tokenizer == NULL) {
        return NULL;
    }
    fm_characters_prepare();
    fm_scanner scanner = {0};
    fm_token_file file = {.arena = &tokenizer->arena, .error = error};
    const fm_json *root = fm_json_parse(&scanner, text, error);
    if (root == NULL && error->line > 0) {
        fm_error_append(error, "; a tokeniser must be a Hugging Face tokenizer.json");
    }
    if (root != NULL && check_no_surrogate(&file, root) && read_parts(tokenizer, &file, root)) {
        read_decoding(tokenizer, root, name);
        report_ignored(tokenizer, root, name, reporter);
    } else {
        fm_error_locate(error, name, error->line > 0);
        fm_tokenizer_close(tokenizer);
        tokenizer = NULL;
    }
    fm_buffer_free(&file.scratch);
    fm_scanner_free(&scanner);
    return tokenizer;
}

/* Copying the file would take a fifth of the time to load it. */
static bool map_whole(fm_source *source, const char *path, fm_error *error)
{
    return fm_source_open(source, path, &(fm_source_options){.map = true}, error) &&
           fm_source_fill_whole(source, LARGEST_FILE, error);
}

fm_tokenizer *fm_tokenizer_open(const char *path, fm_reporter *reporter, fm_error *error)
{
    fm_buffer name = {0};
    fm_source source = {0};
    fm_buffer_add_text(&name, path);
    struct stat status;
    const bool is_there = stat(path, &status) == 0;
    const bool may_be_model = !is_there && errno == ENOENT && !fm_is_standard_stream(path) &&
                              !fm_span_ends_with(fm_span_of(path), ".json");
    if (is_there && S_ISDIR(status.st_mode)) {
        fm_buffer_add_text(&name, fm_span_ends_with(fm_span_of(path), "/") ? "" : "/");
        fm_buffer_add_text(&name, "tokenizer.json");
    }
    const char *file = fm_buffer_text(&name);
    fm_tokenizer *tokenizer = NULL;
    if (fm_buffer_check(&name, error) && map_whole(&source, file, error)) {
        tokenizer = fm_tokenizer_parse(source.window, source.name, reporter, error);
    } else if (may_be_model) {
        fm_error_append(error, "; a model's name is not enough, so download its tokenizer.json, "
                               "and for chat its template and settings too");
    }
    fm_source_close(&source);
    fm_buffer_free(&name);
    return tokenizer;
}

bool fm_tokenizer_find(const fm_tokenizer *tokenizer, fm_span token, uint32_t *id)
{
    const size_t number = fm_table_find(&tokenizer->added.contents, token);
    *id = number != FM_NONE ? tokenizer->added.tokens[number].id
                            : fm_token_vocabulary_find(&tokenizer->model.vocabulary, token);
    return *id != FM_NO_TOKEN;
}

bool fm_tokenizer_has_id(const fm_tokenizer *tokenizer, uint64_t id)
{
    const fm_token_vocabulary *vocabulary = &tokenizer->model.vocabulary;
    return id < vocabulary->id_count && vocabulary->by_id[id].data != NULL;
}

bool fm_tokenizer_adds(const fm_tokenizer *tokenizer, fm_text_end end, uint32_t id)
{
    const fm_token_layout *layout = &tokenizer->template.single;
    bool after = false;
    for (const fm_layout_item *item = layout->items; item < layout->items + layout->count; item++) {
        after |= item->id == FM_FIRST_TEXT;
        if (item->id == id && after == (end == FM_TEXT_END)) {
            return true;
        }
    }
    return false;
}

const fm_added_token *fm_tokenizer_added(const fm_tokenizer *tokenizer, size_t place)
{
    return place < tokenizer->added.contents.count ? &tokenizer->added.tokens[place] : NULL;
}

void fm_tokenizer_close(fm_tokenizer *tokenizer)
{
    if (tokenizer != NULL) {
        fm_table_free(&tokenizer->added.contents);
        fm_normalizer_free(&tokenizer->normalizer);
        fm_splitter_free(&tokenizer->splitter);
        fm_token_vocabulary_free(&tokenizer->model.vocabulary);
        fm_token_template_free(&tokenizer->template);
        fm_token_decoding_free(&tokenizer->decoding);
        fm_arena_free(&tokenizer->arena);
        free(tokenizer);
    }
}
