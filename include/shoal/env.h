/* What a device can do. Kernels are compiled against this snapshot and nothing else. */
#ifndef SHOAL_ENV_H
#define SHOAL_ENV_H

#include "status.h"

typedef enum shoal_feature {
    /* What kernels may use. */
    SHOAL_FEATURE_SUBGROUPS, /* Basic, vote, arithmetic, ballot and both kinds of shuffle. */
    SHOAL_FEATURE_SUBGROUP_CLUSTERS,
    SHOAL_FEATURE_SUBGROUP_QUADS,
    SHOAL_FEATURE_SUBGROUP_EXTENDED_TYPES, /* Subgroup operations on 8-, 16- and 64-bit types. */
    SHOAL_FEATURE_SUBGROUP_SIZE_CONTROL,   /* shoal_kernel_desc.subgroup_size. */
    SHOAL_FEATURE_I8,
    SHOAL_FEATURE_I16,
    SHOAL_FEATURE_I64,
    SHOAL_FEATURE_F16,
    SHOAL_FEATURE_F64,
    SHOAL_FEATURE_STORAGE_8BIT,  /* 8-bit members of storage and uniform blocks. */
    SHOAL_FEATURE_STORAGE_16BIT, /* 16-bit members of storage and uniform blocks. */
    SHOAL_FEATURE_PUSH_8BIT,     /* 8-bit push constants. */
    SHOAL_FEATURE_PUSH_16BIT,    /* 16-bit push constants. */
    SHOAL_FEATURE_I64_ATOMICS,
    SHOAL_FEATURE_F32_ATOMIC_ADD,
    SHOAL_FEATURE_F64_ATOMIC_ADD,
    SHOAL_FEATURE_F32_ATOMIC_MIN_MAX,
    SHOAL_FEATURE_INTEGER_DOT,
    SHOAL_FEATURE_BUFFER_ADDRESSES,
    SHOAL_FEATURE_VARIABLE_POINTERS,
    SHOAL_FEATURE_SCALAR_LAYOUT,
    SHOAL_FEATURE_UNIFORM_STD430,
    SHOAL_FEATURE_MEMORY_MODEL,
    SHOAL_FEATURE_IMAGES_1D,
    SHOAL_FEATURE_CUBE_ARRAYS,
    SHOAL_FEATURE_EXTENDED_FORMATS,  /* Storage images other than r32 and rgba8, 16 and 32. */
    SHOAL_FEATURE_FORMATLESS_READS,  /* Of a storage image that states no format. */
    SHOAL_FEATURE_FORMATLESS_WRITES, /* To one. */
    SHOAL_FEATURE_LEVEL_QUERIES,     /* textureQueryLevels and textureNumLevels. */
    SHOAL_FEATURE_GATHER_OFFSETS,    /* A gather with several offsets, or one that varies. */
    SHOAL_FEATURE_SAMPLER_BORDER,

    /* Fast paths that Shoal takes by itself. Results are the same without them. */
    SHOAL_FEATURE_ROBUST_ACCESS,    /* The device discards buffer accesses that are out of range. */
    SHOAL_FEATURE_FORWARD_PROGRESS, /* A started workgroup runs on while others wait for it. */
    SHOAL_FEATURE_PUSH_DESCRIPTORS,
    SHOAL_FEATURE_TIMELINES,
    SHOAL_FEATURE_UNIFIED_MEMORY, /* The host reaches device memory at full speed. */
    SHOAL_FEATURE_BUFFER_STORAGE, /* These two are OpenGL's: persistent mappings, */
    SHOAL_FEATURE_TEXTURE_VIEWS,  /* and parts of an image without a copy. */
    SHOAL_FEATURE_COUNT
} shoal_feature;

/* A set of features. */
typedef uint64_t shoal_features;
#define SHOAL_FEATURE_BIT(feature) ((shoal_features)1 << (feature))
#define SHOAL_ALL_FEATURES (~(shoal_features)0)

