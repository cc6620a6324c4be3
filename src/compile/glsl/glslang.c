/* Runs glslang and reads its log. */
#include "base/pool.h"
#include "compile/glsl/shader.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

enum {
    /* Later versions give a kernel nothing, and would make it depend on LocalSizeId. */
    HIGHEST_SPIRV = 0x10500,
    FIRST_TOKEN_LINE = 3,
    MAX_REDEFINED = 32,
    /* A shader with more depth or branches is compiled on a stack of its own. */
    SHALLOW = 64,
    FEW_BRANCHES = 256,
    LOOK_BACK = 256 /* How far before a message's token the one that it quotes may be. */
};

#define DEEP_STACK_SIZE (16 * MIB)

/* Nothing here is in the compiler's arena, since no jump may pass over glslang's objects. */
typedef struct glslang_job {
    const char *code;
    uint32_t spirv_version;
    bool relaxed;
    text log;
    text words;
} glslang_job;

static void start_glslang(void)
{
    (void)glslang_initialize_process();
}

uintptr_t glsl_compiler_address(void)
{
    return (uintptr_t)glslang_initialize_process;
}

static void link_program(glslang_job *work, glslang_shader_t *shader, int messages)
{
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    if (glslang_program_link(program, messages)) {
        glslang_program_SPIRV_generate_with_options(
            program, GLSLANG_STAGE_COMPUTE, &(glslang_spv_options_t){.disable_optimizer = true});
        const char *problems = glslang_program_SPIRV_get_messages(program);
        if (problems && (strstr(problems, "error: ") || strstr(problems, "functionality: ")))
            text_printf(&work->log, "ERROR: %s\n", problems);
        else
            text_append(&work->words, glslang_program_SPIRV_get_ptr(program),
                        glslang_program_SPIRV_get_size(program) * sizeof(uint32_t));
    }
    text_printf(&work->log, "%s", glslang_program_get_info_log(program));
    glslang_program_delete(program);
}

static void *run_glslang(void *user)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_glslang);
    glslang_job *work = user;

    /* spirv_check() holds the kernel to the real limits. */
    glslang_resource_t resources = *glslang_default_resource();
    resources.max_compute_work_group_size_x = INT32_MAX;
    resources.max_compute_work_group_size_y = INT32_MAX;
    resources.max_compute_work_group_size_z = INT32_MAX;

    glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .stage = GLSLANG_STAGE_COMPUTE,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = work->spirv_version > GLSLANG_TARGET_SPV_1_3 ? GLSLANG_TARGET_VULKAN_1_2
                                                                       : GLSLANG_TARGET_VULKAN_1_1,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = work->spirv_version,
        .code = work->code,
        .default_version = 100, /* Doubles as the version of GL_KHR_vulkan_glsl. */
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = &resources,
    };
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_shader_set_options(shader,
                               GLSLANG_SHADER_AUTO_MAP_BINDINGS |
                                   (work->relaxed ? GLSLANG_SHADER_VULKAN_RULES_RELAXED : 0));
    bool parsed = glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input);
    text_printf(&work->log, "%s", glslang_shader_get_info_log(shader));
    if (parsed)
        link_program(work, shader, input.messages);
    glslang_shader_delete(shader);
    return NULL;
}

/* glslang's C interface parses the output of its preprocessor, which has undone a string's escapes
 * already. So they are escaped once more. */
static char *write_string(char *to, pp_token string)
{
    for (uint32_t i = 0; i < string.length; i++) {
        if (i > 0 && i + 1 < string.length && strchr("\\\"", string.text[i]))
            *to++ = '\\';
        *to++ = string.text[i];
    }
    return to;
}

/* Drivers take expressions in layout qualifiers at any version, and sources rely on it. */
static const char *write_code(const glsl_shader *shader, uint32_t version)
{
    arena *memory = &shader->c->memory;
    const char *head = arena_printf(
        memory, "#version %u%s\n", version,
        glsl_is_es(version) ? " es\n" : "\n#extension GL_ARB_enhanced_layouts : enable");
    size_t size = strlen(head) + 1;
    for (size_t i = 0; i < shader->count; i++)
        size += (*shader->tokens[i].text == '"' ? 2 : 1) * (size_t)shader->tokens[i].length + 1;
    char *code = arena_alloc(memory, size);
    char *at = stpcpy(code, head);
    for (size_t i = 0; i < shader->count; i++) {
        pp_token token = shader->tokens[i];
        at = *token.text == '"' ? write_string(at, token) : mempcpy(at, token.text, token.length);
        *at++ = '\n';
    }
    return code;
}

/* glslang may speak when it has read past the token that it quotes, such as a function's name. */
static size_t find_offset(const glsl_shader *shader, uint64_t line, const char *message)
{
    if (line < FIRST_TOKEN_LINE || shader->count == 0)
        return NO_OFFSET;
    size_t index = min_u64(line - FIRST_TOKEN_LINE, shader->count - 1);
    pp_token quoted = {message + 1, *message == '\'' ? (uint32_t)strcspn(message + 1, "'") : 0};
    for (size_t back = 0; quoted.length && back <= min_u64(index, LOOK_BACK); back++) {
        if (pp_equal(shader->tokens[index - back], quoted))
            return shader->offsets[index - back];
        if (back && pp_is(shader->tokens[index - back], ";"))
            break;
    }
    return shader->offsets[index];
}

