#include "modelname/files/pickle.h"

#include "base/table.h"

enum {
    OPCODE_LONG = 0x8a,
    LONGEST_NAME = 512,
    STORAGE_PREFIX = 8, /* the count of elements before each storage */
    TORCH_PICKLES = 5,  /* magic number, version, system, the object, the storages' keys */
    GLOBAL_STEP_WITHIN = 4096,
};

/* How an opcode's argument is laid out, as in Python's pickletools. */
typedef enum {
    ARGUMENT_UNKNOWN,
    ARGUMENT_NUMBER,  /* `width` bytes */
    ARGUMENT_COUNTED, /* a count in `width` bytes, then so many bytes */
    ARGUMENT_LINES,   /* `width` lines */
} argument_kind;

typedef struct {
    argument_kind kind;
    uint8_t width;
} argument_form;

typedef struct {
    fm_file_window *window;
    argument_form forms[UINT8_MAX + 1];
    uint64_t at;
    uint8_t opcode;
    uint64_t number;  /* the argument, or its size if it is text */
    uint64_t text_at; /* where such a text starts */
} pickle_reader;

static void start_reader(pickle_reader *reader, fm_file_window *window, uint64_t at)
{
    static const struct {
        const char *opcodes;
        argument_form form;
    } groups[] = {
        {"().012NQRabdelostu]}\x81\x85\x86\x87\x88\x89\x8f\x90\x91\x92\x93\x94\x97\x98",
         {ARGUMENT_NUMBER, 0}},
        {"Khq\x80\x82", {ARGUMENT_NUMBER, 1}},
        {"M\x83", {ARGUMENT_NUMBER, 2}},
        {"Jjr\x84", {ARGUMENT_NUMBER, 4}},
        {"G\x95", {ARGUMENT_NUMBER, 8}},
        {"CU\x8a\x8c", {ARGUMENT_COUNTED, 1}},
        {"BTX\x8b", {ARGUMENT_COUNTED, 4}},
        {"\x8d\x8e\x96", {ARGUMENT_COUNTED, 8}},
        {"I", {ARGUMENT_LINES, 1}},
        {"ci", {ARGUMENT_LINES, 2}},
    };
    *reader = (pickle_reader){.window = window, .at = at};
    for (size_t i = 0; i < FM_COUNT(groups); i++) {
        for (const char *opcode = groups[i].opcodes; *opcode != '\0'; opcode++) {
            reader->forms[(uint8_t)*opcode] = groups[i].form;
        }
    }
}

typedef enum {
    READ_INSTRUCTION,
    READ_PAST_END,
    READ_OTHER_DATA,
} read_result;

static read_result read_lines(pickle_reader *reader, size_t count)
{
    const fm_span text = fm_file_window_at(reader->window, reader->at, LONGEST_NAME);
    size_t size = 0;
    while (count > 0 && size < text.size) {
        count -= text.data[size++] == '\n';
    }
    reader->text_at = reader->at;
    reader->number = size;
    reader->at += size;
    return count == 0 ? READ_INSTRUCTION : size < LONGEST_NAME ? READ_PAST_END : READ_OTHER_DATA;
}

static read_result read_instruction(pickle_reader *reader)
{
    uint64_t opcode = 0;
    if (!fm_file_window_number(reader->window, reader->at++, 1, &opcode)) {
        return READ_PAST_END;
    }
    reader->opcode = (uint8_t)opcode;
    const argument_form form = reader->forms[opcode];
    if (form.kind == ARGUMENT_UNKNOWN) {
        return READ_OTHER_DATA;
    }
    if (form.kind == ARGUMENT_LINES) {
        return read_lines(reader, form.width);
    }
    if (!fm_file_window_number(reader->window, reader->at, form.width, &reader->number)) {
        return READ_PAST_END;
    }
    reader->at += form.width;
    if (form.kind == ARGUMENT_COUNTED) {
        if (reader->number > reader->window->size - reader->at) {
            return READ_PAST_END;
        }
        reader->text_at = reader->at;
        reader->at += reader->number;
    }
    return READ_INSTRUCTION;
}

static bool opcode_is_in(const pickle_reader *reader, const char *opcodes)
{
    return fm_is_one_of((char)reader->opcode, opcodes);
}

/* The instruction's text if it is as short as a name, or else nothing. */
static fm_span name_of(pickle_reader *reader)
{
    return reader->forms[reader->opcode].kind > ARGUMENT_NUMBER && reader->number <= LONGEST_NAME
               ? fm_file_window_at(reader->window, reader->text_at, (size_t)reader->number)
               : fm_span_of("");
}

static bool read_integer(pickle_reader *reader, uint64_t *value)
{
    if (opcode_is_in(reader, "KMJ")) {
        *value = reader->number;
        return true;
    }
    return reader->opcode == OPCODE_LONG && reader->number <= sizeof *value &&
           fm_file_window_number(reader->window, reader->text_at, (size_t)reader->number, value);
}

/*
 * Without its zip archive, torch.save writes the tensors' storages after the pickles, which refer
 * to each as ("storage", class, key, device, count of elements, None).
 */
