#include "stage/exchange.h"

#include "base/binary.h"
#include "os/descriptor.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/*
 * An extent is a link, items and the XXH3-64 of those, seeded with seed + task * ranges + range.
 * A key and a link's two numbers take 8 bytes, and an item's size 4. All are little-endian.
 */
enum {
    LINK_SIZE = 16,      /* the offset and size of the extent before; size 0 for none */
    ITEM_HEAD_SIZE = 12, /* the key and the size of the item that follows */
    CHECKSUM_SIZE = 8,
    EMPTY_EXTENT = LINK_SIZE + CHECKSUM_SIZE,
};

typedef struct {
    uint64_t offset;
    uint64_t size;
} extent_place;

typedef struct fm_exchange_range {
    extent_place last;
    size_t filled; /* with items */
} key_range;

static uint64_t checksum(fm_exchange_identity identity, uint64_t part, const char *extent,
                         size_t size)
{
    return XXH3_64bits_withSeed(extent, size - CHECKSUM_SIZE,
                                identity.seed + identity.task * identity.ranges + part);
}

bool fm_exchange_writer_open(fm_exchange_writer *writer, fm_exchange_identity identity,
                             uint64_t memory, fm_sink *sink, fm_error *error)
{
    const uint64_t each = FM_MAX(memory / identity.ranges, sizeof(key_range) + EMPTY_EXTENT);
    const size_t extent_size =
        (size_t)FM_MIN(each - sizeof(key_range), (uint64_t)FM_LARGEST_EXTENT);
    *writer = (fm_exchange_writer){identity, sink, calloc(identity.ranges, sizeof(key_range)),
                                   malloc(identity.ranges * extent_size), extent_size};
    return (writer->ranges != NULL && writer->extents != NULL) || fm_fail_memory(error);
}

/* `extent` holds `filled` bytes of items, with room around them. */
static bool write_extent(fm_exchange_writer *writer, uint64_t part, char *extent, size_t filled,
                         fm_error *error)
{
    key_range *range = &writer->ranges[part];
    const size_t size = filled + EMPTY_EXTENT;
    fm_store64(extent, range->last.offset);
    fm_store64(extent + sizeof(uint64_t), range->last.size);
    fm_store64(extent + size - CHECKSUM_SIZE, checksum(writer->identity, part, extent, size));
    range->last = (extent_place){fm_sink_size(writer->sink), size};
    return fm_sink_write(writer->sink, (fm_span){extent, size}, error);
}

static bool flush_range(fm_exchange_writer *writer, uint64_t part, fm_error *error)
{
    const size_t filled = writer->ranges[part].filled;
    writer->ranges[part].filled = 0;
    return filled == 0 ||
           write_extent(writer, part, writer->extents + part * writer->extent_size, filled, error);
}

static inline void put_item(char *bytes, uint64_t key, fm_span item)
{
    fm_store64(bytes, key);
    fm_store32(bytes + sizeof key, (uint32_t)item.size);
    memcpy(bytes + ITEM_HEAD_SIZE, item.data, item.size);
}

static bool write_alone(fm_exchange_writer *writer, uint64_t part, uint64_t key, fm_span item,
                        fm_error *error)
{
    char *extent = malloc(EMPTY_EXTENT + ITEM_HEAD_SIZE + item.size);
    if (extent == NULL) {
        return fm_fail_memory(error);
    }
    put_item(extent + LINK_SIZE, key, item);
    const bool ok = write_extent(writer, part, extent, ITEM_HEAD_SIZE + item.size, error);
    free(extent);
    return ok;
}

bool fm_exchange_writer_add(fm_exchange_writer *writer, uint64_t part, uint64_t key, fm_span item,
                            fm_error *error)
{
    const size_t size = ITEM_HEAD_SIZE + item.size;
    const size_t room = writer->extent_size - EMPTY_EXTENT;
    key_range *range = &writer->ranges[part];
    if (size > room) {
        return write_alone(writer, part, key, item, error);
    }
    if (size > room - range->filled && !flush_range(writer, part, error)) {
        return false;
    }
    put_item(writer->extents + part * writer->extent_size + LINK_SIZE + range->filled, key, item);
    range->filled += size;
    return true;
}

