/* A SPIR-V module in memory, as every pass sees it.
 *
 * A pass runs under ir_run(), which frees its memory and catches its failures, so nothing here
 * returns an error. Passes never search for the uses of an id: a rewrite leaves the old id on the
 * instruction that gives the final value. */
#ifndef SHOAL_COMPILE_SPIRV_IR_H
#define SHOAL_COMPILE_SPIRV_IR_H

#include "base/array.h"
#include "base/error.h"
#include "base/list.h"
#include "base/map.h"
#include "compile/spirv/lower.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

enum { IR_HEADER_WORDS = 5 };

/* An operand of OpTypeImage, and its value for a storage image. */
enum { IR_IMAGE_SAMPLED = 5, IR_WITHOUT_SAMPLER = 2 };

/* For a member's index: the object itself. */
#define IR_WHOLE UINT32_MAX

/* In the order of the specification's "Logical Layout of a Module". */
typedef enum ir_section {
    IR_CAPABILITIES,
    IR_EXTENSIONS,
    IR_IMPORTS,
    IR_MEMORY_MODEL,
    IR_ENTRY_POINTS,
    IR_MODES,
    IR_SOURCES,
    IR_NAMES,
    IR_PROCESSES,
    IR_DECORATIONS,
    IR_GLOBALS,
    IR_CODE,
    IR_SECTION_COUNT
} ir_section;

typedef struct ir_inst {
    list_link link;
    /* Of a name or decoration: the next on the same id. Of a label: its block's last piece. */
    struct ir_inst *sibling;
    uint32_t *args; /* The operands after the type and the id. */
    uint32_t type;  /* Either is 0 where the instruction has none. */
    uint32_t id;
    uint16_t op;
    uint16_t count;
    uint8_t section;
    bool joins_pieces; /* A phi made by ir_end_if(). */
} ir_inst;

typedef struct ir_id {
    ir_inst *definition;
    ir_inst *notes; /* Its names and decorations. */
} ir_id;

typedef struct ir_module {
    arena scratch;
    arena *results;
    jmp_buf failure;
    uint32_t version;
    uint32_t generator;
    list sections[IR_SECTION_COUNT];
    ARRAY(ir_id) ids;
    map interned;
    ir_inst *cursor;       /* Code is emitted before this; at the module's end if NULL. */
    ir_inst *block;        /* The label of the block that the cursor is in, for ir_if(). */
    uint32_t group_counts; /* The variable that ir_hidden_zero() reads, once it has. */
} ir_module;

typedef void ir_pass(ir_module *m, void *context);

/* Parses valid code and runs `pass`. Unless `result` is NULL, writes the module into `memory`. */
shoal_status ir_run(arena *memory, spirv_code code, ir_pass *pass, void *context,
                    spirv_code *result);

/* Ends the pass with an error. */
#define ir_fail(m, status, ...) (error_set(__VA_ARGS__), longjmp((m)->failure, status))

/* A zeroed table with an item for each id that exists now. */
#define ir_table(m, type) arena_new_array(&(m)->scratch, type, (m)->ids.count)

/* Declares `at` as each instruction in turn, for what needs no parse. In code that is not valid, it
 * stops at one with no length, and the last may claim more words than there are. */
#define spirv_for_each(at, code)                                           \
    for (const uint32_t *(at) = (code).words + IR_HEADER_WORDS;            \
         (at) < (code).words + (code).count && *(at) >> SpvWordCountShift; \
         (at) +=                                                           \
         min_u64(*(at) >> SpvWordCountShift, (size_t)((code).words + (code).count - (at))))

/* Looking things up. */

static inline ir_inst *ir_first(const ir_module *m, ir_section section)
{
    return list_item(m->sections[section].first, ir_inst, link);
}

static inline ir_inst *ir_next(const ir_inst *inst)
{
    return inst ? list_item(inst->link.next, ir_inst, link) : NULL;
}

static inline ir_inst *ir_previous(const ir_inst *inst)
{
    return list_item(inst->link.previous, ir_inst, link);
}

