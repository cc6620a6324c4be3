/* Overload resolution for texture functions, whose parameters follow from the texture's type. */
#include "compile/wgsl/check.h"

static bool is_present(char letter, const datatype *texture, bool arguments_remain)
{
    switch (letter) {
    case 'k':
        return !(texture->texture & TEXTURE_DEPTH);
    case 'a':
        return texture->texture & TEXTURE_ARRAYED;
    case 'l':
        return !(texture->texture & (TEXTURE_STORAGE | TEXTURE_EXTERNAL));
    case 'm':
        return arguments_remain && texture_has_levels(texture);
    case 'o':
        return arguments_remain && !(texture->texture & (TEXTURE_1D | TEXTURE_CUBIC));
    default:
        return true;
    }
}

/* The type of a parameter or the result. Where either sign will do, `given` chooses. */
static datatype *letter_type(compiler *c, char letter, datatype *texture, scalar_kind given)
{
    scalar_kind integer = given == SCALAR_U32 ? SCALAR_U32 : SCALAR_I32;
    unsigned coordinates = texture_coordinates(texture);
    bool depth = texture->texture & TEXTURE_DEPTH;
    switch (letter) {
    case 't':
        return texture;
    case 's':
        return type_opaque(c, TYPE_SAMPLER);
    case 'z':
        return type_opaque(c, TYPE_COMPARISON_SAMPLER);
    case 'c':
    case 'g':
        return type_vector(c, SCALAR_F32, coordinates);
    case 'p':
        return type_vector(c, integer, coordinates);
    case 'o':
        return type_vector(c, SCALAR_I32, coordinates);
    case 'L':
        return type_scalar(c, depth ? integer : SCALAR_F32);
    case 'f':
    case 'r':
        return type_scalar(c, SCALAR_F32);
    case 'v':
        return type_vector(c, texture->scalar, depth ? 1 : 4);
    case '4':
        return type_vector(c, texture->scalar, 4);
    case 'd':
        return type_vector(c, SCALAR_U32, texture->texture & TEXTURE_CUBIC ? 2 : coordinates);
    case '-':
        return type_opaque(c, TYPE_VOID);
    default:
        return type_scalar(c, integer);
    }
}

datatype *check_texture_call(compiler *c, expr *e)
{
    datatype *texture = NULL;
    for (unsigned i = 0; i < e->count && !texture; i++)
        if (e->operands[i]->type->kind == TYPE_TEXTURE)
            texture = e->operands[i]->type;
    if (!texture || texture->texture & ~e->builtin->set)
        return NULL;

    char *roles = arena_alloc(c->memory, MAX_BUILTIN_ARGUMENTS);
    unsigned count = 0;
    for (const char *letter = e->builtin->signature + 2; *letter; letter++) {
        if (!is_present(*letter, texture, count < e->count))
            continue;
        if (count == e->count)
            return NULL;
        expr *argument = e->operands[count];
        roles[count++] = *letter;
        if (!check_try_convert(c, argument,
                               letter_type(c, *letter, texture, argument->type->scalar)))
            return NULL;
        if (*letter == 'k' || *letter == 'o')
            check_phase(c, argument, PHASE_CONST, *letter == 'k' ? "the channel" : "the offset");
    }
    e->roles = roles;
    return count == e->count ? letter_type(c, e->builtin->signature[0], texture, SCALAR_U32) : NULL;
}
