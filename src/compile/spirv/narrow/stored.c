/* Keeps the layout of blocks that hold f64, in types that need no f64.
 *
 * A scalar becomes a pair of words. A vector becomes that many adjacent members: of the enclosing
 * struct if there is one, and otherwise of a struct of its own. No array of pairs would be a valid
 * std140 layout, and no struct would leave the last quarter of a dvec3 free for the next member. A
 * matrix becomes an array of such vectors.
 *
 * Pairs are less strictly aligned than what they replace. The gaps that this opens are filled,
 * because GLSL ES cannot state an offset or a stride. */
#include "compile/spirv/narrow/narrow.h"

enum { PAIR_SIZE = 8, LARGEST_ALIGNMENT = 32 };

/* A struct in the making. */
typedef struct packer {
    narrower *n;
    bool is_uniform;
    ARRAY(uint32_t) types;
    ARRAY(uint32_t) offsets;
    uint64_t end;
    uint64_t alignment;
} packer;

static void push(packer *p, uint32_t type, uint64_t offset, uint64_t size)
{
    array_push_in(&p->n->m->scratch, &p->types, type);
    array_push_in(&p->n->m->scratch, &p->offsets, (uint32_t)offset);
    p->end = max_u64(p->end, add_sizes(offset, size));
}

/* Adds words until the standard layout would put something of `alignment` at `offset`. */
static void fill_gap(packer *p, uint64_t offset, uint64_t alignment)
{
    while (p->end < offset && offset - p->end < LARGEST_ALIGNMENT &&
           align_up(p->end, alignment) < offset && align_up(p->end, 4) + 4 <= offset)
        push(p, ir_u32_type(p->n->m), align_up(p->end, 4), 4);
}

/* Gives the member's position. */
static uint32_t add(packer *p, uint32_t type, const ir_member *member, uint64_t offset)
{
    ir_extent room =
        ir_standard_extent(p->n->layouts, ir_def(p->n->m, type), member, p->is_uniform);
    fill_gap(p, offset, room.alignment);
    push(p, type, offset, room.size);
    p->alignment = max_u64(p->alignment, room.alignment);
    return (uint32_t)p->types.count - 1;
}

static uint32_t add_lanes(packer *p, uint32_t lanes, const ir_member *member, uint64_t offset)
{
    uint32_t first = add(p, p->n->pair, member, offset);
    for (uint64_t i = 1; i < lanes; i++)
        add(p, p->n->pair, member, offset + i * PAIR_SIZE);
    return first;
}

/* `stride` is that of the array that it is for, or 0. */
static uint32_t finish(packer *p, uint32_t stride)
{
    ir_module *m = p->n->m;
    fill_gap(p, stride, max_u64(p->alignment, p->is_uniform ? 16 : 1));
    uint32_t type = ir_global(m, SpvOpTypeStruct, 0, (ir_words){p->types.items, p->types.count});
    for (uint32_t i = 0; i < p->offsets.count; i++)
        ir_decorate(m, type, i, SpvDecorationOffset, IR_WORDS(p->offsets.items[i]));
    return type;
}

static uint32_t stored_vector(narrower *n, uint32_t lanes, uint32_t stride, bool is_uniform)
{
    packer p = {n, is_uniform};
    add_lanes(&p, lanes, &(ir_member){.name = ""}, 0);
    return finish(&p, stride);
}

/* `length` is an id, or 0 for a runtime array. An array of bindings has no `stride`. */
static uint32_t make_array(ir_module *m, uint32_t element, uint32_t length, uint32_t stride)
{
    uint32_t array = length ? ir_global(m, SpvOpTypeArray, 0, IR_WORDS(element, length))
                            : ir_global(m, SpvOpTypeRuntimeArray, 0, IR_WORDS(element));
    if (stride)
        ir_decorate(m, array, IR_WHOLE, SpvDecorationArrayStride, IR_WORDS(stride));
    return array;
}

static uint32_t stored_matrix(narrower *n, const ir_inst *type, const ir_member *member,
                              bool is_uniform)
{
    uint32_t columns = type->args[1];
    uint32_t rows = ir_lanes(ir_part_type(n->m, type, 0));
    uint32_t stride = member->matrix_stride;
    uint32_t vector = stored_vector(n, member->row_major ? columns : rows, stride, is_uniform);
    return make_array(n->m, vector, ir_u32(n->m, member->row_major ? rows : columns), stride);
}

