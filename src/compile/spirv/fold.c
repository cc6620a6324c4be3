/* Constants are defined before their uses, so one walk folds them all. */
#include "compile/spirv/passes.h"

enum { MAX_LANES = 4 };

typedef struct number {
    uint64_t u;
    int64_t s;
    uint32_t width;
} number;

static bool is_constant(const ir_module *m, uint32_t id)
{
    SpvOp op = ir_def(m, id)->op;
    return (op >= SpvOpConstantTrue && op <= SpvOpConstantNull) || op == SpvOpUndef;
}

/* One lane of a scalar or vector constant. What is null or undefined reads as zero. */
static number lane_of(const ir_module *m, uint32_t id, uint32_t lane)
{
    const ir_inst *scalar = ir_scalar_type(m, ir_type_of(m, id));
    uint32_t width = scalar->op == SpvOpTypeBool ? 32 : scalar->args[0];
    uint64_t bits;
    ir_constant_lane(m, id, lane, &bits);
    return (number){bits, (int64_t)(bits << (64 - width)) >> (64 - width), width};
}

/* SPIR-V leaves division by zero and overflow undefined; here they do not trap. */
static uint64_t divide_signed(SpvOp op, int64_t a, int64_t b)
{
    if (b == 0 || b == -1)
        return op == SpvOpSDiv && b ? 0 - (uint64_t)a : 0;
    int64_t rest = a % b;
    if (op == SpvOpSMod && rest && (rest < 0) != (b < 0))
        rest += b;
    return (uint64_t)(op == SpvOpSDiv ? a / b : rest);
}

static uint64_t convert_float(number from)
{
    shoal_scalar value = {.u64 = from.u};
    return from.width == 32 ? shoal_f64(value.f32).u64 : shoal_f32((float)value.f64).u32;
}

/* False for an operation that is left to the driver. */
static bool compute(SpvOp op, number a, number b, uint64_t *result)
{
    /* clang-format off */
    switch (op) {
    case SpvOpSConvert:             *result = (uint64_t)a.s; break;
    case SpvOpUConvert:             *result = a.u; break;
    case SpvOpFConvert:             *result = convert_float(a); break;
    case SpvOpSNegate:              *result = 0 - a.u; break;
    case SpvOpNot:                  *result = ~a.u; break;
    case SpvOpIAdd:                 *result = a.u + b.u; break;
    case SpvOpISub:                 *result = a.u - b.u; break;
    case SpvOpIMul:                 *result = a.u * b.u; break;
    case SpvOpUDiv:                 *result = b.u ? a.u / b.u : 0; break;
    case SpvOpUMod:                 *result = b.u ? a.u % b.u : 0; break;
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:                 *result = divide_signed(op, a.s, b.s); break;
    case SpvOpShiftRightLogical:    *result = a.u >> b.u % 64; break;
    case SpvOpShiftRightArithmetic: *result = (uint64_t)(a.s >> b.u % 64); break;
    case SpvOpShiftLeftLogical:     *result = a.u << b.u % 64; break;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr:            *result = a.u | b.u; break;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd:           *result = a.u & b.u; break;
    case SpvOpBitwiseXor:           *result = a.u ^ b.u; break;
    case SpvOpLogicalNot:           *result = !a.u; break;
    case SpvOpLogicalEqual:
    case SpvOpIEqual:               *result = a.u == b.u; break;
    case SpvOpLogicalNotEqual:
    case SpvOpINotEqual:            *result = a.u != b.u; break;
    case SpvOpULessThan:            *result = a.u < b.u; break;
    case SpvOpSLessThan:            *result = a.s < b.s; break;
    case SpvOpUGreaterThan:         *result = a.u > b.u; break;
    case SpvOpSGreaterThan:         *result = a.s > b.s; break;
    case SpvOpULessThanEqual:       *result = a.u <= b.u; break;
    case SpvOpSLessThanEqual:       *result = a.s <= b.s; break;
    case SpvOpUGreaterThanEqual:    *result = a.u >= b.u; break;
    case SpvOpSGreaterThanEqual:    *result = a.s >= b.s; break;
    default:                        return false;
    }
    /* clang-format on */
    return true;
}

static bool compute_lane(const ir_module *m, const ir_inst *inst, uint32_t lane, uint64_t *result)
{
    SpvOp op = inst->args[0];
    const uint32_t *in = inst->args + 1;
    if (op == SpvOpSelect) {
        *result = lane_of(m, lane_of(m, in[0], lane).u ? in[1] : in[2], lane).u;
    } else if (op == SpvOpCompositeInsert) {
        *result = lane == in[2] ? lane_of(m, in[0], 0).u : lane_of(m, in[1], lane).u;
    } else if (op == SpvOpVectorShuffle) {
        uint32_t first_lanes = ir_lanes(ir_type_of(m, in[0]));
        uint32_t from = in[2 + lane] == UINT32_MAX ? 0 : in[2 + lane];
        *result = from < first_lanes ? lane_of(m, in[0], from).u
                                     : lane_of(m, in[1], from - first_lanes).u;
    } else {
        number a = lane_of(m, in[0], lane);
        const ir_inst *scalar = ir_scalar_type(m, ir_def(m, inst->type));
        if (op == SpvOpFConvert && (a.width == 16 || scalar->args[0] == 16))
            return false;
        return compute(op, a, inst->count > 2 ? lane_of(m, in[1], lane) : a, result);
    }
    return true;
}

static void set_scalar(ir_module *m, ir_inst *inst, uint64_t bits)
{
    const ir_inst *type = ir_def(m, inst->type);
    if (type->op == SpvOpTypeBool)
        ir_rewrite(m, inst, bits ? SpvOpConstantTrue : SpvOpConstantFalse, IR_NO_WORDS);
    else
        ir_rewrite(m, inst, SpvOpConstant, ir_literal(m, type, bits));
}

