#include "compile/env.h"

#include "base/hash.h"

typedef enum limit_kind {
    AT_MOST,   /* Tightened by lowering. */
    ALIGNMENT, /* Tightened by raising, to a power of two. */
    FIXED      /* A fact about the hardware, which cannot be pretended otherwise. */
} limit_kind;

/* Every feature and limit has one, or its row does not compile. A compile is shown only those that
 * reach the module, so one that is filed wrongly has no effect and cannot poison a cache. */
typedef enum field_reach {
    MODULE, /* It can change the SPIR-V or the reflection. */
    DEVICE  /* It only decides whether and how a module runs. */
} field_reach;

/* The portable values are the lesser of what Vulkan 1.1 and OpenGL ES 3.1 guarantee. */
/* clang-format off */
#define LIMITS(X) \
    /* limit             name                 kind       reach   portable   widest */ \
    X(GROUP_SIZE_X,      "group_size_x",      AT_MOST,   MODULE, 128,       1024) \
    X(GROUP_SIZE_Y,      "group_size_y",      AT_MOST,   MODULE, 128,       1024) \
    X(GROUP_SIZE_Z,      "group_size_z",      AT_MOST,   MODULE, 64,        1024) \
    X(GROUP_THREADS,     "group_threads",     AT_MOST,   DEVICE, 128,       2048) \
    X(GROUPS_X,          "groups_x",          AT_MOST,   MODULE, 65535,     INT32_MAX) \
    X(GROUPS_Y,          "groups_y",          AT_MOST,   MODULE, 65535,     65535) \
    X(GROUPS_Z,          "groups_z",          AT_MOST,   MODULE, 65535,     65535) \
    X(SHARED_BYTES,      "shared_bytes",      AT_MOST,   DEVICE, 16 * KIB,  128 * KIB) \
    X(PUSH_BYTES,        "push_bytes",        AT_MOST,   DEVICE, 128,       256) \
    X(STORAGE_BINDINGS,  "storage_bindings",  AT_MOST,   DEVICE, 4,         1024) \
    X(UNIFORM_BINDINGS,  "uniform_bindings",  AT_MOST,   DEVICE, 12,        1024) \
    X(STORAGE_BYTES,     "storage_bytes",     AT_MOST,   DEVICE, 128 * MIB, UINT32_MAX) \
    X(UNIFORM_BYTES,     "uniform_bytes",     AT_MOST,   DEVICE, 16 * KIB,  UINT32_MAX) \
    X(BUFFER_BYTES,      "buffer_bytes",      AT_MOST,   DEVICE, 1024 * MIB, INT64_MAX) \
    X(STORAGE_ALIGNMENT, "storage_alignment", ALIGNMENT, DEVICE, 256,       4) \
    X(UNIFORM_ALIGNMENT, "uniform_alignment", ALIGNMENT, DEVICE, 256,       4) \
    X(ROBUST_GRANULE,    "robust_granule",    ALIGNMENT, DEVICE, 4,         1) \
    X(SUBGROUP_SIZE,     "subgroup_size",     FIXED,     DEVICE, 0,         32) \
    X(SUBGROUP_MIN,      "subgroup_min",      FIXED,     DEVICE, 0,         4) \
    X(SUBGROUP_MAX,      "subgroup_max",      FIXED,     DEVICE, 0,         128) \
    X(SPIRV_VERSION,     "spirv_version",     AT_MOST,   MODULE, 0x10300,   0x10600) \
    X(STORAGE_IMAGES,    "storage_images",    AT_MOST,   DEVICE, 4,         1024) \
    X(TEXTURES,          "textures",          AT_MOST,   DEVICE, 16,        1024) \
    X(SAMPLERS,          "samplers",          AT_MOST,   DEVICE, 16,        1024) \
    X(IMAGE_SIZE,        "image_size",        AT_MOST,   DEVICE, 2048,      32768) \
    X(IMAGE_SIZE_3D,     "image_size_3d",     AT_MOST,   DEVICE, 256,       16384) \
    X(IMAGE_SIZE_CUBE,   "image_size_cube",   AT_MOST,   DEVICE, 2048,      32768) \
    X(IMAGE_LAYERS,      "image_layers",      AT_MOST,   DEVICE, 256,       2048) \
    X(LOOP_STEPS,        "loop_steps",        FIXED,     DEVICE, 0,         0)
/* clang-format on */

