/* The sample verb. What a seed gives is stated in feedmill-formats(5) and must never change. */
#include "namebatch/batch.h"
#include "random/alias.h"
#include "random/exponential.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_BATCH_SIZE = 20,
    DEFAULT_STEPS = 20,
    /* Nearly every name fits this many ids, so copying that many needs no branch on its length. */
    COPIED_IDS = 16,
    DRAWN_AHEAD = 256,
    STREAM_BLOCK = 128 << 10, /* ids: the size of a sink's buffer, which they then bypass */
};

typedef struct {
    size_t start; /* among the urn's ids */
    size_t size;  /* with the name's 0 */
} drawn_name;

/* The ids of every name that can be drawn, each with its 0, end to end. */
typedef struct {
    const fm_name **names;
    size_t count;
    const fm_name *longest;
    size_t *starts; /* one more than there are names */
    int32_t *ids;   /* with COPIED_IDS to spare */
    fm_alias alias;
    fm_random random;
    drawn_name ahead[DRAWN_AHEAD];
    size_t left; /* of those, at the end */
} name_urn;

static bool choose_names(name_urn *urn, fm_tally *tally, const fm_namebatch *job, fm_error *error)
{
    urn->names = tally->kept;
    for (size_t i = 0; i < tally->kept_count; i++) {
        const fm_name *name = tally->kept[i];
        if (name->count > 0 || job->uniform) {
            urn->names[urn->count++] = name;
            urn->longest =
                urn->count == 1 || name->length > urn->longest->length ? name : urn->longest;
        }
    }
    if (urn->count > 0) {
        return true;
    }
    if (tally->kept_count > 0) {
        return fm_fail(error, "all counts are zero, so no name can be drawn; check --count-column, "
                              "or use --uniform");
    }
    const bool filters = job->min_count > 0 || job->excluded.count > 0 || job->skip_unknown;
    return fm_fail(error, "there are no names to draw from; check %s",
                   filters ? "the input, --min-count, --exclude and --skip-unknown" : "the input");
}

static double weigh(const fm_namebatch *job, uint64_t count, uint64_t largest)
{
    if (job->uniform || job->temperature == 1) {
        return job->uniform ? 1 : (double)count;
    }
    return fm_exact_exp(fm_exact_log((double)count / (double)largest) / job->temperature);
}

static bool fill_urn(name_urn *urn, const fm_tally *tally, const fm_namebatch *job, fm_error *error)
{
    size_t total = 0;
    uint64_t largest = 0;
    for (size_t i = 0; i < urn->count; i++) {
        total += urn->names[i]->length + 1;
        largest = FM_MAX(largest, urn->names[i]->count);
    }
    urn->starts = calloc(urn->count + 1, sizeof *urn->starts);
    urn->ids = calloc(total + COPIED_IDS, sizeof *urn->ids);
    double *weights = calloc(urn->count, sizeof *weights);
    bool ok = (urn->starts != NULL && urn->ids != NULL && weights != NULL) || fm_fail_memory(error);
    for (size_t i = 0; ok && i < urn->count; i++) {
        const fm_name *name = urn->names[i];
        fm_alphabet_encode(&tally->alphabet, name->text, urn->ids + urn->starts[i]);
        urn->starts[i + 1] = urn->starts[i] + name->length + 1;
        weights[i] = weigh(job, name->count, largest);
    }
    ok = ok && fm_alias_build(&urn->alias, weights, urn->count, error);
    free(weights);
    return ok;
}

/* A draw is three cache misses, each waiting for the last. Stage by stage, many overlap. */
static void draw_ahead(name_urn *urn, const void *ids, size_t id_size)
{
    const fm_alias alias = urn->alias;
    const size_t *starts = urn->starts;
    fm_random random = urn->random;
    uint64_t bits[DRAWN_AHEAD];
    size_t names[DRAWN_AHEAD];
    for (size_t i = 0; i < DRAWN_AHEAD; i++) {
        bits[i] = fm_random_next(&random);
        __builtin_prefetch(&alias.columns[fm_bits_below(bits[i], alias.count)]);
    }
    for (size_t i = 0; i < DRAWN_AHEAD; i++) {
        names[i] = fm_alias_pick(&alias, bits[i]);
        __builtin_prefetch(&starts[names[i]]);
    }
    for (size_t i = 0; i < DRAWN_AHEAD; i++) {
        const size_t start = starts[names[i]];
        urn->ahead[i] = (drawn_name){start, starts[names[i] + 1] - start};
        __builtin_prefetch((const char *)ids + start * id_size);
    }
    urn->random = random;
    urn->left = DRAWN_AHEAD;
}

/* `ids` are the urn's, or the same in another width, and will be read for the name. */
static inline drawn_name draw(name_urn *urn, const void *ids, size_t id_size)
{
    if (urn->left == 0) {
        draw_ahead(urn, ids, id_size);
    }
    return urn->ahead[DRAWN_AHEAD - urn->left--];
}

/* `ids` has COPIED_IDS to spare. */
static void draw_packed(name_urn *urn, int32_t *ids, size_t count)
{
    for (size_t at = 0; at < count;) {
        const drawn_name name = draw(urn, urn->ids, sizeof *ids);
        memcpy(ids + at, urn->ids + name.start, COPIED_IDS * sizeof *ids);
        if (name.size > COPIED_IDS) {
            memcpy(ids + at, urn->ids + name.start, FM_MIN(name.size, count - at) * sizeof *ids);
        }
        at += name.size;
    }
}

