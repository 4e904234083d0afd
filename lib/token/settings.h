/*
 * Reading the members of a tokenizer.json. A member that is null counts as missing.
 *
 * After a fault, each call gives a harmless value and the first error is kept. So read all that a
 * component needs, and then return fm_token_file_ok.
 */
#ifndef FM_TOKEN_SETTINGS_H
#define FM_TOKEN_SETTINGS_H

#include "base/arena.h"
#include "json/value.h"

enum {
    FM_TOKEN_ID_LIMIT = (1 << 21) - 1, /* every id is below this */
    FM_NO_TOKEN = FM_TOKEN_ID_LIMIT,
    FM_TOKEN_MOST_STEPS = 32, /* of a normaliser, a pre-tokeniser or a decoder */
};

typedef struct {
    fm_arena *arena; /* holds the texts that are read */
    fm_buffer scratch;
    fm_error *error;
    bool failed;
} fm_token_file;

static inline bool fm_token_file_ok(const fm_token_file *file)
{
    return !file->failed;
}

/* Records a fault, unless there is one already. Always false. */
bool fm_token_file_fail(fm_token_file *file, const char *format, ...) FM_PRINTF(2, 3);

/* Fails for something valid that we cannot do exactly. */
bool fm_token_file_refuse(fm_token_file *file, const char *what, fm_span name);

/* Zeroed memory in the arena, or NULL. */
void *fm_token_allocate(fm_token_file *file, size_t size);

/* A copy in the arena, with a NUL after it. The text may lie in the scratch, which is checked. */
fm_span fm_token_keep(fm_token_file *file, fm_span text);

/* A member that must be there, with this type; else NULL. */
const fm_json *fm_token_setting_of(fm_token_file *file, const fm_json *object, const char *key,
                                   fm_json_type type);

bool fm_token_flag(fm_token_file *file, const fm_json *object, const char *key, bool otherwise);

/* Lasts as long as the arena. If `otherwise` is NULL, the member must be there. */
fm_span fm_token_text(fm_token_file *file, const fm_json *object, const char *key,
                      const char *otherwise);

/* A text of exactly one character. */
fm_span fm_token_letter(fm_token_file *file, const fm_json *object, const char *key);

size_t fm_token_count(fm_token_file *file, const fm_json *object, const char *key);

/* `node` may be NULL, which is a fault. */
uint32_t fm_token_id(fm_token_file *file, const fm_json *node);

typedef bool fm_token_step_reader(void *list, fm_token_file *file, const fm_json *step,
                                  fm_span type);

/*
 * Calls `read` for a component, or for each one in it if it is a Sequence, whose list is under
 * `key`. A NULL component has none.
 */
bool fm_token_read_steps(fm_token_file *file, const fm_json *component, const char *key,
                         fm_token_step_reader *read, void *list);

/* Fails unless `more` steps fit after `count`. */
bool fm_token_steps_fit(fm_token_file *file, size_t count, size_t more);

#endif
