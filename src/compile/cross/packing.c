/* The rules of OpenGL 4.6, section 7.6.2.2, "Standard Uniform Block Layout". */
#include "compile/cross/passes.h"

/* An alignment of 0 says that the decorations differ from the rules. */
typedef struct extent {
    uint64_t size;
    uint64_t alignment;
} extent;

typedef struct packing {
    ir_module *m;
    uint64_t least_alignment; /* Of arrays, matrices and structs. */
    extent *structs;          /* By id, once found to agree. */
} packing;

static extent extent_of(packing *p, const ir_inst *type, const ir_member *member);

static extent vector_extent(const packing *p, const ir_inst *type, uint64_t lanes)
{
    uint64_t size = shoal_type_size(ir_shoal_type(ir_scalar_type(p->m, type)));
    return (extent){size * lanes, size * (lanes == 3 ? 4 : lanes)};
}

static extent repeat(const packing *p, extent element, uint64_t count, uint64_t stride)
{
    uint64_t alignment = max_u64(element.alignment, p->least_alignment);
    bool agrees = element.alignment && stride == align_up(element.size, alignment);
    return (extent){count * stride, agrees ? alignment : 0};
}

static extent struct_extent(packing *p, const ir_inst *type)
{
    if (p->structs[type->id].alignment)
        return p->structs[type->id];
    const ir_member *members = ir_members(p->m, type);
    extent whole = {0, p->least_alignment};
    for (uint32_t i = 0; i < type->count; i++) {
        extent part = extent_of(p, ir_def(p->m, type->args[i]), &members[i]);
        if (!part.alignment || members[i].offset != align_up(whole.size, part.alignment))
            return (extent){0};
        whole = (extent){members[i].offset + part.size, max_u64(whole.alignment, part.alignment)};
    }
    whole.size = align_up(whole.size, whole.alignment);
    return p->structs[type->id] = whole;
}

static extent extent_of(packing *p, const ir_inst *type, const ir_member *member)
{
    switch (type->op) {
    case SpvOpTypeStruct:
        return struct_extent(p, type);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return repeat(p, extent_of(p, ir_part_type(p->m, type, 0), member), ir_length(p->m, type),
                      ir_decoration_or(p->m, type->id, IR_WHOLE, SpvDecorationArrayStride, 0));
    case SpvOpTypeMatrix: {
        uint64_t columns = ir_length(p->m, type);
        uint64_t rows = ir_lanes(ir_part_type(p->m, type, 0));
        return repeat(p, vector_extent(p, type, member->row_major ? columns : rows),
                      member->row_major ? rows : columns, member->matrix_stride);
    }
    default:
        return vector_extent(p, type, ir_lanes(type));
    }
}

bool ir_is_standard_layout(ir_module *m, const ir_inst *block, bool std140)
{
    packing rules = {m, std140 ? 16 : 1, ir_table(m, extent)};
    return struct_extent(&rules, block).alignment != 0;
}
