#include "base/isa.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static isa chosen;

const char *isa_name(isa set)
{
    static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[set];
}

static isa widest(void)
{
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
    __builtin_cpu_init();
    if (HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("popcnt"))
        return HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") ? ISA_AVX512
                                                                                       : ISA_AVX2;
#endif
    return ISA_BASELINE;
}

static void choose(void)
{
    const char *asked = getenv("SHOAL_CPU_ISA");
    for (isa most = widest(); chosen < most && !(asked && strcmp(asked, isa_name(chosen)) == 0);)
        chosen++;
}

isa isa_chosen(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return chosen;
}
