#include "compile/env.h"

#include "base/util.h"

typedef enum limit_kind {
    AT_MOST,   /* Tightened by lowering. */
    ALIGNMENT, /* Tightened by raising, to a power of two. */
    FIXED      /* A fact about the hardware, which cannot be pretended otherwise. */
} limit_kind;

/* The portable values are the lesser of what Vulkan 1.1 and OpenGL ES 3.1 guarantee. */
/* clang-format off */
#define LIMITS(X) \
    /* limit             name                 kind       portable   widest */ \
    X(GROUP_SIZE_X,      "group_size_x",      AT_MOST,   128,       1024) \
    X(GROUP_SIZE_Y,      "group_size_y",      AT_MOST,   128,       1024) \
    X(GROUP_SIZE_Z,      "group_size_z",      AT_MOST,   64,        1024) \
    X(GROUP_THREADS,     "group_threads",     AT_MOST,   128,       2048) \
    X(GROUPS_X,          "groups_x",          AT_MOST,   65535,     INT32_MAX) \
    X(GROUPS_Y,          "groups_y",          AT_MOST,   65535,     65535) \
    X(GROUPS_Z,          "groups_z",          AT_MOST,   65535,     65535) \
    X(SHARED_BYTES,      "shared_bytes",      AT_MOST,   16 * KIB,  128 * KIB) \
    X(PUSH_BYTES,        "push_bytes",        AT_MOST,   128,       256) \
    X(STORAGE_BINDINGS,  "storage_bindings",  AT_MOST,   4,         1024) \
    X(UNIFORM_BINDINGS,  "uniform_bindings",  AT_MOST,   12,        1024) \
    X(STORAGE_BYTES,     "storage_bytes",     AT_MOST,   128 * MIB, UINT32_MAX) \
    X(UNIFORM_BYTES,     "uniform_bytes",     AT_MOST,   16 * KIB,  UINT32_MAX) \
    X(BUFFER_BYTES,      "buffer_bytes",      AT_MOST,   1024 * MIB, INT64_MAX) \
    X(STORAGE_ALIGNMENT, "storage_alignment", ALIGNMENT, 256,       4) \
    X(UNIFORM_ALIGNMENT, "uniform_alignment", ALIGNMENT, 256,       4) \
    X(ROBUST_GRANULE,    "robust_granule",    ALIGNMENT, 4,         1) \
    X(SUBGROUP_SIZE,     "subgroup_size",     FIXED,     0,         32) \
    X(SUBGROUP_MIN,      "subgroup_min",      FIXED,     0,         4) \
    X(SUBGROUP_MAX,      "subgroup_max",      FIXED,     0,         128) \
    X(SPIRV_VERSION,     "spirv_version",     AT_MOST,   0x10300,   0x10600)
/* clang-format on */

#define LIMIT_INFO(limit, name, kind, portable, widest) [SHOAL_LIMIT_##limit] = {name, kind},
#define LIMIT_PORTABLE(limit, name, kind, portable, widest) [SHOAL_LIMIT_##limit] = (portable),
#define LIMIT_WIDEST(limit, name, kind, portable, widest) [SHOAL_LIMIT_##limit] = (widest),

static const struct {
    const char *name;
    limit_kind kind;
} limit_info[] = {LIMITS(LIMIT_INFO)};
_Static_assert(COUNT_OF(limit_info) == SHOAL_LIMIT_COUNT, "every limit is described");