static void fold_lanes(ir_module *m, ir_inst *inst)
{
    const ir_inst *type = ir_def(m, inst->type);
    uint32_t lanes = ir_lanes(type);
    uint64_t values[MAX_LANES] = {0};
    for (uint32_t i = 0; i < lanes; i++)
        if (!compute_lane(m, inst, i, &values[i]))
            return;
    if (lanes == 1) {
        set_scalar(m, inst, values[0]);
        return;
    }
    uint32_t parts[MAX_LANES];
    for (uint32_t i = 0; i < lanes; i++) {
        parts[i] = ir_new_id(m);
        set_scalar(m,
                   ir_insert(m, IR_GLOBALS, inst, SpvOpUndef, type->args[0], parts[i], IR_NO_WORDS),
                   values[i]);
    }
    ir_rewrite(m, inst, SpvOpConstantComposite, (ir_words){parts, lanes});
}

/* The validator does not look inside an OpSpecConstantOp, so its operands are checked here. */
_Noreturn static void refuse_operation(ir_module *m, const ir_inst *inst)
{
    ir_fail(m, SHOAL_ERROR_COMPILE,
            "the SPIR-V is not valid: the operands of the OpSpecConstantOp %%%u do not fit it",
            inst->id);
}

static void fold_extract(ir_module *m, ir_inst *inst)
{
    const ir_inst *part = ir_def(m, inst->args[1]);
    for (uint32_t i = 2; i < inst->count && part->op == SpvOpConstantComposite; i++) {
        if (inst->args[i] >= part->count)
            refuse_operation(m, inst);
        part = ir_def(m, part->args[inst->args[i]]);
    }
    if (part->op != SpvOpUndef && part->op != SpvOpConstantNull && part->type != inst->type)
        refuse_operation(m, inst);
    ir_rewrite(m, inst, part->op == SpvOpUndef ? SpvOpConstantNull : part->op, ir_args(part));
}

static bool has_operands(const ir_module *m, const ir_inst *inst, uint32_t count)
{
    SpvOp op = inst->args[0];
    uint32_t lanes = ir_lanes(ir_def(m, inst->type));
    uint32_t total_lanes = 0;
    for (uint32_t i = 1; i <= count; i++) {
        const ir_inst *type = ir_type_of(m, inst->args[i]);
        if (ir_shoal_type(type->op == SpvOpTypeVector ? ir_def(m, type->args[0]) : type) ==
            SHOAL_BYTES)
            return false;
        if (op != SpvOpVectorShuffle && ir_lanes(type) != 1 && ir_lanes(type) != lanes)
            return false;
        total_lanes += ir_lanes(type);
    }
    if (op != SpvOpVectorShuffle)
        return op != SpvOpCompositeInsert || inst->count == 4;
    for (uint32_t i = 3; i < inst->count; i++)
        if (inst->args[i] >= total_lanes && inst->args[i] != UINT32_MAX)
            return false;
    return inst->count == 3 + lanes;
}

static void fold_operation(ir_module *m, ir_inst *inst)
{
    SpvOp op = inst->args[0];
    uint32_t ids = inst->count - 1U;
    if (op == SpvOpCompositeExtract)
        ids = 1;
    else if (op == SpvOpCompositeInsert || op == SpvOpVectorShuffle)
        ids = 2;
    for (uint32_t i = 1; i <= ids; i++)
        if (!is_constant(m, inst->args[i]))
            return;

    const ir_inst *type = ir_def(m, inst->type);
    bool is_numeric = type->op == SpvOpTypeVector || ir_shoal_type(type) != SHOAL_BYTES;
    if (op == SpvOpCompositeExtract)
        fold_extract(m, inst);
    else if (is_numeric && has_operands(m, inst, ids))
        fold_lanes(m, inst);
    else if (is_numeric || (op != SpvOpCompositeInsert && op != SpvOpSelect))
        refuse_operation(m, inst);
}

static void fold_composite(ir_module *m, ir_inst *inst)
{
    for (uint32_t i = 0; i < inst->count; i++)
        if (!is_constant(m, inst->args[i]))
            return;
    inst->op = SpvOpConstantComposite;
}

static void check_length(ir_module *m, const ir_inst *array)
{
    uint32_t id = array->args[1];
    if (!is_constant(m, id))
        ir_fail(m, SHOAL_ERROR_UNSUPPORTED, "the length of an array cannot be worked out");
    number length = lane_of(m, id, 0);
    if (length.s <= 0) {
        const char *name = ir_name(m, id, IR_WHOLE);
        ir_fail(m, SHOAL_ERROR_INVALID,
                "the constants give an array a length%s%s of %" PRId64 "; it must be at least 1",
                *name ? " " : "", name, length.s);
    }
}

void ir_fold_constants(ir_module *m)
{
    ir_for_each (inst, m, IR_GLOBALS) {
        if (inst->op >= SpvOpSpecConstantTrue && inst->op <= SpvOpSpecConstant) {
            inst->op = (uint16_t)(inst->op - SpvOpSpecConstantTrue + SpvOpConstantTrue);
            for (ir_inst *id; (id = ir_decoration(m, inst->id, IR_WHOLE, SpvDecorationSpecId));)
                ir_remove(m, id);
        } else if (inst->op == SpvOpSpecConstantComposite) {
            fold_composite(m, inst);
        } else if (inst->op == SpvOpSpecConstantOp) {
            fold_operation(m, inst);
        } else if (inst->op == SpvOpTypeArray) {
            check_length(m, inst);
        }
    }
}
