#include "os/cgroup.h"

#include "os/descriptor.h"
#include "os/folder.h"
#include "text/number.h"

enum {
    LONGEST_MEMBERSHIP = 16 << 10,
    LONGEST_SETTING = 64,
};

/* The limit that one group's folder sets. */
typedef uint64_t limit_reader(const char *folder);

typedef struct {
    const char *name; /* in version 1, where it also names the controller's folder */
    limit_reader *version_1;
    limit_reader *version_2;
} controller;

/* Reads `count` numbers with spaces between them. "max" and -1, for no limit, are not numbers. */
static bool read_numbers(const char *folder, const char *file, uint64_t *numbers, size_t count)
{
    char text[LONGEST_SETTING];
    fm_span rest = fm_span_trim(
        fm_read_kernel_file(fm_format_path("%s/%s", folder, file).text, text, sizeof text));
    for (size_t i = 0; i < count; i++) {
        fm_span word;
        if (!fm_span_split(&rest, ' ', &word) || !fm_parse_unsigned(word, &numbers[i])) {
            return false;
        }
    }
    return true;
}

static uint64_t read_bytes(const char *folder, const char *file)
{
    uint64_t bytes = 0;
    return read_numbers(folder, file, &bytes, 1) ? bytes : UINT64_MAX;
}

/* Its soft limit throttles nothing: it only says whom to reclaim from when the machine is full. */
static uint64_t memory_1(const char *folder)
{
    return read_bytes(folder, "memory.limit_in_bytes");
}

/* The kernel kills above memory.max, and throttles above memory.high. */
static uint64_t memory_2(const char *folder)
{
    const uint64_t max = read_bytes(folder, "memory.max");
    const uint64_t high = read_bytes(folder, "memory.high");
    return FM_MIN(max, high);
}

static uint64_t processors_for(uint64_t quota, uint64_t period)
{
    return quota == 0 || period == 0 ? UINT64_MAX : (quota - 1) / period + 1;
}

static uint64_t processors_1(const char *folder)
{
    uint64_t quota = 0;
    uint64_t period = 0;
    const bool found = read_numbers(folder, "cpu.cfs_quota_us", &quota, 1) &&
                       read_numbers(folder, "cpu.cfs_period_us", &period, 1);
    return found ? processors_for(quota, period) : UINT64_MAX;
}

static uint64_t processors_2(const char *folder)
{
    uint64_t times[2] = {0};
    const bool found = read_numbers(folder, "cpu.max", times, FM_COUNT(times));
    return found ? processors_for(times[0], times[1]) : UINT64_MAX;
}

/* Slurm sets its limits on the job, some levels above the task's own group. */
static uint64_t least_along(const char *mount, const char *tree, fm_span group,
                            limit_reader *limit_in)
{
    uint64_t least = UINT64_MAX;
    group.size -= fm_span_ends_with(group, "/");
    for (size_t size = 0; size <= group.size; size++) {
        if (size == group.size || group.data[size] == '/') {
            const uint64_t found =
                limit_in(fm_format_path("%s/%s%.*s", mount, tree, (int)size, group.data).text);
            least = FM_MIN(least, found);
        }
    }
    return least;
}

static bool is_listed(fm_span names, const char *wanted)
{
    for (fm_span name; fm_span_split(&names, ',', &name);) {
        if (fm_span_is(name, wanted)) {
            return true;
        }
    }
    return false;
}

/* A line is ID:CONTROLLERS:GROUP, with no controllers in version 2. */
static uint64_t least_limit(const char *membership, const char *mount, controller wanted)
{
    char text[LONGEST_MEMBERSHIP];
    uint64_t least = UINT64_MAX;
    fm_span rest = fm_read_kernel_file(membership, text, sizeof text);
    for (fm_span line; fm_span_split(&rest, '\n', &line);) {
        fm_span id;
        fm_span controllers;
        uint64_t found = UINT64_MAX;
        if (!fm_span_split(&line, ':', &id) || !fm_span_split(&line, ':', &controllers) ||
            line.data == NULL) {
            continue;
        }
        if (controllers.size == 0) {
            found = least_along(mount, "", line, wanted.version_2);
        } else if (is_listed(controllers, wanted.name)) {
            found = least_along(mount, wanted.name, line, wanted.version_1);
        }
        least = FM_MIN(least, found);
    }
    return least;
}

uint64_t fm_cgroup_memory_limit(const char *membership, const char *mount)
{
    return least_limit(membership, mount, (controller){"memory", memory_1, memory_2});
}

uint64_t fm_cgroup_processor_limit(const char *membership, const char *mount)
{
    return least_limit(membership, mount, (controller){"cpu", processors_1, processors_2});
}
