/* OpenGL has no push constants, and GLSL for ES has no layouts but std140 and std430. What does
 * not fit is declared as plain words, and each access to it works out its own offset. */
#include "compile/cross/passes.h"

#include <shoal/glsl.h>

/* A load or store of a whole array is written out word by word. */
enum { MOST_WORDS_AT_ONCE = 1 << 14 };

typedef struct flat_block {
    uint32_t variable;
    SpvStorageClass storage; /* UniformConstant for the push constants. */
    bool in_vectors;         /* Its words come in fours, as std140 has no closer array. */
    bool is_array;           /* Of bindings. */
    uint32_t word;           /* The type of one. GLSL takes an atomic's sign from it. */
} flat_block;

/* What a pointer into a flat block points to. Offsets and strides are in words. */
typedef struct place {
    flat_block *block;
    const ir_inst *type;
    uint32_t element; /* An id: the index into an array of bindings, once it is known. */
    uint32_t varying; /* An id, or 0: what is added to `offset` at run time. */
    uint32_t offset;
    uint32_t matrix_stride;
    bool row_major;
} place;

typedef struct flattening {
    ir_module *m;
    place *places; /* By id. */
    const ir_member **members;
    size_t known_ids;
    uint32_t words_left;
} flattening;

static _Noreturn void refuse(ir_module *m, const char *what)
{
    ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
            "on OpenGL, %s needs a buffer with the layout std430 and no row-major matrix", what);
}

static uint32_t scalar_words(const ir_module *m, const ir_inst *type)
{
    return ir_scalar_type(m, type)->args[0] / 32;
}

static const ir_member *members_of(flattening *f, const ir_inst *type)
{
    if (!f->members[type->id])
        f->members[type->id] = ir_members(f->m, type);
    return f->members[type->id];
}

static uint32_t stride_of(const ir_module *m, const place *whole)
{
    const ir_inst *type = whole->type;
    if (type->op != SpvOpTypeMatrix && type->op != SpvOpTypeVector)
        return ir_decoration_or(m, type->id, IR_WHOLE, SpvDecorationArrayStride, 0) / 4;
    bool crosses_stride = (type->op == SpvOpTypeVector) == whole->row_major;
    return crosses_stride ? whole->matrix_stride : scalar_words(m, type);
}

static place part_of(flattening *f, place whole, uint32_t index)
{
    place part = whole;
    part.type = ir_part_type(f->m, whole.type, index);
    if (whole.type->op != SpvOpTypeStruct) {
        part.offset += index * stride_of(f->m, &whole);
        return part;
    }
    const ir_member *member = &members_of(f, whole.type)[index];
    part.offset += member->offset / 4;
    part.matrix_stride = member->matrix_stride / 4;
    part.row_major = member->row_major && member->matrix_stride;
    return part;
}

static place follow_index(flattening *f, place from, uint32_t index)
{
    ir_module *m = f->m;
    if (from.block->is_array && !from.element) {
        from.element = index;
        from.type = ir_part_type(m, from.type, 0);
        return from;
    }
    uint64_t constant;
    if (ir_constant_bits(m, index, &constant))
        return part_of(f, from, (uint32_t)constant);

    uint32_t u32 = ir_u32_type(m);
    bool is_word = ir_type_of(m, index)->args[0] == 32;
    index = is_word ? ir_cast(m, u32, index) : ir_emit(m, SpvOpUConvert, u32, index);
    uint32_t step = ir_emit(m, SpvOpIMul, u32, index, ir_u32(m, stride_of(m, &from)));
    from.varying = from.varying ? ir_emit(m, SpvOpIAdd, u32, from.varying, step) : step;
    return part_of(f, from, 0);
}

