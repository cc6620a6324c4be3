/* Finds what the entry point does with each variable, by following every access back from its
 * pointer or image. An id passes on each kind of access once, so the time is linear. */
#include "compile/spirv/passes.h"

typedef struct call {
    const struct call *next;
    const ir_inst *inst;
} call;

typedef struct finder {
    ir_module *m;
    ir_use *uses;
    const call **calls;               /* By the function that is called. */
    ARRAY(const ir_inst *) functions; /* Reached, and yet to be read. */
    ARRAY(const ir_inst *) joins;     /* Parameters, phis and selects with access to pass on. */
} finder;

/* The first indices on the way from a variable: at most an array of bindings, a wrapper and a
 * member matter. */
typedef struct path {
    uint32_t indices[3];
    uint32_t count;
} path;

const ir_inst *ir_binding_type(const ir_module *m, const ir_inst *variable)
{
    const ir_inst *type = ir_pointee(m, variable->id);
    bool is_array = type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
    return is_array ? ir_part_type(m, type, 0) : type;
}

bool ir_is_wrapper(const ir_module *m, const ir_inst *block)
{
    return block->count == 1 && !*ir_name(m, block->id, 0) &&
           ir_decoration_or(m, block->id, 0, SpvDecorationOffset, 0) == 0;
}

static void use_member(finder *f, const ir_inst *variable, path way)
{
    ir_use *use = &f->uses[variable->id];
    const ir_inst *block = ir_binding_type(f->m, variable);
    if (block->op != SpvOpTypeStruct)
        return;
    uint32_t depth = block != ir_pointee(f->m, variable->id);
    if (ir_is_wrapper(f->m, block)) {
        block = ir_part_type(f->m, block, 0);
        depth++;
    }
    if (block->op != SpvOpTypeStruct || depth >= way.count) {
        use->all_members = true;
        return;
    }
    if (!use->members)
        use->members = arena_new_array(&f->m->scratch, bool, block->count);
    use->members[ir_constant_value(f->m, way.indices[depth])] = true;
}

static bool is_handle(const ir_inst *type)
{
    return type->op == SpvOpTypeImage || type->op == SpvOpTypeSampler ||
           type->op == SpvOpTypeSampledImage;
}

/* Steps back over everything that makes one pointer or image from one other. */
static const ir_inst *find_source(const ir_module *m, uint32_t id, path *way)
{
    for (const ir_inst *inst = ir_def(m, id);; inst = ir_def(m, inst->args[0])) {
        if (ir_is_chain(inst)) {
            for (uint32_t i = inst->count - 1U; i > 0; i--)
                *way = (path){{inst->args[i], way->indices[0], way->indices[1]}, way->count + 1};
        } else if (inst->op == SpvOpPtrAccessChain) {
            way->count = 0;
        } else if (inst->op != SpvOpCopyObject && inst->op != SpvOpImageTexelPointer &&
                   !(inst->op == SpvOpLoad && is_handle(ir_def(m, inst->type)))) {
            return inst;
        }
    }
}

static void mark(finder *f, uint32_t id, shoal_access access)
{
    path way = {0};
    const ir_inst *source = find_source(f->m, id, &way);
    ir_use *use = &f->uses[source->id];
    if (source->op == SpvOpVariable) {
        if (source->section == IR_GLOBALS && access != SHOAL_ACCESS_NONE)
            use_member(f, source, way);
    } else if (source->op != SpvOpFunctionParameter && source->op != SpvOpPhi &&
               source->op != SpvOpSelect) {
        return;
    } else if (access & ~use->access) {
        array_push_in(&f->m->scratch, &f->joins, source);
    }
    use->reached = true;
    use->access |= (uint8_t)access;
}

/* For an operand that may be a plain value. */
static void mark_if_pointer(finder *f, uint32_t id, shoal_access access)
{
    const ir_inst *inst = ir_def(f->m, id);
    if (inst->type && ir_def(f->m, inst->type)->op == SpvOpTypePointer)
        mark(f, id, access);
}

static void reach_function(finder *f, uint32_t id)
{
    if (!f->uses[id].reached)
        array_push_in(&f->m->scratch, &f->functions, ir_def(f->m, id));
    f->uses[id].reached = true;
}

static void read_call(finder *f, const ir_inst *inst)
{
    call *site = arena_new(&f->m->scratch, call);
    *site = (call){f->calls[inst->args[0]], inst};
    f->calls[inst->args[0]] = site;
    reach_function(f, inst->args[0]);
    for (uint32_t i = 1; i < inst->count; i++)
        mark_if_pointer(f, inst->args[i], SHOAL_ACCESS_NONE);
}

