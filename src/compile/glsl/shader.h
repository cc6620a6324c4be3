/* A shader as a list of tokens, which the files of this folder rewrite in place. glslang gets one
 * token a line, so the line in each of its messages leads back to an exact place. */
#ifndef SHOAL_COMPILE_GLSL_SHADER_H
#define SHOAL_COMPILE_GLSL_SHADER_H

#include "compile/glsl/glsl.h"
#include "compile/preprocess/expression.h"

/* A resource with no binding is numbered from here up, until glsl_assign_bindings(). */
enum { UNBOUND_BASE = 0xE000, MAX_RESOURCES = 4096 };

/* Private variables with these prefixes carry what SPIR-V cannot say of a loose uniform. */
#define INITIAL_PREFIX "shoal_initial_"
#define LOCATION_PREFIX "shoal_location_"

/* Put before the name of a uniform's initialiser, and of a function that hides a built-in. */
#define VALUE_PREFIX "shoal_value_"
#define OWN_PREFIX "shoal_own_"

#define LOOSE_BLOCK "gl_DefaultUniformBlock"
#define COUNTER_BLOCK_PREFIX "AtomicCounters"

typedef struct glsl_shader {
    compiler *c;
    const source *code;
    pp_token *tokens; /* A directive is one token. PP_END follows the last. */
    uint32_t *offsets;
    uint32_t *partners; /* Of a bracket: the one that closes it, or `count`. */
    size_t count;
    size_t depth;    /* A bound on the depth of its syntax tree. */
    size_t branches; /* The most that one function may have. */

    bool has_loose_uniforms;
    ARRAY(const char *const *) respelt; /* Names that glslang reserves, each beside its stand-in. */
    map integers;                       /* The global constants that are plain integers. */
    ARRAY(struct glsl_counter) counters;
    uint32_t resources; /* Declared so far. */
} glsl_shader;

/* Splits the assembled text, and refuses nesting that would overflow a stack. */
glsl_shader glsl_split(compiler *c, const source *code);

/* Replaces a token's text. */
void glsl_replace(glsl_shader *shader, size_t index, const char *format, ...) PRINTF_LIKE(3, 4);
void glsl_erase(glsl_shader *shader, size_t first, size_t end);

/* The tokens from `first` up to `end` as one line. */
const char *glsl_join(glsl_shader *shader, size_t first, size_t end);

/* The token after this one, or after the bracket that closes it. */
size_t glsl_skip(const glsl_shader *shader, size_t index);

#define glsl_error(shader, index, ...)                                                        \
    compiler_fail((shader)->c, SHOAL_ERROR_COMPILE, (shader)->code, (shader)->offsets[index], \
                  __VA_ARGS__)

/* A run of tokens, empty if the thing is absent. */
typedef struct glsl_range {
    size_t first;
    size_t end;
} glsl_range;

/* A global declaration. */
typedef struct glsl_declaration {
    size_t first;
    size_t type; /* The token after the qualifiers. */
    size_t end;  /* Its semicolon. */
    bool is_uniform;
    bool is_buffer;
    bool is_const;
    bool is_unbindable; /* Push constants, or a buffer reference. */
    glsl_range binding;
    glsl_range offset;
    const char *location;
} glsl_declaration;

/* Rewrites what OpenGL allows and Vulkan does not. */
void glsl_rewrite_opengl(glsl_shader *shader);

/* Whether a name is being declared here, going by the tokens on either side. */
bool glsl_is_declared_name(const pp_token *token);

/* Renames the function whose parameters end at `index`, from its first declaration on, so that it
 * hides any built-in of its name. False if there is none there, or it is renamed already. */
bool glsl_rename_function(glsl_shader *shader, size_t index);

/* Respells the calls whose constant results glslang gets wrong. */
void glsl_mend_folds(glsl_shader *shader);

/* Atomic counters become members of storage blocks, one for each binding. */
void glsl_take_counters(glsl_shader *shader, const glsl_declaration *declaration);
void glsl_place_counters(glsl_shader *shader);

/* Numbers the resources that have no binding, parts kinds that share one, and restores names. */
void glsl_assign_bindings(glsl_shader *shader, uint32_t *words, size_t count);

#endif
