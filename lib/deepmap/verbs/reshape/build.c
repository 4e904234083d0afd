/* build: a new record from a template, or more members for the record. */
#include "deepmap/engine/fields.h"
#include "deepmap/verbs/reshape/record_template.h"

typedef struct {
    fm_fields fields;
    fm_buffer members; /* for --merge */
    fm_scanner scanner;
} builder;

typedef struct {
    fm_record_template template;
    const char *fallback;
    bool merges;
} settings;

static const settings *settings_of(const fm_job *job)
{
    return job->settings;
}

static const fm_json *read_template(const fm_job *job, fm_buffer *file, fm_scanner *scanner,
                                    fm_error *error)
{
    const char *argument = job->options->argument;
    if (argument[0] != '@') {
        return fm_parse_argument(scanner, "build", argument, error);
    }
    if (!fm_read_file(argument + 1, job->limit, file, error)) {
        return NULL;
    }
    const fm_json *value = fm_json_parse(scanner, fm_buffer_span(file), error);
    if (value == NULL) {
        fm_error_locate(error, fm_source_name(argument + 1), 1);
    }
    return value;
}

static bool prepare(fm_job *job, void *room, fm_error *error)
{
    fm_record_template *template = &((settings *)room)->template;
    fm_buffer file = {0};
    fm_scanner scanner = {0};
    const fm_json *value = read_template(job, &file, &scanner, error);
    bool ok = value != NULL && fm_record_template_make(template, value, error);
    /* A template that is only a field has no text, and may give an object. */
    if (ok && settings_of(job)->merges && value->type != FM_JSON_OBJECT &&
        template->text.size > 0) {
        ok = fm_fail_usage(error, "--merge needs a template that is an object, not %s",
                           fm_show_value(value).text);
    }
    fm_scanner_free(&scanner);
    fm_buffer_free(&file);
    return ok;
}

static bool start(fm_job *job, fm_error *error)
{
    const fm_record_template *template = &settings_of(job)->template;
    const fm_texts fields = {template->fields, .count = template->names.count};
    job->sees_array =
        fm_starts_in_array(fields) || (fields.count == 1 && strcmp(fields.items[0], ".") == 0);
    return fm_fields_open(&((builder *)job->state)->fields, fields, settings_of(job)->fallback,
                          error);
}

static bool add_text_of(fm_job *job, const fm_json *node, fm_error *error)
{
    const fm_field *any = ((const builder *)job->state)->fields.items;
    const fm_json *text = node->type == FM_JSON_NULL ? any->fallback : node;
    if (text == NULL) {
        return fm_refuse(job, node, error,
                         "has no text to put into a string; --default JSON stands in for it, as in "
                         "--default '\"\"'");
    }
    if (text->type == FM_JSON_STRING) {
        fm_buffer_add_span(&job->out, fm_json_raw_string(text));
        return true;
    }
    fm_buffer_clear(&job->scratch);
    fm_json_add(&job->scratch, text);
    fm_add_escaped(&job->out, fm_buffer_span(&job->scratch));
    return true;
}

static bool fill_gaps(fm_job *job, const fm_json *const *nodes, fm_error *error)
{
    const fm_record_template *template = &settings_of(job)->template;
    const fm_span text = fm_buffer_span(&template->text);
    size_t copied = 0;
    for (size_t i = 0; i < template->gap_count && job->out.size <= job->limit; i++) {
        const fm_gap *gap = &template->gaps[i];
        fm_buffer_add(&job->out, text.data + copied, gap->offset - copied);
        copied = gap->offset;
        if (!gap->is_in_string) {
            fm_json_add(&job->out, nodes[gap->field]);
        } else if (!add_text_of(job, nodes[gap->field], error)) {
            return false;
        }
    }
    fm_buffer_add_span(&job->out, fm_span_after(text, copied));
    return fm_job_allow(job, 0, 0, error);
}

/* The value of the last member with this key, or NULL. */
static const fm_json *find_member(fm_job *job, const fm_json *object, const fm_json *key)
{
    return fm_json_index_member(&job->index, object, fm_json_string(key, &job->decoded));
}

static void add_member(fm_buffer *out, const fm_json *key, const fm_json *value)
{
    fm_buffer_add(out, ",", out->size > 1);
    fm_json_add(out, key);
    fm_buffer_add_byte(out, ':');
    fm_json_add(out, value);
}

/* Turns the members in job->out into the record with those members. */
static bool merge_into_record(fm_job *job, builder *self, fm_error *error)
{
    const fm_json *record = job->root;
    const fm_buffer built = job->out;
    job->out = self->members;
    self->members = built;
    fm_buffer_clear(&job->out);
    const fm_json *added = fm_json_parse(&self->scanner, fm_buffer_span(&built), error);
    if (added == NULL) {
        return false;
    }
    if (record->type != FM_JSON_OBJECT || added->type != FM_JSON_OBJECT) {
        return fm_fail(error, "--merge needs an object, not %s",
                       fm_show_value(record->type != FM_JSON_OBJECT ? record : added).text);
    }
    fm_buffer_add_byte(&job->out, '{');
    FM_JSON_EACH_KEY(key, record) {
        const fm_json *value = find_member(job, added, key);
        add_member(&job->out, key, value != NULL ? value : fm_json_value_of(key));
        if (value != NULL && !fm_job_allow(job, 0, 0, error)) {
            return false;
        }
    }
    FM_JSON_EACH_KEY(key, added) {
        if (find_member(job, record, key) == NULL) {
            add_member(&job->out, key, fm_json_value_of(key));
        }
    }
    fm_buffer_add_byte(&job->out, '}');
    return fm_job_allow(job, 0, 0, error);
}

static bool build(fm_job *job, fm_error *error)
{
    builder *self = job->state;
    fm_buffer_clear(&job->out);
    return fm_fields_find(&self->fields, job, error) &&
           fill_gaps(job, self->fields.nodes.items, error) &&
           (!settings_of(job)->merges || merge_into_record(job, self, error)) &&
           fm_job_emit(job, error);
}

static bool merge(fm_job *lead, fm_job *other, fm_error *error)
{
    (void)error;
    fm_fields_merge(&((builder *)lead->state)->fields, &((const builder *)other->state)->fields);
    return true;
}

static bool finish(fm_job *lead, fm_error *error)
{
    return fm_fields_check_used(&((const builder *)lead->state)->fields, lead, error);
}

static void stop(void *state)
{
    builder *self = state;
    fm_fields_free(&self->fields);
    fm_buffer_free(&self->members);
    fm_scanner_free(&self->scanner);
}

static void release(void *room)
{
    fm_record_template_free(&((settings *)room)->template);
}

static const fm_option options[] = {
    {"default", 0, "JSON", fm_option_text, offsetof(settings, fallback), "for a missing field",
     NULL},
    {"merge", 0, NULL, fm_option_flag, offsetof(settings, merges), "add the members to the record",
     NULL},
    {0},
};

const fm_deepmap_verb fm_verb_build = {
    .state_size = sizeof(builder),
    .start = start,
    .record = build,
    .finish = finish,
    .stop = stop,
    .judges_records = true,
    .settings_size = sizeof(settings),
    .options = options,
    .prepare = prepare,
    .release = release,
    .merge = merge,
    .keeps_order = true,
    .effect = FM_MOVES_VALUES,
};
