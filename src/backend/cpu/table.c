#include "backend/cpu/cpu.h"
#include "base/isa.h"
#include "base/pool.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEMORY_ALIGNMENT = 256 };
#define HUGE_PAGE (2 * MIB)

struct backend_recording {
    const command_list *list;
};

static struct {
    backend_driver driver;
    shoal_device_info info;
    char name[128];
    char description[32];
} host = {.name = "Host processor"};

static void read_name(void)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char line[256];
    while (fgets(line, sizeof line, file) && sscanf(line, "model name : %127[^\n]", host.name) != 1)
        ;
    (void)fclose(file);
}

/* A kernel's code never runs here, so it may use anything. */
static void describe_host(void)
{
    read_name();
    (void)snprintf(host.description, sizeof host.description, "native C, %s",
                   isa_name(isa_chosen()));
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    host.info = (shoal_device_info){.backend = SHOAL_BACKEND_CPU,
                                    .kind = SHOAL_DEVICE_SOFTWARE,
                                    .compute_units = processor_count(),
                                    .has_timer = true,
                                    .memory_bytes = memory,
                                    .name = host.name,
                                    .driver = host.description,
                                    .env = *shoal_env_widest()};
    host.info.env.limits[SHOAL_LIMIT_BUFFER_BYTES] = memory;
    host.info.env.limits[SHOAL_LIMIT_STORAGE_BYTES] = memory;
    host.driver = (backend_driver){&host.info, 1, ""};
}

static shoal_status cpu_connect(const shoal_device_desc *desc, backend_driver **driver)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)desc;
    pthread_once(&once, describe_host);
    *driver = &host.driver;
    return SHOAL_OK;
}

static void cpu_disconnect(backend_driver *driver)
{
    (void)driver;
}

/* A device has no state. */
static shoal_status cpu_open(backend_driver *driver, uint32_t index, const shoal_env *env,
                             backend_device **device)
{
    (void)driver, (void)index, (void)env;
    *device = NULL;
    return SHOAL_OK;
}

static void cpu_close(backend_device *device)
{
    (void)device;
}

static shoal_status memory_create(backend_device *device, memory_kind kind, uint64_t size,
                                  backend_memory **memory)
{
    (void)device, (void)kind;
    if (!(*memory = malloc(sizeof **memory)))
        return fail_no_memory();
    void *bytes;
    if (posix_memalign(&bytes, size < HUGE_PAGE ? MEMORY_ALIGNMENT : HUGE_PAGE, size) != 0) {
        free(*memory);
        return fail(SHOAL_ERROR_DEVICE_MEMORY, "the host has no %" PRIu64 " bytes to give", size);
    }
    /* A sort writes to more places at once than the TLB has small pages for. */
    if (size >= HUGE_PAGE)
        (void)madvise(bytes, size, MADV_HUGEPAGE);
    **memory = (backend_memory){size, bytes, (uintptr_t)bytes};
    return SHOAL_OK;
}

static void memory_destroy(backend_device *device, backend_memory *memory)
{
    (void)device;
    free(memory->host);
    free(memory);
}

static uint32_t format_uses(backend_device *device, shoal_format format)
{
    (void)device, (void)format;
    return 0;
}

static shoal_status pipeline_create(backend_device *device, const pipeline_desc *desc,
                                    backend_pipeline **pipeline)
{
    (void)device;
    if (!(*pipeline = malloc(sizeof **pipeline)))
        return fail_no_memory();
    (*pipeline)->twin = *desc->twin;
    return SHOAL_OK;
}

static void pipeline_destroy(backend_device *device, backend_pipeline *pipeline)
{
    (void)device;
    free(pipeline);
}

static shoal_status encode(backend_device *device, const command_list *commands,
                           backend_recording **recording)
{
    (void)device;
    if (!*recording && !(*recording = malloc(sizeof **recording)))
        return fail_no_memory();
    (*recording)->list = commands;
    return SHOAL_OK;
}

static void recording_destroy(backend_device *device, backend_recording *recording)
{
    (void)device;
    free(recording);
}

static shoal_status submit(backend_device *device, backend_recording *recording, uint64_t serial)
{
    (void)device, (void)serial;
    const command_list *all = recording->list;
    for (size_t i = 0; i < all->count; i++)
        cpu_run_command(&all->commands[i], all->threads);
    return SHOAL_OK;
}

static shoal_status cpu_wait(backend_device *device, uint64_t serial, uint64_t timeout_ns,
                             bool *done)
{
    (void)device, (void)serial, (void)timeout_ns;
    *done = true;
    return SHOAL_OK;
}

/* Each mark took its time as it ran. */
static shoal_status read_times(backend_device *device, const command_list *commands,
                               backend_recording *recording)
{
    (void)device, (void)commands, (void)recording;
    return SHOAL_OK;
}

/* With no formats there are no images, so nothing reaches their entries. */
const backend cpu_backend = {
    .id = SHOAL_BACKEND_CPU,
    .connect = cpu_connect,
    .disconnect = cpu_disconnect,
    .open = cpu_open,
    .close = cpu_close,
    .memory_create = memory_create,
    .memory_destroy = memory_destroy,
    .format_uses = format_uses,
    .pipeline_create = pipeline_create,
    .pipeline_destroy = pipeline_destroy,
    .encode = encode,
    .recording_destroy = recording_destroy,
    .submit = submit,
    .wait = cpu_wait,
    .read_times = read_times,
};