bool fm_exchange_writer_finish(fm_exchange_writer *writer, fm_error *error)
{
    bool ok = true;
    for (uint64_t part = 0; ok && part < writer->identity.ranges; part++) {
        ok = flush_range(writer, part, error);
    }
    for (uint64_t part = 0; ok && part < writer->identity.ranges; part++) {
        char head[EMPTY_EXTENT];
        ok = write_extent(writer, part, head, 0, error);
    }
    return ok;
}

void fm_exchange_writer_close(fm_exchange_writer *writer)
{
    free(writer->ranges);
    free(writer->extents);
    *writer = (fm_exchange_writer){0};
}

typedef struct {
    const char *path;
    int descriptor;
    fm_exchange_identity identity;
    uint64_t part;
    fm_exchange_receiver receiver;
} range_source;

static bool refuse_damaged(const range_source *source, fm_error *error)
{
    return fm_fail_at(error, source->path, 0,
                      "is damaged, or not of this job; remove it and run %s task %" PRIu64 " again",
                      source->identity.stage, source->identity.task);
}

static bool deliver(const range_source *source, fm_span items, fm_error *error)
{
    while (items.size >= ITEM_HEAD_SIZE) {
        const uint64_t key = fm_load64(items.data);
        const fm_span item = {items.data + ITEM_HEAD_SIZE, fm_load32(items.data + sizeof key)};
        if (item.size == 0 || item.size > items.size - ITEM_HEAD_SIZE) {
            break;
        }
        if (!source->receiver.take(source->receiver.context, key, item, error)) {
            return false;
        }
        items = fm_span_after(items, ITEM_HEAD_SIZE + item.size);
    }
    return items.size == 0 || refuse_damaged(source, error);
}

static bool read_chain(const range_source *source, uint64_t file_size, fm_buffer *extent,
                       fm_error *error)
{
    if (file_size < source->identity.ranges * EMPTY_EXTENT) {
        return refuse_damaged(source, error);
    }
    extent_place place = {file_size - (source->identity.ranges - source->part) * EMPTY_EXTENT,
                          EMPTY_EXTENT};
    for (uint64_t end = file_size; place.size != 0;) {
        if (place.size < EMPTY_EXTENT || place.size > end || place.offset > end - place.size) {
            return refuse_damaged(source, error);
        }
        const size_t size = (size_t)place.size;
        char *bytes = fm_buffer_reserve(extent, size);
        if (bytes == NULL) {
            return fm_fail_memory(error);
        }
        if (!fm_read_at(source->descriptor, place.offset, bytes, size)) {
            return fm_fail_system(error, source->path, "read");
        }
        if (fm_load64(bytes + size - CHECKSUM_SIZE) !=
            checksum(source->identity, source->part, bytes, size)) {
            return refuse_damaged(source, error);
        }
        if (!deliver(source, (fm_span){bytes + LINK_SIZE, size - EMPTY_EXTENT}, error)) {
            return false;
        }
        end = place.offset;
        place = (extent_place){fm_load64(bytes), fm_load64(bytes + sizeof(uint64_t))};
    }
    return true;
}

bool fm_exchange_read(const char *path, fm_exchange_identity identity, uint64_t part,
                      fm_buffer *extent, fm_exchange_receiver receiver, fm_error *error)
{
    const range_source source = {path, open(path, O_RDONLY | O_CLOEXEC), identity, part, receiver};
    if (source.descriptor < 0) {
        return fm_fail_system(error, path, "open");
    }
    /* What follows an extent is another range's, so reading ahead would only load the disks. */
    posix_fadvise(source.descriptor, 0, 0, POSIX_FADV_RANDOM);
    struct stat status;
    const bool ok = fstat(source.descriptor, &status) == 0
                        ? read_chain(&source, (uint64_t)status.st_size, extent, error)
                        : fm_fail_system(error, path, "read");
    close(source.descriptor);
    return ok;
}
