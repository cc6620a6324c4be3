#include "compile/spirv/passes.h"
#include "compile/spirv/spirv.h"

typedef struct lowering {
    bool reports;
    const shoal_reflection *reflection;
    const shoal_env *env;
    const lower_options *options;
} lowering;

/* Gives the first number that is left. */
static uint32_t number_bindings(ir_module *m, const shoal_reflection *reflection)
{
    size_t count;
    const ir_resource *resources = ir_find_resources(m, &count);
    uint32_t next = 0;
    for (size_t i = 0; i < count; i++) {
        const shoal_binding *binding = &reflection->bindings[i];
        if (binding->access != SHOAL_ACCESS_NONE && binding->kind != SHOAL_BINDING_PUSH)
            ir_bind(m, resources[i].variable->id, next++);
    }
    return next;
}

/* LocalSizeId would need Vulkan's maintenance4. */
static void fix_group_size(ir_module *m, const uint32_t size[3])
{
    ir_for_each (mode, m, IR_MODES)
        if (mode->args[1] == SpvExecutionModeLocalSize ||
            mode->args[1] == SpvExecutionModeLocalSizeId)
            ir_remove(m, mode);
    ir_insert(m, IR_MODES, NULL, SpvOpExecutionMode, 0, 0,
              IR_WORDS(ir_entry(m)->id, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
}

/* An entry point lists its inputs, and from SPIR-V 1.4 all of its variables. */
static void rewrite_entry_point(ir_module *m)
{
    ir_words head =
        ir_with_string(m, IR_WORDS(SpvExecutionModelGLCompute, ir_entry(m)->id), "main");
    ARRAY(uint32_t) words = {0};
    for (size_t i = 0; i < head.count; i++)
        array_push_in(&m->scratch, &words, head.items[i]);
    ir_for_each (inst, m, IR_GLOBALS)
        if (inst->op == SpvOpVariable &&
            (m->version >= 0x10400 || inst->args[0] == SpvStorageClassInput))
            array_push_in(&m->scratch, &words, inst->id);
    ir_rewrite(m, ir_first(m, IR_ENTRY_POINTS), SpvOpEntryPoint,
               (ir_words){words.items, words.count});
}

static void lower(ir_module *m, void *context)
{
    const lowering *job = context;
    const uint32_t *group_size = job->reflection->group_size;
    ir_fold_constants(m);
    uint32_t next_binding = number_bindings(m, job->reflection);
    ir_strip_debug_info(m, job->reflection->print_format_count != 0);
    const ir_use *uses = ir_find_uses(m);
    ir_strip_unused(m, uses);
    fix_group_size(m, group_size);
    if (job->options->unroll)
        ir_unroll_loops(m);
    ir_expand_remainders(m);
    if (job->options->spell_out_signs)
        ir_spell_out_signs(m);
    if (job->options->check_bounds)
        ir_check_bounds(m, job->env, uses, group_size);
    if (job->reports) {
        uint32_t report = ir_declare_report(m, next_binding++);
        if (job->reflection->print_format_count)
            ir_lower_prints(m, report);
        if (job->env->limits[SHOAL_LIMIT_LOOP_STEPS]) {
            ir_add_loop_exits(m, report);
            ir_watch_loops(m, report, group_size[0]);
        }
    }
    if (job->options->split_grid)
        ir_split_grid(m, group_size, next_binding);
    if (job->options->for_nvidia) {
        ir_fix_lone_indices(m);
        ir_guard_wide_arithmetic(m);
        ir_part_products(m, job->env);
    }
    rewrite_entry_point(m);
}

shoal_status spirv_lower(arena *memory, spirv_code code, const shoal_reflection *reflection,
                         const shoal_env *env, const lower_options *options, spirv_code *result)
{
    TRY(spirv_check_version(code, env));
    lowering job = {spirv_reports(code, reflection, env), reflection, env, options};
    return ir_run(memory, code, lower, &job, result);
}
