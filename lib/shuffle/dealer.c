#include "shuffle/dealer.h"

#include <stdlib.h>

static bool remember_first(fm_dealer *dealer, fm_span record, fm_error *error)
{
    fm_buffer_add_span(&dealer->first, record);
    return fm_buffer_check(&dealer->first, error) &&
           FM_APPEND(dealer->first_ends, dealer->first_count, dealer->first_capacity, error,
                     dealer->first.size);
}

bool fm_dealer_deal(fm_dealer *dealer, fm_span record, fm_error *error)
{
    const fm_share *share = &dealer->share;
    const uint64_t turn = dealer->turn;
    dealer->turn = turn + 1 == share->world_size ? 0 : turn + 1;
    if (share->pad_last && dealer->first_count < share->rank &&
        !remember_first(dealer, record, error)) {
        return false;
    }
    if (!share->drop_last) {
        return turn != share->rank || fm_dealer_write(dealer, record, dealer->offers_last, error);
    }
    if (turn == share->rank) {
        fm_buffer_set(&dealer->held, record);
    }
    return dealer->turn != 0 ||
           (fm_buffer_check(&dealer->held, error) &&
            fm_dealer_write(dealer, fm_buffer_span(&dealer->held), false, error));
}

/* A short last round goes on with the first records again, round and round if there are few. */
bool fm_dealer_finish(fm_dealer *dealer, fm_error *error)
{
    if (dealer->first_count > 0 && dealer->turn != 0 && dealer->turn <= dealer->share.rank) {
        const size_t again = (size_t)((dealer->share.rank - dealer->turn) % dealer->first_count);
        const size_t start = again == 0 ? 0 : dealer->first_ends[again - 1];
        const fm_span record = {dealer->first.data + start, dealer->first_ends[again] - start};
        return fm_dealer_write(dealer, record, false, error);
    }
    return true;
}

void fm_dealer_free(fm_dealer *dealer)
{
    fm_buffer_free(&dealer->held);
    fm_buffer_free(&dealer->first);
    free(dealer->first_ends);
}
