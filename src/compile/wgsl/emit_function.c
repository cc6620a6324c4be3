/* Functions and calls.
 *
 * SPIR-V can pass only a whole variable of the function space. So a function that takes pointers
 * or handles is made anew for each module-scope variable and shape of path that it is called with,
 * and is passed the path's indices. */
#include "compile/wgsl/check.h"
#include "compile/wgsl/emit.h"

/* A call taken apart. */
typedef struct call_site {
    ARRAY(uint64_t) key; /* What tells this instance of the function from others. */
    word_list values;    /* The function, then its arguments. */
    word_list types;     /* The result's, then theirs. */
} call_site;

static void pass(emitter *g, call_site *site, uint32_t value, uint32_t type)
{
    array_push_in(g->memory, &site->values, value);
    array_push_in(g->memory, &site->types, type);
}

static bool has_run_time_step(const place *p)
{
    return p->parent && (p->viewed || p->parent->type->kind != TYPE_STRUCT);
}

static void pass_place(emitter *g, call_site *site, const place *p)
{
    bool is_global = !p->parent && p->space != SPACE_FUNCTION;
    if (p->parent)
        pass_place(g, site, p->parent);
    else if (!is_global)
        pass(g, site, p->id, emit_pointer_type(g, p));
    if (has_run_time_step(p))
        pass(g, site, p->id, emit_type(g, emit_u32_type(g)));
    if (p->length)
        pass(g, site, p->length, emit_type(g, emit_u32_type(g)));
    array_push_in(g->memory, &site->key, is_global ? p->id : (uintptr_t)p->type);
    array_push_in(g->memory, &site->key,
                  (uint64_t)p->index << 32 | (unsigned)p->depth << 2 | (unsigned)p->viewed << 1 |
                      (p->length != 0));
}

static uint32_t receive(emitter *g, uint32_t type)
{
    uint32_t id = emit_new_id(g);
    emit_into(g, &g->code, SpvOpFunctionParameter, WORDS(type, id));
    return id;
}

/* The callee's side of pass_place(). */
static const place *receive_place(emitter *g, const place *p)
{
    place *own = arena_copy(g->memory, p, sizeof *p);
    if (p->parent)
        own->parent = receive_place(g, p->parent);
    else if (p->space == SPACE_FUNCTION)
        own->id = receive(g, emit_pointer_type(g, p));
    if (has_run_time_step(p))
        own->id = receive(g, emit_type(g, emit_u32_type(g)));
    if (p->length)
        own->length = receive(g, emit_type(g, emit_u32_type(g)));
    return own;
}

static instance *add_instance(emitter *g, const symbol *decl, const uint32_t *types, size_t count)
{
    if (g->pending.count > g->c->declarations.count + MAX_EXTRA_INSTANCES)
        reject_as(
            g->c, SHOAL_ERROR_LIMIT, decl->at,
            "the kernel needs more than %d copies of functions, for the pointers that they take",
            MAX_EXTRA_INSTANCES);
    instance *made = arena_new(g->memory, instance);
    made->decl = decl;
    made->id = emit_new_id(g);
    made->type = emit_interned(g, SpvOpTypeFunction, 0, types, count);
    array_push_in(g->memory, &g->pending, made);
    return made;
}

uint32_t emit_call(emitter *g, expr *e)
{
    const symbol *callee = e->callee->symbol;
    const place **places = arena_new_array(g->memory, const place *, e->count);
    call_site site = {0};
    array_push_in(g->memory, &site.key, (uintptr_t)callee);
    pass(g, &site, 0, emit_type(g, e->type));
    for (unsigned i = 0; i < e->count; i++) {
        expr *argument = e->operands[i];
        if (emit_is_place(argument->type)) {
            places[i] = emit_place(g, argument);
            pass_place(g, &site, places[i]);
        } else {
            uint32_t value = emit_value(g, argument);
            pass(g, &site, value, emit_type(g, argument->type));
        }
    }
    if (site.values.count > MAX_PARAMETERS + 1)
        reject(g->c, e->at, "the call passes more than %d values and indices", MAX_PARAMETERS);

    size_t key_size = site.key.count * sizeof *site.key.items;
    instance *target = map_find(&g->instances, site.key.items, key_size);
    if (!target) {
        target = add_instance(g, callee, site.types.items, site.types.count);
        target->arguments = places;
        (void)map_put(&g->instances, site.key.items, key_size, target);
    }
    site.values.items[0] = target->id;
    return emit_result(g, SpvOpFunctionCall, e->type, site.values.items, site.values.count);
}

static uint32_t load_input(emitter *g, input_id id);

