/* "Alias Analysis": a function may not reach one variable by two names if it writes through either.
 *
 * Only module-scope variables that are passed by pointer need their readers and writers found.
 * They are few, and are followed through the call graph 64 at a time, as bits of a word. */
#include "compile/wgsl/check.h"

static _Noreturn void reject_alias(compiler *c, const expr *call, const expr *argument)
{
    reject(c, argument->at, "`%s` also reaches `%s` another way, and writes to it",
           call->callee->name->text, check_root(argument)->name->text);
}

/* Compares a call's pointers with each other, and numbers the module-scope variables among them. */
static void check_arguments(compiler *c, const expr *call, uint32_t *numbered)
{
    symbol *const *parameters = call->callee->symbol->children;
    symbol *roots[MAX_PARAMETERS];
    for (unsigned i = 0; i < call->count; i++) {
        const expr *argument = call->operands[i];
        roots[i] = argument->type->kind == TYPE_POINTER ? check_root(argument) : NULL;
        if (!roots[i])
            continue;
        if (roots[i]->global && !roots[i]->global->alias_number)
            roots[i]->global->alias_number = ++*numbered;
        for (unsigned k = 0; k < i; k++)
            if (roots[k] == roots[i] &&
                (parameters[i]->accessed | parameters[k]->accessed) & ACCESS_WRITE)
                reject_alias(c, call, argument);
    }
}

static uint64_t bit_of(const symbol *root, uint32_t first)
{
    uint32_t bit = root->global ? root->global->alias_number - first : UINT32_MAX;
    return bit < 64 ? (uint64_t)1 << bit : 0;
}

static void check_globals(compiler *c, function *f, uint32_t first)
{
    f->reads = f->writes = 0;
    array_for_each (access, &f->accesses) {
        uint64_t bit = bit_of(access->variable, first);
        f->reads |= access->mode & ACCESS_READ ? bit : 0;
        f->writes |= access->mode & ACCESS_WRITE ? bit : 0;
    }
    array_for_each (slot, &f->calls) {
        const expr *call = *slot;
        const symbol *callee = call->callee->symbol;
        f->reads |= callee->function->reads;
        f->writes |= callee->function->writes;
        for (unsigned i = 0; i < call->count; i++) {
            unsigned mode = callee->children[i]->accessed;
            uint64_t clashes =
                callee->function->writes | (mode & ACCESS_WRITE ? callee->function->reads : 0);
            if (mode && clashes & bit_of(check_root(call->operands[i]), first))
                reject_alias(c, call, call->operands[i]);
        }
    }
}

void check_aliasing(compiler *c)
{
    if (!c->passes_pointers)
        return;
    uint32_t numbered = 0;
    array_for_each (decl, &c->declarations)
        if ((*decl)->function)
            array_for_each (call, &(*decl)->function->calls)
                check_arguments(c, *call, &numbered);
    for (uint32_t first = 1; first <= numbered; first += 64)
        array_for_each (decl, &c->declarations)
            if ((*decl)->function)
                check_globals(c, (*decl)->function, first);
}
