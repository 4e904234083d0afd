#include "io/versioned_table.h"

#include "os/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static bool has(const char *folder, const char *name)
{
    return access(fm_format_path("%s/%s", folder, name).text, F_OK) == 0;
}

static bool is_snapshot(fm_span name)
{
    return fm_span_starts_with(name, "snap-") && fm_span_ends_with(name, ".avro");
}

bool fm_refuse_versioned_table(const char *folder, fm_error *error)
{
    fm_table snapshots = {0};
    const fm_system_path metadata = fm_format_path("%s/metadata/", folder);
    const bool ok = access(metadata.text, R_OK) != 0 ||
                    fm_folder_names(AT_FDCWD, metadata.text, is_snapshot, &snapshots, error);
    const char *kind = has(folder, "_delta_log") ? "a Delta Lake"
                       : has(folder, ".hoodie")  ? "a Hudi"
                       : snapshots.count > 0     ? "an Iceberg"
                                                 : NULL;
    fm_table_free(&snapshots);
    return ok && (kind == NULL ||
                  fm_fail_at(error, folder, 0,
                             "is %s table, whose folder also holds rows that were deleted; name "
                             "the files of its latest version",
                             kind));
}

bool fm_refuse_part_of_table(const char *folder, fm_error *error)
{
    char path[PATH_MAX];
    bool ok = realpath(folder, path) != NULL || fm_fail_system(error, folder, "open");
    char *last = NULL;
    while (ok && (last = strrchr(path, '/')) != NULL &&
           (strchr(last, '=') != NULL || strcmp(last, "/data") == 0)) {
        *last = '\0';
        ok = fm_refuse_versioned_table(path, error);
    }
    return ok;
}
