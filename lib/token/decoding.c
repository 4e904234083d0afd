#include "token/decoding.h"

#include "text/number.h"
#include "text/utf8.h"
#include "token/unicode/byte_level.h"

#define REPLACEMENT "\ufffd"

/* One text of the list, on its way through a step. What the step makes of it goes to `out`. */
typedef struct {
    const fm_decoding_step *step;
    fm_decoding_scratch *scratch;
    fm_span text;
    bool first;
    bool last;
    fm_token_texts *out;
    fm_error *error;
} turn;

struct fm_decoding_kind {
    const char *type;
    bool (*apply)(const turn *now);
    bool keeps_texts_apart; /* else `apply` ends the texts itself */
};

static void add_replacing(fm_span text, fm_span old, const char *new, fm_buffer *out)
{
    for (const char *at = NULL; (at = memmem(text.data, text.size, old.data, old.size)) != NULL;) {
        fm_buffer_add_span(out, fm_span_between(text.data, at));
        fm_buffer_add_text(out, new);
        text = fm_span_after(text, (size_t)(at - text.data) + old.size);
    }
    fm_buffer_add_span(out, text);
}

/* How many bytes one U+FFFD stands for: as many as could still have begun a character. */
static size_t broken_size(fm_span text)
{
    for (size_t size = FM_MIN(text.size, (size_t)3); size > 1; size--) {
        char whole[] = "\x80\x80\x80\x80";
        uint32_t code = 0;
        memcpy(whole, text.data, size);
        if (fm_utf8_decode((fm_span){whole, sizeof whole - 1}, &code) > size) {
            return size;
        }
    }
    return 1;
}

static bool byte_level(const turn *now)
{
    fm_byte_level_read(now->text, &now->scratch->spare);
    if (now->last) {
        for (fm_span rest = fm_buffer_span(&now->scratch->spare); rest.size > 0;) {
            const size_t valid = fm_utf8_valid_size(rest);
            fm_buffer_add(&now->out->bytes, rest.data, valid);
            rest = fm_span_after(rest, valid);
            if (rest.size > 0) {
                fm_buffer_add_text(&now->out->bytes, REPLACEMENT);
                now->scratch->replaced++;
                rest = fm_span_after(rest, broken_size(rest));
            }
        }
        fm_token_texts_end(now->out);
    }
    return true;
}

/* A run of <0xNN> that is not UTF-8 as a whole becomes a U+FFFD for each. */
static void end_fallback_run(const turn *now)
{
    const fm_span run = fm_buffer_span(&now->scratch->spare);
    const bool valid = fm_utf8_valid_size(run) == run.size;
    for (size_t i = 0; i < (valid ? run.size > 0 : run.size); i++) {
        fm_buffer_add_span(&now->out->bytes, valid ? run : fm_span_of(REPLACEMENT));
        fm_token_texts_end(now->out);
        now->scratch->replaced += !valid;
    }
    fm_buffer_clear(&now->scratch->spare);
}

static bool byte_fallback(const turn *now)
{
    fm_span rest = now->text;
    uint64_t byte = 0;
    const bool is_byte = rest.size == sizeof "<0x00>" - 1 && fm_span_take(&rest, "<0x") &&
                         fm_take_hex(&rest, 2, &byte) && fm_span_is(rest, ">");
    if (is_byte) {
        fm_buffer_add_byte(&now->scratch->spare, (char)byte);
    }
    if (!is_byte || now->last) {
        end_fallback_run(now);
    }
    if (!is_byte) {
        fm_buffer_add_span(&now->out->bytes, now->text);
        fm_token_texts_end(now->out);
    }
    return true;
}

static bool fuse(const turn *now)
{
    fm_buffer_add_span(&now->out->bytes, now->text);
    if (now->last) {
        fm_token_texts_end(now->out);
    }
    return true;
}

static bool with_spaces(const turn *now)
{
    fm_buffer_add(&now->out->bytes, " ", !now->first);
    fm_buffer_add_span(&now->out->bytes, now->text);
    return true;
}

static bool starts_with(fm_span text, fm_span start)
{
    return text.size >= start.size && fm_span_equal((fm_span){text.data, start.size}, start);
}

static bool word_piece(const turn *now)
{
    static const char *const tidied[][2] = {
        {" .", "."},   {" ?", "?"},     {" !", "!"},     {" ,", ","},
        {" ' ", "'"},  {" n't", "n't"}, {" 'm", "'m"},   {" do not", " don't"},
        {" 's", "'s"}, {" 've", "'ve"}, {" 're", "'re"},
    };
    fm_buffer *out = &now->out->bytes;
    const size_t start = out->size;
    const bool continues = !now->first && starts_with(now->text, now->step->text);
    fm_buffer_add(out, " ", !now->first && !continues);
    fm_buffer_add_span(out, fm_span_after(now->text, continues ? now->step->text.size : 0));
    for (size_t i = 0; now->step->flag && i < FM_COUNT(tidied); i++) {
        const fm_span text = fm_span_after(fm_buffer_span(out), start);
        const fm_span old = fm_span_of(tidied[i][0]);
        if (fm_span_find(text, old.data[1]) != FM_NONE) {
            fm_buffer_clear(&now->scratch->spare);
            add_replacing(text, old, tidied[i][1], &now->scratch->spare);
            out->size = start;
            fm_buffer_add_span(out, fm_buffer_span(&now->scratch->spare));
        }
    }
    return true;
}

static bool metaspace(const turn *now)
{
    add_replacing(now->text, now->step->text, now->first && now->step->flag ? "" : " ",
                  &now->out->bytes);
    return true;
}

