/* The cache of modules, in memory and on disk. */
#include "compile/files.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZED "layout(local_size_x = N) in; void main() {}"

static uint32_t width(const shoal_module *module)
{
    return shoal_module_reflection(module)->group_size[0];
}

/* Compiles the kernel of that width, checks it, and gives whether a front end had to run. */
static bool compiles(uint32_t n)
{
    uint64_t before = cache_info().compiles;
    assert_int_equal(width(compile(.source = SIZED, DEFINES({"N", format("%u", n)}))), n);
    return cache_info().compiles > before;
}

static void configure(shoal_cache_desc desc)
{
    desc.folder = desc.folder ? desc.folder : "cache";
    assert_ok(shoal_cache_configure(&desc));
}

TEST(the_order_of_defines_and_constants_is_no_part_of_the_key)
{
    const char *source = "layout(constant_id = 0) const uint x = 1;"
                         "layout(constant_id = 1) const uint y = 1; shared uint s[x + y];" SIZED;
    assert_ptr_equal(compile(.source = source, DEFINES({"N", "2"}, {"M", "1"}),
                             CONSTANTS({"x", shoal_u32(2)}, {"y", shoal_u32(3)})),
                     compile(.source = source, DEFINES({"M"}, {"N", "2"}),
                             CONSTANTS({"y", shoal_u32(3)}, {"x", shoal_u32(2)})));
}

TEST(every_option_is_part_of_the_key)
{
    const char *source = "layout(local_size_x_id = 0) in; void main() {}";
    shoal_module *modules[] = {
        compile(.source = source),
        compile(.source = source, .label = "other"),
        compile(.source = source, .unchecked = true),
        compile(.source = source, .uninitialized_shared = true),
        compile(.source = source, .glsl_version = 450),
        compile(.source = source, DEFINES({"AB", "C"})),
        compile(.source = source, DEFINES({"A", "BC"})),
        compile(.source = source, CONSTANTS({.value = shoal_u32(32)})),
        compile(.source = source, CONSTANTS({.value = shoal_u32(32)}), .subgroup_size = 32),
        compile(.source = source, CONSTANTS({.value = shoal_u32(64)})),
    };
    assert_int_equal(cache_info().memory_modules, LENGTH(modules));
    assert_int_equal(width(modules[LENGTH(modules) - 1]), 64);
}

TEST(glsl_is_compiled_once_for_all_its_constants)
{
    uint64_t before = cache_info().compiles;
    for (uint32_t n = 1; n <= 3; n++)
        assert_int_equal(width(compile(.source = "layout(local_size_x_id = 0) in; void main() {}",
                                       CONSTANTS({.value = shoal_u32(n)}))),
                         n);
    assert_int_equal(cache_info().compiles - before, 1);
}

TEST(two_kernels_with_one_label_stay_two)
{
    assert_int_equal(width(compile(.label = "k", .source = "#define N 1\n" SIZED)), 1);
    assert_int_equal(width(compile(.label = "k", .source = "#define N 2\n" SIZED)), 2);
}

TEST(a_snippet_that_is_not_included_is_no_part_of_the_key)
{
    const char *source = "#include \"n\"\n" SIZED;
    shoal_module *first = compile(.source = source, SNIPPETS({"n", "#define N 2"}, {"x", "1"}));
    assert_ptr_equal(compile(.source = source, SNIPPETS({"y", "2"}, {"n", "#define N 2"})), first);
    assert_int_equal(width(compile(.source = source, SNIPPETS({"n", "#define N 3"}))), 3);
}

