#include "spirv/modules.h"

#include "base/array.h"
#include "compile/spirv/ir.h"

/* In C this constant of the header is an external definition, and the library has one already. */
#define kDefaultMaxIdBound test_default_max_id_bound
#include <spirv-tools/libspirv.h>

static arena memory;
static ARRAY(shoal_module *) modules;

int modules_teardown(void **state)
{
    (void)state;
    array_for_each (module, &modules)
        shoal_module_release(*module);
    array_free(&modules);
    arena_free(&memory);
    return 0;
}

spirv_code assemble(const char *text)
{
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_binary binary = NULL;
    spv_diagnostic problem = NULL;
    if (spvTextToBinary(context, text, strlen(text), &binary, &problem) != SPV_SUCCESS)
        fail_msg("line %zu: %s", problem->position.line + 1, problem->error);
    spirv_code code = {arena_copy(&memory, binary->code, binary->wordCount * sizeof(uint32_t)),
                       binary->wordCount};
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return code;
}

const char *disassemble(spirv_code code)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    assert_int_equal(spvBinaryToText(context, code.words, code.count,
                                     SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, NULL),
                     SPV_SUCCESS);
    const char *copy = arena_string(&memory, text->str);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}

spirv_code code_of(const shoal_module *module)
{
    spirv_code code;
    code.words = shoal_module_spirv(module, &code.count);
    return code;
}

/* Under no more layout features than the reflection says that it needs. */
static void assert_valid(spirv_code code, const shoal_module *module)
{
    shoal_env env = *shoal_env_widest();
    env.features = shoal_module_reflection(module)->features;
    assert_ok(spirv_validate(code, &env));
}

spirv_code lowered(const shoal_module *module, const shoal_env *env, lower_options options)
{
    spirv_code code;
    assert_ok(spirv_lower(&memory, code_of(module), shoal_module_reflection(module), env, &options,
                          &code));
    assert_valid(code, module);
    return code;
}

shoal_status try_module(const shoal_env *env, const shoal_kernel_desc *desc, shoal_module **module)
{
    shoal_module *made;
    TRY(shoal_module_compile(env, desc, &made));
    assert_true(array_push(&modules, made));
    assert_valid(code_of(made), made);

    shoal_env software = *env;
    software.features &= ~SHOAL_FEATURE_BIT(SHOAL_FEATURE_ROBUST_ACCESS);
    software.limits[SHOAL_LIMIT_LOOP_STEPS] = UINT16_MAX;
    lowered(made, env, (lower_options){.check_bounds = !desc->unchecked});
    lowered(
        made, &software,
        (lower_options){.check_bounds = !desc->unchecked, .split_grid = true, .for_nvidia = true});
    if (module)
        *module = made;
    return SHOAL_OK;
}

shoal_module *make_module(const shoal_kernel_desc *desc)
{
    shoal_module *module = NULL;
    assert_ok(try_module(shoal_env_widest(), desc, &module));
    return module;
}

size_t count_op(spirv_code code, SpvOp op)
{
    size_t count = 0;
    spirv_for_each (words, code)
        count += (words[0] & SpvOpCodeMask) == op;
    return count;
}

bool has_capability(spirv_code code, SpvCapability capability)
{
    spirv_for_each (words, code)
        if ((words[0] & SpvOpCodeMask) == SpvOpCapability && words[1] == capability)
            return true;
    return false;
}
