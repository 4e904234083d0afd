#include "deepmap/engine/roster.h"

#include "base/buffer.h"

#include <stdlib.h>

bool fm_roster_add(fm_roster *roster, fm_span key, fm_appearance appearance, size_t *number,
                   fm_error *error)
{
    const size_t known = roster->table.count;
    if (!FM_MAKE_ROOM(roster->items, roster->capacity, (known + 1) * roster->item_size, error) ||
        !fm_table_add(&roster->table, key, number, error)) {
        return false;
    }
    fm_appearance *first = fm_roster_item(roster, *number);
    if (*number == known) {
        memset(first, 0, roster->item_size);
    }
    if (*number == known || appearance.position < first->position) {
        *first = appearance;
    }
    return true;
}

int fm_compare_appearances(const fm_appearance *a, const fm_appearance *b)
{
    return a->position != b->position ? FM_COMPARE(a->position, b->position)
                                      : FM_COMPARE(a->turn, b->turn);
}

typedef struct {
    const fm_roster *roster;
    int (*compare)(const void *, const void *);
} ordering;

static int compare_numbered(const void *a, const void *b, void *context)
{
    const ordering *by = context;
    return by->compare(fm_roster_item(by->roster, *(const size_t *)a),
                       fm_roster_item(by->roster, *(const size_t *)b));
}

size_t *fm_roster_sort(const fm_roster *roster, int (*compare)(const void *, const void *),
                       fm_error *error)
{
    size_t *order = fm_allocate(roster->table.count, sizeof *order, error);
    if (order == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < roster->table.count; i++) {
        order[i] = i;
    }
    qsort_r(order, roster->table.count, sizeof *order, compare_numbered,
            &(ordering){roster, compare});
    return order;
}

void fm_roster_free(fm_roster *roster)
{
    fm_table_free(&roster->table);
    free(roster->items);
}
