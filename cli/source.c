#include "source.h"

#include "files.h"
#include "numbers.h"

const shoal_env *deviceless_env(const options *parsed)
{
    return option_value(parsed, OPTION_PORTABLE) ? shoal_env_portable() : shoal_env_widest();
}

/* NAME may be an id. The type is the first of these that can hold the value. */
static shoal_constant parse_constant(const char *assignment)
{
    static const shoal_type guesses[] = {SHOAL_I32,  SHOAL_I64, SHOAL_U64,
                                         SHOAL_BOOL, SHOAL_F32, SHOAL_F64};
    const char *text;
    shoal_constant constant = {split_assignment(assignment, &text)};
    if (!text || !*constant.name)
        usage_error("--const takes NAME=VALUE, not '%s'", assignment);
    if (strspn(constant.name, "0123456789") &&
        !parse_number(constant.name, SHOAL_U32, &constant.id))
        constant.name = NULL;
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        constant.value = (shoal_scalar){guesses[i]};
        if (!parse_number(text, guesses[i], &constant.value.u64))
            return constant;
    }
    usage_error("--const takes a number, true or false, not '%s'", text);
}

shoal_kernel_desc describe_kernel(const options *parsed)
{
    static const shoal_language languages[] = {SHOAL_LANGUAGE_AUTO, SHOAL_LANGUAGE_GLSL,
                                               SHOAL_LANGUAGE_WGSL, SHOAL_LANGUAGE_SPIRV};
    strings macros = parsed->given[OPTION_DEFINE], assignments = parsed->given[OPTION_CONST];
    shoal_define *defines = allocate(macros.count, sizeof *defines);
    for (size_t i = 0; i < macros.count; i++)
        defines[i].name = split_assignment(macros.items[i], &defines[i].value);
    shoal_constant *constants = allocate(assignments.count, sizeof *constants);
    for (size_t i = 0; i < assignments.count; i++)
        constants[i] = parse_constant(assignments.items[i]);

    return (shoal_kernel_desc){
        .path = parsed->operands.items[0],
        .language = languages[option_choice(parsed, OPTION_LANG) + 1],
        .entry_point = option_value(parsed, OPTION_ENTRY),
        .narrow_f64 = option_value(parsed, OPTION_NARROW) != NULL,
        .defines = defines,
        .define_count = macros.count,
        .constants = constants,
        .constant_count = assignments.count,
        .include_paths = parsed->given[OPTION_INCLUDE].items,
        .include_path_count = parsed->given[OPTION_INCLUDE].count,
    };
}

static shoal_type declared_type(const shoal_reflection *kernel, const shoal_constant *given)
{
    for (size_t i = 0; i < kernel->constant_count; i++) {
        const shoal_constant *declared = &kernel->constants[i];
        if (given->name ? declared->name && strcmp(declared->name, given->name) == 0
                        : declared->id == given->id)
            return declared->value.type;
    }
    return given->value.type;
}

/* Only a compiled module shows the types. If the guesses are refused, the defaults may do, or else
 * an integer for each float, since a float of any width takes one. */
static bool compile_for_types(const shoal_env *env, const shoal_kernel_desc *desc,
                              shoal_module **module)
{
    shoal_constant *whole = allocate(desc->constant_count, sizeof *whole);
    for (size_t i = 0; i < desc->constant_count; i++) {
        whole[i] = desc->constants[i];
        if (number_kind(whole[i].value.type) == 'f')
            whole[i].value = shoal_i32(1);
    }
    shoal_kernel_desc with_defaults = *desc, with_integers = *desc;
    with_defaults.constant_count = 0;
    with_integers.constants = whole;
    return shoal_module_compile(env, desc, module) == SHOAL_OK ||
           shoal_module_compile(shoal_env_widest(), &with_defaults, module) == SHOAL_OK ||
           shoal_module_compile(shoal_env_widest(), &with_integers, module) == SHOAL_OK;
}

const char *type_constants(const options *parsed, const shoal_env *env, shoal_kernel_desc *desc)
{
    /* If nothing compiles, the caller's own attempt gives the message. A pipe can be read only
     * once, so it keeps the guesses. */
    shoal_module *module;
    if (desc->constant_count == 0 || !is_regular_file(desc->path) ||
        !compile_for_types(env, desc, &module))
        return NULL;

    shoal_constant *typed = allocate(desc->constant_count, sizeof *typed);
    const char *problem = NULL, *text;
    for (size_t i = 0; i < desc->constant_count && !problem; i++) {
        const char *name = split_assignment(parsed->given[OPTION_CONST].items[i], &text);
        typed[i] = desc->constants[i];
        typed[i].value = (shoal_scalar){declared_type(shoal_module_reflection(module), &typed[i])};
        problem = parse_number(text, typed[i].value.type, &typed[i].value.u64);
        if (problem)
            problem = formatted("'%s', given for the constant '%s', %s", text, name, problem);
    }
    shoal_module_release(module);
    desc->constants = typed;
    return problem;
}

const char *constant_name(const shoal_constant *constant)
{
    return constant->name && *constant->name ? constant->name : formatted("%" PRIu32, constant->id);
}

void print_warnings(const shoal_module *module)
{
    size_t count;
    const shoal_diagnostic *warnings = shoal_module_warnings(module, &count);
    print_diagnostics(warnings, count);
}
