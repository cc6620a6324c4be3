/* Memory layouts, and the device features that they need. The rules are those of "Offset and
 * Stride Assignment" in the Vulkan specification. OpenGL's std430 and std140 (4.6, section 7.6.2.2)
 * have the same alignments, and also put each part as early as it can go. */
#include "compile/spirv/passes.h"

enum { MAX_DEPTH = 256 };

/* Storage buffers use base alignment. Uniform blocks round arrays and structs up to 16 bytes. */
typedef enum rule { BASE, EXTENDED, RULE_COUNT } rule;

typedef struct shape {
    shoal_layout layout;
    uint64_t alignment[RULE_COUNT];
    bool breaks[RULE_COUNT];  /* Vulkan's rule. */
    bool departs[RULE_COUNT]; /* From OpenGL's. */
    uint64_t pair_size;       /* Of the largest vector of two lanes in a matrix, or 0. */
    bool has_row_major;
} shape;

struct ir_layouts {
    ir_module *m;
    map structs; /* By id. Sharing their shapes keeps nested structs from multiplying. */
    unsigned depth;
};

static shape shape_of(ir_layouts *all, const ir_inst *type, const ir_member *notes);

static uint64_t vector_alignment(uint64_t scalar_size, uint32_t lanes)
{
    return scalar_size * (lanes == 3 ? 4 : lanes);
}

static bool is_vector(const shoal_layout *layout)
{
    return layout->kind != SHOAL_LAYOUT_ARRAY && layout->columns == 1;
}

static uint64_t padded_size(ir_extent of)
{
    return multiply_sizes(divide_up(of.size, of.alignment), of.alignment);
}

/* Up to where the next part may start. */
static uint64_t room_of(const shape *part, rule by)
{
    uint64_t size = part->layout.size;
    return is_vector(&part->layout) ? size : padded_size((ir_extent){size, part->alignment[by]});
}

/* For a matrix or an array, whose parts have this size and these alignments. */
static void check_stride(shape *result, uint64_t size, const uint64_t part[RULE_COUNT])
{
    for (int by = 0; by < RULE_COUNT; by++) {
        result->alignment[by] = max_u64(part[by], by == EXTENDED ? 16 : 1);
        result->breaks[by] |= result->layout.stride % result->alignment[by] != 0;
        result->departs[by] |=
            result->layout.stride != padded_size((ir_extent){size, result->alignment[by]});
    }
}

static shape numbers_shape(const ir_module *m, const ir_inst *type, const ir_member *notes)
{
    bool is_matrix = type->op == SpvOpTypeMatrix;
    bool is_address = type->op == SpvOpTypePointer;
    shoal_layout layout = {
        .kind = is_address ? SHOAL_LAYOUT_ADDRESS : SHOAL_LAYOUT_NUMBERS,
        .name = "",
        .type = is_address ? SHOAL_U64 : ir_shoal_type(ir_scalar_type(m, type)),
        .rows = ir_lanes(is_matrix ? ir_part_type(m, type, 0) : type),
        .columns = is_matrix ? type->args[1] : 1,
        .row_major = is_matrix && notes->row_major,
        .stride = is_matrix ? notes->matrix_stride : 0,
    };
    uint32_t lanes = layout.row_major ? layout.columns : layout.rows;
    uint32_t vectors = layout.row_major ? layout.rows : layout.columns;
    layout.scalars = (uint64_t)lanes * vectors;
    uint64_t vector_size = lanes * shoal_type_size(layout.type);
    layout.size = (vectors - 1) * layout.stride + vector_size;

    uint64_t alignment = vector_alignment(shoal_type_size(layout.type), lanes);
    shape result = {layout,
                    {alignment, alignment},
                    .pair_size = is_matrix && lanes == 2 ? vector_size : 0,
                    .has_row_major = layout.row_major};
    if (is_matrix)
        check_stride(&result, vector_size, (uint64_t[]){alignment, alignment});
    return result;
}

