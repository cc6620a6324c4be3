#include "host.h"

#define STORAGE VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
#define TRANSFERS (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)

static shoal_device *gpu;
static shoal_stream *stream;
static shoal_kernel *triple; /* words[i] = 3 words[i] + 1 */
static shoal_buffer *buffers[8];
static size_t buffer_count;

static shoal_kernel *make_kernel(const char *source)
{
    shoal_kernel *kernel;
    assert_ok(shoal_kernel_create(gpu, &(shoal_kernel_desc){.source = source}, &kernel));
    return kernel;
}

static int prepare(void)
{
    stream = shoal_device_stream(gpu);
    triple = make_kernel("#version 450\nlayout(local_size_x = 64) in;\n"
                         "layout(set = 2, binding = 5) buffer Words { uint words[]; };\n"
                         "void main() { uint i = gl_GlobalInvocationID.x;\n"
                         "    words[i] = 3 * words[i] + 1; }");
    return 0;
}

static int adopt(void **state)
{
    (void)state;
    assert_ok(shoal_vk_device_adopt(&host, NULL, &gpu));
    return prepare();
}

static int lend(void **state)
{
    (void)state;
    shoal_vk_device handles;
    assert_ok(shoal_device_open(&(shoal_device_desc){.select = "vulkan"}, &gpu));
    assert_ok(shoal_vk_device_get(gpu, &handles));
    host_switch(&handles);
    return prepare();
}

static int finish(void **state)
{
    assert_ok(shoal_finish(stream));
    while (buffer_count)
        shoal_buffer_destroy(buffers[--buffer_count]);
    shoal_kernel_release(triple);
    int result = host_test_teardown(state);
    shoal_device_close(gpu);
    return result;
}

static shoal_view wrap(shoal_vk_buffer handles)
{
    shoal_buffer_desc desc = {"theirs", SHOAL_U32};
    assert_ok(shoal_vk_buffer_wrap(gpu, &handles, &desc, &buffers[buffer_count]));
    return shoal_buffer_view(buffers[buffer_count++]);
}

static shoal_view make_view(uint64_t length, const uint32_t *data)
{
    shoal_buffer_desc desc = {"ours", SHOAL_U32, length, data};
    assert_ok(shoal_buffer_create(gpu, &desc, &buffers[buffer_count]));
    return shoal_buffer_view(buffers[buffer_count++]);
}

static shoal_status run_triple(shoal_view words)
{
    return shoal_dispatch(
        stream, triple, &(shoal_launch){.over = words, SHOAL_ARGS(shoal_arg_view("words", words))});
}

static void copy_buffer(VkCommandBuffer commands, shoal_vk_buffer to, shoal_vk_buffer from)
{
    vkCmdCopyBuffer(commands, from.buffer, to.buffer, 1,
                    &(VkBufferCopy){from.offset, to.offset, from.size});
}

static void submit_copy(shoal_vk_buffer to, shoal_vk_buffer from)
{
    VkCommandBuffer commands = host_begin();
    copy_buffer(commands, to, from);
    host_end(commands);
    host_submit(commands);
}

static void randomise(uint32_t *words, size_t count, uint64_t seed)
{
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)random_next(&seed);
}

static int compare_words(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void assert_sorted_from(const uint32_t *got, uint32_t *input, size_t count)
{
    qsort(input, count, sizeof *input, compare_words);
    assert_true(memcmp(got, input, count * sizeof *input) == 0);
}

TEST(an_application_sorts_its_own_buffer_in_place_between_its_own_submissions)
{
    /* The buffers end inside one of the 16-byte vectors that the algorithms read. */
    const size_t counts[] = {3, 1001, 100002};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        host_buffer before = host_make_buffer(counts[i], TRANSFERS);
        host_buffer keys = host_make_buffer(counts[i], STORAGE | TRANSFERS);
        host_buffer after = host_make_buffer(counts[i], TRANSFERS);
        randomise(before.words, counts[i], i);
        submit_copy(keys.handles, before.handles);
        unsigned locks = host_queue_locks;
        shoal_view view = wrap(keys.handles);
        shoal_view greatest = make_view(1, NULL);
        assert_ok(shoal_sort(stream, &(shoal_sort_desc){.keys = view}));
        assert_ok(shoal_reduce(
            stream, &(shoal_reduce_desc){.in = view, .out = greatest, .op = SHOAL_OP_MAX}));
        assert_ok(shoal_submit(stream, NULL));
        assert_true(host_queue_locks > locks);
        submit_copy(after.handles, keys.handles);
        host_wait();
        assert_sorted_from(after.words, before.words, counts[i]);
        uint32_t got;
        assert_ok(shoal_read(stream, greatest, &got));
        assert_int_equal(got, before.words[counts[i] - 1]);
    }
}