/* The body may remove `inst`. It does not meet what it adds before or straight after `inst`. */
#define ir_for_each(inst, m, section)                                                   \
    for (ir_inst * (inst) = ir_first(m, section), *inst##_next = ir_next(inst); (inst); \
         (inst) = inst##_next, inst##_next = ir_next(inst))

static inline ir_inst *ir_def(const ir_module *m, uint32_t id)
{
    return m->ids.items[id].definition;
}

static inline ir_inst *ir_type_of(const ir_module *m, uint32_t value)
{
    return ir_def(m, ir_def(m, value)->type);
}

/* The type that a pointer value points to. */
static inline ir_inst *ir_pointee(const ir_module *m, uint32_t pointer)
{
    return ir_def(m, ir_type_of(m, pointer)->args[1]);
}

/* SpvStorageClassMax for a value that is no pointer. */
static inline SpvStorageClass ir_storage_of(const ir_module *m, uint32_t value)
{
    const ir_inst *type = ir_type_of(m, value);
    return type->op == SpvOpTypePointer ? type->args[0] : SpvStorageClassMax;
}

/* Whether a pointer is into memory that no other invocation has. */
static inline bool ir_is_own(const ir_module *m, uint32_t pointer)
{
    SpvStorageClass storage = ir_storage_of(m, pointer);
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

/* A literal string that starts at an operand. */
static inline const char *ir_string(const ir_inst *inst, uint32_t operand)
{
    return (const char *)&inst->args[operand];
}

static inline bool ir_is_chain(const ir_inst *inst)
{
    return inst->op == SpvOpAccessChain || inst->op == SpvOpInBoundsAccessChain;
}

bool ir_is_atomic(const ir_inst *inst);

/* Of an instruction in a function. A memory operand's scope, always a constant, does not count. */
bool ir_operand_is_id(const ir_module *m, const ir_inst *inst, uint32_t operand);

/* Positions count instructions through the code. */
typedef struct ir_lifetime {
    uint32_t defined;
    uint32_t last_used;
} ir_lifetime;

/* Indexed by id. */
const ir_lifetime *ir_find_lifetimes(ir_module *m);

/* The name of the instruction set that an OpExtInst belongs to, or "" for other instructions. */
const char *ir_set_name(const ir_module *m, const ir_inst *inst);

/* The GLSL.std.450 instruction that `inst` is, or GLSLstd450Bad. */
enum GLSLstd450 ir_glsl_op(const ir_module *m, const ir_inst *inst);

/* The name of an object or its member, or "". */
const char *ir_name(const ir_module *m, uint32_t id, uint32_t member);

/* The decoration's instruction, whose last operand is its value, or NULL. */
ir_inst *ir_decoration(const ir_module *m, uint32_t id, uint32_t member, SpvDecoration which);
uint32_t ir_decoration_or(const ir_module *m, uint32_t id, uint32_t member, SpvDecoration which,
                          uint32_t otherwise);

/* SpvBuiltInMax for a variable that is none. */
static inline SpvBuiltIn ir_built_in(const ir_module *m, uint32_t variable)
{
    return ir_decoration_or(m, variable, IR_WHOLE, SpvDecorationBuiltIn, SpvBuiltInMax);
}

/* What a member's decorations say. */
typedef struct ir_member {
    const char *name;
    uint32_t offset;
    uint32_t matrix_stride;
    bool row_major;
} ir_member;

const ir_member *ir_members(ir_module *m, const ir_inst *type);

bool ir_has_capability(const ir_module *m, SpvCapability capability);

/* The scalar type inside a vector or matrix type; any other type is its own. */
ir_inst *ir_scalar_type(const ir_module *m, const ir_inst *type);

/* Whether a type is a scalar, vector or matrix of 64-bit numbers. */
bool ir_is_wide(const ir_module *m, const ir_inst *type);

/* What Shoal calls a scalar type, or SHOAL_BYTES. */
shoal_type ir_shoal_type(const ir_inst *type);

/* The components of a vector type, or 1. */
uint32_t ir_lanes(const ir_inst *type);

/* The parts of a composite type (0 for a runtime array), and the type of one. Array lengths are
 * known only after ir_fold_constants(). */
uint64_t ir_length(const ir_module *m, const ir_inst *type);
ir_inst *ir_part_type(const ir_module *m, const ir_inst *type, uint64_t index);

/* The zero-extended bits of a scalar constant. False if `id` is anything else. */
bool ir_constant_bits(const ir_module *m, uint32_t id, uint64_t *bits);

/* The same for one lane of a vector. A scalar is its own. */
bool ir_constant_lane(const ir_module *m, uint32_t id, uint32_t lane, uint64_t *bits);

/* The same for an id that must be a constant, such as the index of a member. */
uint64_t ir_constant_value(const ir_module *m, uint32_t id);

/* The first instruction of a function after its variables. */
ir_inst *ir_body(const ir_inst *function);

/* These five are for code with no OpLine. */
bool ir_is_first_block(const ir_inst *inst);
ir_inst *ir_terminator(const ir_inst *label);

/* The first instruction after `inst` that is not a phi. */
ir_inst *ir_after_phis(const ir_inst *inst);

/* The merge instruction, if the terminator's block heads a construct; or NULL. */
const ir_inst *ir_merge_before(const ir_inst *terminator);

/* Whether a terminator's operand is a block that it may go to. */
bool ir_operand_is_target(const ir_module *m, const ir_inst *terminator, uint32_t operand);

/* The function of a specialised module's one entry point. */
static inline ir_inst *ir_entry(const ir_module *m)
{
    return ir_def(m, ir_first(m, IR_ENTRY_POINTS)->args[1]);
}

/* Editing. */

typedef struct ir_words {
    const uint32_t *items;
    size_t count;
} ir_words;

#define IR_WORDS(...)                            \
    ((ir_words){(const uint32_t[]){__VA_ARGS__}, \
                sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
#define IR_NO_WORDS ((ir_words){0})

static inline ir_words ir_args(const ir_inst *inst)
{
    return (ir_words){inst->args, inst->count};
}

/* `head` and then a literal string. */
ir_words ir_with_string(ir_module *m, ir_words head, const char *string);

uint32_t ir_new_id(ir_module *m);

/* Adds an instruction before another, or with NULL at the end of its section. */
ir_inst *ir_insert(ir_module *m, ir_section section, ir_inst *before, SpvOp op, uint32_t type,
                   uint32_t id, ir_words args);

/* Gives an instruction a new operation, keeping its type, its id and its place. */
void ir_rewrite(ir_module *m, ir_inst *inst, SpvOp op, ir_words args);
void ir_move(ir_module *m, ir_inst *inst, ir_inst *before);

/* All at once, since removing a name takes a search among the notes of its id. */
void ir_remove_names(ir_module *m);

/* Removes the names and decorations of an id. They also go with its instruction. */
void ir_forget_notes(ir_module *m, uint32_t id);
void ir_remove(ir_module *m, ir_inst *inst);

void ir_decorate(ir_module *m, uint32_t id, uint32_t member, SpvDecoration which, ir_words values);

#endif
