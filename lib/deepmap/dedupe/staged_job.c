/* A dedupe job across machines: what its tasks must agree on, and the running of one. */
#include "deepmap/dedupe/dedupe.h"

static json_t *describe_texts(const char *const *texts, size_t count)
{
    json_t *array = count == 0 ? json_null() : json_array();
    for (size_t i = 0; array != NULL && i < count; i++) {
        if (json_array_append_new(array, fm_stage_text(texts[i])) != 0) {
            json_decref(array);
            array = NULL;
        }
    }
    return array;
}

static json_t *describe_options(const fm_deepmap_options *options, const fm_identity_settings *own,
                                const fm_table_settings *table, const fm_destination *destination)
{
    const fm_packing_settings *packing = &destination->packing;
    const struct {
        const char *name;
        json_t *value;
    } members[] = {
        {"by", describe_texts(own->by.items, own->by.count)},
        {"at", describe_texts(options->at.items, options->at.count)},
        {"words", json_boolean(own->words)},
        {"near", json_boolean(own->near)},
        {"fold-digits", json_boolean(own->fold_digits)},
        {"lines", json_boolean(own->lines)},
        {"min-length",
         own->min_length == 0 ? json_null() : json_integer((json_int_t)own->min_length)},
        {"ngram", json_integer((json_int_t)own->ngram)},
        {"bands", json_integer((json_int_t)own->bands)},
        {"band-size", json_integer((json_int_t)own->band_size)},
        {"rejects", fm_stage_text(options->rejects)},
        {"report", fm_stage_text(options->report)},
        {"verbatim", json_boolean(options->verbatim)},
        {"numbers", json_boolean(table->numbers)},
        {"decimal-comma", json_boolean(table->decimal_comma)},
        {"null", describe_texts(table->nulls, table->null_count)},
        {"columns", fm_stage_text(destination->columns)},
        {"types-from", fm_stage_text(packing->types_from)},
        {"json-column", describe_texts(packing->json_columns, packing->json_column_count)},
        {"pretty", json_boolean(destination->pretty)},
        {"spreadsheet", json_boolean(destination->spreadsheet)},
    };
    json_t *object = json_object();
    bool ok = true;
    for (size_t i = 0; i < FM_COUNT(members); i++) {
        ok &= json_object_set_new(object, members[i].name, members[i].value) == 0;
    }
    if (!ok) {
        json_decref(object);
    }
    return ok ? object : NULL;
}

/* What a later stage would refuse is refused by every task, and before the job is recorded. */
static bool check_options(const fm_deepmap_options *options, const fm_identity_settings *own,
                          const fm_destination *destination, fm_error *error)
{
    fm_identity identity = {0};
    fm_encoder encoder = {0};
    bool ok = fm_identity_open(&identity, own, error) &&
              (destination->path == NULL || fm_encoder_open(&encoder, destination, error));
    for (size_t i = 0; ok && i < options->at.count; i++) {
        fm_field selector = {0};
        ok = fm_field_parse(&selector, options->at.items[i], error);
        fm_field_free(&selector);
    }
    fm_identity_close(&identity);
    fm_encoder_free(&encoder);
    return ok;
}

bool fm_dedupe_stage(const fm_deepmap_options *given, fm_identity_settings *own,
                     const fm_input *input, const fm_destination *destination,
                     const fm_stage_task *task, fm_error *error)
{
    fm_deepmap_options chosen = *given;
    const fm_deepmap_options *options = &chosen;
    const fm_deepmap_verb *verb = fm_dedupe_choose(&chosen, own);
    fm_identity_settle(own);
    const fm_dedupe_job job = {options, own, destination};
    fm_staged_job staged = {
        .input = *input,
        .outputs = {{"-o", destination->path},
                    [FM_DEDUPE_REJECTS] = {"--rejects", options->rejects},
                    [FM_DEDUPE_REPORT] = {"--report", options->report}},
        .output_format = destination->format,
        .options = describe_options(options, own, &input->table, destination),
        /* Only whole records, compared exactly, have the same fingerprints in every folder. */
        .is_revised = own->near || own->words || own->by.count + options->at.count > 0,
        .exchange_memory = options->memory / 4,
        .context = &job,
    };
    /* It took a .json file's array for one record. */
    for (size_t i = 0; i < input->path_count; i++) {
        staged.is_revised |= fm_format_of_name(input->paths[i]) == FM_FORMAT_JSON;
    }
    const bool ok = fm_deepmap_shape_input(verb, options, destination, &staged.input, error) &&
                    check_options(options, own, destination, error) &&
                    fm_run_task(&fm_dedupe_stages, &staged, task, error);
    json_decref(staged.options);
    return ok;
}
