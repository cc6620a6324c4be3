/* Rewrites a module's SPIR-V into the form that back ends take. */
#ifndef SHOAL_COMPILE_SPIRV_LOWER_H
#define SHOAL_COMPILE_SPIRV_LOWER_H

#include "base/arena.h"

#include <shoal/reflection.h>

typedef struct spirv_code {
    const uint32_t *words;
    size_t count;
} spirv_code;

/* What a piece of a split grid reads, as a std140 block, in place of the built-ins. */
typedef struct grid_piece {
    uint32_t first_group[4];
    uint32_t total_groups[4];
} grid_piece;

/* The words of the storage block through which a kernel reports to the host. They start as zero.
 * A kernel that does not print needs only the first two. */
enum {
    REPORT_LOOP_CUT,  /* Not zero if the driver ended a loop early. */
    REPORT_LANE_MARK, /* The kernel sets it to 1, to tell its real invocations by. */
    REPORT_CLAIMED,   /* Words that messages have asked for. */
    REPORT_WRITTEN,   /* Words that hold messages. */
    REPORT_DROPPED,   /* Messages that did not fit: 64 bits, the low word first. */
    /* To the end of the view: a format's index, then its numbers as format_message() takes them. */
    REPORT_MESSAGES = REPORT_DROPPED + 2
};

/* Whether the lowered kernel has that block, as the binding after its own and before any
 * grid_piece: it prints, or has loops that `env` may cut short. */
bool spirv_reports(spirv_code code, const shoal_reflection *reflection, const shoal_env *env);

typedef struct lower_options {
    /* Make out-of-range access harmless: reads from buffers give zero and writes are discarded,
     * and no index leaves its variable. What `env`'s robust access covers is left to it. */
    bool check_bounds;
    /* Make the group and invocation built-ins describe a whole grid, of which the dispatch is one
     * piece. A grid_piece is bound as a uniform block after the kernel's own bindings. */
    bool split_grid;
    /* Unroll the counted loops that ask for it, for a driver that cannot be asked. */
    bool unroll;
    /* Work out signs, signed clamps and widenings another way, for Mesa's software drivers. */
    bool spell_out_signs;
    /* Avoid what NVIDIA's driver compiles wrongly. */
    bool for_nvidia;
} lower_options;

/* In the result, the bindings that the kernel uses are in set 0, numbered from 0 in the order of
 * `reflection->bindings`. An array of bindings keeps one number, and push constants take none. The
 * entry point is named "main". The result lies in `memory`. */
shoal_status spirv_lower(arena *memory, spirv_code code, const shoal_reflection *reflection,
                         const shoal_env *env, const lower_options *options, spirv_code *result);

#endif
