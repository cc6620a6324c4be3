/* Variables, and loads and stores through places. */
#include "compile/wgsl/emit.h"

/* A longer array is copied to or from a buffer by a loop. */
enum { UNROLLED_BYTES = 256 };

static SpvStorageClass storage_class(const emitter *g, const datatype *type, address_space space)
{
    static const SpvStorageClass classes[SPACE_COUNT] = {
        SpvStorageClassFunction,       SpvStorageClassPrivate,       SpvStorageClassWorkgroup,
        SpvStorageClassUniform,        SpvStorageClassStorageBuffer, SpvStorageClassPushConstant,
        SpvStorageClassUniformConstant};
    /* WGSL packs uniforms as it does storage. Where the device cannot, storage stands in. */
    if (space == SPACE_UNIFORM && type->holds & HOLDS_TIGHT_LAYOUT &&
        !shoal_env_has(g->c->request->env, SHOAL_FEATURE_UNIFORM_STD430))
        return SpvStorageClassStorageBuffer;
    return classes[space];
}

static place *new_variable(emitter *g, datatype *type, address_space space)
{
    place *p = arena_take(g->memory, sizeof *p);
    *p = (place){.type = type,
                 .id = emit_new_id(g),
                 .space = space,
                 .storage = storage_class(g, type, space)};
    return p;
}

static uint32_t wrapper_pointer_type(emitter *g, const place *variable)
{
    uint32_t block = emit_new_id(g);
    uint32_t pointer = emit_new_id(g);
    DECLARE(g, SpvOpTypeStruct, block, emit_type_in(g, variable->type, variable->space));
    DECLARE(g, SpvOpTypePointer, pointer, variable->storage, block);
    DECORATE(g, block, SpvDecorationBlock);
    emit_member_layout(g, block, 0, variable->type, 0);
    emit_with_string(g, &g->names, SpvOpMemberName, WORDS(block, 0), "");
    return pointer;
}

place *emit_global(emitter *g, datatype *type, address_space space, uint32_t initializer)
{
    if (++g->global_count > MAX_GLOBALS)
        reject_as(g->c, SHOAL_ERROR_LIMIT, g->at,
                  "the kernel needs more than %d variables outside its functions", MAX_GLOBALS);
    place *p = new_variable(g, type, space);
    p->wrapped =
        space_is_buffer(space) && !(type->kind == TYPE_STRUCT && type->holds & HOLDS_RUNTIME_ARRAY);
    uint32_t words[] = {p->wrapped ? wrapper_pointer_type(g, p) : emit_pointer_type(g, p), p->id,
                        p->storage, initializer};
    emit_into(g, &g->globals, SpvOpVariable, words, initializer ? 4 : 3);
    return p;
}

const place *emit_local(emitter *g, datatype *type, uint32_t value)
{
    const place *p = new_variable(g, type, SPACE_FUNCTION);
    emit_into(g, &g->code, SpvOpVariable, WORDS(emit_pointer_type(g, p), p->id, p->storage));
    if (value)
        DO(g, SpvOpStore, p->id, value);
    return p;
}

static place step(emitter *g, const place *parent, uint32_t index_id, uint32_t index)
{
    if (parent->viewed)
        return emit_view_step(g, parent, index_id, index);
    place part = *parent;
    part.parent = parent;
    part.type = type_item(parent->type, index);
    part.id = index_id;
    part.index = index;
    part.depth++;
    return part;
}

static const place *keep(emitter *g, place p)
{
    place *copy = arena_take(g->memory, sizeof *copy);
    *copy = p;
    return copy;
}

const place *emit_step(emitter *g, const place *parent, uint32_t index_id)
{
    return keep(g, step(g, parent, index_id, 0));
}

const place *emit_step_to(emitter *g, const place *parent, uint32_t index)
{
    return keep(g, step(g, parent, emit_u32(g, index), index));
}

uint32_t emit_pointer(emitter *g, const place *to)
{
    if (!to->parent && !to->wrapped)
        return to->id;
    /* The type, result and variable, the wrapper's member, then the steps down to a component. */
    uint32_t words[4 + MAX_TYPE_DEPTH + 2];
    size_t count = 3U + to->wrapped + to->depth;
    words[0] = emit_pointer_type(g, to);
    words[1] = emit_new_id(g);
    if (to->wrapped)
        words[3] = emit_u32(g, 0);
    for (size_t i = count; to->parent; to = to->parent)
        words[--i] = to->id;
    words[2] = to->id;
    emit_into(g, &g->body, SpvOpAccessChain, words, count);
    return words[1];
}

/* A buffer's arrays and structs have types of their own, and padding that must be left alone. */
static bool goes_by_parts(const place *p)
{
    if (p->viewed)
        return p->type->kind != TYPE_SCALAR;
    return space_is_buffer(p->space) &&
           (p->type->kind == TYPE_ARRAY || p->type->kind == TYPE_STRUCT);
}

