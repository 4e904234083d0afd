#include "chunk/verify.h"

#include "flow/field.h"
#include "flow/reader.h"
#include "io/leftovers.h"
#include "os/descriptor.h"
#include "os/folder.h"
#include "os/pool.h"
#include "os/task_ring.h"
#include "text/number.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    READ_SIZE = 256 << 10,
    CHECKSUM_DIGITS = 16,
    FILES_PER_THREAD = 4, /* under way, so that one large file does not leave the others idle */
};

typedef enum {
    FIELD_PATH,
    FIELD_BYTES,
    FIELD_CHECKSUM,
    FIELD_COUNT,
} manifest_field;

typedef struct {
    fm_task task;
    fm_buffer path;
    uint64_t bytes;
    uint64_t checksum;
    uint64_t bytes_read;
    bool is_good;
    bool is_missing;
    fm_error fault;
} file_check;

typedef struct {
    fm_reader reader;
    fm_field fields[FIELD_COUNT];
    fm_reporter *reporter;
    fm_task_ring checks;
    fm_table folders; /* of the files */
    uint64_t started;
    uint64_t bad;
    uint64_t missing; /* of those with a relative path */
    uint64_t bytes_read;
} verifier;

static bool compare_checksum(file_check *check, int file, XXH64_state_t *hash, char *room)
{
    XXH64_reset(hash, 0);
    for (size_t got = 1; got > 0; check->bytes_read += got) {
        if (!fm_read_some(file, room, READ_SIZE, &got)) {
            return fm_fail_system(&check->fault, NULL, "read");
        }
        XXH64_update(hash, room, got);
    }
    const uint64_t checksum = XXH64_digest(hash);
    return checksum == check->checksum ||
           fm_fail(&check->fault, "its xxh64 is %016" PRIx64 ", but the manifest says %016" PRIx64,
                   checksum, check->checksum);
}

static bool compare_file(file_check *check, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0) {
        return fm_fail_system(&check->fault, NULL, "read");
    }
    if (!S_ISREG(status.st_mode)) {
        return fm_fail(&check->fault, "is not a regular file");
    }
    if ((uint64_t)status.st_size != check->bytes) {
        return fm_fail(&check->fault, "its size is %" PRIu64 ", but the manifest says %" PRIu64,
                       (uint64_t)status.st_size, check->bytes);
    }
    XXH64_state_t *hash = XXH64_createState();
    char *room = malloc(READ_SIZE);
    const bool ok = hash != NULL && room != NULL ? compare_checksum(check, file, hash, room)
                                                 : fm_fail_memory(&check->fault);
    XXH64_freeState(hash);
    free(room);
    return ok;
}