/* x + width * (y + height * z) */
static uint32_t linear_index(emitter *g, input_id position, const uint32_t *scale)
{
    datatype *u32 = emit_u32_type(g);
    uint32_t at = load_input(g, position);
    uint32_t groups = load_input(g, INPUT_GROUP_COUNT);
    uint32_t index = OP(g, SpvOpCompositeExtract, u32, at, 2);
    for (uint32_t axis = 2; axis--;) {
        index = OP(g, SpvOpIMul, u32, index, OP(g, SpvOpCompositeExtract, u32, groups, axis));
        if (scale)
            index = OP(g, SpvOpIMul, u32, index, emit_u32(g, scale[axis]));
        index = OP(g, SpvOpIAdd, u32, index, OP(g, SpvOpCompositeExtract, u32, at, axis));
    }
    return index;
}

static uint32_t load_input(emitter *g, input_id id)
{
    if (id == INPUT_GLOBAL_INDEX)
        return linear_index(g, INPUT_GLOBAL_ID, g->c->group_size);
    if (id == INPUT_GROUP_INDEX)
        return linear_index(g, INPUT_GROUP_ID, NULL);
    if (id >= INPUT_SUBGROUP_LANE) {
        emit_require(g, FEATURE(SUBGROUPS));
        emit_capability(g, SpvCapabilityGroupNonUniform);
    }
    datatype *type = type_vector(g->c, SCALAR_U32, input_table[id].rows);
    if (!g->inputs[id]) {
        uint32_t pointer =
            emit_interned(g, SpvOpTypePointer, 0, WORDS(SpvStorageClassInput, emit_type(g, type)));
        g->inputs[id] = emit_new_id(g);
        DECLARE(g, SpvOpVariable, pointer, g->inputs[id], SpvStorageClassInput);
        DECORATE(g, g->inputs[id], SpvDecorationBuiltIn, input_table[id].spirv);
    }
    return OP(g, SpvOpLoad, type, g->inputs[id]);
}

static uint32_t entry_parameter(emitter *g, const symbol *decl)
{
    g->at = decl->at;
    if (decl->type->kind != TYPE_STRUCT)
        return load_input(g, check_input(g->c, decl));
    uint32_t members[INPUT_COUNT];
    for (uint32_t i = 0; i < decl->type->count; i++)
        members[i] = entry_parameter(g, decl->type->members[i].declaration);
    return emit_result(g, SpvOpCompositeConstruct, decl->type, members, decl->type->count);
}

static void zero_workgroup_memory(emitter *g)
{
    uint32_t lane = 0;
    array_for_each (decl, &g->c->declarations) {
        if (!(*decl)->place || (*decl)->space != SPACE_WORKGROUP)
            continue;
        lane = lane ? lane : load_input(g, INPUT_LOCAL_INDEX);
        emit_zero_shared(g, (*decl)->place, lane);
    }
    if (lane)
        emit_barrier(g, SpvScopeWorkgroup, SpvMemorySemanticsWorkgroupMemoryMask);
}

static void emit_instance(emitter *g, const instance *made)
{
    const symbol *decl = made->decl;
    bool is_entry = decl == g->c->entry;
    emit_name(g, made->id, decl->name->text);
    emit_into(g, &g->code, SpvOpFunction,
              WORDS(emit_type(g, decl->type), made->id, SpvFunctionControlMaskNone, made->type));
    for (unsigned i = 0; !is_entry && i < decl->count; i++) {
        symbol *parameter = decl->children[i];
        if (made->arguments[i])
            parameter->place = receive_place(g, made->arguments[i]);
        else
            parameter->id = receive(g, emit_type(g, parameter->type));
    }
    g->block = emit_new_id(g);
    emit_into(g, &g->code, SpvOpLabel, &g->block, 1);

    for (unsigned i = 0; i < decl->count; i++) {
        symbol *parameter = decl->children[i];
        emit_bind(g, parameter, is_entry ? entry_parameter(g, parameter) : parameter->id);
    }
    if (is_entry && !g->c->request->desc->uninitialized_shared)
        zero_workgroup_memory(g);
    emit_statement(g, decl->function->body);
    if (g->block)
        emit_into(g, &g->body, SpvOpReturn, NULL, 0);
    emit_end_function(g);
}

uint32_t emit_functions(emitter *g)
{
    const symbol *entry = g->c->entry;
    uint32_t id = add_instance(g, entry, WORDS(emit_type(g, entry->type)))->id;
    for (size_t i = 0; i < g->pending.count; i++)
        emit_instance(g, g->pending.items[i]);
    return id;
}
