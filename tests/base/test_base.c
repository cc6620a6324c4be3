#include "support/test.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/map.h"
#include "base/pool.h"
#include "base/text.h"

#include <sched.h>
#include <unistd.h>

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

/* A job and the two calls of a loop, each of which waits a while for the other two. */
typedef struct meeting {
    pool_job job;
    atomic_int arrived;
    atomic_bool missed;
} meeting;

static void meet(void *user, size_t index)
{
    (void)index;
    meeting *all = user;
    all->arrived++;
    for (uint64_t end = clock_now() + 20 * NS_PER_SECOND; all->arrived < 3 && clock_now() < end;)
        sched_yield();
    if (all->arrived < 3)
        all->missed = true;
}

static void meet_as_job(pool_job *job)
{
    meet(CONTAINER_OF(job, meeting, job), 0);
}

TEST(a_job_and_a_loop_do_not_count_on_the_same_worker)
{
    for (int round = 0; round < 20; round++) {
        pool workers;
        pool_init(&workers, 2);
        meeting all = {.job.run = meet_as_job};
        pool_submit(&workers, &all.job);
        pool_for(&workers, 2, 2, meet, &all);
        pool_destroy(&workers);
        assert_false(all.missed);
    }
}

/* The pause outlasts the time that a caller waits before it sleeps. */
static void mark_index(void *marks, size_t index)
{
    if (index == 3)
        usleep(500);
    ((int *)marks)[index]++;
}

/* Gives NULL if every loop had made each of its calls once when it returned. */
static void *run_loops(void *workers)
{
    int marks[8] = {0};
    for (int round = 1; round <= 100; round++) {
        pool_for(workers, LENGTH(marks), 4, mark_index, marks);
        for (size_t i = 0; i < LENGTH(marks); i++)
            if (marks[i] != round)
                return workers;
    }
    return NULL;
}

TEST(more_callers_than_there_are_seats_share_a_pool)
{
    pool workers;
    pool_init(&workers, 5);
    pthread_t callers[POOL_MAX_LOOPS + 2];
    for (size_t i = 0; i < LENGTH(callers); i++)
        assert_int_equal(pthread_create(&callers[i], NULL, run_loops, &workers), 0);
    bool failed = false;
    for (size_t i = 0; i < LENGTH(callers); i++) {
        void *result;
        pthread_join(callers[i], &result);
        failed |= result != NULL;
    }
    pool_destroy(&workers);
    assert_false(failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_a_plain_table),
        cmocka_unit_test(an_array_keeps_its_items_as_it_grows_in_an_arena),
        cmocka_unit_test(an_error_belongs_to_its_thread_until_it_is_raised),
        cmocka_unit_test(a_pool_runs_all_work_with_any_number_of_workers),
        cmocka_unit_test(a_job_and_a_loop_do_not_count_on_the_same_worker),
        cmocka_unit_test(more_callers_than_there_are_seats_share_a_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
