#include "host.h"

#include <pthread.h>

static const char TRIPLE[] = "#version 450\nlayout(local_size_x = 64) in;\n"
                             "layout(set = 2, binding = 5) buffer Words { uint words[]; };\n"
                             "layout(push_constant) uniform Push { uint added; };\n"
                             "void main() { uint i = gl_GlobalInvocationID.x;\n"
                             "    words[i] = 3 * words[i] + added; }";

static const char BRIGHTEN[] =
    "#version 450\nlayout(local_size_x = 1) in;\n"
    "uniform sampler2D from; layout(rgba8) writeonly uniform image2D to; uniform float gain;\n"
    "void main() { ivec2 at = ivec2(gl_GlobalInvocationID);\n"
    "    imageStore(to, at, gain * textureLod(from, (vec2(at) + 0.5) / vec2(imageSize(to)), 0)); }";

static shoal_device *gpu;
static shoal_stream *stream;
static shoal_kernel *kernel;
static shoal_buffer *buffers[4];
static shoal_image *images[4];
static size_t buffer_count, image_count;

static int adopt(void **state)
{
    (void)state;
    const char *profile = getenv("SHOAL_TEST_PROFILE");
    bool floor = profile && strcmp(profile, "floor") == 0;
    shoal_device_desc desc = {.workers = 1, .disabled_features = floor ? SHOAL_ALL_FEATURES : 0};
    assert_ok(shoal_gl_device_adopt(eglGetProcAddress, &desc, &gpu));
    stream = shoal_device_stream(gpu);
    return 0;
}

static int finish(void **state)
{
    (void)state;
    assert_ok(shoal_finish(stream));
    while (buffer_count)
        shoal_buffer_destroy(buffers[--buffer_count]);
    while (image_count)
        shoal_image_destroy(images[--image_count]);
    shoal_kernel_release(kernel);
    kernel = NULL;
    shoal_device_close(gpu);
    return host_take_messages() || glGetError() != GL_NO_ERROR ? -1 : 0;
}

static void use_kernel(const char *source)
{
    assert_ok(shoal_kernel_create(gpu, &(shoal_kernel_desc){.source = source}, &kernel));
}

static shoal_view wrap(shoal_gl_buffer handles)
{
    shoal_buffer_desc desc = {"theirs", SHOAL_U32};
    assert_ok(shoal_gl_buffer_wrap(gpu, &handles, &desc, &buffers[buffer_count]));
    return shoal_buffer_view(buffers[buffer_count++]);
}

static shoal_view make_view(uint64_t length, const uint32_t *data)
{
    shoal_buffer_desc desc = {"ours", SHOAL_U32, length, data};
    assert_ok(shoal_buffer_create(gpu, &desc, &buffers[buffer_count]));
    return shoal_buffer_view(buffers[buffer_count++]);
}

static shoal_status try_texture(GLuint texture, GLenum target)
{
    return shoal_gl_image_wrap(gpu, &(shoal_gl_image){texture, target}, "theirs",
                               &images[image_count++]);
}

static shoal_image *wrap_texture(GLuint texture)
{
    assert_ok(try_texture(texture, GL_TEXTURE_2D));
    return images[image_count - 1];
}

static shoal_image *make_image(uint32_t width, const uint32_t *data)
{
    shoal_image_desc desc = {"ours", .width = width, .data = data};
    assert_ok(shoal_image_create(gpu, &desc, &images[image_count]));
    return images[image_count++];
}

static shoal_status triple(shoal_view words)
{
    shoal_launch launch = {.over = words,
                           SHOAL_ARGS(shoal_arg_view("words", words), shoal_arg_u32("added", 1))};
    return shoal_dispatch(stream, kernel, &launch);
}

static void brighten(shoal_image *to, shoal_image *from)
{
    shoal_launch launch = {.threads = {2},
                           SHOAL_ARGS(shoal_arg_image("from", from), shoal_arg_image("to", to),
                                      shoal_arg_f32("gain", 2))};
    assert_ok(shoal_dispatch(stream, kernel, &launch));
}

