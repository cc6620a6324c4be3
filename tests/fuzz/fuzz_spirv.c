/* The SPIR-V passes: whatever compiles must be valid, and stay so however it is lowered. The input
 * is a kernel in any language. Seeds: kernels of examples and bench/kernels, as text for the front
 * ends, or through `shoal compile` for the passes alone. */
#include "compile/cross/cross.h"
#include "compile/spirv/spirv.h"
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* Few changes to bytes get past the validator, so SPIR-V has one whole word changed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static const uint32_t edges[] = {0,  1,          2,         3,        4,
                                     64, UINT16_MAX, INT32_MAX, 1U << 31, UINT32_MAX};
    uint32_t word;
    size_t count = size / sizeof word;
    if (count < 2 || !spirv_has_magic(data, size))
        return LLVMFuzzerMutate(data, size, most);
    size_t at = 1 + (size_t)rand_r(&seed) % (count - 1), pick = (size_t)rand_r(&seed);
    int way = rand_r(&seed) % 3;
    memcpy(&word, data + (way == 0 ? (at + pick % 32) % count : at) * sizeof word, sizeof word);
    if (way)
        word = way == 1 ? word + (uint32_t)(pick % 9) - 4 : edges[pick % COUNT_OF(edges)];
    memcpy(data + at * sizeof word, &word, sizeof word);
    return size;
}

/* So that no disk is read. */
static const char *empty_file(void *user, const char *name, const char *includer)
{
    (void)user, (void)name, (void)includer;
    return "";
}

static void check_module(const shoal_module *module)
{
    arena memory = {0};
    spirv_code code, lowered;
    code.words = shoal_module_spirv(module, &code.count);
    EXPECT(spirv_validate(code, shoal_env_widest()) == SHOAL_OK);

    shoal_env env = *shoal_env_widest();
    env.features &= ~SHOAL_FEATURE_BIT(SHOAL_FEATURE_ROBUST_ACCESS);
    env.limits[SHOAL_LIMIT_LOOP_STEPS] = UINT16_MAX;
    lower_options all = {.check_bounds = true,
                         .split_grid = true,
                         .unroll = true,
                         .spell_out_signs = true,
                         .for_nvidia = true};
    if (spirv_lower(&memory, code, shoal_module_reflection(module), &env, &all, &lowered) ==
        SHOAL_OK) {
        EXPECT(spirv_validate(lowered, shoal_env_widest()) == SHOAL_OK);
        (void)cross_translate(&memory, lowered, &(cross_options){310, .for_nvidia = true},
                              &(shoal_glsl){0});
    }
    arena_free(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    EXPECT(shoal_cache_configure(&(shoal_cache_desc){.no_disk = true}) == SHOAL_OK);
    shoal_kernel_desc desc = {
        .source = data, .source_size = size, .include = empty_file, .narrow_f64 = size / 4 % 2};
    shoal_module *module;
    if (size && shoal_module_compile(shoal_env_widest(), &desc, &module) == SHOAL_OK) {
        check_module(module);
        shoal_module_release(module);
    }
    shoal_cache_clear_memory();
    return 0;
}
