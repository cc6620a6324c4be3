/* The environment's two fingerprints. */
#include "compile/files.h"

/* A kernel whose code shows every feature and limit that a source can see. */
static shoal_module *observe(const shoal_env *env)
{
    const char *features = "";
    for (shoal_feature i = 0; i < SHOAL_FEATURE_COUNT; i++) {
        char *name = format("%s", shoal_feature_name(i));
        for (char *letter = name; *letter; letter++)
            *letter = (char)(*letter >= 'a' ? *letter - 'a' + 'A' : *letter);
        features = format("%s\n#ifdef SHOAL_HAS_%s\no[%d] = 1;\n#endif\n", features, name, i);
    }
    return compile_for(
        env, &(shoal_kernel_desc){
                 .source = format(GLSL_OUT "layout(binding = 1) buffer L { ivec3 size, count; };\n"
                                           "void main() { %s size = gl_MaxComputeWorkGroupSize;"
                                           "count = gl_MaxComputeWorkGroupCount; }",
                                  features)});
}

/* Gives whether the change reaches the module. */
static bool check_change(const shoal_env *before, const shoal_env *after)
{
    assert_int_not_equal(shoal_env_fingerprint(before), shoal_env_fingerprint(after));
    bool same_fingerprint =
        shoal_env_module_fingerprint(before) == shoal_env_module_fingerprint(after);
    shoal_module *modules[] = {observe(before), observe(after)};
    assert_int_equal(same_code(modules[0], modules[1]), same_fingerprint);
    assert_int_equal(modules[0] == modules[1], same_fingerprint);
    return !same_fingerprint;
}

TEST(a_feature_changes_the_module_fingerprint_only_if_it_can_change_the_code)
{
    for (shoal_feature i = 0; i < SHOAL_FEATURE_COUNT; i++) {
        shoal_env env = *shoal_env_widest();
        env.features ^= SHOAL_FEATURE_BIT(i);
        bool reaches = check_change(shoal_env_widest(), &env);
        if (i == SHOAL_FEATURE_F64 || i == SHOAL_FEATURE_TIMELINES)
            assert_int_equal(reaches, i == SHOAL_FEATURE_F64);
    }
}

TEST(a_limit_changes_the_module_fingerprint_only_if_it_can_change_the_code)
{
    for (shoal_limit i = 0; i < SHOAL_LIMIT_COUNT; i++) {
        shoal_env env = *shoal_env_portable();
        env.limits[i] += 0x100;
        bool reaches = check_change(shoal_env_portable(), &env);
        if (i == SHOAL_LIMIT_GROUP_SIZE_Z || i == SHOAL_LIMIT_BUFFER_BYTES)
            assert_int_equal(reaches, i == SHOAL_LIMIT_GROUP_SIZE_Z);
    }
}

TEST(a_shared_module_is_still_held_to_each_environments_limits)
{
    shoal_kernel_desc desc = {.source = "shared uint s[100]; void main() { s[1] = 1; }"};
    shoal_env small = *shoal_env_portable();
    small.limits[SHOAL_LIMIT_SHARED_BYTES] = 399;
    assert_ok(try_compile(NULL, &desc, NULL));
    assert_refused(SHOAL_ERROR_LIMIT, "399", try_compile(&small, &desc, NULL));
    assert_int_equal(cache_info().memory_modules, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_feature_changes_the_module_fingerprint_only_if_it_can_change_the_code),
        SCRATCH_TEST(a_limit_changes_the_module_fingerprint_only_if_it_can_change_the_code),
        SCRATCH_TEST(a_shared_module_is_still_held_to_each_environments_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
