#include "compile/preprocess/expression.h"

#include <errno.h>

enum { MAX_DEPTH = 256 };

typedef struct evaluator {
    const pp_token *next;
    const pp_token *end;
    const map *names;
    const char *problem;
    unsigned depth;
} evaluator;

/* From the loosest binding to the tightest. */
static const char *const operators[] = {
    "|| ", "&& ", "| ", "^ ", "& ", "== != ", "< > <= >= ", "<< >> ", "+ - ", "* / % ",
};

/* A part that is not `live` is cut short by the operator before it, so it may divide by zero. */
static int64_t conditional(evaluator *e, bool live);

static int64_t refuse(evaluator *e, const char *problem)
{
    e->problem = e->problem ? e->problem : problem;
    e->next = e->end;
    return 0;
}

static bool accept(evaluator *e, const char *word)
{
    bool found = e->next < e->end && pp_is(*e->next, word);
    e->next += found;
    return found;
}

static int64_t literal(evaluator *e, pp_token token)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(token.text, &end, 0);
    if (errno || end + strspn(end, "uUiLl") < token.text + token.length)
        return refuse(e, "a number is not an integer of at most 64 bits");
    return (int64_t)value;
}

static int64_t primary(evaluator *e, bool live)
{
    if (accept(e, "(")) {
        int64_t value = conditional(e, live);
        return accept(e, ")") ? value : refuse(e, "expected ')'");
    }
    if (e->next == e->end || (e->next->kind != PP_NUMBER && e->next->kind != PP_NAME))
        return refuse(e, "expected a value");
    pp_token token = *e->next++;
    if (token.kind == PP_NUMBER)
        return literal(e, token);
    if (!e->names)
        return pp_is(token, "true");
    const int64_t *value = map_find(e->names, token.text, token.length);
    return value ? *value : refuse(e, "a name is not a plain integer constant");
}

static int64_t unary(evaluator *e, bool live)
{
    if (++e->depth > MAX_DEPTH)
        return refuse(e, "it is nested too deeply");
    int64_t value = accept(e, "!")   ? !unary(e, live)
                    : accept(e, "~") ? ~unary(e, live)
                    : accept(e, "+") ? unary(e, live)
                    : accept(e, "-") ? (int64_t)(0 - (uint64_t)unary(e, live))
                                     : primary(e, live);
    e->depth--;
    return value;
}

/* Arithmetic wraps. */
static int64_t apply(evaluator *e, pp_token op, int64_t a, int64_t b, bool live)
{
    bool doubled = op.length == 2 && op.text[0] == op.text[1];
    bool or_equal = op.length == 2 && a == b;
    switch (op.text[0]) {
    case '|':
        return doubled ? a || b : a | b;
    case '&':
        return doubled ? a && b : a & b;
    case '^':
        return a ^ b;
    case '=':
        return a == b;
    case '!':
        return a != b;
    case '<':
        return doubled ? (int64_t)((uint64_t)a << (b & 63)) : a < b || or_equal;
    case '>':
        return doubled ? a >> (b & 63) : a > b || or_equal;
    case '+':
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case '-':
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case '*':
        return (int64_t)((uint64_t)a * (uint64_t)b);
    default:
        if (b == 0 || (a == INT64_MIN && b == -1))
            return live ? refuse(e, "it divides by zero, or overflows in a division") : 0;
        return op.text[0] == '/' ? a / b : a % b;
    }
}

/* Takes the operators from `operators[loosest]` on. */
static int64_t binary(evaluator *e, size_t loosest, bool live)
{
    int64_t left = unary(e, live);
    while (e->next < e->end) {
        size_t level = loosest;
        while (level < COUNT_OF(operators) && !pp_is_among(*e->next, operators[level]))
            level++;
        if (level == COUNT_OF(operators))
            break;
        pp_token op = *e->next++;
        bool decided = pp_is(op, left ? "||" : "&&");
        left = apply(e, op, left, binary(e, level + 1, live && !decided), live);
    }
    return left;
}

static int64_t conditional(evaluator *e, bool live)
{
    int64_t condition = binary(e, 0, live);
    if (!accept(e, "?"))
        return condition;
    e->depth++;
    int64_t if_true = conditional(e, live && condition);
    int64_t if_false =
        accept(e, ":") ? conditional(e, live && !condition) : refuse(e, "expected ':'");
    e->depth--;
    return condition ? if_true : if_false;
}

const char *pp_evaluate(const pp_token *tokens, size_t count, const map *names, int64_t *value)
{
    evaluator e = {tokens, count ? tokens + count : tokens, names};
    *value = conditional(&e, true);
    return e.next == e.end ? e.problem : "expected an operator";
}
