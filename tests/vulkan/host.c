#include "host.h"

#include <stdio.h>

shoal_vk_device host;
bool host_is_bare;
unsigned host_queue_locks;

static shoal_vk_device own;
static VkDebugUtilsMessengerEXT messenger;
static int messages;
static bool queue_is_locked;

static VkCommandPool pool;
static struct made {
    VkBuffer buffer;
    VkImage image;
    VkDeviceMemory memory;
    VkSemaphore semaphore;
} made[32];
static size_t made_count;

static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                 VkDebugUtilsMessageTypeFlagsEXT types,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                 void *user)
{
    (void)severity;
    (void)types;
    (void)user;
    (void)fprintf(stderr, "driver: %s\n", data->pMessage);
    messages++;
    return VK_FALSE;
}

static bool variable_is(const char *name, const char *value)
{
    const char *setting = getenv(name);
    return setting && strcmp(setting, value) == 0;
}

#define FIND(name) ((PFN_##name)vkGetInstanceProcAddr(own.instance, #name))

static void create_instance(bool validate)
{
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    VkValidationFeatureEnableEXT hazards =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT validation = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                          .enabledValidationFeatureCount = 1,
                                          .pEnabledValidationFeatures = &hazards};
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = own.api_version};
    VkInstanceCreateInfo create = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pNext = validate ? &validation : NULL,
                                   .pApplicationInfo = &application,
                                   .enabledLayerCount = validate,
                                   .ppEnabledLayerNames = &layer,
                                   .enabledExtensionCount = validate ? LENGTH(extensions) : 0,
                                   .ppEnabledExtensionNames = extensions};
    assert_vk(vkCreateInstance(&create, NULL, &own.instance));

    VkDebugUtilsMessengerCreateInfoEXT listen = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_message};
    if (validate)
        assert_vk(FIND(vkCreateDebugUtilsMessengerEXT)(own.instance, &listen, NULL, &messenger));
}

static void lock_queue(void *user)
{
    assert_false(*(bool *)user);
    *(bool *)user = true;
    host_queue_locks++;
}

static void unlock_queue(void *user)
{
    assert_true(*(bool *)user);
    *(bool *)user = false;
}

/* A few features, each enabled in another of the ways that Vulkan has. */
static void create_device(void)
{
    static VkPhysicalDeviceVulkan12Features version = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = VK_TRUE,
        .bufferDeviceAddress = VK_TRUE};
    static VkPhysicalDevice16BitStorageFeatures single = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, &version,
        .storageBuffer16BitAccess = VK_TRUE, .uniformAndStorageBuffer16BitAccess = VK_TRUE};
    static const VkPhysicalDeviceFeatures core = {.robustBufferAccess = VK_TRUE,
                                                  .shaderInt64 = VK_TRUE};
    static const char *const extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
    static const float priority = 1;
    static const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                  .queueCount = 1, .pQueuePriorities = &priority};
    static VkDeviceCreateInfo create = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    if (!host_is_bare) {
        create.pNext = &single;
        create.pEnabledFeatures = &core;
        create.enabledExtensionCount = 1;
        create.ppEnabledExtensionNames = &extension;
        own.get_instance_proc_addr = vkGetInstanceProcAddr;
    }
    uint32_t count = 1;
    assert_true(vkEnumeratePhysicalDevices(own.instance, &count, &own.physical_device) >= 0);
    assert_int_equal(count, 1);
    assert_vk(vkCreateDevice(own.physical_device, &create, NULL, &own.device));
    vkGetDeviceQueue(own.device, 0, 0, &own.queue);
    own.create_info = &create;
}

int host_setup(void **state)
{
    (void)state;
    host_is_bare = variable_is("SHOAL_TEST_PROFILE", "floor");
    own = (shoal_vk_device){.api_version = host_is_bare ? VK_API_VERSION_1_1 : VK_API_VERSION_1_2,
                            .lock_queue = lock_queue,
                            .unlock_queue = unlock_queue,
                            .queue_user = &queue_is_locked};
    create_instance(!variable_is("SHOAL_TEST_VALIDATE", "0"));
    create_device();
    host = own;
    return 0;
}

