/* The syntax tree. The parser builds it, and later stages fill in their own fields. */
#ifndef SHOAL_COMPILE_WGSL_AST_H
#define SHOAL_COMPILE_WGSL_AST_H

#include "compile/wgsl/lex.h"

typedef struct constant constant;
typedef struct function function;
typedef struct stmt stmt;

struct identifier {
    token_kind token;
    const struct predeclared *meaning;
    symbol *global;
    symbol *local;     /* The innermost, at the parser's position. */
    symbol *last_user; /* The last declaration that listed it among its uses. */
    char text[];
};

typedef enum expr_kind {
    EXPR_LITERAL,
    EXPR_NAME, /* Its operands are its template arguments. */
    EXPR_UNARY,
    EXPR_ADDRESS,
    EXPR_DEREFERENCE,
    EXPR_BINARY,
    EXPR_INDEX,
    EXPR_MEMBER, /* Of a struct, or one component of a vector. */
    EXPR_CALL,   /* Once checked, of a declared function. */

    /* What the checker makes of members and calls. */
    EXPR_SWIZZLE,
    EXPR_CONSTRUCT,
    EXPR_CONVERT,
    EXPR_BUILTIN
} expr_kind;

/* The earliest that a value is known. */
typedef enum phase { PHASE_CONST, PHASE_OVERRIDE, PHASE_RUNTIME } phase;

/* What a `diagnostic` filter asks for. */
typedef enum filter_level { FILTER_WARNING, FILTER_ERROR, FILTER_INFO, FILTER_OFF } filter_level;

struct expr {
    expr_kind kind : 4;
    token_kind op : 8;
    phase phase : 2;
    bool uses_override : 1; /* An operand is an override-expression. */
    bool is_reference : 1;  /* It names memory, which holds a `type`. */
    address_space space : 3;
    access_mode access : 2;
    filter_level filter : 2; /* For subgroup_uniformity, at a call. */
    uint16_t depth;
    uint16_t count;
    span at;
    datatype *type;
    constant *value; /* Once evaluated. */
    union {
        struct { /* A name, a member or a swizzle. */
            identifier *name;
            union {
                symbol *symbol;
                uint32_t index;
                uint8_t swizzle[4];
            };
        };
        struct {
            union {
                expr *callee;
                const struct builtin *builtin;
            };
            union {
                const char *roles;  /* For a texture function, each operand's letter. */
                const char *format; /* For debugPrintf(), the string before its operands. */
            };
        };
    };
    expr *operands[];
};

/* clang-format off */
/* The least and the most arguments, and whether they are bare words and not expressions. */
#define ATTRIBUTES(X) \
    X(ALIGN,            "align",            1, 1, false) \
    X(BINDING,          "binding",          1, 1, false) \
    X(BLEND_SRC,        "blend_src",        1, 1, false) \
    X(BUILTIN,          "builtin",          1, 2, true) \
    X(COMPUTE,          "compute",          0, 0, false) \
    X(DIAGNOSTIC,       "diagnostic",       0, 0, false) \
    X(EARLY_DEPTH_TEST, "early_depth_test", 0, 1, true) \
    X(FRAGMENT,         "fragment",         0, 0, false) \
    X(GROUP,            "group",            1, 1, false) \
    X(ID,               "id",               1, 1, false) \
    X(INTERPOLATE,      "interpolate",      1, 2, true) \
    X(INVARIANT,        "invariant",        0, 0, false) \
    X(LOCATION,         "location",         1, 1, false) \
    X(MUST_USE,         "must_use",         0, 0, false) \
    X(SIZE,             "size",             1, 1, false) \
    X(SUBGROUP_SIZE,    "subgroup_size",    1, 1, false) \
    X(VERTEX,           "vertex",           0, 0, false) \
    X(WORKGROUP_SIZE,   "workgroup_size",   1, 3, false)
/* clang-format on */

#define ATTRIBUTE_ENUMERATOR(kind, ...) ATTRIBUTE_##kind,
typedef enum attribute_kind { ATTRIBUTES(ATTRIBUTE_ENUMERATOR) ATTRIBUTE_COUNT } attribute_kind;

typedef struct attribute {
    attribute_kind kind;
    span at;
    const char *name;
    struct attribute *next;
    unsigned count;
    expr *arguments[3];
    identifier *words[2]; /* For a filter, the one or two parts of its rule. */
    filter_level level;
} attribute;

static inline attribute *attribute_find(attribute *list, attribute_kind kind)
{
    while (list && list->kind != kind)
        list = list->next;
    return list;
}