static void assert_host_sees(shoal_gl_buffer range, const uint32_t *expected)
{
    uint32_t got[128];
    host_read(range, got);
    assert_memory_equal(got, expected, range.size);
}

TEST(an_application_sorts_its_own_buffer_in_place_between_its_own_dispatches)
{
    enum { COUNT = 64 * 400, STEP = 7919 };
    static uint32_t got[COUNT];
    GLuint keys = host_make_buffer(NULL, sizeof got);
    shoal_view view = wrap((shoal_gl_buffer){keys});

    /* The step is prime, so this is a permutation. The second run finds each key in its place. */
    glUseProgram(host_make_program(
        "layout(local_size_x = 64) in; layout(binding = 0) buffer Keys { uint keys[]; };\n"
        "layout(location = 0) uniform uint step; void main() { uint i = gl_GlobalInvocationID.x;\n"
        "    keys[i] = step > 0u ? i * step % uint(keys.length()) : keys[i] + i; }"));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, keys);
    glUniform1ui(0, STEP);
    glDispatchCompute(COUNT / 64, 1, 1);
    assert_ok(shoal_sort(stream, &(shoal_sort_desc){.keys = view}));
    assert_ok(shoal_submit(stream, NULL));
    glUniform1ui(0, 0);
    glDispatchCompute(COUNT / 64, 1, 1);

    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    host_read((shoal_gl_buffer){keys, 0, sizeof got}, got);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(got[i], 2 * i);
}

TEST(a_wrapped_range_is_all_that_is_touched_and_its_buffer_outlives_it)
{
    uint32_t words[72] = {[63] = 9, 1, 2, 3, 4, 5, 6, 7, 8};
    GLuint buffer = host_make_buffer(words, sizeof words);
    shoal_view view = wrap((shoal_gl_buffer){buffer, 256, 6 * sizeof *words});
    use_kernel(TRIPLE);
    assert_ok(shoal_scan(stream, &(shoal_scan_desc){view}));
    assert_ok(triple(view));
    assert_ok(shoal_fill(stream, shoal_slice(view, 1, 2), shoal_u32(50)));
    shoal_buffer_destroy(buffers[--buffer_count]);
    assert_ok(shoal_finish(stream));
    memcpy(words + 64, (uint32_t[]){4, 50, 50, 31, 46, 64}, 6 * sizeof *words);
    assert_host_sees((shoal_gl_buffer){buffer, 0, sizeof words}, words);
}

TEST(textures_are_wrapped_and_handed_out)
{
    uint32_t got[2];
    GLuint theirs = host_make_texture(GL_RGBA8, 2, 1, (uint32_t[]){0x01020304, 0x10203011});
    shoal_image *wrapped = wrap_texture(theirs);
    shoal_image *ours = make_image(2, NULL);
    assert_int_equal(shoal_image_get_desc(wrapped)->format, SHOAL_RGBA8_UNORM);
    use_kernel(BRIGHTEN);
    brighten(ours, wrapped);
    brighten(wrapped, ours);
    assert_ok(shoal_submit(stream, NULL));

    shoal_gl_image handles;
    assert_ok(shoal_gl_image_get(ours, &handles));
    assert_int_equal(handles.target, GL_TEXTURE_2D);
    host_read_texture(handles.texture, 2, 1, got);
    assert_memory_equal(got, ((uint32_t[]){0x02040608, 0x20406022}), sizeof got);
    shoal_image_destroy(images[0]);
    images[0] = NULL;
    assert_ok(shoal_finish(stream));
    host_read_texture(theirs, 2, 1, got);
    assert_memory_equal(got, ((uint32_t[]){0x04080c10, 0x4080c044}), sizeof got);
}

TEST(a_texture_from_tex_image_is_taken_once_it_is_complete)
{
    uint32_t got[2];
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    assert_refused(SHOAL_ERROR_INVALID, "no storage", try_texture(texture, GL_TEXTURE_2D));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 (uint32_t[]){1, 2});
    assert_refused(SHOAL_ERROR_INVALID, "GL_TEXTURE_MAX_LEVEL to 0",
                   try_texture(texture, GL_TEXTURE_2D));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    shoal_image *wrapped = wrap_texture(texture);
    shoal_image *ours = make_image(2, NULL);
    use_kernel(BRIGHTEN);
    brighten(ours, wrapped);
    brighten(wrapped, ours);
    assert_ok(shoal_image_read(stream, shoal_image_level(wrapped, 0), got, sizeof got, 0));
    assert_memory_equal(got, ((uint32_t[]){4, 8}), sizeof got);
}

