/* Describing a context. */
#include "backend/gl/gl.h"
#include "backend/mesa.h"
#include "compile/cross/cross.h"
#include "compile/env.h"

#include <stdio.h>

/* From GL_NVX_gpu_memory_info, which the core header leaves out. */
enum { DEDICATED_KIB_NVX = 0x9047 };

bool gl_has_extension(const backend_device *device, const char *name)
{
    for (size_t i = 0; i < device->info.extension_count; i++) {
        const char *offered = device->info.extensions[i];
        if (strncmp(offered, "GL_", 3) == 0 && strcmp(offered + 3, name) == 0)
            return true;
    }
    return false;
}

static shoal_status load_core(backend_device *device, shoal_gl_loader *load)
{
    gl_functions *gl = &device->gl;
    gl->GetString = (PFNGLGETSTRINGPROC)load("glGetString");
    const char *version = gl->GetString ? (const char *)gl->GetString(GL_VERSION) : NULL;
    if (!version)
        return fail(SHOAL_ERROR_INVALID, "no OpenGL context is current on this thread");
    device->es = strncmp(version, "OpenGL ES", strlen("OpenGL ES")) == 0;
    char *minor;
    unsigned long major = strtoul(version + strcspn(version, "0123456789"), &minor, 10);
    device->version = (uint32_t)(10 * major + (*minor ? strtoul(minor + 1, NULL, 10) : 0));
    if (device->version < (device->es ? 31 : 43))
        return fail(SHOAL_ERROR_UNSUPPORTED,
                    "the context's version is '%s', and compute needs OpenGL 4.3 or OpenGL ES 3.1",
                    version);

    const char *missing = NULL;
#define X(name) missing = (gl->name = (__typeof__(gl->name))load("gl" #name)) ? missing : #name;
    GL_CORE_FUNCTIONS(X)
#undef X
    return missing ? fail(SHOAL_ERROR_UNSUPPORTED, "the driver has no gl%s", missing) : SHOAL_OK;
}

/* A loader may give an address for any name, so only the version and the extensions can tell. */
static shoal_gl_function *load_optional(const backend_device *device, shoal_gl_loader *load,
                                        const char *name, uint32_t core_version,
                                        const char *extensions)
{
    if (core_version && device->version >= core_version)
        return load(name);
    for (const char *at = extensions; *at; at += strspn(at, " ")) {
        char word[64];
        int length = (int)strcspn(at, " ");
        (void)snprintf(word, sizeof word, "%.*s", length, at);
        if (gl_has_extension(device, word)) {
            (void)snprintf(word, sizeof word, "%s%.3s", name, strncmp(at, "ARB", 3) ? at : "");
            return load(word);
        }
        at += length;
    }
    return NULL;
}

static void load_optional_functions(backend_device *device, shoal_gl_loader *load)
{
    gl_functions *gl = &device->gl;
    bool es = device->es;
#define X(name, version, extensions, es_version, es_extensions)          \
    gl->name = (__typeof__(gl->name))load_optional(                      \
        device, load, "gl" #name, (uint32_t[]){version, es_version}[es], \
        (const char *[]){extensions, es_extensions}[es]);
    GL_OPTIONAL_FUNCTIONS(X)
#undef X
}

static const char *copy_string(backend_device *device, const GLubyte *string)
{
    return arena_string(&device->memory, string ? (const char *)string : "");
}

static shoal_status describe_strings(backend_device *device)
{
    shoal_device_info *info = &device->info;
    size_t count = (size_t)gl_integer(device, GL_NUM_EXTENSIONS);
    const char **names = arena_new_array(&device->memory, const char *, count);
    info->name = copy_string(device, device->gl.GetString(GL_RENDERER));
    info->driver = copy_string(device, device->gl.GetString(GL_VERSION));
    if (!names || !info->name || !info->driver)
        return fail_no_memory();
    for (GLuint i = 0; i < count; i++)
        if (!(names[i] = copy_string(device, device->gl.GetStringi(GL_EXTENSIONS, i))))
            return fail_no_memory();
    info->extensions = names;
    info->extension_count = count;
    return SHOAL_OK;
}

