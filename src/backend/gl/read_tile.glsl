// Writes the texels of a tile into rows of a buffer, a word for each invocation. The version line
// comes before this, and DEPTH: 1 if the tile holds depths, and 0 if it holds integers.

layout(local_size_x = 64) in;

#if DEPTH
layout(binding = 0) uniform highp sampler2D tile;
#else
layout(binding = 0) uniform highp usampler2D tile;
#endif
layout(binding = 0, std430) buffer Rows { uint words[]; };

// In bytes: where the first row starts, the pitch, the size of a row, and the size of a texel.
layout(location = 0) uniform uvec4 sizes;

// The bits from a byte of the row to the end of its texel or word.
uint bits_at(uint at)
{
    ivec2 texel = ivec2(at / sizes.w, gl_WorkGroupID.y);
#if DEPTH
    float depth = texelFetch(tile, texel, 0).x;
    return sizes.w == 2u ? uint(round(depth * 65535.0)) : floatBitsToUint(depth);
#else
    return texelFetch(tile, texel, 0)[at % sizes.w / 4u];
#endif
}

void main()
{
    uint start = sizes.x + gl_WorkGroupID.y * sizes.y;
    uint word = start / 4u + gl_GlobalInvocationID.x;
    uint step = min(sizes.w, 4u);
    uint value = 0u, mask = 0u;
    for (uint byte = 0u; byte < 4u; byte += step) {
        uint at = 4u * word + byte - start; // Before the row, this wraps round to past its end.
        if (at < sizes.z) {
            value |= bits_at(at) << (8u * byte);
            mask |= 0xffffffffu >> (32u - 8u * step) << (8u * byte);
        }
    }

    // A word at the end of a row is shared with padding, or with another row.
    if (mask == 0xffffffffu) {
        words[word] = value;
    } else if (mask != 0u) {
        atomicAnd(words[word], ~mask);
        atomicOr(words[word], value);
    }
}
