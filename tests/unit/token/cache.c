/* What the shared cache keeps, and for whom. */
#include "unit.h"

#include "token/cache.h"

#include <stdio.h>

enum {
    LONGEST_LIST = 12,
};

/* A word's text and ids follow from its number. Some are held in their entry and some are spilt. */
typedef struct {
    char bytes[40];
    size_t size;
    uint32_t ids[LONGEST_LIST + FM_CACHE_ROOM];
    size_t count;
} word;

static word word_of(uint32_t number, uint32_t id_limit)
{
    word made = {.count = number % 7 == 0 ? number % LONGEST_LIST : 1};
    made.size =
        (size_t)snprintf(made.bytes, sizeof made.bytes, "%*u", number % 11 == 0 ? 21 : 1, number);
    for (uint32_t i = 0; i < FM_COUNT(made.ids); i++) {
        made.ids[i] = id_limit - 1 - (number + i) % id_limit;
    }
    return made;
}

/* Whether the word was there. It is afterwards, if there is room. */
static bool meet(fm_cache_user *user, uint32_t number, uint32_t id_limit)
{
    const word met = word_of(number, id_limit);
    const fm_span text = {met.bytes, met.size};
    fm_buffer found = {0};
    const bool was_there = fm_cache_get(user, fm_any_text_key(text), text, &found);
    if (was_there) {
        assert_int_equal(found.size, met.count * sizeof *met.ids);
        assert_memory_equal(found.data, met.ids, found.size);
    } else {
        fm_cache_put(user, fm_any_text_key(text), text, (fm_token_list){met.ids, met.count});
    }
    fm_cache_refresh(user);
    fm_buffer_free(&found);
    return was_there;
}

static void one_user_finds_what_another_put(void **state)
{
    (void)state;
    static const uint32_t limits[] = {65536, 65537, 2097151};
    for (size_t i = 0; i < FM_COUNT(limits); i++) {
        fm_token_cache cache;
        fm_token_cache_start(&cache, limits[i]);
        fm_cache_user users[2];
        require(fm_cache_join(&users[0], &cache) && fm_cache_join(&users[1], &cache));
        size_t found = 0;
        for (uint32_t number = 0; number < 20000; number++) {
            assert_false(meet(&users[0], number, limits[i]));
            found += meet(&users[1], number / 2, limits[i]);
        }
        assert_in_range(found, 18000, 20000); /* a few find no free entry */
        fm_cache_leave(&users[0]);
        fm_cache_leave(&users[1]);
        assert_int_equal(cache.table_count, 0);
    }
}

static void frequent_words_outlast_a_flood_of_new_ones(void **state)
{
    (void)state;
    const uint32_t frequent = 1000;
    fm_token_cache cache;
    fm_token_cache_start(&cache, 50000);
    cache.largest = 8192 * sizeof(fm_cache_entry);
    fm_cache_user user;
    require(fm_cache_join(&user, &cache));
    size_t missed = 0;
    for (uint32_t i = 0; i < 100 * frequent; i++) {
        missed += !meet(&user, i % frequent, 50000);
        meet(&user, frequent + i, 50000);
    }
    assert_in_range(missed, frequent, frequent + frequent / 4);
    assert_false(meet(&user, frequent, 50000));
    fm_cache_leave(&user);
}

static void a_user_that_rests_holds_back_only_one_old_table(void **state)
{
    (void)state;
    fm_token_cache cache;
    fm_token_cache_start(&cache, 50000);
    fm_cache_user users[3];
    for (uint32_t i = 0; i < FM_COUNT(users); i++) {
        require(fm_cache_join(&users[i], &cache));
        for (uint32_t number = 0; number < 60000; number++) {
            meet(&users[i], i * 60000 + number, 50000);
        }
        assert_in_range(cache.table_count, 1, 2);
    }
    for (size_t i = 0; i < FM_COUNT(users); i++) {
        fm_cache_leave(&users[i]);
    }
    assert_int_equal(cache.table_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_user_finds_what_another_put),
        cmocka_unit_test(frequent_words_outlast_a_flood_of_new_ones),
        cmocka_unit_test(a_user_that_rests_holds_back_only_one_old_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