/* OpenGL does not say what kind of device it is on, so that is judged by the first word found. */
static void describe_hardware(backend_device *device)
{
    static const struct {
        const char *word;
        shoal_device_kind kind;
        uint32_t vendor_id;
    } rows[] = {
        {"llvmpipe", SHOAL_DEVICE_SOFTWARE},
        {"softpipe", SHOAL_DEVICE_SOFTWARE},
        {"SwiftShader", SHOAL_DEVICE_SOFTWARE},
        {"virgl", SHOAL_DEVICE_VIRTUAL},
        {"SVGA3D", SHOAL_DEVICE_VIRTUAL},
        {"Tegra", SHOAL_DEVICE_INTEGRATED, VENDOR_NVIDIA},
        {"NVIDIA", SHOAL_DEVICE_DISCRETE, VENDOR_NVIDIA},
        {"Radeon Graphics", SHOAL_DEVICE_INTEGRATED, VENDOR_AMD},
        {"Radeon", SHOAL_DEVICE_DISCRETE, VENDOR_AMD},
        {"Intel", SHOAL_DEVICE_INTEGRATED, VENDOR_INTEL},
        {"", SHOAL_DEVICE_INTEGRATED},
    };
    shoal_device_info *info = &device->info;
    const char *vendor = (const char *)device->gl.GetString(GL_VENDOR);
    size_t row = 0;
    while (!strstr(info->name, rows[row].word) && !(vendor && strstr(vendor, rows[row].word)))
        row++;
    info->kind = rows[row].kind;
    info->vendor_id = rows[row].vendor_id;
    if (gl_has_extension(device, "NV_shader_thread_group"))
        info->compute_units = (uint32_t)gl_integer(device, GL_SM_COUNT_NV);
    if (gl_has_extension(device, "NVX_gpu_memory_info"))
        info->memory_bytes = (uint32_t)gl_integer(device, DEDICATED_KIB_NVX) * KIB;
}

static void describe_limits(const backend_device *device, uint64_t *limits)
{
    static const struct {
        shoal_limit limit;
        GLenum name;
        uint64_t most;
    } rows[] = {
        {SHOAL_LIMIT_GROUP_THREADS, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, INT32_MAX},
        {SHOAL_LIMIT_SHARED_BYTES, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, INT32_MAX},
        {SHOAL_LIMIT_STORAGE_BINDINGS, GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, GL_MOST_UNITS},
        {SHOAL_LIMIT_UNIFORM_BINDINGS, GL_MAX_COMPUTE_UNIFORM_BLOCKS, GL_MOST_UNITS},
        {SHOAL_LIMIT_STORAGE_BYTES, GL_MAX_SHADER_STORAGE_BLOCK_SIZE, INT32_MAX},
        {SHOAL_LIMIT_UNIFORM_BYTES, GL_MAX_UNIFORM_BLOCK_SIZE, INT32_MAX},
        {SHOAL_LIMIT_STORAGE_ALIGNMENT, GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, 256},
        {SHOAL_LIMIT_UNIFORM_ALIGNMENT, GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, 256},
        {SHOAL_LIMIT_STORAGE_IMAGES, GL_MAX_COMPUTE_IMAGE_UNIFORMS, GL_MOST_UNITS},
        {SHOAL_LIMIT_TEXTURES, GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS, GL_MOST_UNITS},
        {SHOAL_LIMIT_SAMPLERS, GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS, GL_MOST_UNITS},
        {SHOAL_LIMIT_IMAGE_SIZE, GL_MAX_TEXTURE_SIZE, INT32_MAX},
        {SHOAL_LIMIT_IMAGE_SIZE_3D, GL_MAX_3D_TEXTURE_SIZE, INT32_MAX},
        {SHOAL_LIMIT_IMAGE_SIZE_CUBE, GL_MAX_CUBE_MAP_TEXTURE_SIZE, INT32_MAX},
        {SHOAL_LIMIT_IMAGE_LAYERS, GL_MAX_ARRAY_TEXTURE_LAYERS, INT32_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        GLint64 value = 0;
        device->gl.GetInteger64v(rows[i].name, &value);
        limits[rows[i].limit] = min_u64((uint64_t)value, rows[i].most);
    }
    for (GLuint axis = 0; axis < 3; axis++) {
        GLint size = 0;
        GLint groups = 0;
        device->gl.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis, &size);
        device->gl.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis, &groups);
        limits[SHOAL_LIMIT_GROUP_SIZE_X + axis] = (uint32_t)size;
        limits[SHOAL_LIMIT_GROUPS_X + axis] = (uint32_t)groups;
    }
    limits[SHOAL_LIMIT_PUSH_BYTES] = GL_PUSH_BYTES;
    limits[SHOAL_LIMIT_ROBUST_GRANULE] = 1;
    limits[SHOAL_LIMIT_SPIRV_VERSION] = 0x10600;

    /* Where loops are cut, one binding is kept back for kernels to report it. */
    if (strstr(device->info.name, "llvmpipe"))
        limits[SHOAL_LIMIT_LOOP_STEPS] = llvmpipe_loop_steps(device->info.driver);
    limits[SHOAL_LIMIT_STORAGE_BINDINGS] -= limits[SHOAL_LIMIT_LOOP_STEPS] != 0;

    /* There is no query for this. Mesa keeps a buffer's size and offsets in 32 bits. */
    bool is_wide = device->info.vendor_id == VENDOR_NVIDIA && !strstr(device->info.driver, "Mesa");
    limits[SHOAL_LIMIT_BUFFER_BYTES] =
        max_u64(INT32_MAX, is_wide ? device->info.memory_bytes : 0) & ~UINT64_C(255);
}

