#version 450
// Turns a size held on the device into the table of grid.c: for each piece of the grid, the
// built-ins that it reports and the group counts of its indirect dispatch.
//
// COUNTED  1: the source is a count of threads. 0: it is three group counts.

layout(local_size_x = 32) in;

layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Table { uvec4 table[]; };
layout(binding = 2) writeonly buffer Fault { uint fault[]; };

layout(push_constant) uniform Push {
    uvec3 group_limit;
    uint first; // Where in `source` the size is.
    uint rows;
    uint capacity; // The greatest valid count.
    uint group_size;
};

const uint ROW_STRIDE = 16u;

uvec3 total_groups()
{
#if COUNTED
    uint count = source[first];
    if (count > capacity && gl_GlobalInvocationID.x == 0u)
        fault[0] = count;
    count = min(count, capacity);
    return uvec3(count / group_size + min(count % group_size, 1u), 1u, 1u);
#else
    uvec3 groups = uvec3(source[first], source[first + 1u], source[first + 2u]);
    if (all(lessThanEqual(groups, group_limit)))
        return groups;
    for (int axis = 0; axis < 3; axis++) {
        fault[axis] = groups[axis];
        fault[axis + 3] = group_limit[axis];
    }
    return uvec3(0u);
#endif
}

void main()
{
    uint row = gl_GlobalInvocationID.x;
    if (row >= rows)
        return;
    uvec3 total = total_groups();
    uint start = row * group_limit.x;
    uint groups = min(total.x - min(total.x, start), group_limit.x);
    table[row * ROW_STRIDE] = uvec4(start, 0u, 0u, 0u);
    table[row * ROW_STRIDE + 1u] = uvec4(total, 0u);
    table[row * ROW_STRIDE + 2u] = uvec4(groups, total.yz, 0u);
}