TEST(a_sort_in_the_applications_command_buffer_outlives_its_graph_and_runs_again)
{
    enum { COUNT = 20001 };
    host_buffer before = host_make_buffer(COUNT, TRANSFERS);
    host_buffer keys = host_make_buffer(COUNT, STORAGE | TRANSFERS);
    host_buffer after = host_make_buffer(COUNT, TRANSFERS);
    shoal_view view = wrap(keys.handles);
    shoal_graph *graph;
    assert_ok(shoal_graph_begin(stream));
    assert_ok(run_triple(view));
    assert_ok(shoal_sort(stream, &(shoal_sort_desc){.keys = view}));
    assert_ok(shoal_graph_end(stream, &graph));

    shoal_vk_token *token;
    VkCommandBuffer commands = host_begin();
    copy_buffer(commands, keys.handles, before.handles);
    assert_ok(shoal_vk_graph_record(graph, commands, &token));
    copy_buffer(commands, after.handles, keys.handles);
    host_end(commands);
    shoal_graph_destroy(graph);
    shoal_buffer_destroy(buffers[--buffer_count]);

    for (uint64_t frame = 0; frame < 3; frame++) {
        randomise(before.words, COUNT, frame);
        host_submit(commands);
        host_wait();
        for (size_t i = 0; i < COUNT; i++)
            before.words[i] = 3 * before.words[i] + 1;
        assert_sorted_from(after.words, before.words, COUNT);
    }
    assert_ok(shoal_vk_token_release(token));
    assert_int_equal(shoal_device_memory(gpu).used, 0);
}

TEST(releasing_a_token_reports_what_the_device_found)
{
    shoal_view words = make_view(2, (uint32_t[]){1, 2});
    shoal_graph *graphs[2];
    assert_ok(shoal_graph_begin(stream));
    assert_ok(shoal_graph_end(stream, &graphs[0]));
    assert_ok(shoal_graph_begin(stream));
    assert_ok(run_triple(shoal_counted(words, make_view(1, (uint32_t[]){9}))));
    assert_ok(shoal_graph_end(stream, &graphs[1]));

    shoal_vk_token *tokens[2];
    VkCommandBuffer commands = host_begin();
    for (size_t i = 0; i < LENGTH(graphs); i++) {
        assert_ok(shoal_vk_graph_record(graphs[i], commands, &tokens[i]));
        shoal_graph_destroy(graphs[i]);
    }
    host_end(commands);
    host_submit(commands);
    uint32_t got[2];
    assert_ok(shoal_read(stream, words, got));
    assert_memory_equal(got, ((uint32_t[]){4, 7}), sizeof got);
    assert_ok(shoal_vk_token_release(tokens[0]));
    assert_refused(SHOAL_ERROR_RANGE, "was 9, past the limit of 2",
                   shoal_vk_token_release(tokens[1]));
}

TEST(only_the_features_that_the_application_enabled_are_used)
{
    const shoal_env *env = shoal_device_env(gpu);
    const shoal_feature enabled[] = {SHOAL_FEATURE_I64, SHOAL_FEATURE_STORAGE_16BIT,
                                     SHOAL_FEATURE_TIMELINES, SHOAL_FEATURE_BUFFER_ADDRESSES,
                                     SHOAL_FEATURE_PUSH_DESCRIPTORS};
    const shoal_feature left_off[] = {SHOAL_FEATURE_F64,          SHOAL_FEATURE_I8,
                                      SHOAL_FEATURE_PUSH_16BIT,   SHOAL_FEATURE_SCALAR_LAYOUT,
                                      SHOAL_FEATURE_MEMORY_MODEL, SHOAL_FEATURE_ROBUST_ACCESS,
                                      SHOAL_FEATURE_CUBE_ARRAYS};
    for (size_t i = 0; i < LENGTH(enabled); i++)
        assert_int_equal(shoal_env_has(env, enabled[i]), !host_is_bare);
    for (size_t i = 0; i < LENGTH(left_off); i++)
        assert_false(shoal_env_has(env, left_off[i]));
    assert_int_equal(env->limits[SHOAL_LIMIT_SPIRV_VERSION], host_is_bare ? 0x10300 : 0x10500);

    shoal_kernel *kernel;
    shoal_kernel_desc desc = {.source = "#version 450\nlayout(local_size_x = 1) in;\n"
                                        "buffer B { double x; }; void main() { x *= 2; }"};
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "f64", shoal_kernel_create(gpu, &desc, &kernel));
}

