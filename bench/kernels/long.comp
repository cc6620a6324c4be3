#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Values { uint values[]; };
layout(push_constant) uniform Push { uint steps; };

void main()
{
    uint value = values[gl_GlobalInvocationID.x];
    for (uint i = 0u; i < steps; i++)
        value = (value ^ value >> 7) * 69069u + 1u;
    values[gl_GlobalInvocationID.x] = value;
}