static uint32_t stored_element(narrower *n, const ir_inst *type, const ir_member *member,
                               uint32_t stride, bool is_uniform)
{
    ir_module *m = n->m;
    if (type->op == SpvOpTypeVector)
        return stored_vector(n, ir_lanes(type), stride, is_uniform);
    uint32_t element = narrow_stored_type(n, type, member, is_uniform);
    if (type->op != SpvOpTypeStruct)
        return element;

    /* The struct may be used elsewhere too, so its padding goes into another around it. */
    packer p = {n, is_uniform};
    add(&p, element, member, 0);
    if (p.end >= stride)
        return element;
    uint32_t padded = finish(&p, stride);
    map_put(&n->padded, &ir_def(m, padded)->id, sizeof padded, n);
    return padded;
}

bool narrow_is_padded(const narrower *n, const ir_inst *element)
{
    return map_find(&n->padded, &element->id, sizeof element->id) != NULL;
}

bool narrow_spreads(const narrower *n, const ir_inst *type)
{
    return type->op == SpvOpTypeVector && n->holds_f64[type->id];
}

static ir_inst *copy_note(ir_module *m, const ir_inst *note, uint32_t target)
{
    uint32_t *args = arena_copy(&m->scratch, note->args, note->count * sizeof *args);
    args[0] = target;
    return ir_insert(m, note->section, NULL, note->op, 0, 0, (ir_words){args, note->count});
}

static void copy_member_note(narrower *n, const ir_inst *type, const stored_struct *stored,
                             const ir_inst *note)
{
    const ir_inst *part = ir_part_type(n->m, type, note->args[1]);
    SpvDecoration which = note->op == SpvOpMemberDecorate ? note->args[2] : SpvDecorationMax;
    bool is_of_matrix = which == SpvDecorationRowMajor || which == SpvDecorationColMajor ||
                        which == SpvDecorationMatrixStride;
    if (which == SpvDecorationOffset || (is_of_matrix && n->holds_f64[part->id]))
        return;
    uint32_t copies =
        note->op == SpvOpMemberDecorate && narrow_spreads(n, part) ? ir_lanes(part) : 1;
    for (uint32_t i = 0; i < copies; i++)
        copy_note(n->m, note, stored->type)->args[1] = stored->positions[note->args[1]] + i;
}

const stored_struct *narrow_struct(narrower *n, const ir_inst *type, bool is_uniform)
{
    ir_module *m = n->m;
    stored_struct *stored = &n->structs[is_uniform][type->id];
    if (stored->type)
        return stored;
    const ir_member *members = ir_members(m, type);
    uint32_t *positions = arena_new_array(&m->scratch, uint32_t, type->count);
    packer p = {n, is_uniform};
    /* Among members that are out of order, what looks like a gap may be a later one. */
    for (uint32_t i = 1; i < type->count; i++)
        p.end = members[i].offset < members[i - 1].offset ? UINT64_MAX : p.end;
    for (uint32_t i = 0; i < type->count; i++) {
        const ir_inst *part = ir_part_type(m, type, i);
        const ir_member *member = &members[i];
        positions[i] =
            narrow_spreads(n, part)
                ? add_lanes(&p, ir_lanes(part), member, member->offset)
                : add(&p, narrow_stored_type(n, part, member, is_uniform), member, member->offset);
    }
    *stored = (stored_struct){finish(&p, 0), members, positions};
    for (const ir_inst *note = m->ids.items[type->id].notes; note; note = note->sibling) {
        if (note->op == SpvOpMemberName || note->op == SpvOpMemberDecorate)
            copy_member_note(n, type, stored, note);
        else if (note->op == SpvOpName || note->op == SpvOpDecorate)
            copy_note(m, note, stored->type);
    }
    return stored;
}

uint32_t narrow_stored_type(narrower *n, const ir_inst *type, const ir_member *member,
                            bool is_uniform)
{
    ir_module *m = n->m;
    if (!n->holds_f64[type->id])
        return type->id;
    if (type->op == SpvOpTypeFloat)
        return n->pair;
    if (type->op == SpvOpTypeMatrix)
        return stored_matrix(n, type, member, is_uniform);
    if (type->op == SpvOpTypeStruct)
        return narrow_struct(n, type, is_uniform)->type;
    uint32_t stride = ir_decoration_or(m, type->id, IR_WHOLE, SpvDecorationArrayStride, 0);
    uint32_t element = stored_element(n, ir_part_type(m, type, 0), member, stride, is_uniform);
    return make_array(m, element, type->op == SpvOpTypeArray ? type->args[1] : 0, stride);
}