TEST(wrappers_of_one_buffer_are_ordered_with_each_other_and_keep_to_their_ranges)
{
    host_buffer memory = host_make_buffer(67, STORAGE);
    shoal_vk_buffer tail = {memory.handles.buffer, 256, 8, STORAGE};
    shoal_view views[] = {wrap(memory.handles), wrap(tail)};
    uint64_t barriers = shoal_stream_get_stats(stream).barriers;
    for (size_t i = 0; i < 3; i++)
        assert_ok(run_triple(views[i % 2]));
    assert_int_equal(shoal_stream_get_stats(stream).barriers, barriers + 2);
    assert_ok(shoal_finish(stream));
    assert_memory_equal(memory.words + 63, ((uint32_t[]){4, 13, 13, 4}), sizeof(uint32_t[4]));
}

TEST(a_large_copy_or_fill_needs_only_the_transfer_usages)
{
    enum { WORDS = 2 << 20 };
    host_buffer from = host_make_buffer(WORDS, TRANSFERS);
    host_buffer to = host_make_buffer(WORDS, TRANSFERS);
    from.words[WORDS - 1] = 7;
    shoal_view source = wrap(from.handles);
    assert_ok(shoal_copy(stream, wrap(to.handles), source));
    assert_ok(shoal_fill(stream, source, shoal_u32(8)));
    assert_ok(shoal_finish(stream));
    assert_int_equal(to.words[WORDS - 1], 7);
    assert_int_equal(from.words[WORDS - 1], 8);
}

TEST(a_large_copy_or_fill_keeps_within_a_wrapped_buffer_that_has_no_padding)
{
    enum { WORDS = 1 << 20 | 2, SIZE = 4 * WORDS - 1 };
    host_buffer from = host_make_buffer(WORDS, TRANSFERS | STORAGE);
    host_buffer to = host_make_buffer(WORDS, TRANSFERS | STORAGE);
    from.words[WORDS - 1] = 0x04030201;
    from.handles.size = SIZE;
    shoal_buffer *odd;
    assert_ok(shoal_vk_buffer_wrap(gpu, &from.handles, NULL, &odd));
    shoal_view source = shoal_cast(shoal_buffer_view(odd), SHOAL_U8);
    shoal_view target = shoal_slice(shoal_cast(wrap(to.handles), SHOAL_U8), 1, SIZE);
    assert_ok(shoal_copy(stream, target, source));
    assert_ok(shoal_fill(stream, source, (shoal_scalar){SHOAL_U8, .u64 = 9}));
    assert_ok(shoal_finish(stream));
    shoal_buffer_destroy(odd);
    assert_int_equal(to.words[WORDS - 1] >> 8, 0x030201);
    assert_int_equal(from.words[0], 0x09090909);
    assert_int_equal(from.words[WORDS - 1], 0x04090909);
}

TEST(a_large_image_fill_needs_only_to_write_the_image)
{
    enum { SIDE = 1100 };
    VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    shoal_vk_image handles = {host_make_image(SIDE, SIDE, usage), VK_FORMAT_R8G8B8A8_UNORM, usage,
                              VK_IMAGE_LAYOUT_GENERAL};
    shoal_image_desc desc = {.width = SIDE, .height = SIDE, .uninitialized = true};
    shoal_image *image;
    assert_ok(shoal_vk_image_wrap(gpu, &handles, &desc, &image));
    assert_ok(shoal_image_fill(stream, shoal_image_level(image, 0), &(uint32_t){7}));
    assert_ok(shoal_finish(stream));
    shoal_image_destroy(image);
}

