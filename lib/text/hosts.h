/*
 * A set of hosts, and whether a URL's host is one of them or lies under one.
 *
 *     fm_hosts hosts = {0};
 *     fm_hosts_add for each list; fm_hosts_seal; fm_hosts_has on any thread; fm_hosts_free.
 *
 * It holds a 64-bit hash for each. With ten million, one name in 10^12 is taken for one of them.
 */
#ifndef FM_TEXT_HOSTS_H
#define FM_TEXT_HOSTS_H

#include "base/buffer.h"

typedef struct {
    uint64_t *hashes; /* a list until it is sealed, and then a table in which 0 is free */
    size_t count;
    size_t capacity;
    size_t longest; /* name, in bytes */
} fm_hosts;

/* A list as feedmill-crawl(7) describes it. An error has its line in the text, and no source. */
bool fm_hosts_add(fm_hosts *hosts, fm_span list, fm_error *error);

bool fm_hosts_seal(fm_hosts *hosts, fm_error *error);

/* The URL may lack its scheme. `scratch` is rewritten, and the caller checks it. */
bool fm_hosts_has(const fm_hosts *hosts, fm_span url, fm_buffer *scratch);

/* Whether several words stand where a URL has its host. One damaged URL is not enough for that. */
bool fm_is_prose(fm_span text);

void fm_hosts_free(fm_hosts *hosts);

#endif
