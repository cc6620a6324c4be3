/* Rewrites each access to a block that holds f64 in terms of its stored type. */
#include "compile/spirv/narrow/narrow.h"

/* A load or store is written out scalar by scalar, up to this many parts. */
enum { MAX_PARTS = 4096 };

/* What a pointer to something with f64 in it has become. */
typedef struct place {
    const ir_inst *type; /* What the kernel takes it to point to. */
    uint32_t pointer;
    uint32_t first_member; /* Of a vector, in the struct at `pointer`. */
    bool row_major;
    bool is_uniform;
    const ir_inst *numbers; /* The vector or matrix at `pointer`, once an index has entered it. */
    uint32_t column;        /* Those indices, or 0. */
    uint32_t row;
} place;

typedef struct rewriter {
    narrower *n;
    ir_module *m;
    place *places;
    size_t id_count;
    ir_words memory_operands; /* Of the access being rewritten. */
    unsigned parts;
} rewriter;

/* The place of one part. `index` is an id. */
static place enter(rewriter *r, place at, uint32_t index)
{
    ir_module *m = r->m;
    const ir_inst *whole = at.type;
    uint64_t constant = ir_constant_value(m, index);
    at.type = ir_part_type(m, whole, constant);
    bool rewritten = r->n->holds_f64[whole->id];
    if (rewritten && whole->op == SpvOpTypeStruct) {
        const stored_struct *stored = narrow_struct(r->n, whole, at.is_uniform);
        at.row_major = stored->members[constant].row_major;
        if (narrow_spreads(r->n, at.type))
            at.first_member = stored->positions[constant];
        else
            at.pointer = ir_part_pointer(m, at.pointer, ir_u32(m, stored->positions[constant]));
    } else if (rewritten && (whole->op == SpvOpTypeMatrix || whole->op == SpvOpTypeVector)) {
        at.numbers = at.numbers ? at.numbers : whole;
        *(whole->op == SpvOpTypeMatrix ? &at.column : &at.row) = index;
    } else {
        at.pointer = ir_part_pointer(m, at.pointer, index);
        if (rewritten && narrow_is_padded(r->n, ir_pointee(m, at.pointer)))
            at.pointer = ir_part_pointer(m, at.pointer, ir_u32(m, 0));
    }
    return at;
}

/* Whether `index` can be `value`. If that shows only at run time, adds to the condition. */
static bool may_equal(ir_module *m, uint32_t index, uint32_t value, uint32_t *condition)
{
    uint64_t constant = 0;
    if (!index || ir_constant_bits(m, index, &constant))
        return constant == value;
    const ir_inst *type = ir_type_of(m, index);
    uint32_t other = ir_intern(m, SpvOpConstant, type->id, ir_literal(m, type, value));
    uint32_t equal = ir_emit(m, SpvOpIEqual, ir_bool_type(m), index, other);
    *condition =
        *condition ? ir_emit(m, SpvOpLogicalAnd, ir_bool_type(m), *condition, equal) : equal;
    return true;
}

static uint32_t pair_pointer(ir_module *m, const place *at, uint32_t column, uint32_t row)
{
    if (!at->numbers)
        return at->pointer;
    if (at->numbers->op == SpvOpTypeVector)
        return ir_part_pointer(m, at->pointer, ir_u32(m, at->first_member + row));
    uint32_t vector = ir_part_pointer(m, at->pointer, ir_u32(m, at->row_major ? row : column));
    return ir_part_pointer(m, vector, ir_u32(m, at->row_major ? column : row));
}

/* Here and below, a `value` is stored, and with none the place is loaded. */
static uint32_t access_pointer(rewriter *r, uint32_t pointer, uint32_t value)
{
    uint32_t *args = arena_new_array(&r->m->scratch, uint32_t, 2 + r->memory_operands.count);
    size_t count = 0;
    args[count++] = pointer;
    if (value)
        args[count++] = value;
    for (size_t i = 0; i < r->memory_operands.count; i++)
        args[count++] = r->memory_operands.items[i];
    return ir_emit_words(r->m, value ? SpvOpStore : SpvOpLoad,
                         value ? 0 : ir_pointee(r->m, pointer)->id, (ir_words){args, count});
}

/* Members cannot be indexed at run time, so each scalar that may be meant is tried. */
static uint32_t access_scalar(rewriter *r, const place *at, uint32_t value)
{
    ir_module *m = r->m;
    const ir_inst *numbers = at->numbers ? at->numbers : at->type;
    bool is_matrix = numbers->op == SpvOpTypeMatrix;
    uint32_t rows = ir_lanes(is_matrix ? ir_part_type(m, numbers, 0) : numbers);
    uint32_t pair = value ? narrow_encode(r->n, value) : 0;
    uint32_t loaded = ir_null(m, ir_f32_type(m));
    for (uint32_t i = 0; i < rows * (is_matrix ? numbers->args[1] : 1); i++) {
        uint32_t condition = 0;
        if (!may_equal(m, at->column, i / rows, &condition) ||
            !may_equal(m, at->row, i % rows, &condition))
            continue;
        ir_branch branch = condition ? ir_if(m, condition) : (ir_branch){0};
        uint32_t words = access_pointer(r, pair_pointer(m, at, i / rows, i % rows), pair);
        uint32_t result = value ? 0 : narrow_decode(r->n, words);
        loaded = condition ? ir_end_if(m, branch, result, loaded) : result;
    }
    return loaded;
}

