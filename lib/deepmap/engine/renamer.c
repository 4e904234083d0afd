#include "deepmap/engine/renamer.h"

#include <stdlib.h>

enum {
    MOST_REMEMBERED = 4 << 10,
    MOST_REMEMBERED_BYTES = 256 << 10,
};

struct fm_renaming {
    fm_span text;
    size_t name;
    size_t next; /* the key that came after it last time */
};

struct fm_name_use {
    uint64_t object;
    const fm_json *key;
};

bool fm_renamer_start(fm_job *job, fm_rename *rename, void *context, fm_error *error)
{
    job->renamer = malloc(sizeof *job->renamer);
    if (job->renamer == NULL) {
        return fm_fail_memory(error);
    }
    *job->renamer = (fm_renamer){.rename = rename, .context = context};
    return true;
}

static void forget(fm_renamer *renamer)
{
    fm_table_free(&renamer->keys);
    fm_table_free(&renamer->names);
    fm_arena_free(&renamer->texts);
    renamer->last = 0;
}

static bool work_out(fm_job *job, const fm_json *key, struct fm_renaming *renaming, fm_error *error)
{
    fm_renamer *renamer = job->renamer;
    const fm_span old = fm_json_string(key, &job->decoded);
    fm_buffer_clear(&job->scratch);
    renamer->rename(renamer->context, old, &job->scratch);
    const fm_span name = fm_buffer_span(&job->scratch);
    if (!FM_RESERVE(renamer->uses, renamer->use_capacity, renamer->names.count + 1)) {
        return fm_fail_memory(error);
    }
    renamer->uses[renamer->names.count] = (struct fm_name_use){0};
    *renaming = (struct fm_renaming){0};
    if (!fm_span_equal(name, old)) {
        fm_buffer_clear(&renamer->text);
        fm_json_add_string(&renamer->text, name);
        renaming->text = (fm_span){fm_arena_copy(&renamer->texts, fm_buffer_span(&renamer->text)),
                                   renamer->text.size};
        if (renaming->text.data == NULL || renamer->text.failed) {
            return fm_fail_memory(error);
        }
    }
    return fm_table_add(&renamer->names, name, &renaming->name, error);
}

static bool look_up(fm_job *job, const fm_json *key, size_t *number, fm_error *error)
{
    fm_renamer *renamer = job->renamer;
    const size_t known = renamer->keys.count;
    if (!FM_MAKE_ROOM(renamer->renamings, renamer->renaming_capacity, known + 1, error) ||
        !fm_table_add(&renamer->keys, fm_json_text(key), number, error) ||
        (*number == known && !work_out(job, key, &renamer->renamings[known], error))) {
        return false;
    }
    renamer->renamings[renamer->last].next = *number;
    return true;
}

bool fm_renamer_plan(fm_job *job, const fm_json *object, fm_error *error)
{
    fm_renamer *renamer = job->renamer;
    if (renamer->plan_count == 0 && (renamer->keys.count > MOST_REMEMBERED ||
                                     renamer->keys.arena.size > MOST_REMEMBERED_BYTES)) {
        forget(renamer);
    }
    if (!FM_RESERVE(renamer->plan, renamer->plan_capacity, renamer->plan_count + object->count)) {
        return fm_fail_memory(error);
    }
    const uint64_t serial = ++renamer->objects;
    FM_JSON_EACH_KEY(key, object) {
        size_t number = renamer->keys.count == 0 ? FM_NONE : renamer->renamings[renamer->last].next;
        if ((number == FM_NONE ||
             !fm_span_equal_short(renamer->keys.keys[number], fm_json_text(key))) &&
            !look_up(job, key, &number, error)) {
            return false;
        }
        const struct fm_renaming *renaming = &renamer->renamings[number];
        struct fm_name_use *use = &renamer->uses[renaming->name];
        if (use->object == serial && !fm_json_same_string(use->key, key)) {
            return fm_fail(error,
                           "at %s: the keys %s and %s would both be \"%s\"; rename or drop one",
                           fm_job_path(job, object).text, fm_show_value(use->key).text,
                           fm_show_value(key).text, FM_SHOW(renamer->names.keys[renaming->name]));
        }
        *use = (struct fm_name_use){serial, key};
        renamer->plan[renamer->plan_count++] = renaming->text;
        renamer->last = number;
    }
    return true;
}

void fm_renamer_free(fm_renamer *renamer)
{
    if (renamer != NULL) {
        forget(renamer);
        free(renamer->plan);
        free(renamer->renamings);
        free(renamer->uses);
        fm_buffer_free(&renamer->text);
        free(renamer);
    }
}
