/* "Uniformity": reports barriers and subgroup operations that only some invocations may reach.
 *
 * Values and control flow are nodes, and what they depend on spreads along edges as a set of bits.
 * A variable that is assigned inside an `if`, `switch` or loop is afterwards taken to hold any of
 * the values that it was given there. That is a little more careful than the specification asks,
 * and keeps the work in proportion to the source. */
#include "compile/wgsl/check.h"

/* The other bits stand for parameters. The last is shared by all that do not get their own. */
#define DIVERGENT ((uint64_t)1)
#define PARAMETER_BIT(index) ((uint64_t)2 << min_u64(index, 62))

/* NULL stands for what is uniform. */
typedef struct node {
    uint64_t sources;
    span origin; /* Of its divergence. */
    struct edge *dependents;
} node;

typedef struct edge {
    node *to;
    struct edge *next;
} edge;

/* An `if`, a `switch`, a loop or a whole function. */
typedef struct region {
    struct region *outer;
    bool is_loop;
    bool closed;
    unsigned arm; /* Counts the branches so far. */
} region;

/* What a variable holds within one region. */
typedef struct version {
    struct version *outer;
    const region *region;
    unsigned arm;
    bool assigned;
    node *at_arm_start;
    node *current;
    node *ever;
} version;

/* Something that must be uniform, for the sake of `operation`, which `call` is or leads to. */
typedef struct demand {
    node *subject;
    const expr *call;
    const expr *operation;
} demand;

/* What callers need to know of a function. */
typedef struct summary {
    const expr *operation; /* One that needs the call, and the `demanded` arguments, uniform. */
    uint64_t demanded;
    node result;
    node *written[]; /* All that each parameter's memory is given. */
} summary;

typedef struct analysis {
    compiler *c;
    uniform_scope scope;
    summary *summary;
    region *region;
    node *flow;
    ARRAY(demand) demands;
    ARRAY(node *) changed;
} analysis;

static node *new_node(analysis *a, uint64_t sources, span origin)
{
    node *n = arena_take(a->c->memory, sizeof *n);
    *n = (node){sources, origin};
    return n;
}

static void spread(analysis *a, node *to, const node *from)
{
    uint64_t added = from->sources & ~to->sources;
    if (added & DIVERGENT)
        to->origin = from->origin;
    to->sources |= added;
    if (added && to->dependents)
        array_push_in(a->c->memory, &a->changed, to);
}

static void depend(analysis *a, node *dependent, node *source)
{
    if (!source)
        return;
    edge *link = arena_take(a->c->memory, sizeof *link);
    *link = (edge){dependent, source->dependents};
    source->dependents = link;
    spread(a, dependent, source);
    while (a->changed.count) {
        const node *from = a->changed.items[--a->changed.count];
        for (const edge *next = from->dependents; next; next = next->next)
            spread(a, next->to, from);
    }
}

/* A node that can be given more to depend on. */
static node *gather(analysis *a, node *first)
{
    node *n = new_node(a, 0, NOWHERE);
    depend(a, n, first);
    return n;
}

static node *join(analysis *a, node *x, node *y)
{
    /* Nothing can be added to divergence. */
    if (!y || x == y || (x && x->sources & DIVERGENT))
        return x;
    if (!x || y->sources & DIVERGENT)
        return y;
    node *both = gather(a, x);
    depend(a, both, y);
    return both;
}

static void set_version(analysis *a, version *v, node *value)
{
    v->current = value;
    v->assigned = true;
    depend(a, v->ever, value);
}

static version *push_version(analysis *a, symbol *variable, const region *r, node *before,
                             bool repeats)
{
    node *ever = gather(a, before);
    version *v = arena_take(a->c->memory, sizeof *v);
    *v = (version){variable->version, r, r->arm, false, repeats ? ever : before, before, ever};
    if (repeats && v->outer)
        v->current = ever;
    return variable->version = v;
}

static void declare(analysis *a, symbol *variable, node *value)
{
    variable->version = NULL;
    (void)push_version(a, variable, a->region, value, true);
}

