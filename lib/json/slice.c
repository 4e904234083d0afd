#include "json/slice.h"

#include <stdalign.h>

const fm_json *fm_json_original(const fm_json *node)
{
    const fm_json *top = node;
    while (top->slicing == FM_IN_SLICE) {
        top--;
    }
    const fm_slice *slice = fm_slice_of(top);
    return slice == NULL ? node : top == node ? slice->whole : slice->first + (node - top - 1);
}

static uint32_t clamp(int64_t bound, uint32_t length)
{
    return (uint32_t)(bound < 0 ? FM_MAX(bound + length, (int64_t)0)
                                : FM_MIN(bound, (int64_t)length));
}

void fm_slice_narrow(const fm_step *steps, size_t count, uint32_t *from, uint32_t *to)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t length = *to - *from;
        const uint32_t skipped = clamp(steps[i].index, length);
        *to = *from + FM_MAX(skipped, clamp(steps[i].end, length));
        *from += skipped;
    }
}

/* Whether a string's text goes on with the escape of a surrogate whose second digit is one of
 * these. */
static bool is_surrogate(const char *at, const char *digits)
{
    return at[0] == '\\' && at[1] == 'u' && (at[2] | 0x20) == 'd' && strchr(digits, at[3]) != NULL;
}

/* Passes up to `most` characters of a string's text, and gives their number. */
static uint32_t skip_characters(const char **text, uint32_t most)
{
    const char *at = *text;
    uint32_t count = 0;
    for (; count < most && *at != '"'; count++) {
        if (*at == '\\') {
            const bool is_pair = is_surrogate(at, "89abAB") && is_surrogate(at + 6, "cdefCDEF");
            at += is_pair ? 12 : at[1] == 'u' ? 6 : 2;
            continue;
        }
        do {
            at++;
        } while ((*at & 0xc0) == 0x80);
    }
    *text = at;
    return count;
}

static void cut_string(fm_slice *slice, const fm_step *steps, size_t count)
{
    const char *start = slice->whole->text + 1;
    const char *end = start;
    /* A long text is counted only if a bound is from its end. */
    const bool needs_length = count > 1 || steps->index < 0 || steps->end < 0;
    slice->to = needs_length ? skip_characters(&end, UINT32_MAX) : slice->whole->size;
    fm_slice_narrow(steps, count, &slice->from, &slice->to);
    const uint32_t wanted = slice->to - slice->from;
    slice->from = skip_characters(&start, slice->from);
    end = start;
    slice->to = slice->from + skip_characters(&end, wanted);
    slice->text = fm_span_between(start, end);
}

static void cut_array(fm_slice *slice, const fm_step *steps, size_t count)
{
    slice->to = slice->whole->count;
    fm_slice_narrow(steps, count, &slice->from, &slice->to);
    const fm_json *element = slice->first;
    for (uint32_t i = 0; i < slice->to; i++, element = fm_json_after(element)) {
        slice->first = i == slice->from ? element : slice->first;
        if (i >= slice->from) {
            slice->text = fm_span_between(slice->first->text, element->text + element->size);
            slice->nodes->extent += element->extent;
        }
    }
    slice->nodes->count = slice->to - slice->from;
}

/* The most that a slice of it can take. */
static size_t room_for(const fm_json *whole)
{
    const size_t size = sizeof(fm_slice) + whole->extent * sizeof(fm_json) + whole->size;
    return size + alignof(fm_slice) - size % alignof(fm_slice);
}

static void cut(fm_slice *slice, const fm_json *whole, const fm_step *steps, size_t count)
{
    *slice = (fm_slice){whole, whole + 1, .text = {whole->text + 1, 0}};
    fm_json *node = slice->nodes;
    *node = *whole;
    node->extent = 1;
    node->slicing = FM_IS_SLICE;
    if (whole->type == FM_JSON_NULL) {
        return;
    }
    (whole->type == FM_JSON_STRING ? cut_string : cut_array)(slice, steps, count);
    char *text = (char *)(node + node->extent);
    text[0] = whole->text[0];
    memcpy(text + 1, slice->text.data, slice->text.size);
    text[slice->text.size + 1] = whole->text[whole->size - 1];
    node->text = text;
    node->size = (uint32_t)slice->text.size + 2;
    for (uint32_t i = 1; i < node->extent; i++) {
        node[i] = slice->first[i - 1];
        node[i].text = text + 1 + (node[i].text - slice->text.data);
        node[i].slicing = FM_IN_SLICE;
    }
}

bool fm_slice_matches(const fm_path *path, fm_json_list *matches, size_t start, fm_buffer *room,
                      fm_error *error)
{
    const size_t used = fm_path_unsliced(path).count;
    size_t size = 1;
    size_t kept = start;
    for (size_t i = start; i < matches->count; i++) {
        const fm_json *whole = matches->items[i];
        if (whole->type == FM_JSON_ARRAY || whole->type == FM_JSON_STRING ||
            whole->type == FM_JSON_NULL) {
            matches->items[kept++] = whole;
            size += room_for(whole);
        }
    }
    matches->count = kept;
    fm_buffer_clear(room);
    char *at = fm_buffer_reserve(room, size);
    for (size_t i = start; at != NULL && i < matches->count; i++) {
        fm_slice *slice = (void *)at;
        at += room_for(matches->items[i]);
        cut(slice, matches->items[i], path->steps + used, path->count - used);
        matches->items[i] = slice->nodes;
    }
    return fm_buffer_check(room, error);
}