static uint32_t word_pointer(flattening *f, const place *at, uint32_t word)
{
    ir_module *m = f->m;
    if (f->words_left-- == 0)
        refuse(m, "a copy of so large an array");
    const flat_block *block = at->block;
    uint32_t path[5] = {block->variable};
    size_t count = 1;
    if (block->is_array)
        path[count++] = at->element;
    if (block->storage != SpvStorageClassUniformConstant)
        path[count++] = ir_u32(m, 0);

    uint32_t u32 = ir_u32_type(m);
    uint32_t offset = at->offset + word;
    uint32_t sum = at->varying ? ir_emit(m, SpvOpIAdd, u32, at->varying, ir_u32(m, offset)) : 0;
    if (block->in_vectors) {
        path[count++] = sum ? ir_emit(m, SpvOpUDiv, u32, sum, ir_u32(m, 4)) : ir_u32(m, offset / 4);
        path[count++] = sum ? ir_emit(m, SpvOpUMod, u32, sum, ir_u32(m, 4)) : ir_u32(m, offset % 4);
    } else {
        path[count++] = sum ? sum : ir_u32(m, offset);
    }
    return ir_emit_words(m, SpvOpAccessChain, ir_pointer_type(m, block->storage, block->word),
                         (ir_words){path, count});
}

static bool is_scalar(const ir_inst *type)
{
    return type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat;
}

static uint32_t load(flattening *f, const place *from)
{
    ir_module *m = f->m;
    const ir_inst *type = from->type;
    if (!is_scalar(type)) {
        ARRAY(uint32_t) parts = {0};
        for (uint32_t i = 0; i < ir_length(m, type); i++) {
            place part = part_of(f, *from, i);
            uint32_t value = load(f, &part);
            array_push_in(&m->scratch, &parts, value);
        }
        return ir_emit_words(m, SpvOpCompositeConstruct, type->id,
                             (ir_words){parts.items, parts.count});
    }
    uint32_t low = ir_load(m, word_pointer(f, from, 0));
    if (scalar_words(m, type) == 1)
        return ir_cast(m, type->id, low);
    uint32_t u32 = ir_u32_type(m);
    uint32_t high = ir_cast(m, u32, ir_load(m, word_pointer(f, from, 1)));
    low = ir_cast(m, u32, low);
    uint32_t pair = ir_emit(m, SpvOpCompositeConstruct, ir_vector_type(m, u32, 2), low, high);
    return ir_cast(m, type->id, pair);
}

static void store(flattening *f, const place *to, uint32_t value)
{
    ir_module *m = f->m;
    const ir_inst *type = to->type;
    if (!is_scalar(type)) {
        for (uint32_t i = 0; i < ir_length(m, type); i++) {
            place part = part_of(f, *to, i);
            store(f, &part, ir_emit(m, SpvOpCompositeExtract, part.type->id, value, i));
        }
        return;
    }
    uint32_t u32 = ir_u32_type(m);
    uint32_t words = scalar_words(m, type);
    if (words == 2)
        value = ir_cast(m, ir_vector_type(m, u32, 2), value);
    for (uint32_t i = 0; i < words; i++) {
        uint32_t word = ir_cast(m, to->block->word, ir_lane(m, value, i));
        ir_emit(m, SpvOpStore, 0, word_pointer(f, to, i), word);
    }
}

static void rewrite_atomic(flattening *f, ir_inst *atomic, const place *at)
{
    ir_module *m = f->m;
    uint32_t word = at->block->word;
    bool compares = atomic->op >= SpvOpAtomicSMin && atomic->op <= SpvOpAtomicUMax;
    if (at->type->op != SpvOpTypeInt || scalar_words(m, at->type) != 1)
        refuse(m, "an atomic on anything but a 32-bit integer");
    if (compares && at->type->id != word)
        refuse(m, "a mix of signed and unsigned atomic minima and maxima");

    /* The values come last, after the scope and one or two sets of semantics. */
    atomic->args[0] = word_pointer(f, at, 0);
    for (uint32_t i = atomic->op == SpvOpAtomicCompareExchange ? 4 : 3; i < atomic->count; i++)
        atomic->args[i] = ir_cast(m, word, atomic->args[i]);
    if (atomic->type && atomic->type != word)
        ir_rewrite(m, atomic, SpvOpBitcast,
                   IR_WORDS(ir_emit_words(m, atomic->op, word, ir_args(atomic))));
}