/* Versions are made and retired only when their variable is next touched. */
static version *version_in(analysis *a, symbol *variable, const region *r)
{
    version *v = variable->version;
    for (; v->region->closed; v = variable->version = v->outer)
        if (v->assigned)
            set_version(a, v->outer, v->ever);
    if (v->region != r)
        return push_version(a, variable, r, version_in(a, variable, r->outer)->current, r->is_loop);
    if (v->arm != r->arm)
        v->current = v->at_arm_start;
    v->arm = r->arm;
    return v;
}

static node *contents(analysis *a, const expr *view, address_space space, access_mode access)
{
    if (space == SPACE_FUNCTION)
        return version_in(a, check_root(view), a->region)->current;
    return access == ACCESS_READ ? NULL : new_node(a, DIVERGENT, view->at);
}

static void assign(analysis *a, const expr *view, node *value, bool whole)
{
    version *v = version_in(a, check_root(view), a->region);
    set_version(a, v, join(a, join(a, value, a->flow), whole ? NULL : v->current));
}

static void require(analysis *a, node *subject, const expr *call, const expr *operation)
{
    array_push_in(a->c->memory, &a->demands, (demand){subject, call, operation});
}

static node *value_of(analysis *a, const expr *e);

/* What the callee's `sources` come to at one call. */
static node *translate(analysis *a, uint64_t sources, node *const *arguments, const expr *call)
{
    node *result = sources & DIVERGENT ? new_node(a, DIVERGENT, call->at) : NULL;
    for (unsigned i = 0; i < call->count; i++)
        if (sources & PARAMETER_BIT(i))
            result = join(a, result, arguments[i]);
    return result;
}

static node *call_function(analysis *a, const expr *e)
{
    const symbol *callee = e->callee->symbol;
    const summary *known = callee->function->summary;
    node **arguments = arena_new_array(a->c->memory, node *, e->count);
    for (unsigned i = 0; i < e->count; i++) {
        const datatype *type = e->operands[i]->type;
        arguments[i] = value_of(a, e->operands[i]);
        if (type->kind == TYPE_POINTER && type->space == SPACE_FUNCTION)
            arguments[i] =
                join(a, arguments[i], contents(a, e->operands[i], type->space, type->access));
    }
    if (known->operation)
        require(a, join(a, a->flow, translate(a, known->demanded, arguments, e)), e,
                known->operation);
    for (unsigned i = 0; i < e->count; i++)
        if (known->written[i])
            assign(a, e->operands[i], translate(a, known->written[i]->sources, arguments, e),
                   false);
    return translate(a, known->result.sources, arguments, e);
}

static node *call_subgroup(analysis *a, const expr *e, node *last_argument)
{
    builtin_id id = e->builtin->id;
    bool is_relative = id >= BUILTIN_subgroupShuffleXor && id <= BUILTIN_subgroupShuffleDown;
    if (a->scope == ACROSS_SUBGROUP && e->filter != FILTER_OFF)
        require(a, join(a, a->flow, is_relative ? last_argument : NULL), e, e);
    bool is_shared = id >= BUILTIN_subgroupAll && id <= BUILTIN_subgroupXor;
    return is_shared && a->scope == ACROSS_SUBGROUP ? NULL : new_node(a, DIVERGENT, e->at);
}

static node *call_builtin(analysis *a, const expr *e)
{
    const builtin *row = e->builtin;
    node *all = NULL;
    node *last = NULL;
    for (unsigned i = 0; i < e->count; i++) {
        last = value_of(a, e->operands[i]);
        all = join(a, all, last);
    }
    if (row->class == CLASS_SUBGROUP)
        return call_subgroup(a, e, last);
    if (row->class == CLASS_BARRIER || row->id == BUILTIN_workgroupUniformLoad) {
        if (a->scope == ACROSS_WORKGROUP)
            require(a, join(a, a->flow, all), e, e);
        return NULL;
    }
    bool races = row->class == CLASS_ATOMIC || (row->id == BUILTIN_textureLoad &&
                                                e->operands[0]->type->access == ACCESS_READ_WRITE);
    return races ? new_node(a, DIVERGENT, e->at) : all;
}