static const char *const feature_names[] = {
    [SHOAL_FEATURE_SUBGROUPS] = "subgroups",
    [SHOAL_FEATURE_SUBGROUP_CLUSTERS] = "subgroup_clusters",
    [SHOAL_FEATURE_SUBGROUP_QUADS] = "subgroup_quads",
    [SHOAL_FEATURE_SUBGROUP_EXTENDED_TYPES] = "subgroup_extended_types",
    [SHOAL_FEATURE_SUBGROUP_SIZE_CONTROL] = "subgroup_size_control",
    [SHOAL_FEATURE_I8] = "i8",
    [SHOAL_FEATURE_I16] = "i16",
    [SHOAL_FEATURE_I64] = "i64",
    [SHOAL_FEATURE_F16] = "f16",
    [SHOAL_FEATURE_F64] = "f64",
    [SHOAL_FEATURE_STORAGE_8BIT] = "storage_8bit",
    [SHOAL_FEATURE_STORAGE_16BIT] = "storage_16bit",
    [SHOAL_FEATURE_PUSH_8BIT] = "push_8bit",
    [SHOAL_FEATURE_PUSH_16BIT] = "push_16bit",
    [SHOAL_FEATURE_I64_ATOMICS] = "i64_atomics",
    [SHOAL_FEATURE_F32_ATOMIC_ADD] = "f32_atomic_add",
    [SHOAL_FEATURE_F64_ATOMIC_ADD] = "f64_atomic_add",
    [SHOAL_FEATURE_F32_ATOMIC_MIN_MAX] = "f32_atomic_min_max",
    [SHOAL_FEATURE_INTEGER_DOT] = "integer_dot",
    [SHOAL_FEATURE_BUFFER_ADDRESSES] = "buffer_addresses",
    [SHOAL_FEATURE_VARIABLE_POINTERS] = "variable_pointers",
    [SHOAL_FEATURE_SCALAR_LAYOUT] = "scalar_layout",
    [SHOAL_FEATURE_UNIFORM_STD430] = "uniform_std430",
    [SHOAL_FEATURE_MEMORY_MODEL] = "memory_model",
    [SHOAL_FEATURE_ROBUST_ACCESS] = "robust_access",
    [SHOAL_FEATURE_FORWARD_PROGRESS] = "forward_progress",
    [SHOAL_FEATURE_PUSH_DESCRIPTORS] = "push_descriptors",
    [SHOAL_FEATURE_TIMELINES] = "timelines",
    [SHOAL_FEATURE_UNIFIED_MEMORY] = "unified_memory",
};
_Static_assert(COUNT_OF(feature_names) == SHOAL_FEATURE_COUNT, "every feature has a name");

const shoal_env *shoal_env_portable(void)
{
    static const shoal_env portable = {.limits = {LIMITS(LIMIT_PORTABLE)}};
    return &portable;
}

const shoal_env *shoal_env_widest(void)
{
    static const shoal_env widest = {
        .features = SHOAL_FEATURE_BIT(SHOAL_FEATURE_COUNT) - 1,
        .limits = {LIMITS(LIMIT_WIDEST)},
    };
    return &widest;
}

const char *shoal_feature_name(shoal_feature feature)
{
    return (size_t)feature < SHOAL_FEATURE_COUNT ? feature_names[feature] : "unknown feature";
}

const char *shoal_limit_name(shoal_limit limit)
{
    return (size_t)limit < SHOAL_LIMIT_COUNT ? limit_info[limit].name : "unknown limit";
}

void env_restrict(shoal_env *env, shoal_features disabled, const uint64_t *limits)
{
    env->features &= ~disabled;
    if (!shoal_env_has(env, SHOAL_FEATURE_SUBGROUPS)) {
        env->features &= ~(SHOAL_FEATURE_BIT(SHOAL_FEATURE_SUBGROUP_CLUSTERS) |
                           SHOAL_FEATURE_BIT(SHOAL_FEATURE_SUBGROUP_QUADS) |
                           SHOAL_FEATURE_BIT(SHOAL_FEATURE_SUBGROUP_EXTENDED_TYPES) |
                           SHOAL_FEATURE_BIT(SHOAL_FEATURE_SUBGROUP_SIZE_CONTROL));
        for (int i = SHOAL_LIMIT_SUBGROUP_SIZE; i <= SHOAL_LIMIT_SUBGROUP_MAX; i++)
            env->limits[i] = 0;
    }
    if (!shoal_env_has(env, SHOAL_FEATURE_I64))
        env->features &= ~SHOAL_FEATURE_BIT(SHOAL_FEATURE_I64_ATOMICS);

    for (size_t i = 0; i < SHOAL_LIMIT_COUNT; i++) {
        if (limits[i] && limit_info[i].kind == AT_MOST)
            env->limits[i] = min_u64(env->limits[i], limits[i]);
        else if (limits[i] && limit_info[i].kind == ALIGNMENT)
            env->limits[i] = max_u64(env->limits[i], 1ULL << floor_log2(min_u64(limits[i], 256)));
    }
}

void shoal_env_pick_group_size(const shoal_env *env, const uint64_t threads[3],
                               uint32_t group_size[3])
{
    /* Enough to fill a multiprocessor of any vendor with a few groups. */
    enum { PREFERRED_THREADS = 256 };
    env = env ? env : shoal_env_portable();
    uint64_t room = min_u64(PREFERRED_THREADS, env->limits[SHOAL_LIMIT_GROUP_THREADS]);

    /* Double each axis in turn while the grid fills it, so that groups come out near square. */
    group_size[0] = group_size[1] = group_size[2] = 1;
    for (int axis = 0, stuck = 0; room >= 2 && stuck < 3; axis = (axis + 1) % 3) {
        uint64_t size = group_size[axis];
        if (size < threads[axis] && 2 * size <= env->limits[SHOAL_LIMIT_GROUP_SIZE_X + axis]) {
            group_size[axis] *= 2;
            room /= 2;
            stuck = 0;
        } else {
            stuck++;
        }
    }
}
