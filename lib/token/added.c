#include "token/added.h"

#include "token/unicode/character.h"

enum {
    LONGEST_TOKEN = 4096, /* a search may look this far ahead from every byte */
    MOST_BYTES = 1 << 22,
};

/* A node's number is one more than the place of the edge that leads to it; the root is 0. */
struct fm_added_edge {
    const fm_added_token *token; /* that ends here, or NULL */
    uint32_t from;               /* the node, times 256, plus the byte */
    bool used;
};

static struct fm_added_edge *find_edge(const fm_added_finder *finder,
                                       const struct fm_added_edge *parent, char byte)
{
    const uint32_t node = parent == NULL ? 0 : (uint32_t)(parent - finder->edges) + 1;
    const uint32_t from = node << 8 | (uint8_t)byte;
    size_t at = (size_t)(from * UINT64_C(0x9e3779b97f4a7c15) >> 40) & finder->mask;
    while (finder->edges[at].used && finder->edges[at].from != from) {
        at = (at + 1) & finder->mask;
    }
    return &finder->edges[at];
}

static size_t pair_at(const char *bytes)
{
    return (size_t)((uint8_t)bytes[0] | (uint8_t)bytes[1] << 8);
}

static void insert(fm_added_finder *finder, fm_span text, const fm_added_token *token)
{
    struct fm_added_edge *edge = NULL;
    for (size_t i = 0; i < text.size; i++) {
        const uint32_t node = edge == NULL ? 0 : (uint32_t)(edge - finder->edges) + 1;
        edge = find_edge(finder, edge, text.data[i]);
        edge->from = node << 8 | (uint8_t)text.data[i];
        edge->used = true;
    }
    if (edge != NULL && edge->token == NULL) {
        edge->token = token;
    }
    for (unsigned second = 0; text.size == 1 && second < FM_BYTE_COUNT; second++) {
        finder->starts[(uint8_t)text.data[0] | second << 8] = true;
    }
    if (text.size > 1) {
        finder->starts[pair_at(text.data)] = true;
    }
}

/* Each token is looked for by the text that its id decodes to. */
static bool build_finder(fm_added_finder *finder, fm_token_file *file, const fm_added_tokens *added,
                         bool normalized, const fm_span *texts)
{
    size_t bytes = 0;
    for (size_t i = 0; i < added->contents.count; i++) {
        const fm_span text = texts[added->tokens[i].id];
        if (added->tokens[i].normalized == normalized && text.size > 0) {
            const int start = (uint8_t)text.data[0];
            finder->only_start = bytes == 0 || finder->only_start == start ? start : -1;
            bytes += text.size;
        }
        if (text.size > LONGEST_TOKEN || bytes > MOST_BYTES) {
            return fm_token_file_fail(file, "added tokens may have %d bytes each, and %d in all",
                                      LONGEST_TOKEN, MOST_BYTES);
        }
    }
    if (bytes == 0) {
        return true;
    }
    size_t count = 1;
    while (count < bytes * 2) {
        count *= 2;
    }
    finder->mask = count - 1;
    finder->edges = fm_token_allocate(file, count * sizeof *finder->edges);
    finder->starts = fm_token_allocate(file, FM_BYTE_COUNT * FM_BYTE_COUNT);
    if (finder->edges == NULL || finder->starts == NULL) {
        return false;
    }
    for (size_t i = 0; i < added->contents.count; i++) {
        if (added->tokens[i].normalized == normalized) {
            insert(finder, texts[added->tokens[i].id], &added->tokens[i]);
        }
    }
    return true;
}

