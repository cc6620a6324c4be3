// matmul.wgsl in GLSL, for the benchmarks of compiling.
#version 450

const float SCALE = 1.0;
const uint TILE = 64;
const uint DEPTH = 16;

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform Size { uint size; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };
layout(binding = 3) writeonly buffer Product { float product[]; };

shared float a_tile[TILE][DEPTH];
shared float b_tile[DEPTH][TILE];

bool inside(uint row, uint column)
{
    return row < size && column < size;
}

void main()
{
    uvec2 local = gl_LocalInvocationID.xy;
    uvec2 corner = gl_WorkGroupID.xy * TILE + local;
    mat4 sums = mat4(0);

    for (uint start = 0; start < size; start += DEPTH) {
        for (uint i = 0; i < TILE; i += 16) {
            uvec2 in_a = uvec2(start + local.x, corner.y + i);
            uvec2 in_b = uvec2(corner.x + i, start + local.y);
            a_tile[local.y + i][local.x] = inside(in_a.y, in_a.x) ? a[in_a.y * size + in_a.x] : 0;
            b_tile[local.y][local.x + i] = inside(in_b.y, in_b.x) ? b[in_b.y * size + in_b.x] : 0;
        }
        barrier();

        for (uint k = 0; k < DEPTH; k++) {
            vec4 columns = vec4(b_tile[k][local.x], b_tile[k][local.x + 16],
                                b_tile[k][local.x + 32], b_tile[k][local.x + 48]);
            for (uint i = 0; i < 4; i++)
                sums[i] += a_tile[local.y + 16 * i][k] * columns;
        }
        barrier();
    }

    for (uint i = 0; i < 4; i++) {
        for (uint j = 0; j < 4; j++) {
            uvec2 at = corner + 16 * uvec2(j, i);
            if (inside(at.y, at.x))
                product[at.y * size + at.x] = SCALE * sums[i][j];
        }
    }
}