/* The kinds of subgroup operation that compute shaders have. */
static GLbitfield describe_subgroups(const backend_device *device, uint64_t *limits)
{
    if (!gl_has_extension(device, "KHR_shader_subgroup"))
        return 0;
    /* Only NVIDIA is known to run every shader at the width that it reports. */
    uint32_t width = (uint32_t)gl_integer(device, GL_SUBGROUP_SIZE_KHR);
    bool is_fixed = device->info.vendor_id == VENDOR_NVIDIA;
    limits[SHOAL_LIMIT_SUBGROUP_SIZE] = limits[SHOAL_LIMIT_SUBGROUP_MAX] = width;
    limits[SHOAL_LIMIT_SUBGROUP_MIN] = is_fixed ? width : 1;
    return (GLbitfield)gl_integer(device, GL_SUBGROUP_SUPPORTED_FEATURES_KHR);
}

static shoal_features find_features(const backend_device *device, GLbitfield subgroups)
{
    const GLbitfield usual =
        GL_SUBGROUP_FEATURE_BASIC_BIT_KHR | GL_SUBGROUP_FEATURE_VOTE_BIT_KHR |
        GL_SUBGROUP_FEATURE_ARITHMETIC_BIT_KHR | GL_SUBGROUP_FEATURE_BALLOT_BIT_KHR |
        GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR | GL_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT_KHR;
    uint32_t vendor = device->info.vendor_id;
    const struct {
        shoal_feature feature;
        bool present;
    } rows[] = {
        {SHOAL_FEATURE_SUBGROUPS, (subgroups & usual) == usual},
        {SHOAL_FEATURE_SUBGROUP_CLUSTERS, subgroups & GL_SUBGROUP_FEATURE_CLUSTERED_BIT_KHR},
        {SHOAL_FEATURE_SUBGROUP_QUADS, subgroups & GL_SUBGROUP_FEATURE_QUAD_BIT_KHR},
        {SHOAL_FEATURE_I64, gl_has_extension(device, "ARB_gpu_shader_int64")},
        {SHOAL_FEATURE_I64_ATOMICS, gl_has_extension(device, "NV_shader_atomic_int64")},
        {SHOAL_FEATURE_F32_ATOMIC_ADD, gl_has_extension(device, "NV_shader_atomic_float")},
        {SHOAL_FEATURE_F64_ATOMIC_ADD, gl_has_extension(device, "NV_shader_atomic_float64")},
        {SHOAL_FEATURE_FORMATLESS_READS,
         gl_has_extension(device, "EXT_shader_image_load_formatted")},
    };
    shoal_features features = cross_features(gl_glsl_version(device));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        features &= rows[i].present ? SHOAL_ALL_FEATURES : ~SHOAL_FEATURE_BIT(rows[i].feature);

    /* No specification promises forward progress. These two vendors' own libraries rely on it. */
    if (vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD)
        features |= SHOAL_FEATURE_BIT(SHOAL_FEATURE_FORWARD_PROGRESS);
    if (!device->es || device->version >= 32)
        features |= SHOAL_FEATURE_BIT(SHOAL_FEATURE_SAMPLER_BORDER);
    if (device->gl.BufferStorage)
        features |= SHOAL_FEATURE_BIT(SHOAL_FEATURE_BUFFER_STORAGE);
    if (device->gl.TextureView)
        features |= SHOAL_FEATURE_BIT(SHOAL_FEATURE_TEXTURE_VIEWS);
    return features;
}

shoal_status gl_describe(backend_device *device, shoal_gl_loader *load)
{
    TRY(load_core(device, load));
    TRY(describe_strings(device));
    load_optional_functions(device, load);
    describe_hardware(device);
    device->info.backend = device->es ? SHOAL_BACKEND_GLES : SHOAL_BACKEND_GL;
    device->info.has_timer = device->gl.QueryCounter != NULL;
    device->compiles_in_background = gl_has_extension(device, "KHR_parallel_shader_compile");

    shoal_env *env = &device->info.env;
    describe_limits(device, env->limits);
    env->features = find_features(device, describe_subgroups(device, env->limits));
    static const uint64_t no_limits[SHOAL_LIMIT_CAPACITY];
    env_restrict(env, 0, no_limits);
    return SHOAL_OK;
}
