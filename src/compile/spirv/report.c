/* The block through which a kernel reports to the host. */
#include "compile/spirv/passes.h"

bool spirv_reports(spirv_code code, const shoal_reflection *reflection, const shoal_env *env)
{
    if (env->limits[SHOAL_LIMIT_LOOP_STEPS])
        spirv_for_each (words, code)
            if ((words[0] & SpvOpCodeMask) == SpvOpLoopMerge)
                return true;
    return reflection->print_format_count != 0;
}

uint32_t ir_declare_report(ir_module *m, uint32_t binding)
{
    /* The StorageBuffer class came with SPIR-V 1.3, and BufferBlock went with 1.4. */
    bool is_old = m->version < 0x10300;
    uint32_t words = ir_global(m, SpvOpTypeRuntimeArray, 0, IR_WORDS(ir_u32_type(m)));
    uint32_t block = ir_global(m, SpvOpTypeStruct, 0, IR_WORDS(words));
    ir_decorate(m, words, IR_WHOLE, SpvDecorationArrayStride, IR_WORDS(sizeof(uint32_t)));
    ir_decorate(m, block, 0, SpvDecorationOffset, IR_WORDS(0));
    ir_decorate(m, block, IR_WHOLE, is_old ? SpvDecorationBufferBlock : SpvDecorationBlock,
                IR_NO_WORDS);
    uint32_t report =
        ir_variable(m, is_old ? SpvStorageClassUniform : SpvStorageClassStorageBuffer, block);
    ir_bind(m, report, binding);
    return report;
}

uint32_t ir_report_word(ir_module *m, uint32_t report, uint32_t index)
{
    return ir_part_pointer(m, ir_part_pointer(m, report, ir_u32(m, 0)), index);
}