static void draw_padded(name_urn *urn, int32_t *x, int32_t *y, fm_batch_shape shape)
{
    for (size_t at = 0; at < fm_batch_cells(shape); at += shape.steps) {
        const drawn_name name = draw(urn, urn->ids, sizeof *x);
        fm_batch_pad_row(x + at, y + at, shape.steps, urn->ids + name.start, name.size - 1);
    }
}

static bool put_batches(name_urn *urn, const fm_namebatch *job, fm_batch_shape shape,
                        fm_batch_writer *out, fm_error *error)
{
    const bool padded = job->layout == FM_BATCH_LAYOUT_PADDED;
    const size_t cells = fm_batch_cells(shape);
    const size_t y_offset = padded ? cells : 1;
    int32_t *ids = calloc(y_offset + cells + COPIED_IDS, sizeof *ids);
    if (ids == NULL) {
        return fm_fail_memory(error);
    }
    const fm_batch batch = {shape, ids, ids + y_offset, NULL, 0};
    bool ok = fm_batch_writer_plan(out, job->batches, shape, error);
    for (uint64_t i = 0; ok && i < job->batches; i++) {
        if (padded) {
            draw_padded(urn, ids, ids + y_offset, shape);
        } else {
            draw_packed(urn, ids, cells + 1);
        }
        ok = fm_batch_writer_put(out, &batch, error);
    }
    free(ids);
    return ok;
}

/* Whole names until there are `wanted` ids or more. Returns how many there are. */
static size_t draw_stream(name_urn *restrict urn, const uint16_t *narrow, uint16_t *restrict block,
                          size_t wanted, uint64_t *names)
{
    size_t at = 0;
    size_t drawn = 0;
    for (; at < wanted; drawn++) {
        const drawn_name name = draw(urn, narrow, sizeof *narrow);
        memcpy(block + at, narrow + name.start, COPIED_IDS * sizeof *block);
        if (name.size > COPIED_IDS) {
            memcpy(block + at, narrow + name.start, name.size * sizeof *block);
        }
        at += name.size;
    }
    *names += drawn;
    return at;
}

static bool put_stream(name_urn *urn, uint64_t wanted, fm_batch_writer *out, fm_error *error)
{
    fm_writer *writer = &out->writer;
    const size_t total = urn->starts[urn->count];
    uint16_t *narrow = calloc(total + COPIED_IDS, sizeof *narrow);
    uint16_t *block = calloc(STREAM_BLOCK + urn->longest->length + COPIED_IDS, sizeof *block);
    bool ok = (narrow != NULL && block != NULL) || fm_fail_memory(error);
    for (size_t i = 0; ok && i < urn->count; i++) {
        ok = fm_batch_check_narrow(urn->names[i], error);
    }
    if (ok) {
        fm_values_store_ids((char *)narrow, FM_DTYPE_UINT16, urn->ids, total);
    }
    for (uint64_t done = 0; ok && done < wanted;) {
        const size_t size =
            draw_stream(urn, narrow, block, (size_t)FM_MIN(wanted - done, (uint64_t)STREAM_BLOCK),
                        &writer->count);
        ok = fm_sink_write(&writer->output.sink,
                           (fm_span){(const char *)block, size * sizeof *block}, error);
        done += size;
        fm_report_progress(out->reporter, "writing", done * sizeof *block, wanted * sizeof *block);
    }
    free(narrow);
    free(block);
    return ok;
}

/* Before the names are read, `longest` is NULL. A shape that is too large already fails then. */
static bool find_shape(const fm_namebatch *job, const fm_name *longest, fm_batch_shape *shape,
                       fm_error *error)
{
    const bool padded = job->layout == FM_BATCH_LAYOUT_PADDED;
    const uint64_t needed = longest != NULL ? longest->length + 1 : 1;
    const uint64_t steps = job->steps != 0 ? job->steps : padded ? needed : DEFAULT_STEPS;
    if (padded && longest != NULL && steps < needed) {
        return fm_fail_at(error, longest->source, longest->line,
                          "'%s' does not fit a row of %" PRIu64 "; use --steps %" PRIu64
                          " or more, or drop it with --exclude",
                          FM_SHOW(longest->text), steps, needed);
    }
    return fm_batch_shape_make(shape, job->batch_size != 0 ? job->batch_size : DEFAULT_BATCH_SIZE,
                               steps, error) &&
           (job->tensors != FM_TENSOR_BIN ||
            (fm_uint128)job->batches * fm_batch_cells(*shape) <= INT64_MAX / sizeof(uint16_t) ||
            fm_fail_usage(error, "that is more than a file can hold; lower --batches"));
}

bool fm_namebatch_sample(const fm_namebatch *job, fm_error *error)
{
    fm_tally tally = {0};
    name_urn urn = {.random = job->random};
    fm_batch_shape shape;
    fm_batch_writer out;
    bool ok = fm_batch_writer_open(&out, job, error) && find_shape(job, NULL, &shape, error) &&
              fm_tally_read(&tally, job, error) && choose_names(&urn, &tally, job, error) &&
              find_shape(job, urn.longest, &shape, error) && fill_urn(&urn, &tally, job, error);
    if (ok) {
        fm_tally_note_ids(&tally);
        ok = (job->tensors == FM_TENSOR_BIN
                  ? put_stream(&urn, job->batches * fm_batch_cells(shape), &out, error)
                  : put_batches(&urn, job, shape, &out, error)) &&
             fm_writer_commit(&out.writer, error);
    }
    free(urn.starts);
    free(urn.ids);
    fm_alias_free(&urn.alias);
    fm_tally_free(&tally);
    fm_batch_writer_close(&out);
    return ok;
}
