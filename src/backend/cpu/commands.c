#include "backend/cpu/cpu.h"
#include "base/clock.h"

/* Less than this is copied sooner than a worker joins in. */
#define STEP (256 * KIB)

static void transfer_step(void *user, size_t index)
{
    const command *next = user;
    uint64_t start = index * STEP, size = min_u64(STEP, next->ranges[0].size - start);
    uint8_t *first = range_memory(&next->ranges[0]) + start;
    if (next->kind == COMMAND_COPY) {
        memcpy(range_memory(&next->ranges[1]) + start, first, size);
        return;
    }
    uint32_t *words = (uint32_t *)first, value = next->fill_word;
    for (uint64_t i = 0; i < size / sizeof value; i++)
        words[i] = value;
}

void cpu_run_command(const command *next, crew threads)
{
    switch (next->kind) {
    case COMMAND_TASK:
        next->task.run(next, threads);
        break;
    case COMMAND_DISPATCH:
        cpu_dispatch(next, threads);
        break;
    case COMMAND_COPY:
    case COMMAND_FILL:
        crew_for(threads, divide_up(next->ranges[0].size, STEP), transfer_step, (void *)next);
        break;
    case COMMAND_MARK:
        if (next->time)
            *next->time = clock_now();
        break;
    case COMMAND_COPY_TEXELS:
    case COMMAND_PREPARE_IMAGE:
        break;
    }
}