typedef enum stmt_kind {
    STMT_BLOCK,
    STMT_DECLARE,
    STMT_ASSIGN,
    STMT_UPDATE,    /* `a += b`: `value` is `a + b`. */
    STMT_INCREMENT, /* `a++`: `value` is `a + 1`. */
    STMT_PHONY,
    STMT_CALL,
    STMT_ASSERT,
    STMT_IF,
    STMT_SWITCH,
    STMT_CASE,
    STMT_LOOP, /* Also `for` and `while`. */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN,
    STMT_DISCARD
} stmt_kind;

/* The ways in which a statement can end ("Statements Behavior Analysis"). */
enum { ENDS_NEXT = 1, ENDS_BREAK = 2, ENDS_CONTINUE = 4, ENDS_RETURN = 8 };

struct stmt {
    stmt_kind kind : 8;
    unsigned ends : 4;
    bool has_continued : 1; /* Of a loop, as far as the checker has come. */
    bool in_continuing : 1;
    uint16_t selector_count;
    span at;
    stmt *next;
    attribute *attributes;
    expr *value; /* Also a condition or a selector. */
    stmt *body;  /* A block's first statement, a switch's first case, or else a block. */
    union {
        symbol *declared;
        expr *target;
        stmt *otherwise;
        expr **selectors; /* NULL stands for `default`. */
        struct loop_parts *loop;
    };
};

typedef struct loop_parts {
    stmt *start;      /* A `for`'s initialiser. */
    stmt *continuing; /* Or a `for`'s update. */
    expr *break_if;
} loop_parts;

typedef enum symbol_kind {
    SYMBOL_CONST,
    SYMBOL_OVERRIDE,
    SYMBOL_LET,
    SYMBOL_VAR,
    SYMBOL_PARAMETER,
    SYMBOL_MEMBER,
    SYMBOL_ALIAS,
    SYMBOL_STRUCT,
    SYMBOL_FUNCTION,
    SYMBOL_ASSERT /* A module-scope const_assert, which has no name. */
} symbol_kind;

/* A name that a module-scope declaration takes from outside itself. */
typedef struct use {
    identifier *name;
    span at;
    symbol *locals; /* Those in scope there, linked by `outer`. */
    struct use *next;
} use;

/* What a module-scope declaration has besides. */
typedef struct global {
    use *uses;
    enum { ORDER_UNSEEN, ORDER_OPEN, ORDER_DONE } order;
    bool used; /* By the entry point. */
    struct {
        uint32_t group;
        uint32_t binding;
    } slot;
    uint32_t override_id;
    uint32_t alias_number; /* From 1, among variables that are passed by pointer. */
    function *last_accessor;
} global;

#define NO_OVERRIDE_ID UINT32_MAX

struct symbol {
    symbol_kind kind : 8;
    address_space space : 8;
    access_mode access : 8;
    unsigned accessed : 2; /* How the function reads and writes through this root. */
    bool indexed : 1;      /* A value that is indexed at run time, so needs memory. */
    uint16_t scope_depth;
    uint16_t count;
    identifier *name;
    span at;
    attribute *attributes;
    expr *qualifiers; /* `var` with its template arguments. */
    expr *declared_type;
    expr *initializer;
    symbol **children; /* Parameters or members. */
    function *function;
    global *global; /* NULL if it is not at module scope. */

    symbol *outer;    /* The local declared before it. */
    symbol *shadowed; /* The local of the same name that it hides. */

    datatype *type; /* For a function, what it returns. */
    constant *value;
    symbol *root;     /* The variable or parameter that a pointer leads into. */
    stmt *skipped_in; /* The loop in which a `continue` can jump past it. */

    struct version *version; /* The uniformity analysis's. */
    struct node *node;

    const struct place *place; /* The emitter's. */
    uint32_t id;
};

/* What a function does that matters to the whole kernel. */
enum {
    EFFECT_BARRIER = 1 << 0,
    EFFECT_STORAGE_BARRIER = 1 << 1,
    EFFECT_TEXTURE_BARRIER = 1 << 2,
    EFFECT_SUBGROUP = 1 << 3
};

typedef struct global_access {
    symbol *variable;
    unsigned mode;
} global_access;

struct function {
    symbol *symbol;
    stmt *body;
    attribute *result_attributes;
    attribute *stage;

    unsigned effects;
    const char *fragment_only; /* The first thing in it that only a fragment shader may do. */
    span fragment_only_at;

    ARRAY(expr *) calls;
    ARRAY(global_access) accesses;
    uint64_t reads; /* The alias analysis's. */
    uint64_t writes;

    struct summary *summary; /* The uniformity analysis's. */
};

#endif
