/* What the emitter's files share. It walks the checked tree once and writes SPIR-V directly. */
#ifndef SHOAL_COMPILE_WGSL_EMIT_H
#define SHOAL_COMPILE_WGSL_EMIT_H

#include "compile/wgsl/builtins.h"
#include "compile/wgsl/fold.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

typedef ARRAY(uint32_t) word_list;

/* A reference, a pointer, a texture or a sampler. SPIR-V's pointers can be neither stored nor
 * freely passed, so these exist only while compiling: a variable and the steps into it. */
typedef struct place {
    const struct place *parent; /* NULL for a whole variable. */
    datatype *type;
    uint32_t id;     /* Of the variable, of the step's u32 index, or of a view's offset. */
    uint32_t index;  /* The step's, in a struct; or the bytes of a `buffer` of fixed size. */
    uint32_t length; /* The id of the length of a view's runtime array. */
    address_space space : 8;
    uint8_t storage; /* The SpvStorageClass. */
    bool wrapped;    /* The variable is a block around its type. */
    bool viewed;     /* It lies in a view of the `buffer` that is its parent. */
    uint8_t depth;
} place;

/* A function, made for the variables and the shapes of path that its pointers have in some call. */
typedef struct instance {
    const symbol *decl;
    const place **arguments; /* The first such call's; NULL for values. */
    uint32_t id;
    uint32_t type;
} instance;

enum { SMALL_CONSTANTS = 65, MAX_CAPABILITIES = 32 };

typedef struct emitter {
    compiler *c;
    arena *memory;
    uint32_t next_id;
    span at; /* Of what is being emitted. */

    SpvCapability capabilities[MAX_CAPABILITIES];
    unsigned capability_count;
    word_list extensions;
    uint32_t print_set; /* 0 if nothing prints. */
    word_list strings;
    word_list names;
    word_list decorations;
    word_list globals; /* Types, constants and variables. */
    word_list code;    /* Finished functions, then the current one as far as its variables. */
    word_list body;    /* The rest of the current function. */

    unsigned global_count;
    map interned;
    uint32_t small_constants[SMALL_CONSTANTS];
    uint32_t inputs[INPUT_COUNT];

    map instances;
    ARRAY(instance *) pending;

    uint32_t block; /* The label of the open block, or 0 where code cannot be reached. */
    uint32_t break_label;
    uint32_t continue_label;
} emitter;

enum { GLSL_SET_ID = 1 };

/* Operands as two arguments. C leaves their order of evaluation open, so at most one of them may
 * emit code. */
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

/* emit_words.c */

static inline uint32_t emit_new_id(emitter *g)
{
    return g->next_id++;
}

void emit_into(emitter *g, word_list *section, SpvOp op, const uint32_t *words, size_t count);
void emit_with_string(emitter *g, word_list *section, SpvOp op, const uint32_t *words, size_t count,
                      const char *string);

/* An instruction with a result, in the current function. */
uint32_t emit_result(emitter *g, SpvOp op, datatype *type, const uint32_t *words, size_t count);

#define OP(g, op, type, ...) emit_result(g, op, type, WORDS(__VA_ARGS__))
#define GLSL(g, op, type, ...) OP(g, SpvOpExtInst, type, GLSL_SET_ID, op, __VA_ARGS__)
#define DO(g, op, ...) emit_into(g, &(g)->body, op, WORDS(__VA_ARGS__))
#define DECLARE(g, op, ...) emit_into(g, &(g)->globals, op, WORDS(__VA_ARGS__))
#define DECORATE(g, ...) emit_into(g, &(g)->decorations, SpvOpDecorate, WORDS(__VA_ARGS__))
#define DECORATE_MEMBER(g, ...) \
    emit_into(g, &(g)->decorations, SpvOpMemberDecorate, WORDS(__VA_ARGS__))

/* A type or a constant, declared once. `type` is 0 for a type. */
uint32_t emit_interned(emitter *g, SpvOp op, uint32_t type, const uint32_t *words, size_t count);
void emit_name(emitter *g, uint32_t id, const char *name);
void emit_capability(emitter *g, SpvCapability capability);

/* Refuses the kernel if the device lacks any of the features. */
void emit_require(emitter *g, shoal_features features);
#define FEATURE(name) SHOAL_FEATURE_BIT(SHOAL_FEATURE_##name)

void emit_label(emitter *g, uint32_t label);

/* Ends the open block, if there is one. */
void emit_branch(emitter *g, uint32_t label);

/* Opens a block that runs if `condition` holds, and gives the label to end it with. */
uint32_t emit_begin_if(emitter *g, uint32_t condition);
void emit_end_if(emitter *g, uint32_t merge);

