/* Reads back the initial values and locations of loose uniforms. They travel in the SPIR-V, as
 * private variables that are set and never read, so they survive being shipped as SPIR-V. */
#include "compile/glsl/shader.h"

#include "compile/spirv/ir.h"

enum { MAX_VALUE_DEPTH = 64 };

typedef struct reader {
    arena scratch;
    map variables;           /* From a name to its OpName. */
    const uint32_t **values; /* By id: a constant, or the one that a variable is set to. */
} reader;

static shoal_status index_code(reader *r, spirv_code code)
{
    r->values = arena_new_array(&r->scratch, const uint32_t *, code.words[3]);
    if (!r->values)
        return fail_no_memory();
    spirv_for_each (op, code) {
        SpvOp opcode = *op & SpvOpCodeMask;
        const char *name = (const char *)&op[opcode == SpvOpName ? 2 : 0];
        if (opcode == SpvOpName && !map_put(&r->variables, name, strlen(name), (void *)op))
            return fail_no_memory();
        if (opcode >= SpvOpConstantTrue && opcode <= SpvOpSpecConstantComposite)
            r->values[op[2]] = op;
        else if (opcode == SpvOpVariable && *op >> SpvWordCountShift > 4)
            r->values[op[2]] = r->values[op[4]];
        else if (opcode == SpvOpStore && !r->values[op[1]])
            r->values[op[1]] = r->values[op[2]];
    }
    return SHOAL_OK;
}

/* Writes a constant as `layout` places it. `stride` parts a vector's components. */
static bool write_value(const reader *r, const uint32_t *op, const shoal_layout *layout, char *to,
                        uint64_t stride, unsigned depth)
{
    if (!op || depth == MAX_VALUE_DEPTH)
        return false;
    size_t size = shoal_type_size(layout->type);
    size_t operands = (*op >> SpvWordCountShift) - 3;
    bool is_scalar = layout->kind == SHOAL_LAYOUT_NUMBERS && layout->rows * layout->columns == 1;
    switch (*op & SpvOpCodeMask) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        return is_scalar && size == 4 && memcpy(to, &(uint32_t){1}, size);
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return is_scalar && operands * 4 >= size && memcpy(to, &op[3], size);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        break;
    default:
        return true; /* False, or null. */
    }

    shoal_layout part = *layout;
    uint64_t count = layout->length;
    uint64_t step = layout->stride;
    if (layout->kind == SHOAL_LAYOUT_NUMBERS && layout->columns > 1) {
        count = layout->columns;
        part.columns = 1;
        step = layout->row_major ? size : layout->stride;
        stride = layout->row_major ? layout->stride : size;
    } else if (layout->kind == SHOAL_LAYOUT_NUMBERS) {
        count = layout->rows;
        part.rows = 1;
        step = stride ? stride : size;
    }
    bool written = count == operands;
    for (uint64_t i = 0; written && i < count; i++) {
        bool is_struct = layout->kind == SHOAL_LAYOUT_STRUCT;
        const shoal_layout *child =
            layout->kind == SHOAL_LAYOUT_NUMBERS ? &part : &layout->children[is_struct ? i : 0];
        written = write_value(r, r->values[op[3 + i]], child,
                              to + (is_struct ? child->offset : i * step), stride, depth + 1);
    }
    return written;
}

/* Leaves `value` alone if the uniform has no such variable. */
static shoal_status read_value(reader *r, arena *memory, const char *prefix, const char *uniform,
                               const shoal_layout *layout, const void **value)
{
    const char *name = arena_printf(&r->scratch, "%s%s", prefix, uniform);
    const uint32_t *variable = name ? map_find(&r->variables, name, strlen(name)) : NULL;
    char *bytes = variable ? arena_alloc(memory, layout->size) : NULL;
    if (!name || (variable && !bytes))
        return fail_no_memory();
    if (variable && !write_value(r, r->values[variable[1]], layout, bytes, 0, 0))
        return fail(
            SHOAL_ERROR_COMPILE,
            "the initialiser of the uniform '%s' is computed from a specialisation constant",
            uniform);
    if (variable)
        *value = bytes;
    return SHOAL_OK;
}

static shoal_status read_members(reader *r, arena *memory, const shoal_layout *block)
{
    static const shoal_layout number = {.size = 4, .type = SHOAL_U32, .rows = 1, .columns = 1};
    for (uint64_t i = 0; i < block->length; i++) {
        /* The reflection is still this module's to finish. */
        shoal_layout *member = (shoal_layout *)&block->children[i];
        const void *location = NULL;
        TRY(read_value(r, memory, INITIAL_PREFIX, member->name, member, &member->initial));
        TRY(read_value(r, &r->scratch, LOCATION_PREFIX, member->name, &number, &location));
        member->has_location = location != NULL;
        if (location)
            memcpy(&member->location, location, sizeof member->location);
    }
    return SHOAL_OK;
}

shoal_status glsl_reflect_uniforms(arena *memory, spirv_code code, shoal_reflection *reflection)
{
    for (size_t i = 0; i < reflection->binding_count; i++) {
        const shoal_binding *binding = &reflection->bindings[i];
        if (binding->kind != SHOAL_BINDING_UNIFORM ||
            strcmp(binding->block_name, LOOSE_BLOCK) != 0 ||
            binding->layout->kind != SHOAL_LAYOUT_STRUCT)
            continue;
        reader r = {.variables.memory = &r.scratch};
        shoal_status status = index_code(&r, code);
        if (status == SHOAL_OK)
            status = read_members(&r, memory, binding->layout);
        arena_free(&r.scratch);
        TRY(status);
    }
    return SHOAL_OK;
}
