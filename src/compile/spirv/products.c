/* Keeps the high half of a product apart from what is added to it, for NVIDIA's driver.
 *
 * On Hopper, version 580 makes one instruction of the two, and can drop it as a repeat of another
 * with the same factors though their addends differ. It makes such a product of:
 *   - an extended multiplication;
 *   - a division by a constant, though not a remainder, where it multiplies before it adds;
 *   - a uniform that is shifted right by a constant;
 *   - a test of a uniform's sign, which it turns into that shift. */
#include "compile/spirv/passes.h"

typedef struct parter {
    ir_module *m;
    bool has_i64;
    const uint8_t *origins;
} parter;

/* A result that is constant stays so, as it must if it is to index an array in registers. */
static void hide_result(ir_module *m, ir_inst *inst)
{
    uint32_t result = ir_repeat(m, inst);
    ir_rewrite(m, inst, SpvOpBitwiseXor, IR_WORDS(result, ir_zero_from(m, result)));
}

static bool compares_signed(const ir_inst *inst)
{
    return inst->op == SpvOpSLessThan || inst->op == SpvOpSLessThanEqual ||
           inst->op == SpvOpSGreaterThan || inst->op == SpvOpSGreaterThanEqual;
}

/* The operand that is a constant beside a uniform, or NULL. A variable that is a constant only at
 * times is often zero then, which tests the sign in a signed comparison and matters nowhere else.
 */
static uint32_t *constant_beside_uniform(const parter *p, const ir_inst *inst)
{
    for (uint32_t i = 0; i < 2; i++) {
        uint8_t origins = p->origins[inst->args[i]];
        if ((compares_signed(inst) ? origins & IR_CONSTANT : !(origins & IR_INPUT)) &&
            p->origins[inst->args[1 - i]] & IR_UNIFORM)
            return &inst->args[i];
    }
    return NULL;
}

/* The driver multiplies to 64 bits with another instruction, which is as quick. A constant factor
 * is hidden from it in case that is a power of two, since the product would become a shift. */
static void widen_product(const parter *p, ir_inst *inst)
{
    ir_module *m = p->m;
    uint32_t *factor = constant_beside_uniform(p, inst);
    if (factor)
        *factor = ir_hide(m, *factor);

    const ir_inst *half = ir_type_of(m, inst->args[0]);
    ir_require_capability(m, SpvCapabilityInt64);
    bool is_signed = inst->op == SpvOpSMulExtended;
    SpvOp convert = is_signed ? SpvOpSConvert : SpvOpUConvert;
    uint32_t wide = ir_intern(m, SpvOpTypeInt, 0, IR_WORDS(64, is_signed));
    wide = ir_vector_type(m, wide, ir_lanes(half));
    uint32_t left = ir_emit(m, convert, wide, inst->args[0]);
    uint32_t whole = ir_emit(m, SpvOpIMul, wide, left, ir_emit(m, convert, wide, inst->args[1]));
    uint32_t high = ir_emit(m, SpvOpShiftRightLogical, wide, whole, ir_splat(m, half->id, 32));
    uint32_t low = ir_emit(m, convert, half->id, whole);
    ir_rewrite(m, inst, SpvOpCompositeConstruct,
               IR_WORDS(low, ir_emit(m, convert, half->id, high)));
}

static void hide_high_half(ir_module *m, ir_inst *inst)
{
    enum { HIGH = 1 };
    uint32_t halves = ir_repeat(m, inst);
    uint32_t high = ir_emit(m, SpvOpCompositeExtract, ir_def(m, inst->args[0])->type, halves, HIGH);
    ir_rewrite(m, inst, SpvOpCompositeInsert, IR_WORDS(ir_hide(m, high), halves, HIGH));
}

static bool divides_by_shifting(const ir_module *m, const ir_inst *division)
{
    uint64_t bits;
    for (uint32_t i = 0; i < ir_lanes(ir_def(m, division->type)); i++)
        if (!ir_constant_lane(m, division->args[1], i, &bits) || !is_power_of_two(bits))
            return false;
    return true;
}

/* Whether `inst` may test a sign with this operand. A loop's own test is not added to anything. */
static bool may_test_sign(const ir_module *m, const ir_inst *inst, uint32_t operand)
{
    SpvOp next = ir_next(inst)->op;
    if (next == SpvOpBranchConditional || next == SpvOpLoopMerge)
        return false;
    const ir_inst *type = ir_type_of(m, operand);
    uint64_t top = UINT64_C(1) << (ir_scalar_type(m, type)->args[0] - 1), bits;
    for (uint32_t i = 0; i < ir_lanes(type); i++) {
        if (!ir_constant_lane(m, operand, i, &bits))
            return true;
        bits ^= compares_signed(inst) ? top : 0;
        if (bits == top || bits == top - 1)
            return true;
    }
    return false;
}

static void part(const parter *p, ir_inst *inst)
{
    ir_module *m = p->m;
    SpvOp op = inst->op;
    if (op == SpvOpUMulExtended || op == SpvOpSMulExtended) {
        if (p->has_i64 && ir_scalar_type(m, ir_type_of(m, inst->args[0]))->args[0] == 32)
            widen_product(p, inst);
        else
            hide_high_half(m, inst);
    } else if (op == SpvOpUDiv || op == SpvOpSDiv) {
        if (p->origins[inst->args[0]] & IR_UNIFORM || !divides_by_shifting(m, inst))
            hide_result(m, inst);
    } else if (op == SpvOpShiftRightLogical || op == SpvOpShiftRightArithmetic) {
        if (p->origins[inst->args[0]] & IR_UNIFORM)
            inst->args[1] = ir_hide(m, inst->args[1]);
    } else if (op == SpvOpBitwiseAnd || (op >= SpvOpUGreaterThan && op <= SpvOpSLessThanEqual)) {
        uint32_t *bound = constant_beside_uniform(p, inst);
        if (bound && may_test_sign(m, inst, *bound))
            *bound = ir_hide(m, *bound);
    }
}

void ir_part_products(ir_module *m, const shoal_env *env)
{
    parter p = {m, shoal_env_has(env, SHOAL_FEATURE_I64), ir_find_origins(m)};
    ir_for_each (inst, m, IR_CODE) {
        m->cursor = inst;
        part(&p, inst);
    }
}
