/* Pipelines, which are programs. What is saved of one is its translation, and then the driver's
 * binary if it gives one. */
#include "backend/gl/gl.h"
#include "compile/cross/cross.h"
#include "compile/record.h"

#include <time.h>

/* How often a compile that the driver runs in the background is looked at. */
enum { POLL_NS = 200000 };

typedef struct build {
    backend_pipeline *pipeline;
    const char *source;
    GLenum binary_format;
    const void *binary;
    size_t binary_size;
    text *save;
    GLuint shader;
    bool done;
} build;

static GLint program_value(const gl_functions *gl, GLuint program, GLenum name)
{
    GLint value = 0;
    gl->GetProgramiv(program, name, &value);
    return value;
}

static bool load_binary(backend_device *device, const build *job)
{
    /* A format that the driver does not list would be an error, where stale data is not. */
    GLint formats[16];
    GLint count = gl_integer(device, GL_NUM_PROGRAM_BINARY_FORMATS);
    if (!job->binary_size || count > (GLint)COUNT_OF(formats))
        return false;
    device->gl.GetIntegerv(GL_PROGRAM_BINARY_FORMATS, formats);
    GLuint program = job->pipeline->object.name;
    for (GLint i = 0; i < count; i++)
        if ((GLenum)formats[i] == job->binary_format)
            device->gl.ProgramBinary(program, job->binary_format, job->binary,
                                     (GLsizei)job->binary_size);
    return program_value(&device->gl, program, GL_LINK_STATUS);
}

/* What cannot be saved is left out, which costs only time. */
static void save_binary(backend_device *device, GLuint program, text *save)
{
    GLsizei size = gl_integer(device, GL_NUM_PROGRAM_BINARY_FORMATS)
                       ? program_value(&device->gl, program, GL_PROGRAM_BINARY_LENGTH)
                       : 0;
    void *binary = size > 0 ? malloc((size_t)size) : NULL;
    GLenum format = 0;
    if (binary)
        device->gl.GetProgramBinary(program, size, &size, &format, binary);
    record_put_number(save, format);
    record_put_bytes(save, binary, binary ? (size_t)size : 0);
    free(binary);
}

static shoal_status start_build(backend_device *device, void *data)
{
    const gl_functions *gl = &device->gl;
    build *job = data;
    GLuint program = job->pipeline->object.name = gl->CreateProgram();
    /* The name may be that of a deleted program, which was in use. */
    device->program = 0;
    if (!load_binary(device, job)) {
        job->shader = gl->CreateShader(GL_COMPUTE_SHADER);
        gl->ShaderSource(job->shader, 1, &job->source, NULL);
        gl->CompileShader(job->shader);
        gl->AttachShader(program, job->shader);
        gl->ProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, job->save != NULL);
        gl->LinkProgram(program);
    }
    return SHOAL_OK;
}

static shoal_status poll_build(backend_device *device, void *data)
{
    build *job = data;
    job->done = program_value(&device->gl, job->pipeline->object.name, GL_COMPLETION_STATUS_KHR);
    return SHOAL_OK;
}

static shoal_status explain_failure(const gl_functions *gl, GLuint program, GLuint shader)
{
    char log[32 * KIB] = "";
    gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
    if (!strstr(log, "error") && program_value(gl, program, GL_INFO_LOG_LENGTH) > 1)
        gl->GetProgramInfoLog(program, sizeof log, NULL, log);

    /* Warnings may come first. */
    const char *start = strstr(log, "error");
    while (start && start > log && start[-1] != '\n')
        start--;
    return fail(SHOAL_ERROR_DRIVER, "the driver refused the kernel's GLSL: %.1000s",
                start ? start : log);
}

static shoal_status finish_build(backend_device *device, void *data)
{
    const gl_functions *gl = &device->gl;
    build *job = data;
    GLuint program = job->pipeline->object.name;
    bool linked = program_value(gl, program, GL_LINK_STATUS);
    shoal_status status = gl_check(device, "building a program");
    if (status == SHOAL_OK && !linked)
        status = explain_failure(gl, program, job->shader);
    if (job->shader) {
        gl->DetachShader(program, job->shader);
        gl->DeleteShader(job->shader);
    }
    if (status != SHOAL_OK) {
        gl->DeleteProgram(program);
        job->pipeline->object.name = 0;
        return status;
    }
    job->pipeline->push_location = gl->GetUniformLocation(program, SHOAL_GLSL_PUSH);
    if (job->save)
        save_binary(device, program, job->save);
    return SHOAL_OK;
}

shoal_status gl_program_from_source(backend_device *device, const char *source, GLuint *program)
{
    backend_pipeline pipeline = {0};
    build job = {&pipeline, source};
    TRY(start_build(device, &job));
    TRY(finish_build(device, &job));
    *program = pipeline.object.name;
    return SHOAL_OK;
}

