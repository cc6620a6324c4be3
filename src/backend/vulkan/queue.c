/* Submitting and waiting, by a timeline semaphore or else by a ring of fences. */
#include "backend/vulkan/vulkan.h"

shoal_status vk_queue_init(backend_device *device)
{
    device->queue_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device->queue = device->driver->adopted.queue;
    if (!device->queue)
        device->vk.vkGetDeviceQueue(device->handle, device->adapter->queue_family, 0,
                                    &device->queue);
    for (size_t i = 0; i < BACKEND_MAX_IN_FLIGHT; i++)
        device->fences[i].lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    if (!device->enabled.timeline.timelineSemaphore)
        return SHOAL_OK;

    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo create = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VkSemaphore timeline;
    VK_TRY(device->vk, vkCreateSemaphore, device->handle, &create, NULL, &timeline);
    device->timeline = timeline;
    return SHOAL_OK;
}

void vk_queue_destroy(backend_device *device)
{
    device->vk.vkDestroySemaphore(device->handle, device->timeline, NULL);
    pthread_mutex_destroy(&device->queue_lock);
    for (size_t i = 0; i < BACKEND_MAX_IN_FLIGHT; i++) {
        device->vk.vkDestroyFence(device->handle, device->fences[i].fence, NULL);
        pthread_rwlock_destroy(&device->fences[i].lock);
    }
}

void vk_lock_queue(void *user)
{
    backend_device *device = user;
    const shoal_vk_device *adopted = &device->driver->adopted;
    if (adopted->lock_queue)
        adopted->lock_queue(adopted->queue_user);
    else
        pthread_mutex_lock(&device->queue_lock);
}

void vk_unlock_queue(void *user)
{
    backend_device *device = user;
    const shoal_vk_device *adopted = &device->driver->adopted;
    if (adopted->unlock_queue)
        adopted->unlock_queue(adopted->queue_user);
    else
        pthread_mutex_unlock(&device->queue_lock);
}

static shoal_status submit_to_queue(backend_device *device, const VkSubmitInfo *submit,
                                    VkFence fence)
{
    vk_lock_queue(device);
    VkResult result = device->vk.vkQueueSubmit(device->queue, 1, submit, fence);
    vk_unlock_queue(device);
    return vk_check(result, "vkQueueSubmit");
}

/* With vkQueueSubmit(), a signal follows all earlier commands and a wait holds back all later ones,
 * so neither needs a command buffer. */
shoal_status vk_submit_semaphore(backend_device *device, VkSemaphore timeline, uint64_t value,
                                 bool signal)
{
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, .waitSemaphoreValueCount = !signal,
        .pWaitSemaphoreValues = &value, .signalSemaphoreValueCount = signal,
        .pSignalSemaphoreValues = &value};
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .pNext = &values,
                           .waitSemaphoreCount = !signal, .pWaitSemaphores = &timeline,
                           .pWaitDstStageMask = &stages,  .signalSemaphoreCount = signal,
                           .pSignalSemaphores = &timeline};
    return submit_to_queue(device, &submit, VK_NULL_HANDLE);
}

static shoal_status submit_with_fence(backend_device *device, const VkSubmitInfo *submit,
                                      vk_fence_slot *slot)
{
    if (slot->fence) {
        VK_TRY(device->vk, vkResetFences, device->handle, 1, &slot->fence);
    } else {
        VkFenceCreateInfo create = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        VkFence fence;
        VK_TRY(device->vk, vkCreateFence, device->handle, &create, NULL, &fence);
        slot->fence = fence;
    }
    return submit_to_queue(device, submit, slot->fence);
}

shoal_status vk_submit(backend_device *device, backend_recording *recording, uint64_t serial)
{
    VkCommandBuffer commands = vk_recording_commands(recording);
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    if (!device->timeline) {
        vk_fence_slot *slot = &device->fences[serial % BACKEND_MAX_IN_FLIGHT];
        pthread_rwlock_wrlock(&slot->lock);
        slot->serial = serial;
        shoal_status status = submit_with_fence(device, &submit, slot);
        pthread_rwlock_unlock(&slot->lock);
        return status;
    }

    VkTimelineSemaphoreSubmitInfo value = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                           .signalSemaphoreValueCount = 1,
                                           .pSignalSemaphoreValues = &serial};
    submit.pNext = &value;
    submit.signalSemaphoreCount = 1;
    submit.pSignalSemaphores = &device->timeline;
    return submit_to_queue(device, &submit, VK_NULL_HANDLE);
}

static VkResult wait_for_fence(backend_device *device, uint64_t serial, uint64_t timeout_ns)
{
    /* A slot is taken over only once its submission has finished. */
    vk_fence_slot *slot = &device->fences[serial % BACKEND_MAX_IN_FLIGHT];
    VkResult result = VK_SUCCESS;
    pthread_rwlock_rdlock(&slot->lock);
    if (slot->serial == serial)
        result = device->vk.vkWaitForFences(device->handle, 1, &slot->fence, VK_TRUE, timeout_ns);
    pthread_rwlock_unlock(&slot->lock);
    return result;
}

static VkResult wait_for_timeline(backend_device *device, uint64_t serial, uint64_t timeout_ns)
{
    if (timeout_ns == 0) {
        uint64_t reached = 0;
        VkResult result =
            device->vk.vkGetSemaphoreCounterValue(device->handle, device->timeline, &reached);
        /* Some drivers signal the greatest value on a loss, so as to wake every waiter. */
        if (reached == UINT64_MAX)
            return VK_ERROR_DEVICE_LOST;
        return result == VK_SUCCESS && reached < serial ? VK_TIMEOUT : result;
    }
    VkSemaphoreWaitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                .pSemaphores = &device->timeline, .pValues = &serial};
    VkResult result = device->vk.vkWaitSemaphores(device->handle, &wait, timeout_ns);
    return result == VK_SUCCESS ? wait_for_timeline(device, serial, 0) : result;
}

shoal_status vk_wait(backend_device *device, uint64_t serial, uint64_t timeout_ns, bool *done)
{
    VkResult result = device->timeline ? wait_for_timeline(device, serial, timeout_ns)
                                       : wait_for_fence(device, serial, timeout_ns);
    *done = result == VK_SUCCESS;
    return vk_check(result, "a wait");
}