static shape array_shape(ir_layouts *all, const ir_inst *type, const ir_member *notes)
{
    ir_module *m = all->m;
    shape element = shape_of(all, ir_part_type(m, type, 0), notes);
    uint64_t length = ir_length(m, type);
    uint64_t stride = ir_decoration_or(m, type->id, IR_WHOLE, SpvDecorationArrayStride, 0);
    if (length != 1 && stride < element.layout.size)
        ir_fail(m, SHOAL_ERROR_INVALID,
                "the elements of `%s` overlap: the constants make each %" PRIu64
                " bytes long, but they lie %" PRIu64 " apart",
                notes->name, element.layout.size, stride);
    shape result = element;
    result.layout = (shoal_layout){
        .kind = SHOAL_LAYOUT_ARRAY,
        .name = "",
        .size = length ? add_sizes(multiply_sizes(length - 1, stride), element.layout.size) : 0,
        .type = element.layout.type,
        .scalars = multiply_sizes(length, element.layout.scalars),
        .stride = stride,
        .length = length,
        .children = arena_copy(m->results, &element.layout, sizeof element.layout),
    };
    check_stride(&result, element.layout.size, element.alignment);
    return result;
}

static bool is_misplaced(const shape *member, rule by)
{
    const shoal_layout *at = &member->layout;
    if (!is_vector(at))
        return at->offset % member->alignment[by] != 0;
    /* A vector need only keep from straddling a 16-byte boundary. */
    return at->size <= 16 ? at->offset % 16 + at->size > 16 : at->offset % 16 != 0;
}

static void check_neighbours(ir_module *m, shape *whole, const shape *first, const shape *second)
{
    if (second->layout.offset < first->layout.offset)
        return;
    uint64_t end = add_sizes(first->layout.offset, first->layout.size);
    if (second->layout.offset < end)
        ir_fail(m, SHOAL_ERROR_INVALID,
                "the constants make `%s` so long that it overlaps `%s`; put it last in its block",
                first->layout.name, second->layout.name);
    for (int by = 0; by < RULE_COUNT && !is_vector(&first->layout); by++)
        whole->breaks[by] |= second->layout.offset < align_up(end, first->alignment[by]);
}

static shape struct_shape(ir_layouts *all, const ir_inst *type)
{
    ir_module *m = all->m;
    const ir_member *notes = ir_members(m, type);
    shoal_layout *members = arena_new_array(m->results, shoal_layout, type->count);
    shape result = {
        .layout = {SHOAL_LAYOUT_STRUCT, "", .length = type->count, .children = members},
        .alignment = {1, 16},
    };
    shoal_layout *whole = &result.layout;
    shape previous = {0};
    uint64_t ends[RULE_COUNT] = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        shape member = shape_of(all, ir_part_type(m, type, i), &notes[i]);
        member.layout.name = arena_string(m->results, notes[i].name);
        member.layout.offset = notes[i].offset;
        members[i] = member.layout;

        whole->size = max_u64(whole->size, add_sizes(members[i].offset, members[i].size));
        whole->scalars = add_sizes(whole->scalars, members[i].scalars);
        whole->type = i == 0 || whole->type == members[i].type ? members[i].type : SHOAL_BYTES;
        result.pair_size = max_u64(result.pair_size, member.pair_size);
        result.has_row_major |= member.has_row_major;
        for (int by = 0; by < RULE_COUNT; by++) {
            result.alignment[by] = max_u64(result.alignment[by], member.alignment[by]);
            result.breaks[by] |= member.breaks[by] || is_misplaced(&member, by);
            uint64_t earliest = padded_size((ir_extent){ends[by], member.alignment[by]});
            result.departs[by] |= member.departs[by] || members[i].offset != earliest;
            ends[by] = add_sizes(members[i].offset, room_of(&member, by));
        }
        if (i > 0)
            check_neighbours(m, &result, &previous, &member);
        previous = member;
    }
    return result;
}

static shape shape_of(ir_layouts *all, const ir_inst *type, const ir_member *notes)
{
    bool is_struct = type->op == SpvOpTypeStruct;
    const shape *known = is_struct ? map_find(&all->structs, &type->id, sizeof type->id) : NULL;
    if (known)
        return *known;
    if (++all->depth > MAX_DEPTH)
        ir_fail(all->m, SHOAL_ERROR_LIMIT, "a block's types nest more than %d deep", MAX_DEPTH);
    shape result;
    if (is_struct) {
        result = struct_shape(all, type);
        map_put(&all->structs, &type->id, sizeof type->id,
                arena_copy(&all->m->scratch, &result, sizeof result));
    } else if (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray) {
        result = array_shape(all, type, notes);
    } else {
        result = numbers_shape(all->m, type, notes);
    }
    all->depth--;
    return result;
}

