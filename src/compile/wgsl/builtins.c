#include "compile/wgsl/builtins.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#define BUILTIN_ROW(name, class, ...) {BUILTIN_##name, #name, CLASS_##class, __VA_ARGS__},
const builtin builtin_table[BUILTIN_COUNT] = {BUILTINS(BUILTIN_ROW)};

const builtin_input input_table[INPUT_COUNT] = {
    {"local_invocation_id", 3, ACROSS_NOTHING, SpvBuiltInLocalInvocationId},
    {"local_invocation_index", 1, ACROSS_NOTHING, SpvBuiltInLocalInvocationIndex},
    {"global_invocation_id", 3, ACROSS_NOTHING, SpvBuiltInGlobalInvocationId},
    {"global_invocation_index", 1, ACROSS_NOTHING},
    {"workgroup_id", 3, ACROSS_WORKGROUP, SpvBuiltInWorkgroupId},
    {"workgroup_index", 1, ACROSS_WORKGROUP},
    {"num_workgroups", 3, ACROSS_WORKGROUP, SpvBuiltInNumWorkgroups},
    {"subgroup_invocation_id", 1, ACROSS_NOTHING, SpvBuiltInSubgroupLocalInvocationId},
    {"subgroup_size", 1, ACROSS_WORKGROUP, SpvBuiltInSubgroupSize},
    {"subgroup_id", 1, ACROSS_SUBGROUP, SpvBuiltInSubgroupId},
    {"num_subgroups", 1, ACROSS_WORKGROUP, SpvBuiltInNumSubgroups},
};
