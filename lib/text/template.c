#include "text/template.h"

#include "text/number.h"

#include <inttypes.h>
#include <limits.h>

static const char *const slot_names[FM_SLOT_COUNT] = {"{n}", "{split}", "{fold}", "{key}"};

typedef struct {
    fm_slot slot; /* FM_SLOT_COUNT for a literal byte */
    char byte;
    bool stray; /* a brace that is neither doubled nor part of a slot */
} template_part;

static template_part take_part(const char **text)
{
    for (fm_slot slot = 0; slot < FM_SLOT_COUNT; slot++) {
        const size_t size = strlen(slot_names[slot]);
        if (strncmp(*text, slot_names[slot], size) == 0) {
            *text += size;
            return (template_part){.slot = slot};
        }
    }
    const char byte = **text;
    const bool brace = byte == '{' || byte == '}';
    const bool doubled = brace && (*text)[1] == byte;
    *text += 1 + doubled;
    return (template_part){FM_SLOT_COUNT, byte, brace && !doubled};
}

const char *fm_slot_name(fm_slot slot)
{
    return slot_names[slot];
}

bool fm_template_parse(fm_template *template, const char *text, fm_error *error)
{
    *template = (fm_template){.text = text};
    for (const char *at = text; *at != '\0';) {
        const template_part part = take_part(&at);
        if (part.stray) {
            return fm_fail_usage(error,
                                 "cannot read the template at '%s'; it may hold {n}, {split}, "
                                 "{fold} and {key}, and {{ or }} for a brace",
                                 FM_SHOW_TEXT(at - 1));
        }
        if (part.slot != FM_SLOT_COUNT) {
            template->has[part.slot] = true;
        }
    }
    return true;
}

static void add_encoded(fm_buffer *name, fm_span value)
{
    for (size_t i = 0; i < value.size; i++) {
        const char byte = value.data[i];
        if (fm_is_letter(byte) || fm_is_digit(byte) || fm_is_one_of(byte, i > 0 ? "-_~." : "-_~")) {
            fm_buffer_add_byte(name, byte);
        } else {
            fm_buffer_add_format(name, "%%%02X", (uint8_t)byte);
        }
    }
}

void fm_template_fill(const fm_template *template, const fm_slot_values *values, fm_buffer *name)
{
    for (const char *at = template->text; *at != '\0';) {
        const template_part part = take_part(&at);
        switch (part.slot) {
        case FM_SLOT_NUMBER:
            fm_buffer_add_format(name, "%05" PRIu64, values->number);
            break;
        case FM_SLOT_SPLIT:
            add_encoded(name, values->split);
            break;
        case FM_SLOT_FOLD:
            fm_add_unsigned(name, values->fold);
            break;
        case FM_SLOT_KEY:
            add_encoded(name, values->key);
            break;
        case FM_SLOT_COUNT:
            fm_buffer_add_byte(name, part.byte);
            break;
        }
    }
}

void fm_template_glob(const fm_template *template, fm_slot slot, const char *glob,
                      fm_buffer *pattern)
{
    for (const char *at = template->text; *at != '\0';) {
        const template_part part = take_part(&at);
        if (part.slot != FM_SLOT_COUNT) {
            fm_buffer_add_text(pattern, part.slot == slot ? glob : "*");
            continue;
        }
        if (strchr("*?[]\\", part.byte) != NULL) {
            fm_buffer_add_byte(pattern, '\\');
        }
        fm_buffer_add_byte(pattern, part.byte);
    }
}

static bool part_takes(template_part part, char byte)
{
    if (part.slot == FM_SLOT_COUNT) {
        return byte == part.byte;
    }
    return part.slot == FM_SLOT_NUMBER || part.slot == FM_SLOT_FOLD ? fm_is_digit(byte)
                                                                    : byte != '/';
}

/* reached[i] says that the parts so far can give the first i bytes, which avoids backtracking. */
bool fm_template_fits(const fm_template *template, fm_span name)
{
    bool reached[PATH_MAX] = {true};
    if (name.size >= FM_COUNT(reached)) {
        return false;
    }
    for (const char *at = template->text; *at != '\0';) {
        const template_part part = take_part(&at);
        bool before = reached[0];
        reached[0] = false;
        for (size_t i = 0; i < name.size; i++) {
            const bool can_start = before || (part.slot != FM_SLOT_COUNT && reached[i]);
            before = reached[i + 1];
            reached[i + 1] = can_start && part_takes(part, name.data[i]);
        }
    }
    return reached[name.size];
}