int host_teardown(void **state)
{
    (void)state;
    /* Validation reports here whatever Shoal has left behind on the device. */
    vkDestroyDevice(own.device, NULL);
    if (messenger)
        FIND(vkDestroyDebugUtilsMessengerEXT)(own.instance, messenger, NULL);
    vkDestroyInstance(own.instance, NULL);
    if (messages)
        exit(EXIT_FAILURE);
    return 0;
}

int host_test_teardown(void **state)
{
    (void)state;
    host_wait();
    while (made_count) {
        const struct made *last = &made[--made_count];
        vkDestroyBuffer(host.device, last->buffer, NULL);
        vkDestroyImage(host.device, last->image, NULL);
        vkFreeMemory(host.device, last->memory, NULL);
        vkDestroySemaphore(host.device, last->semaphore, NULL);
    }
    vkDestroyCommandPool(host.device, pool, NULL);
    pool = VK_NULL_HANDLE;
    host = own;
    int heard = messages;
    messages = 0;
    return heard ? -1 : 0;
}

void host_switch(const shoal_vk_device *handles)
{
    host = *handles;
}

static struct made *next_made(void)
{
    assert_true(made_count < LENGTH(made));
    made[made_count] = (struct made){0};
    return &made[made_count++];
}

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags wanted,
                               bool addressed)
{
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(host.physical_device, &all);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || ~all.memoryTypes[type].propertyFlags & wanted)
        assert_true(++type < all.memoryTypeCount);
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo request = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    addressed ? &flags : NULL, needs.size, type};
    VkDeviceMemory memory;
    assert_vk(vkAllocateMemory(host.device, &request, NULL, &memory));
    return memory;
}

host_buffer host_make_buffer(uint64_t words, VkBufferUsageFlags usage)
{
    struct made *item = next_made();
    VkBufferCreateInfo create = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = words * sizeof(uint32_t), .usage = usage};
    assert_vk(vkCreateBuffer(host.device, &create, NULL, &item->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(host.device, item->buffer, &needs);
    item->memory =
        allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                 usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    assert_vk(vkBindBufferMemory(host.device, item->buffer, item->memory, 0));
    void *mapped;
    assert_vk(vkMapMemory(host.device, item->memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    return (host_buffer){{item->buffer, 0, create.size, usage}, memset(mapped, 0, create.size)};
}

VkImage host_make_image(uint32_t width, uint32_t height, VkImageUsageFlags usage)
{
    struct made *item = next_made();
    VkImageCreateInfo create = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                .imageType = VK_IMAGE_TYPE_2D,
                                .format = VK_FORMAT_R8G8B8A8_UNORM,
                                .extent = {width, height, 1},
                                .mipLevels = 1,
                                .arrayLayers = 1,
                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                .usage = usage};
    assert_vk(vkCreateImage(host.device, &create, NULL, &item->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(host.device, item->image, &needs);
    item->memory = allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, false);
    assert_vk(vkBindImageMemory(host.device, item->image, item->memory, 0));
    return item->image;
}

VkSemaphore host_make_timeline(void)
{
    struct made *item = next_made();
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo create = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    assert_vk(vkCreateSemaphore(host.device, &create, NULL, &item->semaphore));
    return item->semaphore;
}

VkCommandBuffer host_begin(void)
{
    VkCommandPoolCreateInfo create = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                      .queueFamilyIndex = host.queue_family};
    if (!pool)
        assert_vk(vkCreateCommandPool(host.device, &create, NULL, &pool));
    VkCommandBufferAllocateInfo request = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool, .commandBufferCount = 1};
    VkCommandBuffer commands;
    assert_vk(vkAllocateCommandBuffers(host.device, &request, &commands));
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    assert_vk(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void host_end(VkCommandBuffer commands)
{
    VkMemoryBarrier visible = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &visible, 0, NULL, 0, NULL);
    assert_vk(vkEndCommandBuffer(commands));
}

void host_submit(VkCommandBuffer commands)
{
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    host.lock_queue(host.queue_user);
    assert_vk(vkQueueSubmit(host.queue, 1, &submit, VK_NULL_HANDLE));
    host.unlock_queue(host.queue_user);
}

void host_wait(void)
{
    assert_vk(vkQueueWaitIdle(host.queue));
}
