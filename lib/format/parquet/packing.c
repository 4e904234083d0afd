/* Parquet's side of format/packing.h: the plan, and a writer that may have to wait for it. */
#include "format/parquet/parquet.h"
#include "format/parquet/writer.h"
#include "io/spool.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MEMORY = 384 * 1024, /* for records that are put aside; a small output needs no scratch file */
};

struct fm_packer {
    fm_parquet_plan *plan;
    fm_sink *sink;
    fm_parquet_writer *writer; /* NULL while the records are put aside */
    fm_spool aside;
};

static void close_packing(fm_packing *packing)
{
    fm_parquet_plan_close(packing->plan);
    free(packing);
}

static fm_packing *open_packing(const fm_packing_settings *settings, fm_error *error)
{
    fm_packing *packing = calloc(1, sizeof *packing);
    if (packing == NULL) {
        fm_fail_memory(error);
        return NULL;
    }
    packing->plan = fm_parquet_plan_open(settings, error);
    if (packing->plan == NULL) {
        free(packing);
        return NULL;
    }
    return packing;
}

static bool learn(fm_packing *packing, const fm_record_origin *origin, fm_error *error)
{
    packing->showing = origin->showing;
    return fm_parquet_plan_learn(packing->plan, origin, error);
}

static bool ask_for_raw(fm_packing *packing, fm_input *input, fm_error *error)
{
    if (!fm_parquet_plan_has_own_rows(packing->plan) || input->skips_bad) {
        return true;
    }
    const fm_shredding *shredding = fm_parquet_plan_settle(packing->plan, error);
    if (shredding != NULL) {
        packing->raw_root = shredding->schema->root;
        input->raw_rows_for = packing;
        input->doubts_lone_record = false;
    }
    return shredding != NULL;
}

static bool is_settled(const fm_packing *packing)
{
    return fm_parquet_plan_is_settled(packing->plan);
}

static bool show(fm_packing *packing, fm_span lines, fm_record_place place, fm_error *error)
{
    return fm_parquet_plan_see(packing->plan, lines, place, error);
}

static void drop(fm_packer *packer)
{
    if (packer != NULL) {
        fm_parquet_writer_close(packer->writer);
        fm_spool_free(&packer->aside);
        free(packer);
    }
}

static bool open_writer(fm_packer *packer, fm_error *error)
{
    packer->writer = fm_parquet_writer_open(packer->plan, packer->sink, error);
    return packer->writer != NULL;
}

static fm_packer *begin(fm_packing *packing, fm_sink *sink, fm_error *error)
{
    if (isatty(sink->descriptor)) {
        fm_fail_usage(error, "Parquet is not text, so it is not written to a terminal; use -o");
        return NULL;
    }
    fm_packer *packer = malloc(sizeof *packer);
    if (packer == NULL) {
        fm_fail_memory(error);
        return NULL;
    }
    *packer =
        (fm_packer){.plan = packing->plan,
                    .sink = sink,
                    .aside = {MEMORY, .scratch.folder =
                                          fm_parquet_plan_settings(packing->plan)->scratch_folder}};
    if ((packing->showing == FM_SHOWS_FIRST || is_settled(packing)) &&
        !open_writer(packer, error)) {
        drop(packer);
        return NULL;
    }
    return packer;
}

static bool put_aside(fm_packer *packer, fm_span lines, fm_error *error)
{
    const fm_span parts[] = {lines, {"\n", lines.data[lines.size - 1] != '\n'}};
    return fm_spool_add_frame(&packer->aside, parts, FM_COUNT(parts), error);
}

static bool put(fm_packer *packer, fm_span lines, fm_record_place place, fm_error *error)
{
    return packer->writer != NULL ? fm_parquet_write(packer->writer, lines, error)
                                  : fm_parquet_plan_see(packer->plan, lines, place, error) &&
                                        put_aside(packer, lines, error);
}

static bool write_stored(fm_packer *packer, fm_error *error)
{
    bool ok = true;
    for (fm_span lines; ok && packer->aside.next < fm_spool_size(&packer->aside);) {
        ok = fm_spool_next_frame(&packer->aside, &lines, error) &&
             fm_parquet_write(packer->writer, lines, error);
    }
    fm_spool_free(&packer->aside);
    return ok;
}

static bool end(fm_packer *packer, fm_error *error)
{
    return (packer->writer != NULL ||
            (open_writer(packer, error) && write_stored(packer, error))) &&
           fm_parquet_writer_finish(packer->writer, error);
}

static bool catch_up(fm_packing *packing, fm_packer *packer, fm_error *error)
{
    return fm_parquet_plan_catch_up(packing->plan, error) &&
           (packer == NULL || packer->writer == NULL ||
            fm_parquet_writer_catch_up(packer->writer, error));
}

const fm_packing_methods fm_parquet_packing = {open_packing,
                                               learn,
                                               is_settled,
                                               show,
                                               close_packing,
                                               begin,
                                               put,
                                               end,
                                               drop,
                                               .ask_for_raw = ask_for_raw,
                                               .catch_up = catch_up};
