/* Loading Vulkan, and the instance. */
#include "backend/vulkan/vulkan.h"

#include <volk.c> // NOLINT(bugprone-suspicious-include): volk is distributed as this one file

static const char *const VALIDATION_LAYER = "VK_LAYER_KHRONOS_validation";

static pthread_mutex_t volk_lock = PTHREAD_MUTEX_INITIALIZER;

shoal_status vk_check(VkResult result, const char *call)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return fail(SHOAL_ERROR_HOST_MEMORY, "the driver is out of host memory in %s", call);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_MEMORY_MAP_FAILED:
        return fail(SHOAL_ERROR_DEVICE_MEMORY, "the device is out of memory in %s", call);
    case VK_ERROR_DEVICE_LOST:
        return fail(SHOAL_ERROR_DEVICE_LOST, "%s gave VK_ERROR_DEVICE_LOST", call);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return fail(SHOAL_ERROR_NO_DEVICE, "no Vulkan driver is installed");
    case VK_ERROR_LAYER_NOT_PRESENT:
        return fail(SHOAL_ERROR_UNSUPPORTED, "validation needs the layer %s", VALIDATION_LAYER);
    default:
        return result >= VK_SUCCESS
                   ? SHOAL_OK
                   : fail(SHOAL_ERROR_DRIVER, "%s failed with VkResult %d", call, (int)result);
    }
}

static shoal_status load_loader(uint32_t *version)
{
    static bool loaded;
    pthread_mutex_lock(&volk_lock);
    loaded = loaded || volkInitialize() == VK_SUCCESS;
    *version = loaded ? volkGetInstanceVersion() : 0;
    pthread_mutex_unlock(&volk_lock);
    if (*version == 0)
        return fail(SHOAL_ERROR_NO_DEVICE, "the Vulkan loader, libvulkan.so.1, is not installed");
    if (*version < VK_API_VERSION_1_1)
        return fail(SHOAL_ERROR_NO_DEVICE, "the Vulkan loader is older than version 1.1");
    return SHOAL_OK;
}

void vk_load_device_functions(const vk_driver *driver, backend_device *device)
{
    struct VolkDeviceTable *vk = &device->vk;
    pthread_mutex_lock(&volk_lock);
    vkGetDeviceProcAddr = driver->vkGetDeviceProcAddr;
    volkLoadDeviceTable(vk, device->handle);
    pthread_mutex_unlock(&volk_lock);
    if (device->adapter->version < VK_API_VERSION_1_2) {
        vk->vkGetBufferDeviceAddress = vk->vkGetBufferDeviceAddressKHR;
        vk->vkGetSemaphoreCounterValue = vk->vkGetSemaphoreCounterValueKHR;
        vk->vkWaitSemaphores = vk->vkWaitSemaphoresKHR;
    }
}

static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                 VkDebugUtilsMessageTypeFlagsEXT types,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                 void *user)
{
    (void)severity;
    const vk_driver *driver = user;
    /* Older layers advise against every copy in the GENERAL layout, which images keep by design. */
    if (types != VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT ||
        !strstr(data->pMessage, "_OPTIMAL instead of GENERAL"))
        driver->debug(driver->debug_user, data->pMessage);
    return VK_FALSE;
}

static void load_instance_functions(vk_driver *driver, PFN_vkGetInstanceProcAddr find)
{
    driver->vkGetInstanceProcAddr = find;
#define X(name) driver->name = (PFN_##name)find(driver->instance, #name);
    VK_INSTANCE_FUNCTIONS(X)
#undef X
}

static shoal_status find_label_extension(vk_driver *driver)
{
    static const char call[] = "vkEnumerateInstanceExtensionProperties";
    uint32_t count = 0;
    TRY(vk_check(vkEnumerateInstanceExtensionProperties(NULL, &count, NULL), call));
    VkExtensionProperties *all = arena_new_array(&driver->memory, VkExtensionProperties, count);
    if (!all)
        return fail_no_memory();
    TRY(vk_check(vkEnumerateInstanceExtensionProperties(NULL, &count, all), call));
    for (uint32_t i = 0; i < count; i++)
        driver->has_labels |= strcmp(all[i].extensionName, VK_EXT_DEBUG_UTILS_EXTENSION_NAME) == 0;
    return SHOAL_OK;
}