static bool goes_by_loop(const datatype *type)
{
    return type->kind == TYPE_ARRAY && type->size > UNROLLED_BYTES;
}

static void copy_elements(emitter *g, const place *to, const place *from)
{
    counted_loop loop = emit_begin_loop(g, from->type->count);
    place source = step(g, from, loop.index, 0);
    place target = step(g, to, loop.index, 0);
    emit_store(g, &target, emit_load(g, &source));
    emit_end_loop(g, &loop);
}

uint32_t emit_load(emitter *g, const place *from)
{
    datatype *type = from->type;
    if (!goes_by_parts(from))
        return from->viewed ? emit_view_load(g, from)
                            : OP(g, SpvOpLoad, type, emit_pointer(g, from));
    if (goes_by_loop(type)) {
        const place *copy = emit_local(g, type, 0);
        copy_elements(g, copy, from);
        return emit_load(g, copy);
    }
    uint32_t *parts = arena_new_array(g->memory, uint32_t, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        place part = step(g, from, emit_u32(g, i), i);
        parts[i] = emit_load(g, &part);
    }
    return emit_result(g, SpvOpCompositeConstruct, type, parts, type->count);
}

void emit_store(emitter *g, const place *to, uint32_t value)
{
    if (!goes_by_parts(to)) {
        if (to->viewed)
            emit_view_store(g, to, value);
        else
            DO(g, SpvOpStore, emit_pointer(g, to), value);
    } else if (goes_by_loop(to->type)) {
        copy_elements(g, to, emit_local(g, to->type, value));
    } else {
        for (uint32_t i = 0; i < to->type->count; i++) {
            place part = step(g, to, emit_u32(g, i), i);
            emit_store(g, &part, OP(g, SpvOpCompositeExtract, part.type, value, i));
        }
    }
}

/* A way into a variable that takes one member of each struct, and every element of each array. */
typedef struct route {
    const struct route *parent;
    const place *variable;
    datatype *type;
    uint32_t member;
    uint32_t count; /* Of this step's array, or 0. */
    uint32_t total; /* Of all the places that the route leads to. */
} route;

/* The place with the given number, where neighbours in the innermost array are numbered in turn. */
static const place *follow(emitter *g, const route *r, uint32_t number_id)
{
    if (!r->parent)
        return r->variable;
    if (!r->count)
        return emit_step_to(g, follow(g, r->parent, number_id), r->member);
    if (r->parent->total == 1)
        return emit_step(g, follow(g, r->parent, emit_u32(g, 0)), number_id);
    uint32_t count = emit_u32(g, r->count);
    const place *array = follow(g, r->parent, OP(g, SpvOpUDiv, emit_u32_type(g), number_id, count));
    return emit_step(g, array, OP(g, SpvOpUMod, emit_u32_type(g), number_id, count));
}

/* The invocations share the places of a route between them. */
static void zero_places(emitter *g, const route *r, uint32_t lane)
{
    const uint32_t *size = g->c->group_size;
    uint32_t threads =
        (uint32_t)min_u64(multiply_sizes((uint64_t)size[0] * size[1], size[2]), UINT32_MAX);
    datatype *u32 = emit_u32_type(g);
    counted_loop loop = emit_begin_loop(g, (uint32_t)divide_up(r->total, threads));
    uint32_t index = lane;
    if (loop.count > 1)
        index =
            OP(g, SpvOpIAdd, u32, lane, OP(g, SpvOpIMul, u32, loop.index, emit_u32(g, threads)));
    uint32_t merge = 0;
    if (r->total % threads)
        merge = emit_begin_if(
            g, OP(g, SpvOpULessThan, type_scalar(g->c, SCALAR_BOOL), index, emit_u32(g, r->total)));
    const place *target = follow(g, r, index);
    emit_store(g, target, emit_zero(g, r->type));
    if (merge)
        emit_end_if(g, merge);
    emit_end_loop(g, &loop);
}

static void zero_route(emitter *g, const route *r, uint32_t lane)
{
    const datatype *type = r->type;
    if (!(type->holds & HOLDS_ARRAY)) {
        zero_places(g, r, lane);
    } else if (type->kind == TYPE_ARRAY) {
        uint32_t count = fold_array_count(g->c, type);
        zero_route(g, &(route){r, NULL, type->element, 0, count, r->total * count}, lane);
    } else {
        for (uint32_t i = 0; i < type->count; i++)
            zero_route(g, &(route){r, NULL, type->members[i].type, i, 0, r->total}, lane);
    }
}

void emit_zero_shared(emitter *g, const place *variable, uint32_t lane)
{
    zero_route(g, &(route){NULL, variable, variable->type, .total = 1}, lane);
}