ir_layouts *ir_layouts_create(ir_module *m)
{
    ir_layouts *all = arena_new(&m->scratch, ir_layouts);
    *all = (ir_layouts){m, .structs.memory = &m->scratch};
    return all;
}

shoal_layout ir_block_layout(ir_layouts *layouts, const ir_inst *block, bool is_uniform,
                             shoal_features *features)
{
    shape found = shape_of(layouts, block, &(ir_member){.name = ""});
    if (found.breaks[BASE])
        *features |= SHOAL_FEATURE_BIT(SHOAL_FEATURE_SCALAR_LAYOUT);
    else if (is_uniform && found.breaks[EXTENDED])
        *features |= SHOAL_FEATURE_BIT(SHOAL_FEATURE_UNIFORM_STD430);
    return found.layout;
}

ir_extent ir_standard_extent(ir_layouts *layouts, const ir_inst *type, const ir_member *member,
                             bool is_uniform)
{
    shape found = shape_of(layouts, type, member);
    rule by = is_uniform ? EXTENDED : BASE;
    return (ir_extent){room_of(&found, by), found.alignment[by]};
}

bool ir_is_standard_layout(ir_layouts *layouts, const ir_inst *block, bool is_uniform)
{
    shape found = shape_of(layouts, block, &(ir_member){.name = ""});
    /* NVIDIA's driver 580 refuses many uses of such a matrix, and gets others wrong. */
    if (found.has_row_major)
        return false;
    if (!is_uniform && !found.departs[BASE])
        return true;
    /* SPIRV-Cross does not look at a matrix's stride, so it may declare a storage buffer std430
     * where only that differs. It also takes a dvec2 in a std140 matrix for 32 bytes, and that
     * driver aligns no struct or array in std140 to more than 16. */
    return !found.departs[EXTENDED] && found.alignment[BASE] <= 16 &&
           found.pair_size <= (is_uniform ? 2 * sizeof(float) : 0);
}

static void append_extent(ir_extent *whole, ir_extent part)
{
    whole->size = add_sizes(padded_size((ir_extent){whole->size, part.alignment}), part.size);
    whole->alignment = max_u64(whole->alignment, part.alignment);
}

/* `known` has the extents of the types before this one. */
static ir_extent extent_of(const ir_module *m, const ir_inst *type, const ir_extent *known)
{
    ir_extent result = {0, 1};
    if (type->op == SpvOpTypeStruct) {
        /* Only an address can be declared after the struct that holds it. */
        for (uint32_t i = 0; i < type->count; i++)
            append_extent(&result, known[type->args[i]].alignment ? known[type->args[i]]
                                                                  : (ir_extent){8, 8});
        result.size = padded_size(result);
    } else if (type->op == SpvOpTypeVector) {
        uint64_t scalar = known[type->args[0]].size;
        result = (ir_extent){scalar * type->args[1], vector_alignment(scalar, type->args[1])};
    } else if (type->op == SpvOpTypeMatrix || type->op == SpvOpTypeArray) {
        result = known[type->args[0]].alignment ? known[type->args[0]] : (ir_extent){8, 8};
        result.size = multiply_sizes(padded_size(result), ir_length(m, type));
    } else {
        uint64_t size = type->op == SpvOpTypePointer ? 8 : shoal_type_size(ir_shoal_type(type));
        result = (ir_extent){size, size};
    }
    return result;
}

/* Vulkan's "Shared Memory Size" counts variables as laid out in a storage buffer. */
uint64_t ir_shared_bytes(ir_module *m, const ir_use *uses)
{
    ir_extent *extents = ir_table(m, ir_extent);
    ir_extent total = {0, 1};
    ir_for_each (inst, m, IR_GLOBALS) {
        if (inst->op >= SpvOpTypeVoid && inst->op <= SpvOpTypePointer)
            extents[inst->id] = extent_of(m, inst, extents);
        else if (inst->op == SpvOpVariable && inst->args[0] == SpvStorageClassWorkgroup &&
                 uses[inst->id].reached)
            append_extent(&total, extents[ir_pointee(m, inst->id)->id]);
    }
    return total.size;
}
