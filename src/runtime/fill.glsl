#version 450
// Fills a buffer with a pattern of 16 bytes.

// As in copy.c.
const uint THREADS = 128u, EACH = 4u;
layout(local_size_x = THREADS) in;

layout(binding = 0) writeonly buffer To { uvec4 to[]; };

layout(push_constant) uniform Push {
    uvec4 pattern;
    uint to_first;
    uint count;
};

void main()
{
    uint at = gl_WorkGroupID.x * THREADS * EACH + gl_LocalInvocationID.x;
    for (uint i = 0u; i < EACH; i++, at += THREADS)
        if (at < count)
            to[to_first + at] = pattern;
}
