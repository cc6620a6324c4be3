// What every algorithm's kernel starts with: its place in the grid, its views and its lengths. This
// is the device's half of pass.h. Before including it, define ARGUMENTS as any further members of
// the push constants, `args`.
//
// THREADS        the size of a workgroup
// SUBGROUP_SIZE  the width of a subgroup, every one of them full; or 0 to use none
// BY_ADDRESS     views are reached through buffer addresses, not bindings
// COUNTS         two bits for each length: fixed, counted, or counted and to be checked

#extension GL_EXT_control_flow_attributes : require
#if SUBGROUP_SIZE
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#endif
#if BY_ADDRESS
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#endif

#include "algorithms/common/types.glsl"

layout(local_size_x = THREADS) in;

#define GROUP gl_WorkGroupID.x
#define GROUPS gl_NumWorkGroups.x

// Vulkan does not say which invocations share a subgroup, so threads are numbered by subgroup.
#if SUBGROUP_SIZE
#define THREAD (gl_SubgroupID * uint(SUBGROUP_SIZE) + gl_SubgroupInvocationID)
#else
#define THREAD gl_LocalInvocationIndex
#endif

#ifndef ARGUMENTS
#define ARGUMENTS
#endif

layout(push_constant, std430) uniform Arguments {
    uvec2 places[7]; // For each slot, the view's address or its offset within its binding.
    uint lengths[2];
    uint count_words[2];
    ARGUMENTS
} args;

uint divide_up(uint value, uint divisor)
{
    return value / divisor + uint(value % divisor != 0u);
}

// VIEW(name, slot, qualifiers, words) declares a view whose items are `words` uints: 1, 2 or 4.
// AT(name, index) is an item, to read, write or use atomically. The view must start at a multiple
// of an item's size, or is taken to start at the multiple before.
#if BY_ADDRESS

#define FIRST_WORD(slot) (args.places[slot].x / 4u)

uvec2 item_address(uint slot, uint index, uint size)
{
    uvec2 place = args.places[slot];
    uint shift = uint(findLSB(size));
    place.x &= ~(size - 1u);
    return add(place, uvec2(index << shift, index >> (32u - shift)));
}

#define VIEW(name, slot, qualifiers, words)                                                        \
    layout(buffer_reference, std430, buffer_reference_align = 4 * words) qualifiers buffer         \
    PASTE(name, _block) {                                                                          \
        UINTS(words) item;                                                                         \
    };                                                                                             \
    const uint PASTE(name, _slot) = uint(slot), PASTE(name, _size) = uint(4 * words);

#define AT(name, index)                                                                            \
    PASTE(name, _block)(item_address(PASTE(name, _slot), index, PASTE(name, _size))).item

#else

// The offset comes both in words and in pairs of them. To divide or shift a push constant would cost
// a register on NVIDIA's driver, where compile/spirv/products.c has to hide it. A bit field is safe.
#define FIRST_WORD(slot) args.places[slot].x
#define ITEM_1(place, index) (place.x + (index))
#define ITEM_2(place, index) (place.y + (index))
#define ITEM_4(place, index) bitfieldExtract(place.y + 2u * (index), 1, 31)

#define VIEW(name, slot, qualifiers, words)                                                        \
    layout(binding = slot, std430) qualifiers buffer PASTE(name, _block) {                         \
        UINTS(words) items[];                                                                      \
    } PASTE(name, _view);                                                                          \
    uint PASTE(name, _item)(uint index) { return PASTE(ITEM_, words)(args.places[slot], index); }

#define AT(name, index) PASTE(name, _view).items[PASTE(name, _item)(index)]

#endif

// A count comes through a uniform block, since storage bindings are scarce.

#if COUNTS & 3
layout(binding = 7, std140) uniform FirstCount { uvec4 words[16]; } first_count;
#endif
#if COUNTS & 12
layout(binding = 8, std140) uniform SecondCount { uvec4 words[16]; } second_count;
#endif
#if COUNTS & 2
layout(binding = 9, std430) writeonly buffer FirstFault { uint word; } first_fault;
#endif
#if COUNTS & 8
layout(binding = 10, std430) writeonly buffer SecondFault { uint word; } second_fault;
#endif

uint claimed_length(int which)
{
    uint word = args.count_words[which];
#if COUNTS & 3
    if (which == 0)
        return first_count.words[word / 4u][word % 4u];
#endif
#if COUNTS & 12
    if (which == 1)
        return second_count.words[word / 4u][word % 4u];
#endif
    return args.lengths[which];
}

// The live length of pass.lengths[which], which is never past that view's own.
uint live_length(int which)
{
    return min(claimed_length(which), args.lengths[which]);
}

// Does nothing unless the host asked for it with pass.checks_counts.
void check_counts()
{
#if COUNTS & 2
    if (claimed_length(0) > args.lengths[0] && gl_GlobalInvocationID.x == 0u)
        first_fault.word = claimed_length(0);
#endif
#if COUNTS & 8
    if (claimed_length(1) > args.lengths[1] && gl_GlobalInvocationID.x == 0u)
        second_fault.word = claimed_length(1);
#endif
}
