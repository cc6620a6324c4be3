/* An application with a Vulkan device of its own.
 *
 * Under SHOAL_TEST_PROFILE=floor it has Vulkan 1.1 and enables nothing. Validation is on, and any
 * message from it fails the test, unless SHOAL_TEST_VALIDATE=0. */
#ifndef SHOAL_TESTS_VULKAN_HOST_H
#define SHOAL_TESTS_VULKAN_HOST_H

#include "support/test.h"

#include <shoal/vulkan.h>

#define assert_vk(call) assert_int_equal(call, VK_SUCCESS)

extern shoal_vk_device host;
extern bool host_is_bare;
extern unsigned host_queue_locks; /* How often Shoal has taken the queue. */

int host_setup(void **state);
int host_teardown(void **state);

/* Waits for the device, and destroys what the calls below have made. Gives -1 after a message. */
int host_test_teardown(void **state);

/* Has the calls below use another device, until the test ends. */
void host_switch(const shoal_vk_device *handles);

typedef struct host_buffer {
    shoal_vk_buffer handles;
    uint32_t *words; /* Mapped and coherent. */
} host_buffer;

host_buffer host_make_buffer(uint64_t words, VkBufferUsageFlags usage);

/* Of RGBA8, and still in the UNDEFINED layout. */
VkImage host_make_image(uint32_t width, uint32_t height, VkImageUsageFlags usage);
VkSemaphore host_make_timeline(void);

/* A command buffer that may be submitted more than once. host_submit() does not wait. */
VkCommandBuffer host_begin(void);
void host_end(VkCommandBuffer commands);
void host_submit(VkCommandBuffer commands);
void host_wait(void);

#endif