/* For a reference, this is of its address. */
static node *evaluate(analysis *a, const expr *e)
{
    if (e->kind == EXPR_NAME)
        return e->symbol->node;
    if (e->kind == EXPR_CALL)
        return call_function(a, e);
    if (e->kind == EXPR_BUILTIN)
        return call_builtin(a, e);

    node *flow = a->flow;
    node *all = NULL;
    for (unsigned i = 0; i < e->count; i++) {
        bool by_address = i == 0 && (e->is_reference || e->kind == EXPR_ADDRESS);
        all = join(a, all, by_address ? evaluate(a, e->operands[i]) : value_of(a, e->operands[i]));
        if (i == 0 && e->kind == EXPR_BINARY && token_is_short_circuit(e->op))
            a->flow = join(a, flow, all);
    }
    a->flow = flow;
    return all;
}

static node *value_of(analysis *a, const expr *e)
{
    if (!e || e->phase != PHASE_RUNTIME)
        return NULL;
    node *n = evaluate(a, e);
    return e->is_reference ? join(a, n, contents(a, e, e->space, e->access)) : n;
}

static void walk(analysis *a, const stmt *s);

static region *open_region(analysis *a, bool is_loop)
{
    region *r = arena_take(a->c->memory, sizeof *r);
    *r = (region){a->region, is_loop};
    return a->region = r;
}

static void close_region(analysis *a)
{
    a->region->closed = true;
    a->region = a->region->outer;
}

static void walk_branches(analysis *a, const stmt *s)
{
    node *before = a->flow;
    node *inside = join(a, before, value_of(a, s->value));
    node *after = inside;
    region *r = open_region(a, false);
    for (const stmt *arm = s->body; arm; r->arm++) {
        a->flow = inside;
        walk(a, arm);
        after = join(a, after, a->flow);
        arm = s->kind == STMT_IF && r->arm == 0 ? s->otherwise : arm->next;
    }
    close_region(a);
    a->flow = s->ends == ENDS_NEXT ? before : after;
}

static void walk_loop(analysis *a, const stmt *s)
{
    if (s->loop->start)
        walk(a, s->loop->start);
    node *before = a->flow;
    node *header = a->flow = gather(a, before);
    region *r = open_region(a, true);
    a->flow = join(a, header, value_of(a, s->value));
    walk(a, s->body);
    if (s->body->ends & (ENDS_NEXT | ENDS_CONTINUE)) {
        r->arm += s->has_continued;
        if (s->loop->continuing)
            walk(a, s->loop->continuing);
        depend(a, header, join(a, a->flow, value_of(a, s->loop->break_if)));
    }
    close_region(a);
    a->flow = s->ends & ENDS_RETURN ? join(a, header, a->flow) : before;
}

static void walk_assignment(analysis *a, const stmt *s)
{
    /* The value of a compound assignment includes its target. */
    node *address = s->kind == STMT_ASSIGN ? evaluate(a, s->target) : NULL;
    node *value = join(a, address, value_of(a, s->value));
    const expr *memory = s->target->kind == EXPR_SWIZZLE ? s->target->operands[0] : s->target;
    if (memory->space == SPACE_FUNCTION)
        assign(a, memory, value, s->target->type == check_root(memory)->type);
}

static void walk(analysis *a, const stmt *s)
{
    switch (s->kind) {
    case STMT_BLOCK:
    case STMT_CASE:
        for (const stmt *inner = s->body; inner;
             inner = inner->ends & ENDS_NEXT ? inner->next : NULL)
            walk(a, inner);
        break;
    case STMT_DECLARE:
        if (s->declared->kind == SYMBOL_VAR)
            declare(a, s->declared, value_of(a, s->declared->initializer));
        else
            s->declared->node = value_of(a, s->declared->initializer);
        break;
    case STMT_ASSIGN:
    case STMT_UPDATE:
    case STMT_INCREMENT:
        walk_assignment(a, s);
        break;
    case STMT_IF:
    case STMT_SWITCH:
        walk_branches(a, s);
        break;
    case STMT_LOOP:
        walk_loop(a, s);
        break;
    case STMT_RETURN:
        depend(a, &a->summary->result, join(a, a->flow, value_of(a, s->value)));
        break;
    default:
        (void)value_of(a, s->value);
    }
}

