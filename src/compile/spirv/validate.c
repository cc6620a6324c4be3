/* Checking the SPIR-V that users supply. Drivers, and the passes here, trust what they are given.
 */
#include "compile/spirv/ir.h"
#include "compile/spirv/spirv.h"

#include <spirv-tools/libspirv.h>

static uint32_t first_word(const void *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

bool spirv_has_magic(const void *bytes, size_t size)
{
    return size >= sizeof(uint32_t) && (first_word(bytes) == SpvMagicNumber ||
                                        first_word(bytes) == __builtin_bswap32(SpvMagicNumber));
}

shoal_status spirv_check_version(spirv_code code, const shoal_env *env)
{
    uint32_t version = code.words[1];
    uint32_t newest = (uint32_t)env->limits[SHOAL_LIMIT_SPIRV_VERSION];
    if (version > newest)
        return fail(SHOAL_ERROR_UNSUPPORTED,
                    "the kernel is SPIR-V %u.%u, but the limit spirv_version is %u.%u",
                    version >> 16, version >> 8 & 0xff, newest >> 16, newest >> 8 & 0xff);
    return SHOAL_OK;
}

spirv_census spirv_count_branches(spirv_code code)
{
    spirv_census found = {0};
    size_t branches = 0;
    spirv_for_each (words, code) {
        SpvOp op = words[0] & SpvOpCodeMask;
        found.functions += op == SpvOpFunction;
        branches += op == SpvOpSelectionMerge || op == SpvOpLoopMerge;
        found.most_branches = max_u64(found.most_branches, branches);
        branches = op == SpvOpFunctionEnd ? 0 : branches;
    }
    return found;
}

static spv_target_env target_of(const shoal_env *env)
{
    uint64_t version = env->limits[SHOAL_LIMIT_SPIRV_VERSION];
    if (version >= 0x10500)
        return version >= 0x10600 ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2;
    return version >= 0x10400 ? SPV_ENV_VULKAN_1_1_SPIRV_1_4 : SPV_ENV_VULKAN_1_1;
}

static shoal_status run_validator(spirv_code code, const shoal_env *env, bool with_names)
{
    spv_context context = spvContextCreate(target_of(env));
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options,
                                            shoal_env_has(env, SHOAL_FEATURE_SCALAR_LAYOUT));
    spvValidatorOptionsSetUniformBufferStandardLayout(
        options, shoal_env_has(env, SHOAL_FEATURE_UNIFORM_STD430));
    spvValidatorOptionsSetFriendlyNames(options, with_names);
    /* Lowering replaces LocalSizeId, so the device need not have it. */
    spvValidatorOptionsSetAllowLocalSizeId(options, true);

    spv_diagnostic diagnostic = NULL;
    spv_const_binary_t binary = {code.words, code.count};
    shoal_status status = SHOAL_OK;
    if (spvValidateWithOptions(context, options, &binary, &diagnostic) != SPV_SUCCESS) {
        const char *reason = diagnostic ? diagnostic->error : "no reason given";
        int length = (int)min_u64(strlen(reason), 4 * KIB);
        while (length && reason[length - 1] == '\n')
            length--;
        status = fail(SHOAL_ERROR_COMPILE, "the SPIR-V is not valid: %.*s", length, reason);
    }
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return status;
}

/* The validator refuses a source language that is newer than it, such as Slang, though the language
 * has no bearing on what the code means. */
static void forget_new_language(uint32_t *words, size_t count)
{
    spirv_for_each (at, ((spirv_code){words, count})) {
        size_t language = (size_t)(at - words) + 1;
        if ((at[0] & SpvOpCodeMask) == SpvOpSource && language < count &&
            words[language] > SpvSourceLanguageHLSL)
            words[language] = SpvSourceLanguageUnknown;
    }
}

/* Rules of the specification that the passes rely on, and that not every validator checks. */
static shoal_status check_what_is_left(spirv_code code)
{
    spirv_for_each (words, code)
        if ((words[0] & SpvOpCodeMask) == SpvOpTypeInt && words[3] > 1)
            return fail(SHOAL_ERROR_COMPILE,
                        "the SPIR-V is not valid: the signedness of %%%u is neither 0 nor 1",
                        words[1]);
    return SHOAL_OK;
}

shoal_status spirv_import(arena *memory, const void *bytes, size_t size, spirv_code *result)
{
    if (!spirv_has_magic(bytes, size))
        return fail(SHOAL_ERROR_COMPILE, "this is not SPIR-V: it lacks the magic number");
    if (size % sizeof(uint32_t) != 0 || size < IR_HEADER_WORDS * sizeof(uint32_t))
        return fail(SHOAL_ERROR_COMPILE,
                    "the SPIR-V is cut short: %zu bytes are not a header and whole words", size);
    uint32_t *words = arena_copy(memory, bytes, size);
    if (!words)
        return fail_no_memory();
    spirv_code code = {words, size / sizeof *words};
    if (words[0] != SpvMagicNumber)
        for (size_t i = 0; i < code.count; i++)
            words[i] = __builtin_bswap32(words[i]);

    forget_new_language(words, code.count);
    size_t branches = spirv_count_branches(code).most_branches;
    if (branches > SPIRV_MAX_BRANCHES)
        return fail(SHOAL_ERROR_LIMIT, "a function has %zu branches and loops, but the limit is %d",
                    branches, SPIRV_MAX_BRANCHES);
    *result = code;
    return SHOAL_OK;
}

shoal_status spirv_validate(spirv_code code, const shoal_env *env)
{
    TRY(spirv_check_version(code, env));
    /* Names for the message cost a parse, and time with the square of the ids that share one. */
    if (run_validator(code, env, false) != SHOAL_OK)
        return run_validator(code, env, true);
    return check_what_is_left(code);
}