static void rewrite_length(flattening *f, ir_inst *length, const place *whole)
{
    ir_module *m = f->m;
    const flat_block *block = whole->block;
    uint32_t u32 = ir_u32_type(m);
    uint32_t pointer =
        block->is_array ? ir_part_pointer(m, block->variable, whole->element) : block->variable;
    place array = part_of(f, *whole, length->args[1]);
    uint32_t start = ir_u32(m, array.offset);
    uint32_t words = ir_emit(m, SpvOpArrayLength, u32, pointer, 0);
    words = ir_emit(m, SpvOpISub, u32, ir_emit_glsl(m, GLSLstd450UMax, u32, words, start), start);
    ir_rewrite(m, length, SpvOpUDiv, IR_WORDS(words, ir_u32(m, stride_of(m, &array))));
}

static const place *place_of(const flattening *f, uint32_t id)
{
    return id < f->known_ids && f->places[id].block ? &f->places[id] : NULL;
}

static void rewrite_copy(flattening *f, ir_inst *copy)
{
    const place *to = place_of(f, copy->args[0]);
    const place *from = place_of(f, copy->args[1]);
    if (!to && !from)
        return;
    uint32_t value = from ? load(f, from) : ir_load(f->m, copy->args[1]);
    if (to)
        store(f, to, value);
    else
        ir_emit(f->m, SpvOpStore, 0, copy->args[0], value);
    ir_remove(f->m, copy);
}

static void rewrite_load(flattening *f, ir_inst *inst, const place *from)
{
    /* The type of a block that is loaded whole has to be declared, as a struct. */
    ir_inst *mark = ir_decoration(f->m, from->type->id, IR_WHOLE, SpvDecorationBlock);
    if (mark)
        ir_remove(f->m, mark);
    ir_rewrite(f->m, inst, SpvOpCopyObject, IR_WORDS(load(f, from)));
}

static void rewrite(flattening *f, ir_inst *inst)
{
    ir_module *m = f->m;
    m->cursor = inst;
    f->words_left = MOST_WORDS_AT_ONCE;
    for (uint32_t i = 1; inst->op == SpvOpFunctionCall && i < inst->count; i++)
        if (place_of(f, inst->args[i]))
            refuse(m, "passing a pointer to a function");
    if (inst->op == SpvOpCopyMemory) {
        rewrite_copy(f, inst);
        return;
    }
    const place *at = inst->count ? place_of(f, inst->args[0]) : NULL;
    if (!at)
        return;
    if (ir_is_chain(inst) || inst->op == SpvOpCopyObject) {
        place end = *at;
        for (uint32_t i = 1; i < inst->count; i++)
            end = follow_index(f, end, inst->args[i]);
        f->places[inst->id] = end;
        ir_remove(m, inst);
    } else if (inst->op == SpvOpLoad) {
        rewrite_load(f, inst, at);
    } else if (inst->op == SpvOpStore) {
        store(f, at, inst->args[1]);
        ir_remove(m, inst);
    } else if (inst->op == SpvOpArrayLength) {
        rewrite_length(f, inst, at);
    } else if (ir_is_atomic(inst)) {
        rewrite_atomic(f, inst, at);
    }
}

static uint32_t word_type_for(ir_module *m, uint32_t variable)
{
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op != SpvOpAtomicSMin && inst->op != SpvOpAtomicSMax)
            continue;
        const ir_inst *root = ir_def(m, inst->args[0]);
        while (ir_is_chain(root) || root->op == SpvOpCopyObject)
            root = ir_def(m, root->args[0]);
        if (root->id == variable)
            return ir_i32_type(m);
    }
    return ir_u32_type(m);
}

