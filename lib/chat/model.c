/* Reads a model's folder, in each of the layouts that transformers has saved. */
#include "chat/model.h"

#include "io/source.h"
#include "json/scan.h"

#include <stdlib.h>

enum {
    LARGEST_FILE = 64 << 20, /* tokenizer_config.json can list every added token */
};

typedef struct {
    fm_chat_model *model;
    fm_span folder;
    fm_buffer text;
    fm_scanner scanner;
    fm_error *error;
} loader;

/* A copy that lasts as long as the model, or NULL. */
static const char *keep_text(loader *load)
{
    const char *copy = fm_arena_copy(&load->model->arena, fm_buffer_span(&load->text));
    return (copy != NULL && !load->text.failed) || fm_fail_memory(load->error) ? copy : NULL;
}

/* `path` becomes NULL if the folder has no such file. */
static bool find_file(loader *load, const char *name, const char **path)
{
    fm_buffer_clear(&load->text);
    fm_buffer_add_format(&load->text, "%.*s/%s", (int)load->folder.size, load->folder.data, name);
    const char *copy = keep_text(load);
    struct stat status;
    *path = copy != NULL && lstat(copy, &status) == 0 ? copy : NULL;
    return copy != NULL;
}

static bool read_text(loader *load, const char *path, fm_span *text)
{
    fm_buffer_clear(&load->text);
    if (!fm_read_file(path, LARGEST_FILE, &load->text, load->error)) {
        return false;
    }
    *text = (fm_span){keep_text(load), load->text.size};
    return text->data != NULL;
}

static bool parse(loader *load, fm_span text, bool drops_nulls, fm_jinja_value *value)
{
    const fm_jinja_import import = {&load->model->arena, &load->text, 0, drops_nulls};
    return fm_json_parse(&load->scanner, text, load->error) != NULL &&
           (fm_jinja_from_json(&import, load->scanner.nodes, value) || fm_fail_memory(load->error));
}

/* A file that is not there counts as empty. */
static bool read_settings(loader *load, const char *name, fm_jinja_value *settings,
                          const char **path)
{
    fm_span text;
    *settings = fm_jinja_dict(NULL, 0);
    if (!find_file(load, name, path)) {
        return false;
    }
    if (*path != NULL && (!read_text(load, *path, &text) || !parse(load, text, true, settings) ||
                          (settings->kind != FM_JINJA_DICT &&
                           !fm_fail(load->error, "the file must be a JSON object")))) {
        return fm_failed_at(load->error, *path, 1);
    }
    return true;
}

static fm_jinja_value member(fm_jinja_value dict, const char *key)
{
    const fm_jinja_value *value = fm_jinja_find(dict, fm_span_of(key));
    return value == NULL ? (fm_jinja_value){0} : *value;
}

static bool compile(loader *load, fm_span source, const char *name, fm_chat_template *template)
{
    template->name = name;
    template->jinja = fm_jinja_compile(source, load->error);
    return template->jinja != NULL || fm_failed_at(load->error, name, load->error->line > 0);
}

/* `path` may be NULL. */
static bool compile_file(loader *load, const char *path, fm_chat_template *template)
{
    fm_span source;
    return path == NULL ||
           (read_text(load, path, &source) && compile(load, source, path, template));
}

/* `given` is a template, or a list or a dict of named ones. */
static bool compile_named(loader *load, fm_jinja_value given, const char *path, const char *wanted,
                          fm_chat_template *template)
{
    fm_jinja_value source = template == &load->model->plain && given.kind == FM_JINJA_STRING
                                ? given
                                : member(given, wanted);
    for (size_t i = 0; given.kind == FM_JINJA_LIST && i < given.size; i++) {
        const fm_jinja_value name = member(given.items[i], "name");
        if (name.kind == FM_JINJA_STRING && fm_span_is(fm_jinja_span(name), wanted)) {
            source = member(given.items[i], "template");
        }
    }
    if (source.kind != FM_JINJA_STRING) {
        return true;
    }
    fm_buffer_clear(&load->text);
    fm_buffer_add_format(&load->text, "the template in %s", path);
    const char *name = keep_text(load);
    return name != NULL && compile(load, fm_jinja_span(source), name, template);
}

