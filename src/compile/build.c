/* The stages of a compile, in order. */
#include "compile/glsl/glsl.h"
#include "compile/module.h"
#include "compile/spirv/spirv.h"

/* Copies out of the compiler what the module keeps. */
static void keep(compiler *c, shoal_module *module, const request *input, const char *assembled,
                 const translation *made)
{
    arena *memory = &module->memory;
    memory->on_failure = &c->escape;
    module->label = arena_string(memory, input->desc.label);
    module->unchecked = input->desc.unchecked;
    module->subgroup_size = made->subgroup_size ? made->subgroup_size : input->desc.subgroup_size;
    module->source = arena_string(memory, assembled);
    module->code.words =
        arena_copy(memory, module->code.words, module->code.count * sizeof(uint32_t));
    module->warnings = diagnostics_copy(memory, c->diagnostics.items, c->diagnostics.count);
    module->warning_count = c->diagnostics.count;
    array_for_each (file, &input->files)
        if (file->on_disk && file->used)
            array_push_in(memory, &module->dependencies, arena_string(memory, file->code.name));

    if (made->override_count) {
        shoal_constant *overrides =
            arena_copy(memory, made->overrides, made->override_count * sizeof *overrides);
        for (size_t i = 0; i < made->override_count; i++)
            overrides[i].name = arena_string(memory, overrides[i].name);
        module->reflection.constants = overrides;
        module->reflection.constant_count = made->override_count;
    }
}

/* The steps that take SPIR-V, whatever language it came from. They report a failed allocation. */
static shoal_status finish_code(arena *scratch, const shoal_kernel_desc *desc, spirv_code code,
                                shoal_module *module)
{
    if (desc->language != SHOAL_LANGUAGE_WGSL)
        TRY(spirv_specialize(scratch, code, desc, &code));
    TRY(spirv_reflect(&module->memory, code, &module->reflection));
    TRY(glsl_reflect_uniforms(&module->memory, code, &module->reflection));
    if (desc->narrow_f64)
        TRY(spirv_narrow(scratch, code, &module->reflection, &code));
    module->code = code;
    return SHOAL_OK;
}

/* SPIR-V has no positions, so a printf that is wrong is found again by its format. */
static void check_prints(compiler *c, const source *assembled, bool is_text, shoal_module *module)
{
    const char *format = NULL;
    shoal_status status =
        spirv_reflect_prints(&module->memory, module->code, &module->reflection, &format);
    if (status == SHOAL_OK)
        return;
    if (!format)
        compiler_stop(c, status);
    c->memory.on_failure = &c->escape;
    size_t plain = strcspn(format, "\n\r\t\"\\");
    const char *start =
        arena_printf(&c->memory, "\"%.*s%s", (int)plain, format, format[plain] ? "\\" : "\"");
    const char *found = is_text ? strstr(assembled->text, start) : NULL;
    bool is_sure = found && !strstr(found + 1, start);
    compiler_fail(c, status, assembled, is_sure ? (size_t)(found - assembled->text) : NO_OFFSET,
                  "%s", arena_string(&c->memory, shoal_last_error()));
}

static shoal_status run_stages(compiler *c, shoal_module *module, record_reader key,
                               const shoal_env *env)
{
    if (setjmp(c->escape))
        return c->status == SHOAL_OK ? fail_no_memory() : c->status;

    request input = request_read(c, key);
    const shoal_kernel_desc *desc = &input.desc;
    bool is_text = desc->language != SHOAL_LANGUAGE_SPIRV;
    assembly assembled = is_text ? preprocess(c, &input, env) : (assembly){input.files.items->code};
    input.files.items->used = true;
    translation made = translate(c, desc, &assembled, env);

    c->memory.on_failure = NULL;
    TRY(error_context(finish_code(&c->memory, desc, made.code, module), "%s", desc->label));
    check_prints(c, &assembled.code, is_text, module);
    keep(c, module, &input, is_text ? assembled.code.text : "", &made);
    return SHOAL_OK;
}

shoal_status module_build(shoal_module *module, record_reader input, const shoal_env *env)
{
    compiler c = {.memory.on_failure = &c.escape};
    shoal_status status = run_stages(&c, module, input, env);
    module->memory.on_failure = NULL;
    arena_free(&c.memory);
    text_free(&c.disk_key);
    text_free(&c.disk_value);
    return status;
}
