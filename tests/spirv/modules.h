/* Making modules for the tests of this area, and checking what the passes make of them. */
#ifndef SHOAL_TESTS_SPIRV_MODULES_H
#define SHOAL_TESTS_SPIRV_MODULES_H

#include "support/test.h"

#include "compile/spirv/spirv.h"

#include <spirv/unified1/spirv.h>

#define GLSL(extensions) "#version 450\n" extensions
#define ENABLE(extension) "#extension GL_" #extension " : require\n"
#define ONE_THREAD "layout(local_size_x = 1) in;\n"
#define SMALL_TYPES ENABLE(EXT_shader_explicit_arithmetic_types)

/* What these functions give lasts until the test ends. */
#define MODULE_TEST(name) cmocka_unit_test_teardown(name, modules_teardown)
int modules_teardown(void **state);

/* From SPIR-V's text form. */
spirv_code assemble(const char *text);
#define SPIRV_SOURCE(code) .source = (code).words, .source_size = (code).count * sizeof(uint32_t)

/* A module that compiles is also lowered in every way, and each result must be valid. */
shoal_status try_module(const shoal_env *env, const shoal_kernel_desc *desc, shoal_module **module);
shoal_module *make_module(const shoal_kernel_desc *desc);

#define module_of(...) make_module(&(shoal_kernel_desc){__VA_ARGS__})
#define reflect(...) shoal_module_reflection(module_of(__VA_ARGS__))
#define module_status(env, ...) try_module(env, &(shoal_kernel_desc){__VA_ARGS__}, NULL)

#define CONSTANTS(...)                            \
    .constants = (shoal_constant[]){__VA_ARGS__}, \
    .constant_count = LENGTH(((shoal_constant[]){__VA_ARGS__}))

spirv_code code_of(const shoal_module *module);
spirv_code lowered(const shoal_module *module, const shoal_env *env, lower_options options);

size_t count_op(spirv_code code, SpvOp op);
bool has_capability(spirv_code code, SpvCapability capability);

/* The text form, with names for ids. */
const char *disassemble(spirv_code code);

#endif
