/* Whether a device can run a kernel, judged before its driver sees it. */
#include "base/error.h"
#include "base/text.h"
#include "compile/names.h"
#include "compile/spirv/spirv.h"

static shoal_status check_features(shoal_features needed, const shoal_env *env)
{
    /* Scalar layout allows all that the standard layout for uniform blocks does. */
    if (shoal_env_has(env, SHOAL_FEATURE_SCALAR_LAYOUT))
        needed &= ~SHOAL_FEATURE_BIT(SHOAL_FEATURE_UNIFORM_STD430);
    shoal_features missing = needed & ~env->features;
    if (!missing)
        return SHOAL_OK;

    text names = {0};
    for (shoal_feature feature = 0; feature < SHOAL_FEATURE_COUNT; feature++)
        if (missing & SHOAL_FEATURE_BIT(feature))
            text_printf(&names, "%s%s", names.count ? ", " : "", shoal_feature_name(feature));
    shoal_status status =
        names.failed
            ? fail_no_memory()
            : fail(SHOAL_ERROR_UNSUPPORTED, "the kernel needs %s that the device lacks: %s",
                   is_power_of_two(missing) ? "a feature" : "features", names.items);
    text_free(&names);
    return status;
}

static shoal_status check_limit(const shoal_env *env, shoal_limit limit, uint64_t need,
                                const char *what)
{
    if (need <= env->limits[limit])
        return SHOAL_OK;
    return fail(SHOAL_ERROR_LIMIT, "the kernel needs %" PRIu64 " %s, but the limit %s is %" PRIu64,
                need, what, shoal_limit_name(limit), env->limits[limit]);
}

static shoal_status check_group(const shoal_reflection *reflection, const shoal_env *env)
{
    static const char *const along[] = {"invocations along a workgroup's x axis",
                                        "invocations along a workgroup's y axis",
                                        "invocations along a workgroup's z axis"};
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = reflection->group_size[axis];
        TRY(check_limit(env, SHOAL_LIMIT_GROUP_SIZE_X + axis, size, along[axis]));
        threads = multiply_sizes(threads, size);
    }
    TRY(check_limit(env, SHOAL_LIMIT_GROUP_THREADS, threads, "invocations in a workgroup"));
    return check_limit(env, SHOAL_LIMIT_SHARED_BYTES, reflection->shared_bytes,
                       "bytes of shared memory");
}

static shoal_status check_bindings(const shoal_reflection *reflection, const shoal_env *env)
{
    static const struct {
        shoal_limit limit;
        const char *what;
    } sizes[] = {
        [SHOAL_BINDING_STORAGE] = {SHOAL_LIMIT_STORAGE_BYTES, "bytes in a storage block"},
        [SHOAL_BINDING_UNIFORM] = {SHOAL_LIMIT_UNIFORM_BYTES, "bytes in a uniform block"},
        [SHOAL_BINDING_PUSH] = {SHOAL_LIMIT_PUSH_BYTES, "bytes of push constants"},
    };
    uint64_t counts[SHOAL_BINDING_SAMPLED_TEXTURE + 1] = {0};
    for (size_t i = 0; i < reflection->binding_count; i++) {
        const shoal_binding *binding = &reflection->bindings[i];
        if (binding->access == SHOAL_ACCESS_NONE)
            continue;
        counts[binding->kind] += max_u64(binding->array_length, 1);
        if (!binding->layout)
            continue;
        TRY(error_context(check_limit(env, sizes[binding->kind].limit, binding->layout->size,
                                      sizes[binding->kind].what),
                          "`%s`", binding_name(binding)));
    }
    uint64_t both = counts[SHOAL_BINDING_SAMPLED_TEXTURE];
    TRY(check_limit(env, SHOAL_LIMIT_STORAGE_IMAGES, counts[SHOAL_BINDING_STORAGE_IMAGE],
                    "storage images"));
    TRY(check_limit(env, SHOAL_LIMIT_TEXTURES, counts[SHOAL_BINDING_TEXTURE] + both, "textures"));
    TRY(check_limit(env, SHOAL_LIMIT_SAMPLERS, counts[SHOAL_BINDING_SAMPLER] + both, "samplers"));
    bool prints = reflection->print_format_count != 0;
    TRY(check_limit(env, SHOAL_LIMIT_STORAGE_BINDINGS, counts[SHOAL_BINDING_STORAGE] + prints,
                    prints ? "storage bindings, one of them for printf" : "storage bindings"));
    return check_limit(env, SHOAL_LIMIT_UNIFORM_BINDINGS, counts[SHOAL_BINDING_UNIFORM],
                       "uniform bindings");
}

shoal_status spirv_check(const shoal_reflection *reflection, const shoal_env *env)
{
    TRY(check_features(reflection->features, env));
    TRY(check_group(reflection, env));
    return check_bindings(reflection, env);
}
