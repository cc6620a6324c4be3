/* The state of one compile, its stages in their order, and how they report. */
#ifndef SHOAL_COMPILE_WGSL_COMPILER_H
#define SHOAL_COMPILE_WGSL_COMPILER_H

#include "base/map.h"
#include "compile/wgsl/ast.h"
#include "compile/wgsl/wgsl.h"

/* The depths bound every recursion in the compiler. The counts keep within SPIR-V's own limits. */
enum {
    MAX_TOKENS = 1 << 21, /* Each takes up to some 300 bytes in all. */
    MAX_TOKEN_BYTES = 4096,
    MAX_STATEMENT_DEPTH = 512, /* Each `else if` counts as a level. */
    MAX_BRACKET_DEPTH = 256,
    MAX_EXPRESSION_DEPTH = 1024,
    MAX_TYPE_DEPTH = 127,
    MAX_PARAMETERS = 255,
    MAX_MEMBERS = 16383,
    MAX_CASES = 16383,
    MAX_ARGUMENTS = 65000,
    MAX_WARNINGS = 100, /* With their notes. Later ones are dropped. */
    MAX_GLOBALS = 65000,
    MAX_EXTRA_INSTANCES = 65536, /* Of functions that are made again for other pointers. */
    MAX_VALUE_BYTES = 16 << 20,  /* Of anything outside a buffer. */
    MAX_SPIRV_WORDS = 16 << 20,
    MAX_SPIRV_IDS = 4000000
};

typedef enum extension {
    EXTENSION_F16 = 1 << 0,
    EXTENSION_SUBGROUP_SIZE_CONTROL = 1 << 1
} extension;

typedef struct compiler {
    const wgsl_request *request;
    arena *memory;
    jmp_buf failure;
    shoal_status status;
    unsigned warnings;

    map names;   /* Text to identifier. */
    map types;   /* type_key to datatype. */
    map members; /* member_key to member. */
    map override_ids;
    datatype *numeric[SCALAR_COUNT][4][4];

    unsigned extensions;
    attribute *filters; /* The `diagnostic` directives. */

    /* What is at module scope. After order_declarations(), each comes after all that it uses. */
    ARRAY(symbol *) declarations;

    /* Where the checker is. */
    function *function;
    stmt *breakable;    /* The innermost loop or switch. */
    stmt *loop;         /* The innermost loop. */
    bool in_continuing; /* Of any enclosing loop. */
    bool unevaluated;   /* In the operand that a constant `&&` or `||` skips. */
    filter_level subgroup_filter;
    bool halfword_buffers; /* Some `buffer` is addressed more finely than by words. */
    bool passes_pointers;  /* Some call does, so aliasing is possible. */

    /* The kernel being made. */
    symbol *entry;
    unsigned effects; /* Of all the functions that it reaches. */
    uint32_t group_size[3];
    bool allow_nonfinite; /* The caller set an override to an infinity or a NaN. */
} compiler;

void parse_module(compiler *c);
void order_declarations(compiler *c);
void check_module(compiler *c);
void check_aliasing(compiler *c);
void specialize(compiler *c, wgsl_result *result);
void check_uniformity(compiler *c);
void emit_module(compiler *c, wgsl_result *result);

#define NOWHERE ((span){UINT32_MAX, 0})

void diagnose(compiler *c, shoal_severity severity, span at, const char *format, ...)
    PRINTF_LIKE(4, 5) __attribute__((cold));

/* Leaves the compile. An error has been reported. */
_Noreturn void abandon(compiler *c, shoal_status status);

#define reject_as(c, status, at, ...) \
    (diagnose(c, SHOAL_SEVERITY_ERROR, at, __VA_ARGS__), abandon(c, status))
#define reject(c, at, ...) reject_as(c, SHOAL_ERROR_COMPILE, at, __VA_ARGS__)

/* Finds, among the candidates offered, the name most like a misspelt one. */
typedef struct suggestion {
    const char *wrong;
    const char *best;
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *search, const char *candidate);

/* "; did you mean `best`?", or "". */
const char *suggestion_text(compiler *c, const suggestion *search);

#endif