/* The block that holds `words`, with what the old one says about its memory. */
static uint32_t declare_block(ir_module *m, const ir_inst *old, uint32_t words, uint32_t stride)
{
    static const SpvDecoration kept[] = {SpvDecorationBlock, SpvDecorationBufferBlock,
                                         SpvDecorationCoherent, SpvDecorationVolatile};
    uint32_t block = ir_global(m, SpvOpTypeStruct, 0, IR_WORDS(words));
    ir_decorate(m, words, IR_WHOLE, SpvDecorationArrayStride, IR_WORDS(stride));
    ir_decorate(m, block, 0, SpvDecorationOffset, IR_WORDS(0));
    for (const ir_inst *note = m->ids.items[old->id].notes; note; note = note->sibling) {
        uint32_t member = note->op == SpvOpMemberDecorate ? 0 : IR_WHOLE;
        for (size_t i = 0; note->section == IR_DECORATIONS && i < COUNT_OF(kept); i++)
            if (note->args[member == 0 ? 2 : 1] == kept[i] &&
                !ir_decoration(m, block, member, kept[i]))
                ir_decorate(m, block, member, kept[i], IR_NO_WORDS);
    }
    return block;
}

/* `vectors` is 0 for a storage buffer. */
static void redeclare(flattening *f, ir_inst *variable, uint32_t vectors)
{
    ir_module *m = f->m;
    const ir_inst *old = ir_pointee(m, variable->id);
    bool is_push = variable->args[0] == SpvStorageClassPushConstant;
    flat_block *block = arena_new(&m->scratch, flat_block);
    *block =
        (flat_block){variable->id, is_push ? SpvStorageClassUniformConstant : variable->args[0],
                     .in_vectors = vectors > 0, .is_array = old->op == SpvOpTypeArray,
                     .word = word_type_for(m, variable->id)};
    f->places[variable->id] = (place){block, old};

    uint32_t type = vectors
                        ? ir_global(m, SpvOpTypeArray, 0,
                                    IR_WORDS(ir_vector_type(m, block->word, 4), ir_u32(m, vectors)))
                        : ir_global(m, SpvOpTypeRuntimeArray, 0, IR_WORDS(block->word));
    if (is_push) {
        while (m->ids.items[variable->id].notes)
            ir_remove(m, m->ids.items[variable->id].notes);
        ir_insert(m, IR_NAMES, NULL, SpvOpName, 0, 0,
                  ir_with_string(m, IR_WORDS(variable->id), SHOAL_GLSL_PUSH));
    } else {
        type = declare_block(m, ir_binding_type(m, variable), type, vectors ? 16 : 4);
    }
    if (block->is_array)
        type = ir_global(m, SpvOpTypeArray, 0, IR_WORDS(type, old->args[1]));
    variable->type = ir_pointer_type(m, block->storage, type);
    variable->args[0] = block->storage;
    ir_move(m, variable, NULL);
}

uint32_t ir_flatten_blocks(ir_module *m)
{
    flattening f = {m, ir_table(m, place), ir_table(m, const ir_member *), m->ids.count};
    ir_layouts *layouts = ir_layouts_create(m);
    size_t count;
    const ir_resource *resources = ir_find_resources(m, &count);
    uint32_t push_vectors = 0;
    for (size_t i = 0; i < count; i++) {
        ir_inst *variable = resources[i].variable;
        const ir_inst *block = ir_binding_type(m, variable);
        if (block->op != SpvOpTypeStruct)
            continue;
        bool is_push = variable->args[0] == SpvStorageClassPushConstant;
        bool is_storage = ir_binding_kind(m, variable) == SHOAL_BINDING_STORAGE;
        if (!is_push && ir_is_standard_layout(layouts, block, !is_storage))
            continue;
        uint64_t size = ir_block_layout(layouts, block, false, &(shoal_features){0}).size;
        uint32_t vectors = is_storage ? 0 : (uint32_t)divide_up(size, 16);
        push_vectors = is_push ? vectors : push_vectors;
        redeclare(&f, variable, vectors);
    }
    ir_for_each (inst, m, IR_CODE)
        rewrite(&f, inst);
    return push_vectors;
}