TEST(a_use_that_a_buffer_was_not_created_for_is_refused)
{
    host_buffer memory = host_make_buffer(64, STORAGE);
    shoal_view view = wrap(memory.handles);
    uint32_t words[64];
    uint64_t address;
    assert_refused(SHOAL_ERROR_INVALID, "buffer 'theirs' would be used as the source of a transfer",
                   shoal_read(stream, view, words));
    assert_refused(SHOAL_ERROR_INVALID, "destination", shoal_fill(stream, view, shoal_u32(1)));
    assert_refused(SHOAL_ERROR_INVALID, "as storage",
                   run_triple(wrap(host_make_buffer(1, TRANSFERS).handles)));
    assert_refused(host_is_bare ? SHOAL_ERROR_UNSUPPORTED : SHOAL_ERROR_INVALID, "address",
                   shoal_view_address(view, &address));
    assert_refused(SHOAL_ERROR_INVALID, "the application's",
                   shoal_buffer_resize(stream, view.buffer, 1));
    assert_ok(run_triple(view));
    assert_ok(shoal_finish(stream));
    assert_int_equal(memory.words[63], 1);
    if (!host_is_bare) {
        VkBufferUsageFlags usage = STORAGE | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
        shoal_vk_buffer addressed = host_make_buffer(4, usage).handles;
        VkBufferDeviceAddressInfo which = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                           .buffer = addressed.buffer};
        assert_ok(shoal_view_address(shoal_slice(wrap(addressed), 1, 1), &address));
        assert_int_equal(address, vkGetBufferDeviceAddress(host.device, &which) + 4);
    }
}

TEST(wrong_handles_are_refused)
{
    shoal_device *device;
    shoal_vk_device wrong = host;
    wrong.queue_family = 15;
    assert_refused(SHOAL_ERROR_INVALID, "family 15", shoal_vk_device_adopt(&wrong, NULL, &device));
    wrong.api_version = 0;
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "1_1", shoal_vk_device_adopt(&wrong, NULL, &device));
    wrong.queue = VK_NULL_HANDLE;
    assert_refused(SHOAL_ERROR_INVALID, "`queue`", shoal_vk_device_adopt(&wrong, NULL, &device));

    shoal_buffer *buffer;
    VkBuffer small = host_make_buffer(8, STORAGE).handles.buffer;
    assert_refused(SHOAL_ERROR_INVALID, "multiple of 256",
                   shoal_vk_buffer_wrap(gpu, &(shoal_vk_buffer){small, 4, 4}, NULL, &buffer));
    assert_refused(
        SHOAL_ERROR_RANGE, "pass the end",
        shoal_vk_buffer_wrap(gpu, &(shoal_vk_buffer){small, 0, VK_WHOLE_SIZE}, NULL, &buffer));
    assert_refused(SHOAL_ERROR_INVALID, "no whole number of u32",
                   shoal_vk_buffer_wrap(gpu, &(shoal_vk_buffer){small, 0, 6},
                                        &(shoal_buffer_desc){.type = SHOAL_U32}, &buffer));

    shoal_image *image;
    shoal_image_desc desc = {.width = 1};
    shoal_vk_image handles = {host_make_image(1, 1, VK_IMAGE_USAGE_SAMPLED_BIT),
                              VK_FORMAT_R8G8B8A8_UNORM};
    assert_refused(SHOAL_ERROR_INVALID, "`layout`",
                   shoal_vk_image_wrap(gpu, &handles, &desc, &image));
    handles.format = VK_FORMAT_BC7_UNORM_BLOCK;
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "VkFormat",
                   shoal_vk_image_wrap(gpu, &handles, &desc, &image));
}

static shoal_image *wrap_new_image(shoal_vk_image *handles, VkImageUsageFlags usage,
                                   VkImageLayout layout)
{
    shoal_image *image;
    *handles =
        (shoal_vk_image){host_make_image(2, 1, usage), VK_FORMAT_R8G8B8A8_UNORM, usage, layout};
    shoal_image_desc desc = {"frame", .width = 2, .uninitialized = true};
    assert_ok(shoal_vk_image_wrap(gpu, handles, &desc, &image));
    return image;
}

static const VkBufferImageCopy two_texels = {
    .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {2, 1, 1}};