static bool read_templates(loader *load, fm_jinja_value settings, const char *settings_path)
{
    fm_chat_model *model = load->model;
    const char *path = NULL;
    if (model->options.template_path != NULL) {
        return compile_file(load, model->options.template_path, &model->plain);
    }
    if (!find_file(load, "chat_template.jinja", &path)) {
        return false;
    }
    if (path != NULL) {
        return compile_file(load, path, &model->plain) &&
               find_file(load, "additional_chat_templates/tool_use.jinja", &path) &&
               compile_file(load, path, &model->with_tools);
    }
    if (member(settings, "chat_template").kind == FM_JINJA_MISSING &&
        !read_settings(load, "chat_template.json", &settings, &settings_path)) {
        return false;
    }
    const fm_jinja_value given = member(settings, "chat_template");
    return compile_named(load, given, settings_path, "default", &model->plain) &&
           compile_named(load, given, settings_path, "tool_use", &model->with_tools) &&
           (model->plain.jinja != NULL ||
            fm_fail_at(load->error, model->options.folder, 0,
                       "there is no %s in chat_template.jinja or tokenizer_config.json; give one "
                       "with --template FILE",
                       given.kind == FM_JINJA_MISSING ? "chat template"
                                                      : "template called 'default'"));
}

static bool add_variable(loader *load, fm_jinja_value name, fm_jinja_value value)
{
    fm_chat_model *model = load->model;
    return FM_APPEND(model->variables, model->variable_count, model->variable_capacity, load->error,
                     (fm_jinja_member){name, value});
}

static bool add_stop(loader *load, fm_span text, uint32_t id)
{
    fm_chat_model *model = load->model;
    for (size_t i = 0; i < model->stop_count; i++) {
        if (model->stops[i].id == id) {
            return true;
        }
    }
    return FM_APPEND(model->stops, model->stop_count, model->stop_capacity, load->error,
                     (fm_chat_token){text, id}) &&
           fm_token_ids_add(&model->guarded, id, load->error);
}

/* Members such as "bos_token", which are a string or have one in "content". */
static bool add_token_names(loader *load, fm_jinja_value settings)
{
    for (size_t i = 0; settings.kind == FM_JINJA_DICT && i < settings.size; i++) {
        const fm_jinja_member *given = &settings.members[i];
        const fm_jinja_value text =
            given->value.kind == FM_JINJA_DICT ? member(given->value, "content") : given->value;
        if (fm_span_ends_with(fm_jinja_span(given->key), "_token") &&
            text.kind == FM_JINJA_STRING && !add_variable(load, given->key, text)) {
            return false;
        }
    }
    return true;
}

static bool add_declared_stops(loader *load)
{
    const fm_chat_model *model = load->model;
    fm_jinja_value settings;
    const char *path = NULL;
    bool ok = read_settings(load, "generation_config.json", &settings, &path);
    uint32_t id = 0;
    for (size_t i = 0; ok && i < model->variable_count; i++) {
        const fm_span name = fm_jinja_span(model->variables[i].key);
        const fm_span text = fm_jinja_span(model->variables[i].value);
        if ((fm_span_is(name, "eos_token") || fm_span_is(name, "eot_token")) && text.size > 0 &&
            fm_tokenizer_find(model->tokenizer, text, &id)) {
            ok = add_stop(load, text, id);
        }
    }
    const fm_jinja_value given = member(settings, "eos_token_id");
    const fm_jinja_value ids = given.kind == FM_JINJA_LIST ? given : fm_jinja_list(&given, 1);
    const fm_added_token *added = NULL;
    for (size_t place = 0; (added = fm_tokenizer_added(model->tokenizer, place)) != NULL; place++) {
        for (size_t i = 0; ok && i < ids.size; i++) {
            ok = ids.items[i].kind != FM_JINJA_INTEGER || ids.items[i].integer != added->id ||
                 add_stop(load, added->content, added->id);
        }
    }
    return ok;
}

static bool add_stops(loader *load)
{
    const fm_chat_options *options = &load->model->options;
    for (size_t i = 0; i < options->stop_count; i++) {
        const fm_span text = fm_span_of(options->stops[i]);
        uint32_t id = 0;
        if (text.size == 0 || !fm_tokenizer_find(load->model->tokenizer, text, &id)) {
            return fm_fail_usage(load->error, "--stop '%s' is not one token of this model",
                                 FM_SHOW(text));
        }
        if (!add_stop(load, text, id)) {
            return false;
        }
    }
    return options->stop_count > 0 || add_declared_stops(load);
}