/* The reference numbers a new token itself, after the vocabulary, whatever id the file gives. */
static bool read_token(fm_added_tokens *added, fm_token_file *file, const fm_json *node,
                       const fm_token_vocabulary *vocabulary, uint32_t *next_id)
{
    const uint32_t stated = fm_token_id(file, fm_json_get_given(node, "id"));
    fm_added_token token = {.content = fm_token_text(file, node, "content", NULL)};
    token.special = fm_token_flag(file, node, "special", false);
    token.normalized = fm_token_flag(file, node, "normalized", !token.special);
    token.single_word = fm_token_flag(file, node, "single_word", false);
    token.strips_left = fm_token_flag(file, node, "lstrip", false);
    token.strips_right = fm_token_flag(file, node, "rstrip", false);
    if (!fm_token_file_ok(file) || token.content.size == 0) {
        return fm_token_file_ok(file);
    }
    const size_t count = added->contents.count;
    size_t number = 0;
    if (!fm_table_add(&added->contents, token.content, &number, file->error)) {
        return fm_token_file_fail(file, "out of memory");
    }
    if (number < count) {
        token.id = added->tokens[number].id;
        token.special |= added->tokens[number].special;
    } else if ((token.id = fm_token_vocabulary_find(vocabulary, token.content)) == FM_NO_TOKEN) {
        token.id = (*next_id)++;
    }
    added->renumbered |= token.id != stated;
    added->tokens[number] = token;
    return token.id < FM_TOKEN_ID_LIMIT ||
           fm_token_file_fail(file, "there must be fewer than %d tokens", FM_TOKEN_ID_LIMIT);
}

static bool name_tokens(const fm_added_tokens *added, fm_token_file *file,
                        const fm_normalizer *normalizer, fm_token_vocabulary *vocabulary)
{
    fm_normalizing scratch = {0};
    for (size_t i = 0; i < added->contents.count && !file->failed; i++) {
        const fm_added_token *token = &added->tokens[i];
        fm_span text = token->content;
        if (token->normalized) {
            file->failed = !fm_normalize(normalizer, &scratch, &text, file->error);
            text = fm_token_keep(file, text);
        }
        if (fm_token_vocabulary_name(vocabulary, file, token->id, text) && text.size == 0) {
            fm_token_file_refuse(file, "added token, which the normalizer erases,", token->content);
        }
    }
    fm_normalizing_free(&scratch);
    return fm_token_file_ok(file);
}

bool fm_added_tokens_read(fm_added_tokens *added, fm_token_file *file, const fm_json *list,
                          const fm_normalizer *normalizer, fm_token_vocabulary *vocabulary)
{
    if (list == NULL) {
        return true;
    }
    added->tokens = fm_token_allocate(file, list->count * sizeof *added->tokens);
    if (added->tokens == NULL) {
        return false;
    }
    uint32_t next_id = vocabulary->first_added_id;
    FM_JSON_EACH_ELEMENT(node, list) {
        if (!read_token(added, file, node, vocabulary, &next_id)) {
            return false;
        }
    }
    return name_tokens(added, file, normalizer, vocabulary) &&
           build_finder(&added->in_raw, file, added, false, vocabulary->by_id) &&
           build_finder(&added->in_normalized, file, added, true, vocabulary->by_id);
}

/* The next place where a token may start, or `end`. */
static const char *find_start(const fm_added_finder *finder, const char *at, const char *end)
{
    if (finder->only_start >= 0) {
        at = memchr(at, finder->only_start, (size_t)(end - at));
        return at == NULL ? end : at;
    }
    const uint8_t *starts = finder->starts;
    while (end - at > 4 && !(starts[pair_at(at)] | starts[pair_at(at + 1)] |
                             starts[pair_at(at + 2)] | starts[pair_at(at + 3)])) {
        at += 4;
    }
    while (end - at > 1 && !starts[pair_at(at)]) {
        at++;
    }
    return at;
}

static bool stands_alone(fm_span text, fm_span found)
{
    const char *after = found.data + found.size;
    return (found.data == text.data || !(fm_character_before(found.data).is & FM_CHARACTER_WORD)) &&
           (after == text.data + text.size || !(fm_character_at(after).is & FM_CHARACTER_WORD));
}

const fm_added_token *fm_added_find(const fm_added_finder *finder, fm_span text, const char *from,
                                    fm_span *found)
{
    const char *end = text.data + text.size;
    while (finder->edges != NULL && (from = find_start(finder, from, end)) < end) {
        const fm_added_token *token = NULL;
        const struct fm_added_edge *edge = NULL;
        for (const char *at = from; at < end && (edge = find_edge(finder, edge, *at))->used; at++) {
            if (edge->token != NULL) {
                token = edge->token;
                *found = fm_span_between(from, at + 1);
            }
        }
        if (token != NULL && (!token->single_word || stands_alone(text, *found))) {
            return token;
        }
        from += token == NULL ? 1 : found->size;
    }
    return NULL;
}