typedef enum shoal_limit {
    SHOAL_LIMIT_GROUP_SIZE_X,
    SHOAL_LIMIT_GROUP_SIZE_Y,
    SHOAL_LIMIT_GROUP_SIZE_Z,
    SHOAL_LIMIT_GROUP_THREADS, /* Invocations in one workgroup. */
    SHOAL_LIMIT_GROUPS_X,      /* Workgroups in one driver dispatch; Shoal splits larger grids. */
    SHOAL_LIMIT_GROUPS_Y,
    SHOAL_LIMIT_GROUPS_Z,
    SHOAL_LIMIT_SHARED_BYTES,
    SHOAL_LIMIT_PUSH_BYTES,
    SHOAL_LIMIT_STORAGE_BINDINGS,
    SHOAL_LIMIT_UNIFORM_BINDINGS,
    SHOAL_LIMIT_STORAGE_BYTES, /* The longest view that a storage binding takes. */
    SHOAL_LIMIT_UNIFORM_BYTES,
    SHOAL_LIMIT_BUFFER_BYTES,      /* The largest buffer. */
    SHOAL_LIMIT_STORAGE_ALIGNMENT, /* Of a bound view's offset. */
    SHOAL_LIMIT_UNIFORM_ALIGNMENT,
    SHOAL_LIMIT_ROBUST_GRANULE, /* Robust access rounds a view's size up to this many bytes. */
    SHOAL_LIMIT_SUBGROUP_SIZE,  /* The usual width, or 0 with no subgroups. */
    SHOAL_LIMIT_SUBGROUP_MIN,   /* The least and greatest width that the driver may choose. */
    SHOAL_LIMIT_SUBGROUP_MAX,
    SHOAL_LIMIT_SPIRV_VERSION,  /* As in a module's header: 0x10300 is 1.3. */
    SHOAL_LIMIT_STORAGE_IMAGES, /* These three are bindings in one kernel. */
    SHOAL_LIMIT_TEXTURES,
    SHOAL_LIMIT_SAMPLERS,
    SHOAL_LIMIT_IMAGE_SIZE, /* Texels along a side of a 1D or 2D image. */
    SHOAL_LIMIT_IMAGE_SIZE_3D,
    SHOAL_LIMIT_IMAGE_SIZE_CUBE,
    SHOAL_LIMIT_IMAGE_LAYERS,
    SHOAL_LIMIT_LOOP_STEPS, /* Of all an invocation's loops together, or 0 for no limit. */
    SHOAL_LIMIT_COUNT
} shoal_limit;

#define SHOAL_LIMIT_CAPACITY 63

/* A plain value. The one that a device gives never changes. */
typedef struct shoal_env {
    shoal_features features;
    uint64_t limits[SHOAL_LIMIT_CAPACITY]; /* Indexed by shoal_limit. */
} shoal_env;

/* The least that every device guarantees: a module compiled for it runs anywhere. */
SHOAL_API const shoal_env *shoal_env_portable(void);

/* Every feature and generous limits, for checking a kernel with no device in mind. */
SHOAL_API const shoal_env *shoal_env_widest(void);

static inline bool shoal_env_has(const shoal_env *env, shoal_feature feature)
{
    return (env->features & SHOAL_FEATURE_BIT(feature)) != 0;
}

/* Two hashes, for a program's own caches; NULL means the portable environment. The first covers
 * what can change a module's SPIR-V or reflection, and the second covers everything. */
SHOAL_API uint64_t shoal_env_module_fingerprint(const shoal_env *env);
SHOAL_API uint64_t shoal_env_fingerprint(const shoal_env *env);

/* "f64", "group_size_x" and so on. */
SHOAL_API const char *shoal_feature_name(shoal_feature feature);
SHOAL_API const char *shoal_limit_name(shoal_limit limit);

/* Picks a workgroup size within the limits for a grid of `threads`. As in a launch, trailing
 * zeros are unused dimensions. Pass the result to a kernel as constants or defines. */
SHOAL_API void shoal_env_pick_group_size(const shoal_env *env, const uint64_t threads[3],
                                         uint32_t group_size[3]);

#endif
