/* Every kind and size of call starts on the CPU. A GPU is tried only when what it could have saved
 * so far would have paid for getting it ready, so a program that makes few or small calls never
 * opens one. After that the quicker of the two is used, and the other is tried now and then. */
#include "runtime/host/costs.h"

/* No device does better than this, for the round trip and the transfers alone. */
#define LEAST_DEVICE_NS 30e3
#define MOST_DEVICE_BYTES_PER_NS 50.0

#define OPENING_NS 300e6
#define LOADING_KERNELS_NS 10e6

/* The first calls also start threads, allocate and compile. */
enum { CPU_TRIALS = 2, DEVICE_TRIALS = 3 };

/* The slower place gets about one part in this many of the time. */
enum { RETRY_RATIO = 50 };

/* One slow call, on a busy machine or a card at rest, raises an estimate by no more than this. */
#define MOST_RISE 1.2

enum { SIZE_CLASSES = 20 };

typedef struct estimate {
    double per_byte;
    unsigned trials;
} estimate;

typedef struct cost {
    estimate cpu, device;
    double credit; /* Nanoseconds towards the next try of the place that is not in use. */
} cost;

static struct {
    pthread_mutex_t lock;
    cost table[HOST_CALL_KINDS][SIZE_CLASSES];
    double opening_credit;
    atomic_bool no_gpu;
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static cost *cost_of(unsigned kind, uint64_t bytes)
{
    return &known.table[kind][min_u64(floor_log2(bytes / LEAST_MEASURED), SIZE_CLASSES - 1)];
}

static bool earn(double *credit, double earned, double price)
{
    *credit += earned;
    bool paid = *credit >= price;
    *credit = paid ? 0 : *credit;
    return paid;
}

static bool device_is_next(cost *entry, double bytes)
{
    double on_cpu = entry->cpu.per_byte * bytes, on_device = entry->device.per_byte * bytes;
    double most_saved = on_cpu - LEAST_DEVICE_NS - bytes / MOST_DEVICE_BYTES_PER_NS;
    if (entry->cpu.trials < CPU_TRIALS || most_saved <= 0)
        return false;
    if (!device_shared_is_open())
        return earn(&known.opening_credit, most_saved, OPENING_NS);
    if (entry->device.trials == 0)
        return earn(&entry->credit, most_saved, LOADING_KERNELS_NS);
    if (entry->device.trials < DEVICE_TRIALS)
        return true;
    if (on_device < on_cpu)
        return !earn(&entry->credit, on_device, RETRY_RATIO * on_cpu);
    return earn(&entry->credit, on_cpu, RETRY_RATIO * on_device);
}

shoal_place costs_choose(unsigned kind, uint64_t bytes)
{
    if (bytes < LEAST_MEASURED || known.no_gpu)
        return SHOAL_PLACE_CPU;
    pthread_mutex_lock(&known.lock);
    bool on_device = device_is_next(cost_of(kind, bytes), (double)bytes);
    pthread_mutex_unlock(&known.lock);
    return on_device ? SHOAL_PLACE_DEVICE : SHOAL_PLACE_CPU;
}

void costs_record(unsigned kind, uint64_t bytes, shoal_place place, uint64_t nanoseconds)
{
    pthread_mutex_lock(&known.lock);
    cost *entry = cost_of(kind, bytes);
    estimate *old = place == SHOAL_PLACE_CPU ? &entry->cpu : &entry->device;
    double measured = (double)nanoseconds / (double)bytes, most = MOST_RISE * old->per_byte;
    old->per_byte = old->trials && measured > most ? most : measured;
    old->trials += old->trials < DEVICE_TRIALS;
    pthread_mutex_unlock(&known.lock);
}

void costs_forget_device(unsigned kind, uint64_t bytes)
{
    pthread_mutex_lock(&known.lock);
    cost *entry = cost_of(kind, bytes);
    *entry = (cost){entry->cpu, .credit = -OPENING_NS};
    pthread_mutex_unlock(&known.lock);
}

void costs_rule_out_device(void)
{
    known.no_gpu = true;
}
