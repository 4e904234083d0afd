#include "chunk/split/labels.h"

#include "flow/block.h"
#include "format/json/number_lists.h"
#include "text/label.h"

#include <stdlib.h>
#include <xxhash.h>

bool fm_labeller_start(fm_labeller *self, const fm_chunk_job *job, fm_error *error)
{
    const size_t strata = job->strata.count;
    const size_t count = strata + job->groups.count;
    *self = (fm_labeller){job, fm_allocate(count, sizeof *self->fields, error), .count = 0};
    bool ok = self->fields != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        ok = fm_field_parse(&self->fields[self->count++],
                            i < strata ? job->strata.items[i] : job->groups.items[i - strata],
                            error);
    }
    return ok;
}

/* Sets `plain` and `spelt` to the labels of these fields. */
static bool join(fm_labeller *self, size_t first, size_t end, fm_decoder *decoder, fm_error *error)
{
    fm_buffer_clear(&self->plain);
    fm_buffer_clear(&self->spelt);
    for (size_t i = first; i < end; i++) {
        fm_field_value value;
        if (!fm_field_find(&self->fields[i], decoder, &value, error)) {
            return false;
        }
        const fm_span plain = fm_plain_label(value.label);
        if (self->job->stable && plain.size < value.label.size) {
            return fm_fail(error,
                           "'%s' is %s here, which --stable would not put where it puts %s; spell "
                           "it so first, with deepmap cast int32 --null '' --at %s",
                           self->fields[i].text, FM_SHOW(value.label), FM_SHOW(plain),
                           self->fields[i].text);
        }
        fm_buffer_add(&self->plain, "\xff", i > first);
        fm_buffer_add_span(&self->plain, plain);
        fm_buffer_add(&self->spelt, "\xff", i > first);
        fm_buffer_add_span(&self->spelt, value.label);
    }
    return fm_buffer_check(&self->plain, error) && fm_buffer_check(&self->spelt, error);
}

/* A row as it would be with no needless quote or space. */
static bool add_plain_row(fm_buffer *out, fm_decoder *decoder, fm_error *error)
{
    const fm_dialect *dialect = &decoder->portion->facts.dialect;
    fm_cells *cells = &decoder->cells;
    if (!decoder->has_cells &&
        !fm_cells_split_row(cells, fm_decode_text(decoder), dialect, error)) {
        return false;
    }
    for (size_t i = 0; i < cells->count; i++) {
        fm_buffer_add(out, dialect->separator.text, i > 0);
        if (fm_cell_needs_quotes(cells->items[i], dialect->separator.text[0])) {
            fm_cell_add_quoted(out, cells->items[i]);
        } else {
            fm_buffer_add_span(out, cells->items[i]);
        }
    }
    return true;
}

/* A line that is not valid JSON passes through a split, and so is compared by its bytes. */
static bool add_value_hash(fm_labeller *self, fm_decoder *decoder, fm_buffer *results,
                           fm_error *error)
{
    const fm_dialect *dialect = &decoder->portion->facts.dialect;
    fm_span text = fm_decode_text(decoder);
    fm_buffer_clear(&self->plain);
    if (fm_decoder_holds_json(decoder)) {
        const fm_json *value = fm_decode_value(decoder, error);
        if (value != NULL && decoder->portion->methods->has_lists) {
            fm_number_lists_canonical(decoder, &self->spelt, &self->plain);
            text = fm_buffer_span(&self->plain);
        } else if (value != NULL) {
            fm_decode_canonical(decoder, value, &self->plain);
            text = fm_buffer_span(&self->plain);
        } else if (fm_error_is_memory(error)) {
            return false;
        }
    } else if (fm_decoder_header(decoder) != NULL &&
               (dialect->spaced || dialect->separator.size > 1 ||
                (dialect->quotes && fm_span_find(text, '"') != FM_NONE))) {
        if (!add_plain_row(&self->plain, decoder, error)) {
            return false;
        }
        text = fm_buffer_span(&self->plain);
    }
    const XXH128_hash_t hash = XXH3_128bits(text.data, text.size);
    fm_buffer_add(results, &(fm_value_hash){hash.low64, hash.high64}, sizeof(fm_value_hash));
    return fm_buffer_check(&self->plain, error);
}

static void add_hash(fm_buffer *results, fm_span text, uint64_t seed)
{
    const uint64_t hash = XXH3_64bits_withSeed(text.data, text.size, seed);
    fm_buffer_add(results, &hash, sizeof hash);
}

/*
 * Two groups with one hash would merely share a split. Where fields link, each one's position
 * seeds its hash, as user 7 has nothing to do with item 7.
 */
bool fm_labeller_add(fm_labeller *self, fm_decoder *decoder, fm_buffer *results, fm_error *error)
{
    const fm_chunk_job *job = self->job;
    const size_t strata = job->strata.count;
    const bool links = fm_chunk_links_groups(job);
    if (strata > 0) {
        if (!join(self, 0, strata, decoder, error)) {
            return false;
        }
        fm_result_add_span(results, fm_buffer_span(&self->plain));
    }
    for (size_t i = strata; i < self->count; i = links ? i + 1 : self->count) {
        if (!join(self, i, links ? i + 1 : self->count, decoder, error)) {
            return false;
        }
        add_hash(results, fm_buffer_span(&self->plain), links ? i - strata : job->random.state);
    }
    if (job->groups.count > 0) {
        add_hash(results, fm_buffer_span(&self->spelt), job->random.state);
    } else if (job->stable) {
        add_hash(results, fm_decode_text(decoder), job->random.state);
    }
    return !fm_chunk_keeps_repeats(job) || add_value_hash(self, decoder, results, error);
}

void fm_labeller_free(fm_labeller *self)
{
    for (size_t i = 0; i < self->count; i++) {
        fm_field_free(&self->fields[i]);
    }
    free(self->fields);
    fm_buffer_free(&self->plain);
    fm_buffer_free(&self->spelt);
    *self = (fm_labeller){0};
}

void fm_labels_take(fm_labels *labels, const fm_chunk_job *job, fm_span *results)
{
    const size_t hashes = fm_chunk_links_groups(job) ? job->groups.count : job->groups.count > 0;
    labels->stratum = job->strata.count > 0 ? fm_result_take_span(results) : fm_span_of("");
    labels->groups = (fm_span){results->data, hashes * sizeof(uint64_t)};
    *results = fm_span_after(*results, labels->groups.size);
    if (hashes > 0 || job->stable) {
        fm_result_take(results, &labels->spelling, sizeof labels->spelling);
    } else if (fm_chunk_keeps_repeats(job)) {
        fm_result_take(results, &labels->value, sizeof labels->value);
    }
}