/* Makes "'name' :  text " into "'name': text", with single spaces, no empty quotes and the source's
 * own names. */
static const char *tidy(char *message)
{
    if (strncmp(message, "'' :", 4) == 0)
        message += 4;
    static const char *const prefixes[] = {VALUE_PREFIX, OWN_PREFIX};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        for (char *at = message; (at = strstr(at, prefixes[i]));)
            memset(at, '\r', strlen(prefixes[i]));
    char *to = message;
    for (const char *from = message; *from; from++)
        if (*from == ' ' ? to > message && from[1] && !strchr(" :", from[1]) : *from != '\r')
            *to++ = *from;
    *to = '\0';
    /* It is the parser's stack that is full. */
    return strcmp(message, "memory exhausted") == 0 ? "this is nested too deeply" : message;
}

/* A line of the log is "ERROR: 0:LINE: 'token' : text", or the same with WARNING or no place. */
static void read_log(const glsl_shader *shader, char *log, translation *result)
{
    /* An indented line continues the one before. */
    for (char *at = log; (at = strstr(at, "\n "));)
        *at = ' ';
    const char *previous = "";
    for (char *rest, *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        bool is_warning = strncmp(line, "WARNING: ", 9) == 0;
        char *message = strstr(line, ": ");
        if (!message || (!is_warning && !strstr(line, "ERROR: ")) ||
            strstr(line, ": '' : compilation terminated") ||
            strstr(line, " compilation errors. ") || strcmp(line, previous) == 0)
            continue;
        previous = line;
        message = arena_string(&shader->c->memory, message + 2);
        uint64_t number = 0;
        if (strncmp(message, "0:", 2) == 0) {
            number = strtoull(message + 2, &message, 10);
            message += strspn(message, ": ");
        }
        size_t offset = find_offset(shader, number, message);
        translation_add(shader->c, result,
                        is_warning ? SHOAL_SEVERITY_WARNING : SHOAL_SEVERITY_ERROR, offset,
                        tidy(message));
    }
}

/* Moves heap text into the arena, without the jump that would leak it. */
static void *adopt(compiler *c, text *from)
{
    c->memory.on_failure = NULL;
    void *copy = from->failed ? NULL : arena_copy(&c->memory, text_string(from), from->count + 1);
    c->memory.on_failure = &c->escape;
    text_free(from);
    return copy;
}

/* Gives glslang's log, and leaves `code` empty if it failed. */
static char *attempt(const glsl_shader *shader, uint32_t version, const shoal_env *env,
                     spirv_code *code)
{
    uint64_t spirv_version = env->limits[SHOAL_LIMIT_SPIRV_VERSION] & ~UINT64_C(0xFF);
    glslang_job work = {
        .code = write_code(shader, version),
        .spirv_version = min_u64(max_u64(spirv_version, GLSLANG_TARGET_SPV_1_3), HIGHEST_SPIRV),
        .relaxed = shader->has_loose_uniforms,
    };
    if (shader->depth <= SHALLOW && shader->branches <= FEW_BRANCHES)
        run_glslang(&work);
    else if (!run_on_stack(DEEP_STACK_SIZE, run_glslang, &work))
        compiler_stop(shader->c, fail_no_memory());

    code->count = work.words.count / sizeof(uint32_t);
    code->words = adopt(shader->c, &work.words);
    char *log = adopt(shader->c, &work.log);
    if (!code->words || !log)
        compiler_stop(shader->c, fail_no_memory());
    return log;
}

/* Desktop GLSL lets a source redefine a built-in function, but under Vulkan's rules glslang finds
 * that their precisions differ. Only it knows the built-ins, so its complaint is the cue. */
static bool hide_redefined_builtin(glsl_shader *shader, const char *log)
{
    const char *line = strstr(log, "overloaded functions must have the same parameter precision");
    while (line && line > log && line[-1] != '\n')
        line--;
    uint64_t number = line && strncmp(line, "ERROR: 0:", 9) == 0 ? strtoull(line + 9, NULL, 10) : 0;
    return number >= FIRST_TOKEN_LINE && glsl_rename_function(shader, number - FIRST_TOKEN_LINE);
}

void glsl_compile(compiler *c, const assembly *input, const shoal_env *env, translation *result)
{
    glsl_shader shader = glsl_split(c, &input->code);
    glsl_mend_folds(&shader);
    glsl_rewrite_opengl(&shader);

    uint32_t version = glsl_effective_version(input->glsl_version);
    char *log = attempt(&shader, version, env, &result->code);
    for (int i = 0;
         i < MAX_REDEFINED && !glsl_is_es(version) && hide_redefined_builtin(&shader, log); i++)
        log = attempt(&shader, version, env, &result->code);

    read_log(&shader, log, result);
    result->status = result->code.count ? SHOAL_OK : SHOAL_ERROR_COMPILE;
    if (result->code.count)
        glsl_assign_bindings(&shader, (uint32_t *)result->code.words, result->code.count);
}
