/* A module's GLSL, for the user. */
#include "compile/cross/cross.h"
#include "compile/module.h"
#include "compile/spirv/spirv.h"

typedef struct exported {
    shoal_glsl public;
    arena memory;
} exported;

/* The index in the reflection of what spirv_lower() gave this number. */
static uint32_t reflected_index(const shoal_reflection *reflection, uint32_t number)
{
    for (uint32_t i = 0; i < reflection->binding_count; i++) {
        const shoal_binding *binding = &reflection->bindings[i];
        if (binding->access != SHOAL_ACCESS_NONE && binding->kind != SHOAL_BINDING_PUSH &&
            number-- == 0)
            return i;
    }
    return SHOAL_GLSL_NONE;
}

static shoal_status translate(const shoal_module *module, uint32_t version, exported *result)
{
    if (!glsl_version_is_es(version) && (version < 430 || version > 460 || version % 10))
        return fail(SHOAL_ERROR_INVALID,
                    "%" PRIu32 " is no GLSL version with compute shaders; give 430 to 460, or 310 "
                    "or 320 for ES",
                    version);
    const shoal_reflection *reflection = &module->reflection;
    shoal_env env = *shoal_env_widest();
    env.features = cross_features(version);
    spirv_code code;
    TRY(error_context(spirv_check(reflection, &env), "for GLSL %" PRIu32, version));
    /* The text must not need 64-bit integers unless the kernel does. */
    env.features &= reflection->features | ~SHOAL_FEATURE_BIT(SHOAL_FEATURE_I64);
    lower_options options = {
        .check_bounds = !module->unchecked, .unroll = true, .for_nvidia = true};
    TRY(spirv_lower(&result->memory, module->code, reflection, &env, &options, &code));
    shoal_glsl *glsl = &result->public;
    TRY(cross_translate(&result->memory, code,
                        &(cross_options){version, .keep_names = true, .for_nvidia = true}, glsl));

    shoal_glsl_slot *slots = arena_new_array(&result->memory, shoal_glsl_slot, glsl->slot_count);
    if (!slots)
        return fail_no_memory();
    for (size_t i = 0; i < glsl->slot_count; i++) {
        slots[i] = glsl->slots[i];
        slots[i].binding = reflected_index(reflection, slots[i].binding);
        slots[i].sampler = reflected_index(reflection, slots[i].sampler);
    }
    glsl->slots = slots;
    return SHOAL_OK;
}

shoal_status shoal_glsl_create(const shoal_module *module, uint32_t version, shoal_glsl **glsl)
{
    REQUIRE(glsl);
    *glsl = NULL;
    REQUIRE(module);
    exported *result = calloc(1, sizeof *result);
    if (!result)
        return fail_no_memory();
    shoal_status status = translate(module, version, result);
    if (status == SHOAL_OK)
        *glsl = &result->public;
    else
        shoal_glsl_destroy(&result->public);
    return error_context(status, "%s", module->label);
}

void shoal_glsl_destroy(shoal_glsl *glsl)
{
    if (!glsl)
        return;
    exported *whole = CONTAINER_OF(glsl, exported, public);
    arena_free(&whole->memory);
    free(whole);
}
