/* Puts each module-scope declaration after those that it uses, and refuses unknown names and
 * cycles. The search keeps its own stack, because a chain of declarations may be of any length. */
#include "compile/wgsl/names.h"

typedef struct visit {
    symbol *decl;
    const use *next;
} visit;

static _Noreturn void reject_unknown(compiler *c, const use *unknown)
{
    suggestion search = {unknown->name->text};
    for (const symbol *local = unknown->locals; local; local = local->outer)
        suggestion_offer(&search, local->name->text);
    array_for_each (decl, &c->declarations)
        if ((*decl)->name)
            suggestion_offer(&search, (*decl)->name->text);
    suggest_predeclared(&search);
    reject(c, unknown->at, "unknown name `%s`%s", search.wrong, suggestion_text(c, &search));
}

static _Noreturn void reject_cycle(compiler *c, const symbol *user, const use *closing)
{
    const symbol *used = closing->name->global;
    const char *verb = used->function ? "is recursive" : "depends on itself";
    if (used == user)
        reject(c, closing->at, "`%s` %s", used->name->text, verb);
    reject(c, closing->at, "`%s` %s, by way of `%s`", used->name->text, verb, user->name->text);
}

void order_declarations(compiler *c)
{
    symbol **sorted = arena_new_array(c->memory, symbol *, c->declarations.count);
    visit *stack = arena_new_array(c->memory, visit, c->declarations.count);
    size_t done = 0;
    array_for_each (start, &c->declarations) {
        if ((*start)->global->order != ORDER_UNSEEN)
            continue;
        stack[0] = (visit){*start, (*start)->global->uses};
        for (size_t depth = 1; depth;) {
            visit *top = &stack[depth - 1];
            const use *next = top->next;
            top->decl->global->order = next ? ORDER_OPEN : ORDER_DONE;
            if (!next) {
                sorted[done++] = top->decl;
                depth--;
                continue;
            }
            top->next = next->next;
            symbol *used = next->name->global;
            if (!used && !next->name->meaning)
                reject_unknown(c, next);
            if (used && used->global->order == ORDER_OPEN)
                reject_cycle(c, top->decl, next);
            if (used && used->global->order == ORDER_UNSEEN)
                stack[depth++] = (visit){used, used->global->uses};
        }
    }
    c->declarations.items = sorted;
    c->declarations.capacity = done;
}