TEST(the_application_runs_our_program_on_our_buffer)
{
    use_kernel(TRIPLE);
    shoal_view words = make_view(3, (uint32_t[]){1, 2, 3});
    shoal_gl_buffer range;
    shoal_gl_program program;
    shoal_glsl *glsl;
    assert_ok(shoal_gl_buffer_get(words.buffer, &range));
    assert_ok(shoal_gl_program_get(kernel, &program));
    assert_ok(shoal_glsl_create(shoal_kernel_module(kernel), program.glsl_version, &glsl));
    assert_false(program.reports);

    glUseProgram(program.program);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, glsl->slots[0].unit, range.buffer,
                      (GLintptr)range.offset, (GLsizeiptr)range.size);
    glUniform4uiv(program.push_location, (GLsizei)glsl->push_vectors, (GLuint[4]){100});
    glDispatchCompute(1, 1, 1);
    glUseProgram(0);
    shoal_glsl_destroy(glsl);
    assert_ok(triple(words));
    assert_ok(shoal_submit(stream, NULL));
    assert_host_sees(range, (uint32_t[]){310, 319, 328});
}

static void set_unusual_state(void)
{
    static const GLenum targets[] = {GL_COPY_READ_BUFFER,         GL_COPY_WRITE_BUFFER,
                                     GL_DISPATCH_INDIRECT_BUFFER, GL_PIXEL_UNPACK_BUFFER,
                                     GL_SHADER_STORAGE_BUFFER,    GL_UNIFORM_BUFFER};
    GLuint sampler;
    glGenSamplers(1, &sampler);
    glBindSampler(0, sampler);
    glBindImageTexture(0, host_make_texture(GL_R32F, 1, 1, NULL), 0, 0, 0, GL_READ_ONLY, GL_R32F);
    glActiveTexture(GL_TEXTURE2);
    host_make_texture(GL_RGBA8, 1, 1, NULL);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, host_make_buffer(NULL, 512), 256, 16);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, host_make_buffer(NULL, 16));
    glBindBufferRange(GL_UNIFORM_BUFFER, 0, host_make_buffer(NULL, 512), 256, 32);
    for (size_t i = 0; i < LENGTH(targets); i++)
        glBindBuffer(targets[i], host_make_buffer(NULL, 16));
    glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 77);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
    glUseProgram(host_make_program("layout(local_size_x = 1) in; void main() {}"));
}

TEST(bindings_and_error_flags_are_left_as_they_were_found)
{
    set_unusual_state();
    host_state before = host_get_state();
    glEnable(GL_NONE);
    assert_int_equal(host_take_messages(), 1);

    uint32_t got[2];
    use_kernel(BRIGHTEN);
    shoal_image *to = make_image(2, NULL);
    shoal_view words = make_view(2, NULL);
    shoal_view total = make_view(1, NULL);
    assert_ok(shoal_profiler_start(stream));
    brighten(to, make_image(2, (uint32_t[]){5, 6}));
    assert_ok(shoal_image_to_buffer(stream, words, shoal_image_level(to, 0), 0));
    assert_ok(shoal_reduce(stream, &(shoal_reduce_desc){.in = words, .out = total}));
    assert_ok(shoal_read(stream, total, got));
    assert_ok(shoal_profiler_stop(stream));
    assert_int_equal(got[0], 22);

    host_state after = host_get_state();
    assert_memory_equal(&before, &after, sizeof before);
    assert_int_equal(glGetError(), GL_INVALID_ENUM);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 0);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glActiveTexture(GL_TEXTURE0);
}

typedef struct outcome {
    shoal_ticket ticket;
    shoal_status created, waited, submitted, adopted;
} outcome;

