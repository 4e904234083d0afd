#include "format/parquet/claims/keys.h"

#include "format/parquet/claims/arrow.h"
#include "format/parquet/claims/json_key.h"

static const fm_json_key *const json_keys[] = {&fm_features_key, &fm_geo_key, &fm_pandas_key};

/* These describe all columns or none. */
static const char whole_schemas[] = FM_ARROW_KEY " org.apache.spark.sql.parquet.row.metadata "
                                                 "parquet.avro.schema avro.schema iceberg.schema";

void fm_claim_add_name(fm_buffer *out, fm_span name)
{
    fm_json_separate(out);
    fm_json_add_string(out, name);
}

void fm_claim_add_others(fm_buffer *out, const fm_json *object, const char *const *names)
{
    fm_buffer_add_byte(out, '{');
    for (const fm_json *key = object == NULL ? NULL : object + 1;
         key != NULL && key < fm_json_after(object); key = fm_json_after(key + 1)) {
        const char *const *name = names;
        while (*name != NULL && !fm_json_string_is(key, fm_span_of(*name))) {
            name++;
        }
        if (*name == NULL) {
            fm_json_separate(out);
            fm_buffer_add_span(out, fm_span_between(key->text, key[1].text + key[1].size));
        }
    }
}

/* Text that is no JSON object gives NULL, and is no error. */
static bool parse(fm_scanner *scanner, fm_span text, const fm_json **object, fm_error *error)
{
    const fm_json *value = text.size == 0 ? NULL : fm_json_parse(scanner, text, error);
    *object = fm_json_is(value, FM_JSON_OBJECT) ? value : NULL;
    return value != NULL || text.size == 0 || !fm_error_is_memory(error);
}

static bool end_work(fm_key_work *work, fm_scanner *scanner, bool done)
{
    done = done && fm_buffer_check(&work->out, work->error) &&
           fm_buffer_check(&work->name, work->error);
    fm_buffer_free(&work->out);
    fm_buffer_free(&work->name);
    fm_scanner_free(&work->scanner);
    fm_scanner_free(scanner);
    return done;
}

bool fm_parquet_read_claims(fm_parquet_schema *schema, uint64_t row_count, fm_error *error)
{
    fm_key_work work = {.schema = schema, .row_count = row_count, .error = error};
    fm_scanner scanner = {0};
    bool done = fm_arrow_read(schema, error);
    for (size_t i = 0; done && i < FM_COUNT(json_keys); i++) {
        const fm_json *object = NULL;
        done = parse(&scanner, fm_parquet_find_key(schema, json_keys[i]->name), &object, error) &&
               (object == NULL || json_keys[i]->read(&work, object));
    }
    return end_work(&work, &scanner, done);
}

bool fm_parquet_merge_keys(fm_parquet_schema *model, const fm_parquet_schema *later,
                           fm_error *error)
{
    bool done = true;
    for (size_t i = 0; done && i <= FM_COUNT(json_keys); i++) {
        const char *name = i < FM_COUNT(json_keys) ? json_keys[i]->name : FM_ARROW_KEY;
        const fm_parquet_key key = {fm_span_of(name), fm_parquet_find_key(later, name)};
        const fm_span known = fm_parquet_find_key(model, name);
        if (known.data == NULL && key.value.data != NULL) {
            done = fm_parquet_add_key(model, key, error);
            fm_parquet_touch(model->root);
        } else if (known.data != NULL && strcmp(name, fm_geo_key.name) == 0) {
            fm_parquet_touch(model->root); /* it has the bounds of one file's rows */
        }
    }
    return done;
}

static bool carry_changed(fm_key_work *work, fm_scanner *scanner, fm_parquet_key key)
{
    if (fm_span_is_among(key.name, whole_schemas)) {
        return true;
    }
    for (size_t i = 0; i < FM_COUNT(json_keys); i++) {
        const fm_json *object = NULL;
        if (fm_span_is(key.name, json_keys[i]->name)) {
            fm_buffer_clear(&work->out);
            if (!parse(scanner, key.value, &object, work->error) ||
                (object != NULL && !json_keys[i]->write(work, object))) {
                return false;
            }
            key.value = fm_buffer_span(&work->out);
            return key.value.size == 0 || fm_parquet_add_key(work->schema, key, work->error);
        }
    }
    return fm_parquet_add_key(work->schema, key, work->error);
}

bool fm_parquet_carry_keys(fm_parquet_schema *schema, const fm_parquet_schema *model,
                           fm_row_history rows, fm_error *error)
{
    fm_key_work work = {.schema = schema, .rows = rows, .error = error};
    fm_scanner scanner = {0};
    bool changed = schema->root->changed;
    bool done = true;
    for (size_t i = 0; done && i < FM_COUNT(json_keys); i++) {
        const fm_json_key *key = json_keys[i];
        const fm_json *object = NULL;
        done = parse(&scanner, fm_parquet_find_key(model, key->name), &object, error);
        changed |= object != NULL && key->is_stale != NULL && key->is_stale(&work, object);
    }
    for (size_t i = 0; done && i < model->key_count; i++) {
        done = changed ? carry_changed(&work, &scanner, model->keys[i])
                       : fm_parquet_add_key(schema, model->keys[i], error);
    }
    return end_work(&work, &scanner, done) &&
           (!changed || fm_parquet_find_key(model, FM_ARROW_KEY).data == NULL ||
            fm_arrow_write(schema, error));
}