#define LIMIT_INFO(limit, name, kind, reach, portable, widest) \
    [SHOAL_LIMIT_##limit] = {name, kind, reach},
#define LIMIT_BIT(limit, name, kind, reach, portable, widest) | UINT64_C(1) << SHOAL_LIMIT_##limit
#define LIMIT_PORTABLE(limit, name, kind, reach, portable, widest) \
    [SHOAL_LIMIT_##limit] = (portable),
#define LIMIT_WIDEST(limit, name, kind, reach, portable, widest) [SHOAL_LIMIT_##limit] = (widest),

static const struct {
    const char *name;
    limit_kind kind;
    field_reach reach;
} limit_info[] = {LIMITS(LIMIT_INFO)};
_Static_assert((0 LIMITS(LIMIT_BIT)) == (UINT64_C(1) << SHOAL_LIMIT_COUNT) - 1,
               "every limit is described");

/* clang-format off */
#define FEATURES(X) \
    X(SUBGROUPS,               "subgroups",               MODULE) \
    X(SUBGROUP_CLUSTERS,       "subgroup_clusters",       MODULE) \
    X(SUBGROUP_QUADS,          "subgroup_quads",          MODULE) \
    X(SUBGROUP_EXTENDED_TYPES, "subgroup_extended_types", MODULE) \
    X(SUBGROUP_SIZE_CONTROL,   "subgroup_size_control",   MODULE) \
    X(I8,                      "i8",                      MODULE) \
    X(I16,                     "i16",                     MODULE) \
    X(I64,                     "i64",                     MODULE) \
    X(F16,                     "f16",                     MODULE) \
    X(F64,                     "f64",                     MODULE) \
    X(STORAGE_8BIT,            "storage_8bit",            MODULE) \
    X(STORAGE_16BIT,           "storage_16bit",           MODULE) \
    X(PUSH_8BIT,               "push_8bit",               MODULE) \
    X(PUSH_16BIT,              "push_16bit",              MODULE) \
    X(I64_ATOMICS,             "i64_atomics",             MODULE) \
    X(F32_ATOMIC_ADD,          "f32_atomic_add",          MODULE) \
    X(F64_ATOMIC_ADD,          "f64_atomic_add",          MODULE) \
    X(F32_ATOMIC_MIN_MAX,      "f32_atomic_min_max",      MODULE) \
    X(INTEGER_DOT,             "integer_dot",             MODULE) \
    X(BUFFER_ADDRESSES,        "buffer_addresses",        MODULE) \
    X(VARIABLE_POINTERS,       "variable_pointers",       MODULE) \
    X(SCALAR_LAYOUT,           "scalar_layout",           MODULE) \
    X(UNIFORM_STD430,          "uniform_std430",          MODULE) \
    X(MEMORY_MODEL,            "memory_model",            MODULE) \
    X(IMAGES_1D,               "images_1d",               DEVICE) \
    X(CUBE_ARRAYS,             "cube_arrays",             DEVICE) \
    X(EXTENDED_FORMATS,        "extended_formats",        DEVICE) \
    X(FORMATLESS_READS,        "formatless_reads",        DEVICE) \
    X(FORMATLESS_WRITES,       "formatless_writes",       DEVICE) \
    X(LEVEL_QUERIES,           "level_queries",           DEVICE) \
    X(GATHER_OFFSETS,          "gather_offsets",          DEVICE) \
    X(SAMPLER_BORDER,          "sampler_border",          DEVICE) \
    X(ROBUST_ACCESS,           "robust_access",           DEVICE) \
    X(FORWARD_PROGRESS,        "forward_progress",        DEVICE) \
    X(PUSH_DESCRIPTORS,        "push_descriptors",        DEVICE) \
    X(TIMELINES,               "timelines",               DEVICE) \
    X(BUFFER_STORAGE,          "buffer_storage",          DEVICE) \
    X(TEXTURE_VIEWS,           "texture_views",           DEVICE) \
    X(UNIFIED_MEMORY,          "unified_memory",          MODULE)
/* clang-format on */

#define FEATURE_NAME(feature, name, reach) [SHOAL_FEATURE_##feature] = (name),
#define FEATURE_BIT(feature, name, reach) | SHOAL_FEATURE_BIT(SHOAL_FEATURE_##feature)
#define MODULE_FEATURE_BIT(feature, name, reach) \
    | ((reach) == MODULE ? SHOAL_FEATURE_BIT(SHOAL_FEATURE_##feature) : 0)

static const char *const feature_names[] = {FEATURES(FEATURE_NAME)};
_Static_assert((0 FEATURES(FEATURE_BIT)) == SHOAL_FEATURE_BIT(SHOAL_FEATURE_COUNT) - 1,
               "every feature is described");
_Static_assert(sizeof(shoal_env) == sizeof(uint64_t) * (1 + SHOAL_LIMIT_CAPACITY),
               "an environment holds nothing but features and limits");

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

shoal_env env_for_front_end(const shoal_env *env)
{
    shoal_env front = *shoal_env_widest();
    front.features = env->features & (0 FEATURES(MODULE_FEATURE_BIT));
    for (size_t i = 0; i < SHOAL_LIMIT_COUNT; i++)
        if (limit_info[i].reach == MODULE)
            front.limits[i] = env->limits[i];
    return front;
}

uint64_t shoal_env_module_fingerprint(const shoal_env *env)
{
    shoal_env front = env_for_front_end(env ? env : shoal_env_portable());
    return shoal_env_fingerprint(&front);
}

uint64_t shoal_env_fingerprint(const shoal_env *env)
{
    return hash_bytes(env ? env : shoal_env_portable(), sizeof *env, 0);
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