static void *use_from_elsewhere(void *data)
{
    outcome *result = data;
    shoal_device *other;
    result->created = shoal_kernel_create(gpu, &(shoal_kernel_desc){.source = TRIPLE}, &kernel);
    result->waited = shoal_ticket_wait(result->ticket, SHOAL_FOREVER);
    result->submitted = shoal_submit(stream, NULL);
    result->adopted = shoal_gl_device_adopt(eglGetProcAddress, NULL, &other);
    return NULL;
}

TEST(another_thread_may_compile_and_is_refused_the_context_without_harm)
{
    shoal_view words = make_view(2, NULL);
    outcome result;
    pthread_t thread;
    uint32_t got[2];
    assert_ok(shoal_fill(stream, words, shoal_u32(2)));
    assert_ok(shoal_submit(stream, &result.ticket));
    assert_ok(shoal_fill(stream, shoal_slice(words, 1, 1), shoal_u32(5)));
    assert_int_equal(pthread_create(&thread, NULL, use_from_elsewhere, &result), 0);
    pthread_join(thread, NULL);
    assert_ok(result.created);
    assert_int_equal(result.waited, SHOAL_ERROR_INVALID);
    assert_int_equal(result.submitted, SHOAL_ERROR_INVALID);
    assert_int_equal(result.adopted, SHOAL_ERROR_INVALID);

    assert_ok(triple(words));
    assert_ok(shoal_read(stream, words, got));
    assert_memory_equal(got, ((uint32_t[]){7, 16}), sizeof got);
}

static void *destroy_stream(void *other)
{
    shoal_stream_destroy(other);
    return NULL;
}

TEST(a_stream_that_another_thread_destroys_still_finishes_its_work)
{
    shoal_buffer *buffer;
    shoal_stream *other;
    pthread_t thread;
    void *memory;
    assert_ok(shoal_buffer_create(
        gpu, &(shoal_buffer_desc){.type = SHOAL_U32, .length = 1, .host_mapped = true}, &buffer));
    assert_ok(shoal_stream_create(gpu, NULL, &other));
    assert_ok(shoal_fill(other, shoal_buffer_view(buffer), shoal_u32(2)));
    assert_int_equal(pthread_create(&thread, NULL, destroy_stream, other), 0);
    pthread_join(thread, NULL);
    assert_ok(shoal_buffer_map(buffer, &memory));
    assert_int_equal(*(uint32_t *)memory, 2);
    shoal_buffer_destroy(buffer);
}

/* A software driver gives the right results without barriers, so the calls are watched. */
static struct {
    GLbitfield since_dispatch;
    GLbitfield before_dispatch; /* These two are of the latest. */
    GLbitfield before_copy;
} barriers;

static void APIENTRY watched_barrier(GLbitfield bits)
{
    barriers.since_dispatch |= bits;
    glMemoryBarrier(bits);
}

static void APIENTRY watched_dispatch(GLuint x, GLuint y, GLuint z)
{
    barriers.before_dispatch = barriers.since_dispatch;
    barriers.since_dispatch = 0;
    glDispatchCompute(x, y, z);
}

static void APIENTRY watched_copy(GLenum from, GLenum to, GLintptr from_offset, GLintptr to_offset,
                                  GLsizeiptr size)
{
    barriers.before_copy = barriers.since_dispatch;
    glCopyBufferSubData(from, to, from_offset, to_offset, size);
}

static shoal_gl_function *load_watched(const char *name)
{
    if (strcmp(name, "glMemoryBarrier") == 0)
        return (shoal_gl_function *)watched_barrier;
    if (strcmp(name, "glDispatchCompute") == 0)
        return (shoal_gl_function *)watched_dispatch;
    if (strcmp(name, "glCopyBufferSubData") == 0)
        return (shoal_gl_function *)watched_copy;
    return eglGetProcAddress(name);
}