TEST(wrapped_images_are_found_and_left_in_the_applications_layouts)
{
    shoal_vk_image in;
    shoal_vk_image out;
    shoal_image *source =
        wrap_new_image(&in, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                       VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    shoal_image *target =
        wrap_new_image(&out, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
                       VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    shoal_kernel *invert =
        make_kernel("#version 450\nlayout(local_size_x = 2) in;\n"
                    "uniform sampler2D source; layout(rgba8) writeonly uniform image2D target;\n"
                    "void main() { ivec2 at = ivec2(gl_GlobalInvocationID);\n"
                    "    imageStore(target, at, 1.0 - texelFetch(source, at, 0)); }");
    shoal_arg args[] = {shoal_arg_image("source", source), shoal_arg_image("target", target)};
    shoal_launch launch = {.groups = {1}, .args = args, .arg_count = 2};
    shoal_graph *graph;
    assert_ok(shoal_graph_begin(stream));
    assert_ok(shoal_dispatch(stream, invert, &launch));
    assert_ok(shoal_graph_end(stream, &graph));

    host_buffer texels = host_make_buffer(2, TRANSFERS);
    memcpy(texels.words, (uint32_t[]){0x01020304, 0xf0e0d0c0}, sizeof(uint32_t[2]));
    shoal_vk_token *token;
    VkCommandBuffer commands = host_begin();
    vkCmdCopyBufferToImage(commands, texels.handles.buffer, in.image, in.layout, 1, &two_texels);
    assert_ok(shoal_vk_graph_record(graph, commands, &token));
    vkCmdCopyImageToBuffer(commands, out.image, out.layout, texels.handles.buffer, 1, &two_texels);
    host_end(commands);
    host_submit(commands);
    host_wait();
    assert_memory_equal(texels.words, ((uint32_t[]){~0x01020304U, ~0xf0e0d0c0U}),
                        sizeof(uint32_t[2]));
    assert_ok(shoal_vk_token_release(token));

    uint32_t got[2];
    assert_ok(shoal_image_fill(stream, shoal_image_level(source, 0), &(uint32_t){7}));
    assert_ok(shoal_dispatch(stream, invert, &launch));
    assert_ok(shoal_image_read(stream, shoal_image_level(target, 0), got, sizeof got, 0));
    assert_int_equal(got[1], ~7U);
    args[0].image.image = target;
    assert_refused(SHOAL_ERROR_INVALID, "image 'frame' would be used as a sampled image",
                   shoal_dispatch(stream, invert, &launch));
    shoal_graph_destroy(graph);
    shoal_kernel_release(invert);
    shoal_image_destroy(source);
    shoal_image_destroy(target);
}

TEST(timeline_semaphores_hold_work_back_and_tell_when_it_is_done)
{
    if (host_is_bare) {
        VkSemaphore unused = (VkSemaphore)1;
        assert_refused(SHOAL_ERROR_UNSUPPORTED, "timelines", shoal_vk_wait(stream, unused, 1));
        return;
    }
    VkSemaphore ready = host_make_timeline();
    VkSemaphore done = host_make_timeline();
    host_buffer memory = host_make_buffer(1, STORAGE);
    assert_ok(shoal_vk_wait(stream, ready, 5));
    assert_ok(run_triple(wrap(memory.handles)));
    assert_ok(shoal_vk_signal(stream, done, 2));

    VkSemaphoreWaitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                .pSemaphores = &done, .pValues = &(uint64_t){2}};
    assert_int_equal(vkWaitSemaphores(host.device, &wait, 50000000), VK_TIMEOUT);
    assert_int_equal(memory.words[0], 0);
    memory.words[0] = 10;
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = ready,
                                    .value = 5};
    assert_vk(vkSignalSemaphore(host.device, &signal));
    assert_vk(vkWaitSemaphores(host.device, &wait, UINT64_MAX));
    assert_int_equal(memory.words[0], 31);
}

TEST(our_buffers_and_images_serve_the_applications_commands)
{
    shoal_image *image;
    shoal_image_desc desc = {.format = SHOAL_R32_UINT, .width = 2, .data = (uint32_t[]){5, 6}};
    assert_ok(shoal_image_create(gpu, &desc, &image));
    (void)make_view(3, NULL);
    shoal_view ours = make_view(2, NULL);
    shoal_vk_image texels;
    shoal_vk_buffer words;
    assert_ok(shoal_vk_image_get(image, &texels));
    assert_ok(shoal_vk_buffer_get(ours.buffer, &words));
    assert_int_equal(texels.format, VK_FORMAT_R32_UINT);
    assert_int_equal(words.size, 8);

    VkBufferImageCopy region = two_texels;
    region.bufferOffset = words.offset;
    VkCommandBuffer commands = host_begin();
    vkCmdCopyImageToBuffer(commands, texels.image, texels.layout, words.buffer, 1, &region);
    host_end(commands);
    host_submit(commands);
    uint32_t got[2];
    assert_ok(shoal_write(stream, ours, &(uint32_t){9}, sizeof *got));
    assert_ok(shoal_read(stream, ours, got));
    assert_memory_equal(got, ((uint32_t[]){9, 6}), sizeof got);
    shoal_image_destroy(image);
}