TEST(a_changed_include_changes_the_result_though_its_time_is_kept)
{
    shoal_kernel_desc desc = {.path = "k.comp"};
    uint64_t fingerprints[2];
    write_text("k.comp", "#include \"n.h\"\n" SIZED);
    for (uint32_t n = 1; n <= 2; n++) {
        write_text("n.h", format("#define N %u", n));
        assert_int_equal(utimensat(AT_FDCWD, "n.h", (struct timespec[]){{1000}, {1000}}, 0), 0);
        assert_int_equal(width(compile_for(NULL, &desc)), n);
        assert_ok(shoal_source_fingerprint(&desc, &fingerprints[n - 1]));
    }
    assert_int_not_equal(fingerprints[0], fingerprints[1]);
    assert_ok(shoal_source_fingerprint(&desc, &fingerprints[0]));
    assert_int_equal(fingerprints[0], fingerprints[1]);
}

TEST(the_disk_spares_a_second_compile)
{
    assert_true(compiles(1));
    shoal_cache_clear_memory();
    assert_int_equal(cache_info().memory_modules, 0);
    assert_false(compiles(1));
}

TEST(an_entry_under_the_hash_of_another_key_is_not_taken_for_it)
{
    configure((shoal_cache_desc){.no_memory = true});
    size_t count;
    size_t size;
    compiles(1);
    const char *first = cache_files("", &count)[0];
    const char *bytes = read_bytes(first, &size);
    assert_int_equal(unlink(first), 0);
    compiles(2);
    write_bytes(cache_files("", &count)[0], bytes, size);
    assert_true(compiles(2));
}

TEST(damaged_entries_are_rebuilt)
{
    configure((shoal_cache_desc){.no_memory = true});
    compiles(7);
    size_t count;
    size_t size;
    const char *path = cache_files("", &count)[0];
    char *bytes = read_bytes(path, &size);
    for (size_t at = 0; at < size; at += size / 16 + 1) {
        write_bytes(path, bytes, at);
        assert_true(compiles(7));
        bytes[at] ^= 4;
        write_bytes(path, bytes, size);
        bytes[at] ^= 4;
        assert_true(compiles(7));
        assert_false(compiles(7));
    }
}

TEST(a_folder_that_cannot_be_made_costs_only_time)
{
    write_text("file", "");
    configure((shoal_cache_desc){.folder = "file/cache", .no_memory = true});
    assert_true(compiles(1));
    assert_true(compiles(1));
}

TEST(a_read_only_folder_is_still_read)
{
    configure((shoal_cache_desc){.no_memory = true});
    compiles(1);
    assert_int_equal(chmod(cache_info().folder, S_IRUSR | S_IXUSR), 0);
    assert_false(compiles(1));
    assert_true(compiles(2));
    assert_int_equal(chmod(cache_info().folder, S_IRWXU), 0);
}

TEST(a_full_disk_costs_only_time)
{
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max}), 0);
    shoal_status status = compile_status(.source = SIZED, DEFINES({"N"}));
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_ok(status);
    assert_int_equal(cache_info().disk_entries, 0);
}

TEST(the_folder_is_private_and_one_that_others_can_write_is_not_trusted)
{
    configure((shoal_cache_desc){.no_memory = true});
    mode_t mask = umask(0);
    compiles(1);
    umask(mask);
    size_t count;
    shoal_cache_info info = cache_info();
    const char *paths[] = {info.folder, cache_files("", &count)[0]};
    for (size_t i = 0; i < LENGTH(paths); i++) {
        struct stat status;
        assert_int_equal(stat(paths[i], &status), 0);
        assert_int_equal(status.st_mode & (S_IRWXG | S_IRWXO), 0);
    }

    assert_int_equal(chmod(paths[0], S_IRWXU | S_IRWXO), 0);
    assert_ok(compile_status(.source = SIZED, DEFINES({"N"})));
    assert_refused(SHOAL_ERROR_FILE, "private", shoal_cache_get_info(&(shoal_cache_info){0}));
    assert_int_equal(chmod(paths[0], S_IRWXU), 0);
    assert_int_equal(cache_info().module_loads, info.module_loads);
}