static shoal_status create_instance(vk_driver *driver)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Shoal",
                                     .apiVersion = driver->version};
    VkInstanceCreateInfo create = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pApplicationInfo = &application};

    static const char *const debug_extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                                   VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    VkValidationFeatureEnableEXT hazards =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT validation = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                          .enabledValidationFeatureCount = 1,
                                          .pEnabledValidationFeatures = &hazards};
    TRY(find_label_extension(driver));
    create.enabledExtensionCount = driver->has_labels;
    create.ppEnabledExtensionNames = debug_extensions;
    if (driver->debug) {
        create.pNext = &validation;
        create.enabledLayerCount = 1;
        create.ppEnabledLayerNames = &VALIDATION_LAYER;
        create.enabledExtensionCount = COUNT_OF(debug_extensions);
    }
    VkInstance instance;
    TRY(vk_check(vkCreateInstance(&create, NULL, &instance), "vkCreateInstance"));
    driver->instance = instance;
    load_instance_functions(driver, vkGetInstanceProcAddr);

    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = on_message, .pUserData = driver};
    if (driver->debug)
        VK_TRY(*driver, vkCreateDebugUtilsMessengerEXT, instance, &messenger, NULL,
               &driver->messenger);
    return SHOAL_OK;
}

static shoal_status list_adapters(vk_driver *driver)
{
    uint32_t count = 0;
    VkResult result = driver->vkEnumeratePhysicalDevices(driver->instance, &count, NULL);
    /* The loader gives this error where drivers are installed but none finds its hardware. */
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && count == 0))
        return fail(SHOAL_ERROR_NO_DEVICE, "no installed Vulkan driver found a device");
    TRY(vk_check(result, "vkEnumeratePhysicalDevices"));

    VkPhysicalDevice *handles = arena_new_array(&driver->memory, VkPhysicalDevice, count);
    shoal_device_info *infos = arena_new_array(&driver->memory, shoal_device_info, count);
    driver->adapters = arena_new_array(&driver->memory, vk_adapter, count);
    if (!handles || !infos || !driver->adapters)
        return fail_no_memory();
    VK_TRY(*driver, vkEnumeratePhysicalDevices, driver->instance, &count, handles);

    backend_driver *base = &driver->base;
    *base = (backend_driver){.devices = infos, .problems = ""};
    for (uint32_t i = 0; i < count && base->problems; i++) {
        vk_adapter *adapter = &driver->adapters[base->device_count];
        shoal_status status = vk_adapter_describe(driver, handles[i], adapter);
        if (status == SHOAL_ERROR_HOST_MEMORY)
            return status;
        adapter->info.index = (uint32_t)base->device_count;
        if (status == SHOAL_OK)
            infos[base->device_count++] = adapter->info;
        else
            base->problems =
                arena_printf(&driver->memory, "%svulkan: %s\n", base->problems, shoal_last_error());
    }
    return base->problems ? SHOAL_OK : fail_no_memory();
}

shoal_status vk_connect(const shoal_device_desc *desc, backend_driver **result)
{
    uint32_t version;
    TRY(load_loader(&version));
    vk_driver *driver = calloc(1, sizeof *driver);
    if (!driver)
        return fail_no_memory();
    driver->version = (uint32_t)min_u64(version, VK_API_VERSION_1_3);
    driver->debug = desc->debug;
    driver->debug_user = desc->debug_user;

    shoal_status status = create_instance(driver);
    if (status == SHOAL_OK)
        status = list_adapters(driver);
    if (status == SHOAL_OK)
        *result = &driver->base;
    else
        vk_disconnect(&driver->base);
    return status;
}

static shoal_status describe_adopted(vk_driver *driver)
{
    const shoal_vk_device *handles = &driver->adopted;
    uint32_t loader_version;
    if (driver->version < VK_API_VERSION_1_1)
        return fail(SHOAL_ERROR_UNSUPPORTED, "`api_version` must be VK_API_VERSION_1_1 or later");
    if (!handles->get_instance_proc_addr)
        TRY(load_loader(&loader_version));
    load_instance_functions(driver, handles->get_instance_proc_addr
                                        ? handles->get_instance_proc_addr
                                        : vkGetInstanceProcAddr);
    if (!(driver->adapters = arena_new(&driver->memory, vk_adapter)))
        return fail_no_memory();
    driver->base = (backend_driver){&driver->adapters->info, 1, ""};
    return vk_adapter_describe(driver, handles->physical_device, driver->adapters);
}

shoal_status vk_adopt(const shoal_vk_device *handles, backend_driver **result)
{
    vk_driver *driver = calloc(1, sizeof *driver);
    if (!driver)
        return fail_no_memory();
    driver->adopted = *handles;
    driver->instance = handles->instance;
    driver->version = (uint32_t)min_u64(handles->api_version, VK_API_VERSION_1_3);
    shoal_status status = describe_adopted(driver);
    if (status == SHOAL_OK)
        *result = &driver->base;
    else
        vk_disconnect(&driver->base);
    return status;
}

void vk_disconnect(backend_driver *base)
{
    vk_driver *driver = CONTAINER_OF(base, vk_driver, base);
    if (driver->messenger)
        driver->vkDestroyDebugUtilsMessengerEXT(driver->instance, driver->messenger, NULL);
    if (driver->vkDestroyInstance && !driver->adopted.device)
        driver->vkDestroyInstance(driver->instance, NULL);
    arena_free(&driver->memory);
    free(driver);
}