static node *input_node(analysis *a, const symbol *parameter)
{
    const datatype *type = parameter->type;
    for (uint32_t i = 0; i < (type->members ? type->count : 1); i++) {
        const symbol *input = type->members ? type->members[i].declaration : parameter;
        if (input_table[check_input(a->c, input)].uniform < a->scope)
            return new_node(a, DIVERGENT, parameter->at);
    }
    return NULL;
}

static void report(const analysis *a, const demand *unmet)
{
    static const shoal_severity severities[] = {[FILTER_WARNING] = SHOAL_SEVERITY_WARNING,
                                                [FILTER_ERROR] = SHOAL_SEVERITY_ERROR,
                                                [FILTER_INFO] = SHOAL_SEVERITY_NOTE};
    const expr *operation = unmet->operation;
    diagnose(a->c, severities[operation->filter], operation->at,
             "%s() is in non-uniform control flow: the whole %s must reach it together",
             operation->builtin->name, a->scope == ACROSS_WORKGROUP ? "workgroup" : "subgroup");
    if (unmet->call != operation)
        diagnose(a->c, SHOAL_SEVERITY_NOTE, unmet->call->at, "it is reached through this call");
    diagnose(a->c, SHOAL_SEVERITY_NOTE, unmet->subject->origin,
             "this may differ between invocations");
    if (operation->filter == FILTER_ERROR)
        abandon(a->c, SHOAL_ERROR_COMPILE);
}

/* Reports the function's first unmet demand, and passes the rest on to its callers. */
static void settle_demands(analysis *a)
{
    bool reported = false;
    array_for_each (next, &a->demands) {
        uint64_t sources = next->subject ? next->subject->sources : 0;
        bool is_error = next->operation->filter == FILTER_ERROR;
        if (!(sources & DIVERGENT)) {
            a->summary->demanded |= sources;
            if (!a->summary->operation || is_error)
                a->summary->operation = next->operation;
        } else if (!reported || is_error) {
            report(a, next);
            reported = true;
        }
    }
    a->demands.count = 0;
}

static void analyse_function(analysis *a, const symbol *decl)
{
    a->summary = arena_alloc(a->c->memory, sizeof(summary) + decl->count * sizeof(node *));
    a->flow = NULL;
    a->region = NULL;
    (void)open_region(a, false);
    for (unsigned i = 0; i < decl->count; i++) {
        symbol *parameter = decl->children[i];
        parameter->node =
            decl == a->c->entry ? input_node(a, parameter) : new_node(a, PARAMETER_BIT(i), NOWHERE);
        if (parameter->type->kind == TYPE_POINTER && parameter->type->space == SPACE_FUNCTION)
            declare(a, parameter, parameter->node);
    }
    walk(a, decl->function->body);
    for (unsigned i = 0; i < decl->count; i++) {
        symbol *parameter = decl->children[i];
        if (parameter->version && parameter->accessed & ACCESS_WRITE)
            a->summary->written[i] = version_in(a, parameter, a->region)->ever;
    }
    settle_demands(a);
    decl->function->summary = a->summary;
}

static void analyse_kernel(compiler *c, uniform_scope scope)
{
    analysis a = {c, scope};
    array_for_each (decl, &c->declarations)
        if ((*decl)->function && (*decl)->global->used)
            analyse_function(&a, *decl);
}

void check_uniformity(compiler *c)
{
    if (c->effects & EFFECT_BARRIER)
        analyse_kernel(c, ACROSS_WORKGROUP);
    if (c->effects & EFFECT_SUBGROUP)
        analyse_kernel(c, ACROSS_SUBGROUP);
}