TEST(the_folder_follows_the_environment_and_can_be_turned_off)
{
    assert_ok(shoal_cache_configure(NULL));
    assert_int_equal(unsetenv("SHOAL_CACHE_DIR") | unsetenv("XDG_CACHE_HOME"), 0);
    static const char *const steps[][3] = {
        {"HOME", "home", "home/.cache/shoal/"},
        {"XDG_CACHE_HOME", "/absent", "/absent/shoal/"},
        {"SHOAL_CACHE_DIR", "moved", "moved/"},
    };
    for (size_t i = 0; i < LENGTH(steps); i++) {
        assert_int_equal(setenv(steps[i][0], steps[i][1], 1), 0);
        assert_memory_equal(cache_info().folder, steps[i][2], strlen(steps[i][2]));
    }
    assert_int_equal(setenv("SHOAL_CACHE_DISABLE", "1", 1), 0);
    compiles(1);
    assert_string_equal(cache_info().folder, "");
    assert_int_equal(unsetenv("SHOAL_CACHE_DISABLE"), 0);
    configure((shoal_cache_desc){.folder = "moved", .no_disk = true});
    compiles(2);
    assert_int_not_equal(access("moved", F_OK), 0);
}

TEST(clearing_removes_only_entries)
{
    compiles(1);
    const char *folder = format("%s", cache_info().folder);
    const char *others[] = {"cache/0123456789abcdef.module", format("%s/notes.module", folder),
                            format("%s/0123456789abcdef.txt", folder)};
    for (size_t i = 0; i < LENGTH(others); i++)
        write_text(others[i], "mine");
    write_text(format("%s/0123456789abcdef.module.aBc123", folder), "left by a kill");
    assert_int_equal(cache_info().disk_entries, 2);
    assert_ok(shoal_cache_clear_disk());
    assert_int_equal(cache_info().disk_bytes, 0);
    for (size_t i = 0; i < LENGTH(others); i++)
        assert_int_equal(access(others[i], F_OK), 0);
}

/* Keeps using one kernel while twenty others pass through a cache with room for about four. */
static void check_eviction(bool on_disk)
{
    shoal_cache_desc desc = {.no_disk = !on_disk, .no_memory = on_disk};
    configure(desc);
    compiles(10);
    uint64_t bound = (on_disk ? cache_info().disk_bytes : cache_info().memory_bytes) * 9 / 2;
    desc.disk_limit = desc.memory_limit = bound;
    configure(desc);
    for (uint32_t n = 11; n <= 30; n++) {
        assert_true(compiles(n));
        assert_false(compiles(10));
        assert_true(cache_info().disk_bytes + cache_info().memory_bytes <= bound);
    }
    assert_false(compiles(30));
    assert_true(compiles(11));
}

TEST(memory_evicts_the_least_recently_used)
{
    check_eviction(false);
}

TEST(the_disk_evicts_the_least_recently_used)
{
    check_eviction(true);
}

static void *compile_shared(void *source)
{
    shoal_module *module = NULL;
    shoal_status status =
        shoal_module_compile(NULL, &(shoal_kernel_desc){.source = source}, &module);
    return status == SHOAL_ERROR_COMPILE && strstr(shoal_last_error(), "'N'") ? source : module;
}

TEST(equal_requests_at_once_compile_once_and_all_learn_of_a_failure)
{
    configure((shoal_cache_desc){.no_disk = true});
    char *sources[] = {"#define N 3\n" SIZED, SIZED};
    for (size_t wrong = 0; wrong < 2; wrong++) {
        uint64_t before = cache_info().compiles;
        pthread_t threads[8];
        for (size_t i = 0; i < LENGTH(threads); i++)
            assert_int_equal(pthread_create(&threads[i], NULL, compile_shared, sources[wrong]), 0);
        for (size_t i = 0; i < LENGTH(threads); i++) {
            void *result;
            pthread_join(threads[i], &result);
            assert_true(wrong ? result == sources[wrong] : width(result) == 3);
            shoal_module_release(wrong ? NULL : result);
        }
        assert_true(wrong || cache_info().compiles == before + 1);
    }
}

