/*
 * From a record's key and split to its files. Each key, split and fold together is a stream, which
 * is one file, or is cut into several by the limits, or is dealt to --parts.
 *
 *     set the first four members of a zeroed router, and open `files`;
 *     fm_router_start; fm_router_put...; fm_router_finish; fm_router_close.
 */
#ifndef FM_CHUNK_ROUTER_H
#define FM_CHUNK_ROUTER_H

#include "chunk/group.h"
#include "chunk/keys.h"
#include "chunk/split/in_order.h"
#include "store/shards/file_set.h"

typedef struct {
    fm_series *series;
    fm_set_file *file; /* that gets the next record; NULL between two groups */
    fm_group group;
} fm_route;

typedef struct {
    const fm_chunk_job *job;
    const fm_limits *limits;
    const fm_shares *shares; /* NULL with no splits */
    const fm_keys *keys;     /* NULL with no --by */

    fm_file_set files;
    size_t lanes;       /* streams for each key */
    fm_route **streams; /* by key and lane; NULL until a record comes */
    size_t stream_count;
    size_t stream_capacity;
    fm_arena arena;
} fm_router;

/* Without --by, every stream is made now: it gets its file even if no record comes. */
bool fm_router_start(fm_router *router, fm_error *error);

bool fm_router_put(fm_router *router, const fm_sized_record *sized, size_t split, fm_error *error);

bool fm_router_put_placed(fm_router *router, const fm_sized_record *sized, fm_placing placing,
                          fm_error *error);

/*
 * For a run with one stream, and no limit but on records and bytes: after a fm_router_put, puts as
 * many of these records as the same file takes and lie side by side, in one copy, and sets `count`
 * to that. The only file of such a run is always open.
 */
bool fm_router_put_more(fm_router *router, const fm_record *records, size_t *count,
                        fm_error *error);

/* Drops or pads the last groups, and finishes the files. */
bool fm_router_finish(fm_router *router, fm_error *error);

void fm_router_close(fm_router *router);

#endif