static void bind_words(VkCommandBuffer commands, const shoal_vk_pipeline *pipeline,
                       VkDescriptorPool pool, VkBuffer buffer)
{
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo =
                                      &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}};
    VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_COMPUTE;
    vkCmdBindPipeline(commands, point, pipeline->pipeline);
    if (pipeline->push_descriptors) {
        PFN_vkVoidFunction push = vkGetDeviceProcAddr(host.device, "vkCmdPushDescriptorSetKHR");
        ((PFN_vkCmdPushDescriptorSetKHR)push)(commands, point, pipeline->layout, 0, 1, &write);
        return;
    }
    VkDescriptorSetAllocateInfo request = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                           pool, 1, &pipeline->set_layout};
    assert_vk(vkAllocateDescriptorSets(host.device, &request, &write.dstSet));
    vkUpdateDescriptorSets(host.device, 1, &write, 0, NULL);
    vkCmdBindDescriptorSets(commands, point, pipeline->layout, 0, 1, &write.dstSet, 0, NULL);
}

TEST(our_pipeline_runs_in_the_applications_own_dispatch)
{
    shoal_vk_pipeline pipeline;
    assert_ok(shoal_vk_pipeline_get(triple, &pipeline));
    assert_false(pipeline.reports);
    VkDescriptorPool pool;
    VkDescriptorPoolCreateInfo create = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    assert_vk(vkCreateDescriptorPool(host.device, &create, NULL, &pool));
    host_buffer memory = host_make_buffer(64, STORAGE);
    memory.words[63] = 4;
    VkCommandBuffer commands = host_begin();
    bind_words(commands, &pipeline, pool, memory.handles.buffer);
    vkCmdDispatch(commands, 1, 1, 1);
    host_end(commands);
    host_submit(commands);
    host_wait();
    assert_int_equal(memory.words[63], 13);
    vkDestroyDescriptorPool(host.device, pool, NULL);
}

TEST(a_device_that_we_hand_out_says_what_it_has_enabled)
{
    shoal_device *again;
    assert_ok(shoal_vk_device_adopt(&host, NULL, &again));
    assert_memory_equal(shoal_device_env(again), shoal_device_env(gpu), sizeof(shoal_env));
    shoal_device_close(again);
}

#define ADOPTED(name) cmocka_unit_test_setup_teardown(name, adopt, finish)
#define LENT(name)                                 \
    {                                              \
#name "_on_our_device", name, lend, finish \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        ADOPTED(an_application_sorts_its_own_buffer_in_place_between_its_own_submissions),
        ADOPTED(a_sort_in_the_applications_command_buffer_outlives_its_graph_and_runs_again),
        ADOPTED(releasing_a_token_reports_what_the_device_found),
        ADOPTED(only_the_features_that_the_application_enabled_are_used),
        ADOPTED(wrappers_of_one_buffer_are_ordered_with_each_other_and_keep_to_their_ranges),
        ADOPTED(a_large_copy_or_fill_needs_only_the_transfer_usages),
        ADOPTED(a_large_copy_or_fill_keeps_within_a_wrapped_buffer_that_has_no_padding),
        ADOPTED(a_large_image_fill_needs_only_to_write_the_image),
        ADOPTED(a_use_that_a_buffer_was_not_created_for_is_refused),
        ADOPTED(wrong_handles_are_refused),
        ADOPTED(wrapped_images_are_found_and_left_in_the_applications_layouts),
        ADOPTED(timeline_semaphores_hold_work_back_and_tell_when_it_is_done),
        ADOPTED(our_buffers_and_images_serve_the_applications_commands),
        ADOPTED(our_pipeline_runs_in_the_applications_own_dispatch),
        LENT(our_buffers_and_images_serve_the_applications_commands),
        LENT(our_pipeline_runs_in_the_applications_own_dispatch),
        LENT(a_device_that_we_hand_out_says_what_it_has_enabled),
    };
    return cmocka_run_group_tests(tests, host_setup, host_teardown);
}