/* Stores, loads, evicts and clears until it is killed, or for `rounds`. */
static _Noreturn void churn(uint64_t seed, uint64_t rounds)
{
    for (uint64_t i = 0; i < rounds; i++) {
        uint32_t n = 1 + (uint32_t)random_below(&seed, 24);
        shoal_module *module;
        shoal_kernel_desc desc = {.source = SIZED, DEFINES({"N", format("%u", n)})};
        if (shoal_module_compile(shoal_env_widest(), &desc, &module) != SHOAL_OK ||
            width(module) != n || (i % 40 == 39 && shoal_cache_clear_disk() != SHOAL_OK))
            _exit(1);
        shoal_module_release(module);
    }
    _exit(0);
}

static pid_t start_churn(uint64_t seed, uint64_t rounds)
{
    pid_t child = fork();
    if (child == 0)
        churn(seed, rounds);
    assert_true(child > 0);
    return child;
}

/* False if it had ended by itself. */
static bool dies_of_a_kill(pid_t child)
{
    int status;
    return kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child &&
           WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

TEST(eight_processes_share_the_disk_and_any_may_be_killed)
{
    configure((shoal_cache_desc){.no_memory = true});
    compiles(1);
    configure((shoal_cache_desc){.no_memory = true, .disk_limit = 16 * cache_info().disk_bytes});
    pid_t steady[4], victims[4];
    uint64_t seed = 9;
    for (size_t i = 0; i < LENGTH(steady); i++) {
        steady[i] = start_churn(i, 100);
        victims[i] = start_churn(seed + i, UINT64_MAX);
    }

    /* The deaths are checked last, so that a failure leaves no process behind. */
    size_t killed = 0;
    for (int i = 0; i < 30; i++) {
        usleep((useconds_t)random_below(&seed, 20000));
        pid_t *victim = &victims[random_below(&seed, LENGTH(victims))];
        killed += dies_of_a_kill(*victim);
        *victim = start_churn(seed, UINT64_MAX);
    }
    for (size_t i = 0; i < LENGTH(victims); i++)
        killed += dies_of_a_kill(victims[i]);
    assert_int_equal(killed, 30 + LENGTH(victims));
    for (size_t i = 0; i < LENGTH(steady); i++) {
        int status;
        assert_int_equal(waitpid(steady[i], &status, 0), steady[i]);
        assert_int_equal(status, 0);
    }
    for (uint32_t n = 1; n <= 24; n++) {
        compiles(n);
        assert_false(compiles(n));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_order_of_defines_and_constants_is_no_part_of_the_key),
        SCRATCH_TEST(every_option_is_part_of_the_key),
        SCRATCH_TEST(glsl_is_compiled_once_for_all_its_constants),
        SCRATCH_TEST(two_kernels_with_one_label_stay_two),
        SCRATCH_TEST(a_snippet_that_is_not_included_is_no_part_of_the_key),
        SCRATCH_TEST(a_changed_include_changes_the_result_though_its_time_is_kept),
        SCRATCH_TEST(the_disk_spares_a_second_compile),
        SCRATCH_TEST(an_entry_under_the_hash_of_another_key_is_not_taken_for_it),
        SCRATCH_TEST(damaged_entries_are_rebuilt),
        SCRATCH_TEST(a_folder_that_cannot_be_made_costs_only_time),
        SCRATCH_TEST(a_read_only_folder_is_still_read),
        SCRATCH_TEST(a_full_disk_costs_only_time),
        SCRATCH_TEST(the_folder_is_private_and_one_that_others_can_write_is_not_trusted),
        SCRATCH_TEST(the_folder_follows_the_environment_and_can_be_turned_off),
        SCRATCH_TEST(clearing_removes_only_entries),
        SCRATCH_TEST(memory_evicts_the_least_recently_used),
        SCRATCH_TEST(the_disk_evicts_the_least_recently_used),
        SCRATCH_TEST(equal_requests_at_once_compile_once_and_all_learn_of_a_failure),
        SCRATCH_TEST(eight_processes_share_the_disk_and_any_may_be_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
