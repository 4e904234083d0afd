#include "text/hosts.h"

#include "text/letter_case.h"
#include "text/utf8.h"

#include <stdlib.h>
#include <utf8proc.h>
#include <xxhash.h>

enum {
    AHEAD = 16, /* hashes whose slots are being fetched */
};

static bool is_name_byte(char byte)
{
    return fm_is_lower(byte) || fm_is_digit(byte) || byte == '.' || byte == '-' || byte == '_';
}

/* How many bytes at the start are those of a name in lower case. */
static size_t plain_size(fm_span text)
{
    size_t size = 0;
    while (size < text.size && is_name_byte(text.data[size])) {
        size++;
    }
    return size;
}

static size_t size_before(fm_span text, const char *stops)
{
    size_t size = text.size;
    for (; *stops != '\0'; stops++) {
        size = FM_MIN(size, fm_span_find((fm_span){text.data, size}, *stops));
    }
    return size;
}

/* The part between the scheme and the path. Browsers take a backslash for a slash. */
static fm_span authority_of(fm_span url)
{
    const size_t slash = size_before(url, "/\\?#");
    const fm_span rest = fm_span_after(url, slash);
    if (fm_span_starts_with(rest, "//") && (slash == 0 || url.data[slash - 1] == ':')) {
        url = fm_span_after(rest, 2);
    }
    return (fm_span){url.data, size_before(url, "/\\?#")};
}

static fm_span without_final_dot(fm_span name)
{
    name.size -= name.size > 0 && name.data[name.size - 1] == '.';
    return name;
}

/* Without its user, port and final dot, and in lower case. It is put in `out`. */
static fm_span host_of(fm_span authority, fm_buffer *out)
{
    const char *user_end = memrchr(authority.data, '@', authority.size);
    fm_span host = user_end == NULL
                       ? authority
                       : fm_span_after(authority, (size_t)(user_end + 1 - authority.data));
    const bool is_bracketed = fm_span_starts_with(host, "[");
    if (is_bracketed || fm_span_count(host, ':') == 1) {
        host = fm_span_after(host, is_bracketed);
        host.size = size_before(host, is_bracketed ? "]" : ":");
    }
    fm_buffer_clear(out);
    for (host = without_final_dot(host); host.size > 0;) {
        uint32_t code = 0;
        const size_t size = (host.data[0] & 0x80) == 0 ? 0 : fm_utf8_decode(host, &code);
        if (size == 0) {
            fm_buffer_add_byte(out, fm_ascii_lower(host.data[0]));
        } else {
            fm_utf8_add(out, (uint32_t)utf8proc_tolower((utf8proc_int32_t)code));
        }
        host = fm_span_after(host, FM_MAX(size, (size_t)1));
    }
    return fm_buffer_span(out);
}

static uint64_t hash_of(fm_span name)
{
    const uint64_t hash = XXH3_64bits(name.data, name.size);
    return hash + (hash == 0);
}

static bool add_name(fm_hosts *hosts, fm_span name, fm_error *error)
{
    hosts->longest = FM_MAX(hosts->longest, name.size);
    return FM_APPEND(hosts->hashes, hosts->count, hosts->capacity, error, hash_of(name));
}

static bool is_name(fm_span name)
{
    const bool is_ipv6 = fm_span_count(name, ':') > 1;
    for (size_t i = 0; i < name.size; i++) {
        const char byte = name.data[i];
        if (!is_name_byte(byte) && (byte & 0x80) == 0 && !(is_ipv6 && byte == ':')) {
            return false;
        }
    }
    return name.size > 0 && fm_utf8_valid_size(name) == name.size;
}

/* A path is refused, since its whole host would match. */
static bool add_entry(fm_hosts *hosts, fm_span entry, fm_buffer *scratch, fm_error *error)
{
    const fm_span authority = authority_of(entry);
    const fm_span path = fm_span_between(authority.data + authority.size, entry.data + entry.size);
    fm_span name = host_of(authority, scratch);
    name =
        fm_span_after(name, fm_span_starts_with(name, "*.") ? 2 : fm_span_starts_with(name, "."));
    if (!fm_buffer_check(scratch, error)) {
        return false;
    }
    if (!is_name(name) || (path.size > 0 && !fm_span_is(path, "/"))) {
        return fm_fail(error,
                       "'%s' is not a host; list one a line, such as example.com, with no path",
                       FM_SHOW(entry));
    }
    return add_name(hosts, name, error);
}