static void check_file(void *context, size_t thread)
{
    (void)thread;
    file_check *check = context;
    /* Opening a named pipe must not wait for its writer. */
    const int file = open(check->path.data, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    check->bytes_read = 0;
    check->is_missing = file < 0 && errno == ENOENT;
    if (file < 0) {
        check->is_good = check->is_missing ? fm_fail(&check->fault, "is missing")
                                           : fm_fail_system(&check->fault, NULL, "open");
        return;
    }
    check->is_good = compare_file(check, file);
    close(file);
}

static bool end_check(verifier *self, fm_error *error)
{
    file_check *check = fm_ring_at(&self->checks, 0);
    fm_ring_pop(&self->checks);
    fm_task_wait(&check->task);
    self->bytes_read += check->bytes_read;
    fm_report_progress(self->reporter, "verifying", self->bytes_read, 0);
    if (check->is_good) {
        return true;
    }
    if (fm_error_is_memory(&check->fault)) {
        return fm_fail_memory(error);
    }
    self->bad++;
    self->missing += check->is_missing && check->path.data[0] != '/';
    fm_report(self->reporter, FM_PROBLEM, check->path.data, 0, "%s", check->fault.text);
    return true;
}

static bool parse_checksum(fm_span text, uint64_t *checksum)
{
    return text.size == CHECKSUM_DIGITS && fm_take_hex(&text, CHECKSUM_DIGITS, checksum);
}

static bool read_entry(verifier *self, file_check *check, fm_error *error)
{
    fm_decoder *decoder = fm_reader_decode(&self->reader);
    fm_field_value values[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (!fm_field_find(&self->fields[i], decoder, &values[i], error)) {
            if (!fm_error_is_memory(error)) {
                fm_error_append(error, "; a manifest is what 'chunk -o' prints");
            }
            return false;
        }
    }
    const fm_span path = values[FIELD_PATH].label;
    if (path.size == 0 || fm_span_find(path, '\0') != FM_NONE) {
        return fm_fail(error, "'path' must be a file's name, not '%s'", FM_SHOW(path));
    }
    if (!fm_parse_unsigned(values[FIELD_BYTES].label, &check->bytes)) {
        return fm_fail(error, "'bytes' must be a whole number of 0 or more, not '%s'",
                       FM_SHOW(values[FIELD_BYTES].label));
    }
    if (!parse_checksum(values[FIELD_CHECKSUM].label, &check->checksum)) {
        return fm_fail(error, "'xxh64' must be 16 hexadecimal digits, not '%s'",
                       FM_SHOW(values[FIELD_CHECKSUM].label));
    }
    fm_buffer_set(&check->path, path);
    fm_buffer_add_byte(&check->path, '\0');
    size_t number = 0;
    return fm_buffer_check(&check->path, error) &&
           fm_table_add(&self->folders, fm_folder_of(path), &number, error);
}

/* The files above a faulty line are all reported first, so -j changes no message. */
static bool check_files(verifier *self, fm_error *error)
{
    fm_next next = FM_NEXT_FAILED;
    bool ok = true;
    while (ok && (next = fm_reader_next(&self->reader, error)) == FM_NEXT_ITEM) {
        if (self->checks.count == self->checks.capacity && !end_check(self, error)) {
            return false;
        }
        file_check *check = fm_ring_vacant(&self->checks);
        ok = (check != NULL || fm_fail_memory(error)) &&
             (read_entry(self, check, error) || fm_reader_locate(&self->reader, error));
        if (ok) {
            check->task = (fm_task){.run = check_file, .context = check};
            fm_task_start(&check->task);
            fm_ring_push(&self->checks);
            self->started++;
        }
    }
    while (self->checks.count > 0) {
        if (!end_check(self, error)) {
            return false;
        }
    }
    return ok && next == FM_NEXT_END;
}

static bool judge(const verifier *self, const char *source, bool allow_empty, fm_error *error)
{
    /* A task that was killed printed nothing, so its files are not among those listed. */
    for (size_t i = 0; i < self->folders.count; i++) {
        if (!fm_warn_of_broken_commit(self->folders.keys[i], self->reporter, error)) {
            return false;
        }
    }
    if (self->started == 0 && !allow_empty) {
        return fm_fail_at(error, source, 0,
                          "the manifest lists no files, as after a run that failed; if none were "
                          "meant, use --allow-empty");
    }
    return self->bad == 0 ||
           fm_fail_at(error, source, 0, "%" PRIu64 " of %" PRIu64 " file%s failed the check%s",
                      self->bad, self->started, fm_plural(self->started),
                      self->missing == self->started
                          ? "; paths are relative to the folder where the manifest's command ran"
                          : "");
}

static void release_check(void *check)
{
    fm_buffer_free(&((file_check *)check)->path);
}

bool fm_chunk_verify(const fm_input *manifest, bool allow_empty, fm_error *error)
{
    static const char *const names[FIELD_COUNT] = {"path", "bytes", "xxh64"};
    verifier self = {.reporter = manifest->reporter,
                     .checks = {FILES_PER_THREAD * fm_pool_size(), sizeof(file_check), .count = 0}};
    fm_input input = *manifest;
    input.fallback = FM_FORMAT_JSONL;
    input.arrays = FM_ARRAYS_OPEN_ALL;
    bool ok = true;
    for (size_t i = 0; ok && i < FIELD_COUNT; i++) {
        ok = fm_field_parse(&self.fields[i], names[i], error);
    }
    ok = ok && fm_reader_open(&self.reader, &input, error) && check_files(&self, error) &&
         judge(&self, fm_source_name(fm_input_path(&input, 0)), allow_empty, error);
    fm_ring_close(&self.checks, release_check);
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        fm_field_free(&self.fields[i]);
    }
    fm_table_free(&self.folders);
    fm_reader_close(&self.reader);
    return ok;
}
