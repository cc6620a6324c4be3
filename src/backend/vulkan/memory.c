/* Blocks of memory, each with one buffer over the whole of it. */
#include "backend/vulkan/vulkan.h"

#include <sys/mman.h>

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    MAPPED = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = MAPPED | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
    UNIFIED = LOCAL | CACHED,
    NO_TYPE = -1
};

/* What to ask for, and what to settle for when that is missing or full. The specification
 * guarantees that a buffer can have LOCAL memory, and MAPPED memory. */
static const VkMemoryPropertyFlags choices[][2] = {
    [MEMORY_DEVICE] = {LOCAL, LOCAL},
    [MEMORY_WINDOW] = {LOCAL | MAPPED, LOCAL},
    [MEMORY_UPLOAD] = {LOCAL | MAPPED, MAPPED},
    [MEMORY_HOST] = {CACHED, MAPPED},
};

/* Drivers list types so that the first with the wanted properties is the best. */
static int find_type(const vk_adapter *adapter, uint32_t allowed, VkMemoryPropertyFlags wanted)
{
    for (uint32_t i = 0; i < adapter->memory.memoryTypeCount; i++)
        if (allowed >> i & 1 && (adapter->memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return (int)i;
    return NO_TYPE;
}

bool vk_memory_is_unified(const vk_adapter *adapter)
{
    return adapter->info.kind != SHOAL_DEVICE_DISCRETE &&
           find_type(adapter, UINT32_MAX, UNIFIED) != NO_TYPE;
}

shoal_status vk_allocate(backend_device *device, const VkMemoryRequirements *needs,
                         VkMemoryPropertyFlags wanted, const void *chain, vk_memory *memory)
{
    const VkPhysicalDeviceMemoryProperties *all = &device->adapter->memory;
    int type = find_type(device->adapter, needs->memoryTypeBits, wanted);
    if (type == NO_TYPE || needs->size > all->memoryHeaps[all->memoryTypes[type].heapIndex].size)
        return fail(SHOAL_ERROR_DEVICE_MEMORY, "the device has no heap that is large enough");

    VkMemoryAllocateInfo request = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .pNext = chain,
                                    .allocationSize = needs->size,
                                    .memoryTypeIndex = (uint32_t)type};
    VkDeviceMemory handle;
    VK_TRY(device->vk, vkAllocateMemory, device->handle, &request, NULL, &handle);
    memory->handle = handle;
    memory->type = (uint32_t)type;
    return SHOAL_OK;
}

uint64_t vk_buffer_address(backend_device *device, const vk_memory *memory)
{
    VkBufferDeviceAddressInfo which = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = memory->buffer};
    bool has_one = device->enabled.address.bufferDeviceAddress &&
                   memory->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    return has_one ? device->vk.vkGetBufferDeviceAddress(device->handle, &which) : 0;
}

static shoal_status create_memory(backend_device *device, memory_kind kind, vk_memory *memory)
{
    bool addressed = device->enabled.address.bufferDeviceAddress;
    VkBufferCreateInfo create = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = memory->base.size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (addressed ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0)};
    VkBuffer buffer;
    VK_TRY(device->vk, vkCreateBuffer, device->handle, &create, NULL, &buffer);
    memory->buffer = buffer;
    memory->usage = create.usage;
    VkMemoryRequirements needs;
    device->vk.vkGetBufferMemoryRequirements(device->handle, buffer, &needs);

    bool unified = shoal_env_has(&device->env, SHOAL_FEATURE_UNIFIED_MEMORY);
    VkMemoryPropertyFlags wanted = unified ? UNIFIED : choices[kind][0];
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const void *chain = addressed ? &flags : NULL;
    shoal_status status = vk_allocate(device, &needs, wanted, chain, memory);
    /* A software device's memory has to stay mapped, since host tasks run on it. */
    bool may_settle = !unified || device->adapter->info.kind != SHOAL_DEVICE_SOFTWARE;
    if (status == SHOAL_ERROR_DEVICE_MEMORY && may_settle && wanted != choices[kind][1]) {
        wanted = choices[kind][1];
        status = vk_allocate(device, &needs, wanted, chain, memory);
    }
    TRY(status);
    VK_TRY(device->vk, vkBindBufferMemory, device->handle, buffer, memory->handle, 0);

    void *host = NULL;
    if (wanted & MAPPED)
        VK_TRY(device->vk, vkMapMemory, device->handle, memory->handle, 0, VK_WHOLE_SIZE, 0, &host);
    /* Some builds of Mesa 25.0's software driver pass on a failed mmap() as a success. */
    if (host == MAP_FAILED)
        return fail(SHOAL_ERROR_DRIVER,
                    "the driver could not map its memory; it may need XDG_RUNTIME_DIR to be set");
    memory->base.host = host;
    memory->base.uncached = (wanted & CACHED) != CACHED;
    memory->base.address = vk_buffer_address(device, memory);
    return SHOAL_OK;
}

shoal_status vk_memory_create(backend_device *device, memory_kind kind, uint64_t size,
                              backend_memory **result)
{
    vk_memory *memory = calloc(1, sizeof *memory);
    if (!memory)
        return fail_no_memory();
    memory->base.size = size;
    shoal_status status = create_memory(device, kind, memory);
    if (status == SHOAL_OK)
        *result = &memory->base;
    else
        vk_memory_destroy(device, &memory->base);
    return error_context(status, "allocating %" PRIu64 " bytes", size);
}

void vk_memory_destroy(backend_device *device, backend_memory *base)
{
    vk_memory *memory = CONTAINER_OF(base, vk_memory, base);
    if (!memory->foreign)
        device->vk.vkDestroyBuffer(device->handle, memory->buffer, NULL);
    device->vk.vkFreeMemory(device->handle, memory->handle, NULL);
    free(memory);
}
