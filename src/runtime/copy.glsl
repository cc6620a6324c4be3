#version 450
// Copies between two buffers.
//
// WORDS  the 32-bit words in each element: 1 or 4
// SHIFT  the bits that the source starts into its first word: 0, or with one word 8, 16 or 24

#if WORDS == 4
#define Element uvec4
#else
#define Element uint
#endif

// As in copy.c.
const uint THREADS = 128u, EACH = 4u;
layout(local_size_x = THREADS) in;

layout(binding = 0) readonly buffer From { Element from[]; };
layout(binding = 1) writeonly buffer To { Element to[]; };

layout(push_constant) uniform Push {
    uint from_first;
    uint to_first;
    uint count;
};

Element load(uint at)
{
#if SHIFT
    return from[at] >> SHIFT | from[at + 1u] << (32 - SHIFT);
#else
    return from[at];
#endif
}

void main()
{
    uint first = gl_WorkGroupID.x * THREADS * EACH + gl_LocalInvocationID.x;
    uvec4 at = first + THREADS * uvec4(0u, 1u, 2u, 3u);

    // Clamping keeps all four loads in flight at once, where branches would not.
    uvec4 source = from_first + min(at, count - 1u);
    Element loaded[EACH] = {load(source.x), load(source.y), load(source.z), load(source.w)};
    for (uint i = 0u; i < EACH; i++)
        if (at[i] < count)
            to[to_first + at[i]] = loaded[i];
}
