/* The instruction sets that vector code is built for. src/CMakeLists.txt has their flags. */
#ifndef SHOAL_BASE_ISA_H
#define SHOAL_BASE_ISA_H

typedef enum isa {
    ISA_BASELINE, /* What the whole library is built for, such as SSE2 or NEON. */
    ISA_AVX2,
    ISA_AVX512,
    ISA_COUNT
} isa;

/* The widest that this processor has, or that SHOAL_CPU_ISA names if that is narrower. */
isa isa_chosen(void);
const char *isa_name(isa set);

#endif