/* What is emitted between these two runs `count` times, with `index` counting from 0. */
typedef struct counted_loop {
    uint32_t index;
    uint32_t next;
    uint32_t count;
    uint32_t header;
    uint32_t latch;
    uint32_t merge;
} counted_loop;

counted_loop emit_begin_loop(emitter *g, uint32_t count);
void emit_end_loop(emitter *g, const counted_loop *loop);

void emit_end_function(emitter *g);
void emit_assemble(emitter *g, uint32_t entry_id, wgsl_result *result);

/* emit_type.c */

uint32_t emit_new_type(emitter *g, datatype *type, bool laid_out);

static inline uint32_t emit_type(emitter *g, datatype *type)
{
    return type->ids[0] ? type->ids[0] : emit_new_type(g, type, false);
}

uint32_t emit_type_in(emitter *g, datatype *type, address_space space);
uint32_t emit_pointer_type(emitter *g, const place *to);
void emit_member_layout(emitter *g, uint32_t owner, uint32_t index, const datatype *type,
                        uint32_t offset);

/* What a device needs to hold the type in the space. */
shoal_features emit_type_features(const datatype *type, address_space space);

uint32_t emit_constant(emitter *g, constant *value);
uint32_t emit_u32(emitter *g, uint32_t value);
uint32_t emit_zero(emitter *g, datatype *type);

/* A scalar or a vector with `value` in every component. */
uint32_t emit_filled(emitter *g, datatype *type, number value);
#define INTS(g, type, value) emit_filled(g, type, (number){.i = (value)})
#define FLOATS(g, type, value) emit_filled(g, type, (number){.f = (value)})

static inline datatype *emit_u32_type(const emitter *g)
{
    return type_scalar(g->c, SCALAR_U32);
}

/* emit_memory.c */

/* A variable outside any function. `initializer` may be 0. */
place *emit_global(emitter *g, datatype *type, address_space space, uint32_t initializer);
const place *emit_local(emitter *g, datatype *type, uint32_t value);
const place *emit_step(emitter *g, const place *parent, uint32_t index_id);
const place *emit_step_to(emitter *g, const place *parent, uint32_t index);
uint32_t emit_pointer(emitter *g, const place *to);
uint32_t emit_load(emitter *g, const place *from);
void emit_store(emitter *g, const place *to, uint32_t value);
void emit_zero_shared(emitter *g, const place *variable, uint32_t lane);

/* emit_view.c */

datatype *emit_buffer_array(emitter *g, const datatype *buffer);
const place *emit_narrow_buffer(emitter *g, const place *buffer, const datatype *type);
uint32_t emit_buffer_length(emitter *g, const place *buffer);
const place *emit_view(emitter *g, expr *e);
place emit_view_step(emitter *g, const place *view, uint32_t index_id, uint32_t index);

/* These two take a scalar. */
uint32_t emit_view_load(emitter *g, const place *from);
void emit_view_store(emitter *g, const place *to, uint32_t value);

/* emit_expr.c */

uint32_t emit_value(emitter *g, expr *e);
const place *emit_place(emitter *g, expr *e);

/* `e` with its first operand evaluated already. */
uint32_t emit_swizzle(emitter *g, const expr *e, uint32_t vector);
uint32_t emit_binary(emitter *g, expr *e, uint32_t left);

/* Widens a scalar to `type` if that is a vector. */
uint32_t emit_splat(emitter *g, uint32_t value, const datatype *from, datatype *type);
uint32_t emit_convert(emitter *g, uint32_t value, datatype *from, datatype *to);

/* The one of three that is for floats, signed or unsigned integers, or else the first. */
static inline uint32_t emit_choose(const uint16_t *instructions, scalar_kind scalar)
{
    unsigned index = scalar_in(scalar, SET_UNSIGNED) ? 2 : scalar_in(scalar, SET_INT);
    return instructions[instructions[1] ? index : 0];
}

static inline bool emit_is_place(const datatype *type)
{
    return type->kind == TYPE_POINTER || type_is_handle(type);
}

/* The other files, in turn. */

uint32_t emit_builtin(emitter *g, expr *e);
void emit_barrier(emitter *g, SpvScope scope, uint32_t memory);
uint32_t emit_collective(emitter *g, expr *e);
uint32_t emit_texture_call(emitter *g, expr *e);
void emit_statement(emitter *g, const stmt *s);

/* Gives a `let` or a parameter its value. */
void emit_bind(emitter *g, symbol *decl, uint32_t value);
uint32_t emit_call(emitter *g, expr *e);

/* Emits the entry point and all that it calls, and gives its id. */
uint32_t emit_functions(emitter *g);

#endif