static bool word_ends(const turn *now)
{
    add_replacing(now->text, now->step->text, now->last ? "" : " ", &now->out->bytes);
    return true;
}

static bool replace(const turn *now)
{
    return fm_token_pattern_replace(&now->step->pattern, &now->scratch->matcher, now->text,
                                    now->step->text, &now->out->bytes, now->error);
}

static bool strip(const turn *now)
{
    const fm_span mark = now->step->text;
    fm_span text = now->text;
    for (size_t i = 0; i < now->step->start && starts_with(text, mark); i++) {
        text = fm_span_after(text, mark.size);
    }
    for (size_t i = 0; i < now->step->stop && text.size >= mark.size &&
                       fm_span_equal(fm_span_after(text, text.size - mark.size), mark);
         i++) {
        text.size -= mark.size;
    }
    fm_buffer_add_span(&now->out->bytes, text);
    return true;
}

static const struct fm_decoding_kind no_decoder = {NULL, with_spaces, true};
static const struct fm_decoding_kind kinds[] = {
    {"ByteLevel", byte_level, false},
    {"ByteFallback", byte_fallback, false},
    {"Fuse", fuse, false},
    {"WordPiece", word_piece, true},
    {"Metaspace", metaspace, true},
    {"BPEDecoder", word_ends, true},
    {"Replace", replace, true},
    {"Strip", strip, true},
};

static bool read_settings(fm_decoding_step *step, fm_token_file *file, const fm_json *node)
{
    if (step->kind->apply == word_piece) {
        step->text = fm_token_text(file, node, "prefix", "##");
        step->flag = fm_token_flag(file, node, "cleanup", true);
    } else if (step->kind->apply == metaspace) {
        fm_split_step marks = {0};
        fm_metaspace_read(&marks, file, node);
        step->text = marks.mark;
        step->flag = marks.prepend != FM_PREPEND_NEVER;
    } else if (step->kind->apply == word_ends) {
        step->text = fm_token_text(file, node, "suffix", "</w>");
        return step->text.size > 0 || fm_token_file_refuse(file, "decoder's suffix", step->text);
    } else if (step->kind->apply == replace) {
        step->text = fm_token_text(file, node, "content", NULL);
        return fm_token_pattern_read(&step->pattern, file, node);
    } else if (step->kind->apply == strip) {
        step->text = fm_token_letter(file, node, "content");
        step->start = fm_token_count(file, node, "start");
        step->stop = fm_token_count(file, node, "stop");
    }
    return true;
}

static bool read_step(void *list, fm_token_file *file, const fm_json *node, fm_span type)
{
    fm_token_decoding *decoding = list;
    for (size_t i = 0; i < FM_COUNT(kinds); i++) {
        if (fm_span_is(type, kinds[i].type) && fm_token_steps_fit(file, decoding->count, 1)) {
            fm_decoding_step *step = &decoding->steps[decoding->count++];
            step->kind = &kinds[i];
            return read_settings(step, file, node);
        }
    }
    return fm_token_file_refuse(file, "decoder", type);
}

bool fm_token_decoding_read(fm_token_decoding *decoding, fm_token_file *file, const fm_json *node)
{
    if (node == NULL) {
        decoding->steps[decoding->count++].kind = &no_decoder;
    }
    return fm_token_read_steps(file, node, "decoders", read_step, decoding);
}

static bool check_texts(const fm_token_texts *texts, fm_error *error)
{
    return fm_buffer_check(&texts->bytes, error) && fm_buffer_check(&texts->ends, error);
}

static bool run_step(const fm_decoding_step *step, fm_decoding_scratch *scratch, fm_error *error)
{
    const fm_token_texts texts = scratch->texts;
    turn now = {step, scratch, .out = &scratch->next, .error = error};
    fm_buffer_clear(&now.out->bytes);
    fm_buffer_clear(&now.out->ends);
    fm_buffer_clear(&scratch->spare);
    size_t end = 0;
    for (size_t at = 0; at < texts.ends.size; at += sizeof end) {
        const size_t start = end;
        memcpy(&end, texts.ends.data + at, sizeof end);
        now.text = (fm_span){fm_buffer_span(&texts.bytes).data + start, end - start};
        now.first = at == 0;
        now.last = at + sizeof end == texts.ends.size;
        if (!step->kind->apply(&now)) {
            return false;
        }
        if (step->kind->keeps_texts_apart) {
            fm_token_texts_end(now.out);
        }
    }
    scratch->texts = scratch->next;
    scratch->next = texts;
    return fm_buffer_check(&scratch->spare, error) && check_texts(&scratch->texts, error);
}

bool fm_token_decoding_run(const fm_token_decoding *decoding, fm_decoding_scratch *scratch,
                           fm_error *error)
{
    bool ok = check_texts(&scratch->texts, error);
    for (size_t i = 0; ok && i < decoding->count; i++) {
        ok = run_step(&decoding->steps[i], scratch, error);
    }
    return ok;
}

void fm_token_decoding_free(fm_token_decoding *decoding)
{
    for (size_t i = 0; i < decoding->count; i++) {
        fm_token_pattern_free(&decoding->steps[i].pattern);
    }
}

void fm_decoding_scratch_free(fm_decoding_scratch *scratch)
{
    fm_buffer_free(&scratch->texts.bytes);
    fm_buffer_free(&scratch->texts.ends);
    fm_buffer_free(&scratch->next.bytes);
    fm_buffer_free(&scratch->next.ends);
    fm_buffer_free(&scratch->spare);
    fm_pattern_matcher_free(&scratch->matcher);
}