TEST(a_barrier_of_the_right_kind_follows_a_dispatch)
{
    shoal_device_close(gpu);
    assert_ok(shoal_gl_device_adopt(load_watched, NULL, &gpu));
    stream = shoal_device_stream(gpu);
    use_kernel(TRIPLE);
    shoal_view words = make_view(2, NULL);
    assert_ok(triple(words));
    assert_ok(triple(words));
    assert_ok(shoal_copy(stream, shoal_slice(words, 0, 1), shoal_slice(words, 1, 1)));
    assert_ok(shoal_finish(stream));
    assert_true(barriers.before_dispatch & GL_SHADER_STORAGE_BARRIER_BIT);
    assert_true(barriers.before_copy & GL_BUFFER_UPDATE_BARRIER_BIT);
}

TEST(what_cannot_be_wrapped_is_refused_by_cause)
{
    GLuint name = host_make_buffer(NULL, 1024);
    shoal_buffer *buffer;
#define WRAP(...) shoal_gl_buffer_wrap(gpu, &(shoal_gl_buffer){__VA_ARGS__}, NULL, &buffer)
    assert_refused(SHOAL_ERROR_INVALID, "names no buffer", WRAP(name + 1000));
    assert_refused(SHOAL_ERROR_INVALID, "multiple of 256", WRAP(name, 4));
    assert_refused(SHOAL_ERROR_RANGE, "which has 1024", WRAP(name, 256, 1024));
    assert_refused(SHOAL_ERROR_RANGE, "which has 1024", WRAP(name, 2048));
#undef WRAP

    GLuint integers = host_make_texture(GL_R32UI, 1, 1, NULL);
    assert_refused(SHOAL_ERROR_INVALID, "GL_NEAREST", try_texture(integers, GL_TEXTURE_2D));
    assert_refused(SHOAL_ERROR_INVALID, "another target", try_texture(integers, GL_TEXTURE_3D));
    assert_int_equal(host_take_messages(), 1);
    assert_refused(SHOAL_ERROR_INVALID, "no shape", try_texture(integers, GL_TEXTURE_BUFFER));
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "internal format",
                   try_texture(host_make_texture(GL_RGB8, 1, 1, NULL), GL_TEXTURE_2D));
}

TEST(a_device_with_its_own_context_leaves_the_application_s_current)
{
    EGLContext context = eglGetCurrentContext();
    shoal_device *own;
    shoal_buffer *buffer;
    uint32_t got;
    assert_ok(shoal_device_open(&(shoal_device_desc){host_is_es ? "gles" : "gl"}, &own));
    assert_ok(
        shoal_buffer_create(own, &(shoal_buffer_desc){"", SHOAL_U32, 1, &(uint32_t){7}}, &buffer));
    assert_ok(shoal_read(shoal_device_stream(own), shoal_buffer_view(buffer), &got));
    assert_int_equal(got, 7);
    assert_refused(SHOAL_ERROR_INVALID, "shoal_gl_device_adopt",
                   shoal_gl_buffer_get(buffer, &(shoal_gl_buffer){0}));
    shoal_buffer_destroy(buffer);
    shoal_device_close(own);
    assert_ptr_equal(eglGetCurrentContext(), context);
    assert_host_sees((shoal_gl_buffer){host_make_buffer(&got, 4), 0, 4}, &got);
}

int main(void)
{
#define ADOPTED(name) cmocka_unit_test_setup_teardown(name, adopt, finish)
    const struct CMUnitTest tests[] = {
        ADOPTED(an_application_sorts_its_own_buffer_in_place_between_its_own_dispatches),
        ADOPTED(a_wrapped_range_is_all_that_is_touched_and_its_buffer_outlives_it),
        ADOPTED(textures_are_wrapped_and_handed_out),
        ADOPTED(a_texture_from_tex_image_is_taken_once_it_is_complete),
        ADOPTED(the_application_runs_our_program_on_our_buffer),
        ADOPTED(bindings_and_error_flags_are_left_as_they_were_found),
        ADOPTED(another_thread_may_compile_and_is_refused_the_context_without_harm),
        ADOPTED(a_stream_that_another_thread_destroys_still_finishes_its_work),
        ADOPTED(a_barrier_of_the_right_kind_follows_a_dispatch),
        ADOPTED(what_cannot_be_wrapped_is_refused_by_cause),
        ADOPTED(a_device_with_its_own_context_leaves_the_application_s_current),
    };
    return cmocka_run_group_tests(tests, host_setup, host_teardown);
}
