#include "deepmap/engine/numbering.h"

#include "base/buffer.h"

#include <stdlib.h>

enum {
    MOST_REMEMBERED = 16 << 10,
    MOST_REMEMBERED_BYTES = 1 << 20,
};

struct fm_numbering_mark {
    uint64_t round;
    size_t number;
};

void fm_numbering_restart(fm_numbering *numbering)
{
    if (numbering->texts.count > MOST_REMEMBERED ||
        numbering->texts.arena.size > MOST_REMEMBERED_BYTES) {
        fm_table_free(&numbering->texts);
    }
    numbering->round++;
    numbering->count = 0;
}

bool fm_numbering_add(fm_numbering *numbering, fm_span text, size_t *number, fm_error *error)
{
    const size_t known = numbering->texts.count;
    size_t entry = 0;
    if (!FM_MAKE_ROOM(numbering->marks, numbering->mark_capacity, known + 1, error) ||
        !fm_table_add(&numbering->texts, text, &entry, error)) {
        return false;
    }
    struct fm_numbering_mark *mark = &numbering->marks[entry];
    if (entry == known || mark->round != numbering->round) {
        *mark = (struct fm_numbering_mark){numbering->round, numbering->count++};
    }
    *number = mark->number;
    return true;
}

void fm_numbering_free(fm_numbering *numbering)
{
    fm_table_free(&numbering->texts);
    free(numbering->marks);
    *numbering = (fm_numbering){0};
}