typedef struct {
    struct {
        uint64_t slot;
        uint8_t width;
    } classes[32]; /* that the pickle has memoized */
    size_t class_count;
    uint8_t width; /* of an element of the storage being described, or 0 */
    bool names_class;
    bool is_new;
    fm_table keys;
    uint64_t bytes;
} storage_tally;

/* The smallest width stands in for a class that is not known. */
static uint8_t element_width(fm_span name)
{
    static const struct {
        const char *start;
        uint8_t width;
    } widths[] = {{"torch\nFloatS", 4}, {"torch\nHalf", 2},     {"torch\nBFloat16", 2},
                  {"torch\nDouble", 8}, {"torch\nLong", 8},     {"torch\nInt", 4},
                  {"torch\nShort", 2},  {"torch\nComplexF", 8}, {"torch\nComplexD", 16},
                  {"torch", 1}};
    for (size_t i = 0; fm_span_ends_with(name, "Storage\n") && i < FM_COUNT(widths); i++) {
        if (fm_span_starts_with(name, widths[i].start)) {
            return widths[i].width;
        }
    }
    return 0;
}

static bool tally_storage(storage_tally *tally, pickle_reader *reader, fm_error *error)
{
    const bool follows_class = tally->names_class;
    uint64_t count = 0;
    tally->names_class = false;
    if (reader->opcode == 'c') {
        tally->width = element_width(name_of(reader));
        tally->names_class = tally->width != 0;
    } else if (opcode_is_in(reader, "qr")) {
        if (follows_class && tally->class_count < FM_COUNT(tally->classes)) {
            tally->classes[tally->class_count].slot = reader->number;
            tally->classes[tally->class_count++].width = tally->width;
        }
    } else if (opcode_is_in(reader, "hj")) {
        for (size_t i = 0; i < tally->class_count; i++) {
            tally->width =
                tally->classes[i].slot == reader->number ? tally->classes[i].width : tally->width;
        }
    } else if (tally->width != 0 && opcode_is_in(reader, "XU")) {
        const fm_span key = name_of(reader);
        const size_t known = tally->keys.count;
        size_t number = 0;
        if (key.size > 0 && fm_is_digit(key.data[0]) &&
            !fm_table_add(&tally->keys, key, &number, error)) {
            return false;
        }
        tally->is_new |= tally->keys.count > known;
    } else {
        if (tally->is_new && read_integer(reader, &count)) {
            tally->bytes += STORAGE_PREFIX + FM_MIN(count, reader->window->size) * tally->width;
        }
        tally->width = 0;
        tally->is_new = false;
    }
    return true;
}

/* Raw numbers may start with the same two bytes, so the third must begin some object too. */
static bool starts_pickle(fm_file_window *window, uint64_t at)
{
    static const char *const choices[] = {"\x80", "\x02\x03\x04\x05", "\x95\x8a}](c"};
    const fm_span start = fm_file_window_at(window, at, FM_COUNT(choices));
    for (size_t i = 0; i < FM_MIN(start.size, FM_COUNT(choices)); i++) {
        if (!fm_is_one_of(start.data[i], choices[i])) {
            return false;
        }
    }
    return start.size > 0;
}

bool fm_pickle_is_cut(fm_file_window *window, bool *is_cut, fm_error *error)
{
    static const char torch_magic[] = "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    *is_cut = false;
    if (!starts_pickle(window, 0)) {
        return true;
    }
    const bool is_torch = fm_file_window_starts_as(window, torch_magic);
    pickle_reader reader;
    start_reader(&reader, window, 0);
    storage_tally tally = {0};
    read_result result = READ_INSTRUCTION;
    bool ok = true;
    for (size_t pickles = 0; ok && (result = read_instruction(&reader)) == READ_INSTRUCTION;) {
        /* joblib puts raw arrays between the instructions, which leaves only the last to go by. */
        if (fm_span_starts_with(name_of(&reader), "joblib.numpy_pickle")) {
            *is_cut = !fm_span_is(fm_file_window_at(window, window->size - 1, 1), ".");
            break;
        }
        if (reader.opcode == '.' &&
            (is_torch ? ++pickles == TORCH_PICKLES : !starts_pickle(window, reader.at))) {
            *is_cut = tally.bytes > window->size - reader.at;
            break;
        }
        ok = !is_torch || tally_storage(&tally, &reader, error);
    }
    *is_cut |= result == READ_PAST_END;
    fm_table_free(&tally.keys);
    return ok;
}

/* torch.save stores its pickle first in the archive, and does not compress it. */
bool fm_pickled_global_step(fm_file_window *window, uint64_t *step)
{
    static const char key[] = "X\x0b\0\0\0global_step";
    const fm_span start = fm_file_window_at(window, 0, GLOBAL_STEP_WITHIN);
    const char *found = memmem(start.data, start.size, key, sizeof key - 1);
    if (found == NULL) {
        return false;
    }
    pickle_reader reader;
    start_reader(&reader, window, (uint64_t)(found - start.data) + sizeof key - 1);
    return read_instruction(&reader) == READ_INSTRUCTION && opcode_is_in(&reader, "qr") &&
           read_instruction(&reader) == READ_INSTRUCTION && read_integer(&reader, step);
}
