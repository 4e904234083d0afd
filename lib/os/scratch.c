#include "os/scratch.h"

#include "os/cleanup.h"
#include "os/descriptor.h"
#include "os/folder.h"

#include <stdlib.h>
#include <unistd.h>

static const char *folder_of(const fm_scratch *scratch)
{
    const char *folder = scratch->folder != NULL ? scratch->folder : getenv("TMPDIR");
    return folder != NULL && folder[0] != '\0' ? folder : "/tmp";
}

static bool fail(const fm_scratch *scratch, const char *action, fm_error *error)
{
    fm_fail_system(error, folder_of(scratch), action);
    fm_error_append(error, "; choose another folder with -T");
    return false;
}

static bool create(fm_scratch *scratch, fm_error *error)
{
    fm_system_path path = fm_format_path("%s/.feedmill-XXXXXX", folder_of(scratch));
    sigset_t before;
    fm_signals_hold(&before);
    scratch->descriptor = mkostemp(path.text, O_CLOEXEC);
    scratch->is_open = scratch->descriptor >= 0;
    const bool ok = (scratch->is_open && unlink(path.text) == 0) ||
                    fail(scratch, "create a scratch file", error);
    fm_signals_release(&before);
    return ok;
}

bool fm_scratch_write(fm_scratch *scratch, uint64_t offset, fm_span bytes, fm_error *error)
{
    return (scratch->is_open || create(scratch, error)) &&
           (fm_write_at(scratch->descriptor, offset, bytes) ||
            fail(scratch, "write a scratch file", error));
}

bool fm_scratch_read(const fm_scratch *scratch, uint64_t offset, void *bytes, size_t size,
                     fm_error *error)
{
    return fm_read_at(scratch->descriptor, offset, bytes, size) ||
           fail(scratch, "read a scratch file", error);
}

void fm_scratch_expect(const fm_scratch *scratch, uint64_t offset, size_t size)
{
    posix_fadvise(scratch->descriptor, (off_t)offset, (off_t)size, POSIX_FADV_WILLNEED);
}

void fm_scratch_close(fm_scratch *scratch)
{
    if (scratch->is_open) {
        close(scratch->descriptor);
        scratch->is_open = false;
    }
}
