#include "wgsl/source.h"

#include "compile/spirv/spirv.h"

shoal_status try_wgsl(const char *source, shoal_module **module)
{
    shoal_kernel_desc desc = {.label = "k.wgsl", .source = source, .language = SHOAL_LANGUAGE_WGSL};
    return shoal_module_compile(shoal_env_widest(), &desc, module);
}

void assert_valid(const shoal_module *module, const shoal_env *env)
{
    spirv_code code;
    code.words = shoal_module_spirv(module, &code.count);
    assert_ok(spirv_validate(code, env));
}

void assert_compiles(const char *source)
{
    shoal_module *module;
    assert_ok(try_wgsl(source, &module));
    assert_valid(module, shoal_env_widest());
    size_t count;
    const shoal_diagnostic *warnings = shoal_module_warnings(module, &count);
    if (count)
        fail_msg("%s", warnings->formatted);
    shoal_module_release(module);
}

void assert_rejected(const char *source, const char *words)
{
    shoal_module *module;
    if (try_wgsl(source, &module) != SHOAL_ERROR_COMPILE)
        fail_msg("not rejected as wrong: %.300s", source);
    size_t count;
    const shoal_diagnostic *first = shoal_last_diagnostics(&count);
    assert_true(count > 0);
    assert_contains(first->message, words);
}

void assert_all_rejected(const refusal *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_rejected(cases[i].source, cases[i].words);
}
