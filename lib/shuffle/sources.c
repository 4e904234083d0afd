#include "shuffle/sources.h"

#include "io/source.h"
#include "text/utf8.h"
#include "json/write.h"

#include <stdlib.h>

enum {
    WEIGHT_PLACES = 9,
};

#define WEIGHT_ONE 1e9

bool fm_mix_add(fm_mix *mix, const char *text, fm_error *error)
{
    const char *colon = strchr(text, ':');
    fm_span weight = fm_span_trim((fm_span){text, colon == NULL ? 0 : (size_t)(colon - text)});
    weight.size -= fm_span_ends_with(weight, "%");
    fm_mix_source source = {0};
    if (colon == NULL || colon[1] == '\0' ||
        !fm_parse_fixed(weight, WEIGHT_PLACES, &source.weight)) {
        return fm_fail_usage(error,
                             "--mix needs WEIGHT:FILES such as '60:web/*.jsonl', with up to nine "
                             "digits each side of a point, not '%s'",
                             FM_SHOW_TEXT(text));
    }
    if (__builtin_add_overflow(mix->total_weight, source.weight, &mix->total_weight)) {
        return fm_fail_usage(error, "the weights of --mix add up to too much; scale them down");
    }
    source.files = colon + 1;
    if (!fm_path_list_find(&mix->files, "--mix", source.files, error)) {
        return false;
    }
    source.path_end = mix->files.count;
    return FM_APPEND(mix->sources, mix->count, mix->capacity, error, source);
}

static void add_number(fm_buffer *out, const char *key, double value)
{
    fm_json_add_key(out, key);
    fm_add_double(out, value);
}

void fm_mix_add_stats(const fm_mix *mix, fm_buffer *out)
{
    fm_buffer_add_text(out, ",\"sources\":[");
    for (size_t i = 0; i < mix->count; i++) {
        const fm_mix_source *source = &mix->sources[i];
        const fm_span files = fm_span_of(source->files);
        fm_buffer_add_text(out, i == 0 ? "{\"files\":" : ",{\"files\":");
        fm_json_add_string(
            out, fm_utf8_valid_size(files) == files.size ? files : fm_span_of(FM_SHOW(files)));
        add_number(out, "weight", (double)source->weight / WEIGHT_ONE);
        add_number(out, "records", (double)source->records);
        add_number(out, "records_chosen", (double)source->records_chosen);
        if (mix->field != NULL) {
            add_number(out, "units", (double)source->size / FM_MIX_SCALE);
            add_number(out, "units_chosen", (double)source->size_chosen / FM_MIX_SCALE);
        }
        add_number(out, "repeats",
                   source->size == 0 ? 0 : (double)source->size_chosen / (double)source->size);
        fm_buffer_add_byte(out, '}');
    }
    fm_buffer_add_byte(out, ']');
}

void fm_mix_free(fm_mix *mix)
{
    free(mix->sources);
    fm_path_list_free(&mix->files);
    *mix = (fm_mix){0};
}