static uint32_t access_place(rewriter *r, place at, uint32_t value)
{
    ir_module *m = r->m;
    if (!r->n->holds_f64[at.type->id])
        return access_pointer(r, at.pointer, value);
    if (at.type->op == SpvOpTypeFloat)
        return access_scalar(r, &at, value);

    uint64_t count = ir_length(m, at.type);
    if (count > MAX_PARTS || (r->parts += (unsigned)count) > MAX_PARTS)
        ir_fail(m, SHOAL_ERROR_LIMIT,
                "a copy of more than %d values with f64 at once cannot be narrowed; use a loop",
                MAX_PARTS);
    uint32_t *parts = arena_new_array(&m->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        place part = enter(r, at, ir_u32(m, i));
        parts[i] = access_place(
            r, part, value ? ir_emit(m, SpvOpCompositeExtract, part.type->id, value, i) : 0);
    }
    return value ? 0
                 : ir_emit_words(m, SpvOpCompositeConstruct, at.type->id, (ir_words){parts, count});
}

static const place *place_of(const rewriter *r, uint32_t id)
{
    return id < r->id_count && r->places[id].type ? &r->places[id] : NULL;
}

static uint32_t access_any(rewriter *r, uint32_t pointer, uint32_t value)
{
    r->parts = 0;
    const place *at = place_of(r, pointer);
    return at ? access_place(r, *at, value) : access_pointer(r, pointer, value);
}

static void rewrite_chain(rewriter *r, ir_inst *chain)
{
    place at = r->places[chain->args[0]];
    for (uint32_t i = 1; i < chain->count; i++)
        at = enter(r, at, chain->args[i]);
    if (r->n->holds_f64[at.type->id]) {
        r->places[chain->id] = at;
        ir_remove(r->m, chain);
    } else {
        /* The last step takes over the id. */
        ir_inst *last = ir_def(r->m, at.pointer);
        ir_rewrite(r->m, chain, SpvOpAccessChain, ir_args(last));
        ir_remove(r->m, last);
    }
}

static void rewrite_instruction(rewriter *r, ir_inst *inst)
{
    ir_module *m = r->m;
    const uint32_t *args = inst->args;
    r->memory_operands = IR_NO_WORDS;
    if (inst->op == SpvOpCopyMemory && (place_of(r, args[0]) || place_of(r, args[1]))) {
        access_any(r, args[0], access_any(r, args[1], 0));
        ir_remove(m, inst);
    } else if (inst->op == SpvOpLoad && place_of(r, args[0])) {
        r->memory_operands = (ir_words){args + 1, inst->count - 1U};
        ir_rewrite(m, inst, SpvOpCopyObject, IR_WORDS(access_any(r, args[0], 0)));
    } else if (inst->op == SpvOpStore && place_of(r, args[0])) {
        r->memory_operands = (ir_words){args + 2, inst->count - 2U};
        access_any(r, args[0], args[1]);
        ir_remove(m, inst);
    } else if ((ir_is_chain(inst) || inst->op == SpvOpCopyObject) && place_of(r, args[0])) {
        rewrite_chain(r, inst);
    } else if (inst->op == SpvOpArrayLength && place_of(r, args[0])) {
        const place *at = place_of(r, args[0]);
        ir_rewrite(m, inst, SpvOpArrayLength,
                   IR_WORDS(at->pointer,
                            narrow_struct(r->n, at->type, at->is_uniform)->positions[args[1]]));
    } else if (ir_glsl_op(m, inst) == GLSLstd450Modf && place_of(r, args[3])) {
        uint32_t parts = ir_global(m, SpvOpTypeStruct, 0, IR_WORDS(inst->type, inst->type));
        uint32_t both = ir_emit_glsl(m, GLSLstd450ModfStruct, parts, args[2]);
        access_any(r, args[3], ir_emit(m, SpvOpCompositeExtract, inst->type, both, 1));
        ir_rewrite(m, inst, SpvOpCompositeExtract, IR_WORDS(both, 0));
    }
}

static bool is_laid_out(SpvStorageClass storage)
{
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPushConstant;
}

/* Whatever still makes a pointer to f64 in a block chooses it at run time. */
static void refuse_leftover(const rewriter *r, const ir_inst *inst)
{
    const ir_inst *type = inst->type ? ir_def(r->m, inst->type) : NULL;
    if (type && type->op == SpvOpTypePointer && is_laid_out(type->args[0]) &&
        r->n->holds_f64[type->args[1]] && !place_of(r, inst->id))
        narrow_refuse(r->n, "a variable pointer to f64");
}

void narrow_blocks(narrower *n)
{
    ir_module *m = n->m;
    rewriter r = {n, m, ir_table(m, place), m->ids.count};
    size_t count;
    const ir_resource *resources = ir_find_resources(m, &count);
    for (size_t i = 0; i < count; i++) {
        ir_inst *variable = resources[i].variable;
        const ir_inst *type = ir_pointee(m, variable->id);
        if (!n->holds_f64[type->id])
            continue;
        bool is_uniform = ir_binding_kind(m, variable) == SHOAL_BINDING_UNIFORM;
        r.places[variable->id] = (place){type, variable->id, .is_uniform = is_uniform};
        uint32_t stored = narrow_stored_type(n, type, &(ir_member){.name = ""}, is_uniform);
        variable->type = ir_pointer_type(m, variable->args[0], stored);
        ir_move(m, variable, NULL);
    }
    ir_for_each (inst, m, IR_CODE) {
        if (inst->id >= r.id_count)
            continue;
        m->cursor = inst;
        if (inst->op == SpvOpLabel)
            m->block = inst;
        rewrite_instruction(&r, inst);
        refuse_leftover(&r, inst);
    }
    ir_repair_phis(m);
}