static bool is_logical_pointer(const ir_inst *type)
{
    return type->op == SpvOpTypePointer && type->args[0] != SpvStorageClassPhysicalStorageBuffer;
}

static void read_instruction(finder *f, const ir_inst *inst)
{
    const uint32_t *args = inst->args;
    switch (inst->op) {
    case SpvOpLoad:
        mark(f, args[0],
             is_handle(ir_def(f->m, inst->type)) ? SHOAL_ACCESS_NONE : SHOAL_ACCESS_READ);
        break;
    case SpvOpAtomicLoad:
    case SpvOpImageRead:
        mark(f, args[0], SHOAL_ACCESS_READ);
        break;
    case SpvOpStore:
        /* Nothing follows a pointer through memory, so anything may be done with it. */
        mark_if_pointer(f, args[1], SHOAL_ACCESS_READ_WRITE);
        /* Falls through. */
    case SpvOpAtomicStore:
    case SpvOpImageWrite:
        mark(f, args[0], SHOAL_ACCESS_WRITE);
        break;
    case SpvOpCopyMemory:
        mark(f, args[0], SHOAL_ACCESS_WRITE);
        mark(f, args[1], SHOAL_ACCESS_READ);
        break;
    case SpvOpVariable:
    case SpvOpReturnValue:
        if (inst->op == SpvOpReturnValue || inst->count > 1)
            mark_if_pointer(f, args[inst->count - 1], SHOAL_ACCESS_READ_WRITE);
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpArrayLength:
        mark(f, args[0], SHOAL_ACCESS_NONE);
        break;
    case SpvOpImageTexelPointer:
        /* Vulkan has atomics only on storage images, which the validator does not check. */
        if (ir_pointee(f->m, args[0])->args[IR_IMAGE_SAMPLED] != IR_WITHOUT_SAMPLER)
            ir_fail(f->m, SHOAL_ERROR_COMPILE,
                    "the SPIR-V is not valid: %%%u points into an image that is not for storage",
                    inst->id);
        mark(f, args[0], SHOAL_ACCESS_NONE);
        break;
    case SpvOpBitcast:
        /* Only an address has bits, which the validator does not check either. */
        if (is_logical_pointer(ir_type_of(f->m, args[0])) ||
            is_logical_pointer(ir_def(f->m, inst->type)))
            ir_fail(f->m, SHOAL_ERROR_COMPILE,
                    "the SPIR-V is not valid: %%%u casts a pointer that is not an address",
                    inst->id);
        break;
    case SpvOpCopyObject:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        for (uint32_t i = 0; i < inst->count; i++)
            mark_if_pointer(f, args[i], SHOAL_ACCESS_NONE);
        break;
    case SpvOpFunctionCall:
        read_call(f, inst);
        break;
    case SpvOpExtInst:
        if ((args[1] == GLSLstd450Modf || args[1] == GLSLstd450Frexp) && ir_glsl_op(f->m, inst))
            mark(f, args[3], SHOAL_ACCESS_WRITE);
        break;
    default:
        if (ir_is_atomic(inst))
            mark(f, args[0], SHOAL_ACCESS_READ_WRITE);
    }
}

static void pass_on(finder *f, const ir_inst *join)
{
    shoal_access access = f->uses[join->id].access;
    if (join->op != SpvOpFunctionParameter) {
        bool is_phi = join->op == SpvOpPhi;
        for (uint32_t i = !is_phi; i < join->count; i += 1U + is_phi)
            mark(f, join->args[i], access);
        return;
    }
    uint32_t position = 0;
    const ir_inst *function = join;
    for (; function->op != SpvOpFunction; function = ir_previous(function))
        position += function->op == SpvOpFunctionParameter;
    for (const call *site = f->calls[function->id]; site; site = site->next)
        mark(f, site->inst->args[position], access);
}

const ir_use *ir_find_uses(ir_module *m)
{
    finder f = {.m = m, .uses = ir_table(m, ir_use), .calls = ir_table(m, const call *)};
    ir_for_each (inst, m, IR_GLOBALS)
        if (inst->op == SpvOpVariable)
            read_instruction(&f, inst);
    reach_function(&f, ir_entry(m)->id);
    while (f.functions.count) {
        const ir_inst *inst = f.functions.items[--f.functions.count];
        for (; inst->op != SpvOpFunctionEnd; inst = ir_next(inst))
            read_instruction(&f, inst);
    }
    while (f.joins.count)
        pass_on(&f, f.joins.items[--f.joins.count]);
    return f.uses;
}
