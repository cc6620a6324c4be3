/* The module, and its variables. */
#include "compile/wgsl/emit.h"

static void decorate_binding(emitter *g, const symbol *decl)
{
    uint32_t id = decl->place->id;
    DECORATE(g, id, SpvDecorationDescriptorSet, decl->global->slot.group);
    DECORATE(g, id, SpvDecorationBinding, decl->global->slot.binding);
    bool is_image = decl->type->format;
    if (!is_image && decl->place->storage != SpvStorageClassStorageBuffer)
        return;

    /* A barrier orders only coherent memory. Coherence is slow, so others go without it. */
    access_mode access = is_image ? decl->type->access : decl->access;
    if (access != ACCESS_READ_WRITE)
        DECORATE(g, id,
                 access == ACCESS_READ ? SpvDecorationNonWritable : SpvDecorationNonReadable);
    else if (g->c->effects & (is_image ? EFFECT_TEXTURE_BARRIER : EFFECT_STORAGE_BARRIER))
        DECORATE(g, id, SpvDecorationCoherent);
}

static datatype *stored_type(emitter *g, const symbol *decl)
{
    g->at = decl->at;
    return decl->type->kind == TYPE_BUFFER ? emit_buffer_array(g, decl->type) : decl->type;
}

static void declare_variable(emitter *g, symbol *decl)
{
    datatype *type = stored_type(g, decl);
    emit_require(g, emit_type_features(type, decl->space));
    if (type->scalars & SET_F16 && space_is_buffer(decl->space))
        emit_capability(g, decl->space == SPACE_IMMEDIATE
                               ? SpvCapabilityStoragePushConstant16
                               : SpvCapabilityUniformAndStorageBuffer16BitAccess);
    uint32_t initializer = 0;
    if (decl->space == SPACE_PRIVATE)
        initializer =
            decl->initializer ? emit_value(g, decl->initializer) : emit_zero(g, decl->type);
    decl->place = emit_global(g, type, decl->space, initializer);
    if (decl->type->kind == TYPE_BUFFER)
        decl->place = emit_narrow_buffer(g, decl->place, decl->type);
    emit_name(g, decl->place->id, decl->name->text);
    if (space_is_bound(decl->space))
        decorate_binding(g, decl);
}

/* Gives the variable that has this one's binding already, or else takes the binding. */
static const symbol *claim_binding(map *taken, symbol *decl)
{
    /* An immediate's key is empty, so a kernel has at most one. */
    size_t size = decl->space == SPACE_IMMEDIATE ? 0 : sizeof decl->global->slot;
    const symbol *holder = map_find(taken, &decl->global->slot, size);
    if (!holder)
        (void)map_put(taken, &decl->global->slot, size, decl);
    return holder;
}

static bool is_argument(const symbol *decl)
{
    return decl->kind == SYMBOL_VAR && decl->space >= SPACE_UNIFORM;
}

static void declare_used(emitter *g, map *taken, symbol *decl)
{
    const symbol *holder = is_argument(decl) ? claim_binding(taken, decl) : NULL;
    if (holder)
        reject(g->c, decl->at, "`%s` uses both `%s` and `%s`, which %s", g->c->entry->name->text,
               holder->name->text, decl->name->text,
               decl->space == SPACE_IMMEDIATE ? "are both immediates" : "have the same binding");
    declare_variable(g, decl);
}

/* What the kernel does not use is declared too where it can be, so that callers may pass it. */
static void declare_unused(emitter *g, map *taken, symbol *decl)
{
    shoal_features needed = emit_type_features(stored_type(g, decl), decl->space);
    /* Modules are shared between devices that differ in whether they have these images. */
    bool optional_image = decl->type->texture & (TEXTURE_1D | TEXTURE_CUBE_ARRAY) ||
                          (decl->type->format && decl->type->format->extended);
    if (!(needed & ~g->c->request->env->features) && !optional_image && !claim_binding(taken, decl))
        declare_variable(g, decl);
}

void emit_module(compiler *c, wgsl_result *result)
{
    emitter g = {.c = c,
                 .memory = c->memory,
                 .next_id = GLSL_SET_ID + 1,
                 .interned.memory = c->memory,
                 .instances.memory = c->memory};
    emit_capability(&g, SpvCapabilityShader);
    map taken = {.memory = c->memory};
    array_for_each (decl, &c->declarations)
        if ((*decl)->kind == SYMBOL_VAR && (*decl)->global->used)
            declare_used(&g, &taken, *decl);
    array_for_each (decl, &c->declarations)
        if (is_argument(*decl) && !(*decl)->global->used)
            declare_unused(&g, &taken, *decl);
    emit_assemble(&g, emit_functions(&g), result);
}