/* The context's thread is free to run other work while the driver compiles. */
static shoal_status run_build(backend_device *device, build *job)
{
    TRY(gl_call(device, start_build, job));
    while (job->shader && device->compiles_in_background && !device->adopted) {
        TRY(gl_call(device, poll_build, job));
        if (job->done)
            break;
        (void)nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    }
    return gl_call(device, finish_build, job);
}

shoal_status gl_pipeline_ready(backend_device *device, backend_pipeline *pipeline)
{
    if (pipeline->object.name)
        return SHOAL_OK;
    TRY(run_build(device, &(build){pipeline, pipeline->unlinked_source}));
    free(pipeline->unlinked_source);
    pipeline->unlinked_source = NULL;
    return SHOAL_OK;
}

static shoal_status translate(const backend_device *device, arena *memory,
                              const pipeline_desc *desc, shoal_glsl *glsl, build *job)
{
    cross_options options = {gl_glsl_version(device),
                             .for_nvidia = device->info.vendor_id == VENDOR_NVIDIA};
    if (!desc->saved)
        return cross_translate(memory, desc->code, &options, glsl);
    record_reader from = record_open(desc->saved);
    size_t size;
    glsl->source = record_get_string(&from);
    glsl->slots = (const shoal_glsl_slot *)record_get_bytes(&from, &size);
    glsl->slot_count = size / sizeof *glsl->slots;
    job->binary_format = (GLenum)record_get_number(&from);
    job->binary = record_get_bytes(&from, &job->binary_size);
    return SHOAL_OK;
}

/* Where a binding's elements start among a dispatch's ranges. */
static uint32_t first_range(const pipeline_desc *desc, uint32_t binding)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < binding; i++)
        first += desc->bindings[i].count;
    return first;
}

static shoal_status describe(const backend_device *device, const pipeline_desc *desc,
                             const shoal_glsl *glsl, backend_pipeline **result)
{
    size_t slots_size = glsl->slot_count * sizeof *glsl->slots;
    backend_pipeline *pipeline = *result = malloc(sizeof *pipeline + slots_size);
    if (!pipeline)
        return fail_no_memory();
    *pipeline = (backend_pipeline){
        {GL_PROGRAM}, .push_size = desc->push_size, .slot_count = glsl->slot_count};
    if (slots_size)
        memcpy(pipeline->slots, glsl->slots, slots_size);
    for (shoal_glsl_slot *slot = pipeline->slots; slot < pipeline->slots + glsl->slot_count;
         slot++) {
        slot->binding = first_range(desc, slot->binding) + slot->element;
        if (slot->sampler != SHOAL_GLSL_NONE)
            slot->sampler = first_range(desc, slot->sampler);
        pipeline->units.counts[slot->kind]++;
    }
    uint32_t pairs = pipeline->units.counts[SHOAL_BINDING_SAMPLED_TEXTURE];
    uint64_t limit = device->info.env.limits[SHOAL_LIMIT_TEXTURES];
    if (pairs > limit)
        return fail(
            SHOAL_ERROR_LIMIT,
            "on OpenGL each pair of a texture and a sampler counts as a texture; the kernel "
            "has %" PRIu32 ", but the limit textures is %" PRIu64,
            pairs, limit);
    return SHOAL_OK;
}

static shoal_status create_pipeline(backend_device *device, arena *memory,
                                    const pipeline_desc *desc, backend_pipeline **pipeline)
{
    shoal_glsl glsl = {0};
    build job = {.save = desc->save};
    TRY(translate(device, memory, desc, &glsl, &job));
    TRY(describe(device, desc, &glsl, pipeline));

    /* A worker cannot use an adopted context, so the link waits for the first dispatch. */
    if (!gl_is_reachable(device))
        return ((*pipeline)->unlinked_source = strdup(glsl.source)) ? SHOAL_OK : fail_no_memory();
    if (desc->save) {
        record_put_string(desc->save, glsl.source);
        record_put_bytes(desc->save, glsl.slots, glsl.slot_count * sizeof *glsl.slots);
    }
    job.pipeline = *pipeline;
    job.source = glsl.source;
    return run_build(device, &job);
}

shoal_status gl_pipeline_create(backend_device *device, const pipeline_desc *desc,
                                backend_pipeline **result)
{
    arena memory = {0};
    backend_pipeline *pipeline = NULL;
    shoal_status status = create_pipeline(device, &memory, desc, &pipeline);
    arena_free(&memory);
    if (desc->save && desc->save->failed)
        text_free(desc->save);
    if (status == SHOAL_OK)
        *result = pipeline;
    else if (pipeline)
        gl_pipeline_destroy(device, pipeline);
    return status;
}

void gl_pipeline_destroy(backend_device *device, backend_pipeline *pipeline)
{
    free(pipeline->unlinked_source);
    gl_discard(device, &pipeline->object, pipeline);
}