static bool add_users_variable(loader *load, fm_span given)
{
    const fm_span name = {given.data, FM_MIN(fm_span_find(given, '='), given.size)};
    fm_jinja_value value;
    if (name.size == 0 || name.size == given.size ||
        !parse(load, fm_span_after(given, name.size + 1), false, &value)) {
        return fm_fail_usage(load->error,
                             "--var '%s' is not NAME=JSON; write enable_thinking=false, or for a "
                             "string, 'reasoning_effort=\"high\"'",
                             FM_SHOW(given));
    }
    if (fm_span_is(name, "add_generation_prompt") && load->model->options.product == FM_CHAT_TEXT &&
        value.kind == FM_JINJA_BOOLEAN) {
        load->model->ends_with_prompt = value.integer != 0;
    } else if (fm_span_is(name, "add_generation_prompt") || fm_span_is(name, "messages")) {
        return fm_fail_usage(load->error, "--var cannot set %s%s", FM_SHOW(name),
                             name.data[0] == 'a' ? ", except to true or false with --text" : "");
    }
    return add_variable(load, fm_jinja_string(name, 0), value);
}

static bool load_model(loader *load, fm_reporter *reporter)
{
    fm_chat_model *model = load->model;
    const fm_chat_options *options = &model->options;
    model->tokenizer = fm_tokenizer_open(options->folder, reporter, load->error);
    if (model->tokenizer == NULL) {
        return false;
    }
    struct stat status;
    if (stat(options->folder, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return fm_fail_at(load->error, options->folder, 0,
                          "this is a file; name the model's folder, which has its settings too");
    }
    fm_jinja_value settings;
    fm_jinja_value names = {0};
    const char *path = NULL;
    const char *names_path = NULL;
    /* transformers reads the second file only beside the older kind of settings, and it wins. */
    bool ok = read_settings(load, "tokenizer_config.json", &settings, &path) &&
              (member(settings, "added_tokens_decoder").kind != FM_JINJA_MISSING ||
               read_settings(load, "special_tokens_map.json", &names, &names_path)) &&
              read_templates(load, settings, path) && add_token_names(load, settings) &&
              add_token_names(load, member(settings, "extra_special_tokens")) &&
              add_token_names(load, names) && add_stops(load) &&
              add_variable(load, fm_jinja_literal("tools"), fm_jinja_none()) &&
              add_variable(load, fm_jinja_literal("documents"), fm_jinja_none());
    for (size_t i = 0; ok && i < options->variable_count; i++) {
        ok = add_users_variable(load, fm_span_of(options->variables[i]));
    }
    return ok &&
           (model->to_json = fm_jinja_compile(fm_span_of("{{ messages|tojson }}"), load->error)) !=
               NULL &&
           fm_chat_study(model, &model->plain, load->error) &&
           (model->with_tools.jinja == NULL ||
            fm_chat_study(model, &model->with_tools, load->error));
}

fm_chat_model *fm_chat_model_open(const fm_chat_options *options, fm_reporter *reporter,
                                  fm_error *error)
{
    loader load = {fm_allocate(1, sizeof *load.model, error), fm_span_of(options->folder),
                   .error = error};
    if (load.model == NULL) {
        return NULL;
    }
    load.model->options = *options;
    load.folder.size -= fm_span_ends_with(load.folder, "/");
    const bool ok = load_model(&load, reporter);
    fm_buffer_free(&load.text);
    fm_scanner_free(&load.scanner);
    if (!ok) {
        fm_chat_model_close(load.model);
        return NULL;
    }
    return load.model;
}

void fm_chat_model_close(fm_chat_model *model)
{
    if (model != NULL) {
        fm_tokenizer_close(model->tokenizer);
        fm_jinja_template_free(model->plain.jinja);
        fm_jinja_template_free(model->with_tools.jinja);
        fm_jinja_template_free(model->to_json);
        fm_arena_free(&model->arena);
        free(model->variables);
        free(model->stops);
        free(model->guarded.items);
        free(model);
    }
}