/* Takes what comes before the first space off a trimmed text, and trims the rest. */
static fm_span take_word(fm_span *rest)
{
    size_t size = 0;
    while (size < rest->size && !fm_is_space(rest->data[size])) {
        size++;
    }
    const fm_span word = {rest->data, size};
    *rest = fm_span_trim(fm_span_after(*rest, size));
    return word;
}

/* As in hosts(5), where an address stands before the names. */
static bool is_address(fm_span word)
{
    size_t size = 0;
    while (size < word.size && (fm_is_digit(word.data[size]) || word.data[size] == '.')) {
        size++;
    }
    return (size == word.size && fm_span_count(word, '.') == 3) || fm_span_count(word, ':') > 1;
}

static bool add_line(fm_hosts *hosts, fm_span line, fm_buffer *scratch, fm_error *error)
{
    line = fm_span_trim(line);
    if (line.size > 0 && line.data[0] != '.' && plain_size(line) == line.size) {
        return add_name(hosts, without_final_dot(line), error);
    }
    line = fm_span_trim((fm_span){line.data, size_before(line, "#")});
    fm_span rest = line;
    if (!is_address(take_word(&rest)) || rest.size == 0) {
        return line.size == 0 || add_entry(hosts, line, scratch, error);
    }
    bool ok = true;
    while (ok && rest.size > 0) {
        ok = add_entry(hosts, take_word(&rest), scratch, error);
    }
    return ok;
}

bool fm_hosts_add(fm_hosts *hosts, fm_span list, fm_error *error)
{
    const bool ends_in_cr = fm_span_find(list, '\n') == FM_NONE;
    fm_buffer scratch = {0};
    uint64_t number = 0;
    bool ok = true;
    for (fm_span line; ok && fm_span_split(&list, ends_in_cr ? '\r' : '\n', &line);) {
        number++;
        ok = add_line(hosts, line, &scratch, error);
    }
    fm_buffer_free(&scratch);
    if (!ok) {
        error->line = number;
    }
    return ok;
}

static size_t home_of(uint64_t hash, size_t slots)
{
    return (size_t)((fm_uint128)hash * slots >> 64);
}

static size_t slot_of(const uint64_t *table, size_t slots, uint64_t hash)
{
    size_t slot = home_of(hash, slots);
    while (table[slot] != 0 && table[slot] != hash) {
        slot = slot + 1 == slots ? 0 : slot + 1;
    }
    return slot;
}

bool fm_hosts_seal(fm_hosts *hosts, fm_error *error)
{
    const size_t slots = hosts->count + hosts->count / 2 + 1;
    uint64_t *table = calloc(slots, sizeof *table);
    if (table == NULL) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < hosts->count; i++) {
        if (i + AHEAD < hosts->count) {
            __builtin_prefetch(table + home_of(hosts->hashes[i + AHEAD], slots), 1);
        }
        table[slot_of(table, slots, hosts->hashes[i])] = hosts->hashes[i];
    }
    free(hosts->hashes);
    hosts->hashes = table;
    hosts->capacity = slots;
    return true;
}

bool fm_hosts_has(const fm_hosts *hosts, fm_span url, fm_buffer *scratch)
{
    fm_span name = host_of(authority_of(fm_span_trim(url)), scratch);
    const bool has_domains = !is_address(name);
    while (name.size > 0) {
        if (name.size <= hosts->longest &&
            hosts->hashes[slot_of(hosts->hashes, hosts->capacity, hash_of(name))] != 0) {
            return true;
        }
        const size_t dot = has_domains ? fm_span_find(name, '.') : FM_NONE;
        name = fm_span_after(name, dot == FM_NONE ? name.size : dot + 1);
    }
    return false;
}

bool fm_is_prose(fm_span text)
{
    return fm_span_find(text, ' ') != FM_NONE &&
           fm_span_count(authority_of(fm_span_trim(text)), ' ') > 3;
}

void fm_hosts_free(fm_hosts *hosts)
{
    free(hosts->hashes);
    *hosts = (fm_hosts){0};
}
