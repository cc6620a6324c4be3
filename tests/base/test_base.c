#include "support/test.h"

#include "base/error.h"
#include "base/map.h"
#include "base/pool.h"
#include "base/text.h"

TEST(a_map_agrees_with_a_plain_table)
{
    static uint32_t keys[500];
    bool present[LENGTH(keys)] = {0};
    map table = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 50000; step++) {
        uint32_t i = (uint32_t)random_below(&seed, LENGTH(keys));
        keys[i] = i;
        assert_ptr_equal(map_find(&table, &i, sizeof i), present[i] ? &keys[i] : NULL);
        present[i] = random_below(&seed, 2);
        if (present[i])
            assert_true(map_put(&table, &keys[i], sizeof i, &keys[i]));
        else
            map_remove(&table, &i, sizeof i);
    }
    map_free(&table);
}

TEST(an_array_keeps_its_items_as_it_grows_in_an_arena)
{
    arena memory = {0};
    ARRAY(int) numbers = {0};
    for (int i = 0; i < 10000; i++)
        assert_true(array_push_in(&memory, &numbers, i));
    int expected = 0;
    array_for_each (number, &numbers)
        assert_int_equal(*number, expected++);
    assert_int_equal(expected, 10000);
    assert_false(array_reserve_in(&memory, &numbers, SIZE_MAX / 2));
    arena_free(&memory);
}

static void *fail_elsewhere(void *saved)
{
    *(saved_error *)saved = error_save(fail(SHOAL_ERROR_RANGE, "too %s", "far"));
    return NULL;
}

TEST(an_error_belongs_to_its_thread_until_it_is_raised)
{
    error_set("mine");
    saved_error saved;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, &saved), 0);
    pthread_join(thread, NULL);
    assert_string_equal(shoal_last_error(), "mine");
    assert_refused(SHOAL_ERROR_RANGE, "walk: too far", error_context(error_raise(&saved), "walk"));
    error_discard(&saved);
}

static void add_index(void *sum, size_t index)
{
    atomic_fetch_add((atomic_size_t *)sum, index);
}

typedef struct counting_job {
    pool_job job;
    atomic_size_t *sum;
} counting_job;

static void count_job(pool_job *job)
{
    add_index(CONTAINER_OF(job, counting_job, job)->sum, 1);
}

TEST(a_pool_runs_all_work_with_any_number_of_workers)
{
    for (unsigned limit = 0; limit < 4; limit++) {
        pool workers;
        pool_init(&workers, limit);
        atomic_size_t sum = 0;
        counting_job jobs[20];
        for (size_t i = 0; i < LENGTH(jobs); i++) {
            jobs[i] = (counting_job){.job.run = count_job, .sum = &sum};
            pool_submit(&workers, &jobs[i].job);
            pool_for(&workers, 100, 8, add_index, &sum);
        }
        pool_destroy(&workers);
        assert_int_equal(sum, 20 * (1 + 4950));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_a_plain_table),
        cmocka_unit_test(an_array_keeps_its_items_as_it_grows_in_an_arena),
        cmocka_unit_test(an_error_belongs_to_its_thread_until_it_is_raised),
        cmocka_unit_test(a_pool_runs_all_work_with_any_number_of_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
